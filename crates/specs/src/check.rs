//! The problems that show only in the graph as a whole.

use std::collections::HashMap;

use model::Severity::{Error, Warning};
use model::{Relation, Severity, SpecProblem};

use crate::govern::Pattern;
use crate::{Graph, Spec, field_of};

/// The most guesses at a mistyped id, since each compares with every id.
const MAX_GUESSES: usize = 50;
const MAX_SHOWN_OF_CYCLE: usize = 8;

pub(crate) fn problems(graph: &Graph) -> Vec<SpecProblem> {
    let own = graph.specs().flat_map(|spec| spec.problems.iter().cloned());
    let mut check = Check { graph, problems: own.collect() };
    check.duplicates();
    check.dangling_links();
    check.cycles(Relation::Parent, Error, "Give one of them another parent.");
    check.cycles(Relation::DependsOn, Warning, "Move one of these links to `references`.");
    check.globs();
    check.problems.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    check.problems.dedup();
    check.problems
}

struct Check<'a> {
    graph: &'a Graph,
    problems: Vec<SpecProblem>,
}

impl Check<'_> {
    fn note(&mut self, severity: Severity, spec: &Spec, line: u32, message: String) {
        if !spec.is_imported {
            self.problems.push(SpecProblem { severity, path: spec.path.clone(), line, message });
        }
    }

    fn duplicates(&mut self) {
        let mut named = HashMap::new();
        for spec in self.graph.specs() {
            let Some(first) = self.graph.named(&spec.id).filter(|it| it.path != spec.path) else {
                continue;
            };
            let mut report = |of: &Spec, other: &Spec| {
                let (id, path) = (&of.id, &other.path);
                let message =
                    format!("Duplicate id `{id}`: {path} has it too. Rename one of them.");
                self.note(Error, of, of.id_line, message);
            };
            report(spec, first);
            named.entry(&spec.id).or_insert_with(|| report(first, spec));
        }
    }

    fn dangling_links(&mut self) {
        let graph = self.graph;
        let links = graph.specs().flat_map(|spec| spec.links.iter().map(move |link| (spec, link)));
        let dangling = links.filter(|(_, link)| graph.named(&link.id).is_none());
        for (nth, (spec, link)) in dangling.enumerate() {
            let (id, field) = (&link.id, field_of(link.relation));
            let fix = match (nth < MAX_GUESSES).then(|| graph.closest_id(id)).flatten() {
                Some(like) => format!("Did you mean `{like}`?"),
                None => "Write that spec, or remove the link.".to_owned(),
            };
            let (severity, what) = match link.relation {
                Relation::Mentions => (Warning, format!("`[[{id}]]` names no spec.")),
                _ => (Error, format!("`{field}` names `{id}`, but no spec has that id.")),
            };
            self.note(severity, spec, link.line, format!("{what} {fix}"));
        }
    }

    fn cycles(&mut self, relation: Relation, severity: Severity, fix: &str) {
        let specs = &self.graph.specs;
        let mut reported = vec![false; specs.len()];
        for cycle in cycles(self.graph, relation) {
            for (nth, &at) in cycle.iter().enumerate() {
                if std::mem::replace(&mut reported[at], true) {
                    continue;
                }
                let round = cycle[nth..].iter().chain(&cycle[..=nth]).map(|at| &*specs[*at].id);
                let mut ids: Vec<_> = round.take(MAX_SHOWN_OF_CYCLE + 1).collect();
                let mut links = specs[at].links.iter().filter(|link| link.relation == relation);
                let line = links.find(|link| link.id == ids[1]).map_or(1, |link| link.line);
                ids.extend((cycle.len() > MAX_SHOWN_OF_CYCLE).then_some("…"));
                let (field, ids) = (field_of(relation), ids.join(" → "));
                let message = format!("`{field}` forms a cycle: {ids}. {fix}");
                self.note(severity, &specs[at], line, message);
            }
        }
    }

    fn globs(&mut self) {
        for spec in self.graph.specs() {
            for rule in &spec.rules {
                for glob in
                    rule.within.iter().flatten().filter(|it| !it.matches_any(&self.graph.files))
                {
                    self.note(Warning, spec, rule.line, format!("`{glob}` in this rule's `in` matches no file. Write it from the repository's root."));
                }
            }
            for (glob, line) in spec.paths.iter().flatten() {
                let fault = match Pattern::new(glob) {
                    Ok(it) if glob.starts_with('!') || it.matches_any(&self.graph.files) => {
                        continue;
                    }
                    Ok(_) => "matches no file. Write it from the repository's root.".to_owned(),
                    Err(why) => format!("is not a glob: {}.", why.kind()),
                };
                self.note(Warning, spec, *line, format!("`{glob}` in `paths` {fault}"));
            }
        }
    }
}

/// Finds at least one cycle in each strongly connected group. No recursion: a chain of specs can be
/// any length.
pub(crate) fn cycles(graph: &Graph, relation: Relation) -> Vec<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        NotYet,
        OnTrailAt(usize),
        Over,
    }
    let mut visits = vec![Visit::NotYet; graph.specs.len()];
    let mut in_a_cycle = vec![false; graph.specs.len()];
    let (mut cycles, mut trail) = (Vec::new(), Vec::new());
    for start in 0..graph.specs.len() {
        let mut next = Some(start);
        loop {
            match next.map(|at| (at, visits[at])) {
                Some((at, Visit::NotYet)) => {
                    visits[at] = Visit::OnTrailAt(trail.len());
                    trail.push((at, graph.targets(at, relation)));
                }
                Some((at, Visit::OnTrailAt(from)))
                    if !in_a_cycle[at] || trail.last().is_some_and(|it| !in_a_cycle[it.0]) =>
                {
                    let cycle: Vec<usize> = trail[from..].iter().map(|step| step.0).collect();
                    cycle.iter().for_each(|at| in_a_cycle[*at] = true);
                    cycles.push(cycle);
                }
                Some(_) => {}
                None => trail.pop().into_iter().for_each(|(at, _)| visits[at] = Visit::Over),
            }
            let Some((_, targets)) = trail.last_mut() else { break };
            next = targets.next();
        }
    }
    cycles
}
