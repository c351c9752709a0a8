//! Noticing that a folder was deleted or moved from outside, and following one that is found again.

use std::path::Path;

use git::{Archive, Checkout, Discovered, Repository};
use model::{Project, ProjectId, Result, Workspace, WorkspaceId, WorkspaceKind, WorkspaceState};
use protocol::Event;

use super::names::free_name;
use super::{ProjectMoved, Workspaces};
use crate::core::blocking;

impl Workspaces {
    /// The workspace, with its state checked against the disk.
    pub(crate) async fn get(&self, id: &WorkspaceId) -> Result<Workspace> {
        let id = id.clone();
        let look = move |db: &store::Database| {
            let changed = check(db, &db.workspace(&id)?.0)?;
            Ok((db.workspace(&id)?.0, changed))
        };
        let (workspace, changed) = self.core.db(look).await?;
        if changed {
            self.notify_changed(&workspace.id).await;
        }
        Ok(workspace)
    }

    /// Checks that the folders are there, of one project or of all.
    pub(crate) async fn check_folders(&self, project: Option<ProjectId>) -> Result<()> {
        let look = move |db: &store::Database| {
            let mut changed = Vec::new();
            for (workspace, _) in db.all_workspaces()? {
                if project.as_ref().is_none_or(|it| *it == workspace.project)
                    && check(db, &workspace)?
                {
                    changed.push(workspace.id);
                }
            }
            Ok(changed)
        };
        for id in self.core.db(look).await? {
            self.notify_changed(&id).await;
        }
        Ok(())
    }

    /// Joins each project whose folder is gone to the copy of it that is open too.
    pub(crate) async fn follow_copies(&self) -> Result<()> {
        let heirs = self.core.db(|db| {
            let is_there = |folder: &Path| folder.join(".git").exists();
            let pairs = db.copies()?.into_iter();
            Ok(pairs.filter(|[lost, copy]| !is_there(lost) && is_there(copy)).collect::<Vec<_>>())
        });
        for [_, copy] in heirs.await? {
            if let Err(cause) = self.open_project(copy, Repository::discover).await {
                tracing::warn!(%cause, "could not follow a project to its copy");
            }
        }
        Ok(())
    }

    /// Lets go of what still has a moved project's old folder: its servers start again when needed.
    pub(super) async fn restart_in_new_place(
        &self,
        project: &ProjectId,
        copy: Option<&ProjectId>,
    ) -> Result<()> {
        let workspaces: Vec<_> =
            self.in_project(project).await?.into_iter().map(|it| it.id).collect();
        workspaces.iter().for_each(|id| self.watches.forget(id));
        self.moved.emit(ProjectMoved { project: project.clone(), workspaces }).await;
        if let Some(copy) = copy {
            self.core.bus.publish(Event::ProjectForgotten { project: copy.clone() });
            let folders = [
                self.core.home.snapshots_folder(copy),
                self.core.home.checkouts_folder(copy),
                self.core.home.private_caches(copy),
            ];
            blocking(move || Ok(folders.map(|folder| git::remove_folder(&folder).ok()))).await?;
        }
        Ok(())
    }
}

/// Records the repository's id, and gives it one if it has none.
pub(super) fn identify(
    db: &store::Database,
    project: &ProjectId,
    repository: &Repository,
) -> Result<()> {
    repository.claim_id(project.as_str()).map_or(Ok(()), |id| db.set_repository(project, &id))
}

/// Checks a workspace's folder, and returns whether its state changed.
fn check(db: &store::Database, workspace: &Workspace) -> Result<bool> {
    let state = match workspace.state {
        WorkspaceState::Archived => return Ok(false),
        _ if Checkout::is_intact(&workspace.path, &workspace.git_dir) => WorkspaceState::Present,
        _ => WorkspaceState::Missing,
    };
    Ok(state != workspace.state && db.set_state(workspace, state)?)
}

pub(super) enum Moved {
    /// `copy` was a project of its own until the original was deleted, and is now part of it.
    Project {
        id: ProjectId,
        copy: Option<ProjectId>,
    },
    Workspace,
}

