//! What a repository asks to have run and copied.

use crate::{apply, word};

/// The file that lists the untracked files to copy into each new worktree.
pub const INCLUDE_FILE: &str = ".worktreeinclude";

/// A command in the project folder's `.signalbox/project.toml`.
#[apply(word!)]
pub enum Script {
    Setup,
    Check,
    Run,
}

impl Script {
    pub const ALL: [Self; 3] = [Self::Setup, Self::Check, Self::Run];

    pub fn name(self) -> &'static str {
        match self {
            Self::Setup => "setup",
            Self::Check => "check",
            Self::Run => "run",
        }
    }
}
