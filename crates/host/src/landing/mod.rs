//! The landing queue, and what else moves work between a workspace and its base.

mod base;
mod collisions;
mod gate;
mod incoming;
mod message;
mod stack;
mod tryout;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use git::LandRequest;
use model::{
    BaseChange, Error, Landing, LandingState, ProjectId, Result, Workspace, WorkspaceId,
    WorkspaceKind,
};
use parking_lot::Mutex;
use process::Environment;
use protocol::{Incoming, Land, LandingPlan, LandingStep};

use self::collisions::CollisionCache;
pub(crate) use self::gate::HostGate;
pub(crate) use self::message::commit_message;
use crate::checks::Checks;
use crate::core::Core;
use crate::models::ModelRegistry;
use crate::settings::Settings;
use crate::specs::Specs;
use crate::workspace::{Workspaces, WriteLease};

pub(crate) struct Landings {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    models: Arc<ModelRegistry>,
    specs: Arc<Specs>,
    checks: Arc<Checks>,
    /// How far each landing or push under way has got.
    steps: Mutex<HashMap<WorkspaceId, LandingStep>>,
    foreseen: Mutex<HashMap<ProjectId, Arc<tokio::sync::Mutex<CollisionCache>>>>,
    /// What each task could not take in by itself, because it conflicts.
    held_back: Mutex<HashMap<WorkspaceId, Incoming>>,
    /// The tasks that are to catch up as soon as they are idle.
    due: Mutex<HashSet<WorkspaceId>>,
}

