//! The agent asks; the turn waits for the person.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use agent::{Allowance, Approval, Refusal};
use model::{Error, Result};
use protocol::Question;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::live::LiveChat;
use crate::Host;

const ALLOW: &str = "Allow";
const IN_CHAT: &str = "Allow in this chat";
const IN_PROJECT: &str = "Always allow in this project";
const DENY: &str = "Deny";

static NEXT_ID: AtomicU32 = AtomicU32::new(1);

pub(super) struct Asker {
    host: Arc<Host>,
    live: Arc<LiveChat>,
    unattended: bool,
    /// Calls that run side by side ask one at a time.
    floor: tokio::sync::Mutex<()>,
}

impl Asker {
    pub(super) fn new(host: Arc<Host>, live: Arc<LiveChat>, unattended: bool) -> Self {
        Self { host, live, unattended, floor: Default::default() }
    }

    /// Gives the question its id. The caller has the floor.
    async fn put(&self, question: Question, stop: &CancellationToken) -> Option<String> {
        let question = Question { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), ..question };
        let (reply, answer) = oneshot::channel();
        self.live.update(|running| running.asking = Some((question, reply)));
        self.host.announce_standing(&self.live.id, &self.live.workspace).await;
        let answer = stop.run_until_cancelled(answer).await;
        self.live.update(|running| running.asking = None);
        self.host.announce_standing(&self.live.id, &self.live.workspace).await;
        answer?.ok()
    }

    async fn stands(&self, allowance: &Allowance) -> bool {
        let (live, key) = (self.live.clone(), allowance.key.clone());
        let stands = self
            .host
            .db(move |db| db.permits(&db.workspace(&live.workspace)?.0.project, &live.id, &key));
        stands.await.unwrap_or(false)
    }

    async fn remember(&self, Allowance { key, label, .. }: Allowance, only_in_chat: bool) {
        let live = self.live.clone();
        let kept = self.host.db(move |db| {
            let project = db.workspace(&live.workspace)?.0.project;
            db.permit(&project, only_in_chat.then_some(&live.id), &key, &label)
        });
        if let Err(cause) = kept.await {
            tracing::warn!(%cause, "could not remember an approval, so it holds only once");
        }
    }
}

#[async_trait::async_trait]
impl agent::Person for Asker {
    async fn approve(&self, approval: Approval, stop: &CancellationToken) -> Result<(), Refusal> {
        let Approval { question: text, detail, standing } = approval;
        // Taken first, so that an answer to the call beside this one counts.
        let _floor = self.floor.lock().await;
        let choices: &[&str] = match &standing {
            Some(allowance) if self.stands(allowance).await => return Ok(()),
            _ if self.unattended => return Err(Refusal::NobodyToAsk),
            Some(Allowance { for_chat: true, .. }) => &[ALLOW, IN_CHAT, IN_PROJECT, DENY],
            Some(_) => &[ALLOW, IN_PROJECT, DENY],
            None => &[ALLOW, DENY],
        };
        let offered = choices.iter().map(|&choice| choice.to_owned()).collect();
        let question = Question { id: 0, text, detail, choices: offered, approval: true };
        let answer = self.put(question, stop).await.unwrap_or_default();
        if answer == DENY || !choices.contains(&answer.as_str()) {
            return Err(Refusal::Denied);
        }
        if let Some(allowance) = standing.filter(|_| answer != ALLOW) {
            self.remember(allowance, answer == IN_CHAT).await;
        }
        Ok(())
    }

    async fn ask(
        &self,
        question: &str,
        choices: Vec<String>,
        stop: &CancellationToken,
    ) -> Option<String> {
        if self.unattended {
            return None;
        }
        let _floor = self.floor.lock().await;
        let text = question.to_owned();
        self.put(Question { id: 0, text, detail: None, choices, approval: false }, stop).await
    }
}

impl LiveChat {
    pub(super) fn answer(&self, question: u32, text: String) -> Result<()> {
        let mut asked = None;
        self.update(|running| asked = running.asking.take_if(|(open, _)| open.id == question));
        asked.and_then(|(_, reply)| reply.send(text).ok()).ok_or_else(|| {
            Error::not_found("That question is no longer open.")
                .hint("Send your answer as a message.")
        })
    }
}
