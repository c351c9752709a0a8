//! A child's life: its start, its report and its end.

use std::sync::Arc;

use model::{
    ChatId, Entry, Error, Logged, Outcome, Parentage, Result, Tie, UserMessage, Workspace,
};
use store::Chat;

use super::part::model_for;
use super::{REVIEWER, last_receipt, last_words};
use crate::Host;
use crate::chats::live::{LiveChat, Sender};
use crate::chats::methods::title_of;
use crate::chats::turn::Errand;

const MOST_REPORT_BYTES: usize = 20_000;
const MOST_NAMED_FILES: usize = 50;

impl Host {
    pub(super) async fn start_child(
        self: &Arc<Self>,
        workspace: &Workspace,
        parentage: Parentage,
        (role, model): (&str, String),
        brief: UserMessage,
        sender: &Sender,
    ) -> Result<Chat> {
        let (workspace, role) = (workspace.id.clone(), role.to_owned());
        let child = self.db(move |db| {
            let effort = db.chat(&parentage.chat)?.effort;
            let child = db.create_child(&workspace, &parentage, &role, &title_of(&brief.text))?;
            db.configure_chat(&child.id, Some(&model), effort, None)?;
            db.append(&child.id, Entry::User(brief))?;
            Ok(child)
        });
        let child = child.await?;
        self.start_if_resting(&child.id, sender).await.map(|()| child)
    }

    pub(super) async fn start_reviewer(
        self: &Arc<Self>,
        author: &Chat,
        sender: &Sender,
    ) -> Result<Chat> {
        let workspace = self.workspace_of(author).await?;
        let role = self.role_in(&workspace, REVIEWER).await?;
        let chosen = author.autopilot.as_ref().and_then(|it| it.model.as_deref());
        let model = model_for(&role, true, chosen.or(author.model.as_deref()));
        let model = self.model(model.as_deref(), &sender.environment).await?.info().id.clone();
        let brief = self.order_to_review(author, &workspace).await?;
        let parentage = Parentage { chat: author.id.clone(), tie: Tie::Review, call: None };
        self.start_child(&workspace, parentage, (REVIEWER, model), brief, sender).await
    }

    pub(super) async fn start_if_resting(
        self: &Arc<Self>,
        chat: &ChatId,
        sender: &Sender,
    ) -> Result<()> {
        let live = self.live_chat(chat).await?;
        let _gate = live.gate.lock().await;
        if !live.is_running() {
            self.deliver(&live, true).await?;
            self.start_turn(&live, sender.clone(), Errand::Answer).await;
        }
        Ok(())
    }

    /// Tells a parent how its child in the background ended. A child that was stopped wakes nobody.
    pub(super) async fn hand_in(self: &Arc<Self>, child: &Chat) -> Result<()> {
        if self.queue_report(child).await? && child.digest.last_outcome != Some(Outcome::Aborted) {
            let parent = self.live_chat(child.parent_or_self()).await?;
            let present = self.sighted(&parent.workspace).await?.is_present();
            let _gate = parent.gate.lock().await;
            // A turn that was running may have taken the report already.
            let id = parent.id.clone();
            if present && !self.db(move |db| db.queued(&id)).await?.is_empty() {
                self.wake(&parent).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn queue_report(&self, child: &Chat) -> Result<bool> {
        let (role, title) = (child.role.as_deref().unwrap_or_default(), &child.title);
        let mut text = format!("The {role} subagent reports on: {title}\n\n");
        text += &report(&self.log(&child.id).await?);
        if !child.is_nested() {
            let Workspace { name, .. } = self.workspace_of(child).await?;
            text += &format!(
                "\n\nIts changes are in the workspace {name}, not in yours. The person reviews and \
                 lands them there."
            );
        }
        let id = child.id.clone();
        self.db(move |db| db.hand_in(&id, &UserMessage::from_signalbox(text))).await
    }

    pub(in crate::chats) async fn stop_children(&self, parent: &ChatId) -> Result<()> {
        let children = self.children(parent).await?;
        // Once one that worked apart has reported, its turns are the person's.
        let serving = children.iter().filter(|child| child.is_nested() || child.owes_report);
        serving.filter_map(|child| self.chats.get(&child.id)).for_each(|live| live.stop());
        Ok(())
    }
}

impl LiveChat {
    /// A guest has no lease of its own, so it runs only while it serves its parent's call.
    pub(in crate::chats) fn require_own_turns(&self) -> Result<()> {
        match self.guest {
            true => {
                Err(Error::invalid("This subagent has finished.")
                    .hint("Ask the chat that started it."))
            }
            false => Ok(()),
        }
    }
}

/// What a parent is told of a child's work.
pub(super) fn report(log: &[Logged]) -> String {
    let receipt = last_receipt(log);
    let mut parts = Vec::new();
    match receipt.map(|it| (it.outcome, &it.error)) {
        Some((Outcome::Succeeded, _)) => {}
        Some((Outcome::Failed, Some(error))) => parts.push(format!("It failed: {}", error.message)),
        Some((Outcome::Aborted, _)) => {
            parts.push("The person stopped it before it was done.".into())
        }
        _ => parts.push("It was interrupted before it was done.".to_owned()),
    }
    match last_words(log) {
        Some(words) if words.len() > MOST_REPORT_BYTES => {
            let start = &words[..words.floor_char_boundary(MOST_REPORT_BYTES)];
            parts.push(format!("{start}\n[The report is cut at {MOST_REPORT_BYTES} bytes.]"));
        }
        Some(words) => parts.push(words),
        None => parts.push("It left no report.".to_owned()),
    }
    if let Some(files) = receipt.map(|it| &it.files).filter(|files| !files.is_empty()) {
        let named: Vec<_> =
            files.iter().take(MOST_NAMED_FILES).map(|it| it.path.to_string()).collect();
        let more = if files.len() > named.len() { ", and more" } else { "" };
        parts.push(format!("It changed: {}{more}.", named.join(", ")));
    }
    parts.join("\n\n")
}
