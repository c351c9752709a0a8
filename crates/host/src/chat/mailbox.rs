//! The one way into a turn.
//!
//! A message is stored in the chat's mailbox first, and leaves it for the log in the order in which
//! it came; only one that steers a running turn passes the follow-ups. The mailbox's lock is fair,
//! and each method here takes it before it awaits anything else, so calls take effect in the order
//! in which they were made.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use model::{
    Author, ChatId, Delivery, Entry, Error, ErrorCode, Logged, Outcome, Result, ReviewRound,
    TurnKind, TurnOrigin, UserMessage,
};
use protocol::{Sent, Unsent};
use store::{Chat, Database, Delivered, Due};
use tokio::sync::OwnedMutexGuard;

use super::live::LiveChat;
use super::message::{subject_of, title_of};
use super::runner::{TurnPlan, TurnRunner};
use super::{Chats, Initiator, ReviewWithdrawn};
use crate::workspace::require_present;

/// The part of a mailbox that is never stored.
#[derive(Default)]
pub(super) struct MailboxState {
    /// Who sent each waiting message, by its id.
    senders: HashMap<i64, Initiator>,
    /// Who started the latest turn. News wakes the agent on their behalf.
    latest: Option<Initiator>,
    /// Who sent a message after Stop, while the stopped turn was still winding up.
    restart: Option<Initiator>,
}

/// A chat's mailbox, locked: no turn starts or ends while this lives.
pub(super) struct Mailbox {
    pub(super) live: Arc<LiveChat>,
    pub(super) chat: Chat,
    state: OwnedMutexGuard<MailboxState>,
}

impl Mailbox {
    /// Who started the latest turn since the host began.
    pub(super) fn latest(&self) -> Option<&Initiator> {
        self.state.latest.as_ref()
    }

    /// Fails for a subagent in its parent's workspace, which has no lease of its own and so runs
    /// only for its parent.
    fn require_may_start(&self, initiator: &Initiator) -> Result<()> {
        if self.chat.is_guest() && initiator.origin != TurnOrigin::Parent {
            return Err(
                Error::invalid("This subagent has finished.").hint("Ask the chat that started it.")
            );
        }
        Ok(())
    }
}

impl Chats {
    pub(super) async fn mailbox(&self, id: &ChatId) -> Result<Mailbox> {
        let live = self.live(id);
        let state = live.mailbox.clone().lock_owned().await;
        match self.get(id).await {
            Ok(chat) => Ok(Mailbox { live, chat, state }),
            Err(error) => {
                if error.code == ErrorCode::NotFound {
                    self.live.lock().remove(id);
                }
                Err(error)
            }
        }
    }

    /// Stores a message. If the chat is idle, a turn starts with it and all that waited before it.
    pub(crate) async fn send(
        self: &Arc<Self>,
        chat: &ChatId,
        message: UserMessage,
        delivery: Delivery,
        initiator: Initiator,
    ) -> Result<Sent> {
        let message =
            UserMessage { images: super::message::fit_images(message.images).await?, ..message };
        let mut mailbox = self.mailbox(chat).await?;
        let kind = if message.author == Author::Person {
            TurnKind::of(&message.text)
        } else {
            TurnKind::Answer
        };
        let message = match kind {
            TurnKind::Answer => {
                let workspace = self.workspaces.get(&mailbox.chat.workspace).await?;
                require_present(&workspace)?;
                self.expand_command(&workspace, message).await?
            }
            TurnKind::Compact { .. } => self.require_begun(chat).await.map(|()| message)?,
        };
        if !message.documents.is_empty() {
            let environment = initiator.environment(&self.core).await;
            self.require_room(mailbox.chat.model.as_deref(), &message, &environment).await?;
        }
        let is_stopping = mailbox.live.read(|turn| turn.stop.is_cancelled());
        if is_stopping != Some(false) {
            mailbox.require_may_start(&initiator)?;
            self.pin_model(&mailbox.chat, &initiator).await?;
        }
        let drafts = super::message::asks_for_spec_first(&message, &mailbox.chat)?;
        let delivery =
            if kind == TurnKind::Answer && !drafts { delivery } else { Delivery::FollowUp };
        let is_first = mailbox.chat.title.is_empty() && kind == TurnKind::Answer;
        let (id, title) = (chat.clone(), is_first.then(|| title_of(subject_of(&message))));
        let queued = self.core.db(move |db| {
            title.map_or(Ok(()), |title| db.rename_chat(&id, &title))?;
            if drafts {
                db.set_role(&id, Some(super::SPEC_WRITER))?;
            }
            db.enqueue(&id, delivery, &kind, &message)
        });
        let queued = queued.await?;
        mailbox.state.senders.insert(queued, initiator.clone());

        match is_stopping {
            None => {
                let delivered = self.start(&mut mailbox, Due::All, initiator).await?;
                let mut placed = delivered.ids.iter().zip(&delivered.entries);
                return Ok(Sent {
                    seq: placed.find(|(id, _)| **id == queued).map(|(_, logged)| logged.seq),
                });
            }
            Some(true) => mailbox.state.restart = Some(initiator),
            Some(false) if delivery == Delivery::Steer => {
                mailbox.live.update(|turn| turn.can_ask |= initiator.can_ask);
            }
            Some(false) => {}
        }
        self.announce_queue(chat).await?;
        Ok(Sent { seq: None })
    }

