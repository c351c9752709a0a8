//! The landing queue, and what else moves work between a workspace and its base.

mod gate;
mod message;

use std::sync::Arc;

use async_trait::async_trait;
use git::{Journal, LandRequest};
use model::{
    BaseChange, Conflict, Error, ErrorCode, Fact, Landing, LandingState, Result, Workspace,
    WorkspaceKind,
};
use process::Environment;
use protocol::{
    Collision, DraftedMessage, Event, InProject, InWorkspace, Land, LandingMethods, LandingPlan,
    LandingStep, PlanLanding, ResolveConflict, Retarget, WorkspaceRef,
};

use crate::{Host, Session};
pub(crate) use gate::Gate;

const LONGEST_MESSAGE: usize = 64 << 10;

#[async_trait]
impl LandingMethods for Session {
    async fn workspace_land(&self, params: Land) -> Result<Landing> {
        let workspace = self.task(&params.workspace).await?;
        let message = checked_message(params.message.clone(), &workspace)?;
        let environment = self.environment().await;
        self.to_the_end(workspace, |host, workspace| async move {
            host.land(workspace, params, message, environment).await
        })
        .await
    }

    async fn workspace_update(&self, params: InWorkspace) -> Result<BaseChange> {
        self.to_the_end(self.task(&params.workspace).await?, |host, task| async move {
            let (open, journal) = (host.repository(&task.project).await?, host.journal(&task.id));
            host.db(move |db| {
                open.reclaim_landings(db, &task)?;
                open.snapshots.update(&open.worktree(db, &task)?, &task.title, &journal)
            })
            .await
        })
        .await
    }

    async fn workspace_retarget(
        &self,
        Retarget { workspace, base }: Retarget,
    ) -> Result<Workspace> {
        self.to_the_end(self.task(&workspace).await?, |host, task| async move {
            let (open, journal) = (host.repository(&task.project).await?, host.journal(&task.id));
            host.db(move |db| {
                let (start, base) =
                    open.snapshots.retarget(&open.worktree(db, &task)?, base.trim())?;
                journal.record(&[Fact::Start(start), Fact::Base(base)], None)?;
                Ok(db.workspace(&task.id)?.0)
            })
            .await
        })
        .await
    }

    async fn workspace_conflicts(&self, params: InProject) -> Result<Vec<Collision>> {
        self.host.collisions(&self.project(params.project).await?.id, true).await
    }

    async fn conflict_list(&self, params: InWorkspace) -> Result<Vec<Conflict>> {
        self.host.conflicts(self.workspace(&params.workspace).await?).await
    }

    async fn conflict_abort(&self, params: InWorkspace) -> Result<BaseChange> {
        self.to_the_end(self.task(&params.workspace).await?, |host, task| async move {
            let (open, journal) = (host.repository(&task.project).await?, host.journal(&task.id));
            host.db(move |db| open.snapshots.abort_merge(&open.worktree(db, &task)?, &journal))
                .await
        })
        .await
    }

    async fn conflict_resolve(&self, params: ResolveConflict) -> Result<Vec<Conflict>> {
        let ResolveConflict { workspace, path, side } = params;
        self.to_the_end(self.task(&workspace).await?, |host, task| async move {
            let (open, journal) = (host.repository(&task.project).await?, host.journal(&task.id));
            let workspace = task.clone();
            host.db(move |db| {
                let (checkout, survey) = (open.checkout(&task)?, open.survey(db, &task)?);
                open.snapshots.resolve(&checkout, &survey, (&path, side), &journal)
            })
            .await?;
            host.conflicts(workspace).await
        })
        .await
    }

    async fn landing_plan(
        &self,
        PlanLanding { workspace, onto }: PlanLanding,
    ) -> Result<LandingPlan> {
        let (host, task) = (&self.host, self.task(&workspace).await?);
        host.follow_renames(&task.project).await?;
        let (survey, open) = (host.survey(&task).await?, host.repository(&task.project).await?);
        let files = host.project_files(&task.project).await?;
        host.db(move |db| {
            let worktree = open.worktree(db, &task)?;
            let git::Prospect { target, commits, others_commits, behind, carried, dropped } =
                open.snapshots.prospect(&worktree, &survey, onto.as_deref())?;
            let problems = files.read().map_or_else(|problem| vec![problem], |file| file.unknown);
            let can_push = worktree.checkout.has_remote()?;
            Ok(LandingPlan {
                target,
                commits,
                others_commits,
                behind,
                carried,
                dropped,
                can_push,
                problems,
            })
        })
        .await
    }

    async fn landing_draft(&self, params: InWorkspace) -> Result<DraftedMessage> {
        let workspace = self.workspace(&params.workspace).await?;
        Ok(match self.host.draft_message(&workspace, &self.environment().await).await {
            Ok(Some(message)) => DraftedMessage { message, problem: None },
            none => DraftedMessage { message: workspace.title, problem: none.err() },
        })
    }

