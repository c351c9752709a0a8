//! A spec's rules: what must not be in the code.

use std::collections::HashMap;

use model::{RelPath, Severity, SpecProblem};
use regex::{Regex, RegexBuilder};

use crate::code::Source;
use crate::govern::Pattern;
use crate::index::is_in_context;
use crate::yaml::{Node, Shape};
use crate::{Graph, Spec};

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) pattern: Regex,
    /// Its `in`. None for the files that the spec governs.
    pub(crate) within: Option<Vec<Pattern>>,
    pub(crate) except: Vec<Pattern>,
    pub(crate) because: String,
    pub(crate) line: u32,
}

impl Rule {
    /// Reads `forbid`. A rule that cannot be read is an error, with its line: it would hold nothing.
    pub(crate) fn read_all(value: &Node) -> Vec<Result<Self, (u32, String)>> {
        match value.meaning() {
            Shape::Null => Vec::new(),
            Shape::List { items, .. } => items.iter().map(Self::read).collect(),
            _ => vec![Self::read(value)],
        }
    }

    fn read(rule: &Node) -> Result<Self, (u32, String)> {
        let unusable = || {
            (
                rule.line,
                "A rule needs a `pattern` and a `because`, each on a line of its own.".to_owned(),
            )
        };
        let Shape::Map(fields) = rule.meaning() else { return Err(unusable()) };
        if let Some(odd) =
            fields.iter().find(|it| !["pattern", "in", "except", "because"].contains(&&*it.key))
        {
            return Err((
                odd.line,
                format!(
                    "A rule has no `{}`. Use `pattern`, `in`, `except` and `because`.",
                    odd.key
                ),
            ));
        }
        let value = |key: &str| fields.iter().find(|it| it.key == key).map(|it| &it.value);
        let text = |key: &str| match value(key).map(Node::meaning) {
            Some(Shape::Text(text)) if !text.trim().is_empty() => Ok(text.trim_end_matches('\n')),
            _ => Err(unusable()),
        };
        let globs = |key: &str| -> Result<Vec<Pattern>, _> {
            let written = value(key).into_iter().flat_map(Node::texts);
            written
                .map(|(glob, line)| {
                    Pattern::new(glob)
                        .map_err(|why| (line, format!("`{glob}` is not a glob: {}.", why.kind())))
                })
                .collect()
        };
        let pattern = RegexBuilder::new(text("pattern")?).multi_line(true).build().map_err(|why| {
            let cause = why.to_string().lines().last().unwrap_or_default().replace("error: ", "");
            (rule.line, format!("The pattern is not a regular expression: {cause}. Put a backslash before a symbol that is meant as it stands."))
        })?;
        let (excepted, within): (Vec<_>, Vec<_>) =
            globs("in")?.into_iter().partition(|it| it.is_exception);
        Ok(Self {
            pattern,
            within: Some(within).filter(|it| !it.is_empty()),
            except: globs("except")?.into_iter().chain(excepted).collect(),
            because: crate::spec::on_one_line(text("because")?),
            line: rule.line,
        })
    }

    /// Each match outside comments: its line's number, and that line's words.
    pub(crate) fn matches(&self, source: &Source) -> Vec<(u32, String)> {
        let text = &source.text;
        if !self.pattern.is_match(text) {
            return Vec::new();
        }
        let parts = source.parts();
        let comments = parts.as_ref().map_or(&[][..], |it| &it.comments);
        let is_comment = |at: usize| {
            comments
                .get(comments.partition_point(|it| it.end <= at))
                .is_some_and(|it| it.start <= at)
        };
        let (mut found, mut line, mut counted) = (Vec::new(), 1, 0);
        for at in self.pattern.find_iter(text).map(|it| it.start()).filter(|at| !is_comment(*at)) {
            line += text[counted..at].matches('\n').count() as u32;
            counted = at;
            let whole = text[text[..at].rfind('\n').map_or(0, |it| it + 1)..].lines().next();
            found.push((
                line,
                whole
                    .unwrap_or_default()
                    .chars()
                    .take(400)
                    .filter(|it| !it.is_whitespace() && !"'\",;".contains(*it))
                    .collect(),
            ));
        }
        found
    }

    pub(crate) fn broken_at(&self, spec: &Spec, path: &RelPath, line: u32) -> SpecProblem {
        let because = self.because.trim_end_matches('.');
        let message = format!(
            "{because}. `{}` forbids `{}` here ({}:{}).",
            spec.id, self.pattern, spec.path, self.line
        );
        SpecProblem { severity: Severity::Error, path: path.clone(), line, message }
    }
}

/// The places of the matches that are not `known` from before. A line may have moved to any file, or
/// have been wrapped or joined in its own.
pub(crate) fn added<'a>(
    known: Vec<(&RelPath, String)>,
    mut found: Vec<(&'a RelPath, u32, String)>,
) -> Vec<(&'a RelPath, u32)> {
    let mut left = HashMap::<String, Vec<&RelPath>>::new();
    known.into_iter().for_each(|(path, words)| left.entry(words).or_default().push(path));
    found.retain(|(path, _, words)| {
        let Some(paths) = left.get_mut(words).filter(|it| !it.is_empty()) else { return true };
        paths.swap_remove(paths.iter().position(|it| it == path).unwrap_or(0));
        false
    });
    let mut left: Vec<_> = left
        .iter()
        .flat_map(|(words, paths)| paths.iter().map(move |path| (*path, words)))
        .collect();
    left.sort();
    found.retain(|(path, _, now)| {
        let is_rewrapped = |(its, was): &(&RelPath, &String)| {
            its == path && (was.contains(now.as_str()) || now.contains(was.as_str()))
        };
        left.iter().position(is_rewrapped).map(|at| left.remove(at)).is_none()
    });
    found.into_iter().map(|(path, line, _)| (path, line)).collect()
}

impl Graph {
    /// The rules that are in force.
    pub(crate) fn forbidden(&self) -> impl Iterator<Item = (&Spec, &Rule)> {
        let holding = self.specs().filter(|spec| !spec.rules.is_empty() && spec.holds());
        holding.flat_map(|spec| spec.rules.iter().map(move |rule| (spec, rule)))
    }

    /// Whether a rule is about a file. It never is about a spec, which may quote what it forbids.
    pub(crate) fn applies(&self, (spec, rule): (&Spec, &Rule), path: &RelPath) -> bool {
        let is_within = match &rule.within {
            Some(globs) => {
                globs.iter().any(|it| it.matches(path))
                    && self.at(path).is_none()
                    && !is_in_context(path)
            }
            None => self.governing(path).any(|it| it.path == spec.path),
        };
        is_within && !rule.except.iter().any(|it| it.matches(path))
    }
}
