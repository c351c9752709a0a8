use std::path::PathBuf;

use crate::{
    CommitId, Error, ErrorCode, Millis, ProjectId, RelPath, Result, WorkspaceId, apply, record,
    tagged, word,
};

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
    /// Its name, unique in its project; `default` for the project folder.
    pub name: String,
    /// The task in the person's words.
    pub title: String,
    pub path: PathBuf,
    /// Its git directory, as recorded when it was made: the `.git` file in `path` is the agent's to
    /// rewrite.
    pub git_dir: PathBuf,
    /// Its branch, or None on a detached HEAD.
    pub branch: Option<String>,
    /// The branch that the work lands on. Without one, it lands on the project folder's HEAD.
    pub base: Option<String>,
    pub kind: WorkspaceKind,
    pub state: WorkspaceState,
    /// Whether it was made on a branch that the person already had.
    pub adopted: bool,
    pub created_at: Millis,
    /// What went wrong while it was made without making it unusable, such as a missing submodule.
    pub warnings: Vec<String>,
    /// The task whose files it starts from, and follows until that has landed.
    pub stacked_on: Option<WorkspaceId>,
    /// Set if it holds someone else's pull request.
    pub foreign: Option<Foreign>,
}

/// What may be done with someone else's code.
#[apply(word!)]
pub enum Foreign {
    /// Nothing runs it.
    ReadOnly,
    /// The person has allowed it to run, in the sandbox.
    MayRun,
}

impl Workspace {
    /// Whether its files may be run: by a script, a hook, a server or an agent's command.
    pub fn may_run(&self) -> bool {
        self.foreign != Some(Foreign::ReadOnly)
    }

    pub fn require_may_run(&self) -> Result<()> {
        if self.may_run() {
            return Ok(());
        }
        let message = format!("{} is someone else's code, and is not allowed to run.", self.name);
        Err(Error::new(ErrorCode::NotAllowedToRun, message)
            .hint(format!("Read it, then allow that with `signalbox pr allow -w {}`.", self.name)))
    }

    pub fn is_present(&self) -> bool {
        self.state == WorkspaceState::Present
    }

    /// The branch that Signalbox made for it, and so may move or delete.
    pub fn own_branch(&self) -> Option<&str> {
        self.branch.as_deref().filter(|_| self.kind == WorkspaceKind::Managed && !self.adopted)
    }
}

#[apply(word!)]
pub enum WorkspaceState {
    Present,
    /// Its folder was deleted or moved from outside.
    Missing,
    /// Put away. An `external` one keeps its folder.
    Archived,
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

#[apply(record!)]
pub struct Branch {
    /// The branch's name. A remote one starts with its remote's name.
    pub name: String,
    pub remote: bool,
    /// The working tree that is on it.
    pub checked_out: Option<PathBuf>,
}

/// How an attempt to commit the project folder ended.
#[apply(tagged!)]
pub enum Committed {
    Committed {
        commit: CommitId,
        paths: Vec<RelPath>,
    },
    Empty,
    /// These files changed after the review.
    Stale {
        paths: Vec<RelPath>,
    },
    HookFailed {
        output: String,
    },
}
