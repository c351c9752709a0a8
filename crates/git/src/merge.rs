//! New snapshots made from old ones, with no working tree.

use git2::ObjectType;
use model::{CommitId, RelPath, Result, SnapshotId};

use crate::collisions::merge_in_memory;
use crate::objects::{self, unreadable};
use crate::store::unwritable;
use crate::{Store, delta};

impl Store {
    /// `ours`, with the change from `base` to `theirs` made to it too; or else the paths at which
    /// both changed the same lines. The caller holds `growing`, and keeps the result if it matters.
    pub(crate) fn merge(
        &self,
        base: &SnapshotId,
        ours: &SnapshotId,
        theirs: &SnapshotId,
    ) -> Result<Result<SnapshotId, Vec<RelPath>>> {
        let all = self.objects()?;
        for side in [base, ours, theirs] {
            all.find_tree(objects::oid(side)?).map_err(unreadable)?;
        }
        if ours == base {
            return Ok(Ok(theirs.clone()));
        } else if theirs == base || theirs == ours {
            return Ok(Ok(ours.clone()));
        }
        // Before 2.40, git merges only commits, and finds their base by itself.
        let own = git2::Repository::open_bare(&self.folder).map_err(unreadable)?;
        let commit = |tree: &SnapshotId, parent: &str| {
            let who = "Signalbox <> 1 +0000";
            let text = format!("tree {tree}\n{parent}author {who}\ncommitter {who}\n\nSide\n");
            let written = own.odb().and_then(|odb| odb.write(ObjectType::Commit, text.as_bytes()));
            written.map(|id| CommitId(id.to_string())).map_err(unreadable)
        };
        let parent = format!("parent {}\n", commit(base, "")?);
        let merge = self.writing(self.repository.folder.call(&["merge-tree"]));
        let merge = merge.config("merge.directoryRenames", "false");
        merge_in_memory(merge, &commit(ours, &parent)?, &commit(theirs, &parent)?)
    }

    /// `snapshot`, with what `source` has at these paths.
    pub fn with_paths_from(
        &self,
        snapshot: &SnapshotId,
        source: &SnapshotId,
        paths: &[RelPath],
    ) -> Result<SnapshotId> {
        let mut deltas = self.deltas(snapshot, source)?;
        deltas.retain(|delta| paths.contains(&delta.path));
        self.edited(snapshot, delta::index_info(&deltas, |delta| delta.new))
    }

    /// `snapshot`, with these bytes at `path`.
    pub fn with_file(
        &self,
        snapshot: &SnapshotId,
        path: &RelPath,
        mode: u32,
        bytes: &[u8],
    ) -> Result<SnapshotId> {
        let own = git2::Repository::open_bare(&self.folder).map_err(unreadable)?;
        let object = own.blob(bytes).map_err(unreadable)?;
        let entry = format!("{mode:o} {object}\t");
        self.edited(snapshot, [entry.as_bytes(), path.as_bytes(), b"\0"].concat())
    }

    fn edited(&self, snapshot: &SnapshotId, index_info: Vec<u8>) -> Result<SnapshotId> {
        objects::oid(snapshot)?;
        let _growing = self.growing.read();
        let scratch = tempfile::tempdir_in(&self.folder).map_err(unwritable)?;
        let git = |args: &[&str]| {
            let call = self.writing(self.repository.folder.call(args));
            call.index(&scratch.path().join("index")).config("core.sparseCheckout", "false")
        };
        let action = "work out the reverted files";
        git(&["read-tree", snapshot.as_str()]).run(action)?;
        git(&["update-index", "-z", "--index-info"]).input(index_info).run(action)?;
        let edited = SnapshotId(git(&["write-tree", "--missing-ok"]).run(action)?.text());
        if !self.keeps(&edited) {
            self.keep(&edited, snapshot)?;
        }
        Ok(edited)
    }
}
