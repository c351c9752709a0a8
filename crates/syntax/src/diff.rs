//! Line diffs, ready to paint.

use std::borrow::Cow;
use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use model::{ChangedSymbol, DiffLine, Hunk, LineChange, Lines, RelPath, Side};
use similar::{Algorithm, DiffOp, DiffTag};

use crate::changed::{self, Symbols};
use crate::highlight::{self, Token};
use crate::language::Language;
use crate::{utf16_len, words};

pub(crate) const CONTEXT_LINES: usize = 3;
/// The time limit of a diff. Past it the diff is still right, though it may not be the shortest.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// The most characters of a line that are shown. Laying out a wrapped line of megabytes would
/// freeze the window.
pub const MAX_LINE_CHARS: usize = 5000;
const QUICK_BYTES: usize = 200_000;
/// Bytes of a long line that show before its first difference.
const LEAD_IN: usize = 200;

#[derive(Default)]
pub struct DiffOptions<'a> {
    pub ignore_whitespace: bool,
    /// Unchanged lines to show, besides those next to a change.
    pub reveal: &'a [Lines],
    pub max_lines: Option<usize>,
    /// Leaves out all that takes a parse: colours and symbols.
    pub plain: bool,
}

/// The diff of two versions of a file.
#[derive(Default)]
pub struct Compared {
    pub hunks: Vec<Hunk>,
    pub symbols: Vec<ChangedSymbol>,
    /// How many lines the new text has.
    pub length: u32,
    /// Changed lines that `max_lines` had no room for.
    pub left_out: u32,
    /// Lines that pass for unchanged because whitespace is ignored.
    pub respaced: u32,
}

/// Whether colouring this many bytes would take long enough for a person to notice.
pub fn is_slow_to_compare(path: &RelPath, bytes: usize) -> bool {
    bytes > QUICK_BYTES || Language::of(path).is_some_and(|language| !language.is_loaded())
}

pub fn diff(path: &RelPath, old: &str, new: &str) -> Vec<Hunk> {
    compare(path, old.as_bytes(), new.as_bytes(), &DiffOptions::default()).hunks
}

/// Diffs two versions of a file. Lines are compared without their endings, so a change from LF to
/// CRLF makes no hunk. They are compared as bytes, so a change from one replacement mark to another
/// does.
pub fn compare(path: &RelPath, old: &[u8], new: &[u8], options: &DiffOptions) -> Compared {
    let (mut old, mut new) = (Text::new(old), Text::new(new));
    let (old_keys, new_keys) = (old.keys(options), new.keys(options));
    let ops = line_ops(&old_keys, &new_keys);
    let same = ops.iter().filter(|op| op.tag() == DiffTag::Equal);
    let respaced = same
        .flat_map(|op| op.old_range().zip(op.new_range()))
        .filter(|&(before, after)| old.lines[before] != new.lines[after])
        .count();
    let mut groups = group(&ops, &old.mask(Side::Old, options), &new.mask(Side::New, options));
    keep_first(&mut groups, options.max_lines.unwrap_or(usize::MAX));
    let shown = || groups.iter().flatten();

    if let Some(language) = Language::of(path).filter(|_| !options.plain && !groups.is_empty()) {
        // Unchanged lines take their colours from the new side.
        let removed = shown().filter(|op| op.tag() != DiffTag::Equal).map(DiffOp::old_range);
        std::thread::scope(|threads| {
            threads.spawn(|| old.parse(path, language, removed));
            new.parse(path, language, shown().map(DiffOp::new_range));
        });
    }

    let deadline = Instant::now() + TIME_LIMIT;
    let hunk = |ops: &Vec<DiffOp>| {
        let first = ops.first()?;
        Some(Hunk {
            old_start: first.old_range().start as u32 + 1,
            new_start: first.new_range().start as u32 + 1,
            lines: ops.iter().flat_map(|op| lines(op, &old, &new, deadline)).collect(),
            within: new.symbols.around(first.new_range().start),
        })
    };
    Compared {
        hunks: groups.iter().filter_map(hunk).collect(),
        symbols: changed::between((&old.symbols, &old_keys), (&new.symbols, &new_keys)),
        length: new.lines.len() as u32,
        left_out: (changed_lines(ops.iter()) - changed_lines(shown())) as u32,
        respaced: respaced as u32,
    }
}

