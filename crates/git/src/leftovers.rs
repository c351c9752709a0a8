//! What may stay in a clean checkout besides its tree: copied files, what `setup` made, and build
//! caches. Anything else could make another task's check pass.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, FileTimes, Metadata};
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use git2::{ObjectType, Oid};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use model::{RelPath, Result, SnapshotId};
use serde::{Deserialize, Serialize};

use crate::clean::unusable;
use crate::stamp::Stamp;
use crate::{CleanCheckout, SnapshotStore, disk};

const RECORD: &str = "setup.json";
/// Files that say what a project depends on, by the ends of their names.
const MANIFESTS: &[&str] = &[
    ".csproj",
    ".gemspec",
    ".gradle",
    ".gradle.kts",
    ".lock",
    ".lockb",
    ".npmrc",
    ".nvmrc",
    ".python-version",
    ".tool-versions",
    ".yarnrc.yml",
    "-lock.json",
    "-lock.yaml",
    "Cargo.toml",
    "Gemfile",
    "Makefile",
    "Pipfile",
    "composer.json",
    "go.mod",
    "go.sum",
    "mix.exs",
    "package.json",
    "pnpm-workspace.yaml",
    "pom.xml",
    "pyproject.toml",
    "requirements.txt",
    "setup.cfg",
    "setup.py",
];
/// The access time that each file is given before `setup` runs, to see which it reads.
const UNREAD: Duration = Duration::from_secs(86_400);
/// The size limit of a file that `setup` read and that is searched for the names of others.
const MAX_SCRIPT_BYTES: u64 = 64 << 10;

fn is_manifest(path: &RelPath) -> bool {
    MANIFESTS.iter().any(|end| path.as_bytes().ends_with(end.as_bytes()))
}

/// The project's part in preparing a checkout.
pub struct Preparation<'a> {
    pub setup: Option<&'a str>,
    /// gitignore patterns for folders that stay between checks.
    pub caches: &'a [String],
}

/// What the last `setup` depended on, and what it left.
#[derive(Serialize, Deserialize)]
struct SetUp {
    /// The tracked files that it read, where the file system tells.
    read: BTreeSet<RelPath>,
    /// The folders whose entries it listed; None is the top one.
    listed: BTreeSet<Option<RelPath>>,
    inputs: String,
    /// The paths that it made, each with its state, or None for a folder.
    made: BTreeMap<RelPath, Option<FileState>>,
}

/// A file's size and modification time. It omits the change time, which a package manager moves by
/// linking its cached copy elsewhere.
#[derive(PartialEq, Serialize, Deserialize)]
struct FileState(u64, Option<SystemTime>);

impl FileState {
    fn of(metadata: &Metadata) -> Option<Self> {
        (!metadata.is_dir()).then(|| Self(metadata.len(), metadata.modified().ok()))
    }
}

impl CleanCheckout {
    /// Removes what the last check left. True if `setup` must run now, and then `note_setup`.
    pub fn prepare(&mut self, store: &SnapshotStore, wanted: &Preparation) -> Result<bool> {
        let (file, caches) = (self.folder.join(RECORD), self.caches(wanted));
        let last = fs::read(&file).ok().and_then(|it| serde_json::from_slice::<SetUp>(&it).ok());
        if let Some(last) = last.filter(|_| wanted.setup.is_some())
            && last.inputs == self.inputs(store, wanted, &last.read, &last.listed)?
            && self.sweep(&caches, &last.made)?
        {
            return Ok(false);
        }
        fs::remove_file(file).ok();
        self.sweep(&caches, &BTreeMap::new())?;
        self.warnings.extend(store.repository.copy_included(&self.checkout));
        if wanted.setup.is_some() {
            let unread = FileTimes::new().set_accessed(UNIX_EPOCH + UNREAD);
            let places = self.tracked.keys().cloned().map(Some).chain(self.folders());
            for place in places.map(|it| self.place(it.as_ref())) {
                if place.symlink_metadata().is_ok_and(|it| !it.is_symlink()) {
                    fs::File::open(place).and_then(|it| it.set_times(unread)).ok();
                }
            }
        }
        Ok(wanted.setup.is_some())
    }

    /// Records what a `setup` that succeeded has read and made. What it did to tracked files is
    /// taken back.
    pub fn note_setup(
        &mut self,
        store: &SnapshotStore,
        wanted: &Preparation,
        tree: &SnapshotId,
    ) -> Result<()> {
        let was_read = |path: Option<&RelPath>| {
            let found = self.place(path).symlink_metadata().ok().filter(|it| !it.is_symlink());
            // Where access times cannot be set, every file would look read.
            cfg!(unix)
                && found
                    .and_then(|it| it.accessed().ok())
                    .is_some_and(|at| at > UNIX_EPOCH + UNREAD)
        };
        let read: BTreeSet<_> =
            self.tracked.keys().filter(|it| was_read(Some(it))).cloned().collect();
        let listed: BTreeSet<_> =
            self.folders().into_iter().filter(|it| was_read(it.as_ref())).collect();
        self.write_tree(tree)?;
        let mut made = BTreeMap::new();
        self.walk_untracked(&self.caches(wanted), |path, metadata, _| {
            made.insert(path, FileState::of(metadata));
            Ok(true)
        })?;
        let record =
            SetUp { inputs: self.inputs(store, wanted, &read, &listed)?, read, listed, made };
        let bytes = serde_json::to_vec(&record).map_err(model::Error::internal)?;
        disk::replace(&self.folder.join(RECORD), &bytes).map_err(|why| unusable(&self.folder, why))
    }

