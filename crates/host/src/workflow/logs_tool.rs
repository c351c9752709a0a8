//! The tool that shows what a workspace's jobs and scripts have printed, whoever started them.

use std::sync::Arc;

use agent::{Tool, arguments};
use model::{ToolCall, ToolOutput, ToolSchema, WorkspaceId};
use protocol::JobState;
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::chat::ToolScope;
use crate::checks::tail;
use crate::exec::Exec;

const MAX_BYTES: usize = 32 << 10;

pub(super) struct LogsTool {
    exec: Arc<Exec>,
    workspace: WorkspaceId,
}

#[derive(Deserialize)]
struct Arguments {
    command: Option<String>,
}

impl LogsTool {
    pub(super) fn new(exec: Arc<Exec>, scope: &ToolScope) -> Option<Self> {
        scope.role.names("logs").then(|| Self { exec, workspace: scope.workspace.id.clone() })
    }
}

#[async_trait::async_trait]
impl Tool for LogsTool {
    fn schema(&self) -> ToolSchema {
        let command =
            json!({ "type": "string", "description": "Only those whose title holds this" });
        ToolSchema {
            name: "logs".to_owned(),
            description: "Show the latest output of this workspace's jobs and scripts. The fewer \
                          that match, the more of each you get."
                .to_owned(),
            parameters: json!({ "type": "object", "properties": { "command": command } }),
            grammar: None,
        }
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let wanted = arguments::<Arguments>(call)?.command.unwrap_or_default();
        let scripts = self.exec.scripts.runs(&self.workspace).await.map_err(|it| it.to_string())?;
        let scripts = scripts.into_iter().map(|run| {
            (format!("{} script: {}", run.script.name(), run.command), run.state, run.output)
        });
        let jobs = self.exec.jobs.in_workspace(&self.workspace).into_iter();
        let jobs = jobs.map(|job| (format!("job: {}", job.command), job.state, job.output));
        let found: Vec<_> = scripts.chain(jobs).filter(|it| it.0.contains(&wanted)).collect();
        if found.is_empty() {
            return Ok(ToolOutput::ok("No such job or script has run in this workspace."));
        }
        let sections = found.iter().map(|(title, state, output)| {
            let state = match state {
                JobState::Running => "running".to_owned(),
                JobState::Exited { code } => format!("exit code {code}"),
                JobState::Stopped => "stopped".to_owned(),
            };
            format!("## {title:.200} ({state})\n{}", tail(output, MAX_BYTES / found.len()))
        });
        Ok(ToolOutput::ok(sections.collect::<Vec<_>>().join("\n\n")))
    }
}
