//! What passes between an agent and a model, in no provider's dialect.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Api, RelPath, Usage, apply, record, word};

/// One message of a model request, borrowed from the log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message<'a> {
    User { text: &'a str, images: &'a [Image] },
    Assistant(&'a Reply),
    ToolResult { call: &'a ToolCall, output: &'a ToolOutput },
}

#[apply(record!)]
pub struct Image {
    /// image/png, image/jpeg, image/gif or image/webp.
    pub media_type: String,
    pub base64: String,
}

impl Image {
    /// The size limit of an image: five megabytes as base64, which is what providers take.
    pub const MAX_BYTES: usize = 3_750_000;

    /// The image's media type, or None unless it is of a kind that models can see.
    pub fn media_type_of(bytes: &[u8]) -> Option<&'static str> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
            [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
            _ => None,
        }
    }
}

/// A text file, the text of a PDF or an issue, that goes with a message.
#[apply(record!)]
pub struct Document {
    pub name: String,
    pub text: String,
    /// The issue that it is the text of. The task's pull request links it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub issue: Option<crate::IssueLink>,
}

impl Document {
    /// The size limit of its text, which is about 130,000 tokens.
    pub const MAX_BYTES: usize = 512 << 10;
}

/// One answer from a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// The model that answered, as `provider/model`. With `api`, it decides whether opaque parts
    /// may be sent back.
    pub model: String,
    /// The API that it came through, or None for another vendor's agent.
    pub api: Option<Api>,
    pub blocks: Vec<Block>,
    pub stop: Stop,
    pub usage: Usage,
    /// The cost in USD, or None if the price is unknown.
    pub cost: Option<f64>,
    #[serde(default, skip_serializing_if = "ReplyDetails::is_empty")]
    pub details: ReplyDetails,
}

/// What only some replies have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ReplyDetails {
    /// Why the model declined, in the provider's words.
    pub refusal: Option<String>,
    pub left_out: LeftOut,
    /// The part of the cost that went on a prompt which the provider's cache should have held.
    pub cache_miss_cost: Option<f64>,
    /// The context's size, where the reply took several requests and its usage is their sum.
    pub context_tokens: Option<u64>,
}

impl ReplyDetails {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// What a request had to leave out before the provider took it. Later requests to the same model
/// leave out the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LeftOut {
    /// The images that came after the previous reply.
    pub new_images: bool,
    /// The images that came before it.
    pub old_images: bool,
    /// The thinking of all earlier replies.
    pub thinking: bool,
}

impl Reply {
    /// The tokens of this reply and its request together, or 0. Another vendor's agent may count a
    /// whole turn.
    pub fn context_tokens(&self) -> u64 {
        self.api.map_or(0, |_| self.details.context_tokens.unwrap_or(self.usage.total()))
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.blocks.iter().filter_map(|block| match &block.content {
            Content::Call(call) => Some(call),
            Content::Text { .. } | Content::Thinking { .. } => None,
        })
    }

    pub fn text(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match &block.content {
            Content::Text { text } => Some(text.as_str()),
            Content::Thinking { .. } | Content::Call(_) => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }
}

/// One part of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub content: Content,
    /// What the provider needs back unchanged: signatures, encrypted reasoning, whole items.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Content {
    Text { text: String },
    Thinking { text: String },
    Call(ToolCall),
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stop {
    /// The model finished, with or without tool calls.
    Done,
    /// The output cap cut it short.
    Length,
    Refused,
    /// It was stopped or failed midway. Shown in the transcript, never sent back.
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    /// The call's id, unique within its reply.
    pub id: String,
    pub name: String,
    /// The arguments as the model wrote them: JSON text, possibly broken, or the raw input of a
    /// free-form call.
    pub arguments: String,
    #[serde(default)]
    pub free_form: bool,
}

/// The tool through which a model reaches those whose schemas it is not sent.
pub const EXTRA_TOOL: &str = "extra_tool";

impl ToolCall {
    /// This call, or the one that it makes through [`EXTRA_TOOL`].
    pub fn meant(&self) -> Cow<'_, Self> {
        let inner = || {
            let outer: Value = serde_json::from_str(&self.arguments).ok()?;
            let arguments = match &outer["arguments"] {
                Value::String(text) if !text.trim().is_empty() => text.clone(),
                object @ Value::Object(_) => object.to_string(),
                _ => return None,
            };
            let (id, name) = (self.id.clone(), outer["name"].as_str()?.to_owned());
            Some(Self { id, name, arguments, free_form: false })
        };
        (self.name == EXTRA_TOOL).then(inner).flatten().map_or(Cow::Borrowed(self), Cow::Owned)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolSchema {
    pub name: String,
    pub description: String,
    /// A JSON Schema of type `object`.
    pub parameters: Value,
    /// A Lark grammar. Where the API has free-form tools, it takes the place of `parameters`,
    /// which then has one string property.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grammar: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ToolOutput {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    pub failed: bool,
    /// What the call did, for the person. The model never sees it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The job that the call started or looked at, if its command is still running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub running_job: Option<u32>,
    /// The ids of the specs that `text` reminds the model of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reminds_of: Vec<String>,
    /// What an MCP App draws in the transcript. The model never sees it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app: Option<Box<AppCall>>,
}

/// A call of an MCP tool whose server has a page to draw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppCall {
    pub server: String,
    pub tool: String,
    /// The page's `ui://` address.
    pub page: String,
    /// The call's arguments, as JSON.
    pub arguments: String,
    /// The server's whole answer, as JSON.
    pub result: String,
}

impl ToolOutput {
    pub fn ok(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn failed(text: impl Into<String>) -> Self {
        Self { failed: true, ..Self::ok(text) }
    }

    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }
}

/// What a tool call did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Effect {
    Ran(CommandRun),
    Edited { files: Vec<EditedFile> },
    Planned { steps: Vec<PlanStep> },
    Answered { answer: String },
    Delegated { usage: Usage, cost: Option<f64> },
}

#[apply(record!)]
pub struct PlanStep {
    pub step: String,
    pub status: StepStatus,
}

#[apply(word!)]
pub enum StepStatus {
    Pending,
    #[serde(alias = "in_progress")]
    Doing,
    #[serde(alias = "completed")]
    Done,
}

#[apply(record!)]
pub struct CommandRun {
    pub command: String,
    /// The exit code, or None if it was stopped or is still running.
    pub exit_code: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditedFile {
    pub path: RelPath,
    pub added: u32,
    pub removed: u32,
    /// The first changed places, each with a little context.
    pub excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Excerpt {
    /// Its first line on the old side, counted from 1.
    pub old_start: u32,
    pub new_start: u32,
    pub old: String,
    pub new: String,
}
