//! Putting a worktree away, and bringing it back. An archive is a folder that needs neither the
//! branch nor the snapshot store: a pack of the commits, and the uncommitted files as they were.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use model::{CommitId, Error, Loss, RelPath, Result};

use crate::delta::{self, GITLINK};
use crate::inventory::Inventory;
use crate::worktree::no_commits;
use crate::{Checkout, NewWorktree, Repository, Site, disk};

const PACK: &str = "commits.pack";
/// HEAD's commit, and on a second line its branch.
const HEAD: &str = "head";
/// How the index differed from HEAD.
const STAGED: &str = "staged";
const GONE: &str = "deleted";
/// It is there if something was left out.
const PARTIAL: &str = "partial";
const FILES: &str = "files";
/// An unfinished merge, as a landing with conflicts leaves one.
const MERGE: [&str; 3] = ["MERGE_HEAD", "MERGE_MODE", "MERGE_MSG"];

pub struct Archive<'a> {
    pub repository: &'a Repository,
    /// Its name is the archive's id.
    pub folder: PathBuf,
}

impl Archive<'_> {
    /// What saving `checkout` would leave out.
    pub fn losses(&self, checkout: &Checkout) -> Result<Vec<Loss>> {
        self.require_removable(checkout)?;
        Ok(Inventory::take(checkout, &self.repository.folder.root)?.losses)
    }

    /// Saves `checkout`, unless something other than `discard` would be left out: then it returns
    /// all that would be. The worktree stays.
    pub fn save(
        &self,
        checkout: &Checkout,
        base: Option<&str>,
        discard: &[RelPath],
    ) -> Result<Result<(), Vec<Loss>>> {
        self.require_removable(checkout)?;
        let inventory = Inventory::take(checkout, &self.repository.folder.root)?;
        if inventory.losses.iter().any(|loss| !discard.contains(&loss.path)) {
            return Ok(Err(inventory.losses));
        }
        let head = checkout.commit("HEAD")?.ok_or_else(no_commits)?;
        let fork = self.repository.fork_point(checkout, &head, base)?;
        let staged = staged(checkout)?;
        let pack = pack(checkout, &head, &fork, &staged)?;
        let place = format!("{head}\n{}", checkout.branch()?.unwrap_or_default());
        let gone = delta::path_list(&inventory.gone);
        let write = || {
            disk::remove_folder(&self.folder)?;
            let files = self.folder.join(FILES);
            fs::create_dir_all(&files)?;
            for path in &inventory.kept {
                disk::mirror(&path.under(&checkout.root), &path.under(&files))?;
            }
            copy_merge(&checkout.git_dir, &self.folder)?;
            if !inventory.losses.is_empty() {
                File::create(self.folder.join(PARTIAL))?;
            }
            for (name, bytes) in
                [(PACK, pack), (STAGED, staged), (GONE, gone), (HEAD, place.into())]
            {
                let mut file = File::create(self.folder.join(name))?;
                file.write_all(&bytes)?;
                // The worktree is deleted next, so a power cut must not take this too.
                file.sync_all()?;
            }
            Ok(())
        };
        write().map_err(|why: io::Error| {
            Error::io(format!("write the archive {}", self.folder.display()), why)
                .hint("The workspace is as it was. Check that the disk is not full.")
        })?;
        let anchor = self.repository.folder.call(&["update-ref", &self.anchor(), fork.as_str()]);
        anchor.run("keep the archive's base commit").map(|_| Ok(()))
    }

    /// Makes a worktree with all that was saved. The archive stays.
    pub fn restore(&self, site: &Site) -> Result<NewWorktree> {
        let damaged = |why: io::Error| {
            Error::io(format!("restore from {}", self.folder.display()), why)
                .hint("The archive was left as it is. Its uncommitted files are in `files` there.")
        };
        let read = |name: &str| fs::read(self.folder.join(name)).map_err(damaged);
        let (place, staged, gone) = (read(HEAD)?, read(STAGED)?, read(GONE)?);
        let place = place.to_str_lossy();
        let (head, branch) = place.split_once('\n').unwrap_or((&place, ""));
        let unpack = self.repository.folder.call(&["unpack-objects", "-q"]).input(read(PACK)?);
        unpack.run("bring back the archived commits")?;
        let branch = Some(branch).filter(|branch| !branch.is_empty());
        let made = self.repository.rebuild_worktree(site, branch, &CommitId(head.into()))?;

        let Checkout { root, git_dir, .. } = &made.checkout;
        let fill = || {
            let stage = made.checkout.call(&["update-index", "-z", "--index-info"]);
            stage.input(staged).run("stage what was staged")?;
            copy_merge(&self.folder, git_dir).map_err(damaged)?;
            for path in gone.split_str("\0").filter(|path| !path.is_empty()) {
                disk::remove(root, &RelPath::from_bytes(path)?).map_err(damaged)?;
            }
            disk::mirror(&self.folder.join(FILES), root).map_err(damaged)
        };
        fill().inspect_err(|_| drop(self.repository.remove_worktree(root, git_dir)))?;
        Ok(made)
    }

    /// Deletes the archive, even if its repository is gone.
    pub fn discard(repository: Option<&Repository>, folder: PathBuf) -> Result<()> {
        disk::remove_folder(&folder)
            .map_err(|why| Error::io(format!("delete {}", folder.display()), why))?;
        let Some(repository) = repository else { return Ok(()) };
        let anchor = Archive { repository, folder }.anchor();
        repository.folder.call(&["update-ref", "-d", &anchor]).run("release the archive").map(drop)
    }

    pub fn is_partial(folder: &Path) -> bool {
        folder.join(PARTIAL).exists()
    }

    /// Whether the archive was made from this repository.
    pub fn is_anchored(&self) -> bool {
        self.repository.folder.commit(&self.anchor()).is_ok_and(|it| it.is_some())
    }

    /// The ref that keeps the commit where the work parted from its base, should the base be
    /// rewritten. It leads to nothing of the workspace's own.
    fn anchor(&self) -> String {
        format!("refs/archived/{}", self.folder.file_name().unwrap_or_default().display())
    }

    fn require_removable(&self, checkout: &Checkout) -> Result<()> {
        if checkout.git_dir.join("locked").exists() {
            let shown = checkout.root.display();
            return Err(Error::invalid(format!("The worktree {shown} is locked."))
                .hint("Run `git worktree unlock` on it, then archive it again."));
        }
        let within = |it: &&Path| it.starts_with(&checkout.root) && *it != checkout.root;
        let listed = self.repository.worktrees()?;
        match listed.iter().map(|it| it.path.as_path()).filter(|it| it.exists()).find(within) {
            Some(inner) => {
                Err(Error::invalid(format!("It holds the worktree {}.", inner.display()))
                    .hint("Move that with `git worktree move`, then archive again."))
            }
            None => Ok(()),
        }
    }
}

