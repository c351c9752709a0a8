//! Archiving, restoring and deleting a task, with its terminals, jobs, scripts, chats and writers.

use std::sync::Arc;

use model::{Error, RelPath, Result, Workspace, WorkspaceKind, WorkspaceState};
use process::Environment;
use protocol::Archiving;
use store::Chat;

use super::Services;
use super::chat_controls::ChatControls;
use crate::chat::Initiator;

pub(crate) struct Archiver {
    services: Arc<Services>,
    pub(super) controls: Arc<ChatControls>,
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
        initiator: Initiator,
    ) -> Result<Archiving> {
        let Services { core, workspaces, exec, chats, .. } = &*self.services;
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
        let (_archiving, own) =
            (core.lifetime.defer_quit(), chats.in_workspace(&workspace.id).await?);
        let archiving = self.services.archive(workspace, discard).await?;
        if matches!(archiving, Archiving::Archived { .. }) {
            self.controls.stop_task(&workspace.id).await?;
            for writer in self.writers_in(workspace).await? {
                self.services
                    .archive(&workspaces.get(&writer.workspace).await?, Vec::new())
                    .await?;
                chats.announce_state(&writer.id).await;
            }
            for writer in own.iter().filter(|chat| chat.is_awaited_writer()) {
                self.controls.drop_writer(writer, initiator.clone()).await?;
            }
        }
        Ok(archiving)
    }

    /// The writers of a task's chats.
    async fn writers_in(&self, workspace: &Workspace) -> Result<Vec<Chat>> {
        let mut writers = Vec::new();
        for chat in self.services.chats.in_workspace(&workspace.id).await? {
            writers.extend(self.controls.writers_of(&chat.id).await?);
        }
        Ok(writers)
    }

    /// Brings back a workspace that is archived or missing, and the writers that went with it.
    pub(crate) async fn restore(
        &self,
        workspace: Workspace,
        environment: Environment,
    ) -> Result<Workspace> {
        let Services { workspaces, chats, .. } = &*self.services;
        let restored = self.restore_one(workspace, environment.clone()).await?;
        for writer in self.writers_in(&restored).await? {
            if writer.owes_merge && writer.is_archived && !writer.digest.dismissed {
                self.restore_one(workspaces.get(&writer.workspace).await?, environment.clone())
                    .await?;
                chats.announce_state(&writer.id).await;
            }
        }
        Ok(restored)
    }

    async fn restore_one(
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

    /// Deletes an archived workspace for good, with its chats and its writers' archives.
    pub(crate) async fn purge(&self, workspace: &Workspace, initiator: Initiator) -> Result<()> {
        let writers = self.writers_in(workspace).await?;
        self.purge_one(workspace, &initiator).await?;
        for writer in writers.iter().filter(|writer| writer.is_archived) {
            self.purge_one(&self.services.workspaces.get(&writer.workspace).await?, &initiator)
                .await?;
        }
        Ok(())
    }

    async fn purge_one(&self, workspace: &Workspace, initiator: &Initiator) -> Result<()> {
        let Services { workspaces, chats, .. } = &*self.services;
        let lease = workspaces.idle_lease(workspace).await?;
        let workspace = workspaces.get(&workspace.id).await?;
        if workspace.state != WorkspaceState::Archived {
            return Err(Error::invalid(format!("{} is not archived.", workspace.name))
                .hint("Only an archived workspace can be deleted for good."));
        }
        for chat in chats.in_workspace(&workspace.id).await? {
            self.controls.delete(chat.id, initiator.clone()).await?;
        }
        workspaces.delete(&lease, workspace).await
    }
}
