//! Where a task started. Its change is what differs between there and its files.

use serde::{Deserialize, Serialize};

use crate::{CommitId, SnapshotId};

/// Where a task started. Its change is what differs between here and its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Start {
    /// The commit that the task's own commits come after.
    pub commit: CommitId,
    /// What the task's files are compared with, and the base of each merge. It is the commit's
    /// tree, unless the workspace also holds other work that is not the task's to land.
    pub tree: SnapshotId,
    /// The commits behind the start. No commit that one of these holds is the task's to land.
    pub marks: Vec<Mark>,
    /// What the task has pushed, or has taken in from its branch on the remote; latest last.
    pub pushed: Vec<CommitId>,
    /// Landings that were taken off the base. They are the task's again, though the base held them.
    pub returned: Vec<CommitId>,
    /// The start that counts again if the unfinished merge is aborted.
    pub before_merge: Option<Box<Start>>,
}

/// A commit, and how it came to be behind the start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub commit: CommitId,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MarkKind {
    /// The base held it. Once the base does not, it was dropped on purpose.
    Base,
    /// The base's upstream held it, and likewise.
    Upstream,
    /// It is the task's own, and its work reached the base as another commit.
    Landed,
    /// A tag, a bare commit or a former base.
    Other,
}

impl Start {
    pub fn new(commit: CommitId, tree: SnapshotId, kind: MarkKind) -> Self {
        let marks = vec![Mark { commit: commit.clone(), kind }];
        Self { commit, tree, marks, pushed: Vec::new(), returned: Vec::new(), before_merge: None }
    }

    /// The same task, starting at `commit`. The earlier marks stay.
    pub fn moved(&self, commit: CommitId, tree: SnapshotId, kind: MarkKind) -> Self {
        let mut moved = Self { commit: commit.clone(), tree, before_merge: None, ..self.clone() };
        let mark = Mark { commit, kind };
        if !moved.marks.contains(&mark) {
            moved.marks.push(mark);
        }
        moved
    }

    /// The same task, on a branch that was built again on `commit` and has no other past.
    pub fn afresh(&self, commit: CommitId, tree: SnapshotId, kind: MarkKind) -> Self {
        Self { marks: Vec::new(), ..self.clone() }.moved(commit, tree, kind)
    }

    /// Notes that the task's branch on the remote is at `commit`, and that the files hold its work.
    pub fn note_pushed(&mut self, commit: &CommitId) {
        const MAX_PUSHES: usize = 16;
        self.pushed.retain(|pushed| pushed != commit);
        self.pushed.push(commit.clone());
        self.pushed.drain(..self.pushed.len().saturating_sub(MAX_PUSHES));
    }

    pub fn marked(&self) -> impl Iterator<Item = &CommitId> {
        self.marks.iter().map(|mark| &mark.commit)
    }

    pub fn marked_as(&self, kind: MarkKind) -> impl Iterator<Item = &CommitId> {
        self.marks.iter().filter(move |mark| mark.kind == kind).map(|mark| &mark.commit)
    }
}
