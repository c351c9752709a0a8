//! Which words differ between a removed line and the added line that took its place.

use std::ops::Range;
use std::time::Instant;

use model::DiffLine;
use similar::{Algorithm, DiffOp, DiffTag};

use crate::utf16_len;

/// How many added lines are tried as a removed line's counterpart.
const LOOKAHEAD: usize = 8;
/// The longest line that gets word marks. Longer lines are minified or generated, and nobody reads
/// them word by word.
const MAX_LINE_BYTES: usize = 2000;
/// The least similarity of two lines that are paired. Below it, marks would only be noise.
const MIN_SIMILARITY: f32 = 0.4;
/// The similarity at which a line is the counterpart, with no need to look further.
const SURE_SIMILARITY: f32 = 0.75;

pub(crate) fn mark(removed: &mut [DiffLine], mut added: &mut [DiffLine], deadline: Instant) {
    for old in removed.iter_mut().take_while(|_| Instant::now() < deadline) {
        if let Some((index, found)) = counterpart(&old.text, added) {
            old.words = found.old;
            added[index].words = found.new;
            added = &mut added[index + 1..];
        }
    }
}

struct Comparison {
    similarity: f32,
    old: Vec<(u32, u32)>,
    new: Vec<(u32, u32)>,
}

fn counterpart(old: &str, added: &[DiffLine]) -> Option<(usize, Comparison)> {
    let old = split(old)?;
    let mut best = None;
    let mut to_beat = MIN_SIMILARITY;
    for (index, line) in added.iter().take(LOOKAHEAD).enumerate() {
        let Some(found) = split(&line.text).map(|new| compare(&old, &new)) else { continue };
        if found.similarity > to_beat {
            to_beat = found.similarity;
            best = Some((index, found));
        }
        if to_beat >= SURE_SIMILARITY {
            break;
        }
    }
    best
}

fn compare(old: &[&str], new: &[&str]) -> Comparison {
    let (same, changed): (Vec<DiffOp>, Vec<DiffOp>) =
        similar::capture_diff_slices(Algorithm::Myers, old, new)
            .into_iter()
            .partition(|op| op.tag() == DiffTag::Equal);
    // Any two lines share their spaces, so those do not count.
    let weight = |words: &[&str]| words.iter().filter(|word| !is_space(word)).count();
    let shared: usize = same.iter().map(|op| weight(&old[op.old_range()])).sum();
    Comparison {
        similarity: (2 * shared) as f32 / (weight(old) + weight(new)).max(1) as f32,
        old: offsets(old, changed.iter().map(DiffOp::old_range)),
        new: offsets(new, changed.iter().map(DiffOp::new_range)),
    }
}

/// The offsets of runs of words. Runs that only a space divides are joined, since they read as one
/// change.
fn offsets(words: &[&str], runs: impl Iterator<Item = Range<usize>>) -> Vec<(u32, u32)> {
    let width = |words: &[&str]| words.iter().map(|word| utf16_len(word)).sum::<u32>();
    let mut marks: Vec<(u32, u32)> = Vec::new();
    let (mut next_word, mut offset) = (0, 0);
    for run in runs.filter(|run| !run.is_empty()) {
        let gap = &words[next_word..run.start];
        let from = offset + width(gap);
        next_word = run.end;
        offset = from + width(&words[run]);
        match marks.last_mut() {
            Some(last) if gap.iter().all(|word| is_space(word)) => last.1 = offset,
            _ => marks.push((from, offset)),
        }
    }
    marks
}

fn is_space(word: &str) -> bool {
    word.starts_with(char::is_whitespace)
}

/// Splits a line into words, runs of spaces, and every other character by itself.
fn split(line: &str) -> Option<Vec<&str>> {
    // From U+0E00 on come the scripts that put no spaces between words.
    let in_word = |letter: char| letter == '_' || (letter.is_alphanumeric() && letter < '\u{E00}');
    let mut words = Vec::new();
    let mut rest = Some(line).filter(|line| line.len() <= MAX_LINE_BYTES)?;
    while let Some(first) = rest.chars().next() {
        let after = if in_word(first) {
            rest.trim_start_matches(in_word)
        } else if first.is_whitespace() {
            rest.trim_start()
        } else {
            &rest[first.len_utf8()..]
        };
        words.push(&rest[..rest.len() - after.len()]);
        rest = after;
    }
    Some(words)
}
