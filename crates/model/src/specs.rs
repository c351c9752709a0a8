//! What is said about specs outside the crate that reads them.

use std::fmt;

use crate::{CommitId, RelPath, Result, SnapshotId, apply, record, word};

/// The commit trailer that says a spec is still true.
const CONFIRMED_TRAILER: &str = "Spec-Confirmed";
/// The trailer that limits it to what the person was shown.
const LIMIT_TRAILER: &str = "Spec-Confirmed-For";

#[apply(record!)]
pub struct SpecRef {
    pub id: String,
    pub title: String,
    pub path: RelPath,
}

/// A spec that a change has left behind, or made to hold less.
#[apply(record!)]
pub struct Drift {
    pub id: String,
    pub title: String,
    pub path: RelPath,
    /// The files that changed without it, or that hold what its drifted claims name.
    pub files: Vec<RelPath>,
    pub claims: Vec<DriftedClaim>,
    /// How the change leaves code held by less than before, in a sentence each.
    pub loosened: Vec<String>,
    /// Stands for all of this, as it is now. `spec.confirm` takes it.
    pub mark: String,
}

/// A sentence whose symbol or test has changed.
#[apply(record!)]
pub struct DriftedClaim {
    /// Its line in the spec.
    pub line: u32,
    pub text: String,
    /// What it names, as `PATH#NAME` from the repository's root.
    pub target: String,
    pub file: RelPath,
    /// The first and last line of that now. None if it is gone.
    pub lines: Option<[u32; 2]>,
    /// Its first and last line before a task's change, if it was in the same file.
    pub old_lines: Option<[u32; 2]>,
    /// Where the same code is now, after a rename or a move.
    pub moved_to: Option<String>,
    /// Stands for these words and that code. `spec.confirm` takes it.
    pub mark: String,
}

impl Drift {
    /// What has drifted, in a line each.
    pub fn reasons(&self) -> Vec<String> {
        let claims = self.claims.iter().map(ToString::to_string);
        let files = self.files.iter().filter(|_| self.claims.is_empty());
        let files = files.map(|file| format!("{file} changed without it."));
        claims.chain(self.loosened.iter().cloned()).chain(files).collect()
    }
}

impl fmt::Display for DriftedClaim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Line {} says \"{}\", and {} ", self.line, self.text, self.target)?;
        match (&self.moved_to, self.lines) {
            (Some(now), _) => write!(f, "is now {now}."),
            (None, Some(_)) => f.write_str("changed."),
            (None, None) => f.write_str("is gone."),
        }
    }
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

/// The trees of a repository and of its snapshots, as drift reads them.
pub trait Trees {
    /// A file's content. One that is huge, or a submodule, is a name for it.
    fn file(&self, tree: &SnapshotId, path: &RelPath) -> Result<Option<Vec<u8>>>;
    /// The paths that differ, in order. Without a tree `from`, all of them.
    fn changed(&self, from: Option<&SnapshotId>, to: &SnapshotId) -> Result<Vec<RelPath>>;
}

/// As much of a commit as drift needs.
pub struct PastCommit {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
    pub confirms: Trailers,
    /// The files that it changed. Empty for a merge.
    pub files: Vec<PastFile>,
}

/// A file that a commit changed, with the ids of its content. None where there is no file.
pub struct PastFile {
    pub path: RelPath,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// What a commit message confirms. A line counts wherever it is, since a forge's squash joins messages.
#[derive(Default)]
pub struct Trailers {
    ids: Vec<String>,
    /// By id, the subjects that a confirmation is limited to.
    limits: Vec<(String, Vec<String>)>,
}

impl Trailers {
    pub fn read(message: &str) -> Self {
        let mut trailers = Self::default();
        for (key, value) in message.lines().filter_map(trailer) {
            if key == CONFIRMED_TRAILER {
                trailers.ids.extend(value.split(',').chain([value]).map(|id| id.trim().to_owned()));
            } else if let Some((id, subjects)) = value.rsplit_once('=') {
                let subjects = subjects.split_whitespace().map(str::to_owned).collect();
                trailers.limits.push((id.trim().to_owned(), subjects));
            }
        }
        trailers
    }

    /// The two lines that confirm only these subjects of a spec.
    pub fn lines(id: &str, subjects: &[String]) -> [String; 2] {
        [
            format!("{CONFIRMED_TRAILER}: {id}"),
            format!("{LIMIT_TRAILER}: {id}={}", subjects.join(" ")),
        ]
    }

    /// The lines of a message that confirm specs.
    pub fn lines_of(message: &str) -> Vec<String> {
        message.lines().filter(|line| trailer(line).is_some()).map(str::to_owned).collect()
    }

    /// A message without any such line.
    pub fn strip(message: &str) -> String {
        let kept: String =
            message.split_inclusive('\n').filter(|line| trailer(line).is_none()).collect();
        kept.trim_end().to_owned()
    }

    pub fn ids(&self) -> &[String] {
        &self.ids
    }

    /// The subjects that a spec's confirmation is limited to, if it is.
    pub fn limit(&self, id: &str) -> Option<Vec<&String>> {
        let mut own = self.limits.iter().filter(|(its, _)| its == id).peekable();
        own.peek().is_some().then(|| own.flat_map(|(_, subjects)| subjects).collect())
    }

    pub fn confirms(&self, id: &str, subject: &String) -> bool {
        self.ids.iter().any(|it| it == id) && self.limit(id).is_none_or(|it| it.contains(&subject))
    }
}

fn trailer(line: &str) -> Option<(&'static str, &str)> {
    let (key, value) = line.split_once(':')?;
    let known = [CONFIRMED_TRAILER, LIMIT_TRAILER]
        .into_iter()
        .find(|it| it.eq_ignore_ascii_case(key.trim_end()));
    Some((known?, value.trim()))
}

/// The spec that `[[target]]` names, less any `#heading`.
pub fn mentioned_id(target: &str) -> Option<&str> {
    target.split('#').next().map(str::trim).filter(|id| !id.is_empty())
}
