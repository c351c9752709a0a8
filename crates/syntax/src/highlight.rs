//! Colours from a tree-sitter parse.

use std::cmp::Reverse;
use std::ops::Range;

use model::{RelPath, Span, TokenClass};
use tree_sitter::Tree;

use crate::language::{Language, Paint};
use crate::parse::{for_matches, parse, parse_elements};
use crate::utf16_len;

/// The size of an excerpt: it starts up to twice this many lines before the one asked for, and ends
/// as far after.
const EXCERPT_LINES: usize = 150;
const MAX_EXCERPT_BYTES: usize = 256 << 10;

/// A run of one colour, in bytes.
pub(crate) struct Token {
    bytes: Range<usize>,
    class: TokenClass,
}

/// A file's colours, as ordered spans that do not overlap. Empty for an unknown language, or past
/// the limits.
pub fn highlight(path: &RelPath, text: &str) -> Vec<Span> {
    Language::of(path).map(|language| highlight_as(language, text)).unwrap_or_default()
}

/// Colours the lines around `line` from a parse of those alone. That is quick in a file of any
/// length, and wrong where the excerpt starts inside a long comment or string.
pub fn highlight_near(path: &RelPath, text: &str, line: u32) -> Vec<Span> {
    let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    let earliest = (line as usize).saturating_sub(2 * EXCERPT_LINES);
    let wanted = line as usize - earliest + 2 * EXCERPT_LINES;
    let starts: Vec<usize> = starts.skip(earliest).take(wanted + 1).collect();
    let Some(first) = starts.first() else { return Vec::new() };
    // A line that is not indented most likely begins a declaration.
    let mut leading = starts.iter().take(EXCERPT_LINES).filter(|_| earliest > 0);
    let from = *leading.find(|at| text[**at..].starts_with(char::is_alphabetic)).unwrap_or(first);
    let to = starts.get(wanted).copied().unwrap_or(text.len());
    if to - from > MAX_EXCERPT_BYTES {
        return Vec::new();
    }
    // The declaration that the excerpt cuts in two does not parse, so its last lines stay plain.
    let sound = starts.get(wanted).map_or(to, |_| starts[wanted - EXCERPT_LINES / 2]);
    let (excerpt, shown, before) = (&text[from..to], 0..sound - from, utf16_len(&text[..from]));
    let found = Language::of(path).map(|language| tokens(language, excerpt, shown.clone()));
    let spans = spans(excerpt, &found.unwrap_or_default(), shown).into_iter();
    spans.map(|Span(from, to, class)| Span(from + before, to + before, class)).collect()
}

pub(crate) fn highlight_as(language: &Language, text: &str) -> Vec<Span> {
    spans(text, &tokens(language, text, 0..text.len()), 0..text.len())
}

/// Parses the whole text, but colours only what touches `wanted`.
pub(crate) fn tokens(language: &Language, text: &str, wanted: Range<usize>) -> Vec<Token> {
    if language.highlights().is_none() || wanted.is_empty() {
        return Vec::new();
    }
    let mut captures = Vec::new();
    for (language, tree) in layers(language, text).unwrap_or_default() {
        let Some(highlights) = language.highlights() else { continue };
        for_matches(&tree, &highlights.query, text, wanted.clone(), |matched| {
            captures.extend(matched.captures().iter().filter_map(|capture| {
                Some((capture.node.byte_range(), highlights.paints[capture.index as usize]?))
            }));
        });
    }
    flatten(captures)
}

/// A text's tree, or a component's three: its markup, scripts and styles.
fn layers<'a>(language: &'a Language, text: &str) -> Option<Vec<(&'a Language, Tree)>> {
    if !language.is_component() {
        return Some(vec![(language, parse(language, text)?)]);
    }
    let (html, css) = (Language::named("html")?, Language::named("css")?);
    let markup = parse(html, text)?;
    let scripts = parse_elements(language, text, &markup, "script")?;
    let styles = parse_elements(css, text, &markup, "style")?;
    Some(vec![(html, markup), (language, scripts), (css, styles)])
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

/// Turns nested captures into runs that do not overlap. Captures nest as their nodes do; the
/// innermost one colours each byte.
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
