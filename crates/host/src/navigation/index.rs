//! Which files of a snapshot have a word. It is kept by content, so the snapshots of a project share
//! it and a new one costs only what changed. A file is parsed once a name that it has is asked for.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use git::{Reader, SnapshotStore};
use model::{ProjectId, RelPath, Result, SnapshotId};
use parking_lot::Mutex;
use rayon::prelude::*;
use syntax::names::{self, Definition, Names};
use tokio_util::task::AbortOnDropHandle;

use crate::code::shown_text;

/// The largest file that is indexed. Larger ones are mostly generated.
const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_SNAPSHOTS: usize = 4;
/// How long an unused index is kept, so that an idle host holds none.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
pub(super) struct Indexes(Mutex<HashMap<ProjectId, Kept>>);

/// An index, and the task that holds it until it is idle.
type Kept = (Weak<Index>, AbortOnDropHandle<()>);

impl Indexes {
    pub(super) fn of(&self, project: &ProjectId) -> Arc<Index> {
        let mut all = self.0.lock();
        let index = all.get(project).and_then(|(kept, _)| kept.upgrade()).unwrap_or_default();
        all.insert(
            project.clone(),
            (Arc::downgrade(&index), crate::core::keep_for(index.clone(), IDLE_TIMEOUT)),
        );
        index
    }
}

pub(super) type Listing = BTreeMap<RelPath, Arc<File>>;

/// The latest snapshots that were asked about, the last one last.
#[derive(Default)]
pub(super) struct Index(Mutex<Vec<(SnapshotId, Arc<Listing>)>>);

/// One version of a file of code.
pub(super) struct File {
    pub(super) path: RelPath,
    pub(super) family: &'static str,
    blob: String,
    /// The hashes of its words, sorted.
    words: Box<[u32]>,
    definitions: OnceLock<Box<[Definition]>>,
}

#[derive(Clone, Copy)]
pub(super) struct Word(u32);

impl Word {
    pub(super) fn new(word: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(word.as_bytes());
        Self(hasher.finish() as u32)
    }
}

impl Index {
    pub(super) fn listing(
        &self,
        store: &SnapshotStore,
        snapshot: &SnapshotId,
    ) -> Result<Arc<Listing>> {
        let mut kept = self.0.lock();
        let listing = match kept.iter().position(|(id, _)| id == snapshot) {
            Some(at) => kept.remove(at).1,
            // The one before may have been pruned.
            None => Arc::new(
                list(store, kept.last(), snapshot).or_else(|_| list(store, None, snapshot))?,
            ),
        };
        kept.push((snapshot.clone(), listing.clone()));
        let spare = kept.len().saturating_sub(MAX_SNAPSHOTS);
        kept.drain(..spare);
        Ok(listing)
    }
}

fn list(
    store: &SnapshotStore,
    earlier: Option<&(SnapshotId, Arc<Listing>)>,
    snapshot: &SnapshotId,
) -> Result<Listing> {
    let changed = store.reader()?.differences(earlier.map(|it| &it.0), snapshot)?;
    let read = |reader: &mut Result<Reader>, (path, blob): (RelPath, Option<String>)| {
        let file = reader
            .as_ref()
            .ok()
            .zip(blob)
            .and_then(|(reader, blob)| File::read(reader, &path, blob));
        (path, file)
    };
    let files: Vec<_> =
        changed.into_par_iter().with_min_len(64).map_init(|| store.reader(), read).collect();
    let mut listing = earlier.map(|it| Listing::clone(&it.1)).unwrap_or_default();
    for (path, file) in files {
        match file {
            Some(file) => listing.insert(path, Arc::new(file)),
            None => listing.remove(&path),
        };
    }
    Ok(listing)
}

impl File {
    fn read(reader: &Reader, path: &RelPath, blob: String) -> Option<Self> {
        let family = names::family(path).filter(|_| !syntax::has_generated_name(path))?;
        let text = shown_text(&reader.blob_at_hand(&blob, MAX_FILE_BYTES)?);
        let mut words: Vec<_> = names::words(&text).map(|it| Word::new(it).0).collect();
        words.sort_unstable();
        words.dedup();
        Some(Self {
            path: path.clone(),
            family,
            blob,
            words: words.into(),
            definitions: OnceLock::new(),
        })
    }

    pub(super) fn has(&self, word: Word) -> bool {
        self.words.binary_search(&word.0).is_ok()
    }

    pub(super) fn text(&self, reader: &Reader) -> String {
        shown_text(&reader.blob_at_hand(&self.blob, MAX_FILE_BYTES).unwrap_or_default())
    }

    /// What it defines, if it has been parsed.
    pub(super) fn definitions(&self) -> Option<&[Definition]> {
        self.definitions.get().map(|it| &it[..])
    }

    pub(super) fn parse(&self, reader: &Reader) {
        self.definitions.get_or_init(|| {
            let text = self.text(reader);
            Names::of(&self.path, &text).map(|it| it.definitions()).unwrap_or_default().into()
        });
    }
}
