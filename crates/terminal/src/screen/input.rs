//! What a person does: some of it is for the program, and some moves the view.

use alacritty_terminal::grid::{Dimensions, Scroll};
use alacritty_terminal::index::{Column, Line, Point, Side};
use alacritty_terminal::selection::{Selection, SelectionType};
use alacritty_terminal::term::TermMode;
use model::{Modifiers, TerminalInput};

use super::colours::Theme;
use super::{Screen, Size, keys};

impl Screen {
    /// Applies a person's input, and returns the bytes that the program gets.
    pub fn input(&mut self, input: TerminalInput) -> Vec<u8> {
        let mode = *self.term.mode();
        match input {
            TerminalInput::Key { key, held } => match scroll_key(&key, held, mode) {
                Some(scroll) => self.term.scroll_display(scroll),
                None => return self.typed(keys::key(&key, held, mode)),
            },
            TerminalInput::Text { text } => return self.typed(text),
            TerminalInput::Paste { text } => return self.typed(keys::paste(&text, mode)),
            TerminalInput::Press { at, button, clicks } => return self.press(at, button, clicks),
            TerminalInput::Move { at } => return self.moved(at),
            TerminalInput::Release { at } => return self.release(at),
            TerminalInput::Wheel { at, lines } => return self.wheel(at, lines),
            TerminalInput::Focus { focused } if mode.contains(TermMode::FOCUS_IN_OUT) => {
                return if focused { b"\x1b[I" } else { b"\x1b[O" }.to_vec();
            }
            TerminalInput::Focus { .. } => {}
            TerminalInput::Resize { cols, rows } => self.term.resize(Size::nearest(cols, rows)),
            TerminalInput::ScrollTo { scrolled } => {
                let wanted = (scrolled as usize).min(self.term.history_size()) as i32;
                self.term.scroll_display(Scroll::Delta(wanted + self.top().0));
            }
            TerminalInput::SelectAll => self.select(
                Point::new(self.term.topmost_line(), Column(0)),
                Point::new(self.term.bottommost_line(), self.term.last_column()),
            ),
            TerminalInput::Clear if mode.contains(TermMode::ALT_SCREEN) => {}
            TerminalInput::Clear => self.clear(),
            TerminalInput::Theme { colours } => self.theme = Theme::parse(&colours),
        }
        Vec::new()
    }

    pub(super) fn select(&mut self, start: Point, end: Point) {
        let mut selection = Selection::new(SelectionType::Simple, start, Side::Left);
        selection.update(end, Side::Right);
        self.term.selection = Some(selection);
    }

    fn typed(&mut self, text: String) -> Vec<u8> {
        if !text.is_empty() {
            self.term.selection = None;
            self.term.scroll_display(Scroll::Bottom);
        }
        text.into_bytes()
    }

    fn clear(&mut self) {
        let above = self.term.line_search_left(self.term.grid().cursor.point).line.0.max(0);
        self.term.selection = None;
        let grid = self.term.grid_mut();
        grid.scroll_up(&(Line(0)..grid.bottommost_line() + 1), above as usize);
        grid.cursor.point.line -= above;
        grid.clear_history();
    }
}

/// The scroll that a key asks for, if any. The alternate screen has no scrollback, so there these
/// keys are the program's.
fn scroll_key(key: &str, held: Modifiers, mode: TermMode) -> Option<Scroll> {
    let shift = Modifiers { shift: true, ..Modifiers::default() };
    match key {
        _ if held != shift || mode.contains(TermMode::ALT_SCREEN) => None,
        "PageUp" => Some(Scroll::PageUp),
        "PageDown" => Some(Scroll::PageDown),
        "Home" => Some(Scroll::Top),
        "End" => Some(Scroll::Bottom),
        _ => None,
    }
}
