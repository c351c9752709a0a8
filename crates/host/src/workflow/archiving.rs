//! Archiving, restoring and deleting a task, with its terminals, jobs, scripts and chats.

use std::sync::Arc;

use model::{Error, RelPath, Result, Workspace, WorkspaceKind, WorkspaceState};
use process::Environment;
use protocol::Archiving;

use super::Services;
use super::chat_controls::ChatControls;

pub(crate) struct Archiver {
    services: Arc<Services>,
    controls: Arc<ChatControls>,
}

impl Archiver {
    pub(super) fn new(services: &Arc<Services>, controls: &Arc<ChatControls>) -> Arc<Self> {
        Arc::new(Self { services: services.clone(), controls: controls.clone() })
    }

    /// Archives a task, unless that would lose more than `discard`, or would end a program in one
    /// of its terminals while those are to be spared.
    pub(crate) async fn archive(
        &self,
        workspace: &Workspace,
        discard: Vec<RelPath>,
        spare_terminals: bool,
    ) -> Result<Archiving> {
        let Services { workspaces, exec, .. } = &*self.services;
        match workspace.kind {
            WorkspaceKind::Managed => {}
            WorkspaceKind::Default => {
                return Err(Error::invalid(
                    "The project folder is yours, so it is never archived.",
                )
                .hint("To take the project off the list, forget it."));
            }
            WorkspaceKind::External => {
                let message =
                    format!("{} is your own worktree, so it is never archived.", workspace.name);
                return Err(Error::invalid(message).hint("To take it off the list, detach it."));
            }
        }
        if spare_terminals && let Some(programs) = exec.terminals.programs_in(&workspace.id).await?
        {
            return Ok(Archiving::Busy { programs });
        }
        let record_jobs =
            async { exec.jobs.record_changes(&workspaces.get(&workspace.id).await?).await };
        workspaces.archive(workspace, discard, record_jobs).await
    }

    /// Brings back a workspace that is archived or missing.
    pub(crate) async fn restore(
        &self,
        workspace: Workspace,
        environment: Environment,
    ) -> Result<Workspace> {
        let Services { core, workspaces, exec, .. } = &*self.services;
        if workspace.is_present() {
            return Ok(workspace);
        }
        let _restoring = core.lifetime.defer_quit();
        let (restored, sets_up) = workspaces.restore(&workspace).await?;
        if sets_up {
            exec.scripts.set_up(&restored, environment).await;
        }
        // A setup that has begun holds the lease, and finishes the restore when it ends.
        if let Some(lease) = workspaces.try_lease(&restored.id) {
            workspaces.settle(&lease).await?;
        }
        Ok(restored)
    }

    /// Deletes an archived workspace and its chats for good.
    pub(crate) async fn purge(&self, workspace: &Workspace) -> Result<()> {
        let Services { workspaces, chats, .. } = &*self.services;
        let lease = workspaces.idle_lease(workspace)?;
        let workspace = workspaces.get(&workspace.id).await?;
        if workspace.state != WorkspaceState::Archived {
            return Err(Error::invalid(format!("{} is not archived.", workspace.name))
                .hint("Only an archived workspace can be deleted for good."));
        }
        for chat in chats.in_workspace(&workspace.id).await? {
            self.controls.delete(chat.id).await?;
        }
        workspaces.delete(&lease, workspace).await
    }
}
