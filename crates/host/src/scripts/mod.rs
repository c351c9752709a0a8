//! A project's `setup`, `check` and `run`: what they are, and whether they may run.

mod command;
mod running;
mod settings;
mod suggestions;

use std::sync::Arc;

use async_trait::async_trait;
use model::{Error, ErrorCode, ProjectId, Replayed, Result, TrustKind, Workspace};
use process::{Environment, Launch};
use protocol::{
    AtScript, InProject, InWorkspace, JobState, Nothing, SaveSettings, Script, ScriptMethods,
    ScriptRun, ScriptSignal, Scripts, SettingsPage, Trust, TrustItem,
};

use crate::config::{PROJECT_FILE, ProjectFile};
use crate::lease::WriteLease;
use crate::{Host, Session, blocking, trust};
pub(crate) use command::{Command, Ending};
pub(crate) use running::{AllScripts, Live};
pub(crate) use suggestions::suggested_setup;

/// The ranges end below 32768, where systems begin to hand out ports of their own.
const FIRST_PORT: u32 = 25_000;
const PORT_RANGES: u32 = 750;
const PORTS_EACH: u32 = 10;

/// A script as the project folder has it now.
#[derive(Clone)]
pub(crate) struct Declared {
    pub(crate) script: Script,
    pub(crate) command: String,
    hash: String,
    pub(crate) trusted: bool,
}

impl Host {
    pub(crate) async fn declared_scripts(&self, project: &ProjectId) -> Result<Vec<Declared>> {
        self.declared_in(project, &self.project_file(project).await?).await
    }

    pub(crate) async fn declared_in(
        &self,
        project: &ProjectId,
        file: &ProjectFile,
    ) -> Result<Vec<Declared>> {
        let id = project.clone();
        let trusted = self.db(move |db| db.trusted(&id)).await?;
        let declared = Script::ALL.into_iter().filter_map(|script| {
            let command = file.command(script)?;
            let hash = trust::hash(TrustKind::Script, script.name(), &command);
            Some(Declared { script, command, trusted: trusted.contains(&hash), hash })
        });
        Ok(declared.collect())
    }

    pub(crate) async fn declared(
        &self,
        project: &ProjectId,
        script: Script,
    ) -> Result<Option<Declared>> {
        Ok(self.declared_scripts(project).await?.into_iter().find(|it| it.script == script))
    }

    /// The scripts' part of what a repository holds that needs trust.
    pub(crate) async fn script_trust(&self, project: &ProjectId) -> Result<Trust> {
        let files = self.project_files(project).await?;
        let file = match blocking(move || Ok(files.read())).await? {
            Ok(file) => file,
            Err(problem) => return Ok(Trust { items: Vec::new(), problems: vec![problem] }),
        };
        let items = self.declared_in(project, &file).await?.into_iter().map(|it| TrustItem {
            kind: TrustKind::Script,
            name: it.script.name().to_owned(),
            path: PROJECT_FILE.to_owned(),
            text: it.command,
            hash: it.hash,
            trusted: it.trusted,
        });
        Ok(Trust { items: items.collect(), problems: file.unknown })
    }

    async fn port(&self, workspace: &Workspace) -> Result<u16> {
        let id = workspace.id.clone();
        let range = self.db(move |db| db.port_range(&id, PORT_RANGES)).await?;
        Ok((FIRST_PORT + range * PORTS_EACH) as u16)
    }

    /// What a command in a workspace gets: no model's key, and the facts of that workspace.
    pub(crate) async fn environment_in(
        &self,
        workspace: &Workspace,
        environment: &Environment,
    ) -> Result<Environment> {
        self.with_facts_of(workspace, self.without_keys(environment).await?).await
    }

    pub(crate) async fn with_facts_of(
        &self,
        workspace: &Workspace,
        environment: Environment,
    ) -> Result<Environment> {
        let folder = self.project_files(&workspace.project).await?.0;
        Ok(environment.with([
            ("SIGNALBOX_PORT", self.port(workspace).await?.to_string().into()),
            ("SIGNALBOX_WORKSPACE", workspace.name.clone().into()),
            ("SIGNALBOX_PROJECT_FOLDER", folder.into_os_string()),
        ]))
    }

    /// How a script's latest run stands, and whether it is a check of other files or by another
    /// command than the latest that were seen.
    pub(crate) async fn script_standing(
        &self,
        workspace: &Workspace,
        declared: &Declared,
    ) -> Result<(Option<JobState>, bool)> {
        let Some((run, snapshot)) = self.latest_run(&workspace.id, declared.script).await? else {
            return Ok((None, false));
        };
        let is_current = snapshot.is_some_and(|it| self.signals.stands_for(&workspace.id, &it));
        let is_other = run.command != declared.command || !is_current;
        let stale = run.script == Script::Check && is_other;
        Ok((Some(run.state), stale))
    }

    pub(crate) async fn script_signals(
        &self,
        workspace: &Workspace,
        declared: &[Declared],
    ) -> Result<Vec<ScriptSignal>> {
        let mut signals = Vec::new();
        for one in declared {
            let (state, stale) = self.script_standing(workspace, one).await?;
            let (script, command) = (one.script, one.command.clone());
            let untrusted = (!one.trusted).then(|| one.hash.clone());
            signals.push(ScriptSignal { script, command, untrusted, state, stale });
        }
        Ok(signals)
    }
}

