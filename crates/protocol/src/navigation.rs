use model::{
    ChatId, CommitId, Diagnostic, Millis, Node, RelPath, Seq, SnapshotId, WorkspaceId, apply,
    record, tagged,
};

use crate::WorkspaceRef;

/// A name in a workspace's code: the one at a line and column, or else the first `name` from that
/// line on, or anywhere.
#[apply(record!)]
#[ts(optional_fields)]
pub struct AtName {
    pub workspace: WorkspaceRef,
    pub path: Option<RelPath>,
    pub line: Option<u32>,
    /// From 1, in UTF-16 units.
    pub column: Option<u32>,
    pub name: Option<String>,
    /// The files to look in. By default, as they are now.
    pub snapshot: Option<SnapshotId>,
    /// Waits for a language server that is still starting, in place of answering by name.
    pub wait: Option<bool>,
}

#[apply(record!)]
pub struct AtFunction {
    #[serde(flatten)]
    pub at: AtName,
    /// The old side of the change. By default, the workspace's base.
    #[ts(optional)]
    pub from: Option<SnapshotId>,
}

#[apply(record!)]
#[derive(Default)]
pub struct Locations {
    /// Empty if there is no name at that place.
    pub name: String,
    /// The best first.
    pub locations: Vec<CodeLocation>,
    /// Whether they only have that name, and may be something else.
    pub by_name: bool,
    /// Whether there may be more.
    pub truncated: bool,
    /// The file in which a language server found it, if that is outside the workspace.
    pub outside: Option<String>,
    /// Why a language server did not answer, if there is one.
    pub server: Option<ServerAbsence>,
}

#[apply(tagged!)]
pub enum ServerAbsence {
    Starting,
    Failed { why: String },
}

#[apply(record!)]
pub struct CodeLocation {
    pub path: RelPath,
    pub line: u32,
    pub column: u32,
    /// Its line, trimmed.
    pub text: String,
    /// The function around it.
    pub within: Option<String>,
    /// For a caller, whether the change has touched it.
    pub is_changed: bool,
}

#[apply(record!)]
#[derive(Default)]
pub struct Hover {
    /// Empty if there is nothing to say.
    pub blocks: Vec<Node>,
    pub by_name: bool,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ListDiagnostics {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    /// The files on screen. There are no diagnostics for any but the present ones.
    pub snapshot: Option<SnapshotId>,
    /// Starts a language server if none is running.
    pub start: Option<bool>,
}

#[apply(record!)]
#[derive(Default)]
pub struct Diagnostics {
    pub diagnostics: Vec<Diagnostic>,
    pub server: Option<ServerAbsence>,
}

#[apply(record!)]
pub struct AtLine {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    pub line: u32,
    /// The files in which the line is counted. By default, as they are now.
    #[ts(optional)]
    pub snapshot: Option<SnapshotId>,
}

/// Where a line comes from.
#[apply(record!)]
#[derive(Default)]
pub struct LineOrigin {
    /// None if it is not committed.
    pub commit: Option<CommitId>,
    pub about_commit: Option<AboutCommit>,
    /// None unless one of its turns wrote the line.
    pub chat: Option<ChatId>,
    pub turn: Option<AboutTurn>,
}

#[apply(record!)]
pub struct AboutCommit {
    pub subject: String,
    pub author: String,
    pub at: Millis,
}

#[apply(record!)]
pub struct AboutTurn {
    pub workspace: WorkspaceId,
    /// The entry of the message that led to it, or else of its receipt.
    pub seq: Seq,
    pub prompt: String,
    pub at: Millis,
}
