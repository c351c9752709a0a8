//! Finds a working tree's specs, and reads again only those that changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use bstr::ByteSlice;
use ignore::{DirEntry, WalkBuilder, WalkState};
use model::{CONTEXT_FOLDER, RelPath};
use parking_lot::Mutex;

use crate::{Graph, Places, Spec, Text};

/// The folders that are read even where git ignores them.
const CONTEXTS: [&str; 2] = [CONTEXT_FOLDER, ".thinkrail/context"];
/// The resolution of file times: two writes this close can leave the same time on a file.
const TICK: Duration = Duration::from_secs(2);

/// A cache of one working tree's specs, which reads again only those that changed.
pub struct Index {
    pub(crate) root: PathBuf,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    places: Places,
    /// Files that are read though git would ignore them.
    tracked: Vec<RelPath>,
    markdown: HashMap<RelPath, Seen>,
    /// The last graph, with the moment at which the walk for it began.
    graph: Option<(Instant, Arc<Graph>)>,
}

#[derive(Clone)]
struct Seen {
    /// Size and time; none while they cannot be relied on.
    stamp: Option<(u64, SystemTime)>,
    spec: Option<Arc<Spec>>,
}

/// The working tree that holds `folder`; outside git, the folder itself.
pub fn root_above(folder: &Path) -> &Path {
    folder.ancestors().find(|above| is_working_tree(above)).unwrap_or(folder)
}

impl Index {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), known: Mutex::default() }
    }

    pub fn set_places(&self, places: Places) {
        let mut known = self.known.lock();
        if known.places != places {
            *known = Known { places, tracked: known.tracked.clone(), ..Known::default() };
        }
    }

    /// Has it read these files too, which git tracks though an ignore file names them.
    pub fn set_tracked(&self, tracked: Vec<RelPath>) {
        self.known.lock().tracked = tracked;
    }

    /// Every file that discovery passes, in order.
    pub(crate) fn files(&self) -> Vec<RelPath> {
        let mut files: Vec<_> =
            self.walk(&self.known.lock()).into_iter().map(|(path, _)| path).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    /// The graph as the files are now. It is the same `Arc` for as long as nothing has changed.
    pub fn graph(&self) -> Arc<Graph> {
        let asked = Instant::now();
        let mut known = self.known.lock();
        // Those who waited for the lock share one walk.
        if let Some((_, graph)) = known.graph.as_ref().filter(|(began, _)| *began > asked) {
            return graph.clone();
        }
        let began = Instant::now();
        let mut found = self.walk(&known);
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        found.dedup_by(|a, b| a.0 == b.0);
        let specs: Vec<_> = found.iter().filter_map(|it| it.1.as_ref()?.spec.clone()).collect();
        // Without specs, nothing will ask about them.
        let files = found.iter().filter(|_| !specs.is_empty());
        let files: Vec<_> = files.map(|(path, _)| path.clone()).collect();
        known.markdown = found.into_iter().filter_map(|(path, it)| Some((path, it?))).collect();
        let same = known.graph.take().map(|it| it.1).filter(|old| old.is_of(&specs, &files));
        let graph = same.unwrap_or_else(|| Arc::new(Graph::new(specs, files)));
        known.graph = Some((began, graph.clone()));
        graph
    }

    /// The graph as it was last seen, without a look at the files.
    pub fn last_graph(&self) -> Arc<Graph> {
        let last = self.known.lock().graph.as_ref().map(|(_, graph)| graph.clone());
        last.unwrap_or_else(|| self.graph())
    }

    pub fn text(&self, spec: &Spec) -> model::Result<Text> {
        let failed = |why| model::Error::io(format_args!("read {}", spec.path), why);
        Text::read(&spec.path.under(&self.root)).map_err(failed)
    }

    /// Why a spec at `path` would not be found, if it would not.
    pub fn would_miss(&self, path: &RelPath) -> Option<&'static str> {
        let file = path.under(&self.root);
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        let is_ignored = || {
            let mut matchers = following_git(&self.root).build_matchers().into_iter();
            matchers.any(|mut it| it.matched(path.under(Path::new("")), false).is_ignore())
        };
        if !is_markdown(path) {
            Some("does not end in .md")
        } else if folders.any(is_closed) {
            Some("is inside node_modules or another repository")
        } else {
            (!is_in_context(path) && is_ignored()).then_some("is ignored by git")
        }
    }

    fn walk(&self, known: &Known) -> Vec<(RelPath, Option<Seen>)> {
        let (found, began) = (Mutex::new(Vec::new()), SystemTime::now());
        let visit = |entry: DirEntry| {
            let kind = entry.file_type().filter(|kind| !kind.is_dir())?;
            let path = RelPath::below(&self.root, entry.path())?;
            let wanted = kind.is_file() && is_markdown(&path);
            let seen = wanted.then(|| look(&entry, &path, known, began));
            found.lock().push((path, seen));
            Some(())
        };
        following_git(&self.root).filter_entry(is_open).build_parallel().run(|| {
            Box::new(|entry| {
                entry.ok().and_then(visit);
                WalkState::Continue
            })
        });
        let tracked = known
            .tracked
            .iter()
            .filter(|path| Places::may_hold(path))
            .map(|path| path.under(&self.root));
        for top in CONTEXTS
            .map(|it| self.root.join(it))
            .into_iter()
            .chain(tracked.filter(|it| !it.is_symlink()))
        {
            let mut walk = WalkBuilder::new(top);
            for entry in walk.standard_filters(false).filter_entry(is_open).build().flatten() {
                visit(entry);
            }
        }
        found.into_inner()
    }
}

fn look(entry: &DirEntry, path: &RelPath, known: &Known, now: SystemTime) -> Seen {
    let before = known.markdown.get(path);
    let stamp = entry.metadata().ok().and_then(|it| Some((it.len(), it.modified().ok()?)));
    if let Some(before) = before.filter(|before| stamp.is_some() && before.stamp == stamp) {
        return before.clone();
    }
    let (spec, stamp) = match Text::read(entry.path()) {
        Ok(text) => (known.places.read(path, &text), stamp),
        Err(why) => (Spec::unreadable(path, &why), None),
    };
    let settled = |(_, at): &(u64, SystemTime)| now.duration_since(*at).is_ok_and(|it| it > TICK);
    Seen { stamp: stamp.filter(settled), spec: spec.map(Arc::new) }
}

fn following_git(root: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).ignore(false).parents(false).current_dir(root);
    // A folder that is not in git yet still means what its .gitignore says.
    walk.require_git(is_working_tree(root));
    walk
}

fn is_open(entry: &DirEntry) -> bool {
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    entry.file_name() != ".git" && !(is_folder && entry.depth() > 0 && is_closed(entry.path()))
}

fn is_closed(folder: &Path) -> bool {
    folder.ends_with("node_modules") || is_working_tree(folder)
}

fn is_working_tree(folder: &Path) -> bool {
    folder.join(".git").exists()
}

pub fn is_markdown(path: &RelPath) -> bool {
    path.as_bytes().rsplit_once_str(".").is_some_and(|(_, end)| end.eq_ignore_ascii_case(b"md"))
}

pub(crate) fn is_in_context(path: &RelPath) -> bool {
    let rest = |folder: &str| path.as_bytes().strip_prefix(folder.as_bytes());
    CONTEXTS.into_iter().filter_map(rest).any(|rest| rest.starts_with(b"/"))
}
