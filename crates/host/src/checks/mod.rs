//! The project's check. It runs in a clean checkout of exactly one tree, and its verdict belongs
//! to that tree and its command.

mod base;
mod failure;
mod findings;
mod pool;
mod prepared;
mod status;
mod warming;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use model::{
    CommitId, Error, ProjectId, Replayed, Result, Rewriter, Script, ScriptResult, SnapshotId,
    StepKind, Workspace, WorkspaceId,
};
use parking_lot::Mutex;
use process::Environment;
use protocol::ScriptRun;
use tokio_util::sync::CancellationToken;

pub(crate) use self::base::fails_alike;
pub(crate) use self::failure::{failure_notice, tail};
use self::pool::Pool;
pub(crate) use self::prepared::{Prepared, Requester};
use self::status::LandingCheck;
use crate::chat::Chats;
use crate::core::{Core, blocking};
use crate::exec::{Ending, Exec, LiveScript};
use crate::settings::{DeclaredScript, Settings};
use crate::workspace::Workspaces;

pub(crate) struct Checks {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    exec: Arc<Exec>,
    /// By their folders.
    pools: Mutex<HashMap<PathBuf, Arc<Pool>>>,
    /// The check of each workspace's latest landing, while it runs or once it has refused.
    landing_checks: Mutex<HashMap<WorkspaceId, LandingCheck>>,
}

/// A tree to check, and the commit that it would go on.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) tree: SnapshotId,
    pub(crate) parent: Option<CommitId>,
}

