//! Turns text into what the window paints: colour spans, outlines, diff hunks and Markdown trees.
//!
//! It is synchronous, reads no file, and knows nothing of git or workspaces.

mod changed;
mod data;
mod diff;
mod fingerprint;
mod follow;
mod generated;
mod highlight;
mod language;
mod markdown;
pub mod names;
mod outline;
mod overlap;
mod parse;
mod paths;
mod runs;
mod steps;
mod words;

pub use data::DataFormat;
pub use diff::{Compared, DiffOptions, MAX_LINE_CHARS, compare, diff, is_slow_to_compare};
pub use fingerprint::{Fingerprint, Part, Parts, parts};
pub use follow::{Followed, follow, quote};
pub use generated::{has_generated_banner, has_generated_name};
pub use highlight::{highlight, highlight_near};
pub use markdown::{answer, document, file_link, markdown, spec_markdown};
pub use outline::{is_code, outline};
pub use overlap::regions;
pub use runs::{Run, Runs};
pub use steps::{StepList, step_list};

/// A text's length as JavaScript counts it.
fn utf16_len(text: &str) -> u32 {
    let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
    units as u32
}
