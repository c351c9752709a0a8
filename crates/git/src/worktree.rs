//! Making and removing worktrees.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use model::{Branch, CommitId, Error, ErrorCode, MarkKind, Result};

use crate::hook_sandbox::Hooks;
use crate::runner::Finished;
use crate::{Checkout, Repository, disk, submodules};

/// Names that Windows gives to devices, and one that git would take for `HEAD` where case is
/// ignored. A branch is a file too.
const RESERVED: &[&str] = &["aux", "con", "head", "nul", "prn"];
const MAX_NAME_LENGTH: usize = 60;

/// Where a worktree is to be.
pub struct WorktreeSite<'a> {
    pub parent: &'a Path,
    /// The name that its folder and a new branch are named after. Each gets a free variant.
    pub name: &'a str,
    /// Folders that are spoken for, though they may not exist now.
    pub reserved: &'a [PathBuf],
    /// Where it was before, which it gets again if that is free.
    pub former: Option<&'a Path>,
    /// Whether it is to hold someone else's code.
    pub is_foreign: bool,
    /// Called with the folder once it is claimed, before anything is put in it.
    pub claimed: &'a dyn Fn(&Path) -> Result<()>,
}

/// A worktree that has just been made.
pub struct NewWorktree {
    pub checkout: Checkout,
    pub branch: String,
    /// Its base branch, or None if it began at the project folder's detached HEAD.
    pub base: Option<String>,
    /// The commit that a new branch began at, and who held it.
    pub start: Option<(CommitId, MarkKind)>,
    /// What fell short without making the worktree unusable.
    pub warnings: Vec<String>,
}

impl Repository {
    /// Makes a worktree on a new branch, at the upstream's tip if the base is only behind that. A
    /// failure removes only what this call made.
    pub fn add_worktree(&self, site: &WorktreeSite, base: Option<&str>) -> Result<NewWorktree> {
        let is_local = |name: &str| base.is_none_or(|base| base == name);
        let (mut start, base, mut kind) = match base {
            Some(base) => self.named_start(base)?,
            None => {
                let head = self.folder.commit("HEAD")?.ok_or_else(no_commits)?;
                (head, self.folder.branch()?, MarkKind::Base)
            }
        };
        if let Some(name) = base.as_deref().filter(|name| is_local(name))
            && let Some(ahead) = self.upstream_if_ahead(name, &start)?
        {
            (start, kind) = (ahead, MarkKind::Upstream);
        }
        let branch = self.claim_branch(site.name, &start)?;
        let made = self.check_out(site, &branch);
        let made = made.inspect_err(|_| self.drop_branch(&branch, &start))?;
        Ok(NewWorktree { base, start: Some((start, kind)), ..made })
    }

    /// Makes a worktree on a branch that exists, or on a local one for a remote branch.
    pub fn adopt_branch(
        &self,
        site: &WorktreeSite,
        name: &str,
        base: Option<&str>,
    ) -> Result<NewWorktree> {
        let all = self.branches()?;
        let short = |remote: &str| remote.split_once('/').map(|(_, branch)| branch.to_owned());
        let local = |name: &str| all.iter().find(|it| !it.remote && it.name == name);
        let remote = all
            .iter()
            .find(|it| it.remote && (it.name == name || short(&it.name).as_deref() == Some(name)));
        let remote = remote.filter(|_| local(name).is_none()).map(|it| it.name.as_str());
        let branch = remote.and_then(short).unwrap_or_else(|| name.to_owned());
        let base = match base {
            Some(base) => self.named_start(base)?.1,
            None => self.folder.branch()?,
        };
        match (local(&branch), remote) {
            (Some(Branch { checked_out: Some(folder), .. }), _) => {
                let message = format!("{branch} is already checked out in {}.", folder.display());
                return Err(Error::invalid(message)
                    .hint("Open that folder, or start a new branch from it."));
            }
            _ if base.as_ref() == Some(&branch) => {
                return Err(Error::invalid(format!("{branch} cannot be its own base."))
                    .hint("Name the branch that its work should land on."));
            }
            (Some(_), _) => {}
            (None, Some(remote)) => {
                let track =
                    ["branch", "--no-track", "--", &branch, &format!("refs/remotes/{remote}")];
                self.folder.call(&track).run(&format!("make a local branch for {remote}"))?;
            }
            (None, None) => {
                return Err(Error::not_found(format!("There is no branch {name:?}."))
                    .hint("`git branch --all` lists the branches; `git fetch` gets new ones."));
            }
        }
        Ok(NewWorktree { base, ..self.check_out(site, &branch)? })
    }

