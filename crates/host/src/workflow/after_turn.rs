//! What follows when a chat falls idle: a child's report, autopilot's next step, or the check.

use std::sync::Arc;

use model::{ChatNotice, Logged, Outcome, Result, Script, TurnOrigin};
use protocol::JobState;
use store::Chat;

use super::Services;
use super::autopilot::Autopilots;
use super::subagents::Subagents;
use crate::chat::TurnEnded;
use crate::checks::failure_notice;

pub(super) struct AfterTurn {
    services: Arc<Services>,
    subagents: Arc<Subagents>,
    autopilots: Arc<Autopilots>,
}

impl AfterTurn {
    pub(super) fn new(
        services: &Arc<Services>,
        subagents: &Arc<Subagents>,
        autopilots: &Arc<Autopilots>,
    ) -> Arc<Self> {
        let (subagents, autopilots) = (subagents.clone(), autopilots.clone());
        let after_turn = Arc::new(Self { services: services.clone(), subagents, autopilots });
        services.chats.turn_ended.subscribe(&after_turn, async |after_turn, ended| {
            if let Err(cause) = after_turn.follow_up(ended).await {
                tracing::warn!(%cause, "could not follow up a turn");
            }
        });
        after_turn
    }

    async fn follow_up(&self, ended: TurnEnded) -> Result<()> {
        let chat = self.services.chats.get(&ended.chat).await?;
        if chat.owes_report {
            self.subagents.report_back(&chat).await?;
        }
        let has_succeeded = chat.digest.answer_outcome == Some(Outcome::Succeeded);
        if ended.answered && has_succeeded {
            self.services.chats.dismiss_failed_reviews(&chat.id).await?;
        }
        self.autopilots.on_turn_ended(&chat, &ended).await?;
        // Autopilot runs the check itself.
        let is_on_autopilot = chat.autopilot.as_ref().is_some_and(|it| !it.is_over());
        if ended.changed_files && has_succeeded && !chat.is_nested() && !is_on_autopilot {
            self.check(&chat, &ended).await?;
        }
        Ok(())
    }

    /// Checks a turn's work, and sends a failure to its agent, if the person chose those.
    async fn check(&self, chat: &Chat, ended: &TurnEnded) -> Result<()> {
        let Services { core, settings, chats, checks, .. } = &*self.services;
        let id = chat.workspace.clone();
        let (workspace, choice) = core
            .db(move |db| {
                let workspace = db.workspace(&id)?.0;
                let mut choice = db.after_turn(&workspace.project)?;
                // Attempts are compared by their checks.
                if !choice.check && !db.attempts(&id)?.is_empty() {
                    (choice.check, choice.fix_rounds) = (true, 0);
                }
                Ok((workspace, choice))
            })
            .await?;
        if !choice.check {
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
