//! A workspace's snapshots, and what they say.

use git::{Blob, WorktreeStatus};
use model::{
    Conflict, FileChange, RelPath, Result, Snapshot, SnapshotId, Tryout, Workspace, WorkspaceId,
    WorkspaceKind,
};
use protocol::{Changes, Event};

use super::Workspaces;
use crate::core::blocking;

/// How a worktree status differs from the one before it.
#[derive(PartialEq)]
enum Seen {
    Before,
    NewFiles,
    NewStart,
}

impl Workspaces {
    /// Whether git ignores a path, which need not exist. False if that cannot be told.
    pub(crate) async fn ignores(&self, workspace: &Workspace, path: &str) -> bool {
        let Ok(open) = self.repository(&workspace.project).await else { return false };
        let (workspace, paths) = (workspace.clone(), Vec::from_iter(model::RelPath::parse(path)));
        let ignored = crate::core::blocking(move || open.checkout(&workspace)?.ignored(paths));
        ignored.await.is_ok_and(|ignored| !ignored.is_empty())
    }

    pub(crate) async fn snapshot(&self, workspace: &Workspace) -> Result<Snapshot> {
        Ok(self.status(workspace).await?.snapshot)
    }

    /// Takes a snapshot and compares it with the base. The inbox's counts follow.
    pub(crate) async fn changes(&self, workspace: &Workspace) -> Result<Changes> {
        let status = self.read_status(workspace).await?;
        let is_news = self.remember(workspace, &status) != Seen::Before;
        self.count_changes(workspace, status, is_news).await
    }

    async fn count_changes(
        &self,
        workspace: &Workspace,
        status: WorktreeStatus,
        is_news: bool,
    ) -> Result<Changes> {
        let files = self.files_between(workspace, &status.base, &status.snapshot.id).await?;
        let landable = files.iter().filter(|file| !file.path.is_context());
        let counts = landable.fold([0u32; 3], |[files, added, removed], file| {
            [files + 1, added.saturating_add(file.added), removed.saturating_add(file.removed)]
        });
        let (id, managed) = (workspace.id.clone(), workspace.kind == WorkspaceKind::Managed);
        let branch = status.branch;
        let record = move |db: &store::Database| {
            let switched = !managed && db.set_branch(&id, branch.as_deref())?;
            Ok(db.set_counts(&id, counts)? || switched)
        };
        if self.core.db(record).await? || is_news {
            self.notify_changed(&workspace.id).await;
        }
        let Snapshot { id: snapshot, skipped } = status.snapshot;
        Ok(Changes {
            snapshot,
            base: status.base,
            start: status.start.map(|it| it.commit),
            files,
            skipped,
        })
    }

    pub(crate) async fn files_between(
        &self,
        workspace: &Workspace,
        from: &SnapshotId,
        to: &SnapshotId,
    ) -> Result<Vec<FileChange>> {
        let open = self.repository(&workspace.project).await?;
        let (from, to) = (from.clone(), to.clone());
        blocking(move || open.snapshots.files_between(&from, &to)).await
    }

    /// A file of a snapshot, or None if it has none there. One of more than `limit` bytes comes without them.
    pub(crate) async fn file_at(
        &self,
        workspace: &Workspace,
        snapshot: &SnapshotId,
        path: &RelPath,
        limit: u64,
    ) -> Result<Option<Blob>> {
        let open = self.repository(&workspace.project).await?;
        let (snapshot, path) = (snapshot.clone(), path.clone());
        blocking(move || open.snapshots.readable_file(&snapshot, &path, limit)).await
    }

    pub(crate) async fn status(&self, workspace: &Workspace) -> Result<WorktreeStatus> {
        let status = self.read_status(workspace).await?;
        self.record_status(workspace, &status).await.map(|()| status)
    }

    /// Records a worktree status. The counts follow, unless a writer has yet to count its files.
    pub(crate) async fn record_status(
        &self,
        workspace: &Workspace,
        status: &WorktreeStatus,
    ) -> Result<()> {
        match self.remember(workspace, status) {
            Seen::Before => {}
            Seen::NewFiles if self.has_writer(&workspace.id) => {
                self.notify_changed(&workspace.id).await;
            }
            _ => drop(self.count_changes(workspace, status.clone(), true).await?),
        }
        Ok(())
    }

    /// Looks at files that Signalbox has just written, and tells subscribers. The write stands
    /// whatever becomes of this.
    pub(crate) async fn files_written(&self, workspace: &Workspace) {
        if let Err(cause) = self.changes(workspace).await {
            tracing::warn!(workspace = %workspace.id, %cause, "could not look at the files again");
        }
        self.core.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
    }

    /// The files that a merge left unresolved.
    pub(crate) async fn conflicts(&self, workspace: &Workspace) -> Result<Vec<Conflict>> {
        let (status, open) =
            (self.status(workspace).await?, self.repository(&workspace.project).await?);
        let workspace = workspace.clone();
        blocking(move || open.snapshots.conflicts(&open.checkout(&workspace)?, &status)).await
    }

    /// The tryout on record for the project folder, unless its `status` shows that the person has
    /// taken the files out with git. The record stays, since a stash may bring them back.
    pub(crate) async fn tryout(
        &self,
        folder: &Workspace,
        status: Option<WorktreeStatus>,
    ) -> Result<Option<Tryout>> {
        let (open, id) = (self.repository(&folder.project).await?, folder.id.clone());
        let read = move |db: &store::Database| match (db.tryout(&id)?, status) {
            (Some(tryout), Some(now)) if !open.snapshots.is_on_trial(&tryout, &now)? => Ok(None),
            (tryout, _) => Ok(tryout),
        };
        self.core.db(read).await
    }

    /// The workspace's latest worktree status, whoever took it.
    pub(crate) fn last_seen(&self, workspace: &WorkspaceId) -> Option<WorktreeStatus> {
        self.last_seen.lock().get(workspace).cloned()
    }

    /// Caches a worktree status; every one passes here.
    fn remember(&self, workspace: &Workspace, status: &WorktreeStatus) -> Seen {
        let seen = match self.last_seen.lock().insert(workspace.id.clone(), status.clone()) {
            Some(last) if last.base != status.base => Seen::NewStart,
            Some(last) if last.snapshot.id == status.snapshot.id => return Seen::Before,
            _ => Seen::NewFiles,
        };
        self.notify_project(&workspace.project);
        if seen == Seen::NewStart {
            self.core.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        }
        seen
    }

    async fn read_status(&self, workspace: &Workspace) -> Result<WorktreeStatus> {
        let (open, task) = (self.repository(&workspace.project).await?, workspace.clone());
        let _still = self.move_lock(&workspace.id).read_owned().await;
        self.core.db(move |db| open.status(db, &task)).await
    }
}
