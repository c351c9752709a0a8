//! What is on record of each workspace's task: its base, its branch and its start.

use git::{Checkout, Worktree, WorktreeStatus};
use model::{Fact, LandingState, ProjectId, Result, Workspace, WorkspaceId, WorkspaceKind};

use super::{OpenProject, Workspaces};

/// These methods block.
impl OpenProject {
    /// The workspace's worktree, as it is on record now. One that has no start yet is given one.
    pub(crate) fn worktree(&self, db: &store::Database, workspace: &Workspace) -> Result<Worktree> {
        self.checkout(workspace)?;
        let mut worktree = self.recorded(db, workspace)?;
        if worktree.start.is_none()
            && workspace.kind != WorkspaceKind::Default
            && worktree.checkout.commit("HEAD")?.is_some()
        {
            let landings = db.landings(&workspace.id)?;
            let commits = |state| -> Vec<_> {
                let ranges =
                    landings.iter().rev().filter(|it| it.state == state).flat_map(|it| &it.landed);
                ranges.map(|range| range.commit.clone()).collect()
            };
            let (landed, undone) = (commits(LandingState::Landed), commits(LandingState::Undone));
            let first = self.snapshots.first_start(&worktree, &landed, &undone)?;
            db.swap_start(&workspace.id, None, &first)?;
            worktree.start = db.start(&workspace.id)?;
        }
        Ok(worktree)
    }

    /// As `worktree`, but its folder may be gone.
    pub(crate) fn recorded(&self, db: &store::Database, workspace: &Workspace) -> Result<Worktree> {
        let now = db.workspace(&workspace.id)?.0;
        Ok(Worktree {
            checkout: Checkout::unchecked(&self.git, &workspace.path, &workspace.git_dir),
            own_branch: now.own_branch().map(str::to_owned),
            base: now.base.filter(|_| now.kind != WorkspaceKind::Default),
            start: db.start(&workspace.id)?,
        })
    }

    /// Gives a task back its latest landings, if the person has taken them off the base by hand.
    /// True if there were any.
    pub(crate) fn reclaim_landings(
        &self,
        db: &store::Database,
        workspace: &Workspace,
    ) -> Result<bool> {
        let mut has_any = false;
        for record in
            db.landings(&workspace.id)?.into_iter().filter(|it| it.state == LandingState::Landed)
        {
            let worktree = self.worktree(db, workspace)?;
            let Some(landed) = record.landed.filter(|it| it.base == worktree.base) else { break };
            let tip = landed.base.as_ref().map(|it| self.snapshots.repository().branch_tip(it));
            let Some(tip) = tip.transpose()?.flatten() else { break };
            let Some(start) = self.snapshots.start_if_dropped(&worktree, &landed, &tip)? else {
                break;
            };
            let facts = [Fact::Start(start), Fact::LandingUndone(record.id)];
            if !db.note_if_idle(&workspace.id, worktree.start.as_ref(), &facts)? {
                break;
            }
            has_any = true;
        }
        Ok(has_any)
    }

    pub(crate) fn status(
        &self,
        db: &store::Database,
        workspace: &Workspace,
    ) -> Result<WorktreeStatus> {
        self.reclaim_landings(db, workspace)?;
        loop {
            let worktree = self.worktree(db, workspace)?;
            let status = self.snapshots.status(&worktree)?;
            if record_start(db, &workspace.id, &worktree, &status)? {
                return Ok(status);
            }
        }
    }
}

/// Stores the start that a status found. False if the start was changed while the status was taken, which then says nothing true.
pub(crate) fn record_start(
    db: &store::Database,
    id: &WorkspaceId,
    worktree: &Worktree,
    status: &WorktreeStatus,
) -> Result<bool> {
    let seen = worktree.start.as_ref();
    let swapped = status.start_to_record.as_ref().map(|new| db.swap_start(id, seen, new));
    Ok(swapped.transpose()? == Some(true) || db.start(id)?.as_ref() == seen)
}

impl Workspaces {
    /// Gives each task back the landings that its base has lost.
    pub(crate) async fn reclaim_landings(&self, project: &ProjectId) -> Result<()> {
        let (open, project) = (self.repository(project).await?, project.clone());
        let reclaim = move |db: &store::Database| {
            let mut tasks = db.workspaces(&project)?;
            tasks.retain(|it| it.is_present() && open.reclaim_landings(db, it) == Ok(true));
            Ok(tasks)
        };
        for task in self.core.db(reclaim).await? {
            self.changes(&task).await?;
        }
        Ok(())
    }

    /// Notices bases and tasks' own branches that were renamed by hand.
    pub(crate) async fn follow_renames(&self, project: &ProjectId) -> Result<()> {
        let (open, project) = (self.repository(project).await?, project.clone());
        let follow = move |db: &store::Database| {
            let repository = open.snapshots.repository();
            let (branches, mut changed) = (repository.local_branches()?, Vec::new());
            let is_gone = |name: &&String| !branches.contains(*name);
            for workspace in db.workspaces(&project)? {
                if let Some(old) = workspace.base.as_ref().filter(is_gone)
                    && let Some(new) = repository.base_branch(old)?.filter(|new| new != old)
                {
                    db.note(&workspace.id, &Fact::Base(new))?;
                    changed.push(workspace.id.clone());
                }
                if let Some(old) = workspace.branch.as_ref().filter(is_gone)
                    && workspace.kind == WorkspaceKind::Managed
                    && let Ok(Some(new)) = open.checkout(&workspace).and_then(|it| it.branch())
                    && new != *old
                {
                    db.follow_branch(
                        &workspace.id,
                        &new,
                        repository.renamed(old)?.as_ref() == Some(&new),
                    )?;
                    changed.push(workspace.id);
                }
            }
            Ok(changed)
        };
        for id in self.core.db(follow).await? {
            self.notify_changed(&id).await;
        }
        Ok(())
    }
}
