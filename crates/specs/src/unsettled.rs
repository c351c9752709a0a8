//! The specs and claims that no later commit has edited or confirmed, on the way back through history.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use model::{PastFile, RelPath, Result, Trailers};

use crate::deltas::{self, Requirement};
use crate::findings::{claim_subject, file_subject};
use crate::past::{Blobs, Earlier, Past};
use crate::{Claim, Graph, Spec, Text, claims, imported, is_markdown};

/// A spec, or one of its claims, by their places.
pub(crate) type Unit = (usize, Option<usize>);

#[derive(Clone)]
pub(crate) struct Unsettled<'g> {
    graph: &'g Graph,
    pub(crate) units: HashSet<Unit>,
    /// The subjects of files that a limited confirmation has settled, with their specs.
    settled_files: HashSet<(usize, String)>,
    /// Where the specs were that have moved since. A move settles nothing.
    former_paths: HashMap<usize, RelPath>,
    /// The claims whose links have changed since, as they were.
    former_claims: HashMap<Unit, Claim>,
    /// What the specs that have been edited since required.
    former_requirements: HashMap<usize, Arc<[Requirement]>>,
}

impl<'g> Unsettled<'g> {
    pub(crate) fn all(graph: &'g Graph) -> Self {
        let holding = (0..graph.specs.len()).filter(|at| graph.specs[*at].holds());
        let units = holding.flat_map(|at| graph.units_of(at)).collect();
        let (settled_files, former_paths, former_claims, former_requirements) = Default::default();
        Self { graph, units, settled_files, former_paths, former_claims, former_requirements }
    }

    /// Takes in what another child of the same commit has settled.
    pub(crate) fn join(&mut self, other: Self) {
        self.units.retain(|unit| other.units.contains(unit));
        self.settled_files.extend(other.settled_files);
        self.former_paths.extend(other.former_paths);
        self.former_claims.extend(other.former_claims);
        self.former_requirements.extend(other.former_requirements);
    }

    fn claim(&self, unit: Unit) -> Option<&Claim> {
        self.former_claims.get(&unit).or(self.graph.claim_of(unit))
    }

    fn spec_at(&self, path: &RelPath) -> Option<usize> {
        let moved = self.former_paths.iter().find(|(_, former)| *former == path);
        let stayed = || self.graph.place_of(path).filter(|at| !self.former_paths.contains_key(at));
        moved.map(|(at, _)| *at).or_else(stayed)
    }

    pub(crate) fn take_trailers(&mut self, confirms: &Trailers) {
        let graph = self.graph;
        for (id, &at) in confirms.ids().iter().filter_map(|id| Some((id, graph.by_id.get(id)?))) {
            let limit = confirms.limit(id);
            for unit in graph.units_of(at) {
                let subject = self.claim(unit).map(claim_subject);
                if limit.as_ref().is_none_or(|limit| subject.is_some_and(|it| limit.contains(&&it)))
                {
                    self.units.remove(&unit);
                }
            }
            self.settled_files
                .extend(limit.into_iter().flatten().map(|subject| (at, subject.clone())));
        }
    }

    /// Settles the units whose words a step changed. `blobs` read its old side and its new one, and
    /// `confirms` is None for what is not committed yet.
    pub(crate) fn take_edits(
        &mut self,
        files: &[PastFile],
        blobs: [Blobs; 2],
        confirms: Option<&Trailers>,
    ) -> Result<()> {
        let read = |side: usize, id: &Option<String>| -> Result<_> {
            Ok(Text::of(&id.as_deref().map_or(Ok(None), blobs[side])?.unwrap_or_default()))
        };
        let edited: Vec<_> =
            files.iter().filter_map(|it| Some((self.spec_at(&it.path)?, it))).collect();
        for (at, file) in edited {
            let spec = &self.graph.specs[at];
            if !self.graph.units_of(at).any(|unit| self.units.contains(&unit)) {
                continue;
            }
            let new = read(1, &file.new)?;
            let mut old = (file.path.clone(), read(0, &file.old)?);
            let removed = files.iter().filter(|it| it.new.is_none() && is_markdown(&it.path));
            for gone in removed.filter(|_| file.old.is_none()) {
                let text = read(0, &gone.old)?;
                if text.whole == new.whole
                    || Spec::read(&gone.path, &text).is_some_and(|it| it.id == spec.id)
                {
                    self.former_paths.insert(at, gone.path.clone());
                    old = (gone.path.clone(), text);
                    break;
                }
            }
            // The gate has a link that leads elsewhere confirmed, in that same commit.
            let follows_links = confirms.is_some_and(|it| !it.ids().contains(&spec.id));
            self.take_edit(at, [(&old.0, &old.1), (&file.path, &new)], follows_links);
        }
        for file in files {
            if let Some(&at) =
                imported::updated_by(&file.path).and_then(|id| self.graph.by_id.get(&id))
            {
                self.take_delta(at, [&read(0, &file.old)?, &read(1, &file.new)?]);
            }
        }
        Ok(())
    }

