//! What a review is made of: changed symbols, and comments on lines.

use crate::{ChatId, Millis, RelPath, SnapshotId, apply, record, word};

#[apply(word!)]
#[derive(Default)]
pub enum Side {
    Old,
    #[default]
    New,
}

/// Lines on one side of a diff, from 1 and with both ends included.
#[apply(record!)]
#[derive(Copy)]
pub struct Lines {
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
}

#[apply(record!)]
pub struct ChangedSymbol {
    pub name: String,
    pub status: SymbolStatus,
    /// The type or module that holds it.
    pub parent: Option<String>,
    /// Where it starts: on the old side if it was removed, else on the new.
    pub line: u32,
}

#[apply(word!)]
pub enum SymbolStatus {
    Added,
    Changed,
    Removed,
}

/// A comment as it is stored. Where its code is now is worked out from `anchor` on each reading.
#[apply(record!)]
pub struct Thread {
    /// Its number, counted from 1 in its workspace and never used twice.
    pub id: u32,
    pub anchor: Anchor,
    pub text: String,
    pub replies: Vec<CommentReply>,
    pub state: CommentState,
    /// The agent's chat that wrote it, if the person did not.
    #[serde(default)]
    pub reviewer: Option<ChatId>,
}

/// The code that a comment was written on.
#[apply(record!)]
pub struct Anchor {
    pub snapshot: SnapshotId,
    pub path: RelPath,
    pub lines: Lines,
    pub quote: Vec<String>,
}

#[apply(record!)]
pub struct CommentReply {
    pub by_agent: bool,
    pub text: String,
    pub at: Millis,
}

#[apply(word!)]
pub enum CommentState {
    /// A reviewer's draft. Writing to it keeps it, as a `draft`; closing it drops it.
    Proposed,
    /// Not sent yet.
    Draft,
    /// Its last reply is the person's, and is not sent yet.
    Reopened,
    Sent,
    /// The agent replied, and left it open.
    Answered,
    /// The agent says that it is dealt with.
    Resolved,
    /// The person is done with it.
    Closed,
    /// A draft that was deleted. It is listed nowhere, and writing to it brings it back.
    Discarded,
}

impl CommentState {
    /// Whether it was ever sent, so that the agent knows of it.
    pub fn was_sent(self) -> bool {
        !matches!(self, Self::Proposed | Self::Draft | Self::Discarded)
    }

    /// Whether it goes with the next send.
    pub fn is_unsent(self) -> bool {
        matches!(self, Self::Draft | Self::Reopened)
    }
}
