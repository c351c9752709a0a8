use model::{FileChange, ProjectId, Skipped, SnapshotId, apply, record};

/// A workspace's id, or its name in the project that holds the session's directory.
#[apply(record!)]
pub struct WorkspaceRef(pub String);

#[apply(record!)]
pub struct InWorkspace {
    pub workspace: WorkspaceRef,
}

#[apply(record!)]
#[derive(Default)]
#[ts(optional_fields)]
pub struct CreateWorkspace {
    pub project: Option<ProjectId>,
    /// A name, or a task to make one from. If it is taken, a free one like it is used.
    pub name: String,
    /// By default, the branch that the project folder is on.
    pub base: Option<String>,
}

#[apply(record!)]
pub struct Changes {
    /// The files as they are now.
    pub snapshot: SnapshotId,
    /// What they are compared with.
    pub base: SnapshotId,
    pub files: Vec<FileChange>,
    pub skipped: Vec<Skipped>,
}
