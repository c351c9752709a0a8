//! Which files a program wrote, so that they can start folded.

use std::collections::HashMap;

use git::{Checkout, SnapshotStore};
use model::{FileChange, Result, SnapshotId};

/// The size of change from which a file is searched for a banner. A smaller one is quicker read
/// than unfolded.
const LARGE_CHANGE: u32 = 100;
const MAX_BYTES: u64 = 2 << 20;

/// Whether each file is generated. `.gitattributes` has the last word, either way.
pub(super) fn generated(
    store: &SnapshotStore,
    checkout: &Checkout,
    snapshot: &SnapshotId,
    files: &[FileChange],
) -> Result<Vec<bool>> {
    let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
    let marked: HashMap<_, _> = checkout.marked_generated(&paths)?.into_iter().collect();
    let bannered = |file: &FileChange| {
        let bytes = store.file(snapshot, &file.path, MAX_BYTES).ok()??.bytes?;
        Some(syntax::has_generated_banner(&bytes))
    };
    let judge = |file: &FileChange| {
        marked.get(&file.path).copied().unwrap_or_else(|| {
            syntax::has_generated_name(&file.path)
                || (file.added + file.removed >= LARGE_CHANGE && bannered(file) == Some(true))
        })
    };
    Ok(files.iter().map(judge).collect())
}
