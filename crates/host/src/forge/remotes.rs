//! Fetching from a project's remotes. A remote that is slow or gone holds nothing up.

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use git::Upstream;
use model::{CommitId, Error, Millis, ProjectId, Result, Workspace, WorkspaceId, WorkspaceKind};
use parking_lot::Mutex;
use protocol::RemoteStatus;
use tokio::sync::{Notify, oneshot};
use tokio::time::timeout;

use crate::core::{Core, blocking};
use crate::landing::Landings;
use crate::settings::Settings;
use crate::workspace::{OpenProject, Workspaces};

const INTERVAL: Duration = Duration::from_secs(3 * 60);
/// The least time between two rounds, however often the person comes back to the window.
pub(super) const MIN_PAUSE: Duration = Duration::from_secs(5);
/// How long a new task waits for a fetch. The fetch goes on afterwards.
const BRIEFLY: Duration = Duration::from_secs(2);
const FETCH_TIMEOUT: Duration = Duration::from_secs(2 * 60);

pub(crate) struct Remotes {
    pub(super) core: Arc<Core>,
    pub(super) workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    pub(super) landings: Arc<Landings>,
    remotes: Mutex<HashMap<(ProjectId, String), Arc<Remote>>>,
    statuses: Mutex<HashMap<ProjectId, RemoteStatus>>,
    woken: Notify,
}

/// What is known of fetches from one remote.
#[derive(Default)]
struct Remote {
    /// Held by the one fetch that runs. It has what the last one covered, and how that ended.
    last: tokio::sync::Mutex<Option<Fetch>>,
    news: Mutex<News>,
}

struct Fetch {
    began: Instant,
    wanted: Wanted,
    outcome: Result<()>,
}

#[derive(Clone, Default)]
struct News {
    running_since: Option<Instant>,
    fetched_at: Option<Millis>,
    problem: Option<Error>,
}

#[derive(Clone, Default)]
struct Wanted {
    branches: Vec<String>,
    /// Also all that `git fetch` would get.
    is_all: bool,
}

impl Wanted {
    fn covers(&self, other: &Self) -> bool {
        (self.is_all || !other.is_all) && other.branches.iter().all(|it| self.branches.contains(it))
    }
}

