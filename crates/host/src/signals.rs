//! What the rail shows beside each workspace, kept current while someone subscribes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use git::{RefsState, Survey};
use model::{Error, Project, ProjectId, Result, SnapshotId, Workspace, WorkspaceId};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use protocol::{Collision, Event, LandingStep, LastLanding, Signals, WorkspaceSignals};
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use crate::watch::FileWatch;
use crate::{Host, blocking};

/// Changes come in bursts, and one look for collisions serves a whole burst.
const SETTLING: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(crate) struct Board {
    followed: Mutex<HashMap<ProjectId, Following>>,
    seen: Mutex<HashMap<WorkspaceId, Survey>>,
    steps: Mutex<HashMap<WorkspaceId, LandingStep>>,
    refusals: Mutex<HashMap<WorkspaceId, Refusal>>,
}

/// A check that failed on a task's files merged with its base. That is the task's result for as
/// long as its files and the branches stay as they are.
pub(crate) struct Refusal {
    pub(crate) project: ProjectId,
    pub(crate) refs: RefsState,
    pub(crate) files: SnapshotId,
    pub(crate) merged: SnapshotId,
}

struct Following {
    task: Weak<AbortOnDropHandle<()>>,
    news: Weak<News>,
}

#[derive(Default)]
struct News {
    to_publish: Notify,
    to_merge: Notify,
    /// A branch has moved, so what was last seen of each workspace may be out of date.
    refs_moved: AtomicBool,
    collisions: Mutex<Vec<Collision>>,
}

impl Board {
    fn news(&self, project: &ProjectId) -> Option<Arc<News>> {
        self.followed.lock().get(project)?.news.upgrade()
    }

    pub(crate) fn changed(&self, project: &ProjectId) {
        if let Some(news) = self.news(project) {
            news.to_publish.notify_one();
            news.to_merge.notify_one();
        }
    }

    /// Every survey that the host takes passes here. True if the workspace's start has moved.
    pub(crate) fn saw(&self, workspace: &Workspace, survey: &Survey) -> bool {
        let last = self.seen.lock().insert(workspace.id.clone(), survey.clone());
        let has_moved = last.as_ref().is_some_and(|it| it.base != survey.base);
        if has_moved || last.is_none_or(|it| it.snapshot.id != survey.snapshot.id) {
            self.changed(&workspace.project);
        }
        has_moved
    }

    /// Makes the next subscriber start a watch of its own, as the repository has moved.
    pub(crate) fn forget(&self, project: &ProjectId) {
        self.followed.lock().remove(project);
    }

    pub(crate) fn refused(&self, workspace: &Workspace, refusal: Refusal) {
        self.refusals.lock().insert(workspace.id.clone(), refusal);
        self.changed(&workspace.project);
    }

    /// Forgets those from before the branches were as in `refs`.
    pub(crate) fn forget_refusals(&self, project: &ProjectId, refs: RefsState) {
        self.refusals.lock().retain(|_, it| it.project != *project || it.refs == refs);
        if let Some(news) = self.news(project) {
            news.to_publish.notify_one();
        }
    }

    /// Whether a check of `tree` speaks for the workspace as it was last seen.
    pub(crate) fn stands_for(&self, workspace: &WorkspaceId, tree: &SnapshotId) -> bool {
        let Some(files) = self.seen.lock().get(workspace).map(|it| it.landable.clone()) else {
            return false;
        };
        let refusals = self.refusals.lock();
        files == *tree
            || refusals.get(workspace).is_some_and(|it| (&it.files, &it.merged) == (&files, tree))
    }

    pub(crate) fn is_landing(&self, workspace: &WorkspaceId) -> bool {
        self.steps.lock().contains_key(workspace)
    }

    pub(crate) fn last_seen(&self, workspace: &WorkspaceId) -> Option<Survey> {
        self.seen.lock().get(workspace).cloned()
    }

    pub(crate) fn set_step(&self, workspace: &Workspace, step: Option<LandingStep>) {
        match step {
            Some(step) => self.steps.lock().insert(workspace.id.clone(), step),
            None => self.steps.lock().remove(&workspace.id),
        };
        self.changed(&workspace.project);
    }
}

