//! Finds functions and types by name. A file is parsed only once its text could hold the name.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use model::{Error, RelPath, Result, Symbol, SymbolKind};
use parking_lot::Mutex;
use protocol::{FoundSymbol, FoundSymbols};
use tokio_util::task::AbortOnDropHandle;

use super::fuzzy::{self, Fuzzy};
use super::{Found, walk};
use crate::code::files::shown_text;
use crate::core::{blocking, keep_for};

/// The largest file that is parsed. Larger ones are mostly generated.
const MAX_FILE_BYTES: u64 = 1 << 20;
/// How long a call parses files before it answers with what it has.
const PARSING_TIME: Duration = Duration::from_millis(400);
/// How long an unused index is kept, so that an idle host holds none.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(super) struct Index(Mutex<Option<(Weak<Outlines>, AbortOnDropHandle<()>)>>);

#[derive(Default)]
struct Outlines {
    files: Mutex<HashMap<PathBuf, Arc<Outlined>>>,
    /// Counts calls, so that one stops parsing when the next keystroke's begins.
    calls: AtomicU32,
}

struct Outlined {
    stamp: (SystemTime, u64),
    symbols: Vec<(String, SymbolKind, u32)>,
}

impl Index {
    pub(super) async fn find(&self, root: PathBuf, query: String) -> Result<FoundSymbols> {
        let outlines = self.renew();
        blocking(move || outlines.find(&root, &query)).await
    }

    fn renew(&self) -> Arc<Outlines> {
        let mut kept = self.0.lock();
        let outlines = kept.as_ref().and_then(|(kept, _)| kept.upgrade()).unwrap_or_default();
        *kept = Some((Arc::downgrade(&outlines), keep_for(outlines.clone(), IDLE_TIMEOUT)));
        outlines
    }
}

impl Outlines {
    fn find(&self, root: &Path, query: &str) -> Result<FoundSymbols> {
        let (call, prefilter) = (self.calls.fetch_add(1, Relaxed) + 1, &prefilter(query)?);
        let (began, complete) = (&std::sync::OnceLock::new(), &AtomicBool::new(true));
        let may_parse = &|| {
            let in_time = began.get_or_init(Instant::now).elapsed() < PARSING_TIME;
            complete.fetch_and(in_time && self.calls.load(Relaxed) == call, Relaxed);
            complete.load(Relaxed)
        };
        let scored = Mutex::new(Vec::new());
        walk(root, || {
            let (mut fuzzy, scored) = (Fuzzy::new(query), &scored);
            move |file: Found| {
                let Some(outlined) = self.of(&file, prefilter, may_parse) else { return true };
                for (name, kind, line) in &outlined.symbols {
                    if let Some(score) = fuzzy.score(name, "") {
                        let order = (name.len(), file.path.clone(), *line, name.clone());
                        scored.lock().push((score, (order, *kind)));
                    }
                }
                true
            }
        });
        let symbols = fuzzy::best(scored.into_inner())
            .map(|(_, ((_, path, line, name), kind))| FoundSymbol { name, kind, path, line });
        Ok(FoundSymbols { symbols: symbols.collect(), complete: complete.load(Relaxed) })
    }

    fn of(
        &self,
        Found { path, on_disk, regular }: &Found,
        prefilter: &RegexMatcher,
        may_parse: impl Fn() -> bool,
    ) -> Option<Arc<Outlined>> {
        if !regular || !syntax::is_code(path) {
            return None;
        }
        let metadata = fs::metadata(on_disk).ok().filter(|it| it.len() <= MAX_FILE_BYTES)?;
        let stamp = (metadata.modified().ok()?, metadata.len());
        if let Some(known) = self.files.lock().get(on_disk).filter(|known| known.stamp == stamp) {
            return Some(known.clone());
        }
        let bytes = fs::read(on_disk).ok()?;
        if !prefilter.is_match(&bytes).ok()? || !may_parse() {
            return None;
        }
        let outlined = Arc::new(Outlined { stamp, symbols: flat(path, &shown_text(&bytes)) });
        self.files.lock().insert(on_disk.clone(), outlined.clone());
        Some(outlined)
    }
}

/// Matches a word that has the letters of the query's longest word, in their order.
fn prefilter(query: &str) -> Result<RegexMatcher> {
    let word = query.split_whitespace().max_by_key(|word| word.len()).unwrap_or_default();
    let letters = word.chars().filter(|letter| letter.is_alphanumeric()).take(16);
    let pattern = letters.map(String::from).collect::<Vec<_>>().join(r"(?-u:[^\s(,;])*");
    RegexMatcherBuilder::new().case_insensitive(true).build(&pattern).map_err(Error::internal)
}

fn flat(path: &RelPath, text: &str) -> Vec<(String, SymbolKind, u32)> {
    let (mut all, mut waiting) = (Vec::new(), syntax::outline(path, text));
    while let Some(Symbol { name, kind, line, children, .. }) = waiting.pop() {
        waiting.extend(children);
        if kind != SymbolKind::Implementation {
            all.push((name, kind, line));
        }
    }
    all
}
