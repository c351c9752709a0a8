//! The graph in the shapes that the window paints.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use model::{FileChange, Node, RelPath, Relation, Severity};
use protocol::{
    ClaimState, ShownClaim, SpecEdge, SpecGroup, SpecLink, SpecPage, SpecPicture, SpecRow,
    SpecRule, SpecTree,
};
use specs::{Claim, Graph, Index, Placed, Spec};

const MAX_PROBLEMS: usize = 100;
const MAX_LISTED: usize = 200;
const MAX_CLAIMS: usize = 1_000;
const MAX_PICTURED: usize = 30;
const PICTURED: [Relation; 2] = [Relation::Parent, Relation::DependsOn];

pub(super) fn tree(graph: &Graph) -> SpecTree {
    let row = |Placed { spec, depth }| SpecRow {
        path: spec.path.clone(),
        id: spec.id.clone(),
        title: spec.name(),
        depth,
        status: spec.status.clone().filter(|status| status != "active"),
        severity: graph.problems_of(spec).iter().map(|problem| problem.severity).max(),
        labels: Some(labels(spec).join(" ")).filter(|labels| !labels.is_empty()),
    };
    let mut problems: Vec<_> = graph.problems().iter().collect();
    problems.sort_by_key(|problem| Reverse(problem.severity));
    SpecTree {
        specs: graph.tree().into_iter().map(row).collect(),
        problems: problems.into_iter().take(MAX_PROBLEMS).cloned().collect(),
        errors: graph.count(Severity::Error) as u32,
        warnings: graph.count(Severity::Warning) as u32,
    }
}

pub(super) fn page(index: &Index, graph: &Graph, spec: &Spec) -> SpecPage {
    // One that cannot be read says so among its problems.
    let mut body =
        index.text(spec).map(|it| syntax::spec_markdown(&spec.path, it.body())).unwrap_or_default();
    if repeats_title(body.first(), spec) {
        body.remove(0);
    }
    let mut seen = HashSet::new();
    let links = spec.links.iter().filter(|link| seen.insert((link.relation, &link.id)));
    let links = links.map(|link| SpecLink {
        relation: link.relation,
        id: link.id.clone(),
        spec: graph.named(&link.id).map(Spec::reference),
    });
    let (backlinks, governed) = (graph.backlinks(spec), graph.governed_by(spec));
    let backlink = |&(relation, from): &(Relation, &Spec)| SpecLink {
        relation,
        id: from.id.clone(),
        spec: Some(from.reference()),
    };
    SpecPage {
        spec: spec.reference(),
        kind: spec.kind.clone(),
        status: spec.status.clone(),
        labels: labels(spec),
        globs: spec.paths.iter().flatten().map(|(glob, _)| glob.clone()).collect(),
        body,
        links: links.collect(),
        backlinks: backlinks.iter().take(MAX_LISTED).map(backlink).collect(),
        backlink_count: backlinks.len() as u32,
        governed_count: governed.len() as u32,
        governed: governed.into_iter().take(MAX_LISTED).cloned().collect(),
        claims: claims(index, spec.claims().iter().map(|claim| (spec, claim))),
        rules: spec
            .rules()
            .map(|(pattern, because)| SpecRule { pattern: pattern.into(), because: because.into() })
            .collect(),
        problems: index.audit_of(graph, spec).into_iter().take(MAX_PROBLEMS).collect(),
    }
}

/// Claims with the lines that they name on disk, as if none had drifted.
pub(super) fn claims<'a>(
    index: &Index,
    claims: impl Iterator<Item = (&'a Spec, &'a Claim)>,
) -> Vec<ShownClaim> {
    let show = |(spec, Claim { line, text, target, .. }): (&Spec, &Claim)| {
        let lines =
            index.source(&target.file).and_then(|it| it.named(&target.name)).map(|it| it.lines);
        ShownClaim {
            spec: spec.reference(),
            line: *line,
            text: text.clone(),
            file: target.file.clone(),
            name: target.name.clone(),
            lines,
            state: lines.map_or(ClaimState::Unresolved, |_| ClaimState::Fresh),
        }
    };
    claims.take(MAX_CLAIMS).map(show).collect()
}

fn repeats_title(first: Option<&Node>, spec: &Spec) -> bool {
    matches!(first, Some(Node::Heading { level: 1, children })
        if *children == [Node::Text { text: spec.name() }])
}

fn labels(spec: &Spec) -> Vec<String> {
    let mut seen = HashSet::new();
    spec.tags.iter().chain(&spec.covers).filter(|label| seen.insert(*label)).cloned().collect()
}

pub(super) fn picture(graph: &Graph, spec: &Spec) -> SpecPicture {
    let joined = graph.neighbours(spec, &PICTURED);
    // Whole rings where they fit, so that what is missing is simply what is further away.
    let cut = joined.get(MAX_PICTURED).map(|first_out| first_out.depth.max(2));
    let near = joined.iter().take(MAX_PICTURED).filter(|it| cut.is_none_or(|cut| it.depth < cut));
    let near: Vec<_> = near.map(|placed| placed.spec).collect();
    let mut edges = Vec::new();
    for (from, relation) in near.iter().flat_map(|from| PICTURED.map(|relation| (from, relation))) {
        for to in from.linked(relation).filter_map(|id| graph.named(id)) {
            let edge = SpecEdge { from: from.path.clone(), to: to.path.clone(), relation };
            if near.iter().any(|it| it.path == to.path) && !edges.contains(&edge) {
                edges.push(edge);
            }
        }
    }
    let left_out = (joined.len() - near.len()) as u32;
    SpecPicture { specs: near.into_iter().map(Spec::reference).collect(), edges, left_out }
}

pub(super) fn groups(graph: &Graph, files: &[FileChange]) -> Vec<SpecGroup> {
    let mut by_spec = HashMap::<&RelPath, Vec<RelPath>>::new();
    for FileChange { path, old_path, .. } in files {
        let governing =
            || [path].into_iter().chain(old_path).find_map(|it| graph.governing(it).next());
        let claiming = || graph.claiming(path).next().map(|(spec, _)| spec);
        if let Some(spec) = graph.at(path).or_else(governing).or_else(claiming) {
            let group = by_spec.entry(&spec.path).or_default();
            group.insert(if spec.path == *path { 0 } else { group.len() }, path.clone());
        }
    }
    let group = |Placed { spec, .. }| {
        by_spec.remove(&spec.path).map(|files| SpecGroup { spec: spec.reference(), files })
    };
    graph.tree().into_iter().filter_map(group).collect()
}
