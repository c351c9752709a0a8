//! Putting a task on autopilot, and approving its plan.

use std::sync::Arc;

use model::{
    Autopilot, BuiltStep, ChatId, Delivery, Error, ErrorCode, Outcome, Project, Result, Stage,
    TurnOrigin, Workspace, now,
};
use process::Environment;
use protocol::{ApprovePlan, ChatSettings, StartAutopilot, StartedTask};
use store::NewChat;

use super::run::AutopilotEvent;
use super::{Autopilots, DEVELOPER, PLANNER, base, plan};
use crate::chat::{Initiator, REVIEWER, checked_message};
use crate::workflow::Services;
use crate::workflow::tasks::{Place, TaskSpec};
use crate::workspace::require_present;

const DEFAULT_ROUNDS: u32 = 3;
const MAX_ROUNDS: u32 = 10;
const DEFAULT_CAP: f64 = 5.0;

impl Autopilots {
    /// Starts a new task, with its planning.
    pub(crate) async fn start(
        self: &Arc<Self>,
        project: Project,
        mut task: StartAutopilot,
        initiator: Initiator,
    ) -> Result<StartedTask> {
        let Services { core, workspaces, .. } = &*self.services;
        let message =
            checked_message(task.text.clone(), task.images.take(), task.documents.take())?;
        let (folder, environment) =
            (workspaces.default_workspace(&project).await?, initiator.environment(core).await);
        let (state, mut settings) = self.prepare(&folder, task, None, &environment).await?;
        settings.model = Some(self.model_as(PLANNER, &state, &folder, &environment).await?);
        settings.max_cost.get_or_insert(DEFAULT_CAP);
        let chat = NewChat {
            role: Some(PLANNER.to_owned()),
            autopilot: Some(state),
            ..Default::default()
        };
        let spec = TaskSpec { place: Place::New { project, base: None }, message, settings, chat };
        let started = self.tasks.start(spec, initiator).await?;
        self.check_base(&started, environment);
        Ok(started)
    }

    /// Puts a task that is there on autopilot: with a request it begins by planning, and without one
    /// by checking what has been done.
    pub(crate) async fn take_over(
        self: &Arc<Self>,
        workspace: Workspace,
        mut task: StartAutopilot,
        initiator: Initiator,
    ) -> Result<StartedTask> {
        let Services { core, workspaces, chats, .. } = &*self.services;
        require_present(&workspace)?;
        workspace.require_may_run()?;
        let (images, documents) =
            (task.images.take().unwrap_or_default(), task.documents.take().unwrap_or_default());
        let is_blank = task.text.trim().is_empty() && images.is_empty() && documents.is_empty();
        let message = (!is_blank)
            .then(|| checked_message(task.text.clone(), Some(images), Some(documents)))
            .transpose()?;
        let status = workspaces.status(&workspace).await?;
        if let Some(message) = &message {
            self.tasks.title(&workspace, message).await?;
        } else if status.landable == status.base {
            return Err(Error::invalid(format!("{} has no changes to check.", workspace.name))
                .hint("Say what to build."));
        }
        let busy = || {
            Error::new(ErrorCode::Busy, format!("{} is still being worked on.", workspace.name))
                .hint("Wait for it to finish, or stop it.")
        };
        let _starting = (self.starting.lock().await, core.lifetime.defer_quit());
        if self.states.hold_on_task(&workspace.id).await?.is_some_and(|hold| hold.is_at_work()) {
            return Err(busy());
        }
        let mut chat = chats.get(&chats.addressee(&workspace, task.chat.clone()).await?).await?;
        if chat.owes_merge {
            return Err(Error::invalid("This is a subagent's part of another task.")
                .hint("Put that task on autopilot."));
        }
        let environment = initiator.environment(core).await;
        let chosen = chat.autopilot.as_ref().and_then(|it| it.model.clone()).or(chat.model.clone());
        let (mut state, mut settings) =
            self.prepare(&workspace, task, chosen, &environment).await?;
        let role = if is_blank { DEVELOPER } else { PLANNER };
        let model = self.model_as(role, &state, &workspace, &environment).await?;
        // A chat with a role of the person's choosing keeps it.
        if chat.read_only
            || chat.autopilot.is_none() && chat.role.as_deref().is_some_and(|it| it != DEVELOPER)
        {
            chat = chats
                .get(&chats.create(&workspace.id, NewChat::default(), Default::default()).await?.id)
                .await?;
        }
        settings.max_cost =
            settings.max_cost.or(chat.max_cost).or(Some(chat.spent.cost + DEFAULT_CAP));
        chats
            .configure(
                &chat.id,
                ChatSettings { model: state.model.clone(), ..settings },
                &environment,
            )
            .await?;
        state.stage = if is_blank { Stage::Checking } else { Stage::Planning };
        state.planned_from = chats.log(&chat.id).await?.last().map_or(0, |last| last.seq + 1);

        let (lock, id) = (self.lock(&chat.id).await, chat.id.clone());
        let title = (is_blank && chat.title.is_empty()).then(|| workspace.title.clone());
        let taken = chats.change_if_idle(&chat, move |db| {
            title.map_or(Ok(()), |title| db.rename_chat(&id, &title))?;
            db.configure_chat(&id, Some(&model), None)?;
            db.set_role(&id, Some(role))?;
            db.heed_chat(&id)?;
            db.save_autopilot(&id, Some(&state), None)
        });
        if !taken.await? {
            return Err(busy());
        }
        drop(lock);
        let started = StartedTask { workspace, chat: chat.id };
        self.check_base(&started, environment);
        match message {
            Some(message) => {
                chats.send(&started.chat, message, Delivery::FollowUp, initiator).await?;
            }
            None => self.resume(&started.chat, initiator).await?,
        }
        Ok(started)
    }

