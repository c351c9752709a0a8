//! Freeing what a project takes up in the data directory.

use std::fs;
use std::time::Duration;

use git::{Retention, remove_folder};
use model::{Error, ProjectId, Result};

use super::{Workspaces, WriteLease};
use crate::core::blocking;

impl Workspaces {
    /// Drops all of a project's snapshots but the latest of each workspace.
    pub(crate) async fn prune_snapshots(&self, project: &ProjectId) -> Result<()> {
        let open = self.repository(project).await?;
        // A running turn needs the snapshot that it began with.
        let _leases = self.all_idle_leases(project).await?;
        blocking(move || open.snapshots.prune(Retention { age: Duration::ZERO, bytes: 0 })).await
    }

    /// Deletes the packages that a project's sandboxed commands downloaded.
    pub(crate) async fn clear_caches(&self, project: &ProjectId) -> Result<()> {
        let folder = self.core.home.private_caches(project);
        let _leases = self.all_idle_leases(project).await?;
        blocking(move || {
            // The folder itself stays: a job's sandbox may have it mounted.
            let inside = fs::read_dir(&folder).into_iter().flatten().flatten();
            for (path, kind) in inside.map(|entry| (entry.path(), entry.file_type())) {
                let is_folder = kind.is_ok_and(|kind| kind.is_dir());
                let removed = if is_folder { remove_folder(&path) } else { fs::remove_file(&path) };
                removed.map_err(|why| {
                    Error::io(format_args!("remove {}", path.display()), why)
                        .hint("Stop the jobs that use it, and try again.")
                })?;
            }
            Ok(())
        })
        .await
    }

    async fn all_idle_leases(&self, project: &ProjectId) -> Result<Vec<WriteLease>> {
        let all = self.in_project(project).await?;
        futures::future::try_join_all(all.iter().map(|it| self.idle_lease(it))).await
    }
}
