//! Foresees conflicts by merging snapshots in memory. Nothing is written outside the store.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use git2::{MergeFileInput, Oid};
use model::{CommitId, RelPath, Result, SnapshotId, Start};

use crate::base::Base;
use crate::delta::{Delta, Version};
use crate::objects::unreadable;
use crate::{Repository, SnapshotStore, Worktree, WorktreeStatus};

/// A workspace at its latest snapshot.
pub struct Contender {
    pub worktree: Worktree,
    pub status: WorktreeStatus,
}

/// A foreseen conflict. Workspaces are named by their index in the list of contenders.
pub enum PredictedConflict {
    Pair {
        first: usize,
        second: usize,
        paths: Vec<RelPath>,
    },
    /// A conflict with the base. If `begun`, the base has been merged in, and these files are still
    /// to be resolved.
    Base {
        contender: usize,
        branch: String,
        paths: Vec<RelPath>,
        begun: bool,
    },
}

/// The work of the last forecast, so that the next repeats only what changed.
#[derive(Default)]
pub struct Forecasts {
    /// Each task's change, by snapshot, start and the base's tip.
    sides: HashMap<(SnapshotId, SnapshotId, Option<CommitId>), Arc<Side>>,
    /// Each pair's conflicting files, by the two sides' trees, before and after.
    pairs: HashMap<[[SnapshotId; 2]; 2], Vec<RelPath>>,
}

/// A task's change, as it would land now.
struct Side {
    /// What it would go on, and the result. Where it conflicts with that, its start and its files.
    trees: [SnapshotId; 2],
    deltas: BTreeMap<RelPath, Delta>,
    /// The folders that hold its files.
    folders: HashSet<RelPath>,
    /// Its files that a merge driver or attribute decides, which only git can merge.
    special: HashSet<RelPath>,
    base_conflicts: Vec<RelPath>,
    /// Markers that an ended merge left.
    markers: Vec<RelPath>,
}

impl Repository {
    /// The folders, and whether those below them too, in which a file changes when a branch moves.
    pub fn ref_folders(&self) -> [(PathBuf, bool); 3] {
        let common = &self.common_dir;
        [(common.clone(), false), (common.join("refs"), true), (common.join("reftable"), false)]
    }
}

impl SnapshotStore {
    /// Which of these would conflict with their base, and with others that have the same base.
    pub fn clashes(
        &self,
        contenders: &[Contender],
        last: &mut Forecasts,
    ) -> Result<Vec<PredictedConflict>> {
        let mut known = std::mem::take(last);
        let mut bases: HashMap<Option<&str>, Base> = HashMap::new();
        let mut sides: Vec<(usize, Option<String>, Arc<Side>)> = Vec::new();
        let (mut clashes, mut texts) = (Vec::new(), Texts::new(self)?);
        for (contender, Contender { worktree, status }) in contenders.iter().enumerate() {
            let Some(start) = status.start.as_ref().filter(|_| status.landable != status.base)
            else {
                continue;
            };
            let name = worktree.base.as_deref();
            let base = match bases.entry(name) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.repository.base(name)?),
            };
            let key = (status.landable.clone(), status.base.clone(), base.tip.clone());
            let side = match known.sides.get(&key) {
                Some(side) => side.clone(),
                None => Arc::new(self.side(worktree, status, start, base)?),
            };
            last.sides.insert(key, side.clone());

