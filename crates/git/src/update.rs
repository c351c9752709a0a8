//! Bringing the base into a workspace, where conflicts stay.

use model::{
    Authored, BaseChange, BranchMove, CommitId, Error, ErrorCode, Fact, MarkKind, RelPath, Result,
    SnapshotId, Start, StepKind, UnfinishedMerge, WorktreeMove,
};

use crate::carried::NewBase;
use crate::merge::Merged;
use crate::moves::Moved;
use crate::target::Target;
use crate::{Journal, SnapshotStore, Worktree, WorktreeStatus, delta};

/// A task's files, merged in memory with a target.
pub(crate) struct Rebased<'a> {
    pub(crate) worktree: &'a Worktree,
    pub(crate) status: &'a WorktreeStatus,
    pub(crate) target: Target,
    pub(crate) new_base: NewBase,
    pub(crate) merged: Merged,
}

impl Rebased<'_> {
    /// The trees between which lies what the task itself does to the target.
    pub(crate) fn judged(&self) -> [&SnapshotId; 2] {
        match self.merged.stages.is_empty() && self.new_base.start.tree == self.status.base {
            true => [&self.new_base.tree, &self.merged.tree],
            false => [&self.status.base, &self.status.landable],
        }
    }

    /// Whether the workspace holds all of the target, and nothing that it dropped.
    pub(crate) fn is_current(&self, store: &SnapshotStore) -> Result<bool> {
        Ok(self.status.base == self.new_base.tree
            && store.holds(self.status.heads(), &self.target.tip)?)
    }
}

impl SnapshotStore {
    /// Merges the base into a worktree. Uncommitted work is first committed under `title`.
    pub fn update(
        &self,
        worktree: &Worktree,
        title: &str,
        journal: &dyn Journal,
    ) -> Result<BaseChange> {
        let target =
            Target::for_work(&self.repository, &worktree.checkout, worktree.base.as_deref())?;
        let status = self.status(worktree)?;
        if let Some(unresolved) = self.unresolved(worktree, &status)? {
            return Ok(unresolved);
        }
        self.merge_in(&self.rebased(worktree, &status, target)?, Some(title), journal)
    }

    /// The conflicts that an earlier merge has left, which stand in the way of another.
    pub(crate) fn unresolved(
        &self,
        worktree: &Worktree,
        status: &WorktreeStatus,
    ) -> Result<Option<BaseChange>> {
        let conflicts = self.conflicts(&worktree.checkout, status)?;
        let paths: Vec<_> = conflicts.into_iter().map(|it| it.path).collect();
        Ok((!paths.is_empty()).then_some(BaseChange::Conflicts { paths }))
    }

    /// Takes back an unfinished merge. Edits to files that it did not touch stay.
    pub fn abort_merge(&self, worktree: &Worktree, journal: &dyn Journal) -> Result<BaseChange> {
        let (checkout, status) = (&worktree.checkout, self.status(worktree)?);
        let ((head, start), now) = (status.place()?, &status.snapshot.id);
        if status.merging.is_empty() {
            return Ok(BaseChange::Empty);
        }
        let staged = ["diff-index", "--cached", "--name-only", "--no-renames", "-z", "HEAD", "--"];
        let staged = checkout.call(&staged).run("list the merged files")?;
        let merged: Vec<_> =
            staged.fields().filter_map(|it| RelPath::from_bytes(it).ok()).collect();
        let files = [now.clone(), self.with_paths_from(now, &self.tree_of(Some(head))?, &merged)?];
        // A merge by hand has not moved the recorded start.
        let recorded = worktree.start.as_ref().unwrap_or(start);
        let start = recorded.before_merge.as_deref().unwrap_or(recorded).clone();
        let change = BranchMove {
            branch: status.branch.clone(),
            from: Some(head.clone()),
            to: head.clone(),
        };
        let intent = WorktreeMove { change, files: files.clone(), merge: None, start, base: None };
        match self.run_worktree_move(checkout, &intent, "abort a merge", journal)? {
            Moved::Done => {}
            Moved::InTheWay(paths) => return Ok(BaseChange::LocalEdits { paths }),
            Moved::Overtaken => return Err(overtaken(&status)),
        }
        self.keep_change(&files)?;
        let paths = self.paths_between(&files[0], &files[1])?;
        let change = Authored::between(files, paths.len());
        journal
            .record(&[Fact::NewStep { kind: StepKind::AbortMerge, change, undone: false }], None)?;
        Ok(BaseChange::Applied { paths, revert: None })
    }

