use std::path::PathBuf;

use crate::{Millis, ProjectId, WorkspaceId, apply, record, word};

/// An opened git repository.
#[apply(record!)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// The project folder: the repository's main working tree.
    pub path: PathBuf,
    pub opened_at: Millis,
}

/// A directory to work in.
#[apply(record!)]
pub struct Workspace {
    pub id: WorkspaceId,
    pub project: ProjectId,
    /// Unique in its project; `default` for the project folder.
    pub name: String,
    /// The task in the person's words.
    pub title: String,
    pub path: PathBuf,
    /// As recorded when it was made: the `.git` file in `path` is the agent's to rewrite.
    pub git_dir: PathBuf,
    /// None on a detached HEAD.
    pub branch: Option<String>,
    /// The branch that the work lands on. Without one, it lands on the project folder's HEAD.
    pub base: Option<String>,
    pub kind: WorkspaceKind,
    pub created_at: Millis,
    /// What went wrong while it was made without making it unusable, such as a missing submodule.
    pub warnings: Vec<String>,
}

#[apply(word!)]
pub enum WorkspaceKind {
    /// A worktree and branch that Signalbox made.
    Managed,
    /// The project folder.
    Default,
    /// A worktree that the person made.
    External,
}
