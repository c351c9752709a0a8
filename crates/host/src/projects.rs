//! Opening projects, and what the host holds for each.

use std::collections::HashMap;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use git::{Checkout, Discovered, Git, Repository};
use model::{Branch, Error, Project, ProjectId, Result, Workspace, WorkspaceKind, WorkspaceState};
use protocol::{
    CloneProject, CreateProject, Event, InProject, Nothing, Opened, ProjectMethods, ProjectPath,
    RenameProject,
};
use tokio::sync::{Mutex, OnceCell};

use crate::checks::Pool;
use crate::collisions::Foreseen;
use crate::whereabouts::{Moved, follow_move, identify};
use crate::workspaces::{DEFAULT, free_name, new_workspace, require_present, title};
use crate::{Host, Session, blocking};

#[derive(Default)]
pub(crate) struct Repositories {
    git: OnceCell<Git>,
    open: parking_lot::Mutex<HashMap<ProjectId, Arc<OnceCell<Arc<OpenProject>>>>>,
    /// Held while a project and the workspaces that were found with it are recorded.
    recording: Mutex<()>,
}

pub(crate) struct OpenProject {
    pub(crate) git: Git,
    pub(crate) snapshots: git::Store,
    /// Held from choosing a workspace's name until it is recorded.
    pub(crate) naming: Arc<Mutex<()>>,
    /// One landing at a time.
    pub(crate) landing: Mutex<()>,
    pub(crate) checkouts: Pool,
    pub(crate) foreseen: Arc<Mutex<Foreseen>>,
}

impl OpenProject {
    pub(crate) fn checkout(&self, workspace: &Workspace) -> Result<Checkout> {
        require_present(workspace)?;
        Checkout::recorded(&self.git, &workspace.path, &workspace.git_dir)
    }
}

impl Host {
    /// A failure is not remembered, so installing git needs no restart.
    pub(crate) async fn git(&self) -> Result<Git> {
        let find = || async {
            let environment = self.environment().await;
            let running = self.home.path().join("running");
            blocking(move || Ok(Git::find(&environment)?.tracked_in(&running))).await
        };
        self.repositories.git.get_or_try_init(find).await.cloned()
    }

    pub(crate) fn snapshots_folder(&self, project: &ProjectId) -> PathBuf {
        self.home.path().join("snapshots").join(project.as_str())
    }

    pub(crate) fn checkouts_folder(&self, project: &ProjectId) -> PathBuf {
        self.home.path().join("checkouts").join(project.as_str())
    }

    pub(crate) async fn repository(&self, project: &ProjectId) -> Result<Arc<OpenProject>> {
        let cell = self.repositories.open.lock().entry(project.clone()).or_default().clone();
        let open = || async {
            let (git, id) = (self.git().await?, project.clone());
            let folder = self.snapshots_folder(&id);
            let checkouts = Pool::within(self.checkouts_folder(&id));
            self.db(move |db| {
                let path = db.project(&id)?.path;
                let repository = Repository::discover(&git, &path)?.repository;
                if repository.folder.root != path {
                    let message = format!("{} is no longer a git repository.", path.display());
                    return Err(Error::not_found(message).hint("Open the project where it is now."));
                }
                identify(db, &id, &repository)?;
                let snapshots = git::Store::open(repository, &folder)?;
                let (naming, landing, foreseen) = Default::default();
                Ok(Arc::new(OpenProject { git, snapshots, naming, landing, checkouts, foreseen }))
            })
            .await
        };
        cell.get_or_try_init(open).await.cloned()
    }