impl Checks {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        exec: &Arc<Exec>,
        chats: &Chats,
    ) -> Arc<Self> {
        let checks = Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            exec: exec.clone(),
            pools: Mutex::default(),
            landing_checks: Mutex::default(),
        });
        chats
            .writing_began
            .subscribe(&checks, async |checks, turn| checks.warm(turn.workspace, turn.environment));
        checks
    }

    /// The clean checkouts that serve a workspace. What someone else's code leaves must reach no other.
    fn pool(&self, workspace: &Workspace) -> Arc<Pool> {
        self.pool_in(match workspace.foreign {
            Some(_) => self.core.home.foreign_folder(workspace).join("checkouts"),
            None => self.core.home.checkouts_folder(&workspace.project),
        })
    }

    fn pool_in(&self, folder: PathBuf) -> Arc<Pool> {
        let mut pools = self.pools.lock();
        pools.entry(folder).or_insert_with_key(|it| Arc::new(Pool::within(it.clone()))).clone()
    }

    /// Deletes a project's clean checkouts.
    pub(crate) async fn clear_checkouts(&self, project: &ProjectId) -> Result<()> {
        let pool = self.pool_in(self.core.home.checkouts_folder(project));
        blocking(move || pool.clear()).await
    }

    /// Checks a workspace's files because the person asks, even if they have passed before.
    pub(crate) async fn start(
        self: &Arc<Self>,
        workspace: &Workspace,
        environment: Environment,
    ) -> Result<ScriptRun> {
        workspace.require_may_run()?;
        let check = self.settings.trusted_script(&workspace.project, Script::Check).await?;
        // A landing's check is of another tree, and must not be replaced.
        if let Some(LandingCheck::Running(live)) = self.landing_checks.lock().get(&workspace.id) {
            return Ok(live.now());
        }
        Ok(self.run(workspace, &check, self.candidate(workspace).await?, environment).now())
    }

    /// What would land of the workspace's files, as they are now.
    async fn candidate(&self, workspace: &Workspace) -> Result<Candidate> {
        let status = self.workspaces.status(workspace).await?;
        Ok(Candidate { tree: status.landable, parent: status.start.map(|start| start.commit) })
    }

    /// As `ensure`, for the workspace's own files.
    pub(crate) async fn ensure_current(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &DeclaredScript,
        environment: Environment,
    ) -> Result<Arc<LiveScript>> {
        self.ensure(workspace, check, self.candidate(workspace).await?, environment).await
    }

    /// The stored verdict on a tree, if it is a pass.
    async fn pass(
        &self,
        workspace: &Workspace,
        check: &DeclaredScript,
        tree: SnapshotId,
    ) -> Result<Option<ScriptResult>> {
        let (project, command) = (workspace.project.clone(), check.command.clone());
        let verdict = self.core.db(move |db| db.verdict(&project, &tree, &command)).await?;
        Ok(verdict.filter(|verdict| verdict.exit_code == 0))
    }

    /// Checks a tree, unless it has already passed. The run shows as the workspace's.
    async fn ensure(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &DeclaredScript,
        candidate: Candidate,
        environment: Environment,
    ) -> Result<Arc<LiveScript>> {
        match self.pass(workspace, check, candidate.tree.clone()).await? {
            Some(passed) => self.exec.scripts.show_result(workspace, Script::Check, passed).await,
            None => Ok(self.run(workspace, check, candidate, environment)),
        }
    }

    /// Checks a tree, or joins the workspace's check if that is running on the same one.
    fn run(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &DeclaredScript,
        candidate: Candidate,
        environment: Environment,
    ) -> Arc<LiveScript> {
        let twin = self.exec.scripts.get_running(&workspace.id, Script::Check).filter(|live| {
            live.now().command == check.command && live.snapshot.as_ref() == Some(&candidate.tree)
        });
        twin.unwrap_or_else(|| {
            let (checks, task, command) = (self.clone(), workspace.clone(), check.command.clone());
            self.exec.scripts.begin(
                workspace,
                check,
                Some(candidate.tree.clone()),
                |handle| async move {
                    let show = |output: &str| handle.show(|run| output.clone_into(&mut run.output));
                    let requester = Requester {
                        workspace: &task,
                        environment,
                        stop: handle.stop(),
                        show: &show,
                        in_background: false,
                    };
                    checks
                        .check_tree(requester, &command, &candidate, handle.stop())
                        .await
                        .unwrap_or_else(Ending::not_started)
                },
            )
        })
    }

    /// Runs the check in a clean checkout, and stores its verdict. `stop` ends the check itself, and
    /// the requester's own token all that comes before it.
    async fn check_tree(
        &self,
        requester: Requester<'_>,
        command: &str,
        candidate: &Candidate,
        stop: &CancellationToken,
    ) -> Result<Ending> {
        let (project, started_at) = (requester.workspace.project.clone(), model::now());
        let prepared = match Prepared::prepare(self, requester, candidate).await? {
            Ok(prepared) => prepared,
            Err(ending) => return Ok(ending),
        };
        let ending = prepared.check(command, stop).await?;
        if let Some(result) = ending.result(command, Some(&candidate.tree), started_at) {
            let tree = candidate.tree.clone();
            self.core.db(move |db| db.set_verdict(&project, &tree, &result)).await?;
        }
        Ok(ending)
    }

    /// Makes in the workspace the changes that its latest check made to tracked files.
    pub(crate) async fn apply_changes(&self, workspace: &Workspace) -> Result<Replayed> {
        let _writing =
            (self.workspaces.settled_lease(workspace).await?, self.core.lifetime.defer_quit());
        let (open, journal) = (
            self.workspaces.repository(&workspace.project).await?,
            self.workspaces.journal(&workspace.id),
        );
        let task = workspace.clone();
        let applied = self.core.db(move |db| {
            let result = db.script_result(&task.id, Script::Check.name())?;
            let change = result.and_then(|it| it.snapshot.zip(it.rewritten)).ok_or_else(|| {
                Error::not_found("The latest check changed no tracked file.")
                    .hint("Run the check again.")
            })?;
            let kind = StepKind::Rewrite { by: Rewriter::Check };
            open.snapshots.apply(&open.checkout(&task)?, change.into(), kind, &journal)
        });
        let applied = applied.await?;
        self.workspaces.files_written(workspace).await;
        Ok(applied)
    }
}
