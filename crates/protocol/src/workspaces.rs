use model::{CommitId, FileChange, ProjectId, Skipped, SnapshotId, apply, record};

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
    /// The branch to start from and land on. By default, the one that the project folder is on.
    pub base: Option<String>,
    /// A local or remote branch to work on, in place of a new one.
    pub branch: Option<String>,
    /// A task to stack it on: it starts from that one's files, and follows them.
    pub on: Option<WorkspaceRef>,
}

#[apply(record!)]
pub struct Changes {
    /// The files as they are now.
    pub snapshot: SnapshotId,
    /// What they are compared with.
    pub base: SnapshotId,
    /// The commit that the task starts from. None before a repository's first.
    pub start: Option<CommitId>,
    pub files: Vec<FileChange>,
    pub skipped: Vec<Skipped>,
}

#[apply(record!)]
pub struct RenameWorkspace {
    pub workspace: WorkspaceRef,
    /// A name, or a title to make one from.
    pub name: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct CommitFiles {
    pub workspace: WorkspaceRef,
    pub message: String,
    /// The snapshot to commit. By default, the files as they are now.
    pub snapshot: Option<SnapshotId>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct Reveal {
    pub workspace: WorkspaceRef,
    /// An editor's id from `editor.list`. By default, the file manager.
    pub editor: Option<String>,
}

#[apply(record!)]
pub struct Editor {
    pub id: String,
    pub name: String,
    /// What opens a file in it, with `{file}`, `{line}` and `{folder}` to fill in.
    pub command: String,
}
