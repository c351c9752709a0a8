//! A task that starts from another's files, and follows them.
//!
//! Its start is a commit of its parent's files, marked as landed: that work is the parent's to land,
//! so no landing or push of the child takes it along.

use model::{BaseChange, CommitId, Error, MarkKind, Result, SnapshotId, Start};

use crate::carried::NewBase;
use crate::target::Target;
use crate::update::Rebased;
use crate::{Journal, OnConflict, SnapshotStore, Worktree, WorktreeStatus};

/// The task that another is stacked on.
pub struct Parent {
    pub name: String,
    pub start: Start,
    /// Its worktree as it is now. None once it is archived, with all of its work landed.
    pub status: Option<WorktreeStatus>,
}

impl Parent {
    pub fn files(&self) -> &SnapshotId {
        self.status.as_ref().map_or(&self.start.tree, |status| &status.landable)
    }

    /// Whether it has changes that have not landed.
    pub fn has_changes(&self) -> bool {
        *self.files() != self.start.tree
    }
}

impl SnapshotStore {
    /// Puts a stacked task's change on its parent's files as they are now.
    pub fn follow_parent(
        &self,
        worktree: &Worktree,
        parent: &Parent,
        on_conflict: OnConflict,
        journal: &dyn Journal,
    ) -> Result<BaseChange> {
        let status = self.status(worktree)?;
        if let Some(unresolved) = self.unresolved(worktree, &status)? {
            return Ok(unresolved);
        }
        let start = status.place()?.1;
        let has_its_past = parent.has_changes() || start.commit == parent.start.commit;
        if start.tree == *parent.files() && has_its_past || status.is_elsewhere(worktree) {
            return Ok(BaseChange::Empty);
        }
        let tip = match parent.status.as_ref().filter(|_| parent.has_changes()) {
            Some(status) => self.writers_start(status)?,
            None => parent.start.commit.clone(),
        };
        let target =
            Target::for_work(&self.repository, &worktree.checkout, worktree.base.as_deref())?;
        let rebased = self.on_parent(worktree, &status, target, parent, tip)?;
        if on_conflict == OnConflict::Skip && !rebased.merged.stages.is_empty() {
            return Ok(BaseChange::Conflicts { paths: rebased.merged.conflicts() });
        }
        self.merge_in(&rebased, None, journal)
    }

    /// A stacked task's change, on what its parent has pushed. That must be the files that the
    /// change was reviewed against.
    pub(crate) fn on_pushed_parent<'a>(
        &self,
        worktree: &'a Worktree,
        status: &'a WorktreeStatus,
        target: Target,
        parent: &Parent,
    ) -> Result<Rebased<'a>> {
        let pushed = parent.start.pushed.last();
        match pushed.filter(|it| self.tree_of(Some(it)).is_ok_and(|tree| tree == status.base)) {
            Some(tip) => self.on_parent(worktree, status, target, parent, tip.clone()),
            None => {
                let name = &parent.name;
                Err(Error::invalid(format!(
                    "This task is stacked on {name}, which has work that is not pushed."
                ))
                .hint(format!("Push {name} first.")))
            }
        }
    }

    fn on_parent<'a>(
        &self,
        worktree: &'a Worktree,
        status: &'a WorktreeStatus,
        target: Target,
        parent: &Parent,
        tip: CommitId,
    ) -> Result<Rebased<'a>> {
        let mut start = status.place()?.1.clone();
        let tree = match tip == parent.start.commit {
            true => parent.start.tree.clone(),
            false => self.tree_of(Some(&tip))?,
        };
        let leaves_commits =
            !self.between(start.marked(), [&tip])?.is_empty() || start.commit != tip;
        for mark in &parent.start.marks {
            if !start.marks.contains(mark) {
                start.marks.push(mark.clone());
            }
        }
        let merged = self.merge_onto(&start.tree, &status.landable, &tree)?;
        let (carried, joins, dropped) = Default::default();
        let new_base = NewBase { tree, carried, joins, dropped, leaves_commits, start };
        let target = target.at(tip, MarkKind::Landed, &parent.start.marks);
        Ok(Rebased { worktree, status, target, new_base, merged })
    }
}
