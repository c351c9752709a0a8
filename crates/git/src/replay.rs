//! Making a change between two snapshots to a working tree as it is now. Undo, redo and revert
//! are all this.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use bstr::ByteSlice;
use git2::{ObjectType, Oid};
use model::{Error, RelPath, Result, SnapshotId};

use crate::delta::{self, Delta, GITLINK, Version};
use crate::runner::Call;
use crate::store::unwritable;
use crate::{Checkout, Store, Survey, disk};

/// What a replay would do. Nothing is written until it is applied.
pub struct Replay {
    /// The files as they are, and then after each change.
    pub stages: Vec<SnapshotId>,
    /// What stays as it is, since no snapshot holds it: skipped files and submodules.
    pub left: Vec<RelPath>,
    deltas: Vec<Delta>,
}

impl Replay {
    pub fn is_empty(&self) -> bool {
        self.deltas.is_empty()
    }
}

impl Store {
    /// Merges each `[from, to]` in turn into the surveyed files, so that other edits survive. The
    /// inner error names the files for which that cannot be done.
    pub fn plan_replay(
        &self,
        checkout: &Checkout,
        survey: &Survey,
        changes: &[[&SnapshotId; 2]],
    ) -> Result<Result<Replay, Vec<RelPath>>> {
        let _growing = self.growing.read();
        let mut target = survey.snapshot.id.clone();
        let mut stages = vec![target.clone()];
        for [from, to] in changes {
            target = match self.merge(from, &target, to)? {
                Ok(merged) => merged,
                Err(conflicts) => return Ok(Err(conflicts)),
            };
            self.keep(&target, &survey.base)?;
            stages.push(target.clone());
        }
        let is_submodule = |it: Option<Version>| it.is_some_and(|it| it.mode == GITLINK);
        let (left, mut deltas): (Vec<_>, Vec<_>) =
            self.deltas(&survey.snapshot.id, &target)?.into_iter().partition(|delta| {
                is_submodule(delta.old)
                    || is_submodule(delta.new)
                    || survey.snapshot.skipped.iter().any(|it| it.covers(&delta.path))
            });
        deltas.retain(|delta| !is_already_there(&checkout.root, delta));
        let blocked = self.unsaved(checkout, &deltas)?;
        if !blocked.is_empty() {
            return Ok(Err(blocked));
        }
        Ok(Ok(Replay { stages, left: left.into_iter().map(|it| it.path).collect(), deltas }))
    }

    /// Writes the files that differ, and returns their paths. The index and HEAD are left alone.
    /// After a failure the files are put back.
    pub fn replay(&self, checkout: &Checkout, replay: Replay) -> Result<Vec<RelPath>> {
        let _growing = self.growing.read();
        let is_rules = |delta: &Delta| delta.path.as_bytes().ends_with(b".gitignore");
        let (rules, mut others): (Vec<_>, Vec<_>) = replay.deltas.into_iter().partition(is_rules);
        let written = self.write(checkout, &rules, |it| it.new).and_then(|()| {
            if !rules.is_empty() {
                spare_ignored(checkout, &mut others)?;
            }
            self.write(checkout, &others, |it| it.new)
        });
        others.extend(rules);
        if let Err(error) = written {
            if let Err(error) = self.write(checkout, &others, |it| it.old) {
                tracing::warn!("could not put every file back: {error}");
            }
            return Err(error);
        }
        let paths: BTreeSet<_> = others.into_iter().map(|delta| delta.path).collect();
        Ok(paths.into_iter().collect())
    }

