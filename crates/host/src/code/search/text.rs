//! Searches a workspace's text with ripgrep's crates.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use grep_matcher::{LineTerminator, Matcher};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::sinks::Bytes;
use grep_searcher::{BinaryDetection, SearcherBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use model::{Error, Result};
use protocol::{FileHits, Hit, SearchText};

use super::{Found, walk};

/// How much of a long line is kept, from a little before the first match.
const MAX_LINE_BYTES: usize = 1_000;
const LEAD_BYTES: usize = 60;
/// The longest line that is searched. A file is searched up to its first longer one.
const MAX_SEARCHED_LINE_BYTES: usize = 32 << 20;

pub(super) struct TextSearch {
    root: PathBuf,
    matcher: RegexMatcher,
    files: Gitignore,
}

impl TextSearch {
    pub(super) fn new(root: PathBuf, params: &SearchText) -> Result<Self> {
        if params.query.is_empty() || params.query.contains(['\n', '\r']) {
            return Err(Error::invalid("A search needs one line of text.")
                .hint("Give the text to find, without line breaks."));
        }
        let matcher = RegexMatcherBuilder::new()
            .fixed_strings(params.regex != Some(true))
            .case_smart(params.match_case.is_none())
            .case_insensitive(params.match_case == Some(false))
            .word(params.whole_words == Some(true))
            .multi_line(true)
            .crlf(true)
            .build(&params.query)
            .map_err(|why| {
                let why = why.to_string();
                let cause = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Error::invalid(format!("That regular expression does not work: {cause}."))
                    .hint("Fix it, or search for it as plain text.")
            })?;
        let files = patterns(params.files.as_deref().unwrap_or_default()).map_err(|why| {
            Error::invalid(format!("The files to search are not patterns: {why}."))
                .hint("Write them as in `src, *.ts, !*.test.ts`.")
        })?;
        Ok(Self { root, matcher, files })
    }

    /// Reports each file that matches, from several threads. True if it stopped at `limit` lines.
    pub(super) fn run(
        &self,
        limit: usize,
        cancelled: &AtomicBool,
        report: impl Fn(FileHits) + Sync,
    ) -> bool {
        let (count, report) = (&AtomicUsize::new(0), &report);
        walk(&self.root, || {
            let matcher = self.matcher.clone();
            let mut searcher = SearcherBuilder::new()
                .binary_detection(BinaryDetection::quit(0))
                .line_terminator(LineTerminator::crlf())
                .heap_limit(Some(MAX_SEARCHED_LINE_BYTES))
                .build();
            move |found: Found| {
                let mut hits = Vec::new();
                let keep = Bytes(|line, bytes| {
                    let wanted = count.fetch_add(1, Relaxed) < limit && !cancelled.load(Relaxed);
                    hits.extend(wanted.then(|| hit(&matcher, line, bytes)));
                    Ok(wanted)
                });
                if found.regular && self.covers(&found) {
                    // A file that vanished or may not be read has no matches.
                    searcher.search_path(&matcher, &found.on_disk, keep).ok();
                }
                if !hits.is_empty() {
                    report(FileHits { path: found.path, hits });
                }
                count.load(Relaxed) <= limit && !cancelled.load(Relaxed)
            }
        });
        count.load(Relaxed) > limit
    }

    fn covers(&self, Found { path, .. }: &Found) -> bool {
        self.files.is_empty() || {
            let named = self.files.matched_path_or_any_parents(path.to_string(), false);
            named.is_ignore() || (named.is_none() && self.files.num_ignores() == 0)
        }
    }
}

/// Parses the file filter: what these patterns would have git ignore is what is searched.
fn patterns(list: &str) -> Result<Gitignore, ignore::Error> {
    let (mut builder, mut braces) = (GitignoreBuilder::new("."), 0);
    let between_patterns = |letter| {
        braces += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && braces == 0
    };
    for pattern in list.split(between_patterns).map(str::trim) {
        builder.add_line(None, pattern)?;
        // Otherwise `*.ts` would bring back the files of a folder that is left out.
        if let Some(left_out) = pattern.strip_prefix('!') {
            let anywhere = if left_out.trim_end_matches('/').contains('/') { "" } else { "**/" };
            builder.add_line(None, &format!("!{anywhere}{}/**", left_out.trim_end_matches('/')))?;
        }
    }
    builder.build()
}

fn hit(matcher: &RegexMatcher, line: u64, bytes: &[u8]) -> Hit {
    let whole = String::from_utf8_lossy(bytes);
    let whole = whole.trim_end_matches(['\r', '\n']);
    let (mut start, mut found) = (0, Vec::new());
    let _ = matcher.find_iter(whole.as_bytes(), |at| {
        if found.is_empty() && whole.len() > MAX_LINE_BYTES {
            start = whole.floor_char_boundary(at.start().saturating_sub(LEAD_BYTES));
        }
        found.push(at);
        at.end() < start + MAX_LINE_BYTES
    });
    let text = &whole[start..whole.floor_char_boundary(start + MAX_LINE_BYTES)];
    let units = |text: &str| text.encode_utf16().count() as u32;
    let unit_at = |byte: usize| units(&text[..text.floor_char_boundary(byte - start)]);
    let marks = found.iter().map(|at| (unit_at(at.start()), unit_at(at.end())));
    Hit {
        line: line as u32,
        text: text.to_owned(),
        offset: units(&whole[..start]),
        marks: marks.filter(|(from, to)| from < to).collect(),
    }
}
