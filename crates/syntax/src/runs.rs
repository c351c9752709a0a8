//! The changed lines of two texts, as numbers, for those who do not paint them.

use std::ops::Range;

use similar::DiffTag;

use crate::diff::{CONTEXT_LINES, line_ops};

/// Lines that took the place of others, counted from 0. One side may have none.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The runs of a diff, as `compare` finds them.
pub struct Runs(pub Vec<Run>);

impl Runs {
    pub fn between(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|it| it.lines().collect::<Vec<_>>());
        let changes = line_ops(&old, &new).into_iter().filter(|op| op.tag() != DiffTag::Equal);
        // An op's place on the side where it has no lines is not always kept in step.
        let mut ahead = 0;
        let run = |op: similar::DiffOp| {
            let (mut old, mut new) = (op.old_range(), op.new_range());
            if old.is_empty() {
                let at = new.start.saturating_add_signed(-ahead);
                old = at..at;
            } else if new.is_empty() {
                let at = old.start.saturating_add_signed(ahead);
                new = at..at;
            }
            ahead += new.len() as isize - old.len() as isize;
            Run { old, new }
        };
        Self(changes.map(run).collect())
    }

    /// The runs of each hunk: those whose context meets.
    pub fn hunks(&self) -> impl Iterator<Item = &[Run]> {
        self.0.chunk_by(|a, b| b.new.start - a.new.end <= 2 * CONTEXT_LINES)
    }

    /// Where an old line is on the new side, unless it has changed.
    pub fn forward(&self, line: usize) -> Option<usize> {
        self.across(line, |run| [&run.old, &run.new])
    }

    pub fn back(&self, line: usize) -> Option<usize> {
        self.across(line, |run| [&run.new, &run.old])
    }

    fn across(&self, line: usize, sides: fn(&Run) -> [&Range<usize>; 2]) -> Option<usize> {
        let begun = &self.0[..self.0.partition_point(|run| sides(run)[0].start <= line)];
        let Some([own, other]) = begun.last().map(sides) else { return Some(line) };
        Some(other.end + line.checked_sub(own.end)?)
    }
}
