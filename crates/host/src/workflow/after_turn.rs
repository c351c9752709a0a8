//! What follows when a chat falls idle: a child's report or merge, a reminder of a verdict, or the check.

use std::sync::Arc;

use model::{ChatNotice, Logged, Outcome, Result, Script, SubagentMode, TurnOrigin};
use protocol::JobState;
use store::Chat;

use super::Services;
use super::state::TaskStates;
use super::subagents::Subagents;
use crate::chat::TurnEnded;
use crate::checks::failure_notice;

pub(super) struct AfterTurn {
    services: Arc<Services>,
    states: Arc<TaskStates>,
    subagents: Arc<Subagents>,
}

impl AfterTurn {
    pub(super) fn new(
        services: &Arc<Services>,
        states: &Arc<TaskStates>,
        subagents: &Arc<Subagents>,
    ) -> Arc<Self> {
        let (states, subagents) = (states.clone(), subagents.clone());
        let after_turn = Arc::new(Self { services: services.clone(), states, subagents });
        services.chats.turn_ended.subscribe(&after_turn, async |after_turn, ended| {
            if let Err(cause) = after_turn.follow_up(ended).await {
                tracing::warn!(%cause, "could not follow up a turn");
            }
        });
        after_turn
    }

    async fn follow_up(&self, ended: TurnEnded) -> Result<()> {
        let chats = &self.services.chats;
        let chat = chats.get(&ended.chat).await?;
        let has_succeeded = chat.digest.answer_outcome == Some(Outcome::Succeeded);
        if ended.answered && has_succeeded {
            chats.dismiss_failed_reviews(&chat.id).await?;
        }
        // The turn that is running, or that a job's end will start, has a follow-up of its own.
        if chats.is_working(&chat.id) || self.keep_waiting(&chat).await? {
            return Ok(());
        }
        if chat.owes_merge && has_succeeded {
            return self.subagents.merge_back(&chat, &ended.initiator).await;
        } else if chat.owes_report {
            self.subagents.report_back(&chat, &ended.initiator).await?;
        } else if chat.mode() == Some(SubagentMode::Review) && ended.answered {
            self.subagents.remind_of_verdict(&chat).await?;
        }
        // Autopilot runs the check itself, and a writer's changes are checked with its parent's.
        let is_on_autopilot = chat.autopilot.as_ref().is_some_and(|it| !it.is_over());
        let is_whole = !chat.is_nested() && !is_on_autopilot && has_succeeded;
        if is_whole
            && ended.may_have_written()
            && !chats.children(&chat.id).await?.iter().any(Chat::is_awaited_writer)
        {
            self.check(&chat, &ended).await?;
        }
        Ok(())
    }

    /// Whether a chat waits for a job. That is then on record, and keeps the host alive.
    async fn keep_waiting(&self, chat: &Chat) -> Result<bool> {
        let Services { core, chats, .. } = &*self.services;
        let (id, is_waiting) = (chat.id.clone(), !chats.awaited_jobs(chat).is_empty());
        core.db(move |db| db.set_awaits_job(&id, is_waiting)).await?;
        if is_waiting {
            let (states, id) = (self.states.clone(), chat.id.clone());
            core.lifetime.spawn_held("wait for a job", async move {
                states.until_rest(&id, |_| Ok(false)).await
            });
        }
        Ok(is_waiting)
    }

    /// Checks a turn's work, and sends a failure to its agent, if the person chose those.
    async fn check(&self, chat: &Chat, ended: &TurnEnded) -> Result<()> {
        let Services { core, settings, chats, checks, .. } = &*self.services;
        let id = chat.workspace.clone();
        let (workspace, files, choice) = core
            .db(move |db| {
                let (workspace, counts) = db.workspace(&id)?;
                let mut choice = db.after_turn(&workspace.project)?;
                // Attempts are compared by their checks.
                if !choice.check && !db.attempts(&id)?.is_empty() {
                    (choice.check, choice.fix_rounds) = (true, 0);
                }
                Ok((workspace, counts.files, choice))
            })
            .await?;
        if !choice.check || !workspace.may_run() || !ended.changed_files && files == 0 {
            return Ok(());
        }
        let check = settings.script(&workspace.project, Script::Check).await?;
        let Some(check) = check.filter(|check| check.trusted) else { return Ok(()) };
        let log = chats.log(&chat.id).await?;
        let environment = ended.initiator.environment(core).await;
        let run = checks.ensure_current(&workspace, &check, environment).await?.ended().await;
        let JobState::Exited { code } = run.state else { return Ok(()) };
        let round = rounds_so_far(&log) + 1;
        // If the chat has gone on meanwhile, that turn's end brings a check of its own.
        let has_gone_on =
            chats.is_working(&chat.id) || chats.log(&chat.id).await?.len() != log.len();
        if code == 0 || round > choice.fix_rounds || has_gone_on {
            return Ok(());
        }
        chats
            .notify(
                &chat.id,
                failure_notice(&run, code, round, choice.fix_rounds),
                TurnOrigin::Check,
            )
            .await
    }
}

/// How many failed checks the agent was sent since the person last spoke.
fn rounds_so_far(log: &[Logged]) -> u32 {
    let since = log.iter().rev().take_while(|logged| !logged.is_from_person());
    since.filter(|logged| matches!(logged.notice(), Some(ChatNotice::CheckFailed { .. }))).count()
        as u32
}
