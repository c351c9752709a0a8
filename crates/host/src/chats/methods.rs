//! Talking to an agent.

use std::sync::Arc;

use model::{ChatId, Delivery, Entry, Error, ErrorCode, Image, Result, UserMessage, WorkspaceId};
use protocol::{
    Answer, ChatMethods, ChatSettings, ChatSummary, ConfigureChat, InChat, InWorkspace, Nothing,
    SendMessage, Sent, StartTask, StartedTask, Unsent, Withdraw,
};

use super::live::{LiveChat, Sender};
use super::turn::Errand;
use crate::workspaces::require_present;
use crate::{Host, Session};

const MOST_TEXT_BYTES: usize = 4 << 20;
const MOST_IMAGES: usize = 10;
/// 5 MiB of image, the least that a major provider accepts.
const MOST_BASE64_BYTES: usize = (5 << 20) / 3 * 4;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const TITLE_LETTERS: usize = 80;

#[async_trait::async_trait]
impl ChatMethods for Session {
    async fn task_start(&self, task: StartTask) -> Result<StartedTask> {
        let message = checked_message(task.text, task.images)?;
        let settings = task.settings.unwrap_or_default();
        let project = self.project(task.project).await?;
        // What can be refused is refused before a worktree is made in vain.
        self.check_settings(&settings).await?;
        let name = self.task_title(&project, &message).await?;
        let workspace = match task.in_place {
            Some(true) => self.host.default_workspace(&project).await?,
            _ => self.set_up(self.host.create_workspace(&project, &name, None).await?).await,
        };
        let chat = self.host.create_chat(&workspace.id).await?.id;
        self.host.configure_chat(&chat, settings).await?;
        self.send(&chat, message, Delivery::FollowUp).await?;
        Ok(StartedTask { workspace, chat })
    }

    async fn chat_create(&self, InWorkspace { workspace }: InWorkspace) -> Result<ChatSummary> {
        self.host.create_chat(&self.workspace(&workspace).await?.id).await
    }

    async fn chat_list(&self, InWorkspace { workspace }: InWorkspace) -> Result<Vec<ChatSummary>> {
        let workspace = self.workspace(&workspace).await?.id;
        let chats = self.host.db(move |db| db.chats(Some(&workspace))).await?;
        let own = chats.into_iter().filter(|chat| !chat.is_nested());
        Ok(own.map(|chat| self.host.summarize(chat)).collect())
    }

    async fn chat_send(&self, send: SendMessage) -> Result<Sent> {
        let message = checked_message(send.text, send.images)?;
        match message.text.trim().strip_prefix("/compact") {
            Some(focus) if focus.is_empty() || focus.starts_with(char::is_whitespace) => {
                let focus = focus.trim().to_owned();
                self.start_from_rest(&send.chat, Errand::Compact { focus }).await?;
                Ok(Sent { seq: None })
            }
            _ => self.send(&send.chat, message, send.delivery.unwrap_or(Delivery::FollowUp)).await,
        }
    }

    async fn chat_resume(&self, InChat { chat }: InChat) -> Result<Nothing> {
        if self.host.log(&chat).await?.is_empty() {
            return Err(Error::invalid("This chat has not begun.").hint("Send it a message."));
        }
        self.start_from_rest(&chat, Errand::Answer).await.map(|()| Nothing {})
    }

    async fn chat_stop(&self, InChat { chat }: InChat) -> Result<Nothing> {
        self.host.live_chat(&chat).await?.stop();
        self.host.pause_autopilot(&chat, &self.sender().await).await?;
        self.host.stop_children(&chat).await.map(|()| Nothing {})
    }

    async fn chat_configure(
        &self,
        ConfigureChat { chat, settings }: ConfigureChat,
    ) -> Result<ChatSummary> {
        check_cap(&settings)?;
        if let Some(model) = &settings.model {
            self.host.engine_id(Some(model), &self.environment().await).await?;
        }
        self.host.configure_chat(&chat, settings).await
    }

    async fn chat_withdraw(&self, Withdraw { chat, queued }: Withdraw) -> Result<Unsent> {
        let id = chat.clone();
        let message = self.host.db(move |db| db.withdraw(&id, queued)).await?.ok_or_else(|| {
            Error::not_found("The agent already has that message.").hint("Send a correction.")
        })?;
        self.host.announce_queue(&chat).await?;
        Ok(Unsent { text: message.text, images: message.images })
    }

    async fn chat_answer(&self, Answer { chat, question, text }: Answer) -> Result<Nothing> {
        let answer = checked_message(text, None)?.text;
        self.host.live_chat(&chat).await?.answer(question, answer).map(|()| Nothing {})
    }
}

impl Session {
    pub(super) async fn sender(&self) -> Sender {
        Sender { environment: self.environment().await, unattended: self.unattended }
    }

    pub(crate) async fn check_settings(&self, settings: &ChatSettings) -> Result<()> {
        check_cap(settings)?;
        self.host.engine_id(settings.model.as_deref(), &self.environment().await).await.map(drop)
    }

    pub(crate) async fn task_title(
        &self,
        project: &model::Project,
        message: &UserMessage,
    ) -> Result<String> {
        let folder = self.host.default_workspace(project).await?;
        Ok(task_name(&self.host.expand_command(&folder, message.clone()).await?))
    }

