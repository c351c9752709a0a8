//! Chats as records: forking, naming, exporting, searching and inspecting them.

use std::path::PathBuf;

use model::{ChatId, Millis, Seq, Usage, apply, record};

use crate::{ChatSummary, Unsent};

#[apply(record!)]
pub struct Forked {
    pub chat: ChatSummary,
    /// The message to edit. A fork at the person's message ends before it, and hands it back.
    pub unsent: Option<Unsent>,
}

#[apply(record!)]
pub struct RenameChat {
    pub chat: ChatId,
    pub title: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ExportChat {
    pub chat: ChatId,
    /// An absolute path on the host's machine.
    pub to: Option<PathBuf>,
}

#[apply(record!)]
pub struct Exported {
    pub markdown: String,
}

#[apply(record!)]
pub struct SearchChats {
    /// Words that must all occur, in any case.
    pub query: String,
}

#[apply(record!)]
pub struct ChatHit {
    pub chat: ChatId,
    pub seq: Seq,
    pub at: Millis,
    pub excerpt: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ViewRequest {
    pub chat: ChatId,
    /// A reply, or the receipt of a turn whose request failed.
    pub seq: Option<Seq>,
}

#[apply(record!)]
pub struct SentRequest {
    pub model: String,
    /// The JSON body, indented.
    pub body: String,
    pub parts: Vec<RequestPart>,
    /// The tokens as the provider counted them, if it answered.
    pub usage: Option<Usage>,
}

#[apply(record!)]
pub struct RequestPart {
    pub name: String,
    /// The kind of part. None for a piece of the system prompt, which is named after its source.
    pub kind: Option<model::RequestPartKind>,
    /// An estimate, scaled so that the parts add up to the provider's count where there is one.
    pub tokens: u64,
}
