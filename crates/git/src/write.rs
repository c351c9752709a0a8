//! Writing files into a working tree, and finishing a write that was cut short.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use bstr::ByteSlice;
use model::{Error, FileMove, RelPath, Result};

use crate::delta::{self, Delta, Version};
use crate::runner::Call;
use crate::store::unwritable;
use crate::{Checkout, SnapshotStore, disk};

impl SnapshotStore {
    /// Gives each path its new side, on the disk, and returns those that were written.
    pub(crate) fn write_files(
        &self,
        checkout: &Checkout,
        files: Vec<Delta>,
        ignored: Vec<Delta>,
    ) -> Result<Vec<RelPath>> {
        let _growing = self.growing.read_recursive();
        let is_rules = |delta: &Delta| delta.path.file_name() == b".gitignore";
        let (rules, mut others): (Vec<_>, Vec<_>) = files.iter().cloned().partition(is_rules);
        self.unauthored(checkout, &files, &ignored, || {
            self.write(checkout, &rules)?;
            if !rules.is_empty() {
                spare_ignored(checkout, &mut others)?;
            }
            self.write(checkout, &others)?;
            self.write_raw(&checkout.root, &ignored)
        })?;
        let paths: BTreeSet<_> =
            delta::paths([rules, others, ignored].concat()).into_iter().collect();
        disk::sync(paths.iter().map(|path| path.under(&checkout.root)));
        Ok(paths.into_iter().collect())
    }

    /// Brings the files of a half-made change, or of its half-made reverse, to its second side.
    /// Returns those that someone has edited since, which stay as they are.
    pub(crate) fn repair(&self, checkout: &Checkout, change: &FileMove) -> Result<Vec<RelPath>> {
        let root = &checkout.root;
        let mut deltas = self.deltas(&change.files[0], &change.files[1])?;
        deltas.retain(|delta| !delta.is_submodule());
        let not_old = self.differing(checkout, &deltas, |delta| delta.old)?;
        let not_new = self.differing(checkout, &deltas, |delta| delta.new)?;
        let (mut pending, mut edited) = (Vec::new(), Vec::new());
        for delta in deltas {
            let is_there = disk::is_file(root, &delta.path);
            if delta.new.map_or(!is_there, |_| is_there && !not_new.contains(&delta.path)) {
                continue;
            }
            let is_old = delta.old.is_some() && !not_old.contains(&delta.path);
            if !is_there || is_old || self.is_cut_short(checkout, &delta)? {
                pending.push(delta);
            } else {
                edited.push(delta.path);
            }
        }
        let (going, mut coming): (Vec<_>, Vec<_>) =
            pending.into_iter().partition(|it| it.new.is_none());
        let is_going = |path: &RelPath| going.iter().any(|delta| delta.path == *path);
        coming.retain(|Delta { path, .. }| {
            let there = disk::obstacle(root, path)
                .map_or_else(|| disk::files(root, path), |it| Ok(vec![it]));
            let is_free =
                there.is_ok_and(|it| it.iter().all(|other| other == path || is_going(other)));
            edited.extend((!is_free).then(|| path.clone()));
            is_free
        });

        // Each of these is replaced in one step.
        let mut ignored = self.deltas(&change.ignored[0], &change.ignored[1])?;
        let (found, stuck) = self.read_raw(root, ignored.iter().map(|it| it.path.clone()))?;
        ignored.retain(|delta| {
            let now = found.iter().find(|it| it.path == delta.path).and_then(|it| it.new);
            let is_old = now == delta.old && !stuck.contains(&delta.path);
            edited.extend((!is_old && now != delta.new).then(|| delta.path.clone()));
            is_old
        });
        self.write_files(checkout, [going, coming].concat(), ignored)?;
        Ok(edited)
    }

    /// Whether the file holds only the beginning of one of its versions.
    fn is_cut_short(&self, checkout: &Checkout, delta: &Delta) -> Result<bool> {
        let Ok(bytes) = fs::read(delta.path.under(&checkout.root)) else { return Ok(false) };
        let objects = self.objects()?;
        let versions = delta.old.iter().chain(&delta.new);
        let mut wholes = versions.filter_map(|it| objects.find_blob(it.object).ok());
        // git writes in blocks, and an edit that only drops the last lines seldom ends on one.
        Ok(bytes.len() % 512 == 0 && wholes.any(|whole| whole.content().starts_with(&bytes)))
    }

    /// The paths at which the disk does not have that side of the delta.
    fn differing(
        &self,
        checkout: &Checkout,
        deltas: &[Delta],
        side: fn(&Delta) -> Option<Version>,
    ) -> Result<HashSet<RelPath>> {
        let known: Vec<_> = deltas.iter().filter(|delta| side(delta).is_some()).collect();
        if known.is_empty() {
            return Ok(HashSet::new());
        }
        let modified = self.with_entries(checkout, delta::index_info(known, side), |git| {
            git(&["ls-files", "-z", "--modified"]).run("compare the files with their snapshot")
        })?;
        modified.fields().map(RelPath::from_bytes).collect()
    }

    /// What `deltas` would overwrite that the snapshot does not hold: ignored files, files that
    /// git was told not to look at, and edits made since it was taken.
    pub(crate) fn unsaved(&self, checkout: &Checkout, deltas: &[Delta]) -> Result<Vec<RelPath>> {
        let root = &checkout.root;
        let deltas: Vec<_> = deltas.iter().filter(|it| !it.is_submodule()).cloned().collect();
        let (known, added): (Vec<_>, Vec<_>) = deltas.iter().partition(|it| it.old.is_some());
        let modified = self.differing(checkout, &deltas, |delta| delta.old)?.into_iter();
        let mut found: BTreeSet<_> = modified.filter(|it| disk::exists(&it.under(root))).collect();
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

    fn write(&self, checkout: &Checkout, deltas: &[Delta]) -> Result<()> {
        let root = &checkout.root;
        let (present, absent): (Vec<_>, Vec<_>) = deltas.iter().partition(|it| it.new.is_some());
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
        let written = self.with_entries(checkout, delta::index_info(present, |it| it.new), |git| {
            git(&["checkout-index", "--all", "--force"]).tracked().run("write the files")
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

/// A file that stopped being ignored entered the snapshots without being new. When the rule comes
/// back, the file stays.
fn spare_ignored(checkout: &Checkout, deltas: &mut Vec<Delta>) -> Result<()> {
    let going = deltas.iter().filter(|it| it.new.is_none() && !it.path.is_context());
    let ignored = checkout.ignored(going.map(|it| it.path.clone()).collect())?;
    let ignored: HashSet<_> = ignored.into_iter().collect();
    deltas.retain(|delta| !ignored.contains(&delta.path));
    Ok(())
}
