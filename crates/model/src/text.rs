//! What several crates must agree on about a file's content.

use std::ops::Range;

/// Whether git would call this content binary: it has a NUL near its start.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(8000)].contains(&0)
}

/// `code` as a Markdown code block, with a fence that is too long for the code to close.
pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

/// Where the YAML is, in a Markdown file that starts with `---`. All offsets are in bytes.
pub struct Frontmatter {
    pub yaml: Range<usize>,
    /// Where the Markdown begins, or None if no second `---` closes the YAML.
    pub body: Option<usize>,
}

impl Frontmatter {
    /// Finds the frontmatter, if there is any. `text` may still have its byte order mark, as it
    /// does for an edit that keeps every byte.
    pub fn find(text: &str) -> Option<Self> {
        let start = text.len() - text.trim_start_matches('\u{FEFF}').trim_start().len();
        let mut lines = text[start..].split_inclusive('\n');
        let start = start + lines.next().filter(|line| line.trim_end() == "---")?.len();
        let mut end = start;
        for line in lines {
            if line.trim_end() == "---" {
                return Some(Self { yaml: start..end, body: Some(end + line.len()) });
            }
            end += line.len();
        }
        Some(Self { yaml: start..end, body: None })
    }
}

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() as u32 + 1
}
