//! What a review compares: commits as snapshots, and the versions of single files.

use bstr::ByteSlice;
use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Tree};
use model::{CommitId, Error, Millis, RelPath, Result, SnapshotId};

use crate::objects::{self, unreadable};
use crate::{Checkout, Store};

pub struct LoggedCommit {
    pub id: CommitId,
    pub at: Millis,
    pub author: String,
    pub subject: String,
}

impl Checkout {
    /// Newest first.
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
        let list = bstr::join("\0", paths.iter().map(|path| path.as_bytes()));
        let call = self.call(&["check-attr", "-z", "--stdin", "linguist-generated"]);
        let answer = call.input(list).run("read the files' attributes")?;
        let fields: Vec<_> = answer.stdout.split_str("\0").collect();
        let marked = fields.as_chunks().0.iter().filter_map(|[path, _, value]| {
            let path = RelPath::from_bytes(path).ok().filter(|_| *value != b"unspecified")?;
            Some((path, matches!(*value, b"set" | b"true")))
        });
        Ok(marked.collect())
    }
}

impl Store {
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
        let objects = self.objects()?;
        let tree = objects.find_tree(objects::oid(snapshot)?).map_err(unreadable)?;
        let name = |(object, mode): (Oid, FileMode)| format!("{:o} {object}", u32::from(mode));
        Ok(paths
            .iter()
            .map(|path| entry(&objects, &tree, path).map(name).unwrap_or_default())
            .collect())
    }

    /// Keeps and returns `snapshot` with `paths` as `source` has them.
    pub fn with_versions(
        &self,
        snapshot: &SnapshotId,
        base: &SnapshotId,
        source: &SnapshotId,
        paths: &[RelPath],
    ) -> Result<SnapshotId> {
        let _growing = self.growing.read();
        let (mut tree, source) = (objects::oid(snapshot)?, objects::oid(source)?);
        let mut graft = || {
            let own = git2::Repository::open_bare(&self.folder)?;
            own.odb()?.add_disk_alternate(&self.project_objects().to_string_lossy())?;
            let source = own.find_tree(source)?;
            for path in paths {
                let (now, mut update) = (own.find_tree(tree)?, TreeUpdateBuilder::new());
                match (entry(&own, &source, path), entry(&own, &now, path)) {
                    (Some((object, mode)), _) => update.upsert(path.as_bytes(), object, mode),
                    (None, Some(_)) => update.remove(path.as_bytes()),
                    (None, None) => continue,
                };
                // A file and a folder of one name cannot both be there. The path then stays as it
                // was, and so goes on showing as changed.
                tree = update.create_updated(&own, &now).unwrap_or(tree);
            }
            Ok(SnapshotId(tree.to_string()))
        };
        let grafted = graft().map_err(unreadable)?;
        self.keep(&grafted, base)?;
        Ok(grafted)
    }
}

fn entry(objects: &git2::Repository, root: &Tree, path: &RelPath) -> Option<(Oid, FileMode)> {
    let mut names = path.as_bytes().split_str("/");
    let mut found = root.get_name_bytes(names.next()?)?.to_owned();
    for name in names {
        let folder = objects.find_tree(found.id()).ok()?;
        found = folder.get_name_bytes(name)?.to_owned();
    }
    let modes = [FileMode::Blob, FileMode::BlobExecutable, FileMode::Link, FileMode::Commit];
    Some((found.id(), modes.into_iter().find(|mode| i32::from(*mode) == found.filemode())?))
}
