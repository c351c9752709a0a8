//! A workspace's snapshot, with the start that it is compared with.

use model::{CommitId, MarkKind, RelPath, Result, Snapshot, SnapshotId, Start};

use crate::objects::empty_tree;
use crate::status::State;
use crate::worktree::no_commits;
use crate::{Checkout, SnapshotStore};

/// A working tree, with what is recorded of its task.
#[derive(Clone)]
pub struct Worktree {
    pub checkout: Checkout,
    /// The branch that the work lands on. Without one, the work lands on whatever the project
    /// folder is on.
    pub base: Option<String>,
    /// The recorded start. None until its status is first taken, and always for the project folder.
    pub start: Option<Start>,
    /// The branch that was made for the task. It may be built again on the base; any other branch
    /// keeps its commits.
    pub own_branch: Option<String>,
}

impl Worktree {
    /// A worktree of which nothing is recorded, such as the project folder.
    pub fn bare(checkout: &Checkout) -> Self {
        Self { checkout: checkout.clone(), base: None, start: None, own_branch: None }
    }
}

/// A snapshot, and where its working tree stands.
#[derive(Clone)]
pub struct WorktreeStatus {
    pub snapshot: Snapshot,
    /// What of the snapshot goes into commits.
    pub landable: SnapshotId,
    /// What the snapshot is compared with.
    pub base: SnapshotId,
    /// The task's start, or None before a repository's first commit.
    pub start: Option<Start>,
    /// The start that is to replace the recorded one, if any.
    pub start_to_record: Option<Start>,
    /// The current branch, or None on a detached HEAD.
    pub branch: Option<String>,
    pub(crate) head: Option<CommitId>,
    /// What an unfinished merge is bringing in.
    pub(crate) merging: Vec<CommitId>,
    pub(crate) unmerged: Vec<RelPath>,
}

impl WorktreeStatus {
    /// HEAD and the start, which only a repository with no commit lacks.
    pub(crate) fn place(&self) -> Result<(&CommitId, &Start)> {
        self.head.as_ref().zip(self.start.as_ref()).ok_or_else(no_commits)
    }

    pub(crate) fn heads(&self) -> impl Iterator<Item = &CommitId> {
        self.head.iter().chain(&self.merging)
    }

    /// Whether the person has switched the task's folder to a branch of theirs.
    pub(crate) fn is_elsewhere(&self, worktree: &Worktree) -> bool {
        self.branch.as_ref().zip(worktree.own_branch.as_ref()).is_some_and(|(now, own)| now != own)
    }

    pub(crate) fn is_on_own_branch(&self, worktree: &Worktree) -> bool {
        self.branch.is_some() && self.branch == worktree.own_branch
    }
}

impl SnapshotStore {
    /// Snapshots a worktree, and finds its start. Its index, HEAD and stash are left alone.
    pub fn status(&self, worktree: &Worktree) -> Result<WorktreeStatus> {
        self.status_listing(worktree, false).map(|(status, _)| status)
    }

    /// As `status`. With `lists_ignored`, it also returns what git ignores there.
    pub(crate) fn status_listing(
        &self,
        worktree: &Worktree,
        lists_ignored: bool,
    ) -> Result<(WorktreeStatus, Vec<RelPath>)> {
        let (checkout, mut ignored) = (&worktree.checkout, Vec::new());
        let status = self.with_scan(checkout, lists_ignored, |scan, snapshot_cache| {
            ignored.extend(
                scan.status.entries.iter().filter(|it| it.ignored).map(|it| it.path.clone()),
            );
            let (head, merging) = (scan.status.head.clone(), checkout.merging());
            let (start, start_to_record) = match &head {
                None => (None, None),
                Some(head) if checkout.git_dir == self.repository.folder.git_dir => {
                    let tree = self.tree_of(Some(head))?;
                    (Some(Start::new(head.clone(), tree, MarkKind::Base)), None)
                }
                Some(head) => {
                    let heads: Vec<_> = [head].into_iter().chain(&merging).cloned().collect();
                    let found = self.follow(worktree, heads, &scan.snapshot.id, snapshot_cache)?;
                    let is_news = worktree.start.as_ref() != Some(&found.recorded);
                    (Some(found.effective), is_news.then_some(found.recorded))
                }
            };
            self.keep_scan(&scan, start.as_ref().map(|start| &start.commit), snapshot_cache)?;
            let base = start.as_ref().map_or_else(empty_tree, |start| start.tree.clone());
            self.renew(&base);
            let entries = scan.status.entries.into_iter();
            let unmerged = entries.filter(|entry| entry.state == State::Unmerged);
            Ok(WorktreeStatus {
                landable: self.without_context(&scan.snapshot.id, &base)?,
                snapshot: scan.snapshot,
                base,
                start,
                start_to_record,
                branch: scan.status.branch,
                head,
                merging,
                unmerged: unmerged.map(|entry| entry.path).collect(),
            })
        })?;
        self.extend_trail(&checkout.root, &status)?;
        Ok((status, ignored))
    }
}
