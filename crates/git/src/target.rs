//! The branch that work lands on, and how it moves.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use model::{
    BranchMove, CommitId, Error, ErrorCode, Mark, MarkKind, RelPath, Result, SnapshotId, Start,
};

use crate::base::Base;
use crate::status::{State, Status};
use crate::worktree::no_commits;
use crate::{Checkout, Repository, SnapshotStore, delta};

/// The branch that work lands on.
pub(crate) struct Target {
    pub(crate) base: Base,
    /// Its latest commit, or its upstream's for a branch that only a remote has.
    pub(crate) tip: CommitId,
    /// Where it is checked out, if anywhere.
    pub(crate) checkout: Option<Checkout>,
    /// What `tip` is to a task that starts there, last; before it, the marks of what it stands on.
    pub(crate) marks: Vec<Mark>,
}

impl Target {
    /// Finds the branch called `name`, or else whatever the project folder is on.
    pub(crate) fn find(repository: &Repository, name: Option<&str>) -> Result<Self> {
        let base = repository.base(name)?;
        let Some(tip) = base.tip.as_ref().or(base.upstream_tips().next()).cloned() else {
            let Some(name) = name else { return Err(no_commits()) };
            return Err(Error::not_found(format!("There is no branch {name:?} to land on."))
                .hint("Name another: in the Land dialog, or with `--onto BRANCH`."));
        };
        match &base.branch {
            None => require_no_rebase(&repository.folder, "The project folder")?,
            Some(branch) if is_being_rebased(repository, &base.reference()) => {
                return Err(rebasing(&format!("The branch {branch}")));
            }
            Some(_) => {}
        }
        let kind = if base.tip.is_some() { MarkKind::Base } else { MarkKind::Upstream };
        let marks = vec![Mark { commit: tip.clone(), kind }];
        Ok(Self { checkout: repository.holder(base.branch.as_deref())?, base, tip, marks })
    }

    /// The base of the work in `checkout`, which must be free to take commits.
    pub(crate) fn for_work(
        repository: &Repository,
        checkout: &Checkout,
        base: Option<&str>,
    ) -> Result<Self> {
        let target = Self::find(repository, base)?;
        if target.checkout.as_ref().is_some_and(|holder| holder.git_dir == checkout.git_dir) {
            let message = format!("This workspace is itself on {}, its base.", target.name());
            return Err(Error::invalid(message)
                .hint("Commit there with git, or switch it to a branch of its own."));
        }
        require_no_rebase(checkout, "This workspace")?;
        Ok(target)
    }

    pub(crate) fn name(&self) -> &str {
        self.base.branch.as_deref().unwrap_or("HEAD")
    }

    /// The same base, at another commit: its upstream's, or that of the task below in a stack.
    pub(crate) fn at(self, tip: CommitId, kind: MarkKind, beneath: &[Mark]) -> Self {
        let mut marks = beneath.to_vec();
        if marks.iter().all(|mark| mark.commit != tip) {
            marks.push(Mark { commit: tip.clone(), kind });
        }
        Self { tip, marks, ..self }
    }

    /// What its tip is to a task that starts there.
    pub(crate) fn mark_kind(&self) -> MarkKind {
        let own = self.marks.iter().rfind(|mark| mark.commit == self.tip);
        own.map_or(MarkKind::Other, |mark| mark.kind)
    }

    /// The start of a task whose branch was built again on the tip, and has no other past.
    pub(crate) fn fresh_start(&self, old: &Start, tree: SnapshotId) -> Start {
        let marks = self.marks.clone();
        Start { commit: self.tip.clone(), tree, marks, before_merge: None, ..old.clone() }
    }

    pub(crate) fn move_to(&self, to: CommitId) -> BranchMove {
        BranchMove { branch: self.base.branch.clone(), from: self.base.tip.clone(), to }
    }
}

