//! Undoing, redoing and reverting.

use model::{ChatId, RelPath, Replayed, Seq, SnapshotId, apply, record};

use crate::{AtEntry, Forked, WorkspaceRef};

#[apply(record!)]
#[ts(optional_fields)]
pub struct AtSteps {
    pub workspace: WorkspaceRef,
    /// The steps. By default, the latest turn for an undo, and all that the latest undo took for a
    /// redo.
    pub steps: Option<Vec<u32>>,
    /// Files to leave as they are.
    pub keep: Option<Vec<RelPath>>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct PlanUndo {
    pub workspace: WorkspaceRef,
    /// The steps to undo. By default, the latest turn.
    pub steps: Option<Vec<u32>>,
    /// In place of `steps`: a chat's turns from one of the person's messages on.
    pub since: Option<AtEntry>,
}

#[apply(record!)]
pub struct UndoPlan {
    /// The files that changed while a command ran. A save in an editor may be among them.
    pub by_commands: Vec<RelPath>,
}

#[apply(record!)]
pub struct GoBack {
    pub chat: ChatId,
    /// One of the person's messages.
    pub seq: Seq,
    /// Undo the chat's turns from that message on.
    pub files: bool,
    /// Go on in a copy of the chat that ends before that message.
    pub fork: bool,
    /// Files to leave as they are.
    #[ts(optional)]
    pub keep: Option<Vec<RelPath>>,
}

#[apply(record!)]
pub struct WentBack {
    pub files: Replayed,
    /// The copy of the chat. None if it was not asked for, or the files conflict.
    pub forked: Option<Forked>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct Revert {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    /// Where a renamed file was before.
    pub old_path: Option<RelPath>,
    /// What to revert to. By default, the workspace's base.
    pub from: Option<SnapshotId>,
    /// The snapshot whose diff was on show. By default, the files as they are now.
    pub to: Option<SnapshotId>,
    /// Only these lines of that diff. By default, the whole file.
    pub hunk: Option<HunkRange>,
    /// In place of `hunk`: the run of changes at this line of the file.
    pub line: Option<u32>,
}

/// A run of changed lines, counted from 1. A side with no lines starts at the line that follows.
#[apply(record!)]
#[derive(Copy)]
pub struct HunkRange {
    pub old_start: u32,
    pub old_lines: u32,
    pub new_start: u32,
    pub new_lines: u32,
}
