//! The one way to begin a task.

use std::sync::Arc;

use model::{Delivery, Error, Project, Result, TurnKind, UserMessage, Workspace};
use protocol::{ChatSettings, StartTask, StartedTask};
use store::NewChat;

use super::Services;
use super::titles::{self, Untitled};
use crate::chat::{Initiator, MessagePassed, checked_message, subject_of};
use crate::workspace::{NewWorkspace, require_present, title_from};

/// The title of a task whose message a hook may yet block. Its folder and branch are named after
/// its title, and models are told of all three.
const UNSCREENED_TITLE: &str = "New task";

/// Where a task is to work.
pub(crate) enum Place {
    /// In a new workspace, named after its message.
    New { project: Project, base: Option<String> },
    /// In a new workspace that starts with this one's files.
    Copy(Workspace),
    /// In a new workspace that starts from this task's files, and follows them.
    Stacked(Workspace),
    /// In a workspace that was made for it, and has not been set up.
    Prepared(Workspace),
    /// In a workspace that is in use.
    Existing(Workspace),
}

/// All that a task begins with.
pub(super) struct TaskSpec {
    pub(super) place: Place,
    pub(super) message: UserMessage,
    pub(super) settings: ChatSettings,
    /// Its first chat's title, role, parent and autopilot.
    pub(super) chat: NewChat,
}

pub(crate) struct Tasks {
    services: Arc<Services>,
}

impl Tasks {
    pub(super) fn new(services: &Arc<Services>) -> Arc<Self> {
        let tasks = Arc::new(Self { services: services.clone() });
        services.chats.message_passed.subscribe(&tasks, async |tasks, passed| {
            if let Err(cause) = tasks.title_after(passed).await {
                tracing::warn!(%cause, "could not give a task its title");
            }
        });
        tasks
    }

    /// Gives a task that has waited for its hooks the title of the first message that passes them.
    async fn title_after(&self, passed: MessagePassed) -> Result<()> {
        let MessagePassed { chat, subject: request, environment } = passed;
        let Services { core, workspaces, chats, .. } = &*self.services;
        let untitled = workspaces.stored(&chats.get(&chat).await?.workspace).await?;
        if untitled.title != UNSCREENED_TITLE {
            return Ok(());
        }
        let message = UserMessage { text: request.clone(), ..Default::default() };
        let Some(title) = title_from(&self.title_in_words(&untitled, &message).await?) else {
            return Ok(());
        };
        let workspace = Workspace { title: title.clone(), ..untitled.clone() };
        core.db(move |db| db.retitle_workspace(&untitled, &title)).await?;
        workspaces.notify_changed(&workspace.id).await;
        titles::write_later(&self.services, Untitled { workspace, chat, request, environment });
        Ok(())
    }

    /// Starts the task that a client asks for.
    pub(crate) async fn start_asked(
        &self,
        place: Place,
        asked: StartTask,
        initiator: Initiator,
    ) -> Result<StartedTask> {
        let (message, settings) = (
            checked_message(asked.text, asked.images, asked.documents)?,
            asked.settings.unwrap_or_default(),
        );
        self.start(TaskSpec { place, message, settings, chat: NewChat::default() }, initiator).await
    }

