//! What one change does to the specs: the project before it, beside the project after it.

use std::collections::{BTreeSet, HashMap, HashSet};

use model::{RelPath, Result, Severity, SpecProblem};
use syntax::Fingerprint;

use crate::code::{Named, Read, Source, is_generated};
use crate::{Claim, Finding, Findings, Graph, Spec, Target, Text, claims, forbid, imported};

/// The project at one moment.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub graph: &'a Graph,
    pub read: Read<'a>,
}

/// A change that counts as one step, so the order of the edits in it does not matter.
pub struct Step<'a> {
    pub before: Version<'a>,
    pub after: Version<'a>,
    /// The paths that differ, in order.
    pub changed: &'a [RelPath],
    /// Lists all files afterwards. It is asked only if a spec's reach has changed.
    pub files: &'a dyn Fn() -> Result<Vec<RelPath>>,
}

impl Version<'_> {
    pub(crate) fn source(&self, path: &RelPath) -> Result<Option<Source>> {
        Source::read(self.read, path)
    }

    pub(crate) fn named(&self, target: &Target) -> Result<Option<Named>> {
        Ok(self.source(&target.file)?.and_then(|source| source.named(&target.name)))
    }

    /// Whether a link of the spec's resolves, so that it drifts by its claims alone.
    pub(crate) fn has_claims(&self, spec: &Spec) -> Result<bool> {
        for claim in spec.claims() {
            if self.named(&claim.target)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(crate) fn words_of(&self, spec: &Spec) -> Result<String> {
        Ok(claims::words_in(Text::of(&(self.read)(&spec.path)?.unwrap_or_default()).body()))
    }

    /// The symbol among `paths` that has this fingerprint, unless `was_there` says that it is no news.
    pub(crate) fn find(
        &self,
        paths: &[RelPath],
        fingerprint: &Fingerprint,
        was_there: impl Fn(&Target) -> bool,
    ) -> Result<Option<Target>> {
        for path in paths.iter().take(MAX_SEARCHED) {
            let Some(parts) = self.source(path)?.and_then(|it| it.parts()) else { continue };
            let same = parts.symbols.iter().filter(|it| it.fingerprint == *fingerprint);
            let mut targets = same.map(|it| Target { file: path.clone(), name: it.name.clone() });
            if let Some(target) = targets.find(|it| !was_there(it)) {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }
}

/// The most files that are searched for a symbol that has moved.
const MAX_SEARCHED: usize = 200;

impl Step<'_> {
    pub fn findings(&self) -> Result<Findings> {
        let mut all = self.drifted_files()?;
        let mut holding: BTreeSet<_> = self.changed_specs().map(|spec| &spec.path).collect();
        holding.extend(
            self.changed
                .iter()
                .flat_map(|path| self.before.graph.claiming(path))
                .map(|(spec, _)| &spec.path),
        );
        let updated = self.changed.iter().filter_map(imported::updated_by);
        holding.extend(updated.filter_map(|id| Some(&self.before.graph.named(&id)?.path)));
        for old in holding.into_iter().filter_map(|path| self.before.graph.at(path)) {
            all.extend(self.drifted_claims(old)?);
        }
        all.extend(self.loosened()?);
        let mut problems = self.broken_rules()?;
        problems.extend(self.new_errors());
        problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        problems.dedup();
        Ok(Findings { all, problems })
    }

    pub(crate) fn has_changed(&self, path: &RelPath) -> bool {
        self.changed.binary_search(path).is_ok()
    }

    /// The specs that held code before, and whose own files have changed.
    pub(crate) fn changed_specs(&self) -> impl Iterator<Item = &Spec> {
        self.changed
            .iter()
            .filter_map(|path| self.before.graph.at(path))
            .filter(|spec| spec.holds())
    }

    /// What a spec has become: the one at its path with its id, or else with either.
    pub(crate) fn successor(&self, old: &Spec) -> Option<&Spec> {
        let at_path = self.after.graph.at(&old.path);
        at_path.filter(|it| it.id == old.id).or(self.after.graph.named(&old.id)).or(at_path)
    }

    /// The files that changed under a spec that has no claims, and whose words have not changed.
    fn drifted_files(&self) -> Result<Vec<Finding>> {
        let mut words = HashMap::new();
        let mut changes = Vec::new();
        for path in self.changed.iter().filter(|path| self.after.graph.at(path).is_none()) {
            let mut left_behind = Vec::new();
            for old in self.before.graph.governing(path).filter(|spec| spec.holds()) {
                if !words.contains_key(&old.path) {
                    words.insert(&old.path, self.unchanged_words(old)?);
                }
                left_behind.extend(words[&old.path].is_some().then_some(old));
            }
            if !left_behind.is_empty() {
                changes.push((path, left_behind));
            }
        }
        let moves = Moves::among(
            self.changed
                .iter()
                .filter(|_| !changes.is_empty())
                .map(|path| Ok((path, [self.before.source(path)?, self.after.source(path)?]))),
        )?;
        let mut found = Vec::new();
        for (path, left_behind) in changes {
            let (old, new) = (self.before.source(path)?, self.after.source(path)?);
            if is_excused(self.before.read, path, [old.as_ref(), new.as_ref()])? {
                continue;
            }
            for spec in
                left_behind.into_iter().filter(|spec| !moves.keeps(self.before.graph, spec, path))
            {
                let said = words[&spec.path].as_deref().unwrap_or_default();
                found.push(Finding::file(
                    self.successor(spec).unwrap_or(spec),
                    said,
                    path,
                    new.as_ref(),
                ));
            }
        }
        Ok(found)
    }

    /// The words of a spec that drifts by file. None if it has claims, or has been updated or retired.
    fn unchanged_words(&self, old: &Spec) -> Result<Option<String>> {
        let Some(new) = self.successor(old).filter(|it| it.holds()) else { return Ok(None) };
        let words = self.before.words_of(old)?;
        Ok((words == self.after.words_of(new)? && !self.before.has_claims(old)?).then_some(words))
    }

    fn drifted_claims(&self, old: &Spec) -> Result<Vec<Finding>> {
        let Some(new) = self.successor(old).filter(|it| it.holds() && old.holds()) else {
            return Ok(Vec::new());
        };
        let (deltas, mut found) = (self.deltas_of(old)?, Vec::new());
        // Each link that is new in the spec can take the place of one that has left it.
        let mut fresh: Vec<_> =
            new.claims().iter().filter(|it| !old.claims().iter().any(|was| was.is(it))).collect();
        for claim in old.claims() {
            let kept = new.claims().iter().find(|it| it.is(claim));
            let requirement = claim.requirement.as_ref();
            let update = deltas.updated.iter().find(|it| Some(&it.name) == requirement);
            let undoing = match update {
                Some(update) => update.is_removed.then_some("removes"),
                None => requirement
                    .filter(|it| deltas.withdrawn.contains(it))
                    .map(|_| "takes back the update of"),
            };
            if let (Some(undoing), Some(name), Some(_)) = (undoing, requirement, kept) {
                let sentence = format!(
                    "It {undoing} the requirement \"{name}\", which links to {}.",
                    claim.target
                );
                found.push(Finding::loosened(new, sentence, &[]));
                continue;
            } else if kept.is_some() && !self.has_changed(&claim.target.file) {
                continue;
            }
            let Some(was) = self.before.named(&claim.target)? else { continue };
            let Some(now) =
                kept.map_or_else(|| self.heir(claim, &was, &mut fresh), |it| Ok(Some(it)))?
            else {
                let sentence =
                    format!("It drops the link to {} from \"{}\".", claim.target, claim.text);
                found.push(Finding::loosened(new, sentence, &[]));
                continue;
            };
            let named = self.after.named(&now.target)?;
            let is_same = named.as_ref().is_some_and(|it| it.fingerprint == was.fingerprint);
            // New words clear a change. They do not clear a link that now leads nowhere.
            if is_same || update.is_some() || named.is_some() && !now.says_as(claim) {
                continue;
            }
            let was_there =
                |target: &Target| self.before.named(target).is_ok_and(|it| it.is_some());
            let moved_to = if named.is_none() {
                self.after.find(self.changed, &was.fingerprint, was_there)?
            } else {
                None
            };
            let was = Some(&was).filter(|_| claim.target.file == now.target.file);
            found.push(Finding::claim(new, now, named.as_ref(), was, moved_to));
        }
        Ok(found)
    }

    /// Takes from `fresh` what a claim has become: its link with other words, or its words with a
    /// link to where the code is now.
    fn heir<'c>(
        &self,
        claim: &Claim,
        was: &Named,
        fresh: &mut Vec<&'c Claim>,
    ) -> Result<Option<&'c Claim>> {
        let is_gone = self.after.named(&claim.target)?.is_none();
        let mut best = None;
        for (at, other) in fresh.iter().enumerate() {
            let likeness = strsim::sorensen_dice(&claim.text, &other.text);
            let named = self.after.named(&other.target)?;
            let fit = if other.target == claim.target
                || named.as_ref().is_some_and(|it| it.fingerprint == was.fingerprint)
            {
                2.0 + likeness
            } else if is_gone && named.is_some() && likeness >= 0.5 {
                likeness
            } else {
                continue;
            };
            if best.is_none_or(|(_, known)| fit > known) {
                best = Some((at, fit));
            }
        }
        Ok(best.map(|(at, _)| fresh.remove(at)))
    }

    /// The matches of a rule that were not there before, on any line of any changed file.
    fn broken_rules(&self) -> Result<Vec<SpecProblem>> {
        let (mut problems, mut everything) = (Vec::new(), None::<Vec<RelPath>>);
        for rule @ (spec, forbidden) in self.after.graph.forbidden() {
            let mut earlier = self.before.graph.forbidden();
            let earlier = earlier.find(|(its, it)| {
                its.id == spec.id && it.pattern.as_str() == forbidden.pattern.as_str()
            });
            // A rule that is new, or reaches further, must hold for the code that is there.
            let paths = match &mut everything {
                _ if !self.has_changed(&spec.path) => self.changed,
                Some(files) => &files[..],
                none => &none.insert((self.files)()?)[..],
            };
            let mut known = Vec::new();
            let gone = self.changed.iter().filter(|path| paths.binary_search(path).is_err());
            for path in paths
                .iter()
                .chain(gone)
                .filter(|path| earlier.is_some_and(|it| self.before.graph.applies(it, path)))
            {
                let matches = self.before.source(path)?.map(|it| forbidden.matches(&it));
                known.extend(matches.into_iter().flatten().map(|(_, words)| (path, words)));
            }
            let mut found = Vec::new();
            for path in paths.iter().filter(|path| self.after.graph.applies(rule, path)) {
                let matches = self.after.source(path)?.map(|it| forbidden.matches(&it));
                found
                    .extend(matches.into_iter().flatten().map(|(line, words)| (path, line, words)));
            }
            let added = forbid::added(known, found).into_iter();
            problems.extend(added.map(|(path, line)| forbidden.broken_at(spec, path, line)));
        }
        Ok(problems)
    }

    fn new_errors(&self) -> Vec<SpecProblem> {
        let (before, after) = (self.before.graph, self.after.graph);
        if !self.changed.iter().any(|path| before.at(path).or(after.at(path)).is_some()) {
            return Vec::new();
        }
        let known: HashSet<_> =
            before.problems().iter().map(|it| (&it.path, &it.message)).collect();
        let errors = after.problems().iter().filter(|it| it.severity == Severity::Error);
        errors.filter(|it| !known.contains(&(&it.path, &it.message))).cloned().collect()
    }
}

