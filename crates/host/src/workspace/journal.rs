//! Finishing or reversing the operations that were cut short.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use model::{Fact, Operation, Result, Workspace, WorkspaceId, WorkspaceKind};
use parking_lot::Mutex;
use protocol::Event;
use store::OpenOperation;
use tokio::sync::{OwnedRwLockWriteGuard, RwLock};

use super::archive_steps::ArchiveSteps;
use super::{Workspaces, WriteLease};
use crate::core::blocking;

/// One workspace's place in the journal. Its methods block.
pub(crate) struct WorkspaceJournal {
    db: Arc<store::Database>,
    workspace: WorkspaceId,
    move_lock: Arc<RwLock<()>>,
    /// Held for as long as a move of the worktree is the open operation.
    moving: Mutex<Option<OwnedRwLockWriteGuard<()>>>,
}

impl git::Journal for WorkspaceJournal {
    fn record(&self, facts: &[Fact], next: Option<&Operation>) -> Result<()> {
        let (mut moving, moves) =
            (self.moving.lock(), matches!(next, Some(Operation::MoveWorktree(_))));
        if moves && moving.is_none() {
            *moving = Some(futures::executor::block_on(self.move_lock.clone().write_owned()));
        }
        let recorded = self.db.record(&self.workspace, facts, next);
        moving.take_if(|_| !moves || recorded.is_err());
        recorded
    }
}

impl Workspaces {
    pub(crate) fn journal(&self, workspace: &WorkspaceId) -> WorkspaceJournal {
        WorkspaceJournal {
            db: self.core.database.clone(),
            workspace: workspace.clone(),
            move_lock: self.move_lock(workspace),
            moving: Mutex::default(),
        }
    }

    /// Settles every workspace that is free. One that cannot be settled now keeps its record, and
    /// is tried again before anything else writes there.
    pub(crate) async fn settle_all(&self) -> Result<()> {
        for id in self.core.db(|db| db.unsettled_workspaces()).await? {
            if let Some(lease) = self.try_lease(&id)
                && let Err(cause) = self.settle(&lease).await
            {
                tracing::warn!(workspace = %id, %cause, "could not settle an operation");
            }
        }
        Ok(())
    }

    /// Leaves nothing half done in the workspace: no open operation, and no commit of an agent's
    /// that its branch lacks.
    pub(crate) async fn settle(&self, lease: &WriteLease) -> Result<()> {
        self.settle_operation(lease).await?;
        let workspace = self.stored(&lease.workspace).await?;
        if let Err(cause) = self.take_commits(workspace).await {
            // Their changes are in the files, and the next command tries again.
            tracing::warn!(workspace = %lease.workspace, %cause, "could not take out the commits");
        }
        Ok(())
    }

    async fn take_commits(&self, workspace: Workspace) -> Result<()> {
        if !workspace.is_present() || workspace.kind == WorkspaceKind::Default {
            return Ok(());
        }
        let open = self.repository(&workspace.project).await?;
        blocking(move || {
            let (checkout, base) = (open.checkout(&workspace)?, workspace.base.as_deref());
            open.snapshots.take_commits(&checkout, &workspace.id, base)
        })
        .await
    }

    /// Finishes or reverses the workspace's open operation, if it has one.
    async fn settle_operation(&self, lease: &WriteLease) -> Result<()> {
        let id = &lease.workspace;
        let key = id.clone();
        let found = self.core.db(move |db| Ok((db.open_operation(&key)?, db.workspace(&key)?.0)));
        let (Some(OpenOperation { operation, at }), workspace) = found.await? else {
            return Ok(());
        };
        let since = UNIX_EPOCH + Duration::from_millis(at.unsigned_abs());
        let (open, journal) = (self.repository(&workspace.project).await?, self.journal(id));
        let (project, folder) = (open.clone(), self.core.home.archive_folder(&workspace));
        let _no_landing = match operation {
            Operation::MoveBase(_) | Operation::Sync(_) => Some(open.landing.lock().await),
            _ => None,
        };
        let settled = self.core.db(move |db| {
            let archived = ArchiveSteps { db, open: &project, folder, journal: &journal };
            match operation {
                Operation::Archive { discard } => {
                    archived.settle_archive(&workspace, since, &discard)
                }
                Operation::Restore { folder } => archived.reverse_restore(folder.as_deref()),
                Operation::Restored { sets_up } => archived.finish_restore(&workspace, sets_up),
                _ => project.snapshots.recover(
                    &project.recorded(db, &workspace)?,
                    &operation,
                    since,
                    &journal,
                ),
            }?;
            Ok(db.workspace(&workspace.id)?.0)
        });
        let workspace = settled.await?;
        if workspace.is_present() {
            self.changes(&workspace).await?;
            self.core.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        }
        self.notify_project(&workspace.project);
        self.notify_changed(id).await;
        Ok(())
    }
}
