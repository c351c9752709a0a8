//! Undoing a landing. The work goes back to being the workspace's changes.

use std::fs;

use model::{
    BaseChange, BaseMove, BasePurpose, CommitId, Error, ErrorCode, Fact, LandedRange, MarkKind,
    RelPath, Result, SnapshotId, Start,
};

use crate::moves::Moved;
use crate::target::{Target, git_dirs};
use crate::{Checkout, Journal, SnapshotStore, Worktree};

const MAX_ATTEMPTS: usize = 10;
/// How many of a task's undone landings are remembered.
const MAX_RETURNED: usize = 16;

impl SnapshotStore {
    /// Takes the landed commits off the base if nothing else has them, and otherwise reverts them.
    /// `id` is the landing's, for the journal. A refusal changes nothing.
    pub fn unland(
        &self,
        worktree: &Worktree,
        (id, landed): (i64, &LandedRange),
        journal: &dyn Journal,
    ) -> Result<BaseChange> {
        for _ in 0..MAX_ATTEMPTS {
            if let Some(change) = self.try_unland(worktree, (id, landed), journal)? {
                return Ok(change);
            }
        }
        Err(Error::new(ErrorCode::Busy, "The base kept moving.")
            .hint("Nothing was undone. Try again."))
    }

    /// The task's start, if the person has taken all of this landing off the base by hand. Beside
    /// it the work shows as the task's again.
    pub fn start_if_dropped(
        &self,
        worktree: &Worktree,
        landed: &LandedRange,
        tip: &CommitId,
    ) -> Result<Option<Start>> {
        let Some([before, after]) = self.landed_change(landed) else { return Ok(None) };
        let now = self.tree_of(Some(tip))?;
        if self.holds([tip], &landed.commit)?
            || self.merge(&after, &now, &before)?.into_result() != Ok(now)
        {
            return Ok(None);
        }
        let start =
            self.returned_start(self.status(worktree)?.place()?.1, landed, [&before, &after])?;
        start.ok().map(|start| self.taken_back(start, landed)).transpose()
    }

    /// The trees without the task's own work and with it. None if git has pruned them.
    fn landed_change(&self, landed: &LandedRange) -> Option<[SnapshotId; 2]> {
        let under = landed.under.as_ref().unwrap_or(&landed.parent);
        Some([self.tree_of(Some(under)).ok()?, self.tree_of(Some(&landed.commit)).ok()?])
    }

    /// Tries once to undo a landing. None if the base moved meanwhile.
    fn try_unland(
        &self,
        worktree: &Worktree,
        (id, landed): (i64, &LandedRange),
        journal: &dyn Journal,
    ) -> Result<Option<BaseChange>> {
        let (checkout, LandedRange { base, parent, under, commit }) = (&worktree.checkout, landed);
        let under = under.as_ref().unwrap_or(parent);
        let target = Target::for_work(&self.repository, checkout, base.as_deref())?;
        let Some([before, after]) = self.landed_change(landed) else {
            return journal
                .record(&[Fact::LandingUndone(id)], None)
                .map(|()| Some(BaseChange::Empty));
        };
        let (status, now) = (self.status(worktree)?, self.tree_of(Some(&target.tip))?);
        let (tree, start) = match (
            self.merge(&after, &now, &before)?.into_result(),
            self.returned_start(status.place()?.1, landed, [&before, &after])?,
        ) {
            (Ok(tree), Ok(start)) => (tree, start),
            (Err(paths), _) | (_, Err(paths)) => return Ok(Some(BaseChange::Conflicts { paths })),
        };
        if tree == now {
            // The person took it off by hand, so the work only has to show as the task's again.
            let paths = self.paths_between(&start.tree, &status.base)?;
            let start = if self.holds([&target.tip], commit)? {
                start
            } else {
                self.taken_back(start, landed)?
            };
            journal.record(&[Fact::Start(start), Fact::LandingUndone(id)], None)?;
            return Ok(Some(if paths.is_empty() {
                BaseChange::Empty
            } else {
                BaseChange::Applied { paths, revert: None }
            }));
        }
        let moves_back = target.tip == *commit && !self.is_shared(checkout, &target, under)?;
        // A revert leaves the commits that came along, which could not come along a second time.
        let tree = if moves_back { self.tree_of(Some(parent))? } else { tree };
        let edits = self.local_edits(&target, &tree)?;
        if !edits.is_empty() {
            return Ok(Some(BaseChange::LocalEdits { paths: edits }));
        }

        let (revert, start) = if moves_back {
            (None, self.taken_back(start, landed)?)
        } else {
            // The work is given back on top of the revert, so all else of the base comes with it.
            if let Err(paths) = self.merge_onto(&start.tree, &status.landable, &tree)?.into_result()
            {
                return Ok(Some(BaseChange::Conflicts { paths }));
            }
            checkout.identity()?;
            let subject = self
                .read_commits(std::slice::from_ref(commit))?
                .iter()
                .map(|it| it.subject())
                .collect::<String>();
            let message = format!("Revert \"{subject}\"\n\nThis reverts {under}..{commit}.\n");
            (Some(self.commit_as_person(&tree, &[&target.tip], message.as_bytes(), None)?), start)
        };
        let change = target.move_to(revert.clone().unwrap_or(parent.clone()));
        let intent = BaseMove { change, purpose: BasePurpose::Undo { landing: id }, start };
        Ok(match self.run_base_move(worktree, &intent, journal)? {
            Moved::Done => {
                Some(BaseChange::Applied { paths: self.paths_between(&now, &tree)?, revert })
            }
            Moved::InTheWay(paths) => Some(BaseChange::LocalEdits { paths }),
            Moved::Overtaken => None,
        })
    }

