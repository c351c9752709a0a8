//! Finding files, symbols and text.

mod fuzzy;
mod running;
mod symbols;
mod text;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use ignore::WalkState;
use model::{Error, ErrorCode, RelPath, Result};
use parking_lot::Mutex;
use protocol::{
    AtSearch, FileHits, FoundFiles, FoundSymbols, FoundText, Nothing, Rank, Ranked, SearchFiles,
    SearchMethods, SearchPage, SearchText, TextMatch,
};

use self::fuzzy::Fuzzy;
use self::text::TextSearch;
use crate::files::unignored;
use crate::{Session, blocking};

const MOST_QUERY_BYTES: usize = 1_000;
const MOST_MATCHES: usize = 100_000;

/// What a session's searches keep between calls.
#[derive(Default)]
pub(crate) struct Searches {
    running: running::Running,
    symbols: symbols::Index,
}

#[async_trait::async_trait]
impl SearchMethods for Session {
    async fn search_files(&self, params: SearchFiles) -> Result<FoundFiles> {
        check(&params.query)?;
        let root = self.root(&params.workspace).await?;
        blocking(move || Ok(FoundFiles { paths: best_paths(&root, &params.query) })).await
    }

    async fn search_symbols(&self, params: SearchFiles) -> Result<FoundSymbols> {
        check(&params.query)?;
        self.searches.symbols.find(self.root(&params.workspace).await?, params.query).await
    }

    async fn search_rank(&self, Rank { query, candidates }: Rank) -> Result<Vec<Ranked>> {
        check(&query)?;
        blocking(move || Ok(fuzzy::rank(&query, &candidates))).await
    }

    async fn search_text(&self, params: SearchText) -> Result<FoundText> {
        let search = self.text_search(params).await?;
        blocking(move || {
            let found = Mutex::new(Vec::new());
            let never = AtomicBool::new(false);
            let truncated = search.run(MOST_MATCHES, &never, |file| found.lock().push(file));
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

    async fn search_start(&self, params: SearchText) -> Result<AtSearch> {
        Ok(AtSearch { search: self.searches.running.start(self.text_search(params).await?) })
    }

    async fn search_next(&self, AtSearch { search }: AtSearch) -> Result<SearchPage> {
        self.searches.running.next(search).await
    }

    async fn search_cancel(&self, AtSearch { search }: AtSearch) -> Result<Nothing> {
        self.searches.running.cancel(search);
        Ok(Nothing {})
    }
}

impl Session {
    async fn text_search(&self, params: SearchText) -> Result<TextSearch> {
        check(&params.query)?;
        let root = self.root(&params.workspace).await?;
        blocking(move || TextSearch::new(root, &params)).await
    }
}

fn check(query: &str) -> Result<()> {
    if query.len() > MOST_QUERY_BYTES {
        return Err(Error::new(ErrorCode::TooLarge, "The query is over 1,000 bytes.")
            .hint("Search for a part of it."));
    }
    Ok(())
}

struct Found {
    path: RelPath,
    on_disk: PathBuf,
    /// Not a symlink, a pipe or the like, so it is safe to read.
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

fn best_paths(root: &Path, query: &str) -> Vec<RelPath> {
    let scored = Mutex::new(Vec::new());
    walk(root, || {
        let (mut fuzzy, scored) = (Fuzzy::new(query), &scored);
        move |Found { path, .. }| {
            let text = path.to_string();
            let (folder, name) = text.rsplit_once('/').unwrap_or(("", &text));
            if let Some(score) = fuzzy.score(name, folder) {
                scored.lock().push((score, (text.len(), path)));
            }
            true
        }
    });
    fuzzy::best(scored.into_inner()).map(|(_, (_, path))| path).collect()
}
