//! Where quoted lines have gone in a later text.

use std::ops::Range;

use similar::{DiffOp, DiffTag};

use crate::diff::line_ops;

/// Characters of a line that a quote keeps.
const MAX_QUOTED_CHARS: usize = 500;

/// Where quoted lines are in the later text. Lines count from 0.
#[derive(Debug, PartialEq)]
pub struct Followed {
    pub lines: Range<usize>,
    /// Whether the lines are unchanged. If not, `lines` is what stands in their place.
    pub intact: bool,
}

pub fn quote(text: &str, lines: Range<usize>) -> Vec<String> {
    let cut = |line: &str| match line.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    };
    text.lines().skip(lines.start).take(lines.len()).map(cut).collect()
}

/// Finds `quoted`, which began at line `start` of `old`, in `new`. Indentation may differ.
/// Without `old`, only the quote itself can be looked for.
pub fn follow(old: Option<&str>, start: usize, quoted: &[String], new: &str) -> Followed {
    let (was, new) = (start..start + quoted.len(), trimmed(new));
    let last = new.len().saturating_sub(1);
    let Some(old) = old.map(trimmed).filter(|old| was.end <= old.len() && !was.is_empty()) else {
        let places = places(&new, quoted.len(), |index, line| is_quoted(line, &quoted[index]));
        return match places[..] {
            _ if places.contains(&start) => Followed { lines: was, intact: true },
            [only] => Followed { lines: only..only + quoted.len(), intact: true },
            _ => Followed { lines: start.min(last)..start.min(last) + 1, intact: false },
        };
    };

    let (ops, wanted) = (line_ops(&old, &new), &old[was.clone()]);
    let (first, end) = (image(&ops, was.start).start, image(&ops, was.end - 1).end);
    if new.get(first..end) == Some(wanted) {
        return Followed { lines: first..end, intact: true };
    }
    // Code that moved is followed only if it had no twin to be mistaken for.
    let places = |text| places(text, wanted.len(), |index, line| line == wanted[index]);
    if let ([_], [only]) = (&places(&old)[..], &places(&new)[..]) {
        return Followed { lines: *only..only + wanted.len(), intact: true };
    }
    let first = first.min(last);
    Followed { lines: first..end.clamp(first + 1, last + 1), intact: false }
}

fn trimmed(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).collect()
}

fn is_quoted(line: &str, quoted: &str) -> bool {
    let cut = quoted.strip_suffix('…').filter(|kept| kept.chars().count() == MAX_QUOTED_CHARS);
    cut.map_or(line == quoted.trim(), |kept| line.starts_with(kept.trim()))
}

/// Each line of `text` at which `length` lines in a row fit.
fn places(text: &[&str], length: usize, fits: impl Fn(usize, &str) -> bool) -> Vec<usize> {
    let starts = 0..(text.len() + 1).saturating_sub(length);
    starts.filter(|start| (0..length).all(|index| fits(index, text[start + index]))).collect()
}

/// The new lines that stand where an old one did.
fn image(ops: &[DiffOp], line: usize) -> Range<usize> {
    let Some(op) = ops.iter().find(|op| op.old_range().contains(&line)) else { return 0..0 };
    let (old, new) = (op.old_range(), op.new_range());
    let opposite = new.start + (line - old.start);
    match op.tag() {
        DiffTag::Delete => new,
        // The last of the old lines answers for all that remain of the new.
        _ if line + 1 == old.end => opposite.min(new.end - 1)..new.end,
        _ => opposite.min(new.end - 1)..(opposite + 1).min(new.end),
    }
}
