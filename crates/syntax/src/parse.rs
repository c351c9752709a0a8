//! Parsing and querying, within limits of size and time.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{
    ParseOptions, Parser, Query, QueryCursor, QueryCursorOptions, QueryMatch, StreamingIterator,
};

use crate::language::Language;

/// The size limit of text that is parsed.
const MAX_BYTES: usize = 4 << 20;
/// The time limit of a parse. Error recovery can take minutes on text that is not in the language.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// Parses the whole text, and gives `each` the matches that touch `wanted`. Past a limit there are
/// fewer, or none.
pub(crate) fn for_matches(
    language: &Language,
    query: &Query,
    text: &str,
    wanted: Range<usize>,
    mut each: impl FnMut(&QueryMatch),
) {
    let mut parser = Parser::new();
    if wanted.is_empty()
        || text.len() > MAX_BYTES
        || parser.set_language(&language.grammar()).is_err()
    {
        return;
    }
    let deadline = Instant::now() + TIME_LIMIT;
    let in_time = || {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let bytes = text.as_bytes();
    let Some(tree) = parser.parse_with_options(
        &mut |at, _| bytes.get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut |_| in_time())),
    ) else {
        return;
    };

    let mut cursor = QueryCursor::new();
    let mut progress = |_: &_| in_time();
    let options = QueryCursorOptions::new().progress_callback(&mut progress);
    cursor.set_byte_range(wanted);
    let mut matches = cursor.matches_with_options(query, tree.root_node(), bytes, options);
    while let Some(matched) = matches.next() {
        each(matched);
    }
}
