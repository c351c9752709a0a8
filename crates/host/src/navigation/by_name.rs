//! Definitions and references with no language server: by scope within a function, and by name beyond.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use git::Reader;
use model::{FileChange, RelPath, Result};
use parking_lot::Mutex;
use protocol::{CodeLocation, Locations};
use rayon::prelude::*;
use syntax::Runs;
use syntax::names::{self, Definition, Names, Position, Role, Use};

use super::index::{File, Index, Word};
use super::ranking::Clues;
use super::{Asked, Files, location};

pub(super) const MAX_LOCATIONS: usize = 500;
const MAX_DEFINITIONS: usize = 30;
/// How long files are parsed, the likeliest first, before the answer is given with what there is.
const TIME_FOR_DEFINITIONS: Duration = Duration::from_millis(250);
const TIME_FOR_REFERENCES: Duration = Duration::from_secs(2);
/// The most lines of a signature, and of the comment above it.
const MAX_HEAD_LINES: usize = 12;
/// How far behind the best a definition may be and still be listed.
const MAX_LAG: i32 = 60;

pub(super) struct Lookup<'a> {
    index: &'a Index,
    asked: &'a Asked,
    /// The file that the name stands in, parsed.
    names: Option<Names<'a>>,
    used: Option<Use>,
}

/// A definition, or a binding or an import with no more than its place.
struct Match {
    path: RelPath,
    at: Position,
    head_end: u32,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(index: &'a Index, asked: &'a Asked) -> Self {
        let names = asked.place.as_ref().and_then(|(path, text, _)| Names::of(path, text));
        let used = names.as_ref().zip(asked.place.as_ref()).and_then(|(names, (.., at))| {
            names.uses(&asked.name).into_iter().find(|it| it.at == *at)
        });
        Self { index, asked, names, used }
    }

    pub(super) fn definitions(&self) -> Result<Locations> {
        let (matches, truncated) = self.matches()?;
        let place = |it: Match| {
            location(&it.path, &self.asked.files.text(&it.path).unwrap_or_default(), it.at)
        };
        let (locations, by_name) =
            (matches.into_iter().map(place).collect(), self.local_definition().is_none());
        Ok(Locations { locations, by_name, truncated, ..Locations::default() })
    }

    /// The best definition's signature and comment as Markdown, and whether it was found by name.
    pub(super) fn describe(&self) -> Result<(String, bool)> {
        // A word in a comment or a string is no name.
        let is_code = self.used.is_some() || self.asked.place.is_none();
        let best = if is_code { self.matches()?.0.into_iter().next() } else { None };
        let Some(Match { path, at, head_end }) = best else { return Ok((String::new(), false)) };
        let text = self.asked.files.text(&path).unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        let (above, rest) = lines.split_at(lines.len().min(at.line as usize - 1));
        let is_lead = |line: &&&str| line.trim_start().starts_with(['/', '*', '#', '@']);
        let lead = above.iter().rev().take(MAX_HEAD_LINES).take_while(is_lead).count();
        let head =
            rest.iter().take((head_end.saturating_sub(at.line) as usize + 1).min(MAX_HEAD_LINES));
        let indent = rest.first().map_or("", |it| &it[..it.len() - it.trim_start().len()]);
        let shown = above[above.len() - lead..]
            .iter()
            .chain(head)
            .map(|it| it.strip_prefix(indent).unwrap_or(it));
        let name = path.to_string();
        let language = name.rsplit('.').next().filter(|it| it.chars().all(char::is_alphanumeric));
        Ok((
            model::fenced(language.unwrap_or_default(), &shown.collect::<Vec<_>>().join("\n")),
            self.local_definition().is_none(),
        ))
    }

