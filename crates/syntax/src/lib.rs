//! Turns text into what the window paints: colour spans, diff hunks and Markdown trees.
//!
//! It is synchronous, reads no file, and knows nothing of git or workspaces.

mod diff;
mod highlight;
mod language;
mod markdown;
mod words;

pub use diff::diff;
pub use highlight::highlight;
pub use markdown::markdown;

/// A text's length as JavaScript counts it.
fn utf16_len(text: &str) -> u32 {
    let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
    units as u32
}
