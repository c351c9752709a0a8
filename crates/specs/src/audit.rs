//! The specs beside the code on disk: links that lead nowhere, broken rules, and what no spec holds.

use std::collections::HashSet;

use model::{RelPath, Severity, SpecProblem};
use rayon::prelude::*;

use crate::code::{Source, is_generated, read_file};
use crate::{Claim, Graph, Index, Spec};

/// The endings of source files in the languages that have no outline.
const OTHER_SOURCES: [&str; 22] = [
    "clj", "dart", "erl", "ex", "fs", "hs", "jl", "kt", "lua", "m", "ml", "mm", "php", "pl", "ps1",
    "r", "scala", "sql", "svelte", "swift", "vue", "zig",
];

pub struct Coverage {
    /// The source files that no spec governs or names.
    pub ungoverned: Vec<RelPath>,
    pub sources: usize,
    /// The paths of the specs that hold no code by a claim.
    pub without_claims: Vec<RelPath>,
}

impl Index {
    /// A file on disk. One that cannot be read counts as none.
    pub fn source(&self, path: &RelPath) -> Option<Source> {
        Source::read(&|path| read_file(&self.root, path), path).ok()?
    }

    /// Every problem, with those that take reading the code, by file and line.
    pub fn audit(&self, graph: &Graph) -> Vec<SpecProblem> {
        let mut problems = graph.problems().to_vec();
        let claimed = graph.claimed().par_iter().flat_map_iter(|(path, claims)| {
            let source = self.source(path);
            let claims = claims
                .iter()
                .map(|&(at, claim)| (&*graph.specs[at], &graph.specs[at].claims()[claim]));
            claims
                .filter_map(|(spec, claim)| unresolved(graph, spec, claim, source.as_ref()))
                .collect::<Vec<_>>()
        });
        problems.par_extend(claimed);
        problems.extend(self.broken_rules(graph, |_| true));
        problems.sort_by(|a, b| (&a.path, a.line, &a.message).cmp(&(&b.path, b.line, &b.message)));
        problems.dedup();
        problems
    }

    /// One spec's problems, with its links that lead nowhere and the code that breaks its rules.
    pub fn audit_of(&self, graph: &Graph, spec: &Spec) -> Vec<SpecProblem> {
        let links = spec.claims().iter().filter_map(|claim| {
            unresolved(graph, spec, claim, self.source(&claim.target.file).as_ref())
        });
        let own = graph.problems_of(spec).iter().cloned().chain(links);
        own.chain(self.broken_rules(graph, |it| it.path == spec.path)).collect()
    }

    fn broken_rules(&self, graph: &Graph, wanted: impl Fn(&Spec) -> bool) -> Vec<SpecProblem> {
        let rules: Vec<_> = graph.forbidden().filter(|(spec, _)| wanted(spec)).collect();
        let broken_in = |path: &RelPath| {
            let own: Vec<_> = rules.iter().filter(|rule| graph.applies(**rule, path)).collect();
            let Some(source) = own.first().and_then(|_| self.source(path)) else {
                return Vec::new();
            };
            let lines = |&(spec, rule): &(&Spec, &crate::forbid::Rule)| {
                rule.matches(&source)
                    .into_iter()
                    .map(|(line, _)| rule.broken_at(spec, path, line))
                    .collect::<Vec<_>>()
            };
            own.into_iter().flat_map(lines).collect()
        };
        if rules.is_empty() {
            Vec::new()
        } else {
            graph.files.par_iter().flat_map_iter(broken_in).collect()
        }
    }

    pub fn coverage(&self, graph: &Graph) -> Coverage {
        let resolved = graph.claimed().par_iter().flat_map_iter(|(path, claims)| {
            let source = self.source(path);
            let resolves = |&&(at, claim): &&(usize, usize)| {
                source.as_ref().is_some_and(|it| {
                    it.named(&graph.specs[at].claims()[claim].target.name).is_some()
                })
            };
            claims.iter().filter(resolves).map(|(at, _)| (path, *at)).collect::<Vec<_>>()
        });
        let (named, claiming): (HashSet<_>, HashSet<_>) = resolved.unzip();
        let mut sources = self.files();
        sources.retain(|path| {
            syntax::is_code(path)
                || path
                    .to_string()
                    .rsplit_once('.')
                    .is_some_and(|(_, end)| OTHER_SOURCES.contains(&end))
        });
        let is_free = |path: &&RelPath| {
            !named.contains(path)
                && !graph.governing(path).any(Spec::holds)
                && is_generated(
                    &|path| read_file(&self.root, path),
                    path,
                    self.source(path).as_ref(),
                ) != Ok(true)
        };
        let bare =
            graph.specs().enumerate().filter(|(at, spec)| spec.holds() && !claiming.contains(at));
        Coverage {
            ungoverned: sources.par_iter().filter(is_free).cloned().collect(),
            sources: sources.len(),
            without_claims: bare.map(|(_, spec)| spec.path.clone()).collect(),
        }
    }
}

/// The warning for a link that names nothing, with the nearest match.
fn unresolved(
    graph: &Graph,
    spec: &Spec,
    claim: &Claim,
    source: Option<&Source>,
) -> Option<SpecProblem> {
    let crate::Target { file, name } = &claim.target;
    let (fault, like) = match source {
        Some(source) if source.named(name).is_some() => return None,
        Some(source) => (format!("{file} has no `{name}`"), source.closest_name(name)),
        None => {
            let namesakes = graph.files.iter().filter(|it| it.file_name() == file.file_name());
            let like =
                namesakes.min_by_key(|it| strsim::levenshtein(&it.to_string(), &file.to_string()));
            (
                format!("There is no {file}"),
                like.map(|it| {
                    crate::Target { file: it.clone(), name: name.clone() }.url_in(&spec.path)
                }),
            )
        }
    };
    let fix = like.map_or("Link to a name in a file's outline.".to_owned(), |like| {
        format!("Did you mean `{like}`?")
    });
    let message = format!("{fault}, so this link is no claim. {fix}");
    spec.holds().then(|| SpecProblem {
        severity: Severity::Warning,
        path: spec.path.clone(),
        line: claim.line,
        message,
    })
}
