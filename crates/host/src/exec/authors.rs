//! Tells a workspace's record of authors what its turns, commands and jobs are doing.

use std::sync::Arc;

use git::Authors;
use model::{RelPath, Result, Workspace, WorkspaceId};

use super::JobRegistry;
use crate::core::blocking;
use crate::workspace::OpenProject;

/// One workspace's record of who changed what.
#[derive(Clone)]
pub(crate) struct AuthorRecord {
    open: Arc<OpenProject>,
    jobs: Arc<JobRegistry>,
    workspace: Workspace,
}

impl AuthorRecord {
    /// Lends the record to `work`. It blocks.
    fn using<T>(&self, work: impl FnOnce(&Authors) -> Result<T>) -> Result<T> {
        let id = &self.workspace.id;
        work(&Authors {
            store: &self.open.snapshots,
            checkout: &self.open.checkout(&self.workspace)?,
            jobs: &|| self.jobs.running_in(id),
            add_step: &|kind, change| {
                self.jobs.core.database.add_step(id, &kind, &change, false).map(drop)
            },
        })
    }

    pub(crate) async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Authors) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let record = self.clone();
        blocking(move || record.using(work)).await
    }
}

/// Logs a failure, which stops no tool: what it missed is picked up by the next attempt.
fn warn(looked: Result<()>) {
    if let Err(cause) = looked {
        tracing::warn!(%cause, "could not tell who changed what");
    }
}

#[async_trait::async_trait]
impl agent::ChangeObserver for AuthorRecord {
    async fn command_began(&self) {
        warn(self.with(|authors| authors.begin_command()).await);
    }

    async fn command_ended(&self) {
        warn(self.with(|authors| authors.end_command()).await);
    }

    fn write(&self, paths: &[RelPath], write: &mut dyn FnMut()) {
        let mut pending = Some(write);
        warn(
            self.using(|authors| {
                pending.take().map_or(Ok(()), |write| authors.write(paths, write))
            }),
        );
        pending.into_iter().for_each(|write| write());
    }
}

impl JobRegistry {
    pub(crate) async fn authors(self: &Arc<Self>, workspace: &Workspace) -> Result<AuthorRecord> {
        let open = self.workspaces.repository(&workspace.project).await?;
        Ok(AuthorRecord { open, jobs: self.clone(), workspace: workspace.clone() })
    }

    /// Makes a step of what the workspace's jobs have written so far.
    pub(crate) async fn record_changes(self: &Arc<Self>, workspace: &Workspace) -> Result<()> {
        self.authors(workspace).await?.with(|authors| authors.note_jobs()).await
    }

    pub(super) async fn record_ended_job(self: &Arc<Self>, workspace: &WorkspaceId) -> Result<()> {
        let workspace = self.workspaces.get(workspace).await?;
        self.record_changes(&workspace).await?;
        self.workspaces.files_written(&workspace).await;
        Ok(())
    }
}
