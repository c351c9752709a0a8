//! Keeping a stacked task on its parent's files, until those have landed.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use git::{OnConflict, Parent, Worktree};
use model::{BaseChange, Error, Fact, Result, Workspace, WorkspaceId};

use super::Landings;

/// The task that another is stacked on.
pub(crate) struct StackParent {
    pub(crate) workspace: Workspace,
    /// None while its files cannot be followed: it has conflicts, or is put away with its work.
    pub(crate) files: Option<Parent>,
    /// Whether all of its work has landed.
    pub(crate) has_landed: bool,
}

impl StackParent {
    /// Whether it has work that must land before its child's.
    pub(crate) fn comes_first(&self) -> bool {
        self.files.as_ref().is_none_or(Parent::has_changes)
    }
}

impl Landings {
    pub(crate) async fn parent_of(&self, child: &Workspace) -> Result<Option<StackParent>> {
        let Some(id) = self.workspaces.stored(&child.id).await?.stacked_on else { return Ok(None) };
        let workspace = self.workspaces.get(&id).await?;
        let status = match workspace.is_present() {
            true => Some(self.workspaces.status(&workspace).await?),
            false => None,
        };
        let read = self.in_repository(&workspace, move |db, open, parent, _| {
            let counts = db.workspace(&parent.id)?.1;
            let (start, can_be_followed) = match &status {
                Some(status) => {
                    let conflicts = open.snapshots.conflicts(&open.checkout(parent)?, status)?;
                    (status.start.clone(), conflicts.is_empty())
                }
                None => (db.start(&parent.id)?, counts.files == 0),
            };
            let name = parent.name.clone();
            let files =
                start.filter(|_| can_be_followed).map(|start| Parent { name, start, status });
            let has_landed = counts.landed && files.as_ref().is_some_and(|it| !it.has_changes());
            Ok((files, has_landed))
        });
        let (files, has_landed) = read.await?;
        Ok(Some(StackParent { workspace, files, has_landed }))
    }

    /// Puts a stacked task on its parent's files. Once those have landed, it is a task like any other.
    pub(super) async fn follow_parent(
        &self,
        child: &Workspace,
        on_conflict: OnConflict,
    ) -> Result<BaseChange> {
        let Some(StackParent { workspace: parent, files: Some(files), has_landed }) =
            self.parent_of(child).await?
        else {
            return Ok(BaseChange::Empty);
        };
        self.in_repository(child, move |db, open, child, journal| {
            let own = open.worktree(db, child)?;
            let mut facts: Vec<_> = parent
                .base
                .clone()
                .filter(|it| Some(it) != own.base.as_ref())
                .map(Fact::Base)
                .into_iter()
                .collect();
            let worktree = Worktree { base: parent.base, ..own };
            let change = open.snapshots.follow_parent(&worktree, &files, on_conflict, journal)?;
            facts.extend(has_landed.then_some(Fact::StackedOn(parent.stacked_on)));
            if !change.went_through() || facts.is_empty() {
                return Ok(change);
            }
            journal.record(&facts, None)?;
            Ok(BaseChange::Applied { paths: Vec::new(), revert: None }.and(change))
        })
        .await
    }

    /// Before a landing: fails while the task's parent comes first, and else follows it.
    pub(super) async fn leave_stack(&self, child: &Workspace) -> Result<()> {
        let Some(parent) = self.parent_of(child).await? else { return Ok(()) };
        if parent.comes_first() {
            let name = &parent.workspace.name;
            return Err(Error::invalid(format!(
                "{} is stacked on {name}, which has not landed.",
                child.name
            ))
            .hint(format!(
                "Land {name} first, or take this task off the stack by giving it a base."
            )));
        }
        // The landing names any conflicts that this leaves.
        self.follow_parent(child, OnConflict::Leave).await?;
        self.hold_back(child, None);
        Ok(())
    }

    /// Catches up the idle tasks above this one, from the bottom.
    pub(crate) fn follow_children<'a>(
        self: &'a Arc<Self>,
        parent: &'a Workspace,
    ) -> BoxFuture<'a, ()> {
        async move {
            let all = self.workspaces.in_project(&parent.project).await.unwrap_or_default();
            for child in all.iter().filter(|it| it.stacked_on.as_ref() == Some(&parent.id)) {
                self.catch_up(&child.id).await;
                self.follow_children(child).await;
            }
        }
        .boxed()
    }

    /// Has a task's children follow it, if it `was_written` or its files were last seen to differ
    /// from their start.
    pub(super) async fn stir_stack(self: Arc<Self>, id: WorkspaceId, was_written: bool) {
        let parent = id.clone();
        let children = self.core.db(move |db| db.stacked_on(&parent)).await.unwrap_or_default();
        let seen = self.workspaces.last_seen(&id);
        for child in children {
            let is_current = seen.as_ref().zip(self.workspaces.last_seen(&child)).is_some_and(
                |(parent, child)| parent.landable == child.base && parent.landable != parent.base,
            );
            if was_written || !is_current {
                self.catch_up_later(child);
            }
        }
    }
}
