//! Drift in a workspace, less what the person has confirmed.

use std::collections::HashSet;
use std::sync::Arc;

use git::WorktreeStatus;
use model::{
    CommitId, FileChange, FileStatus, RelPath, Result, SnapshotId, SpecProblem, SpecRef, Trees,
    TurnSpecs, Workspace, WorkspaceKind,
};
use protocol::SpecReview;
use specs::{Finding, Findings, Graph, Past, Source, Spec, Text, Version};

use super::{Specs, views};
use crate::core::blocking;

const DELETED_SPEC_LIMIT: u64 = 1 << 20;

/// A cached walk of history, which holds until HEAD or a spec changes.
pub(super) struct History {
    head: CommitId,
    graph: Arc<Graph>,
    past: Past,
}

#[derive(Default)]
pub(crate) struct Freshness {
    pub drifted: Vec<Finding>,
    pub confirmed: Vec<Finding>,
    /// The marks that one of the task's commits confirms.
    pub committed: HashSet<String>,
    pub problems: Vec<SpecProblem>,
}

impl Specs {
    pub(crate) async fn review(&self, workspace: &Workspace) -> Result<SpecReview> {
        let (status, graph) =
            (self.workspaces.status(workspace).await?, self.graph(workspace).await?);
        let Freshness { drifted, confirmed, problems, .. } =
            self.freshness_at(workspace, &status).await?;
        if graph.specs().len() + drifted.len() + confirmed.len() + problems.len() == 0 {
            return Ok(SpecReview::default());
        }
        let snapshot = status.snapshot.id;
        let files = self.workspaces.files_between(workspace, &status.base, &snapshot).await?;
        let open = self.workspaces.repository(&workspace.project).await?;
        blocking(move || {
            let [mut drifted, mut confirmed] = [drifted, confirmed].map(|it| Finding::by_spec(&it));
            // The base may have moved the lines, and the review shows the task's own files.
            let reader = open.snapshots.reader()?;
            for claim in drifted.iter_mut().chain(&mut confirmed).flat_map(|it| &mut it.claims) {
                let name =
                    claim.target.strip_prefix(&format!("{}#", claim.file)).unwrap_or_default();
                let source = Source::read(&|path| reader.file(&snapshot, path), &claim.file)?;
                claim.lines =
                    claim.lines.and(source.and_then(|it| it.named(name))).map(|it| it.lines);
            }
            Ok(SpecReview {
                groups: views::groups(&graph, &files),
                snapshot: Some(snapshot),
                drifted,
                confirmed,
                problems,
            })
        })
        .await
    }

    pub(crate) async fn freshness(&self, workspace: &Workspace) -> Result<Freshness> {
        self.freshness_at(workspace, &self.workspaces.status(workspace).await?).await
    }

    /// In a task, what a landing would meet. The project folder has no base, so there history counts.
    pub(super) async fn freshness_at(
        &self,
        workspace: &Workspace,
        status: &WorktreeStatus,
    ) -> Result<Freshness> {
        if workspace.kind == WorkspaceKind::Default {
            let own =
                self.findings(workspace, [status.base.clone(), status.landable.clone()]).await?;
            let findings = Findings { all: self.over_history(workspace, status).await?, ..own };
            return self.sift(workspace, status, findings).await;
        }
        let (open, task, seen) = (
            self.workspaces.repository(&workspace.project).await?,
            workspace.clone(),
            status.clone(),
        );
        let trees = self.core.db(move |db| {
            Ok(match task.stacked_on {
                Some(_) => [seen.base, seen.landable],
                None => open.snapshots.landing_trees(&open.worktree(db, &task)?, &seen),
            })
        });
        self.judge(workspace, status, trees.await?).await
    }

    /// What the change between two trees does to the specs, in a task with this status.
    pub(crate) async fn judge(
        &self,
        workspace: &Workspace,
        status: &WorktreeStatus,
        trees: [SnapshotId; 2],
    ) -> Result<Freshness> {
        self.sift(workspace, status, self.findings(workspace, trees).await?).await
    }

