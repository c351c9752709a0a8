//! Definitions and references with no language server: by scope within a function, and by name beyond.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use git::Reader;
use model::{RelPath, Result};
use parking_lot::Mutex;
use protocol::{CodeLocation, Locations};
use rayon::prelude::*;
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
        let (locations, by_name) = (
            matches.into_iter().map(place).collect(),
            self.local_definition().is_none() || !self.is_sure(),
        );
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
            self.local_definition().is_none() || !self.is_sure(),
        ))
    }

    pub(super) fn references(&self) -> Result<Locations> {
        let Asked { name, place, .. } = self.asked;
        if let Some(((binding, names), (path, text, _))) =
            self.binding().zip(self.names.as_ref()).zip(place.as_ref())
        {
            let by_name = !self.is_sure();
            let is_meant = |it: &Use| it.binding == Some(binding) || by_name && self.is_nearby(it);
            let uses = names.uses(name).into_iter().filter(|it| is_meant(it) && it.at != binding);
            return Ok(Locations {
                locations: uses.map(|it| located(path, text, it)).collect(),
                by_name,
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
            let mut uses: Vec<_> = names.uses(name).into_iter().filter(is_meant).collect();
            for alias in uses.iter().filter_map(|it| it.alias.clone()).collect::<Vec<_>>() {
                let is_it = |it: &Use| it.binding.is_none() && it.role == Role::Plain;
                uses.extend(names.uses(&alias).into_iter().filter(is_it));
            }
            let uses = uses.into_iter().take(MAX_LOCATIONS + 1);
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

    /// Whether a use may be of a variable, in the same function.
    fn is_nearby(&self, other: &Use) -> bool {
        other.role.may_be_local()
            && self.used.as_ref().is_some_and(|it| it.function == other.function)
    }

    /// Whether the name means one thing in all of its function. Where it is bound twice, the
    /// languages' rules differ too much to be sure.
    fn is_sure(&self) -> bool {
        let uses = self.names.iter().flat_map(|it| it.uses(&self.asked.name));
        uses.filter(|it| self.is_nearby(it)).all(|it| it.binding == self.binding())
    }

    /// The files of the Rust module that the name is, the nearest first.
    fn modules(&self) -> Result<Vec<Match>> {
        let (Asked { name, files, place, .. }, mut all) = (self.asked, Vec::new());
        let Some((path, text, at)) = place.as_ref().filter(|it| names::family(&it.0) == Some("rs"))
        else {
            return Ok(all);
        };
        let line = text.lines().nth(at.line as usize - 1).unwrap_or_default();
        let rest = line.get(at.column as usize - 1 + name.len()..).unwrap_or_default();
        if rest.starts_with("::") && !rest.starts_with("::<")
            || line.ends_with(&format!("mod {name};"))
        {
            let endings = [".rs", "/mod.rs", "/src/lib.rs"].map(|it| format!("/{name}{it}"));
            for file in self.index.listing(&files.open.snapshots, &files.snapshot)?.values() {
                let whole = format!("/{}", file.path).replace('-', "_");
                if endings.iter().any(|it| whole.ends_with(it)) {
                    all.push(Match {
                        path: file.path.clone(),
                        at: Position { line: 1, column: 1 },
                        head_end: 1,
                    });
                }
            }
        }
        let clues = Clues::none(Some(path));
        all.sort_by_cached_key(|it| {
            (it.path == *path, Reverse(clues.score_file(&it.path)), it.path.clone())
        });
        all.truncate(MAX_DEFINITIONS);
        Ok(all)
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
        let modules = self.modules()?;
        if !modules.is_empty() {
            return Ok((modules, false));
        }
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

fn located(path: &RelPath, text: &str, used: Use) -> CodeLocation {
    CodeLocation { within: used.function, ..location(path, text, used.at) }
}
