//! The tool with which an agent hands work to a child.

use std::sync::Arc;

use agent::{Guidance, Role, Tool, arguments};
use model::{
    Author, CallPlace, ChatId, Effect, Entry, Error, ErrorCode, Outcome, Parentage, Result, Tie,
    ToolCall, ToolOutput, ToolSchema, UserMessage,
};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::children::report;
use super::part::model_for;
use crate::Host;
use crate::chats::live::Sender;

const MOST_AT_ONCE: usize = 8;
/// Past this, the model is told only a role's name.
const MOST_LISTED_BYTES: usize = 2_000;

pub(super) struct Subagent {
    host: Arc<Host>,
    parent: ChatId,
    sender: Sender,
    read_only: bool,
    /// Each with its description.
    roles: Vec<(Role, String)>,
    /// Held from counting the children until the new one counts too.
    starting: tokio::sync::Mutex<()>,
}

#[derive(Deserialize)]
struct Arguments {
    role: String,
    prompt: String,
    background: Option<bool>,
}

impl Subagent {
    pub(super) fn new(
        host: &Arc<Host>,
        parent: &store::Chat,
        read_only: bool,
        guidance: &Guidance,
        sender: &Sender,
    ) -> Self {
        let roles =
            guidance.usable().filter_map(|it| Some((it.role.clone()?, it.description.clone())));
        Self {
            host: host.clone(),
            parent: parent.id.clone(),
            sender: sender.clone(),
            read_only,
            roles: roles.collect(),
            starting: Default::default(),
        }
    }

    fn known(&self, name: &str) -> Option<&Role> {
        self.roles.iter().map(|(role, _)| role).find(|role| role.name == name.trim())
    }

    async fn start(&self, call: &str, asked: Arguments) -> Result<store::Chat> {
        let Self { host, sender, .. } = self;
        let parent = host.chat(&self.parent).await?;
        let mut workspace = host.workspace_of(&parent).await?;
        let role = match self.known(&asked.role) {
            Some(role) => role.clone(),
            None => host.role_in(&workspace, asked.role.trim()).await?,
        };
        if asked.prompt.trim().is_empty() {
            return Err(Error::invalid("The prompt is empty.").hint("Give it the whole task."));
        }
        let read_only = self.read_only || role.read_only;
        let model = model_for(&role, read_only, parent.model.as_deref());
        if let Some(agent) = model.as_deref().and_then(model::agent_name) {
            return Err(Error::invalid(format!(
                "The role {} runs on the agent {agent}, which could have wider rights than you.",
                role.name
            ))
            .hint("Use another role, or do it yourself."));
        }
        host.check_caps(&parent.id).await?;
        let model = host.model(model.as_deref(), &sender.environment).await?.info().id.clone();

        let _one_at_a_time = self.starting.lock().await;
        let children = host.children(&parent.id).await?;
        if children.iter().filter(|child| host.is_working(&child.id)).count() >= MOST_AT_ONCE {
            let message = format!("{MOST_AT_ONCE} subagents are already working.");
            return Err(Error::new(ErrorCode::Busy, message).hint("Wait for a report."));
        }
        let tie = match (asked.background.unwrap_or(false), read_only) {
            (false, _) => Tie::Foreground,
            (true, true) => Tie::Background,
            (true, false) => Tie::Apart,
        };
        if tie == Tie::Apart {
            let id = workspace.project.clone();
            let project = host.db(move |db| db.project(&id)).await?;
            let base = workspace.base.clone();
            workspace = host.create_workspace(&project, &asked.prompt, base.as_deref()).await?;
            host.set_up(&workspace, sender.environment.clone()).await;
        }
        let log = host.log(&parent.id).await?;
        let reply = log.iter().rfind(|logged| matches!(logged.entry, Entry::Reply(_)));
        let call = reply.map(|reply| CallPlace { seq: reply.seq, id: call.to_owned() });
        let brief =
            UserMessage { text: asked.prompt, author: Author::Parent, ..Default::default() };
        let parentage = Parentage { chat: parent.id, tie, call };
        host.start_child(&workspace, parentage, (&role.name, model), brief, sender).await
    }

    async fn delegate(
        &self,
        call: &str,
        asked: Arguments,
        stop: &CancellationToken,
    ) -> Result<ToolOutput> {
        let (host, child) = (&self.host, self.start(call, asked).await?);
        let live = host.live_chat(&child.id).await?;
        if child.tie() != Some(Tie::Foreground) {
            if stop.is_cancelled() {
                live.stop();
            }
            let mut text = "Started in the background. Its report will come as a message and \
                            wake you, so go on with other work, or end your turn."
                .to_owned();
            if !child.is_nested() {
                let name = host.workspace_of(&child).await?.name;
                text += &format!(" It works in the workspace {name}, without your changes.");
            }
            return Ok(ToolOutput::ok(text));
        }
        // The child writes under this turn's lease, so it must not outlive this call.
        let _leash = live.running.borrow().as_ref().map(|it| it.stop.clone().drop_guard());
        if stop.run_until_cancelled(live.rested()).await.is_none() {
            live.stop();
            live.rested().await;
        }
        let digest = host.chat(&child.id).await?.digest;
        let cost = (!digest.some_cost_unknown).then_some(digest.cost);
        Ok(ToolOutput {
            failed: digest.last_outcome != Some(Outcome::Succeeded),
            effect: Some(Effect::Delegated { usage: digest.usage, cost }),
            ..ToolOutput::ok(report(&host.log(&child.id).await?))
        })
    }
}

#[async_trait::async_trait]
impl Tool for Subagent {
    fn schema(&self) -> ToolSchema {
        let mut description = "Give a task to an agent that sees only your prompt, and get its \
                               report. In the background it reports later; one that writes then \
                               gets its own workspace. Roles:"
            .to_owned();
        for (role, about) in &self.roles {
            description += &format!("\n{}", role.name);
            if description.len() < MOST_LISTED_BYTES {
                description += &format!(": {about}");
            }
        }
        let parameters = json!({
            "type": "object",
            "properties": {
                "role": { "type": "string" },
                "prompt": { "type": "string" },
                "background": { "type": "boolean" },
            },
            "required": ["role", "prompt"],
        });
        ToolSchema { name: "subagent".to_owned(), description, parameters, grammar: None }
    }

    fn overlaps(&self, call: &ToolCall) -> bool {
        let reads = |name: &str| self.read_only || self.known(name).is_some_and(|it| it.read_only);
        arguments::<Arguments>(call).is_ok_and(|asked| reads(&asked.role))
    }

    async fn call(&self, call: &ToolCall, stop: &CancellationToken) -> Result<ToolOutput, String> {
        self.delegate(&call.id, arguments(call)?, stop).await.map_err(|error| error.to_string())
    }
}