    /// Makes a task's workspace and its chat, and sends the first message. What can be refused is
    /// refused before anything is made.
    pub(super) async fn start(&self, spec: TaskSpec, initiator: Initiator) -> Result<StartedTask> {
        let TaskSpec { place, message, settings, chat } = spec;
        let Services { core, workspaces, exec, chats, .. } = &*self.services;
        let environment = initiator.environment(core).await;
        chats.check_settings(&settings, &environment).await?;
        chats.require_room(settings.model.as_deref(), &message, &environment).await?;
        let wants_title = matches!(place, Place::New { .. } | Place::Stacked(_))
            && message.author == model::Author::Person;
        let (workspace, is_new) = match place {
            Place::Copy(parent) => (
                workspaces.create_copy(&parent, chat.title.clone().unwrap_or_default()).await?,
                true,
            ),
            Place::New { project, base } => {
                let name =
                    self.title(&workspaces.default_workspace(&project).await?, &message).await?;
                let name = chat.title.clone().unwrap_or(name);
                let new = NewWorkspace { name, base, ..Default::default() };
                (self.create_on_latest(&project, new).await?, true)
            }
            Place::Stacked(parent) => {
                let name = self.title(&parent, &message).await?;
                (workspaces.create_stacked(&parent, name).await?, true)
            }
            Place::Prepared(workspace) => (workspace, true),
            Place::Existing(workspace) => {
                require_present(&workspace)?;
                self.title(&workspace, &message).await?;
                (workspace, false)
            }
        };
        if is_new {
            exec.scripts.set_up(&workspace, environment.clone()).await;
        }
        let chat = chats.create(&workspace.id, chat, settings).await?.id;
        let request = wants_title.then(|| message.text.clone()).filter(|it| !it.trim().is_empty());
        let subject = subject_of(&message).to_owned();
        chats.send(&chat, message, Delivery::FollowUp, initiator).await?;
        if workspace.title == UNSCREENED_TITLE {
            // Our hooks do not run for another vendor's agent.
            if chats.get(&chat).await?.model.as_deref().and_then(model::agent_name).is_some() {
                self.title_after(MessagePassed { chat: chat.clone(), subject, environment })
                    .await?;
            }
        } else if let Some(request) = request {
            let (workspace, chat) = (workspace.clone(), chat.clone());
            titles::write_later(&self.services, Untitled { workspace, chat, request, environment });
        }
        Ok(StartedTask { workspace, chat })
    }

    /// Makes a workspace with no task yet, and starts its `setup`. It may be stacked on a `parent`.
    pub(crate) async fn create_workspace(
        &self,
        project: &Project,
        new: NewWorkspace,
        parent: Option<Workspace>,
        environment: process::Environment,
    ) -> Result<Workspace> {
        let workspace = match parent {
            None => self.create_on_latest(project, new).await?,
            Some(_) if new.base.is_some() || new.branch.is_some() => {
                return Err(Error::invalid(
                    "A stacked task has its parent's base, and a branch of its own.",
                )
                .hint("Give only the task to stack it on."));
            }
            Some(parent) => self.services.workspaces.create_stacked(&parent, new.name).await?,
        };
        self.services.exec.scripts.set_up(&workspace, environment).await;
        Ok(workspace)
    }

    /// Makes a workspace, once what it starts from has been fetched, or is slow to be.
    async fn create_on_latest(&self, project: &Project, new: NewWorkspace) -> Result<Workspace> {
        let from = new.branch.clone().or(new.base.clone());
        self.services.forges.remotes.before_task(&project.id, from).await;
        self.services.workspaces.create(project, new).await
    }

    /// The title of the task that a message would begin, or why it cannot begin one.
    pub(super) async fn title(
        &self,
        workspace: &Workspace,
        message: &UserMessage,
    ) -> Result<String> {
        let title = self.title_in_words(workspace, message).await?;
        let hooks = self.services.settings.guidance(workspace).await?.hooks;
        let is_screened = message.author == model::Author::Person
            && hooks.iter().any(|it| {
                it.trusted && it.can_block && it.event == model::HookEvent::UserPromptSubmit
            });
        Ok(if is_screened { UNSCREENED_TITLE.to_owned() } else { title })
    }

    /// The title ends up in a commit message, so `/fix-issue 12` becomes "Fix issue: 12".
    async fn title_in_words(&self, workspace: &Workspace, message: &UserMessage) -> Result<String> {
        if message.author == model::Author::Person
            && TurnKind::of(&message.text) != TurnKind::Answer
        {
            return Err(Error::invalid("A new chat has nothing to compact.")
                .hint("Say what the agent should do."));
        }
        let subject = subject_of(message).to_owned();
        let message = UserMessage {
            text: message.text.clone(),
            author: message.author,
            ..Default::default()
        };
        let message = self.services.chats.expand_command(workspace, message).await?;
        let command = message.text.trim().strip_prefix('/').filter(|_| message.expanded.is_some());
        let Some(command) = command else { return Ok(subject) };
        let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let mut name = name.trim_start_matches("skill:").replace(['-', ':'], " ");
        name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        Ok(if rest.is_empty() { name } else { format!("{name}: {}", rest.trim()) })
    }
}
