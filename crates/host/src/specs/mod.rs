//! A workspace's specs, for the window and for its agents.

mod drift;
mod reminders;
mod views;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, PromptPart, RelPath, Result, Workspace};
use parking_lot::Mutex;
use protocol::{FileSpecs, SpecPage, SpecPicture, SpecTree};
use specs::{Graph, Index, Spec};

pub(crate) use self::reminders::Reminders;
use crate::core::{Core, blocking};
use crate::workspace::Workspaces;

/// The most indexes that are kept. One costs memory in proportion to its files, and one walk to
/// make again.
const MAX_INDEXES: usize = 12;

pub(crate) struct Specs {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    indexes: Indexes,
}

/// The indexes by folder, the latest used first.
#[derive(Default)]
struct Indexes(Mutex<VecDeque<(PathBuf, Arc<Indexed>)>>);

struct Indexed {
    index: Arc<Index>,
    history: Mutex<Option<drift::History>>,
}

impl Indexes {
    fn of(&self, workspace: &Workspace) -> Arc<Indexed> {
        let (mut recent, root) = (self.0.lock(), &workspace.path);
        let known = recent.iter().position(|(folder, _)| folder == root);
        let fresh = || Indexed { index: Arc::new(Index::new(root)), history: Mutex::default() };
        let indexed =
            known.and_then(|at| recent.remove(at)).map_or_else(|| fresh().into(), |it| it.1);
        recent.truncate(MAX_INDEXES - 1);
        recent.push_front((root.clone(), indexed.clone()));
        indexed
    }
}

impl Specs {
    pub(crate) fn new(core: &Arc<Core>, workspaces: &Arc<Workspaces>) -> Arc<Self> {
        Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            indexes: Indexes::default(),
        })
    }

    pub(crate) fn index(&self, workspace: &Workspace) -> Arc<Index> {
        self.indexes.of(workspace).index.clone()
    }

    async fn graph(&self, workspace: &Workspace) -> Result<Arc<Graph>> {
        let index = self.index(workspace);
        blocking(move || Ok(index.graph())).await
    }

    /// What a chat is told of the specs at its start.
    pub(crate) async fn outline(&self, workspace: &Workspace) -> Result<Option<PromptPart>> {
        let index = self.index(workspace);
        let outline = blocking(move || Ok(index.graph().outline())).await?;
        let advice = "They hold this project's intent. Before you change an area, read its spec \
                      with `spec_get`; if your change makes it untrue, edit it too.";
        let text = outline.map(|outline| format!("# Specs\n{advice}\n{outline}"));
        Ok(text.map(|text| PromptPart { source: "specs".to_owned(), text }))
    }

    pub(crate) async fn tree(&self, workspace: &Workspace) -> Result<SpecTree> {
        self.view(workspace, |_, graph| Ok(views::tree(graph))).await
    }

    pub(crate) async fn page(&self, workspace: &Workspace, path: RelPath) -> Result<SpecPage> {
        self.view(workspace, move |index, graph| {
            Ok(views::page(index, graph, spec_at(graph, &path)?))
        })
        .await
    }

    pub(crate) async fn picture(
        &self,
        workspace: &Workspace,
        path: RelPath,
    ) -> Result<SpecPicture> {
        self.view(workspace, move |_, graph| Ok(views::picture(graph, spec_at(graph, &path)?)))
            .await
    }

    pub(crate) async fn of_file(&self, workspace: &Workspace, path: RelPath) -> Result<FileSpecs> {
        self.view(workspace, move |_, graph| {
            let governing = graph.governing(&path).map(Spec::reference).collect();
            Ok(FileSpecs { governing, is_spec: graph.at(&path).is_some() })
        })
        .await
    }

    async fn view<T: Send + 'static>(
        &self,
        workspace: &Workspace,
        view: impl FnOnce(&Index, &Graph) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let index = self.index(workspace);
        blocking(move || view(&index, &index.graph())).await
    }
}

fn spec_at<'a>(graph: &'a Graph, path: &RelPath) -> Result<&'a Spec> {
    graph.at(path).ok_or_else(|| {
        Error::not_found(format!("There is no spec at {path}."))
            .hint("It may have been moved or deleted. Look for it among the specs.")
    })
}
