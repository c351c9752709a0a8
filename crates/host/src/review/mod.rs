//! Review in rounds: what to read, what was read, and what was said about it.

mod answer;
mod comments;
mod files;
mod generated;
mod message;
mod placing;
mod propose;
mod scopes;

pub(crate) use answer::AnswerComment;
use model::{Result, Workspace, WorkspaceId};
pub(crate) use propose::Propose;
use protocol::{Event, Present};

use crate::Host;

impl Host {
    async fn present(&self, workspace: &Workspace, known: Option<Present>) -> Result<Present> {
        if let Some(present) = known {
            return Ok(present);
        }
        let changes = self.changes(workspace).await?;
        Ok(Present { base: changes.base, snapshot: changes.snapshot })
    }

    fn announce_review(&self, workspace: &WorkspaceId) {
        self.bus.publish(Event::ReviewChanged { workspace: workspace.clone() });
    }
}
