//! Carrying out what the journal records, and finishing or reversing it after a crash.

use std::time::SystemTime;

use model::{
    BaseMove, BasePurpose, BranchMove, CommitId, Fact, LandedRange, Operation, RelPath, Result,
    WorktreeMove,
};

use crate::locks::IndexLock;
use crate::moves::Moved;
use crate::stamp::Stamp;
use crate::{Checkout, SnapshotStore, Worktree};

/// One workspace's place in the caller's journal.
pub trait Journal {
    /// Stores the facts, and `next` in place of the open operation, in one transaction that is on
    /// the disk before it returns.
    fn record(&self, facts: &[Fact], next: Option<&Operation>) -> Result<()>;
}

/// A journal that records nothing, for work that an outer operation takes back whole.
pub struct Unrecorded;

impl Journal for Unrecorded {
    fn record(&self, _: &[Fact], _: Option<&Operation>) -> Result<()> {
        Ok(())
    }
}

impl SnapshotStore {
    /// Moves the base, and then has the worktree follow it.
    pub(crate) fn run_base_move(
        &self,
        worktree: &Worktree,
        intent: &BaseMove,
        journal: &dyn Journal,
    ) -> Result<Moved> {
        self.sync_change(&[self.tree_of(Some(&intent.start.commit))?, intent.start.tree.clone()])?;
        journal.record(&[], Some(&Operation::MoveBase(intent.clone())))?;
        let reason = match intent.purpose {
            BasePurpose::Land(_) => "land",
            BasePurpose::Undo { .. } => "undo a landing",
        };
        let moved = self.move_or_settle_base(&intent.change, reason, journal)?;
        if !matches!(moved, Moved::Done) {
            return journal.record(&[], None).map(|()| moved);
        }
        // The base has moved, whatever becomes of the rest. That stays in the journal.
        if let Err(error) = self.after_base_move(worktree, intent, journal) {
            tracing::warn!("the base has moved, but the workspace is still to follow: {error}");
        }
        self.run_post_merge(&intent.change).map(|()| moved)
    }

    /// Moves a base. After an error its files are put back, and the journal is closed.
    pub(crate) fn move_or_settle_base(
        &self,
        change: &BranchMove,
        reason: &str,
        journal: &dyn Journal,
    ) -> Result<Moved> {
        self.move_base(change, reason).or_else(|error| match self.settle_base(change)? {
            Ok(()) => Ok(Moved::Done),
            Err(_) => journal.record(&[], None).and(Err(error)),
        })
    }

    /// As `settle_base`, for a move whose host has died.
    fn recover_base(
        &self,
        change: &BranchMove,
        since: SystemTime,
    ) -> Result<Result<(), Vec<RelPath>>> {
        let holder = self.repository.holder(change.branch.as_deref())?;
        // It may have been checked out elsewhere when the host died.
        for checkout in holder.iter().chain([&self.repository.folder]) {
            IndexLock::clear(checkout);
            self.repository.clear_ref_locks(checkout, change, since);
        }
        self.settle_base(change)
    }

    fn after_base_move(
        &self,
        worktree: &Worktree,
        intent: &BaseMove,
        journal: &dyn Journal,
    ) -> Result<()> {
        let base = intent.change.branch.clone();
        let after_landing = matches!(intent.purpose, BasePurpose::Land(_));
        let mut facts = vec![Fact::Start(intent.start.clone())];
        facts.push(match &intent.purpose {
            BasePurpose::Land(range) => Fact::Landed(range.clone()),
            BasePurpose::Undo { landing } => Fact::LandingUndone(*landing),
        });
        let base = base.filter(|_| after_landing).inspect(|it| facts.push(Fact::Base(it.clone())));
        journal.record(&facts, Some(&Operation::FollowBase { after_landing }))?;
        let (base, start) = (base.or(worktree.base.clone()), Some(intent.start.clone()));
        self.follow_base(&Worktree { base, start, ..worktree.clone() }, after_landing, journal)
    }

