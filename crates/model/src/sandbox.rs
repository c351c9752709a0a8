use std::path::PathBuf;

use crate::{apply, record};

/// The person's own choices for a project. They are kept in the data directory, so that a
/// repository cannot widen its own sandbox.
#[apply(record!)]
pub struct SandboxSettings {
    pub enabled: bool,
    pub network: bool,
    /// The folders that are writable besides the workspace.
    pub folders: Vec<PathBuf>,
    /// Whether commands run without a question where there is no sandbox.
    pub allow_unsandboxed: bool,
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { enabled: true, network: true, folders: Vec::new(), allow_unsandboxed: false }
    }
}

/// The key and label of the permission that `allow_unsandboxed` stands for.
pub const UNSANDBOXED: (&str, &str) = ("unsandboxed", "Run commands where there is no sandbox");
