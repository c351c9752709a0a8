//! Checking the base in the background, so that a project's first landing is no cold build.

use std::sync::Arc;

use model::{Result, Script, Workspace, WorkspaceKind};
use process::Environment;

use super::{Candidate, Checks, Requester};
use crate::core::blocking;

impl Checks {
    pub(super) fn warm(self: Arc<Self>, workspace: Workspace, environment: Environment) {
        if workspace.kind == WorkspaceKind::Default || workspace.foreign.is_some() {
            return;
        }
        self.core.clone().lifetime.spawn(async move {
            if let Err(cause) = self.check_base(&workspace, environment).await {
                tracing::warn!(%cause, "could not warm a clean checkout");
            }
        });
    }

    async fn check_base(&self, workspace: &Workspace, environment: Environment) -> Result<()> {
        let pool = self.pool(workspace);
        let open = self.workspaces.repository(&workspace.project).await?;
        let check =
            self.settings.script(&workspace.project, Script::Check).await?.filter(|it| it.trusted);
        let Some((check, warming)) = check.and_then(|check| Some((check, pool.begin_warming()?)))
        else {
            return Ok(());
        };
        let parent = self.candidate(workspace).await?.parent;
        let (project, start) = (open.clone(), parent.clone());
        let tree = blocking(move || project.snapshots.tree_of(start.as_ref())).await?;
        let (ending, yields) = (&self.core.lifetime.ending, warming.yields());
        let requester =
            Requester { workspace, environment, stop: ending, show: &|_| {}, in_background: true };
        let candidate = Candidate { tree, parent };
        let checked = self.check_tree(requester, &check.command, &candidate, yields);
        let quitting = async {
            ending.cancelled().await;
            yields.cancel();
            std::future::pending().await
        };
        tokio::select! { checked = checked => checked.map(drop), never = quitting => never }
    }
}
