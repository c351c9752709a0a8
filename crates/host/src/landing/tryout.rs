//! "Try in my folder": a task's files in the project folder, for the tools that only run there.

use git::WorktreeStatus;
use model::{Error, ProjectId, RelPath, Replayed, Result, Workspace, WorkspaceId, WorkspaceKind};
use protocol::TryoutSignal;

use super::Landings;

impl Landings {
    /// Puts a task's files in the project folder, in place of any other task's.
    pub(crate) async fn start_tryout(&self, task: &Workspace) -> Result<Replayed> {
        if task.kind == WorkspaceKind::Default {
            return Err(Error::invalid("These files are the project folder's already.")
                .hint("Name a task."));
        }
        task.require_may_run()?;
        if !self.workspaces.conflicts(task).await?.is_empty() {
            return Err(Error::invalid(format!("{} has unresolved conflicts.", task.name))
                .hint("Resolve them first."));
        }
        self.workspaces.changes(task).await?;
        let status = self.workspaces.status(task).await?;
        self.try_out(&task.project, Some((task.id.clone(), status)), Vec::new()).await
    }

    pub(crate) async fn end_tryout(
        &self,
        project: &ProjectId,
        keep: Vec<RelPath>,
    ) -> Result<Replayed> {
        self.try_out(project, None, keep).await
    }

    /// Takes a task's files out before they land, where they would be in their own way. If that
    /// cannot be done, the landing names them.
    pub(super) async fn end_tryout_of(&self, task: &Workspace) -> Result<()> {
        let folder = self.workspaces.folder_of(&task.project).await?;
        if self.workspaces.tryout(&folder, None).await?.is_some_and(|it| it.task == task.id) {
            self.end_tryout(&task.project, Vec::new()).await?;
        }
        Ok(())
    }

    /// The task whose files the project folder holds.
    pub(crate) async fn tryout(&self, project: &ProjectId) -> Result<Option<TryoutSignal>> {
        let folder = self.workspaces.folder_of(project).await?;
        let tryout = self.workspaces.tryout(&folder, self.workspaces.last_seen(&folder.id)).await?;
        Ok(tryout.map(|it| TryoutSignal {
            is_outdated: self
                .workspaces
                .last_seen(&it.task)
                .is_some_and(|now| now.landable != it.tried),
            task: it.task,
        }))
    }

    async fn try_out(
        &self,
        project: &ProjectId,
        next: Option<(WorkspaceId, WorktreeStatus)>,
        keep: Vec<RelPath>,
    ) -> Result<Replayed> {
        let folder = self.workspaces.folder_of(project).await?;
        let _writing =
            (self.workspaces.settled_lease(&folder).await?, self.core.lifetime.defer_quit());
        let open = self.workspaces.repository(project).await?;
        let _no_landing = open.landing.lock().await;
        let outcome = self.in_repository(&folder, move |db, open, folder, journal| {
            let (present, next) =
                (db.tryout(&folder.id)?, next.as_ref().map(|(id, status)| (id, status)));
            if present.is_none() && next.is_none() {
                return Ok(Replayed::Empty);
            }
            open.snapshots.try_out(present.as_ref(), next, &keep, journal)
        });
        let outcome = outcome.await;
        self.workspaces.files_written(&folder).await;
        self.workspaces.notify_project(project);
        outcome
    }
}
