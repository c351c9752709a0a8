//! Someone else's pull request as a workspace: opening it, following it, and letting it run.

use std::sync::Arc;

use ::forge::{Pull, Urgency};
use git::OnConflict;
use model::{
    BaseChange, Error, Fact, Foreign, ForgeItem, Project, ProjectId, RequestState, Result,
    TrackedPullRequest, Workspace,
};
use process::Environment;
use protocol::Incoming;

use super::Forges;
use super::issues::numbered;
use super::sites::Site;
use super::tracking::{head_of, pull};
use crate::chat::Initiator;
use crate::core::blocking;
use crate::workspace::{Beginning, NewWorkspace};

impl Forges {
    /// The latest open pull requests, those that wait for the person's review first.
    pub(crate) async fn pull_requests(
        &self,
        project: &ProjectId,
        environment: &Environment,
    ) -> Result<Vec<ForgeItem>> {
        let site = self.sites.of_project(project, environment, Urgency::Asked).await?;
        let (mut all, others) = tokio::try_join!(
            self.look_for_review_requests(project, &site),
            site.forge.pull_requests(site.path(), None)
        )?;
        let others: Vec<_> = others.into_iter().filter(|it| !all.contains(it)).collect();
        all.extend(others);
        Ok(all)
    }

    /// Opens a pull request as a workspace, unless one has it already.
    pub(crate) async fn check_out(
        self: &Arc<Self>,
        project: &Project,
        item: &str,
        initiator: &Initiator,
    ) -> Result<Workspace> {
        let (environment, nouns) =
            (initiator.environment(&self.core).await, ["pull", "pulls", "merge_requests"]);
        let (site, number) = self.sites.of_item(&project.id, item, &nouns, &environment).await?;
        let _alone = (self.checking_out.lock().await, self.core.lifetime.defer_quit());
        let workspace = match self.workspace_with(&project.id, &site, number).await? {
            Some(workspace) => workspace,
            None => self.make_foreign(project, &site, number).await?,
        };
        let _alone = self.alone_with(&workspace.id).await;
        let head = self.track(&workspace, &site, number, initiator).await?.details.head;
        // Opening it again after a push is no review of what is new.
        let id = workspace.id.clone();
        self.core
            .db(move |db| db.change_progress(&id, |it| it.reviewed = it.reviewed.take().or(head)))
            .await?;
        self.workspaces.changes(&workspace).await?;
        self.workspaces.stored(&workspace.id).await
    }

    async fn workspace_with(
        &self,
        project: &ProjectId,
        site: &Site,
        number: u32,
    ) -> Result<Option<Workspace>> {
        for workspace in
            self.workspaces.in_project(project).await?.into_iter().filter(Workspace::is_present)
        {
            let request = self.tracked(&workspace.id).await?.map(|tracked| tracked.request);
            if request
                .is_some_and(|it| it.number == number && it.repository == site.repo.url.page())
            {
                return Ok(Some(workspace));
            }
        }
        Ok(None)
    }

    async fn make_foreign(&self, project: &Project, site: &Site, number: u32) -> Result<Workspace> {
        let viewed = site.forge.view(site.path(), number).await?;
        if viewed.state == RequestState::Merged {
            return Err(Error::invalid(format!("Pull request #{number} is already merged."))
                .hint("Sync to get its commits."));
        }
        let pull = Pull { repository: site.path(), number, details: &viewed.details };
        let [commit, tip] = self.fetch_sides(&project.id, site, pull).await?;
        let (open, head, base) = (
            self.workspaces.repository(&project.id).await?,
            commit.clone(),
            viewed.details.base.clone(),
        );
        let start = blocking(move || {
            open.snapshots.proposal_start(&open.snapshots.proposal(&head, &tip)?, &head, &base)
        });
        let (name, foreign) = (Some(format!("pr-{number}")), Some(Foreign::ReadOnly));
        let new = NewWorkspace {
            name: numbered(&viewed.details.title, number),
            base: Some(viewed.details.base.clone()),
            branch: None,
            at: Some(Beginning { commit, start: start.await?, name, stacked_on: None, foreign }),
        };
        let workspace = self.workspaces.create(project, new).await?;
        self.store(&workspace, site, number, viewed).await.map(|_| workspace)
    }

