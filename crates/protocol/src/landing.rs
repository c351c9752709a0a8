use model::{
    CarriedCommit, CommitId, ConflictSide, Error, FileProblem, Landing, LandingState, ProjectId,
    PullRequest, RelPath, SnapshotId, WorkspaceId, apply, record, tagged, word,
};

use crate::{ScriptSignal, WorkspaceRef};

#[apply(record!)]
#[ts(optional_fields)]
pub struct Land {
    pub workspace: WorkspaceRef,
    /// The snapshot to land. By default, the files as they are now.
    pub snapshot: Option<SnapshotId>,
    /// What `snapshot` was compared with in the review. By default, the task's start now.
    pub base: Option<SnapshotId>,
    /// The commit message. By default, the workspace's title.
    pub message: Option<String>,
    /// Land even though skipped files stay behind in the workspace.
    pub leave_skipped: Option<bool>,
    /// A branch to land on in place of the workspace's base. It becomes the base.
    pub onto: Option<String>,
    /// Keep the workspace's commits in place of squashing them. `message` is then for the rest.
    pub keep_commits: Option<bool>,
    /// Make a commit for each step of the plan that autopilot built. `message` is for the rest.
    pub commit_steps: Option<bool>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct PlanLanding {
    pub workspace: WorkspaceRef,
    /// The branch to land on. By default, the workspace's base.
    pub onto: Option<String>,
}

/// What a landing of the workspace would involve.
#[apply(record!)]
pub struct LandingPlan {
    /// The local branch that would move, or `HEAD`. None if there is no such branch.
    pub target: Option<String>,
    /// How many commits were made in the workspace, by the agent or the person, or merged into it.
    pub commits: u32,
    /// How many of them are other people's. With any, commits are kept and never squashed.
    pub others_commits: u32,
    /// Commits of the base that the workspace lacks.
    pub behind: u32,
    /// Oldest first.
    pub carried: Vec<CarriedCommit>,
    /// Commits that the task started from and its base has dropped since. They do not land.
    pub dropped: u32,
    pub can_push: bool,
    /// Keys of project.toml that mean nothing there.
    pub problems: Vec<FileProblem>,
    /// Why the task is not ready, if there is more to come.
    pub unfinished: Option<crate::StatusReason>,
    /// How many steps of a plan could each have a commit.
    pub steps: u32,
    /// The reviewers' findings that are open.
    pub findings: Vec<model::OpenFinding>,
    /// The latest verdict on the files as they are.
    pub verdict: Option<model::Verdict>,
}

#[apply(record!)]
pub struct Retarget {
    pub workspace: WorkspaceRef,
    /// The branch that its work is to land on.
    pub base: String,
}

#[apply(record!)]
pub struct ResolveConflict {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    /// If that side has no such file, it is deleted.
    pub side: ConflictSide,
}

#[apply(record!)]
pub struct DraftedMessage {
    /// The drafted message, or the workspace's title if no model answered.
    pub message: String,
    /// Why no model answered.
    pub problem: Option<Error>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct Push {
    pub workspace: WorkspaceRef,
    /// False to be told first if that would publish commits of the local base. By default they go
    /// along, as in git.
    pub with_base: Option<bool>,
    /// The snapshot to push. By default, the files as they are now.
    pub snapshot: Option<SnapshotId>,
    /// What `snapshot` was compared with in the review. By default, the task's start now.
    pub base: Option<SnapshotId>,
    /// The commit message for uncommitted work, and the pull request's title and text. By default,
    /// the workspace's title.
    pub message: Option<String>,
    pub leave_skipped: Option<bool>,
    /// The kind of pull request to open. By default, an open one.
    pub request: Option<RequestWish>,
    /// A new pull request's title and text, if they are not the message's. With neither, they are
    /// drafted where the repository has a template.
    pub description: Option<crate::Description>,
}

#[apply(word!)]
pub enum RequestWish {
    None,
    Draft,
    Open,
}

#[apply(tagged!)]
pub enum Pushing {
    Pushed {
        remote: String,
        branch: String,
        commit: CommitId,
        request: Option<PullRequest>,
        /// Where to open a pull request by hand, if none could be opened from here.
        page: Option<String>,
        /// Why the forge did not open one.
        problem: Option<Error>,
        /// The files that others' commits on that branch changed in the workspace first.
        brought_in: Vec<RelPath>,
        /// The drift that a landing would meet.
        drifted: Vec<model::Drift>,
        /// The broken rules and spec errors that a landing would meet.
        problems: Vec<model::SpecProblem>,
    },
    /// The push was refused, for a reason that would stop a landing too.
    Refused { why: Landing },
}

/// A conflict that is foreseen.
#[apply(record!)]
pub struct Collision {
    /// Two workspaces' names, or a workspace's and that of its base branch.
    pub workspaces: Vec<String>,
    pub with: CollidesWith,
    pub paths: Vec<RelPath>,
}

#[apply(word!)]
pub enum CollidesWith {
    Workspace,
    Base,
    /// The base has been merged in, and these files are still to be resolved.
    Merge,
}

/// What the inbox shows beside each workspace of a project.
#[apply(record!)]
pub struct Signals {
    pub project: ProjectId,
    pub workspaces: Vec<WorkspaceSignals>,
    pub collisions: Vec<Collision>,
    /// None without a remote, or a branch in the project folder.
    pub remote: Option<crate::RemoteStatus>,
    pub tryout: Option<crate::TryoutSignal>,
    /// The pull requests that wait for the person's review, and are in no workspace.
    pub review_requests: Vec<model::ForgeItem>,
}

#[apply(record!)]
pub struct WorkspaceSignals {
    pub workspace: WorkspaceId,
    /// The project's scripts, and the status of each here.
    pub scripts: Vec<ScriptSignal>,
    /// How far its landing or push has got. None unless one is under way.
    pub step: Option<LandingStep>,
    pub last_landing: Option<LastLanding>,
    pub attempt: Option<crate::AttemptPlace>,
    pub request: Option<PullRequest>,
    /// Why `request` may be out of date.
    pub request_problem: Option<Error>,
    /// What waits for `workspace.update`, because it conflicts.
    pub incoming: Option<crate::Incoming>,
}

#[apply(word!)]
pub enum LandingStep {
    /// Another workspace of the project is landing.
    Queued,
    Merging,
    Committing,
    Checking,
    Pushing,
}

#[apply(record!)]
pub struct LastLanding {
    pub state: LandingState,
    pub commit: Option<CommitId>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct AskToFix {
    pub workspace: WorkspaceRef,
    /// The chat to ask. By default, the workspace's latest.
    pub chat: Option<model::ChatId>,
    pub text: String,
    /// The branch that the refused landing was for, if that is not the base.
    pub onto: Option<String>,
}

#[apply(record!)]
pub struct AskedToFix {
    /// How the update from the base went.
    pub change: model::BaseChange,
    /// The chat that got the text; none if conflicts stopped the update.
    pub chat: Option<model::ChatId>,
}
