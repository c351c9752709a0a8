use model::{Area, ChatId, CommentState, Millis, Node, RelPath, Side, SnapshotId, apply, record};

use crate::{Present, WorkspaceRef};

#[apply(record!)]
#[ts(optional_fields)]
pub struct NewComment {
    pub workspace: WorkspaceRef,
    /// Without one, it is about the change as a whole.
    pub path: Option<RelPath>,
    /// The first line, from 1. Without one, it is about the whole file.
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub text: String,
    /// `old` for lines that were removed.
    pub side: Option<Side>,
    /// The snapshot in which the lines are counted. By default the files as they are now, or for
    /// the old side the base.
    pub snapshot: Option<SnapshotId>,
    /// The part of an image that it is about.
    pub area: Option<Area>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ListComments {
    pub workspace: WorkspaceRef,
    /// The snapshots on screen. By default, a snapshot is taken.
    pub present: Option<Present>,
    /// The diff to place them in. By default, the base against the files as they are now.
    pub from: Option<SnapshotId>,
    pub to: Option<SnapshotId>,
}

#[apply(record!)]
pub struct Comment {
    pub id: u32,
    /// Empty if it is about the change as a whole.
    pub path: RelPath,
    pub side: Side,
    /// 0 if it is about no line.
    pub line: u32,
    pub end_line: u32,
    pub area: Option<Area>,
    /// Whether it has a place in the diff. If not, it is closed or that diff has no place for it,
    /// and the lines are those it was written on.
    pub placed: bool,
    /// Its code has changed or gone. The lines are then those that stand in its place.
    pub outdated: bool,
    /// The code as it was.
    pub quote: Vec<String>,
    pub text: String,
    pub replies: Vec<ShownReply>,
    pub state: CommentState,
    /// The agent's chat that wrote it, if the person did not.
    pub reviewer: Option<ChatId>,
    /// Who wrote it on the pull request, if it comes from there.
    pub forge: Option<model::ForgeRemark>,
    /// The text as Markdown, if it is a reviewer's or the forge's.
    pub blocks: Vec<Node>,
}

#[apply(record!)]
pub struct ShownReply {
    pub by_agent: bool,
    pub text: String,
    pub forge: Option<model::ForgeRemark>,
    /// The text as Markdown, if it is an agent's or the forge's.
    pub blocks: Vec<Node>,
    pub at: Millis,
}

#[apply(record!)]
pub struct AtComment {
    pub workspace: WorkspaceRef,
    pub id: u32,
}

#[apply(record!)]
pub struct WriteComment {
    pub workspace: WorkspaceRef,
    pub id: u32,
    /// The comment or reply. It may be empty, to reopen without a word.
    pub text: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct SendReview {
    pub workspace: WorkspaceRef,
    /// The chat to send them to. By default, the workspace's latest, or a new one.
    pub chat: Option<ChatId>,
    /// A note on the whole change.
    pub note: Option<String>,
    /// The snapshots on screen. By default, the files as they are now.
    pub present: Option<Present>,
}

#[apply(record!)]
pub struct SentReview {
    pub chat: ChatId,
    pub comments: u32,
}

#[apply(record!)]
pub struct PlaceLines {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    pub lines: model::Lines,
    /// The snapshot in which they are counted.
    pub snapshot: SnapshotId,
    pub present: Present,
}
