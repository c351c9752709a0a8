//! Which references to a function call it, and which of those a change has touched.

use model::FileChange;
use protocol::CodeLocation;
use syntax::Runs;
use syntax::names::{Names, Role};

use super::Files;

/// Those references that are neither imports nor types, each with its function and whether a change
/// has touched it.
pub(super) fn calls(
    name: &str,
    mut references: Vec<CodeLocation>,
    [before, after]: [&Files; 2],
    changes: &[FileChange],
) -> Vec<CodeLocation> {
    references.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    let mut calls = Vec::new();
    for in_file in references.chunk_by(|a, b| a.path == b.path) {
        let path = &in_file[0].path;
        let text = after.text(path).unwrap_or_default();
        let uses = Names::of(path, &text).map(|it| it.uses(name)).unwrap_or_default();
        let change = changes.iter().find(|it| it.path == *path);
        let old =
            change.map(|it| before.text(it.old_path.as_ref().unwrap_or(path)).unwrap_or_default());
        let runs = old.map(|old| Runs::between(&old, &text));
        for reference in in_file {
            let used = uses
                .iter()
                .find(|it| (it.at.line, it.at.column) == (reference.line, reference.column));
            if used.is_some_and(|it| {
                it.call_end.is_none() && !matches!(it.role, Role::Plain | Role::Scoped)
            }) {
                continue;
            }
            let [first, last] =
                [reference.line, used.and_then(|it| it.call_end).unwrap_or(reference.line)]
                    .map(|it| it as usize);
            let mut runs = runs.iter().flat_map(|it| &it.0);
            let is_changed = runs.any(|it| it.new.start < last && it.new.end >= first);
            let within = used.and_then(|it| it.function.clone());
            calls.push(CodeLocation { within, is_changed, ..reference.clone() });
        }
    }
    calls
}
