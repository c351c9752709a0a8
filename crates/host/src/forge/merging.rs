//! Marking a pull request ready, and merging exactly what was reviewed.

use std::sync::Arc;

use ::forge::Urgency;
use git::Proposal;
use model::{Error, MergeMethod, RequestChecks, RequestState, Result, SnapshotId, Workspace};
use protocol::{MergePullRequest, Merging};

use super::Forges;
use super::tracking::Held;
use crate::chat::Initiator;
use crate::core::blocking;

impl Forges {
    pub(crate) async fn mark_ready(
        self: &Arc<Self>,
        workspace: &Workspace,
        initiator: &Initiator,
    ) -> Result<()> {
        let mut held = self.hold_fresh(workspace, initiator, Urgency::Asked).await?;
        match held.tracked.request.state {
            RequestState::Draft => {}
            RequestState::Open => return Ok(()),
            RequestState::Merged | RequestState::Closed => {
                return Err(Error::invalid("The pull request is no longer open.")
                    .hint("Push the task to open another."));
            }
        }
        held.site.forge.mark_ready(held.pull()).await?;
        self.renew(workspace, &mut held, initiator).await
    }

    pub(crate) async fn merge(
        self: &Arc<Self>,
        workspace: &Workspace,
        asked: MergePullRequest,
        initiator: &Initiator,
    ) -> Result<Merging> {
        let _merging = self.core.lifetime.defer_quit();
        // In the middle of a turn, its files are not what the person has read.
        drop(self.workspaces.settled_lease(workspace).await?);
        let mut held = self.hold_fresh(workspace, initiator, Urgency::Asked).await?;
        let (commit, base) = (held.head()?, held.tracked.details.base.clone());
        if let Some(refusal) = self.refuse_merge(workspace, &held, &asked).await? {
            return Ok(refusal);
        }
        let method = allowed(&held.tracked.details.methods, asked.method)?;
        let merged = held.site.forge.merge(held.pull(), &commit, method).await;
        // An answer may be lost on the way, so the forge's own word decides.
        let renewed = self.renew(workspace, &mut held, initiator).await;
        let now = self.tracked(&workspace.id).await?.unwrap_or(held.tracked);
        self.set_problem(workspace, renewed.err());
        match merged {
            Err(_) if now.details.head.as_ref() != Some(&commit) => Ok(Merging::Stale),
            Err(error) if now.request.state != RequestState::Merged => Err(error),
            _ => Ok(Merging::Merged { base, commit, method }),
        }
    }

    async fn refuse_merge(
        &self,
        workspace: &Workspace,
        held: &Held,
        asked: &MergePullRequest,
    ) -> Result<Option<Merging>> {
        let details = &held.tracked.details;
        match held.tracked.request.state {
            RequestState::Open => {}
            RequestState::Draft => return Ok(Some(Merging::Draft)),
            RequestState::Merged | RequestState::Closed => return Ok(Some(Merging::Closed)),
        }
        if let Some(parent) =
            self.landings.parent_of(workspace).await?.filter(|it| it.comes_first())
        {
            return Ok(Some(Merging::Stacked { parent: parent.workspace.name }));
        }
        let (proposal, status) =
            (self.proposal(workspace, held).await?, self.workspaces.status(workspace).await?);
        let (open, files, head) =
            (self.workspaces.repository(&workspace.project).await?, status.clone(), held.head()?);
        let is_taken_in = status.start.as_ref().is_some_and(|start| start.pushed.contains(&head));
        let is_published = blocking(move || open.snapshots.is_published(&files, &head)).await?;
        let named = |state| -> Vec<_> {
            let checks = details.checks.iter().filter(|_| asked.ignore_checks != Some(true));
            checks.filter(|check| check.state == state).map(|check| check.name.clone()).collect()
        };
        let (failed, pending) = (named(RequestChecks::Failed), named(RequestChecks::Pending));
        Ok(Some(if !is_published && is_taken_in && workspace.foreign.is_none() {
            Merging::NotPushed
        } else if !self.is_reviewed(workspace, held, &proposal, asked.snapshot.as_ref()).await? {
            Merging::Stale
        } else if proposal.files[0] != status.base {
            Merging::Unreviewed { base: details.base.clone() }
        } else if !failed.is_empty() {
            Merging::ChecksFailed { names: failed }
        } else if !pending.is_empty() {
            Merging::ChecksPending { names: pending }
        } else {
            return Ok(None);
        }))
    }

    /// The pull request's change, as its forge has it now.
    pub(super) async fn proposal(&self, workspace: &Workspace, held: &Held) -> Result<Proposal> {
        let [head, tip] = self.fetch_sides(&workspace.project, &held.site, held.pull()).await?;
        let open = self.workspaces.repository(&workspace.project).await?;
        blocking(move || open.snapshots.proposal(&head, &tip)).await
    }

    /// Whether the pull request's files are the `snapshot` that the person has read. Without one, it
    /// must be at the commit that they last pushed, checked out or reviewed.
    pub(super) async fn is_reviewed(
        &self,
        workspace: &Workspace,
        held: &Held,
        proposal: &Proposal,
        snapshot: Option<&SnapshotId>,
    ) -> Result<bool> {
        let Some(snapshot) = snapshot else {
            return Ok(held.tracked.progress.reviewed == held.tracked.details.head);
        };
        let status = self.workspaces.status(workspace).await?;
        // Running someone else's code may leave files beside it, which hide none of it.
        let has_head = status
            .start
            .as_ref()
            .is_some_and(|it| it.pushed.last() == held.tracked.details.head.as_ref());
        let beside =
            self.workspaces.files_between(workspace, &proposal.files[1], &status.landable).await?;
        let is_extra = |file: &model::FileChange| {
            workspace.foreign.is_some() && has_head && file.status == model::FileStatus::Added
        };
        if status.snapshot.id == *snapshot
            && workspace.foreign.is_some()
            && has_head
            && let Some(file) = beside.iter().find(|it| !is_extra(it))
        {
            return Err(Error::invalid(format!(
                "{} was edited here, so the review does not show the pull request as it is.",
                file.path
            ))
            .hint("Undo that edit in History."));
        }
        Ok(status.snapshot.id == *snapshot && beside.iter().all(is_extra))
    }
}

/// The method that was asked for, or else the repository's default.
fn allowed(methods: &[MergeMethod], asked: Option<MergeMethod>) -> Result<MergeMethod> {
    methods.iter().copied().find(|it| asked.is_none_or(|asked| asked == *it)).ok_or_else(|| {
        let names: Vec<_> = methods.iter().map(|it| it.name()).collect();
        Error::invalid("The repository does not allow that way of merging.").hint(
            match &names[..] {
                [] => "Merge it on its page.".to_owned(),
                names => format!("Use one of: {}.", names.join(", ")),
            },
        )
    })
}
