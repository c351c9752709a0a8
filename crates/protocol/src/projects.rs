use std::path::PathBuf;

use model::{Project, ProjectId, Workspace, apply, record};

#[apply(record!)]
pub struct ProjectPath {
    pub path: PathBuf,
}

#[apply(record!)]
#[derive(Default)]
#[ts(optional_fields)]
pub struct InProject {
    /// By default, the project that holds the session's directory.
    pub project: Option<ProjectId>,
}

#[apply(record!)]
pub struct Opened {
    pub project: Project,
    /// The workspace that holds the path.
    pub workspace: Workspace,
}
