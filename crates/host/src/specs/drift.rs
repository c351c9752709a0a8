//! Drift in a workspace, less what the person has confirmed.

use std::collections::HashSet;
use std::sync::Arc;

use git::Checkout;
use model::{
    CommitId, Drift, Error, FileChange, FileStatus, RelPath, Result, SnapshotId, SpecRef,
    TurnSpecs, Workspace, WorkspaceKind,
};
use protocol::{Changes, ConfirmSpec, Event, SpecReview};
use specs::{Graph, Past, Spec, Text};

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
    pub drifted: Vec<Drift>,
    pub confirmed: Vec<Drift>,
}

impl Specs {
    pub(crate) async fn review(&self, workspace: &Workspace) -> Result<SpecReview> {
        let graph = self.graph(workspace).await?;
        if graph.specs().len() == 0 {
            return Ok(SpecReview::default());
        }
        let changes = self.workspaces.changes(workspace).await?;
        let left_behind = self.left_behind(workspace, &graph, &changes.files).await?;
        let Freshness { drifted, confirmed } =
            self.sift(workspace, &graph, &changes.snapshot, left_behind).await?;
        let groups = blocking(move || Ok(views::groups(&graph, &changes.files))).await?;
        Ok(SpecReview { snapshot: Some(changes.snapshot), drifted, confirmed, groups })
    }

    /// Which specs have drifted from `files`, which are all of a workspace's changes.
    pub(crate) async fn freshness(
        &self,
        workspace: &Workspace,
        snapshot: &SnapshotId,
        files: &[FileChange],
    ) -> Result<Freshness> {
        let graph = self.graph(workspace).await?;
        self.sift(workspace, &graph, snapshot, graph.drift_in(&paths(files))).await
    }

    pub(crate) async fn confirm(&self, workspace: &Workspace, ask: ConfirmSpec) -> Result<()> {
        let mut fingerprint = None;
        if ask.withdraw != Some(true) {
            let (changes, graph) =
                (self.workspaces.changes(workspace).await?, self.graph(workspace).await?);
            let path = &graph.require(&ask.id)?.path;
            let left_behind = self.left_behind(workspace, &graph, &changes.files).await?;
            let Some(drift) = left_behind.into_iter().find(|drift| drift.path == *path) else {
                return Err(Error::invalid(format!("`{}` has not drifted.", ask.id))
                    .hint("There is nothing to confirm."));
            };
            let open = self.workspaces.repository(&workspace.project).await?;
            let seen = ask.snapshot.unwrap_or(changes.snapshot.clone());
            let print = move |snapshot| open.snapshots.fingerprint(&snapshot, &drift.files);
            let (seen, now) =
                blocking(move || Ok((print(seen)?, print(changes.snapshot)?))).await?;
            if seen != now {
                return Err(Error::invalid(format!("The files of `{}` changed again.", ask.id))
                    .hint("Look at them, then confirm once more."));
            }
            fingerprint = Some(now);
        }
        let id = workspace.id.clone();
        self.core.db(move |db| db.confirm(&id, &ask.id, fingerprint.as_deref())).await?;
        self.core.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        Ok(())
    }

    /// The specs touched or left behind by a turn that began at `before` and changed `files`.
    pub(crate) async fn of_turn(
        &self,
        workspace: &Workspace,
        before: &SnapshotId,
        files: &[FileChange],
        changes: &Changes,
    ) -> Result<TurnSpecs> {
        let mut specs = TurnSpecs::default();
        if files.is_empty() {
            return Ok(specs);
        }
        let drifted = self.freshness(workspace, &changes.snapshot, &changes.files).await?.drifted;
        let in_turn: HashSet<_> = paths(files).into_iter().collect();
        let by_turn =
            drifted.into_iter().filter(|it| it.files.iter().any(|it| in_turn.contains(it)));
        specs.drifted = by_turn.map(SpecRef::from).collect();

        let graph = self.index(workspace).last_graph();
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

    /// The specs whose files changed without them. The project folder has no base, so there all of
    /// history counts.
    async fn left_behind(
        &self,
        workspace: &Workspace,
        graph: &Arc<Graph>,
        files: &[FileChange],
    ) -> Result<Vec<Drift>> {
        let (open, indexed) =
            (self.workspaces.repository(&workspace.project).await?, self.indexes.of(workspace));
        let (workspace, graph, changed) = (workspace.clone(), graph.clone(), paths(files));
        blocking(move || {
            if workspace.kind != WorkspaceKind::Default {
                return Ok(graph.drift_in(&changed));
            }
            let checkout = open.checkout(&workspace)?;
            let Some(head) = checkout.commit("HEAD")? else { return Ok(Vec::new()) };
            let mut kept = indexed.history.lock();
            let past =
                match kept.take().filter(|it| it.head == head && graph.governs_like(&it.graph)) {
                    Some(history) => history.past,
                    None => graph.past(|visit| checkout.walk(&head, None, visit))?,
                };
            let History { graph, past, .. } = kept.insert(History { head, graph, past });
            Ok(graph.drift_since(past, &changed))
        })
        .await
    }

    async fn sift(
        &self,
        workspace: &Workspace,
        graph: &Arc<Graph>,
        snapshot: &SnapshotId,
        left_behind: Vec<Drift>,
    ) -> Result<Freshness> {
        if left_behind.is_empty() {
            return Ok(Freshness::default());
        }
        let (id, snapshot) = (workspace.id.clone(), snapshot.clone());
        let confirmations = self.core.db(move |db| db.confirmations(&id)).await?;
        let open = self.workspaces.repository(&workspace.project).await?;
        let (workspace, graph) = (workspace.clone(), graph.clone());
        let start = self.workspaces.last_seen(&workspace.id).and_then(|status| status.start);
        blocking(move || {
            let checkout = open.checkout(&workspace)?;
            let start = start.map(|start| start.commit);
            let unconfirmed = after_trailers(&graph, &checkout, start, &left_behind)?;
            let mut sifted = Freshness::default();
            for drift in left_behind {
                match confirmations.get(&drift.id) {
                    Some(then)
                        if *then == open.snapshots.fingerprint(&snapshot, &drift.files)? =>
                    {
                        sifted.confirmed.push(drift);
                    }
                    _ if !unconfirmed.contains(&drift.path) => sifted.confirmed.push(drift),
                    _ => sifted.drifted.push(drift),
                }
            }
            Ok(sifted)
        })
        .await
    }
}

/// The specs that no trailer in a task's own commits vouches for.
fn after_trailers(
    graph: &Graph,
    checkout: &Checkout,
    start: Option<CommitId>,
    drifted: &[Drift],
) -> Result<HashSet<RelPath>> {
    let places = |drifted: &[Drift]| drifted.iter().map(|drift| drift.path.clone()).collect();
    let start = start.map(|start| checkout.commit(start.as_str())).transpose()?.flatten();
    let Some((start, head)) = start.zip(checkout.commit("HEAD")?).filter(|it| it.0 != it.1) else {
        return Ok(places(drifted));
    };
    let commits = graph.past(|visit| checkout.walk(&head, Some(&start), visit))?;
    let changed: Vec<_> = drifted.iter().flat_map(|drift| drift.files.clone()).collect();
    Ok(places(&graph.drift_along(&changed, &commits, &checkout.uncommitted()?)))
}

/// The paths that changed. A file that moved has changed in both places.
pub(super) fn paths(files: &[FileChange]) -> Vec<RelPath> {
    files.iter().flat_map(|file| [&file.path].into_iter().chain(&file.old_path)).cloned().collect()
}
