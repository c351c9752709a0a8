//! A task's files in the project folder, and taking them out again. Both are merges, so the person's
//! own edits stay.

use model::{Fact, INCLUDE_FILE, RelPath, Replayed, Result, Tryout, WorkspaceId};

use crate::{Change, Journal, SnapshotStore, WorktreeStatus, delta};

impl SnapshotStore {
    /// Takes the `present` task's files out of the project folder, and puts the `next` one's in, as
    /// one write. The files at `keep` stay as they are.
    pub fn try_out(
        &self,
        present: Option<&Tryout>,
        next: Option<(&WorkspaceId, &WorktreeStatus)>,
        keep: &[RelPath],
        journal: &dyn Journal,
    ) -> Result<Replayed> {
        let mut changes = Vec::new();
        changes.extend(present.map(|it| self.way_out(it)).transpose()?);
        changes.extend(next.map(|(_, status)| self.way_in(status)).transpose()?);
        let folder = &self.repository.folder;
        let replay = match self.plan_replay(folder, &changes, keep)? {
            Ok(replay) => replay,
            Err(paths) => return Ok(Replayed::Conflicts { paths, later_steps: Vec::new() }),
        };
        let tryout = next.zip(replay.stages.last_chunk::<2>()).map(|((task, status), files)| {
            Tryout { task: task.clone(), tried: status.landable.clone(), files: files.clone() }
        });
        // Until the write is on record, either may be the one to take out.
        self.pin_tryouts(present.into_iter().chain(&tryout))?;
        let left = replay.left.clone();
        let paths = self.replay(folder, replay, vec![Fact::Tryout(tryout.clone())], journal)?;
        self.pin_tryouts(tryout.iter())?;
        Ok(Replayed::Applied { paths, left, steps: Vec::new() })
    }

    /// All that a task has beyond the folder's branch, so a stack comes whole.
    fn way_in(&self, task: &WorktreeStatus) -> Result<Change> {
        let heads: Vec<_> = task.heads().cloned().collect();
        let folder = self.repository.folder.commit("HEAD")?;
        let fork = folder.map(|it| self.common_ancestor(&it, &heads)).transpose()?.flatten();
        let from = fork.map_or(Ok(task.base.clone()), |it| self.tree_of(Some(&it)))?;
        // Signalbox obeys these from the project folder, for every task.
        let mut settings = delta::paths(self.deltas(&from, &task.landable)?);
        settings.retain(|path| {
            let path = path.to_string().to_lowercase();
            path.starts_with(".signalbox/") || path == INCLUDE_FILE
        });
        let to = self.with_paths_from(&task.landable, &from, &settings)?;
        Ok([from, to].into())
    }

    fn way_out(&self, Tryout { files: [before, after], .. }: &Tryout) -> Result<Change> {
        // What the folder's branch has gained since, by a commit or a pull, is no longer on trial.
        let committed = self.tree_of(self.repository.folder.commit("HEAD")?.as_ref())?;
        let changed = self.deltas(before, after)?;
        let versions = self.versions_in(&committed, changed.iter().map(|it| &it.path))?;
        let stays = changed.into_iter().zip(versions).filter(|(it, version)| it.new == *version);
        let stays: Vec<_> = stays.map(|(it, _)| it.path).collect();
        Ok([after.clone(), self.with_paths_from(before, after, &stays)?].into())
    }

    /// Whether the project folder still has anything to take out. The person may have done that
    /// with git.
    pub fn is_on_trial(&self, tryout: &Tryout, folder: &WorktreeStatus) -> Result<bool> {
        let [before, after] = &tryout.files;
        let changed = self.deltas(before, after)?;
        let paths = || changed.iter().map(|it| &it.path);
        let now = self.versions_in(&folder.snapshot.id, paths())?;
        let versions = now.into_iter().zip(self.versions_in(&folder.base, paths())?);
        Ok(changed.is_empty()
            || changed.iter().zip(versions).any(|(it, (now, kept))| now != it.old && now != kept))
    }

    fn pin_tryouts<'a>(&self, tryouts: impl Iterator<Item = &'a Tryout>) -> Result<()> {
        let mut pinned = Vec::new();
        for Tryout { files, .. } in tryouts {
            self.sync_change(files)?;
            pinned.extend(files.iter().map(|it| it.as_str()));
        }
        let written = crate::disk::replace(&self.folder.join(PINNED), pinned.join("\n").as_bytes());
        written.map_err(crate::store::unwritable)
    }

    /// The snapshots without which the tried files could not be taken out. Pruning keeps them.
    pub(crate) fn pinned_tryouts(&self) -> Vec<model::SnapshotId> {
        let pinned = std::fs::read_to_string(self.folder.join(PINNED)).unwrap_or_default();
        pinned.lines().map(|id| model::SnapshotId(id.to_owned())).collect()
    }
}

const PINNED: &str = "tryout";