    pub(super) async fn update_foreign(
        self: &Arc<Self>,
        workspace: &Workspace,
        initiator: &Initiator,
    ) -> Result<BaseChange> {
        let before = self.workspaces.snapshot(workspace).await?.id;
        let held = self.hold_fresh(workspace, initiator, Urgency::Asked).await?;
        let workspace = &self.workspaces.stored(&workspace.id).await?;
        let change =
            self.follow_foreign(workspace, &held.site, &held.tracked, OnConflict::Leave).await?;
        let after = self.workspaces.snapshot(workspace).await?.id;
        let files = self.workspaces.files_between(workspace, &before, &after).await?;
        let paths: Vec<_> = files.into_iter().map(|file| file.path).collect();
        Ok(if paths.is_empty() {
            change
        } else {
            BaseChange::Applied { paths, revert: None }.and(change)
        })
    }

    /// Gives a workspace its pull request's latest commit and base. What is new has not been allowed
    /// to run.
    pub(super) async fn follow_foreign(
        &self,
        workspace: &Workspace,
        site: &Site,
        tracked: &TrackedPullRequest,
        on_conflict: OnConflict,
    ) -> Result<BaseChange> {
        let (id, head, base) =
            (workspace.id.clone(), head_of(tracked)?, tracked.details.base.clone());
        let start = self.core.db(move |db| db.start(&id)).await?;
        let is_new = start.is_none_or(|start| start.pushed.last() != Some(&head));
        if !is_new && workspace.base.as_ref() == Some(&base) {
            return Ok(BaseChange::Empty);
        }
        let [head, tip] = self.fetch_sides(&workspace.project, site, pull(site, tracked)).await?;
        let (name, is_open) =
            (format!("#{}", tracked.request.number), tracked.request.state.is_open());
        let bring_in = self.landings.in_repository(workspace, move |db, open, task, journal| {
            let store = &open.snapshots;
            let change = match is_new {
                true => store.bring_in(
                    &open.worktree(db, task)?,
                    (&head, &name),
                    on_conflict,
                    journal,
                )?,
                false => BaseChange::Applied { paths: Vec::new(), revert: None },
            };
            if is_open && (change.went_through() || on_conflict == OnConflict::Leave) {
                let start = store.proposal_start(&store.proposal(&head, &tip)?, &head, &base)?;
                journal.record(&[Fact::Start(start), Fact::Base(base)], None)?;
            }
            Ok(change)
        });
        let follow = async {
            if is_new && workspace.foreign == Some(Foreign::MayRun) {
                self.set_foreign(workspace, Foreign::ReadOnly).await?;
                self.exec.stop_commands_in(&workspace.id).await;
            }
            bring_in.await
        };
        let change = match on_conflict {
            OnConflict::Leave => Some(self.landings.as_writer(workspace, follow).await?),
            OnConflict::Skip => self.landings.as_upkeep(workspace, follow).await?,
        };
        let waits = on_conflict == OnConflict::Skip
            && !change.as_ref().is_some_and(BaseChange::went_through);
        self.landings.hold_back(workspace, waits.then_some(Incoming::Remote));
        if change.is_none() {
            self.pollers.hurry(&workspace.id);
        }
        Ok(change.unwrap_or(BaseChange::Empty))
    }

    /// Lets someone else's code run as it is now, and starts its `setup`.
    pub(crate) async fn allow(
        &self,
        workspace: &Workspace,
        snapshot: Option<model::SnapshotId>,
        environment: Environment,
    ) -> Result<Workspace> {
        let _alone = self.alone_with(&workspace.id).await;
        let workspace = self.workspaces.stored(&workspace.id).await?;
        if workspace.may_run() {
            return Ok(workspace);
        }
        let is_read = match snapshot {
            Some(snapshot) => self.workspaces.snapshot(&workspace).await?.id == snapshot,
            None => self
                .tracked(&workspace.id)
                .await?
                .is_some_and(|it| it.progress.reviewed == it.details.head),
        };
        if !is_read {
            return Err(Error::invalid("Its author has pushed since you read it.")
                .hint("Nothing has run. Read what is new, then allow that snapshot."));
        }
        self.set_foreign(&workspace, Foreign::MayRun).await?;
        let workspace = self.workspaces.stored(&workspace.id).await?;
        self.exec.scripts.set_up(&workspace, environment).await;
        Ok(workspace)
    }

    async fn set_foreign(&self, workspace: &Workspace, foreign: Foreign) -> Result<()> {
        let id = workspace.id.clone();
        self.core.db(move |db| db.set_foreign(&id, foreign)).await?;
        self.workspaces.notify_changed(&workspace.id).await;
        Ok(())
    }
}
