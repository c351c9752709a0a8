//! The engine that is another vendor's agent, over the Agent Client Protocol.

use std::collections::BTreeMap;

use acp::{Memory, Program, ToolServer, Turn};
use model::{AgentChoices, Error, ErrorCode, Result, TurnKind, agent_id};
use process::Environment;
use tools::EditStyle;

use super::{Engine, TurnContext};
use crate::chat::Audience;
use crate::core::blocking;

pub(super) struct AcpEngine(pub(super) Program);

#[async_trait::async_trait]
impl Engine for AcpEngine {
    async fn run(&self, turn: &TurnContext<'_>) -> Result<()> {
        let (program, TurnContext { chats, chat, workspace, role, .. }) = (&self.0, turn);
        if role.read_only {
            let message = format!(
                "{} runs outside the sandbox, so it cannot be held to reading.",
                program.agent.title
            );
            return Err(Error::new(ErrorCode::Agent, message)
                .hint("Choose a model for read-only work, or use the agent's own planning mode."));
        }
        if role.limits_tools() {
            let message =
                format!("{} has its own tools, so a role cannot limit them.", program.agent.title);
            return Err(Error::new(ErrorCode::Agent, message)
                .hint("Choose a model, or take `tools` out of the role."));
        }
        let (context, guidance) =
            (turn.tool_context().await?, chats.settings.guidance(workspace).await?);
        let environment =
            chats.exec.environments.with_workspace(workspace, turn.environment.clone()).await?;
        let scope = turn.tool_scope(&context, &guidance, EditStyle::for_model("", false));
        let shared_tools = chats.tools.tools_for(Audience::AnyEngine, &scope);
        let tool_server = tool_server(turn, &environment).await?;
        let outline = chats.specs.outline(workspace).await?;

        let (turn_log, _) = turn.begin(agent_id(&program.agent.name), None).await?;
        let id = chat.id.clone();
        let session = chats.core.db(move |db| db.agent_session(&id)).await?;
        let mut memory = Memory { session, choices: chat.agent_choices.clone(), offered: None };
        let agent = Turn {
            program,
            environment: &environment,
            turn_log: &turn_log,
            person: &*turn.person,
            context: &context,
            tool_server,
            briefing: role.prompt.iter().cloned().chain(outline).collect(),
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
        turn.live.update(|running| running.shared_tools = shared_tools);
        let ended = agent::observed(Some(&authors), agent.run(command)).await;
        turn.live.update(|running| running.shared_tools.clear());

        let Memory { session, choices, offered } = memory;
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

/// `signalbox mcp`, which passes the agent's calls on to this host. The desktop app has the command
/// beside it.
async fn tool_server(
    turn: &TurnContext<'_>,
    environment: &Environment,
) -> Result<Option<ToolServer>> {
    let (home, environment) = (turn.chats.core.home.clone(), environment.clone());
    let args = ["mcp", "--chat", turn.chat.id.as_str()].map(String::from).into();
    blocking(move || {
        let name = format!("signalbox{}", std::env::consts::EXE_SUFFIX);
        let beside = std::env::current_exe().ok().map(|this| this.with_file_name(&name));
        let on_path = || which::which_in(&name, environment.get("PATH"), "/").ok();
        let program = beside.filter(|program| program.is_file()).or_else(on_path);
        let variables =
            home.path().to_str().map(|home| vec![("SIGNALBOX_HOME".to_owned(), home.to_owned())]);
        Ok(program.zip(variables).map(|(program, variables)| ToolServer {
            program,
            args,
            variables,
        }))
    })
    .await
}