    /// Goes on with the turn that failed, was stopped or was interrupted, be that a compaction.
    pub(crate) async fn resume(
        self: &Arc<Self>,
        chat: &ChatId,
        initiator: Initiator,
    ) -> Result<()> {
        let mut mailbox = self.mailbox(chat).await?;
        if mailbox.live.is_running() {
            return Err(Error::new(ErrorCode::Busy, "The agent is still working.")
                .hint("Wait for it to finish, or stop it."));
        }
        self.require_begun(chat).await?;
        mailbox.require_may_start(&initiator)?;
        self.pin_model(&mailbox.chat, &initiator).await?;
        let digest = &mailbox.chat.digest;
        if digest.last_turn != TurnKind::Answer && digest.last_outcome != Some(Outcome::Succeeded) {
            let plan = TurnPlan { kind: digest.last_turn.clone(), initiator };
            self.launch(&mut mailbox, plan).await;
            return Ok(());
        }
        let has_finished = digest.answer_outcome == Some(Outcome::Succeeded);
        if has_finished && !mailbox.chat.has_news && self.ends_in_receipt(chat).await? {
            return Err(Error::invalid(
                "The last turn finished, so there is nothing to go on with.",
            )
            .hint("Send a message."));
        }
        self.start(&mut mailbox, Due::Steering, initiator).await.map(drop)
    }

    /// Starts an idle chat on what is next for it: an unfinished answer, or else what waits.
    pub(crate) async fn advance(
        self: &Arc<Self>,
        chat: &ChatId,
        initiator: Initiator,
    ) -> Result<()> {
        let mut mailbox = self.mailbox(chat).await?;
        if mailbox.live.is_running() {
            return Ok(());
        }
        if !self.has_mail(chat).await? {
            self.require_begun(chat).await?;
        }
        let due = match mailbox.chat.digest.answer_outcome {
            Some(Outcome::Succeeded) if !self.has_mail(chat).await? => return Ok(()),
            Some(Outcome::Succeeded) => Due::Next,
            _ => Due::Steering,
        };
        self.start(&mut mailbox, due, initiator).await.map(drop)
    }

    /// Gives an agent news, and wakes it as `wake` does.
    pub(crate) async fn notify(
        self: &Arc<Self>,
        chat: &ChatId,
        notice: UserMessage,
        origin: TurnOrigin,
    ) -> Result<()> {
        let mut mailbox = self.mailbox(chat).await?;
        self.leave_notice(chat, notice).await?;
        self.wake_with(&mut mailbox, origin).await
    }

    /// Gives an agent news that starts no turn.
    pub(crate) async fn leave_notice(&self, chat: &ChatId, notice: UserMessage) -> Result<()> {
        let id = chat.clone();
        let enqueue =
            move |db: &Database| db.enqueue(&id, Delivery::Steer, &TurnKind::Answer, &notice);
        self.core.db(enqueue).await.map(drop)
    }

