//! The project folder's branch and its upstream: how far apart they are, and bringing them together.

use model::{CommitId, Error, ErrorCode, Landing, Operation, RelPath, Result};

use crate::moves::Moved;
use crate::target::Target;
use crate::{LandingGate, Repository, SnapshotStore, Upstream};

/// How bringing the upstream's commits into a branch ended.
pub enum Synced {
    /// The branch holds them all.
    Done,
    /// Each has commits that the other lacks, and no merge was asked for.
    Diverged,
    Conflicts(Vec<RelPath>),
    /// Uncommitted files are in the way, or the merge did not pass the check.
    Refused(Landing),
}

impl Repository {
    /// How many commits a branch has that its upstream lacks, and how many it lacks. None if the
    /// remote has no such branch.
    pub fn ahead_and_behind(&self, branch: &str, upstream: &Upstream) -> Result<Option<[u32; 2]>> {
        let range = format!("refs/heads/{branch}...{}", upstream.tracking_ref());
        let counted =
            self.folder.call(&["rev-list", "--count", "--left-right", &range, "--"]).attempt()?;
        let counted = counted.text();
        let counts = counted.split_once('\t');
        Ok(counts.and_then(|(ahead, behind)| Some([ahead.parse().ok()?, behind.parse().ok()?])))
    }

    /// The upstream's tip, if the branch at `tip` is only behind it.
    pub(crate) fn upstream_if_ahead(
        &self,
        branch: &str,
        tip: &CommitId,
    ) -> Result<Option<CommitId>> {
        let Ok(upstream) = self.upstream(branch) else { return Ok(None) };
        let Some(theirs) = self.fetched_tip(&upstream)?.filter(|it| it != tip) else {
            return Ok(None);
        };
        Ok(self.folder.contains(&theirs, tip)?.then_some(theirs))
    }

    /// Pushes a local branch to its upstream, and replaces nothing there.
    pub fn push_branch(&self, branch: &str, upstream: &Upstream) -> Result<()> {
        let tip = self.branch_tip(branch)?.ok_or_else(crate::worktree::no_commits)?;
        self.publish(&self.folder, [&upstream.remote, &upstream.branch], &tip, &|_| Ok(false))
    }
}

impl SnapshotStore {
    /// Fast-forwards a branch to its upstream. With `may_merge`, one that has commits of its own gets
    /// a merge commit, once that has passed the gate's check.
    pub fn sync(
        &self,
        branch: &str,
        upstream: &Upstream,
        may_merge: bool,
        gate: &dyn LandingGate,
    ) -> Result<Synced> {
        let target = Target::find(&self.repository, Some(branch))?;
        let Some(theirs) = self.repository.fetched_tip(upstream)? else { return Ok(Synced::Done) };
        if self.holds(&target.base.tip, &theirs)? {
            return Ok(Synced::Done);
        }
        let is_behind = self.holds([&theirs], &target.tip)?;
        let tree = match (is_behind, may_merge) {
            (true, _) => self.tree_of(Some(&theirs))?,
            (false, false) => return Ok(Synced::Diverged),
            (false, true) => {
                match self.merge_commits([&target.tip, &theirs], "conflict")?.into_result() {
                    Ok(tree) => tree,
                    Err(paths) => return Ok(Synced::Conflicts(paths)),
                }
            }
        };
        let paths = self.local_edits(&target, &tree)?;
        if !paths.is_empty() {
            return Ok(Synced::Refused(Landing::LocalEdits { paths }));
        }
        let to = if is_behind {
            theirs
        } else if let Some(refusal) = gate.check(&tree, &target.tip)? {
            return Ok(Synced::Refused(refusal));
        } else {
            let message = format!("Merge {upstream}\n");
            self.commit_as_person(&tree, &[&target.tip, &theirs], message.as_bytes(), None)?
        };

        let change = target.move_to(to);
        gate.record(&[], Some(&Operation::Sync(change.clone())))?;
        let moved = self.move_or_settle_base(&change, "sync", gate)?;
        gate.record(&[], None)?;
        match moved {
            Moved::Done => self.run_post_merge(&change).map(|()| Synced::Done),
            Moved::InTheWay(paths) => Ok(Synced::Refused(Landing::LocalEdits { paths })),
            Moved::Overtaken => {
                Err(Error::new(ErrorCode::Busy, format!("{branch} moved just now."))
                    .hint("Nothing was changed. Sync again."))
            }
        }
    }
}
