use std::cmp::Reverse;

use model::{Drift, Relation};
use regex::RegexBuilder;
use serde::Deserialize;
use specs::{Graph, Index, Placed, Spec, field_of};

use super::{bounded, listed, said};

const DEFAULT_MATCHES: usize = 50;
const MAX_MATCHES: usize = 500;
const MAX_LINE_LENGTH: usize = 300;
const MAX_TEXT_BYTES: usize = 48 << 10;
const LINK_FIELDS: [Relation; 4] =
    [Relation::Parent, Relation::DependsOn, Relation::References, Relation::Implements];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Grep {
    pattern: String,
    regex: Option<bool>,
    ignore_case: Option<bool>,
    #[serde(rename = "type")]
    kind: Option<String>,
    tag: Option<String>,
    parent: Option<String>,
    depends_on: Option<String>,
    limit: Option<usize>,
}

impl Grep {
    fn admits(&self, spec: &Spec) -> bool {
        // Some models fill in every parameter, with nothing.
        let given = |filter: &Option<String>| filter.clone().filter(|it| !it.is_empty());
        let links = |relation, id: String| spec.linked(relation).any(|it| it == id);
        given(&self.kind).is_none_or(|kind| kind == spec.kind)
            && given(&self.tag).is_none_or(|tag| spec.tags.contains(&tag))
            && given(&self.parent).is_none_or(|id| links(Relation::Parent, id))
            && given(&self.depends_on).is_none_or(|id| links(Relation::DependsOn, id))
    }
}

pub(super) fn grep(index: &Index, grep: Grep) -> Result<String, String> {
    let pattern = match grep.regex {
        Some(true) => grep.pattern.clone(),
        _ => regex::escape(&grep.pattern),
    };
    let regex =
        RegexBuilder::new(&pattern).case_insensitive(grep.ignore_case != Some(false)).build();
    let regex = regex.map_err(|why| format!("The pattern is not a usable regex: {why}"))?;
    let limit = grep.limit.filter(|it| *it > 0).unwrap_or(DEFAULT_MATCHES).min(MAX_MATCHES);
    let (graph, mut found) = (index.graph(), Vec::new());
    for spec in graph.specs().filter(|spec| grep.admits(spec)) {
        // One that cannot be read has a problem of its own.
        let Ok(text) = index.text(spec) else { continue };
        for (row, line) in (1..).zip(text.whole.lines()).filter(|(_, line)| regex.is_match(line)) {
            if found.len() == limit {
                let more = "… and more. Narrow the search, or raise `limit`.";
                return Ok(format!("{}\n{more}", found.join("\n")));
            }
            found.push(format!("{}:{row}: {:.MAX_LINE_LENGTH$}", spec.path, line.trim()));
        }
    }
    Ok(match found.is_empty() {
        true => format!("Nothing matches in {} specs.", graph.specs().len()),
        false => found.join("\n"),
    })
}

pub(super) fn get(
    index: &Index,
    id: &str,
    drift: model::Result<Vec<Drift>>,
) -> Result<String, String> {
    let graph = index.graph();
    let spec = graph.require(id).map_err(said)?;
    let whole = index.text(spec).map_err(said)?.whole.replace("\r\n", "\n");
    let mut text = whole[..whole.floor_char_boundary(MAX_TEXT_BYTES)].to_owned();
    if text.len() < whole.len() {
        text += &format!("\n… `read` has the rest, from line {}.", text.lines().count());
    }
    let link = |relation, to: String| format!("- {} {to}", field_of(relation));
    let links = spec.links.iter().map(|it| {
        let missing = || format!("{} (no such spec)", it.id);
        link(it.relation, graph.named(&it.id).map_or_else(missing, Spec::in_brief))
    });
    let backlinks = graph.backlinks(spec).into_iter().map(|(by, from)| link(by, from.in_brief()));
    let sections = [
        ("Links", bounded(links)),
        ("Linked from", bounded(backlinks)),
        ("Problems", listed(&index.audit_of(&graph, spec))),
        ("Drift", drifted(drift, |it| it.path == spec.path)),
        ("Text", text),
    ];
    let sections = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    let sections: Vec<_> = sections.map(|(name, lines)| format!("{name}:\n{lines}")).collect();
    Ok(format!("Path: {}\n\n{}", spec.path, sections.join("\n\n")))
}

#[derive(Deserialize)]
pub(super) struct Slice {
    root: String,
    direction: Direction,
    depth: Option<u32>,
    edge: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Subtree,
    Ancestors,
    #[serde(alias = "neighbours")]
    Neighbors,
}

pub(super) fn slice(graph: &Graph, slice: Slice) -> Result<String, String> {
    let root = graph.require(&slice.root).map_err(said)?;
    let edge = slice.edge.filter(|it| !it.is_empty()).map(|it| it.replace("sOn", "s-on"));
    let mut relations = LINK_FIELDS.to_vec();
    relations.retain(|it| edge.as_ref().is_none_or(|edge| edge == field_of(*it)));
    if relations.is_empty() {
        return Err(format!("`edge` is one of {}.", LINK_FIELDS.map(field_of).join(", ")));
    }
    let (mut placed, usual_depth) = match slice.direction {
        Direction::Subtree => (graph.subtree(root), u32::MAX),
        Direction::Ancestors => (graph.ancestors(root), u32::MAX),
        Direction::Neighbors => (graph.neighbours(root, &relations), 1),
    };
    placed.retain(|it| it.depth <= slice.depth.unwrap_or(usual_depth));
    let line = |it: &Placed| {
        if slice.direction != Direction::Neighbors {
            return it.line();
        }
        let fields = relations.iter().filter_map(|relation| {
            let ids: Vec<_> = it.spec.linked(*relation).collect();
            (!ids.is_empty()).then(|| format!("; {}: {}", field_of(*relation), ids.join(", ")))
        });
        format!("- {}{}", it.spec.in_brief(), fields.collect::<String>())
    };
    Ok(bounded(placed.iter().map(line)))
}

pub(super) fn validate(index: &Index, drift: model::Result<Vec<Drift>>) -> String {
    let graph = index.graph();
    let mut problems = index.audit(&graph);
    problems.sort_by_key(|problem| Reverse(problem.severity));
    let drift = Some(drifted(drift, |_| true))
        .filter(|it| !it.is_empty())
        .map(|it| format!("Drift:\n{it}"));
    let parts = [graph.verdict(&problems), listed(&problems)].into_iter().chain(drift);
    parts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

fn drifted(drift: model::Result<Vec<Drift>>, wanted: impl Fn(&Drift) -> bool) -> String {
    let lines = |it: &Drift| {
        it.reasons().into_iter().map(|reason| format!("{}: {reason}", it.path)).collect::<Vec<_>>()
    };
    match drift {
        Ok(all) => bounded(all.iter().filter(|it| wanted(it)).flat_map(lines)),
        Err(why) => format!("It is not known: {}", why.message),
    }
}
