//! Keeps a task's recorded start true while people and agents use git in its worktree.
//!
//! History is asked only what came into the worktree since the start. It is never asked where the
//! start is, which it cannot know once the base has been rewritten.

use std::collections::HashSet;

use model::{CommitId, MarkKind, Result, SnapshotId, Start};

use crate::base::Base;
use crate::snapshot::SnapshotCache;
use crate::{SnapshotStore, Worktree, ancestry, delta};

/// How many of the base's commits are tried for the one that squashed a task's.
const MAX_SQUASH_CANDIDATES: usize = 10;

#[derive(Clone)]
pub(crate) struct Starts {
    /// The start that holds for good.
    pub(crate) recorded: Start,
    /// The start that holds while things stay as they are: a merge may be aborted, or the base may
    /// give back commits that it took from the task.
    pub(crate) effective: Start,
}

/// The last answer, and all that it depended on.
pub(crate) struct Followed {
    asked: (Option<Start>, Vec<CommitId>, Base),
    files: Option<SnapshotId>,
    found: Starts,
}

/// A commit of the base's that the worktree holds.
struct Shared {
    commit: CommitId,
    kind: MarkKind,
    /// Whether the base still holds it.
    is_held: bool,
}

impl SnapshotStore {
    /// Brings a task's start up to date with its worktree's history. `heads` are HEAD, and what an
    /// unfinished merge is bringing in.
    pub(crate) fn follow(
        &self,
        worktree: &Worktree,
        heads: Vec<CommitId>,
        files: &SnapshotId,
        snapshot_cache: &mut SnapshotCache,
    ) -> Result<Starts> {
        if let Some(start) = &worktree.start
            && heads == [start.commit.clone()]
            && start.before_merge.is_none()
            && self.has_tree(&start.tree)
        {
            return Ok(Starts { recorded: start.clone(), effective: start.clone() });
        }
        let base = self.repository.base(worktree.base.as_deref())?;
        let asked = (worktree.start.clone(), heads, base);
        let is_same = |last: &&Followed| {
            last.asked == asked && last.files.as_ref().is_none_or(|last| last == files)
        };
        if let Some(last) = snapshot_cache.followed.as_ref().filter(is_same) {
            return Ok(last.found.clone());
        }
        let found = self.work_out(worktree, &asked.1, &asked.2, files)?;
        let stands = Some(&found.effective) == worktree.start.as_ref()
            && self.holds(&asked.1, &found.effective.commit)?;
        let files = (!stands).then(|| files.clone());
        snapshot_cache.followed = Some(Followed { asked, files, found: found.clone() });
        Ok(found)
    }

    fn work_out(
        &self,
        worktree: &Worktree,
        heads: &[CommitId],
        base: &Base,
        files: &SnapshotId,
    ) -> Result<Starts> {
        let head = &heads[0];
        let mut recorded = match worktree.start.clone().filter(|it| self.has_tree(&it.tree)) {
            Some(start) => start,
            None => self.first_start(worktree, &[], &[])?,
        };
        let mut effective = recorded.clone();
        if let Some(before) = recorded.before_merge.clone() {
            if self.holds([head], &recorded.commit)? {
                recorded.before_merge = None;
            } else if !self.holds(heads, &recorded.commit)? {
                effective = *before;
            }
        }
        let mut is_lasting = true;
        for Shared { commit, kind, is_held } in self.shared_with(base, heads)? {
            if self.holds(effective.marked(), &commit)? {
                continue;
            }
            let is_own = self.is_own(worktree, &effective, &commit)?;
            if is_held || !is_own {
                is_lasting &= !is_own && self.holds([head], &commit)?;
                effective = self.advanced(&effective, commit, kind, base, files)?;
                if is_lasting {
                    recorded = effective.clone();
                }
            }
        }
        if let Some(tip) = &base.tip {
            let pushed = effective.pushed.clone();
            for commit in [head].into_iter().chain(pushed.iter().rev()) {
                if self.was_squashed(&effective, commit, tip)? && self.holds([head], commit)? {
                    let tree = self.tree_of(Some(commit))?;
                    effective = effective.moved(commit.clone(), tree, MarkKind::Landed);
                    // What was never pushed must come back if the base drops it again.
                    if pushed.contains(commit) {
                        recorded = effective.clone();
                    }
                    break;
                }
            }
        }
        if !self.holds(heads, &effective.commit)? {
            self.keep(&effective.tree, &self.tree_of(Some(head))?)?;
            effective = self.nearest(effective, heads, files)?;
        }
        Ok(Starts { recorded, effective })
    }

