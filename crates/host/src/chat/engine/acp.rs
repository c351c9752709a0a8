//! The engine that is another vendor's agent, over the Agent Client Protocol.

use std::collections::BTreeMap;

use acp::{Memory, Program, Turn};
use model::{AgentChoices, Error, ErrorCode, Result, TurnKind, agent_id};
use tools::EditStyle;

use super::acp_process::AgentProcess;
use super::{Engine, TurnContext};
use crate::chat::Audience;

pub(super) struct AcpEngine(pub(super) Program);

#[async_trait::async_trait]
impl Engine for AcpEngine {
    async fn run(&self, turn: &TurnContext<'_>) -> Result<()> {
        let (program, TurnContext { chats, chat, workspace, role, .. }) = (&self.0, turn);
        if role.limits_tools() {
            let message =
                format!("{} has its own tools, so a role cannot limit them.", program.agent.title);
            return Err(Error::new(ErrorCode::Agent, message)
                .hint("Choose a model, or take `tools` out of the role."));
        }
        if workspace.foreign.is_some() {
            let message = format!(
                "{} would take its instructions from this pull request's files.",
                program.agent.title
            );
            return Err(Error::new(ErrorCode::Agent, message).hint("Choose a model."));
        }
        let guidance = chats.settings.guidance(workspace).await?;
        let (context, gateway) = turn.tool_context(&guidance).await?;
        let scope = turn.tool_scope(&context, &gateway, &guidance, EditStyle::for_model("", false));
        let tools = chats.tools.tools_for(Audience::AnyEngine, &scope);
        let mut process = AgentProcess::prepare(turn, program, &context, tools).await?;
        let outline = chats.specs.outline(workspace).await?;
        let (commands, notes) =
            tokio::join!(turn.project_commands(&context), turn.role_notes(&context));
        // Its briefing shows in the transcript, where a port alone is not worth a line.
        let scripts = chats.settings.scripts(&workspace.project).await.unwrap_or_default();
        let commands = (!scripts.is_empty()).then_some(commands);

        let (turn_log, _) = turn.begin(agent_id(&program.agent.name), None).await?;
        let id = chat.id.clone();
        let session = chats.core.db(move |db| db.agent_session(&id)).await?;
        let choices = chat.agent_choices.clone();
        let mut memory = Memory { session, choices, offered: None, idle: process.idle.take() };
        let agent = Turn {
            program,
            launch: process.launch.clone(),
            policy: process.policy.clone(),
            // A subagent seldom gets a second turn.
            may_stay: !chat.is_nested(),
            turn_log: &turn_log,
            person: &*turn.person,
            context: &context,
            tool_server: process.access.tool_server.clone(),
            briefing: role
                .prompt
                .iter()
                .cloned()
                .chain(commands)
                .chain(notes)
                .chain(outline)
                .collect(),
            stop: turn.stop,
            log: chats.log(&chat.id).await?,
            memory: &mut memory,
        };
        let command = match turn.kind {
            TurnKind::Answer => None,
            TurnKind::Compact { focus } => Some(format!("/compact {focus}").trim_end().to_owned()),
        };
        // It writes with tools of its own, so all of its turn counts as one command.
        let authors = chats.exec.jobs.authors(workspace).await?;
        let ended = agent::observed(Some(&authors), agent.run(command)).await;
        let Memory { session, choices, offered, idle } = memory;
        process.finish(turn, idle).await;

        if let Some(options) = offered {
            chats.models.remember_agent_options(&program.agent.name, options);
        }
        let (id, changed) = (chat.id.clone(), changed_choices(&chat.agent_choices, &choices));
        chats
            .core
            .db(move |db| {
                db.set_agent_session(&id, session.as_ref())?;
                db.choose_for_agent(&id, &changed)
            })
            .await?;
        ended
    }
}

/// The choices that the agent changed. Only these are stored, since the person may have chosen
/// again during the turn.
fn changed_choices(
    before: &AgentChoices,
    after: &AgentChoices,
) -> BTreeMap<String, Option<String>> {
    let changed = before.keys().chain(after.keys()).filter(|id| before.get(*id) != after.get(*id));
    changed.map(|id| (id.clone(), after.get(id).cloned())).collect()
}