    pub(super) fn references(&self) -> Result<Locations> {
        let Asked { name, place, .. } = self.asked;
        if let Some(((binding, names), (path, text, _))) =
            self.binding().zip(self.names.as_ref()).zip(place.as_ref())
        {
            let uses = names
                .uses(name)
                .into_iter()
                .filter(|it| it.binding == Some(binding) && it.at != binding);
            return Ok(Locations {
                locations: uses.map(|it| located(path, text, it)).collect(),
                ..Locations::default()
            });
        }
        let home = self.matches()?.0.into_iter().next().map(|it| it.path);
        let (files, found) = (
            self.files_with(name, &Clues::none(place.as_ref().map(|it| &it.0)))?,
            Mutex::new(Vec::new()),
        );
        let truncated = self.within(TIME_FOR_REFERENCES, &files, |reader, nth, file| {
            let text = file.text(reader);
            let Some(names) = Names::of(&file.path, &text) else { return };
            let own: Vec<_> =
                names.definitions().into_iter().filter(|it| *it.name == **name).collect();
            // A file's own function of that name is what it calls.
            let has_its_own =
                home.as_ref() != Some(&file.path) && own.iter().any(|it| it.owner.is_none());
            let is_meant = |it: &Use| {
                it.binding.is_none()
                    && !own.iter().any(|own| own.at == it.at)
                    && !(has_its_own && it.qualifier.is_none())
            };
            let uses = names.uses(name).into_iter().filter(is_meant).take(MAX_LOCATIONS + 1);
            let uses: Vec<_> = uses.map(|it| (nth, located(&file.path, &text, it))).collect();
            found.lock().extend(uses);
        });
        let mut found = found.into_inner();
        found.sort_by_key(|it| it.0);
        let truncated = truncated || found.len() > MAX_LOCATIONS;
        let locations = found.into_iter().map(|it| it.1).take(MAX_LOCATIONS).collect();
        Ok(Locations { locations, by_name: true, truncated, ..Locations::default() })
    }

    fn binding(&self) -> Option<Position> {
        self.used.as_ref()?.binding
    }

    /// Its binding, unless it is a field that is taken apart here, which leads on to the field.
    fn local_definition(&self) -> Option<Position> {
        let used = self.used.as_ref()?;
        used.binding.filter(|it| *it != used.at || used.role != Role::Shorthand)
    }

    /// The best first, and whether files were left unread.
    fn matches(&self) -> Result<(Vec<Match>, bool)> {
        let place = self.asked.place.as_ref();
        let here = |at: Position| {
            place
                .map(|it| Match { path: it.0.clone(), at, head_end: at.line })
                .into_iter()
                .collect()
        };
        if let Some(binding) = self.local_definition() {
            return Ok((here(binding), false));
        }
        let clues = match (place, &self.names, &self.used) {
            (Some((path, text, _)), Some(names), Some(used)) => {
                Clues::read(&self.asked.name, used, (path, text, names))
            }
            _ => Clues::none(place.map(|it| &it.0)),
        };
        let name = clues.original.as_deref().unwrap_or(&self.asked.name);
        let own = self.names.as_ref().map(Names::definitions).unwrap_or_default();
        let own: Vec<_> = place
            .into_iter()
            .flat_map(|(path, ..)| {
                own.iter().filter(|it| *it.name == *name).map(move |it| (path, it))
            })
            .collect();
        // What a file defines and names plainly needs no look at the others.
        let is_plain =
            self.used.as_ref().is_some_and(|it| matches!(it.role, Role::Plain | Role::Type));
        let is_here = |it: &Definition| {
            place.is_some_and(|place| place.2 == it.at && !it.is_key())
                || is_plain && it.owner.is_none() && it.kind.is_some()
        };
        let mut files = if own.iter().any(|it| is_here(it.1)) {
            Vec::new()
        } else {
            self.files_with(name, &clues)?
        };
        files.retain(|it| place.is_none_or(|place| place.0 != it.path));
        let unread: Vec<_> =
            files.iter().filter(|it| it.definitions().is_none()).cloned().collect();
        let truncated =
            self.within(TIME_FOR_DEFINITIONS, &unread, |reader, _, file| file.parse(reader));

        let others = files.iter().flat_map(|file| {
            file.definitions()
                .unwrap_or_default()
                .iter()
                .filter(|it| *it.name == *name)
                .map(|it| (&file.path, it))
        });
        let mut scored: Vec<_> = own
            .into_iter()
            .chain(others)
            .filter_map(|(path, it)| Some((clues.score(path, it)?, path, it)))
            .collect();
        scored.sort_by_key(|(score, path, it)| (Reverse(*score), *path, it.at));
        let least = scored.first().map_or(0, |it| it.0 - MAX_LAG);
        let best = scored.into_iter().take(MAX_DEFINITIONS).filter(|it| it.0 >= least);
        let best: Vec<_> = best
            .map(|(_, path, it)| Match { path: path.clone(), at: it.at, head_end: it.head_end })
            .collect();
        Ok(match clues.imported_at.or(self.binding()).filter(|_| best.is_empty()) {
            Some(at) => (here(at), truncated),
            None => (best, truncated),
        })
    }