/// Whether a file's change is no drift: it is only formatted, or was generated before it.
pub(crate) fn is_excused(
    before: Read,
    path: &RelPath,
    [old, new]: [Option<&Source>; 2],
) -> Result<bool> {
    // A banner is a comment, but would excuse every later change.
    let is_formatted = old.zip(new).is_some_and(|(old, new)| {
        old.is_reformatted_as(new) && (old.has_banner() || !new.has_banner())
    });
    Ok(is_formatted || old.or(new).is_none() || is_generated(before, path, old)?)
}

/// The files that were renamed and nothing else, each with the other end.
pub(crate) struct Moves(HashMap<RelPath, Option<RelPath>>);

impl Moves {
    pub(crate) fn among<'p>(
        changes: impl Iterator<Item = Result<(&'p RelPath, [Option<Source>; 2])>>,
    ) -> Result<Self> {
        let (mut removed, mut added) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for change in changes {
            match change? {
                (path, [Some(old), None]) => removed.entry(old.digest).or_default().push(path),
                (path, [None, Some(new)]) => added.push((path, new.digest)),
                _ => {}
            }
        }
        let pairs = added
            .into_iter()
            .filter_map(|(to, digest)| Some((removed.get_mut(&digest)?.pop()?, to)));
        Ok(Self(
            pairs
                .flat_map(|(from, to)| [(from.clone(), Some(to.clone())), (to.clone(), None)])
                .collect(),
        ))
    }

    /// Whether `path` is one end of a rename that takes nothing away from the spec.
    pub(crate) fn keeps(&self, graph: &Graph, spec: &Spec, path: &RelPath) -> bool {
        self.0.get(path).is_some_and(|to| {
            to.as_ref().is_none_or(|to| graph.governing(to).any(|it| it.path == spec.path))
        })
    }
}
