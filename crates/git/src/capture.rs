//! A working tree at one moment, ignored files included, and what differs between two moments.

use std::collections::{BTreeSet, HashMap};

use bstr::ByteSlice;
use model::{RelPath, Result, Snapshot};
use serde::{Deserialize, Serialize};

use crate::delta::{self, Delta, Version};
use crate::ignored::Layer;
use crate::ledger::Changes;
use crate::store::unwritable;
use crate::{Checkout, SnapshotStore, disk};

/// How many paths go on one command line.
const MAX_ARGUMENTS: usize = 40;

/// A working tree at one moment, ignored files included.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Capture {
    pub(crate) snapshot: Snapshot,
    pub(crate) layer: Layer,
}

/// The files that a tool is about to write, by where each is kept.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Writing {
    pub(crate) files: Vec<RelPath>,
    pub(crate) ignored: Vec<RelPath>,
}

impl SnapshotStore {
    pub(crate) fn capture(&self, checkout: &Checkout) -> Result<Capture> {
        self.with_scan(checkout, true, |scan, snapshot_cache| {
            self.keep_scan(&scan, None, snapshot_cache)?;
            Ok(Capture {
                layer: self.layer(checkout, &scan, snapshot_cache)?,
                snapshot: scan.snapshot,
            })
        })
    }

    pub(crate) fn changes_between(
        &self,
        checkout: &Checkout,
        before: &Capture,
        after: &Capture,
    ) -> Result<Changes> {
        let root = &checkout.root;
        let files = self.deltas(&before.snapshot.id, &after.snapshot.id)?;
        let mut not_kept = BTreeSet::new();
        for (path, stamp) in &before.layer.unkept {
            let now = crate::stamp::Stamp::at(&path.under(root));
            // What changes inside a big folder is not known.
            if now.is_none() || stamp.is_some() && *stamp != now {
                not_kept.insert(path.clone());
            }
        }
        let mut ignored = Vec::new();
        for mut delta in self.deltas(&before.layer.tree, &after.layer.tree)? {
            if delta.old.is_none() && before.layer.unkept_at(&delta.path).is_some() {
                not_kept.extend(before.layer.unkept_at(&delta.path));
                continue;
            }
            if delta.new.is_none() && after.layer.unkept_at(&delta.path).is_some() {
                let (found, stuck) = self.read_raw(root, [delta.path.clone()])?;
                not_kept.extend(stuck);
                delta.new = found.first().map_or(delta.old, |it| it.new);
            }
            ignored.extend((delta.old != delta.new).then_some(delta));
        }
        // A file that enters the snapshots from where nothing was kept is not new.
        let in_layer: BTreeSet<_> = ignored.iter().map(|delta| &delta.path).collect();
        for Delta { path, .. } in
            files.iter().filter(|it| it.old.is_none() && !in_layer.contains(&it.path))
        {
            let skipped = before.snapshot.skipped.iter().find(|it| it.covers(path));
            not_kept.extend(before.layer.unkept_at(path).or(skipped.map(|it| it.path.clone())));
        }
        Ok(Changes { files, ignored, not_kept: not_kept.into_iter().collect() })
    }

    pub(crate) fn sort_for_writing(
        &self,
        checkout: &Checkout,
        last: &Capture,
        paths: &[RelPath],
    ) -> Result<Writing> {
        let in_layer = self.versions_in(&last.layer.tree, paths)?;
        let in_snapshot = self.versions_in(&last.snapshot.id, paths)?;
        let (mut writing, mut new) = (Writing::default(), Vec::new());
        for (path, known) in paths.iter().zip(in_layer.into_iter().zip(in_snapshot)) {
            let is_left_out = last.layer.unkept_at(path).is_some()
                || last.snapshot.skipped.iter().any(|it| it.covers(path));
            match known {
                (None, Some(_)) => writing.files.push(path.clone()),
                (None, None) if path.is_context() => writing.files.push(path.clone()),
                (None, None) if !is_left_out => new.push(path.clone()),
                _ => writing.ignored.push(path.clone()),
            }
        }
        let ignored = checkout.ignored(new.clone())?;
        writing.files.extend(new.into_iter().filter(|path| !ignored.contains(path)));
        writing.ignored.extend(ignored);
        Ok(writing)
    }

