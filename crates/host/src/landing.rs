//! Landing a workspace on its base.

use async_trait::async_trait;
use git::LandRequest;
use model::{Error, ErrorCode, Landing, Result, Workspace, WorkspaceKind};
use protocol::{Land, LandingMethods};

use crate::lease::WriteLease;
use crate::{Host, Session, blocking};

#[async_trait]
impl LandingMethods for Session {
    async fn workspace_land(&self, params: Land) -> Result<Landing> {
        let workspace = self.workspace(&params.workspace).await?;
        if workspace.kind == WorkspaceKind::Default {
            return Err(Error::invalid("The project folder has no base to land on.")
                .hint("Its changes are already in place: commit them with git."));
        }
        if params.message.as_ref().is_some_and(|message| message.trim().is_empty()) {
            return Err(Error::invalid("The commit message is empty.")
                .hint("Write one, or leave it out to use the workspace's title."));
        }
        let lease = self.host.try_lease(&workspace.id).ok_or_else(|| {
            Error::new(ErrorCode::Busy, format!("{} is still being worked on.", workspace.name))
                .hint("Wait for its turn or landing to end, or stop the agent; then land again.")
        })?;
        // It runs to its end even if the client leaves, and quitting waits for it.
        let (host, hold) = (self.host.clone(), self.host.lifetime.hold());
        let landing = self.host.lifetime.tasks.spawn(async move {
            let _hold = hold;
            host.land(&lease, workspace, params).await
        });
        landing.await.map_err(Error::internal)?
    }
}

impl Host {
    async fn land(
        &self,
        _: &WriteLease,
        mut workspace: Workspace,
        params: Land,
    ) -> Result<Landing> {
        let project = self.repository(&workspace.project).await?;
        let _alone = project.landing.lock().await;
        let base = params.onto.or(workspace.base.clone());
        let (open, task, onto) = (project.clone(), workspace.clone(), base.clone());
        let landing = blocking(move || {
            open.snapshots.land(&LandRequest {
                checkout: &open.checkout(&task)?,
                base: onto.as_deref(),
                reviewed: params.snapshot.as_ref(),
                message: params.message.as_deref().unwrap_or(&task.title),
                leave_skipped: params.leave_skipped.unwrap_or(false),
                own_branch: task.branch.as_deref().filter(|_| task.kind == WorkspaceKind::Managed),
            })
        })
        .await?;

        // The landing's outcome stands, whatever becomes of the bookkeeping.
        let record = async {
            let landed = matches!(landing, Landing::Landed { .. });
            // Once a branch has been merged in, only a comparison with that branch makes sense.
            if landed || matches!(landing, Landing::Conflicts { .. }) {
                workspace.base = base.clone();
                let id = workspace.id.clone();
                self.db(move |db| db.note_landing(&id, base.as_deref(), landed)).await?;
            }
            self.changes(&workspace).await?;
            self.announce_workspace(&workspace.id).await
        };
        if let Err(error) = record.await {
            tracing::warn!("could not record a landing: {error}");
        }
        Ok(landing)
    }
}
