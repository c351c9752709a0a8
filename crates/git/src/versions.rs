//! What a review compares: commits as snapshots, and the versions of single files.

use bstr::ByteSlice;
use model::{CommitId, Error, Millis, RelPath, Result, SnapshotId};

use crate::delta::Version;
use crate::{Checkout, SnapshotStore};

pub struct LoggedCommit {
    pub id: CommitId,
    pub at: Millis,
    pub author: String,
    pub subject: String,
}

impl Checkout {
    /// The latest commits, newest first.
    pub fn latest_commits(&self, most: usize) -> Result<Vec<LoggedCommit>> {
        let call = self.call(&["log", "-z", "--no-show-signature", "--encoding=UTF-8"]);
        let call = call.args(["--format=%H%n%ct%n%an%n%s", &format!("-{most}"), "HEAD", "--"]);
        let commit = |record: &[u8]| {
            let mut fields = record.split_str("\n").map(|field| field.to_str_lossy().into_owned());
            Some(LoggedCommit {
                id: CommitId(fields.next()?),
                at: fields.next()?.parse::<Millis>().ok()?.saturating_mul(1000),
                author: fields.next()?,
                subject: fields.next()?,
            })
        };
        Ok(call.run("list the commits")?.fields().filter_map(commit).collect())
    }

    /// Those of `paths` for which `.gitattributes` says whether a program wrote them.
    pub fn marked_generated(&self, paths: &[&RelPath]) -> Result<Vec<(RelPath, bool)>> {
        let marked = self.attribute("linguist-generated", paths)?.into_iter();
        Ok(marked.map(|(path, value)| (path, value == "set" || value == "true")).collect())
    }

    /// A git attribute's value for each of `paths` that has one.
    pub(crate) fn attribute(
        &self,
        name: &str,
        paths: &[&RelPath],
    ) -> Result<Vec<(RelPath, String)>> {
        let list = bstr::join("\0", paths.iter().map(|path| path.as_bytes()));
        let call = self.call(&["check-attr", "-z", "--stdin", name]);
        let answer = call.input(list).run("read the files' attributes")?;
        let fields: Vec<_> = answer.stdout.split_str("\0").collect();
        let marked = fields.as_chunks().0.iter().filter_map(|[path, _, value]| {
            let path = RelPath::from_bytes(path).ok().filter(|_| *value != b"unspecified")?;
            Some((path, value.to_str_lossy().into_owned()))
        });
        Ok(marked.collect())
    }
}

impl SnapshotStore {
    /// The `files` that stood on one base, as they would be on another. A file for which that cannot
    /// be told stays as it is.
    pub fn carried_over(
        &self,
        files: &SnapshotId,
        [from, to]: [&SnapshotId; 2],
    ) -> Result<SnapshotId> {
        let carried = self.settled_from(&self.merge(from, files, to)?, files)?;
        self.keep(&carried, to).map(|()| carried)
    }

    /// The files before and after a commit. A merge is compared with its first parent.
    pub fn around_commit(&self, checkout: &Checkout, revision: &str) -> Result<[SnapshotId; 2]> {
        let commit = checkout.commit(revision)?.ok_or_else(|| {
            Error::not_found(format!("There is no commit {revision:?}."))
                .hint("Give a hash, a branch or a tag.")
        })?;
        let parent = checkout.commit(&format!("{commit}^"))?;
        Ok([self.tree_of(parent.as_ref())?, self.tree_of(Some(&commit))?])
    }

    /// The files as they were last committed.
    pub fn committed(&self, checkout: &Checkout) -> Result<SnapshotId> {
        self.tree_of(checkout.commit("HEAD")?.as_ref())
    }

    /// For each path, a name that changes with its content or mode, and is empty for no file.
    pub fn versions(&self, snapshot: &SnapshotId, paths: &[&RelPath]) -> Result<Vec<String>> {
        let name = |Version { mode, object }| format!("{mode:o} {object}");
        let versions = self.versions_in(snapshot, paths.iter().copied())?;
        Ok(versions.into_iter().map(|it| it.map(name).unwrap_or_default()).collect())
    }
}
