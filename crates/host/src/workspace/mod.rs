//! Projects and their workspaces: where they are, who may write to them, their snapshots, and the
//! journal of what each is in the middle of.

mod archive;
mod archive_steps;
mod cleanup;
mod commit;
mod creation;
mod journal;
mod lease;
mod moves;
mod names;
mod projects;
mod repository;
mod snapshots;
mod starts;
mod watch;

use std::collections::HashMap;
use std::sync::Arc;

use git::WorktreeStatus;
use model::{
    Error, Project, ProjectId, Result, Workspace, WorkspaceId, WorkspaceKind, WorkspaceState,
};
use parking_lot::Mutex;
use tokio::sync::watch as signal;

pub(crate) use self::creation::{Beginning, NewWorkspace};
pub(crate) use self::journal::WorkspaceJournal;
pub(crate) use self::lease::WriteLease;
pub(crate) use self::names::title as title_from;
pub(crate) use self::repository::OpenProject;
pub(crate) use self::starts::record_start;
pub(crate) use self::watch::unignored;
use crate::core::{Core, Emitter, blocking};

pub(crate) struct Workspaces {
    core: Arc<Core>,
    repositories: repository::Repositories,
    leases: lease::Leases,
    watches: watch::Watches,
    last_seen: Mutex<HashMap<WorkspaceId, WorktreeStatus>>,
    project_changes: Mutex<HashMap<ProjectId, signal::Sender<()>>>,
    /// Emitted when anything that a workspace's status rests on has changed: its record, its files,
    /// its check, its comments or one of its chats.
    pub(crate) changed: Emitter<WorkspaceId>,
    /// Emitted when the watch on a workspace has heard of a write. Nobody has looked yet.
    pub(crate) touched: Emitter<WorkspaceId>,
    /// Emitted when a project's folder is in a new place, so whatever holds the old one must let
    /// go.
    pub(crate) moved: Emitter<ProjectMoved>,
    /// Emitted when everything that runs in a workspace must end. Each owner of processes
    /// subscribes.
    pub(crate) stopping: Emitter<WorkspaceId>,
}

#[derive(Clone)]
pub(crate) struct ProjectMoved {
    pub(crate) project: ProjectId,
    pub(crate) workspaces: Vec<WorkspaceId>,
}

impl Workspaces {
    pub(crate) fn new(core: &Arc<Core>) -> Arc<Self> {
        let (repositories, leases, watches, last_seen, project_changes) = Default::default();
        let (core, (changed, touched, moved, stopping)) = (core.clone(), Default::default());
        Arc::new(Self {
            core,
            repositories,
            leases,
            watches,
            last_seen,
            project_changes,
            changed,
            touched,
            moved,
            stopping,
        })
    }

    /// The workspace as it is on record. `get` also checks that its folder is there.
    pub(crate) async fn stored(&self, id: &WorkspaceId) -> Result<Workspace> {
        let id = id.clone();
        Ok(self.core.db(move |db| db.workspace(&id)).await?.0)
    }

    pub(crate) async fn in_project(&self, project: &ProjectId) -> Result<Vec<Workspace>> {
        let project = project.clone();
        self.core.db(move |db| db.workspaces(&project)).await
    }

    /// A project's workspaces, each checked against the disk and its repository's branches.
    pub(crate) async fn list(&self, project: &ProjectId) -> Result<Vec<Workspace>> {
        self.check_folders(Some(project.clone())).await?;
        self.follow_renames(project).await?;
        let (open, mut all) = (self.repository(project).await?, self.in_project(project).await?);
        blocking(move || {
            // The person switches branches in their own folders as they please.
            for workspace in all.iter_mut().filter(|it| it.kind != WorkspaceKind::Managed) {
                if let Ok(branch) = open.checkout(workspace).and_then(|it| it.branch()) {
                    workspace.branch = branch;
                }
            }
            Ok(all)
        })
        .await
    }

    /// The workspace that is the project folder.
    pub(crate) async fn default_workspace(&self, project: &Project) -> Result<Workspace> {
        self.named(project, names::DEFAULT).await
    }

    /// As `default_workspace`, by the project's id.
    pub(crate) async fn folder_of(&self, project: &ProjectId) -> Result<Workspace> {
        self.default_workspace(&self.project(project).await?).await
    }

    pub(crate) async fn named(&self, project: &Project, name: &str) -> Result<Workspace> {
        let all = self.in_project(&project.id).await?;
        // `-w "Fix the cart"` finds the workspace that the same words made.
        let by_title = || all.iter().rfind(|it| it.title == name && !names::is_name(name));
        all.iter().find(|it| it.name == name).or_else(by_title).cloned().ok_or_else(|| {
            let names: Vec<&str> = all.iter().rev().take(10).map(|it| it.name.as_str()).collect();
            Error::not_found(format!("{} has no workspace named {name:?}.", project.name))
                .hint(format!("Its latest are: {}.", names.join(", ")))
        })
    }

    pub(crate) async fn notify_changed(&self, workspace: &WorkspaceId) {
        self.changed.emit(workspace.clone()).await;
    }

    /// Says that a check, a landing, a pull request or some files have changed in a project.
    pub(crate) fn notify_project(&self, project: &ProjectId) {
        if let Some(changes) = self.project_changes.lock().get(project) {
            changes.send_replace(());
        }
    }

    /// Follows `notify_project`. A burst of changes wakes the receiver once.
    pub(crate) fn watch_project(&self, project: &ProjectId) -> signal::Receiver<()> {
        self.project_changes.lock().entry(project.clone()).or_default().subscribe()
    }

    /// Ends everything that runs in a workspace, and nothing else.
    async fn stop_processes(&self, workspace: &Workspace) {
        self.stopping.emit(workspace.id.clone()).await;
    }
}

pub(crate) fn require_present(Workspace { name, path, state, kind, .. }: &Workspace) -> Result<()> {
    let message = match state {
        WorkspaceState::Present => return Ok(()),
        WorkspaceState::Missing => format!("{} was deleted or moved.", path.display()),
        WorkspaceState::Archived => format!("{name} is archived."),
    };
    Err(Error::not_found(message).hint(match kind {
        WorkspaceKind::Default => "Open the project where it is now.".to_owned(),
        _ => format!("Bring it back with `signalbox workspace restore {name}`."),
    }))
}
