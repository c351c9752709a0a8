//! The host's part in a landing or a push, which git asks for from its own thread.

use std::sync::Arc;

use git::{Hooked, Journal, Survey, Trial};
use model::{
    CONFIRMED_TRAILER, CommitId, Fact, Landing, Operation, RelPath, Result, SnapshotId, SpecRef,
    Workspace,
};
use parking_lot::Mutex;
use process::Environment;
use protocol::{JobState, LandingStep, Script};
use tokio::runtime::Handle;

use crate::Host;
use crate::checks::{Candidate, Prepared, Requester};
use crate::config::PROJECT_FILE;
use crate::scripts::Declared;

pub(crate) struct Gate {
    host: Arc<Host>,
    workspace: Workspace,
    environment: Environment,
    check: Option<Declared>,
    require_fresh_specs: bool,
    /// A trailer in it confirms a spec too.
    message: String,
    drifted: Mutex<Vec<SpecRef>>,
}

impl Gate {
    pub(super) async fn for_landing(
        host: &Arc<Host>,
        workspace: &Workspace,
        message: &str,
        environment: Environment,
    ) -> Result<Self> {
        let file = host.project_file(&workspace.project).await?;
        file.require_readable_gates()?;
        Ok(Self {
            check: host
                .declared_in(&workspace.project, &file)
                .await?
                .into_iter()
                .find(|it| it.script == Script::Check),
            require_fresh_specs: file.require_fresh_specs,
            message: message.to_owned(),
            ..Self::for_push(host, workspace, environment)
        })
    }

    /// What is pushed is checked by the forge.
    pub(crate) fn for_push(
        host: &Arc<Host>,
        workspace: &Workspace,
        environment: Environment,
    ) -> Self {
        Self {
            host: host.clone(),
            workspace: workspace.clone(),
            environment,
            check: None,
            require_fresh_specs: false,
            message: String::new(),
            drifted: Mutex::default(),
        }
    }

    /// The specs that the work was admitted in spite of.
    pub(super) fn take_drifted(&self) -> Vec<SpecRef> {
        std::mem::take(&mut self.drifted.lock())
    }

    async fn admit_specs(&self, survey: &Survey) -> Result<Result<Vec<String>, Landing>> {
        let (Self { host, workspace, .. }, now) = (self, &survey.snapshot.id);
        host.saw(workspace, survey).await?;
        let files = host.files_between(workspace, &survey.base, now).await?;
        let mut specs = host.freshness(workspace, now, &files).await?;
        let trailers = self.message.lines().filter_map(|line| line.split_once(':'));
        let named = trailers.filter(|(key, _)| key.eq_ignore_ascii_case(CONFIRMED_TRAILER));
        let named: Vec<_> = named.flat_map(|(_, ids)| ids.split(',')).map(str::trim).collect();
        specs.drifted.retain(|drift| !named.contains(&drift.id.as_str()));
        if self.require_fresh_specs && !specs.drifted.is_empty() {
            let paths = specs.drifted.iter().map(|drift| drift.path.clone()).collect();
            return Ok(Err(Landing::SpecsDrifted { paths, drifted: specs.drifted }));
        }
        *self.drifted.lock() = specs.drifted.into_iter().map(SpecRef::from).collect();
        Ok(Ok(specs.confirmed.iter().map(|it| format!("{CONFIRMED_TRAILER}: {}", it.id)).collect()))
    }

    fn enter(&self, step: LandingStep) {
        self.host.signals.set_step(&self.workspace, Some(step));
    }

    async fn run_check(&self, check: &Declared, candidate: Candidate) -> Result<Option<Landing>> {
        let live =
            self.host.ensure_check(&self.workspace, check, candidate, self.environment.clone());
        let run = live.await?.ended().await;
        let exit_code = match run.state {
            JobState::Exited { code: 0 } => return Ok(None),
            JobState::Exited { code } => Some(code),
            JobState::Running | JobState::Stopped => None,
        };
        let (command, output, findings) = (run.command, run.output, run.findings);
        Ok(Some(Landing::CheckFailed { command, exit_code, output, findings }))
    }
}

impl Journal for Gate {
    fn record(&self, facts: &[Fact], next: Option<&Operation>) -> Result<()> {
        self.host.journal(&self.workspace.id).record(facts, next)
    }
}

impl git::Gate for Gate {
    fn admit(&self, survey: &Survey) -> Result<Result<Vec<String>, Landing>> {
        if let Some(check) = self.check.as_ref().filter(|check| !check.trusted) {
            let (command, paths) = (check.command.clone(), vec![RelPath::parse(PROJECT_FILE)?]);
            return Ok(Err(Landing::Untrusted { command, paths }));
        }
        Handle::current().block_on(self.admit_specs(survey))
    }

    fn run_hooks(&self, trial: &Trial) -> Result<Result<Hooked, Landing>> {
        self.enter(LandingStep::Committing);
        let requester = Requester {
            workspace: &self.workspace,
            environment: self.environment.clone(),
            stop: &self.host.lifetime.ending,
            show: &|_| {},
            in_background: false,
        };
        let candidate = Candidate { tree: trial.tree.clone(), parent: Some(trial.parent.clone()) };
        match Handle::current().block_on(Prepared::prepare(&self.host, requester, &candidate))? {
            Ok(prepared) => prepared.try_commit(trial).map(Ok),
            Err(ending) => {
                Ok(Err(Landing::HookFailed { output: ending.output, setup: ending.findings.setup }))
            }
        }
    }

    fn check(&self, tree: &SnapshotId, parent: &CommitId) -> Result<Option<Landing>> {
        let Some(check) = &self.check else { return Ok(None) };
        self.enter(LandingStep::Checking);
        let candidate = Candidate { tree: tree.clone(), parent: Some(parent.clone()) };
        Handle::current().block_on(self.run_check(check, candidate))
    }

    fn committing(&self) {
        self.enter(LandingStep::Committing);
    }

    fn pushing(&self) {
        self.enter(LandingStep::Pushing);
    }
}
