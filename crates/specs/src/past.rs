//! Drift over history: what has changed since each spec or claim was last edited or confirmed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::ControlFlow;

use model::{CommitId, PastCommit, PastFile, RelPath, Result};

use crate::code::{Read, Source};
use crate::findings::{claim_subject, file_subject};
use crate::step::{Moves, is_excused};
use crate::{Claim, Finding, Graph, Spec, Text, Version, claims, deltas, imported};

/// Takes commits, each before its parents, and says when it has seen enough.
pub type Walk<'a> = &'a mut dyn FnMut(PastCommit) -> ControlFlow<()>;

/// Reads a file's content by the id that a [`PastFile`] gives.
pub type Blobs<'a> = &'a dyn Fn(&str) -> Result<Option<Vec<u8>>>;

/// A spec, or one of its claims, by their places.
type Unit = (usize, Option<usize>);

/// What some commits say about the specs of one graph.
#[derive(Default)]
pub struct Past {
    /// The files that changed after a unit was settled, with what each was before, latest first.
    since: BTreeMap<Unit, BTreeMap<RelPath, Vec<Option<String>>>>,
    /// Whether a commit with no parent was reached while some unit was still open.
    pub reached_root: bool,
}

/// The units that no later commit has edited or confirmed.
#[derive(Clone)]
struct Open {
    units: HashSet<Unit>,
    /// The subjects of files that a limited confirmation has settled, with their specs.
    settled_files: HashSet<(usize, String)>,
}

impl Graph {
    /// Whether a [`Past`] of the other graph holds for this one too.
    pub fn holds_like(&self, other: &Self) -> bool {
        let alike = |(a, b): (&Spec, &Spec)| {
            (&a.path, &a.id, &a.paths, &a.status, &a.linking)
                == (&b.path, &b.id, &b.paths, &b.status, &b.linking)
        };
        self.specs.len() == other.specs.len() && self.specs().zip(other.specs()).all(alike)
    }

    fn units_of(&self, at: usize) -> impl Iterator<Item = Unit> + use<> {
        let spec = &self.specs[at];
        let claims = (0..spec.claims().len()).map(Some);
        spec.governs().then_some(None).into_iter().chain(claims).map(move |claim| (at, claim))
    }

    fn claim_of(&self, (at, claim): Unit) -> Option<&Claim> {
        self.specs[at].claims().get(claim?)
    }

    /// Reads history once for all specs, and no further back than the one that is oldest.
    pub fn past(&self, blobs: Blobs, walk: impl FnOnce(Walk) -> Result<()>) -> Result<Past> {
        let holding = (0..self.specs.len()).filter(|at| self.specs[*at].holds());
        let units: HashSet<_> = holding.flat_map(|at| self.units_of(at)).collect();
        let (mut past, mut outcome) = (Past::default(), Ok(()));
        if units.is_empty() {
            return Ok(past);
        }
        let mut at_head = Some(Open { units, settled_files: HashSet::new() });
        // A commit on a parallel branch is not settled by this one, whatever their dates.
        let mut awaited = HashMap::<CommitId, Open>::new();
        walk(&mut |commit| {
            let Some(mut open) = awaited.remove(&commit.id).or_else(|| at_head.take()) else {
                return ControlFlow::Continue(());
            };
            self.take_trailers(&commit, &mut open);
            past.reached_root |= commit.parents.is_empty() && !open.units.is_empty();
            outcome = self.take_edits(&commit.files, [blobs; 2], &mut open);
            self.take_changes(&commit.files, &open, &mut past);
            let copies = std::iter::repeat_n(open, commit.parents.len());
            for (parent, mut open) in commit.parents.into_iter().zip(copies) {
                if let Some(other) = awaited.remove(&parent) {
                    open.units.retain(|unit| other.units.contains(unit));
                    open.settled_files.extend(other.settled_files);
                }
                awaited.insert(parent, open);
            }
            match outcome.is_ok() && awaited.values().any(|open| !open.units.is_empty()) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        })?;
        outcome.map(|()| past)
    }

