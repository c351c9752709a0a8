//! Catching a task up with what is not its base: its branch on the remote, and its parent.

use std::sync::Arc;

use git::OnConflict;
use model::{BaseChange, Result, Workspace, WorkspaceId};
use protocol::Incoming;

use super::Landings;

impl Landings {
    /// What a task could not take in by itself.
    pub(crate) fn held_back(&self, workspace: &WorkspaceId) -> Option<Incoming> {
        self.held_back.lock().get(workspace).copied()
    }

    pub(crate) fn hold_back(&self, workspace: &Workspace, incoming: Option<Incoming>) {
        let before = match incoming {
            Some(incoming) => self.held_back.lock().insert(workspace.id.clone(), incoming),
            None => self.held_back.lock().remove(&workspace.id),
        };
        if before != incoming {
            self.workspaces.notify_project(&workspace.project);
        }
    }

    /// Takes in both, as far as they are known here. The caller has the lease.
    pub(crate) async fn catch_up_now(
        &self,
        workspace: &Workspace,
        on_conflict: OnConflict,
    ) -> Result<BaseChange> {
        let brought = self.in_repository(workspace, move |db, open, task, journal| {
            let worktree = open.worktree(db, task)?;
            let Some(branch) = open.snapshots.remote_branch(&worktree)? else {
                return Ok(BaseChange::Empty);
            };
            match open.snapshots.repository().fetched_tip(&branch)? {
                Some(theirs) if open.snapshots.is_incoming(&worktree, &theirs)? => {
                    let name = branch.to_string();
                    open.snapshots.bring_in(&worktree, (&theirs, &name), on_conflict, journal)
                }
                _ => Ok(BaseChange::Empty),
            }
        });
        let (mut change, mut source) = (brought.await?, Incoming::Remote);
        if change.went_through() {
            let followed = self.follow_parent(workspace, on_conflict).await?;
            // What was brought in stands, though the rest has to wait.
            if on_conflict == OnConflict::Skip && change != BaseChange::Empty {
                self.after_write(workspace).await;
            }
            (change, source) = (change.and(followed), Incoming::Parent);
        }
        let waits = on_conflict == OnConflict::Skip && !change.went_through();
        self.hold_back(workspace, waits.then_some(source));
        Ok(change)
    }

    /// Runs `work`, which nobody asked for, as a workspace's writer. None while it has another.
    pub(crate) async fn as_upkeep(
        &self,
        workspace: &Workspace,
        work: impl Future<Output = Result<BaseChange>>,
    ) -> Result<Option<BaseChange>> {
        let Some(lease) = self.workspaces.upkeep_lease(&workspace.id).await else {
            return Ok(None);
        };
        let _writing = self.core.lifetime.defer_quit();
        self.workspaces.settle(&lease).await?;
        let change = self.with_lease(&lease, workspace, work).await?;
        if matches!(change, BaseChange::Applied { .. }) {
            self.after_write(workspace).await;
        }
        Ok(Some(change))
    }

    /// Catches a task up where nothing conflicts: now if it is idle, and else as soon as it is.
    pub(crate) async fn catch_up(self: &Arc<Self>, workspace: &WorkspaceId) {
        if self.try_to_catch_up(workspace).await.is_some() {
            self.catch_up_later(workspace.clone());
        }
    }

    pub(super) fn catch_up_later(self: &Arc<Self>, workspace: WorkspaceId) {
        if !self.due.lock().insert(workspace.clone()) {
            return;
        }
        let landings = self.clone();
        self.core.lifetime.spawn_held("catch a task up", async move {
            let (ending, mut awaited) = (&landings.core.lifetime.ending, workspace.clone());
            while ending
                .run_until_cancelled(landings.workspaces.until_idle(&awaited))
                .await
                .is_some()
            {
                // From here on, news is for another round.
                landings.due.lock().remove(&workspace);
                match landings.try_to_catch_up(&workspace).await {
                    Some(busy) if landings.due.lock().insert(workspace.clone()) => awaited = busy,
                    _ => break,
                }
            }
            Ok(())
        });
    }

    /// Returns the workspace whose writer it has to wait for, if any: its own, or its parent's.
    async fn try_to_catch_up(&self, id: &WorkspaceId) -> Option<WorkspaceId> {
        let task = self
            .workspaces
            .get(id)
            .await
            .ok()
            .filter(|it| it.is_present() && it.foreign.is_none())?;
        // A parent's files are half written in the middle of its turn.
        if let Some(parent) = task.stacked_on.clone().filter(|it| self.workspaces.has_writer(it)) {
            return Some(parent);
        }
        match self.as_upkeep(&task, self.catch_up_now(&task, OnConflict::Skip)).await {
            Ok(done) => done.is_none().then_some(task.id),
            Err(cause) => {
                tracing::warn!(workspace = %id, %cause, "could not catch a task up");
                None
            }
        }
    }
}
