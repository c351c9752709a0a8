//! What the four protocols share. Each has a function that writes a request and a reader of events.
//!
//! Events are read as loose JSON: servers that claim one protocol differ in which fields they
//! leave out or set to null, and a missing field must never cost a reply.

mod anthropic;
mod chat;
mod chat_events;
mod gemini;
mod responses;

use model::{Api, Block, Content, Effort, Image, Stop, ToolCall, Usage};
use serde::Serialize;
use serde_json::Value;

use crate::history::{self, Turn};
use crate::{Model, Progress, Request};

/// Changes to a request that the server asked for by refusing it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Fixes {
    pub cap: Option<u32>,
    pub alternate: bool,
    pub no_images: bool,
}

pub(crate) struct Call {
    /// The path's segments under the base URL.
    pub path: Vec<String>,
    pub query: Option<(&'static str, &'static str)>,
    pub headers: Vec<(&'static str, String)>,
    /// The body, as JSON.
    pub body: String,
}

impl Call {
    fn to(path: &str, body: impl Serialize) -> Self {
        Self {
            path: path.split('/').map(str::to_owned).collect(),
            query: None,
            headers: Vec::new(),
            // Only a map whose keys are not strings can fail.
            body: serde_json::to_string(&body).unwrap_or_default(),
        }
    }
}

/// Everything that a protocol writes its request from.
struct Draft<'a> {
    model: &'a Model,
    request: &'a Request<'a>,
    turns: Vec<Turn<'a>>,
    cap: Option<u32>,
    effort: Option<(Effort, &'a str)>,
    alternates: bool,
}

pub(crate) fn call(model: &Model, request: &Request<'_>, fixes: Fixes) -> Call {
    let draft = Draft {
        model,
        request,
        turns: history::turns(model, request, fixes),
        cap: [fixes.cap, model.output_cap(request)].into_iter().flatten().min(),
        effort: model.effort(request.effort),
        alternates: fixes.alternate || model.has(crate::spec::Quirk::Alternates),
    };
    match model.api() {
        Api::OpenaiChat => chat::call(&draft),
        Api::OpenaiResponses => responses::call(&draft),
        Api::AnthropicMessages => anthropic::call(&draft),
        Api::Gemini => gemini::call(&draft),
    }
}

pub(crate) type Listener<'a> = &'a mut (dyn FnMut(Progress<'_>) + Send);

pub(crate) trait Reader: Send {
    /// Reads one event. Fails with the provider's report of an error.
    fn read(
        &mut self,
        event: Value,
        so_far: &mut StreamState,
        on: Listener<'_>,
    ) -> Result<(), Value>;

    fn blocks(self: Box<Self>) -> Vec<Block>;
}

/// What a stream has reported so far, besides its content.
#[derive(Default)]
pub(crate) struct StreamState {
    /// Why the reply stopped, or None until the provider says.
    pub stop: Option<Stop>,
    /// Whether the last event has come, even if the connection stays open.
    pub closed: bool,
    pub usage: Usage,
    /// What the provider says it charged.
    pub cost: Option<f64>,
}

pub(crate) fn reader(api: Api) -> Box<dyn Reader> {
    match api {
        Api::OpenaiChat => Box::<chat_events::Events>::default(),
        Api::OpenaiResponses => Box::<responses::Events>::default(),
        Api::AnthropicMessages => Box::<anthropic::Events>::default(),
        Api::Gemini => Box::<gemini::Events>::default(),
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// Adds to a string field of an object.
fn append(object: &mut Value, field: &str, more: &str) {
    match object.as_object_mut().map(|object| object.entry(field).or_insert(Value::Null)) {
        Some(Value::String(text)) => text.push_str(more),
        Some(other) => *other = more.into(),
        None => {}
    }
}

pub(crate) fn text_of(content: &Content) -> &str {
    match content {
        Content::Text { text } | Content::Thinking { text } => text,
        Content::Call(call) => &call.arguments,
    }
}

fn function_call(id: &str, name: &str, arguments: &str) -> Content {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    Content::Call(ToolCall {
        id: id.to_owned(),
        name: name.to_owned(),
        arguments: arguments.to_owned(),
        free_form: false,
    })
}

fn parsed_arguments(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).unwrap_or_default()
}

/// The usage, for protocols whose `prompt` count includes cached tokens.
fn usage_within(prompt: u64, output: u64, cache_read: u64, cache_write: u64) -> Usage {
    let input = prompt.saturating_sub(cache_read).saturating_sub(cache_write);
    Usage { input, output, cache_read, cache_write }
}

fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.media_type, image.base64)
}

fn mark_for_cache(part: Option<&mut Value>) {
    if let Some(part) = part {
        part["cache_control"] = serde_json::json!({ "type": "ephemeral" });
    }
}

/// Tokens to think with, for models that take a number.
fn thinking_budget(effort: Effort) -> u32 {
    match effort {
        Effort::Off => 0,
        Effort::Low => 2_048,
        Effort::Medium => 8_192,
        Effort::High => 16_384,
        Effort::Max => 24_576,
    }
}

/// The request's cache key, cut to the length that OpenAI accepts.
fn cache_key(request: &Request<'_>) -> String {
    request.cache_key.chars().take(64).collect()
}
