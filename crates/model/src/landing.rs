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
        /// The rules that it broke, and the errors that it gave specs.
        problems: Vec<crate::SpecProblem>,
        /// The reviewers' findings that were open.
        findings: Vec<crate::OpenFinding>,
        /// The rival attempts that were archived, by name.
        archived: Vec<String>,
    },
    /// There is nothing to land.
    Empty,
    /// The files changed after the review; `paths` are those that did.
    Stale {
        current: SnapshotId,
        paths: Vec<RelPath>,
        /// A commit hook rewrote them, and its changes are now in the workspace.
        by_hook: bool,
    },
    /// The base changed the same files. The merge is now in the workspace, to be resolved.
    Conflicts { paths: Vec<RelPath>, details: Vec<Conflict> },
    /// Uncommitted files are in the way where the base is checked out.
    LocalEdits { paths: Vec<RelPath> },
    /// These are in no snapshot, so they would be left behind.
    SkippedFiles { paths: Vec<RelPath> },
    /// A push would also publish these commits of the local base, which no remote has.
    Unpublished { base: String, commits: Vec<CarriedCommit> },
    /// The project's check has not been trusted, so it cannot run.
    Untrusted { command: String, paths: Vec<RelPath> },
    /// The project requires fresh specs, and the specs in these files have drifted.
    SpecsDrifted {
        paths: Vec<RelPath>,
        drifted: Vec<Drift>,
        /// The rules that it would break, and the errors that it would give specs. Only an edit clears them.
        problems: Vec<crate::SpecProblem>,
    },
    HookFailed {
        output: String,
        /// Why the clean checkout in which it ran lacked the project's dependencies, if it did.
        setup: Option<SetupProblem>,
    },
    /// The check did not pass on the work merged with its base.
    CheckFailed {
        command: String,
        /// The check's exit code, or None if it was stopped.
        exit_code: Option<i32>,
        output: String,
        findings: CheckFindings,
    },
}

impl Landing {
    pub fn stale(current: SnapshotId, paths: Vec<RelPath>) -> Self {
        Self::Stale { current, paths, by_hook: false }
    }

    pub fn conflicts(details: Vec<Conflict>) -> Self {
        Self::Conflicts { paths: details.iter().map(|it| it.path.clone()).collect(), details }
    }
}

/// A file that a merge left unresolved in a workspace.
#[apply(record!)]
pub struct Conflict {
    pub path: RelPath,
    pub kind: ConflictKind,
}

#[apply(word!)]
pub enum ConflictKind {
    /// It holds conflict markers. Editing them away resolves it.
    Markers,
    /// The task changed it, and the base deleted it.
    DeletedByBase,
    /// The task deleted it, and the base changed it.
    DeletedByTask,
    /// Both changed it, and it is not text. The file is the task's.
    Binary,
    /// One side moved it, or put a folder in its place.
    Moved,
    /// A subagent's merge left markers in it, or set it aside. Editing or deleting it resolves it.
    Subagent,
}

impl ConflictKind {
    /// Whether editing resolves it, so that an agent can.
    pub fn is_for_editing(self) -> bool {
        matches!(self, Self::Markers | Self::Subagent)
    }
}

/// Whose version of a file resolves its conflict.
#[apply(word!)]
pub enum ConflictSide {
    Task,
    Base,
}

/// A commit that a task started from and its target lacks. It lands as it is, before the task's.
#[apply(record!)]
pub struct CarriedCommit {
    pub commit: CommitId,
    pub author: String,
    pub subject: String,
    /// Whether the target's upstream has it already.
    pub upstream: bool,
}

/// What may explain a check that did not pass.
#[apply(record!)]
#[derive(Default)]
pub struct CheckFindings {
    /// The tracked files that it rewrote. That fails it, whatever its exit code.
    pub rewrote: Vec<RelPath>,
    /// Ignored or skipped files of the workspace that it seems to need. They never land.
    pub left_behind: Vec<RelPath>,
    pub setup: Option<SetupProblem>,
}

/// Why a clean checkout may lack the project's dependencies.
#[apply(tagged!)]
pub enum SetupProblem {
    /// The project has no `setup`.
    Missing {
        suggested: Option<String>,
    },
    Untrusted {
        command: String,
    },
    /// It failed there, so nothing else ran. The output is its own.
    Failed {
        command: String,
    },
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

impl BaseChange {
    /// Whether nothing stood in its way.
    pub fn went_through(&self) -> bool {
        matches!(self, Self::Applied { .. } | Self::Empty)
    }

    /// This change, which went through, and the `next` as one.
    pub fn and(self, next: Self) -> Self {
        match (self, next) {
            (first, Self::Empty) => first,
            (Self::Applied { paths: first, .. }, Self::Applied { paths, revert }) => {
                let paths = std::collections::BTreeSet::from_iter([first, paths].concat());
                Self::Applied { paths: paths.into_iter().collect(), revert }
            }
            (_, next) => next,
        }
    }
}

/// The end of one run of the project's setup or check.
#[apply(record!)]
pub struct ScriptResult {
    /// The tree that a check ran on.
    pub snapshot: Option<SnapshotId>,
    /// That tree as the check left it, if it rewrote tracked files.
    #[serde(default)]
    pub rewritten: Option<SnapshotId>,
    #[serde(default)]
    pub findings: CheckFindings,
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
    #[serde(rename = "mendRounds")]
    pub fix_rounds: u32,
}

/// A step of a plan, as it was built.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct BuiltStep {
    /// Its place in the plan, from 1. The task's work from before the plan is 0.
    pub number: u32,
    pub title: String,
    /// What the task's files were compared with when it was done.
    pub base: SnapshotId,
    /// The files before it, and after it.
    pub files: [SnapshotId; 2],
}