    pub(crate) async fn send(
        &self,
        chat: &ChatId,
        message: UserMessage,
        delivery: Delivery,
    ) -> Result<Sent> {
        let (host, sender) = (&self.host, self.sender().await);
        let live = host.live_chat(chat).await?;
        let workspace = host.sighted(&live.workspace).await?;
        require_present(&workspace)?;
        let message = host.expand_command(&workspace, message).await?;
        let _gate = live.gate.lock().await;
        if live.is_running() {
            host.enqueue(chat, delivery, message).await?;
            return Ok(Sent { seq: None });
        }
        live.require_own_turns()?;
        self.settle_model(&live, &sender).await?;
        let (id, title) = (chat.clone(), title_of(&message.text));
        host.db(move |db| match db.chat(&id)?.title.is_empty() {
            true => db.rename_chat(&id, &title),
            false => Ok(()),
        })
        .await?;
        if let Some(news) = host.history_news(chat).await? {
            host.announce_entry(&live, &host.commit(chat, Entry::User(news)).await?).await?;
        }
        let logged = host.commit(chat, Entry::User(message)).await?;
        host.announce_entry(&live, &logged).await?;
        host.start_turn(&live, sender, Errand::Answer).await;
        Ok(Sent { seq: Some(logged.seq) })
    }

    async fn start_from_rest(&self, chat: &ChatId, errand: Errand) -> Result<()> {
        let (live, sender) = (self.host.live_chat(chat).await?, self.sender().await);
        let _gate = live.gate.lock().await;
        if live.is_running() {
            return Err(Error::new(ErrorCode::Busy, "The agent is still working.")
                .hint("Wait for it to rest, or stop it."));
        }
        live.require_own_turns()?;
        self.settle_model(&live, &sender).await?;
        self.host.start_turn(&live, sender, errand).await;
        Ok(())
    }

    /// Proves that the chat has a model, and pins it: a new default must not switch a chat.
    async fn settle_model(&self, live: &Arc<LiveChat>, sender: &Sender) -> Result<()> {
        let chosen = self.host.chat(&live.id).await?.model;
        let model = self.host.engine_id(chosen.as_deref(), &sender.environment).await?;
        if chosen.is_none() {
            let settings = ChatSettings { model: Some(model), ..Default::default() };
            self.host.configure_chat(&live.id, settings).await?;
        }
        Ok(())
    }
}

impl Host {
    pub(crate) async fn create_chat(&self, workspace: &WorkspaceId) -> Result<ChatSummary> {
        let workspace = workspace.clone();
        let chat = self.db(move |db| db.create_chat(&workspace)).await?;
        self.announce_chat(&chat.id).await
    }

    pub(crate) async fn configure_chat(
        &self,
        chat: &ChatId,
        settings: ChatSettings,
    ) -> Result<ChatSummary> {
        self.configure_agent(chat, &settings).await?;
        let (id, ChatSettings { model, effort, max_cost, read_only, .. }) =
            (chat.clone(), settings);
        self.db(move |db| {
            read_only.map_or(Ok(()), |read_only| db.set_read_only(&id, read_only))?;
            db.configure_chat(&id, model.as_deref(), effort, max_cost)
        })
        .await?;
        self.announce_chat(chat).await
    }
}

pub(super) fn check_cap(settings: &ChatSettings) -> Result<()> {
    settings.max_cost.map_or(Ok(()), crate::money::check_amount)
}

pub(crate) fn checked_message(text: String, images: Option<Vec<Image>>) -> Result<UserMessage> {
    let images = images.unwrap_or_default();
    let too_large = |message: &str, hint| Err(Error::new(ErrorCode::TooLarge, message).hint(hint));
    if text.trim().is_empty() && images.is_empty() {
        return Err(Error::invalid("The message is empty.").hint("Say what the agent should do."));
    }
    if text.len() > MOST_TEXT_BYTES {
        return too_large(
            "The message is over 4 MiB.",
            "Put the text in a file, and name the file.",
        );
    }
    if images.len() > MOST_IMAGES {
        return too_large("A message can hold 10 images.", "Send the rest in another message.");
    }
    if images.iter().any(|image| image.base64.len() > MOST_BASE64_BYTES) {
        return too_large("An image is over 5 MiB.", "Crop it, or scale it down.");
    }
    if let Some(odd) = images.iter().find(|image| !IMAGE_TYPES.contains(&&*image.media_type)) {
        return Err(Error::invalid(format!("Models cannot read {:?} images.", odd.media_type))
            .hint("Use PNG, JPEG, GIF or WebP."));
    }
    Ok(UserMessage { text, images, ..Default::default() })
}

/// It ends up in a commit message, so `/fix-issue 12` becomes "Fix issue: 12".
fn task_name(message: &UserMessage) -> String {
    let command = message.text.trim().strip_prefix('/').filter(|_| message.expanded.is_some());
    let Some(command) = command else { return message.text.clone() };
    let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    let mut name = name.trim_start_matches("skill:").replace('-', " ");
    name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    if rest.is_empty() { name } else { format!("{name}: {}", rest.trim()) }
}

pub(super) fn title_of(text: &str) -> String {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("An image");
    match line.char_indices().nth(TITLE_LETTERS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    }
}
