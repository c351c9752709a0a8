//! Sync and Push: the project folder's branch and its upstream, brought together.

use git::{OnConflict, Upstream};
use model::{Error, Project, ProjectId, Result, Workspace};
use process::Environment;
use protocol::{SyncBranch, SyncObstacle, Synced};

use super::Remotes;
use crate::core::blocking;
use crate::landing::HostGate;
use crate::workspace::NewWorkspace;

impl Remotes {
    /// Fetches, brings the upstream's commits into the folder's branch, and may then publish that.
    pub(crate) async fn sync(
        &self,
        project: &ProjectId,
        asked: SyncBranch,
        environment: Environment,
    ) -> Result<Synced> {
        let (branch, upstream) = self.folders_upstream(project).await?;
        self.fetch_all(project).await?;
        let is_behind = self.look(project).await?.is_some_and(|status| status.behind > 0);
        let mut obstacle = None;
        if is_behind {
            let (names, may_merge) =
                ((branch.clone(), upstream.clone()), asked.merge == Some(true));
            obstacle = self.pull(project, names, may_merge, environment).await?;
        }
        if obstacle.is_none() && asked.push == Some(true) {
            let (open, _pushing) =
                (self.workspaces.repository(project).await?, self.core.lifetime.defer_quit());
            blocking(move || open.snapshots.repository().push_branch(&branch, &upstream)).await?;
        }
        Ok(Synced { status: self.look(project).await?.ok_or_else(on_no_branch)?, obstacle })
    }

    async fn pull(
        &self,
        project: &ProjectId,
        (branch, upstream): (String, Upstream),
        may_merge: bool,
        environment: Environment,
    ) -> Result<Option<SyncObstacle>> {
        let (folder, open) =
            (self.workspaces.folder_of(project).await?, self.workspaces.repository(project).await?);
        // A task's unfinished landing may hold the branch's locks.
        self.workspaces.settle_all().await?;
        let _writing =
            (self.workspaces.settled_lease(&folder).await?, self.core.lifetime.defer_quit());
        let _no_landing = open.landing.lock().await;
        let gate = match may_merge {
            true => HostGate::for_landing(&self.landings, &folder, "", environment).await?,
            false => HostGate::for_push(&self.landings, &folder, "", environment),
        };
        let repository = open.clone();
        let synced =
            blocking(move || repository.snapshots.sync(&branch, &upstream, may_merge, &gate)).await;
        self.landings.set_step(&folder, None);
        self.workspaces.files_written(&folder).await;
        Ok(match synced? {
            git::Synced::Done => None,
            git::Synced::Diverged => Some(SyncObstacle::Diverged),
            git::Synced::Conflicts(paths) => Some(SyncObstacle::Conflicts { paths }),
            git::Synced::Refused(model::Landing::LocalEdits { .. })
                if self.landings.tryout(project).await?.is_some() =>
            {
                return Err(Error::invalid(
                    "The project folder holds a task's files, and some files there are in the way.",
                )
                .hint("Take the task's files out, then sync again."));
            }
            git::Synced::Refused(why) => Some(SyncObstacle::Refused { why }),
        })
    }

    /// Makes a task in which the upstream is merged into the folder's branch, with its conflicts.
    pub(crate) async fn merge_in_task(&self, project: &Project) -> Result<Workspace> {
        let (branch, upstream) = self.folders_upstream(&project.id).await?;
        let status = self.look(&project.id).await?;
        if !status.is_some_and(|it| it.ahead > 0 && it.behind > 0) {
            return Err(Error::invalid(format!("{branch} and {upstream} need no merge."))
                .hint("Sync instead."));
        }
        let new = NewWorkspace {
            name: format!("Merge {upstream}"),
            base: Some(branch),
            ..Default::default()
        };
        let task = self.workspaces.create(project, new).await?;
        let merge = self.landings.in_repository(&task, move |db, open, task, journal| {
            let theirs = open.snapshots.repository().fetched_tip(&upstream)?;
            let theirs = theirs.ok_or_else(|| Error::not_found(format!("{upstream} is gone.")))?;
            let (worktree, name) = (open.worktree(db, task)?, upstream.to_string());
            open.snapshots.bring_in(&worktree, (&theirs, &name), OnConflict::Leave, journal)
        });
        self.landings.as_writer(&task, merge).await.map(|_| task.clone())
    }

    async fn folders_upstream(&self, project: &ProjectId) -> Result<(String, Upstream)> {
        let open = self.workspaces.repository(project).await?;
        blocking(move || {
            let repository = open.snapshots.repository();
            let branch = repository.folder.branch()?.ok_or_else(on_no_branch)?;
            repository.upstream(&branch).map(|upstream| (branch, upstream))
        })
        .await
    }
}

fn on_no_branch() -> Error {
    Error::invalid("The project folder is on no branch.").hint("Switch it to the one to sync.")
}
