//! What the host holds in memory for a chat that has been used since it started.

use std::collections::HashMap;
use std::sync::Arc;

use model::{ChatId, Delivery, Entry, Logged, Outcome, Result, UserMessage, WorkspaceId};
use parking_lot::Mutex;
use process::Environment;
use protocol::{ChatState, Event, Question, Queued, Topic, TopicState};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::draft::Drafting;
use super::transcript;
use super::turn::Errand;
use crate::{Host, blocking};

#[derive(Default)]
pub(crate) struct LiveChats(Mutex<HashMap<ChatId, Arc<LiveChat>>>);

pub(super) struct LiveChat {
    pub(super) id: ChatId,
    pub(super) workspace: WorkspaceId,
    /// Held while a turn starts or ends, so that a message is queued only for a turn that will
    /// still look at the queue.
    pub(super) gate: tokio::sync::Mutex<()>,
    pub(super) running: watch::Sender<Option<Running>>,
    /// Who sent the latest message; a turn that a job's end starts works for them too.
    pub(super) sender: Mutex<Option<Sender>>,
    pub(super) draft: Drafting,
    /// A subagent in its parent's workspace: it borrows the parent's lease, or needs none.
    pub(super) guest: bool,
    /// Held while its autopilot takes a step, and while its reviewer starts.
    pub(super) helm: Arc<tokio::sync::Mutex<()>>,
}

pub(super) struct Running {
    pub(super) stop: CancellationToken,
    pub(super) state: ChatState,
    pub(super) asking: Option<(Question, oneshot::Sender<String>)>,
}

#[derive(Clone)]
pub(super) struct Sender {
    pub(super) environment: Environment,
    pub(super) unattended: bool,
}

impl LiveChats {
    /// None at rest.
    pub(crate) fn state(&self, chat: &ChatId) -> Option<ChatState> {
        let live = self.get(chat)?;
        let running = live.running.borrow();
        running.as_ref().map(|running| match &running.asking {
            Some((question, _)) => ChatState::Asking { question: question.clone() },
            None => running.state.clone(),
        })
    }

    pub(crate) fn running(&self) -> usize {
        let all: Vec<_> = self.0.lock().values().cloned().collect();
        all.iter().filter(|live| live.running.borrow().is_some()).count()
    }

    /// Stops the turns of a workspace's chats, and waits for their receipts.
    pub(crate) async fn stop_in(&self, workspace: &WorkspaceId) {
        let all: Vec<_> =
            self.0.lock().values().filter(|it| it.workspace == *workspace).cloned().collect();
        all.iter().for_each(|live| live.stop());
        futures::future::join_all(all.iter().map(|live| live.rested())).await;
    }

    pub(super) fn get(&self, chat: &ChatId) -> Option<Arc<LiveChat>> {
        self.0.lock().get(chat).cloned()
    }

    pub(super) fn forget(&self, chat: &ChatId) {
        self.0.lock().remove(chat);
    }
}

impl LiveChat {
    pub(super) fn is_running(&self) -> bool {
        self.running.borrow().is_some()
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut Running)) {
        self.running.send_modify(|running| running.iter_mut().next().map_or((), change));
    }

    pub(super) fn stop(&self) {
        self.update(|running| running.stop.cancel());
    }

    pub(super) async fn rested(&self) {
        self.running.subscribe().wait_for(Option::is_none).await.ok();
    }
}

impl Host {
    pub(crate) async fn chat(&self, id: &ChatId) -> Result<store::Chat> {
        let id = id.clone();
        self.db(move |db| db.chat(&id)).await
    }

    pub(crate) async fn log(&self, id: &ChatId) -> Result<Vec<Logged>> {
        let id = id.clone();
        self.db(move |db| db.log(&id)).await
    }

    pub(super) async fn live_chat(&self, id: &ChatId) -> Result<Arc<LiveChat>> {
        let chat = self.chat(id).await?;
        let fresh = || LiveChat {
            id: id.clone(),
            guest: chat.tie().is_some_and(model::Tie::is_guest),
            helm: Default::default(),
            workspace: chat.workspace,
            gate: Default::default(),
            running: Default::default(),
            sender: Default::default(),
            draft: Default::default(),
        };
        Ok(self.chats.0.lock().entry(id.clone()).or_insert_with(|| Arc::new(fresh())).clone())
    }

