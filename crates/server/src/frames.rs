//! The wire: one JSON object a line.

use model::{Error, ErrorCode};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio_util::codec::LinesCodec;

/// The largest call, which has room for a message with ten images.
pub(crate) const MAX_CALL_BYTES: usize = 96 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: u64,
    pub method: String,
    #[serde(default)]
    pub params: Option<Box<RawValue>>,
    /// The sender's name. With it, the same `id` is carried out once, on whichever connections it
    /// comes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
}

/// A frame from the host: either `id` with `result` or `error`, or `notice` alone.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FromHost {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<Box<RawValue>>,
}

impl FromHost {
    pub(crate) fn answer(id: Option<u64>, answer: model::Result<Box<RawValue>>) -> Self {
        match answer {
            Ok(result) => Self { id, result: Some(result), ..Self::default() },
            Err(error) => Self { id, error: Some(error), ..Self::default() },
        }
    }
}

pub(crate) fn too_large() -> Error {
    Error::new(ErrorCode::TooLarge, "A call is over 96 MiB.").hint("Send less.")
}

pub(crate) fn calls_codec() -> LinesCodec {
    LinesCodec::new_with_max_length(MAX_CALL_BYTES)
}

/// Serialises a frame as one line. Raw JSON keeps its line breaks, which outside a string mean no
/// more than a space.
pub(crate) fn line(frame: &impl Serialize) -> model::Result<String> {
    Ok(serde_json::to_string(frame).map_err(Error::internal)?.replace(['\n', '\r'], " "))
}
