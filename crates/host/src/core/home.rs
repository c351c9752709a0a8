//! The data directory, and the places in it.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use model::{ChatId, Error, ProjectId, Result, Workspace};

/// The data directory.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `$SIGNALBOX_HOME`, or else `~/.signalbox`; made if it is missing.
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("SIGNALBOX_HOME").filter(|path| !path.is_empty());
        let path = chosen
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".signalbox")))
            .ok_or_else(|| {
                Error::invalid("There is no home folder to keep Signalbox's data in.")
                    .hint("Set SIGNALBOX_HOME to a folder.")
            })?;
        Self::at(&path)
    }

    pub fn at(path: &Path) -> Result<Self> {
        let mut builder = DirBuilder::new();
        // Chats and snapshots hold the person's code.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(path).and_then(|()| dunce::canonicalize(path));
        made.map(Self).map_err(|cause| {
            Error::io(format_args!("make the data directory {}", path.display()), cause)
                .hint("Set SIGNALBOX_HOME to a folder that you can write to.")
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("signalbox.db")
    }

    /// The person's replacements for the bundled prompts.
    pub(crate) fn prompts_folder(&self) -> PathBuf {
        self.0.join("system")
    }

    pub(crate) fn snapshots_folder(&self, project: &ProjectId) -> PathBuf {
        self.0.join("snapshots").join(project.as_str())
    }

    /// The clean checkouts of a project's checks.
    pub(crate) fn checkouts_folder(&self, project: &ProjectId) -> PathBuf {
        self.0.join("checkouts").join(project.as_str())
    }

    /// A project's own package caches, so that its agents cannot poison another's builds.
    pub(crate) fn private_caches(&self, project: &ProjectId) -> PathBuf {
        self.0.join("caches").join(project.as_str())
    }

    /// The caches and clean checkouts of someone else's code, which serve no other workspace.
    pub(crate) fn foreign_folder(&self, workspace: &Workspace) -> PathBuf {
        self.0.join("foreign").join(workspace.id.as_str())
    }

    pub(crate) fn archive_folder(&self, workspace: &Workspace) -> PathBuf {
        self.0.join("archives").join(workspace.id.as_str())
    }

    pub(crate) fn private_temp(&self, workspace: &Workspace) -> PathBuf {
        self.0.join("tmp").join(workspace.id.as_str())
    }

    /// The temporary folder of the scripts that get a credential, which no agent may read.
    pub(crate) fn scripts_temp(&self, workspace: &Workspace) -> PathBuf {
        self.0.join("tmp").join(format!("{}.scripts", workspace.id))
    }

    /// The temporary and home folders of the other vendors' agents in a chat.
    pub(crate) fn agent_homes(&self, chat: &ChatId) -> PathBuf {
        self.0.join("agent-homes").join(chat.as_str())
    }

    /// Where the long output of a chat's commands is saved.
    pub(crate) fn output_dir(&self, chat: &ChatId) -> PathBuf {
        self.0.join("output").join(chat.as_str())
    }
}