            let unresolved = match status.merging.is_empty() && status.unmerged.is_empty() {
                true => side.markers.clone(),
                false => self
                    .conflicts(&worktree.checkout, status)?
                    .into_iter()
                    .map(|it| it.path)
                    .collect(),
            };
            let begun = !unresolved.is_empty();
            let paths = if begun { unresolved } else { side.base_conflicts.clone() };
            if !paths.is_empty() {
                let branch = base.branch.clone().unwrap_or("HEAD".into());
                clashes.push(PredictedConflict::Base { contender, branch, paths, begun });
            }
            for (first, _, other) in sides.iter().filter(|(_, theirs, _)| *theirs == base.branch) {
                let shared = overlap(other, &side);
                if shared.is_empty() {
                    continue;
                }
                let key = [other.trees.clone(), side.trees.clone()];
                let paths = match known.pairs.remove(&key).or_else(|| last.pairs.get(&key).cloned())
                {
                    Some(paths) => paths,
                    None => self.pair_conflicts([other, &side], &shared, &mut texts)?,
                };
                last.pairs.insert(key, paths.clone());
                if !paths.is_empty() {
                    clashes.push(PredictedConflict::Pair {
                        first: *first,
                        second: contender,
                        paths,
                    });
                }
            }
            sides.push((contender, base.branch.clone(), side));
        }
        Ok(clashes)
    }

    fn side(
        &self,
        worktree: &Worktree,
        status: &WorktreeStatus,
        start: &Start,
        base: &Base,
    ) -> Result<Side> {
        let (mut trees, mut base_conflicts) =
            ([status.base.clone(), status.landable.clone()], Vec::new());
        if let Some(tip) = &base.tip {
            let new_base = self.new_base(start, tip, base)?;
            match self
                .merge_onto(&new_base.start.tree, &status.landable, &new_base.tree)?
                .into_result()
            {
                Ok(merged) => trees = [new_base.tree, merged],
                Err(paths) => base_conflicts = paths,
            }
        }
        let deltas = self.deltas(&trees[0], &trees[1])?;
        let paths: Vec<_> = deltas.iter().map(|delta| &delta.path).collect();
        let special = self.repository.folder.attribute("merge", &paths)?;
        let markers = self.conflicts(&worktree.checkout, status)?.into_iter().map(|it| it.path);
        Ok(Side {
            folders: paths.iter().flat_map(|path| path.folders()).collect(),
            special: special.into_iter().map(|(path, _)| path).collect(),
            deltas: deltas.into_iter().map(|delta| (delta.path.clone(), delta)).collect(),
            markers: markers
                .filter(|_| status.merging.is_empty() && status.unmerged.is_empty())
                .collect(),
            trees,
            base_conflicts,
        })
    }

    /// The files in which two tasks conflict. Edits to the same text files are merged in the
    /// process, with no git started: a hundred tasks make five thousand pairs.
    fn pair_conflicts(
        &self,
        [a, b]: [&Side; 2],
        shared: &BTreeSet<&RelPath>,
        texts: &mut Texts,
    ) -> Result<Vec<RelPath>> {
        let mut conflicts = Vec::new();
        for path in shared {
            let plain = |side: &Side| {
                let delta = side.deltas.get(path).filter(|_| !side.special.contains(path))?;
                Some((delta.old, delta.new.filter(|it| it.mode & 0o170000 == 0o100000)?))
            };
            let Some(((old, ours), (_, theirs))) = plain(a).zip(plain(b)) else {
                return self.merged_pair([a, b]);
            };
            match texts.merges(old, ours, theirs) {
                Ok(true) => {}
                Ok(false) => conflicts.push((*path).clone()),
                Err(_) => return self.merged_pair([a, b]),
            }
        }
        Ok(conflicts)
    }

    /// The conflicts that git finds in a pair. It is for the harder cases: deletions, renames,
    /// folders and merge drivers.
    fn merged_pair(&self, [a, b]: [&Side; 2]) -> Result<Vec<RelPath>> {
        let [base, ours] = &a.trees;
        let theirs = self.graft(base, &b.deltas.values().cloned().collect::<Vec<_>>())?;
        Ok(self.merge_onto(base, ours, &theirs)?.conflicts())
    }
}

/// Each file that both changed, or that is a folder to the other.
fn overlap<'a>(a: &'a Side, b: &'a Side) -> BTreeSet<&'a RelPath> {
    let within = |ours: &'a Side, theirs: &'a Side| {
        ours.deltas
            .keys()
            .filter(|path| theirs.deltas.contains_key(path) || theirs.folders.contains(path))
    };
    within(a, b).chain(within(b, a)).collect()
}

/// The versions of shared files, each read once.
struct Texts {
    objects: git2::Repository,
    read: HashMap<Oid, Arc<[u8]>>,
}

impl Texts {
    fn new(store: &SnapshotStore) -> Result<Self> {
        Ok(Self { objects: store.objects()?, read: HashMap::new() })
    }

    fn text(&mut self, version: Option<Version>) -> Result<Arc<[u8]>> {
        let Some(Version { object, .. }) = version else { return Ok(Arc::default()) };
        if !self.read.contains_key(&object) {
            let blob = self.objects.find_blob(object).map_err(unreadable)?;
            self.read.insert(object, blob.content().into());
        }
        Ok(self.read[&object].clone())
    }

    fn merges(&mut self, old: Option<Version>, ours: Version, theirs: Version) -> Result<bool> {
        let is_old = |side: Version| old.is_some_and(|old| old.object == side.object);
        if ours.object == theirs.object || is_old(ours) || is_old(theirs) {
            return Ok(true);
        }
        let texts = [self.text(old)?, self.text(Some(ours))?, self.text(Some(theirs))?];
        let [old, ours, theirs] = texts.each_ref().map(|text| {
            let mut input = MergeFileInput::new();
            input.content(text);
            input
        });
        Ok(git2::merge_file(&old, &ours, &theirs, None).map_err(unreadable)?.is_automergeable())
    }
}
