use model::{Passage, RelPath, Symbol, TokenClass, apply, record};

use crate::{FileContent, WorkspaceRef};

#[apply(record!)]
pub struct Opening {
    /// The file's start. Its `version` is that of the whole text.
    pub content: FileContent,
    pub cut: bool,
}

#[apply(record!)]
pub struct FileVersion {
    /// The version of the file's text. None unless the file is text.
    pub version: Option<String>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct Highlight {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    /// Colours only the lines around this one, at once, from a parse of those alone.
    pub near: Option<u32>,
}

/// A file's colours. A long file has half a million spans, so they come as plain numbers.
#[apply(record!)]
pub struct Highlighted {
    /// The text that these colours belong to.
    pub version: String,
    pub classes: Vec<TokenClass>,
    /// For each span: the UTF-16 units since the last one, its length, and its place in `classes`.
    pub runs: Vec<u32>,
}

#[apply(record!)]
pub struct Outline {
    pub symbols: Vec<Symbol>,
}

#[apply(record!)]
pub struct Preview {
    pub passages: Vec<Passage>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct OpenEditor {
    pub workspace: WorkspaceRef,
    /// The file to open. The empty path opens the workspace's folder.
    pub path: RelPath,
    pub line: Option<u32>,
    /// The editor's command. By default, that of the first editor found.
    pub command: Option<String>,
}
