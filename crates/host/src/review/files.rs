//! The files of a review, and their Viewed marks.

use std::collections::HashSet;

use model::{RelPath, Result, Workspace};
use protocol::{ListReview, MarkViewed, Review, ReviewFile, ReviewScope, Viewed};
use store::LastReviewed;

use super::Reviews;
use super::generated::generated;
use super::scopes::Scoped;
use crate::core::blocking;

impl Reviews {
    pub(crate) async fn files(&self, workspace: Workspace, list: ListReview) -> Result<Review> {
        let present = self.present(&workspace, list.present).await?;
        let scope = list.scope.unwrap_or(ReviewScope::Everything);
        let Scoped { from, to, files } = self.scoped(&workspace, scope, present).await?;
        if files.is_empty() {
            return Ok(Review { from, to, files: Vec::new() });
        }
        let (open, id) =
            (self.workspaces.repository(&workspace.project).await?, workspace.id.clone());
        let marks = self.core.db(move |db| db.viewed(&id)).await?;
        blocking(move || {
            let generated = generated(&open.snapshots, &open.checkout(&workspace)?, &to, &files)?;
            let marked = files.iter().map(|file| &file.path).filter(|it| marks.contains_key(it));
            let mut versions =
                open.snapshots.versions(&to, &marked.collect::<Vec<_>>())?.into_iter();
            let files = files.into_iter().zip(generated).map(|(change, generated)| {
                let viewed = match marks.get(&change.path) {
                    None => Viewed::No,
                    Some(seen) if versions.next().is_some_and(|it| seen.contains(&it)) => {
                        Viewed::Yes
                    }
                    Some(_) => Viewed::Stale,
                };
                ReviewFile { change, viewed, generated }
            });
            Ok(Review { files: files.collect(), from, to })
        })
        .await
    }

    pub(crate) async fn mark_viewed(&self, workspace: Workspace, mark: MarkViewed) -> Result<()> {
        let open = self.workspaces.repository(&workspace.project).await?;
        let _alone = self.editing.lock().await;
        let looked = self.looked_or_base(&workspace).await?;
        let (versions, looked, paths) = blocking(move || {
            let paths: Vec<_> = mark.paths.iter().collect();
            let versions = open.snapshots.versions(&mark.snapshot, &paths)?;
            let now =
                open.snapshots.versions(mark.now.as_ref().unwrap_or(&mark.snapshot), &paths)?;
            let current = paths.into_iter().zip(versions.iter().zip(&now));
            let current = current.filter(|(_, (seen, now))| !mark.viewed || seen == now);
            let current = current.map(|(path, _)| path).collect();
            let looked = after_mark(&open.snapshots, looked, &mark, &current)?;
            Ok((mark.viewed.then_some(versions), looked, mark.paths))
        })
        .await?;
        let id = workspace.id.clone();
        self.core
            .db(move |db| {
                db.set_viewed(&id, &paths, versions.as_deref())?;
                db.set_looked(&id, &looked)
            })
            .await?;
        self.announce(&workspace.id);
        Ok(())
    }

    async fn looked_or_base(&self, workspace: &Workspace) -> Result<LastReviewed> {
        if let Some(looked) = self.last_looked(workspace).await? {
            return Ok(looked);
        }
        let base = self.present(workspace, None).await?.base;
        Ok(LastReviewed { snapshot: base.clone(), base })
    }
}

/// What counts as looked at after a mark. Taking one off makes all of the file's change new again.
fn after_mark(
    store: &git::SnapshotStore,
    LastReviewed { snapshot, base }: LastReviewed,
    mark: &MarkViewed,
    paths: &HashSet<&RelPath>,
) -> Result<LastReviewed> {
    // A renamed file takes its old name with it, be that from before the last look or after.
    let mut changes = store.files_between(&base, &mark.snapshot)?;
    if mark.viewed {
        changes.extend(store.files_between(&snapshot, &mark.snapshot)?);
    }
    let old_names =
        changes.into_iter().filter(|it| paths.contains(&it.path)).filter_map(|it| it.old_path);
    let all: Vec<_> = old_names.chain(paths.iter().copied().cloned()).collect();
    let source = if mark.viewed { &mark.snapshot } else { &base };
    let mut looked = snapshot.clone();
    // A file and a folder of one name cannot both be there, so such a path goes on showing.
    for paths in [&all[..]].into_iter().chain(all.chunks(1)) {
        if let Ok(marked) = store.with_files_from(&looked, source, paths)? {
            looked = marked;
            if paths.len() == all.len() {
                break;
            }
        }
    }
    Ok(LastReviewed { snapshot: looked, base })
}
