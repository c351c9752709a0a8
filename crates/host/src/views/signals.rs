//! What the inbox shows beside each workspace, kept current while someone subscribes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use model::{Error, ProjectId, Result, Workspace, WorkspaceId, WorkspaceState};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use protocol::{AttemptPlace, Collision, Event, LastLanding, Signals, WorkspaceSignals};
use store::Database;
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use crate::chat::Initiator;
use crate::checks::Checks;
use crate::core::{Core, SharedTask, blocking};
use crate::forge::Forges;
use crate::landing::Landings;
use crate::settings::Settings;
use crate::workspace::Workspaces;

/// How long to wait for more changes. They come in bursts, and one look for collisions serves a
/// whole burst.
const DEBOUNCE: Duration = Duration::from_millis(150);

/// How often every task's files are looked at, since only those in view are watched.
const LOOK_AGAIN: Duration = Duration::from_secs(3 * 60);

/// Computes and publishes the signals of each followed project.
pub(crate) struct SignalBoard {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    checks: Arc<Checks>,
    landings: Arc<Landings>,
    forges: Arc<Forges>,
    followed: Mutex<HashMap<ProjectId, Following>>,
}

struct Following {
    task: Weak<AbortOnDropHandle<()>>,
    pending: Weak<PendingChanges>,
}

/// What has happened in a followed project, and has yet to be dealt with.
#[derive(Default)]
struct PendingChanges {
    to_publish: Notify,
    to_merge: Notify,
    /// Set when what was last seen of each workspace may be out of date: a branch has moved, or the
    /// person was in another program.
    is_stale: AtomicBool,
    /// Set when project.toml has changed, and with it perhaps the check.
    scripts_changed: AtomicBool,
    collisions: Mutex<Vec<Collision>>,
}

