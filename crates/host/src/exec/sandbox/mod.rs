//! Each workspace's sandbox: the one source of what anything that runs an agent's files may touch.

mod direnv;
mod gate;
mod own_git;
mod policy;
mod registries;
mod settings;
mod status;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use git::Checkout;
use model::{ChatId, Error, Grant, Result, Workspace, WorkspaceId};
use parking_lot::Mutex;
use process::{Environment, Gateway, Mechanism, Network, Policy};
use protocol::{Event, Finding};
use tokio::sync::OnceCell;

use self::gate::{Askers, NetworkGate};
pub(crate) use self::policy::PROJECT_FOLDER;
use self::registries::Learning;
use super::Environments;
use crate::core::{Core, blocking};
use crate::workspace::Workspaces;

/// What a sandbox is for.
#[derive(Clone)]
pub(crate) enum Purpose {
    /// A chat's commands and file tools.
    Chat {
        chat: ChatId,
        read_only: bool,
    },
    /// The process of another vendor's agent, which has a home folder and hosts of its own.
    Agent {
        chat: ChatId,
        read_only: bool,
        temp: PathBuf,
        hosts: Vec<String>,
    },
    Setup,
    Run,
    /// An MCP server that the repository defines.
    McpServer,
    /// A language server, which reads the workspace and cannot write it.
    LanguageServer,
    /// A check, a hook or their `setup`. It has a network of its own.
    Apart {
        checkout: Checkout,
        temp: PathBuf,
        reads_project: bool,
    },
}

/// What a program needs to start in a sandbox.
pub(crate) struct Sandboxed {
    pub(crate) policy: Policy,
    /// The project's environment, without secrets.
    pub(crate) environment: Environment,
    /// The way out for what the host fetches. The policy has none where the network is open.
    pub(crate) gateway: Arc<Gateway>,
}

pub(crate) struct Sandboxes {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    environments: Arc<Environments>,
    mechanism: OnceCell<Result<Mechanism, String>>,
    /// Each workspace's network, for as long as anything uses it.
    networks: Mutex<HashMap<WorkspaceId, Weak<Network>>>,
    pub(crate) askers: Askers,
    learning: Learning,
    /// Held while a project's settings are read, changed and stored.
    changing: tokio::sync::Mutex<()>,
}

impl Sandboxes {
    pub(super) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        environments: &Arc<Environments>,
    ) -> Arc<Self> {
        Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            environments: environments.clone(),
            mechanism: OnceCell::new(),
            networks: Mutex::default(),
            askers: Askers::default(),
            learning: Learning::default(),
            changing: Default::default(),
        })
    }

    /// The sandbox for one purpose in a workspace, from the environment of whoever asks for it.
    pub(crate) async fn prepare(
        self: &Arc<Self>,
        workspace: &Workspace,
        purpose: Purpose,
        environment: Environment,
    ) -> Result<Sandboxed> {
        // A chat there still reads files, and has no tool that runs a command.
        if !matches!(purpose, Purpose::Chat { .. }) {
            workspace.require_may_run()?;
        }
        let mut inputs = self.inputs(workspace, environment).await?;
        inputs.persons = self.environments.with_port(workspace, inputs.persons).await?;
        let inputs = Arc::new(inputs);
        let (given, wanted) = (inputs.clone(), purpose.clone());
        let policy::Built { mut policy, environment, .. } =
            blocking(move || given.build(&wanted)).await?;
        let is_script = matches!(purpose, Purpose::Setup | Purpose::Run | Purpose::McpServer);
        let is_beyond_it = policy.offered.is_ok() && !inputs.settings.allow_unsandboxed;
        if let Some(why) = policy.mechanism().err().filter(|_| is_beyond_it) {
            if is_script {
                return Err(Error::invalid(format!("{why} So this was not started.")).hint(
                    "Run it in a task's workspace, or allow it with `signalbox sandbox --unsandboxed allow`.",
                ));
            }
            // A hook has nobody to ask, and most need only to read.
            policy.read_only |= matches!(purpose, Purpose::Apart { .. });
        }
        let network = match purpose {
            Purpose::Apart { .. } => Network::new(None),
            _ => self.network(workspace).await?,
        };
        let gate = NetworkGate::new(self, &inputs, &purpose);
        let gateway = Gateway::new(network, Arc::new(gate), matches!(purpose, Purpose::Run));
        if inputs.settings.network_mode != model::NetworkMode::On {
            policy.gateway = Some(gateway.clone());
        }
        let (sandboxes, place) = (self.clone(), inputs.clone());
        policy.on_refusal = Arc::new(move |wanted| sandboxes.note_refusal(&place, wanted));
        direnv::load(&inputs, &mut policy, &environment).await;
        Ok(Sandboxed { policy, environment, gateway })
    }

    async fn network(&self, workspace: &Workspace) -> Result<Arc<Network>> {
        let ports = self.environments.ports(workspace).await?;
        let mut networks = self.networks.lock();
        networks.retain(|_, network| network.strong_count() > 0);
        let network = networks.get(&workspace.id).and_then(Weak::upgrade);
        let network = network.unwrap_or_else(|| Network::new(Some(ports)));
        networks.insert(workspace.id.clone(), Arc::downgrade(&network));
        Ok(network)
    }

    /// Keeps a refusal for Settings, if the person could allow it. It blocks.
    fn note_refusal(&self, inputs: &policy::Inputs, wanted: Grant) {
        let Ok(wanted) = inputs.limits().checked(wanted) else { return };
        match self.core.database.add_refusal(&inputs.workspace, &wanted) {
            Ok(()) => self.core.bus.publish(Event::SandboxChanged),
            Err(cause) => tracing::warn!(%cause, "could not note a refusal"),
        }
    }

    /// What confines commands here. It is probed once, with the host's own environment: a client's
    /// `PATH` may lead into a workspace.
    async fn mechanism(&self) -> Result<Mechanism, String> {
        let probe = || async { Mechanism::probe(&self.core.environment().await).await };
        self.mechanism.get_or_init(probe).await.clone()
    }

    /// What confines commands on this machine, for `doctor`.
    pub(crate) async fn finding(&self) -> Finding {
        let install =
            cfg!(target_os = "linux").then_some("Install bubblewrap, and restart Signalbox.");
        let (ok, detail, hints) = match self.mechanism().await {
            Ok(mechanism) => {
                let partial = matches!(mechanism, Mechanism::Landlock { .. });
                let hints = [
                    partial.then_some("It serves tasks' worktrees, but not the project folder."),
                    install.filter(|_| partial),
                    mechanism
                        .refuses_sockets()
                        .then_some("Commands cannot use Unix sockets on this kernel."),
                ];
                (true, mechanism.name().to_owned(), hints)
            }
            Err(why) => {
                let asks =
                    "Each of the agent's commands asks first, unless its project allows them.";
                (false, why, [Some(asks), install, None])
            }
        };
        let hint = hints.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Finding { ok, detail, hint: Some(hint).filter(|hint| !hint.is_empty()) }
    }
}
