//! Telling, without starting git, that a small working tree has not changed.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::SystemTime;

use model::Result;

use crate::stamp::Stamp;
use crate::{Checkout, Repository, SnapshotStore, Worktree, WorktreeStatus, disk};

/// The most entries that are fingerprinted. Past this, git's own threads are as quick.
const MAX_ENTRIES: usize = 5_000;

/// A fingerprint of the refs, which changes whenever a branch moves.
#[derive(Clone, Copy, PartialEq)]
pub struct RefsState(u64);

/// A worktree status, and how to know that it still holds.
pub struct CachedStatus {
    worktree: Worktree,
    refs: RefsState,
    /// What git ignored then, which is not looked at.
    ignored: HashSet<PathBuf>,
    files: Option<u64>,
    pub status: WorktreeStatus,
}

impl Repository {
    pub fn refs_state(&self) -> Result<RefsState> {
        let listed = self.folder.call(&[
            "for-each-ref",
            "--format=%(objectname) %(HEAD) %(refname)",
            "refs/heads",
            "refs/remotes",
        ]);
        let mut hasher = DefaultHasher::new();
        listed.run("list the branches")?.stdout.hash(&mut hasher);
        for name in ["config", "info/exclude", "info/attributes"] {
            Stamp::at(&self.common_dir.join(name)).hash(&mut hasher);
        }
        Ok(RefsState(hasher.finish()))
    }
}

impl SnapshotStore {
    /// As `status`, but `last` serves again if nothing has changed since.
    pub fn status_again(
        &self,
        worktree: &Worktree,
        refs: RefsState,
        last: Option<CachedStatus>,
    ) -> Result<CachedStatus> {
        let checkout = &worktree.checkout;
        let is_same = |last: &CachedStatus| {
            (last.refs, &last.worktree.base, &last.worktree.start)
                == (refs, &worktree.base, &worktree.start)
                && last.files.is_some()
                && last.files == fingerprint(checkout, &last.ignored, SystemTime::now())
                && self.renew(&last.status.snapshot.id)
        };
        if let Some(last) = last.filter(is_same) {
            return Ok(last);
        }
        let began = SystemTime::now();
        let (status, ignored) = self.status_listing(worktree, true)?;
        let notes = checkout.root.join(model::CONTEXT_FOLDER);
        let ignored = ignored.iter().map(|path| path.under(&checkout.root));
        let ignored =
            ignored.filter(|it| !notes.starts_with(it) && !it.starts_with(&notes)).collect();
        let files = fingerprint(checkout, &ignored, began);
        Ok(CachedStatus { worktree: worktree.clone(), refs, ignored, files, status })
    }
}

/// A fingerprint of the working tree. None if there are too many files, or one may have changed
/// since `settled_by`.
fn fingerprint(
    checkout: &Checkout,
    ignored: &HashSet<PathBuf>,
    settled_by: SystemTime,
) -> Option<u64> {
    let own = ["HEAD", "index", "MERGE_HEAD", "logs/HEAD", "reftable/tables.list"];
    let own = own.map(|name| Stamp::at(&checkout.git_dir.join(name)));
    // A submodule's HEAD is in a git directory of its own.
    if own.iter().flatten().any(|it| !it.settled(settled_by)) || crate::submodules::any(checkout) {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    own.hash(&mut hasher);
    let walk = disk::walk(&checkout.root).into_iter();
    let walk = walk.filter_entry(|it| it.file_name() != ".git" && !ignored.contains(it.path()));
    for (count, entry) in walk.enumerate() {
        let stamp = Stamp::of(&entry.ok().filter(|_| count < MAX_ENTRIES)?.metadata().ok()?);
        stamp.settled(settled_by).then_some(stamp)?.hash(&mut hasher);
    }
    Some(hasher.finish())
}
