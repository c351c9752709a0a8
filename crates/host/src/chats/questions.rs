//! The agent asks; the turn waits for the person.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use model::{Error, Result};
use protocol::Question;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::live::LiveChat;
use crate::Host;

const ALLOW: &str = "Allow";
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

    async fn put(
        &self,
        text: &str,
        choices: Vec<String>,
        approval: bool,
        stop: &CancellationToken,
    ) -> Option<String> {
        if self.unattended {
            return None;
        }
        let _floor = self.floor.lock().await;
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let question = Question { id, text: text.to_owned(), choices, approval };
        let (reply, answer) = oneshot::channel();
        self.live.update(|running| running.asking = Some((question, reply)));
        self.host.announce_standing(&self.live.id, &self.live.workspace).await;
        let answer = stop.run_until_cancelled(answer).await;
        self.live.update(|running| running.asking = None);
        self.host.announce_standing(&self.live.id, &self.live.workspace).await;
        answer?.ok()
    }
}

#[async_trait::async_trait]
impl agent::Person for Asker {
    async fn approve(&self, question: &str, stop: &CancellationToken) -> bool {
        let answer = self.put(question, vec![ALLOW.to_owned(), DENY.to_owned()], true, stop).await;
        answer.is_some_and(|answer| answer == ALLOW)
    }

    async fn ask(
        &self,
        question: &str,
        choices: Vec<String>,
        stop: &CancellationToken,
    ) -> Option<String> {
        self.put(question, choices, false, stop).await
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
