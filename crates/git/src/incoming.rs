//! Bringing in the commits that others have pushed to a task's branch.

use bstr::ByteSlice;
use model::{BaseChange, CommitId, MarkKind, Result, SnapshotId, Start, Trailers, UnfinishedMerge};

use crate::commits::run_commit;
use crate::merge::Merged;
use crate::target::Target;
use crate::update::UNNAMED;
use crate::{Journal, SnapshotStore, Upstream, Worktree, WorktreeStatus};

/// What a merge into a worktree does if it conflicts.
#[derive(Clone, Copy, PartialEq)]
pub enum OnConflict {
    /// Leaves the conflicts there to be resolved, since the person asked for it.
    Leave,
    /// Changes nothing.
    Skip,
}

impl SnapshotStore {
    /// A task's branch on the remote that it is pushed to. None if it is on no branch, or has no remote.
    pub fn remote_branch(&self, worktree: &Worktree) -> Result<Option<Upstream>> {
        let Some(branch) = worktree.checkout.branch()? else { return Ok(None) };
        let remote =
            self.repository.push_remote(&branch, worktree.base.as_deref().unwrap_or(&branch));
        Ok(remote.ok().map(|remote| Upstream { remote, branch }))
    }

    /// Whether `theirs`, a remote branch with the name of the task's own, has nothing to do with it.
    pub fn is_namesake(&self, worktree: &Worktree, theirs: &CommitId) -> Result<bool> {
        let (Some(start), Some(head)) = (&worktree.start, worktree.checkout.commit("HEAD")?) else {
            return Ok(false);
        };
        if !start.pushed.is_empty() || worktree.checkout.branch()? != worktree.own_branch {
            return Ok(false);
        }
        let base = self.repository.base(worktree.base.as_deref())?;
        let known = start.marked().chain(&base.tip).chain(base.upstream_tips());
        match self.common_ancestor(theirs, &[head])? {
            // The person may have pushed it by hand, and then they share a commit of the task's.
            Some(shared) => self.holds(known, &shared),
            None => Ok(true),
        }
    }

    /// Gives a task's own branch a name that is free, here and on every remote.
    pub fn rename_branch(&self, worktree: &Worktree, branch: &str) -> Result<()> {
        let free = self.repository.free_branch_names(branch)?.next();
        let free = free.ok_or_else(|| crate::worktree::no_free_name(branch))?;
        let rename = worktree.checkout.call(&["branch", "--move", "--", branch, &free]);
        rename.run("rename the workspace's branch").map(drop)
    }

    /// Whether `theirs`, the tip of the task's branch on the remote, has commits that it lacks.
    pub fn is_incoming(&self, worktree: &Worktree, theirs: &CommitId) -> Result<bool> {
        if self.is_rewound(worktree, theirs)? {
            return Ok(true);
        }
        let pushed = worktree.start.iter().flat_map(|start| &start.pushed);
        let heads: Vec<_> = worktree
            .checkout
            .commit("HEAD")?
            .into_iter()
            .chain(worktree.checkout.merging())
            .collect();
        Ok(!self.holds(pushed.chain(&heads), theirs)?
            && !self.is_namesake(worktree, theirs)?
            && !worktree
                .start
                .as_ref()
                .map_or(Ok(false), |it| self.is_own(worktree, it, theirs))?)
    }

    /// Whether others have taken their own commits off the branch again, which leaves it at `theirs`.
    /// The task may have `theirs`, and yet must not push those back.
    fn is_rewound(&self, worktree: &Worktree, theirs: &CommitId) -> Result<bool> {
        let Some((start, last)) =
            worktree.start.as_ref().and_then(|it| Some((it, it.pushed.last()?)))
        else {
            return Ok(false);
        };
        let gone = self.read_commits(&self.between([last], start.marked().chain([theirs]))?)?;
        if gone.is_empty() {
            return Ok(false);
        }
        let (_, email) = worktree.checkout.identity()?;
        let mut by_others = gone.iter().map(|it| !it.is_by(&email));
        // With commits of the person's own, it is a push that has not arrived.
        Ok(match self.holds([last], theirs)? {
            true => by_others.all(|it| it),
            false => !start.pushed.contains(theirs) && by_others.any(|it| it),
        })
    }

