//! Making and renaming workspaces.

use std::path::{Path, PathBuf};

use git::{Checkout, WorktreeSite, WorktreeStatus};
use model::{
    CommitId, Error, Foreign, MarkKind, Project, Result, Start, Workspace, WorkspaceId,
    WorkspaceKind, WorkspaceState,
};

use super::Workspaces;
use super::names::{NAME_LIMIT, free_name, is_name, short_name, title, unnamed};
use super::projects::folder_name;
use crate::core::{Home, blocking};

/// Where a project's worktrees go.
pub(super) struct WorktreeFolder {
    parent: PathBuf,
    /// The paths of archived and missing workspaces, which keep their places.
    reserved: Vec<PathBuf>,
}

impl WorktreeFolder {
    pub(super) fn of(db: &store::Database, home: &Home, project: &Project) -> Result<Self> {
        Ok(Self {
            parent: home.path().join("worktrees").join(folder_name(&project.path)),
            reserved: db.all_workspaces()?.into_iter().map(|(it, _)| it.path).collect(),
        })
    }

    pub(super) fn site<'a>(&'a self, name: &'a str, former: Option<&'a Path>) -> WorktreeSite<'a> {
        WorktreeSite {
            parent: &self.parent,
            name,
            reserved: &self.reserved,
            former,
            is_foreign: false,
            claimed: &|_| Ok(()),
        }
    }
}

/// What a new workspace is made from.
#[derive(Default)]
pub(crate) struct NewWorkspace {
    /// A name, or the task to make one from.
    pub(crate) name: String,
    pub(crate) base: Option<String>,
    /// An existing branch to work on, in place of a new one.
    pub(crate) branch: Option<String>,
    /// A commit to begin at, in place of the base's.
    pub(crate) at: Option<Beginning>,
}

/// The commit that a workspace begins at, and what it is to be from the first moment.
pub(crate) struct Beginning {
    pub(crate) commit: CommitId,
    pub(crate) start: Start,
    /// Its name, if that is not made from its title.
    pub(crate) name: Option<String>,
    pub(crate) stacked_on: Option<WorkspaceId>,
    pub(crate) foreign: Option<Foreign>,
}

impl Workspaces {
    /// Makes the workspace of one attempt. It is named `name-1`, and so on, and has the task's title, which a landing may use.
    pub(crate) async fn create_attempt(
        &self,
        project: &Project,
        name: &str,
        task: &str,
        number: usize,
    ) -> Result<Workspace> {
        let stem = short_name(&title(name).ok_or_else(unnamed)?);
        let stem: String = stem.chars().take(NAME_LIMIT - 2).collect();
        let made = self
            .create(
                project,
                NewWorkspace { name: format!("{stem}-{number}"), ..Default::default() },
            )
            .await?;
        let made = Workspace { title: title(task).unwrap_or(stem), ..made };
        let titled = made.clone();
        self.core
            .db(move |db| db.rename_workspace(&titled.id, &titled.name, &titled.title))
            .await?;
        self.notify_changed(&made.id).await;
        Ok(made)
    }

    /// Makes a writer's workspace, with `parent`'s files and working notes as they are now.
    pub(crate) async fn create_copy(&self, parent: &Workspace, name: String) -> Result<Workspace> {
        let (made, status) = self.create_from(parent, name, None).await?;
        let (open, journal) = (self.repository(&parent.project).await?, self.journal(&made.id));
        blocking(move || {
            open.snapshots.copy_notes(&status, &open.checkout(&made)?, &journal).map(|()| made)
        })
        .await
    }

    /// Makes a task that starts from `parent`'s files, and follows them.
    pub(crate) async fn create_stacked(
        &self,
        parent: &Workspace,
        name: String,
    ) -> Result<Workspace> {
        if parent.kind == WorkspaceKind::Default || parent.foreign.is_some() {
            return Err(Error::invalid(format!(
                "{} is no task of yours to stack on.",
                parent.name
            ))
            .hint("Start from its branch instead."));
        }
        if !self.conflicts(parent).await?.is_empty() {
            return Err(Error::invalid(format!("{} has unresolved conflicts.", parent.name))
                .hint("Resolve them first."));
        }
        Ok(self.create_from(parent, name, Some(parent.id.clone())).await?.0)
    }

