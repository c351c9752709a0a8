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

#[apply(record!)]
#[ts(optional_fields)]
pub struct CloneProject {
    /// Whatever `git clone` takes.
    pub source: String,
    /// The folder to put the clone in.
    pub parent: PathBuf,
    /// The new folder's name. By default, the end of `source`.
    pub name: Option<String>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct CreateProject {
    pub parent: PathBuf,
    pub name: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct RenameProject {
    pub project: Option<ProjectId>,
    pub name: String,
}

#[apply(record!)]
pub struct Folders {
    /// The folder that was listed, as a full path.
    pub path: PathBuf,
    pub parent: Option<PathBuf>,
    /// The folders in it by name, with hidden ones last.
    pub folders: Vec<Subfolder>,
    /// There are more than 2,000, and the rest are left out.
    pub truncated: bool,
}

#[apply(record!)]
pub struct Subfolder {
    pub name: String,
    pub path: PathBuf,
    pub repository: bool,
}
