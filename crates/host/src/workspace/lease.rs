//! Leases, which give a workspace one writer at a time.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Error, ErrorCode, Result, Workspace, WorkspaceId};
use tokio::sync::{Mutex, OwnedMutexGuard, RwLock, watch};

use super::Workspaces;

#[derive(Default)]
pub(super) struct Leases(parking_lot::Mutex<HashMap<WorkspaceId, Slot>>);

#[derive(Clone, Default)]
struct Slot {
    writer: Arc<Mutex<()>>,
    /// Held, with the lease, by brief work that nobody asked for. Whoever asks for something
    /// meanwhile waits for that, and is not refused.
    upkeep: Arc<Mutex<()>>,
    is_held: watch::Sender<bool>,
    moving: Arc<RwLock<()>>,
}

/// The right to change a workspace's files, until it is dropped.
pub(crate) struct WriteLease {
    pub(super) workspace: WorkspaceId,
    is_held: watch::Sender<bool>,
    _held: OwnedMutexGuard<()>,
    _upkeep: Option<OwnedMutexGuard<()>>,
}

impl Drop for WriteLease {
    fn drop(&mut self) {
        self.is_held.send_replace(false);
    }
}

impl Leases {
    fn of(&self, workspace: &WorkspaceId) -> Slot {
        self.0.lock().entry(workspace.clone()).or_default().clone()
    }

    fn grant(&self, workspace: &WorkspaceId, held: OwnedMutexGuard<()>) -> WriteLease {
        let is_held = self.of(workspace).is_held;
        is_held.send_replace(true);
        WriteLease { workspace: workspace.clone(), is_held, _held: held, _upkeep: None }
    }
}

impl Workspaces {
    /// Waits for the lease: first come, first served.
    pub(crate) async fn lease(&self, workspace: &WorkspaceId) -> WriteLease {
        self.leases.grant(workspace, self.leases.of(workspace).writer.lock_owned().await)
    }

    /// The lease of a workspace that nobody is writing to, or else a refusal.
    pub(crate) async fn idle_lease(&self, workspace: &Workspace) -> Result<WriteLease> {
        let _after_upkeep = self.leases.of(&workspace.id).upkeep.lock_owned().await;
        self.try_lease(&workspace.id).ok_or_else(|| {
            Error::new(ErrorCode::Busy, format!("{} is still being worked on.", workspace.name))
                .hint("Wait for its setup, turn or landing to end, or stop it; then try again.")
        })
    }

    /// As `idle_lease`, with nothing left half done there.
    pub(crate) async fn settled_lease(&self, workspace: &Workspace) -> Result<WriteLease> {
        let lease = self.idle_lease(workspace).await?;
        self.settle(&lease).await.map(|()| lease)
    }

    /// The lease for brief work that nobody asked for, or None while another writer has it.
    pub(crate) async fn upkeep_lease(&self, workspace: &WorkspaceId) -> Option<WriteLease> {
        let upkeep = self.leases.of(workspace).upkeep.lock_owned().await;
        let mut lease = self.try_lease(workspace)?;
        lease._upkeep = Some(upkeep);
        Some(lease)
    }

    /// The lease, or None while another writer has it.
    pub(crate) fn try_lease(&self, workspace: &WorkspaceId) -> Option<WriteLease> {
        let held = self.leases.of(workspace).writer.try_lock_owned().ok()?;
        Some(self.leases.grant(workspace, held))
    }

    /// The lock that is written while a workspace's files and its start move together, and read
    /// for a status. One taken in between would show the incoming files as the task's own change.
    pub(crate) fn move_lock(&self, workspace: &WorkspaceId) -> Arc<RwLock<()>> {
        self.leases.of(workspace).moving
    }

    pub(crate) fn has_writer(&self, workspace: &WorkspaceId) -> bool {
        *self.leases.of(workspace).is_held.borrow()
    }

    /// Resolves at a moment when a workspace has no writer. It takes no place in the queue.
    pub(crate) async fn until_idle(&self, workspace: &WorkspaceId) {
        self.leases.of(workspace).is_held.subscribe().wait_for(|is_held| !is_held).await.ok();
    }
}
