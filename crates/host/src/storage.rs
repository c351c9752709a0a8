//! What each project takes up in the data directory.

use std::cmp::Reverse;
use std::time::Duration;

use async_trait::async_trait;
use git::{Retention, size_of};
use model::{Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{InProject, Nothing, ProjectStorage, StorageMethods, WorkspaceStorage};

use crate::{Session, blocking};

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
                report.push(ProjectStorage { project, forgotten, snapshots, workspaces });
            }
            Ok(report)
        };
        self.host.db(measure).await
    }

    async fn storage_prune(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        let open = self.host.repository(&project.id).await?;
        let id = project.id;
        // A running turn needs the snapshot that it began with.
        let all = self.host.db(move |db| db.workspaces(&id)).await?;
        let leases: Result<Vec<_>> = all.iter().map(|it| self.host.lease_at_rest(it)).collect();
        let leases = leases?;
        blocking(move || {
            let _leases = leases;
            open.snapshots.prune(Retention { age: Duration::ZERO, bytes: 0 }).map(|()| Nothing {})
        })
        .await
    }
}
