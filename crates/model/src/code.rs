//! Code as the window paints it. Offsets count UTF-16 units, as JavaScript does.

use crate::{Severity, apply, record, word};

/// A run of one colour, as `[from, to, class]`.
#[apply(record!)]
pub struct Span(pub u32, pub u32, pub TokenClass);

#[apply(word!)]
pub enum TokenClass {
    Attribute,
    Comment,
    Constant,
    Function,
    Keyword,
    Number,
    Operator,
    Property,
    Punctuation,
    String,
    Tag,
    Type,
}

#[apply(record!)]
pub struct Hunk {
    /// Its first line on the old side, counted from 1.
    pub old_start: u32,
    pub new_start: u32,
    pub lines: Vec<DiffLine>,
    /// The function or type in which it starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub within: Option<String>,
}

#[apply(record!)]
pub struct DiffLine {
    pub change: LineChange,
    /// The line, without its ending.
    pub text: String,
    pub spans: Vec<Span>,
    /// `[from, to]` of the words that differ from the line's counterpart.
    pub words: Vec<(u32, u32)>,
    /// Of a line too long to show: how many characters are left out before and after `text`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cut: Option<(u32, u32)>,
}

#[apply(word!)]
pub enum LineChange {
    Same,
    Added,
    Removed,
}

/// What a language server finds wrong with some lines.
#[apply(record!)]
pub struct Diagnostic {
    pub line: u32,
    pub end_line: u32,
    pub severity: Severity,
    pub message: String,
}
