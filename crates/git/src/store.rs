//! A project's private store: a bare repository that borrows the project's objects.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use git2::{ObjectType, Oid};
use model::{CommitId, Error, FileChange, RelPath, Result, SnapshotId};
use parking_lot::{Mutex, RwLock};

use crate::authors::Tracker;
use crate::objects::{self, empty_tree, unreadable};
use crate::private::SharedState;
use crate::runner::Call;
use crate::snapshot::SnapshotCache;
use crate::{Repository, disk};

/// A project's private store of snapshots. Keep one for each project: it holds the locks, and the
/// caches that make a second snapshot quick.
pub struct SnapshotStore {
    pub(crate) repository: Repository,
    pub(crate) folder: PathBuf,
    /// The lock on objects: shared by whatever adds some, and exclusive while some are deleted.
    pub(crate) growing: RwLock<()>,
    /// Each working tree's snapshot cache, by git directory.
    pub(crate) snapshot_caches: Mutex<HashMap<PathBuf, Arc<Mutex<SnapshotCache>>>>,
    /// Each working tree's author tracker, by git directory.
    pub(crate) trackers: Mutex<HashMap<PathBuf, Arc<Mutex<Tracker>>>>,
    /// What is known of each private git directory, by its place.
    pub(crate) private_states: Mutex<HashMap<PathBuf, SharedState>>,
    pub(crate) recent_diffs: Mutex<VecDeque<([Oid; 2], Vec<FileChange>)>>,
}

/// A file in a snapshot.
#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    /// A git mode, such as `0o100644`. A symlink's bytes are its target, and a submodule's a line
    /// that names its commit.
    pub mode: u32,
    pub size: u64,
    /// The content, or None if it is larger than the limit that was asked for.
    pub bytes: Option<Vec<u8>>,
}

