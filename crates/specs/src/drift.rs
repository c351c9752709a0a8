//! Which specs their code has left behind.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;

use model::{CommitId, Drift, PastCommit, RelPath, Result};

use crate::index::is_in_context;
use crate::{Graph, Spec};

/// Takes commits, each before its parents, and says when it has seen enough.
pub type Walk<'a> = &'a mut dyn FnMut(PastCommit) -> ControlFlow<()>;

/// What some commits say about the specs of one graph.
#[derive(Default)]
pub struct Past {
    /// The governed files that changed after a spec was last edited or confirmed.
    since: BTreeMap<usize, BTreeSet<RelPath>>,
    confirmed: BTreeSet<usize>,
}

/// For each spec, whether a later commit edited or confirmed it.
#[derive(Clone)]
struct Settled {
    each: Vec<bool>,
    open: usize,
}

impl Settled {
    fn settle(&mut self, at: usize) {
        self.open -= usize::from(!std::mem::replace(&mut self.each[at], true));
    }
}

impl Graph {
    /// Whether a [`Past`] of the other graph holds for this one too.
    pub fn governs_like(&self, other: &Self) -> bool {
        let alike =
            |(a, b): (&Spec, &Spec)| (&a.path, &a.id, &a.paths) == (&b.path, &b.id, &b.paths);
        self.specs.len() == other.specs.len() && self.specs().zip(other.specs()).all(alike)
    }

    /// Reads history once for all specs, and no further back than the one that is oldest.
    pub fn past(&self, walk: impl FnOnce(Walk) -> Result<()>) -> Result<Past> {
        // Those kept out of git have no last commit to look for.
        let is_out = |spec: &Spec| {
            let governs = spec.paths.is_some() || spec.is_named_for_its_folder();
            !governs || spec.id.is_empty() || is_in_context(&spec.path)
        };
        let each: Vec<bool> = self.specs().map(is_out).collect();
        let mut at_head = Some(Settled { open: each.iter().filter(|it| !**it).count(), each });
        let mut past = Past::default();
        if at_head.as_ref().is_some_and(|it| it.open == 0) {
            return Ok(past);
        }
        // A commit on a parallel branch is not settled by this one, whatever their dates.
        let mut awaited = HashMap::<CommitId, Settled>::new();
        walk(&mut |commit| {
            let Some(mut settled) = awaited.remove(&commit.id).or_else(|| at_head.take()) else {
                return ControlFlow::Continue(());
            };
            self.take(&commit, &mut settled, &mut past);
            let copies = std::iter::repeat_n(settled, commit.parents.len());
            for (parent, mut settled) in commit.parents.into_iter().zip(copies) {
                let other = awaited.remove(&parent).into_iter().flat_map(|it| it.each).enumerate();
                other.filter(|(_, is)| *is).for_each(|(at, _)| settled.settle(at));
                awaited.insert(parent, settled);
            }
            match awaited.values().any(|settled| settled.open > 0) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        })?;
        Ok(past)
    }

    fn take(&self, commit: &PastCommit, settled: &mut Settled, past: &mut Past) {
        let ids = commit.confirms.iter().flat_map(|ids| ids.split(','));
        for &at in ids.filter_map(|id| self.by_id.get(id.trim())) {
            past.confirmed.insert(at);
            settled.settle(at);
        }
        commit.files.iter().filter_map(|it| self.place_of(it)).for_each(|at| settled.settle(at));
        for path in &commit.files {
            for at in self.governors(path).into_iter().filter(|at| !settled.each[*at]) {
                past.since.entry(at).or_default().insert(path.clone());
            }
        }
    }

    /// Drift within a set of changes, which counts as one step: an edit anywhere in it will do.
    pub fn drift_in(&self, changed: &[RelPath]) -> Vec<Drift> {
        self.drift_since(&Past::default(), changed)
    }

    /// Like [`Self::drift_in`], for changes whose commits may confirm a spec on the way.
    pub fn drift_along(
        &self,
        changed: &[RelPath],
        commits: &Past,
        uncommitted: &[RelPath],
    ) -> Vec<Drift> {
        let uncommitted: BTreeSet<_> = uncommitted.iter().collect();
        let mut drifted = self.drift_in(changed);
        for drift in &mut drifted {
            let confirmed = self.place_of(&drift.path).filter(|at| commits.confirmed.contains(at));
            let Some(later) = confirmed.map(|at| commits.since.get(&at)) else { continue };
            let is_later = |path: &RelPath| later.is_some_and(|later| later.contains(path));
            drift.files.retain(|path| is_later(path) || uncommitted.contains(path));
        }
        drifted.retain(|drift| !drift.files.is_empty());
        drifted
    }

    /// Drift over history, with what is not committed yet as its last step.
    pub fn drift_since(&self, past: &Past, uncommitted: &[RelPath]) -> Vec<Drift> {
        let mut since = past.since.clone();
        for path in uncommitted {
            for at in self.governors(path) {
                since.entry(at).or_default().insert(path.clone());
            }
        }
        for at in uncommitted.iter().filter_map(|path| self.place_of(path)) {
            since.remove(&at);
        }
        let drift = |(at, files): (usize, BTreeSet<RelPath>)| {
            let model::SpecRef { id, title, path } = self.specs[at].reference();
            Drift { id, title, path, files: files.into_iter().collect() }
        };
        since.into_iter().map(drift).filter(|drift| !is_in_context(&drift.path)).collect()
    }
}
