//! The landing queue, and what else moves work between a workspace and its base.

mod gate;
mod message;

use std::sync::Arc;

use async_trait::async_trait;
use git::{Forecasts, LandRequest};
use model::{
    BaseChange, Error, ErrorCode, Landing, LandingState, Result, Workspace, WorkspaceKind,
};
use process::Environment;
use protocol::{
    Collision, DraftedMessage, InProject, InWorkspace, Land, LandingMethods, LandingPlan,
    LandingStep, WorkspaceRef,
};
use store::LandingRecord;

use crate::{Host, Session, blocking};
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
            let open = host.repository(&task.project).await?;
            blocking(move || {
                open.snapshots.update(&open.checkout(&task)?, task.base.as_deref(), &task.title)
            })
            .await
        })
        .await
    }

    async fn workspace_conflicts(&self, params: InProject) -> Result<Vec<Collision>> {
        let project = self.project(params.project).await?.id;
        self.host.collisions(&project, true, &mut Forecasts::default()).await
    }

    async fn landing_plan(&self, params: InWorkspace) -> Result<LandingPlan> {
        let task = self.task(&params.workspace).await?;
        let (survey, open) =
            (self.host.survey(&task).await?, self.host.repository(&task.project).await?);
        blocking(move || {
            let (checkout, base) = (open.checkout(&task)?, task.base.as_deref());
            let (commits, behind) = open.snapshots.divergence(&checkout, &survey, base)?;
            Ok(LandingPlan { commits, behind, can_push: checkout.has_remote()? })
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
        let lease = self.host.lease_at_rest(&workspace)?;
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
        let base = params.onto.or(workspace.base.clone());
        let gate = Gate::for_landing(self, &workspace, &message, environment).await?;
        let (open, db) = (project.clone(), self.store.clone());
        blocking(move || {
            let mut landing = open.snapshots.land(&LandRequest {
                checkout: &open.checkout(&workspace)?,
                base: base.as_deref(),
                reviewed: params.snapshot.as_ref(),
                message: &message,
                leave_skipped: params.leave_skipped.unwrap_or(false),
                keep_commits: params.keep_commits.unwrap_or(false),
                own_branch: workspace.own_branch(),
                gate: &gate,
            });
            if let Ok(Landing::Landed { drifted, .. }) = &mut landing {
                *drifted = gate.take_drifted();
            }
            let landed = matches!(landing, Ok(Landing::Landed { .. }));
            // Once a branch has been merged in, only a comparison with that branch makes sense.
            let merged = gate.has_noted() || matches!(landing, Ok(Landing::Conflicts { .. }));
            if merged && let Err(error) = db.note_landing(&workspace.id, base.as_deref(), landed) {
                tracing::warn!("could not record a landing: {error}");
            }
            gate.settle(landed.then_some(LandingState::Landed));
            landing
        })
        .await
    }

    async fn undo_landing(&self, task: Workspace) -> Result<BaseChange> {
        let project = self.repository(&task.project).await?;
        let _alone = project.landing.lock().await;
        let open = project.clone();
        self.db(move |db| {
            let mut records = db.landings(&task.id)?.into_iter();
            let Some(record) = records.find(|it| it.state == LandingState::Landed) else {
                return Ok(BaseChange::Empty);
            };
            let change =
                open.snapshots.unland(&open.checkout(&task)?, &record.underway, &task.title)?;
            if matches!(change, BaseChange::Applied { .. } | BaseChange::Empty) {
                db.settle_landing(record.id, Some(LandingState::Undone))?;
            }
            Ok(change)
        })
        .await
    }

    /// Finishes or takes back the landings that a dead host left half done.
    pub(crate) async fn recover_landings(&self) -> Result<()> {
        for record in self.db(|db| db.landings_underway()).await? {
            // One that cannot be made good now is tried again at the next start.
            if let Err(cause) = self.recover_landing(record).await {
                tracing::warn!(%cause, "could not recover a landing");
            }
        }
        Ok(())
    }

    async fn recover_landing(&self, record: LandingRecord) -> Result<()> {
        let id = record.workspace.clone();
        let task = self.db(move |db| db.workspace(&id)).await?.0;
        let open = self.repository(&task.project).await?;
        let recover = move |db: &store::Store| {
            let landed = open.snapshots.recover(&open.checkout(&task)?, &record.underway)?;
            tracing::warn!(landed, "recovered a landing of {}", task.name);
            if landed {
                db.note_landing(&task.id, record.underway.base.as_deref(), true)?;
            }
            let state = if landed { LandingState::Landed } else { LandingState::Interrupted };
            db.settle_landing(record.id, Some(state))?;
            Ok(db.workspace(&task.id)?.0)
        };
        self.changes(&self.db(recover).await?).await.map(drop)
    }
}
