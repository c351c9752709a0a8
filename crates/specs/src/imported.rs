//! Other tools' specs, which are read where they are and need no frontmatter.

use model::{Frontmatter, RelPath, Relation};

use crate::govern::Pattern;
use crate::{Link, Spec, Text, claims};

/// Where a project keeps specs that have no frontmatter, besides the usual places.
#[derive(Default, PartialEq, Clone)]
pub struct Places(pub Vec<String>);

impl Places {
    /// Whether the file at a path could be a spec.
    pub fn may_hold(path: &RelPath) -> bool {
        crate::is_markdown(path)
            && !path.as_bytes().split(|it| *it == b'/').any(|it| it == b"node_modules")
    }

    /// Reads a Markdown file as a spec of any kind. None if it is none.
    pub fn read(&self, path: &RelPath, text: &Text) -> Option<Spec> {
        let own = Spec::read(path, text);
        if own.as_ref().is_some_and(|it| !it.id.is_empty() && (it.is_whole() || it.has_error())) {
            return own;
        }
        let name = path.to_string();
        let is_listed = || {
            let globs = self.0.iter().filter_map(|glob| Pattern::new(glob).ok());
            globs.rev().find(|it| it.matches(path)).is_some_and(|it| !it.is_exception)
        };
        let Some((kind, parent)) =
            layout(&name).or_else(|| is_listed().then_some(("document", None)))
        else {
            return own;
        };
        let id = id_of(&name);
        let mut spec = Spec {
            path: path.clone(),
            title: claims::first_heading(text.body()).or_else(|| Some(title_of(&id))),
            id,
            kind: kind.to_owned(),
            status: is_retired(text).then(|| "deprecated".to_owned()),
            links: parent
                .map(|id| Link { relation: Relation::Parent, id, line: 1 })
                .into_iter()
                .collect(),
            id_line: 1,
            is_imported: true,
            ..Spec::default()
        };
        spec.keep_links(text);
        Some(spec)
    }
}

pub(crate) const DELTA: &str = "openspec-change";

/// The type of the spec at a path, and the id of its parent.
fn layout(path: &str) -> Option<(&'static str, Option<String>)> {
    let is_numbered = |name: &str| {
        name.split_once('-').is_some_and(|(number, _)| {
            number.len() >= 3 && number.bytes().all(|it| it.is_ascii_digit())
        })
    };
    let is_record = |name: &str| {
        !["readme", "index", "template"]
            .iter()
            .any(|it| name.to_lowercase().trim_end_matches(".md").ends_with(it))
    };
    Some(match path.split('/').collect::<Vec<_>>()[..] {
        ["openspec", "specs", _, .., "spec.md"] => ("openspec", None),
        ["openspec", "changes", change, "specs", ref name @ .., "spec.md"]
            if change != "archive" && !name.is_empty() =>
        {
            (DELTA, Some(format!("openspec/specs/{}", name.join("/"))))
        }
        ["specs", feature, "spec.md"] if is_numbered(feature) => ("spec-kit", None),
        ["specs", feature, "plan.md"] if is_numbered(feature) => {
            ("spec-kit", Some(format!("specs/{feature}")))
        }
        [".specify", "memory", "constitution.md"] => ("spec-kit", None),
        [".kiro", "specs", _, "requirements.md"] => ("kiro", None),
        [".kiro", "specs", feature, "design.md"] => {
            ("kiro", Some(format!(".kiro/specs/{feature}/requirements")))
        }
        ["docs" | "doc", "adr", .., name] | ["docs", "decisions", .., name] if is_record(name) => {
            ("decision-record", None)
        }
        _ => return None,
    })
}

/// The id of the spec whose requirements the file at `path` updates, if it is an OpenSpec delta.
pub(crate) fn updated_by(path: &RelPath) -> Option<String> {
    let path = path.as_bytes().starts_with(b"openspec/changes/").then(|| path.to_string())?;
    layout(&path)?.1
}

/// The title of a spec that has no heading. A delta's is its change, then the spec that it updates.
fn title_of(id: &str) -> String {
    id.strip_prefix("openspec/changes/").map_or(id.to_owned(), |it| it.replacen("/specs/", ": ", 1))
}

fn id_of(path: &str) -> String {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    crate::spec::on_one_line(stem.strip_suffix("/spec").unwrap_or(stem))
}

/// Whether a decision record says that it no longer holds, in its frontmatter or under "Status".
fn is_retired(text: &Text) -> bool {
    let front =
        Frontmatter::find(&text.whole).and_then(|it| text.whole.get(it.yaml)).unwrap_or_default();
    let in_front = front.lines().find_map(|line| line.strip_prefix("status:"));
    let mut below = text.body().lines().skip_while(|line| line.trim_end() != "## Status").skip(1);
    let status =
        in_front.or_else(|| below.find(|line| !line.trim().is_empty())).unwrap_or_default();
    let status = status.trim_start_matches(|it: char| !it.is_alphabetic()).to_lowercase();
    ["deprecated", "superseded", "rejected"].iter().any(|it| status.starts_with(it))
}