    /// Moves a worktree's branch, index and files, under the journal. `reason` goes in the reflog.
    pub(crate) fn run_worktree_move(
        &self,
        checkout: &Checkout,
        intent: &WorktreeMove,
        reason: &str,
        journal: &dyn Journal,
    ) -> Result<Moved> {
        self.sync_change(&intent.files)?;
        self.sync_change(&[self.tree_of(Some(&intent.start.commit))?, intent.start.tree.clone()])?;
        journal.record(&[], Some(&Operation::MoveWorktree(intent.clone())))?;
        let moved = match self.move_worktree(checkout, intent, reason) {
            Ok(moved) => moved,
            Err(error) => match self.settle_worktree(checkout, intent, true)? {
                Ok(()) => Moved::Done,
                Err(_) => return journal.record(&[], None).and(Err(error)),
            },
        };
        let facts = if matches!(moved, Moved::Done) { facts_of(intent) } else { Vec::new() };
        journal.record(&facts, None).map(|()| moved)
    }

    /// Finishes or reverses an operation on the worktree that was recorded at `since` and cut
    /// short. After an error it is still in the journal. Archives are not for this to recover.
    pub fn recover(
        &self,
        worktree: &Worktree,
        operation: &Operation,
        since: SystemTime,
        journal: &dyn Journal,
    ) -> Result<()> {
        let (repository, checkout) = (&self.repository, &worktree.checkout);
        checkout.git.wait_for_orphans()?;
        match operation {
            Operation::BuildLanding => journal.record(&[Fact::LandingInterrupted], None),
            Operation::MoveBase(intent) => {
                let Err(edited) = self.recover_base(&intent.change, since)? else {
                    return self.after_base_move(worktree, intent, journal);
                };
                let is_landing = matches!(intent.purpose, BasePurpose::Land(_));
                let facts = is_landing.then_some(Fact::LandingInterrupted).into_iter();
                journal.record(&facts.chain(warning(&edited)).collect::<Vec<_>>(), None)
            }
            Operation::Sync(change) => {
                let edited = self.recover_base(change, since)?.err().unwrap_or_default();
                journal.record(warning(&edited).as_slice(), None)
            }
            Operation::FollowBase { after_landing } => {
                self.follow_base(worktree, *after_landing, journal)
            }
            Operation::MoveWorktree(intent) => {
                let index = Stamp::at(&checkout.git_dir.join("index"));
                let is_old =
                    IndexLock::clear(checkout) || index.is_none_or(|it| it.changed_at() < since);
                repository.clear_ref_locks(checkout, &intent.change, since);
                match self.settle_worktree(checkout, intent, is_old)? {
                    Ok(()) => journal.record(&facts_of(intent), None),
                    Err(edited) if edited.is_empty() => {
                        self.run_worktree_move(checkout, intent, "update", journal).map(drop)
                    }
                    Err(edited) => journal.record(warning(&edited).as_slice(), None),
                }
            }
            Operation::WriteFiles { change, then } => {
                let edited = self.repair(checkout, change)?;
                journal.record(&[&then[..], warning(&edited).as_slice()].concat(), None)
            }
            Operation::LandingOfFormat1 { branch, back, kept, base, parent, commit } => {
                let head =
                    checkout.commit("HEAD")?.filter(|_| checkout.branch().as_ref() == Ok(branch));
                let tip = repository.base(base.as_deref())?.tip;
                if let Some(commit) = commit.clone().filter(|it| self.holds(&tip, it) == Ok(true)) {
                    if let Some(kept) = kept.as_ref().filter(|_| head.as_ref() == Some(&commit)) {
                        let (tree, words) =
                            (self.tree_of(Some(&commit))?, "Merge the landed commit");
                        reset(checkout, &self.provisional(&tree, &[kept, &commit], words)?)?;
                    }
                    let range = LandedRange {
                        base: base.clone(),
                        parent: parent.clone(),
                        under: None,
                        commit,
                    };
                    let facts =
                        base.clone().map(Fact::Base).into_iter().chain([Fact::Landed(range)]);
                    return journal.record(&facts.collect::<Vec<_>>(), None);
                }
                // A branch that is anywhere else has been moved by the person since.
                let places = [head.clone(), checkout.commit("HEAD^")?];
                if head.is_some() && (head == *commit || places.contains(&Some(parent.clone()))) {
                    reset(checkout, back)?;
                }
                journal.record(&[Fact::LandingInterrupted], None)
            }
            Operation::Archive { .. } | Operation::Restore { .. } | Operation::Restored { .. } => {
                Ok(())
            }
        }
    }