pub(crate) fn line_ops<Line: Hash + Ord>(old: &[Line], new: &[Line]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + TIME_LIMIT);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline)
}

fn changed_lines<'a>(ops: impl Iterator<Item = &'a DiffOp>) -> usize {
    ops.filter(|op| op.tag() != DiffTag::Equal).map(height).sum()
}

fn height(op: &DiffOp) -> usize {
    let removed = if op.tag() == DiffTag::Equal { 0 } else { op.old_range().len() };
    removed + op.new_range().len()
}

/// Splits the ops into hunks wherever an unchanged line is neither near a change nor revealed.
fn group(ops: &[DiffOp], old_revealed: &[bool], new_revealed: &[bool]) -> Vec<Vec<DiffOp>> {
    let (mut groups, mut open) = (Vec::new(), Vec::new());
    for (index, op) in ops.iter().enumerate() {
        let DiffOp::Equal { old_index, new_index, len } = *op else {
            open.push(*op);
            continue;
        };
        let is_shown = |at: usize| {
            (index > 0 && at < CONTEXT_LINES)
                || (index + 1 < ops.len() && at + CONTEXT_LINES >= len)
                || old_revealed[old_index + at]
                || new_revealed[new_index + at]
        };
        let mut at = 0;
        for run in (0..len).map(is_shown).collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            if run[0] {
                let (old_index, new_index) = (old_index + at, new_index + at);
                open.push(DiffOp::Equal { old_index, new_index, len: run.len() });
            } else if !open.is_empty() {
                groups.push(std::mem::take(&mut open));
            }
            at += run.len();
        }
    }
    groups.extend(Some(open).filter(|open| !open.is_empty()));
    groups
}

/// Cuts the hunks down to `room` lines. A rewrite that is cut keeps the start of both its sides, so
/// that they can still be compared.
fn keep_first(groups: &mut Vec<Vec<DiffOp>>, mut room: usize) {
    groups.retain_mut(|ops| {
        ops.retain_mut(|op| {
            match op {
                DiffOp::Equal { len, .. }
                | DiffOp::Delete { old_len: len, .. }
                | DiffOp::Insert { new_len: len, .. } => *len = room.min(*len),
                DiffOp::Replace { old_len, new_len, .. } => {
                    *old_len = (room - (room / 2).min(*new_len)).min(*old_len);
                    *new_len = (room - *old_len).min(*new_len);
                }
            }
            room -= height(op);
            height(op) > 0
        });
        !ops.is_empty()
    });
}

fn lines(op: &DiffOp, old: &Text, new: &Text, deadline: Instant) -> Vec<DiffLine> {
    if op.tag() == DiffTag::Equal {
        return op.new_range().map(|line| new.paint(line, LineChange::Same, None)).collect();
    }
    let paint =
        |own: &Text, lines: Range<usize>, change, other: &Text, mut others: Range<usize>| {
            lines
                .map(|line| own.paint(line, change, others.next().map(|at| other.line(at))))
                .collect()
        };
    let mut removed: Vec<_> = paint(old, op.old_range(), LineChange::Removed, new, op.new_range());
    let mut added: Vec<_> = paint(new, op.new_range(), LineChange::Added, old, op.old_range());
    words::mark(&mut removed, &mut added, deadline);
    removed.append(&mut added);
    removed
}

struct Text<'a> {
    lines: Vec<&'a [u8]>,
    shown: Cow<'a, str>,
    /// Where each line lies in `shown`.
    bytes: Vec<Range<usize>>,
    tokens: Vec<Token>,
    symbols: Symbols,
}

