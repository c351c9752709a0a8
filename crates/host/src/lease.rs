//! One writer a workspace at a time.

use std::collections::HashMap;
use std::sync::Arc;

use model::{Error, ErrorCode, Result, Workspace, WorkspaceId};
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::Host;

#[derive(Default)]
pub(crate) struct Leases(parking_lot::Mutex<HashMap<WorkspaceId, Arc<Mutex<()>>>>);

/// The right to change a workspace's files, until it is dropped.
pub(crate) struct WriteLease {
    _held: OwnedMutexGuard<()>,
}

impl Leases {
    fn of(&self, workspace: &WorkspaceId) -> Arc<Mutex<()>> {
        self.0.lock().entry(workspace.clone()).or_default().clone()
    }
}

impl Host {
    /// Waits its turn: first come, first served.
    pub(crate) async fn lease(&self, workspace: &WorkspaceId) -> WriteLease {
        WriteLease { _held: self.leases.of(workspace).lock_owned().await }
    }

    pub(crate) fn lease_at_rest(&self, workspace: &Workspace) -> Result<WriteLease> {
        self.try_lease(&workspace.id).ok_or_else(|| {
            Error::new(ErrorCode::Busy, format!("{} is still being worked on.", workspace.name))
                .hint("Wait for its setup, turn or landing to end, or stop it; then try again.")
        })
    }

    /// As `lease_at_rest`, with nothing left half done there.
    pub(crate) async fn settled_lease(&self, workspace: &Workspace) -> Result<WriteLease> {
        let lease = self.lease_at_rest(workspace)?;
        self.settle(&lease, &workspace.id).await.map(|()| lease)
    }

    /// None while another writer has it.
    pub(crate) fn try_lease(&self, workspace: &WorkspaceId) -> Option<WriteLease> {
        self.leases.of(workspace).try_lock_owned().ok().map(|held| WriteLease { _held: held })
    }
}
