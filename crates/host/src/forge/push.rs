//! Pushing a task's branch, and opening its pull request.

use std::sync::Arc;

use ::forge::{Head, NewPullRequest, Urgency};
use git::{LandRequest, OnConflict, Pushed};
use model::{BaseChange, Error, Landing, PullRequest, RelPath, Result, Workspace, masked};
use protocol::{LandingStep, Push, Pushing, RequestWish};

use super::Forges;
use crate::chat::Initiator;
use crate::core::blocking;
use crate::landing::{HostGate, commit_message, require_own_code};

impl Forges {
    /// Commits a workspace's files, pushes its branch, and opens a pull request.
    pub(crate) async fn push(
        self: &Arc<Self>,
        workspace: &Workspace,
        params: Push,
        initiator: Initiator,
    ) -> Result<Pushing> {
        require_own_code(workspace)?;
        let message = commit_message(params.message.clone(), workspace)?;
        if params.description.as_ref().is_some_and(|it| it.title.trim().is_empty()) {
            return Err(Error::invalid("The pull request's title is empty.").hint("Write one."));
        }
        let (environment, _pushing) =
            (initiator.environment(&self.core).await, self.core.lifetime.defer_quit());
        self.fetch_own_branch(workspace).await?;
        let mut gate = HostGate::for_push(&self.landings, workspace, &message, environment);
        gate.with_base = params.with_base != Some(false);
        let gate = Arc::new(gate);
        self.workspaces.changes(workspace).await?;
        let push = self.push_branch(workspace, &params, message, gate.clone());
        let (pushed, brought_in) = match self.landings.as_writer(workspace, push).await? {
            Ok(pushed) => pushed,
            Err(why) => return Ok(Pushing::Refused { why }),
        };
        self.landings.follow_children(workspace).await;

        // The push stands, whatever becomes of the rest.
        let (mut request, mut page, mut problem) = (None, None, None);
        let id = workspace.id.clone();
        let is_open = self
            .core
            .db(move |db| db.pull_request(&id))
            .await?
            .is_some_and(|it| it.request.state.is_open());
        if is_open || params.request != Some(RequestWish::None) {
            let _alone = self.alone_with(&workspace.id).await;
            let proposed = self.propose(workspace, &pushed, params, &mut page, &initiator).await;
            (request, problem) = proposed.map_or_else(|error| (None, Some(error)), |it| (it, None));
            self.sites.note(problem.as_ref());
            self.pollers.hurry(&workspace.id);
        }
        let Pushed { remote, branch, commit, .. } = pushed;
        let (id, reviewed) = (workspace.id.clone(), Some(commit.clone()));
        self.core.db(move |db| db.change_progress(&id, |it| it.reviewed = reviewed)).await?;
        let page = page.filter(|_| request.is_none() && !is_open);
        let (drifted, problems) = gate.take_warnings();
        Ok(Pushing::Pushed {
            remote,
            branch,
            commit,
            request,
            page,
            problem,
            brought_in,
            drifted,
            problems,
        })
    }

    /// Merges into a workspace all that it follows, as the remote has it now.
    pub(crate) async fn update(
        self: &Arc<Self>,
        workspace: &Workspace,
        initiator: Initiator,
    ) -> Result<BaseChange> {
        if workspace.foreign.is_some() {
            return self.update_foreign(workspace, &initiator).await;
        }
        let id = workspace.id.clone();
        let start = self.core.db(move |db| db.start(&id)).await?;
        if workspace.adopted || start.is_some_and(|start| !start.pushed.is_empty()) {
            self.fetch_own_branch(workspace).await?;
        }
        let change = self.landings.update(workspace).await?;
        self.landings.follow_children(workspace).await;
        Ok(change)
    }

    /// Looks for what others have pushed to a task's branch. A remote that does not say holds nothing up.
    async fn fetch_own_branch(&self, workspace: &Workspace) -> Result<()> {
        if let Some(branch) = self.remotes.branch_of(workspace).await? {
            self.remotes.fetch_briefly(&workspace.project, branch).await;
        }
        Ok(())
    }

