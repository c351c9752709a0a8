//! A landing's commit message, which the model that did the work can draft.

use std::time::Duration;

use agent::Prompts;
use model::{Charge, Error, ErrorCode, Message, Result, Stop, Workspace};
use process::Environment;
use protocol::DraftedMessage;
use providers::Request;

use super::Landings;
use crate::core::blocking;

const PATCH_BYTES: usize = 24_000;
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const TIMEOUT: Duration = Duration::from_secs(45);

impl Landings {
    /// A message from the model of the workspace's latest chat, or else the workspace's title.
    pub(crate) async fn draft_message(
        &self,
        workspace: Workspace,
        environment: &Environment,
    ) -> DraftedMessage {
        match self.ask_for_message(&workspace, environment).await {
            Ok(Some(message)) => DraftedMessage { message, problem: None },
            none => DraftedMessage { message: workspace.title, problem: none.err() },
        }
    }

    /// The model's message. None if no model has worked there, or it said nothing.
    async fn ask_for_message(
        &self,
        workspace: &Workspace,
        environment: &Environment,
    ) -> Result<Option<String>> {
        let id = workspace.id.clone();
        let chats = self.core.db(move |db| db.chats(Some(&id))).await?.into_iter();
        let begun = chats
            .filter(|it| !it.is_nested())
            .filter(|it| it.model.as_deref().is_some_and(|id| model::agent_name(id).is_none()));
        let Some(chat) = begun.max_by_key(|chat| chat.updated_at) else { return Ok(None) };
        self.models.check_caps(&chat.id).await?;
        let model = self.models.model(chat.model.as_deref(), environment).await?;

        let (status, open) = (
            self.workspaces.status(workspace).await?,
            self.workspaces.repository(&workspace.project).await?,
        );
        let (overrides, title) = (self.core.home.prompts_folder(), workspace.title.clone());
        let (system, text) = blocking(move || {
            let subjects = open.snapshots.subjects(&status)?;
            let patch = open.snapshots.patch(&status, PATCH_BYTES)?;
            let text = format!(
                "<task>\n{title}\n</task>\n<recent-subjects>\n{subjects}\n</recent-subjects>\n\
                 <diff>\n{patch}\n</diff>\nWrite the commit message now."
            );
            Ok((Prompts::commit(&overrides)?, text))
        })
        .await?;
        let request = Request {
            system: &system,
            tools: &[],
            messages: &[Message::User { text: &text, images: &[] }],
            effort: None,
            cache_key: workspace.id.as_str(),
        };
        let reply = tokio::time::timeout(TIMEOUT, model.reply(&request, &mut |_| {})).await;
        let reply = reply.map_err(|_| {
            Error::new(ErrorCode::Provider, "The model took too long over the message.")
        })??;

        let message = unfenced(&reply.text()).to_owned();
        let whole = reply.stop == Stop::Done && !message.is_empty();
        self.core
            .db(move |db| {
                let charge = Charge { model: &reply.model, usage: reply.usage, cost: reply.cost };
                db.add_charge(&chat.id, &charge)
            })
            .await?;
        Ok(whole.then_some(message))
    }
}

/// The person's message if it is usable, or without one the workspace's title.
pub(crate) fn commit_message(message: Option<String>, workspace: &Workspace) -> Result<String> {
    match message {
        None => Ok(workspace.title.clone()),
        Some(message) if message.trim().is_empty() => {
            Err(Error::invalid("The commit message is empty.")
                .hint("Write one, or leave it out to use the workspace's title."))
        }
        Some(message) if message.len() > MAX_MESSAGE_BYTES => {
            Err(Error::new(ErrorCode::TooLarge, "The commit message is over 64 KiB.")
                .hint("Shorten it."))
        }
        Some(message) => Ok(message),
    }
}

/// The text without the code fence that models put around it however they are asked.
fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let inside = text.strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    inside.and_then(|(_, rest)| rest.strip_suffix("```")).map_or(text, str::trim)
}
