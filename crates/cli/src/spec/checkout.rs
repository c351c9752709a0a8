//! The specs of a checkout and their drift, with no host.

use std::path::Path;
use std::sync::Arc;

use git::{Discovered, Git, Repository};
use model::{Drift, Error, RelPath, Result, Trees};
use process::Environment;
use specs::{Baseline, Finding, Index, Places, Step, Version, read_file};

pub(crate) struct Local {
    root: Box<Path>,
    places: Places,
    pub(crate) index: Arc<Index>,
}

impl Local {
    pub(crate) fn above(directory: &Path) -> Result<Self> {
        let root = specs::root_above(directory);
        let places = Places(config::ProjectFiles(root.into()).require()?.spec_files);
        let index = Index::new(root);
        index.set_places(places.clone());
        Ok(Self { root: root.into(), places, index: Arc::new(index) })
    }

    /// Finds the repository, and has the index read the specs that it tracks but ignores.
    pub(super) fn open(&self) -> Result<Discovered> {
        let git = Git::find(&Environment::default().with(std::env::vars_os()))?;
        let found = Repository::discover(&git, &self.root)?;
        self.index.set_tracked(found.checkout.ignored_markdown()?);
        Ok(found)
    }

    /// Drift over history, or in one step since HEAD parted from `base`.
    pub(crate) fn drift(&self, base: Option<&str>) -> Result<Vec<Drift>> {
        let Discovered { repository, checkout, .. } = self.open()?;
        let fork = base.map(|base| checkout.parted_from(base)).transpose()?;
        let Some(head) = checkout.commit("HEAD")? else { return Ok(Vec::new()) };
        let (graph, reader, uncommitted) =
            (self.index.graph(), repository.reader()?, checkout.uncommitted()?);
        let tree = reader.tree_of(&head)?;
        let committed = |path: &RelPath| reader.file(&tree, path);
        // A filter may make the file on disk differ from the one that a trailer confirmed.
        let read = |path: &RelPath| match uncommitted.binary_search(path) {
            Ok(_) => read_file(&self.root, path),
            Err(_) => committed(path),
        };
        let after = Version { graph: &graph, read: &read };
        let Some(fork) = fork else {
            let blobs = |id: &str| reader.blob(id);
            let past = graph.past(&blobs, |visit| checkout.walk(&head, None, visit))?;
            if past.reached_root {
                checkout.require_deep()?;
            }
            return Ok(Finding::by_spec(&after.drift_since(
                &past,
                &blobs,
                &committed,
                &uncommitted,
            )?));
        };

        let (start, changed) = (reader.tree_of(&fork)?, checkout.changed_since(&fork)?);
        let earlier = |path: &RelPath| reader.file(&start, path);
        let baseline = Baseline {
            graph: graph.after(&self.places, &changed, &earlier)?,
            trees: &reader,
            places: &self.places,
            tree: &start,
        };
        let before = Version { graph: &baseline.graph, read: &earlier };
        let mut findings =
            Step { before, after, changed: &changed, files: &|| reader.changed(None, &tree) }
                .findings()?
                .all;
        let commits = checkout
            .confirming_since(&fork)?
            .into_iter()
            .map(|(id, trailers)| Ok((reader.tree_of(&id)?, trailers)));
        let commits = commits.collect::<Result<Vec<_>, Error>>()?;
        if !findings.is_empty() {
            let confirmed = baseline.confirmed_by(&commits)?;
            findings.retain(|it| !confirmed.contains(&it.mark));
        }
        Ok(Finding::by_spec(&findings))
    }
}
