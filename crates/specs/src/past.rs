//! Drift over history: what has changed since each spec or claim was last edited or confirmed.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;

use model::{CommitId, PastCommit, PastFile, RelPath, Result};

use crate::code::{Read, Source};
use crate::step::{Moves, is_excused};
use crate::unsettled::{Unit, Unsettled};
use crate::{Claim, Finding, Graph, Spec, Version};

/// Takes commits, each before its parents, and says when it has seen enough.
pub type Walk<'a> = &'a mut dyn FnMut(PastCommit) -> ControlFlow<()>;

/// Reads a file's content by the id that a [`PastFile`] gives.
pub type Blobs<'a> = &'a dyn Fn(&str) -> Result<Option<Vec<u8>>>;

/// What some commits say about the specs of one graph.
#[derive(Default)]
pub struct Past {
    /// The files that changed after a unit was settled, with what each was before, latest first.
    pub(crate) since: BTreeMap<Unit, BTreeMap<RelPath, Vec<Earlier>>>,
    /// Whether a commit with no parent was reached while some unit was still open.
    pub reached_root: bool,
}

/// What a file held before a commit changed it.
pub(crate) struct Earlier {
    /// Where it was then.
    pub(crate) path: RelPath,
    pub(crate) id: Option<String>,
    /// What a claim's link named in it then.
    pub(crate) name: Option<String>,
}

impl Graph {
    /// Whether a [`Past`] of the other graph holds for this one too.
    pub fn holds_like(&self, other: &Self) -> bool {
        let alike = |(a, b): (&Spec, &Spec)| {
            (&a.path, &a.id, &a.paths, &a.status, &a.linking, &a.requirements)
                == (&b.path, &b.id, &b.paths, &b.status, &b.linking, &b.requirements)
        };
        self.specs.len() == other.specs.len() && self.specs().zip(other.specs()).all(alike)
    }

    pub(crate) fn units_of(&self, at: usize) -> impl Iterator<Item = Unit> + use<> {
        let spec = &self.specs[at];
        let claims = (0..spec.claims().len()).map(Some);
        spec.governs().then_some(None).into_iter().chain(claims).map(move |claim| (at, claim))
    }

    pub(crate) fn claim_of(&self, (at, claim): Unit) -> Option<&Claim> {
        self.specs[at].claims().get(claim?)
    }

    /// Reads history once for all specs, and no further back than the one that is oldest.
    pub fn past(&self, blobs: Blobs, walk: impl FnOnce(Walk) -> Result<()>) -> Result<Past> {
        let (mut past, mut outcome) = (Past::default(), Ok(()));
        let mut at_head = Some(Unsettled::all(self)).filter(|it| !it.units.is_empty());
        if at_head.is_none() {
            return Ok(past);
        }
        // A commit on a parallel branch is not settled by this one, whatever their dates.
        let mut awaited = HashMap::<CommitId, Unsettled>::new();
        walk(&mut |commit| {
            let Some(mut open) = awaited.remove(&commit.id).or_else(|| at_head.take()) else {
                return ControlFlow::Continue(());
            };
            open.take_trailers(&commit.confirms);
            past.reached_root |= commit.parents.is_empty() && !open.units.is_empty();
            outcome = open.take_edits(&commit.files, [blobs; 2], Some(&commit.confirms));
            open.note_changes(&commit.files, &mut past);
            let copies = std::iter::repeat_n(open, commit.parents.len());
            for (parent, mut open) in commit.parents.into_iter().zip(copies) {
                if let Some(other) = awaited.remove(&parent) {
                    open.join(other);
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
        let (mut open, mut latest) = (Unsettled::all(graph), Past::default());
        open.take_edits(&files, [&committed, &present], None)?;
        open.note_changes(&files, &mut latest);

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
            let mut versions = Versions::new();
            for (since, blobs) in [(past, blobs), (&latest, &committed as Blobs)] {
                for (path, ids) in since.since.get(unit).into_iter().flatten() {
                    versions
                        .entry(path)
                        .or_default()
                        .extend(ids.iter().rev().map(|it| (blobs, it)));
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
            let name = version.1.name.as_ref().unwrap_or(&claim.target.name);
            let Some(was) = source(version)?.and_then(|it| it.named(name)) else { continue };
            let now = self.named(&claim.target)?;
            if now.as_ref().is_some_and(|it| it.fingerprint == was.fingerprint) {
                break;
            }
            let near: Vec<_> = [&claim.target.file].into_iter().chain(changed).cloned().collect();
            let moved_to =
                if now.is_none() { self.find(&near, &was.fingerprint, |_| false)? } else { None };
            return Ok(Some(Finding::claim(spec, claim, now.as_ref(), None, moved_to)));
        }
        Ok(None)
    }

    fn files_since(&self, spec: &Spec, versions: &Versions, head: Read) -> Result<Vec<Finding>> {
        let both = |path: &RelPath| -> Result<_> {
            let oldest = versions.get(path).and_then(|all| all.first());
            Ok([oldest.map_or(Ok(None), source)?, self.source(path)?])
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

type Versions<'a> = BTreeMap<&'a RelPath, Vec<(Blobs<'a>, &'a Earlier)>>;

fn source(&(blobs, Earlier { path, id, .. }): &(Blobs, &Earlier)) -> Result<Option<Source>> {
    Ok(id.as_deref().map_or(Ok(None), blobs)?.map(|bytes| Source::of(path, &bytes)))
}
