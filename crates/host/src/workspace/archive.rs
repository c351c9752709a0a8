//! Archiving workspaces, and restoring those that were archived or went missing.

use git::Archive;
use model::{Error, RelPath, Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{Archiving, Event};

use super::archive_steps::ArchiveSteps;
use super::creation::WorktreeFolder;
use super::{Workspaces, WriteLease};
use crate::core::blocking;

impl Workspaces {
    /// Ends a task's processes, keeps its work and frees its folder. `last_look` runs once those
    /// processes have ended, while the files are still there.
    pub(crate) async fn archive(
        &self,
        workspace: &Workspace,
        discard: Vec<RelPath>,
        last_look: impl Future<Output = Result<()>>,
    ) -> Result<Archiving> {
        let _archiving = self.core.lifetime.defer_quit();
        let open = self.repository(&workspace.project).await?;
        let folder = self.core.home.archive_folder(workspace);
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
        let lease = self.seize(workspace).await;
        let mut workspace = self.get(&workspace.id).await?;
        if workspace.state == WorkspaceState::Missing {
            self.bring_back(&lease, &workspace).await?;
        }
        self.settle(&lease).await?;
        workspace = self.get(&workspace.id).await?;
        if workspace.state == WorkspaceState::Archived {
            return Ok(Archiving::Archived { workspace: workspace.into() });
        }
        last_look.await?;
        // For the counts that the list of archives shows.
        self.changes(&workspace).await?;

        let (id, home) = (workspace.id.clone(), self.core.home.clone());
        let journal = self.journal(&id);
        let archive = move |db: &store::Database| {
            if let Err(losses) = (ArchiveSteps { db, open: &open, folder, journal: &journal })
                .archive(&workspace, &discard)?
            {
                return Ok(Archiving::WouldLose { losses });
            }
            for temp in [
                home.private_temp(&workspace),
                home.scripts_temp(&workspace),
                home.foreign_folder(&workspace),
            ] {
                git::remove_folder(&temp).ok();
            }
            Ok(Archiving::Archived { workspace: db.workspace(&workspace.id)?.0.into() })
        };
        let archived = self.core.db(archive).await;
        self.notify_changed(&id).await;
        archived
    }

    /// Makes the folder again, and says whether `setup` should run. The restore stays open in the
    /// journal, to be settled after that.
    async fn bring_back(
        &self,
        lease: &WriteLease,
        workspace: &Workspace,
    ) -> Result<(Workspace, bool)> {
        // What was cut short in a folder that is gone cannot be finished, and is replaced.
        let settled = self.settle(lease).await;
        let workspace = self.get(&workspace.id).await?;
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
            (open.clone(), self.core.home.archive_folder(&workspace), self.core.home.clone());
        let journal = self.journal(&workspace.id);
        let restored = self.core.db(move |db| {
            let worktrees = WorktreeFolder::of(db, &home, &db.project(&workspace.project)?)?;
            ArchiveSteps { db, open: &project, folder, journal: &journal }
                .restore(&worktrees, workspace)
        });
        let (restored, sets_up) = restored.await?;
        self.notify_changed(&restored.id).await;
        self.changes(&restored).await?;
        Ok((restored, sets_up))
    }

    /// Brings a workspace back, and says whether `setup` should run. Whoever holds its lease next
    /// finishes the restore by settling it.
    pub(crate) async fn restore(&self, workspace: &Workspace) -> Result<(Workspace, bool)> {
        self.bring_back(&self.seize(workspace).await, workspace).await
    }

    /// Takes an attached worktree off the list, and leaves its folder.
    pub(crate) async fn detach(&self, workspace: Workspace) -> Result<Workspace> {
        if workspace.kind != WorkspaceKind::External {
            return Err(Error::invalid(format!("{} is not an attached worktree.", workspace.name))
                .hint("Archive a task, or forget the project."));
        }
        let _lease = self.seize(&workspace).await;
        let detached = Workspace { state: WorkspaceState::Archived, ..workspace };
        let detached =
            self.core.db(move |db| db.place_workspace(&detached).map(|()| detached)).await?;
        self.notify_changed(&detached.id).await;
        Ok(detached)
    }

    /// Deletes an archived workspace for good. Its chats must be gone.
    pub(crate) async fn delete(&self, _: &WriteLease, workspace: Workspace) -> Result<()> {
        let open = self.repository(&workspace.project).await.ok();
        let (folder, id) = (self.core.home.archive_folder(&workspace), workspace.id.clone());
        self.core
            .db(move |db| {
                let repository = open.as_ref().map(|open| open.snapshots.repository());
                Archive::discard(repository, folder)?;
                // It outlasts archiving, since it may hold a stash.
                open.iter().try_for_each(|it| it.snapshots.remove_private_git(&workspace.id))?;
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
        self.core.bus.publish(Event::WorkspaceDeleted { workspace: id });
        Ok(())
    }

    /// Takes the lease from whoever has it.
    async fn seize(&self, workspace: &Workspace) -> WriteLease {
        // Queued first, so that a turn which starts meanwhile waits behind it.
        let (lease, ()) = tokio::join!(self.lease(&workspace.id), self.stop_processes(workspace));
        lease
    }
}
