//! Reading many files of many trees, with the objects opened once.

use git2::Oid;
use model::{CommitId, RelPath, Result, SnapshotId, Trees};

use crate::delta::{self, GITLINK};
use crate::objects::{self, empty_tree, unreadable};
use crate::{Checkout, Repository, SnapshotStore, trees};

const MAX_FILE_BYTES: usize = 16 << 20;

pub struct Reader<'a> {
    objects: git2::Repository,
    folder: &'a Checkout,
}

impl Repository {
    pub fn reader(&self) -> Result<Reader<'_>> {
        Ok(Reader {
            objects: objects::reader(&[&self.common_dir.join("objects")])?,
            folder: &self.folder,
        })
    }
}

impl SnapshotStore {
    pub fn reader(&self) -> Result<Reader<'_>> {
        Ok(Reader { objects: self.objects()?, folder: &self.repository.folder })
    }
}

impl Reader<'_> {
    pub fn tree_of(&self, commit: &CommitId) -> Result<SnapshotId> {
        let commit = Oid::from_str(commit.as_str()).and_then(|id| self.objects.find_commit(id));
        Ok(SnapshotId(commit.map_err(unreadable)?.tree_id().to_string()))
    }

    /// The paths that differ between two trees, each with the id of its regular file in the second.
    /// Without a first tree, all of the second's.
    pub fn differences(
        &self,
        from: Option<&SnapshotId>,
        to: &SnapshotId,
    ) -> Result<Vec<(RelPath, Option<String>)>> {
        let from = from.cloned().unwrap_or_else(empty_tree);
        let deltas = trees::deltas_in(&self.objects, [&from, to], &RelPath::default())?;
        let is_regular = |it: &delta::Version| it.mode & 0o170000 == 0o100000;
        Ok(deltas.into_iter().map(|it| (it.path, it.new.filter(is_regular).map(blob_id))).collect())
    }

    /// A file's content by its id, unless it is over `limit` bytes or has not been fetched.
    pub fn blob_at_hand(&self, id: &str, limit: usize) -> Option<Vec<u8>> {
        let (odb, object) = (self.objects.odb().ok()?, Oid::from_str(id).ok()?);
        odb.read_header(object).ok().filter(|(size, _)| *size <= limit)?;
        Some(odb.read(object).ok()?.data().into())
    }

    /// A file's content by its id. For a huge one or a submodule, that id after a zero byte.
    pub fn blob(&self, id: &str) -> Result<Option<Vec<u8>>> {
        let named = || Ok(Some(format!("\0{}", id.trim_start_matches('@')).into()));
        let Ok(object) = Oid::from_str(id) else { return named() };
        let odb = self.objects.odb().map_err(unreadable)?;
        match odb.read_header(object) {
            Ok((size, _)) if size > MAX_FILE_BYTES => named(),
            Ok(_) => Ok(Some(odb.read(object).map_err(unreadable)?.data().into())),
            // A partial clone fetches a file when git first asks for it.
            Err(_) => {
                Ok(Some(self.folder.call(&["cat-file", "blob", id]).run("read a file")?.stdout))
            }
        }
    }
}

/// The id that `Reader::blob` takes. A submodule's is marked, since its commit is elsewhere.
pub(crate) fn blob_id(version: delta::Version) -> String {
    format!("{}{}", if version.mode == GITLINK { "@" } else { "" }, version.object)
}

impl Trees for Reader<'_> {
    fn file(&self, tree: &SnapshotId, path: &RelPath) -> Result<Option<Vec<u8>>> {
        let found = trees::entry(&self.objects, objects::oid(tree)?, path)?;
        found.filter(|it| !trees::is_folder(it)).map_or(Ok(None), |it| self.blob(&blob_id(it)))
    }

    fn changed(&self, from: Option<&SnapshotId>, to: &SnapshotId) -> Result<Vec<RelPath>> {
        let from = from.cloned().unwrap_or_else(empty_tree);
        trees::deltas_in(&self.objects, [&from, to], &RelPath::default()).map(delta::paths)
    }
}
