//! What the scripted model does with one request.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Step {
    pub(super) thinks: String,
    pub(super) says: String,
    pub(super) calls: Vec<Call>,
    pub(super) usage: Tokens,
    pub(super) finish: Option<String>,
    pub(super) held: Option<String>,
    pub(super) cut: bool,
    pub(super) stalls: bool,
    pub(super) bytewise: bool,
    pub(super) pace: Option<u64>,
    pub(super) fails: Option<Failure>,
    pub(super) headers: BTreeMap<String, String>,
    #[serde(skip)]
    pub(super) raw: Option<Vec<Vec<u8>>>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Call {
    pub name: String,
    pub arguments: Value,
}

impl Call {
    /// Its arguments as text, in two fragments.
    pub(super) fn halves(&self) -> [String; 2] {
        let whole = self.arguments.as_str().map_or(self.arguments.to_string(), str::to_owned);
        let (front, back) = whole.split_at(whole.floor_char_boundary(whole.len() / 2));
        [front.to_owned(), back.to_owned()]
    }
}

/// The token counts that a step reports. `input` leaves `cached` out.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub(super) struct Tokens {
    pub input: u64,
    pub output: u64,
    pub cached: u64,
}

impl Default for Tokens {
    fn default() -> Self {
        Self { input: 100, output: 10, cached: 0 }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Failure {
    pub status: u16,
    pub message: String,
}

pub fn says(text: &str) -> Step {
    Step { says: text.to_owned(), ..Step::default() }
}

/// A step that calls a tool. A JSON string as `arguments` is sent as it stands, so it can be broken
/// JSON.
pub fn calls(tool: &str, arguments: Value) -> Step {
    Step::default().and_calls(tool, arguments)
}

/// An HTTP error. A `message` that starts with `{` or `<` is the whole body.
pub fn fails(status: u16, message: &str) -> Step {
    Step { fails: Some(Failure { status, message: message.to_owned() }), ..Step::default() }
}

/// These very bytes, in these pieces, on any protocol's path.
pub fn streams(pieces: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Step {
    Step { raw: Some(pieces.into_iter().map(Into::into).collect()), ..Step::default() }
}

impl Step {
    pub fn and_calls(mut self, tool: &str, arguments: Value) -> Self {
        self.calls.push(Call { name: tool.to_owned(), arguments });
        self
    }

    pub fn thinking(self, text: &str) -> Self {
        Self { thinks: text.to_owned(), ..self }
    }

    /// Sets the usage to report. `input` leaves `cached` out. Without this a step reports 100, 10
    /// and 0.
    pub fn usage(self, input: u64, output: u64, cached: u64) -> Self {
        Self { usage: Tokens { input, output, cached }, ..self }
    }

    /// Another `finish_reason`, such as `length`.
    pub fn finish(self, reason: &str) -> Self {
        Self { finish: Some(reason.to_owned()), ..self }
    }

    /// Sends its thinking and text, then waits for `release(gate)` before its calls and its end.
    pub fn held(self, gate: &str) -> Self {
        Self { held: Some(gate.to_owned()), ..self }
    }

    /// Sends its thinking and text, then closes the stream.
    pub fn cut(self) -> Self {
        Self { cut: true, ..self }
    }

    /// Milliseconds before each word.
    pub fn paced(self, pace: u64) -> Self {
        Self { pace: (pace > 0).then_some(pace), ..self }
    }

    /// Sends its thinking and text, then nothing for ever.
    pub fn stalled(self) -> Self {
        Self { stalls: true, ..self }
    }

    /// Sends a byte at a time.
    pub fn bytewise(self) -> Self {
        Self { bytewise: true, ..self }
    }

    /// A response header, such as `retry-after`.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.to_owned(), value.to_owned());
        self
    }
}