    /// What `deltas` would overwrite that the snapshot does not hold: ignored files, files that
    /// git was told not to look at, and edits made since it was taken.
    fn unsaved(&self, checkout: &Checkout, deltas: &[Delta]) -> Result<Vec<RelPath>> {
        let root = &checkout.root;
        let (known, added): (Vec<_>, Vec<_>) = deltas.iter().partition(|it| it.old.is_some());
        let mut found = BTreeSet::new();
        if !known.is_empty() {
            let info = delta::index_info(known.iter().copied(), |it| it.old);
            let modified = self.with_entries(checkout, info, |git| {
                git(&["ls-files", "-z", "--modified"]).run("compare the files with their snapshot")
            })?;
            for path in modified.fields().map(RelPath::from_bytes) {
                found.extend(Some(path?).filter(|path| disk::exists(&path.under(root))));
            }
        }
        let held: HashSet<&RelPath> = known.iter().map(|delta| &delta.path).collect();
        // Where case is ignored, the new spelling of a renamed file finds the old one.
        let spellings: HashSet<_> = held.iter().map(|it| it.as_bytes().to_lowercase()).collect();
        for Delta { path, .. } in added {
            let is_held = |other: &RelPath| {
                held.contains(other)
                    || spellings.contains(&other.as_bytes().to_lowercase())
                        && !disk::is_listed(&other.under(root))
            };
            let there = match disk::obstacle(root, path) {
                Some(file) => vec![file],
                None => {
                    disk::files(root, path).map_err(|why| Error::io(format!("read {path}"), why))?
                }
            };
            found.extend(there.into_iter().filter(|other| !is_held(other)));
        }
        Ok(found.into_iter().collect())
    }

    fn write(
        &self,
        checkout: &Checkout,
        deltas: &[Delta],
        side: fn(&Delta) -> Option<Version>,
    ) -> Result<()> {
        let root = &checkout.root;
        let (present, absent): (Vec<_>, Vec<_>) = deltas.iter().partition(|it| side(it).is_some());
        for Delta { path, .. } in absent {
            disk::remove(root, path).map_err(|why| Error::io(format!("remove {path}"), why))?;
        }
        if present.is_empty() {
            return Ok(());
        }
        // git makes each file afresh, which would open a private one to everybody.
        let files = present.iter().map(|delta| delta.path.under(root));
        let modes: Vec<_> =
            files.filter_map(|it| Some((it.symlink_metadata().ok()?, it))).collect();
        let written = self.with_entries(checkout, delta::index_info(present, side), |git| {
            git(&["checkout-index", "--all", "--force"]).run("write the files")
        });
        for (before, file) in modes {
            disk::restore_access(&file, &before);
        }
        written.map(drop)
    }

    /// Runs git on an index that holds only these entries.
    fn with_entries<T>(
        &self,
        checkout: &Checkout,
        index_info: Vec<u8>,
        work: impl FnOnce(&dyn Fn(&[&str]) -> Call) -> Result<T>,
    ) -> Result<T> {
        let scratch = tempfile::tempdir_in(&self.folder).map_err(unwritable)?;
        let git = |args: &[&str]| {
            let call = self.reading(checkout.call(args)).index(&scratch.path().join("index"));
            call.config("core.sparseCheckout", "false").config("core.ignoreStat", "false")
        };
        git(&["update-index", "-z", "--index-info"]).input(index_info).run("list the files")?;
        work(&git)
    }
}

/// A file that became ignored left the snapshots, but not the disk.
fn is_already_there(root: &Path, delta: &Delta) -> bool {
    let file = delta.path.under(root);
    delta.old.is_none()
        && file.is_file()
        && disk::obstacle(root, &delta.path).is_none()
        && Oid::hash_file(ObjectType::Blob, &file).ok() == delta.new.map(|new| new.object)
}

/// A file that stopped being ignored entered the snapshots without being new. When the rule comes
/// back, the file stays.
fn spare_ignored(checkout: &Checkout, deltas: &mut Vec<Delta>) -> Result<()> {
    let going = deltas.iter().filter(|it| it.new.is_none() && !it.path.is_context());
    let ignored = checkout.ignored(going.map(|it| it.path.clone()).collect())?;
    let ignored: HashSet<_> = ignored.into_iter().collect();
    deltas.retain(|delta| !ignored.contains(&delta.path));
    Ok(())
}
