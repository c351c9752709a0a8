//! One changed file, with what several readings of it share.

use std::cell::OnceCell;

use model::RelPath;
use syntax::{Parts, Runs};

pub struct ChangedFile {
    pub path: RelPath,
    /// What it was called before, if it was renamed.
    pub old_path: Option<RelPath>,
    /// Its text before and after. Empty where it is not there, or is no text.
    pub(crate) texts: [String; 2],
    pub(crate) runs: Runs,
    /// Whether a program wrote it.
    pub is_generated: bool,
    /// Whether it is a symlink afterwards, whose target is its text.
    pub is_link: bool,
    /// Whether it has another name, and nothing else has changed.
    pub is_only_renamed: bool,
    /// The title of the spec that governs it most closely.
    pub spec: Option<String>,
    parts: OnceCell<[Option<Parts>; 2]>,
}

impl ChangedFile {
    pub fn new(path: RelPath, texts: [String; 2]) -> Self {
        let runs = Runs::between(&texts[0], &texts[1]);
        let (is_generated, is_link, is_only_renamed, spec, parts) = Default::default();
        Self {
            path,
            old_path: None,
            texts,
            runs,
            is_generated,
            is_link,
            is_only_renamed,
            spec,
            parts,
        }
    }

    /// Parses it now, on the caller's thread, and not when that is first needed.
    pub fn parse(&self) {
        self.parts();
    }

    /// Its symbols on each side, if it is code.
    pub(crate) fn parts(&self) -> [&[syntax::Part]; 2] {
        let is_read = syntax::is_code(&self.path) && !self.is_generated && !self.runs.0.is_empty();
        let parse = |text: &String| is_read.then(|| syntax::parts(&self.path, text)).flatten();
        let parts = self.parts.get_or_init(|| self.texts.each_ref().map(parse));
        parts.each_ref().map(|it| it.as_ref().map_or(&[][..], |it| &it.symbols))
    }

    /// The lines that it loses, with their numbers from 1.
    pub(crate) fn removed(&self) -> Vec<(u32, &str)> {
        numbered(&self.texts[0], self.runs.0.iter().flat_map(|run| run.old.clone()))
    }

    pub(crate) fn added(&self) -> Vec<(u32, &str)> {
        numbered(&self.texts[1], self.runs.0.iter().flat_map(|run| run.new.clone()))
    }

    /// Whether its name or its folder says that it holds tests.
    pub(crate) fn is_tests(&self) -> bool {
        let path = self.path.to_string();
        let folders = path.rsplit_once('/').map_or("", |it| it.0);
        folders.split('/').any(|it| matches!(it, "test" | "tests" | "__tests__" | "e2e" | "spec"))
            || is_named_as_tests(&self.path)
    }
}

/// Whether a test runner would pick a file up by its name.
pub(crate) fn is_named_as_tests(path: &RelPath) -> bool {
    let name = String::from_utf8_lossy(path.file_name());
    let stem = name.rsplit_once('.').map_or("", |it| it.0);
    let endings = [".test", ".spec", ".e2e", "_test", "_spec", "Test", "Tests"];
    syntax::is_code(path)
        && (stem.starts_with("test_") || endings.iter().any(|it| stem.ends_with(it)))
}

fn numbered(text: &str, wanted: impl Iterator<Item = usize>) -> Vec<(u32, &str)> {
    let lines: Vec<_> = text.lines().collect();
    wanted.filter_map(|at| Some((at as u32 + 1, *lines.get(at)?))).collect()
}

/// A regular expression that is compiled on first use.
pub(crate) struct Pattern(&'static str, std::sync::OnceLock<Option<regex::Regex>>);

impl Pattern {
    pub(crate) const fn new(source: &'static str) -> Self {
        Self(source, std::sync::OnceLock::new())
    }

    pub(crate) fn captures<'t>(&self, text: &'t str) -> impl Iterator<Item = regex::Captures<'t>> {
        let compiled = self.1.get_or_init(|| regex::Regex::new(self.0).ok());
        compiled.iter().flat_map(move |it| it.captures_iter(text))
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.captures(text).next().is_some()
    }
}
