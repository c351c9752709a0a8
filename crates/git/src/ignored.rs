//! The layer of files that snapshots leave out and undo needs: small ignored ones, large untracked
//! ones, and those that git was told not to look at. It is kept byte for byte, and never lands.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use bstr::ByteSlice;
use model::{Error, RelPath, Result, SkipReason, SnapshotId};
use serde::{Deserialize, Serialize};

use crate::delta::{Delta, SYMLINK, Version};
use crate::objects::{empty_tree, unreadable};
use crate::snapshot::{Scan, SnapshotCache};
use crate::stamp::Stamp;
use crate::{Checkout, SnapshotStore, disk};

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_BYTES: u64 = 128 << 20;
const MAX_FILES: usize = 5_000;
/// The most entries in an ignored folder that is kept. A larger one is taken for dependencies or
/// build output.
const MAX_FOLDER_ENTRIES: usize = 200;
/// Python's bytecode folder, which Python writes again whenever it needs it.
const BYTECODE: &[u8] = b"__pycache__";

/// A working tree's ignored and large files at one moment.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Layer {
    pub(crate) tree: SnapshotId,
    /// What is too large to keep or cannot be read: a file with its stamp, or a folder.
    pub(crate) unkept: BTreeMap<RelPath, Option<Stamp>>,
}

impl Layer {
    pub(crate) fn empty() -> Self {
        Self { tree: empty_tree(), unkept: BTreeMap::new() }
    }

    /// The unkept file or folder that `path` is, or lies in.
    pub(crate) fn unkept_at(&self, path: &RelPath) -> Option<RelPath> {
        path.folders().chain([path.clone()]).find(|it| self.unkept.contains_key(it))
    }
}

/// What the last scan of a working tree's layer found.
#[derive(Default)]
pub(crate) struct IgnoredFiles {
    tree: Option<SnapshotId>,
    /// Each file's stamp and version. The stamp is None while the file could change without
    /// changing it.
    files: HashMap<RelPath, (Option<Stamp>, Version)>,
    big_folders: HashMap<RelPath, Stamp>,
    /// The tracked files that git was told not to look at, with the stamp of the index that said so.
    unseen: Option<(Option<Stamp>, Vec<RelPath>)>,
}

impl SnapshotStore {
    /// Captures the working tree's layer of ignored and large files. `scan` must list the ignored
    /// files.
    pub(crate) fn layer(
        &self,
        checkout: &Checkout,
        scan: &Scan,
        snapshot_cache: &mut SnapshotCache,
    ) -> Result<Layer> {
        let (root, began) = (&checkout.root, SystemTime::now());
        let last = std::mem::take(&mut snapshot_cache.ignored);
        let unseen = match last.unseen.filter(|(index, _)| *index == snapshot_cache.copied) {
            Some((_, unseen)) => unseen,
            None => unseen_files(checkout)?,
        };
        let ignored = scan.status.entries.iter().filter(|it| it.ignored).map(|it| &it.path);
        let large = scan.snapshot.skipped.iter().filter(|it| it.reason == SkipReason::TooLarge);
        let candidates = ignored.chain(large.map(|it| &it.path)).chain(&unseen);
        let candidates = candidates.filter(|it| it.file_name() != BYTECODE);
        let mut candidates: Vec<_> = candidates
            .filter_map(|it| Some((it.under(root).symlink_metadata().ok()?, it)))
            .collect();
        // Settings and secrets are small, and stand alone.
        candidates.sort_by_key(|(about, path)| {
            (about.is_dir(), about.len().max(1 << 20), path.folders().count())
        });

        let (mut layer, mut now) = (Layer::empty(), IgnoredFiles::default());
        let (mut wanted, mut bytes) = (Vec::new(), 0);
        for (about, path) in candidates {
            let stamp = Stamp::of(&about);
            let files = match about.is_dir() {
                false => Some(vec![(path.clone(), about.clone())]),
                true if wanted.len() >= MAX_FILES || last.big_folders.get(path) == Some(&stamp) => {
                    None
                }
                true => small_folder(root, path),
            };
            let Some(files) = files.filter(|files| wanted.len() + files.len() <= MAX_FILES) else {
                now.big_folders.extend(about.is_dir().then(|| (path.clone(), stamp)));
                layer.unkept.insert(path.clone(), (!about.is_dir()).then_some(stamp));
                continue;
            };
            for (path, about) in files.into_iter().filter(|(path, _)| !path.is_context()) {
                if about.len() <= MAX_FILE_BYTES && bytes + about.len() <= MAX_BYTES {
                    bytes += about.len();
                    wanted.push((path, about));
                } else {
                    layer.unkept.insert(path, Some(Stamp::of(&about)));
                }
            }
        }

        let tree = last.tree.filter(|tree| self.renew(tree));
        let (mut known, own) =
            (if tree.is_some() { last.files } else { HashMap::new() }, self.own()?);
        let mut deltas = Vec::new();
        for (path, about) in wanted {
            let (stamp, was) = (Stamp::of(&about), known.remove(&path));
            let unchanged =
                was.filter(|(then, _)| *then == Some(stamp)).map(|(_, version)| version);
            let new = unchanged
                .map_or_else(|| read(&own, &path.under(root), &about), |it| Ok(Some(it)))?;
            match new {
                Some(version) => drop(
                    now.files
                        .insert(path.clone(), (stamp.settled(began).then_some(stamp), version)),
                ),
                None => drop(layer.unkept.insert(path.clone(), Some(stamp))),
            }
            let old = was.map(|(_, version)| version);
            deltas.extend((old != new).then_some(Delta { path, old, new }));
        }
        deltas.extend(known.into_iter().map(|(path, (_, old))| Delta {
            path,
            old: Some(old),
            new: None,
        }));
        layer.tree = self.graft(&tree.unwrap_or_else(empty_tree), &deltas)?;
        snapshot_cache.ignored = IgnoredFiles {
            tree: Some(layer.tree.clone()),
            unseen: Some((snapshot_cache.copied, unseen)),
            ..now
        };
        Ok(layer)
    }

