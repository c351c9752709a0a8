//! Putting workspaces away, and bringing back those that were archived or went missing.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use git::{Archive, Checkout, NewWorktree};
use model::{Deed, Error, RelPath, Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{
    ArchiveMethods, ArchiveWorkspace, Archiving, Event, InChat, InWorkspace, Nothing,
    RecordMethods, Script,
};

use crate::lease::WriteLease;
use crate::projects::OpenProject;
use crate::workspaces::Plot;
use crate::{Host, Session, blocking};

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
        let discard = params.discard.unwrap_or_default();
        self.host.to_the_end(|host| async move { host.archive(workspace, discard).await }).await
    }

    async fn workspace_restore(&self, params: InWorkspace) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        if workspace.is_present() {
            return Ok(workspace);
        }
        let (old, folder) = (workspace.clone(), self.host.archive_folder(&workspace));
        let partial = blocking(move || Ok(Archive::is_partial(&folder))).await?;
        let restore = |host: Arc<Host>| async move {
            let lease = host.seize(&workspace).await;
            host.restore(&lease, &workspace).await
        };
        let restored = self.host.to_the_end(restore).await?;
        // Where every ignored file came back, `setup` could only overwrite some.
        let remade = old.state == WorkspaceState::Missing && old.path == restored.path;
        Ok(if partial || remade { self.set_up(restored).await } else { restored })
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
            let losses =
                blocking(move || archive_at(&open, folder).losses(&open.checkout(&workspace)?))
                    .await?;
            if losses.iter().any(|loss| !discard.contains(&loss.path)) {
                return Ok(Archiving::WouldLose { losses });
            }
        }
        let lease = self.seize(&workspace).await;
        let workspace = self.sighted(&workspace.id).await?;
        let workspace = match workspace.state {
            WorkspaceState::Archived => {
                return Ok(Archiving::Archived { workspace: workspace.into() });
            }
            WorkspaceState::Missing => self.restore(&lease, &workspace).await?,
            WorkspaceState::Present => workspace,
        };
        // For the counts that the list of archives shows.
        self.changes(&workspace).await?;

        let (project, present) = (open.clone(), workspace.clone());
        let (checkout, saved) = blocking(move || {
            let checkout = project.checkout(&present)?;
            let saved =
                archive_at(&project, folder).save(&checkout, present.base.as_deref(), &discard)?;
            Ok((checkout, saved))
        })
        .await?;
        if let Err(losses) = saved {
            return Ok(Archiving::WouldLose { losses });
        }
        // Recorded before the folder goes: a crash then leaves two copies, never none.
        let archived =
            Workspace { state: WorkspaceState::Archived, warnings: Vec::new(), ..workspace };
        let mut archived = self.place(archived).await?;
        let temp = self.private_temp(&archived);
        let removed = blocking(move || {
            std::fs::remove_dir_all(temp).ok();
            open.snapshots.repository().remove_worktree(&checkout.root, &checkout.git_dir)?;
            open.snapshots.forget(&checkout)
        });
        if let Err(error) = removed.await {
            archived.warnings.push(error.to_string());
            archived = self.place(archived).await?;
        }
        Ok(Archiving::Archived { workspace: archived.into() })
    }

    async fn restore(&self, _: &WriteLease, workspace: &Workspace) -> Result<Workspace> {
        let workspace = self.sighted(&workspace.id).await?;
        if workspace.is_present() {
            return Ok(workspace);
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
        let restored = self.db(move |db| {
            let plot = Plot::of(db, &home, &db.project(&workspace.project)?)?;
            let restored = bring_back(db, &project, &plot, workspace, folder.clone())?;
            db.place_workspace(&restored)?;
            if let Err(error) = Archive::discard(Some(project.snapshots.repository()), folder) {
                tracing::warn!("a restored archive is left over: {error}");
            }
            Ok(restored)
        });
        let restored = restored.await?;
        self.announce_workspace(&restored.id).await?;
        self.changes(&restored).await?;
        Ok(restored)
    }

    async fn place(&self, workspace: Workspace) -> Result<Workspace> {
        let workspace =
            self.db(move |db| db.place_workspace(&workspace).map(|()| workspace)).await?;
        self.announce_workspace(&workspace.id).await.map(|()| workspace)
    }
}

fn archive_at(open: &OpenProject, folder: PathBuf) -> Archive<'_> {
    Archive { repository: open.snapshots.repository(), folder }
}

fn bring_back(
    db: &store::Store,
    open: &OpenProject,
    plot: &Plot,
    old: Workspace,
    archive: PathBuf,
) -> Result<Workspace> {
    let site = plot.site(&old.name, Some(&old.path));
    let present = Workspace { state: WorkspaceState::Present, warnings: Vec::new(), ..old.clone() };
    let made = if old.state == WorkspaceState::Archived && old.kind == WorkspaceKind::Managed {
        archive_at(open, archive).restore(&site)?
    } else if Checkout::is_intact(&old.path, &old.git_dir) {
        return Ok(present);
    } else if let Some(path) = Checkout::moved_to(&old.path, &old.git_dir)
        && open.checkout(&Workspace { path: path.clone(), ..present.clone() })?.branch()?
            == old.branch
    {
        return Ok(Workspace { path, ..present });
    } else {
        let mut recovered =
            open.snapshots.rebuild(&site, old.branch.as_deref(), old.base.as_deref())?;
        if let Some([last, earlier]) = &recovered.last_deletions {
            let files = open.snapshots.files_between(last, earlier)?.len();
            let step = db.add_undone(&old.id, &Deed::Vanished, [last, earlier], files)?;
            recovered.worktree.warnings.push(format!(
                "Some files were deleted just before the folder was. Redo step {step} of its \
                 history to bring them back."
            ));
        }
        recovered.worktree
    };
    let NewWorktree { checkout, branch, mut warnings, .. } = made;
    if checkout.root != old.path {
        let (was, is) = (old.path.display(), checkout.root.display());
        warnings
            .push(format!("{was} could not be used and was left alone, so this is now in {is}."));
    }
    // Any other branch than its first may be the person's, so a landing must keep its commits.
    let adopted = old.adopted || old.branch.as_ref() != Some(&branch);
    let (path, git_dir, branch) = (checkout.root, checkout.git_dir, Some(branch));
    Ok(Workspace { path, git_dir, branch, adopted, warnings, ..present })
}
