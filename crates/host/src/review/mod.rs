//! Review in rounds: what to read, what was read, and what was said about it.

mod answer;
mod comments;
mod crowded;
mod explaining;
mod files;
mod forge_threads;
mod generated;
mod message;
mod placing;
mod propose;
mod reading;
mod scopes;
mod verdict;
mod viewed;

use std::sync::Arc;

use model::{Result, Workspace, WorkspaceId};
use protocol::{Event, Present};

use self::answer::AnswerComment;
pub(crate) use self::forge_threads::Outgoing;
use self::propose::Propose;
use self::verdict::GiveVerdict;
use crate::chat::{Audience, Chats};
use crate::core::Core;
use crate::models::ModelRegistry;
use crate::specs::Specs;
use crate::workspace::Workspaces;

pub(crate) struct Reviews {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    models: Arc<ModelRegistry>,
    specs: Arc<Specs>,
    chats: Arc<Chats>,
    /// Held while comments or Viewed marks are read in order to change them.
    editing: tokio::sync::Mutex<()>,
}

impl Reviews {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        models: &Arc<ModelRegistry>,
        specs: &Arc<Specs>,
        chats: &Arc<Chats>,
    ) -> Arc<Self> {
        let (core, workspaces, editing) = (core.clone(), workspaces.clone(), Default::default());
        let (models, specs) = (models.clone(), specs.clone());
        let reviews =
            Arc::new(Self { core, workspaces, models, specs, chats: chats.clone(), editing });
        chats.tools.register(Audience::AnyEngine, &reviews, AnswerComment::new);
        chats.tools.register(Audience::AnyEngine, &reviews, Propose::new);
        chats.tools.register(Audience::AnyEngine, &reviews, GiveVerdict::new);
        chats.review_withdrawn.subscribe(&reviews, async |reviews, withdrawn| {
            if let Err(cause) = reviews.unsend(&withdrawn.workspace, &withdrawn.comments).await {
                tracing::warn!(%cause, "could not make a withdrawn review's comments drafts");
            }
        });
        reviews
    }

    /// The base and the snapshot that the client has on screen, or else those of now.
    async fn present(&self, workspace: &Workspace, known: Option<Present>) -> Result<Present> {
        if let Some(present) = known {
            return Ok(present);
        }
        let changes = self.workspaces.changes(workspace).await?;
        Ok(Present { base: changes.base, snapshot: changes.snapshot })
    }

    pub(crate) fn announce(&self, workspace: &WorkspaceId) {
        self.core.bus.publish(Event::ReviewChanged { workspace: workspace.clone() });
    }
}
