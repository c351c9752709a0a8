//! Every tool that Signalbox has, and which of them a turn gets.

use std::sync::Arc;

use agent::{Guidance, Person, Tool};
use model::{ChatId, Error, Result, ToolCall, ToolOutput, Workspace};
use parking_lot::RwLock;
use protocol::{CallTool, SharedTool, ToolResult};
use store::Chat;
use tokio_util::sync::CancellationToken;
use tools::{EditStyle, ToolContext};

use super::role::EffectiveRole;
use super::{Chats, Initiator};
use crate::specs::Specs;

/// Which engines get a tool.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    /// Our own agent loop alone. Another vendor's agent has its own, or may not have it.
    Models,
    /// Other vendors' agents too, through MCP.
    AnyEngine,
}

/// The turn that tools are made for.
pub(crate) struct ToolScope<'a> {
    pub(crate) chat: &'a Chat,
    pub(crate) workspace: &'a Workspace,
    pub(crate) role: &'a EffectiveRole,
    pub(crate) initiator: &'a Initiator,
    pub(crate) guidance: &'a Guidance,
    pub(super) context: &'a ToolContext,
    pub(super) edit_style: EditStyle,
    pub(super) person: Arc<dyn Person>,
}

type Tools = Vec<Arc<dyn Tool>>;
type Source = Box<dyn Fn(&ToolScope) -> Tools + Send + Sync>;

/// The sources of tools, in the order in which a model is told of them.
#[derive(Default)]
pub(crate) struct ToolRegistry(RwLock<Vec<(Audience, Source)>>);

impl ToolRegistry {
    pub(super) fn with_builtins(specs: &Arc<Specs>) -> Self {
        let (registry, specs) = (Self::default(), specs.clone());
        registry.add(Audience::Models, move |ToolScope { context, edit_style, person, .. }| {
            let mut tools = tools::standard((*context).clone(), *edit_style, person.clone());
            tools.push(context.online(tools::web_fetch(person.clone(), &context.environment)));
            tools.extend([tools::plan(), tools::ask_user(person.clone())]);
            tools
        });
        registry.add(Audience::AnyEngine, move |scope| {
            tools::spec_tools(scope.context, &specs.index(scope.workspace))
        });
        registry
    }

    /// Registers one of `owner`'s tools. `make` returns None for a turn that is not to have it.
    pub(crate) fn register<O: Send + Sync + 'static, T: Tool + 'static>(
        &self,
        audience: Audience,
        owner: &Arc<O>,
        make: fn(Arc<O>, &ToolScope) -> Option<T>,
    ) {
        let owner = Arc::downgrade(owner);
        self.add(audience, move |scope| {
            let tool = owner.upgrade().and_then(|owner| make(owner, scope));
            tool.into_iter().map(|tool| Arc::new(tool) as _).collect()
        });
    }

    fn add(
        &self,
        audience: Audience,
        source: impl Fn(&ToolScope) -> Tools + Send + Sync + 'static,
    ) {
        self.0.write().push((audience, Box::new(source)));
    }

    /// The tools that the turn's role allows. `Audience::AnyEngine` leaves out those for models.
    pub(super) fn tools_for(&self, audience: Audience, scope: &ToolScope) -> Tools {
        let sources = self.0.read();
        let sources =
            sources.iter().filter(|(its, _)| audience == Audience::Models || *its == audience);
        let tools = sources.flat_map(|(_, source)| source(scope));
        tools.filter(|tool| scope.role.allows(&tool.schema().name)).collect()
    }
}

impl Chats {
    /// The tools that the other vendor's agent in a chat has, while its turn runs.
    pub(crate) fn shared_tools(&self, chat: &ChatId) -> Result<Vec<SharedTool>> {
        let describe = |tool: &Arc<dyn Tool>| {
            let schema = tool.schema();
            let (parameters, read_only) = (schema.parameters.to_string(), tool.only_reads());
            SharedTool { name: schema.name, description: schema.description, parameters, read_only }
        };
        Ok(self.sharing(chat)?.0.iter().map(describe).collect())
    }

    pub(crate) async fn call_shared_tool(
        &self,
        CallTool { chat, name, arguments }: CallTool,
    ) -> Result<ToolResult> {
        let (tools, stop) = self.sharing(&chat)?;
        let tool = tools.iter().find(|tool| tool.answers_to(&name)).ok_or_else(|| {
            Error::not_found(format!("There is no tool named {name:?}."))
                .hint("`tool.list` names them.")
        })?;
        let call = ToolCall { id: name.clone(), name, arguments, free_form: false };
        let ToolOutput { text, failed, .. } =
            tool.call(&call, &stop).await.unwrap_or_else(ToolOutput::failed);
        Ok(ToolResult { text, failed })
    }

    fn sharing(&self, chat: &ChatId) -> Result<(Tools, CancellationToken)> {
        let shared = self
            .find_live(chat)
            .and_then(|live| live.read(|turn| (turn.shared_tools.clone(), turn.stop.clone())));
        shared.filter(|(tools, _)| !tools.is_empty()).ok_or_else(|| {
            Error::not_found("No other vendor's agent is at work in that chat.")
                .hint("Its tools last only as long as its turn.")
        })
    }
}
