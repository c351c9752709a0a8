//! Opening, making and forgetting projects.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use git::{Checkout, Discovered, Git, Repository};
use model::{Branch, Error, Project, ProjectId, Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{Event, Opened};

use super::Workspaces;
use super::creation::new_workspace;
use super::moves::{Moved, follow_move, identify};
use super::names::{DEFAULT, free_name, title};
use crate::core::blocking;

impl Workspaces {
    pub(crate) async fn project(&self, id: &ProjectId) -> Result<Project> {
        let id = id.clone();
        self.core.db(move |db| db.project(&id)).await
    }

    pub(crate) async fn projects(&self) -> Result<Vec<Project>> {
        self.core.db(|db| db.projects()).await
    }

    /// The project that holds a folder, opened if need be.
    pub(crate) async fn project_at(&self, directory: PathBuf) -> Result<Project> {
        self.follow_copies().await?;
        // Most commands run in a known root, which needs no git.
        let root = directory.clone();
        let known = self.core.db(move |db| {
            let root = dunce::canonicalize(root).ok().filter(|root| root.to_str().is_some());
            let workspace = root.map(|root| db.workspace_at(&root)).transpose()?.flatten();
            workspace
                .filter(|it| it.is_present() && it.git_dir.exists())
                .map(|it| db.project(&it.project))
                .transpose()
        });
        match known.await? {
            Some(project) => Ok(project),
            None => Ok(self.open_project(directory, Repository::discover).await?.project),
        }
    }

    pub(crate) async fn open(&self, mut path: PathBuf) -> Result<Opened> {
        // A folder dialog completes a typed path with `.git` when that is its only folder.
        if path.ends_with(".git") {
            path.pop();
        }
        self.open_project(path, Repository::discover).await
    }

    /// Runs `git init` in a folder, and opens it.
    pub(crate) async fn init(&self, path: PathBuf) -> Result<Opened> {
        self.open_project(path, Repository::init).await
    }

    pub(crate) async fn create_project(&self, parent: PathBuf, name: String) -> Result<Opened> {
        let create =
            move |git: &Git, parent: &Path| Repository::create(git, &free_folder(parent, &name)?);
        self.open_project(parent, create).await
    }

    /// Clones into a new folder in `parent`. A `source` that is a relative path starts at `from`.
    pub(crate) async fn clone_project(
        &self,
        source: &str,
        parent: PathBuf,
        name: Option<String>,
        from: Option<PathBuf>,
    ) -> Result<Opened> {
        let source = source.trim().to_owned();
        if source.is_empty() {
            return Err(Error::invalid("The address is empty.").hint("Paste the repository's URL."));
        }
        let last =
            source.trim_end_matches(['/', '\\']).trim_end_matches(".git").trim_end_matches('/');
        let name =
            name.unwrap_or_else(|| last.rsplit(['/', '\\', ':']).next().unwrap_or(last).into());
        let from = from.unwrap_or_else(|| parent.clone());
        let clone = move |git: &Git, parent: &Path| {
            Repository::clone_into(git, &source, &free_folder(parent, &name)?, &from)
        };
        let _cloning = self.core.lifetime.defer_quit();
        self.open_project(parent, clone).await
    }

    pub(crate) async fn first_commit(&self, project: &Project) -> Result<()> {
        let open = self.repository(&project.id).await?;
        blocking(move || open.snapshots.repository().first_commit()).await?;
        self.changes(&self.default_workspace(project).await?).await.map(drop)
    }

    pub(crate) async fn rename_project(&self, project: Project, name: &str) -> Result<Project> {
        let name =
            title(name).ok_or_else(|| Error::invalid("The name is empty.").hint("Type one."))?;
        let project = Project { name, ..project };
        let project = self.core.db(move |db| db.update_project(&project).map(|()| project)).await?;
        self.core.bus.publish(Event::Project { project: project.clone() });
        Ok(project)
    }

    /// Ends a project's processes, and takes it off the list.
    pub(crate) async fn forget(&self, project: Project) -> Result<Project> {
        let id = project.id.clone();
        let workspaces =
            self.core.db(move |db| db.forget_project(&id).and(db.workspaces(&id))).await?;
        self.core.bus.publish(Event::ProjectForgotten { project: project.id.clone() });
        futures::future::join_all(workspaces.iter().map(|it| self.stop_processes(it))).await;
        let folders = [
            self.core.home.private_caches(&project.id),
            self.core.home.checkouts_folder(&project.id),
        ];
        blocking(move || Ok(folders.map(|folder| git::remove_folder(&folder).ok()))).await?;
        Ok(project)
    }

    /// Writes the file whose double click opens the project, and returns its path.
    pub(crate) async fn write_shortcut(&self, project: &Project) -> Result<PathBuf> {
        let path = project.path.join(format!("{}.signalbox", folder_name(&project.path)));
        blocking(move || write_shortcut(&path).map(|()| path)).await
    }

    pub(crate) async fn branches(&self, project: &ProjectId) -> Result<Vec<Branch>> {
        let open = self.repository(project).await?;
        blocking(move || open.snapshots.repository().branches()).await
    }

    /// Records the project that `find` finds at `path`, and the workspace that holds `path`.
    pub(super) async fn open_project(
        &self,
        path: PathBuf,
        find: impl FnOnce(&Git, &Path) -> Result<Discovered> + Send + 'static,
    ) -> Result<Opened> {
        let git = self.git().await?;
        let (found, folder, checkout) = blocking(move || {
            let found = find(&git, &path)?;
            let folder = with_branch(found.repository.folder.clone())?;
            let checkout = with_branch(found.checkout.clone())?;
            Ok((found, folder, checkout))
        })
        .await?;

        let _alone = self.repositories.recording.lock().await;
        let (stores, repository) =
            (self.core.home.path().join("snapshots"), found.repository.clone());
        let moved = self.core.db(move |db| follow_move(db, &found, &stores)).await?;
        if let Some(Moved::Project { id, copy }) = &moved {
            self.repositories
                .open
                .lock()
                .retain(|open, _| open != id && Some(open) != copy.as_ref());
            self.restart_in_new_place(id, copy.as_ref()).await?;
        }
        let moved = moved.is_some();
        let record = move |db: &store::Database| {
            let project = db.open_project(&folder.0.root, &folder_name(&folder.0.root))?;
            identify(db, &project.id, &repository)?;
            let base = folder.1.clone();
            let default = found_workspace(db, &project, folder, None)?;
            let workspace = found_workspace(db, &project, checkout, base)?;
            let changed = if moved { db.workspaces(&project.id)? } else { vec![default] };
            Ok((Opened { project, workspace }, changed))
        };
        let (opened, mut changed) = self.core.db(record).await?;
        self.core.bus.publish(Event::Project { project: opened.project.clone() });
        changed.retain(|workspace| workspace.id != opened.workspace.id);
        for workspace in changed.iter().chain([&opened.workspace]) {
            self.notify_changed(&workspace.id).await;
        }
        if moved || opened.workspace.kind == WorkspaceKind::External {
            // A folder is made again from its last snapshot there, and a start is best found early.
            self.changes(&opened.workspace).await?;
        }
        Ok(opened)
    }
}

fn with_branch(checkout: Checkout) -> Result<(Checkout, Option<String>)> {
    if checkout.root.to_str().is_none() {
        return Err(Error::invalid(format!("The path {} is not UTF-8.", checkout.root.display()))
            .hint("Rename the folder. The files in it may have any names."));
    }
    let branch = checkout.branch()?;
    Ok((checkout, branch))
}

pub(super) fn folder_name(path: &Path) -> String {
    path.file_name().map_or("project".into(), |name| name.to_string_lossy().into_owned())
}

/// The workspace for a working tree, which is recorded now if Signalbox has not met it.
fn found_workspace(
    db: &store::Database,
    project: &Project,
    (checkout, branch): (Checkout, Option<String>),
    base: Option<String>,
) -> Result<Workspace> {
    let known = db.workspaces(&project.id)?;
    // An archived task has given up its folder, so what is there now is the person's.
    let gave_up =
        |it: &Workspace| it.kind == WorkspaceKind::Managed && it.state == WorkspaceState::Archived;
    match known.iter().rfind(|it| it.path == checkout.root && !gave_up(it)) {
        Some(managed) if managed.kind == WorkspaceKind::Managed => return Ok(managed.clone()),
        Some(old) => {
            let (git_dir, state) = (checkout.git_dir, WorkspaceState::Present);
            let found = Workspace { branch, git_dir, state, ..old.clone() };
            if found != *old {
                db.place_workspace(&found)?;
            }
            return Ok(found);
        }
        None => {}
    }
    let title = folder_name(&checkout.root);
    let (kind, name) = if checkout.root == project.path {
        (WorkspaceKind::Default, DEFAULT.to_owned())
    } else {
        (WorkspaceKind::External, free_name(&title, &known))
    };
    let workspace =
        Workspace { title, branch, base, ..new_workspace(project, name, kind, checkout) };
    db.add_workspace(&workspace, None)?;
    Ok(workspace)
}

/// Writes a shortcut. Only its name and place count, so one that is there already serves as it is.
fn write_shortcut(path: &Path) -> Result<()> {
    const TEXT: &[u8] = b"Open this file to open its repository in Signalbox.\n";
    match File::create_new(path).and_then(|mut file| file.write_all(TEXT)) {
        Err(why) if !(why.kind() == ErrorKind::AlreadyExists && path.is_file()) => {
            Err(Error::io(format!("write {}", path.display()), why)
                .hint("Make any file whose name ends in .signalbox there."))
        }
        _ => Ok(()),
    }
}

/// The place for a new project, which must not hold anything yet.
fn free_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    let name = name.trim();
    if Path::new(name).file_name() != Some(name.as_ref()) || name.contains(char::is_control) {
        return Err(Error::invalid(format!("{name:?} cannot be a folder's name."))
            .hint("Give a name without slashes."));
    }
    let folder = parent.join(name);
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::invalid(format!("{} already exists.", folder.display()))
            .hint("Choose another name, or open that folder."));
    }
    std::fs::create_dir_all(parent)
        .map_err(|why| Error::io(format!("make {}", parent.display()), why))?;
    Ok(folder)
}