/// Where each line lies, without its ending.
fn line_ranges(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive(|byte| *byte == b'\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        let bare = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        Some(start..start + bare.len())
    })
}

impl<'a> Text<'a> {
    fn new(raw: &'a [u8]) -> Self {
        let shown = String::from_utf8_lossy(raw);
        Self {
            lines: line_ranges(raw).map(|line| &raw[line]).collect(),
            bytes: line_ranges(shown.as_bytes()).collect(),
            shown,
            tokens: Vec::new(),
            symbols: Symbols::default(),
        }
    }

    fn line(&self, line: usize) -> &str {
        &self.shown[self.bytes[line].clone()]
    }

    /// Each line as it is compared.
    fn keys(&self, options: &DiffOptions) -> Vec<Cow<'a, [u8]>> {
        let key = |line: &&'a [u8]| match options.ignore_whitespace {
            true => line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect(),
            false => Cow::Borrowed(*line),
        };
        self.lines.iter().map(key).collect()
    }

    /// For each line, whether it is asked for.
    fn mask(&self, side: Side, options: &DiffOptions) -> Vec<bool> {
        let mut mask = vec![false; self.lines.len()];
        for lines in options.reveal.iter().filter(|lines| lines.side == side) {
            let end = mask.len().min(lines.end_line as usize);
            mask[end.min(lines.line.saturating_sub(1) as usize)..end].fill(true);
        }
        mask
    }

    fn parse(
        &mut self,
        path: &RelPath,
        language: &Language,
        shown: impl Iterator<Item = Range<usize>>,
    ) {
        let shown = shown.filter(|lines| !lines.is_empty()).reduce(|a, b| a.start..b.end);
        if let Some(lines) = shown {
            let wanted = self.bytes[lines.start].start..self.bytes[lines.end - 1].end;
            self.tokens = highlight::tokens(language, &self.shown, wanted);
        }
        self.symbols = Symbols::of(path, &self.shown);
    }

    /// Makes one line of the diff. A line that is too long shows the part where it starts to differ
    /// from `opposite`.
    fn paint(&self, line: usize, change: LineChange, opposite: Option<&str>) -> DiffLine {
        let whole = self.line(line);
        let (mut part, mut words, mut cut) = (0..whole.len(), Vec::new(), None);
        if whole.len() > MAX_LINE_CHARS && whole.chars().nth(MAX_LINE_CHARS).is_some() {
            let differing = opposite.map(|opposite| difference(whole, opposite));
            let first = differing.as_ref().map_or(0, |bytes| bytes.start);
            let start = whole.floor_char_boundary(first.saturating_sub(LEAD_IN));
            let length = whole[start..].char_indices().nth(MAX_LINE_CHARS);
            part = start..length.map_or(whole.len(), |(length, _)| start + length);
            let unit = |byte: usize| utf16_len(&whole[start..byte.min(part.end)]);
            words.extend(differing.map(|bytes| (unit(bytes.start), unit(bytes.end))));
            let letters = |text: &str| text.chars().count() as u32;
            cut = Some((letters(&whole[..start]), letters(&whole[part.end..])));
        }
        let offset = self.bytes[line].start;
        let window = offset + part.start..offset + part.end;
        let spans = highlight::spans(&self.shown, &self.tokens, window);
        DiffLine { change, text: whole[part].to_owned(), spans, words, cut }
    }
}

/// What is left of `line` without the start and the end that it shares with `other`.
fn difference(line: &str, other: &str) -> Range<usize> {
    let (line_bytes, other) = (line.as_bytes(), other.as_bytes());
    let start = line_bytes.iter().zip(other).take_while(|(a, b)| a == b).count();
    let backwards = line_bytes[start..].iter().rev().zip(other[start..].iter().rev());
    let end = line.len() - backwards.take_while(|(a, b)| a == b).count();
    line.floor_char_boundary(start)..line.ceil_char_boundary(end)
}
