//! A workspace's pull request, as it is shown.

use std::sync::Arc;

use ::forge::Urgency;
use model::{Error, ForgeCheck, Result, TrackedPullRequest, Workspace};
use protocol::{CheckLog, ListComments, PullRequestPage, WorkspaceRef};

use super::Forges;
use super::fixes::unsent_failures;
use crate::chat::Initiator;
use crate::core::blocking;

impl Forges {
    pub(crate) async fn page(&self, workspace: &Workspace) -> Result<Option<PullRequestPage>> {
        let Some(tracked) = self.tracked(&workspace.id).await? else { return Ok(None) };
        let unsent_checks = unsent_failures(&tracked).iter().map(|it| it.id.clone()).collect();
        let TrackedPullRequest { request, details, progress } = tracked;
        let (status, open) = (
            self.workspaces.status(workspace).await?,
            self.workspaces.repository(&workspace.project).await?,
        );
        let present =
            protocol::Present { base: status.base.clone(), snapshot: status.snapshot.id.clone() };
        let list = ListComments {
            workspace: WorkspaceRef(workspace.id.to_string()),
            present: Some(present),
            from: None,
            to: None,
        };
        let mut threads = self.reviews.comments(workspace.clone(), list).await?;
        threads.retain(|comment| comment.forge.is_some());
        let (head, body) = (details.head.clone(), details.body);
        let (is_current, description) = blocking(move || {
            let is_current =
                head.map_or(Ok(false), |head| open.snapshots.is_published(&status, &head))?;
            Ok((is_current, syntax::markdown(&body)))
        })
        .await?;
        Ok(Some(PullRequestPage {
            number: request.number,
            url: request.url,
            state: request.state,
            title: details.title,
            author: details.author,
            description,
            base: details.base,
            head: details.head,
            is_current,
            decision: request.decision,
            checks: details.checks,
            unsent_checks,
            threads,
            methods: details.methods,
            auto_fix: progress.auto_fix,
        }))
    }

    pub(crate) async fn log(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &str,
        initiator: &Initiator,
    ) -> Result<CheckLog> {
        let held = self.hold(workspace, initiator, Urgency::Asked).await?;
        let check = check_named(&held.tracked, check)?;
        Ok(CheckLog { text: held.site.forge.log(held.pull(), check).await? })
    }
}

/// A pull request's check, by its id or else its name.
pub(super) fn check_named<'a>(
    tracked: &'a TrackedPullRequest,
    name: &str,
) -> Result<&'a ForgeCheck> {
    let checks = || tracked.details.checks.iter();
    checks().find(|it| it.id == name).or_else(|| checks().find(|it| it.name == name)).ok_or_else(
        || {
            Error::not_found(format!("The pull request's latest commit has no check {name:?}."))
                .hint("Look at its checks again.")
        },
    )
}
