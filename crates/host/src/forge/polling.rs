//! Keeping pull requests current. A forge tells nobody of a change, so it is asked: by one poller a
//! host, for all the projects that are followed.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use ::forge::Urgency;
use model::{
    ForgeItem, ProjectId, RequestChecks, RequestState, Result, TrackedPullRequest, Workspace,
    WorkspaceId,
};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::Forges;
use super::remotes::MIN_PAUSE;
use super::sites::Site;
use crate::chat::Initiator;

const INTERVAL: Duration = Duration::from_secs(60);
/// The interval while checks run, and for a while after a push: a forge lists its checks only later.
const SHORT_INTERVAL: Duration = Duration::from_secs(15);
const HURRY_FOR: Duration = Duration::from_secs(2 * 60);
/// How long an unchanged stamp is believed. It misses some changes, such as a resolved thread.
const STAMP_LASTS: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
pub(super) struct Pollers {
    by_host: Mutex<HashMap<String, Weak<Poller>>>,
    /// The stamp that each pull request had when it was last read whole, and when that was.
    stamps: Mutex<HashMap<WorkspaceId, (String, Instant)>>,
    hurried: Mutex<HashMap<WorkspaceId, Instant>>,
    review_requests: Mutex<HashMap<ProjectId, Vec<ForgeItem>>>,
    /// Notified when the pollers, or the projects' choice of them, should look again.
    woken: Notify,
}

/// One host's poller. It runs for as long as a followed project holds it.
struct Poller {
    shared: Arc<Followers>,
    _task: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Followers {
    /// Each project, with the client for whom it is followed.
    projects: Mutex<Vec<Weak<(ProjectId, Initiator)>>>,
    joined: Notify,
}

impl Pollers {
    pub(super) fn wake(&self) {
        self.stamps.lock().clear();
        self.woken.notify_waiters();
    }

    /// Has a pull request read often for a while, since it is about to change.
    pub(super) fn hurry(&self, workspace: &WorkspaceId) {
        self.look_again(workspace);
        if self.hurried.lock().insert(workspace.clone(), Instant::now()).is_none() {
            self.woken.notify_waiters();
        }
    }

    /// Has a pull request read whole in the next round, whether or not it has changed.
    pub(super) fn look_again(&self, workspace: &WorkspaceId) {
        self.stamps.lock().remove(workspace);
    }
}

impl Forges {
    /// Has a project's forge polled, for as long as this is awaited.
    pub(crate) async fn follow(
        self: &Arc<Self>,
        project: &ProjectId,
        initiator: Initiator,
    ) -> Infallible {
        let mut held: Option<(String, Arc<Poller>, Arc<_>)> = None;
        loop {
            let woken = self.pollers.woken.notified();
            // Its remotes may have changed.
            let host = self.sites.home(project).await.ok().flatten().map(|(_, repo)| repo.host);
            if host.as_ref() != held.as_ref().map(|(host, ..)| host) {
                held = host.map(|host| {
                    let (poller, own) =
                        (self.poller_for(&host), Arc::new((project.clone(), initiator.clone())));
                    poller.shared.projects.lock().push(Arc::downgrade(&own));
                    poller.shared.joined.notify_one();
                    (host, poller, own)
                });
            }
            woken.await;
        }
    }

