//! Making, naming and finding workspaces.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use git::{Checkout, Site};
use model::{
    Committed, Error, Project, Result, Start, Workspace, WorkspaceId, WorkspaceKind, WorkspaceState,
};
use protocol::{
    Changes, CommitFiles, CreateWorkspace, Event, InProject, InWorkspace, RenameWorkspace,
    WorkspaceMethods, WorkspaceRef,
};

use crate::projects::folder_name;
use crate::{Home, Host, Session, blocking};

pub(crate) const DEFAULT: &str = "default";
const NAME_LIMIT: usize = 48;
const TITLE_LIMIT: usize = 72;
/// A name made from a task stops before the word that would take it past this.
const SHORT_NAME: usize = 28;
const FILLER: &[&str] = &["a", "an", "can", "could", "please", "the", "would", "you"];
/// A name that was cut short does not end in one of these.
const JOINING: &[&str] = &["and", "for", "from", "in", "of", "on", "or", "to", "when", "with"];

/// Where a project's worktrees go.
pub(crate) struct Plot {
    parent: PathBuf,
    /// Archived and missing workspaces keep their places.
    reserved: Vec<PathBuf>,
}

impl Plot {
    pub(crate) fn of(db: &store::Store, home: &Home, project: &Project) -> Result<Self> {
        Ok(Self {
            parent: home.path().join("worktrees").join(folder_name(&project.path)),
            reserved: db.all_workspaces()?.into_iter().map(|(it, _)| it.path).collect(),
        })
    }

    pub(crate) fn site<'a>(&'a self, name: &'a str, former: Option<&'a Path>) -> Site<'a> {
        Site { parent: &self.parent, name, reserved: &self.reserved, former, claimed: &|_| Ok(()) }
    }
}

impl Host {
    pub(crate) async fn create_workspace(
        &self,
        project: &Project,
        name_or_task: &str,
        base: Option<&str>,
    ) -> Result<Workspace> {
        self.create_workspace_on(project, name_or_task, base, None).await
    }

    /// It is named `name-1`, and so on, and has the task's title, which a landing may use.
    pub(crate) async fn create_attempt(
        &self,
        project: &Project,
        name: &str,
        task: &str,
        number: usize,
    ) -> Result<Workspace> {
        let stem = short_name(&title(name).ok_or_else(unnamed)?);
        let stem: String = stem.chars().take(NAME_LIMIT - 2).collect();
        let made = self.create_workspace(project, &format!("{stem}-{number}"), None).await?;
        let made = Workspace { title: title(task).unwrap_or(stem), ..made };
        let titled = made.clone();
        self.db(move |db| db.rename_workspace(&titled.id, &titled.name, &titled.title)).await?;
        self.announce_workspace(&made.id).await.map(|()| made)
    }

    /// With a `branch`, on that in place of a new one.
    async fn create_workspace_on(
        &self,
        project: &Project,
        name_or_task: &str,
        base: Option<&str>,
        branch: Option<String>,
    ) -> Result<Workspace> {
        let title = title(name_or_task).ok_or_else(unnamed)?;
        let open = self.repository(&project.id).await?;
        let home = self.home.clone();
        let (project, base) = (project.clone(), base.map(str::to_owned));
        let held = (open.naming.clone().lock_owned().await, self.lifetime.hold());
        // One step, so that a caller who leaves cannot leave a worktree unrecorded.
        let make = move |db: &store::Store| {
            let _held = held;
            let name = free_name(&short_name(&title), &db.workspaces(&project.id)?);
            let (plot, repository) = (Plot::of(db, &home, &project)?, open.snapshots.repository());
            let made = match &branch {
                Some(branch) => {
                    repository.adopt_branch(&plot.site(&name, None), branch, base.as_deref())
                }
                None => repository.add_worktree(&plot.site(&name, None), base.as_deref()),
            }?;
            let start = made.start.map(|(commit, kind)| {
                open.snapshots.tree_of(Some(&commit)).map(|tree| Start::new(commit, tree, kind))
            });
            let workspace = Workspace {
                adopted: branch.is_some(),
                title,
                branch: Some(made.branch),
                base: made.base,
                warnings: made.warnings,
                ..new_workspace(&project, name, WorkspaceKind::Managed, made.checkout)
            };
            db.add_workspace(&workspace, start.transpose()?.as_ref())?;
            // One on a branch that was there gets its start now, before the base can change.
            open.worktree(db, &workspace).map(|_| workspace)
        };
        let workspace = self.db(make).await?;
        self.announce_workspace(&workspace.id).await?;
        Ok(workspace)
    }

