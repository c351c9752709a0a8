//! A workspace's specs, for the window and for its agents.

mod corrections;
mod drift;
mod reminders;
mod views;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, PromptPart, RelPath, Result, Workspace};
use parking_lot::Mutex;
use protocol::{
    AtPath, ConfirmSpec, FileSpecs, InWorkspace, Nothing, SpecMethods, SpecPage, SpecPicture,
    SpecReview, SpecTree, WorkspaceRef,
};
use specs::{Graph, Index, Spec};

pub(crate) use self::reminders::Reminders;
use crate::{Host, Session, blocking};

/// An index costs memory in proportion to its files, and one walk to make again.
const MOST_INDEXES: usize = 12;

/// By folder, the latest used first.
#[derive(Default)]
pub(crate) struct Indexes(Mutex<VecDeque<(PathBuf, Arc<Indexed>)>>);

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
        recent.truncate(MOST_INDEXES - 1);
        recent.push_front((root.clone(), indexed.clone()));
        indexed
    }
}

impl Host {
    pub(crate) fn spec_index(&self, workspace: &Workspace) -> Arc<Index> {
        self.specs.of(workspace).index.clone()
    }

    async fn spec_graph(&self, workspace: &Workspace) -> Result<Arc<Graph>> {
        let index = self.spec_index(workspace);
        blocking(move || Ok(index.graph())).await
    }

    /// What a chat is told of the specs at its start.
    pub(crate) async fn spec_outline(&self, workspace: &Workspace) -> Result<Option<PromptPart>> {
        let index = self.spec_index(workspace);
        let outline = blocking(move || Ok(index.graph().outline())).await?;
        let advice = "They hold this project's intent. Before you change an area, read its spec \
                      with `spec_get`; if your change makes it untrue, edit it too.";
        let text = outline.map(|outline| format!("# Specs\n{advice}\n{outline}"));
        Ok(text.map(|text| PromptPart { source: "specs".to_owned(), text }))
    }
}

impl Session {
    async fn with_specs<T: Send + 'static>(
        &self,
        workspace: &WorkspaceRef,
        view: impl FnOnce(&Index, &Graph) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let index = self.host.spec_index(&self.workspace(workspace).await?);
        blocking(move || view(&index, &index.graph())).await
    }
}

fn spec_at<'a>(graph: &'a Graph, path: &RelPath) -> Result<&'a Spec> {
    graph.at(path).ok_or_else(|| {
        Error::not_found(format!("There is no spec at {path}."))
            .hint("It may have been moved or deleted. Look for it among the specs.")
    })
}

#[async_trait::async_trait]
impl SpecMethods for Session {
    async fn spec_tree(&self, InWorkspace { workspace }: InWorkspace) -> Result<SpecTree> {
        self.with_specs(&workspace, |_, graph| Ok(views::tree(graph))).await
    }

    async fn spec_page(&self, AtPath { workspace, path }: AtPath) -> Result<SpecPage> {
        let view = move |index: &Index, graph: &Graph| {
            Ok(views::page(index, graph, spec_at(graph, &path)?))
        };
        self.with_specs(&workspace, view).await
    }

    async fn spec_picture(&self, AtPath { workspace, path }: AtPath) -> Result<SpecPicture> {
        let view =
            move |_: &Index, graph: &Graph| Ok(views::picture(graph, spec_at(graph, &path)?));
        self.with_specs(&workspace, view).await
    }

    async fn spec_of_file(&self, AtPath { workspace, path }: AtPath) -> Result<FileSpecs> {
        let view = move |_: &Index, graph: &Graph| {
            let governing = graph.governing(&path).map(Spec::reference).collect();
            Ok(FileSpecs { governing, is_spec: graph.at(&path).is_some() })
        };
        self.with_specs(&workspace, view).await
    }

    async fn spec_review(&self, InWorkspace { workspace }: InWorkspace) -> Result<SpecReview> {
        self.host.spec_review(&self.workspace(&workspace).await?).await
    }

    async fn spec_confirm(&self, params: ConfirmSpec) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.confirm_spec(&workspace, params).await.map(|()| Nothing {})
    }
}