    /// Brings a worktree up to a base that has just moved for it, if nothing stands in the way.
    /// Its changes are right without that. Work done during a landing stays uncommitted.
    pub(crate) fn follow_base(
        &self,
        worktree: &Worktree,
        after_landing: bool,
        journal: &dyn Journal,
    ) -> Result<()> {
        let (checkout, base) = (&worktree.checkout, worktree.base.as_deref());
        let title = (!after_landing).then_some(TAKEN_OFF);
        if let Ok(target) = Target::for_work(&self.repository, checkout, base) {
            self.follow_target(worktree, target, title, journal)?;
        }
        journal.record(&[], None)
    }

    /// Merges a target into a worktree, unless that would conflict.
    pub(crate) fn follow_target(
        &self,
        worktree: &Worktree,
        target: Target,
        title: Option<&str>,
        journal: &dyn Journal,
    ) -> Result<()> {
        let status = self.status(worktree)?;
        let rebased = self.rebased(worktree, &status, target)?;
        if !status.is_elsewhere(worktree)
            && rebased.merged.stages.is_empty()
            && self.conflicts(&worktree.checkout, &status)?.is_empty()
        {
            self.merge_in(&rebased, title, journal)?;
        }
        Ok(())
    }

    pub(crate) fn rebased<'a>(
        &self,
        worktree: &'a Worktree,
        status: &'a WorktreeStatus,
        target: Target,
    ) -> Result<Rebased<'a>> {
        let (_, start) = status.place()?;
        let is_own = worktree.base.is_some() && worktree.base == target.base.branch;
        let own = if is_own {
            target.base.clone()
        } else {
            self.repository.base(worktree.base.as_deref())?
        };
        let mut new_base = self.new_base(start, &target.tip, &own)?;
        if own.branch != target.base.branch {
            new_base.start = self.retargeted(&new_base.start, &own)?;
        }
        let merged = self.merge_onto(&new_base.start.tree, &status.landable, &new_base.tree)?;
        Ok(Rebased { worktree, status, target, new_base, merged })
    }

    /// Makes the merge in the worktree. Without a `title`, uncommitted work stays so if it can.
    pub(crate) fn merge_in(
        &self,
        rebased: &Rebased,
        title: Option<&str>,
        journal: &dyn Journal,
    ) -> Result<BaseChange> {
        if rebased.is_current(self)? {
            return Ok(BaseChange::Empty);
        }
        let Rebased { worktree, status, target, merged, .. } = rebased;
        worktree.checkout.identity()?;
        let (to, merge, start) = match merged.stages.is_empty() {
            true => self.clean_merge(rebased, title)?,
            false => self.unfinished_merge(rebased, title)?,
        };
        let base = target.base.branch.clone();
        let intent = self.worktree_move(status, base, (to, &merged.tree), start, merge)?;
        self.run_merge(worktree, status, &intent, target.name(), merged, journal)
    }

    /// Carries out the move that merges `name` into a worktree.
    pub(crate) fn run_merge(
        &self,
        worktree: &Worktree,
        status: &WorktreeStatus,
        intent: &WorktreeMove,
        name: &str,
        merged: &Merged,
        journal: &dyn Journal,
    ) -> Result<BaseChange> {
        let [before, after] = &intent.files;
        let reason = format!("merge {name}");
        Ok(match self.run_worktree_move(&worktree.checkout, intent, &reason, journal)? {
            Moved::Done if intent.merge.is_some() => {
                BaseChange::Conflicts { paths: merged.conflicts() }
            }
            Moved::Done => {
                BaseChange::Applied { paths: self.paths_between(before, after)?, revert: None }
            }
            Moved::InTheWay(paths) => BaseChange::LocalEdits { paths },
            Moved::Overtaken => return Err(overtaken(status)),
        })
    }

    /// The move that puts the branch at `to`, and gives the files all of `tree` but its notes.
    pub(crate) fn worktree_move(
        &self,
        status: &WorktreeStatus,
        base: Option<String>,
        (to, tree): (CommitId, &SnapshotId),
        start: Start,
        merge: Option<UnfinishedMerge>,
    ) -> Result<WorktreeMove> {
        let now = &status.snapshot.id;
        let notes = delta::paths(self.deltas(&status.landable, now)?);
        Ok(WorktreeMove {
            change: BranchMove { branch: status.branch.clone(), from: status.head.clone(), to },
            files: [now.clone(), self.with_paths_from(tree, now, &notes)?],
            merge,
            start,
            base,
        })
    }

    fn clean_merge(
        &self,
        rebased: &Rebased,
        title: Option<&str>,
    ) -> Result<(CommitId, Option<UnfinishedMerge>, Start)> {
        let Rebased { worktree, status, target, new_base, merged } = rebased;
        let (tip, message) = (&target.tip, format!("Merge {}", target.name()));
        let own = self.own_commits(status, &new_base.start, Some(tip))?;
        let start = self.moved_start(
            &new_base.start,
            tip.clone(),
            new_base.tree.clone(),
            target.mark_kind(),
        )?;
        if status.is_on_own_branch(worktree)
            && new_base.carried.is_empty()
            && own.iter().all(|commit| commit.is_provisional)
        {
            // Nothing of its history is worth keeping, and some may have been dropped.
            let to = match title.filter(|_| merged.tree != new_base.tree) {
                Some(title) => self.provisional(&merged.tree, &[tip], title)?,
                None => tip.clone(),
            };
            return Ok((to, None, target.fresh_start(&start, new_base.tree.clone())));
        }
        let (work, tree) = match title {
            None if own.is_empty() => (status.place()?.0.clone(), &new_base.tree),
            _ => (self.checkpoint(status, title.unwrap_or(UNNAMED))?, &merged.tree),
        };
        let to = match self.holds([tip], &work)? && *tree == self.tree_of(Some(tip))? {
            true => tip.clone(),
            false if start.returned.is_empty() => {
                self.provisional(tree, &[&work, tip], &message)?
            }
            false => self.merge_then_restore([&work, tip], tree, &message)?,
        };
        Ok((to, None, start))
    }

    /// git's own merge, and on it a commit for what `tree` has besides: work that the base has
    /// reverted. Inside the merge, a rebase by hand would drop that.
    fn merge_then_restore(
        &self,
        sides: [&CommitId; 2],
        tree: &SnapshotId,
        message: &str,
    ) -> Result<CommitId> {
        let plain = self.settled_from(&self.merge_commits(sides, "false")?, tree)?;
        let merge = self.provisional(&plain, &sides, message)?;
        match plain == *tree {
            true => Ok(merge),
            false => self.provisional(tree, &[&merge], TAKEN_OFF),
        }
    }

    fn unfinished_merge(
        &self,
        rebased: &Rebased,
        title: Option<&str>,
    ) -> Result<(CommitId, Option<UnfinishedMerge>, Start)> {
        let Rebased { status, target, new_base, merged, .. } = rebased;
        let work = self.checkpoint(status, title.unwrap_or(UNNAMED))?;
        let (mut head, mut kind) = (target.tip.clone(), target.mark_kind());
        // Only a new commit can show whether a merge with an ancestor was made or aborted.
        if self.holds([&work], &head)? {
            (head, kind) =
                (self.provisional(&new_base.tree, &[&head], target.name())?, MarkKind::Landed);
        }
        for tree in [&merged.tree, &new_base.start.tree, &new_base.tree] {
            self.hand_over(tree, &self.tree_of(Some(&work))?)?;
        }
        let mut start =
            self.moved_start(&new_base.start, head.clone(), new_base.tree.clone(), kind)?;
        start.before_merge = Some(Box::new(Start { before_merge: None, ..new_base.start.clone() }));
        let merge = UnfinishedMerge {
            head,
            message: format!("Merge {}", target.name()),
            tree: merged.tree.clone(),
            stages: merged.stages.clone(),
        };
        Ok((work, Some(merge), start))
    }

    /// The start for a worktree that is to land on another branch from now on, and that branch.
    pub fn retarget(&self, worktree: &Worktree, name: &str) -> Result<(Start, String)> {
        let target = Target::for_work(&self.repository, &worktree.checkout, Some(name))?;
        let status = self.status(worktree)?;
        let (start, own) = (status.place()?.1, self.repository.base(worktree.base.as_deref())?);
        let is_same = own.branch == target.base.branch;
        let start = if is_same { start.clone() } else { self.retargeted(start, &own)? };
        Ok((start, target.name().to_owned()))
    }
}

const TAKEN_OFF: &str = "Work that was taken off the base";
pub(crate) const UNNAMED: &str = "Work in progress";

pub(crate) fn overtaken(status: &WorktreeStatus) -> Error {
    let branch = status.branch.as_deref().unwrap_or("The workspace's HEAD");
    Error::new(ErrorCode::Busy, format!("{branch} moved just now."))
        .hint("Nothing was changed. Try again.")
}
