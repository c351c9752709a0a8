//! Reading a task's pull request, and doing all that follows from what the forge says.

use std::sync::Arc;

use ::forge::{Pull, Urgency, Viewed};
use git::Upstream;
use model::{
    CommitId, Error, PullRequest, RequestState, Result, TrackedPullRequest, Workspace, WorkspaceId,
};
use tokio::sync::OwnedMutexGuard;

use super::Forges;
use super::sites::Site;
use crate::chat::Initiator;
use crate::core::blocking;

/// A workspace's pull request with its forge. Nobody else reads or acts on it meanwhile.
pub(super) struct Held {
    pub(super) site: Site,
    pub(super) tracked: TrackedPullRequest,
    _alone: OwnedMutexGuard<()>,
}

impl Held {
    pub(super) fn pull(&self) -> Pull<'_> {
        pull(&self.site, &self.tracked)
    }

    pub(super) fn head(&self) -> Result<CommitId> {
        head_of(&self.tracked)
    }
}

pub(super) fn pull<'a>(site: &'a Site, tracked: &'a TrackedPullRequest) -> Pull<'a> {
    Pull { repository: site.path(), number: tracked.request.number, details: &tracked.details }
}

pub(super) fn head_of(tracked: &TrackedPullRequest) -> Result<CommitId> {
    let head = tracked.details.head.clone();
    head.ok_or_else(|| Error::not_found("The pull request has no commit.").hint("See its page."))
}

impl Forges {
    pub(super) async fn alone_with(&self, workspace: &WorkspaceId) -> OwnedMutexGuard<()> {
        let lock = self.tracking.lock().entry(workspace.clone()).or_default().clone();
        lock.lock_owned().await
    }

    /// Why a workspace's pull request may not be as it is shown.
    pub(crate) fn problem(&self, workspace: &WorkspaceId) -> Option<Error> {
        self.problems.lock().get(workspace).cloned()
    }

    pub(super) fn set_problem(&self, workspace: &Workspace, problem: Option<Error>) {
        self.sites.note(problem.as_ref());
        let before = match problem.clone() {
            Some(problem) => self.problems.lock().insert(workspace.id.clone(), problem),
            None => self.problems.lock().remove(&workspace.id),
        };
        if before != problem {
            self.workspaces.notify_project(&workspace.project);
        }
    }

    pub(super) async fn tracked(
        &self,
        workspace: &WorkspaceId,
    ) -> Result<Option<TrackedPullRequest>> {
        let id = workspace.clone();
        self.core.db(move |db| db.pull_request(&id)).await
    }

    /// A workspace's pull request as it was last seen, to act on.
    pub(super) async fn hold(
        &self,
        workspace: &Workspace,
        initiator: &Initiator,
        urgency: Urgency,
    ) -> Result<Held> {
        let _alone = self.alone_with(&workspace.id).await;
        let tracked = self.tracked(&workspace.id).await?.ok_or_else(|| {
            Error::not_found(format!("{} has no pull request.", workspace.name))
                .hint("Push it for review first.")
        })?;
        let repo = self.sites.repos(&workspace.project).await?.of(&tracked.request)?;
        let site =
            self.sites.require(repo, &initiator.environment(&self.core).await, urgency).await?;
        Ok(Held { site, tracked, _alone })
    }

    /// As `hold`, with the forge asked first.
    pub(super) async fn hold_fresh(
        self: &Arc<Self>,
        workspace: &Workspace,
        initiator: &Initiator,
        urgency: Urgency,
    ) -> Result<Held> {
        let held = async {
            let mut held = self.hold(workspace, initiator, urgency).await?;
            self.renew(workspace, &mut held, initiator).await.map(|()| held)
        };
        let held = held.await;
        if self.tracked(&workspace.id).await?.is_some() {
            self.set_problem(workspace, held.as_ref().err().cloned());
        }
        held
    }

    pub(super) async fn renew(
        self: &Arc<Self>,
        workspace: &Workspace,
        held: &mut Held,
        initiator: &Initiator,
    ) -> Result<()> {
        held.tracked =
            self.track(workspace, &held.site, held.tracked.request.number, initiator).await?;
        Ok(())
    }

    /// Asks the forge about a workspace's pull request, if it has one.
    pub(crate) async fn refresh(
        self: &Arc<Self>,
        workspace: &Workspace,
        initiator: &Initiator,
    ) -> Result<Option<PullRequest>> {
        if self.tracked(&workspace.id).await?.is_none() {
            return Ok(None);
        }
        Ok(Some(self.hold_fresh(workspace, initiator, Urgency::Asked).await?.tracked.request))
    }