    pub(crate) async fn default_workspace(&self, project: &Project) -> Result<Workspace> {
        self.named_workspace(project, DEFAULT).await
    }

    async fn named_workspace(&self, project: &Project, name: &str) -> Result<Workspace> {
        let id = project.id.clone();
        let all = self.db(move |db| db.workspaces(&id)).await?;
        // `-w "Fix the cart"` finds the workspace that the same words made.
        let by_title = || all.iter().rfind(|it| it.title == name && !is_name(name));
        all.iter().find(|it| it.name == name).or_else(by_title).cloned().ok_or_else(|| {
            let names: Vec<&str> = all.iter().rev().take(10).map(|it| it.name.as_str()).collect();
            Error::not_found(format!("{} has no workspace named {name:?}.", project.name))
                .hint(format!("Its latest are: {}.", names.join(", ")))
        })
    }
}

impl Session {
    pub(crate) async fn workspace(&self, reference: &WorkspaceRef) -> Result<Workspace> {
        let id = WorkspaceId(reference.0.clone());
        match self.host.sighted(&id).await {
            Err(error) if error.code == model::ErrorCode::NotFound && self.directory.is_some() => {
                let project = self.project(None).await?;
                self.host
                    .sighted(&self.host.named_workspace(&project, &reference.0).await?.id)
                    .await
            }
            found => found,
        }
    }
}

#[async_trait]
impl WorkspaceMethods for Session {
    async fn workspace_create(&self, params: CreateWorkspace) -> Result<Workspace> {
        let project = self.project(params.project).await?;
        let CreateWorkspace { name, base, branch, .. } = params;
        let made = self.host.create_workspace_on(&project, &name, base.as_deref(), branch);
        Ok(self.set_up(made.await?).await)
    }

