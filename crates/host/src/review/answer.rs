//! The tool with which an agent answers a comment.

use std::sync::Arc;

use agent::{Tool, arguments};
use model::{
    CommentReply, CommentState, Error, Thread, ToolCall, ToolOutput, ToolSchema, WorkspaceId, now,
};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::Reviews;
use super::comments::{checked, require_words};
use crate::chat::ToolScope;

/// The `answer_comment` tool. It is offered from a chat's first request on, since adding a tool
/// later would empty the cache.
pub(super) struct AnswerComment {
    reviews: Arc<Reviews>,
    workspace: WorkspaceId,
}

#[derive(Deserialize)]
struct Arguments {
    id: u32,
    answer: String,
    resolved: Option<bool>,
}

impl AnswerComment {
    pub(super) fn new(reviews: Arc<Reviews>, scope: &ToolScope) -> Option<Self> {
        Some(Self { reviews, workspace: scope.workspace.id.clone() })
    }
}

#[async_trait::async_trait]
impl Tool for AnswerComment {
    fn schema(&self) -> ToolSchema {
        ToolSchema {
            name: "answer_comment".to_owned(),
            description: "Answer a review comment. resolved=false leaves it open.".to_owned(),
            parameters: json!({
                "type": "object",
                "properties": {
                    "id": { "type": "integer" },
                    "answer": { "type": "string" },
                    "resolved": { "type": "boolean" },
                },
                "required": ["id", "answer"],
            }),
            grammar: None,
        }
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let Arguments { id, answer, resolved } = arguments(call)?;
        let change = |thread: &mut Thread| {
            let text = require_words(checked(&answer)?)?;
            let reply = CommentReply { by_agent: true, text, at: now(), forge: None };
            match thread.state {
                CommentState::Proposed | CommentState::Draft | CommentState::Discarded => {
                    return Err(Error::invalid(format!("Comment {id} was not sent to you.")));
                }
                // What the person did meanwhile stands.
                CommentState::Reopened => {
                    thread.replies.insert(thread.replies.len().saturating_sub(1), reply);
                }
                CommentState::Closed | CommentState::Posted => thread.replies.push(reply),
                CommentState::Sent | CommentState::Answered | CommentState::Resolved => {
                    thread.replies.push(reply);
                    thread.state = match resolved {
                        Some(false) => CommentState::Answered,
                        _ => CommentState::Resolved,
                    };
                }
            }
            Ok(())
        };
        let threads = self.reviews.change_thread(&self.workspace, id, change).await;
        let threads = threads.map_err(|error| error.to_string())?;
        let waiting = threads.iter().filter(|thread| thread.state == CommentState::Sent);
        let waiting: Vec<_> = waiting.map(|thread| thread.id.to_string()).collect();
        Ok(ToolOutput::ok(match waiting.is_empty() {
            true => "Answered. None is left.".to_owned(),
            false => format!("Answered. Still unanswered: {}.", waiting.join(", ")),
        }))
    }
}