    fn poller_for(self: &Arc<Self>, host: &str) -> Arc<Poller> {
        let mut all = self.pollers.by_host.lock();
        all.get(host).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (forges, shared) = (self.clone(), Arc::new(Followers::default()));
            let followers = shared.clone();
            let _task = AbortOnDropHandle::new(tokio::spawn(async move {
                forges.keep_polling(&followers).await
            }));
            let poller = Arc::new(Poller { shared, _task });
            all.insert(host.to_owned(), Arc::downgrade(&poller));
            poller
        })
    }

    async fn keep_polling(self: Arc<Self>, followers: &Followers) {
        followers.joined.notified().await;
        let mut listed: HashMap<ProjectId, Instant> = HashMap::new();
        loop {
            let woken = self.pollers.woken.notified();
            followers.projects.lock().retain(|project| project.strong_count() > 0);
            let projects: Vec<_> =
                followers.projects.lock().iter().filter_map(Weak::upgrade).collect();
            let mut is_hurried = false;
            for followed in projects {
                let (forges, (project, initiator)) = (self.clone(), (*followed).clone());
                let lists = listed.get(&project).is_none_or(|at| at.elapsed() >= INTERVAL);
                if lists {
                    listed.insert(project.clone(), Instant::now());
                }
                // A task of its own, since a round writes to workspaces, and the poller may be dropped.
                let round =
                    tokio::spawn(async move { forges.poll(&project, lists, &initiator).await });
                match round.await {
                    Ok(Ok(wants_more)) => is_hurried |= wants_more,
                    Ok(Err(cause)) => tracing::debug!(%cause, "could not poll a forge"),
                    Err(cause) => tracing::warn!(%cause, "a poll of a forge failed"),
                }
            }
            let next = async {
                tokio::time::sleep(MIN_PAUSE).await;
                let interval = if is_hurried { SHORT_INTERVAL } else { INTERVAL };
                timeout(interval - MIN_PAUSE, woken).await.is_ok()
            };
            tokio::select! {
                was_woken = next => listed.retain(|_, _| !was_woken),
                () = followers.joined.notified() => {}
            }
        }
    }

    /// Reads those of a project's pull requests that have changed, and if it `lists`, also those that
    /// wait for the person. True if it should be asked again soon.
    async fn poll(
        self: &Arc<Self>,
        project: &ProjectId,
        lists: bool,
        initiator: &Initiator,
    ) -> Result<bool> {
        let (due, environment) =
            (self.due(project).await?, initiator.environment(&self.core).await);
        if due.is_empty() && !lists {
            return Ok(false);
        }
        let read = async {
            let site = self.sites.of_project(project, &environment, Urgency::Background).await?;
            let keys: Vec<_> = due
                .iter()
                .map(|(_, it)| it.details.key.as_str())
                .filter(|it| !it.is_empty())
                .collect();
            let stamps = keys.iter().copied().zip(site.forge.stamps(&keys).await?);
            Ok((
                stamps.filter_map(|(key, stamp)| Some((key, stamp?))).collect::<HashMap<_, _>>(),
                site,
            ))
        };
        let (stamps, site) = read.await.inspect_err(|error: &model::Error| {
            due.iter().for_each(|(workspace, _)| self.set_problem(workspace, Some(error.clone())));
        })?;

        for (workspace, tracked) in &due {
            let (id, stamp) = (&workspace.id, stamps.get(tracked.details.key.as_str()));
            let last = self.pollers.stamps.lock().get(id).cloned();
            let is_same =
                last.is_some_and(|(last, at)| Some(&last) == stamp && at.elapsed() < STAMP_LASTS);
            if is_same && self.problem(id).is_none() {
                continue;
            }
            self.pollers
                .stamps
                .lock()
                .extend(stamp.map(|it| (id.clone(), (it.clone(), Instant::now()))));
            // Offline, the last known state stays, and the problem is shown beside it.
            self.hold_fresh(workspace, initiator, Urgency::Background).await.ok();
        }
        if lists {
            self.look_for_review_requests(project, &site).await?;
        }

        let due = self.due(project).await?;
        let mut hurried = self.pollers.hurried.lock();
        hurried.retain(|_, since| since.elapsed() < HURRY_FOR);
        Ok(due.iter().any(|(workspace, tracked)| {
            hurried.contains_key(&workspace.id)
                || tracked.request.checks == Some(RequestChecks::Pending)
        }))
    }

    /// The workspaces whose pull request is open, or was merged and is still to be taken in.
    async fn due(&self, project: &ProjectId) -> Result<Vec<(Workspace, TrackedPullRequest)>> {
        let project = project.clone();
        self.core
            .db(move |db| {
                let mut due = Vec::new();
                for workspace in db.workspaces(&project)?.into_iter().filter(Workspace::is_present)
                {
                    let Some(tracked) = db.pull_request(&workspace.id)? else { continue };
                    let TrackedPullRequest { request, details, progress } = &tracked;
                    let is_unsettled = request.state == RequestState::Merged
                        && !progress.is_settled
                        && details.head.is_some();
                    if request.state.is_open() || is_unsettled {
                        due.push((workspace, tracked));
                    }
                }
                Ok(due)
            })
            .await
    }

    pub(super) async fn look_for_review_requests(
        &self,
        project: &ProjectId,
        site: &Site,
    ) -> Result<Vec<ForgeItem>> {
        let waiting = site.forge.pull_requests(site.path(), Some(&site.account().await?)).await?;
        if self.pollers.review_requests.lock().insert(project.clone(), waiting.clone()).as_ref()
            != Some(&waiting)
        {
            self.workspaces.notify_project(project);
        }
        Ok(waiting)
    }

    /// The pull requests that were last seen to wait for the person's review, less those at `opened`.
    pub(crate) fn review_requests(
        &self,
        project: &ProjectId,
        opened: &HashSet<&str>,
    ) -> Vec<ForgeItem> {
        let mut waiting =
            self.pollers.review_requests.lock().get(project).cloned().unwrap_or_default();
        waiting.retain(|item| !opened.contains(item.url.as_str()));
        waiting
    }
}
