//! Chats and their turns. Whatever makes a turn goes through the chat's mailbox.

mod announce;
mod draft;
mod engine;
mod export;
mod follow_up;
mod history_notice;
mod initiator;
mod live;
mod mailbox;
mod message;
mod questions;
mod receipt;
mod records;
mod remember;
mod role;
mod runner;
mod settings;
mod tool_registry;
mod transcript;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use model::{ChatId, Error, Logged, Result, TurnOrigin, Workspace, WorkspaceId};
use parking_lot::Mutex;
use process::Environment;
use protocol::{ChatSettings, ChatSummary, TopicState};
use store::{Chat, NewChat};

pub(crate) use self::history_notice::place_in;
pub(crate) use self::initiator::Initiator;
use self::live::LiveChat;
pub(crate) use self::message::{checked_message, subject_of};
pub(crate) use self::role::{REVIEWER, SPEC_WRITER};
use self::tool_registry::ToolRegistry;
pub(crate) use self::tool_registry::{Audience, ToolScope};
pub(crate) use self::transcript::last_words;
use crate::core::{Core, Emitter, blocking};
use crate::exec::Exec;
use crate::models::ModelRegistry;
use crate::settings::Settings;
use crate::specs::Specs;
use crate::workspace::Workspaces;

pub(crate) struct Chats {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    models: Arc<ModelRegistry>,
    specs: Arc<Specs>,
    exec: Arc<Exec>,
    live: Mutex<HashMap<ChatId, Arc<LiveChat>>>,
    /// Held from reading a summary or a queue until it is published, so that a stale one never wins.
    announcing: tokio::sync::Mutex<()>,
    /// Counts the starts and ends of turns and follow-ups.
    epoch: Arc<AtomicU64>,
    pub(crate) tools: ToolRegistry,
    pub(crate) idle_agents: engine::IdleAgents,
    /// A turn that may change files has its workspace, and is about to ask the model.
    pub(crate) writing_began: Emitter<WritingBegan>,
    /// A chat is idle again, after one turn or several in a row, or no longer waits for a job. If a
    /// subscriber may start another turn, its task is still at work meanwhile.
    pub(crate) turn_ended: Emitter<TurnEnded>,
    /// The subscribers of `turn_ended` have all finished.
    pub(crate) followed_up: Emitter<TurnEnded>,
    /// A review was taken back before the agent got it.
    pub(crate) review_withdrawn: Emitter<ReviewWithdrawn>,
    /// The hooks have let a message of the person's through.
    pub(crate) message_passed: Emitter<MessagePassed>,
}

#[derive(Clone)]
pub(crate) struct MessagePassed {
    pub(crate) chat: ChatId,
    /// What the message is about, for a title.
    pub(crate) subject: String,
    pub(crate) environment: Environment,
}

#[derive(Clone)]
pub(crate) struct ReviewWithdrawn {
    pub(crate) workspace: WorkspaceId,
    pub(crate) comments: Vec<u32>,
}

#[derive(Clone)]
pub(crate) struct WritingBegan {
    /// The turn's chat, if the turn answers the person.
    pub(crate) asked: Option<ChatId>,
    pub(crate) workspace: Workspace,
    pub(crate) environment: Environment,
}

#[derive(Clone)]
pub(crate) struct TurnEnded {
    pub(crate) chat: ChatId,
    /// Who started the last of the turns.
    pub(crate) initiator: Initiator,
    /// False if they were all compactions, or there was none.
    pub(crate) answered: bool,
    pub(crate) changed_files: bool,
}

impl TurnEnded {
    /// Whether the files may have changed: in its turns, or by what woke it.
    pub(crate) fn may_have_written(&self) -> bool {
        self.changed_files
            || matches!(self.initiator.origin, TurnOrigin::Subagent | TurnOrigin::Job)
    }
}