impl Host {
    pub(crate) fn follow_signals(self: &Arc<Self>, project: &Project) -> FileWatch {
        let mut followed = self.signals.followed.lock();
        if let Some(task) = followed.get(&project.id).and_then(|it| it.task.upgrade()) {
            return FileWatch { _task: task };
        }
        let news = Arc::new(News::default());
        let (host, id, heard) = (self.clone(), project.id.clone(), news.clone());
        let task = Arc::new(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::join!(host.keep_publishing(&id, &heard), host.keep_merging(&id, &heard));
        })));
        let following = Following { task: Arc::downgrade(&task), news: Arc::downgrade(&news) };
        followed.insert(project.id.clone(), following);
        FileWatch { _task: task }
    }

    pub(crate) async fn read_signals(&self, project: &ProjectId) -> Result<Signals> {
        // A broken project file is reported where a script is asked for.
        let declared = self.declared_scripts(project).await.unwrap_or_default();
        let id = project.clone();
        let stored = self.db(move |db| {
            let with_records = |workspace: Workspace| {
                let latest = db.landings(&workspace.id)?.into_iter().next();
                let attempt = crate::attempts::place(db, &workspace.id)?;
                Ok((db.pull_request(&workspace.id)?, latest, attempt, workspace))
            };
            db.workspaces(&id)?
                .into_iter()
                .filter(Workspace::is_present)
                .map(with_records)
                .collect::<Result<Vec<_>>>()
        });
        let mut workspaces = Vec::new();
        for (request, latest, attempt, workspace) in stored.await? {
            let scripts = self.script_signals(&workspace, &declared).await?;
            let step = self.signals.steps.lock().get(&workspace.id).copied();
            let last_landing = latest
                .map(|it| LastLanding { state: it.state, commit: it.landed.map(|it| it.commit) });
            let workspace = workspace.id;
            workspaces.push(WorkspaceSignals {
                workspace,
                scripts,
                step,
                last_landing,
                attempt,
                request,
            });
        }
        let collisions = self.signals.news(project).map(|news| news.collisions.lock().clone());
        Ok(Signals {
            project: project.clone(),
            workspaces,
            collisions: collisions.unwrap_or_default(),
        })
    }

    async fn keep_publishing(&self, project: &ProjectId, news: &News) {
        loop {
            news.to_publish.notified().await;
            match self.read_signals(project).await {
                Ok(signals) => self.bus.publish(Event::Signals { signals }),
                Err(why) => tracing::warn!("could not read a project's signals: {why}"),
            }
        }
    }

    async fn keep_merging(&self, project: &ProjectId, news: &Arc<News>) {
        let _watcher = self.watch_refs(project, news.clone()).await.inspect_err(|why| {
            tracing::warn!("cannot watch a project's branches: {why}");
        });
        news.refs_moved.store(true, Ordering::SeqCst);
        loop {
            let afresh = news.refs_moved.swap(false, Ordering::SeqCst);
            match self.collisions(project, afresh).await {
                Ok(found) if *news.collisions.lock() == found => {}
                Ok(found) => {
                    *news.collisions.lock() = found;
                    news.to_publish.notify_one();
                }
                Err(why) => tracing::warn!("could not look for collisions: {why}"),
            }
            news.to_merge.notified().await;
            tokio::time::sleep(SETTLING).await;
        }
    }

    /// Also hears of edits to the project's own settings.
    async fn watch_refs(&self, project: &ProjectId, news: Arc<News>) -> Result<RecommendedWatcher> {
        let open = self.repository(project).await?;
        blocking(move || {
            let repository = open.snapshots.repository();
            let hear = move |event: notify::Result<notify::Event>| {
                let Some(event) = event.ok().filter(|it| !it.kind.is_access()) else { return };
                if event.paths.iter().any(|path| path.ends_with("project.toml")) {
                    news.to_publish.notify_one();
                } else if event.paths.iter().any(|path| holds_a_branch(path)) {
                    news.refs_moved.store(true, Ordering::SeqCst);
                    news.to_merge.notify_one();
                }
            };
            let mut watcher = notify::recommended_watcher(hear).map_err(Error::internal)?;
            let settings = (repository.folder.root.join(".signalbox"), false);
            for (folder, deep) in repository.ref_folders().into_iter().chain([settings]) {
                let mode =
                    if deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
                // No repository has them all.
                watcher.watch(&folder, mode).ok();
            }
            Ok(watcher)
        })
        .await
    }
}

fn holds_a_branch(path: &Path) -> bool {
    let is_loose = path.ancestors().any(|folder| folder.ends_with("refs/heads"));
    (is_loose && path.extension().is_none_or(|ending| ending != "lock"))
        || ["HEAD", "packed-refs", "tables.list"].iter().any(|name| path.ends_with(name))
}
