//! What a review is made of: changed symbols, comments and a verdict.

use crate::{ChatId, ForgeRemark, Millis, RelPath, SnapshotId, apply, record, word};

#[apply(word!)]
#[derive(Default)]
pub enum Side {
    Old,
    #[default]
    New,
}

/// Lines on one side of a diff, from 1 and with both ends included.
#[apply(record!)]
#[derive(Copy, Default)]
pub struct Lines {
    pub side: Side,
    pub line: u32,
    pub end_line: u32,
}

#[apply(record!)]
pub struct ChangedSymbol {
    pub name: String,
    pub status: SymbolStatus,
    /// Whether it is one that other code calls.
    pub is_function: bool,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
    pub text: String,
    pub replies: Vec<CommentReply>,
    pub state: CommentState,
    /// The agent's chat that wrote it, if the person did not.
    #[serde(default)]
    pub reviewer: Option<ChatId>,
    /// The pull request's thread that it mirrors. The id is the thread's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forge: Option<ForgeRemark>,
    /// Whether the forge last had that thread as resolved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_resolved_on_forge: bool,
}

impl Thread {
    pub fn new(id: u32, anchor: Anchor, text: String, state: CommentState) -> Self {
        let (area, replies, reviewer, forge, is_resolved_on_forge) = Default::default();
        Self { id, anchor, area, text, replies, state, reviewer, forge, is_resolved_on_forge }
    }

    /// Who said the last thing in it on the pull request.
    pub fn last_on_forge(&self) -> Option<&ForgeRemark> {
        self.replies.iter().rev().find_map(|reply| reply.forge.as_ref()).or(self.forge.as_ref())
    }

    /// Whether it is a reviewer's finding that is neither dealt with nor dropped.
    pub fn is_open_finding(&self) -> bool {
        use CommentState::{Closed, Discarded, Resolved};
        self.reviewer.is_some() && !matches!(self.state, Resolved | Closed | Discarded)
    }
}

/// A part of an image, in its pixels from the top left.
#[apply(record!)]
#[derive(Copy)]
pub struct Area {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// An open finding, in brief.
#[apply(record!)]
pub struct OpenFinding {
    /// The number of its comment.
    pub id: u32,
    /// Empty if it is about the change as a whole.
    pub path: RelPath,
    /// The line that it was written on, or 0 if it has none.
    pub line: u32,
    pub text: String,
}

impl From<Thread> for OpenFinding {
    fn from(Thread { id, anchor, text, .. }: Thread) -> Self {
        Self { id, path: anchor.path, line: anchor.lines.line, text }
    }
}

/// What a reviewer decided about one snapshot.
#[apply(record!)]
pub struct Verdict {
    pub passes: bool,
    pub summary: String,
}

/// Where a comment is, in words: `path:3-5`, the path alone, or the whole change.
pub fn place_name(path: &RelPath, line: u32, end_line: u32) -> String {
    match line {
        _ if path.as_bytes().is_empty() => "the whole change".to_owned(),
        0 => path.to_string(),
        _ if line == end_line => format!("{path}:{line}"),
        _ => format!("{path}:{line}-{end_line}"),
    }
}

/// The code that a comment was written on. One on a whole file has line 0, and one on the whole
/// change an empty path too.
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
    /// Its place on the pull request, if it was written there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forge: Option<ForgeRemark>,
}

#[apply(word!)]
pub enum CommentState {
    /// A reviewer's draft. Writing to it keeps it, as a `draft`; closing it drops it.
    Proposed,
    /// Not sent yet.
    Draft,
    /// Its last reply is the person's, and is not sent yet.
    Reopened,
    /// It is on the pull request, and the agent has not been sent its latest remark.
    Posted,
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
    /// Whether it was ever sent, so that the agent or the forge knows of it.
    pub fn was_sent(self) -> bool {
        !matches!(self, Self::Proposed | Self::Draft | Self::Discarded)
    }

    /// Whether it goes with the next send.
    pub fn is_unsent(self) -> bool {
        matches!(self, Self::Draft | Self::Reopened)
    }
}

/// A stretch of a file that at least one attempt has changed.
#[apply(record!)]
pub struct Region {
    /// Where it starts in the base's file, from 1.
    pub line: u32,
    /// What the attempts have there, the most common first. With one, they all agree.
    pub variants: Vec<Variant>,
}

/// What some attempts have in a region.
#[apply(record!)]
pub struct Variant {
    /// Their numbers.
    pub attempts: Vec<u32>,
    /// Whether they leave it as the base has it.
    pub unchanged: bool,
    /// The first of its lines.
    pub lines: Vec<String>,
    /// How many lines follow those.
    pub more: u32,
}
