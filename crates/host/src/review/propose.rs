//! A reviewer's comments: drafts for the person to keep or drop, or for autopilot to send.

use std::sync::Arc;

use agent::{Tool, arguments};
use model::{
    ChatId, CommentState, RelPath, Result, Side, Thread, ToolCall, ToolOutput, ToolSchema,
    UserMessage, Workspace, WorkspaceId,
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
    path: String,
    line: u32,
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

    async fn propose(&self, asked: Arguments) -> Result<u32> {
        let Self { reviews, workspace, reviewer } = self;
        let absolute = RelPath::below(&workspace.path, asked.path.as_ref());
        let new = NewComment {
            workspace: WorkspaceRef(workspace.id.to_string()),
            path: absolute
                .map_or_else(|| RelPath::parse(asked.path.trim_start_matches("./")), Ok)?,
            line: asked.line,
            end_line: asked.end_line,
            text: asked.text,
            side: (asked.removed == Some(true)).then_some(Side::Old),
            snapshot: None,
        };
        Ok(reviews.draft_comment(workspace, new, Some(reviewer.clone())).await?.id)
    }
}

#[async_trait::async_trait]
impl Tool for Propose {
    fn schema(&self) -> ToolSchema {
        ToolSchema {
            name: "comment".to_owned(),
            description: "Leave a review comment on a line or a range, for one fault.".to_owned(),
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
                "required": ["path", "line", "text"],
            }),
            grammar: None,
        }
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let id = self.propose(arguments(call)?).await.map_err(|error| error.to_string())?;
        Ok(ToolOutput::ok(format!("Left as comment {id}.")))
    }
}

impl Reviews {
    /// This reviewer's comments that the person has not dropped or closed, and any that nobody took up.
    pub(crate) async fn findings(
        &self,
        workspace: &WorkspaceId,
        reviewer: &ChatId,
    ) -> Result<Vec<Thread>> {
        let mut threads = self.threads(workspace).await?;
        threads.retain(|thread| match thread.state {
            CommentState::Proposed => true,
            CommentState::Discarded | CommentState::Closed => false,
            _ => thread.reviewer.as_ref() == Some(reviewer),
        });
        Ok(threads)
    }

    /// Marks the findings as sent, and returns the message that must now reach the agent.
    pub(crate) async fn send_findings(
        &self,
        workspace: &Workspace,
        reviewer: &ChatId,
    ) -> Result<UserMessage> {
        let present = self.present(workspace, None).await?;
        let _alone = self.editing.lock().await;
        let mut threads = self.findings(&workspace.id, reviewer).await?;
        threads.iter_mut().for_each(|thread| thread.state = CommentState::Sent);
        self.save_threads(&workspace.id, threads.clone()).await?;
        self.with_placer(workspace, present, move |placer| {
            Ok(message::round("", threads.into_iter().map(|it| placer.place_now(it)).collect()))
        })
        .await
    }
}