    /// The start of a worktree that has none on record: one of the person's own, or one from data
    /// of format 1. `landed` and `undone` are the commits of its landings.
    pub fn first_start(
        &self,
        worktree: &Worktree,
        landed: &[CommitId],
        undone: &[CommitId],
    ) -> Result<Start> {
        let (checkout, folder) = (&worktree.checkout, &self.repository.folder);
        let head = checkout.commit("HEAD")?.ok_or_else(crate::worktree::no_commits)?;
        let base = self.repository.base(worktree.base.as_deref())?;
        let named = worktree.base.as_deref().map(|base| folder.commit(base)).transpose()?.flatten();
        let (tip, kind) = match (base.tip.clone(), base.upstream_tips().next(), named) {
            (Some(tip), ..) => (Some(tip), MarkKind::Base),
            (_, Some(tip), _) => (Some(tip.clone()), MarkKind::Upstream),
            (_, _, Some(commit)) => (Some(commit), MarkKind::Other),
            _ => (folder.commit("HEAD")?, MarkKind::Base),
        };
        let heads = std::slice::from_ref(&head);
        let fork = tip.map(|tip| self.common_ancestor(&tip, heads)).transpose()?.flatten();
        let fork = fork.unwrap_or(head.clone());
        let mut start = Start::new(fork.clone(), self.tree_of(Some(&fork))?, kind);
        start.returned = undone.to_vec();

        let seen = self.trail_starts(&checkout.root)?.into_iter().map(|it| (it, false));
        let passing = self.once_held(&base.reference(), &head)?.map(|it| (it, false));
        for (commit, is_landed) in
            seen.chain(passing).chain(landed.iter().map(|it| (it.clone(), true)))
        {
            if self.holds(heads, &commit)?
                && !self.holds(start.marked().chain(base.upstream_tips()), &commit)?
                && (is_landed || !self.is_own(worktree, &start, &commit)?)
            {
                start = start.afresh(commit.clone(), self.tree_of(Some(&commit))?, kind);
            }
        }
        Ok(start)
    }

    fn shared_with(&self, base: &Base, heads: &[CommitId]) -> Result<Vec<Shared>> {
        let local = base.tip.iter().map(|tip| (base.reference(), tip, MarkKind::Base));
        let upstreams = base.upstreams.iter();
        let upstreams = upstreams.map(|(name, tip)| (name.clone(), tip, MarkKind::Upstream));
        let mut shared = Vec::new();
        for (name, tip, kind) in local.chain(upstreams) {
            let held = self.common_ancestor(tip, heads)?;
            // HEAD's own reflog names every commit that was ever checked out.
            let once = if name == "HEAD" { None } else { self.once_held(&name, &heads[0])? };
            let once = once.filter(|once| Some(once) != held.as_ref());
            shared.extend(held.map(|commit| Shared { commit, kind, is_held: true }));
            shared.extend(once.map(|commit| Shared { commit, kind, is_held: false }));
        }
        Ok(shared)
    }

    /// Whether the commit was made in the worktree, rather than brought into it.
    pub(crate) fn is_own(
        &self,
        worktree: &Worktree,
        start: &Start,
        commit: &CommitId,
    ) -> Result<bool> {
        if start.pushed.contains(commit) || start.returned.contains(commit) {
            return Ok(true);
        }
        let log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"];
        let log = worktree.checkout.call(&log).attempt()?.text();
        let mut causes = log.lines().filter_map(|line| line.strip_prefix(commit.as_str()));
        let making = [" commit", " cherry-pick", " revert", "(pick)", "(continue)", "Merge made"];
        Ok(causes.any(|cause| making.iter().any(|word| cause.contains(word))))
    }