    /// Returns the push, with the files that others' commits changed first. The caller has the lease.
    async fn push_branch(
        &self,
        workspace: &Workspace,
        params: &Push,
        message: String,
        gate: Arc<HostGate>,
    ) -> Result<Result<(Pushed, Vec<RelPath>), Landing>> {
        let landings = &self.landings;
        landings.set_step(workspace, Some(LandingStep::Committing));
        self.give_way_to_namesake(workspace).await?;
        // Conflicts that this leaves, and files that it changes after a review, refuse the push below.
        let brought_in = match landings.catch_up_now(workspace, OnConflict::Leave).await? {
            BaseChange::Applied { paths, .. } => paths,
            BaseChange::LocalEdits { paths } => return Ok(Err(Landing::LocalEdits { paths })),
            BaseChange::Empty | BaseChange::Conflicts { .. } => Vec::new(),
        };
        let parent = match landings.parent_of(workspace).await?.filter(|it| it.comes_first()) {
            Some(parent) => Some(parent.files.ok_or_else(|| {
                let name = parent.workspace.name;
                Error::invalid(format!(
                    "This task is stacked on {name}, which is archived or has conflicts."
                ))
                .hint("See to that first, or take this task off the stack by giving it a base.")
            })?),
            None => None,
        };
        let params = params.clone();
        let pushed = landings.in_repository(workspace, move |db, open, task, _| {
            let request = LandRequest {
                worktree: &open.worktree(db, task)?,
                onto: None,
                reviewed: params.snapshot.as_ref(),
                reviewed_base: params.base.as_ref(),
                message: &message,
                leave_skipped: params.leave_skipped.unwrap_or(false),
                keep_commits: true,
                steps: &[],
                gate: &*gate,
            };
            open.snapshots.push(&request, parent.as_ref())
        });
        Ok(pushed.await?.map(|pushed| (pushed, brought_in)))
    }

    /// Renames a task's own branch, if someone else has pushed theirs under the same name.
    async fn give_way_to_namesake(&self, workspace: &Workspace) -> Result<()> {
        let renamed = self.landings.in_repository(workspace, |db, open, task, _| {
            let (store, worktree) = (&open.snapshots, open.worktree(db, task)?);
            let Some(branch) = store.remote_branch(&worktree)? else { return Ok(false) };
            match store.repository().fetched_tip(&branch)? {
                Some(theirs) if store.is_namesake(&worktree, &theirs)? => {
                    store.rename_branch(&worktree, &branch.branch).map(|()| true)
                }
                _ => Ok(false),
            }
        });
        if renamed.await? {
            self.workspaces.follow_renames(&workspace.project).await?;
        }
        Ok(())
    }

    /// The open pull request of what was pushed, made now if need be. None without a token. `page` is
    /// set to where the person can open one by hand.
    async fn propose(
        self: &Arc<Self>,
        workspace: &Workspace,
        pushed: &Pushed,
        params: Push,
        page: &mut Option<String>,
        initiator: &Initiator,
    ) -> Result<Option<PullRequest>> {
        let (repos, environment) =
            (self.sites.repos(&workspace.project).await?, initiator.environment(&self.core).await);
        let Some(own) = repos.named(&pushed.remote) else { return Ok(None) };
        let (open, base) =
            (self.workspaces.repository(&workspace.project).await?, pushed.base.clone());
        let upstream =
            blocking(move || base.map(|it| open.snapshots.repository().upstream(&it)).transpose())
                .await?;
        let target = repos.target(own, upstream.as_ref().map_or("", |it| &it.remote));
        let parents = self.parents_branch(workspace).await?;
        let base_in = |is_own: bool| {
            parents.clone().filter(|_| is_own).or(upstream.clone().map(|it| it.branch))
        };
        *page = own.url.new_pull_request_page(own.kind, &pushed.branch, base_in(true).as_deref());

        let Some(site) = self.sites.connect(target.clone(), &environment, Urgency::Asked).await?
        else {
            return Ok(None);
        };
        let site = self.sites.upstream_of(site, &repos).await?;
        let head = Head { repository: &own.url.path, branch: &pushed.branch };
        let number = match site.forge.find(site.path(), head).await? {
            Some(number) => number,
            // The one on record was merged or closed meanwhile.
            None if params.request == Some(RequestWish::None) => return Ok(None),
            None => {
                // A fork's branch can be no base, so there a stack's pull requests overlap.
                let base = base_in(site.repo.url.is(&own.url)).ok_or_else(|| {
                    Error::invalid("This task has no base branch to propose it for.")
                        .hint("Give it one.")
                })?;
                let description = match params.description {
                    Some(description) => description,
                    None => {
                        self.default_description(workspace, params.message.as_deref(), &environment)
                            .await?
                    }
                };
                let (title, body) = (masked(description.title.trim()), masked(&description.body));
                let is_draft = params.request == Some(RequestWish::Draft);
                let new =
                    NewPullRequest { head, base: &base, title: &title, body: &body, is_draft };
                site.forge.open(site.path(), new).await?
            }
        };
        self.track(workspace, &site, number, initiator).await.map(|it| Some(it.request))
    }

    /// The branch of the task that this one is stacked on, while that comes first.
    async fn parents_branch(&self, workspace: &Workspace) -> Result<Option<String>> {
        let parent =
            self.landings.parent_of(workspace).await?.filter(|parent| parent.comes_first());
        Ok(parent.and_then(|parent| parent.workspace.branch))
    }
}
