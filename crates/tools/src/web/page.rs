//! Turns what a server sent into text.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8};

/// Wide enough that prose and code are seldom wrapped.
const COLUMNS: usize = 400;
const PARSING_TIME: Duration = Duration::from_secs(10);
/// The parsing thread's stack size. A page's tree is dropped by recursion, and its author chooses
/// the depth.
const STACK: usize = 256 << 20;

pub(super) fn text(content_type: &str, body: &[u8]) -> Result<String, String> {
    let content_type = content_type.to_lowercase();
    let mut parts = content_type.split(';').map(str::trim);
    let kind = parts.next().unwrap_or_default();
    if !(kind.is_empty()
        || ["text/", "json", "xml", "script", "yaml"].iter().any(|t| kind.contains(t)))
    {
        return Err(format!("That is {kind}, not text. Download it with a shell command."));
    }
    let charset = parts.find_map(|part| part.strip_prefix("charset="));
    let encoding = charset.and_then(|name| Encoding::for_label(name.trim_matches('"').as_bytes()));
    let (text, ..) = encoding.unwrap_or(UTF_8).decode(body);
    if !kind.contains("html") {
        return Ok(text.into_owned());
    }
    let failed = |why: &dyn std::fmt::Display| format!("The page could not be made text: {why}.");
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK);
        let thread = thread.spawn_scoped(scope, || render(&text)).map_err(|why| failed(&why))?;
        thread.join().map_err(|_| failed(&"its HTML is broken"))?.map_err(|why| failed(&why))
    })
}

fn render(html: &str) -> Result<String, html2text::Error> {
    let html = DeadlineReader { bytes: html.as_bytes(), deadline: Instant::now() + PARSING_TIME };
    html2text::config::plain().allow_width_overflow().raw_mode(true).string_from_read(html, COLUMNS)
}

/// A reader that ends at a deadline, because parsing deeply nested HTML takes quadratic time.
struct DeadlineReader<'a> {
    bytes: &'a [u8],
    deadline: Instant,
}

impl Read for DeadlineReader<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.bytes.read(into)
    }
}