    /// If the ref has moved, brings the index after it. Otherwise puts the files back, and returns
    /// those that were edited meanwhile.
    fn settle_base(&self, change: &BranchMove) -> Result<Result<(), Vec<RelPath>>> {
        let base = self.repository.base(change.branch.as_deref())?;
        let has_moved = self.has_moved(change, base.tip.as_ref())?;
        let holder = self.repository.holder(base.branch.as_deref())?;
        if !has_moved {
            // Its commit may have been pruned, but then no file was written either.
            let (Some(checkout), Ok([from, to])) = (holder, self.trees_of(change)) else {
                return Ok(Err(Vec::new()));
            };
            // The files that the person has committed since are theirs.
            let committed = self.paths_between(&from, &self.tree_of(base.tip.as_ref())?)?;
            let to = self.with_paths_from(&to, &from, &committed)?;
            return self.put_back(&checkout, [from, to]).map(Err);
        }
        let Some(checkout) = holder.filter(|_| base.tip.as_ref() == Some(&change.to)) else {
            return Ok(Ok(()));
        };
        let ([from, to], lock) = (self.trees_of(change)?, IndexLock::take(&checkout)?);
        // It fails only where the person has staged other changes to those files since.
        if lock.call(&["read-tree", "-m", "-i", from.as_str(), to.as_str()]).attempt()?.succeeded()
        {
            lock.call(&["update-index", "-q", "--refresh"]).attempt()?;
            lock.publish()?;
        }
        Ok(Ok(()))
    }

    /// As `settle_base`. The index is replaced only if it `is_old`: nobody has used it since.
    fn settle_worktree(
        &self,
        checkout: &Checkout,
        intent: &WorktreeMove,
        is_old: bool,
    ) -> Result<Result<(), Vec<RelPath>>> {
        let WorktreeMove { change, merge, .. } = intent;
        let (head, is_there) = (checkout.commit("HEAD")?, checkout.branch()? == change.branch);
        let has_moved = match merge {
            _ if change.from.as_ref() != Some(&change.to) => {
                self.has_moved(change, head.as_ref())?
            }
            Some(merge) => self.holds(head.iter().chain(&checkout.merging()), &merge.head)?,
            None => intent.files[0] == intent.files[1],
        };
        if !has_moved {
            return self.put_back(checkout, intent.files.clone()).map(Err);
        }
        if is_old && is_there && head.as_ref() == Some(&change.to) {
            self.finish_worktree(checkout, IndexLock::take(checkout)?, intent)?;
        }
        Ok(Ok(()))
    }

    /// Whether the move happened, given that the branch is at `tip` now, perhaps after further
    /// moves of the person's.
    fn has_moved(&self, change: &BranchMove, tip: Option<&CommitId>) -> Result<bool> {
        match &change.from {
            Some(from) if tip == Some(from) => Ok(false),
            Some(from) if self.holds([from], &change.to)? => Ok(!self.holds(tip, from)?),
            _ => {
                let name = crate::base::reference(change.branch.as_deref());
                Ok(self.holds(tip, &change.to)?
                    || self.once_held(&name, &change.to)?.as_ref() == Some(&change.to))
            }
        }
    }
}

fn facts_of(intent: &WorktreeMove) -> Vec<Fact> {
    [Fact::Start(intent.start.clone())]
        .into_iter()
        .chain(intent.base.clone().map(Fact::Base))
        .collect()
}

fn warning(edited: &[RelPath]) -> Option<Fact> {
    let names: Vec<String> = edited.iter().map(RelPath::to_string).collect();
    (!names.is_empty()).then(|| {
        Fact::Warning(format!(
            "Signalbox stopped while it was writing files. These were edited before it started \
             again, so they were left as they are: {}.",
            names.join(", ")
        ))
    })
}

/// Resets the checkout to `commit`. Never `--hard`: the files stay as they are.
fn reset(checkout: &Checkout, commit: &CommitId) -> Result<()> {
    let call = checkout.call(&["reset", "-q", "--mixed", commit.as_str(), "--"]);
    call.run("move the workspace's branch").map(drop)
}