impl Repository {
    /// The working tree that is on a branch; without one, the project folder if it is detached.
    pub(crate) fn holder(&self, branch: Option<&str>) -> Result<Option<Checkout>> {
        if self.folder.branch()?.as_deref() == branch {
            return Ok(Some(self.folder.clone()));
        }
        let mut listed = self.worktrees()?.into_iter();
        let holder = listed
            .find(|it| branch.is_some() && it.branch.as_deref() == branch && it.path.is_dir());
        holder.map(|holder| Checkout::holding(&self.folder.git, &holder.path)).transpose()
    }
}

impl SnapshotStore {
    /// What is in the way of giving the target these files, where it is checked out.
    pub(crate) fn local_edits(&self, target: &Target, tree: &SnapshotId) -> Result<Vec<RelPath>> {
        let Some(checkout) = &target.checkout else { return Ok(Vec::new()) };
        if ["MERGE_HEAD", "CHERRY_PICK_HEAD"].iter().any(|it| checkout.git_dir.join(it).exists()) {
            let message = format!("{} is in the middle of a merge.", target.name());
            return Err(Error::new(ErrorCode::Busy, message)
                .hint("Finish or abort it where that branch is checked out; then try again."));
        }
        let deltas = self.deltas(&self.tree_of(Some(&target.tip))?, tree)?;
        // `git status` says nothing of a file that git was told not to look at.
        let unseen = self.unsaved(checkout, &deltas)?;
        let mut blocked = uncommitted(checkout, &delta::paths(deltas))?;
        blocked.extend(unseen);
        Ok(blocked.into_iter().collect())
    }
}

/// The staged, changed, untracked and ignored files in `checkout` that `incoming` would overwrite.
fn uncommitted(checkout: &Checkout, incoming: &[RelPath]) -> Result<BTreeSet<RelPath>> {
    let call = checkout.status_call().args(["--ignored=matching", "--ignore-submodules=all"]);
    let incoming: BTreeSet<&RelPath> = incoming.iter().collect();
    let exists = |path: &RelPath| path.under(&checkout.root).symlink_metadata().is_ok();
    let mut blocked = BTreeSet::new();
    for entry in Status::read(call)?.entries {
        let local = entry.path.as_bytes();
        let inside = [local, b"/"].concat();
        let mut below = incoming
            .range::<&RelPath, _>(&entry.path..)
            .take_while(|path| path.as_bytes().starts_with(local))
            .filter(|path| path.as_bytes().starts_with(&inside));
        if incoming.contains(&entry.path) || entry.path.folders().any(|it| incoming.contains(&it)) {
            blocked.insert(entry.path.clone());
        } else if entry.state == State::NewFolder {
            blocked.extend(below.filter(|path| exists(path)).map(|path| (*path).clone()));
        } else if below.next().is_some() {
            blocked.insert(entry.path.clone());
        }
    }
    Ok(blocked)
}

const REBASES: [&str; 2] = ["rebase-merge", "rebase-apply"];

pub(crate) fn require_no_rebase(checkout: &Checkout, subject: &str) -> Result<()> {
    if REBASES.iter().any(|state| checkout.git_dir.join(state).exists()) {
        return Err(rebasing(subject));
    }
    Ok(())
}

/// Whether a working tree is rebasing this branch. A rebase detaches HEAD, so its branch looks
/// free; but the rebase will overwrite it at the end.
fn is_being_rebased(repository: &Repository, reference: &str) -> bool {
    git_dirs(repository)
        .flat_map(|git_dir| REBASES.map(|state| git_dir.join(state).join("head-name")))
        .any(|file| fs::read_to_string(file).is_ok_and(|name| name.trim_end() == reference))
}

/// The git directories of all working trees.
pub(crate) fn git_dirs(repository: &Repository) -> impl Iterator<Item = PathBuf> {
    let linked = fs::read_dir(repository.common_dir.join("worktrees")).into_iter().flatten();
    linked.flatten().map(|it| it.path()).chain([repository.common_dir.clone()])
}

fn rebasing(subject: &str) -> Error {
    Error::new(ErrorCode::Busy, format!("{subject} is in the middle of a rebase."))
        .hint("Finish it, or run `git rebase --abort`; then land again.")
}