    pub(super) async fn findings(
        &self,
        workspace: &Workspace,
        [before, after]: [SnapshotId; 2],
    ) -> Result<Findings> {
        if before == after {
            return Ok(Findings::default());
        }
        self.with_baseline(workspace, before, move |baseline, _| baseline.findings(&after)).await
    }

    pub(super) async fn with_baseline<T: Send + 'static>(
        &self,
        workspace: &Workspace,
        tree: SnapshotId,
        work: impl FnOnce(specs::Baseline, &git::Reader) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (open, places) =
            (self.workspaces.repository(&workspace.project).await?, self.places(workspace).await);
        let (graphs, project) = (self.graphs.clone(), workspace.project.clone());
        blocking(move || {
            let reader = open.snapshots.reader()?;
            work(graphs.baseline(&project, &reader, &places, &tree)?, &reader)
        })
        .await
    }

    async fn over_history(
        &self,
        folder: &Workspace,
        status: &WorktreeStatus,
    ) -> Result<Vec<Finding>> {
        let Some(head) = status.start.as_ref().map(|it| it.commit.clone()) else {
            return Ok(Vec::new());
        };
        let checkout = self.workspaces.repository(&folder.project).await?.checkout(folder)?;
        let (indexed, committed) = (self.indexes.of(folder), status.base.clone());
        self.with_baseline(folder, status.landable.clone(), move |now, reader| {
            let (blobs, mut kept) = (|id: &str| reader.blob(id), indexed.history.lock());
            let past =
                match kept.take().filter(|it| it.head == head && now.graph.holds_like(&it.graph)) {
                    Some(history) => history.past,
                    None => now.graph.past(&blobs, |visit| checkout.walk(&head, None, visit))?,
                };
            let History { graph, past, .. } = kept.insert(History { head, graph: now.graph, past });
            let uncommitted = reader.changed(Some(&committed), now.tree)?;
            let version = Version { graph, read: &|path| reader.file(now.tree, path) };
            version.drift_since(past, &blobs, &|path| reader.file(&committed, path), &uncommitted)
        })
        .await
    }

    /// The specs touched or left behind by a turn that began at `before` and changed `files`.
    pub(crate) async fn of_turn(
        &self,
        workspace: &Workspace,
        before: &SnapshotId,
        files: &[FileChange],
    ) -> Result<TurnSpecs> {
        self.note_writers(workspace, Some(true)).await?;
        let mut specs = TurnSpecs::default();
        let Some(status) = self.workspaces.last_seen(&workspace.id).filter(|_| !files.is_empty())
        else {
            return Ok(specs);
        };
        let graph = self.graph(workspace).await?;
        if graph.specs().len() > 0 {
            let mut drifted = self
                .judge(workspace, &status, [status.base.clone(), status.landable.clone()])
                .await?
                .drifted;
            let in_turn: HashSet<&RelPath> = files
                .iter()
                .flat_map(|file| [&file.path].into_iter().chain(&file.old_path))
                .collect();
            drifted.retain(|it| in_turn.contains(it.path().unwrap_or(&it.spec.path)));
            specs.drifted = Finding::by_spec(&drifted).into_iter().map(SpecRef::from).collect();
        }
        for FileChange { path, status, .. } in
            files.iter().filter(|it| specs::is_markdown(&it.path))
        {
            if *status == FileStatus::Deleted {
                let blob =
                    self.workspaces.file_at(workspace, before, path, DELETED_SPEC_LIMIT).await?;
                let was = blob.and_then(|blob| Spec::read(path, &Text::of(&blob.bytes?)));
                specs.touched.extend(was.as_ref().map(Spec::reference));
            }
            specs.touched.extend(graph.at(path).map(Spec::reference));
        }
        Ok(specs)
    }
}