    /// The state that an autopilot begins with, and its chat's settings. It proves that each stage
    /// has a model.
    async fn prepare(
        &self,
        workspace: &Workspace,
        task: StartAutopilot,
        chosen: Option<String>,
        environment: &Environment,
    ) -> Result<(Autopilot, ChatSettings)> {
        let (settings, max_rounds) =
            (task.settings.unwrap_or_default(), task.rounds.unwrap_or(DEFAULT_ROUNDS));
        if max_rounds > MAX_ROUNDS {
            return Err(Error::invalid(format!("Autopilot cannot go {max_rounds} rounds."))
                .hint(format!("Give it 0 to {MAX_ROUNDS}.")));
        } else if settings.read_only == Some(true) {
            return Err(Error::invalid("A read-only task has nothing to build.")
                .hint("Turn read-only off, or start an ordinary task."));
        }
        let chosen = settings.model.clone().or(chosen);
        let state = Autopilot {
            stage: Stage::Planning,
            since: now(),
            round: 0,
            max_rounds,
            halt: None,
            model: Some(self.services.models.engine_id(chosen.as_deref(), environment).await?),
            models: task.models.unwrap_or_default(),
            steps: Vec::new(),
            built: 0,
            planned_from: 0,
            base_failure: None,
            fixes_base: false,
        };
        for role in [PLANNER, DEVELOPER, REVIEWER] {
            self.model_as(role, &state, workspace, environment).await?;
        }
        Ok((state, settings))
    }

    /// The model for the stage of one role: the stage's own, the role's, or the one that the person
    /// chose last.
    async fn model_as(
        &self,
        name: &str,
        state: &Autopilot,
        workspace: &Workspace,
        environment: &Environment,
    ) -> Result<String> {
        let Services { settings, models, chats, .. } = &*self.services;
        let (role, builds) = (settings.role(workspace, name).await?, name == DEVELOPER);
        let own = match name {
            PLANNER => &state.models.plan,
            DEVELOPER => &state.models.build,
            _ => &state.models.review,
        };
        let model = match own {
            Some(own) => Some(own.clone()),
            None => chats.model_for(&role, !builds, state.model.as_deref(), environment).await,
        };
        match builds {
            true => models.engine_id(model.as_deref(), environment).await,
            false => Ok(models.model(model.as_deref(), environment).await?.info().id.clone()),
        }
    }

    /// Finds out in the background what already fails on the base.
    fn check_base(self: &Arc<Self>, task: &StartedTask, environment: Environment) {
        let (autopilots, StartedTask { workspace, chat }) = (self.clone(), task.clone());
        self.services.core.lifetime.spawn(async move {
            let noted = async {
                let failure =
                    base::failure(&autopilots.services, &workspace, environment, true).await?;
                let Some(mut run) = autopilots.run(&chat).await?.filter(|_| failure.is_some())
                else {
                    return Ok(());
                };
                run.state.base_failure = failure;
                run.save(None).await
            };
            if let Err(cause) = noted.await {
                tracing::debug!(%cause, "could not check a task's base");
            }
        });
    }

    /// Approves the plan, which starts the build.
    pub(crate) async fn approve(
        self: &Arc<Self>,
        approval: ApprovePlan,
        initiator: Initiator,
    ) -> Result<()> {
        let Services { core, workspaces, chats, .. } = &*self.services;
        let (id, _approving): (ChatId, _) = (approval.chat, core.lifetime.defer_quit());
        let edited = approval.steps.map(plan::checked_steps).transpose()?;
        let mut run = self.require_run(&id).await?;
        let no_plan = || {
            Error::new(ErrorCode::Busy, "No plan is waiting for approval.")
                .hint("Wait until the planner has finished one.")
        };
        if run.state.stage != Stage::Approval
            || run.chat.digest.answer_outcome != Some(Outcome::Succeeded)
        {
            return Err(no_plan());
        }
        let workspace = workspaces.stored(&run.chat.workspace).await?;
        let model = self
            .model_as(DEVELOPER, &run.state, &workspace, &initiator.environment(core).await)
            .await?;
        let (proposal, status) = (run.proposal().await?, workspaces.status(&workspace).await?);
        (run.state.steps, run.state.built) = (edited.unwrap_or_else(|| proposal.steps.clone()), 0);
        run.enter(Stage::Building);

        let (chat, state) = (id.clone(), run.state.clone());
        let approved = chats.change_if_idle(&run.chat, move |db| {
            let amendment = plan::amendment(&proposal.steps, &state.steps);
            db.set_approved_plan(&chat, &(proposal.text + &amendment))?;
            db.outdate_reviews(&workspace.id)?;
            let (base, title) = (status.base, workspace.title);
            let so_far =
                BuiltStep { number: 0, title, base: base.clone(), files: [base, status.landable] };
            db.add_built_step(&workspace.id, &so_far)?;
            db.configure_chat(&chat, Some(&model), None)?;
            db.set_role(&chat, Some(DEVELOPER))?;
            db.save_autopilot(&chat, Some(&state), Some(&plan::approval_notice(&state, &amendment)))
        });
        if !approved.await? {
            return Err(no_plan());
        }
        // Only one plan is built here, so its forks stop asking.
        for rival in chats.in_workspace(&run.chat.workspace).await? {
            if rival.id != id && rival.autopilot.is_some_and(|it| it.stage == Stage::Approval) {
                chats.dismiss(&rival.id).await?;
            }
        }
        run.handle(AutopilotEvent::Resume, &initiator.through(TurnOrigin::Autopilot)).await
    }
}
