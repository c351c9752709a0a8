//! Committing the project folder's files in place.

use model::{Committed, Error, Result, SnapshotId, Workspace, WorkspaceKind};

use super::Workspaces;
use crate::core::blocking;

impl Workspaces {
    /// Commits the files, if they are still those of the `reviewed` snapshot.
    pub(crate) async fn commit(
        &self,
        workspace: &Workspace,
        message: String,
        reviewed: Option<SnapshotId>,
    ) -> Result<Committed> {
        if workspace.kind != WorkspaceKind::Default {
            return Err(Error::invalid("Only the project folder is committed in place.")
                .hint(format!("Land {} instead.", workspace.name)));
        } else if message.trim().is_empty() {
            return Err(Error::invalid("The commit message is empty.").hint("Say what changed."));
        }
        let _writing = (self.settled_lease(workspace).await?, self.core.lifetime.defer_quit());
        if self.tryout(workspace, Some(self.status(workspace).await?)).await?.is_some() {
            return Err(Error::invalid("A task's files are being tried in the project folder.")
                .hint("Take them out first, or they would be committed with yours."));
        }
        let open = self.repository(&workspace.project).await?;
        let _no_landing = open.landing.lock().await;
        let (project, checkout) = (open.clone(), open.checkout(workspace)?);
        let outcome =
            blocking(move || project.snapshots.commit(&checkout, reviewed.as_ref(), &message))
                .await?;
        self.files_written(workspace).await;
        Ok(outcome)
    }
}
