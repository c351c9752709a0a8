#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod frames;
mod input;
mod output;
#[cfg(unix)]
mod tmux;

use model::{Frame, Modifiers, Pointer};
use signalbox_terminal::{Painter, Screen, Size};

fn showing(cols: u16, rows: u16, printed: &str) -> Screen {
    let mut screen = Screen::new(Size::new(cols, rows).unwrap());
    screen.feed(printed.as_bytes());
    screen
}

/// What a client that has just come gets.
fn whole(screen: &mut Screen) -> Frame {
    Painter::default().next(screen).unwrap()
}

fn at(x: f32, y: f32) -> Pointer {
    Pointer { x, y, held: Modifiers::default() }
}
