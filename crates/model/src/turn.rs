//! What a turn is for, and who starts it.

use crate::{apply, tagged, word};

/// What a turn does.
#[apply(tagged!)]
#[derive(Default)]
pub enum TurnKind {
    /// Works on what the chat holds.
    #[default]
    Answer,
    /// Summarises the chat. `focus` is what the person wants kept.
    Compact { focus: String },
}

impl TurnKind {
    /// The kind of turn that a message asks for.
    pub fn of(message: &str) -> Self {
        match message.trim().strip_prefix("/compact") {
            Some(focus) if focus.is_empty() || focus.starts_with(char::is_whitespace) => {
                Self::Compact { focus: focus.trim().to_owned() }
            }
            _ => Self::Answer,
        }
    }
}

/// What set a turn off.
#[apply(word!)]
pub enum TurnOrigin {
    /// A message, a round of comments or Continue, from any client.
    Person,
    /// The end of one of the chat's jobs.
    Job,
    /// The agent whose subagent this chat is.
    Parent,
    /// A subagent's report.
    Subagent,
    /// A check that failed after the last turn.
    Check,
    Autopilot,
    /// A failed check or a comment on the task's pull request.
    PullRequest,
    /// A host that started, and found an autopilot cut short.
    Recovery,
}

/// A part of a model request, other than a piece of its system prompt.
#[apply(word!)]
pub enum RequestPartKind {
    ToolSchemas,
    Summary,
    Messages,
    Replies,
    ToolResults,
}