impl Chats {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        models: &Arc<ModelRegistry>,
        specs: &Arc<Specs>,
        exec: &Arc<Exec>,
    ) -> Arc<Self> {
        let (live, announcing, writing_began, turn_ended, review_withdrawn) = Default::default();
        let chats = Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            models: models.clone(),
            specs: specs.clone(),
            exec: exec.clone(),
            tools: ToolRegistry::with_builtins(specs),
            idle_agents: Default::default(),
            epoch: Arc::default(),
            followed_up: Emitter::default(),
            live,
            announcing,
            writing_began,
            turn_ended,
            review_withdrawn,
            message_passed: Default::default(),
        });
        workspaces.stopping.subscribe(&chats, async |chats, workspace| {
            chats.stop_in(&workspace).await;
            chats.idle_agents.end(|_, its| *its == workspace).await;
        });
        exec.jobs.ended.subscribe(&chats, async |chats, ended| chats.hear_of_job(ended).await);
        chats
            .models
            .charged
            .subscribe(&chats, async |chats, chat| chats.announce_state(&chat).await);
        exec.jobs.overdue.subscribe(&chats, async |chats, chat| chats.announce_state(&chat).await);
        chats
    }

    pub(crate) async fn get(&self, id: &ChatId) -> Result<Chat> {
        let id = id.clone();
        self.core.db(move |db| db.chat(&id)).await
    }

    pub(crate) async fn log(&self, id: &ChatId) -> Result<Vec<Logged>> {
        let id = id.clone();
        self.core.db(move |db| db.log(&id)).await
    }

    pub(crate) async fn children(&self, parent: &ChatId) -> Result<Vec<Chat>> {
        let parent = parent.clone();
        self.core.db(move |db| db.children(&parent)).await
    }

    /// A workspace's own chats, oldest first, without their subagents and reviewers.
    pub(crate) async fn in_workspace(&self, workspace: &WorkspaceId) -> Result<Vec<Chat>> {
        let workspace = workspace.clone();
        let mut chats = self.core.db(move |db| db.chats(Some(&workspace))).await?;
        chats.retain(|chat| !chat.is_nested());
        Ok(chats)
    }

    pub(crate) async fn list(&self, workspace: &WorkspaceId) -> Result<Vec<ChatSummary>> {
        Ok(self
            .in_workspace(workspace)
            .await?
            .into_iter()
            .map(|chat| self.summarize(chat))
            .collect())
    }

    pub(crate) async fn create(
        &self,
        workspace: &WorkspaceId,
        new: NewChat,
        settings: ChatSettings,
    ) -> Result<ChatSummary> {
        let workspace = workspace.clone();
        let chat = self.core.db(move |db| db.create_chat(&workspace, &new)).await?;
        self.store_settings(&chat.id, settings).await
    }

    /// The chat that pays for a question outside any turn. Another vendor's agent cannot be asked so,
    /// and leaves it to the default model.
    pub(crate) async fn for_side_request(&self, workspace: &Workspace) -> Result<store::Chat> {
        let mut chat = self.get(&self.addressee(workspace, None).await?).await?;
        chat.model.take_if(|it| model::agent_name(it).is_some());
        Ok(chat)
    }

    /// The chat that hears what is said about a workspace: the one named, or the parent of a named
    /// subagent, or else the latest, which is made if there is none.
    pub(crate) async fn addressee(
        &self,
        workspace: &Workspace,
        named: Option<ChatId>,
    ) -> Result<ChatId> {
        let mut own = self.in_workspace(&workspace.id).await?.into_iter().map(|chat| chat.id);
        let Some(named) = named else {
            return match own.next_back() {
                Some(latest) => Ok(latest),
                None => Ok(self
                    .create(&workspace.id, NewChat::default(), ChatSettings::default())
                    .await?
                    .id),
            };
        };
        let nested = self.get(&named).await.ok().filter(Chat::is_nested);
        let named = nested.map_or(named, |child| child.parent_or_self().clone());
        own.find(|id| *id == named).ok_or_else(|| {
            Error::not_found(format!("The workspace {} has no chat {named}.", workspace.name))
                .hint("Leave `chat` out to use its latest.")
        })
    }

    /// What a new subscriber to a chat starts from.
    pub(crate) async fn topic_state(&self, id: &ChatId) -> Result<TopicState> {
        self.get(id).await?;
        let draft = self.find_live(id).map(|live| live.draft.shown()).unwrap_or_default();
        let queued = self.queued(id).await?;
        let log = self.log(id).await?;
        let items = blocking(move || Ok(log.iter().filter_map(transcript::item).collect())).await?;
        Ok(TopicState::Chat { items, draft, queued })
    }
}