    /// The start once `commit`, of the base's, has been merged in.
    fn advanced(
        &self,
        start: &Start,
        commit: CommitId,
        kind: MarkKind,
        base: &Base,
        files: &SnapshotId,
    ) -> Result<Start> {
        let new_base = self.new_base(start, &commit, base)?;
        // Where the base and its upstream conflict, the task starts on the base.
        if kind == MarkKind::Upstream && new_base.start != *start {
            return Ok(start.clone());
        }
        let (start, mut tree) = (&new_base.start, new_base.tree.clone());
        // Commits that come along were in the start already, so they bring nothing new to it.
        let changed: HashSet<_> = self.paths_between(&start.tree, files)?.into_iter().collect();
        let mut carried = self.paths_between(&self.tree_of(Some(&commit))?, &tree)?;
        carried.retain(|path| !changed.contains(path));
        tree = self.with_paths_from(&tree, &start.tree, &carried)?;
        let fork = self.common_ancestor(&start.commit, std::slice::from_ref(&commit))?;
        if let Some(fork) = fork.filter(|_| !new_base.dropped.is_empty()) {
            // git's own merge leaves what the base dropped in the files. It is not the task's.
            let plain = self.merge(&self.tree_of(Some(&fork))?, &start.tree, &tree)?;
            let stripped = self.merge(&plain.tree, files, &tree)?;
            let mut left = delta::paths(self.deltas(files, &stripped.tree)?);
            let unclear = [plain.conflicts(), stripped.conflicts()].concat();
            left.retain(|path| !unclear.contains(path));
            tree = self.with_paths_from(&tree, &plain.tree, &left)?;
        }
        self.moved_start(start, commit, tree, kind)
    }

    /// Moves the start. It also keeps the old start's files, which earlier snapshots borrow, if
    /// history may drop them.
    pub(crate) fn moved_start(
        &self,
        start: &Start,
        commit: CommitId,
        tree: SnapshotId,
        kind: MarkKind,
    ) -> Result<Start> {
        if !self.holds([&commit], &start.commit)? {
            self.keep(&start.tree, &self.tree_of(Some(&commit))?)?;
        }
        let mut moved = start.moved(commit, tree, kind);
        self.tidy_marks(&mut moved)?;
        Ok(moved)
    }

    /// Whether the work up to `commit` reached the base as other commits, so that merging it there
    /// changes nothing.
    fn was_squashed(&self, start: &Start, commit: &CommitId, tip: &CommitId) -> Result<bool> {
        let Ok(work) = self.tree_of(Some(commit)) else { return Ok(false) };
        let changed = self.deltas(&start.tree, &work)?;
        let paths = changed.iter().map(|delta| &delta.path);
        let in_base = self.versions_in(&self.tree_of(Some(tip))?, paths)?;
        let Some(first) = changed.first() else { return Ok(false) };
        if changed.iter().zip(&in_base).any(|(delta, version)| delta.old == *version)
            || self.holds(start.marked(), commit)?
        {
            return Ok(false);
        }
        // The base may have changed the same lines again since.
        let call = self.repository.folder.call(&["--literal-pathspecs", "rev-list", "--reverse"]);
        let call =
            call.args(["--ignore-missing", tip.as_str(), &format!("^{}", start.commit), "--"]);
        let touching = call.arg(first.path.under("".as_ref())).run("list commits")?.text();
        let touching = ancestry::ids(&touching);
        for candidate in [tip].into_iter().chain(touching.iter().take(MAX_SQUASH_CANDIDATES)) {
            let tree = self.tree_of(Some(candidate))?;
            if self.merge(&start.tree, &tree, &work)?.into_result() == Ok(tree) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Chooses a start for a worktree whose branch no longer holds its own. After an amend the
    /// files still hold the start's changes, and after a hard reset they do not; so the one nearest
    /// to them counts.
    fn nearest(&self, start: Start, heads: &[CommitId], files: &SnapshotId) -> Result<Start> {
        let mut held = Vec::new();
        for mark in &start.marks {
            if self.holds(heads, &mark.commit)? {
                held.push(mark.clone());
            }
        }
        let kind = start.marks.iter().find(|it| it.commit == start.commit).map(|it| it.kind);
        let fork = self.common_ancestor(&start.commit, heads)?;
        let fork = fork.map(|commit| (commit, kind.unwrap_or(MarkKind::Base)));
        let earlier = Start { marks: held.clone(), ..start.clone() };
        let distance =
            |start: &Start| self.deltas(&start.tree, files).map_or(usize::MAX, |it| it.len());
        let mut nearest = start;
        for (commit, kind) in held.into_iter().map(|mark| (mark.commit, mark.kind)).chain(fork) {
            let other = earlier.moved(commit.clone(), self.tree_of(Some(&commit))?, kind);
            if distance(&other) < distance(&nearest) {
                nearest = other;
            }
        }
        Ok(nearest)
    }

    fn has_tree(&self, tree: &SnapshotId) -> bool {
        let id = crate::objects::oid(tree);
        self.objects().and_then(|all| Ok(all.find_tree(id?).is_ok())).unwrap_or(false)
    }
}