    /// What is at each path now, as the new side of a delta; and the paths that cannot be kept or
    /// written. The caller holds `growing`, and keeps what it needs.
    pub(crate) fn read_raw(
        &self,
        root: &Path,
        paths: impl IntoIterator<Item = RelPath>,
    ) -> Result<(Vec<Delta>, Vec<RelPath>)> {
        let (own, mut found, mut stuck) = (self.own()?, Vec::new(), Vec::new());
        for path in paths {
            let file = path.under(root);
            let new = match file.symlink_metadata() {
                _ if disk::obstacle(root, &path).is_some() => None,
                Ok(about) if about.len() > MAX_FILE_BYTES => None,
                Ok(about) => read(&own, &file, &about)?.map(Some),
                Err(why) => (why.kind() == io::ErrorKind::NotFound).then_some(None),
            };
            match new {
                Some(new) => found.push(Delta { path, old: None, new }),
                None => stuck.push(path),
            }
        }
        Ok((found, stuck))
    }

    /// Gives each path its new side, with no filter and no change of line endings.
    pub(crate) fn write_raw(&self, root: &Path, deltas: &[Delta]) -> Result<()> {
        let objects = self.objects()?;
        let (present, absent): (Vec<_>, Vec<_>) = deltas.iter().partition(|it| it.new.is_some());
        for Delta { path, new, .. } in absent.into_iter().chain(present) {
            let written = match new {
                Some(Version { mode, object }) => {
                    let blob = objects.find_blob(*object).map_err(unreadable)?;
                    write(&path.under(root), *mode, blob.content())
                }
                None => disk::remove(root, path),
            };
            written.map_err(|why| Error::io(format!("write {path}"), why))?;
        }
        Ok(())
    }
}

/// Stores a file and returns its version, or None if it is no file or cannot be read.
fn read(own: &git2::Repository, file: &Path, about: &Metadata) -> Result<Option<Version>> {
    let (mode, bytes) = if about.is_symlink() {
        (SYMLINK, fs::read_link(file).map(|it| it.into_os_string().into_encoded_bytes()))
    } else if about.is_file() {
        (disk::git_mode(about), fs::read(file))
    } else {
        return Ok(None);
    };
    let object = bytes.ok().map(|bytes| own.blob(&bytes)).transpose().map_err(unreadable)?;
    Ok(object.map(|object| Version { mode, object }))
}

/// Writes a file of the layer. A file that was gone comes back private, since it may hold a secret.
fn write(file: &Path, mode: u32, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    if mode == SYMLINK {
        fs::remove_file(file).ok();
        return disk::symlink(&bytes.to_path_lossy(), file);
    }
    let mut next = tempfile::NamedTempFile::new_in(folder)?;
    next.write_all(bytes)?;
    #[cfg(unix)]
    next.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode & 0o700))?;
    if let Ok(before) = file.symlink_metadata() {
        disk::restore_access(next.path(), &before);
    }
    next.as_file().sync_data()?;
    next.persist(file).map(drop).map_err(|failure| failure.error)
}

/// A folder's files, unless it is big, a cache or a repository. The walk ends as soon as that is
/// known.
fn small_folder(root: &Path, folder: &RelPath) -> Option<Vec<(RelPath, Metadata)>> {
    let start = folder.under(root);
    if disk::is_cache(&start) {
        return None;
    }
    let walk = disk::walk(&start).into_iter();
    let mut files = Vec::new();
    for (count, entry) in
        walk.filter_entry(|it| it.file_name().as_encoded_bytes() != BYTECODE).enumerate()
    {
        let entry =
            entry.ok().filter(|it| count <= MAX_FOLDER_ENTRIES && it.file_name() != ".git")?;
        if !entry.file_type().is_dir() {
            files.push(entry);
        }
    }
    Some(
        files
            .iter()
            .filter_map(|it| Some((RelPath::below(root, it.path())?, it.metadata().ok()?)))
            .collect(),
    )
}

/// The files marked skip-worktree or assume-unchanged, less what a sparse checkout leaves out.
fn unseen_files(checkout: &Checkout) -> Result<Vec<RelPath>> {
    let mut flagged = checkout.flagged_files()?;
    flagged.retain(|(_, path)| disk::is_file(&checkout.root, path));
    Ok(flagged.into_iter().map(|(_, path)| path).collect())
}

impl Checkout {
    /// The files that git was told not to look at, each with the letter of `git ls-files -v`.
    pub(crate) fn flagged_files(&self) -> Result<Vec<(u8, RelPath)>> {
        let listed = self.call(&["ls-files", "-z", "-v", "--sparse"]).run("list the files")?;
        let flagged = listed.fields().filter_map(|field| match field {
            [flag @ (b'S' | b's' | b'h'), b' ', path @ ..] => {
                Some((*flag, RelPath::from_bytes(path).ok()?))
            }
            _ => None,
        });
        Ok(flagged.collect())
    }
}