/// If what was found is a project or a workspace that has moved, records its new place. `stores`
/// holds each project's snapshots.
pub(super) fn follow_move(
    db: &store::Database,
    found: &Discovered,
    stores: &Path,
) -> Result<Option<Moved>> {
    let Discovered { repository, checkout } = found;
    let projects = db.all_projects()?.into_iter().map(|(project, _)| project);
    let (mut here, elsewhere): (Vec<_>, Vec<_>) =
        projects.partition(|it| it.path == repository.folder.root);
    let here = here.pop();
    for project in elsewhere {
        if !is_project_of(db, &project, repository)? {
            continue;
        }
        let workspaces = db.workspaces(&project.id)?;
        match &here {
            Some(copy) => take_over_copy(db, &project.id, copy, stores)?,
            None => db.update_project(&Project {
                path: repository.folder.root.clone(),
                ..project.clone()
            })?,
        }
        let linked = repository.linked_worktrees()?;
        for old in workspaces {
            let checkout = if old.kind == WorkspaceKind::Default {
                repository.folder.clone()
            } else if old.state == WorkspaceState::Archived || !old.path.is_dir() {
                continue;
            } else if linked.contains(&old.path) {
                repository.repair(&old.path)?
            } else if old.kind == WorkspaceKind::Managed {
                let start = db.start(&old.id)?.map(|start| start.commit.0);
                let starts: Vec<&str> = start.iter().chain(&old.base).map(String::as_str).collect();
                repository.take_in(&old.path, old.branch.as_ref().unwrap_or(&old.name), &starts)?
            } else {
                continue;
            };
            place(db, old, checkout)?;
        }
        return Ok(Some(Moved::Project { id: project.id, copy: here.map(|copy| copy.id) }));
    }
    let Some(project) = here else { return Ok(None) };
    for old in db.workspaces(&project.id)? {
        if old.git_dir == checkout.git_dir
            && old.state != WorkspaceState::Archived
            && !old.path.exists()
            && old.branch == checkout.branch()?
        {
            place(db, old, repository.repair(&checkout.root)?)?;
            return Ok(Some(Moved::Workspace));
        }
    }
    Ok(None)
}

/// Whether the repository is the project's, which is no longer where it was. One that was moved
/// before it had an id, or whose place another has taken, is known by its tasks.
fn is_project_of(db: &store::Database, project: &Project, repository: &Repository) -> Result<bool> {
    let workspaces = db.workspaces(&project.id)?;
    if !project.path.join(".git").exists() {
        let is_anchored =
            |it: &Workspace| Archive { repository, folder: it.id.as_str().into() }.is_anchored();
        let owners = repository.id().map(|id| db.projects_of(&id)).transpose()?;
        if owners.is_some_and(|it| it.contains(&project.id)) || workspaces.iter().any(is_anchored) {
            return Ok(true);
        }
    }
    let is_orphan = |it: &&Workspace| {
        it.state != WorkspaceState::Archived && !it.git_dir.exists() && it.path.is_dir()
    };
    let orphans: Vec<_> = workspaces.iter().filter(is_orphan).collect();
    Ok(!orphans.is_empty()
        && repository
            .linked_worktrees()?
            .iter()
            .any(|path| orphans.iter().any(|it| it.path == *path)))
}

fn take_over_copy(
    db: &store::Database,
    project: &ProjectId,
    copy: &Project,
    stores: &Path,
) -> Result<()> {
    git::SnapshotStore::absorb(&stores.join(project.as_str()), &stores.join(copy.id.as_str()))?;
    let (mut known, mut names) = (db.workspaces(project)?, Vec::new());
    for mut task in
        db.workspaces(&copy.id)?.into_iter().filter(|it| it.kind != WorkspaceKind::Default)
    {
        task.name = free_name(&task.name, &known);
        names.push((task.id.clone(), task.name.clone()));
        known.push(task);
    }
    db.merge_projects(project, copy, &names)
}

fn place(db: &store::Database, old: Workspace, checkout: Checkout) -> Result<()> {
    let is_new_home = !old.git_dir.exists() && old.kind == WorkspaceKind::Managed;
    let branch =
        if is_new_home { checkout.branch()?.or(old.branch.clone()) } else { old.branch.clone() };
    let (path, git_dir) = (checkout.root, checkout.git_dir);
    db.place_workspace(&Workspace { path, git_dir, branch, state: WorkspaceState::Present, ..old })
}