    /// How these files differ from `last`. It looks at no others.
    pub(crate) fn changes_at(
        &self,
        checkout: &Checkout,
        last: &Capture,
        writing: &Writing,
    ) -> Result<Changes> {
        let (mut ignored, not_kept) = self.read_raw(&checkout.root, writing.ignored.clone())?;
        let olds = self.versions_in(&last.layer.tree, ignored.iter().map(|it| &it.path))?;
        ignored.iter_mut().zip(olds).for_each(|(delta, old)| delta.old = old);
        ignored.retain(|delta| delta.old != delta.new);

        let olds = self.versions_in(&last.snapshot.id, &writing.files)?;
        let (raw, _) = self.read_raw(&checkout.root, writing.files.clone())?;
        let raw: HashMap<_, _> = raw.into_iter().map(|delta| (delta.path, delta.new)).collect();
        let files = writing.files.iter().cloned().zip(olds);
        let mut files: Vec<_> = files
            .filter(|(path, old)| raw.get(path) != Some(old))
            .map(|(path, old)| Delta { path, old, new: None })
            .collect();
        for some in files.chunks_mut(MAX_ARGUMENTS) {
            let staged = self.staged_versions(checkout, some)?;
            some.iter_mut().for_each(|delta| delta.new = staged.get(&delta.path).copied());
        }
        files.retain(|delta| delta.old != delta.new);
        Ok(Changes { files, ignored, not_kept })
    }

    /// What `git add` would make of these files, with their filters and line endings.
    fn staged_versions(
        &self,
        checkout: &Checkout,
        deltas: &[Delta],
    ) -> Result<HashMap<RelPath, Version>> {
        let present: Vec<_> =
            deltas.iter().filter(|it| disk::is_file(&checkout.root, &it.path)).collect();
        if present.is_empty() {
            return Ok(HashMap::new());
        }
        let scratch = tempfile::tempdir_in(&self.folder).map_err(unwritable)?;
        let git = |args: &[&str]| {
            let call = self.writing(checkout.call(args)).index(&scratch.path().join("index"));
            call.config("core.safecrlf", "false").config("core.ignoreStat", "false")
        };
        let mut update = git(&["update-index", "--add"]).config("core.sparseCheckout", "false");
        for Delta { path, old, .. } in &present {
            // git goes by the last version for a file's mode and line endings.
            if let Some(Version { mode, object }) = old {
                update = update.args(["--cacheinfo", &format!("{mode:o}"), &object.to_string()]);
                update = update.arg(path.as_bytes().to_os_str_lossy());
            }
        }
        let paths = present.iter().map(|it| it.path.as_bytes().to_os_str_lossy());
        update.arg("--").args(paths).run("record a file")?;
        let listed = git(&["ls-files", "-z", "--stage"]).run("record a file")?;
        Ok(listed
            .fields()
            .filter_map(delta::index_entry)
            .map(|(path, version, _)| (path, version))
            .collect())
    }

    pub(crate) fn with_changes(
        &self,
        last: &mut Capture,
        files: &[Delta],
        ignored: &[Delta],
    ) -> Result<()> {
        last.snapshot.id = self.graft(&last.snapshot.id, files)?;
        last.layer.tree = self.graft(&last.layer.tree, ignored)?;
        Ok(())
    }

    /// The workspace's files that no snapshot holds: each ignored file or folder, and each skipped.
    pub fn left_out(&self, checkout: &Checkout) -> Result<Vec<RelPath>> {
        let Capture { snapshot, layer } = self.capture(checkout)?;
        let kept = delta::paths(self.deltas(&crate::objects::empty_tree(), &layer.tree)?);
        let skipped = snapshot.skipped.into_iter().map(|it| it.path);
        Ok(kept
            .into_iter()
            .chain(layer.unkept.into_keys())
            .chain(skipped)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect())
    }
}
