//! Foresees conflicts by merging snapshots in memory. Nothing is written outside the store.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use bstr::ByteSlice;
use model::{CommitId, FileChange, RelPath, Result, SnapshotId};

use crate::commits::provisional;
use crate::runner::Call;
use crate::{Checkout, Repository, Store, Survey};

/// A workspace at its latest snapshot.
pub struct Contender {
    pub checkout: Checkout,
    pub survey: Survey,
    /// Without one, whatever the project folder is on.
    pub base: Option<String>,
}

/// Contenders are named by their place in the list.
pub enum Clash {
    Pair {
        first: usize,
        second: usize,
        paths: Vec<RelPath>,
    },
    /// `begun`: the base has been merged in, and these files are still to be resolved.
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
    diffs: HashMap<[SnapshotId; 2], Vec<FileChange>>,
    merges: HashMap<[Tip; 2], Vec<RelPath>>,
}

/// Files, and the commit that they grew from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Tip {
    tree: SnapshotId,
    parent: CommitId,
}

struct Side {
    tip: Tip,
    files: Vec<FileChange>,
}

impl Repository {
    /// The folders, and whether those below them too, in which a file changes when a branch moves.
    pub fn ref_folders(&self) -> [(PathBuf, bool); 3] {
        let common = &self.common_dir;
        [
            (common.clone(), false),
            (common.join("refs/heads"), true),
            (common.join("reftable"), false),
        ]
    }
}

impl Store {
    /// Which of these would conflict with their base, and with others that have the same base.
    pub fn clashes(&self, contenders: &[Contender], last: &mut Forecasts) -> Result<Vec<Clash>> {
        let on = self.repository.folder.branch()?;
        let known = std::mem::take(last);
        let mut between = |from: &SnapshotId, to: &SnapshotId| -> Result<Vec<FileChange>> {
            let key = [from.clone(), to.clone()];
            let files = known.diffs.get(&key).cloned();
            let files = files.map_or_else(|| self.files_between(from, to), Ok)?;
            last.diffs.insert(key, files.clone());
            Ok(files)
        };
        let mut conflicts = |a: &Side, b: &Side| -> Result<Vec<RelPath>> {
            let shared = overlap(&a.files, &b.files);
            if shared.is_empty() {
                return Ok(Vec::new());
            }
            let key = [a.tip.clone(), b.tip.clone()];
            let mut paths =
                known.merges.get(&key).cloned().map_or_else(|| self.conflicts(&key), Ok)?;
            last.merges.insert(key, paths.clone());
            // The rest is between one of them and the base, which the other has merged.
            paths.retain(|path| shared.contains(path));
            Ok(paths)
        };

        let mut clashes = Vec::new();
        let mut tips = HashMap::new();
        let mut sides: Vec<(usize, Option<&str>, Side)> = Vec::new();
        for (contender, Contender { checkout, survey, base }) in contenders.iter().enumerate() {
            let tree = self.committable(survey)?;
            let files = between(&survey.base, &tree)?;
            let Some(fork) = survey.fork.clone().filter(|_| !files.is_empty()) else { continue };
            let base = base.as_deref().or(on.as_deref());
            let branch = base.unwrap_or("HEAD").to_owned();
            let side = Side { tip: Tip { tree, parent: fork.clone() }, files };

            let mut paths = self.unresolved(checkout, survey, &side.files)?;
            let begun = !paths.is_empty();
            if let Entry::Vacant(unknown) = tips.entry(base) {
                unknown.insert(self.repository.base_tip(base)?);
            }
            if let Some(parent) = tips[&base].clone().filter(|tip| !begun && *tip != fork) {
                let tree = self.tree_of(Some(&parent))?;
                let files = between(&survey.base, &tree)?;
                paths = conflicts(&side, &Side { tip: Tip { tree, parent }, files })?;
            }
            if !paths.is_empty() {
                clashes.push(Clash::Base { contender, branch, paths, begun });
            }
            for (first, _, other) in sides.iter().filter(|(_, theirs, _)| *theirs == base) {
                let paths = conflicts(other, &side)?;
                if !paths.is_empty() {
                    clashes.push(Clash::Pair { first: *first, second: contender, paths });
                }
            }
            sides.push((contender, base, side));
        }
        Ok(clashes)
    }

    /// The commits and files that this makes are in no snapshot, so pruning removes them.
    fn conflicts(&self, [a, b]: &[Tip; 2]) -> Result<Vec<RelPath>> {
        let _growing = self.growing.read();
        let call = |args: &[&str]| self.writing(self.repository.folder.call(args));
        let commit = |Tip { tree, parent }: &Tip| {
            let call = call(&["commit-tree", tree.as_str(), "-p", parent.as_str(), "-m", "Side"]);
            let call = provisional(call).env("GIT_AUTHOR_NAME", "Signalbox");
            call.env("GIT_AUTHOR_EMAIL", "").run("look for conflicts").map(|it| CommitId(it.text()))
        };
        Ok(merge_in_memory(call(&["merge-tree"]), &commit(a)?, &commit(b)?)?
            .err()
            .unwrap_or_default())
    }
}

/// The merged tree, or the paths that conflict. `call` is a `merge-tree`.
pub(crate) fn merge_in_memory(
    call: Call,
    ours: &CommitId,
    theirs: &CommitId,
) -> Result<Result<SnapshotId, Vec<RelPath>>> {
    let call = call.args(["--write-tree", "-z", "--name-only", "--no-messages"]);
    let merged = call.args(["--allow-unrelated-histories", ours.as_str(), theirs.as_str()]);
    let merged = merged.attempt()?;
    let mut fields = merged.fields();
    match (merged.code, fields.next()) {
        (Some(0), Some(tree)) => Ok(Ok(SnapshotId(tree.to_str_lossy().into()))),
        (Some(1), Some(_)) => {
            // A file in the way of a folder is set aside under its side's name.
            let asides = [ours, theirs].map(|side| format!("~{side}"));
            let paths = fields.map(|path| {
                let plain = asides.iter().find_map(|aside| path.strip_suffix(aside.as_bytes()));
                RelPath::from_bytes(plain.unwrap_or(path))
            });
            Ok(Err(paths.collect::<Result<BTreeSet<_>>>()?.into_iter().collect()))
        }
        _ => Err(merged.error("merge in memory")),
    }
}

/// Every name of each file that both changed, or that is a folder to the other.
fn overlap<'a>(a: &'a [FileChange], b: &'a [FileChange]) -> BTreeSet<&'a RelPath> {
    let names = |file: &'a FileChange| file.old_path.iter().chain([&file.path]);
    let mut shared = BTreeSet::new();
    for (ours, theirs) in [(a, b), (b, a)] {
        let by_name: BTreeMap<&[u8], &FileChange> = theirs
            .iter()
            .flat_map(|file| names(file).map(move |name| (name.as_bytes(), file)))
            .collect();
        for (file, name) in ours.iter().flat_map(|file| names(file).map(move |it| (file, it))) {
            let name = name.as_bytes();
            for end in name.find_iter("/").chain([name.len()]) {
                if let Some(other) = by_name.get(&name[..end]) {
                    shared.extend(names(file).chain(names(other)));
                }
            }
        }
    }
    shared
}
