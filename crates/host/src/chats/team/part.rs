//! What a chat's role and its parent make of its turns.

use std::sync::Arc;

use agent::{Guidance, Prompts, Role, Tool};
use model::{PromptPart, Result, Tie, Workspace};
use store::Chat;

use super::logs::Logs;
use super::subagent::Subagent;
use crate::chats::live::Sender;
use crate::review::Propose;
use crate::{Host, blocking};

/// Worked out afresh for each turn, so that a role which is no longer trusted stops counting.
#[derive(Default)]
pub(in crate::chats) struct Part {
    pub(in crate::chats) read_only: bool,
    /// Follows the system prompt.
    pub(in crate::chats) prompt: Vec<PromptPart>,
    role: Option<Role>,
    /// Its parent's role.
    ceiling: Option<Role>,
}

impl Host {
    pub(in crate::chats) async fn part(&self, chat: &Chat) -> Result<Part> {
        let role = self.role_of(chat).await?;
        let mut part = Part {
            read_only: chat.read_only || role.as_ref().is_some_and(|role| role.read_only),
            prompt: role.iter().map(introduction).collect(),
            role,
            ceiling: None,
        };
        let Some(parentage) = &chat.parent else { return Ok(part) };
        // Neither may change the files that it is looking at, whatever its role has become.
        part.read_only |= matches!(parentage.tie, Tie::Background | Tie::Review);
        if parentage.tie != Tie::Review {
            let parent = self.chat(&parentage.chat).await?;
            // What it did apart is the person's to go on with, whatever becomes of the parent.
            if chat.is_nested() || chat.owes_report {
                part.ceiling = self.role_of(&parent).await?;
                let ceiling = part.ceiling.as_ref();
                part.read_only |= parent.read_only || ceiling.is_some_and(|role| role.read_only);
            }
            let overrides = self.home.path().join("system");
            part.prompt.push(blocking(move || Prompts::subagent(&overrides)).await?);
        }
        Ok(part)
    }

    async fn role_of(&self, chat: &Chat) -> Result<Option<Role>> {
        let Some(name) = &chat.role else { return Ok(None) };
        self.role_in(&self.workspace_of(chat).await?, name).await.map(Some)
    }

    pub(super) async fn role_in(&self, workspace: &Workspace, name: &str) -> Result<Role> {
        self.guidance(workspace).await?.role(name).cloned()
    }
}

fn introduction(Role { name, prompt, .. }: &Role) -> PromptPart {
    let text =
        format!("# Your role: {name}\nWhere it differs from the above, it wins.\n\n{prompt}");
    PromptPart { source: "role".to_owned(), text }
}

impl Part {
    fn limits(&self) -> impl Iterator<Item = &Role> {
        self.role.iter().chain(&self.ceiling)
    }

    pub(in crate::chats) fn limits_tools(&self) -> bool {
        self.limits().any(Role::limits_tools)
    }

    /// None if it may call no server, so that it waits for none to start.
    pub(in crate::chats) fn mcp_filter(&self) -> Option<mcp::ToolFilter> {
        let limits: Vec<Role> = self.limits().cloned().collect();
        let wanted = limits.iter().all(Role::allows_some_mcp);
        wanted.then(|| Box::new(move |tool: &str| limits.iter().all(|it| it.allows(tool))) as _)
    }

    /// Adds the team's own tools, and takes away those that are not this chat's to call.
    pub(in crate::chats) fn equip(
        &self,
        tools: &mut Vec<Arc<dyn Tool>>,
        host: &Arc<Host>,
        (chat, workspace): (&Chat, &Workspace),
        guidance: &Guidance,
        sender: &Sender,
    ) {
        let names = |tool| self.role.as_ref().is_some_and(|role| role.names(tool));
        if chat.parent.is_none() {
            tools.push(Arc::new(Subagent::new(host, chat, self.read_only, guidance, sender)));
        }
        if names("logs") {
            tools.push(Arc::new(Logs::new(host, workspace)));
        }
        let reviews = chat.tie() == Some(Tie::Review);
        if names("comment") && !reviews {
            tools.push(Arc::new(Propose::new(host, workspace, &chat.id)));
        }
        tools.retain(|tool| self.limits().all(|role| role.allows(&tool.schema().name)));
        // Without it, every review would come back clean.
        if reviews {
            tools.push(Arc::new(Propose::new(host, workspace, &chat.id)));
        }
    }
}

/// The role's own model, or else `inherited`. Another vendor's agent cannot be held to reading, so
/// a role that only reads takes the default model in its place.
pub(super) fn model_for(role: &Role, read_only: bool, inherited: Option<&str>) -> Option<String> {
    let fits = |model: &&str| !(read_only && model::agent_name(model).is_some());
    role.model.clone().or(inherited.filter(fits).map(str::to_owned))
}
