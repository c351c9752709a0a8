//! Bringing a base's commits into a workspace, with the conflicts that this can leave.

use git::{Journal, OnConflict};
use model::{BaseChange, Conflict, ConflictSide, Fact, RelPath, Result, Workspace};
use store::Database;

use super::Landings;
use crate::workspace::OpenProject;

impl Landings {
    /// Merges into a workspace what others have pushed to its branch, and its parent or else its
    /// base. Conflicts stay there, for the agent.
    pub(crate) async fn update(&self, workspace: &Workspace) -> Result<BaseChange> {
        super::require_own_code(workspace)?;
        self.as_writer(workspace, async {
            let caught_up = self.catch_up_now(workspace, OnConflict::Leave).await?;
            let is_stacked = self.workspaces.stored(&workspace.id).await?.stacked_on.is_some();
            if is_stacked || !caught_up.went_through() {
                return Ok(caught_up);
            }
            let updated = self.in_repository(workspace, |db, open, task, journal| {
                open.reclaim_landings(db, task)?;
                open.snapshots.update(&open.worktree(db, task)?, &task.title, journal)
            });
            Ok(caught_up.and(updated.await?))
        })
        .await
    }

    /// Changes the branch that a workspace lands on. Its files stay as they are, and it leaves its
    /// stack.
    pub(crate) async fn retarget(&self, workspace: &Workspace, base: String) -> Result<Workspace> {
        super::require_own_code(workspace)?;
        self.held_back.lock().remove(&workspace.id);
        self.write(workspace, move |db, open, task, journal| {
            let (start, base) = open.snapshots.retarget(&open.worktree(db, task)?, base.trim())?;
            journal.record(&[Fact::Start(start), Fact::Base(base), Fact::StackedOn(None)], None)?;
            Ok(db.workspace(&task.id)?.0)
        })
        .await
    }

    pub(crate) async fn abort_merge(&self, workspace: &Workspace) -> Result<BaseChange> {
        self.write(workspace, |db, open, task, journal| {
            open.snapshots.abort_merge(&open.worktree(db, task)?, journal)
        })
        .await
    }

    /// Takes one side of a conflict whole, and returns the conflicts that are left.
    pub(crate) async fn resolve(
        &self,
        workspace: &Workspace,
        path: RelPath,
        side: ConflictSide,
    ) -> Result<Vec<Conflict>> {
        self.write(workspace, move |db, open, task, journal| {
            let (checkout, status) = (open.checkout(task)?, open.status(db, task)?);
            open.snapshots.resolve(&checkout, &status, (&path, side), journal)
        })
        .await?;
        self.workspaces.conflicts(workspace).await
    }

    /// As `as_writer`, for git work that blocks.
    async fn write<T: Send + 'static>(
        &self,
        workspace: &Workspace,
        work: impl FnOnce(&Database, &OpenProject, &Workspace, &dyn Journal) -> Result<T>
        + Send
        + 'static,
    ) -> Result<T> {
        self.as_writer(workspace, self.in_repository(workspace, work)).await
    }

    /// Runs git work that blocks, with the workspace's journal.
    pub(crate) async fn in_repository<T: Send + 'static>(
        &self,
        workspace: &Workspace,
        work: impl FnOnce(&Database, &OpenProject, &Workspace, &dyn Journal) -> Result<T>
        + Send
        + 'static,
    ) -> Result<T> {
        let open = self.workspaces.repository(&workspace.project).await?;
        let (task, journal) = (workspace.clone(), self.workspaces.journal(&workspace.id));
        self.core.db(move |db| work(db, &open, &task, &journal)).await
    }
}
