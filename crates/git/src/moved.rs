//! Knowing a repository again after it was renamed or copied, and tying its worktrees to it.

use std::fs;
use std::path::Path;

use model::{Error, Result};

use crate::store::unwritable;
use crate::{Checkout, Repository, SnapshotStore, disk};

/// The file that holds a repository's id. It is in the git directory, so that it goes wherever the
/// repository is moved or copied, and into no clone.
const ID_FILE: &str = "signalbox-id";

impl Repository {
    pub fn id(&self) -> Option<String> {
        let text = fs::read_to_string(self.common_dir.join(ID_FILE)).ok()?;
        Some(text.trim().to_owned()).filter(|id| !id.is_empty())
    }

    /// The repository's id, which is `fresh` if it had none. None if the repository cannot be
    /// written.
    pub fn claim_id(&self, fresh: &str) -> Option<String> {
        self.id().or_else(|| {
            fs::write(self.common_dir.join(ID_FILE), format!("{fresh}\n")).ok().and(self.id())
        })
    }

    /// Where git believes its linked worktrees to be.
    pub fn linked_worktrees(&self) -> Result<Vec<std::path::PathBuf>> {
        Ok(self.worktrees()?.into_iter().skip(1).map(|it| it.path).collect())
    }

    /// Ties a worktree to its repository again after either was moved.
    pub fn repair(&self, root: &Path) -> Result<Checkout> {
        self.folder.call(&["worktree", "repair"]).arg(root).run("repair the worktree")?;
        let checkout = Checkout::holding(&self.folder.git, root)?;
        crate::submodules::repair(&checkout)?;
        self.share_keys(&checkout.git_dir)
            .map_err(|why| Error::io("share git-crypt's keys", why))?;
        Ok(checkout)
    }

    /// Makes `root` a worktree of this repository, which was copied before `root` was made. Its
    /// files stay as they are. It starts at the first of `starts` that the copy has.
    pub fn take_in(&self, root: &Path, branch: &str, starts: &[&str]) -> Result<Checkout> {
        let failed = |why| Error::io(format!("tie {} to its repository", root.display()), why);
        let mut commits = starts.iter().chain(&["HEAD"]).map(|it| self.folder.commit(it));
        let start =
            commits.find_map(Result::transpose).ok_or_else(crate::worktree::no_commits)??;
        let branch = self.claim_branch(branch, &start)?;
        // git makes a worktree only in an empty folder.
        let scratch = tempfile::tempdir_in(root.parent().unwrap_or(root)).map_err(failed)?;
        let empty = scratch.path().join(root.file_name().unwrap_or_default());
        let add = self.folder.call(&["worktree", "add", "-q", "--no-checkout"]).arg(&empty);
        add.arg(branch).run("register the worktree")?;
        fs::rename(empty.join(".git"), root.join(".git")).map_err(failed)?;
        drop(scratch);
        let checkout = self.repair(root)?;
        checkout.call(&["reset", "-q", "--mixed"]).run("register the worktree")?;
        Ok(checkout)
    }
}

impl SnapshotStore {
    /// Gives the store in `into` all that the one in `from` keeps. Neither may be open.
    pub fn absorb(into: &Path, from: &Path) -> Result<()> {
        let mut parts =
            ["objects", "kept", "trails"].into_iter().filter(|it| from.join(it).is_dir());
        parts
            .try_for_each(|part| disk::mirror(&from.join(part), &into.join(part)))
            .map_err(unwritable)
    }
}
