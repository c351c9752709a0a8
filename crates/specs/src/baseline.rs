//! A tree that changes are measured from.

use std::collections::HashSet;
use std::sync::Arc;

use model::{RelPath, Result, SnapshotId, Trailers, Trees};

use crate::{Findings, Graph, Places, Step, Version};

/// How many of the latest commits with a trailer are looked at. Each costs a comparison.
const MAX_CONFIRMING: usize = 50;

pub struct Baseline<'a> {
    pub trees: &'a dyn Trees,
    pub places: &'a Places,
    pub tree: &'a SnapshotId,
    pub graph: Arc<Graph>,
}

impl Baseline<'_> {
    /// What the change from here to `after` does to the specs.
    pub fn findings(&self, after: &SnapshotId) -> Result<Findings> {
        let changed = self.trees.changed(Some(self.tree), after)?;
        let [old, new] =
            [self.tree, after].map(|tree| move |path: &RelPath| self.trees.file(tree, path));
        let graph = self.graph.after(self.places, &changed, &new)?;
        Step {
            before: Version { graph: &self.graph, read: &old },
            after: Version { graph: &graph, read: &new },
            changed: &changed,
            files: &|| self.trees.changed(None, after),
        }
        .findings()
    }

    /// The marks that commits confirm, latest first: each what was so in its own tree.
    pub fn confirmed_by(&self, commits: &[(SnapshotId, Trailers)]) -> Result<HashSet<String>> {
        let mut marks = HashSet::new();
        for (tree, trailers) in commits.iter().take(MAX_CONFIRMING) {
            let findings = self.findings(tree)?.all.into_iter();
            marks.extend(findings.filter(|it| it.is_confirmed_by(trailers)).map(|it| it.mark));
        }
        Ok(marks)
    }
}
