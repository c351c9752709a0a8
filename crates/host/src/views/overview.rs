//! The overview: every project, task and chat, with the status that the inbox sorts them by.

use std::sync::Arc;

use model::{Outcome, Result, Stage, WorkspaceId};
use protocol::{ChatState, ChatSummary, Event, TopicState, WorkspaceStatus, WorkspaceSummary};
use store::ChangeCounts;

use crate::chat::Chats;
use crate::core::Core;
use crate::workflow::Task;
use crate::workspace::Workspaces;

pub(crate) struct Overview {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    chats: Arc<Chats>,
    /// Held from reading a summary until it is published, so that a stale one never wins.
    publishing: tokio::sync::Mutex<()>,
}

impl Overview {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        chats: &Arc<Chats>,
    ) -> Arc<Self> {
        let (core, chats, publishing) = (core.clone(), chats.clone(), Default::default());
        let overview = Arc::new(Self { core, workspaces: workspaces.clone(), chats, publishing });
        workspaces.changed.subscribe(&overview, async |overview, workspace| {
            if let Err(cause) = overview.publish(workspace).await {
                tracing::warn!(%cause, "could not announce a workspace");
            }
        });
        overview
    }

    /// What a new subscriber starts from.
    pub(crate) async fn topic_state(&self) -> Result<TopicState> {
        self.workspaces.follow_copies().await?;
        self.workspaces.check_folders(None).await?;
        let (projects, tasks, chats) = self
            .core
            .db(|db| {
                let chats = db.chats(None)?;
                Ok((db.projects()?, Task::load_all(db, &chats)?, chats))
            })
            .await?;
        let workspaces = tasks.into_iter().map(|task| self.summarize(task)).collect();
        let chats = chats.into_iter().map(|chat| self.chats.summarize(chat)).collect();
        Ok(TopicState::Overview { projects, workspaces, chats })
    }

    async fn publish(&self, workspace: WorkspaceId) -> Result<()> {
        let _in_order = self.publishing.lock().await;
        let task = self.core.db(move |db| Task::load(db, &workspace)).await?;
        self.workspaces.notify_project(&task.workspace.project);
        self.core.bus.publish(Event::Workspace { summary: self.summarize(task) });
        Ok(())
    }

    fn summarize(&self, task: Task) -> WorkspaceSummary {
        let updated_at = task.updated_at();
        let Task { workspace, tally, chats } = task;
        let heeded = chats
            .into_iter()
            .filter(|chat| !chat.digest.dismissed || self.chats.is_working(&chat.id));
        let chats: Vec<_> = heeded.map(|chat| self.chats.summarize(chat)).collect();
        let ChangeCounts { files, added, removed, .. } = tally;
        WorkspaceSummary {
            workspace,
            status: status(tally, &chats),
            files,
            added,
            removed,
            updated_at,
        }
    }
}

fn status(tally: ChangeCounts, chats: &[ChatSummary]) -> WorkspaceStatus {
    let asks = |chat: &&ChatSummary| match chat.state {
        ChatState::Asking { .. } => true,
        ChatState::Idle { last: Some(Outcome::Succeeded) } => {
            chat.autopilot.as_ref().is_some_and(|it| it.stage == Stage::Approval)
        }
        _ => false,
    };
    if let Some(chat) = chats.iter().find(asks) {
        return WorkspaceStatus::Asking { chat: chat.id.clone() };
    }
    let working = chats.iter().filter_map(|chat| match chat.state {
        ChatState::Working { since } => Some(since),
        ChatState::Waiting => Some(chat.updated_at),
        // Between its turns, autopilot is not ready to review.
        ChatState::Idle { .. } | ChatState::Asking { .. } => {
            chat.autopilot.as_ref().filter(|it| it.is_under_way()).map(|it| it.since)
        }
    });
    if let Some(since) = working.min() {
        return WorkspaceStatus::Working { since };
    }
    match chats.iter().filter(|chat| chat.stuck).max_by_key(|chat| chat.updated_at) {
        Some(chat) => WorkspaceStatus::Stuck { chat: chat.id.clone() },
        None if tally.files > 0 => WorkspaceStatus::Ready,
        None if tally.landed => WorkspaceStatus::Landed,
        None => WorkspaceStatus::Idle,
    }
}