    /// The tree's folders; None is the top one.
    fn folders(&self) -> BTreeSet<Option<RelPath>> {
        self.tracked.keys().flat_map(RelPath::folders).map(Some).chain([None]).collect()
    }

    fn place(&self, path: Option<&RelPath>) -> PathBuf {
        path.map_or(self.checkout.root.clone(), |path| path.under(&self.checkout.root))
    }

    /// A fingerprint of `setup`, the copied files, the manifests, whatever else `setup` read, and
    /// the names in the folders that it listed.
    fn inputs(
        &self,
        store: &SnapshotStore,
        wanted: &Preparation,
        read: &BTreeSet<RelPath>,
        listed: &BTreeSet<Option<RelPath>>,
    ) -> Result<String> {
        let setup = wanted.setup.unwrap_or_default();
        // A script may only ask whether a file is there, which leaves no trace on it.
        let scripts = read.iter().filter(|path| !is_manifest(path)).map(|it| self.place(Some(it)));
        let scripts =
            scripts.filter(|it| it.metadata().is_ok_and(|it| it.len() <= MAX_SCRIPT_BYTES));
        let scripts: Vec<String> = scripts.filter_map(|it| fs::read_to_string(it).ok()).collect();
        let words: HashSet<&[u8]> = scripts
            .iter()
            .map(String::as_str)
            .chain([setup])
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || ";&|'\"()".contains(c)))
            .map(|it| it.trim_start_matches("./").as_bytes())
            .collect();
        let mut listing = format!("{setup}\0");
        for (path, version) in &self.tracked {
            if is_manifest(path) || read.contains(path) || words.contains(path.as_bytes()) {
                listing += &format!("{path} {}\0", version.object);
            }
        }
        let names = self.tracked.keys().cloned().chain(self.folders().into_iter().flatten());
        for path in names.filter(|path| listed.contains(&path.folders().last())) {
            listing += &format!("{path}\0");
        }
        let project = &store.repository.folder.root;
        for path in store.repository.includable().unwrap_or_default() {
            let stamp = Stamp::at(&path.under(project)).map(|it| (it.size, it.changed_at()));
            listing += &format!("{path} {stamp:?}\0");
        }
        let hash = Oid::hash_object(ObjectType::Blob, listing.as_bytes());
        Ok(hash.map_err(crate::objects::unreadable)?.to_string())
    }

    /// Removes all but caches and what was `made`. False if any of that is changed or gone.
    fn sweep(
        &self,
        caches: &Gitignore,
        made: &BTreeMap<RelPath, Option<FileState>>,
    ) -> Result<bool> {
        let mut intact = 0;
        self.walk_untracked(caches, |path, metadata, is_cache| match made.get(&path) {
            Some(state) if is_cache || *state == FileState::of(metadata) => {
                intact += 1;
                Ok(true)
            }
            _ if is_cache => Ok(true),
            // It may hold a cache.
            _ if metadata.is_dir() => Ok(false),
            _ => disk::remove_any(&path.under(&self.checkout.root)).map(|()| true),
        })?;
        Ok(intact == made.len())
    }

    /// Visits what the tree does not hold, and says whether it is a cache, which is not entered.
    /// A folder for which `visit` returns false is removed afterwards, if it is empty by then.
    fn walk_untracked(
        &self,
        caches: &Gitignore,
        mut visit: impl FnMut(RelPath, &Metadata, bool) -> std::io::Result<bool>,
    ) -> Result<()> {
        let root = &self.checkout.root;
        let folders: HashSet<RelPath> = self.tracked.keys().flat_map(RelPath::folders).collect();
        let is_repository =
            |folder: Option<RelPath>| folder.is_none_or(|it| self.tracked.contains_key(&it));
        let mut unwanted = Vec::new();
        let mut work = || {
            let mut walk = disk::walk(root).min_depth(1).into_iter();
            while let Some(entry) = walk.next() {
                let entry = entry?;
                let Some(path) = RelPath::below(root, entry.path()) else { continue };
                let is_folder = entry.file_type().is_dir();
                let is_link = path.file_name() == b".git" && is_repository(path.folders().last());
                if is_link || self.tracked.contains_key(&path) || folders.contains(&path) {
                    continue;
                }
                let is_cache = caches.matched(entry.path(), is_folder).is_ignore()
                    || is_folder && disk::is_cache(entry.path());
                if !visit(path, &entry.metadata()?, is_cache)? {
                    unwanted.push(entry.into_path());
                } else if is_cache && is_folder {
                    walk.skip_current_dir();
                }
            }
            Ok(())
        };
        work().map_err(|why| {
            // So that the next check starts from nothing.
            disk::remove_folder(&self.folder).ok();
            unusable(&self.folder, why)
        })?;
        unwanted.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        Ok(())
    }

    fn caches(&self, wanted: &Preparation) -> Gitignore {
        let mut patterns = GitignoreBuilder::new(&self.checkout.root);
        for line in wanted.caches {
            // One that is no pattern keeps nothing, which is slower but never wrong.
            patterns.add_line(None, line.trim().trim_start_matches("./")).ok();
        }
        patterns.build().unwrap_or_else(|_| Gitignore::empty())
    }
}