    async fn workspace_list(&self, params: InProject) -> Result<Vec<Workspace>> {
        let project = self.project(params.project).await?.id;
        self.host.sight_all(Some(project.clone())).await?;
        self.host.follow_renames(&project).await?;
        let open = self.host.repository(&project).await?;
        let mut all = self.host.db(move |db| db.workspaces(&project)).await?;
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

    async fn workspace_changes(&self, params: InWorkspace) -> Result<Changes> {
        self.host.changes(&self.workspace(&params.workspace).await?).await
    }

    async fn workspace_rename(&self, params: RenameWorkspace) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        if workspace.kind != WorkspaceKind::Managed {
            let message = format!("{} is your own folder, so it is never renamed.", workspace.name);
            return Err(Error::invalid(message).hint("Only tasks that Signalbox made can be."));
        }
        let title = title(&params.name).ok_or_else(unnamed)?;
        let open = self.host.repository(&workspace.project).await?;
        let _naming = open.naming.lock().await;
        let rename = move |db: &store::Store| {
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
        let renamed = self.host.db(rename).await?;
        self.host.announce_workspace(&renamed.id).await.map(|()| renamed)
    }

    async fn workspace_commit(
        &self,
        CommitFiles { workspace, message, snapshot }: CommitFiles,
    ) -> Result<Committed> {
        let workspace = self.workspace(&workspace).await?;
        if workspace.kind != WorkspaceKind::Default {
            return Err(Error::invalid("Only the project folder is committed in place.")
                .hint(format!("Land {} instead.", workspace.name)));
        } else if message.trim().is_empty() {
            return Err(Error::invalid("The commit message is empty.").hint("Say what changed."));
        }
        let lease = self.host.settled_lease(&workspace).await?;
        let open = self.host.repository(&workspace.project).await?;
        let commit = |host: std::sync::Arc<Host>| async move {
            let (_lease, _no_landing) = (lease, open.landing.lock().await);
            let (project, checkout) = (open.clone(), open.checkout(&workspace)?);
            let outcome =
                blocking(move || project.snapshots.commit(&checkout, snapshot.as_ref(), &message))
                    .await?;
            if let Err(error) = host.changes(&workspace).await {
                tracing::warn!("could not look at the files after a commit: {error}");
            }
            host.bus.publish(Event::FilesChanged { workspace: workspace.id });
            Ok(outcome)
        };
        self.host.to_the_end(commit).await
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

fn unnamed() -> Error {
    Error::invalid("A workspace needs a name.").hint("Give it one, or describe its task.")
}

pub(crate) fn new_workspace(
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
    }
}

pub(crate) fn free_name(wanted: &str, known: &[Workspace]) -> String {
    let mut name = wanted.to_owned();
    for number in 2.. {
        if known.iter().all(|workspace| workspace.name != name) {
            break;
        }
        name = format!("{wanted}-{number}");
    }
    name
}

/// The first line that says anything, cut at a word if it is long.
pub(crate) fn title(task: &str) -> Option<String> {
    let is_blank = |c: char| c.is_whitespace() || c.is_control() || c == '\u{FEFF}';
    let line = task.split(['\n', '\r']).find(|line| !line.chars().all(is_blank))?;
    let words: Vec<&str> = line.split(is_blank).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    if line.chars().count() <= TITLE_LIMIT {
        return Some(line);
    }
    let cut: String = line.chars().take(TITLE_LIMIT - 1).collect();
    let whole_words = cut.rfind(' ').filter(|end| *end > cut.len() / 2).unwrap_or(cut.len());
    Some(format!("{}…", &cut[..whole_words]))
}

/// Whether `text` can be typed after `-w` as it is.
fn is_name(text: &str) -> bool {
    text.chars().count() <= NAME_LIMIT
        && text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
}

fn short_name(title: &str) -> String {
    if is_name(title) {
        return title.to_owned();
    }
    // What follows a comma seldom fits, and half of it reads badly.
    let clause = title.split_once(", ").map(|(first, _)| first).filter(|first| first.len() >= 12);
    let slug = slug::slugify(clause.unwrap_or(title).replace(['\'', '’'], ""));
    let mut words = slug.split('-').filter(|word| !word.is_empty() && !FILLER.contains(word));
    let mut name: String = words.next().unwrap_or("task").chars().take(SHORT_NAME).collect();
    for word in words {
        if name.len() + 1 + word.len() > SHORT_NAME {
            while let Some((start, _)) = name.rsplit_once('-').filter(|it| JOINING.contains(&it.1))
            {
                name.truncate(start.len());
            }
            break;
        }
        name = format!("{name}-{word}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_in_any_script_gives_a_short_name() {
        for (task, name) in [
            ("Please fix the cart's total.\nIt ignores quantity.", "fix-carts-total"),
            ("\u{FEFF}\r\n  Add dark mode to every settings page\r\n", "add-dark-mode-to-every"),
            ("Describe discount codes in the README", "describe-discount-codes"),
            ("Add every().weekday, which skips weekends", "add-every-weekday"),
            ("Исправь корзину", "isprav-korzinu"),
            ("修正购物车", "修正购物车"),
            ("JIRA-12_b", "JIRA-12_b"),
            ("../../etc", "etc"),
            ("--force", "force"),
            ("?!", "task"),
        ] {
            assert_eq!(short_name(&title(task).unwrap()), name);
        }
        assert_eq!(title(" \n\t"), None);
    }

    #[test]
    fn a_long_title_is_cut_between_words() {
        assert_eq!(title(&"word ".repeat(40)).unwrap(), format!("{}word…", "word ".repeat(13)));
        assert_eq!(title(&"字".repeat(200)).unwrap().chars().count(), TITLE_LIMIT);
    }
}
