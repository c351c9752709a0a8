//! The turn loop. It defines `Tool` and `Journal`, and knows no SQLite and no git.

mod person;
mod tool;

pub use person::Person;
pub use tool::{Tool, arguments};