impl Remotes {
    pub(super) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        landings: &Arc<Landings>,
    ) -> Arc<Self> {
        Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            landings: landings.clone(),
            remotes: Mutex::default(),
            statuses: Mutex::default(),
            woken: Notify::new(),
        })
    }

    pub(super) fn wake(&self) {
        self.woken.notify_waiters();
    }

    /// Fetches now and again, for as long as this is awaited.
    pub(crate) async fn keep_fetching(self: &Arc<Self>, project: &ProjectId) -> Infallible {
        loop {
            if self.may_fetch_unasked().await {
                // A task of its own, since a round writes to workspaces, and this may be dropped.
                let (remotes, id) = (self.clone(), project.clone());
                if let Ok(Err(cause)) =
                    tokio::spawn(async move { remotes.fetch_all(&id).await }).await
                {
                    tracing::debug!(%project, %cause, "could not fetch");
                }
            }
            let woken = self.woken.notified();
            tokio::time::sleep(MIN_PAUSE).await;
            timeout(INTERVAL, woken).await.ok();
        }
    }

    /// Fetches the base of a task that is about to start, and waits a moment for that.
    pub(crate) async fn before_task(self: &Arc<Self>, project: &ProjectId, base: Option<String>) {
        let Ok(open) = self.workspaces.repository(project).await else { return };
        let upstream = blocking(move || {
            let repository = open.snapshots.repository();
            let branch = match base {
                Some(base) => repository.base_branch(&base)?.or(Some(base)),
                None => repository.folder.branch()?,
            };
            branch
                .filter(|it| git::is_branch_name(it))
                .map(|it| repository.upstream(&it))
                .transpose()
        });
        if let Ok(Some(upstream)) = upstream.await
            && self.may_fetch_unasked().await
        {
            self.fetch_briefly(project, upstream).await;
        }
    }

    /// Fetches one branch, and waits a moment for that, unless the remote is already slow to answer.
    pub(super) async fn fetch_briefly(self: &Arc<Self>, project: &ProjectId, upstream: Upstream) {
        let since = self.remote(project, &upstream.remote).news.lock().running_since;
        if since.is_some_and(|since| since.elapsed() > BRIEFLY) {
            return;
        }
        let (remotes, project, (done, fetched)) =
            (self.clone(), project.clone(), oneshot::channel());
        self.core.lifetime.spawn(async move {
            done.send(remotes.fetch_branch(&project, upstream).await).ok();
        });
        timeout(BRIEFLY, fetched).await.ok();
    }

    pub(super) async fn fetch_branch(&self, project: &ProjectId, upstream: Upstream) -> Result<()> {
        let wanted = Wanted { branches: vec![upstream.branch], is_all: false };
        self.fetch(project, upstream.remote, wanted).await
    }

    /// Fetches every remote that the project's work concerns, and catches its tasks up. Fails if the
    /// project folder's upstream could not be fetched.
    pub(super) async fn fetch_all(&self, project: &ProjectId) -> Result<()> {
        let (open, id) = (self.workspaces.repository(project).await?, project.clone());
        let survey = self.core.db(move |db| concerns(db, &open, &id));
        let Concerns { own, branches, tasks } = survey.await?;
        let mut by_remote = BTreeMap::<String, Wanted>::new();
        for Upstream { remote, branch } in branches {
            by_remote.entry(remote).or_default().branches.push(branch);
        }
        let fetches = by_remote.into_iter().map(async |(remote, wanted)| {
            let outcome =
                self.fetch(project, remote.clone(), Wanted { is_all: true, ..wanted }).await;
            outcome.or_else(|error| if own.as_ref() == Some(&remote) { Err(error) } else { Ok(()) })
        });
        let outcomes = futures::future::join_all(fetches).await;
        for task in tasks {
            self.landings.catch_up(&task).await;
        }
        outcomes.into_iter().collect()
    }

    /// Fetches one ref or commit of a remote, or of the repository at an address.
    pub(super) async fn fetch_commit(
        &self,
        project: &ProjectId,
        source: &str,
        reference: String,
    ) -> Result<CommitId> {
        let (open, source, give_up) =
            (self.workspaces.repository(project).await?, source.to_owned(), self.deadline());
        blocking(move || open.snapshots.repository().fetch_commit(&source, &reference, &give_up))
            .await
    }

    async fn fetch(&self, project: &ProjectId, name: String, wanted: Wanted) -> Result<()> {
        let (asked, remote) = (Instant::now(), self.remote(project, &name));
        let open = self.workspaces.repository(project).await?;
        let mut last = remote.last.lock().await;
        if let Some(last) =
            last.as_ref().filter(|it| it.began >= asked && it.wanted.covers(&wanted))
        {
            return last.outcome.clone();
        }
        let (began, give_up, given, own) =
            (Instant::now(), self.deadline(), wanted.clone(), remote.clone());
        remote.news.lock().running_since = Some(began);
        let outcome = blocking(move || {
            let outcome =
                open.snapshots.repository().fetch(&name, &given.branches, given.is_all, &give_up);
            let mut news = own.news.lock();
            let fetched_at = if outcome.is_ok() { Some(model::now()) } else { news.fetched_at };
            *news = News { running_since: None, fetched_at, problem: outcome.clone().err() };
            outcome
        });
        let outcome = outcome.await;
        *last = Some(Fetch { began, wanted, outcome: outcome.clone() });
        drop(last);
        if self.statuses.lock().contains_key(project) {
            self.look(project).await.ok();
        }
        outcome
    }

    /// How the project folder's branch stood beside its upstream when that was last looked at.
    pub(crate) fn status(&self, project: &ProjectId) -> Option<RemoteStatus> {
        self.statuses.lock().get(project).cloned()
    }

    /// Compares them again. None if the folder is on no branch, or there is no remote to compare with.
    pub(crate) async fn look(&self, project: &ProjectId) -> Result<Option<RemoteStatus>> {
        let open = self.workspaces.repository(project).await?;
        let compared = blocking(move || {
            let repository = open.snapshots.repository();
            let Some(branch) = repository.folder.branch()? else { return Ok(None) };
            let Ok(upstream) = repository.upstream(&branch) else { return Ok(None) };
            Ok(Some((repository.ahead_and_behind(&branch, &upstream)?, branch, upstream)))
        });
        let status = compared.await?.map(|(counts, branch, upstream)| {
            let News { fetched_at, problem, .. } =
                self.remote(project, &upstream.remote).news.lock().clone();
            let ([ahead, behind], upstream) = (counts.unwrap_or_default(), upstream.to_string());
            RemoteStatus {
                branch,
                upstream,
                is_published: counts.is_some(),
                ahead,
                behind,
                fetched_at,
                problem,
            }
        });
        let before = match &status {
            Some(status) => self.statuses.lock().insert(project.clone(), status.clone()),
            None => self.statuses.lock().remove(project),
        };
        if before != status {
            self.workspaces.notify_project(project);
        }
        Ok(status)
    }

    /// A task's branch on the remote that it is pushed to.
    pub(super) async fn branch_of(&self, task: &Workspace) -> Result<Option<Upstream>> {
        let read =
            |db: &store::Database, open: &OpenProject, task: &Workspace, _: &dyn git::Journal| {
                open.snapshots.remote_branch(&open.worktree(db, task)?)
            };
        self.landings.in_repository(task, read).await
    }

    fn remote(&self, project: &ProjectId, name: &str) -> Arc<Remote> {
        self.remotes.lock().entry((project.clone(), name.to_owned())).or_default().clone()
    }

    /// Says when a fetch that begins now is to be given up.
    fn deadline(&self) -> impl Fn() -> bool + use<> {
        let (began, ending) = (Instant::now(), self.core.lifetime.ending.clone());
        move || ending.is_cancelled() || began.elapsed() > FETCH_TIMEOUT
    }

    /// A config.toml that cannot be read may say no.
    async fn may_fetch_unasked(&self) -> bool {
        let file = self.settings.config.clone();
        blocking(move || file.read()).await.is_ok_and(|config| config.auto_fetch != Some(false))
    }
}

