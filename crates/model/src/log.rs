//! A chat's append-only log. The transcript and each request are functions of it.

use serde::{Deserialize, Serialize};

use crate::{
    Effort, Image, Millis, Receipt, Reply, Seq, Skipped, SnapshotId, ToolOutput, ToolSchema, Usage,
    apply, word,
};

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
        /// What was on disk then, but is not in `before`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        skipped: Vec<Skipped>,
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
    Compaction(Compaction),
    Receipt(Box<Receipt>),
}

/// What one entry was billed.
pub struct Charge<'a> {
    pub model: &'a str,
    pub usage: Usage,
    pub cost: Option<f64>,
}

impl Entry {
    pub fn charge(&self) -> Option<Charge<'_>> {
        match self {
            Self::Reply(Reply { model, usage, cost, .. })
            | Self::Compaction(Compaction { model, usage, cost, .. }) => {
                Some(Charge { model, usage: *usage, cost: *cost })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct UserMessage {
    /// As it was typed.
    pub text: String,
    /// What the model gets in place of `text`, when that is a slash command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expanded: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    pub author: Author,
}

impl UserMessage {
    pub fn from_signalbox(text: impl Into<String>) -> Self {
        Self { text: text.into(), author: Author::Signalbox, ..Self::default() }
    }

    pub fn for_model(&self) -> &str {
        self.expanded.as_deref().unwrap_or(&self.text)
    }
}

#[apply(word!)]
#[derive(Default)]
pub enum Author {
    #[default]
    Person,
    /// News for the agent, such as a job's end.
    Signalbox,
    /// The agent that started this one as its subagent.
    Parent,
}

/// When a message sent to a working agent reaches it.
#[apply(word!)]
pub enum Delivery {
    /// Before its next request.
    Steer,
    /// When it would otherwise rest.
    FollowUp,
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

/// Later requests hold `summary` in place of the entries before `kept_from`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    pub summary: String,
    pub kept_from: Seq,
    /// Estimates.
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub model: String,
    pub usage: Usage,
    pub cost: Option<f64>,
}
