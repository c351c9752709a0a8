//! Putting workspaces away, and bringing back those that were archived or went missing.

mod steps;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use git::Archive;
use model::{Error, RelPath, Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{
    ArchiveMethods, ArchiveWorkspace, Archiving, Event, InChat, InWorkspace, Nothing,
    RecordMethods, Script,
};

use crate::lease::WriteLease;
use crate::workspaces::Plot;
use crate::{Host, Session, blocking};
pub(crate) use steps::Archived;

#[async_trait]
impl ArchiveMethods for Session {
    async fn workspace_archive(&self, params: ArchiveWorkspace) -> Result<Archiving> {
        let workspace = self.workspace(&params.workspace).await?;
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
        if params.spare_terminals == Some(true)
            && let Some(programs) = self.host.programs_in_terminals(&workspace.id).await?
        {
            return Ok(Archiving::Busy { programs });
        }
        let discard = params.discard.unwrap_or_default();
        self.host.to_the_end(|host| async move { host.archive(workspace, discard).await }).await
    }

    async fn workspace_restore(&self, params: InWorkspace) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        if workspace.is_present() {
            return Ok(workspace);
        }
        let environment = self.environment().await;
        let restore = |host: Arc<Host>| async move {
            let lease = host.seize(&workspace).await;
            let (restored, sets_up) = host.restore(&lease, &workspace).await?;
            drop(lease);
            if sets_up {
                host.set_up(&restored, environment).await;
            }
            // A setup that has begun holds the lease, and finishes the restore when it ends.
            if let Some(lease) = host.try_lease(&restored.id) {
                host.settle(&lease, &restored.id).await?;
            }
            Ok(restored)
        };
        self.host.to_the_end(restore).await
    }

    async fn workspace_detach(&self, params: InWorkspace) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        if workspace.kind != WorkspaceKind::External {
            return Err(Error::invalid(format!("{} is not an attached worktree.", workspace.name))
                .hint("Archive a task, or forget the project."));
        }
        let _lease = self.host.seize(&workspace).await;
        self.host.place(Workspace { state: WorkspaceState::Archived, ..workspace }).await
    }

    async fn workspace_purge(&self, params: InWorkspace) -> Result<Nothing> {
        let host = &self.host;
        let workspace = self.workspace(&params.workspace).await?;
        let _lease = host.lease_at_rest(&workspace)?;
        let workspace = host.sighted(&workspace.id).await?;
        if workspace.state != WorkspaceState::Archived {
            return Err(Error::invalid(format!("{} is not archived.", workspace.name))
                .hint("Only an archived workspace can be deleted for good."));
        }
        let id = workspace.id.clone();
        let chats = host.db(move |db| db.chats(Some(&id))).await?;
        for chat in chats.into_iter().filter(|chat| !chat.is_nested()) {
            self.chat_delete(InChat { chat: chat.id }).await?;
        }
        let open = host.repository(&workspace.project).await.ok();
        let (folder, id) = (host.archive_folder(&workspace), workspace.id.clone());
        host.db(move |db| {
            let repository = open.as_ref().map(|open| open.snapshots.repository());
            Archive::discard(repository, folder)?;
            if let Some((repository, branch)) = repository.zip(workspace.own_branch()) {
                let in_use = db
                    .workspaces(&workspace.project)?
                    .iter()
                    .any(|it| it.base.as_deref() == Some(branch));
                if !in_use {
                    repository.drop_merged_branch(branch, workspace.base.as_deref())?;
                }
            }
            db.delete_workspace(&workspace.id)
        })
        .await?;
        host.bus.publish(Event::WorkspaceDeleted { workspace: id });
        Ok(Nothing {})
    }
}

impl Host {
    /// Ends everything that runs in a workspace, and nothing else. Whatever starts processes there
    /// adds itself here.
    pub(crate) async fn end_processes(&self, workspace: &Workspace) {
        self.chats.stop_in(&workspace.id).await;
        tokio::join!(self.jobs.stop_in(&workspace.id), self.close_terminals_in(&workspace.id));
        self.mcp.stop_in(&workspace.id).await;
        for script in Script::ALL {
            if let Some(running) = self.scripts.get(&workspace.id, script) {
                running.stop().await;
            }
        }
    }

