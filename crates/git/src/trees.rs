//! Comparing and editing trees without starting git. The cost follows what differs.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use git2::{ObjectType, Odb, Oid};
use model::{RelPath, Result, SnapshotId};

use crate::SnapshotStore;
use crate::delta::{Delta, Version};
use crate::objects::{self, unreadable};

const FOLDER: u32 = 0o040000;

type Entries = BTreeMap<Vec<u8>, Version>;
type Edit<'a> = (&'a [u8], Option<Version>);

impl SnapshotStore {
    /// The differences between two snapshots, in path order.
    pub(crate) fn deltas(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<Delta>> {
        self.deltas_below(from, to, &RelPath::default())
    }

    pub(crate) fn deltas_below(
        &self,
        from: &SnapshotId,
        to: &SnapshotId,
        folder: &RelPath,
    ) -> Result<Vec<Delta>> {
        if from == to { Ok(Vec::new()) } else { deltas_in(&self.objects()?, [from, to], folder) }
    }

    /// What `snapshot` has at each path. A folder counts as no file.
    pub(crate) fn versions_in<'a>(
        &self,
        snapshot: &SnapshotId,
        paths: impl IntoIterator<Item = &'a RelPath>,
    ) -> Result<Vec<Option<Version>>> {
        let (all, tree) = (self.objects()?, objects::oid(snapshot)?);
        let version = |path| Ok(entry(&all, tree, path)?.filter(|it| !is_folder(it)));
        paths.into_iter().map(version).collect()
    }

    /// Whether `snapshot` has a file or a folder there.
    pub fn has_path(&self, snapshot: &SnapshotId, path: &RelPath) -> Result<bool> {
        Ok(entry(&self.objects()?, objects::oid(snapshot)?, path)?.is_some())
    }

    /// Keeps and returns `snapshot` with the new side of each delta. A file replaces a folder of
    /// its name, and the other way round.
    pub(crate) fn graft(&self, snapshot: &SnapshotId, deltas: &[Delta]) -> Result<SnapshotId> {
        if deltas.is_empty() {
            return Ok(snapshot.clone());
        }
        let _growing = self.growing.read_recursive();
        let (all, own) = (self.objects()?, self.own()?);
        let written = own.odb().map_err(unreadable)?;
        let edits = deltas.iter().map(|delta| (delta.path.as_bytes(), delta.new)).collect();
        let tree = edit(&all, &written, Some(objects::oid(snapshot)?), edits)?;
        let grafted = tree.map_or_else(objects::empty_tree, |it| SnapshotId(it.to_string()));
        self.keep(&grafted, snapshot)?;
        Ok(grafted)
    }

    /// `snapshot`, with what `source` has at these paths and below them.
    pub fn with_paths_from(
        &self,
        snapshot: &SnapshotId,
        source: &SnapshotId,
        paths: &[RelPath],
    ) -> Result<SnapshotId> {
        if paths.is_empty() {
            return Ok(snapshot.clone());
        }
        let paths = paths.iter().collect();
        let mut deltas = self.deltas(snapshot, source)?;
        deltas.retain(|delta| delta.path.is_within(&paths));
        self.graft(snapshot, &deltas)
    }

    /// `snapshot`, with the files that `source` has at exactly these paths; or else the other
    /// files that would have to go to make room for them.
    pub fn with_files_from(
        &self,
        snapshot: &SnapshotId,
        source: &SnapshotId,
        paths: &[RelPath],
    ) -> Result<Result<SnapshotId, Vec<RelPath>>> {
        let mut deltas = self.deltas(snapshot, source)?;
        deltas.retain(|delta| paths.contains(&delta.path));
        let grafted = self.graft(snapshot, &deltas)?;
        let mut displaced = crate::delta::paths(self.deltas(snapshot, &grafted)?);
        displaced.retain(|path| !paths.contains(path));
        Ok(if displaced.is_empty() { Ok(grafted) } else { Err(displaced) })
    }

    /// `snapshot`, with these bytes at `path`.
    pub fn with_file(
        &self,
        snapshot: &SnapshotId,
        path: &RelPath,
        mode: u32,
        bytes: &[u8],
    ) -> Result<SnapshotId> {
        let _growing = self.growing.read_recursive();
        let new = Some(Version { mode, object: self.own()?.blob(bytes).map_err(unreadable)? });
        self.graft(snapshot, &[Delta { path: path.clone(), old: None, new }])
    }
}

