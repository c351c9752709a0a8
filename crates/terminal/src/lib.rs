//! A shell on a pseudo-terminal, and the screen that it draws. It knows no workspace and no client.

mod screen;
mod shell;
mod terminal;

pub use screen::{Link, Painter, Screen, Size, Target};
pub use terminal::{Status, Terminal};