impl Landings {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        models: &Arc<ModelRegistry>,
        specs: &Arc<Specs>,
        checks: &Arc<Checks>,
    ) -> Arc<Self> {
        let (steps, foreseen, held_back, due) = Default::default();
        let landings = Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            models: models.clone(),
            specs: specs.clone(),
            checks: checks.clone(),
            steps,
            foreseen,
            held_back,
            due,
        });
        workspaces.moved.subscribe(&landings, async |landings, moved| {
            landings.foreseen.lock().remove(&moved.project);
        });
        workspaces
            .changed
            .subscribe(&landings, async |landings, id| landings.stir_stack(id, false).await);
        workspaces
            .touched
            .subscribe(&landings, async |landings, id| landings.stir_stack(id, true).await);
        landings
    }

    /// Lands exactly the snapshot that the person reviewed.
    pub(crate) async fn land(
        self: &Arc<Self>,
        workspace: &Workspace,
        mut params: Land,
        environment: Environment,
    ) -> Result<Landing> {
        let message = commit_message(params.message.take(), workspace)?;
        require_own_code(workspace)?;
        let landing = self.as_writer(workspace, async {
            self.leave_stack(workspace).await?;
            self.end_tryout_of(workspace).await?;
            let project = self.workspaces.repository(&workspace.project).await?;
            self.set_step(workspace, Some(LandingStep::Queued));
            let _alone = project.landing.lock().await;
            self.set_step(workspace, Some(LandingStep::Merging));
            let gate = HostGate::for_landing(self, workspace, &message, environment).await?;
            let (open, task) = (project.clone(), workspace.clone());
            let landing = self.core.db(move |db| {
                open.reclaim_landings(db, &task)?;
                let steps = match params.commit_steps {
                    Some(true) => db.built_steps(&task.id)?,
                    _ => Vec::new(),
                };
                let open_findings = db.open_findings(&task.id)?;
                let mut landing = open.snapshots.land(&LandRequest {
                    worktree: &open.worktree(db, &task)?,
                    onto: params.onto.as_deref(),
                    reviewed: params.snapshot.as_ref(),
                    reviewed_base: params.base.as_ref(),
                    message: &message,
                    leave_skipped: params.leave_skipped.unwrap_or(false),
                    keep_commits: params.keep_commits.unwrap_or(false),
                    steps: &steps,
                    gate: &gate,
                });
                if let Ok(Landing::Landed { drifted, problems, findings, .. }) = &mut landing {
                    let warnings = gate.take_warnings();
                    *drifted = warnings.0.into_iter().map(Into::into).collect();
                    (*problems, *findings) = (warnings.1, open_findings);
                }
                landing
            });
            landing.await
        });
        let landing = landing.await?;
        self.follow_children(workspace).await;
        Ok(landing)
    }

    /// Takes a workspace's latest landing off its base, and gives it the work back.
    pub(crate) async fn undo(&self, workspace: &Workspace) -> Result<BaseChange> {
        let task = workspace.clone();
        self.as_writer(workspace, async {
            let project = self.workspaces.repository(&task.project).await?;
            let _alone = project.landing.lock().await;
            let (open, journal) = (project.clone(), self.workspaces.journal(&task.id));
            self.core
                .db(move |db| {
                    let records = db
                        .landings(&task.id)?
                        .into_iter()
                        .filter(|it| it.state == LandingState::Landed);
                    match records.filter_map(|it| Some((it.id, it.landed?))).next() {
                        Some((id, landed)) => open.snapshots.unland(
                            &open.worktree(db, &task)?,
                            (id, &landed),
                            &journal,
                        ),
                        None => Ok(BaseChange::Empty),
                    }
                })
                .await
        })
        .await
    }

    /// What landing a workspace would involve.
    pub(crate) async fn plan(&self, task: Workspace, onto: Option<String>) -> Result<LandingPlan> {
        require_base(&task)?;
        self.workspaces.follow_renames(&task.project).await?;
        let (status, open) = (
            self.workspaces.status(&task).await?,
            self.workspaces.repository(&task.project).await?,
        );
        let files = self.settings.project_files(&task.project).await?;
        self.core
            .db(move |db| {
                let worktree = open.worktree(db, &task)?;
                let git::LandingOutline {
                    target,
                    commits,
                    others_commits,
                    behind,
                    carried,
                    dropped,
                } = open.snapshots.prospect(&worktree, &status, onto.as_deref())?;
                let problems =
                    files.read().map_or_else(|problem| vec![problem], |file| file.unknown);
                let can_push = open.snapshots.repository().has_remote()?;
                let steps = db.built_steps(&task.id)?;
                Ok(LandingPlan {
                    unfinished: None,
                    steps: steps.iter().filter(|it| it.files[0] != it.files[1]).count() as u32,
                    findings: db.open_findings(&task.id)?,
                    verdict: db.verdict_on(&task.id, [&status.base, &status.landable])?,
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

    pub(crate) fn step(&self, workspace: &WorkspaceId) -> Option<LandingStep> {
        self.steps.lock().get(workspace).copied()
    }

    pub(crate) fn set_step(&self, workspace: &Workspace, step: Option<LandingStep>) {
        match step {
            Some(step) => self.steps.lock().insert(workspace.id.clone(), step),
            None => self.steps.lock().remove(&workspace.id),
        };
        self.workspaces.notify_project(&workspace.project);
    }

    /// Does `work` as the one writer of a workspace that has a base. Quitting waits for it.
    pub(crate) async fn as_writer<T>(
        &self,
        workspace: &Workspace,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        require_base(workspace)?;
        let task = workspace.clone();
        self.core.db(move |db| require_own_work(db, &task)).await?;
        // Another workspace's unfinished landing may hold the base's locks.
        self.workspaces.settle_all().await?;
        let (lease, _writing) =
            (self.workspaces.settled_lease(workspace).await?, self.core.lifetime.defer_quit());
        let outcome = self.with_lease(&lease, workspace, work).await;
        self.after_write(workspace).await;
        self.set_step(workspace, None);
        outcome
    }

    async fn with_lease<T>(
        &self,
        _: &WriteLease,
        workspace: &Workspace,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (open, id) =
            (self.workspaces.repository(&workspace.project).await?, workspace.id.clone());
        crate::core::blocking(move || open.snapshots.require_no_private_rebase(&id)).await?;
        self.workspaces.follow_renames(&workspace.project).await?;
        work.await
    }

    /// Tells subscribers of a write. Its outcome stands, whatever becomes of this.
    async fn after_write(&self, workspace: &Workspace) {
        // Its base may have changed.
        let now = self.workspaces.stored(&workspace.id).await;
        self.workspaces.files_written(now.as_ref().unwrap_or(workspace)).await;
        self.workspaces.notify_changed(&workspace.id).await;
    }
}

/// Fails for someone else's pull request, which leaves by its forge alone.
pub(crate) fn require_own_code(workspace: &Workspace) -> Result<()> {
    if workspace.foreign.is_some() {
        return Err(Error::invalid(format!(
            "{} holds someone else's pull request.",
            workspace.name
        ))
        .hint("Submit a review of it, or merge it on its forge."));
    }
    Ok(())
}

fn require_base(workspace: &Workspace) -> Result<()> {
    if workspace.kind == WorkspaceKind::Default {
        return Err(Error::invalid("The project folder has no base to land on.")
            .hint("Its changes are already in place: commit them there."));
    }
    Ok(())
}

/// Fails for a writer's workspace, whose changes go to its parent.
fn require_own_work(db: &store::Database, workspace: &Workspace) -> Result<()> {
    let writer = db.chats(Some(&workspace.id))?.into_iter().find(store::Chat::is_awaited_writer);
    let Some(parent) = writer.and_then(|writer| writer.parent_workspace) else { return Ok(()) };
    let parent = db.workspace(&parent)?.0.name;
    Err(Error::invalid(format!("{} is a subagent's part of {parent}.", workspace.name))
        .hint("Its changes are merged into that task when it has finished. Land them there."))
}
