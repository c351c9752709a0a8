//! What each project takes up in the data directory.

use std::cmp::Reverse;
use std::sync::Arc;

use git::size_of;
use model::{Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{ProjectStorage, WorkspaceStorage};

use crate::core::Core;

pub(crate) struct Storage {
    core: Arc<Core>,
}

impl Storage {
    pub(crate) fn new(core: &Arc<Core>) -> Self {
        Self { core: core.clone() }
    }

    pub(crate) async fn report(&self) -> Result<Vec<ProjectStorage>> {
        let home = self.core.home.clone();
        let measure = move |db: &store::Database| {
            let sized = |workspace: Workspace| {
                let bytes = match workspace.state {
                    WorkspaceState::Archived => size_of(&home.archive_folder(&workspace)),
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
                let snapshots = size_of(&home.snapshots_folder(&project.id));
                let caches = size_of(&home.private_caches(&project.id));
                let checkouts = size_of(&home.checkouts_folder(&project.id));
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
        self.core.db(measure).await
    }
}
