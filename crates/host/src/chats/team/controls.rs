//! What the person, or a restart, does to an autopilot.

use std::sync::Arc;

use model::{Autopilot, ChatId, Error, ErrorCode, Halt, Outcome, Result, Stage, now};
use protocol::{Script, StartAutopilot, StartedTask};

use super::autopilot::{Cue, Flight};
use super::part::model_for;
use super::{DEVELOPER, PLANNER, REVIEWER, orders};
use crate::chats::live::Sender;
use crate::chats::methods::{check_cap, checked_message};
use crate::{Host, Session, Stay};

const ROUNDS: u32 = 3;
const MOST_ROUNDS: u32 = 10;
const DOLLARS: f64 = 5.0;

impl Session {
    pub(super) async fn take_off(&self, task: StartAutopilot) -> Result<StartedTask> {
        let (host, environment) = (&self.host, self.environment().await);
        let message = checked_message(task.text, task.images)?;
        let mut settings = task.settings.unwrap_or_default();
        // What can be refused is refused before a worktree is made in vain.
        check_cap(&settings)?;
        let most_rounds = task.rounds.unwrap_or(ROUNDS);
        if most_rounds > MOST_ROUNDS {
            return Err(Error::invalid(format!("Autopilot cannot go {most_rounds} rounds."))
                .hint(format!("Give it 0 to {MOST_ROUNDS}.")));
        } else if settings.read_only == Some(true) {
            return Err(Error::invalid("A read-only task has nothing to build.")
                .hint("Turn read-only off, or start an ordinary task."));
        }
        let project = self.project(task.project).await?;
        let folder = host.default_workspace(&project).await?;
        let (guidance, model) = (host.guidance(&folder).await?, settings.model.take());
        let model_of = |role, read_only| {
            guidance.role(role).map(|role| model_for(role, read_only, model.as_deref()))
        };
        host.engine_id(model_of(DEVELOPER, false)?.as_deref(), &environment).await?;
        host.model(model_of(REVIEWER, true)?.as_deref(), &environment).await?;
        settings.model = model_of(PLANNER, true)?;
        host.model(settings.model.as_deref(), &environment).await?;
        settings.max_cost.get_or_insert(DOLLARS);

        let name = self.task_title(&project, &message).await?;
        let workspace = self.set_up(host.create_workspace(&project, &name, None).await?).await;
        let chat = host.create_chat(&workspace.id).await?.id;
        let (id, stage) = (chat.clone(), Stage::Planning);
        let state = Autopilot { stage, since: now(), round: 0, most_rounds, halt: None, model };
        host.db(move |db| {
            db.set_role(&id, Some(PLANNER)).and(db.save_autopilot(&id, Some(&state), None))
        })
        .await?;
        host.configure_chat(&chat, settings).await?;
        self.send(&chat, message, model::Delivery::FollowUp).await?;
        Ok(StartedTask { workspace, chat })
    }
}

impl Host {
    pub(super) async fn require_flight<'a>(
        self: &'a Arc<Self>,
        chat: &ChatId,
        sender: &'a Sender,
    ) -> Result<Flight<'a>> {
        self.flight(chat, sender).await?.ok_or_else(|| {
            Error::not_found("This chat is not on autopilot.").hint("Send it a message instead.")
        })
    }

    pub(super) async fn approve_plan(self: &Arc<Self>, id: &ChatId, sender: &Sender) -> Result<()> {
        let mut flight = self.require_flight(id, sender).await?;
        let planned = flight.chat.digest.last_outcome == Some(Outcome::Succeeded);
        if flight.state.stage != Stage::Approval || !planned || self.is_working(id) {
            return Err(Error::new(ErrorCode::Busy, "No plan is waiting for approval.")
                .hint("Wait until the planner has finished one."));
        }
        let role = self.role_in(&self.workspace_of(&flight.chat).await?, DEVELOPER).await?;
        let model = model_for(&role, false, flight.state.model.as_deref());
        let model = self.engine_id(model.as_deref(), &sender.environment).await?;
        let order = orders::to_build();
        flight.enter(Stage::Building);
        let (id, state) = (id.clone(), flight.state.clone());
        self.db(move |db| {
            db.configure_chat(&id, Some(&model), None, None)?;
            db.set_role(&id, Some(DEVELOPER))?;
            db.save_autopilot(&id, Some(&state), Some(&order))
        })
        .await?;
        flight.take(Cue::Resume).await
    }

    /// Does nothing to a chat that is not on autopilot.
    pub(in crate::chats) async fn pause_autopilot(
        self: &Arc<Self>,
        chat: &ChatId,
        sender: &Sender,
    ) -> Result<()> {
        let flight = self.flight(chat, sender).await?.filter(|it| it.state.is_under_way());
        let Some(mut flight) = flight else { return Ok(()) };
        flight.state.halt = Some(Halt::Paused);
        flight.save(None).await?;
        // A step that was under way may have started a turn.
        self.live_chat(chat).await?.stop();
        if flight.state.stage == Stage::Checking
            && let Some(check) = self.scripts.get(&flight.chat.workspace, Script::Check)
        {
            check.stop().await;
        }
        Ok(())
    }

    pub(in crate::chats) async fn end_autopilot(&self, chat: &ChatId) -> Result<()> {
        let live = self.live_chat(chat).await?;
        let _helm = live.helm.lock().await;
        let id = chat.clone();
        self.db(move |db| {
            // A planner cannot write, and nothing else would relieve it.
            let stage = db.chat(&id)?.autopilot.map(|it| it.stage);
            if matches!(stage, Some(Stage::Planning | Stage::Approval)) {
                db.set_role(&id, None)?;
            }
            db.save_autopilot(&id, None, None)
        })
        .await?;
        self.announce_standing(chat, &live.workspace).await;
        Ok(())
    }

    /// After the interrupted turns have their receipts. A host that was started for one command
    /// resumes nothing: that command did not ask to spend money.
    pub(crate) async fn recover_team(self: &Arc<Self>, stay: Stay) -> Result<()> {
        let chats = self.db(|db| db.chats(None)).await?;
        for child in chats.iter().filter(|chat| chat.owes_report) {
            self.queue_report(child).await?;
        }
        for chat in chats {
            let was_cut = |it: &Autopilot| it.is_under_way() || it.halt == Some(Halt::Interrupted);
            let (id, Some(mut state)) = (chat.id, chat.autopilot.filter(was_cut)) else { continue };
            if stay == Stay::WhileNeeded {
                state.halt = Some(Halt::Interrupted);
                self.db(move |db| db.save_autopilot(&id, Some(&state), None)).await?;
                continue;
            }
            self.follow_up(|host| async move {
                let sender = Sender { environment: host.environment().await, unattended: false };
                host.cue(&id, Cue::Resume, &sender).await
            });
        }
        Ok(())
    }
}
