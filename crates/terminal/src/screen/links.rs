//! What is under the pointer: an OSC 8 link, a URL, or what may be a file's path.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::cell::Hyperlink;
use linkify::{LinkFinder, LinkKind};
use model::{CellSpan, HighlightPurpose, Pointer};
use regex::Regex;
use url::Url;

use super::Screen;
use super::text::characters;

/// How far a wrapped line is followed each way.
const REACH: i32 = 40;

/// Matches `File "a b.py", line 3`, `a.rs:3:7`, `a.ts(3,7)`, or a path alone.
static PATH: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let bare = r#"((?:\b[A-Za-z]:)?[^\s:"'`()<>|,;=：，（）]+)(?::([0-9]+)(?::[0-9]+)?|\(([0-9]+)(?:, ?[0-9]+)?\))?"#;
    Regex::new(&format!(r#""([^"]+)", line ([0-9]+)|{bare}"#)).ok()
});

#[derive(Debug, PartialEq)]
pub struct Link {
    pub target: Target,
    pub cells: Vec<CellSpan>,
}

#[derive(Debug, PartialEq)]
pub enum Target {
    /// A URL: only `http`, `https` and `mailto`.
    Url(String),
    /// A path as it was printed. Whether there is such a file is for the caller to find out.
    File { path: PathBuf, line: Option<u32> },
}

/// A line as the program printed it, with the cell of each byte.
#[derive(Default)]
struct Unwrapped {
    text: String,
    points: Vec<Point>,
}

impl Screen {
    pub fn link_at(&self, at: Pointer) -> Option<Link> {
        let (point, _) = self.point(at);
        let Unwrapped { text, points } = self.unwrapped(point);
        let here = points.iter().rposition(|it| *it <= point)?;
        let hyperlink = |byte: &usize| self.term.grid()[points[*byte]].hyperlink();
        let (range, target) = match hyperlink(&here) {
            Some(link) => {
                let differs =
                    |byte: &usize| hyperlink(byte).as_ref().map(Hyperlink::id) != Some(link.id());
                let start = (0..here).rfind(differs).map_or(0, |byte| byte + 1);
                let end = (here..points.len()).find(differs).unwrap_or(points.len());
                (start..end, from_url(link.uri())?)
            }
            None => printed(&text, here)?,
        };
        let (start, end) = (points[range.start], points[range.end - 1]);
        Some(Link { target, cells: self.highlight(start, end, HighlightPurpose::Link) })
    }

    fn unwrapped(&self, point: Point) -> Unwrapped {
        let first = self.term.line_search_left(point).line.0.max(point.line.0 - REACH);
        let last = self.term.line_search_right(point).line.0.min(point.line.0 + REACH);
        let mut whole = Unwrapped::default();
        for line in (first..=last).map(Line) {
            for it in characters(&self.term.grid()[line][..]).filter(|it| !it.is_padding()) {
                whole.text.extend(it.text());
                whole.points.resize(whole.text.len(), Point::new(line, Column(it.column)));
            }
        }
        whole
    }
}

fn printed(text: &str, here: usize) -> Option<(Range<usize>, Target)> {
    let mut finder = LinkFinder::new();
    let mut urls = finder.kinds(&[LinkKind::Url]).links(text);
    if let Some(url) = urls.find(|url| (url.start()..url.end()).contains(&here)) {
        return Some((url.start()..url.end(), from_url(url.as_str())?));
    }
    let found =
        PATH.as_ref()?.captures_iter(text).find(|it| it.get_match().range().contains(&here))?;
    let mut parts = found.iter().skip(1).flatten().map(|part| part.as_str());
    // A full stop after it ends a sentence.
    let path = parts.next()?.trim_end_matches('.').into();
    let line = parts.next().and_then(|line| line.parse().ok());
    Some((found.get_match().range(), Target::File { path, line }))
}

fn from_url(text: &str) -> Option<Target> {
    let mut url = Url::parse(text).ok()?;
    match url.scheme() {
        "http" | "https" | "mailto" => Some(Target::Url(url.into())),
        "file" => {
            // `ls` names this machine there.
            url.set_host(Some("localhost")).ok();
            let path = url.to_file_path().ok()?.to_string_lossy().into_owned();
            // Node's stack traces end in a line and a column.
            let mut parts = path.rsplitn(3, ':').collect::<Vec<_>>().into_iter().rev();
            Some(match (parts.next(), parts.next().and_then(|line| line.parse().ok())) {
                (Some(path), Some(line)) => Target::File { path: path.into(), line: Some(line) },
                _ => Target::File { path: path.into(), line: None },
            })
        }
        _ => None,
    }
}
