//! A change read as a whole, with no model: its flags and its tour.

use changes::ChangedFile;
use model::{FileChange, FileStatus, RelPath, Result, SnapshotId, Workspace};
use protocol::{AtChange, Flags, Tour};
use rayon::prelude::*;

use super::Reviews;
use super::crowded::crowded;
use super::generated::generated;
use crate::code::{is_text, shown_text};
use crate::core::blocking;

const MAX_FILE_BYTES: u64 = 2 << 20;
/// The most files whose text is read. The others are judged by their names.
const MAX_READ: usize = 3_000;
const LINK: u32 = 0o120000;

impl Reviews {
    pub(super) async fn sides(
        &self,
        workspace: &Workspace,
        AtChange { from, to, .. }: AtChange,
    ) -> Result<[SnapshotId; 2]> {
        if let Some(both) = from.clone().zip(to.clone()) {
            return Ok(both.into());
        }
        let now = self.present(workspace, None).await?;
        Ok([from.unwrap_or(now.base), to.unwrap_or(now.snapshot)])
    }

    pub(crate) async fn flags(&self, workspace: Workspace, at: AtChange) -> Result<Flags> {
        let (files, unread) =
            self.read_change(&workspace, self.sides(&workspace, at).await?).await?;
        blocking(move || {
            Ok(Flags { flags: changes::flags(&files), moves: changes::moves(&files), unread })
        })
        .await
    }

    pub(crate) async fn tour(&self, workspace: &Workspace, at: AtChange) -> Result<Tour> {
        let (mut files, _) = self.read_change(workspace, self.sides(workspace, at).await?).await?;
        let tour = self.specs.view(workspace, move |_, graph| {
            for file in &mut files {
                let closest = graph
                    .governing(&file.path)
                    .max_by_key(|it| it.path.as_bytes().iter().filter(|it| **it == b'/').count());
                file.spec = closest.map(|it| it.reference().title);
            }
            Ok(Tour { chapters: changes::tour(&files, &changes::moves(&files)) })
        });
        tour.await
    }

    /// Each changed file with its texts, and how many could not be read.
    async fn read_change(
        &self,
        workspace: &Workspace,
        [from, to]: [SnapshotId; 2],
    ) -> Result<(Vec<ChangedFile>, u32)> {
        let (open, workspace) =
            (self.workspaces.repository(&workspace.project).await?, workspace.clone());
        blocking(move || {
            let store = &open.snapshots;
            let changes = store.files_between(&from, &to)?;
            let (generated, crowded) = (
                generated(store, &open.checkout(&workspace)?, &to, &changes)?,
                crowded(store, &from, &changes)?,
            );
            let folders = crowded.iter().map(|it| &it.path).collect();
            let mut all: Vec<_> = changes
                .iter()
                .zip(generated)
                .map(|(it, generated)| (it.path.is_within(&folders), generated, it))
                .collect();
            all.sort_by_key(|(is_crowded, ..)| *is_crowded);
            let read =
                |(nth, (is_crowded, is_generated, change)): (usize, (bool, bool, &FileChange))| {
                    let side = |tree, path: &RelPath| {
                        if nth < MAX_READ {
                            store.file(tree, path, MAX_FILE_BYTES)
                        } else {
                            Ok(None)
                        }
                    };
                    let sides = [
                        side(&from, change.old_path.as_ref().unwrap_or(&change.path))?,
                        side(&to, &change.path)?,
                    ];
                    let is_unread =
                        nth >= MAX_READ || sides.iter().flatten().any(|it| it.bytes.is_none());
                    let is_link = sides[1].as_ref().is_some_and(|it| it.mode == LINK);
                    let text = |it: Option<git::Blob>| {
                        it.and_then(|it| it.bytes)
                            .filter(|it| is_text(it) && !is_unread)
                            .map(|it| shown_text(&it))
                    };
                    let mut file = ChangedFile::new(
                        change.path.clone(),
                        sides.map(|it| text(it).unwrap_or_default()),
                    );
                    (file.is_generated, file.is_link) = (is_generated || is_crowded, is_link);
                    file.old_path = change.old_path.clone();
                    file.is_only_renamed = change.status == FileStatus::Renamed
                        && change.added + change.removed == 0
                        && !change.binary;
                    file.parse();
                    Ok((file, is_unread && !change.binary))
                };
            let files = all.into_par_iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
            let unread = files.iter().filter(|it| it.1).count() as u32;
            Ok((files.into_iter().map(|it| it.0).collect(), unread))
        })
        .await
    }
}
