//! A landing's commit message, which the model that did the work can draft.

use std::path::Path;

use agent::Prompts;
use model::{Error, ErrorCode, Result, Trailers, Workspace};
use process::Environment;
use protocol::DraftedMessage;

use super::Landings;
use crate::core::blocking;

const PATCH_BYTES: usize = 24_000;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

impl Landings {
    /// A message from the model of the workspace's latest chat, or else the workspace's title.
    pub(crate) async fn draft_message(
        &self,
        workspace: Workspace,
        environment: &Environment,
    ) -> DraftedMessage {
        let order = "Write the commit message now.".to_owned();
        match self.ask_about_change(&workspace, Prompts::commit, order, environment).await {
            Ok(Some(message)) => DraftedMessage { message, problem: None },
            none => DraftedMessage { message: workspace.title, problem: none.err() },
        }
    }

    /// What the model of the workspace's latest chat writes of its change, under the prompt that
    /// `system` reads. None if no model has worked there, or it said nothing.
    pub(crate) async fn ask_about_change(
        &self,
        workspace: &Workspace,
        system: fn(&Path) -> Result<String>,
        order: String,
        environment: &Environment,
    ) -> Result<Option<String>> {
        let id = workspace.id.clone();
        let chats = self.core.db(move |db| db.chats(Some(&id))).await?.into_iter();
        let begun = chats
            .filter(|it| !it.is_nested())
            .filter(|it| it.model.as_deref().is_some_and(|id| model::agent_name(id).is_none()));
        let Some(chat) = begun.max_by_key(|chat| chat.updated_at) else { return Ok(None) };
        let (status, open) = (
            self.workspaces.status(workspace).await?,
            self.workspaces.repository(&workspace.project).await?,
        );
        let (overrides, title) = (self.core.home.prompts_folder(), workspace.title.clone());
        let (system, text) = blocking(move || {
            let subjects = open.snapshots.subjects(&status)?;
            let patch = open.snapshots.patch([&status.base, &status.landable], PATCH_BYTES)?;
            let text = format!(
                "<task>\n{title}\n</task>\n<recent-subjects>\n{subjects}\n</recent-subjects>\n\
                 <diff>\n{patch}\n</diff>\n{order}"
            );
            Ok((system(&overrides)?, text))
        })
        .await?;
        // Only the person confirms a spec.
        let said = self.models.ask_aside(&chat, [&system, &text], None, environment).await?;
        Ok(said.map(|it| Trailers::strip(&it)).filter(|it| !it.is_empty()))
    }
}

/// The person's message if it is usable, or without one the workspace's title.
pub(crate) fn commit_message(message: Option<String>, workspace: &Workspace) -> Result<String> {
    match message {
        None => Ok(Some(Trailers::strip(&workspace.title))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| workspace.name.clone())),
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
