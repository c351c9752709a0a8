//! The files of a review.

use model::{Result, Workspace};
use protocol::{ListReview, Review, ReviewFile, ReviewScope};

use super::Reviews;
use super::crowded::crowded;
use super::generated::generated;
use super::scopes::Scoped;
use crate::core::blocking;

impl Reviews {
    pub(crate) async fn files(&self, workspace: Workspace, list: ListReview) -> Result<Review> {
        let present = self.present(&workspace, list.present).await?;
        let scope = list.scope.unwrap_or(ReviewScope::Everything);
        let Scoped { from, to, files } = self.scoped(&workspace, scope, present.clone()).await?;
        if files.is_empty() {
            return Ok(Review { from, to, files: Vec::new(), crowded: Vec::new() });
        }
        let marks = self.marks(&workspace, present, [from.clone(), to.clone()]).await?;
        blocking(move || {
            let store = &marks.open.snapshots;
            let generated = generated(store, &marks.open.checkout(&workspace)?, &to, &files)?;
            let crowded = crowded(store, &from, &files)?;
            let folders = crowded.iter().map(|it| &it.path).collect();
            let files = files.into_iter().zip(generated).map(|(change, generated)| {
                let (viewed, unviewed_lines) = marks.of_file(&change)?;
                let generated = generated || change.path.is_within(&folders);
                Ok(ReviewFile { change, viewed, unviewed_lines, generated })
            });
            Ok(Review { files: files.collect::<Result<_>>()?, from, to, crowded })
        })
        .await
    }
}