    /// Makes a worktree at `start` in place of one that is gone. It gets `branch` unless that has
    /// moved on or is in use.
    pub(crate) fn rebuild_worktree(
        &self,
        site: &WorktreeSite,
        branch: Option<&str>,
        start: &CommitId,
    ) -> Result<NewWorktree> {
        let listed = self.worktrees()?;
        let (stale, live): (Vec<_>, Vec<_>) =
            listed.iter().partition(|it| Some(&*it.path) == site.former && !disk::exists(&it.path));
        for worktree in stale {
            let remove = self.folder.call(&["worktree", "remove", "--force"]).arg(&worktree.path);
            remove.run("clear the deleted worktree's record")?;
        }
        if let Some(branch) = branch {
            if self.folder.tip(branch)?.is_none() {
                self.folder
                    .call(&["branch", "--no-track", "--", branch, start.as_str()])
                    .attempt()?;
            }
            let in_use = live.iter().any(|it| it.branch.as_deref() == Some(branch));
            if !in_use && self.folder.tip(branch)?.as_ref() == Some(start) {
                return self.check_out(site, branch);
            }
        }
        let fresh = self.claim_branch(site.name, start)?;
        let mut made =
            self.check_out(site, &fresh).inspect_err(|_| self.drop_branch(&fresh, start))?;
        made.warnings.extend(branch.map(|old| {
            format!("The branch {old} has moved on or is in use, so this is now on {fresh}.")
        }));
        Ok(made)
    }

    /// Deletes a linked worktree with all that is in it, and leaves its branch. `git worktree
    /// remove` would go by the folder's `.git` file.
    pub fn remove_worktree(&self, root: &Path, git_dir: &Path) -> Result<()> {
        if git_dir.parent() != Some(&self.common_dir.join("worktrees")) {
            return Err(Error::internal(format!("{} is no linked worktree", root.display())));
        }
        [git_dir, root].into_iter().try_for_each(|folder| {
            disk::remove_folder(folder).map_err(|why| {
                Error::io(format!("remove all of {}", folder.display()), why)
                    .hint("Close the programs that use it, and delete it by hand.")
            })
        })
    }

    /// Deletes a branch that is not in use, if `base` has all of its commits.
    pub fn drop_merged_branch(&self, branch: &str, base: Option<&str>) -> Result<()> {
        let in_use = self.worktrees()?.iter().any(|it| it.branch.as_deref() == Some(branch));
        if let Some(tip) = self.folder.tip(branch)?.filter(|_| !in_use && base != Some(branch))
            && let Some(base) = self.folder.commit(base.unwrap_or("HEAD"))?
            && self.folder.contains(&base, &tip)?
        {
            self.drop_branch(branch, &tip);
        }
        Ok(())
    }

    fn check_out(&self, site: &WorktreeSite, branch: &str) -> Result<NewWorktree> {
        let root = self.claim_folder(site)?;
        let checkout = (site.claimed)(&root).and_then(|()| self.add_at(&root, branch));
        let checkout = checkout.inspect_err(|_| self.roll_back(&root))?;

        if site.is_foreign {
            checkout.mark_foreign().inspect_err(|_| self.roll_back(&root))?;
        }
        // First, since a confined hook cannot fill them.
        let mut warnings = submodules::populate(&checkout, &self.folder.root);
        let said = match self.run_post_checkout(&checkout) {
            Ok(ran) => ran.filter(|it| !it.succeeded()).map(|it| it.said()),
            Err(error) => Some(error.to_string()),
        };
        warnings
            .extend(said.map(|it| format!("The post-checkout hook failed.\n{it}").trim().into()));
        warnings.extend(self.copy_included(&checkout));
        Ok(NewWorktree { checkout, branch: branch.into(), base: None, start: None, warnings })
    }

