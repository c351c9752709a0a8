//! The host's part in a landing or a push, which git asks for from its own thread.

use std::sync::Arc;

use config::{PROJECT_FILE, ProjectFile};
use git::{HookResult, Journal, TrialCommit, WorktreeStatus};
use model::{
    CommitId, Drift, Error, Fact, Landing, Operation, RelPath, Result, Rewriter, SnapshotId,
    SpecProblem, StepKind, Trailers, Workspace,
};
use parking_lot::Mutex;
use process::Environment;
use protocol::{JobState, LandingStep, Script};
use specs::Finding;
use tokio::runtime::Handle;

use super::Landings;
use crate::checks::{Candidate, Prepared, Requester};
use crate::settings::DeclaredScript;
use crate::specs::Freshness;
use crate::workspace::{OpenProject, WorkspaceJournal};

pub(crate) struct HostGate {
    landings: Arc<Landings>,
    workspace: Workspace,
    journal: WorkspaceJournal,
    environment: Environment,
    /// The project's check, if it was not trusted when the landing began.
    untrusted_check: Option<DeclaredScript>,
    require_fresh_specs: bool,
    /// The trailers of the commit message, which confirm specs too.
    said: Trailers,
    /// Whether the task's commits stay as they are, with their trailers.
    is_push: bool,
    /// Whether the person has agreed to publish the local base's commits too.
    pub(crate) with_base: bool,
    warnings: Mutex<(Vec<Drift>, Vec<SpecProblem>)>,
    /// The workspace's files that are landing.
    admitted: Mutex<Option<SnapshotId>>,
}

impl HostGate {
    pub(crate) async fn for_landing(
        landings: &Arc<Landings>,
        workspace: &Workspace,
        message: &str,
        environment: Environment,
    ) -> Result<Self> {
        let (file, check) = read_gates(landings, workspace).await?;
        Ok(Self {
            untrusted_check: check.filter(|check| !check.trusted),
            require_fresh_specs: file.require_fresh_specs,
            is_push: false,
            ..Self::for_push(landings, workspace, message, environment)
        })
    }

    /// The gate of a push, whose work is checked by the forge.
    pub(crate) fn for_push(
        landings: &Arc<Landings>,
        workspace: &Workspace,
        message: &str,
        environment: Environment,
    ) -> Self {
        Self {
            landings: landings.clone(),
            workspace: workspace.clone(),
            journal: landings.workspaces.journal(&workspace.id),
            environment,
            untrusted_check: None,
            require_fresh_specs: false,
            said: Trailers::read(message),
            is_push: true,
            with_base: false,
            warnings: Mutex::default(),
            admitted: Mutex::default(),
        }
    }

    /// The drift and the problems that the work went through in spite of.
    pub(crate) fn take_warnings(&self) -> (Vec<Drift>, Vec<SpecProblem>) {
        std::mem::take(&mut self.warnings.lock())
    }

    async fn judge_specs(
        &self,
        status: &WorktreeStatus,
        trees: [SnapshotId; 2],
    ) -> Result<Result<Vec<String>, Landing>> {
        let Freshness { drifted, confirmed, committed, problems } =
            self.landings.specs.judge(&self.workspace, status, trees).await?;
        let is_unsaid = |it: &&Finding| !it.is_confirmed_by(&self.said);
        let drifted = Finding::by_spec(drifted.iter().filter(is_unsaid));
        if self.require_fresh_specs && drifted.len() + problems.len() > 0 {
            let mut paths: Vec<_> = drifted
                .iter()
                .map(|it| &it.path)
                .chain(problems.iter().map(|it| &it.path))
                .cloned()
                .collect();
            paths.dedup();
            return Ok(Err(Landing::SpecsDrifted { paths, drifted, problems }));
        }
        *self.warnings.lock() = (drifted, problems);
        let is_news = |it: &&Finding| !self.is_push || !committed.contains(&it.mark);
        Ok(Ok(Finding::trailers(confirmed.iter().filter(is_unsaid).filter(is_news))))
    }

    fn project(&self) -> Result<Arc<OpenProject>> {
        Handle::current().block_on(self.landings.workspaces.repository(&self.workspace.project))
    }

