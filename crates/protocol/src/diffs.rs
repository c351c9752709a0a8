use model::{ChangedSymbol, Hunk, Image, Lines, RelPath, SnapshotId, apply, record, tagged};

use crate::WorkspaceRef;

#[apply(record!)]
#[ts(optional_fields)]
pub struct DiffFile {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    /// Where a renamed file was before.
    pub old_path: Option<RelPath>,
    /// The old side. By default, the workspace's base.
    pub from: Option<SnapshotId>,
    /// The new side. By default, the files as they are now.
    pub to: Option<SnapshotId>,
    pub ignore_whitespace: Option<bool>,
    /// Unchanged lines to show, besides those next to a change.
    pub reveal: Option<Vec<Lines>>,
    /// If the whole would be slow, a preview will do.
    pub quick: Option<bool>,
    /// Compares a table, JSON or a notebook as it is read. The lines are then not the file's own.
    pub readable: Option<bool>,
}

#[apply(record!)]
#[derive(Default)]
pub struct FileDiff {
    pub hunks: Vec<Hunk>,
    /// The functions and types that were added, changed or removed.
    pub symbols: Vec<ChangedSymbol>,
    /// What the hunks do not show.
    pub notes: Vec<DiffNote>,
    /// How many lines the new side has.
    pub length: u32,
    /// Only the first lines, without colours or symbols. Ask again without `quick`.
    pub preview: bool,
    pub before: Option<Picture>,
    pub after: Option<Picture>,
}

#[apply(record!)]
pub struct Picture {
    pub image: Image,
    pub bytes: u64,
}

#[apply(tagged!)]
pub enum DiffNote {
    Binary,
    TooLarge {
        limit: u64,
    },
    /// This many changed lines come after the last hunk.
    CutShort {
        lines: u32,
    },
    /// Some lines show only `limit` characters.
    LongLines {
        limit: u32,
    },
    /// This many lines differ in whitespace alone, and pass for unchanged.
    WhitespaceHidden {
        lines: u32,
    },
    /// The file's mode changed. The modes are git's, in octal.
    ModeChanged {
        from: String,
        to: String,
    },
    LineEndingsChanged,
    FinalNewlineChanged {
        present: bool,
    },
    ByteOrderMarkChanged {
        present: bool,
    },
    /// Bytes that are not UTF-8 show as replacement marks.
    NotUtf8,
    /// It is in UTF-16 now and was not, or the other way round.
    EncodingChanged,
    /// It is a symlink, whose target is its one line.
    Link,
}