    async fn landing_undo(&self, params: InWorkspace) -> Result<BaseChange> {
        let workspace = self.task(&params.workspace).await?;
        self.to_the_end(workspace, |host, task| async move { host.undo_landing(task).await }).await
    }
}

pub(crate) fn checked_message(message: Option<String>, workspace: &Workspace) -> Result<String> {
    match message {
        None => Ok(workspace.title.clone()),
        Some(message) if message.trim().is_empty() => {
            Err(Error::invalid("The commit message is empty.")
                .hint("Write one, or leave it out to use the workspace's title."))
        }
        Some(message) if message.len() > LONGEST_MESSAGE => {
            Err(Error::new(ErrorCode::TooLarge, "The commit message is over 64 KiB.")
                .hint("Shorten it."))
        }
        Some(message) => Ok(message),
    }
}

impl Session {
    /// A workspace that has a base.
    pub(crate) async fn task(&self, reference: &WorkspaceRef) -> Result<Workspace> {
        let workspace = self.workspace(reference).await?;
        if workspace.kind == WorkspaceKind::Default {
            return Err(Error::invalid("The project folder has no base to land on.")
                .hint("Its changes are already in place: commit them there."));
        }
        Ok(workspace)
    }

    /// Does `work` as the workspace's one writer. It runs to its end even if the client leaves,
    /// and quitting waits for it.
    pub(crate) async fn to_the_end<T, Work>(
        &self,
        workspace: Workspace,
        work: impl FnOnce(Arc<Host>, Workspace) -> Work,
    ) -> Result<T>
    where
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        // Another workspace's unfinished landing may hold the base's locks.
        self.host.settle_all().await?;
        let lease = self.host.settled_lease(&workspace).await?;
        self.host.follow_renames(&workspace.project).await?;
        let work = work(self.host.clone(), workspace.clone());
        let task = self.host.to_the_end(|host| async move {
            let _lease = lease;
            let outcome = work.await;
            // The outcome stands, whatever becomes of the bookkeeping.
            let id = workspace.id.clone();
            let record = async {
                host.changes(&host.db(move |db| db.workspace(&id)).await?.0).await?;
                host.announce_workspace(&workspace.id).await
            };
            if let Err(error) = record.await {
                tracing::warn!("could not look at {} again: {error}", workspace.name);
            }
            host.signals.set_step(&workspace, None);
            host.bus.publish(Event::FilesChanged { workspace: workspace.id });
            outcome
        });
        task.await
    }
}

impl Host {
    async fn land(
        self: &Arc<Self>,
        workspace: Workspace,
        params: Land,
        message: String,
        environment: Environment,
    ) -> Result<Landing> {
        let project = self.repository(&workspace.project).await?;
        self.signals.set_step(&workspace, Some(LandingStep::Queued));
        let _alone = project.landing.lock().await;
        self.signals.set_step(&workspace, Some(LandingStep::Merging));
        let gate = Gate::for_landing(self, &workspace, &message, environment).await?;
        let open = project.clone();
        self.db(move |db| {
            open.reclaim_landings(db, &workspace)?;
            let mut landing = open.snapshots.land(&LandRequest {
                worktree: &open.worktree(db, &workspace)?,
                onto: params.onto.as_deref(),
                reviewed: params.snapshot.as_ref(),
                reviewed_base: params.base.as_ref(),
                message: &message,
                leave_skipped: params.leave_skipped.unwrap_or(false),
                keep_commits: params.keep_commits.unwrap_or(false),
                gate: &gate,
            });
            if let Ok(Landing::Landed { drifted, .. }) = &mut landing {
                *drifted = gate.take_drifted();
            }
            landing
        })
        .await
    }

    async fn undo_landing(&self, task: Workspace) -> Result<BaseChange> {
        let project = self.repository(&task.project).await?;
        let _alone = project.landing.lock().await;
        let (open, journal) = (project.clone(), self.journal(&task.id));
        self.db(move |db| {
            let records =
                db.landings(&task.id)?.into_iter().filter(|it| it.state == LandingState::Landed);
            match records.filter_map(|it| Some((it.id, it.landed?))).next() {
                Some((id, landed)) => {
                    open.snapshots.unland(&open.worktree(db, &task)?, (id, &landed), &journal)
                }
                None => Ok(BaseChange::Empty),
            }
        })
        .await
    }

    pub(crate) async fn conflicts(&self, workspace: Workspace) -> Result<Vec<Conflict>> {
        let (survey, open) =
            (self.survey(&workspace).await?, self.repository(&workspace.project).await?);
        crate::blocking(move || open.snapshots.conflicts(&open.checkout(&workspace)?, &survey))
            .await
    }
}