    /// Merges `theirs`, which is called `name`, into a worktree. Uncommitted work stays so if it can.
    pub fn bring_in(
        &self,
        worktree: &Worktree,
        (theirs, name): (&CommitId, &str),
        on_conflict: OnConflict,
        journal: &dyn Journal,
    ) -> Result<BaseChange> {
        let status = self.status(worktree)?;
        if let Some(unresolved) = self.unresolved(worktree, &status)? {
            return Ok(unresolved);
        }
        crate::target::require_no_rebase(&worktree.checkout, "This workspace")?;
        worktree.checkout.identity()?;
        let (head, start) = status.place()?;
        let merged = self.merged_with(&status, theirs)?;
        let message = format!("Merge {name}");
        let mut start = Start { before_merge: None, ..start.clone() };

        let (to, merge) = if merged.stages.is_empty() {
            // If they rewrote the branch, what it had before is theirs to replace.
            let last = start.pushed.last().cloned();
            let has_nothing_else =
                status.merging.is_empty() && self.holds(last.iter().chain([theirs]), head)?;
            let replaced = last.filter(|last| self.holds([theirs], last) == Ok(false));
            start.note_pushed(theirs);
            if has_nothing_else {
                start = self.start_under(worktree, start, theirs)?;
                (theirs.clone(), None)
            } else if let Some(last) = replaced {
                let to = self.replay_on(&status, [&last, theirs], &merged.tree, &message)?;
                start = self.start_under(worktree, start, &to)?;
                (to, None)
            } else {
                let work = self.checkpoint(&status, UNNAMED)?;
                (self.provisional(&merged.tree, &[&work, theirs], &message)?, None)
            }
        } else if on_conflict == OnConflict::Skip {
            return Ok(BaseChange::Conflicts { paths: merged.conflicts() });
        } else {
            let work = self.checkpoint(&status, UNNAMED)?;
            self.hand_over(&merged.tree, &self.tree_of(Some(&work))?)?;
            // Only a new commit can show whether a merge with an ancestor was made or aborted.
            let head = match self.holds([&work], theirs)? {
                true => self.provisional(&self.tree_of(Some(theirs))?, &[theirs], name)?,
                false => theirs.clone(),
            };
            let (tree, stages) = (merged.tree.clone(), merged.stages.clone());
            (work, Some(UnfinishedMerge { head, message, tree, stages }))
        };
        let intent = self.worktree_move(&status, None, (to, &merged.tree), start, merge)?;
        self.run_merge(worktree, &status, &intent, name, &merged, journal)
    }

    /// The commits that the task has made since the branch was at `last`, made again on `theirs`,
    /// which replaced that. A merge would push back what was taken off. A push signs them.
    fn replay_on(
        &self,
        status: &WorktreeStatus,
        [last, theirs]: [&CommitId; 2],
        whole: &SnapshotId,
        merge_message: &str,
    ) -> Result<CommitId> {
        let (start, mut parent) = (status.place()?.1, theirs.clone());
        if !self.holds([theirs], &start.commit)? && !self.holds([last], &start.commit)? {
            let _growing = self.growing.read_recursive();
            let sides = [theirs, &start.commit];
            let tree = self.settled_from(&self.merge_commits(sides, "conflict")?, whole)?;
            parent = self.provisional(&tree, &sides, merge_message)?;
        }
        let own = self.between(status.heads(), start.marked().chain([last, theirs]))?;
        for old in self.read_commits(&own)? {
            if let Some(tree) = self.pick(&old, &[], &self.tree_of(Some(&parent))?, whole)? {
                // A trailer confirms the tree of its own commit.
                let message = format!("{}\n", Trailers::strip(&old.message.to_str_lossy()));
                let call = self.commit_call(&tree, &[&parent])?;
                parent = run_commit(call, message.as_bytes(), Some(&old.author))?;
            }
        }
        Ok(parent)
    }

    /// Whether a merge with `theirs`, which replaced `last`, has been made by resolving its conflicts.
    fn has_resolved(&self, heads: &[CommitId], [last, theirs]: [&CommitId; 2]) -> Result<bool> {
        if !self.holds([last], theirs)? {
            return self.holds(heads, theirs);
        }
        let since = self.read_commits(&self.between(heads, [last])?)?;
        Ok(since.iter().any(|it| it.is_provisional && it.parents == [theirs.clone()]))
    }

    /// The worktree's files, with what `theirs` has changed since the branch was last in step.
    fn merged_with(&self, status: &WorktreeStatus, theirs: &CommitId) -> Result<Merged> {
        let _growing = self.growing.read_recursive();
        let heads: Vec<_> = status.heads().cloned().collect();
        let shared = self.common_ancestor(theirs, &heads)?;
        // Once either side has been rewritten, history no longer says where they parted.
        if let Some(last) = status.place()?.1.pushed.last().filter(|it| self.has_commit(it))
            && !(self.holds([theirs], last)? && self.holds(&heads, last)?)
            && (heads == [last.clone()] || shared.map_or(Ok(true), |it| self.holds([last], &it))?)
            && !self.has_resolved(&heads, [last, theirs])?
        {
            let [before, after] = [last, theirs].map(|commit| self.tree_of(Some(commit)));
            return self.merge_onto(&before?, &status.landable, &after?);
        }
        let ours = self.scratch_commit(&status.landable, &heads.iter().collect::<Vec<_>>())?;
        self.merge_commits([&ours, theirs], "conflict")
    }

    /// The start of a task whose branch is to be at `theirs`, which may stand on another commit of
    /// the base.
    fn start_under(&self, worktree: &Worktree, start: Start, theirs: &CommitId) -> Result<Start> {
        let Ok(Target { base, .. }) = Target::find(&self.repository, worktree.base.as_deref())
        else {
            return Ok(start);
        };
        let tips: Vec<_> = base.tip.iter().chain(base.upstream_tips()).cloned().collect();
        let Some(fork) = self.common_ancestor(theirs, &tips)? else { return Ok(start) };
        if self.holds([theirs], &start.commit)? && self.holds(start.marked(), &fork)? {
            return Ok(start);
        }
        let tree = self.tree_of(Some(&fork))?;
        self.keep(&start.tree, &tree)?;
        let kind = self.kind_in(&base, &fork)?;
        Ok(start.afresh(fork, tree, kind))
    }

    /// How a commit stands to a base, as a mark would say.
    pub(crate) fn kind_in(&self, base: &crate::base::Base, commit: &CommitId) -> Result<MarkKind> {
        Ok(if self.holds(&base.tip, commit)? {
            MarkKind::Base
        } else if self.holds(base.upstream_tips(), commit)? {
            MarkKind::Upstream
        } else {
            MarkKind::Other
        })
    }
}
