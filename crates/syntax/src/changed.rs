//! Which functions and types differ between two versions of a file.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use model::{ChangedSymbol, RelPath, Symbol, SymbolKind, SymbolStatus};

use crate::diff::MAX_LINE_CHARS;
use crate::fingerprint::{Fingerprint, Normal, is_test_call};
use crate::outline::is_code;

#[derive(Default)]
pub(crate) struct Symbols(Normal);

/// A function or type, apart from those inside it.
struct Part<'a> {
    symbol: &'a Symbol,
    parent: Option<&'a str>,
    /// A hash of its name and the names around it.
    identity: u64,
    content: Fingerprint,
}

type Version<'a> = (&'a Symbols, &'a [Cow<'a, [u8]>]);

impl Symbols {
    pub(crate) fn of(path: &RelPath, text: &str) -> Self {
        Self(is_code(path).then(|| Normal::of(path, text)).flatten().unwrap_or_default())
    }

    /// The innermost symbol that began above `line`, which counts from 0, and holds it.
    pub(crate) fn around(&self, line: usize) -> Option<String> {
        let (mut level, mut found) = (&self.0.symbols, None);
        while let Some(symbol) = level[..level.partition_point(|it| span(it).start < line)].last()
            && span(symbol).contains(&line)
        {
            (level, found) = (&symbol.children, Some(symbol.name.clone()));
        }
        found
    }
}

/// The symbols that differ between two versions. Each side comes with its lines as they are
/// compared. A symbol that only moved has not changed, and neither has a type because one of its
/// methods did.
pub(crate) fn between(old: Version, new: Version) -> Vec<ChangedSymbol> {
    let (old, new) = (parts(old), parts(new));
    let (old, new) = (without(&old, &new), without(&new, &old));
    let mut namesakes = HashMap::<u64, VecDeque<&Part>>::new();
    for part in old {
        namesakes.entry(part.identity).or_default().push_back(part);
    }
    let listed = |part: &Part, status| ChangedSymbol {
        name: part.symbol.name.clone(),
        status,
        is_function: part.symbol.kind != SymbolKind::Type && !is_test_call(part.symbol),
        parent: part.parent.map(str::to_owned),
        line: part.symbol.line,
    };
    let mut changed = Vec::new();
    for part in new {
        let was = namesakes.get_mut(&part.identity).and_then(VecDeque::pop_front);
        changed.push(listed(part, was.map_or(SymbolStatus::Added, |_| SymbolStatus::Changed)));
    }
    let mut removed: Vec<_> = namesakes.into_values().flatten().collect();
    removed.sort_by_key(|part| (part.symbol.line, &part.symbol.name));
    changed.extend(removed.into_iter().map(|part| listed(part, SymbolStatus::Removed)));
    changed
}

/// Those of `parts` that have no exact match among `others`. Overloads share a name, so each
/// match is used once.
fn without<'p, 'a>(parts: &'p [Part<'a>], others: &[Part]) -> Vec<&'p Part<'a>> {
    let mut matches = HashMap::<_, isize>::new();
    for other in others {
        *matches.entry((other.identity, other.content)).or_default() += 1;
    }
    let unmatched = |part: &&Part| {
        let left = matches.entry((part.identity, part.content)).or_default();
        *left -= 1;
        *left < 0
    };
    parts.iter().filter(unmatched).collect()
}

fn parts<'a>((symbols, lines): Version<'a>) -> Vec<Part<'a>> {
    let mut found = Vec::new();
    collect(&symbols.0.symbols, None, 0, (symbols, lines), &mut found);
    found
}

fn collect<'a>(
    symbols: &'a [Symbol],
    parent: Option<&'a str>,
    around: u64,
    version @ (Symbols(normal), lines): Version,
    found: &mut Vec<Part<'a>>,
) {
    // Lines cannot tell apart the symbols of a minified file.
    let is_readable = |symbol: &&Symbol| {
        lines.get(span(symbol).start).is_some_and(|line| line.len() <= MAX_LINE_CHARS)
    };
    for symbol in symbols.iter().filter(is_readable) {
        let identity = hash([(around, &symbol.name, &symbol.detail)]);
        if is_listed(symbol) {
            let content =
                normal.fingerprint(symbol, symbol.children.iter().filter(|it| is_listed(it)));
            found.push(Part { symbol, parent, identity, content });
        }
        collect(&symbol.children, Some(&symbol.name), identity, version, found);
    }
}

fn is_listed(symbol: &Symbol) -> bool {
    matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Type)
}

/// A symbol's lines, counted from 0.
fn span(symbol: &Symbol) -> Range<usize> {
    symbol.line.saturating_sub(1) as usize..symbol.end_line as usize
}

fn hash(items: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    items.into_iter().for_each(|item| item.hash(&mut hasher));
    hasher.finish()
}