    /// Records the project that `find` finds at `path`, and the workspace that holds `path`.
    pub(crate) async fn open_project(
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
        let (stores, repository) = (self.home.path().join("snapshots"), found.repository.clone());
        let moved = self.db(move |db| follow_move(db, &found, &stores)).await?;
        if let Some(Moved::Project { id, copy }) = &moved {
            self.repositories
                .open
                .lock()
                .retain(|open, _| open != id && Some(open) != copy.as_ref());
            self.restart_in_new_place(id, copy.as_ref()).await?;
        }
        let moved = moved.is_some();
        let record = move |db: &store::Store| {
            let project = db.open_project(&folder.0.root, &folder_name(&folder.0.root))?;
            identify(db, &project.id, &repository)?;
            let base = folder.1.clone();
            let default = found_workspace(db, &project, folder, None)?;
            let workspace = found_workspace(db, &project, checkout, base)?;
            let changed = if moved { db.workspaces(&project.id)? } else { vec![default] };
            Ok((Opened { project, workspace }, changed))
        };
        let (opened, mut changed) = self.db(record).await?;
        self.bus.publish(Event::Project { project: opened.project.clone() });
        changed.retain(|workspace| workspace.id != opened.workspace.id);
        for workspace in changed.iter().chain([&opened.workspace]) {
            self.announce_workspace(&workspace.id).await?;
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

pub(crate) fn folder_name(path: &Path) -> String {
    path.file_name().map_or("project".into(), |name| name.to_string_lossy().into_owned())
}

/// The workspace for a working tree, which is recorded now if Signalbox has not met it.
fn found_workspace(
    db: &store::Store,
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

impl Session {
    /// Without an id, the project that holds the session's directory, opened if need be.
    pub(crate) async fn project(&self, id: Option<ProjectId>) -> Result<Project> {
        if let Some(id) = id {
            return self.host.db(move |db| db.project(&id)).await;
        }
        let directory = self.directory.clone().ok_or_else(|| {
            Error::invalid("No project was named.").hint("Open a project, or give its id.")
        })?;
        self.host.follow_copies().await?;
        // Most commands run in a known root, which needs no git.
        let root = directory.clone();
        let known = self.host.db(move |db| {
            let root = dunce::canonicalize(root).ok().filter(|root| root.to_str().is_some());
            let workspace = root.map(|root| db.workspace_at(&root)).transpose()?.flatten();
            workspace
                .filter(|it| it.is_present() && it.git_dir.exists())
                .map(|it| db.project(&it.project))
                .transpose()
        });
        match known.await? {
            Some(project) => Ok(project),
            None => Ok(self.host.open_project(directory, Repository::discover).await?.project),
        }
    }

    /// A relative path starts at the client's directory, not the host's.
    pub(crate) fn resolve(&self, path: PathBuf) -> Result<PathBuf> {
        let below_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
        match (below_home, &self.directory) {
            (Some((rest, home)), _) => Ok(home.join(rest)),
            _ if path.is_absolute() => Ok(path),
            (_, Some(directory)) => Ok(directory.join(path)),
            _ => Err(Error::invalid(format!("{path:?} is not a full path."))
                .hint("Give the folder's path from the root.")),
        }
    }
}

#[async_trait]
impl ProjectMethods for Session {
    async fn project_open(&self, params: ProjectPath) -> Result<Opened> {
        let mut path = self.resolve(params.path)?;
        // A folder dialog completes a typed path with `.git` when that is its only folder.
        if path.ends_with(".git") {
            path.pop();
        }
        self.host.open_project(path, Repository::discover).await
    }

    async fn project_init(&self, params: ProjectPath) -> Result<Opened> {
        self.host.open_project(self.resolve(params.path)?, Repository::init).await
    }

    async fn project_first_commit(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        let open = self.host.repository(&project.id).await?;
        blocking(move || open.snapshots.repository().first_commit()).await?;
        self.host.changes(&self.host.default_workspace(&project).await?).await?;
        Ok(Nothing {})
    }

    async fn project_list(&self, _: Nothing) -> Result<Vec<Project>> {
        self.host.db(|db| db.projects()).await
    }

    async fn project_clone(
        &self,
        CloneProject { source, parent, name }: CloneProject,
    ) -> Result<Opened> {
        let source = source.trim().to_owned();
        if source.is_empty() {
            return Err(Error::invalid("The address is empty.").hint("Paste the repository's URL."));
        }
        let last =
            source.trim_end_matches(['/', '\\']).trim_end_matches(".git").trim_end_matches('/');
        let name =
            name.unwrap_or_else(|| last.rsplit(['/', '\\', ':']).next().unwrap_or(last).into());
        let parent = self.resolve(parent)?;
        let from = self.directory.clone().unwrap_or_else(|| parent.clone());
        let clone = move |git: &Git, parent: &Path| {
            Repository::clone_into(git, &source, &free_folder(parent, &name)?, &from)
        };
        self.host.to_the_end(|host| async move { host.open_project(parent, clone).await }).await
    }

    async fn project_create(
        &self,
        CreateProject { parent, name }: CreateProject,
    ) -> Result<Opened> {
        let create =
            move |git: &Git, parent: &Path| Repository::create(git, &free_folder(parent, &name)?);
        self.host.open_project(self.resolve(parent)?, create).await
    }

    async fn project_rename(
        &self,
        RenameProject { project, name }: RenameProject,
    ) -> Result<Project> {
        let name =
            title(&name).ok_or_else(|| Error::invalid("The name is empty.").hint("Type one."))?;
        let project = Project { name, ..self.project(project).await? };
        let project = self.host.db(move |db| db.update_project(&project).map(|()| project)).await?;
        self.host.bus.publish(Event::Project { project: project.clone() });
        Ok(project)
    }

    async fn project_forget(&self, params: InProject) -> Result<Project> {
        let project = self.project(params.project).await?;
        let id = project.id.clone();
        let workspaces =
            self.host.db(move |db| db.forget_project(&id).and(db.workspaces(&id))).await?;
        self.host.bus.publish(Event::ProjectForgotten { project: project.id.clone() });
        futures::future::join_all(workspaces.iter().map(|it| self.host.end_processes(it))).await;
        let folders =
            [self.host.private_caches(&project.id), self.host.checkouts_folder(&project.id)];
        blocking(move || Ok(folders.map(|folder| git::remove_folder(&folder).ok()))).await?;
        Ok(project)
    }

    async fn project_shortcut(&self, params: InProject) -> Result<ProjectPath> {
        let folder = self.project(params.project).await?.path;
        let path = folder.join(format!("{}.signalbox", folder_name(&folder)));
        blocking(move || write_shortcut(&path).map(|()| ProjectPath { path })).await
    }

    async fn project_branches(&self, params: InProject) -> Result<Vec<Branch>> {
        let open = self.host.repository(&self.project(params.project).await?.id).await?;
        blocking(move || open.snapshots.repository().branches()).await
    }
}

/// Only its name and place count, so one that is there already serves as it is.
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
