//! The grid as text.

use std::fmt::Write;

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::selection::SelectionType;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Color;

use super::Screen;

const TRANSCRIPT_LINES: i32 = 1000;
const SPACING: Flags = Flags::WRAPLINE
    .union(Flags::WIDE_CHAR)
    .union(Flags::WIDE_CHAR_SPACER)
    .union(Flags::LEADING_WIDE_CHAR_SPACER);
const RENDITIONS: [(Flags, u8); 7] = [
    (Flags::BOLD, 1),
    (Flags::DIM, 2),
    (Flags::ITALIC, 3),
    (Flags::ALL_UNDERLINES, 4),
    (Flags::INVERSE, 7),
    (Flags::HIDDEN, 8),
    (Flags::STRIKEOUT, 9),
];

pub(super) struct Character<'a> {
    pub(super) cell: &'a Cell,
    pub(super) column: usize,
    pub(super) cells: u16,
}

impl Character<'_> {
    pub(super) fn text(&self) -> impl Iterator<Item = char> {
        // The grid keeps a tab in its first cell, for copying.
        let base = if self.cell.c == '\t' { ' ' } else { self.cell.c };
        std::iter::once(base).chain(self.cell.zerowidth().unwrap_or_default().iter().copied())
    }

    /// Whether it is the last cell of a row, left empty because the next character is wide.
    pub(super) fn is_padding(&self) -> bool {
        self.cell.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER)
    }
}

/// A row's characters. Their widths add up to the row's, even where half of a wide character was
/// erased.
pub(super) fn characters(row: &[Cell]) -> impl Iterator<Item = Character<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (column, cell) = (next, row.get(next)?);
        let wide = cell.flags.contains(Flags::WIDE_CHAR)
            && row.get(column + 1).is_some_and(|it| it.flags.contains(Flags::WIDE_CHAR_SPACER));
        next += 1 + usize::from(wide);
        Some(Character { cell, column, cells: 1 + u16::from(wide) })
    })
}

pub(super) fn same_look(a: &Cell, b: &Cell) -> bool {
    (a.fg, a.bg, a.flags - SPACING) == (b.fg, b.bg, b.flags - SPACING)
        && a.underline_color() == b.underline_color()
        && a.hyperlink().is_some() == b.hyperlink().is_some()
}

impl Screen {
    /// The text of each row of the screen, however the view is scrolled; with `scrollback`, those
    /// lines come first.
    pub fn lines(&self, scrollback: bool) -> Vec<String> {
        let first = if scrollback { self.term.topmost_line().0 } else { 0 };
        (first..=self.term.bottommost_line().0).map(|line| self.line(Line(line))).collect()
    }

    pub fn selection(&self) -> Option<String> {
        let selection = self.term.selection.as_ref()?;
        let mut range = selection.to_range(&self.term)?;
        // The grid would copy a character from the wrong row in place of this padding.
        if self.term.grid()[range.end].flags.contains(Flags::LEADING_WIDE_CHAR_SPACER) {
            range.end.column.0 = range.end.column.saturating_sub(1);
        }
        let end = if selection.ty == SelectionType::Lines { "\n" } else { "" };
        Some(self.term.bounds_to_string(range.start, range.end) + end)
    }

    /// The latest lines with their colours, as output that draws them again at any width and asks
    /// nothing. None on the alternate screen, behind which they cannot be read.
    pub fn transcript(&self) -> Option<String> {
        if self.term.mode().contains(TermMode::ALT_SCREEN) {
            return None;
        }
        let lines = self.term.topmost_line().0..=self.term.bottommost_line().0;
        let Some(last) = lines.clone().rfind(|line| !self.line(Line(*line)).is_empty()) else {
            return Some(String::new());
        };
        let (plain, mut output) = (Cell::default(), String::new());
        for line in (*lines.start()).max(last + 1 - TRANSCRIPT_LINES)..=last {
            let row = &self.term.grid()[Line(line)][..];
            let wraps =
                line < last && row.last().is_some_and(|it| it.flags.contains(Flags::WRAPLINE));
            let used = row.iter().rposition(|cell| wraps || *cell != plain).map_or(0, |at| at + 1);
            let mut look = &plain;
            for it in characters(&row[..used]).filter(|it| !it.is_padding()) {
                if !same_look(look, it.cell) {
                    look = it.cell;
                    output += &rendition(look);
                }
                output.extend(it.text());
            }
            output += if same_look(look, &plain) { "" } else { "\x1b[m" };
            output += if wraps { "" } else { "\r\n" };
        }
        Some(output)
    }

    fn line(&self, line: Line) -> String {
        let mut text = String::new();
        characters(&self.term.grid()[line][..]).for_each(|it| text.extend(it.text()));
        text.truncate(text.trim_end_matches(' ').len());
        text
    }
}

fn rendition(cell: &Cell) -> String {
    let mut codes = String::from("\x1b[0");
    for (_, code) in RENDITIONS.iter().filter(|(flags, _)| cell.flags.intersects(*flags)) {
        let _ = write!(codes, ";{code}");
    }
    for (code, colour) in [(38, cell.fg), (48, cell.bg)] {
        let _ = match colour {
            Color::Spec(rgb) => write!(codes, ";{code};2;{};{};{}", rgb.r, rgb.g, rgb.b),
            Color::Indexed(index) => write!(codes, ";{code};5;{index}"),
            Color::Named(name) if (name as usize) < 16 => write!(codes, ";{code};5;{}", name as u8),
            Color::Named(_) => Ok(()),
        };
    }
    codes + "m"
}
