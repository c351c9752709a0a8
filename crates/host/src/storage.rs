//! What each project takes up in the data directory.

use std::cmp::Reverse;
use std::fs;
use std::time::Duration;

use async_trait::async_trait;
use git::{Retention, remove_folder, size_of};
use model::{Error, ProjectId, Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{InProject, Nothing, ProjectStorage, StorageMethods, WorkspaceStorage};

use crate::lease::WriteLease;
use crate::{Host, Session, blocking};

#[async_trait]
impl StorageMethods for Session {
    async fn storage_report(&self, _: Nothing) -> Result<Vec<ProjectStorage>> {
        let host = self.host.clone();
        let measure = move |db: &store::Store| {
            let sized = |workspace: Workspace| {
                let bytes = match workspace.state {
                    WorkspaceState::Archived => size_of(&host.archive_folder(&workspace)),
                    _ => size_of(&workspace.path),
                };
                WorkspaceStorage { workspace, bytes }
            };
            let mut report = Vec::new();
            for (project, forgotten) in db.all_projects()? {
                let all = db.workspaces(&project.id)?.into_iter();
                let mut workspaces: Vec<_> =
                    all.filter(|it| it.kind == WorkspaceKind::Managed).map(sized).collect();
                workspaces.sort_by_key(|it| Reverse(it.bytes));
                let snapshots = size_of(&host.snapshots_folder(&project.id));
                let caches = size_of(&host.private_caches(&project.id));
                let checkouts = size_of(&host.checkouts_folder(&project.id));
                report.push(ProjectStorage {
                    project,
                    forgotten,
                    snapshots,
                    caches,
                    checkouts,
                    workspaces,
                });
            }
            Ok(report)
        };
        self.host.db(measure).await
    }

    async fn storage_prune(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        let open = self.host.repository(&project.id).await?;
        // A running turn needs the snapshot that it began with.
        let leases = self.host.all_at_rest(project.id).await?;
        blocking(move || {
            let _leases = leases;
            open.snapshots.prune(Retention { age: Duration::ZERO, bytes: 0 }).map(|()| Nothing {})
        })
        .await
    }

    async fn storage_clear_checkouts(&self, params: InProject) -> Result<Nothing> {
        let open = self.host.repository(&self.project(params.project).await?.id).await?;
        blocking(move || open.checkouts.clear().map(|()| Nothing {})).await
    }

    async fn storage_clear_caches(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        let folder = self.host.private_caches(&project.id);
        let leases = self.host.all_at_rest(project.id).await?;
        blocking(move || {
            let _leases = leases;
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
            Ok(Nothing {})
        })
        .await
    }
}

impl Host {
    async fn all_at_rest(&self, project: ProjectId) -> Result<Vec<WriteLease>> {
        let all = self.db(move |db| db.workspaces(&project)).await?;
        all.iter().map(|it| self.lease_at_rest(it)).collect()
    }
}
