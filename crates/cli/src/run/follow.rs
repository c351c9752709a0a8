//! Follows a chat from the message that `run` sent until all that it set off has ended.

use std::collections::VecDeque;

use futures::FutureExt;
use futures::future::Fuse;
use model::{Author, ChatId, Error, Outcome, Receipt, Result, Seq, TurnKind};
use protocol::{
    Answer, AtEntry, ChatState, ChatSummary, Event, InChat, Item, Nothing, Question, SendMessage,
    Subscribe, Topic, TopicState, call,
};
use server::{Client, Notices};
use tokio::sync::mpsc;

use super::report::Reporter;
use crate::output;

pub(super) struct Follower {
    client: Client,
    notices: Notices,
    chat: ChatId,
    reporter: Reporter,
    /// The next item to take. Those before it are history, or were already taken.
    next: Seq,
    unread: VecDeque<Item>,
    /// The message, for as long as it waits behind a turn that someone else started.
    queued: Option<String>,
    /// Whether the message asks for a compaction, which may wait in the same way.
    compacts: bool,
    model: Option<String>,
    /// Whether its own turn has ended, so that what it reports is what followed.
    is_past_turn: bool,
    /// The open questions: the chat's own, and those of its subagents.
    questions: Vec<(ChatId, Question)>,
}

impl Follower {
    pub(super) fn new(client: Client, notices: Notices, chat: ChatId, json: bool) -> Self {
        let (reporter, unread) = (Reporter::new(json), VecDeque::new());
        Self {
            client,
            notices,
            chat,
            reporter,
            next: 0,
            unread,
            queued: None,
            compacts: false,
            model: None,
            is_past_turn: false,
            questions: Vec::new(),
        }
    }

    /// Makes it report nothing along the way.
    pub(super) fn quiet(mut self) -> Self {
        self.reporter.quiet = true;
        self
    }

    /// Sends the message, unless it is already the chat's first.
    pub(super) async fn begin(
        &mut self,
        unsent: Option<(String, Option<Vec<model::Document>>)>,
    ) -> Result<()> {
        self.subscribe().await?;
        let Some((text, documents)) = unsent else { return Ok(()) };
        self.unread.clear();
        let chat = self.chat.clone();
        let send =
            SendMessage { chat, text: text.clone(), images: None, documents, delivery: None };
        match self.client.call::<call::chat_send>(send).await?.seq {
            Some(seq) => self.next = seq,
            None if TurnKind::of(&text) != TurnKind::Answer => self.compacts = true,
            None => self.queued = Some(text),
        }
        Ok(())
    }

    pub(super) async fn warn_if_unpriced(&self) -> Result<()> {
        let models = self.client.call::<call::model_list>(Nothing {}).await?;
        let id = self.model.as_ref().or(models.default.as_ref());
        if !models.models.iter().any(|model| Some(&model.id) == id && model.price.is_some()) {
            crate::output::warn("This model's price is not known, so --max-cost may not stop it.");
        }
        Ok(())
    }

    async fn subscribe(&mut self) -> Result<()> {
        for topic in [Topic::Chat { chat: self.chat.clone() }, Topic::Overview] {
            match self.client.call::<call::subscribe>(Subscribe { topic }).await?.state {
                TopicState::Chat { items, .. } => {
                    items.into_iter().for_each(|item| self.take(item))
                }
                TopicState::Overview { chats, .. } => chats.into_iter().for_each(|it| self.see(it)),
                _ => {}
            }
        }
        Ok(())
    }

    fn take(&mut self, item: Item) {
        if item.seq() >= self.next {
            self.next = item.seq() + 1;
            self.unread.push_back(item);
        }
    }

    fn see(&mut self, summary: ChatSummary) {
        if summary.id == self.chat {
            self.reporter.awaited(&summary.awaited);
            self.model = summary.settings.model;
        } else if summary.parent.is_none_or(|parent| parent.chat != self.chat) {
            return;
        }
        let open = match summary.state {
            ChatState::Asking { question } => Some(question),
            _ => None,
        };
        // One that is on show keeps its place, since an answer goes to the first.
        self.questions.retain(|(chat, known)| *chat != summary.id || Some(known) == open.as_ref());
        if self.questions.iter().all(|(chat, _)| *chat != summary.id) {
            self.questions.extend(open.map(|question| (summary.id, question)));
        }
    }

