//! Leases, which give a workspace one writer at a time.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Error, ErrorCode, Result, Workspace, WorkspaceId};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::Workspaces;

#[derive(Default)]
pub(super) struct Leases(parking_lot::Mutex<HashMap<WorkspaceId, Arc<Mutex<()>>>>);

/// The right to change a workspace's files, until it is dropped.
pub(crate) struct WriteLease {
    pub(super) workspace: WorkspaceId,
    _held: OwnedMutexGuard<()>,
}

impl Leases {
    fn of(&self, workspace: &WorkspaceId) -> Arc<Mutex<()>> {
        self.0.lock().entry(workspace.clone()).or_default().clone()
    }
}

impl Workspaces {
    /// Waits for the lease: first come, first served.
    pub(crate) async fn lease(&self, workspace: &WorkspaceId) -> WriteLease {
        WriteLease {
            workspace: workspace.clone(),
            _held: self.leases.of(workspace).lock_owned().await,
        }
    }

    /// The lease of a workspace that nobody is writing to, or else a refusal.
    pub(crate) fn idle_lease(&self, workspace: &Workspace) -> Result<WriteLease> {
        self.try_lease(&workspace.id).ok_or_else(|| {
            Error::new(ErrorCode::Busy, format!("{} is still being worked on.", workspace.name))
                .hint("Wait for its setup, turn or landing to end, or stop it; then try again.")
        })
    }

    /// As `idle_lease`, with nothing left half done there.
    pub(crate) async fn settled_lease(&self, workspace: &Workspace) -> Result<WriteLease> {
        let lease = self.idle_lease(workspace)?;
        self.settle(&lease).await.map(|()| lease)
    }

    /// The lease, or None while another writer has it.
    pub(crate) fn try_lease(&self, workspace: &WorkspaceId) -> Option<WriteLease> {
        self.leases
            .of(workspace)
            .try_lock_owned()
            .ok()
            .map(|held| WriteLease { workspace: workspace.clone(), _held: held })
    }
}
