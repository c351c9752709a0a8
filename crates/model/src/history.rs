//! Undoing work, and putting it away.

use crate::{ChatId, Millis, RelPath, Seq, SnapshotId, apply, record, tagged, word};

/// A change in a workspace's history, which can be taken out of the files and put back.
#[apply(record!)]
pub struct Step {
    pub id: u32,
    pub deed: Deed,
    /// The files without the change, and with it.
    pub before: SnapshotId,
    pub after: SnapshotId,
    pub files: u32,
    /// Files that are in `after` only because they stopped being skipped. An undo leaves them.
    pub spared: Vec<RelPath>,
    pub at: Millis,
    /// Set while the change is out of the files. Steps that were undone together share a number,
    /// and a later undo has a higher one.
    pub undone: Option<u32>,
}

#[apply(tagged!)]
pub enum Deed {
    /// `seq` is the receipt's, and `prompt` the start of the message that led to it.
    Turn { chat: ChatId, seq: Seq, prompt: String },
    /// What a revert took out of a file. It begins undone.
    Revert { path: RelPath, hunk: bool },
    /// Files that were deleted just before their workspace's folder was. It begins undone.
    Vanished,
}

/// How an undo, a redo or a revert ended. Unless it is `applied`, no file has changed.
#[apply(tagged!)]
pub enum Replayed {
    /// `left` stay as they are, since no snapshot holds them.
    Applied {
        paths: Vec<RelPath>,
        left: Vec<RelPath>,
        steps: Vec<u32>,
    },
    /// Later edits touch the same lines, or files that no snapshot holds are in the way.
    Conflicts {
        paths: Vec<RelPath>,
    },
    Empty,
}

/// Something that an archive cannot keep.
#[apply(record!)]
pub struct Loss {
    pub path: RelPath,
    pub reason: LossReason,
    pub bytes: u64,
}

#[apply(word!)]
pub enum LossReason {
    /// git ignores it, and it is past what an archive keeps of such files.
    Ignored,
    /// A submodule with commits of its own, or at another commit than is recorded.
    Submodule,
    Unreadable,
    /// The state of a rebase, a bisect or a series of cherry-picks.
    Unfinished,
}