    fn take_edit(&mut self, at: usize, sides: [(&RelPath, &Text); 2], follows_links: bool) {
        let [(old_path, old), (_, new)] = sides;
        let [earlier, later] = sides.map(|(path, text)| claims::read(path, text.body(), 1));
        // Frontmatter counts only where it makes a spec of what was none.
        let is_new = old.whole.is_empty()
            || !self.graph.specs[at].is_imported
                && !Spec::read(old_path, old).is_some_and(|it| it.is_whole());
        for unit in self.graph.units_of(at) {
            let is_edited = match self.claim(unit) {
                None => claims::words_in(old.body()) != claims::words_in(new.body()),
                Some(claim) if earlier.iter().any(|it| it.is(claim)) => false,
                Some(claim) => {
                    let has_left = |it: &&Claim| !later.iter().any(|kept| kept.is(it));
                    let former = earlier.iter().filter(has_left).find(|it| it.says_as(claim));
                    let former = former.filter(|_| follows_links).map(|it| (unit, it.clone()));
                    let is_edited = former.is_none();
                    self.former_claims.extend(former);
                    is_edited
                }
            };
            if is_new || is_edited {
                self.units.remove(&unit);
            }
        }
        self.former_requirements.insert(at, deltas::requirements(old).into());
    }

    fn take_delta(&mut self, at: usize, versions: [&Text; 2]) {
        let own = &self.graph.specs[at].requirements[..];
        let names =
            deltas::edited(versions, self.former_requirements.get(&at).map_or(own, |it| it));
        for unit in self.graph.units_of(at) {
            if self
                .claim(unit)
                .and_then(|it| it.requirement.as_ref())
                .is_some_and(|it| names.contains(it))
            {
                self.units.remove(&unit);
            }
        }
    }

    /// Notes what a step's files were before it, for each unit that they bear on.
    pub(crate) fn note_changes(&self, files: &[PastFile], past: &mut Past) {
        let graph = self.graph;
        let mut note = |unit: Unit, now: &RelPath, file: &PastFile| {
            let is_confirmed = unit.1.is_none()
                && !self.settled_files.is_empty()
                && self.settled_files.contains(&(unit.0, file_subject(&file.path)));
            if self.units.contains(&unit) && !is_confirmed {
                let name = self.claim(unit).map(|it| it.target.name.clone());
                let earlier = Earlier { path: file.path.clone(), id: file.old.clone(), name };
                past.since.entry(unit).or_default().entry(now.clone()).or_default().push(earlier);
            }
        };
        for file in files {
            let governors = graph.governors(&file.path).into_iter().map(|at| (at, None));
            let claims = graph.claimed().get(&file.path).into_iter().flatten();
            let claims = claims.map(|&(at, claim)| (at, Some(claim)));
            for unit in governors.chain(claims).filter(|it| !self.former_claims.contains_key(it)) {
                note(unit, &file.path, file);
            }
        }
        // After those, since in the commit of a move they are the earlier ones.
        for file in files {
            for (&unit, _) in
                self.former_claims.iter().filter(|(_, it)| it.target.file == file.path)
            {
                graph.claim_of(unit).into_iter().for_each(|now| note(unit, &now.target.file, file));
            }
            for (&at, former) in &self.former_paths {
                let now = moved_along(&file.path, [former, &graph.specs[at].path]);
                if let Some(now) = now.filter(|it| graph.governors(it).contains(&at)) {
                    note((at, None), &now, file);
                }
            }
        }
    }
}

/// Where a file is now, if it lay in a spec's folder and has moved with that.
fn moved_along(path: &RelPath, specs: [&RelPath; 2]) -> Option<RelPath> {
    let [from, to] = specs.map(|it| it.as_bytes().strip_suffix(it.file_name()));
    let now = RelPath::from_bytes(&[to?, path.as_bytes().strip_prefix(from?)?].concat()).ok();
    now.filter(|now| now != path)
}
