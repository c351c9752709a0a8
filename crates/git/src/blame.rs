//! The commit that a line comes from.

use bstr::ByteSlice;
use model::{CommitId, Millis, RelPath, Result};

use crate::commits::PROVISIONAL;
use crate::{Checkout, LoggedCommit, SnapshotStore};

/// A line in the commit that brought it.
pub struct Blamed {
    pub commit: LoggedCommit,
    pub path: RelPath,
    pub line: u32,
    /// Whether that commit only holds uncommitted work still.
    pub is_provisional: bool,
}

impl Checkout {
    /// Follows a line of a commit's file back, through renames. None if it has no such line.
    pub fn blame(&self, commit: &CommitId, path: &RelPath, line: u32) -> Result<Option<Blamed>> {
        let blame = [
            "blame",
            "--porcelain",
            "--no-textconv",
            "--encoding=UTF-8",
            "-L",
            &format!("{line},{line}"),
        ];
        let call =
            self.call(&blame).config("core.quotePath", "false").config("blame.ignoreRevsFile", "");
        let blamed =
            call.args([commit.as_str(), "--"]).arg(path.as_bytes().to_os_str_lossy()).attempt()?;
        let text = blamed.text();
        let field =
            |name: &str| text.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix(' '));
        let read = || {
            let mut first = text.split(' ');
            let (id, line) = (CommitId(first.next()?.to_owned()), first.next()?.parse().ok()?);
            let at = field("committer-time")?.parse::<Millis>().ok()?.saturating_mul(1000);
            Some(Blamed {
                commit: LoggedCommit {
                    id,
                    at,
                    author: field("author")?.to_owned(),
                    subject: field("summary")?.to_owned(),
                },
                path: field("filename")
                    .filter(|it| !it.starts_with('"'))
                    .and_then(|it| RelPath::parse(it).ok())
                    .unwrap_or(path.clone()),
                line,
                is_provisional: field("committer-mail")?.contains(PROVISIONAL),
            })
        };
        Ok(read())
    }
}

impl SnapshotStore {
    /// Whether `commit` came with `tip`, and is not in what that stood on.
    pub fn came_with(&self, commit: &CommitId, [under, tip]: [&CommitId; 2]) -> Result<bool> {
        Ok(self.holds([tip], commit)? && !self.holds([under], commit)?)
    }
}
