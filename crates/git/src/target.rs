//! The branch that work lands on, and how it moves.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use model::{CommitId, Error, ErrorCode, FileChange, RelPath, Result};

use crate::status::{State, Status};
use crate::worktree::no_commits;
use crate::{Checkout, Repository};

pub(crate) struct Target {
    /// None for the project folder's detached HEAD.
    pub(crate) branch: Option<String>,
    pub(crate) tip: CommitId,
    /// Where it is checked out, if anywhere.
    pub(crate) checkout: Option<Checkout>,
}

impl Repository {
    /// Without a `base`, the project folder's HEAD.
    pub(crate) fn base_tip(&self, base: Option<&str>) -> Result<Option<CommitId>> {
        base.map_or_else(|| self.folder.commit("HEAD"), |branch| self.folder.tip(branch))
    }
}

impl Target {
    /// Without a `base`, whatever the project folder is on.
    pub(crate) fn find(repository: &Repository, base: Option<&str>) -> Result<Self> {
        let folder = &repository.folder;
        let on = folder.branch()?;
        let Some(branch) = base.filter(|base| on.as_deref() != Some(base)) else {
            let tip = folder.commit("HEAD")?.ok_or_else(no_commits)?;
            require_no_rebase(folder, "The project folder")?;
            return Ok(Self { branch: on, tip, checkout: Some(folder.clone()) });
        };
        let reference = format!("refs/heads/{branch}");
        let exact = folder.call(&["show-ref", "--verify", "--hash", "--", &reference]).attempt()?;
        if !exact.succeeded() {
            let message = format!("There is no local branch {branch:?} to land on.");
            return Err(
                Error::not_found(message).hint("Name one with `signalbox land --onto BRANCH`.")
            );
        }
        if is_being_rebased(repository, &reference) {
            return Err(rebasing(&format!("The branch {branch}")));
        }
        let holder = repository
            .worktrees()?
            .into_iter()
            .find(|worktree| worktree.branch.as_deref() == Some(branch) && worktree.path.is_dir());
        let checkout = holder.map(|holder| Checkout::holding(&folder.git, &holder.path));
        let (branch, tip) = (Some(branch.into()), CommitId(exact.text()));
        Ok(Self { branch, tip, checkout: checkout.transpose()? })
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
        self.branch.as_deref().unwrap_or("HEAD")
    }

    /// The uncommitted files that `files` would overwrite where the target is checked out.
    pub(crate) fn local_edits(&self, files: &[FileChange]) -> Result<Vec<RelPath>> {
        self.checkout.as_ref().map_or(Ok(Vec::new()), |checkout| in_the_way(checkout, files))
    }

    /// Fast-forwards to `commit`. Moving only the ref of a branch that is checked out would show
    /// the work there as reversed.
    pub(crate) fn advance(&self, from: &Checkout, commit: &CommitId, hooks: &Path) -> Result<()> {
        let call = match &self.checkout {
            Some(checkout) => checkout
                .call(&["merge", "-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore"])
                .args(["--no-squash", "--no-verify-signatures", commit.as_str()]),
            None => from
                .call(&["update-ref", "-m", "land", &format!("refs/heads/{}", self.name())])
                .args([commit.as_str(), self.tip.as_str()]),
        };
        call.hooks(hooks).run(&format!("move {}", self.name())).map(drop)
    }

    /// Moves back to `commit`. Staged and unstaged edits to other files stay as they are.
    pub(crate) fn retreat(&self, from: &Checkout, commit: &CommitId) -> Result<()> {
        let action = format!("move {} back", self.name());
        let (tip, commit) = (self.tip.as_str(), commit.as_str());
        if let Some(checkout) = &self.checkout {
            // A file whose time alone has changed would count as edited.
            checkout.call(&["update-index", "-q", "--refresh"]).attempt()?;
            checkout.call(&["read-tree", "-m", "-u", tip, commit]).run(&action)?;
        }
        let reference = self.branch.as_ref().map_or("HEAD".into(), |it| format!("refs/heads/{it}"));
        let update = ["update-ref", "-m", "undo a landing", &reference, commit, tip];
        self.checkout.as_ref().unwrap_or(from).call(&update).run(&action).map(drop)
    }
}

/// The uncommitted and ignored files in `checkout` that writing `files` there would overwrite.
pub(crate) fn in_the_way(checkout: &Checkout, files: &[FileChange]) -> Result<Vec<RelPath>> {
    let call = checkout.status_call().args(["--ignored=matching", "--ignore-submodules=all"]);
    let incoming: BTreeSet<&RelPath> =
        files.iter().flat_map(|file| file.old_path.iter().chain([&file.path])).collect();
    let exists = |path: &RelPath| path.under(&checkout.root).symlink_metadata().is_ok();
    let mut blocked = BTreeSet::new();
    for entry in Status::read(call)?.entries {
        let local = entry.path.as_bytes();
        let inside = [local, b"/"].concat();
        let mut below = incoming
            .range::<&RelPath, _>(&entry.path..)
            .take_while(|path| path.as_bytes().starts_with(local))
            .filter(|path| path.as_bytes().starts_with(&inside));
        let mut above =
            local.find_iter("/").filter_map(|end| RelPath::from_bytes(&local[..end]).ok());
        if incoming.contains(&entry.path) || above.any(|folder| incoming.contains(&folder)) {
            blocked.insert(entry.path.clone());
        } else if entry.state == State::NewFolder {
            blocked.extend(below.filter(|path| exists(path)).map(|path| (*path).clone()));
        } else if below.next().is_some() {
            blocked.insert(entry.path.clone());
        }
    }
    Ok(blocked.into_iter().collect())
}

const REBASES: [&str; 2] = ["rebase-merge", "rebase-apply"];

pub(crate) fn require_no_rebase(checkout: &Checkout, subject: &str) -> Result<()> {
    if REBASES.iter().any(|state| checkout.git_dir.join(state).exists()) {
        return Err(rebasing(subject));
    }
    Ok(())
}

/// A rebase detaches HEAD, so its branch looks free; but the rebase will overwrite it at the end.
fn is_being_rebased(repository: &Repository, reference: &str) -> bool {
    git_dirs(repository)
        .flat_map(|git_dir| REBASES.map(|state| git_dir.join(state).join("head-name")))
        .any(|file| fs::read_to_string(file).is_ok_and(|name| name.trim_end() == reference))
}

/// Those of every working tree.
pub(crate) fn git_dirs(repository: &Repository) -> impl Iterator<Item = PathBuf> {
    let linked = fs::read_dir(repository.common_dir.join("worktrees")).into_iter().flatten();
    linked.flatten().map(|it| it.path()).chain([repository.common_dir.clone()])
}

fn rebasing(subject: &str) -> Error {
    Error::new(ErrorCode::Busy, format!("{subject} is in the middle of a rebase."))
        .hint("Finish it, or run `git rebase --abort`; then land again.")
}