/// What turns an index of HEAD into this one, conflicts included.
fn staged(checkout: &Checkout) -> Result<Vec<u8>> {
    let action = "see what is staged";
    let diff = ["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index"];
    let mut deltas = delta::parse(&checkout.call(&diff).args(["HEAD", "--"]).run(action)?)?;
    deltas.retain(|delta| delta.new.is_none_or(|new| new.mode != GITLINK));
    let mut info = delta::index_info(&deltas, |delta| delta.new);
    info.extend(checkout.call(&["ls-files", "-z", "--unmerged"]).run(action)?.stdout);
    Ok(info)
}

/// The commits and staged files that `fork` lacks.
fn pack(checkout: &Checkout, head: &CommitId, fork: &CommitId, staged: &[u8]) -> Result<Vec<u8>> {
    let mut wanted = format!("{head}\n^{fork}\n");
    for merging in checkout.merging() {
        wanted += &format!("{merging}\n");
    }
    for entry in staged.split_str("\0").filter(|entry| entry.starts_with(b"1")) {
        if let Some(object) = entry.fields().nth(1).filter(|_| !entry.starts_with(b"160000")) {
            wanted += &format!("{}\n", object.as_bstr());
        }
    }
    let call =
        checkout.call(&["pack-objects", "-q", "--revs", "--stdout", "--missing=allow-promisor"]);
    Ok(call.input(wanted).run("pack the workspace's commits")?.stdout)
}

fn copy_merge(from: &Path, to: &Path) -> io::Result<()> {
    let mut present = MERGE.iter().filter(|name| from.join(name).exists());
    present.try_for_each(|name| fs::write(to.join(name), fs::read(from.join(name))?))
}
