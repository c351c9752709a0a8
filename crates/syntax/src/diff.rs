//! Line diffs, ready to paint.

use std::ops::Range;
use std::time::{Duration, Instant};

use model::{DiffLine, Hunk, LineChange, RelPath};
use similar::{Algorithm, DiffOp, DiffTag};

use crate::highlight::{self, Token};
use crate::language::Language;
use crate::words;

const CONTEXT_LINES: usize = 3;
/// Past this the diff is still right, though it may not be the shortest.
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// Lines are compared without their endings, so a change from LF to CRLF makes no hunk.
pub fn diff(path: &RelPath, old: &str, new: &str) -> Vec<Hunk> {
    let (mut old, mut new) = (Side::new(old), Side::new(new));
    let deadline = Some(Instant::now() + TIME_LIMIT);
    let ops =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old.lines, &new.lines, deadline);
    let groups = similar::group_diff_ops(ops, CONTEXT_LINES);

    if let Some(language) = Language::of(path) {
        let ops = || groups.iter().flatten();
        // Unchanged lines take their colours from the new side.
        let removed = ops().filter(|op| op.tag() != DiffTag::Equal).map(DiffOp::old_range);
        std::thread::scope(|threads| {
            threads.spawn(|| old.colour(language, removed));
            new.colour(language, ops().map(DiffOp::new_range));
        });
    }

    let deadline = Instant::now() + TIME_LIMIT;
    let hunk = |ops: &Vec<DiffOp>| {
        let first = ops.first()?;
        Some(Hunk {
            old_start: first.old_range().start as u32 + 1,
            new_start: first.new_range().start as u32 + 1,
            lines: ops.iter().flat_map(|op| lines(op, &old, &new, deadline)).collect(),
        })
    };
    groups.iter().filter_map(hunk).collect()
}

fn lines(op: &DiffOp, old: &Side, new: &Side, deadline: Instant) -> Vec<DiffLine> {
    if op.tag() == DiffTag::Equal {
        return new.paint(op.new_range(), LineChange::Same);
    }
    let mut removed = old.paint(op.old_range(), LineChange::Removed);
    let mut added = new.paint(op.new_range(), LineChange::Added);
    words::mark(&mut removed, &mut added, deadline);
    removed.append(&mut added);
    removed
}

struct Side<'a> {
    text: &'a str,
    lines: Vec<&'a str>,
    /// The byte at which each line starts.
    starts: Vec<usize>,
    tokens: Vec<Token>,
}

impl<'a> Side<'a> {
    fn new(text: &'a str) -> Self {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
        Self { text, lines: text.lines().collect(), starts: starts.collect(), tokens: Vec::new() }
    }

    fn bytes(&self, line: usize) -> Range<usize> {
        self.starts[line]..self.starts[line] + self.lines[line].len()
    }

    fn colour(&mut self, language: &Language, shown: impl Iterator<Item = Range<usize>>) {
        let shown = shown.filter(|lines| !lines.is_empty()).reduce(|a, b| a.start..b.end);
        if let Some(lines) = shown {
            let wanted = self.starts[lines.start]..self.bytes(lines.end - 1).end;
            self.tokens = highlight::tokens(language, self.text, wanted);
        }
    }

    fn paint(&self, lines: Range<usize>, change: LineChange) -> Vec<DiffLine> {
        let paint = |line: usize| DiffLine {
            change,
            text: self.lines[line].to_owned(),
            spans: highlight::spans(self.text, &self.tokens, self.bytes(line)),
            words: Vec::new(),
        };
        lines.map(paint).collect()
    }
}