pub(crate) fn deltas_in(
    all: &git2::Repository,
    [from, to]: [&SnapshotId; 2],
    folder: &RelPath,
) -> Result<Vec<Delta>> {
    let side = |tree| Ok(entry(all, objects::oid(tree)?, folder)?.filter(is_folder));
    let mut found = Vec::new();
    compare(all, folder.as_bytes(), [side(from)?, side(to)?], &mut found)?;
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

pub(crate) fn is_folder(version: &Version) -> bool {
    version.mode == FOLDER
}

fn version_of(entry: &git2::TreeEntry) -> Version {
    Version { mode: entry.filemode().unsigned_abs(), object: entry.id() }
}

pub(crate) fn entry(all: &git2::Repository, root: Oid, path: &RelPath) -> Result<Option<Version>> {
    let mut found = Version { mode: FOLDER, object: root };
    for name in path.as_bytes().split_str("/").filter(|name| !name.is_empty()) {
        if !is_folder(&found) {
            return Ok(None);
        }
        let folder = all.find_tree(found.object).map_err(unreadable)?;
        let Some(next) = folder.get_name_bytes(name) else { return Ok(None) };
        found = version_of(&next);
    }
    Ok(Some(found))
}

fn entries(all: &git2::Repository, folder: Option<Oid>) -> Result<Entries> {
    let Some(folder) = folder else { return Ok(Entries::new()) };
    let tree = all.find_tree(folder).map_err(unreadable)?;
    Ok(tree.iter().map(|entry| (entry.name_bytes().to_vec(), version_of(&entry))).collect())
}

fn compare(
    all: &git2::Repository,
    path: &[u8],
    sides: [Option<Version>; 2],
    found: &mut Vec<Delta>,
) -> Result<()> {
    let [old, new] = sides.map(|side| side.filter(|it| !is_folder(it)));
    if old != new {
        found.push(Delta { path: RelPath::from_bytes(path)?, old, new });
    }
    let [old, new] = sides.map(|side| side.filter(is_folder).map(|it| it.object));
    if old == new {
        return Ok(());
    }
    let (old, new) = (entries(all, old)?, entries(all, new)?);
    for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
        let sides = [old.get(name).copied(), new.get(name).copied()];
        if sides[0] != sides[1] {
            let below = if path.is_empty() { name.clone() } else { [path, b"/", name].concat() };
            compare(all, &below, sides, found)?;
        }
    }
    Ok(())
}

/// Applies edits to a tree. None for a folder that is left empty.
fn edit(
    all: &git2::Repository,
    written: &Odb,
    folder: Option<Oid>,
    edits: Vec<Edit>,
) -> Result<Option<Oid>> {
    let mut entries = entries(all, folder)?;
    let mut below: BTreeMap<&[u8], Vec<Edit>> = BTreeMap::new();
    for (path, version) in edits {
        match (path.split_once_str("/"), version) {
            (Some((name, rest)), _) => below.entry(name).or_default().push((rest, version)),
            (None, Some(version)) => drop(entries.insert(path.to_vec(), version)),
            (None, None) if entries.get(path).is_some_and(is_folder) => {}
            (None, None) => drop(entries.remove(path)),
        }
    }
    for (name, edits) in below {
        let inner = entries.get(name).filter(|it| is_folder(it)).map(|it| it.object);
        match edit(all, written, inner, edits)? {
            Some(object) => drop(entries.insert(name.to_vec(), Version { mode: FOLDER, object })),
            None if inner.is_some() => drop(entries.remove(name)),
            None => {}
        }
    }
    if entries.is_empty() {
        return Ok(None);
    }
    // libgit2's tree builder would refuse a file that a partial clone has not fetched.
    let mut sorted: Vec<_> = entries.into_iter().collect();
    sorted.sort_by_cached_key(|(name, it)| [name, &b"/"[..usize::from(is_folder(it))]].concat());
    let mut bytes = Vec::new();
    for (name, Version { mode, object }) in sorted {
        bytes.extend([format!("{mode:o} ").as_bytes(), &name, b"\0", object.as_bytes()].concat());
    }
    written.write(ObjectType::Tree, &bytes).map(Some).map_err(unreadable)
}
