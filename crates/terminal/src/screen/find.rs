//! Finds text in the screen and its scrollback. Case counts only if the query has a capital.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Direction, Line, Point};
use alacritty_terminal::term::search::{Match, RegexIter, RegexSearch};
use model::{Error, ErrorCode, FindStep, Result, TerminalMatches};

use super::Screen;

const MAX_QUERY_BYTES: usize = 1000;

impl Screen {
    /// Selects a match and scrolls to it. Frames mark the others until the query is empty.
    pub fn find(&mut self, query: &str, step: FindStep) -> Result<TerminalMatches> {
        let too_long = || {
            Error::new(ErrorCode::TooLarge, "That is too long to look for.")
                .hint("Use a part of it.")
        };
        self.sought = match query.len() {
            0 => None,
            1..=MAX_QUERY_BYTES => {
                Some(RegexSearch::new(&regex::escape(query)).map_err(|_| too_long())?)
            }
            _ => return Err(too_long()),
        };
        let all = self.matches(self.term.topmost_line(), self.term.bottommost_line());
        let Some(newest) = all.len().checked_sub(1) else {
            self.term.selection.take_if(|_| !query.is_empty());
            return Ok(TerminalMatches::default());
        };
        let selected = self.term.selection.as_ref().and_then(|it| it.to_range(&self.term));
        let index = selected.and_then(|range| match step {
            FindStep::Stay => all.iter().rposition(|it| *it.start() <= range.start),
            FindStep::Older => all.iter().rposition(|it| *it.start() < range.start),
            FindStep::Newer => all.iter().position(|it| *it.start() > range.start).or(Some(0)),
        });
        let index = index.unwrap_or(newest);
        self.select(*all[index].start(), *all[index].end());
        self.term.scroll_to_point(*all[index].start());
        Ok(TerminalMatches { count: all.len() as u32, current: index as u32 + 1 })
    }

    pub(super) fn matches_on_show(&mut self) -> Vec<Match> {
        self.matches(self.top(), self.top() + self.term.bottommost_line())
    }

    fn matches(&mut self, first: Line, last: Line) -> Vec<Match> {
        let Some(sought) = &mut self.sought else { return Vec::new() };
        let (start, end) =
            (Point::new(first, Column(0)), Point::new(last, self.term.last_column()));
        // After a match at the very end, the search would go round to the top.
        let mut reached = None;
        let onward = |it: &Match| {
            reached.replace(*it.end()).is_none_or(|before| before < *it.start())
                && *it.start() <= end
        };
        RegexIter::new(start, end, Direction::Right, &self.term, sought)
            .take_while(onward)
            .collect()
    }
}
