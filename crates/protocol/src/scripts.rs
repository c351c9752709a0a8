pub use model::Script;
use model::{
    AfterTurn, CheckFindings, Error, FileProblem, Millis, ProjectId, WorkspaceId, apply, record,
};

use crate::{JobState, WorkspaceRef};

#[apply(record!)]
pub struct AtScript {
    pub workspace: WorkspaceRef,
    pub script: Script,
}

#[apply(record!)]
pub struct Scripts {
    pub workspace: WorkspaceId,
    pub scripts: Vec<ScriptSignal>,
    /// `SIGNALBOX_PORT`: the first of the workspace's ten ports.
    pub port: u16,
    /// Why the project's file cannot be read.
    pub problem: Option<Error>,
}

#[apply(record!)]
pub struct ScriptSignal {
    pub script: Script,
    pub command: String,
    /// What to give `trust.grant`; none once it is trusted.
    pub untrusted: Option<String>,
    /// The state of its latest run in this workspace.
    pub state: Option<JobState>,
    /// The files or the command have changed since this check began.
    pub stale: bool,
}

/// A script's latest run in a workspace. That of `run` is forgotten when the host quits.
#[apply(record!)]
pub struct ScriptRun {
    pub script: Script,
    pub command: String,
    pub state: JobState,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    /// The last 32 KiB that it printed, as plain text.
    pub output: String,
    /// The findings of a check that has ended.
    pub findings: CheckFindings,
}

/// A project's settings. A blank command is none.
#[apply(record!)]
#[derive(Default)]
pub struct ProjectSettings {
    pub setup: String,
    pub check: String,
    pub run: String,
    pub require_fresh_specs: bool,
    /// The text of `.worktreeinclude`.
    pub include: String,
    /// The folders that stay between checks, one a line. If it is left out, they stay as they are.
    #[ts(optional)]
    pub cache: Option<String>,
    /// The person's own choice: it is kept in the data directory, not in the repository.
    pub after_turn: AfterTurn,
}

#[apply(record!)]
pub struct SettingsPage {
    pub settings: ProjectSettings,
    pub suggestions: Vec<Suggestion>,
    /// Keys that mean nothing to Signalbox.
    pub problems: Vec<FileProblem>,
}

#[apply(record!)]
pub struct Suggestion {
    /// The script that it is for. None for a line of `.worktreeinclude`.
    pub script: Option<Script>,
    pub value: String,
    /// The file that suggests it.
    pub source: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct SaveSettings {
    pub project: Option<ProjectId>,
    pub settings: ProjectSettings,
    /// The settings that the person began with. Only the fields that differ from these are written,
    /// and one that has meanwhile changed on disk too is refused.
    pub base: Option<ProjectSettings>,
}
