//! What a change holds that a reviewer should not miss.

use crate::{Lines, RelPath, Side, apply, record, word};

#[apply(record!)]
pub struct Flag {
    pub kind: FlagKind,
    pub path: RelPath,
    /// From 1, on `side`. 0 if it is about the whole file.
    pub line: u32,
    pub side: Side,
    /// What it is about: a test, a function, a package, a character or a link's target.
    pub subject: String,
}

#[apply(word!)]
#[derive(PartialOrd, Ord)]
pub enum FlagKind {
    LikelySecret,
    InvisibleCharacters,
    LinkLeadsOut,
    TestRemoved,
    TestSkipped,
    TestWeakened,
    CiChanged,
    HooksChanged,
    InstructionsChanged,
    NewDependency,
    LintSilenced,
    SignatureChanged,
}

/// Lines that were removed in one place and added in another.
#[apply(record!)]
pub struct MovedLines {
    /// The file that they left, by the name that it has in the change.
    pub from_path: RelPath,
    pub from: Lines,
    pub to_path: RelPath,
    pub to: Lines,
}

/// A part of a tour of a change.
#[apply(record!)]
pub struct Chapter {
    pub kind: ChapterKind,
    /// For code, the title of its spec, or else its folder.
    pub title: String,
    pub stops: Vec<ChapterFile>,
}

/// The kinds of chapter, in their order.
#[apply(word!)]
#[derive(PartialOrd, Ord)]
pub enum ChapterKind {
    Code,
    Tests,
    Settings,
    Docs,
    /// Imports, formatting, moved code, renames and generated files.
    Mechanical,
}

#[apply(record!)]
pub struct ChapterFile {
    pub path: RelPath,
    /// Which of the file's hunks are in this chapter, counted from 0. None for all.
    pub hunks: Option<Vec<u32>>,
}