    /// Reads a pull request as a workspace's, and has the workspace follow it. The caller is alone
    /// with that workspace.
    pub(super) async fn track(
        self: &Arc<Self>,
        workspace: &Workspace,
        site: &Site,
        number: u32,
        initiator: &Initiator,
    ) -> Result<TrackedPullRequest> {
        self.leave_archived_parent(workspace, site).await?;
        let mut viewed = site.forge.view(site.path(), number).await?;
        if let Some(base) = self.base_after_parent(workspace, &viewed).await? {
            let pull = Pull { repository: site.path(), number, details: &viewed.details };
            site.forge.retarget(pull, &base).await?;
            viewed = site.forge.view(site.path(), number).await?;
        }
        let threads = std::mem::take(&mut viewed.threads);
        let tracked = self.store(workspace, site, number, viewed).await?;
        let workspace = &self.workspaces.get(&workspace.id).await?;
        if !workspace.is_present() {
            return Ok(tracked);
        }

        // The threads show also if git cannot reach the remote.
        let followed = self.follow_head(workspace, site, &tracked).await;
        let account = if threads.is_empty() { String::new() } else { site.account().await? };
        self.reviews.mirror(workspace, threads, account).await?;
        followed?;
        if tracked.request.state == RequestState::Merged && !tracked.progress.is_settled {
            self.settle_merged(workspace, site, &tracked).await?;
        }
        self.fix_unasked(workspace, site, &tracked, initiator).await?;
        Ok(self.tracked(&workspace.id).await?.unwrap_or(tracked))
    }

    pub(super) async fn store(
        &self,
        workspace: &Workspace,
        site: &Site,
        number: u32,
        viewed: Viewed,
    ) -> Result<TrackedPullRequest> {
        let (checks, Viewed { url, state, decision, mut details, .. }) = (viewed.checks(), viewed);
        let mut request = PullRequest {
            forge: site.kind,
            repository: site.repo.url.page(),
            number,
            url,
            state,
            checks,
            decision,
        };
        let (id, is_own) = (workspace.id.clone(), workspace.foreign.is_none());
        let (tracked, is_news) = self
            .core
            .db(move |db| {
                // A forge takes a moment to hear of a push, and the checks of the one before say nothing.
                let earlier =
                    db.start(&id)?.and_then(|it| Some(it.pushed.split_last()?.1.to_vec()));
                if is_own
                    && state.is_open()
                    && earlier
                        .unwrap_or_default()
                        .iter()
                        .any(|it| Some(it) == details.head.as_ref())
                {
                    (request.checks, details.checks) = (None, Vec::new());
                }
                let is_news = db
                    .pull_request(&id)?
                    .is_none_or(|it| it.request != request || it.details != details);
                if is_news {
                    db.set_pull_request(&id, &request, &details)?;
                }
                Ok((db.pull_request(&id)?, is_news))
            })
            .await?;
        if is_news {
            self.workspaces.notify_changed(&workspace.id).await;
            self.announce(workspace);
        }
        tracked.ok_or_else(|| Error::internal("a pull request was not stored"))
    }

    pub(super) fn announce(&self, workspace: &Workspace) {
        self.workspaces.notify_project(&workspace.project);
        self.reviews.announce(&workspace.id);
    }

    /// Brings in the pull request's latest commit, if the workspace lacks it.
    async fn follow_head(
        self: &Arc<Self>,
        workspace: &Workspace,
        site: &Site,
        tracked: &TrackedPullRequest,
    ) -> Result<()> {
        let (Some(head), false) = (&tracked.details.head, tracked.progress.is_settled) else {
            return Ok(());
        };
        if workspace.foreign.is_some() {
            return self
                .follow_foreign(workspace, site, tracked, git::OnConflict::Skip)
                .await
                .map(drop);
        }
        let id = workspace.id.clone();
        let start = self.core.db(move |db| db.start(&id)).await?;
        if start.is_some_and(|start| start.pushed.contains(head))
            || !tracked.request.state.is_open()
        {
            return Ok(());
        }
        if let Some(branch) = self.remotes.branch_of(workspace).await? {
            self.remotes.fetch_branch(&workspace.project, branch).await?;
        }
        self.landings.catch_up(&workspace.id).await;
        Ok(())
    }

    /// Fetches a pull request's latest commit and its base's, and returns those.
    pub(super) async fn fetch_sides(
        &self,
        project: &model::ProjectId,
        site: &Site,
        pull: Pull<'_>,
    ) -> Result<[CommitId; 2]> {
        let (open, source, base) =
            (self.workspaces.repository(project).await?, site.repo.source(), &pull.details.base);
        let head = pull.details.head.clone().filter(|_| git::is_branch_name(base));
        let head = head.ok_or_else(|| {
            Error::not_found("The pull request has no commit, or no base.").hint("See its page.")
        })?;
        let fetch_head = async {
            // A forge may move its ref only a moment after it has named the commit.
            for wanted in [::forge::head_ref(site.kind, pull.number), head.to_string()] {
                let (open, id) = (open.clone(), head.clone());
                if blocking(move || Ok(open.snapshots.has_commit(&id))).await? {
                    return Ok(());
                }
                let fetched = self.remotes.fetch_commit(project, source, wanted.clone()).await;
                if wanted == head.as_str() {
                    fetched?;
                }
            }
            Ok(())
        };
        let fetch_base = async {
            let Some(remote) = site.repo.remote.clone() else {
                return self
                    .remotes
                    .fetch_commit(project, source, format!("refs/heads/{base}"))
                    .await;
            };
            let (upstream, open) = (Upstream { remote, branch: base.clone() }, open.clone());
            self.remotes.fetch_branch(project, upstream.clone()).await?;
            let gone = Error::not_found(format!("There is no branch {upstream}."))
                .hint("Give the pull request another base.");
            blocking(move || open.snapshots.repository().fetched_tip(&upstream)).await?.ok_or(gone)
        };
        let ((), tip) = tokio::try_join!(fetch_head, fetch_base)?;
        Ok([head, tip])
    }
}