    /// Starts an idle chat on news that waits for it, unless it was stopped, paused or has failed:
    /// then the news waits for the person. `source` is who the news was made for.
    pub(crate) async fn wake(self: &Arc<Self>, chat: &ChatId, source: &Initiator) -> Result<()> {
        let mut mailbox = self.mailbox(chat).await?;
        // A host that has just started spends no money unasked.
        if source.origin != TurnOrigin::Recovery {
            mailbox.state.latest.get_or_insert_with(|| source.clone());
        }
        self.wake_with(&mut mailbox, TurnOrigin::Subagent).await
    }

    /// Lets news wake a chat again after a stop, on `initiator`'s behalf.
    pub(crate) async fn release(&self, chat: &ChatId, initiator: &Initiator) -> Result<()> {
        let mut mailbox = self.mailbox(chat).await?;
        if !mailbox.live.is_running() {
            mailbox.live.is_stopped.store(false, Ordering::SeqCst);
            mailbox.state.latest = Some(initiator.clone());
        }
        Ok(())
    }

    async fn wake_with(self: &Arc<Self>, mailbox: &mut Mailbox, origin: TurnOrigin) -> Result<()> {
        let Mailbox { live, chat, state } = &*mailbox;
        let Some(initiator) = state.latest.as_ref().map(|latest| latest.through(origin)) else {
            return Ok(());
        };
        if live.is_running() || !self.is_listening(chat) || self.core.lifetime.ending.is_cancelled()
        {
            return Ok(());
        }
        // A turn that was running may have taken the news already.
        if self.has_mail(&chat.id).await?
            && self.workspaces.get(&chat.workspace).await?.is_present()
        {
            self.start(mailbox, Due::Next, initiator).await?;
        }
        Ok(())
    }

    /// Stops the running turn. Waiting messages stay, and no news starts another turn.
    pub(crate) async fn stop(&self, chat: &ChatId) -> Result<()> {
        let mut mailbox = self.mailbox(chat).await?;
        mailbox.state.restart = None;
        mailbox.live.stop();
        if !mailbox.live.is_running() {
            let id = chat.clone();
            self.core.db(move |db| db.set_awaits_job(&id, false)).await?;
            self.announce_state(chat).await;
        }
        Ok(())
    }

    /// Stops a chat until it is idle, and returns with its mailbox still locked.
    pub(super) async fn stop_and_wait(&self, live: &LiveChat) -> OwnedMutexGuard<MailboxState> {
        loop {
            let mut state = live.mailbox.clone().lock_owned().await;
            state.restart = None;
            live.stop();
            if !live.is_running() {
                return state;
            }
            drop(state);
            live.idle().await;
        }
    }

    /// Takes a waiting message back. Of a review only the note returns, and its comments are drafts again.
    pub(crate) async fn withdraw(&self, chat: &ChatId, queued: i64) -> Result<Unsent> {
        let (mut mailbox, id) = (self.mailbox(chat).await?, chat.clone());
        let message = self.core.db(move |db| db.withdraw(&id, queued)).await?.ok_or_else(|| {
            Error::not_found("That message is no longer waiting.")
                .hint("If the agent has it, send a correction.")
        })?;
        mailbox.state.senders.remove(&queued);
        self.announce_queue(chat).await?;
        let Some(ReviewRound { comments, note }) = message.review else {
            return Ok(Unsent {
                text: message.text,
                images: message.images,
                documents: message.documents,
            });
        };
        // A review that is being sent holds its own lock while it waits for this one.
        let workspace = mailbox.chat.workspace.clone();
        drop(mailbox);
        self.review_withdrawn.emit(ReviewWithdrawn { workspace, comments }).await;
        Ok(Unsent { text: note, images: message.images, documents: message.documents })
    }

    /// Whether anything waits in a chat's mailbox.
    pub(crate) async fn has_mail(&self, chat: &ChatId) -> Result<bool> {
        let chat = chat.clone();
        Ok(!self.core.db(move |db| db.queued(&chat)).await?.is_empty())
    }

    /// Which messages are due once a turn has ended, if any are.
    pub(super) async fn due_after(&self, mailbox: &Mailbox, goes_on: bool) -> Result<Option<Due>> {
        let restarts = mailbox.state.restart.is_some() && !self.core.lifetime.ending.is_cancelled();
        let due = if restarts { Some(Due::All) } else { goes_on.then_some(Due::Next) };
        Ok(if due.is_some() && self.has_mail(&mailbox.chat.id).await? { due } else { None })
    }

