//! The specs of snapshots and commits. Drift goes by these, so no ignore file or later save changes it.

use std::collections::VecDeque;
use std::sync::Arc;

use model::{ProjectId, RelPath, Result, SnapshotId, Trees};
use parking_lot::Mutex;
use specs::{Baseline, Graph, Places};

const MAX_GRAPHS: usize = 16;

/// The graphs that were used last, latest first. A new one is made from the difference to one of them.
#[derive(Default)]
pub(super) struct Graphs(Mutex<VecDeque<Known>>);

#[derive(Clone)]
struct Known {
    project: ProjectId,
    places: Places,
    tree: SnapshotId,
    graph: Arc<Graph>,
}

impl Graphs {
    pub(super) fn baseline<'a>(
        &self,
        project: &ProjectId,
        trees: &'a dyn Trees,
        places: &'a Places,
        tree: &'a SnapshotId,
    ) -> Result<Baseline<'a>> {
        let is_alike = |it: &Known| it.project == *project && it.places == *places;
        let near = self
            .0
            .lock()
            .iter()
            .filter(|it| is_alike(it))
            .min_by_key(|it| it.tree != *tree)
            .cloned();
        // That tree may have been dropped since.
        let near = near.and_then(|it| Some((trees.changed(Some(&it.tree), tree).ok()?, it.graph)));
        let (changed, from) = match near {
            Some(near) => near,
            None => (trees.changed(None, tree)?, Arc::default()),
        };
        let graph = from.after(places, &changed, &|path: &RelPath| trees.file(tree, path))?;
        let mut all = self.0.lock();
        all.retain(|it| !is_alike(it) || it.tree != *tree);
        all.truncate(MAX_GRAPHS - 1);
        all.push_front(Known {
            project: project.clone(),
            places: places.clone(),
            tree: tree.clone(),
            graph: graph.clone(),
        });
        Ok(Baseline { trees, places, tree, graph })
    }
}
