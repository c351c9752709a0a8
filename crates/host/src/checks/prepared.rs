//! One use of a clean checkout: filled with a tree, set up, and then given a check or the hooks.

use std::sync::Arc;

use git::{CleanCheckout, Contents, HookResult, Preparation, TrialCommit};
use model::{CheckFindings, Result, SetupProblem, SnapshotId, Workspace};
use parking_lot::Mutex;
use process::{Environment, Launch};
use protocol::{JobState, Script};
use tokio_util::sync::CancellationToken;

use super::pool::{self, Slot};
use super::{Candidate, Checks, findings};
use crate::core::blocking;
use crate::exec::{Command, Ending, PROJECT_FOLDER, Purpose, Sandboxed};
use crate::settings::suggested_setup;
use crate::workspace::OpenProject;

/// The caller that a checkout is used for.
pub(crate) struct Requester<'a> {
    pub(crate) workspace: &'a Workspace,
    pub(crate) environment: Environment,
    pub(crate) stop: &'a CancellationToken,
    /// A callback that is given the running command's output as it grows.
    pub(crate) show: &'a (dyn Fn(&str) + Sync),
    pub(crate) in_background: bool,
}

/// A clean checkout that holds one tree, and is set up.
pub(crate) struct Prepared<'a> {
    checks: &'a Checks,
    requester: Requester<'a>,
    open: Arc<OpenProject>,
    /// The checkout and its slot. Blocking work holds the slot too, so that it is never free while
    /// that runs.
    held: Arc<(Mutex<CleanCheckout>, Slot)>,
    tree: SnapshotId,
    /// Why the checkout may lack the project's dependencies.
    setup: Option<SetupProblem>,
}

impl<'a> Prepared<'a> {
    /// Fills a checkout and runs `setup` there. The inner error is how that ended, if it was stopped
    /// or failed.
    pub(crate) async fn prepare(
        checks: &'a Checks,
        requester: Requester<'a>,
        candidate: &Candidate,
    ) -> Result<Result<Self, Ending>> {
        let project = &requester.workspace.project;
        let open = checks.workspaces.repository(project).await?;
        let pool = checks.pool(requester.workspace);
        let Some(slot) =
            requester.stop.run_until_cancelled(pool.take(requester.in_background)).await
        else {
            return Ok(Err(Ending::of(JobState::Stopped, String::new())));
        };
        let caches = checks.settings.project_file(project).await?.cache;
        let declared = checks.settings.script(project, Script::Setup).await?;
        let setup = declared.as_ref().filter(|it| it.trusted).map(|it| it.command.clone());

        let (store, Candidate { tree, parent }) = (open.clone(), candidate.clone());
        let (branch, wanted) = (requester.workspace.branch.clone(), (setup.clone(), caches));
        let is_foreign = requester.workspace.foreign.is_some();
        let (held, sets_up, wanted, suggested) = blocking(move || {
            let contents = Contents {
                tree: &tree,
                parent: parent.as_ref(),
                branch: branch.as_deref(),
                is_foreign,
            };
            let mut clean = CleanCheckout::fill(&store.snapshots, &slot.folder, &contents)?;
            let sets_up = clean.prepare(&store.snapshots, &preparation(&wanted))?;
            let suggested = suggested_setup(&store.snapshots.repository().folder)
                .filter(|_| wanted.0.is_none());
            Ok((Arc::new((Mutex::new(clean), slot)), sets_up, wanted, suggested))
        })
        .await?;
        let problem = match declared {
            None => Some(SetupProblem::Missing { suggested }),
            Some(setup) if !setup.trusted => {
                Some(SetupProblem::Untrusted { command: setup.command })
            }
            Some(_) => None,
        };
        let prepared =
            Self { checks, requester, open, held, tree: candidate.tree.clone(), setup: problem };

        if let Some(command) = setup.filter(|_| sets_up) {
            let heading = format!("[Setting up the clean checkout first: {command}]\n");
            let show = |output: &str| (prepared.requester.show)(&format!("{heading}{output}"));
            show("");
            let mut ending = prepared.run(&command, true, prepared.requester.stop, &show).await?;
            (prepared.requester.show)("");
            if ending.state != (JobState::Exited { code: 0 }) {
                ending.findings.setup = Some(SetupProblem::Failed { command });
                return Ok(Err(ending));
            }
            let tree = prepared.tree.clone();
            prepared
                .with(move |clean, store| clean.note_setup(store, &preparation(&wanted), &tree))
                .await?;
        }
        Ok(Ok(prepared))
    }

