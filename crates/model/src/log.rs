//! A chat's append-only log. The transcript and each request are functions of it.

use serde::{Deserialize, Serialize};

use crate::{Effort, Image, Millis, Receipt, Reply, Seq, SnapshotId, ToolOutput, ToolSchema};

#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    pub seq: Seq,
    pub at: Millis,
    pub entry: Entry,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Entry {
    User(UserMessage),
    /// The agent has the workspace and is about to ask the model.
    Began {
        before: SnapshotId,
        model: String,
        effort: Option<Effort>,
    },
    /// The prompt and tools of every request until the next such entry.
    Briefing(Briefing),
    Reply(Reply),
    /// Answers the call with this id in the latest reply.
    Result {
        call: String,
        output: ToolOutput,
    },
    Receipt(Box<Receipt>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct UserMessage {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub parts: Vec<PromptPart>,
    pub tools: Vec<ToolSchema>,
}

/// A piece of the system prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PromptPart {
    /// Where it came from, such as a file's name.
    pub source: String,
    pub text: String,
}
