//! What is said about specs outside the crate that reads them.

use std::fmt;

use crate::{CommitId, RelPath, apply, record, word};

/// The commit trailer that says a spec is still true.
pub const CONFIRMED_TRAILER: &str = "Spec-Confirmed";

#[apply(record!)]
pub struct SpecRef {
    pub id: String,
    pub title: String,
    pub path: RelPath,
}

/// A spec whose files changed without it.
#[apply(record!)]
pub struct Drift {
    pub id: String,
    pub title: String,
    pub path: RelPath,
    pub files: Vec<RelPath>,
}

impl From<Drift> for SpecRef {
    fn from(Drift { id, title, path, .. }: Drift) -> Self {
        Self { id, title, path }
    }
}

#[apply(record!)]
pub struct SpecProblem {
    pub severity: Severity,
    pub path: RelPath,
    /// The line, counted from 1.
    pub line: u32,
    /// What is wrong, and the fix.
    pub message: String,
}

#[apply(word!)]
#[derive(PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// As a compiler would say it.
impl fmt::Display for SpecProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}: {}", self.path, self.line, self.severity, self.message)
    }
}

/// How one spec names another.
#[apply(word!)]
pub enum Relation {
    Parent,
    DependsOn,
    References,
    Implements,
    /// `[[id]]` in the body.
    Mentions,
}

#[apply(record!)]
#[derive(Default)]
pub struct TurnSpecs {
    /// The specs that the turn made, edited or deleted.
    pub touched: Vec<SpecRef>,
    /// The specs that were left behind by files that the turn changed.
    pub drifted: Vec<SpecRef>,
}

/// As much of a commit as drift needs.
pub struct PastCommit {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
    /// The values of its `Spec-Confirmed` trailers.
    pub confirms: Vec<String>,
    /// The files that it changed. Empty for a merge.
    pub files: Vec<RelPath>,
}

/// The spec that `[[target]]` names, less any `#heading`.
pub fn mentioned_id(target: &str) -> Option<&str> {
    target.split('#').next().map(str::trim).filter(|id| !id.is_empty())
}