    fn take_trailers(&self, PastCommit { confirms, .. }: &PastCommit, open: &mut Open) {
        for (id, &at) in confirms.ids().iter().filter_map(|id| Some((id, self.by_id.get(id)?))) {
            let limit = confirms.limit(id);
            for unit in self.units_of(at) {
                let subject = self.claim_of(unit).map(claim_subject);
                if limit.as_ref().is_none_or(|limit| subject.is_some_and(|it| limit.contains(&&it)))
                {
                    open.units.remove(&unit);
                }
            }
            open.settled_files
                .extend(limit.into_iter().flatten().map(|subject| (at, subject.clone())));
        }
    }

    /// Settles the units whose words a step changed. `blobs` read its old side and its new one.
    fn take_edits(&self, files: &[PastFile], blobs: [Blobs; 2], open: &mut Open) -> Result<()> {
        let both = |file: &PastFile| -> Result<_> {
            let read = |blobs: Blobs, id: &Option<String>| id.as_deref().map_or(Ok(None), blobs);
            Ok([read(blobs[0], &file.old)?, read(blobs[1], &file.new)?])
        };
        for file in files {
            if let Some(&at) = imported::updated_by(&file.path).and_then(|id| self.by_id.get(&id)) {
                let names = deltas::edited(both(file)?);
                let is_named = |unit: &Unit| {
                    self.claim_of(*unit)
                        .and_then(|it| it.requirement.as_ref())
                        .is_some_and(|it| names.contains(it))
                };
                self.units_of(at).filter(is_named).for_each(|unit| _ = open.units.remove(&unit));
            }
            let Some(at) = self.place_of(&file.path) else { continue };
            let units: Vec<_> =
                self.units_of(at).filter(|unit| open.units.contains(unit)).collect();
            if file.old.is_none() || units.is_empty() {
                units.iter().for_each(|unit| _ = open.units.remove(unit));
                continue;
            }
            let [old, new] = both(file)?.map(|bytes| Text::of(&bytes.unwrap_or_default()));
            let earlier = claims::read(&file.path, old.body(), 1);
            // Frontmatter counts only where it makes a spec of what was none.
            let is_new = !self.specs[at].is_imported
                && !Spec::read(&file.path, &old).is_some_and(|it| it.is_whole());
            for unit in units {
                let is_edited = match self.claim_of(unit) {
                    Some(claim) => !earlier.iter().any(|it| it.is(claim)),
                    None => claims::words_in(old.body()) != claims::words_in(new.body()),
                };
                if is_new || is_edited {
                    open.units.remove(&unit);
                }
            }
        }
        Ok(())
    }

    fn take_changes(&self, files: &[PastFile], open: &Open, past: &mut Past) {
        for PastFile { path, old, .. } in files {
            let is_confirmed = |at: &usize| {
                !open.settled_files.is_empty()
                    && open.settled_files.contains(&(*at, file_subject(path)))
            };
            let governors = self
                .governors(path)
                .into_iter()
                .filter(|at| !is_confirmed(at))
                .map(|at| (at, None));
            let claims = self
                .claimed()
                .get(path)
                .into_iter()
                .flatten()
                .map(|&(at, claim)| (at, Some(claim)));
            for unit in governors.chain(claims).filter(|unit| open.units.contains(unit)) {
                past.since
                    .entry(unit)
                    .or_default()
                    .entry(path.clone())
                    .or_default()
                    .push(old.clone());
            }
        }
    }
}

