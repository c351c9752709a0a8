//! The turn loop. It defines `Tool` and `Journal`, and knows no SQLite and no git.

mod tool;

pub use tool::{Tool, arguments};