    pub(super) async fn check(self, command: &str, stop: &CancellationToken) -> Result<Ending> {
        let mut ending =
            self.run(command, command.contains(PROJECT_FOLDER), stop, self.requester.show).await?;
        let JobState::Exited { code } = ending.state else { return Ok(ending) };
        let (tree, folder) = (self.tree.clone(), self.held.1.folder.clone());
        let look = move |clean: &mut CleanCheckout, store: &git::SnapshotStore| {
            pool::mark_used(&folder);
            let rewritten = clean.rewritten(store, &tree)?;
            let paths = rewritten.as_ref().map(|it| store.paths_between(&tree, it)).transpose()?;
            Ok((rewritten, paths.unwrap_or_default(), clean.warnings.join("\n")))
        };
        let (rewritten, rewrote, warnings) = self.with(look).await?;
        (ending.rewritten, ending.findings.rewrote) = (rewritten, rewrote);
        if code != 0 && !self.requester.in_background {
            let CheckFindings { left_behind, setup, .. } = &mut ending.findings;
            (*left_behind, *setup) = (self.left_behind(&ending.output).await?, self.setup.clone());
            ending.output.extend((!warnings.is_empty()).then(|| format!("[{warnings}]\n")));
        } else if ending.rewritten.is_some() {
            // It may have passed only by its own changes, which are not in the tree.
            ending.state = JobState::Exited { code: 1 };
            ending.output += "[The check exited with 0, but it changed tracked files.]\n";
        }
        Ok(ending)
    }

    /// Runs the commit hooks. The checkout must hold the trial's tree. It blocks.
    pub(crate) fn try_commit(&self, trial: &TrialCommit) -> Result<HookResult> {
        let hooked = self.held.0.lock().try_commit(&self.open.snapshots, trial)?;
        // A hook mostly refuses for reasons of its own, such as the message.
        let lacks_something =
            hooked.outcome.as_ref().is_err_and(|said| said.lines().any(findings::tells_of_absence));
        Ok(HookResult { setup: self.setup.clone().filter(|_| lacks_something), ..hooked })
    }

    async fn left_behind(&self, output: &str) -> Result<Vec<model::RelPath>> {
        let (open, workspace, output) =
            (self.open.clone(), self.requester.workspace.clone(), output.to_owned());
        let root = self.held.0.lock().checkout.root.clone();
        self.checks
            .core
            .db(move |db| findings::left_behind(db, &open, &workspace, &root, &output))
            .await
    }

    async fn run(
        &self,
        command: &str,
        reads_project: bool,
        stop: &CancellationToken,
        show: &(dyn Fn(&str) + Sync),
    ) -> Result<Ending> {
        let (Requester { workspace, in_background, .. }, checks) = (&self.requester, self.checks);
        let (checkout, temp) =
            (self.held.0.lock().checkout.clone(), self.held.1.folder.join("tmp"));
        let emptied = temp.clone();
        blocking(move || {
            git::remove_folder(&emptied)
                .map_err(|why| model::Error::io("empty a temporary folder", why))
        })
        .await?;
        let purpose = Purpose::Apart { checkout: checkout.clone(), temp, reads_project };
        let Sandboxed { policy, environment, .. } = checks
            .exec
            .sandboxes
            .prepare(workspace, purpose, self.requester.environment.clone())
            .await?;
        let (command, in_background) = (command.to_owned(), *in_background);
        let launch = blocking(move || {
            let launch = Launch::shell(&command, &checkout.root, &environment);
            if in_background { launch.at_low_priority() } else { launch }.confined(&policy)
        });
        let command = Command::new(&checks.core.home);
        let ending = command.run(launch.await?, stop, false, show).await;
        command.stop().await;
        Ok(ending)
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut CleanCheckout, &git::SnapshotStore) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (held, open) = (self.held.clone(), self.open.clone());
        blocking(move || work(&mut held.0.lock(), &open.snapshots)).await
    }
}

impl Drop for Prepared<'_> {
    fn drop(&mut self) {
        let pool = self.checks.pool(self.requester.workspace);
        std::thread::spawn(move || pool.trim());
    }
}

fn preparation((setup, caches): &(Option<String>, Vec<String>)) -> Preparation<'_> {
    Preparation { setup: setup.as_deref(), caches }
}