    /// Fails if the base has a check. The project folder may lack it only because it is on another
    /// branch, or is sparse; that counts only if the person has edited it out of the base's file.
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
        let file = ProjectFile::parse(&encoding_rs::UTF_8.decode(&source).0);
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
        self.landings.set_step(&self.workspace, Some(step));
    }

    async fn run_check(
        &self,
        check: &DeclaredScript,
        candidate: Candidate,
    ) -> Result<Option<Landing>> {
        let files = self.admitted.lock().clone().unwrap_or_else(|| candidate.tree.clone());
        let (workspace, environment) = (&self.workspace, self.environment.clone());
        let run = self
            .landings
            .checks
            .check_landing(workspace, check, files, candidate, environment)
            .await?;
        let exit_code = match run.state {
            JobState::Exited { code: 0 } => return Ok(None),
            JobState::Exited { code } => Some(code),
            JobState::Running | JobState::Stopped => None,
        };
        let (command, output, findings) = (run.command, run.output, run.findings);
        Ok(Some(Landing::CheckFailed { command, exit_code, output, findings }))
    }
}

/// The project's settings as they are now, with its check.
async fn read_gates(
    landings: &Landings,
    workspace: &Workspace,
) -> Result<(ProjectFile, Option<DeclaredScript>)> {
    let file = landings.settings.project_file(&workspace.project).await?;
    file.require_readable_gates()?;
    let scripts = landings.settings.scripts_in(&workspace.project, &file).await?;
    Ok((file, scripts.into_iter().find(|it| it.script == Script::Check)))
}

fn untrusted(check: &DeclaredScript) -> Result<Landing> {
    Ok(Landing::Untrusted {
        command: check.command.clone(),
        paths: vec![RelPath::parse(PROJECT_FILE)?],
    })
}

impl Journal for HostGate {
    fn record(&self, facts: &[Fact], next: Option<&Operation>) -> Result<()> {
        self.journal.record(facts, next)
    }
}

impl git::LandingGate for HostGate {
    fn admit(&self, status: &WorktreeStatus) -> Result<Result<Vec<CommitId>, Landing>> {
        if let Some(check) = &self.untrusted_check {
            return untrusted(check).map(Err);
        }
        *self.admitted.lock() = Some(status.landable.clone());
        Handle::current().block_on(async {
            self.landings.workspaces.record_status(&self.workspace, status).await?;
            self.landings.specs.disowned(&self.workspace).await.map(Ok)
        })
    }

    fn judge(
        &self,
        status: &WorktreeStatus,
        trees: [&SnapshotId; 2],
    ) -> Result<Result<Vec<String>, Landing>> {
        Handle::current().block_on(self.judge_specs(status, trees.map(Clone::clone)))
    }

    fn run_hooks(&self, trial: &TrialCommit) -> Result<Result<HookResult, Landing>> {
        self.enter(LandingStep::Committing);
        let requester = Requester {
            workspace: &self.workspace,
            environment: self.environment.clone(),
            stop: &self.landings.core.lifetime.ending,
            show: &|_| {},
            in_background: false,
        };
        let candidate = Candidate { tree: trial.tree.clone(), parent: Some(trial.parent.clone()) };
        match Handle::current().block_on(Prepared::prepare(
            &self.landings.checks,
            requester,
            &candidate,
        ))? {
            Ok(prepared) => prepared.try_commit(trial).map(Ok),
            Err(ending) => {
                Ok(Err(Landing::HookFailed { output: ending.output, setup: ending.findings.setup }))
            }
        }
    }

    fn rewritten_by_hooks(&self, snapshot: &SnapshotId) -> Result<Vec<RelPath>> {
        let last = self.landings.core.database.steps(&self.workspace.id)?.pop();
        match last.filter(|it| {
            it.kind == StepKind::Rewrite { by: Rewriter::Hook } && it.after == *snapshot
        }) {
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
                Handle::current().block_on(read_gates(&self.landings, &self.workspace))?.1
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

    fn may_publish_base(&self) -> bool {
        self.with_base
    }

    fn committing(&self) {
        self.enter(LandingStep::Committing);
    }

    fn pushing(&self) {
        self.enter(LandingStep::Pushing);
    }
}
