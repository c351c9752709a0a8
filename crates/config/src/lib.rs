//! The TOML files that people edit by hand: reading them with the line of each fault, and changing
//! them without losing a comment. It needs no host, so any command can read a project's settings.

mod file;
mod project;
mod source;
mod unknown_keys;

pub use file::TextFile;
pub use project::{PROJECT_FILE, ProjectChanges, ProjectFile, ProjectFiles, normalized};
pub use source::{Source, set, unusable};
