//! A reviewer's comments: drafts for the person to keep or drop, or for autopilot to send.

use std::sync::Arc;

use agent::{Tool, arguments};
use model::{
    ChatId, CommentState, RelPath, Result, Side, ToolCall, ToolOutput, ToolSchema, UserMessage,
    Workspace,
};
use protocol::{NewComment, WorkspaceRef};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Reviews, message};
use crate::chat::ToolScope;

/// The `comment` tool.
pub(super) struct Propose {
    reviews: Arc<Reviews>,
    workspace: Workspace,
    reviewer: ChatId,
}

#[derive(Deserialize)]
struct Arguments {
    path: Option<String>,
    line: Option<u32>,
    end_line: Option<u32>,
    text: String,
    removed: Option<bool>,
}

impl Propose {
    pub(super) fn new(
        reviews: Arc<Reviews>,
        ToolScope { chat, workspace, role, .. }: &ToolScope,
    ) -> Option<Self> {
        role.names("comment").then(|| Self {
            reviews,
            workspace: (*workspace).clone(),
            reviewer: chat.id.clone(),
        })
    }

    /// Leaves the finding, and says where. One whose place does not exist still counts.
    async fn propose(&self, asked: Arguments) -> Result<String> {
        let Self { reviews, workspace, reviewer } = self;
        let path = asked.path.as_deref().map(|path| {
            RelPath::below(&workspace.path, path.as_ref()).map_or_else(|| RelPath::parse(path), Ok)
        });
        let (path, text) = match path.transpose() {
            Ok(path) => (path, asked.text),
            Err(_) => (None, format!("{}: {}", asked.path.unwrap_or_default(), asked.text)),
        };
        let new = NewComment {
            area: None,
            workspace: WorkspaceRef(workspace.id.to_string()),
            line: asked.line.filter(|line| *line > 0 && path.is_some()),
            end_line: asked.end_line,
            path,
            text,
            side: (asked.removed == Some(true)).then_some(Side::Old),
            snapshot: None,
        };
        let draft = |new| reviews.draft_comment(workspace, new, Some(reviewer.clone()));
        match draft(new.clone()).await {
            Ok(comment) => Ok(format!("Left as comment {}.", comment.id)),
            Err(why) => {
                let id = draft(NewComment { line: None, ..new }).await?.id;
                Ok(format!("Left as comment {id}, on no line. {}", why.message))
            }
        }
    }
}

#[async_trait::async_trait]
impl Tool for Propose {
    fn schema(&self) -> ToolSchema {
        ToolSchema {
            name: "comment".to_owned(),
            description: "Leave a review comment for one fault: on a line or a range, on a file, \
                          or with no path on the whole change."
                .to_owned(),
            parameters: json!({
                "type": "object",
                "properties": {
                    "path": { "type": "string" },
                    "line": { "type": "integer" },
                    "end_line": { "type": "integer" },
                    "text": { "type": "string" },
                    "removed": {
                        "type": "boolean",
                        "description": "The lines were removed, and are numbered as they were",
                    },
                },
                "required": ["text"],
            }),
            grammar: None,
        }
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        self.propose(arguments(call)?).await.map(ToolOutput::ok).map_err(|error| error.to_string())
    }
}

impl Reviews {
    /// Marks these findings as sent, and returns the message that must now reach the agent. None if
    /// none of them is still open.
    pub(crate) async fn send_findings(
        &self,
        workspace: &Workspace,
        ids: &[u32],
    ) -> Result<Option<UserMessage>> {
        let present = self.present(workspace, None).await?;
        let _alone = self.editing.lock().await;
        let mut threads = self.threads(&workspace.id).await?;
        threads.retain(|thread| ids.contains(&thread.id) && thread.is_open_finding());
        if threads.is_empty() {
            return Ok(None);
        }
        threads.iter_mut().for_each(|thread| thread.state = CommentState::Sent);
        self.save_threads(&workspace.id, threads.clone()).await?;
        self.with_placer(workspace, present, move |placer| {
            let comments = threads.into_iter().map(|thread| placer.place_now(thread));
            Ok(Some(message::round("", comments.collect())))
        })
        .await
    }
}
