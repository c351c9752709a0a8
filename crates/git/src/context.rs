//! `.signalbox/context/`: working notes that are reviewed and undone, but never landed.

use std::path::Path;

use git2::FileMode;
use git2::build::TreeUpdateBuilder;
use model::{CONTEXT_FOLDER, RelPath, Result, SnapshotId};
use walkdir::WalkDir;

use crate::Store;
use crate::objects::{self, unreadable};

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

impl Store {
    /// What may land of `snapshot`: the context folder is as `base` has it.
    pub fn without_context(&self, snapshot: &SnapshotId, base: &SnapshotId) -> Result<SnapshotId> {
        let _growing = self.growing.read();
        let (all, trees) = (self.objects()?, [objects::oid(snapshot)?, objects::oid(base)?]);
        let build = || {
            let (now, before) = (all.find_tree(trees[0])?, all.find_tree(trees[1])?);
            let folder_in = |tree: &git2::Tree| {
                let entry = tree.get_path(Path::new(CONTEXT_FOLDER)).ok()?;
                (entry.kind() == Some(git2::ObjectType::Tree)).then(|| entry.id())
            };
            let mut update = TreeUpdateBuilder::new();
            match (folder_in(&now), folder_in(&before)) {
                (now, before) if now == before => return Ok(trees[0]),
                (_, Some(before)) => update.upsert(CONTEXT_FOLDER, before, FileMode::Tree),
                (_, None) => update.remove(CONTEXT_FOLDER),
            };
            let own = git2::Repository::open_bare(&self.folder)?;
            own.odb()?.add_disk_alternate(&self.project_objects().to_string_lossy())?;
            update.create_updated(&own, &own.find_tree(trees[0])?)
        };
        let landable = SnapshotId(build().map_err(unreadable)?.to_string());
        if landable != *snapshot {
            self.keep(&landable, base)?;
        }
        Ok(landable)
    }
}
