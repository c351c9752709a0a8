//! Finding files, symbols and text.

mod fuzzy;
mod running;
mod symbols;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ignore::WalkState;
use model::{Error, ErrorCode, RelPath, Result, Workspace};
use parking_lot::Mutex;
use protocol::{
    AtSearch, FileHits, FoundFiles, FoundSymbols, FoundText, Rank, Ranked, SearchFiles, SearchPage,
    SearchText, TextMatch,
};

use self::fuzzy::Fuzzy;
use self::text::TextSearch;
use super::root;
use crate::core::blocking;
use crate::workspace::{OpenProject, unignored};

const MAX_QUERY_BYTES: usize = 1_000;
const MAX_MATCHES: usize = 100_000;

/// One session's searches, with what they keep between calls.
#[derive(Default)]
pub(crate) struct Searches {
    running: running::Running,
    symbols: symbols::Index,
}

impl Searches {
    pub(crate) async fn files(
        &self,
        workspace: Workspace,
        params: SearchFiles,
        open: Arc<OpenProject>,
    ) -> Result<FoundFiles> {
        check(&params.query)?;
        let (written, root) = (workspace.path.clone(), root(workspace.clone()).await?);
        blocking(move || {
            let ignored = || open.checkout(&workspace)?.tracked_but_ignored();
            // The palette takes a leading slash for its own prefix.
            let (typed, rooted) =
                (Path::new(params.query.trim()), Path::new("/").join(params.query.trim()));
            let below = [&root, &written].into_iter().find_map(|it| rooted.strip_prefix(it).ok());
            let typed = below.or(typed.strip_prefix(".").ok()).unwrap_or(typed);
            let query = typed.to_string_lossy().replace('\\', "/");
            let exact = RelPath::parse(&query).ok().filter(|it| it.under(&root).is_file());
            let mut paths = best_paths(&root, &query, ignored);
            paths.retain(|it| Some(it) != exact.as_ref());
            Ok(FoundFiles { paths: exact.into_iter().chain(paths).collect() })
        })
        .await
    }

    pub(crate) async fn symbols(
        &self,
        workspace: Workspace,
        params: SearchFiles,
    ) -> Result<FoundSymbols> {
        check(&params.query)?;
        self.symbols.find(root(workspace).await?, params.query).await
    }

    pub(crate) async fn rank(&self, Rank { query, candidates }: Rank) -> Result<Vec<Ranked>> {
        check(&query)?;
        blocking(move || Ok(fuzzy::rank(&query, &candidates))).await
    }

    pub(crate) async fn text(&self, workspace: Workspace, params: SearchText) -> Result<FoundText> {
        let search = text_search(workspace, params).await?;
        blocking(move || {
            let found = Mutex::new(Vec::new());
            let never = AtomicBool::new(false);
            let truncated = search.run(MAX_MATCHES, &never, |file| found.lock().push(file));
            let mut found = found.into_inner();
            found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            let matches = found.into_iter().flat_map(|FileHits { path, hits }| {
                let hits = hits.into_iter();
                hits.map(move |hit| TextMatch {
                    path: path.clone(),
                    line: hit.line,
                    text: hit.text,
                })
            });
            Ok(FoundText { matches: matches.collect(), truncated: truncated.then_some(true) })
        })
        .await
    }

    pub(crate) async fn start(&self, workspace: Workspace, params: SearchText) -> Result<AtSearch> {
        Ok(AtSearch { search: self.running.start(text_search(workspace, params).await?) })
    }

    pub(crate) async fn next(&self, AtSearch { search }: AtSearch) -> Result<SearchPage> {
        self.running.next(search).await
    }

    pub(crate) fn cancel(&self, AtSearch { search }: AtSearch) {
        self.running.cancel(search);
    }
}

async fn text_search(workspace: Workspace, params: SearchText) -> Result<TextSearch> {
    check(&params.query)?;
    let root = root(workspace).await?;
    blocking(move || TextSearch::new(root, &params)).await
}

fn check(query: &str) -> Result<()> {
    if query.len() > MAX_QUERY_BYTES {
        return Err(Error::new(ErrorCode::TooLarge, "The query is over 1,000 bytes.")
            .hint("Search for a part of it."));
    }
    Ok(())
}

struct Found {
    path: RelPath,
    on_disk: PathBuf,
    /// Whether it is a regular file and so safe to read: not a symlink, a pipe or the like.
    regular: bool,
}

/// Shows every file that git does not ignore to a visitor, of which `visitor` makes one a thread.
/// It ends when one of them returns false.
fn walk<V: FnMut(Found) -> bool + Send>(root: &Path, visitor: impl Fn() -> V) {
    let mut files = unignored(root);
    files.filter_entry(|entry| entry.file_name() != ".git");
    files.build_parallel().run(|| {
        let mut visit = visitor();
        Box::new(move |entry| {
            let found = entry.ok().and_then(|entry| {
                let regular = entry.file_type().filter(|kind| !kind.is_dir())?.is_file();
                let path = RelPath::below(root, entry.path())?;
                Some(Found { path, on_disk: entry.into_path(), regular })
            });
            if found.is_none_or(&mut visit) { WalkState::Continue } else { WalkState::Quit }
        })
    });
}

/// `ignored` lists the files that git tracks, though the walk leaves them out.
fn best_paths(
    root: &Path,
    query: &str,
    ignored: impl FnOnce() -> Result<Vec<RelPath>> + Send,
) -> Vec<RelPath> {
    let scored = Mutex::new(Vec::new());
    let score = |fuzzy: &mut Fuzzy, path: RelPath| {
        let text = path.to_string();
        let (folder, name) = text.rsplit_once('/').unwrap_or(("", &text));
        if let Some(score) = fuzzy.score(name, folder) {
            scored.lock().push((score, (text.len(), path)));
        }
    };
    std::thread::scope(|threads| {
        threads.spawn(|| {
            let (mut fuzzy, all) = (Fuzzy::new(query), ignored().unwrap_or_default().into_iter());
            all.filter(|it| it.under(root).is_file()).for_each(|it| score(&mut fuzzy, it));
        });
        walk(root, || {
            let (mut fuzzy, score) = (Fuzzy::new(query), &score);
            move |Found { path, .. }| {
                score(&mut fuzzy, path);
                true
            }
        });
    });
    fuzzy::best(scored.into_inner()).map(|(_, (_, path))| path).collect()
}
