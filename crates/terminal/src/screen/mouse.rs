//! The mouse is the program's if it has asked for it and Shift is not held. Otherwise it selects.

use alacritty_terminal::grid::Scroll;
use alacritty_terminal::index::{Column, Point, Side};
use alacritty_terminal::selection::{Selection, SelectionType};
use alacritty_terminal::term::TermMode;
use model::{Modifiers, MouseButton, Pointer};

use super::{Screen, keys};

const NO_BUTTON: u8 = 3;
const MOTION: u8 = 32;
const WHEEL: u8 = 64;

/// Who owns a drag. Whoever got the press gets the rest, whatever is held by then.
#[derive(Clone, Copy)]
pub(super) enum Drag {
    Selecting,
    Reported { button: u8, last: (u16, u16) },
}

impl Screen {
    pub(super) fn press(&mut self, at: Pointer, button: MouseButton, clicks: u32) -> Vec<u8> {
        if self.reports(at) {
            self.term.selection = None;
            self.drag = Some(Drag::Reported { button: button as u8, last: self.cell(at) });
            return self.report(button as u8, at, true);
        }
        if button == MouseButton::Left {
            let extends = at.held.shift && !self.term.mode().intersects(TermMode::MOUSE_MODE);
            let (point, side) = self.point(at);
            let unit = match clicks {
                ..=1 => SelectionType::Simple,
                2 => SelectionType::Semantic,
                3.. => SelectionType::Lines,
            };
            match &mut self.term.selection {
                Some(selection) if extends && clicks <= 1 => selection.update(point, side),
                selection => *selection = Some(Selection::new(unit, point, side)),
            }
            self.drag = Some(Drag::Selecting);
        }
        Vec::new()
    }

    pub(super) fn moved(&mut self, at: Pointer) -> Vec<u8> {
        let (mode, cell) = (*self.term.mode(), self.cell(at));
        match self.drag {
            Some(Drag::Selecting) => {
                let beyond = i32::from(cell.1) - at.y.floor().clamp(-1000.0, 1000.0) as i32;
                self.term.scroll_display(Scroll::Delta(beyond));
                let (point, side) = self.point(at);
                if let Some(selection) = &mut self.term.selection {
                    selection.update(point, side);
                }
            }
            Some(Drag::Reported { button, last }) => {
                self.drag = Some(Drag::Reported { button, last: cell });
                if last != cell && mode.intersects(TermMode::MOUSE_DRAG | TermMode::MOUSE_MOTION) {
                    return self.report(MOTION + button, at, true);
                }
            }
            None if self.reports(at) && mode.contains(TermMode::MOUSE_MOTION) => {
                return self.report(MOTION + NO_BUTTON, at, true);
            }
            None => {}
        }
        Vec::new()
    }

    pub(super) fn release(&mut self, at: Pointer) -> Vec<u8> {
        let wanted = self.term.mode().intersects(TermMode::MOUSE_MODE);
        match self.drag.take() {
            Some(Drag::Reported { button, .. }) if wanted => self.report(button, at, false),
            _ => Vec::new(),
        }
    }

    pub(super) fn wheel(&mut self, at: Pointer, lines: i16) -> Vec<u8> {
        let (mode, times) = (*self.term.mode(), usize::from(lines.unsigned_abs()));
        if self.reports(at) {
            // A program moves about three lines for each notch that it hears of.
            return self.report(WHEEL + u8::from(lines > 0), at, true).repeat(times.div_ceil(3));
        }
        if mode.contains(TermMode::ALT_SCREEN | TermMode::ALTERNATE_SCROLL) {
            let arrow = if lines > 0 { "ArrowDown" } else { "ArrowUp" };
            return keys::key(arrow, Modifiers::default(), mode).repeat(times).into_bytes();
        }
        self.term.scroll_display(Scroll::Delta(-i32::from(lines)));
        Vec::new()
    }

    fn reports(&self, at: Pointer) -> bool {
        self.term.mode().intersects(TermMode::MOUSE_MODE) && !at.held.shift
    }

    /// The nearest column and row on show.
    fn cell(&self, at: Pointer) -> (u16, u16) {
        ((at.x as u16).min(self.size().cols - 1), (at.y as u16).min(self.size().rows - 1))
    }

    pub(super) fn point(&self, at: Pointer) -> (Point, Side) {
        let (col, row) = self.cell(at);
        let side = if at.x - f32::from(col) < 0.5 { Side::Left } else { Side::Right };
        (Point::new(self.top() + i32::from(row), Column(col.into())), side)
    }

    fn report(&self, button: u8, at: Pointer, pressed: bool) -> Vec<u8> {
        let (mode, (col, row)) = (self.term.mode(), self.cell(at));
        let held = 8 * u8::from(at.held.alt) + 16 * u8::from(at.held.ctrl);
        if mode.contains(TermMode::SGR_MOUSE) {
            let end = if pressed { 'M' } else { 'm' };
            return format!("\x1b[<{};{};{}{end}", button + held, col + 1, row + 1).into_bytes();
        }
        let button = held + if pressed { button } else { NO_BUTTON };
        let values = [button.into(), col + 1, row + 1].map(|value: u16| u32::from(value) + 32);
        let encoded: Option<Vec<u8>> = if mode.contains(TermMode::UTF8_MOUSE) {
            values.into_iter().map(char::from_u32).collect::<Option<String>>().map(Vec::from)
        } else {
            // A byte each, so a cell past the 223rd cannot be told.
            values.into_iter().map(|value| value.try_into().ok()).collect()
        };
        encoded.map(|encoded| [b"\x1b[M", &encoded[..]].concat()).unwrap_or_default()
    }
}
