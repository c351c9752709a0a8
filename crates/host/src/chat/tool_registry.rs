//! Every tool that Signalbox has, and which of them a turn gets.

use std::sync::Arc;

use agent::{Person, Tool};
use guidance::Guidance;
use model::Workspace;
use parking_lot::RwLock;
use process::Gateway;
use store::Chat;
use tools::{EditStyle, ToolContext};

use super::Initiator;
use super::role::EffectiveRole;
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
    pub(super) gateway: &'a Arc<Gateway>,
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
        registry.add(
            Audience::Models,
            move |ToolScope { context, gateway, edit_style, person, .. }| {
                let mut tools = tools::standard((*context).clone(), *edit_style, person.clone());
                tools.push(tools::web_fetch((*gateway).clone(), context.policy.is_offline));
                tools.extend([tools::plan(), tools::ask_user(person.clone())]);
                tools
            },
        );
        registry.add(Audience::AnyEngine, move |scope| {
            let (index, specs, workspace) =
                (specs.index(scope.workspace), specs.clone(), scope.workspace.clone());
            let runtime = tokio::runtime::Handle::current();
            let drift = move || {
                Ok(specs::Finding::by_spec(&runtime.block_on(specs.freshness(&workspace))?.drifted))
            };
            tools::spec_tools(scope.context, &index, Arc::new(drift))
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
