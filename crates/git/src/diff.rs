//! Which files differ between two snapshots.

use bstr::ByteSlice;
use model::{Error, FileChange, FileStatus, RelPath, Result, SnapshotId};

use crate::SnapshotStore;
use crate::objects::{self, unreadable};

const MAX_CACHED_DIFFS: usize = 16;

impl SnapshotStore {
    /// The files that differ between two snapshots, in path order, with renames found and lines
    /// counted.
    pub fn files_between(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<FileChange>> {
        let trees = [objects::oid(from)?, objects::oid(to)?];
        if from == to {
            return Ok(Vec::new());
        }
        if let Some((_, files)) = self.recent_diffs.lock().iter().find(|(key, _)| *key == trees) {
            return Ok(files.clone());
        }
        let objects = self.objects()?;
        for tree in trees {
            objects.find_tree(tree).map_err(unreadable)?;
        }
        let diff =
            ["diff-tree", "-r", "-z", "-M", "--raw", "--numstat", "--ignore-submodules=none"];
        let call = self.repository.folder.call(&diff).args([from.as_str(), to.as_str()]);
        let output = self.reading(call).run("compare two snapshots")?;
        let mut files = parse(output.fields())
            .ok_or_else(|| Error::internal("git's list of changes has an unknown form"))?;
        files.sort_by(|a, b| a.path.cmp(&b.path));

        let mut recent = self.recent_diffs.lock();
        recent.truncate(MAX_CACHED_DIFFS - 1);
        recent.push_front((trees, files.clone()));
        Ok(files)
    }

    /// The paths that differ between two snapshots. A renamed file is given by its new path.
    pub fn paths_between(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<RelPath>> {
        Ok(self.files_between(from, to)?.into_iter().map(|file| file.path).collect())
    }

    /// The paths touched between two snapshots. A renamed file is given by both of its paths. It
    /// starts no git.
    pub fn touched_between(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<RelPath>> {
        self.deltas(from, to).map(crate::delta::paths)
    }
}

/// Parses git's diff output. Every file's raw record comes first, then every file's counts in the
/// same order.
fn parse<'a>(fields: impl Iterator<Item = &'a [u8]>) -> Option<Vec<FileChange>> {
    let mut fields = fields.peekable();
    let mut files = Vec::new();
    while let Some(record) = fields.next_if(|field| field.starts_with(b":")) {
        let status = match record.rsplit_str(" ").next()?.first()? {
            b'A' => FileStatus::Added,
            b'D' => FileStatus::Deleted,
            b'R' => FileStatus::Renamed,
            _ => FileStatus::Modified,
        };
        let mut path = || RelPath::from_bytes(fields.next()?).ok();
        let old_path = if status == FileStatus::Renamed { Some(path()?) } else { None };
        let path = path()?;
        files.push(FileChange { path, status, added: 0, removed: 0, old_path, binary: false });
    }
    for file in &mut files {
        let mut counts = fields.next()?.split_str("\t").map(|n| n.to_str().ok()?.parse().ok());
        match counts.next()?.zip(counts.next()?) {
            Some(counts) => (file.added, file.removed) = counts,
            None => file.binary = true,
        }
        if file.old_path.is_some() {
            fields.nth(1)?;
        }
    }
    Some(files)
}
