//! The one fuzzy match, for files, symbols and whatever else the palette lists.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use protocol::{Candidate, Ranked};

const MAX_RESULTS: usize = 50;

pub(super) struct Fuzzy {
    pattern: Pattern,
    matcher: Matcher,
    letters: Vec<char>,
    joined: String,
}

impl Fuzzy {
    pub(super) fn new(query: &str) -> Self {
        Self {
            pattern: Pattern::new(
                query,
                CaseMatching::Ignore,
                Normalization::Smart,
                AtomKind::Fuzzy,
            ),
            matcher: Matcher::new(Config::DEFAULT.match_paths()),
            letters: Vec::new(),
            joined: String::new(),
        }
    }

    /// Scores a candidate. A match in the label alone counts twice, so it beats one spread over the
    /// context.
    pub(super) fn score(&mut self, label: &str, context: &str) -> Option<u32> {
        self.joined.clear();
        self.joined.extend([context, "/", label]);
        let mut score =
            |text| self.pattern.score(Utf32Str::new(text, &mut self.letters), &mut self.matcher);
        Some(score(&self.joined)? + score(label).unwrap_or(0))
    }

    fn marks(&mut self, label: &str) -> Vec<(u32, u32)> {
        let letters: Vec<char> = label.chars().collect();
        let text = if label.is_ascii() {
            Utf32Str::Ascii(label.as_bytes())
        } else {
            Utf32Str::Unicode(&letters)
        };
        let mut matching = Vec::new();
        for word in &self.pattern.atoms {
            word.indices(text, &mut self.matcher, &mut matching);
        }
        let (mut marks, mut unit) = (Vec::<(u32, u32)>::new(), 0);
        for (index, letter) in (0..).zip(&letters) {
            let end = unit + letter.len_utf16() as u32;
            match marks.last_mut() {
                _ if !matching.contains(&index) => {}
                Some(last) if last.1 == unit => last.1 = end,
                _ => marks.push((unit, end)),
            }
            unit = end;
        }
        marks
    }
}

/// The best matches: the highest scores first, and among equals the least `T`.
pub(super) fn best<T: Ord>(mut scored: Vec<(u32, T)>) -> impl Iterator<Item = (u32, T)> {
    scored.sort_unstable_by(|a, b| (Reverse(a.0), &a.1).cmp(&(Reverse(b.0), &b.1)));
    scored.into_iter().take(MAX_RESULTS)
}

pub(super) fn rank(query: &str, candidates: &[Candidate]) -> Vec<Ranked> {
    let mut fuzzy = Fuzzy::new(query);
    let scored =
        candidates.iter().enumerate().filter_map(|(index, Candidate { label, context })| {
            Some((fuzzy.score(label, context)?, (label.len(), index)))
        });
    best(scored.collect())
        .map(|(score, (_, index))| Ranked {
            index: index as u32,
            score,
            marks: fuzzy.marks(&candidates[index].label),
        })
        .collect()
}
