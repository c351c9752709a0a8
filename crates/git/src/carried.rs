//! The commits that a task started from and its target lacks: which come along, and which were
//! dropped on purpose.

use std::collections::HashSet;

use model::{CommitId, MarkKind, Result, SnapshotId, Start};

use crate::SnapshotStore;
use crate::ancestry::Commit;
use crate::base::Base;
use crate::target::Target;

/// What a task's own change goes on top of: a target's tip, joined with what comes along.
pub(crate) struct NewBase {
    pub(crate) tree: SnapshotId,
    /// The commits that come along as they are, each after its parents.
    pub(crate) carried: Vec<Commit>,
    /// How each line of them is taken in: its tip, and the merged tree unless it fast-forwards.
    pub(crate) joins: Vec<(CommitId, Option<SnapshotId>)>,
    /// Commits that the base or its upstream let go of, and those built on them.
    pub(crate) dropped: Vec<CommitId>,
    /// Whether the task's history holds any commit that stays behind: a dropped one, or one that
    /// has landed as another.
    pub(crate) leaves_commits: bool,
    /// The task's start. Commits that would come along but conflict with the target are moved into
    /// the task's own change, where they are reviewed and resolved.
    pub(crate) start: Start,
}

impl SnapshotStore {
    /// Works out what the task's change goes on top of at `tip`. `own` is the task's base, which
    /// `tip` need not be on.
    pub(crate) fn new_base(&self, start: &Start, tip: &CommitId, own: &Base) -> Result<NewBase> {
        let mut new_base = NewBase {
            tree: self.tree_of(Some(tip))?,
            carried: Vec::new(),
            joins: Vec::new(),
            dropped: Vec::new(),
            leaves_commits: false,
            start: start.clone(),
        };
        let extra = self.between(start.marked(), [tip])?;
        if extra.is_empty() {
            return Ok(new_base);
        }
        let local = || own.tip.iter().chain([tip]);
        let held = start.marked_as(MarkKind::Base);
        let mut dropped: HashSet<_> = self.between(held, local())?.into_iter().collect();
        // The base may have gained and lost a commit while nobody looked.
        let passing = self.once_held(&own.reference(), &start.commit)?;
        let vouched = local().chain(own.upstream_tips());
        dropped.extend(self.between(start.marked_as(MarkKind::Upstream), vouched.clone())?);
        dropped.extend(self.between(&passing, vouched.chain(&start.returned))?);
        let foreign = start.marks.iter().filter(|mark| mark.kind != MarkKind::Landed);
        let foreign = self.between(foreign.map(|mark| &mark.commit), [tip])?;
        for commit in self.read_commits(&foreign)? {
            if dropped.contains(&commit.id) || commit.parents.iter().any(|it| dropped.contains(it))
            {
                dropped.insert(commit.id.clone());
                new_base.dropped.extend((!commit.is_provisional).then_some(commit.id));
            } else {
                new_base.carried.push(commit);
            }
        }
        self.join(&mut new_base, tip)?;
        new_base.leaves_commits |=
            self.between(new_base.start.marked(), [tip])?.len() > new_base.carried.len();
        Ok(new_base)
    }

    fn join(&self, new_base: &mut NewBase, tip: &CommitId) -> Result<()> {
        let _growing = self.growing.read_recursive();
        let parents: HashSet<_> = new_base.carried.iter().flat_map(|it| &it.parents).collect();
        let ends = new_base.carried.iter().filter(|commit| !parents.contains(&commit.id));
        let (mut joined, mut tree, mut joins) = (tip.clone(), new_base.tree.clone(), Vec::new());
        for end in ends {
            if joins.is_empty() && self.holds([&end.id], tip)? {
                (joined, tree) = (end.id.clone(), end.tree.clone());
                joins.push((end.id.clone(), None));
                continue;
            }
            let Ok(merged) = self.merge_commits([&joined, &end.id], "conflict")?.into_result()
            else {
                let end = end.clone();
                return self.widen(new_base, tip, &end);
            };
            (joined, tree) = (self.scratch_commit(&merged, &[&joined, &end.id])?, merged.clone());
            joins.push((end.id.clone(), Some(merged)));
        }
        // Commits that the target took in by a squash or a rebase would only be there twice.
        if tree == new_base.tree && joins.iter().any(|(_, merge)| merge.is_some()) {
            new_base.carried.clear();
        } else {
            (new_base.tree, new_base.joins) = (tree, joins);
        }
        Ok(())
    }

    /// Moves the start back to before `end`'s line of commits.
    fn widen(&self, new_base: &mut NewBase, tip: &CommitId, end: &Commit) -> Result<()> {
        let carried: HashSet<_> = new_base.carried.drain(..).map(|commit| commit.id).collect();
        let fork = self.common_ancestor(&end.id, std::slice::from_ref(tip))?;
        // With a dropped commit on top, they cannot be the task's without bringing it back.
        let Some(fork) = fork.filter(|_| new_base.dropped.is_empty()) else { return Ok(()) };
        let before = self.tree_of(Some(&fork))?;
        let without = self.merge(&end.tree, &new_base.start.tree, &before)?;
        new_base.start.marks.retain(|mark| !carried.contains(&mark.commit));
        let tree = without.into_result().unwrap_or(before);
        new_base.start = new_base.start.moved(fork, tree, MarkKind::Base);
        Ok(())
    }

    /// The carried commits that none of the target's upstreams has.
    pub(crate) fn not_upstream(
        &self,
        new_base: &NewBase,
        target: &Target,
    ) -> Result<Vec<CommitId>> {
        let ends = new_base.joins.iter().map(|(end, _)| end);
        self.between(ends, target.base.upstream_tips().chain([&target.tip]))
    }

    /// Leaves out the marks that say nothing beside the others.
    pub(crate) fn tidy_marks(&self, start: &mut Start) -> Result<()> {
        let marks = std::mem::take(&mut start.marks);
        for (place, mark) in marks.iter().enumerate() {
            let later = marks[place + 1..].iter();
            let later = later.filter(|it| it.kind == mark.kind || it.kind == MarkKind::Base);
            if self.has_commit(&mark.commit)
                && !self.holds(later.map(|it| &it.commit), &mark.commit)?
            {
                start.marks.push(mark.clone());
            }
        }
        Ok(())
    }

    /// The start for when a task leaves the base `own` for another. What the old base still holds
    /// was not dropped, though the new one may lack it.
    pub(crate) fn retargeted(&self, start: &Start, own: &Base) -> Result<Start> {
        let mut start = start.clone();
        for mark in &mut start.marks {
            let is_held = match mark.kind {
                MarkKind::Base => self.holds(&own.tip, &mark.commit)?,
                MarkKind::Upstream => self.holds(own.upstream_tips(), &mark.commit)?,
                MarkKind::Landed | MarkKind::Other => false,
            };
            if is_held {
                mark.kind = MarkKind::Other;
            }
        }
        Ok(start)
    }
}