    /// The start without the landed change, beside which the files show that change again.
    fn returned_start(
        &self,
        start: &Start,
        landed: &LandedRange,
        [before, after]: [&SnapshotId; 2],
    ) -> Result<Result<Start, Vec<RelPath>>> {
        let mut start = start.clone();
        start.returned.push(landed.commit.clone());
        start.returned.drain(..start.returned.len().saturating_sub(MAX_RETURNED));
        let without = self.merge(after, &start.tree, before)?.into_result();
        if let Ok(tree) = &without {
            self.sync_change(&[start.tree.clone(), tree.clone()])?;
        }
        Ok(without.map(|tree| Start { tree, before_merge: None, ..start }))
    }

    /// The start once a landing is taken off the base. If the task starts at a landed commit that
    /// leaves the base, that commit becomes its own.
    fn taken_back(
        &self,
        mut start: Start,
        LandedRange { parent, under, commit, .. }: &LandedRange,
    ) -> Result<Start> {
        if start.commit != *commit {
            return Ok(start);
        }
        let taken = self.between([commit], [parent])?;
        start.marks.retain(|mark| !taken.contains(&mark.commit));
        let start = start.moved(parent.clone(), start.tree.clone(), MarkKind::Base);
        Ok(match under {
            Some(under) => start.moved(under.clone(), start.tree.clone(), MarkKind::Other),
            None => start,
        })
    }

    /// Whether a remote, a tag or another workspace has a commit that came after `parent`. It
    /// would bring that commit back.
    fn is_shared(&self, checkout: &Checkout, target: &Target, parent: &CommitId) -> Result<bool> {
        let range = format!("{parent}..{}", target.tip);
        let landed = checkout.call(&["rev-list", &range]).run("list commits")?.text();
        let contains = landed.lines().map(|commit| format!("--contains={commit}"));
        let holders = checkout.call(&["for-each-ref", "--format=%(refname)"]).args(contains);
        let own = [checkout.branch()?, target.base.branch.clone()];
        let is_own = |name: &str| own.iter().flatten().any(|it| name == format!("refs/heads/{it}"));
        if !holders.run("list the branches")?.text().lines().all(is_own) {
            return Ok(true);
        }
        // An unfinished merge holds a commit without a ref.
        let mut merges = git_dirs(&self.repository)
            .filter_map(|git_dir| fs::read_to_string(git_dir.join("MERGE_HEAD")).ok());
        Ok(merges.any(|heads| heads.lines().any(|head| landed.contains(head))))
    }
}
