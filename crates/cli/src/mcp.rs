//! `signalbox mcp`. For an editor it reads the specs itself, and needs no host. For another
//! vendor's agent in a chat, it passes each call on to the host that runs that chat.

use std::process::ExitCode;
use std::sync::Arc;

use agent::Tool;
use model::{ChatId, Error, ErrorCode, Result, ToolCall, ToolOutput, ToolSchema};
use protocol::{CallTool, InChat, SharedTool, ToolResult, call};
use server::{Client, Home};
use specs::Index;
use tokio_util::sync::CancellationToken;

use crate::invocation::Invocation;

const ADVICE: &str = "The specs are Markdown files that hold this project's intent. Before you \
                      change an area, find its spec with spec_grep and read it with spec_get; if \
                      your change makes it untrue, edit it too.";

#[derive(clap::Args)]
pub(crate) struct Mcp {
    /// Leave out the tools that create, change and delete specs
    #[arg(long)]
    read_only: bool,
    /// Offer the tools of this chat's running turn. The host passes it to other vendors' agents
    #[arg(long, value_name = "ID", hide = true)]
    chat: Option<String>,
}

impl Mcp {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let mut tools = match self.chat {
            Some(chat) => tools_of_chat(ChatId(chat)).await?,
            None => {
                let root = specs::root_above(&invocation.directory);
                tools::spec_tools(&tools::ToolContext::bare(root), &Arc::new(Index::new(root)))
            }
        };
        tools.retain(|tool| tool.only_reads() || !self.read_only);
        mcp::serve(tools, ADVICE.to_owned()).await?;
        Ok(ExitCode::SUCCESS)
    }
}

async fn tools_of_chat(chat: ChatId) -> Result<Vec<Arc<dyn Tool>>> {
    let (client, _) =
        Client::dial(&Home::locate()?, &server::plain_hello()).await?.ok_or_else(|| {
            Error::new(ErrorCode::Host, "No host is running that chat.").hint("Leave out --chat.")
        })?;
    let listed = client.call::<call::tool_list>(InChat { chat: chat.clone() }).await?;
    let client = Arc::new(client);
    Ok(listed
        .into_iter()
        .map(|tool| Arc::new(HostTool { client: client.clone(), chat: chat.clone(), tool }) as _)
        .collect())
}

/// A tool that runs in the host.
struct HostTool {
    client: Arc<Client>,
    chat: ChatId,
    tool: SharedTool,
}

#[async_trait::async_trait]
impl Tool for HostTool {
    fn schema(&self) -> ToolSchema {
        let SharedTool { name, description, parameters, .. } = self.tool.clone();
        ToolSchema {
            name,
            description,
            parameters: serde_json::from_str(&parameters).unwrap_or_default(),
            grammar: None,
        }
    }

    fn only_reads(&self) -> bool {
        self.tool.read_only
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let (chat, name, arguments) =
            (self.chat.clone(), call.name.clone(), call.arguments.clone());
        let called = self.client.call::<call::tool_call>(CallTool { chat, name, arguments }).await;
        let ToolResult { text, failed } = called.map_err(|error| error.to_string())?;
        Ok(ToolOutput { failed, ..ToolOutput::ok(text) })
    }
}
