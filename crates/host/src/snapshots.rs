//! A workspace's snapshots, and what they say.

use git::{Blob, Survey};
use model::{FileChange, RelPath, Result, Snapshot, SnapshotId, Workspace, WorkspaceKind};
use protocol::{Changes, Event};

use crate::{Host, blocking};

impl Host {
    pub(crate) async fn snapshot(&self, workspace: &Workspace) -> Result<Snapshot> {
        Ok(self.survey(workspace).await?.snapshot)
    }

    /// Takes a snapshot and compares it with the base. The inbox's counts follow.
    pub(crate) async fn changes(&self, workspace: &Workspace) -> Result<Changes> {
        let survey = self.unannounced_survey(workspace).await?;
        self.note_survey(workspace, &survey);
        self.tally(workspace, survey).await
    }

    async fn tally(&self, workspace: &Workspace, survey: Survey) -> Result<Changes> {
        let files = self.files_between(workspace, &survey.base, &survey.snapshot.id).await?;
        let landable = files.iter().filter(|file| !file.path.is_context());
        let counts = landable.fold([0u32; 3], |[files, added, removed], file| {
            [files + 1, added.saturating_add(file.added), removed.saturating_add(file.removed)]
        });
        let (id, managed) = (workspace.id.clone(), workspace.kind == WorkspaceKind::Managed);
        let branch = survey.branch;
        let record = move |db: &store::Store| {
            let switched = !managed && db.set_branch(&id, branch.as_deref())?;
            Ok(db.set_counts(&id, counts)? || switched)
        };
        if self.db(record).await? {
            self.announce_workspace(&workspace.id).await?;
        }
        let Snapshot { id: snapshot, skipped } = survey.snapshot;
        Ok(Changes {
            snapshot,
            base: survey.base,
            start: survey.start.map(|it| it.commit),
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

    /// None if the snapshot has no file there. One of more than `limit` bytes comes without them.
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

    pub(crate) async fn survey(&self, workspace: &Workspace) -> Result<Survey> {
        let survey = self.unannounced_survey(workspace).await?;
        self.saw(workspace, &survey).await.map(|()| survey)
    }

    /// A start can move with no file changing, and the changes are then others.
    pub(crate) async fn saw(&self, workspace: &Workspace, survey: &Survey) -> Result<()> {
        if self.note_survey(workspace, survey) {
            self.tally(workspace, survey.clone()).await?;
        }
        Ok(())
    }

    fn note_survey(&self, workspace: &Workspace, survey: &Survey) -> bool {
        let has_moved = self.signals.saw(workspace, survey);
        if has_moved {
            self.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        }
        has_moved
    }

    async fn unannounced_survey(&self, workspace: &Workspace) -> Result<Survey> {
        let (open, task) = (self.repository(&workspace.project).await?, workspace.clone());
        self.db(move |db| open.survey(db, &task)).await
    }
}