    /// Delivers the messages of the turn that follows one by `previous`, and says what it is to be.
    pub(super) async fn next_turn(
        &self,
        mailbox: &mut Mailbox,
        due: Due,
        previous: &Initiator,
    ) -> Result<TurnPlan> {
        let restart = mailbox.state.restart.take();
        let Delivered { turn: kind, ids, .. } = self.deliver(&mailbox.chat.id, due).await?;
        let sender = ids.iter().rev().find_map(|id| mailbox.state.senders.get(id).cloned());
        let initiator = restart.or(sender).unwrap_or_else(|| previous.clone());
        mailbox.state.latest = Some(initiator.clone());
        Ok(TurnPlan { kind, initiator })
    }

    /// Forgets who sent the messages that have been delivered, as the chat falls idle.
    pub(super) async fn forget_senders(&self, mailbox: &mut Mailbox) -> Result<()> {
        let chat = mailbox.chat.id.clone();
        mailbox.state.restart = None;
        if !mailbox.state.senders.is_empty() {
            let waiting = self.core.db(move |db| db.queued(&chat)).await?;
            mailbox.state.senders.retain(|id, _| waiting.iter().any(|queued| queued.id == *id));
        }
        Ok(())
    }

    /// Delivers what steers a running turn. Once that is stopped, they are left for the next.
    pub(super) async fn deliver_steering(&self, live: &LiveChat) -> Result<Vec<Logged>> {
        let _mailbox = live.mailbox.lock().await;
        if live.read(|turn| turn.stop.is_cancelled()) == Some(true) {
            return Ok(Vec::new());
        }
        Ok(self.deliver(&live.id, Due::Steering).await?.entries)
    }

    /// Changes a chat in the database, unless it has gone on since it was `seen`. False if it has.
    pub(crate) async fn change_if_idle(
        &self,
        seen: &Chat,
        change: impl FnOnce(&Database) -> Result<()> + Send + 'static,
    ) -> Result<bool> {
        let mailbox = self.mailbox(&seen.id).await?;
        if mailbox.live.is_running() || mailbox.chat.updated_at != seen.updated_at {
            return Ok(false);
        }
        self.core.db(change).await.map(|()| true)
    }

    /// Moves what is due from the mailbox to the log.
    async fn deliver(&self, chat: &ChatId, due: Due) -> Result<Delivered> {
        let id = chat.clone();
        let delivered = self.core.db(move |db| db.deliver(&id, due)).await?;
        for logged in &delivered.entries {
            self.announce_entry(chat, logged).await?;
        }
        if !delivered.ids.is_empty() {
            self.announce_queue(chat).await?;
        }
        Ok(delivered)
    }

    /// Starts a turn in an idle chat with what is `due`.
    async fn start(
        self: &Arc<Self>,
        mailbox: &mut Mailbox,
        due: Due,
        initiator: Initiator,
    ) -> Result<Delivered> {
        let has_news = self.add_history_notice(&mailbox.chat).await?;
        let delivered = self.deliver(&mailbox.chat.id, due).await?;
        if has_news && delivered.ids.is_empty() {
            self.append(&mailbox.chat.id, Entry::User(UserMessage::resume())).await?;
        }
        self.launch(mailbox, TurnPlan { kind: delivered.turn.clone(), initiator }).await;
        Ok(delivered)
    }

    async fn launch(self: &Arc<Self>, mailbox: &mut Mailbox, plan: TurnPlan) {
        mailbox.state.latest = Some(plan.initiator.clone());
        TurnRunner::spawn(self, mailbox, plan);
        self.announce_state(&mailbox.chat.id).await;
    }

    /// False for a fork that was cut in the middle of a turn.
    async fn ends_in_receipt(&self, chat: &ChatId) -> Result<bool> {
        Ok(self.log(chat).await?.last().is_some_and(|logged| logged.receipt().is_some()))
    }

    pub(crate) async fn has_begun(&self, chat: &ChatId) -> Result<bool> {
        let chat = chat.clone();
        match self.core.db(move |db| db.entry(&chat, 0)).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(false),
            found => found.map(|_| true),
        }
    }

    async fn require_begun(&self, chat: &ChatId) -> Result<()> {
        match self.has_begun(chat).await? {
            true => Ok(()),
            false => Err(Error::invalid("This chat has not begun.").hint("Send it a message.")),
        }
    }
}