impl Session {
    /// Starts a new workspace's `setup`, if it has a trusted one. Its first turn waits for that.
    pub(crate) async fn set_up(&self, workspace: Workspace) -> Workspace {
        self.host.set_up(&workspace, self.environment().await).await;
        workspace
    }
}

impl Host {
    pub(crate) async fn set_up(self: &Arc<Self>, workspace: &Workspace, environment: Environment) {
        // Whatever keeps it from running shows in `script.list`.
        if let Err(why) = self.start_script(workspace, Script::Setup, environment).await {
            tracing::debug!("no setup in {}: {why}", workspace.name);
        }
    }

    async fn start_script(
        self: &Arc<Self>,
        workspace: &Workspace,
        script: Script,
        environment: Environment,
    ) -> Result<ScriptRun> {
        let (host, name) = (self, script.name());
        let declared = host.declared(&workspace.project, script).await?.ok_or_else(|| {
            Error::not_found(format!("This project has no {name} command."))
                .hint(format!("Add {name} = \"…\" to {PROJECT_FILE} in the project folder."))
        })?;
        if !declared.trusted {
            let message = format!("The project's {name} is not trusted: {}", declared.command);
            return Err(Error::invalid(message).hint("Read it, then run `signalbox trust`."));
        }
        let running = host.scripts.get(&workspace.id, script);
        let running = running.filter(|it| it.state() == JobState::Running);
        // A landing's check is of another tree, and must not be replaced.
        let joins = script != Script::Check || host.signals.is_landing(&workspace.id);
        let live = match (script, running.filter(|_| joins)) {
            (_, Some(running)) => running,
            (Script::Check, _) => {
                host.run_check(workspace, &declared, host.candidate(workspace).await?, environment)
            }
            (Script::Run, _) => host.launch(workspace, &declared, environment, None).await?,
            (Script::Setup, _) => {
                let lease = host.try_lease(&workspace.id).ok_or_else(|| {
                    Error::new(ErrorCode::Busy, format!("{} is being worked on.", workspace.name))
                        .hint("Wait for its turn or landing to end; then run the setup.")
                })?;
                host.launch(workspace, &declared, environment, Some(lease)).await?
            }
        };
        Ok(live.now())
    }

    /// Starts `run`, or with a lease `setup`, which writes the workspace's files.
    async fn launch(
        self: &Arc<Self>,
        workspace: &Workspace,
        declared: &Declared,
        environment: Environment,
        lease: Option<WriteLease>,
    ) -> Result<Arc<Live>> {
        let environment = self.environment_in(workspace, &environment).await?;
        let (open, task) = (self.repository(&workspace.project).await?, workspace.clone());
        // `run` is the person's own server, started by hand as in their terminal.
        let policy = match lease {
            Some(_) => Some(self.policy(workspace, false, &environment).await?),
            None => None,
        };
        let command = declared.command.clone();
        let launch = blocking(move || {
            let launch = Launch::shell(&command, &open.checkout(&task)?.root, &environment);
            match policy {
                Some(policy) => launch.confined(&policy),
                None => Ok(launch),
            }
        });
        let (launch, host, id) = (launch.await?, self.clone(), workspace.id.clone());
        Ok(self.begin_script(workspace, declared, None, |shown| async move {
            let show = |output: &str| shown.show(|run| output.clone_into(&mut run.output));
            let ending = shown.live.command.run(launch, shown.stop(), lease.is_none(), &show).await;
            // Whoever sees a setup end finds the lease free, and a restore finished.
            if let Some(lease) = lease
                && let Err(cause) = host.settle(&lease, &id).await
            {
                tracing::warn!(%cause, "could not finish a restore");
            }
            ending
        }))
    }
}

#[async_trait]
impl ScriptMethods for Session {
    async fn script_list(&self, InWorkspace { workspace }: InWorkspace) -> Result<Scripts> {
        let (host, workspace) = (&self.host, self.workspace(&workspace).await?);
        let (declared, problem) = match host.declared_scripts(&workspace.project).await {
            Ok(declared) => (declared, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        if host.latest_run(&workspace.id, Script::Check).await?.is_some() {
            // Whether its result is stale depends on the files now.
            host.snapshot(&workspace).await?;
        }
        let scripts = host.script_signals(&workspace, &declared).await?;
        Ok(Scripts {
            port: host.port(&workspace).await?,
            workspace: workspace.id,
            scripts,
            problem,
        })
    }

    async fn script_start(&self, AtScript { workspace, script }: AtScript) -> Result<ScriptRun> {
        let workspace = self.workspace(&workspace).await?;
        self.host.start_script(&workspace, script, self.environment().await).await
    }

    async fn script_stop(&self, AtScript { workspace, script }: AtScript) -> Result<Nothing> {
        if let Some(live) = self.host.scripts.get(&self.workspace(&workspace).await?.id, script) {
            live.stop().await;
        }
        Ok(Nothing {})
    }

    async fn check_apply(&self, InWorkspace { workspace }: InWorkspace) -> Result<Replayed> {
        self.host.apply_check_changes(self.workspace(&workspace).await?).await
    }

    async fn project_settings(&self, InProject { project }: InProject) -> Result<SettingsPage> {
        self.host.settings_page(&self.project(project).await?.id).await
    }

    async fn project_save_settings(&self, params: SaveSettings) -> Result<SettingsPage> {
        let project = self.project(params.project).await?.id;
        self.host.save_settings(&project, params.settings).await?;
        self.host.settings_page(&project).await
    }
}