impl SnapshotStore {
    pub fn open(repository: Repository, folder: &Path) -> Result<Self> {
        for part in ["authors", "kept", "indexes", "trails"] {
            fs::create_dir_all(folder.join(part)).map_err(unwritable)?;
        }
        if !folder.join("HEAD").exists() {
            let mut options = git2::RepositoryInitOptions::new();
            options.bare(true).external_template(false);
            git2::Repository::init_opts(folder, &options).map_err(unreadable)?;
        }
        let store = Self {
            repository,
            folder: dunce::canonicalize(folder).map_err(unwritable)?,
            growing: RwLock::default(),
            snapshot_caches: Mutex::default(),
            trackers: Mutex::default(),
            private_states: Mutex::default(),
            recent_diffs: Mutex::default(),
        };
        // On a full disk, what is there can still be read.
        if let Err(error) = store.drop_torn_objects() {
            tracing::warn!("could not look over {}: {error}", folder.display());
        }
        Ok(store)
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// Reads a file of a snapshot. None if the snapshot has no file there.
    pub fn file(&self, snapshot: &SnapshotId, path: &RelPath, limit: u64) -> Result<Option<Blob>> {
        let objects = self.objects()?;
        let (mut object, mut mode) = (objects::oid(snapshot)?, 0o040000);
        for name in path.as_bytes().split_str("/") {
            if mode != 0o040000 {
                return Ok(None);
            }
            let tree = objects.find_tree(object).map_err(unreadable)?;
            let Some(entry) = tree.get_name_bytes(name) else { return Ok(None) };
            (object, mode) = (entry.id(), entry.filemode().unsigned_abs());
        }
        let whole = |bytes: Vec<u8>| {
            let size = bytes.len() as u64;
            Ok(Some(Blob { mode, size, bytes: (size <= limit).then_some(bytes) }))
        };
        match mode {
            0o040000 => return Ok(None),
            0o160000 => return whole(format!("Subproject commit {object}\n").into()),
            _ => {}
        }
        let odb = objects.odb().map_err(unreadable)?;
        match odb.read_header(object) {
            Ok((size, _)) if size as u64 > limit => {
                Ok(Some(Blob { mode, size: size as u64, bytes: None }))
            }
            Ok(_) => whole(odb.read(object).map_err(unreadable)?.data().into()),
            // A partial clone fetches a file when git first asks for it.
            Err(_) => {
                let call = self.repository.folder.call(&["cat-file", "blob", &object.to_string()]);
                whole(call.run(&format!("read {path}"))?.stdout)
            }
        }
    }

    /// As `file`, for a person to read: one of git-crypt's is decrypted if the project is unlocked.
    pub fn readable_file(
        &self,
        snapshot: &SnapshotId,
        path: &RelPath,
        limit: u64,
    ) -> Result<Option<Blob>> {
        let mut file = self.file(snapshot, path, limit)?;
        if let Some(Blob { bytes: Some(bytes), size, .. }) = &mut file
            && bytes.starts_with(b"\0GITCRYPT\0")
        {
            let name = [snapshot.as_str().as_bytes(), b":", path.as_bytes()].concat();
            let read =
                self.repository.folder.call(&["cat-file", "--filters"]).arg(name.to_os_str_lossy());
            let plain = self.reading(read).attempt()?;
            if plain.succeeded() {
                (*size, *bytes) = (plain.stdout.len() as u64, plain.stdout);
            }
        }
        Ok(file)
    }

    pub(crate) fn own_objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    pub(crate) fn project_objects(&self) -> PathBuf {
        self.repository.common_dir.join("objects")
    }

    pub(crate) fn objects(&self) -> Result<git2::Repository> {
        objects::reader(&[&self.own_objects(), &self.project_objects()])
    }

    /// Opens the store alone, for writing objects. It cannot read the project's.
    pub(crate) fn own(&self) -> Result<git2::Repository> {
        git2::Repository::open_bare(&self.folder).map_err(unreadable)
    }

    /// Makes `call` see both sets of objects, and write to the store's.
    pub(crate) fn writing(&self, call: Call) -> Call {
        borrowing(call, &self.project_objects()).env("GIT_OBJECT_DIRECTORY", self.own_objects())
    }

    /// Makes `call` see both sets of objects. It must not write any: git would leave out those
    /// that the store has.
    pub(crate) fn reading(&self, call: Call) -> Call {
        borrowing(call, &self.own_objects())
    }

    pub fn tree_of(&self, commit: Option<&CommitId>) -> Result<SnapshotId> {
        let Some(commit) = commit else { return Ok(empty_tree()) };
        let objects = self.objects()?;
        let commit = Oid::from_str(commit.as_str()).and_then(|id| objects.find_commit(id));
        Ok(SnapshotId(commit.map_err(unreadable)?.tree_id().to_string()))
    }

    /// Whether the commit exists: false once `git gc` has pruned it.
    pub fn has_commit(&self, commit: &CommitId) -> bool {
        self.tree_of(Some(commit)).is_ok()
    }

    /// The file whose presence keeps a snapshot. Its time is the last use.
    pub(crate) fn ticket(&self, snapshot: &SnapshotId) -> PathBuf {
        self.folder.join("kept").join(snapshot.as_str())
    }

    /// Keeps a snapshot, copying in what `base` lacks. git does not write an object that the
    /// project has, though the project may have it only in its index or an abandoned commit, until
    /// its next `gc`.
    pub(crate) fn keep(&self, snapshot: &SnapshotId, base: &SnapshotId) -> Result<()> {
        let _growing = self.growing.read_recursive();
        let (tree, base_tree) = (objects::oid(snapshot)?, objects::oid(base)?);
        let (all, own, own_objects) = (self.objects()?, self.own()?, self.own_objects());
        let copy = || {
            let (from, to) = (all.odb()?, own.odb()?);
            objects::beyond(&all, tree, Some(base_tree), &mut |object| {
                // A partial clone lacks files that were never checked out; its remote has them.
                if !objects::loose_path(&own_objects, object).exists() && from.exists(object) {
                    let object = from.read(object)?;
                    to.write(object.kind(), object.data())?;
                }
                Ok(())
            })
        };
        copy().map_err(unreadable)?;
        fs::write(self.ticket(snapshot), "\n").map_err(unwritable)
    }

    /// Keeps both sides of what differs, so that the change can be shown and undone even after
    /// the commits under it were rewritten and pruned.
    pub(crate) fn keep_change(&self, [before, after]: &[SnapshotId; 2]) -> Result<()> {
        self.keep(before, after)?;
        self.keep(after, before)
    }

    /// The objects of `snapshot` that `base` lacks and the store holds.
    pub(crate) fn stored_beyond(
        &self,
        snapshot: &SnapshotId,
        base: &SnapshotId,
    ) -> Result<Vec<Oid>> {
        let (all, own_objects) = (self.objects()?, self.own_objects());
        let mut found = Vec::new();
        objects::beyond(&all, objects::oid(snapshot)?, Some(objects::oid(base)?), &mut |object| {
            found.push(object);
            Ok(())
        })
        .map_err(unreadable)?;
        found.retain(|object| objects::loose_path(&own_objects, *object).exists());
        Ok(found)
    }

    /// As `keep_change`, and on the disk: the files that it stands for are overwritten next.
    pub(crate) fn sync_change(&self, change @ [before, after]: &[SnapshotId; 2]) -> Result<()> {
        if before == after {
            return Ok(());
        }
        self.keep_change(change)?;
        let mut stored = self.stored_beyond(before, after)?;
        stored.extend(self.stored_beyond(after, before)?);
        let own_objects = self.own_objects();
        let files = stored.into_iter().map(|object| objects::loose_path(&own_objects, object));
        disk::sync(files.chain([self.ticket(before), self.ticket(after)]));
        Ok(())
    }

    /// Gives the project the objects of `snapshot` that `base` lacks, so that it can be committed.
    pub(crate) fn hand_over(&self, snapshot: &SnapshotId, base: &SnapshotId) -> Result<()> {
        let stored = self.stored_beyond(snapshot, base)?;
        if stored.is_empty() {
            return Ok(());
        }
        let list: String = stored.iter().map(|object| format!("{object}\n")).collect();
        let (folder, action) = (&self.repository.folder, "copy the snapshot to the repository");
        let pack = self.reading(folder.call(&["pack-objects", "-q", "--stdout", "--window=0"]));
        let pack = pack.input(list).run(action)?.stdout;
        folder.call(&["unpack-objects", "-q"]).durable().input(pack).run(action).map(drop)
    }

    pub(crate) fn index_for(&self, git_dir: &Path) -> Result<PathBuf> {
        Ok(self.folder.join("indexes").join(Self::key_for(git_dir)?))
    }

    /// A file name for what belongs to one folder.
    pub(crate) fn key_for(folder: &Path) -> Result<String> {
        let name = Oid::hash_object(ObjectType::Blob, folder.as_os_str().as_encoded_bytes());
        Ok(name.map_err(unreadable)?.to_string())
    }
}

fn borrowing(call: Call, objects: &Path) -> Call {
    // Quoted, since the variable is a list and a path may hold its separator.
    let escaped =
        objects.as_os_str().as_encoded_bytes().replace("\\", "\\\\").replace("\"", "\\\"");
    let mut quoted = OsString::from("\"");
    quoted.push(escaped.to_os_str_lossy());
    quoted.push("\"");
    call.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted)
}

pub(crate) fn unwritable(why: std::io::Error) -> Error {
    Error::io("write to the snapshot store", why)
        .hint("Check that the data directory is writable and its disk is not full.")
}
