//! Turns the grid into frames.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Line, Point};
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi;
use model::{
    CellSpan, CellStyle, CursorShape, Frame, HighlightPurpose, ScreenCursor, ScreenRow, StyledRun,
};

use super::text::{characters, same_look};
use super::{Screen, colours};

const STYLES: [(Flags, CellStyle); 10] = [
    (Flags::BOLD, CellStyle::Bold),
    (Flags::DIM, CellStyle::Dim),
    (Flags::ITALIC, CellStyle::Italic),
    (Flags::HIDDEN, CellStyle::Hidden),
    (Flags::STRIKEOUT, CellStyle::Strike),
    (Flags::UNDERLINE, CellStyle::Underline),
    (Flags::DOUBLE_UNDERLINE, CellStyle::Double),
    (Flags::UNDERCURL, CellStyle::Curly),
    (Flags::DOTTED_UNDERLINE, CellStyle::Dotted),
    (Flags::DASHED_UNDERLINE, CellStyle::Dashed),
];

/// Makes one client's frames, by remembering what it has on show.
#[derive(Default)]
pub struct Painter {
    rows: Vec<Vec<StyledRun>>,
    rest: Option<Frame>,
}

impl Painter {
    /// The next frame, or None if the client has it all. The first frame holds every row.
    pub fn next(&mut self, screen: &mut Screen) -> Option<Frame> {
        let rest = screen.frame_without_rows();
        let rows: Vec<_> =
            (0..rest.rows).map(|row| screen.runs(screen.top() + i32::from(row))).collect();
        let changed: Vec<_> = (0..)
            .zip(&rows)
            .filter(|(row, runs)| self.rows.get(usize::from(*row)) != Some(runs))
            .map(|(row, runs)| ScreenRow { row, runs: runs.clone() })
            .collect();
        if changed.is_empty() && self.rest.as_ref() == Some(&rest) {
            return None;
        }
        *self = Self { rows, rest: Some(rest.clone()) };
        Some(Frame { changed, ..rest })
    }
}

impl Screen {
    fn frame_without_rows(&mut self) -> Frame {
        let mut highlights = Vec::new();
        for found in self.matches_on_show() {
            highlights.extend(self.highlight(
                *found.start(),
                *found.end(),
                HighlightPurpose::Match,
            ));
        }
        let selection = self.term.selection.as_ref().and_then(|it| it.to_range(&self.term));
        if let Some(range) = selection {
            highlights.extend(self.highlight(range.start, range.end, HighlightPurpose::Selection));
        }
        Frame {
            cols: self.size().cols,
            rows: self.size().rows,
            changed: Vec::new(),
            cursor: self.cursor(),
            highlights,
            history: self.term.history_size() as u32,
            scrolled: self.term.grid().display_offset() as u32,
            mouse: self.term.mode().intersects(TermMode::MOUSE_MODE),
            selected: selection.is_some(),
        }
    }

    /// The part on show of the cells from `start` to `end`, both included.
    pub(super) fn highlight(
        &self,
        start: Point,
        end: Point,
        purpose: HighlightPurpose,
    ) -> Vec<CellSpan> {
        let (top, grid) = (self.top().0, self.term.grid());
        let bottom = top + self.term.bottommost_line().0;
        let half = |point: Point, which| usize::from(grid[point].flags.contains(which));
        let first = start.column.saturating_sub(half(start, Flags::WIDE_CHAR_SPACER));
        let past = end.column.0 + 1 + half(end, Flags::WIDE_CHAR);
        let in_line = |line: i32| {
            let from = if line == start.line.0 { first } else { 0 };
            let to = if line == end.line.0 { past } else { grid.columns() };
            let cells = to.saturating_sub(from) as u16;
            CellSpan { row: (line - top) as u16, col: from as u16, cells, purpose }
        };
        (start.line.0.max(top)..=end.line.0.min(bottom)).map(in_line).collect()
    }

    fn cursor(&self) -> ScreenCursor {
        let cursor = self.term.renderable_content().cursor;
        let wide = self.term.grid()[cursor.point].flags.contains(Flags::WIDE_CHAR);
        ScreenCursor {
            row: (cursor.point.line.0 - self.top().0) as u32,
            col: cursor.point.column.0 as u16,
            cells: 1 + u16::from(wide),
            shape: match cursor.shape {
                ansi::CursorShape::Block | ansi::CursorShape::HollowBlock => CursorShape::Block,
                ansi::CursorShape::Underline => CursorShape::Underline,
                ansi::CursorShape::Beam => CursorShape::Bar,
                ansi::CursorShape::Hidden => CursorShape::Hidden,
            },
            blinks: self.term.cursor_style().blinking,
        }
    }

    fn runs(&self, line: Line) -> Vec<StyledRun> {
        let mut runs: Vec<StyledRun> = Vec::new();
        // Only ASCII is sure to be a cell wide in the client's font, so only it shares a run.
        let mut open: Option<&Cell> = None;
        for it in characters(&self.term.grid()[line][..]) {
            let ascii = it.cells == 1 && it.text().all(|c| c.is_ascii());
            if !(ascii && open.is_some_and(|open| same_look(open, it.cell))) {
                runs.push(self.empty_run(it.cell));
            }
            open = ascii.then_some(it.cell);
            if let Some(run) = runs.last_mut() {
                run.text.extend(it.text());
                run.cells += it.cells;
            }
        }
        if let Some(run) = runs.last_mut().filter(|it| it.paper.is_none() && it.styles.is_none()) {
            let kept = run.text.trim_end_matches(' ').len();
            run.cells -= (run.text.len() - kept) as u16;
            run.text.truncate(kept);
        }
        runs.pop_if(|run| run.cells == 0);
        runs
    }

    fn empty_run(&self, cell: &Cell) -> StyledRun {
        let name = |colour| colours::name(colour, self.term.colors());
        let inverse = cell.flags.contains(Flags::INVERSE);
        let (ink, paper) = if inverse { (cell.bg, cell.fg) } else { (cell.fg, cell.bg) };
        let styles = STYLES.iter().filter(|(flag, _)| cell.flags.contains(*flag)).map(|it| it.1);
        let styles: Vec<_> = styles.chain(cell.hyperlink().map(|_| CellStyle::Link)).collect();
        StyledRun {
            text: String::new(),
            cells: 0,
            ink: Some(name(ink)).filter(|ink| ink != "foreground"),
            paper: Some(name(paper)).filter(|paper| paper != "background"),
            underline_ink: cell.underline_color().map(name),
            styles: Some(styles).filter(|styles| !styles.is_empty()),
        }
    }
}
