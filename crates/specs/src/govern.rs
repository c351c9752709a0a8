//! Which specs govern a file.

use std::collections::HashMap;
use std::sync::Arc;

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobMatcher};
use model::RelPath;

use crate::index::is_in_context;
use crate::{Graph, Spec};

/// Which specs govern which files. It is filed by folder, so that a file is tried
/// only against the specs above it.
#[derive(Default)]
pub(crate) struct Governance {
    /// The SPEC.md of each folder.
    folders: HashMap<Vec<u8>, usize>,
    /// The specs' patterns, by [`Pattern::stem`].
    patterns: HashMap<Vec<u8>, Vec<(usize, Pattern)>>,
    /// Globs that start with `!`, by spec.
    exceptions: HashMap<usize, Vec<Pattern>>,
}

/// A glob, a file or a folder. Whatever matches a folder matches all that is in it.
#[derive(Debug)]
pub(crate) struct Pattern {
    /// Whether it was written after a `!`.
    pub(crate) is_exception: bool,
    /// The pattern as a plain path, which is tried too, since a real name may hold brackets.
    pub(crate) literal: Vec<u8>,
    /// The folders before the first wildcard.
    stem: Vec<u8>,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    pub(crate) fn new(written: &str) -> Result<Self, globset::Error> {
        let parts = written.trim_start_matches('!').split('/');
        let mut parts: Vec<_> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
        parts.pop_if(|last| *last == "**");
        let plain = parts.iter().take_while(|part| !part.contains(['*', '?', '[', '{'])).count();
        let literal = parts.join("/");
        let glob = (plain < parts.len())
            .then(|| GlobBuilder::new(&literal).literal_separator(true).build())
            .transpose()?;
        Ok(Self {
            is_exception: written.starts_with('!'),
            stem: parts[..plain].join("/").into(),
            literal: literal.into(),
            glob: glob.map(|glob| glob.compile_matcher()),
        })
    }

    pub(crate) fn matches(&self, path: &RelPath) -> bool {
        let by_glob =
            |part: &[u8]| self.glob.as_ref().is_some_and(|it| it.is_match(part.to_path_lossy()));
        // `src/*` stops at the files in `src`, as in a shell.
        let reaches_down = !self.literal.ends_with(b"*");
        upwards(path).any(|above| above == self.literal)
            || upwards(path).take(if reaches_down { usize::MAX } else { 1 }).any(by_glob)
    }

    pub(crate) fn matches_any(&self, sorted: &[RelPath]) -> bool {
        let rest = &sorted[sorted.partition_point(|path| path.as_bytes() < &self.stem[..])..];
        let mut near = rest.iter().take_while(|path| path.as_bytes().starts_with(&self.stem));
        near.any(|path| self.matches(path))
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.literal.as_bstr().fmt(f)
    }
}

impl Governance {
    pub(crate) fn of(specs: &[Arc<Spec>]) -> Self {
        let mut rules = Self::default();
        for (at, spec) in
            specs.iter().enumerate().filter(|(_, spec)| !spec.id.is_empty() && !spec.is_imported)
        {
            if spec.is_named_for_its_folder() {
                rules.folders.extend(upwards(&spec.path).nth(1).map(|folder| (folder.into(), at)));
            }
            for (written, _) in spec.paths.iter().flatten() {
                let Ok(pattern) = Pattern::new(written) else { continue };
                if pattern.is_exception {
                    rules.exceptions.entry(at).or_default().push(pattern);
                } else {
                    rules.patterns.entry(pattern.stem.clone()).or_default().push((at, pattern));
                }
            }
        }
        rules
    }
}

impl Graph {
    /// The specs that govern a file, closest fit first. The file need not exist.
    pub fn governing(&self, path: &RelPath) -> impl Iterator<Item = &Spec> + use<'_> {
        self.governors(path).into_iter().map(|at| &*self.specs[at])
    }

    /// The files on disk that a spec governs.
    pub fn governed_by(&self, spec: &Spec) -> Vec<&RelPath> {
        let Some(at) = self.place_of(&spec.path) else { return Vec::new() };
        self.files.iter().filter(|path| self.governors(path).contains(&at)).collect()
    }

    pub(crate) fn governors(&self, path: &RelPath) -> Vec<usize> {
        let mut found = Vec::new();
        if self.place_of(path).is_some() || is_never_governed(path) {
            return found;
        }
        let (rules, mut in_a_folder) = (self.governance(), false);
        for above in upwards(path) {
            for (at, pattern) in rules.patterns.get(above).into_iter().flatten() {
                let mut exceptions = rules.exceptions.get(at).into_iter().flatten();
                if !found.contains(at)
                    && pattern.matches(path)
                    && !exceptions.any(|it| it.matches(path))
                {
                    found.push(*at);
                }
            }
            if let Some(at) = rules.folders.get(above).filter(|_| !in_a_folder) {
                in_a_folder = true;
                found.extend(self.specs[*at].paths.is_none().then_some(at));
            }
        }
        found
    }
}

/// Whether no spec can govern this file. A `SPEC.md` counts by its name, so that one which was
/// deleted does too.
fn is_never_governed(path: &RelPath) -> bool {
    path.file_name() == b"SPEC.md" || path.is_lock_file() || is_in_context(path)
}

/// The path, each folder above it, and the empty root.
fn upwards(path: &RelPath) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path.as_bytes()), |path| {
        (!path.is_empty()).then(|| &path[..path.rfind_byte(b'/').unwrap_or(0)])
    })
}
