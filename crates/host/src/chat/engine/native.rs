//! The engine that is our own agent loop, on a provider's model.

use std::sync::Arc;

use agent::{Prompts, Turn, WorkspaceContext};
use guidance::Guidance;
use model::{Result, TurnKind, WorkspaceKind};
use providers::Model;
use tools::{EditStyle, ToolContext};

use super::extensions::TurnExtensions;
use super::{Engine, TurnContext};
use crate::chat::Audience;
use crate::core::blocking;
use crate::specs::Reminders;

pub(super) struct NativeEngine(pub(super) Model);

#[async_trait::async_trait]
impl Engine for NativeEngine {
    async fn run(&self, turn: &TurnContext<'_>) -> Result<()> {
        let (model, TurnContext { chats, chat, workspace, role, .. }) = (&self.0, turn);
        let guidance = chats.settings.guidance(workspace).await?;
        let (mut context, gateway) = turn.tool_context(&guidance).await?;
        if !role.read_only || role.drafts_spec {
            context.observer = Some(Arc::new(chats.exec.jobs.authors(workspace).await?));
        }
        let style = EditStyle::for_model(&model.info().id, model.takes_free_form_tools());
        let mut tools = chats
            .tools
            .tools_for(Audience::Models, &turn.tool_scope(&context, &gateway, &guidance, style));
        if !context.policy.is_offline && role.allows("web_search") {
            tools.extend(chats.models.search_tool(&turn.environment).await);
        }
        let servers = mcp_servers(turn, &context).await?;
        tools.extend(servers.tools);
        let (commands, notes) =
            tokio::join!(turn.project_commands(&context), turn.role_notes(&context));
        let extensions = TurnExtensions::new(turn, &guidance, &context, &mut tools);
        let mut prompts = prompts(turn, guidance, context).await?;
        prompts.add_to_workspace_context(commands);
        prompts.opening.extend(notes);
        prompts.system.extend(role.prompt.clone());
        if workspace.foreign.is_none() {
            prompts.opening.extend(chats.specs.outline(workspace).await?);
        }
        prompts.opening.extend(servers.prompt);

        let (mut turn_log, before) = turn.begin(model.info().id.clone(), chat.effort).await?;
        // What changes under a reader is another chat's doing.
        turn_log.reminders =
            (!role.read_only).then(|| Reminders::new(workspace, &chat.id, &before));
        let log = chats.log(&chat.id).await?;
        turn_log.extensions = Some(extensions.after(&log));
        let agent = Turn {
            turn_log: &turn_log,
            model,
            effort: chat.effort,
            tools: &tools,
            prompts: &prompts,
            cache_key: chat.id.as_str(),
            stop: turn.stop,
            log,
        };
        match turn.kind {
            TurnKind::Answer => agent.run().await,
            TurnKind::Compact { focus } => agent.compact(focus).await,
        }
    }
}

/// The tools of the MCP servers that the role allows. A stop does not wait for them to start.
async fn mcp_servers(turn: &TurnContext<'_>, context: &ToolContext) -> Result<mcp::Offer> {
    let Some(allows) = turn.role.mcp_filter() else { return Ok(Default::default()) };
    let caller = mcp::Caller {
        person: turn.person.clone(),
        read_only: turn.role.read_only,
        allows,
        output_dir: context.output_dir.clone(),
        observer: context.observer.clone(),
    };
    turn.chats
        .exec
        .mcp
        .offer(&turn.workspace, &turn.chat.id, &turn.environment, caller, turn.stop)
        .await
}

async fn prompts(
    turn: &TurnContext<'_>,
    guidance: Guidance,
    tools: ToolContext,
) -> Result<Prompts> {
    let (overrides, workspace) = (turn.chats.core.home.prompts_folder(), turn.workspace.clone());
    blocking(move || {
        let is_isolated = workspace.kind != WorkspaceKind::Default;
        let context = WorkspaceContext {
            root: &workspace.path,
            branch: workspace.branch.as_deref(),
            base: workspace.base.as_deref().filter(|_| is_isolated),
        };
        let mut prompts = Prompts::load(&overrides, &context, &guidance)?;
        prompts.add_to_workspace_context(tools.briefing());
        Ok(prompts)
    })
    .await
}
