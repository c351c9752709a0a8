//! Roles, subagents, reviews by an agent, and autopilot.

mod autopilot;
mod children;
mod controls;
mod logs;
mod methods;
mod orders;
mod part;
mod subagent;

use std::sync::Arc;

use model::{ChatId, Entry, Logged, Receipt, Result};

use super::live::{LiveChat, Sender};
use crate::Host;
use autopilot::Cue;
pub(super) use part::Part;

const PLANNER: &str = "planner";
const DEVELOPER: &str = "developer";
const REVIEWER: &str = "reviewer";

impl Host {
    /// What follows when a chat comes to rest.
    pub(super) fn after_turn(self: &Arc<Self>, live: &LiveChat, sender: &Sender) {
        let (chat, sender) = (live.id.clone(), sender.clone());
        self.follow_up(|host| async move {
            let chat = host.chat(&chat).await?;
            if chat.owes_report {
                host.hand_in(&chat).await?;
            }
            let flown =
                host.chat(chat.parent_or_self()).await?.autopilot.is_some_and(|it| !it.is_over());
            if flown {
                let cue = Cue::Rested(chat.id.clone());
                host.cue(chat.parent_or_self(), cue, &sender).await?;
            }
            let succeeded = chat.digest.last_outcome == Some(model::Outcome::Succeeded);
            // Autopilot runs the check itself.
            if succeeded && !chat.is_nested() && !(flown && chat.parent.is_none()) {
                host.check_after_turn(&chat.id, sender.environment);
            }
            Ok(())
        });
    }

    /// Work that nobody waits for. It keeps the host alive, and quitting waits for it.
    fn follow_up<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (work, hold) = (work(self.clone()), self.lifetime.hold());
        self.lifetime.tasks.spawn(async move {
            if let Err(cause) = work.await {
                tracing::warn!(%cause, "could not follow up a turn");
            }
            drop(hold);
        });
    }

    pub(super) async fn children(&self, parent: &ChatId) -> Result<Vec<store::Chat>> {
        let parent = parent.clone();
        self.db(move |db| db.children(&parent)).await
    }

    fn is_working(&self, chat: &ChatId) -> bool {
        self.chats.state(chat).is_some()
    }
}

fn last_receipt(log: &[Logged]) -> Option<&Receipt> {
    log.iter().rev().find_map(|logged| match &logged.entry {
        Entry::Receipt(receipt) => Some(&**receipt),
        _ => None,
    })
}

/// The last thing that the agent said.
pub(crate) fn last_words(log: &[Logged]) -> Option<String> {
    log.iter().rev().find_map(|logged| match &logged.entry {
        Entry::Reply(reply) => Some(reply.text()).filter(|text| !text.trim().is_empty()),
        _ => None,
    })
}
