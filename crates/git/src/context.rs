//! `.signalbox/context/`: working notes that are reviewed and undone, but never landed.

use std::path::Path;

use model::{CONTEXT_FOLDER, RelPath, Result, SnapshotId};
use walkdir::WalkDir;

use crate::SnapshotStore;

pub(crate) fn files(root: &Path) -> Vec<RelPath> {
    let folder = root.join(CONTEXT_FOLDER);
    // git holds nothing beyond a symlink.
    if folder.ancestors().take(2).any(Path::is_symlink) {
        return Vec::new();
    }
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| !entry.path().join(".git").exists()).flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.filter_map(|file| RelPath::below(root, file.path())).collect()
}

impl SnapshotStore {
    /// What may land of `snapshot`: the context folder is as `base` has it.
    pub fn without_context(&self, snapshot: &SnapshotId, base: &SnapshotId) -> Result<SnapshotId> {
        let notes = self.deltas_below(snapshot, base, &RelPath::parse(CONTEXT_FOLDER)?)?;
        self.graft(snapshot, &notes)
    }
}