    fn run_post_checkout(&self, checkout: &Checkout) -> Result<Option<Finished>> {
        if checkout.is_foreign() {
            return Ok(None);
        }
        let hooks = self.hooks_in(checkout, &["post-checkout"])?;
        if matches!(hooks, Hooks::Absent) {
            return Ok(None);
        }
        let (none, head) = (format!("{:040}", 0), checkout.commit("HEAD")?.ok_or_else(no_commits)?);
        let call = |args: &[&str]| checkout.git.call(&checkout.root, args);
        hooks.run(call, "post-checkout", &[&none, head.as_str(), "1"])
    }

    /// What `git worktree add` does, with a stop before the files: a filter may need its keys.
    fn add_at(&self, root: &Path, branch: &str) -> Result<Checkout> {
        let action = "make the workspace";
        let add = self.folder.call(&["worktree", "add", "-q", "--no-checkout"]).arg(root);
        add.arg(branch).tracked().run(action)?;
        let checkout = Checkout::holding(&self.folder.git, root)?;
        self.share_keys(&checkout.git_dir)
            .map_err(|why| Error::io("share git-crypt's keys", why))?;
        let fill = checkout.call(&["reset", "-q", "--hard"]).config("checkout.workers", "0");
        fill.tracked().run(action).map(|_| checkout)
    }

    /// The commit that `name` stands for, the branch that work from there should land on, and
    /// who holds the commit.
    fn named_start(&self, name: &str) -> Result<(CommitId, Option<String>, MarkKind)> {
        let folder = &self.folder;
        let full_name = |name: &str| {
            let call = folder.call(&["rev-parse", "-q", "--verify", "--symbolic-full-name"]);
            call.args(["--end-of-options", name]).ask("look up the base")
        };
        // `main~1` resolves under refs/heads/ too, but has no full name.
        let spellings = [format!("refs/heads/{name}"), name.into(), format!("origin/{name}")];
        let mut found = None;
        for spelling in &spellings {
            if let Some(start) = folder.commit(spelling)? {
                found = Some((start, full_name(spelling)?.unwrap_or_default()));
                break;
            }
        }
        let Some((start, full_name)) = found else {
            folder.commit("HEAD")?.ok_or_else(no_commits)?;
            return Err(Error::not_found(format!("There is no branch, tag or commit {name:?}."))
                .hint("`git branch --all` lists the branches."));
        };
        if let Some(branch) = full_name.strip_prefix("refs/heads/") {
            return Ok((start, Some(branch.into()), MarkKind::Base));
        }
        let remote = full_name.strip_prefix("refs/remotes/");
        let branch = match remote.and_then(|remote| remote.split_once('/')) {
            Some((_, branch)) if folder.tip(branch)?.is_none() => {
                let track = folder.call(&["branch", "--no-track", "--", branch, start.as_str()]);
                track.run(&format!("make a local branch for {name}"))?;
                Some(branch.to_owned())
            }
            Some((_, branch)) => Some(branch.to_owned()),
            None => folder.branch()?,
        };
        let tip = match &branch {
            Some(branch) => folder.tip(branch)?,
            None => folder.commit("HEAD")?,
        };
        Ok(match tip {
            Some(tip) if folder.contains(&tip, &start)? => (start, branch, MarkKind::Base),
            _ if remote.is_some() => (start, branch, MarkKind::Upstream),
            // Nothing says that the folder's branch is meant to get this commit's history.
            _ => (start.clone(), Some(start.0), MarkKind::Other),
        })
    }

