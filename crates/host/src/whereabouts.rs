//! Noticing that a folder was deleted or moved from outside, and following one that is found again.

use git::{Archive, Checkout, Discovered};
use model::{Project, ProjectId, Result, Workspace, WorkspaceId, WorkspaceKind, WorkspaceState};

use crate::Host;

impl Host {
    /// The workspace, with its state checked against the disk.
    pub(crate) async fn sighted(&self, id: &WorkspaceId) -> Result<Workspace> {
        let id = id.clone();
        let look = move |db: &store::Store| {
            let changed = check(db, &db.workspace(&id)?.0)?;
            Ok((db.workspace(&id)?.0, changed))
        };
        let (workspace, changed) = self.db(look).await?;
        if changed {
            self.announce_workspace(&workspace.id).await?;
        }
        Ok(workspace)
    }

    /// Checks the workspaces of one project, or of all.
    pub(crate) async fn sight_all(&self, project: Option<ProjectId>) -> Result<()> {
        let look = move |db: &store::Store| {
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
        for id in self.db(look).await? {
            self.announce_workspace(&id).await?;
        }
        Ok(())
    }
}

/// Returns whether its state changed.
fn check(db: &store::Store, workspace: &Workspace) -> Result<bool> {
    let state = match workspace.state {
        WorkspaceState::Archived => return Ok(false),
        _ if Checkout::is_intact(&workspace.path, &workspace.git_dir) => WorkspaceState::Present,
        _ => WorkspaceState::Missing,
    };
    Ok(state != workspace.state && db.set_state(workspace, state)?)
}

pub(crate) enum Moved {
    Project(ProjectId),
    Workspace,
}

/// If what was found is a project or a workspace that has moved, records its new place.
pub(crate) fn follow_move(db: &store::Store, found: &Discovered) -> Result<Option<Moved>> {
    let Discovered { repository, checkout } = found;
    let projects = db.all_projects()?.into_iter().map(|(project, _)| project);
    let (here, elsewhere): (Vec<_>, Vec<_>) =
        projects.partition(|it| it.path == repository.folder.root);
    let placed = |old: Workspace, checkout: Checkout| {
        let (path, git_dir) = (checkout.root, checkout.git_dir);
        db.place_workspace(&Workspace { path, git_dir, state: WorkspaceState::Present, ..old })
    };
    if let Some(project) = here.first() {
        for old in db.workspaces(&project.id)? {
            if old.git_dir == checkout.git_dir
                && old.state != WorkspaceState::Archived
                && !old.path.exists()
                && old.branch == checkout.branch()?
            {
                placed(old, repository.repair(&checkout.root)?)?;
                return Ok(Some(Moved::Workspace));
            }
        }
        return Ok(None);
    }
    for project in elsewhere.into_iter().filter(|it| !it.path.join(".git").exists()) {
        let (linked, workspaces) = (repository.linked_worktrees()?, db.workspaces(&project.id)?);
        let is_ours = |it: &Workspace| {
            linked.contains(&it.path)
                || Archive { repository, folder: it.id.as_str().into() }.is_anchored()
        };
        if !workspaces.iter().any(is_ours) {
            continue;
        }
        let project = Project { path: repository.folder.root.clone(), ..project };
        db.update_project(&project)?;
        for old in workspaces {
            if old.kind == WorkspaceKind::Default {
                placed(old, repository.folder.clone())?;
            } else if old.state != WorkspaceState::Archived
                && linked.contains(&old.path)
                && old.path.is_dir()
            {
                let checkout = repository.repair(&old.path)?;
                placed(old, checkout)?;
            }
        }
        return Ok(Some(Moved::Project(project.id)));
    }
    Ok(None)
}
