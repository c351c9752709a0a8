//! The project's check. It runs in a clean checkout of exactly one tree, and its verdict belongs
//! to that tree and its command.

mod after_turn;
mod findings;
mod pool;
mod prepared;

use std::sync::Arc;

use model::{
    CommitId, Deed, Error, Replayed, Result, Rewriter, SnapshotId, Workspace, WorkspaceKind,
};
use process::Environment;
use protocol::{Event, JobState, Script, ScriptRun};
use tokio_util::sync::CancellationToken;

use crate::scripts::{Declared, Ending, Live};
use crate::{Host, blocking};
pub(crate) use after_turn::{failure, tail};
pub(crate) use pool::Pool;
pub(crate) use prepared::{Prepared, Requester};

/// A tree to check, and the commit that it would go on.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) tree: SnapshotId,
    pub(crate) parent: Option<CommitId>,
}

impl Host {
    /// What would land of the workspace's files, as they are now.
    pub(crate) async fn candidate(&self, workspace: &Workspace) -> Result<Candidate> {
        let survey = self.survey(workspace).await?;
        Ok(Candidate { tree: survey.landable, parent: survey.start.map(|start| start.commit) })
    }

    /// As `ensure_check`, for the workspace's own files.
    pub(crate) async fn start_check(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &Declared,
        environment: Environment,
    ) -> Result<Arc<Live>> {
        self.ensure_check(workspace, check, self.candidate(workspace).await?, environment).await
    }

    /// A tree that has passed is not checked again. The run shows as the workspace's.
    pub(crate) async fn ensure_check(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &Declared,
        candidate: Candidate,
        environment: Environment,
    ) -> Result<Arc<Live>> {
        let (project, tree, command) =
            (workspace.project.clone(), candidate.tree.clone(), check.command.clone());
        let verdict = self.db(move |db| db.verdict(&project, &tree, &command)).await?;
        match verdict.filter(|verdict| verdict.exit_code == 0) {
            Some(passed) => self.show_result(workspace, Script::Check, passed).await,
            None => Ok(self.run_check(workspace, check, candidate, environment)),
        }
    }

    /// Joins the workspace's check if that is running on the same tree.
    pub(crate) fn run_check(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &Declared,
        candidate: Candidate,
        environment: Environment,
    ) -> Arc<Live> {
        let twin = self.scripts.get(&workspace.id, Script::Check).filter(|live| {
            let ScriptRun { state, command, .. } = live.now();
            state == JobState::Running
                && command == check.command
                && live.snapshot.as_ref() == Some(&candidate.tree)
        });
        twin.unwrap_or_else(|| {
            let (host, task, command) = (self.clone(), workspace.clone(), check.command.clone());
            self.begin_script(workspace, check, Some(candidate.tree.clone()), |shown| async move {
                let show = |output: &str| shown.show(|run| output.clone_into(&mut run.output));
                let requester = Requester {
                    workspace: &task,
                    environment,
                    stop: shown.stop(),
                    show: &show,
                    in_background: false,
                };
                host.check_tree(requester, &command, &candidate, shown.stop())
                    .await
                    .unwrap_or_else(Ending::not_started)
            })
        })
    }

    /// `stop` ends the check itself, and the requester's own all that comes before it.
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
            self.db(move |db| db.set_verdict(&project, &tree, &result)).await?;
        }
        Ok(ending)
    }

    /// Checks the base at low priority, so that the project's first landing is no cold build.
    pub(crate) fn warm_checkout(
        self: &Arc<Self>,
        workspace: &Workspace,
        environment: &Environment,
    ) {
        if workspace.kind == WorkspaceKind::Default {
            return;
        }
        let (host, workspace, environment) = (self.clone(), workspace.clone(), environment.clone());
        let warm = async move {
            let open = host.repository(&workspace.project).await?;
            let check =
                host.declared(&workspace.project, Script::Check).await?.filter(|it| it.trusted);
            let Some((check, warming)) =
                check.and_then(|check| Some((check, open.checkouts.begin_warming()?)))
            else {
                return Ok(());
            };
            let parent = host.candidate(&workspace).await?.parent;
            let (project, start) = (open.clone(), parent.clone());
            let tree = blocking(move || project.snapshots.tree_of(start.as_ref())).await?;
            let (ending, yields) = (&host.lifetime.ending, warming.yields());
            let requester = Requester {
                workspace: &workspace,
                environment,
                stop: ending,
                show: &|_| {},
                in_background: true,
            };
            let candidate = Candidate { tree, parent };
            let checked = host.check_tree(requester, &check.command, &candidate, yields);
            let quitting = async {
                ending.cancelled().await;
                yields.cancel();
                std::future::pending().await
            };
            tokio::select! { checked = checked => checked.map(drop), never = quitting => never }
        };
        self.lifetime.tasks.spawn(async move {
            if let Err(cause) = warm.await {
                tracing::warn!(%cause, "could not warm a clean checkout");
            }
        });
    }

    /// Makes in the workspace the changes that its latest check made to tracked files.
    pub(crate) async fn apply_check_changes(
        self: &Arc<Self>,
        workspace: Workspace,
    ) -> Result<Replayed> {
        let lease = self.settled_lease(&workspace).await?;
        let (open, journal) =
            (self.repository(&workspace.project).await?, self.journal(&workspace.id));
        self.to_the_end(|host| async move {
            let (_lease, task) = (lease, workspace.clone());
            let applied = host.db(move |db| {
                let result = db.script_result(&task.id, Script::Check.name())?;
                let change =
                    result.and_then(|it| it.snapshot.zip(it.rewritten)).ok_or_else(|| {
                        Error::not_found("The latest check changed no tracked file.")
                            .hint("Run the check again.")
                    })?;
                let deed = Deed::Rewrite { by: Rewriter::Check };
                open.snapshots.apply(&open.checkout(&task)?, change.into(), deed, &journal)
            });
            let applied = applied.await?;
            host.changes(&workspace).await?;
            host.bus.publish(Event::FilesChanged { workspace: workspace.id });
            Ok(applied)
        })
        .await
    }
}
