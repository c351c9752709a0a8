//! What does a turn's work: our own agent loop, or another vendor's agent. Both get the same
//! context, log and tool registry, and end in the same receipt.

mod acp;
mod acp_access;
mod acp_idle;
mod acp_process;
mod briefing;
mod extensions;
mod native;
mod turn_log;

use std::path::PathBuf;
use std::sync::Arc;

use model::{Effort, Entry, Result, Snapshot, SnapshotId, SubagentMode, TurnKind, Workspace};
use process::{Environment, Gateway};
use store::Chat;
use tokio_util::sync::CancellationToken;
use tools::{EditStyle, ToolContext};

pub(super) use self::acp_idle::IdleAgents;
use self::turn_log::ChatTurnLog;
use super::live::LiveChat;
use super::questions::Asker;
use super::role::EffectiveRole;
use super::runner::TurnRunner;
use super::{Chats, Initiator, ToolScope, WritingBegan};
use crate::exec::{Purpose, Sandboxed};

#[async_trait::async_trait]
trait Engine: Send + Sync {
    /// Does the turn, until the agent has finished or is stopped. It calls `TurnContext::begin`
    /// before anything can change a file.
    async fn run(&self, turn: &TurnContext<'_>) -> Result<()>;
}

/// All that an engine is given for one turn.
pub(super) struct TurnContext<'a> {
    pub(super) chats: &'a Arc<Chats>,
    live: &'a Arc<LiveChat>,
    kind: &'a TurnKind,
    pub(super) initiator: &'a Initiator,
    pub(super) stop: &'a CancellationToken,
    pub(super) chat: Chat,
    pub(super) workspace: Workspace,
    pub(super) role: EffectiveRole,
    environment: Environment,
    pub(super) person: Arc<Asker>,
}

/// Does the runner's turn with the chat's engine.
pub(super) async fn run(TurnRunner { chats, live, plan, stop, .. }: &TurnRunner) -> Result<()> {
    let (chat, environment) =
        (chats.get(&live.id).await?, plan.initiator.environment(&chats.core).await);
    let role = chats.effective_role(&chat).await?;
    let engine: Box<dyn Engine> =
        match chats.models.agent(chat.model.as_deref(), &environment).await? {
            Some(program) => Box::new(acp::AcpEngine(program)),
            None => {
                let model = chats.models.model(chat.model.as_deref(), &environment).await?;
                let model = if chat.parent.is_some() { model.unattended() } else { model };
                Box::new(native::NativeEngine(model))
            }
        };
    let workspace = chats.workspaces.stored(&chat.workspace).await?;
    let person = Arc::new(Asker::new(chats, live, &workspace));
    let _asks = chats.exec.sandboxes.askers.register(&chat.id, Arc::downgrade(&person) as _, stop);
    let (kind, initiator) = (&plan.kind, &plan.initiator);
    engine
        .run(&TurnContext {
            chats,
            live,
            kind,
            initiator,
            stop,
            chat,
            workspace,
            role,
            environment,
            person,
        })
        .await
}

impl TurnContext<'_> {
    /// Where the chat's tools work and under which policy, with their way to the network.
    async fn tool_context(
        &self,
        guidance: &guidance::Guidance,
    ) -> Result<(ToolContext, Arc<Gateway>)> {
        let Self { chats, chat, workspace, .. } = self;
        let output_dir = chats.core.home.output_dir(&chat.id);
        let purpose = Purpose::Chat { chat: chat.id.clone(), read_only: self.role.read_only };
        let Sandboxed { mut policy, environment, gateway } =
            chats.exec.sandboxes.prepare(workspace, purpose, self.environment.clone()).await?;
        policy.readable.push(output_dir.clone());
        let skill_folders: Vec<PathBuf> =
            guidance.usable().filter_map(|it| Some(it.folder()?.into())).collect();
        skill_folders.iter().for_each(|folder| policy.read(folder));
        let context = ToolContext {
            root: workspace.path.clone(),
            project_folder: chats.workspaces.project(&workspace.project).await?.path,
            environment,
            jobs: chats.exec.jobs.for_chat(&chat.id, &workspace.id),
            skill_folders,
            output_dir,
            policy: policy.into(),
            observer: None,
            drafts_spec: self.role.drafts_spec,
        };
        Ok((context, gateway))
    }

    fn tool_scope<'s>(
        &'s self,
        context: &'s ToolContext,
        gateway: &'s Arc<Gateway>,
        guidance: &'s guidance::Guidance,
        edit_style: EditStyle,
    ) -> ToolScope<'s> {
        let Self { chat, workspace, role, initiator, .. } = self;
        let person = self.person.clone();
        ToolScope {
            chat,
            workspace,
            role,
            initiator,
            context,
            gateway,
            guidance,
            edit_style,
            person,
        }
    }

    /// Opens the turn's record of its changes and logs its start. Returns the turn's log, and the
    /// snapshot that it begins with.
    async fn begin(
        &self,
        model: String,
        effort: Option<Effort>,
    ) -> Result<(ChatTurnLog<'_>, SnapshotId)> {
        let Self { chats, chat, workspace, environment, .. } = self;
        // For an undo that held the lease when this turn was started.
        chats.add_history_notice(chat).await?;
        let Snapshot { id: before, skipped } = if chat.mode() == Some(SubagentMode::Background) {
            chats.workspaces.snapshot(workspace).await?
        } else {
            let (id, is_nested) = (chat.id.clone(), chat.is_guest());
            let authors = chats.exec.jobs.authors(workspace).await?;
            authors.with(move |authors| authors.begin_turn(&id, is_nested)).await?
        };
        if !self.role.read_only {
            if let Err(cause) = chats.specs.before_turn(workspace).await {
                tracing::warn!(%cause, "could not read a task's trailers");
            }
            let (workspace, environment) = (workspace.clone(), environment.clone());
            let is_asked = self.initiator.origin == model::TurnOrigin::Person
                && *self.kind == TurnKind::Answer;
            let asked = is_asked.then(|| chat.id.clone());
            chats.writing_began.emit(WritingBegan { asked, workspace, environment }).await;
        }
        let (turn, origin) = (self.kind.clone(), Some(self.initiator.origin));
        let began = Entry::Began {
            before: before.clone(),
            skipped,
            model: model.clone(),
            effort,
            turn,
            origin,
        };
        chats.append(&chat.id, began).await?;
        Ok((ChatTurnLog::new(chats, self.live, workspace, model, environment), before))
    }
}
