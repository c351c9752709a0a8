//! Everything that runs a program in a workspace: the sandbox and environment that it gets, the
//! agents' jobs, the project's scripts, terminals, MCP servers, hooks and plugins.

mod agent_hook;
mod agent_settings;
mod authors;
mod environment;
mod extensions;
mod hooks;
mod jobs;
mod mcp;
mod plugins;
mod sandbox;
mod scripts;
mod terminals;
mod trust;

use std::sync::Arc;

use model::WorkspaceId;

pub(crate) use self::agent_hook::HookRunner;
pub(crate) use self::environment::Environments;
pub(crate) use self::jobs::{JobEnded, JobRegistry};
pub(crate) use self::mcp::{McpRegistry, NamedServer, plugin_servers};
pub(crate) use self::sandbox::{PROJECT_FOLDER, Purpose, Sandboxed, Sandboxes};
pub(crate) use self::scripts::{Command, Ending, LiveScript, ScriptRunner};
pub(crate) use self::terminals::{OpenTab, TerminalViews, Terminals};
use crate::core::{Core, Emitter};
use crate::models::ModelRegistry;
use crate::settings::Settings;
use crate::workspace::Workspaces;

pub(crate) struct Exec {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    pub(crate) environments: Arc<Environments>,
    pub(crate) sandboxes: Arc<Sandboxes>,
    pub(crate) jobs: Arc<JobRegistry>,
    pub(crate) scripts: Arc<ScriptRunner>,
    pub(crate) terminals: Arc<Terminals>,
    pub(crate) mcp: Arc<McpRegistry>,
    /// Emitted when a workspace's files may run no longer.
    pub(crate) commands_stopped: Emitter<WorkspaceId>,
    /// Held while a plugin is installed, updated or removed.
    changing_plugins: tokio::sync::Mutex<()>,
}

impl Exec {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        models: &Arc<ModelRegistry>,
    ) -> Arc<Self> {
        let environments = Environments::new(core, models);
        let sandboxes = Sandboxes::new(core, workspaces, &environments);
        let exec = Arc::new(Self {
            jobs: JobRegistry::new(core, workspaces),
            scripts: ScriptRunner::new(core, workspaces, settings, &sandboxes),
            terminals: Terminals::new(core, &environments),
            mcp: McpRegistry::new(core, workspaces, settings, &environments, &sandboxes),
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            commands_stopped: Emitter::default(),
            changing_plugins: Default::default(),
            environments,
            sandboxes,
        });
        workspaces
            .stopping
            .subscribe(&exec, async |exec, workspace| exec.stop_in(&workspace).await);
        hooks::confine(&exec);
        exec
    }

    /// How many jobs, scripts and terminals are running a program.
    pub(crate) async fn running(&self) -> usize {
        self.jobs.running() + self.scripts.running() + self.terminals.busy().await
    }

    async fn stop_in(&self, workspace: &WorkspaceId) {
        tokio::join!(self.stop_commands_in(workspace), self.terminals.close_in(workspace));
    }

    /// Ends what Signalbox and its agents run in a workspace. The person's terminals stay.
    pub(crate) async fn stop_commands_in(&self, workspace: &WorkspaceId) {
        self.commands_stopped.emit(workspace.clone()).await;
        self.jobs.stop_in(workspace).await;
        self.mcp.stop_in(workspace).await;
        self.scripts.stop_in(workspace).await;
    }

    pub(crate) async fn stop_all(&self) {
        self.mcp.stop_all().await;
        tokio::join!(self.jobs.stop_all(), self.scripts.stop_all(), self.terminals.stop_all());
    }
}
