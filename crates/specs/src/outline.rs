//! The graph as text, for a model or a terminal.

use model::Severity;

use crate::spec::on_one_line;
use crate::{Graph, Placed, Spec};

const MAX_OUTLINE_BYTES: usize = 1_500;
const MAX_TITLE_LENGTH: usize = 60;
const MAX_INDENT: u32 = 12;

impl Spec {
    /// Its id, title and path on one line, with its status unless that is `active`.
    pub fn in_brief(&self) -> String {
        let title = on_one_line(self.title.as_deref().unwrap_or_default());
        let status = self.status.as_ref().filter(|status| *status != "active");
        let status = status.map(|status| format!(", {status}")).unwrap_or_default();
        format!("{}: {title:.MAX_TITLE_LENGTH$} ({}{status})", self.id, self.path)
    }
}

impl Placed<'_> {
    pub fn line(&self) -> String {
        let indent = "  ".repeat(self.depth.min(MAX_INDENT) as usize);
        format!("{indent}- {}", self.spec.in_brief())
    }
}

impl Graph {
    /// A summary, such as "12 specs, 1 error, 0 warnings."
    pub fn verdict(&self, problems: &[model::SpecProblem]) -> String {
        let count = |severity| problems.iter().filter(|it| it.severity == severity).count();
        let counts = [
            (self.specs().filter(|spec| spec.is_whole()).count(), "spec"),
            (count(Severity::Error), "error"),
            (count(Severity::Warning), "warning"),
        ];
        let counted =
            |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        counts.map(counted).join(", ") + "."
    }

    /// As much of the tree as fits, from the top down. None if there are no specs.
    pub fn outline(&self) -> Option<String> {
        let tree: Vec<_> = self.tree().into_iter().filter(|it| it.spec.is_whole()).collect();
        let mut by_depth: Vec<usize> = (0..tree.len()).collect();
        by_depth.sort_by_key(|at| tree[*at].depth);
        let mut size = 0;
        let lines = by_depth.into_iter().map(|at| (at, tree[at].line()));
        let fitting = lines.take_while(|(_, line)| {
            size += line.len() + 1;
            size <= MAX_OUTLINE_BYTES
        });
        let mut lines: Vec<_> = fitting.collect();
        lines.sort();
        let mut lines: Vec<_> = lines.into_iter().map(|(_, line)| line).collect();
        if lines.len() < tree.len() {
            lines.push(format!("… and {} more; see `spec_graph`.", tree.len() - lines.len()));
        }
        (!tree.is_empty()).then(|| lines.join("\n"))
    }
}
