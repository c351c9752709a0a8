//! The handlers for tasks, chats and their teams.

use async_trait::async_trait;
use model::{ChatId, Delivery, Receipt, Result, WorkspaceId};
use protocol::*;

use super::Session;
use crate::chat::checked_message;
use crate::workflow::Place;

#[async_trait]
impl ChatMethods for Session {
    async fn task_start(&self, params: StartTask) -> Result<StartedTask> {
        let place = self.place(&params).await?;
        self.host.workflow.tasks.start_asked(place, params, self.initiator()).await
    }

    async fn chat_create(&self, params: InWorkspace) -> Result<ChatSummary> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.chats.create(&workspace.id, Default::default(), Default::default()).await
    }

    async fn chat_list(&self, params: InWorkspace) -> Result<Vec<ChatSummary>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.states.look_again(Some(workspace.id.clone())).await?;
        self.host.chats.list(&workspace.id).await
    }

    async fn chat_send(&self, params: SendMessage) -> Result<Sent> {
        let (message, delivery) = (
            checked_message(params.text, params.images, params.documents)?,
            params.delivery.unwrap_or(Delivery::FollowUp),
        );
        self.host.chats.send(&params.chat, message, delivery, self.initiator()).await
    }

    async fn chat_resume(&self, params: InChat) -> Result<Nothing> {
        self.host
            .workflow
            .controls
            .resume(&params.chat, self.initiator())
            .await
            .map(|()| Nothing {})
    }

    async fn chat_stop(&self, params: InChat) -> Result<Nothing> {
        self.host.workflow.controls.stop(&params.chat).await.map(|()| Nothing {})
    }

    async fn chat_configure(&self, params: ConfigureChat) -> Result<ChatSummary> {
        self.host.chats.configure(&params.chat, params.settings, &self.environment().await).await
    }

    async fn chat_withdraw(&self, params: Withdraw) -> Result<Unsent> {
        self.host.chats.withdraw(&params.chat, params.queued).await
    }

    async fn chat_answer(&self, params: Answer) -> Result<Nothing> {
        self.host.chats.answer(params, self.initiator()).await.map(|()| Nothing {})
    }

    async fn chat_dismiss(&self, params: InChat) -> Result<Nothing> {
        self.host
            .workflow
            .controls
            .dismiss(&params.chat, self.initiator())
            .await
            .map(|()| Nothing {})
    }

    async fn task_stop(&self, params: InWorkspace) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.controls.stop_task(&workspace.id).await.map(|()| Nothing {})
    }

    async fn task_resume(&self, params: InWorkspace) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host
            .workflow
            .controls
            .resume_task(&workspace, self.initiator())
            .await
            .map(|()| Nothing {})
    }

    async fn task_await(&self, params: AtEntry) -> Result<Receipt> {
        self.host.workflow.states.total_receipt(params).await
    }

    async fn task_uncapped(&self, _: Nothing) -> Result<Vec<WorkspaceId>> {
        self.host.workflow.states.uncapped().await
    }
}

#[async_trait]
impl RecordMethods for Session {
    async fn chat_result(&self, params: AtEntry) -> Result<FullResult> {
        self.host.chats.full_result(params).await
    }

    async fn chat_request(&self, params: ViewRequest) -> Result<SentRequest> {
        self.host.chats.sent_request(params, &self.environment().await).await
    }

    async fn chat_fork(&self, params: AtEntry) -> Result<Forked> {
        self.host.workflow.controls.fork(params).await
    }

    async fn chat_rename(&self, params: RenameChat) -> Result<Nothing> {
        self.host.chats.rename(params).await.map(|()| Nothing {})
    }

    async fn chat_delete(&self, params: InChat) -> Result<Nothing> {
        self.host.workflow.controls.delete(params.chat, self.initiator()).await.map(|()| Nothing {})
    }

    async fn chat_export(&self, params: ExportChat) -> Result<Exported> {
        self.host.chats.export(params).await
    }

    async fn chat_search(&self, params: SearchChats) -> Result<Vec<ChatHit>> {
        self.host.chats.search(params).await
    }
}

#[async_trait]
impl TeamMethods for Session {
    async fn role_list(&self, params: InWorkspace) -> Result<Roles> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.settings.roles(&workspace).await
    }

    async fn role_chat(&self, params: AtRole) -> Result<ChatSummary> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.chats.create_with_role(&workspace, params.role, &self.environment().await).await
    }

    async fn review_ask(&self, params: AskForReview) -> Result<ChatSummary> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.subagents.ask_for_review(workspace, params.chat, self.initiator()).await
    }

    async fn autopilot_start(&self, params: StartAutopilot) -> Result<StartedTask> {
        let autopilots = &self.host.workflow.autopilots;
        match &params.workspace {
            Some(workspace) => {
                autopilots
                    .take_over(self.workspace(workspace).await?, params, self.initiator())
                    .await
            }
            None => {
                autopilots
                    .start(self.project(params.project.clone()).await?, params, self.initiator())
                    .await
            }
        }
    }

    async fn autopilot_approve(&self, params: ApprovePlan) -> Result<Nothing> {
        self.host.workflow.autopilots.approve(params, self.initiator()).await.map(|()| Nothing {})
    }

    async fn autopilot_resume(&self, params: InChat) -> Result<Nothing> {
        self.host
            .workflow
            .autopilots
            .resume(&params.chat, self.initiator())
            .await
            .map(|()| Nothing {})
    }

    async fn autopilot_end(&self, params: InChat) -> Result<Nothing> {
        self.host.workflow.autopilots.end(&params.chat).await.map(|()| Nothing {})
    }
}

#[async_trait]
impl AttemptMethods for Session {
    async fn attempts_start(&self, params: StartAttempts) -> Result<Vec<StartedTask>> {
        let project = self.project(params.project.clone()).await?;
        self.host.workflow.attempts.start(&project, params, self.initiator()).await
    }

    async fn attempts_compare(&self, params: CompareAttempts) -> Result<Vec<Attempt>> {
        let workspace = self.workspace(&params.workspace).await?;
        let check_in = Some(self.environment().await).filter(|_| params.check == Some(true));
        self.host.workflow.attempts.compare(&workspace, check_in).await
    }

    async fn attempts_keep(&self, params: InWorkspace) -> Result<Kept> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.attempts.keep(&workspace, self.initiator()).await
    }

    async fn attempts_overlap(&self, params: InWorkspace) -> Result<Overlap> {
        self.host.workflow.attempts.overlap(&self.workspace(&params.workspace).await?).await
    }

    async fn attempts_judge(&self, params: JudgeAttempts) -> Result<Vec<Attempt>> {
        let (workspace, environment) =
            (self.workspace(&params.workspace).await?, self.environment().await);
        self.host.workflow.attempts.judge(&workspace, params.model, &environment).await
    }

    async fn attempts_send(&self, params: SendToAttempts) -> Result<Vec<ChatId>> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.attempts.send(&workspace, params.text, self.initiator()).await
    }
}

impl Session {
    async fn place(&self, task: &StartTask) -> Result<Place> {
        if let Some(workspace) = &task.workspace {
            return self.workspace(workspace).await.map(Place::Existing);
        }
        if let Some(parent) = &task.on {
            return self.workspace(parent).await.map(Place::Stacked);
        }
        let project = self.project(task.project.clone()).await?;
        match task.in_place {
            Some(true) => {
                self.host.workspaces.default_workspace(&project).await.map(Place::Existing)
            }
            _ => Ok(Place::New { project, base: None }),
        }
    }
}
