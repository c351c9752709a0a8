//! How work leaves a workspace: checked, landed or pushed.

use crate::{CommitId, Drift, Millis, RelPath, SnapshotId, SpecRef, apply, record, tagged, word};

/// How an attempt to land ended. Unless it is `landed`, the base branch has not moved.
#[apply(tagged!)]
pub enum Landing {
    Landed {
        commit: CommitId,
        branch: String,
        paths: Vec<RelPath>,
        /// The specs that it left behind.
        drifted: Vec<SpecRef>,
    },
    /// There is nothing to land.
    Empty,
    /// The files changed after the review; `paths` are those that did.
    Stale {
        current: SnapshotId,
        paths: Vec<RelPath>,
    },
    /// The base changed the same lines.
    Conflicts {
        paths: Vec<RelPath>,
    },
    /// Uncommitted files are in the way where the base is checked out.
    LocalEdits {
        paths: Vec<RelPath>,
    },
    /// These are in no snapshot, so they would be left behind.
    SkippedFiles {
        paths: Vec<RelPath>,
    },
    /// The project's check has not been trusted, so it cannot run.
    Untrusted {
        command: String,
        paths: Vec<RelPath>,
    },
    /// The project requires fresh specs, and the specs in these files have drifted.
    SpecsDrifted {
        paths: Vec<RelPath>,
        drifted: Vec<Drift>,
    },
    HookFailed {
        output: String,
    },
    /// The check did not pass on the work merged with its base, which the workspace now holds.
    CheckFailed {
        command: String,
        /// None if it was stopped.
        exit_code: Option<i32>,
        output: String,
    },
}

/// What is written down before a branch moves, so that a crash can be made good.
#[apply(record!)]
pub struct Underway {
    /// The workspace's branch; none on a detached HEAD.
    pub branch: Option<String>,
    /// Where that branch goes back to if nothing lands.
    pub back: CommitId,
    /// A commit that the branch must still hold after the landing.
    pub kept: Option<CommitId>,
    /// The branch that the work lands on; none for the project folder's detached HEAD.
    pub base: Option<String>,
    /// What the new commit is made on.
    pub parent: CommitId,
    /// Known once the hooks have passed.
    pub commit: Option<CommitId>,
}

#[apply(word!)]
pub enum LandingState {
    Underway,
    Landed,
    Undone,
    /// The host died first. The base did not move.
    Interrupted,
}

/// How an update from the base, or the undoing of a landing, ended.
#[apply(tagged!)]
pub enum BaseChange {
    Applied {
        paths: Vec<RelPath>,
        /// The commit that reverts a landing which could not simply be taken off its branch.
        revert: Option<CommitId>,
    },
    /// There was nothing to do.
    Empty,
    Conflicts {
        paths: Vec<RelPath>,
    },
    /// Uncommitted or ignored files would be overwritten.
    LocalEdits {
        paths: Vec<RelPath>,
    },
}

/// The end of one run of the project's setup or check.
#[apply(record!)]
pub struct ScriptResult {
    /// The files that a check began on.
    pub snapshot: Option<SnapshotId>,
    pub command: String,
    pub exit_code: i32,
    pub output: String,
    pub started_at: Millis,
    pub ended_at: Millis,
}

/// What the person chose to happen after a turn that changes files.
#[apply(record!)]
#[derive(Copy, Default)]
pub struct AfterTurn {
    pub check: bool,
    /// How many times in a row a failed check goes to the agent by itself.
    pub mend_rounds: u32,
}

#[apply(word!)]
pub enum Forge {
    Github,
    Gitlab,
}

/// A pull or merge request, as its forge last described it.
#[apply(record!)]
pub struct PullRequest {
    pub forge: Forge,
    /// The repository's web address.
    pub repository: String,
    pub number: u32,
    pub url: String,
    pub state: RequestState,
    /// None if the forge runs none.
    pub checks: Option<RequestChecks>,
}

#[apply(word!)]
pub enum RequestState {
    Draft,
    Open,
    Merged,
    Closed,
}

#[apply(word!)]
pub enum RequestChecks {
    Pending,
    Passed,
    Failed,
}
