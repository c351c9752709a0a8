//! A commit message from the model that did the work.

use std::time::Duration;

use agent::Prompts;
use model::{Charge, Error, ErrorCode, Message, Result, Stop, Workspace};
use process::Environment;
use providers::Request;

use crate::{Host, blocking};

const PATCH_BYTES: usize = 24_000;
const PATIENCE: Duration = Duration::from_secs(45);

impl Host {
    /// None if no model has worked there, or it said nothing.
    pub(super) async fn draft_message(
        &self,
        workspace: &Workspace,
        environment: &Environment,
    ) -> Result<Option<String>> {
        let id = workspace.id.clone();
        let chats = self.db(move |db| db.chats(Some(&id))).await?.into_iter();
        let begun = chats
            .filter(|it| !it.is_nested())
            .filter(|it| it.model.as_deref().is_some_and(|id| model::agent_name(id).is_none()));
        let Some(chat) = begun.max_by_key(|chat| chat.updated_at) else { return Ok(None) };
        self.check_caps(&chat.id).await?;
        let model = self.model(chat.model.as_deref(), environment).await?;

        let (survey, open) =
            (self.survey(workspace).await?, self.repository(&workspace.project).await?);
        let (overrides, title) = (self.home.path().join("system"), workspace.title.clone());
        let (system, text) = blocking(move || {
            let subjects = open.snapshots.subjects(&survey)?;
            let patch = open.snapshots.patch(&survey, PATCH_BYTES)?;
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
        let reply = tokio::time::timeout(PATIENCE, model.reply(&request, &mut |_| {})).await;
        let reply = reply.map_err(|_| {
            Error::new(ErrorCode::Provider, "The model took too long over the message.")
        })??;

        let message = unfenced(&reply.text()).to_owned();
        let whole = reply.stop == Stop::Done && !message.is_empty();
        self.db(move |db| {
            let charge = Charge { model: &reply.model, usage: reply.usage, cost: reply.cost };
            db.add_charge(&chat.id, &charge)
        })
        .await?;
        Ok(whole.then_some(message))
    }
}

/// Models fence a message however they are asked.
fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let inside = text.strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    inside.and_then(|(_, rest)| rest.strip_suffix("```")).map_or(text, str::trim)
}
