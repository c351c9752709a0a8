use model::{Image, RelPath, apply, record, tagged};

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
pub struct FileBytes {
    pub name: String,
    pub base64: String,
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
    /// A text file. Lines end in `\n`. `version` changes whenever the text does.
    Text {
        text: String,
        version: String,
        /// Some bytes are not UTF-8, and show as replacement marks.
        replaced: bool,
    },
    Image {
        image: Image,
        bytes: u64,
    },
    Pdf {
        base64: String,
    },
    Folder,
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
