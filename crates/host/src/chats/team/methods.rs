use std::sync::Arc;

use agent::Recipe;
use model::{Error, ErrorCode, Result, Tie};
use protocol::{
    AskForReview, AtRole, ChatSettings, ChatSummary, InChat, InWorkspace, Nothing, Roles,
    ShownRole, StartAutopilot, StartedTask, TeamMethods,
};

use super::autopilot::Cue;
use crate::workspaces::require_present;
use crate::{Host, Session};

#[async_trait::async_trait]
impl TeamMethods for Session {
    async fn role_list(&self, InWorkspace { workspace }: InWorkspace) -> Result<Roles> {
        let guidance = self.host.guidance(&self.workspace(&workspace).await?).await?;
        let waiting = guidance.recipes.iter().filter(|recipe| !recipe.trusted);
        let roles = guidance.usable().chain(waiting).filter_map(shown).collect();
        let mut problems = guidance.problems;
        problems.retain(|it| it.path.split(['/', '\\']).any(|folder| folder == "roles"));
        Ok(Roles {
            roles,
            problems,
            folder: self.host.home.path().join("roles").display().to_string(),
        })
    }

    async fn role_chat(&self, AtRole { workspace, role }: AtRole) -> Result<ChatSummary> {
        let (host, workspace) = (&self.host, self.workspace(&workspace).await?);
        let model = host.role_in(&workspace, &role).await?.model;
        let chat = host.db(move |db| {
            let chat = db.create_chat(&workspace.id)?.id;
            db.set_role(&chat, Some(&role)).map(|()| chat)
        });
        host.configure_chat(&chat.await?, ChatSettings { model, ..Default::default() }).await
    }

    async fn review_ask(&self, ask: AskForReview) -> Result<ChatSummary> {
        let (host, workspace) = (&self.host, self.workspace(&ask.workspace).await?);
        require_present(&workspace)?;
        if host.changes(&workspace).await?.files.iter().all(|file| file.path.is_context()) {
            return Err(Error::invalid(format!("{} has no changes to review.", workspace.name))
                .hint("Ask again when it has some."));
        }
        let author = self.chat_for_review(&workspace, ask.chat).await?;
        let live = host.live_chat(&author).await?;
        let _helm = live.helm.lock().await;
        let children = host.children(&author).await?;
        if children.iter().any(|it| it.tie() == Some(Tie::Review) && host.is_working(&it.id)) {
            return Err(Error::new(ErrorCode::Busy, "A reviewer is already at work.")
                .hint("Wait for its comments."));
        }
        // It is shown the diff as it is now, so that must have stopped changing.
        drop(host.lease_at_rest(&workspace)?);
        host.check_caps(&author).await?;
        let reviewer =
            host.start_reviewer(&host.chat(&author).await?, &self.sender().await).await?;
        Ok(host.summarize(host.chat(&reviewer.id).await?))
    }

    async fn autopilot_start(&self, task: StartAutopilot) -> Result<StartedTask> {
        self.take_off(task).await
    }

    async fn autopilot_approve(&self, InChat { chat }: InChat) -> Result<Nothing> {
        let sender = self.sender().await;
        let approve = |host: Arc<Host>| async move { host.approve_plan(&chat, &sender).await };
        self.host.to_the_end(approve).await.map(|()| Nothing {})
    }

    async fn autopilot_resume(&self, InChat { chat }: InChat) -> Result<Nothing> {
        let sender = self.sender().await;
        let resume = |host: Arc<Host>| async move {
            host.require_flight(&chat, &sender).await?.take(Cue::Resume).await
        };
        self.host.to_the_end(resume).await.map(|()| Nothing {})
    }

    async fn autopilot_end(&self, InChat { chat }: InChat) -> Result<Nothing> {
        self.host.end_autopilot(&chat).await.map(|()| Nothing {})
    }
}

fn shown(recipe: &Recipe) -> Option<ShownRole> {
    let role = recipe.role.as_ref()?;
    Some(ShownRole {
        name: recipe.name.clone(),
        description: recipe.description.clone(),
        origin: recipe.origin,
        trusted: recipe.trusted,
        read_only: role.read_only,
        model: role.model.clone(),
        text: recipe.text.clone(),
    })
}
