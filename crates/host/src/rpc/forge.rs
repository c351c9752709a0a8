//! The handlers for remotes, issues and pull requests.

use async_trait::async_trait;
use model::{Document, ForgeItem, PullRequest, Result, Workspace};
use protocol::*;

use super::Session;

#[async_trait]
impl ForgeMethods for Session {
    async fn workspace_push(&self, params: Push) -> Result<Pushing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.push(&workspace, params, self.initiator()).await
    }

    async fn request_refresh(&self, params: InWorkspace) -> Result<Option<PullRequest>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.refresh(&workspace, &self.initiator()).await
    }

    async fn request_read(&self, params: ReadPullRequest) -> Result<Option<PullRequestPage>> {
        let workspace = self.workspace(&params.workspace).await?;
        if params.refresh == Some(true) {
            self.host.forges.refresh(&workspace, &self.initiator()).await?;
        }
        self.host.forges.page(&workspace).await
    }

    async fn request_draft(&self, params: InWorkspace) -> Result<DraftedDescription> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.draft(&workspace, &self.environment().await).await
    }

    async fn request_log(&self, params: AtForgeCheck) -> Result<CheckLog> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.log(&workspace, &params.check, &self.initiator()).await
    }

    async fn request_fix(&self, params: AskForFixes) -> Result<AskedForFixes> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.ask_for_fixes(&workspace, params, self.initiator()).await
    }

    async fn request_auto_fix(&self, params: SetAutoFix) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host
            .forges
            .set_auto_fix(&workspace, params.rounds, &self.initiator())
            .await
            .map(|()| Nothing {})
    }

    async fn request_review(&self, params: SubmitReview) -> Result<SubmittedReview> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.submit_review(&workspace, params, &self.initiator()).await
    }

    async fn request_ready(&self, params: InWorkspace) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.mark_ready(&workspace, &self.initiator()).await.map(|()| Nothing {})
    }

    async fn request_merge(&self, params: MergePullRequest) -> Result<Merging> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.merge(&workspace, params, &self.initiator()).await
    }

    async fn request_list(&self, params: InProject) -> Result<Vec<ForgeItem>> {
        let project = self.project(params.project.clone()).await?;
        self.host.forges.pull_requests(&project.id, &self.environment().await).await
    }

    async fn request_checkout(&self, params: AtForgeItem) -> Result<Workspace> {
        let project = self.project(params.project.clone()).await?;
        self.host.forges.check_out(&project, &params.item, &self.initiator()).await
    }

    async fn request_allow(&self, params: protocol::AllowToRun) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.forges.allow(&workspace, params.snapshot, self.environment().await).await
    }

    async fn issue_list(&self, params: SearchIssues) -> Result<Vec<ForgeItem>> {
        let project = self.project(params.project.clone()).await?;
        let search = params.search.unwrap_or_default();
        self.host.forges.issues(&project.id, &search, &self.environment().await).await
    }

    async fn issue_document(&self, params: AtForgeItem) -> Result<Document> {
        let project = self.project(params.project.clone()).await?;
        self.host.forges.issue(&project.id, &params.item, &self.environment().await).await
    }

    async fn forge_status(&self, params: InProject) -> Result<Option<ForgeStatus>> {
        let project = self.project(params.project.clone()).await?;
        self.host.forges.sites.status(&project.id, &self.environment().await).await
    }

    async fn forge_configure(&self, params: ConfigureForge) -> Result<Nothing> {
        self.host.forges.sites.configure(params, &self.environment().await).await?;
        self.host.forges.wake();
        Ok(Nothing {})
    }

    async fn forge_remove_token(&self, params: AtForge) -> Result<Nothing> {
        self.host.forges.sites.remove_token(&params.host).await.map(|()| Nothing {})
    }
}

#[async_trait]
impl RemoteMethods for Session {
    async fn remote_sync(&self, params: SyncBranch) -> Result<Synced> {
        let project = self.project(params.project.clone()).await?;
        self.host.forges.remotes.sync(&project.id, params, self.environment().await).await
    }

    async fn remote_merge_in_task(&self, params: InProject) -> Result<Workspace> {
        let project = self.project(params.project.clone()).await?;
        let task = self.host.forges.remotes.merge_in_task(&project).await?;
        self.host.exec.scripts.set_up(&task, self.environment().await).await;
        Ok(task)
    }

    async fn remote_wake(&self, _: Nothing) -> Result<Nothing> {
        self.host.forges.wake();
        self.host.signals.wake();
        Ok(Nothing {})
    }
}
