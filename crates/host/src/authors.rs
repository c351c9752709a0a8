//! Tells a workspace's record of authors what its turns, commands and jobs are doing.

use std::sync::Arc;

use git::Authors;
use model::{RelPath, Result, Workspace};
use protocol::Event;

use crate::jobs::AllJobs;
use crate::projects::OpenProject;
use crate::{Host, blocking};

/// One workspace's record of who changed what.
#[derive(Clone)]
pub(crate) struct AuthorRecord {
    open: Arc<OpenProject>,
    db: Arc<store::Store>,
    jobs: Arc<AllJobs>,
    workspace: Workspace,
}

impl AuthorRecord {
    /// It blocks.
    fn using<T>(&self, work: impl FnOnce(&Authors) -> Result<T>) -> Result<T> {
        let id = &self.workspace.id;
        work(&Authors {
            store: &self.open.snapshots,
            checkout: &self.open.checkout(&self.workspace)?,
            jobs: &|| self.jobs.running_in(id),
            add_step: &|deed, change| self.db.add_step(id, &deed, &change, false).map(drop),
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

/// A look that fails stops no tool. What it missed goes to the next look that works.
fn warn(looked: Result<()>) {
    if let Err(cause) = looked {
        tracing::warn!(%cause, "could not tell who changed what");
    }
}

#[async_trait::async_trait]
impl agent::Witness for AuthorRecord {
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

impl Host {
    pub(crate) async fn authors(&self, workspace: &Workspace) -> Result<AuthorRecord> {
        let open = self.repository(&workspace.project).await?;
        let (db, jobs) = (self.store.clone(), self.jobs.clone());
        Ok(AuthorRecord { open, db, jobs, workspace: workspace.clone() })
    }

    /// Makes a step of what the workspace's jobs have written so far.
    pub(crate) async fn note_jobs(&self, workspace: &Workspace) -> Result<()> {
        self.authors(workspace).await?.with(|authors| authors.note_jobs()).await
    }

    pub(crate) async fn note_ended_job(&self, workspace: &model::WorkspaceId) -> Result<()> {
        let workspace = self.sighted(workspace).await?;
        self.note_jobs(&workspace).await?;
        self.changes(&workspace).await?;
        self.bus.publish(Event::FilesChanged { workspace: workspace.id });
        Ok(())
    }
}