/// What of a project's remotes its work depends on.
struct Concerns {
    /// The remote of the project folder's branch.
    own: Option<String>,
    branches: std::collections::BTreeSet<Upstream>,
    /// The tasks that others may push to, or that follow a parent.
    tasks: Vec<WorkspaceId>,
}

fn concerns(db: &store::Database, open: &OpenProject, project: &ProjectId) -> Result<Concerns> {
    let repository = open.snapshots.repository();
    let own = repository.folder.branch()?.and_then(|branch| repository.upstream(&branch).ok());
    let mut concerns = Concerns {
        own: own.as_ref().map(|it| it.remote.clone()),
        branches: own.into_iter().collect(),
        tasks: Vec::new(),
    };
    let mut tasks = db.workspaces(project)?;
    tasks.retain(|it| it.is_present() && it.kind != WorkspaceKind::Default && it.foreign.is_none());
    let bases: std::collections::BTreeSet<_> = tasks.iter().flat_map(|task| &task.base).collect();
    let bases = bases.into_iter().filter(|base| git::is_branch_name(base));
    concerns.branches.extend(bases.flat_map(|base| repository.upstream(base)));
    for task in &tasks {
        let Ok(worktree) = open.recorded(db, task) else { continue };
        let is_shared =
            task.adopted || worktree.start.as_ref().is_some_and(|it| !it.pushed.is_empty());
        if is_shared {
            concerns.branches.extend(open.snapshots.remote_branch(&worktree).ok().flatten());
        }
        if is_shared || task.stacked_on.is_some() {
            concerns.tasks.push(task.id.clone());
        }
    }
    Ok(concerns)
}
