//! Pushing, and pull or merge requests through the person's own `gh` or `glab`.

mod address;
mod tool;

use async_trait::async_trait;
use git::{LandRequest, Pushed};
use model::{PullRequest, Result, Workspace};
use process::Environment;
use protocol::{ForgeMethods, InWorkspace, LandingStep, Push, Pushing, RequestWish};

use crate::landing::{Gate, checked_message};
use crate::{Host, Session};
use address::Address;
use tool::Tools;

#[async_trait]
impl ForgeMethods for Session {
    async fn workspace_push(&self, params: Push) -> Result<Pushing> {
        let workspace = self.task(&params.workspace).await?;
        let message = checked_message(params.message, &workspace)?;
        let environment = self.environment().await;
        self.to_the_end(workspace, |host, workspace| async move {
            host.signals.set_step(&workspace, Some(LandingStep::Committing));
            let open = host.repository(&workspace.project).await?;
            let gate = Gate::for_push(&host, &workspace, environment.clone());
            let (task, text) = (workspace.clone(), message.clone());
            let pushed = host.db(move |db| {
                open.snapshots.push(&LandRequest {
                    worktree: &open.worktree(db, &task)?,
                    onto: None,
                    reviewed: params.snapshot.as_ref(),
                    reviewed_base: params.base.as_ref(),
                    message: &text,
                    leave_skipped: params.leave_skipped.unwrap_or(false),
                    keep_commits: true,
                    gate: &gate,
                })
            });
            let wish = params.request.unwrap_or(RequestWish::Open);
            match pushed.await? {
                Ok(pushed) => host.propose(&workspace, pushed, &message, wish, environment).await,
                Err(why) => Ok(Pushing::Refused { why }),
            }
        })
        .await
    }

    async fn request_refresh(&self, params: InWorkspace) -> Result<Option<PullRequest>> {
        let (host, workspace) = (&self.host, self.workspace(&params.workspace).await?);
        let id = workspace.id.clone();
        let Some(old) = host.db(move |db| db.pull_request(&id)).await? else { return Ok(None) };
        let tools = host.forge_tools(&workspace, self.environment().await).await?;
        let request = tools.view(old.forge, &old.repository, old.number).await?;
        host.keep_request(&workspace, request).await.map(Some)
    }
}

impl Host {
    /// The push stands even if no request comes of it.
    async fn propose(
        &self,
        workspace: &Workspace,
        pushed: Pushed,
        message: &str,
        wish: RequestWish,
        environment: Environment,
    ) -> Result<Pushing> {
        let (mut request, mut page, mut problem) = (None, None, None);
        if let Some(address) = Address::parse(&pushed.url).filter(|_| wish != RequestWish::None) {
            let tools = self.forge_tools(workspace, environment).await?;
            match tools.open(&address, &pushed, message, wish == RequestWish::Draft).await {
                Ok(Some(opened)) => request = Some(self.keep_request(workspace, opened).await?),
                none => {
                    page = Some(address.new_request_page(&pushed.branch, pushed.base.as_deref()));
                    problem = none.err();
                }
            }
        }
        let Pushed { remote, branch, commit, .. } = pushed;
        Ok(Pushing::Pushed { remote, branch, commit, request, page, problem })
    }

    async fn forge_tools(&self, workspace: &Workspace, environment: Environment) -> Result<Tools> {
        Ok(Tools { folder: self.project_files(&workspace.project).await?.0, environment })
    }

    async fn keep_request(
        &self,
        workspace: &Workspace,
        request: PullRequest,
    ) -> Result<PullRequest> {
        let (id, kept) = (workspace.id.clone(), request.clone());
        self.db(move |db| db.set_pull_request(&id, &kept)).await?;
        self.signals.changed(&workspace.project);
        Ok(request)
    }
}
