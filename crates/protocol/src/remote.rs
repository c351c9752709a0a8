use model::{Error, Landing, Millis, ProjectId, RelPath, WorkspaceId, apply, record, tagged, word};

/// The project folder's branch beside its upstream, as of the last fetch.
#[apply(record!)]
pub struct RemoteStatus {
    pub branch: String,
    /// Such as `origin/main`.
    pub upstream: String,
    /// Whether the remote has that branch.
    pub is_published: bool,
    pub ahead: u32,
    pub behind: u32,
    pub fetched_at: Option<Millis>,
    /// Why the last fetch failed.
    pub problem: Option<Error>,
}

#[apply(record!)]
#[derive(Default)]
#[ts(optional_fields)]
pub struct SyncBranch {
    pub project: Option<ProjectId>,
    /// Publish the branch afterwards.
    pub push: Option<bool>,
    /// If each has commits that the other lacks, make a merge commit. It must pass the check.
    pub merge: Option<bool>,
}

#[apply(record!)]
pub struct Synced {
    #[serde(flatten)]
    pub status: RemoteStatus,
    /// Why the branch is still behind. Nothing was pushed then.
    pub obstacle: Option<SyncObstacle>,
}

#[apply(tagged!)]
pub enum SyncObstacle {
    /// Each has commits that the other lacks, and no merge was asked for.
    Diverged,
    /// They cannot be merged without resolving these, which `remote.mergeInTask` starts.
    Conflicts { paths: Vec<RelPath> },
    /// Uncommitted files are in the way, or the merge did not pass the check.
    Refused { why: Landing },
}

/// Where a task has commits waiting that could not be merged in by themselves.
#[apply(word!)]
pub enum Incoming {
    /// On its branch of the remote.
    Remote,
    /// In the task that it is stacked on.
    Parent,
}

/// The task whose files are in the project folder.
#[apply(record!)]
pub struct TryoutSignal {
    pub task: WorkspaceId,
    /// Whether the task's files have changed since.
    pub is_outdated: bool,
}

#[apply(record!)]
#[derive(Default)]
#[ts(optional_fields)]
pub struct EndTryout {
    pub project: Option<ProjectId>,
    /// Files to leave as they are, such as those that conflict.
    pub keep: Option<Vec<RelPath>>,
}