    /// The files of the same language that have a word, the likeliest to define it first.
    fn files_with(&self, word: &str, clues: &Clues) -> Result<Vec<Arc<File>>> {
        let Files { open, snapshot, .. } = &self.asked.files;
        let (listing, word) = (self.index.listing(&open.snapshots, snapshot)?, Word::new(word));
        let family = self.asked.place.as_ref().and_then(|it| names::family(&it.0));
        let has_it = |it: &&Arc<File>| family.is_none_or(|own| own == it.family) && it.has(word);
        let mut files: Vec<_> = listing.values().filter(has_it).cloned().collect();
        files.sort_by_cached_key(|it| Reverse(clues.score_file(&it.path)));
        Ok(files)
    }

    /// Does something with each file in turn, on all cores. True if the time ran out first.
    fn within(
        &self,
        time: Duration,
        files: &[Arc<File>],
        each: impl Fn(&Reader, usize, &File) + Sync,
    ) -> bool {
        let (store, began, is_late) =
            (&self.asked.files.open.snapshots, Instant::now(), AtomicBool::new(false));
        let in_time = files
            .iter()
            .enumerate()
            .take_while(|_| !is_late.fetch_or(began.elapsed() > time, Relaxed));
        in_time.par_bridge().for_each_init(
            || store.reader(),
            |reader, (nth, file)| reader.iter().for_each(|reader| each(reader, nth, file)),
        );
        is_late.into_inner()
    }
}

/// Those references that are neither imports nor types, each with its function and whether a change
/// has touched its line.
pub(super) fn calls(
    name: &str,
    mut references: Vec<CodeLocation>,
    [before, after]: [&Files; 2],
    changes: &[FileChange],
) -> Vec<CodeLocation> {
    references.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    let mut calls = Vec::new();
    for in_file in references.chunk_by(|a, b| a.path == b.path) {
        let path = &in_file[0].path;
        let text = after.text(path).unwrap_or_default();
        let uses = Names::of(path, &text).map(|it| it.uses(name)).unwrap_or_default();
        let change = changes.iter().find(|it| it.path == *path);
        let old =
            change.map(|it| before.text(it.old_path.as_ref().unwrap_or(path)).unwrap_or_default());
        let runs = old.map(|old| Runs::between(&old, &text));
        for reference in in_file {
            let used = uses
                .iter()
                .find(|it| (it.at.line, it.at.column) == (reference.line, reference.column));
            if used.is_some_and(|it| !it.is_call && !matches!(it.role, Role::Plain | Role::Scoped))
            {
                continue;
            }
            let is_changed =
                runs.as_ref().is_some_and(|it| it.back(reference.line as usize - 1).is_none());
            let within = used.and_then(|it| it.function.clone());
            calls.push(CodeLocation { within, is_changed, ..reference.clone() });
        }
    }
    calls
}

fn located(path: &RelPath, text: &str, used: Use) -> CodeLocation {
    CodeLocation { within: used.function, ..location(path, text, used.at) }
}
