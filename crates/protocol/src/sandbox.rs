use std::path::PathBuf;

use model::{ProjectId, SandboxSettings, apply, record, tagged};

#[apply(record!)]
pub struct Sandbox {
    #[serde(rename = "standing")]
    pub status: SandboxStatus,
    pub settings: SandboxSettings,
}

/// What confines commands in one workspace.
#[apply(tagged!)]
#[serde(rename = "SandboxStanding")]
pub enum SandboxStatus {
    /// `mechanism` is `bubblewrap`, `Landlock` or `Seatbelt`.
    Sandboxed {
        mechanism: String,
    },
    NotSandboxed {
        why: String,
    },
}

/// A change to the sandbox's settings. What is left out stays as it is.
#[apply(record!)]
#[derive(Default)]
#[ts(optional_fields)]
pub struct ConfigureSandbox {
    pub project: Option<ProjectId>,
    pub enabled: Option<bool>,
    pub network: Option<bool>,
    pub allow_unsandboxed: Option<bool>,
    /// A folder to make writable.
    pub add: Option<PathBuf>,
    pub remove: Option<PathBuf>,
}
