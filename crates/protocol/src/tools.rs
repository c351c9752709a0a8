//! Signalbox's own tools, as another vendor's agent calls them during its turn.

use model::{ChatId, apply, record};

#[apply(record!)]
pub struct SharedTool {
    pub name: String,
    pub description: String,
    /// A JSON Schema, as text.
    pub parameters: String,
    pub read_only: bool,
}

#[apply(record!)]
pub struct CallTool {
    pub chat: ChatId,
    pub name: String,
    /// A JSON object, as text.
    pub arguments: String,
}

#[apply(record!)]
pub struct ToolResult {
    pub text: String,
    pub failed: bool,
}
