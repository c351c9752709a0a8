//! An agent's requests for files and terminals, served under the chat's policy.

use agent_client_protocol as rpc;
use agent_client_protocol::v1::schema::{
    AgentRequest, CreateTerminalResponse, ReadTextFileRequest, ReadTextFileResponse,
    WaitForTerminalExitResponse,
};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use tools::ToolContext;

use crate::terminals::Terminals;

pub(crate) async fn serve(
    request: AgentRequest,
    context: &ToolContext,
    terminals: &Terminals,
    person: &dyn agent::Person,
    stop: &CancellationToken,
) -> rpc::Result<Value> {
    let served = match request {
        AgentRequest::ReadTextFileRequest(it) => return read(it, context).await,
        AgentRequest::WriteTextFileRequest(it) => {
            let path = it.path.to_string_lossy().into_owned();
            context.write_text(path, it.content).await.map(|_| json!({}))
        }
        AgentRequest::CreateTerminalRequest(it) => terminals
            .create(it, person, stop)
            .await
            .map(|id| json!(CreateTerminalResponse::new(id))),
        AgentRequest::TerminalOutputRequest(it) => {
            terminals.output(&it.terminal_id).map(|output| json!(output))
        }
        AgentRequest::WaitForTerminalExitRequest(it) => {
            let exit = terminals.wait(&it.terminal_id, stop).await;
            exit.map(|exit| json!(WaitForTerminalExitResponse::new(exit)))
        }
        AgentRequest::KillTerminalRequest(it) => {
            terminals.kill(&it.terminal_id).await.map(|()| json!({}))
        }
        // Its output stays, since a call may show it after the release.
        AgentRequest::ReleaseTerminalRequest(it) => {
            terminals.kill(&it.terminal_id).await.map(|()| json!({}))
        }
        _ => return Err(rpc::Error::method_not_found()),
    };
    served.map_err(|why| rpc::Error::new(rpc::ErrorCode::INTERNAL_ERROR, why))
}

async fn read(request: ReadTextFileRequest, context: &ToolContext) -> rpc::Result<Value> {
    let text = match context.read_text(request.path.to_string_lossy().into_owned()).await {
        Ok(text) => text,
        Err(why) => {
            let exists = tokio::fs::try_exists(context.root.join(&request.path)).await;
            // Agents read a file before they create it. Some go by the code, and some by its name.
            return Err(match exists {
                Ok(false) => {
                    let message = format!("Resource not found. {why}");
                    rpc::Error::new(rpc::ErrorCode::RESOURCE_NOT_FOUND, message)
                }
                _ => rpc::Error::new(rpc::ErrorCode::INTERNAL_ERROR, why),
            });
        }
    };
    let lines = text.split_inclusive('\n').skip(request.line.unwrap_or(1).max(1) as usize - 1);
    let lines = lines.take(request.limit.map_or(usize::MAX, |limit| limit as usize));
    Ok(json!(ReadTextFileResponse::new(lines.collect::<String>())))
}