    /// Follows the turn, and then its subagents and awaited jobs, to one receipt for all. `quit`
    /// stops them, and the receipt then comes as usual.
    pub(super) async fn until_receipt(mut self, quit: impl Future<Output = ()>) -> Result<Receipt> {
        let mut quit = Box::pin(quit.fuse());
        let (mut typed, client) = (None, self.client.clone());
        let mut total = std::pin::pin!(Fuse::terminated());
        loop {
            if let Some((seq, receipt)) = self.report_unread() {
                if !self.is_own(&receipt) || receipt.outcome == Outcome::Interrupted {
                    return Ok(receipt);
                }
                self.is_past_turn = true;
                total.set(
                    client
                        .call::<call::task_await>(AtEntry { chat: self.chat.clone(), seq })
                        .fuse(),
                );
                continue;
            }
            let asked = self.questions.first().is_some_and(|(_, it)| self.reporter.question(it));
            tokio::select! {
                // What the host has told goes before its answer.
                biased;
                () = &mut quit => {
                    self.client.call::<call::chat_stop>(InChat { chat: self.chat.clone() }).await?;
                }
                notice = self.notices.next() => self.hear(notice?.event).await?,
                Some(line) = async { typed.get_or_insert_with(typed_lines).recv().await }, if asked => {
                    self.answer(line.trim()).await;
                }
                total = &mut total => return total,
            }
        }
    }

    /// Reports what has come, up to the receipt that ends its own turn.
    fn report_unread(&mut self) -> Option<(Seq, Receipt)> {
        while let Some(item) = self.unread.pop_front() {
            match item {
                Item::Receipt { .. } if self.is_past_turn => {}
                // The rest is somebody else's work.
                Item::User { author: Author::Person, .. } if self.is_past_turn => {
                    self.reporter.quiet = true;
                }
                // A turn that does not succeed delivers nothing from the queue.
                Item::Receipt { seq, receipt }
                    if self.is_own(&receipt) || receipt.outcome != Outcome::Succeeded =>
                {
                    return Some((seq, *receipt));
                }
                Item::User { ref text, .. } if self.queued.as_ref() == Some(text) => {
                    self.queued = None;
                    self.reporter.item(&item);
                }
                _ if self.queued.is_some() => {}
                _ => self.reporter.item(&item),
            }
        }
        None
    }

    fn is_own(&self, receipt: &Receipt) -> bool {
        self.queued.is_none() && self.compacts == (receipt.turn != TurnKind::Answer)
    }

    async fn hear(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Reset => self.subscribe().await?,
            Event::Item { item, .. } => self.take(item),
            Event::Chat { summary } => self.see(summary),
            Event::Draft { activity: Some(activity), .. } => self.reporter.activity(&activity),
            Event::McpFailed { name, why } => {
                crate::output::warn(format_args!("The MCP server {name} could not start. {why}"));
            }
            Event::ChatDeleted { chat } if chat == self.chat => {
                return Err(Error::not_found("The chat was deleted.").hint("Run it again."));
            }
            _ => {}
        }
        Ok(())
    }

    async fn answer(&mut self, typed: &str) {
        let Some((chat, question)) = self.questions.first() else { return };
        let number = typed.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let chosen = number.and_then(|index| question.choices.get(index));
        let text = Some(chosen.map_or(typed, String::as_str).to_owned());
        let decision = number.and_then(|index| question.decisions.get(index)).copied();
        let answer = Answer {
            chat: chat.clone(),
            question: question.id,
            text,
            images: None,
            documents: None,
            decision,
        };
        if let Err(refusal) = self.client.call::<call::chat_answer>(answer).await {
            output::complain(&refusal);
        }
    }
}

/// The lines typed on standard input. A plain thread reads them, because the runtime would wait at
/// exit for a read that cannot be cancelled.
fn typed_lines() -> mpsc::Receiver<String> {
    let (lines, typed) = mpsc::channel(1);
    std::thread::spawn(move || {
        std::io::stdin()
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| lines.blocking_send(line))
    });
    typed
}
