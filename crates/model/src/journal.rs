//! The journal's records. Each is on disk before its first step, and holds all that is needed to
//! finish or reverse it. They are stored as they serialise.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Authored, ChatId, CommitId, RelPath, SnapshotId, Start, StepKind, UserMessage, Workspace,
    WorkspaceId,
};

/// What a workspace is in the middle of. It has one at most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Operation {
    /// A landing's hooks or check are running. Nothing has been touched.
    BuildLanding,
    /// The base is moving, for a landing or to undo one.
    MoveBase(BaseMove),
    /// The base has moved, and the workspace is still to follow it.
    FollowBase {
        after_landing: bool,
    },
    MoveWorktree(WorktreeMove),
    /// The project folder's branch is moving to what its upstream has.
    Sync(BranchMove),
    /// An undo, a redo, a revert or a patch is being written.
    WriteFiles {
        change: FileMove,
        then: Vec<Fact>,
    },
    /// The worktree is being archived. `discard` is what the person agreed to lose.
    Archive {
        discard: Vec<RelPath>,
    },
    /// A worktree is being made in `folder`, once that is known.
    Restore {
        folder: Option<PathBuf>,
    },
    /// The worktree is whole, and its archive still to be deleted. If it `sets_up`, the kept files
    /// that `setup` overwrites are first put back.
    Restored {
        sets_up: bool,
    },
    /// A landing or push that data of format 1 left unfinished, which had moved the task's branch.
    LandingOfFormat1 {
        branch: Option<String>,
        /// Where that branch goes back to if nothing landed.
        back: CommitId,
        /// A commit that the branch must still hold if the work did land.
        kept: Option<CommitId>,
        base: Option<String>,
        parent: CommitId,
        commit: Option<CommitId>,
    },
}

/// A compare-and-swap of one ref.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BranchMove {
    /// The branch that moves, or None for a detached HEAD.
    pub branch: Option<String>,
    /// The commit that it is expected at, or None if the branch is to be made.
    pub from: Option<CommitId>,
    pub to: CommitId,
}

/// A move of a base branch, for a landing or to undo one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BaseMove {
    pub change: BranchMove,
    pub purpose: BasePurpose,
    /// The task's start once the base has moved, with its files as they are.
    pub start: Start,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum BasePurpose {
    Land(LandedRange),
    Undo { landing: i64 },
}

/// What a landing put on a base. Undoing it takes back all that came after `parent`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LandedRange {
    /// The branch that it landed on, or None for the project folder's detached HEAD.
    pub base: Option<String>,
    pub parent: CommitId,
    /// What the task's own commits stand on, if other commits came along in between.
    #[serde(default)]
    pub under: Option<CommitId>,
    pub commit: CommitId,
}

/// A workspace's branch, index and files, moving together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorktreeMove {
    pub change: BranchMove,
    /// The snapshots before and after.
    pub files: [SnapshotId; 2],
    /// The unfinished merge that the move ends in, if any.
    pub merge: Option<UnfinishedMerge>,
    pub start: Start,
    /// The branch that becomes its base.
    pub base: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UnfinishedMerge {
    pub head: CommitId,
    pub message: String,
    /// What the index holds, but for the conflicts.
    pub tree: SnapshotId,
    /// Each conflict's sides, as git prints them: "MODE OBJECT STAGE".
    pub stages: Vec<(String, RelPath)>,
}

/// A change to a working tree's files. Each pair is before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileMove {
    pub files: [SnapshotId; 2],
    /// Trees of only the ignored and large files that change.
    pub ignored: [SnapshotId; 2],
}

/// A task's files, put in the project folder to be tried there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tryout {
    pub task: WorkspaceId,
    /// The task's files at that time.
    pub tried: SnapshotId,
    /// The folder's snapshots, without them and with them.
    pub files: [SnapshotId; 2],
}

/// What becomes true in the database at the moment that the journal moves on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fact {
    Start(Start),
    Base(String),
    Landed(LandedRange),
    LandingUndone(i64),
    LandingInterrupted,
    /// These steps, with their snapshots, are now undone or redone.
    Steps {
        steps: Vec<(u32, [SnapshotId; 2])>,
        undone: bool,
    },
    NewStep {
        #[serde(rename = "deed")]
        kind: StepKind,
        change: Authored,
        undone: bool,
    },
    /// A writer's changes are in its parent's files. The parent gets `report`, and the writer's own
    /// workspace a `start` that holds them.
    Merged {
        writer: ChatId,
        report: Box<UserMessage>,
        start: Start,
    },
    Placed(Box<Workspace>),
    StackedOn(Option<WorkspaceId>),
    /// The task's pull request was merged, and its start now holds that work.
    MergedOnForge,
    /// What the project folder holds of a task from now on.
    Tryout(Option<Tryout>),
    /// A sentence for the workspace's warnings.
    Warning(String),
}
