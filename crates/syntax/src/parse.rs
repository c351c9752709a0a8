//! Parsing and querying, within limits of size and time.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{
    ParseOptions, Parser, Query, QueryCursor, QueryCursorOptions, QueryMatch, StreamingIterator,
    Tree,
};

use crate::language::Language;

/// The size limit of text that is parsed.
const MAX_BYTES: usize = 4 << 20;
/// The time limit of a parse. Error recovery can take minutes on text that is not in the language.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Parses the whole text, or a component's scripts. None past a limit.
pub(crate) fn parse(language: &Language, text: &str) -> Option<Tree> {
    match language.is_component() {
        true => parse_elements(language, text, &parse(Language::named("html")?, text)?, "script"),
        false => parse_within(language, text, &[]),
    }
}

/// Parses what the outermost elements of one name hold in the `markup` of a text.
pub(crate) fn parse_elements(
    language: &Language,
    text: &str,
    markup: &Tree,
    name: &str,
) -> Option<Tree> {
    let root = markup.root_node();
    let mut cursor = root.walk();
    let elements =
        root.children(&mut cursor).filter(|it| it.kind().strip_suffix("_element") == Some(name));
    let mut ranges: Vec<_> = elements.filter_map(|it| Some(it.child(1)?.range())).collect();
    // No ranges at all would stand for the whole text.
    if ranges.is_empty() {
        let all = root.range();
        ranges.push(tree_sitter::Range {
            end_byte: all.start_byte,
            end_point: all.start_point,
            ..all
        });
    }
    parse_within(language, text, &ranges)
}

fn parse_within(language: &Language, text: &str, ranges: &[tree_sitter::Range]) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_included_ranges(ranges).ok()?;
    parser.set_language(&language.grammar()).ok().filter(|()| text.len() <= MAX_BYTES)?;
    let (bytes, deadline) = (text.as_bytes(), Instant::now() + TIME_LIMIT);
    parser.parse_with_options(
        &mut |at, _| bytes.get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut |_| until(deadline))),
    )
}

/// Gives `each` the matches that touch `wanted`. Past the time limit there are fewer.
pub(crate) fn for_matches<'t>(
    tree: &'t Tree,
    query: &Query,
    text: &str,
    wanted: Range<usize>,
    mut each: impl FnMut(&QueryMatch<'_, 't>),
) {
    let (mut cursor, deadline) = (QueryCursor::new(), Instant::now() + TIME_LIMIT);
    let mut progress = |_: &_| until(deadline);
    let options = QueryCursorOptions::new().progress_callback(&mut progress);
    cursor.set_byte_range(wanted);
    let mut matches =
        cursor.matches_with_options(query, tree.root_node(), text.as_bytes(), options);
    while let Some(matched) = matches.next() {
        each(matched);
    }
}

fn until(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
