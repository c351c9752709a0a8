//! The last few snapshots of each working tree, from which one that was deleted is made again.

use std::fs;
use std::path::{Path, PathBuf};

use model::{CommitId, FileStatus, Result, SnapshotId};

use crate::store::unwritable;
use crate::worktree::no_commits;
use crate::{Checkout, NewWorktree, SnapshotStore, Unrecorded, WorktreeSite, WorktreeStatus, disk};

const LENGTH: usize = 16;

/// A deleted worktree that was made again from its last snapshot.
pub struct Recovered {
    pub worktree: NewWorktree,
    /// If the last changes were deletions: the last snapshot, and the one before they began. A
    /// snapshot can catch a folder half deleted, which looks like any other deletion.
    pub last_deletions: Option<[SnapshotId; 2]>,
}

struct TrailEntry {
    snapshot: SnapshotId,
    head: CommitId,
    /// HEAD's tree, which the store keeps even if the commit goes.
    committed: SnapshotId,
    start: CommitId,
    /// What the snapshot was compared with. Data of format 1 does not have it.
    base: Option<SnapshotId>,
}

impl SnapshotStore {
    fn trail_file(&self, root: &Path) -> Result<PathBuf> {
        Ok(self.folder.join("trails").join(Self::key_for(root)?))
    }

    pub(crate) fn extend_trail(&self, root: &Path, status: &WorktreeStatus) -> Result<()> {
        let Ok((head, start)) = status.place() else { return Ok(()) };
        let file = self.trail_file(root)?;
        let trail = fs::read_to_string(&file).unwrap_or_default();
        let committed = self.tree_of(Some(head))?;
        let line =
            format!("{} {head} {committed} {} {}", status.snapshot.id, start.commit, start.tree);
        if trail.lines().next() == Some(&line) {
            return Ok(());
        }
        let lines: Vec<&str> = [&*line].into_iter().chain(trail.lines()).take(LENGTH).collect();
        disk::replace(&file, lines.join("\n").as_bytes()).map_err(unwritable)
    }

    /// The commits that a working tree was lately seen to start from, oldest first.
    pub(crate) fn trail_starts(&self, root: &Path) -> Result<Vec<CommitId>> {
        let mut starts: Vec<_> =
            read(&self.trail_file(root)?).into_iter().rev().map(|it| it.start).collect();
        starts.dedup();
        Ok(starts)
    }

    /// The snapshots that pruning must keep: the latest of each working tree, and its start.
    pub(crate) fn trail_ends(&self) -> Vec<SnapshotId> {
        let trails = fs::read_dir(self.folder.join("trails")).into_iter().flatten().flatten();
        let ends = trails.filter_map(|it| read(&it.path()).into_iter().next());
        ends.flat_map(|end| end.base.into_iter().chain([end.snapshot])).collect()
    }

    /// Drops all that is recorded of a working tree that was put away on purpose.
    pub fn forget(&self, checkout: &Checkout) -> Result<()> {
        self.snapshot_caches.lock().remove(&checkout.git_dir);
        fs::remove_file(self.index_for(&checkout.git_dir)?).ok();
        fs::remove_file(self.trail_file(&checkout.root)?).ok();
        self.forget_authors(checkout)
    }

    /// Makes again the worktree that was at `site.former`: its branch as that stands now, and the
    /// uncommitted files of its last snapshot.
    pub fn rebuild(
        &self,
        site: &WorktreeSite,
        branch: Option<&str>,
        base: Option<&str>,
    ) -> Result<Recovered> {
        let folder = &self.repository.folder;
        let file = site.former.map(|root| self.trail_file(root)).transpose()?;
        let trail = file.as_deref().map(read).unwrap_or_default();
        let last = trail.first();
        let starts = branch.map(|branch| format!("refs/heads/{branch}")).into_iter();
        let starts =
            starts.chain(last.into_iter().flat_map(|it| [it.head.0.clone(), it.start.0.clone()]));
        let mut starts = starts.chain(base.map(str::to_owned)).chain(["HEAD".to_owned()]);
        let start =
            starts.find_map(|it| folder.commit(&it).transpose()).ok_or_else(no_commits)??;
        let mut worktree = self.repository.rebuild_worktree(site, branch, &start)?;

        if let Some(last) = last
            && let Err(why) = self.bring_back(&mut worktree, last, &start)
        {
            worktree.warnings.push(format!("Its uncommitted files could not be restored. {why}"));
        }
        let only_deletes = |pair: &&[TrailEntry]| {
            let files =
                self.files_between(&pair[1].snapshot, &pair[0].snapshot).unwrap_or_default();
            let has = |status| files.iter().any(|file| file.status == status);
            has(FileStatus::Deleted) && !has(FileStatus::Modified)
        };
        let before = trail.windows(2).take_while(only_deletes).last().map(|pair| &pair[1]);
        let last_deletions =
            last.zip(before).map(|(a, b)| [a.snapshot.clone(), b.snapshot.clone()]);
        Ok(Recovered { worktree, last_deletions })
    }

    fn bring_back(
        &self,
        worktree: &mut NewWorktree,
        last: &TrailEntry,
        start: &CommitId,
    ) -> Result<()> {
        let checkout = &worktree.checkout;
        let now = &self.snapshot(checkout)?.id;
        // Commits made after the snapshot stay in the files where they can.
        let goes_on = checkout.commit(last.head.as_str())?.is_some()
            && checkout.contains(start, &last.head)?;
        for from in [if goes_on { &last.committed } else { now }, now] {
            let change = [from.clone(), last.snapshot.clone()].into();
            if let Ok(replay) = self.plan_replay(checkout, &[change], &[])? {
                // If this is cut short, the whole worktree is made again.
                return self.replay(checkout, replay, Vec::new(), &Unrecorded).map(drop);
            }
        }
        let id = &last.snapshot;
        worktree
            .warnings
            .push(format!("Ignored files were in the way of its last snapshot, {id}."));
        Ok(())
    }
}

/// Reads a trail, latest first.
fn read(file: &Path) -> Vec<TrailEntry> {
    let parse_entry = |line: &str| {
        let mut words = line.split(' ').map(str::to_owned);
        Some(TrailEntry {
            snapshot: SnapshotId(words.next()?),
            head: CommitId(words.next()?),
            committed: SnapshotId(words.next()?),
            start: CommitId(words.next()?),
            base: words.next().map(SnapshotId),
        })
    };
    fs::read_to_string(file).unwrap_or_default().lines().filter_map(parse_entry).collect()
}
