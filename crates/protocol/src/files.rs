use model::{Hunk, Image, RelPath, SnapshotId, Span, apply, record, tagged};

use crate::WorkspaceRef;

#[apply(record!)]
pub struct AtPath {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
}

#[apply(record!)]
pub struct FileUrl {
    /// A `file:` URL on the host's machine.
    pub url: String,
}

#[apply(record!)]
pub struct FolderEntry {
    pub name: String,
    pub path: RelPath,
    pub folder: bool,
    /// git ignores it.
    pub ignored: bool,
}

#[apply(tagged!)]
pub enum FileContent {
    /// Lines end in `\n`. `version` changes whenever the text does.
    Text {
        text: String,
        version: String,
    },
    Image {
        image: Image,
        bytes: u64,
    },
    Binary {
        bytes: u64,
    },
    TooLarge {
        bytes: u64,
        limit: u64,
    },
    /// A symlink that leads out of the workspace, or nowhere.
    Link {
        target: String,
    },
    Missing,
}

#[apply(record!)]
pub struct Highlighted {
    /// The text that these spans belong to.
    pub version: String,
    pub spans: Vec<Span>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct DiffFile {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    /// Where a renamed file was before.
    pub old_path: Option<RelPath>,
    /// By default, the workspace's base.
    pub from: Option<SnapshotId>,
    /// By default, the files as they are now.
    pub to: Option<SnapshotId>,
}

#[apply(record!)]
pub struct FileDiff {
    pub hunks: Vec<Hunk>,
    /// What the hunks do not show.
    pub notes: Vec<DiffNote>,
}

#[apply(tagged!)]
pub enum DiffNote {
    Binary,
    TooLarge {
        limit: u64,
    },
    /// Octal git modes.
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
}