    fn claim_folder(&self, site: &WorktreeSite) -> Result<PathBuf> {
        let &WorktreeSite { parent, name, reserved, former, .. } = site;
        let failed = |why| Error::io(format!("make a folder in {}", parent.display()), why);
        let parent = fs::create_dir_all(parent).and_then(|()| dunce::canonicalize(parent));
        let parent = parent.map_err(failed)?;
        // git still holds the place of a worktree whose folder was deleted.
        let registered = self.worktrees()?;
        let fresh =
            variants(name).map(|name| parent.join(name)).filter(|it| !reserved.contains(it));
        let former = former.filter(|it| it.parent().is_some_and(Path::is_dir));
        for root in former.map(Path::to_owned).into_iter().chain(fresh) {
            if registered.iter().all(|worktree| worktree.path != root) {
                match fs::create_dir(&root) {
                    Ok(()) => return Ok(root),
                    Err(why) if why.kind() == io::ErrorKind::AlreadyExists => {}
                    Err(why) => return Err(failed(why)),
                }
            }
        }
        Err(no_free_name(name))
    }

    /// The names like `name` that no branch or tag has, here or on a remote.
    pub(crate) fn free_branch_names(
        &self,
        name: &str,
    ) -> Result<impl Iterator<Item = String> + use<>> {
        let list =
            ["for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags", "refs/remotes"];
        let refs = self.folder.call(&list).run("list the branches")?.text().to_lowercase();
        // `release/1` rules out `release`, as a folder does a file.
        let first_part = |full: &str| {
            full.split('/')
                .nth(if full.starts_with("refs/remotes/") { 3 } else { 2 })
                .map(str::to_owned)
        };
        let taken: HashSet<String> = refs.lines().filter_map(first_part).collect();
        Ok(variants(name).filter(move |name| !taken.contains(name)))
    }

    pub(crate) fn claim_branch(&self, name: &str, start: &CommitId) -> Result<String> {
        for branch in self.free_branch_names(name)? {
            let made =
                self.folder.call(&["branch", "--no-track", &branch, start.as_str()]).attempt()?;
            if made.succeeded() {
                return Ok(branch);
            } else if self.folder.tip(&branch)?.is_none() {
                return Err(made.error("make the workspace's branch"));
            }
        }
        Err(no_free_name(name))
    }

    /// Removes a worktree that was being made when its host died.
    pub fn remove_half_made(&self, root: &Path) -> Result<()> {
        self.folder.git.wait_for_orphans()?;
        self.roll_back(root);
        disk::remove_folder(root)
            .map_err(|why| Error::io(format!("remove {}", root.display()), why))
    }

    fn roll_back(&self, root: &Path) {
        // Twice, for one that is still locked because it was being made.
        let remove = self.folder.call(&["worktree", "remove", "--force", "--force"]).arg(root);
        // Each step fails harmlessly where git has cleared up by itself.
        drop((remove.attempt(), fs::remove_dir(root)));
    }

    /// Deletes a branch, but only if it is still at `tip`.
    fn drop_branch(&self, branch: &str, tip: &CommitId) {
        let reference = format!("refs/heads/{branch}");
        drop(self.folder.call(&["update-ref", "-d", &reference, tip.as_str()]).attempt());
    }
}

/// `name`, `name-2`, `name-3` and so on, in letters that suit any file system and any branch.
fn variants(name: &str) -> impl Iterator<Item = String> + use<> {
    let mut stem = slug::slugify(name);
    stem.truncate(MAX_NAME_LENGTH);
    let stem = if stem.is_empty() { "task".to_owned() } else { stem.trim_end_matches('-').into() };
    let plain = (!RESERVED.contains(&stem.as_str())).then(|| stem.clone());
    plain.into_iter().chain((2..10_000).map(move |number| format!("{stem}-{number}")))
}

pub(crate) fn no_free_name(name: &str) -> Error {
    Error::invalid(format!("Every name like {name:?} is taken.")).hint("Choose another name.")
}

pub(crate) fn no_commits() -> Error {
    let message = "This repository has no commit yet, so a workspace has nothing to start from.";
    Error::new(ErrorCode::NoCommits, message).hint(
        "Make a first commit (`git add -A && git commit`), or work in the project folder itself \
         (`signalbox run --in-place`).",
    )
}
