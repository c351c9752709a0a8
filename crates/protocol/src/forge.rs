use model::{
    AutoFix, ChatId, CommitId, Error, ForgeCheck, ForgeKind, MergeMethod, Node, ProjectId,
    RequestState, ReviewDecision, SnapshotId, apply, record, tagged,
};

use crate::{Comment, WorkspaceRef};

/// A project's forge, and how Signalbox signs in there.
#[apply(record!)]
pub struct ForgeStatus {
    /// Its name under `[forges]` in config.toml.
    pub host: String,
    /// None if neither its name nor config.toml says.
    pub kind: Option<ForgeKind>,
    pub api_url: Option<String>,
    /// The repository that pull requests are opened in, as a web address.
    pub repository: String,
    pub token_source: Option<TokenSource>,
    /// The token's account, if the forge has accepted it.
    pub account: Option<String>,
    pub problem: Option<Error>,
}

#[apply(tagged!)]
pub enum TokenSource {
    Environment {
        variable: String,
    },
    Keychain,
    /// `gh` or `glab`.
    Program {
        name: String,
    },
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ConfigureForge {
    pub host: String,
    pub kind: ForgeKind,
    /// By default, where that kind of forge usually has it.
    pub api_url: Option<String>,
    /// It goes to the keychain. Left out, the present one stays.
    pub token: Option<String>,
}

#[apply(record!)]
pub struct AtForge {
    pub host: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct SearchIssues {
    pub project: Option<ProjectId>,
    pub search: Option<String>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct AtForgeItem {
    pub project: Option<ProjectId>,
    /// Its number, or the address of its page.
    pub item: String,
}

/// A pull request's title and text.
#[apply(record!)]
pub struct Description {
    pub title: String,
    pub body: String,
}

#[apply(record!)]
pub struct DraftedDescription {
    #[serde(flatten)]
    pub description: Description,
    /// Why no model answered. It is then the task's title, and the template as it is.
    pub problem: Option<Error>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ReadPullRequest {
    pub workspace: WorkspaceRef,
    /// Ask the forge first.
    pub refresh: Option<bool>,
}

/// All that is known of a workspace's pull request.
#[apply(record!)]
pub struct PullRequestPage {
    pub number: u32,
    pub url: String,
    pub state: RequestState,
    pub title: String,
    pub author: String,
    pub description: Vec<Node>,
    /// The branch that it would be merged into.
    pub base: String,
    pub head: Option<CommitId>,
    /// Whether that commit is what the workspace holds.
    pub is_current: bool,
    pub decision: Option<ReviewDecision>,
    pub checks: Vec<ForgeCheck>,
    /// The ids of the failed checks that the agent has not been sent.
    pub unsent_checks: Vec<String>,
    /// Its threads, as comments of the review.
    pub threads: Vec<Comment>,
    /// The methods that the repository allows, its default first.
    pub methods: Vec<MergeMethod>,
    pub auto_fix: AutoFix,
}

#[apply(record!)]
pub struct AtForgeCheck {
    pub workspace: WorkspaceRef,
    /// Its id, or its name.
    pub check: String,
}

#[apply(record!)]
pub struct CheckLog {
    /// The end of its log, or None if the forge has none.
    pub text: Option<String>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct AskForFixes {
    pub workspace: WorkspaceRef,
    /// The chat to ask. By default, the workspace's latest.
    pub chat: Option<ChatId>,
    /// The ids of failed checks. With neither these nor `comments`, all that the agent has not had.
    pub checks: Option<Vec<String>>,
    /// The numbers of comments.
    pub comments: Option<Vec<u32>>,
}

#[apply(record!)]
pub struct AskedForFixes {
    pub chat: ChatId,
    pub checks: u32,
    pub comments: u32,
}

#[apply(record!)]
pub struct SetAutoFix {
    pub workspace: WorkspaceRef,
    /// How many more times the agent may be sent work by itself: 0 to 10.
    pub rounds: u32,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct SubmitReview {
    pub workspace: WorkspaceRef,
    /// By default, only comments are left.
    pub decision: Option<ReviewDecision>,
    /// A note on the whole change.
    pub note: Option<String>,
    /// The numbers of the comments to post. By default, all drafts and replies that wait.
    pub comments: Option<Vec<u32>>,
    /// The snapshot that was reviewed. By default, the commit that was last checked out or reviewed.
    pub snapshot: Option<SnapshotId>,
}

#[apply(record!)]
pub struct SubmittedReview {
    /// How many comments and replies were posted.
    pub submitted: u32,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct MergePullRequest {
    pub workspace: WorkspaceRef,
    /// By default, the repository's.
    pub method: Option<MergeMethod>,
    /// The snapshot that was reviewed. By default, the commit that was last pushed or checked out.
    pub snapshot: Option<SnapshotId>,
    /// Merge though checks have failed or are running, if the forge lets you.
    pub ignore_checks: Option<bool>,
}

/// How an attempt to merge a pull request ended. Unless it is `merged`, nothing was.
#[apply(tagged!)]
pub enum Merging {
    Merged {
        base: String,
        commit: CommitId,
        method: MergeMethod,
    },
    /// The pull request, or the workspace's files, changed after the review.
    Stale,
    /// The workspace has work that the pull request lacks.
    NotPushed,
    /// The forge would merge more than the review showed, such as commits of the base that were
    /// never pushed.
    Unreviewed {
        base: String,
    },
    /// It is stacked on this task, which comes first.
    Stacked {
        parent: String,
    },
    Draft,
    Closed,
    ChecksFailed {
        names: Vec<String>,
    },
    ChecksPending {
        names: Vec<String>,
    },
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct AllowToRun {
    pub workspace: WorkspaceRef,
    /// The snapshot that was read. By default, the commit that was last checked out or reviewed.
    pub snapshot: Option<SnapshotId>,
}
