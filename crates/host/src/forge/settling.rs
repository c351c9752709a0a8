//! What follows when a pull request is merged, or its task gets another base.

use std::sync::Arc;

use ::forge::{Urgency, Viewed};
use model::{BaseChange, Fact, Result, TrackedPullRequest, Workspace};

use super::Forges;
use super::sites::Site;
use super::tracking::pull;
use crate::chat::Initiator;
use crate::core::blocking;

impl Forges {
    /// Takes a merged pull request's work out of its task's change. A task that is at work does that
    /// after a later look.
    pub(super) async fn settle_merged(
        self: &Arc<Self>,
        workspace: &Workspace,
        site: &Site,
        tracked: &TrackedPullRequest,
    ) -> Result<()> {
        let sides = self.fetch_sides(&workspace.project, site, pull(site, tracked)).await?;
        let base = tracked.details.base.clone();
        // Merged into its parent's branch, it comes back through the parent.
        let parent = self.landings.parent_of(workspace).await?.map(|parent| parent.workspace);
        let parent = parent.filter(|parent| parent.branch.as_ref() == Some(&base));
        let is_in_parent = parent.is_some();
        let settle = self.landings.in_repository(workspace, move |db, open, task, journal| {
            let (mut worktree, repository) =
                (open.worktree(db, task)?, open.snapshots.repository());
            if is_in_parent {
                journal.record(&[Fact::MergedOnForge], None)?;
            } else {
                let tracks =
                    |own: &String| repository.upstream(own).is_ok_and(|it| it.branch == base);
                if !worktree.base.as_ref().is_some_and(tracks)
                    && repository.base_branch(&base)?.is_some()
                {
                    worktree.base = Some(base);
                }
                let base = worktree.base.clone().map(Fact::Base);
                journal.record(
                    &base.into_iter().chain([Fact::StackedOn(None)]).collect::<Vec<_>>(),
                    None,
                )?;
                open.snapshots.settle_merged(&worktree, sides.each_ref(), journal)?;
            }
            Ok(BaseChange::Applied { paths: Vec::new(), revert: None })
        });
        if self.landings.as_upkeep(workspace, settle).await?.is_none() {
            self.pollers.hurry(&workspace.id);
            return Ok(());
        }
        if let Some(parent) = &parent {
            self.landings.catch_up(&parent.id).await;
        }
        self.landings.follow_children(parent.as_ref().unwrap_or(workspace)).await;
        self.merged.emit(workspace.id.clone()).await;
        self.announce(workspace);
        self.retarget_children(workspace, site).await
    }

    /// Takes a task off its stack if its parent was archived, and then merged on the forge.
    pub(super) async fn leave_archived_parent(&self, child: &Workspace, site: &Site) -> Result<()> {
        let Some(id) = self.workspaces.stored(&child.id).await?.stacked_on else { return Ok(()) };
        let is_archived = !self.workspaces.get(&id).await?.is_present();
        let Some(TrackedPullRequest { request, .. }) =
            self.tracked(&id).await?.filter(|_| is_archived)
        else {
            return Ok(());
        };
        let Viewed { state, details, .. } = site.forge.view(site.path(), request.number).await?;
        if state != model::RequestState::Merged {
            return Ok(());
        }
        let merged =
            ::forge::Pull { repository: site.path(), number: request.number, details: &details };
        let [_, tip] = self.fetch_sides(&child.project, site, merged).await?;
        let leave = self.landings.in_repository(child, move |db, open, task, journal| {
            journal.record(&[Fact::StackedOn(None)], None)?;
            open.snapshots.follow_remote_base(&open.worktree(db, task)?, &tip, journal)?;
            Ok(BaseChange::Applied { paths: Vec::new(), revert: None })
        });
        self.landings.as_upkeep(child, leave).await.map(drop)
    }

    /// Has the pull requests that are based on a merged task's branch follow it to its base.
    async fn retarget_children(&self, parent: &Workspace, site: &Site) -> Result<()> {
        for child in self.workspaces.in_project(&parent.project).await? {
            let Some(tracked) = self.tracked(&child.id).await? else { continue };
            let TrackedPullRequest { request, details, .. } = &tracked;
            if child.foreign.is_some()
                || !request.state.is_open()
                || Some(&details.base) != parent.branch.as_ref()
            {
                continue;
            }
            let _alone = self.alone_with(&child.id).await;
            // Some forges have done it by now.
            let mut viewed = site.forge.view(site.path(), request.number).await?;
            if let Some(base) = self.base_after_parent(&child, &viewed).await? {
                site.forge.retarget(pull(site, &tracked), &base).await?;
                viewed.details.base = base;
            }
            self.store(&child, site, request.number, viewed).await?;
        }
        Ok(())
    }

    /// The base that a pull request is to have, if its present one is the branch of a task that has
    /// landed, or that it is no longer stacked on.
    pub(super) async fn base_after_parent(
        &self,
        workspace: &Workspace,
        viewed: &Viewed,
    ) -> Result<Option<String>> {
        if workspace.foreign.is_some() || !viewed.state.is_open() {
            return Ok(None);
        }
        let present = viewed.details.base.clone();
        self.landings
            .in_repository(workspace, move |db, open, task, _| {
                let (task, all) = (db.workspace(&task.id)?.0, db.workspaces(&task.project)?);
                let parent =
                    all.iter().rfind(|it| it.id != task.id && it.branch.as_ref() == Some(&present));
                let parent = parent.filter(|it| it.kind != model::WorkspaceKind::Default);
                let (Some(parent), Some(base)) =
                    (parent, task.base.filter(|base| *base != present))
                else {
                    return Ok(None);
                };
                let counts = db.workspace(&parent.id)?.1;
                let has_landed = counts.landed && counts.files == 0;
                let wanted = open.snapshots.repository().upstream(&base)?.branch;
                Ok(Some(wanted)
                    .filter(|it| *it != present && (has_landed || task.stacked_on.is_none())))
            })
            .await
    }

    /// Changes the branch that a workspace lands on, and the base of its open pull request.
    pub(crate) async fn retarget(
        self: &Arc<Self>,
        workspace: &Workspace,
        base: String,
        initiator: &Initiator,
    ) -> Result<Workspace> {
        let changed = self.landings.retarget(workspace, base).await?;
        let is_open =
            self.tracked(&workspace.id).await?.is_some_and(|it| it.request.state.is_open());
        let Some(base) = changed.base.clone().filter(|_| is_open) else { return Ok(changed) };
        let follow = async {
            let open = self.workspaces.repository(&workspace.project).await?;
            let base = blocking(move || open.snapshots.repository().upstream(&base)).await?.branch;
            let mut held = self.hold(&changed, initiator, Urgency::Asked).await?;
            if held.tracked.details.base != base {
                held.site.forge.retarget(held.pull(), &base).await?;
            }
            self.renew(&changed, &mut held, initiator).await
        };
        // The task's own base has changed all the same.
        let problem = follow.await.err();
        let mut changed = changed;
        changed
            .warnings
            .extend(problem.iter().map(|why| format!("Its pull request keeps its base. {why}")));
        self.set_problem(&changed, problem);
        Ok(changed)
    }
}
