//! A workspace's specs, for the window and for its agents.

mod confirming;
mod drift;
mod reminders;
mod trees;
mod views;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, PromptPart, RelPath, Result, Workspace};
use parking_lot::Mutex;
use protocol::{ClaimState, FileSpecs, ShownClaim, SpecCoverage, SpecPage, SpecPicture, SpecTree};
use specs::{Coverage, Finding, Graph, Index, Places, Spec};

pub(crate) use self::drift::Freshness;
pub(crate) use self::reminders::Reminders;
use crate::core::{Core, blocking};
use crate::settings::Settings;
use crate::workspace::Workspaces;

/// The most indexes that are kept. One costs memory in proportion to its files, and one walk to
/// make again.
const MAX_INDEXES: usize = 12;

pub(crate) struct Specs {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    indexes: Indexes,
    graphs: Arc<trees::Graphs>,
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
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
    ) -> Arc<Self> {
        Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            indexes: Indexes::default(),
            graphs: Arc::default(),
        })
    }

    pub(crate) fn index(&self, workspace: &Workspace) -> Arc<Index> {
        self.indexes.of(workspace).index.clone()
    }

    /// The project's `spec_files`. Its settings say if their file cannot be read.
    async fn places(&self, workspace: &Workspace) -> Places {
        let file = self.settings.project_file(&workspace.project).await;
        Places(file.map(|it| it.spec_files).unwrap_or_default())
    }

    pub(crate) async fn graph(&self, workspace: &Workspace) -> Result<Arc<Graph>> {
        self.view(workspace, |_, graph| Ok(graph.clone())).await
    }

    /// What a chat is told of the specs at its start.
    pub(crate) async fn outline(&self, workspace: &Workspace) -> Result<Option<PromptPart>> {
        let outline = self.view(workspace, |_, graph| Ok(graph.outline())).await?;
        let advice = "They hold this project's intent. Before you change an area, read its spec \
                      with `spec_get`; if your change makes it untrue, edit it too. \
                      Only the person can say that one is still true.";
        let text = outline.map(|outline| format!("# Specs\n{advice}\n{outline}"));
        Ok(text.map(|text| PromptPart { source: "specs".to_owned(), text }))
    }

    pub(crate) async fn tree(&self, workspace: &Workspace) -> Result<SpecTree> {
        self.view(workspace, |_, graph| Ok(views::tree(graph))).await
    }

    pub(crate) async fn page(&self, workspace: &Workspace, path: RelPath) -> Result<SpecPage> {
        let page = self.view(workspace, move |index, graph| {
            Ok(views::page(index, graph, spec_at(graph, &path)?))
        });
        let mut page = page.await?;
        self.mark_drifted(workspace, &mut page.claims).await.map(|()| page)
    }

    pub(crate) async fn coverage(&self, workspace: &Workspace) -> Result<SpecCoverage> {
        self.view(workspace, |index, graph| {
            let Coverage { ungoverned, sources, without_claims } = index.coverage(graph);
            let without_claims =
                without_claims.iter().filter_map(|it| graph.at(it)).map(Spec::reference).collect();
            Ok(SpecCoverage { sources: sources as u32, ungoverned, without_claims })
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
        let specs = self.view(workspace, move |index, graph| {
            let governing = graph.governing(&path).map(Spec::reference).collect();
            let mut claims = views::claims(index, graph.claiming(&path));
            claims.retain(|claim| claim.lines.is_some());
            Ok(FileSpecs { governing, is_spec: graph.at(&path).is_some(), claims })
        });
        let mut specs = specs.await?;
        self.mark_drifted(workspace, &mut specs.claims).await.map(|()| specs)
    }

    async fn mark_drifted(&self, workspace: &Workspace, claims: &mut [ShownClaim]) -> Result<()> {
        if claims.is_empty() {
            return Ok(());
        }
        let Freshness { drifted, confirmed, .. } = self.freshness(workspace).await?;
        for (findings, state) in
            [(drifted, ClaimState::Drifted), (confirmed, ClaimState::Confirmed)]
        {
            for drift in Finding::by_spec(&findings) {
                let is_among = |shown: &ShownClaim| {
                    drift.claims.iter().any(|it| {
                        it.text == shown.text
                            && it.target == format!("{}#{}", shown.file, shown.name)
                    })
                };
                claims
                    .iter_mut()
                    .filter(|it| it.spec.id == drift.id && is_among(it))
                    .for_each(|it| it.state = state);
            }
        }
        Ok(())
    }

    pub(crate) async fn view<T: Send + 'static>(
        &self,
        workspace: &Workspace,
        view: impl FnOnce(&Index, &Arc<Graph>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (index, places) = (self.index(workspace), self.places(workspace).await);
        blocking(move || {
            index.set_places(places);
            view(&index, &index.graph())
        })
        .await
    }
}

fn spec_at<'a>(graph: &'a Graph, path: &RelPath) -> Result<&'a Spec> {
    graph.at(path).ok_or_else(|| {
        Error::not_found(format!("There is no spec at {path}."))
            .hint("It may have been moved or deleted. Look for it among the specs.")
    })
}