    /// Takes the lease from whoever has it.
    async fn seize(&self, workspace: &Workspace) -> WriteLease {
        // Queued first, so that a turn which starts meanwhile waits behind it.
        let (lease, ()) = tokio::join!(self.lease(&workspace.id), self.end_processes(workspace));
        lease
    }

    pub(crate) fn archive_folder(&self, workspace: &Workspace) -> PathBuf {
        self.home.path().join("archives").join(workspace.id.as_str())
    }

    async fn archive(&self, workspace: Workspace, discard: Vec<RelPath>) -> Result<Archiving> {
        let open = self.repository(&workspace.project).await?;
        let folder = self.archive_folder(&workspace);
        if workspace.is_present() {
            // A refusal leaves the agent and its jobs running.
            let (open, folder, workspace) = (open.clone(), folder.clone(), workspace.clone());
            let losses = blocking(move || {
                Archive { repository: open.snapshots.repository(), folder }
                    .losses(&open.checkout(&workspace)?)
            });
            let losses = losses.await?;
            if losses.iter().any(|loss| !discard.contains(&loss.path)) {
                return Ok(Archiving::WouldLose { losses });
            }
        }
        let lease = self.seize(&workspace).await;
        let mut workspace = self.sighted(&workspace.id).await?;
        if workspace.state == WorkspaceState::Missing {
            self.restore(&lease, &workspace).await?;
        }
        self.settle(&lease, &workspace.id).await?;
        workspace = self.sighted(&workspace.id).await?;
        if workspace.state == WorkspaceState::Archived {
            return Ok(Archiving::Archived { workspace: workspace.into() });
        }
        self.note_jobs(&workspace).await?;
        // For the counts that the list of archives shows.
        self.changes(&workspace).await?;

        let (id, temp) = (workspace.id.clone(), self.private_temp(&workspace));
        let journal = self.journal(&id);
        let archive = move |db: &store::Store| {
            if let Err(losses) = (Archived { db, open: &open, folder, journal: &journal })
                .archive(&workspace, &discard)?
            {
                return Ok(Archiving::WouldLose { losses });
            }
            std::fs::remove_dir_all(temp).ok();
            Ok(Archiving::Archived { workspace: db.workspace(&workspace.id)?.0.into() })
        };
        let archived = self.db(archive).await;
        self.announce_workspace(&id).await.and(archived)
    }

    /// Leaves the restore open, to be settled after `setup` if that should run.
    async fn restore(
        &self,
        lease: &WriteLease,
        workspace: &Workspace,
    ) -> Result<(Workspace, bool)> {
        // What was cut short in a folder that is gone cannot be finished, and is replaced.
        let settled = self.settle(lease, &workspace.id).await;
        let workspace = self.sighted(&workspace.id).await?;
        if workspace.state != WorkspaceState::Missing {
            settled?;
        }
        if workspace.is_present() {
            return Ok((workspace, false));
        } else if workspace.kind == WorkspaceKind::Default {
            return Err(Error::not_found(format!(
                "{} is no longer there.",
                workspace.path.display()
            ))
            .hint("If you moved it, open it where it is now: its tasks come along."));
        }
        let open = self.repository(&workspace.project).await?;
        let _naming = open.naming.lock().await;
        let (project, folder, home) =
            (open.clone(), self.archive_folder(&workspace), self.home.clone());
        let journal = self.journal(&workspace.id);
        let restored = self.db(move |db| {
            let plot = Plot::of(db, &home, &db.project(&workspace.project)?)?;
            Archived { db, open: &project, folder, journal: &journal }.restore(&plot, workspace)
        });
        let (restored, sets_up) = restored.await?;
        self.announce_workspace(&restored.id).await?;
        self.changes(&restored).await?;
        Ok((restored, sets_up))
    }

    async fn place(&self, workspace: Workspace) -> Result<Workspace> {
        let workspace =
            self.db(move |db| db.place_workspace(&workspace).map(|()| workspace)).await?;
        self.announce_workspace(&workspace.id).await.map(|()| workspace)
    }
}
