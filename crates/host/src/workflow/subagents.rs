//! A child chat's life: its start, its report and its end.

use std::collections::BTreeSet;
use std::sync::Arc;

use model::{ChatId, ChatNotice, Logged, Outcome, Parentage, Result, TurnOrigin, UserMessage};
use protocol::ChatSettings;
use store::{Chat, NewChat};

use super::Services;
use super::tasks::{Place, TaskSpec, Tasks};
use crate::chat::{Initiator, last_words};

const MAX_REPORT_BYTES: usize = 20_000;
const MAX_NAMED_FILES: usize = 50;

pub(crate) struct Subagents {
    pub(super) services: Arc<Services>,
    tasks: Arc<Tasks>,
    /// Held from looking for a working reviewer until the new one works too.
    pub(super) starting_reviewer: tokio::sync::Mutex<()>,
}

/// What a child is started with.
pub(super) struct ChildSpec {
    pub(super) place: Place,
    pub(super) parentage: Parentage,
    pub(super) role: String,
    pub(super) model: String,
    pub(super) brief: UserMessage,
}

impl Subagents {
    pub(super) fn new(services: &Arc<Services>, tasks: &Arc<Tasks>) -> Arc<Self> {
        let (services, tasks) = (services.clone(), tasks.clone());
        Arc::new(Self { services, tasks, starting_reviewer: Default::default() })
    }

    pub(super) async fn start(&self, child: ChildSpec, initiator: Initiator) -> Result<Chat> {
        let (ChildSpec { place, parentage, role, model, brief }, chats) =
            (child, &self.services.chats);
        let effort = chats.get(&parentage.chat).await?.effort;
        let settings = ChatSettings { model: Some(model), effort, ..Default::default() };
        let chat = NewChat { role: Some(role), parent: Some(parentage), autopilot: None };
        let started =
            self.tasks.start(TaskSpec { place, message: brief, settings, chat }, initiator).await?;
        chats.get(&started.chat).await
    }

    /// Tells a parent how its child in the background ended. A child that was stopped wakes nobody.
    pub(super) async fn report_back(&self, child: &Chat) -> Result<()> {
        if self.queue_report(child).await? && child.digest.last_outcome != Some(Outcome::Aborted) {
            self.services.chats.wake(child.parent_or_self(), TurnOrigin::Subagent).await?;
        }
        Ok(())
    }

    /// Queues the reports that a dead host's children still owe.
    pub(super) async fn recover(&self) -> Result<()> {
        let chats = self.services.core.db(|db| db.chats(None)).await?;
        for child in chats.iter().filter(|chat| chat.owes_report) {
            self.queue_report(child).await?;
        }
        Ok(())
    }

    /// False if none was owed.
    async fn queue_report(&self, child: &Chat) -> Result<bool> {
        let Services { core, workspaces, chats, .. } = &*self.services;
        let (role, title) = (child.role.clone().unwrap_or_default(), child.title.clone());
        let mut text = format!("The {role} subagent reports on: {title}\n\n");
        text += &report(&chats.log(&child.id).await?);
        if !child.is_nested() {
            let name = workspaces.stored(&child.workspace).await?.name;
            text += &format!(
                "\n\nIts changes are in the workspace {name}, not in yours. The person reviews and \
                 lands them there."
            );
        }
        let (id, notice) = (
            child.id.clone(),
            UserMessage::notice(ChatNotice::SubagentReport { role, title }, text),
        );
        core.db(move |db| db.queue_report(&id, &notice)).await
    }

    /// Stops the children that work for a chat.
    pub(super) async fn stop_all(&self, parent: &ChatId) -> Result<()> {
        let chats = &self.services.chats;
        for child in chats.children(parent).await? {
            // Once one that worked apart has reported, its turns are the person's.
            if (child.is_nested() || child.owes_report) && chats.is_working(&child.id) {
                chats.stop(&child.id).await?;
            }
        }
        Ok(())
    }
}

/// What a parent is told of a child's work.
pub(super) fn report(log: &[Logged]) -> String {
    let receipt = log.iter().rev().find_map(Logged::receipt);
    let mut parts = Vec::new();
    match receipt.map(|it| (it.outcome, &it.error)) {
        Some((Outcome::Succeeded, _)) => {}
        Some((Outcome::Failed, Some(error))) => parts.push(format!("It failed: {}", error.message)),
        Some((Outcome::Aborted, _)) => {
            parts.push("The person stopped it before it was done.".into())
        }
        _ => parts.push("It was interrupted before it was done.".to_owned()),
    }
    // The person may have sent it follow-ups, each of which made a turn.
    let turns = log.split_inclusive(|logged| logged.receipt().is_some());
    match turns.filter_map(last_words).reduce(|all, next| format!("{all}\n\n{next}")) {
        Some(words) if words.len() > MAX_REPORT_BYTES => {
            let start = &words[..words.floor_char_boundary(MAX_REPORT_BYTES)];
            parts.push(format!("{start}\n[The report is cut at {MAX_REPORT_BYTES} bytes.]"));
        }
        Some(words) => parts.push(words),
        None => parts.push("It left no report.".to_owned()),
    }
    let files = log.iter().filter_map(Logged::receipt).flat_map(|it| &it.files);
    let files: BTreeSet<_> = files.map(|it| &it.path).collect();
    if !files.is_empty() {
        let named: Vec<_> = files.iter().take(MAX_NAMED_FILES).map(ToString::to_string).collect();
        let more = if files.len() > named.len() { ", and more" } else { "" };
        parts.push(format!("It changed: {}{more}.", named.join(", ")));
    }
    parts.join("\n\n")
}
