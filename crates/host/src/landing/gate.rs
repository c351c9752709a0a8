//! The host's part in a landing or a push, which git asks for from its own thread.

use std::sync::Arc;

use git::{Hooked, Journal, Survey, Trial};
use model::{
    CONFIRMED_TRAILER, CommitId, Deed, Error, Fact, Landing, Operation, RelPath, Result, Rewriter,
    SnapshotId, SpecRef, Workspace,
};
use parking_lot::Mutex;
use process::Environment;
use protocol::{JobState, LandingStep, Script};
use tokio::runtime::Handle;

use crate::Host;
use crate::checks::{Candidate, Prepared, Requester};
use crate::config::{PROJECT_FILE, ProjectFile};
use crate::projects::OpenProject;
use crate::scripts::Declared;
use crate::signals::Refusal;

pub(crate) struct Gate {
    host: Arc<Host>,
    workspace: Workspace,
    environment: Environment,
    check: Option<Declared>,
    require_fresh_specs: bool,
    /// A trailer in it confirms a spec too.
    message: String,
    drifted: Mutex<Vec<SpecRef>>,
    /// The workspace's files that are landing.
    admitted: Mutex<Option<SnapshotId>>,
}

impl Gate {
    pub(super) async fn for_landing(
        host: &Arc<Host>,
        workspace: &Workspace,
        message: &str,
        environment: Environment,
    ) -> Result<Self> {
        let file = host.project_file(&workspace.project).await?;
        Ok(Self {
            check: declared_check(host, workspace).await?,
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
            admitted: Mutex::default(),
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

    fn project(&self) -> Result<Arc<OpenProject>> {
        Handle::current().block_on(self.host.repository(&self.workspace.project))
    }

    /// The project folder may lack the base's check only because it is on another branch, or is a
    /// sparse checkout. It counts only if the person has edited the check out of the base's file.
    fn require_no_check_at(&self, base: &CommitId) -> Result<()> {
        let (open, path) = (self.project()?, RelPath::parse(PROJECT_FILE)?);
        let (store, folder) = (&open.snapshots, &open.snapshots.repository().folder);
        let on_disk = path.under(&folder.root);
        if on_disk.is_symlink() && !on_disk.exists() {
            return Err(Error::invalid(format!(
                "{PROJECT_FILE} is a link to a file that is not there."
            ))
            .hint("It may hold the project's check. Fix the link, or remove it."));
        }
        let read = |commit: Option<&CommitId>| -> Result<Option<Vec<u8>>> {
            Ok(store.file(&store.tree_of(commit)?, &path, 1 << 20)?.and_then(|it| it.bytes))
        };
        let Some(source) = read(Some(base))? else { return Ok(()) };
        let file = ProjectFile::parse(&String::from_utf8_lossy(&source));
        if file.is_ok_and(|it| it.command(Script::Check).is_none())
            || on_disk.exists() && read(folder.commit("HEAD")?.as_ref())? == Some(source)
        {
            return Ok(());
        }
        Err(Error::invalid("The base has a check, but the project folder has none.").hint(format!(
            "Scripts are read from the project folder. Switch it to the base, or put the base's {PROJECT_FILE} there."
        )))
    }

    fn enter(&self, step: LandingStep) {
        self.host.signals.set_step(&self.workspace, Some(step));
    }

    async fn run_check(&self, check: &Declared, candidate: Candidate) -> Result<Option<Landing>> {
        let merged = candidate.tree.clone();
        let live =
            self.host.ensure_check(&self.workspace, check, candidate, self.environment.clone());
        let run = live.await?.ended().await;
        let exit_code = match run.state {
            JobState::Exited { code: 0 } => return Ok(None),
            JobState::Exited { code } => Some(code),
            JobState::Running | JobState::Stopped => None,
        };
        let (project, admitted) = (self.workspace.project.clone(), self.admitted.lock().clone());
        if let Some(files) = admitted {
            let refs = self.host.repository(&project).await?.snapshots.repository().refs_state()?;
            self.host.signals.refused(&self.workspace, Refusal { project, refs, files, merged });
        }
        let (command, output, findings) = (run.command, run.output, run.findings);
        Ok(Some(Landing::CheckFailed { command, exit_code, output, findings }))
    }
}

async fn declared_check(host: &Host, workspace: &Workspace) -> Result<Option<Declared>> {
    let file = host.project_file(&workspace.project).await?;
    file.require_readable_gates()?;
    Ok(host
        .declared_in(&workspace.project, &file)
        .await?
        .into_iter()
        .find(|it| it.script == Script::Check))
}

fn untrusted(check: &Declared) -> Result<Landing> {
    Ok(Landing::Untrusted {
        command: check.command.clone(),
        paths: vec![RelPath::parse(PROJECT_FILE)?],
    })
}

impl Journal for Gate {
    fn record(&self, facts: &[Fact], next: Option<&Operation>) -> Result<()> {
        self.host.journal(&self.workspace.id).record(facts, next)
    }
}

impl git::Gate for Gate {
    fn admit(&self, survey: &Survey) -> Result<Result<Vec<String>, Landing>> {
        if let Some(check) = self.check.as_ref().filter(|check| !check.trusted) {
            return untrusted(check).map(Err);
        }
        *self.admitted.lock() = Some(survey.landable.clone());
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

    fn rewritten_by_hooks(&self, snapshot: &SnapshotId) -> Result<Vec<RelPath>> {
        let last = self.host.store.steps(&self.workspace.id)?.pop();
        match last
            .filter(|it| it.deed == Deed::Rewrite { by: Rewriter::Hook } && it.after == *snapshot)
        {
            Some(step) => self.project()?.snapshots.paths_between(&step.before, &step.after),
            None => Ok(Vec::new()),
        }
    }

    fn check(&self, tree: &SnapshotId, parent: &CommitId) -> Result<Option<Landing>> {
        let candidate = Candidate { tree: tree.clone(), parent: Some(parent.clone()) };
        let mut passed = None;
        // The command may change while it runs, and the one that counts is the one at the end.
        loop {
            let Some(check) =
                Handle::current().block_on(declared_check(&self.host, &self.workspace))?
            else {
                return self.require_no_check_at(parent).map(|()| None);
            };
            if passed.as_ref() == Some(&check.command) {
                return Ok(None);
            }
            if !check.trusted {
                return untrusted(&check).map(Some);
            }
            self.enter(LandingStep::Checking);
            match Handle::current().block_on(self.run_check(&check, candidate.clone()))? {
                None => passed = Some(check.command),
                refusal => return Ok(refusal),
            }
        }
    }

    fn committing(&self) {
        self.enter(LandingStep::Committing);
    }

    fn pushing(&self) {
        self.enter(LandingStep::Pushing);
    }
}
