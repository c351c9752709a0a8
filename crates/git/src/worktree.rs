//! Making a worktree on a branch of its own.

use std::path::{Path, PathBuf};
use std::{fs, io};

use model::{CommitId, Error, ErrorCode, Result};

use crate::{Checkout, Repository, submodules};

/// Names that Windows gives to devices, and one that git would take for `HEAD` where case is
/// ignored. A branch is a file too.
const RESERVED: &[&str] = &["aux", "con", "head", "nul", "prn"];
const NAME_LIMIT: usize = 60;

pub struct NewWorktree {
    pub checkout: Checkout,
    pub branch: String,
    /// None if it began at the project folder's detached HEAD.
    pub base: Option<String>,
    /// What fell short without making the worktree unusable.
    pub warnings: Vec<String>,
}

impl Repository {
    /// Makes a worktree in `parent`. Its folder and its branch each get a free name like `name`.
    /// A failure removes only what this call made.
    pub fn add_worktree(
        &self,
        parent: &Path,
        name: &str,
        base: Option<&str>,
    ) -> Result<NewWorktree> {
        let (start, base) = match base {
            Some(base) => self.named_start(base)?,
            None => (self.folder.commit("HEAD")?.ok_or_else(no_commits)?, self.folder.branch()?),
        };
        let hooks = self.hooks()?;
        let root = self.claim_folder(parent, name)?;
        let branch =
            self.claim_branch(name, &start).inspect_err(|_| drop(fs::remove_dir(&root)))?;

        let add = self.folder.call(&["worktree", "add", "-q"]).arg(&root).arg(&branch);
        let added = add.hooks(&hooks).config("checkout.workers", "0").attempt();
        // git clears up after a failed checkout, so a worktree that is there is complete.
        let adopted = added.and_then(|added| {
            if root.join(".git").exists() {
                Ok((Checkout::holding(&self.folder.git, &root)?, added))
            } else {
                Err(added.error("make the workspace"))
            }
        });
        let (checkout, added) = adopted.inspect_err(|_| self.roll_back(&root, &branch, &start))?;

        let mut warnings = Vec::new();
        if !added.succeeded() {
            warnings
                .push(format!("The post-checkout hook failed.\n{}", added.said()).trim().into());
        }
        warnings.extend(submodules::populate(&checkout, &self.folder.root));
        warnings.extend(self.copy_included(&checkout));
        Ok(NewWorktree { checkout, branch, base, warnings })
    }

    /// The commit that `name` stands for, and the branch that work from there should land on.
    fn named_start(&self, name: &str) -> Result<(CommitId, Option<String>)> {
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
            return Ok((start, Some(branch.into())));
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
        // Against a branch that lacks `start`, other people's commits would show as the task's.
        let base = match tip {
            Some(tip) if folder.contains(&tip, &start)? => branch,
            _ => Some(remote.unwrap_or(start.as_str()).to_owned()),
        };
        Ok((start, base))
    }

    fn claim_folder(&self, parent: &Path, name: &str) -> Result<PathBuf> {
        let failed = |why| Error::io(format!("make a folder in {}", parent.display()), why);
        let parent = fs::create_dir_all(parent).and_then(|()| dunce::canonicalize(parent));
        let parent = parent.map_err(failed)?;
        // git still holds the place of a worktree whose folder was deleted.
        let registered = self.worktrees()?;
        for root in variants(name).map(|name| parent.join(name)) {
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

    fn claim_branch(&self, name: &str, start: &CommitId) -> Result<String> {
        let list = ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/tags"];
        let refs = self.folder.call(&list).run("list the branches")?.text().to_lowercase();
        // `release/1` rules out `release`, as a folder does a file.
        let taken = |name: &String| refs.lines().any(|it| it.split('/').next() == Some(name));
        for branch in variants(name).filter(|name| !taken(name)) {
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

    fn roll_back(&self, root: &Path, branch: &str, start: &CommitId) {
        let remove = self.folder.call(&["worktree", "remove", "--force"]).arg(root);
        let reference = format!("refs/heads/{branch}");
        let delete = self.folder.call(&["update-ref", "-d", &reference, start.as_str()]);
        // Each step fails harmlessly where git has cleared up by itself.
        drop((remove.attempt(), fs::remove_dir(root), delete.attempt()));
    }
}

/// `name`, `name-2`, `name-3` and so on, in letters that suit any file system and any branch.
fn variants(name: &str) -> impl Iterator<Item = String> {
    let mut stem = slug::slugify(name);
    stem.truncate(NAME_LIMIT);
    let stem = if stem.is_empty() { "task".to_owned() } else { stem.trim_end_matches('-').into() };
    let plain = (!RESERVED.contains(&stem.as_str())).then(|| stem.clone());
    plain.into_iter().chain((2..10_000).map(move |number| format!("{stem}-{number}")))
}

fn no_free_name(name: &str) -> Error {
    Error::invalid(format!("Every name like {name:?} is taken.")).hint("Choose another name.")
}

pub(crate) fn no_commits() -> Error {
    let message = "This repository has no commit yet, so a workspace has nothing to start from.";
    Error::new(ErrorCode::NoCommits, message).hint(
        "Make a first commit (`git add -A && git commit`), or work in the project folder itself \
         (`signalbox run --in-place`).",
    )
}
