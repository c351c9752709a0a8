//! The overview: where each workspace and chat stands.

use model::{ChatId, Halt, Outcome, Result, Stage, Workspace, WorkspaceId};
use protocol::{
    ChatSettings, ChatState, ChatSummary, Event, Standing, TopicState, WorkspaceSummary,
};
use store::{Chat, Tally};

use crate::Host;

impl Host {
    pub(crate) async fn overview(&self) -> Result<TopicState> {
        self.follow_copies().await?;
        self.sight_all(None).await?;
        let (projects, workspaces, chats) =
            self.db(|db| Ok((db.projects()?, db.all_workspaces()?, db.chats(None)?))).await?;
        let chats: Vec<_> = chats.into_iter().map(|chat| self.summarize(chat)).collect();
        let workspaces = workspaces
            .into_iter()
            .map(|(workspace, tally)| workspace_summary(workspace, tally, &chats))
            .collect();
        Ok(TopicState::Overview { projects, workspaces, chats })
    }

    /// Tells subscribers where a workspace stands now.
    pub(crate) async fn announce_workspace(&self, id: &WorkspaceId) -> Result<()> {
        let _in_order = self.announcing.lock().await;
        let id = id.clone();
        let ((workspace, tally), chats) =
            self.db(move |db| Ok((db.workspace(&id)?, db.chats(Some(&id))?))).await?;
        let chats: Vec<_> = chats.into_iter().map(|chat| self.summarize(chat)).collect();
        self.signals.changed(&workspace.project);
        let summary = workspace_summary(workspace, tally, &chats);
        self.bus.publish(Event::Workspace { summary });
        Ok(())
    }

    pub(crate) async fn announce_chat(&self, id: &ChatId) -> Result<ChatSummary> {
        let _in_order = self.announcing.lock().await;
        let summary = self.summarize(self.chat(id).await?);
        self.bus.publish(Event::Chat { summary: summary.clone() });
        Ok(summary)
    }

    /// For a chat whose state changed. A turn goes on even if nobody can be told.
    pub(crate) async fn announce_standing(&self, chat: &ChatId, workspace: &WorkspaceId) {
        if let Err(cause) =
            self.announce_chat(chat).await.and(self.announce_workspace(workspace).await)
        {
            tracing::warn!(%chat, %cause, "could not announce a chat");
        }
    }

    pub(crate) fn summarize(&self, chat: Chat) -> ChatSummary {
        let Chat { digest, .. } = chat;
        ChatSummary {
            state: self
                .chats
                .state(&chat.id)
                .unwrap_or(ChatState::Resting { last: digest.last_outcome }),
            id: chat.id,
            workspace: chat.workspace,
            title: chat.title,
            role: chat.role,
            parent: chat.parent,
            autopilot: chat.autopilot,
            settings: ChatSettings {
                agent_choices: Some(chat.agent_choices).filter(|choices| !choices.is_empty()),
                model: chat.model,
                effort: chat.effort,
                max_cost: chat.max_cost,
                read_only: chat.read_only.then_some(true),
            },
            usage: digest.usage,
            cost: (!digest.some_cost_unknown).then_some(digest.cost),
            context_tokens: digest.context_tokens,
            created_at: chat.created_at,
            updated_at: chat.updated_at,
        }
    }
}

fn workspace_summary(
    workspace: Workspace,
    tally: Tally,
    chats: &[ChatSummary],
) -> WorkspaceSummary {
    let chats: Vec<_> = chats.iter().filter(|chat| chat.workspace == workspace.id).collect();
    WorkspaceSummary {
        standing: standing(tally, &chats),
        files: tally.files,
        added: tally.added,
        removed: tally.removed,
        updated_at: chats.iter().map(|chat| chat.updated_at).fold(tally.updated_at, i64::max),
        workspace,
    }
}

fn standing(tally: Tally, chats: &[&ChatSummary]) -> Standing {
    let asks = |chat: &&&ChatSummary| match chat.state {
        ChatState::Asking { .. } => true,
        ChatState::Resting { last: Some(Outcome::Succeeded) } => {
            chat.autopilot.as_ref().is_some_and(|it| it.stage == Stage::Approval)
        }
        _ => false,
    };
    if let Some(chat) = chats.iter().find(asks) {
        return Standing::Asking { chat: chat.id.clone() };
    }
    let working = chats.iter().filter_map(|chat| match chat.state {
        ChatState::Working { since } => Some(since),
        ChatState::Waiting => Some(chat.updated_at),
        // Between its turns, autopilot is not ready to review.
        ChatState::Resting { .. } | ChatState::Asking { .. } => {
            chat.autopilot.as_ref().filter(|it| it.is_under_way()).map(|it| it.since)
        }
    });
    if let Some(since) = working.min() {
        return Standing::Working { since };
    }
    let halted = chats.iter().find(|chat| {
        let halt = chat.autopilot.as_ref().and_then(|it| it.halt.as_ref());
        matches!(halt, Some(Halt::Failed { .. } | Halt::Interrupted))
    });
    // A subagent's failure is for its parent to deal with.
    let own = chats.iter().filter(|chat| !chat.parent.as_ref().is_some_and(|it| it.tie.is_guest()));
    let latest = own.max_by_key(|chat| chat.updated_at);
    let stuck = latest.filter(|chat| {
        matches!(
            chat.state,
            ChatState::Resting { last: Some(Outcome::Failed | Outcome::Interrupted) }
        )
    });
    let landed = tally.landed && tally.files == 0;
    match halted.or(stuck) {
        // Landing after a failed turn settles it.
        Some(chat) if !(landed && tally.updated_at > chat.updated_at) => {
            Standing::Stuck { chat: chat.id.clone() }
        }
        _ if landed => Standing::Landed,
        _ if tally.files > 0 => Standing::Ready,
        _ => Standing::Idle,
    }
}