impl Version<'_> {
    /// Drift over history. What is not committed yet is its last step, from the files of `head`.
    pub fn drift_since(
        &self,
        past: &Past,
        blobs: Blobs,
        head: Read,
        uncommitted: &[RelPath],
    ) -> Result<Vec<Finding>> {
        let graph = self.graph;
        // In this step a file's id is its path.
        let by_path = |read: Read, id: &str| read(&RelPath::parse(id)?);
        let (committed, present) =
            (|id: &str| by_path(head, id), |id: &str| by_path(self.read, id));
        let file = |path: &RelPath| PastFile {
            path: path.clone(),
            old: Some(path.to_string()),
            new: Some(path.to_string()),
        };
        let files: Vec<_> = uncommitted.iter().map(file).collect();
        let holding = (0..graph.specs.len()).filter(|at| graph.specs[*at].holds());
        let mut open = Open {
            units: holding.flat_map(|at| graph.units_of(at)).collect(),
            settled_files: HashSet::new(),
        };
        let mut latest = Past::default();
        graph.take_edits(&files, [&committed, &present], &mut open)?;
        graph.take_changes(&files, &open, &mut latest);

        let mut units: Vec<_> = past
            .since
            .keys()
            .chain(latest.since.keys())
            .filter(|it| open.units.contains(it))
            .collect();
        units.sort();
        units.dedup();
        let mut changed: Vec<_> =
            past.since.values().flat_map(BTreeMap::keys).chain(uncommitted).cloned().collect();
        changed.sort();
        changed.dedup();
        let mut found = Vec::new();
        for unit in units {
            // Each file's versions since the unit was settled, the oldest first.
            let mut versions = BTreeMap::<&RelPath, Vec<(Blobs, Option<&str>)>>::new();
            for (since, blobs) in [(past, blobs), (&latest, &committed as Blobs)] {
                for (path, ids) in since.since.get(unit).into_iter().flatten() {
                    versions
                        .entry(path)
                        .or_default()
                        .extend(ids.iter().rev().map(|id| (blobs, id.as_deref())));
                }
            }
            let spec = &*graph.specs[unit.0];
            match graph.claim_of(*unit) {
                Some(claim) => found.extend(self.claim_since(spec, claim, &versions, &changed)?),
                None if self.has_claims(spec)? => {}
                None => found.extend(self.files_since(spec, &versions, head)?),
            }
        }
        Ok(found)
    }

    fn claim_since(
        &self,
        spec: &Spec,
        claim: &Claim,
        versions: &Versions,
        changed: &[RelPath],
    ) -> Result<Option<Finding>> {
        // A link may be older than what it names.
        for version in versions.values().flatten() {
            let Some(was) =
                source(&claim.target.file, version)?.and_then(|it| it.named(&claim.target.name))
            else {
                continue;
            };
            let now = self.named(&claim.target)?;
            if now.as_ref().is_some_and(|it| it.fingerprint == was.fingerprint) {
                break;
            }
            let near: Vec<_> = [&claim.target.file].into_iter().chain(changed).cloned().collect();
            let moved_to =
                if now.is_none() { self.find(&near, &was.fingerprint, |_| false)? } else { None };
            return Ok(Some(Finding::claim(spec, claim, now.as_ref(), moved_to)));
        }
        Ok(None)
    }

    fn files_since(&self, spec: &Spec, versions: &Versions, head: Read) -> Result<Vec<Finding>> {
        let both = |path: &RelPath| -> Result<_> {
            let oldest = versions.get(path).and_then(|all| all.first());
            Ok([oldest.map_or(Ok(None), |it| source(path, it))?, self.source(path)?])
        };
        let moves = Moves::among(versions.keys().map(|path| Ok((*path, both(path)?))))?;
        let (words, mut found) = (self.words_of(spec)?, Vec::new());
        for path in versions.keys().filter(|path| !moves.keeps(self.graph, spec, path)) {
            let [old, new] = both(path)?;
            if !is_excused(head, path, [old.as_ref(), new.as_ref()])? {
                found.push(Finding::file(spec, &words, path, new.as_ref()));
            }
        }
        Ok(found)
    }
}

type Versions<'a> = BTreeMap<&'a RelPath, Vec<(Blobs<'a>, Option<&'a str>)>>;

fn source(path: &RelPath, &(blobs, id): &(Blobs, Option<&str>)) -> Result<Option<Source>> {
    Ok(id.map_or(Ok(None), blobs)?.map(|bytes| Source::of(path, &bytes)))
}
