//! Colours from a tree-sitter parse.

use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use model::{RelPath, Span, TokenClass};
use tree_sitter::{ParseOptions, Parser, QueryCursor, QueryCursorOptions, StreamingIterator};

use crate::language::{Language, Paint};
use crate::utf16_len;

/// Longer text stays plain.
const MAX_BYTES: usize = 4 << 20;
/// Error recovery can take minutes on text that is not in the language.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A run of one colour, in bytes.
pub(crate) struct Token {
    bytes: Range<usize>,
    class: TokenClass,
}

/// Ordered spans that do not overlap. Empty for an unknown language, or past the limits.
pub fn highlight(path: &RelPath, text: &str) -> Vec<Span> {
    Language::of(path).map(|language| highlight_as(language, text)).unwrap_or_default()
}

pub(crate) fn highlight_as(language: &Language, text: &str) -> Vec<Span> {
    spans(text, &tokens(language, text, 0..text.len()), 0..text.len())
}

/// Parses the whole text, but colours only what touches `wanted`.
pub(crate) fn tokens(language: &Language, text: &str, wanted: Range<usize>) -> Vec<Token> {
    if wanted.is_empty() || text.len() > MAX_BYTES {
        return Vec::new();
    }
    captures(language, text, wanted).map(flatten).unwrap_or_default()
}

/// The part of `tokens` that lies in `window`, counted from the window's start.
pub(crate) fn spans(text: &str, tokens: &[Token], window: Range<usize>) -> Vec<Span> {
    let (mut byte, mut unit) = (window.start, 0);
    let mut advance = |to: usize| {
        let to = text.floor_char_boundary(to.clamp(byte, window.end));
        unit += utf16_len(&text[byte..to]);
        byte = to;
        unit
    };
    let first = tokens.partition_point(|token| token.bytes.end <= window.start);
    tokens[first..]
        .iter()
        .take_while(|token| token.bytes.start < window.end)
        .map(|token| Span(advance(token.bytes.start), advance(token.bytes.end), token.class))
        .filter(|span| span.0 < span.1)
        .collect()
}

fn captures(
    language: &Language,
    text: &str,
    wanted: Range<usize>,
) -> Option<Vec<(Range<usize>, Paint)>> {
    let highlights = language.highlights()?;
    let deadline = Instant::now() + TIME_LIMIT;
    let in_time = || {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };

    let bytes = text.as_bytes();
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).ok()?;
    let tree = parser.parse_with_options(
        &mut |at, _| bytes.get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut |_| in_time())),
    )?;

    let mut found = Vec::new();
    let mut cursor = QueryCursor::new();
    let mut progress = |_: &_| in_time();
    let options = QueryCursorOptions::new().progress_callback(&mut progress);
    cursor.set_byte_range(wanted);
    let mut matches =
        cursor.matches_with_options(&highlights.query, tree.root_node(), bytes, options);
    while let Some(matched) = matches.next() {
        found.extend(matched.captures().iter().filter_map(|capture| {
            Some((capture.node.byte_range(), highlights.paints[capture.index as usize]?))
        }));
    }
    Some(found)
}

/// Captures nest as their nodes do; the innermost one colours each byte.
fn flatten(mut captures: Vec<(Range<usize>, Paint)>) -> Vec<Token> {
    captures.sort_unstable_by_key(|(bytes, paint)| (bytes.start, Reverse(bytes.end), paint.rank));
    let mut tokens: Vec<Token> = Vec::new();
    let mut painted = 0;
    let mut paint_to = |end: usize, class: Option<TokenClass>| {
        if let Some(class) = class.filter(|_| painted < end) {
            match tokens.last_mut() {
                Some(last) if last.class == class && last.bytes.end == painted => {
                    last.bytes.end = end;
                }
                _ => tokens.push(Token { bytes: painted..end, class }),
            }
        }
        painted = painted.max(end);
    };

    let mut open: Vec<(usize, Option<TokenClass>)> = Vec::new();
    for (bytes, paint) in captures {
        while let Some((end, class)) = open.pop_if(|(end, _)| *end <= bytes.start) {
            paint_to(end, class);
        }
        paint_to(bytes.start, open.last().and_then(|(_, class)| *class));
        open.push((bytes.end, paint.class));
    }
    for (end, class) in open.into_iter().rev() {
        paint_to(end, class);
    }
    tokens
}