    pub(crate) async fn chat_topic(&self, id: &ChatId) -> Result<TopicState> {
        self.chat(id).await?;
        let draft = self.chats.get(id).map(|live| live.draft.shown()).unwrap_or_default();
        let queued = self.queued(id).await?;
        let log = self.log(id).await?;
        let items = blocking(move || Ok(log.iter().filter_map(transcript::item).collect())).await?;
        Ok(TopicState::Chat { items, draft, queued })
    }

    /// Commits an entry without telling anyone yet.
    pub(super) async fn commit(&self, chat: &ChatId, entry: Entry) -> Result<Logged> {
        let chat = chat.clone();
        self.db(move |db| db.append(&chat, entry)).await
    }

    pub(super) async fn announce_entry(&self, live: &LiveChat, logged: &Logged) -> Result<()> {
        if matches!(logged.entry, Entry::Reply(_) | Entry::Receipt(_)) {
            live.draft.clear();
        }
        let chat = live.id.clone();
        if self.bus.is_heard(&Topic::Chat { chat: chat.clone() }) {
            let item = if transcript::holds_markdown(&logged.entry) {
                let logged = logged.clone();
                blocking(move || Ok(transcript::item(&logged))).await?
            } else {
                transcript::item(logged)
            };
            if let Some(item) = item {
                self.bus.publish(Event::Item { chat, item });
            }
        }
        Ok(())
    }

    async fn queued(&self, chat: &ChatId) -> Result<Vec<Queued>> {
        let chat = chat.clone();
        let queued = self.db(move |db| db.queued(&chat)).await?;
        Ok(queued.into_iter().filter_map(transcript::queued).collect())
    }

    pub(super) async fn announce_queue(&self, chat: &ChatId) -> Result<()> {
        let _in_order = self.announcing.lock().await;
        let queued = self.queued(chat).await?;
        self.bus.publish(Event::Queued { chat: chat.clone(), queued });
        Ok(())
    }

    pub(super) async fn enqueue(
        &self,
        chat: &ChatId,
        delivery: Delivery,
        message: UserMessage,
    ) -> Result<()> {
        let id = chat.clone();
        self.db(move |db| db.enqueue(&id, delivery, &message)).await?;
        self.announce_queue(chat).await
    }

    /// Moves what is due from the queue to the log.
    pub(super) async fn deliver(&self, live: &LiveChat, follow_up: bool) -> Result<Vec<Logged>> {
        let chat = live.id.clone();
        let delivered = self.db(move |db| db.deliver(&chat, follow_up)).await?;
        for logged in &delivered {
            self.announce_entry(live, logged).await?;
        }
        if !delivered.is_empty() {
            self.announce_queue(&live.id).await?;
        }
        Ok(delivered)
    }

    /// Gives an agent news. It wakes if it rests, unless its last turn was stopped or failed:
    /// then the news waits for the person's next message.
    pub(crate) async fn notify_agent(self: &Arc<Self>, chat: &ChatId, text: String) -> Result<()> {
        let live = self.live_chat(chat).await?;
        let _gate = live.gate.lock().await;
        self.enqueue(chat, Delivery::Steer, UserMessage::from_signalbox(text)).await?;
        self.wake(&live).await
    }

    /// The caller holds the chat's gate, and has queued its news.
    pub(super) async fn wake(self: &Arc<Self>, live: &Arc<LiveChat>) -> Result<()> {
        let chat = self.chat(&live.id).await?;
        let halted = chat.autopilot.is_some_and(|autopilot| autopilot.halt.is_some());
        let willing =
            chat.digest.last_outcome == Some(Outcome::Succeeded) && !halted && !live.guest;
        let sender = live.sender.lock().clone();
        let wakes = willing && !live.is_running() && !self.lifetime.ending.is_cancelled();
        if let Some(sender) = sender.filter(|_| wakes) {
            self.start_turn(live, sender, Errand::Answer).await;
        }
        Ok(())
    }
}
