//! Undoing work, and putting it away.

use crate::{ChatId, EntryId, Millis, RelPath, Seq, SnapshotId, apply, record, tagged, word};

/// A change in a workspace's history, which can be taken out of the files and put back.
#[apply(record!)]
pub struct Step {
    pub id: u32,
    #[serde(rename = "deed")]
    pub kind: StepKind,
    /// The files without the change, and with it.
    pub before: SnapshotId,
    pub after: SnapshotId,
    pub files: u32,
    /// Files whose earlier state could not be kept. An undo leaves them.
    pub spared: Vec<RelPath>,
    pub at: Millis,
    /// The number of the undo that took the change out of the files, or None while it is in them.
    /// Steps that were undone together share a number, and a later undo has a higher one.
    pub undone: Option<u32>,
    /// Its ignored and large files, without the change and with it.
    #[serde(skip)]
    pub ignored: Option<[SnapshotId; 2]>,
    #[serde(skip)]
    pub by_commands: Vec<RelPath>,
    /// The entry at which a turn, or this part of one, began.
    #[serde(skip)]
    pub since: Option<EntryId>,
    /// The step that this one was split off.
    #[serde(skip)]
    pub part_of: Option<u32>,
}

/// The changes of one author, with everybody else's left out.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Authored {
    /// The snapshots without them and with them.
    pub files: [SnapshotId; 2],
    /// The same for ignored and large files: trees of only those that changed, byte for byte.
    pub ignored: Option<[SnapshotId; 2]>,
    /// How many files differ.
    pub count: u32,
    /// Files that changed while a command ran, so that a save in an editor may be among them.
    pub by_commands: Vec<RelPath>,
    /// Files that an undo must leave, since what they were before is not known.
    pub not_kept: Vec<RelPath>,
    /// The same changes cut at each message that steered their turn, if any did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<TurnPart>,
}

/// What a turn changed between two of the person's messages.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TurnPart {
    /// The message that steered the turn, or None for the part before the first.
    pub since: Option<EntryId>,
    pub change: Authored,
}

impl Authored {
    /// A change that is exactly the difference between two snapshots.
    pub fn between(files: [SnapshotId; 2], count: usize) -> Self {
        let count = count as u32;
        let (by_commands, not_kept, parts) = Default::default();
        Self { files, ignored: None, count, by_commands, not_kept, parts }
    }
}

/// What made a step's change.
#[apply(tagged!)]
#[serde(rename = "Deed")]
pub enum StepKind {
    /// A turn's changes. `seq` is the receipt's, and `prompt` the start of the message that led to
    /// it.
    Turn { chat: ChatId, seq: Seq, prompt: String },
    /// What a revert took out of a file. It begins undone.
    Revert { path: RelPath, hunk: bool },
    /// Files that were deleted just before their workspace's folder was. It begins undone.
    Vanished,
    /// What changed while a job ran on after its turn.
    Job { chat: ChatId, command: String },
    /// A subagent's changes, merged into the files of its parent `chat`.
    Merge { chat: ChatId, title: String },
    /// What a program of the project's rewrote. That of `setup` begins undone.
    Rewrite { by: Rewriter },
    /// The choice of one side of a conflict.
    Resolve { path: RelPath },
    /// Taking back an unfinished merge.
    AbortMerge,
}

/// What rewrote files.
#[apply(word!)]
pub enum Rewriter {
    /// A commit hook, such as a formatter.
    Hook,
    Check,
    /// `setup`, over files that a restore had brought back.
    Setup,
    /// The patch that leads a spec's link to where its code has moved.
    Link,
}

/// How an undo, a redo or a revert ended. Unless it is `applied`, no file has changed.
#[apply(tagged!)]
pub enum Replayed {
    /// The files were written, except for `left`: no snapshot holds those, or they are ignored and
    /// were edited since.
    Applied {
        paths: Vec<RelPath>,
        left: Vec<RelPath>,
        steps: Vec<u32>,
    },
    /// Later edits touch the same lines, or files that no snapshot holds are in the way.
    Conflicts {
        paths: Vec<RelPath>,
        /// The later steps that changed those files. With none, the edits are the person's.
        later_steps: Vec<u32>,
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