    /// Makes a workspace whose files, and whose start, are `parent`'s files. Returns those too.
    async fn create_from(
        &self,
        parent: &Workspace,
        name: String,
        stacked_on: Option<WorkspaceId>,
    ) -> Result<(Workspace, WorktreeStatus)> {
        let (open, status) = (self.repository(&parent.project).await?, self.status(parent).await?);
        let files = status.clone();
        let commit = blocking(move || open.snapshots.writers_start(&files)).await?;
        let start =
            status.start.as_ref().ok_or_else(|| Error::internal("a commit has no start"))?;
        // The parent's work is the parent's to land, and its pushes are not this task's.
        let start = start.moved(commit.clone(), status.landable.clone(), MarkKind::Landed);
        let start = Start { pushed: Vec::new(), ..start };
        let at = Some(Beginning { commit, start, name: None, stacked_on, foreign: parent.foreign });
        let new = NewWorkspace {
            name,
            base: parent.base.clone().or(status.branch.clone()),
            branch: None,
            at,
        };
        Ok((self.create(&self.project(&parent.project).await?, new).await?, status))
    }

    pub(crate) async fn create(
        &self,
        project: &Project,
        NewWorkspace { name, base, branch, at }: NewWorkspace,
    ) -> Result<Workspace> {
        let title = title(&name).ok_or_else(unnamed)?;
        let open = self.repository(&project.id).await?;
        let home = self.core.home.clone();
        let project = project.clone();
        let held = (open.naming.clone().lock_owned().await, self.core.lifetime.hold());
        // One step, so that a caller who leaves cannot leave a worktree unrecorded.
        let make = move |db: &store::Database| {
            let _held = held;
            let wanted = at.as_ref().and_then(|at| at.name.clone());
            let wanted = wanted.unwrap_or_else(|| short_name(&title));
            let name = free_name(&wanted, &db.workspaces(&project.id)?);
            let (plot, repository) =
                (WorktreeFolder::of(db, &home, &project)?, open.snapshots.repository());
            let (stacked_on, foreign) =
                at.as_ref().map_or((None, None), |at| (at.stacked_on.clone(), at.foreign));
            let site = WorktreeSite { is_foreign: foreign.is_some(), ..plot.site(&name, None) };
            let made = match (&at, &branch) {
                (Some(at), _) => repository.add_worktree(&site, Some(at.commit.as_str())),
                (_, Some(branch)) => repository.adopt_branch(&site, branch, base.as_deref()),
                _ => repository.add_worktree(&site, base.as_deref()),
            }?;
            let (start, base) = match (at, made.start) {
                (Some(at), _) => (Some(at.start), base),
                (_, Some((commit, kind))) => {
                    let tree = open.snapshots.tree_of(Some(&commit))?;
                    (Some(Start::new(commit, tree, kind)), made.base)
                }
                _ => (None, made.base),
            };
            let workspace = Workspace {
                adopted: branch.is_some(),
                title,
                branch: Some(made.branch),
                base,
                warnings: made.warnings,
                stacked_on,
                foreign,
                ..new_workspace(&project, name, WorkspaceKind::Managed, made.checkout)
            };
            db.add_workspace(&workspace, start.as_ref())?;
            // One on a branch that was there gets its start now, before the base can change.
            open.worktree(db, &workspace).map(|_| workspace)
        };
        let workspace = self.core.db(make).await?;
        self.notify_changed(&workspace.id).await;
        Ok(workspace)
    }

    pub(crate) async fn rename(&self, workspace: Workspace, name: &str) -> Result<Workspace> {
        if workspace.kind != WorkspaceKind::Managed {
            let message = format!("{} is your own folder, so it is never renamed.", workspace.name);
            return Err(Error::invalid(message).hint("Only tasks that Signalbox made can be."));
        }
        let title = title(name).ok_or_else(unnamed)?;
        let open = self.repository(&workspace.project).await?;
        let _naming = open.naming.lock().await;
        let rename = move |db: &store::Database| {
            let mut others = db.workspaces(&workspace.project)?;
            others.retain(|other| other.id != workspace.id);
            let name = free_name(&short_name(&title), &others);
            if is_name(&title) && name != title {
                return Err(Error::invalid(format!("There is already a workspace named {title}."))
                    .hint("Choose another name."));
            }
            db.rename_workspace(&workspace.id, &name, &title)?;
            Ok(Workspace { name, title, ..workspace })
        };
        let renamed = self.core.db(rename).await?;
        self.notify_changed(&renamed.id).await;
        Ok(renamed)
    }
}

pub(super) fn new_workspace(
    project: &Project,
    name: String,
    kind: WorkspaceKind,
    checkout: Checkout,
) -> Workspace {
    Workspace {
        id: WorkspaceId::fresh(),
        project: project.id.clone(),
        title: name.clone(),
        name,
        path: checkout.root,
        git_dir: checkout.git_dir,
        branch: None,
        base: None,
        kind,
        state: WorkspaceState::Present,
        adopted: false,
        created_at: model::now(),
        warnings: Vec::new(),
        stacked_on: None,
        foreign: None,
    }
}
