//! Servers written in JavaScript cut text by UTF-16 unit, so one event can end in half an emoji and
//! the next begin with the rest. No JSON parser takes such a half.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Matches every escape, so that an escaped backslash is never taken for the start of one.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let (high, low) = (r"\\u[dD][89abAB][[:xdigit:]]{2}", r"\\u[dD][c-fC-F][[:xdigit:]]{2}");
    let pattern = format!(r#"{high}{low}|(?<last>{high})"|(?<low>{low})|(?<lone>{high})|\\."#);
    Regex::new(&pattern).expect("a valid pattern")
});

const UNKNOWN: &str = r"\ufffd";

#[derive(Default)]
pub(crate) struct Surrogates {
    /// The escape that the latest cut string ended in.
    high: Option<String>,
}

impl Surrogates {
    /// Moves a first half to the event that has the second.
    pub(crate) fn rejoin<'a>(&mut self, json: &'a str) -> Cow<'a, str> {
        let earlier = self.high.clone();
        ESCAPE.replace_all(json, |found: &Captures<'_>| {
            if let Some(high) = found.name("last") {
                self.high = Some(high.as_str().to_owned());
                return "\"".to_owned();
            }
            match (found.name("low"), &earlier) {
                (Some(low), Some(high)) => format!("{high}{}", low.as_str()),
                (None, _) if found.name("lone").is_none() => found[0].to_owned(),
                _ => UNKNOWN.to_owned(),
            }
        })
    }
}
