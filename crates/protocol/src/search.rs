use model::{RelPath, SymbolKind, apply, record};

use crate::WorkspaceRef;

#[apply(record!)]
pub struct SearchFiles {
    pub workspace: WorkspaceRef,
    pub query: String,
}

#[apply(record!)]
pub struct FoundFiles {
    /// The matching paths, best first; at most 50.
    pub paths: Vec<RelPath>,
}

#[apply(record!)]
pub struct FoundSymbols {
    /// The matching symbols, best first; at most 50.
    pub symbols: Vec<FoundSymbol>,
    /// Whether every file was read before time ran out. If not, asking again reads on.
    pub complete: bool,
}

#[apply(record!)]
pub struct FoundSymbol {
    pub name: String,
    pub kind: SymbolKind,
    pub path: RelPath,
    pub line: u32,
}

#[apply(record!)]
pub struct Rank {
    pub query: String,
    pub candidates: Vec<Candidate>,
}

#[apply(record!)]
pub struct Candidate {
    pub label: String,
    /// Where it is, such as a file's folder. A match here counts for less.
    pub context: String,
}

#[apply(record!)]
pub struct Ranked {
    /// Its place among the candidates.
    pub index: u32,
    pub score: u32,
    /// `[from, to]` of the label's matching parts, in UTF-16 units.
    pub marks: Vec<(u32, u32)>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct SearchText {
    pub workspace: WorkspaceRef,
    /// Plain text, unless `regex` is set.
    pub query: String,
    pub regex: Option<bool>,
    /// Whether case counts. By default, only if the query has a capital.
    pub match_case: Option<bool>,
    pub whole_words: Option<bool>,
    /// Patterns as in .gitignore, with commas between them. One that starts with `!` leaves out.
    pub files: Option<String>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct FoundText {
    /// The matches, by path and then by line.
    pub matches: Vec<TextMatch>,
    /// Present only if there were more matches than the limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<bool>,
}

#[apply(record!)]
pub struct TextMatch {
    pub path: RelPath,
    /// The line's number, from 1.
    pub line: u32,
    /// The line without its ending. Of a very long line, the part around the match.
    pub text: String,
}

#[apply(record!)]
pub struct AtSearch {
    pub search: u32,
}

#[apply(record!)]
pub struct SearchPage {
    /// The files with matches. Each comes once, in no order.
    pub files: Vec<FileHits>,
    pub done: bool,
    /// The search stopped at the limit.
    pub truncated: bool,
}

#[apply(record!)]
pub struct FileHits {
    pub path: RelPath,
    pub hits: Vec<Hit>,
}

#[apply(record!)]
pub struct Hit {
    pub line: u32,
    pub text: String,
    /// How many UTF-16 units of the line come before `text`.
    pub offset: u32,
    /// `[from, to]` of each match in `text`, in UTF-16 units.
    pub marks: Vec<(u32, u32)>,
}