impl SignalBoard {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        checks: &Arc<Checks>,
        landings: &Arc<Landings>,
        forges: &Arc<Forges>,
    ) -> Arc<Self> {
        let board = Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            checks: checks.clone(),
            landings: landings.clone(),
            forges: forges.clone(),
            followed: Mutex::default(),
        });
        // The next subscriber then starts a watch of its own, on the new folder.
        workspaces.moved.subscribe(&board, async |board, moved| {
            board.followed.lock().remove(&moved.project);
        });
        board
    }

    /// Keeps a project's signals current, for as long as the result is held. Its forge is asked
    /// for the first subscriber, the `initiator`.
    pub(crate) fn follow(
        self: &Arc<Self>,
        project: &ProjectId,
        initiator: Initiator,
    ) -> SharedTask {
        let mut followed = self.followed.lock();
        if let Some(task) = followed.get(project).and_then(|it| it.task.upgrade()) {
            return task;
        }
        let (pending, mut changes) =
            (Arc::new(PendingChanges::default()), self.workspaces.watch_project(project));
        let (board, id, heard) = (self.clone(), project.clone(), pending.clone());
        let task = Arc::new(AbortOnDropHandle::new(tokio::spawn(async move {
            let listening = async {
                while changes.changed().await.is_ok() {
                    heard.to_publish.notify_one();
                    heard.to_merge.notify_one();
                }
            };
            tokio::join!(
                listening,
                board.keep_publishing(&id, &heard),
                board.keep_merging(&id, &heard),
                board.forges.remotes.keep_fetching(&id),
                board.forges.follow(&id, initiator),
            );
        })));
        followed.insert(
            project.clone(),
            Following { task: Arc::downgrade(&task), pending: Arc::downgrade(&pending) },
        );
        task
    }

    /// Has the files of every followed project's tasks looked at again.
    pub(crate) fn wake(&self) {
        for pending in self.followed.lock().values().filter_map(|it| it.pending.upgrade()) {
            pending.is_stale.store(true, Ordering::SeqCst);
            pending.to_merge.notify_one();
        }
    }

    pub(crate) async fn read(&self, project: &ProjectId) -> Result<Signals> {
        // A broken project file is reported where a script is asked for.
        let declared = self.settings.scripts(project).await.unwrap_or_default();
        let id = project.clone();
        let stored = self.core.db(move |db| {
            let with_records = |workspace: Workspace| {
                let latest = db.landings(&workspace.id)?.into_iter().next();
                let attempt = attempt_place(db, &workspace.id)?;
                Ok((
                    db.pull_request(&workspace.id)?.map(|it| it.request),
                    latest,
                    attempt,
                    workspace,
                ))
            };
            db.workspaces(&id)?
                .into_iter()
                .filter(Workspace::is_present)
                .map(with_records)
                .collect::<Result<Vec<_>>>()
        });
        let mut workspaces = Vec::new();
        for (request, latest, attempt, workspace) in stored.await? {
            let scripts = self.checks.signals(&workspace, &declared).await?;
            let step = self.landings.step(&workspace.id);
            let last_landing = latest
                .map(|it| LastLanding { state: it.state, commit: it.landed.map(|it| it.commit) });
            let workspace = workspace.id;
            workspaces.push(WorkspaceSignals {
                request_problem: self.forges.problem(&workspace),
                incoming: self.landings.held_back(&workspace),
                workspace,
                scripts,
                step,
                last_landing,
                attempt,
                request,
            });
        }
        let collisions = self
            .followed
            .lock()
            .get(project)
            .and_then(|it| it.pending.upgrade())
            .map(|pending| pending.collisions.lock().clone());
        let opened = workspaces.iter().filter_map(|it| Some(it.request.as_ref()?.url.as_str()));
        Ok(Signals {
            project: project.clone(),
            remote: self.forges.remotes.status(project),
            tryout: self.landings.tryout(project).await?,
            review_requests: self.forges.review_requests(project, &opened.collect()),
            workspaces,
            collisions: collisions.unwrap_or_default(),
        })
    }

    async fn keep_publishing(&self, project: &ProjectId, pending: &PendingChanges) {
        let mut watches = HashMap::new();
        loop {
            if let Err(why) = self.watch_saves(project, pending, &mut watches).await {
                tracing::warn!("could not watch a task's files: {why}");
            }
            pending.to_publish.notified().await;
            match self.read(project).await {
                Ok(signals) => self.core.bus.publish(Event::Signals { signals }),
                Err(why) => tracing::warn!("could not read a project's signals: {why}"),
            }
        }
    }

    /// Watches the files in which an editor's save has consequences: it ends the all-clear of what an
    /// autopilot has left, and the tasks that are stacked on it follow.
    async fn watch_saves(
        &self,
        project: &ProjectId,
        pending: &PendingChanges,
        watches: &mut HashMap<WorkspaceId, SharedTask>,
    ) -> Result<()> {
        let id = project.clone();
        let mut left = self.core.db(move |db| db.left_by_autopilot(&id)).await?;
        let all = self.workspaces.in_project(project).await?;
        let is_present = |id: &&WorkspaceId| all.iter().any(|it| it.id == **id && it.is_present());
        let parents = all.iter().filter(|it| it.is_present()).flat_map(|it| &it.stacked_on);
        left.extend(parents.filter(is_present).cloned());
        let scripts_changed = pending.scripts_changed.swap(false, Ordering::SeqCst);
        watches.retain(|workspace, _| left.contains(workspace));
        for id in left {
            if scripts_changed {
                self.workspaces.notify_changed(&id).await;
            }
            if let Entry::Vacant(vacant) = watches.entry(id) {
                let workspace = self.workspaces.stored(vacant.key()).await?;
                vacant.insert(self.workspaces.watch_files(&workspace));
            }
        }
        Ok(())
    }

    async fn keep_merging(&self, project: &ProjectId, pending: &Arc<PendingChanges>) {
        let _watcher = self.watch_refs(project, pending.clone()).await.inspect_err(|why| {
            tracing::warn!("cannot watch a project's branches: {why}");
        });
        pending.is_stale.store(true, Ordering::SeqCst);
        loop {
            let afresh = pending.is_stale.swap(false, Ordering::SeqCst);
            if afresh && let Err(why) = self.forges.remotes.look(project).await {
                tracing::warn!("could not compare a branch with its upstream: {why}");
            }
            match self.landings.collisions(project, afresh).await {
                Ok(found) if *pending.collisions.lock() == found => {}
                Ok(found) => {
                    *pending.collisions.lock() = found;
                    pending.to_publish.notify_one();
                }
                Err(why) => tracing::warn!("could not look for collisions: {why}"),
            }
            if tokio::time::timeout(LOOK_AGAIN, pending.to_merge.notified()).await.is_err() {
                pending.is_stale.store(true, Ordering::SeqCst);
            }
            tokio::time::sleep(DEBOUNCE).await;
        }
    }

    /// Watches the project's branches, and also the project's own settings.
    async fn watch_refs(
        &self,
        project: &ProjectId,
        pending: Arc<PendingChanges>,
    ) -> Result<RecommendedWatcher> {
        let open = self.workspaces.repository(project).await?;
        blocking(move || {
            let repository = open.snapshots.repository();
            let hear = move |event: notify::Result<notify::Event>| {
                let Some(event) = event.ok().filter(|it| !it.kind.is_access()) else { return };
                if event.paths.iter().any(|path| path.ends_with("project.toml")) {
                    pending.scripts_changed.store(true, Ordering::SeqCst);
                    pending.to_publish.notify_one();
                } else if event.paths.iter().any(|path| holds_a_branch(path)) {
                    pending.is_stale.store(true, Ordering::SeqCst);
                    pending.to_merge.notify_one();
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
    let is_loose = path
        .ancestors()
        .any(|folder| folder.ends_with("refs/heads") || folder.ends_with("refs/remotes"));
    (is_loose && path.extension().is_none_or(|ending| ending != "lock"))
        || ["HEAD", "packed-refs", "tables.list"].iter().any(|name| path.ends_with(name))
}

/// A workspace's place among its rivals, or None if it is no attempt.
fn attempt_place(db: &Database, workspace: &WorkspaceId) -> Result<Option<AttemptPlace>> {
    let (all, mut rivals) = (db.attempts(workspace)?, 0);
    for (_, other) in all.iter().filter(|(_, id)| id != workspace) {
        rivals += u32::from(db.workspace(other)?.0.state != WorkspaceState::Archived);
    }
    let of = all.last().map_or(0, |(number, _)| *number);
    let own = all.iter().find(|(_, id)| id == workspace);
    let place = own.zip(all.first());
    Ok(place.map(|(&(number, _), (_, first))| AttemptPlace {
        number,
        of,
        rivals,
        first: first.clone(),
    }))
}
