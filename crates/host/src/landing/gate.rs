//! The host's part in a landing or a push, which git asks for from its own thread.

use std::sync::Arc;

use git::Survey;
use model::{
    CONFIRMED_TRAILER, FileStatus, Landing, LandingState, RelPath, Result, SnapshotId, SpecRef,
    Underway, Workspace,
};
use parking_lot::Mutex;
use process::Environment;
use protocol::{JobState, LandingStep, Script};
use tokio::runtime::Handle;

use crate::Host;
use crate::config::PROJECT_FILE;
use crate::scripts::Declared;

pub(crate) struct Gate {
    host: Arc<Host>,
    workspace: Workspace,
    check: Option<(Declared, Environment)>,
    require_fresh_specs: bool,
    /// A trailer in it confirms a spec too.
    message: String,
    drifted: Mutex<Vec<SpecRef>>,
    /// The stored record of this attempt.
    record: Mutex<Option<i64>>,
}

impl Gate {
    pub(super) async fn for_landing(
        host: &Arc<Host>,
        workspace: &Workspace,
        message: &str,
        environment: Environment,
    ) -> Result<Self> {
        let check = host.declared(&workspace.project, Script::Check).await?;
        Ok(Self {
            check: check.map(|check| (check, environment)),
            require_fresh_specs: host.project_file(&workspace.project).await?.require_fresh_specs,
            message: message.to_owned(),
            ..Self::for_push(host, workspace)
        })
    }

    /// What is pushed is checked by the forge.
    pub(crate) fn for_push(host: &Arc<Host>, workspace: &Workspace) -> Self {
        Self {
            host: host.clone(),
            workspace: workspace.clone(),
            check: None,
            require_fresh_specs: false,
            message: String::new(),
            drifted: Mutex::default(),
            record: None.into(),
        }
    }

    pub(super) fn has_noted(&self) -> bool {
        self.record.lock().is_some()
    }

    /// Ends the attempt's record; without a state, it is forgotten. It blocks.
    pub(crate) fn settle(&self, state: Option<LandingState>) {
        if let Some(record) = self.record.lock().take()
            && let Err(error) = self.host.store.settle_landing(record, state)
        {
            tracing::warn!("could not record a landing: {error}");
        }
    }

    /// The specs that the work was admitted in spite of.
    pub(super) fn take_drifted(&self) -> Vec<SpecRef> {
        std::mem::take(&mut self.drifted.lock())
    }

    async fn admit_specs(&self, survey: &Survey) -> Result<Result<Vec<String>, Landing>> {
        let (Self { host, workspace, .. }, now) = (self, &survey.snapshot.id);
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

    async fn run_check(
        &self,
        check: &Declared,
        environment: &Environment,
        tree: &SnapshotId,
    ) -> Result<Option<Landing>> {
        let Self { host, workspace, .. } = self;
        // A check of files that a hook or a job has edited would say nothing about the commit.
        let current = host.snapshot(workspace).await?.id;
        let since = host.files_between(workspace, tree, &current).await?.into_iter();
        let edited = since.filter(|it| it.status != FileStatus::Added && !it.path.is_context());
        let paths: Vec<RelPath> = edited.map(|file| file.path).collect();
        if !paths.is_empty() {
            return Ok(Some(Landing::Stale { current, paths }));
        }
        let standing = host.script_standing(workspace, check).await?;
        if standing == (Some(JobState::Exited { code: 0 }), false) {
            return Ok(None);
        }
        let run = host.start_check(workspace, check, environment.clone()).await?.ended().await;
        let exit_code = match run.state {
            JobState::Exited { code: 0 } => return Ok(None),
            JobState::Exited { code } => Some(code),
            JobState::Running | JobState::Stopped => None,
        };
        Ok(Some(Landing::CheckFailed { command: run.command, exit_code, output: run.output }))
    }
}

impl git::Gate for Gate {
    fn admit(&self, survey: &Survey) -> Result<Result<Vec<String>, Landing>> {
        if let Some((check, _)) = self.check.as_ref().filter(|(check, _)| !check.trusted) {
            let (command, paths) = (check.command.clone(), vec![RelPath::parse(PROJECT_FILE)?]);
            return Ok(Err(Landing::Untrusted { command, paths }));
        }
        Handle::current().block_on(self.admit_specs(survey))
    }

    fn note(&self, underway: &Underway) -> Result<()> {
        *self.record.lock() = Some(self.host.store.note_underway(&self.workspace.id, underway)?);
        self.enter(LandingStep::Committing);
        Ok(())
    }

    fn check(&self, tree: &SnapshotId) -> Result<Option<Landing>> {
        let Some((check, environment)) = &self.check else { return Ok(None) };
        self.enter(LandingStep::Checking);
        Handle::current().block_on(self.run_check(check, environment, tree))
    }

    fn committed(&self) -> Result<()> {
        self.settle(None);
        self.enter(LandingStep::Pushing);
        Ok(())
    }
}
