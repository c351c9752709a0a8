use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use model::{CommitId, Error, ErrorCode, Result};

use crate::Git;
use crate::runner::{Call, Finished};

/// One working tree: the project folder, or a linked worktree.
#[derive(Clone)]
pub struct Checkout {
    pub(crate) git: Git,
    pub root: PathBuf,
    pub git_dir: PathBuf,
}

impl Checkout {
    /// A working tree as it was recorded. Its `.git` file is never read.
    pub fn recorded(git: &Git, root: &Path, git_dir: &Path) -> Result<Self> {
        if !root.is_dir() || !git_dir.is_dir() {
            let gone = if root.is_dir() { git_dir } else { root };
            return Err(Error::not_found(format!("{} is no longer there.", gone.display()))
                .hint("If it was moved, move it back. Otherwise restore the workspace."));
        }
        Ok(Self::unchecked(git, root, git_dir))
    }

    /// As `recorded`, for a working tree that may be gone.
    pub fn unchecked(git: &Git, root: &Path, git_dir: &Path) -> Self {
        Self { git: git.clone(), root: root.into(), git_dir: git_dir.into() }
    }

    /// Whether a recorded working tree is still there. Once git has pruned a worktree, it may give
    /// the same git directory to another.
    pub fn is_intact(root: &Path, git_dir: &Path) -> bool {
        root.is_dir() && git_dir.is_dir() && Self::moved_to(root, git_dir).is_none()
    }

    /// Where git says that the worktree is, if that is another folder than `root`.
    pub fn moved_to(root: &Path, git_dir: &Path) -> Option<PathBuf> {
        let link = std::fs::read_to_string(git_dir.join("gitdir")).ok()?;
        let folder = dunce::canonicalize(git_dir.join(link.trim_end()).parent()?).ok()?;
        (dunce::canonicalize(root).ok().as_ref() != Some(&folder)).then_some(folder)
    }

    /// The working tree that holds `folder`, as git finds it.
    pub(crate) fn holding(git: &Git, folder: &Path) -> Result<Self> {
        let ask = |what: &str| {
            let answer = git.call(folder, &["rev-parse", what]).attempt()?;
            if answer.succeeded() { real_path(&answer) } else { Err(refusal(folder, &answer)) }
        };
        let root = ask("--show-toplevel")?;
        Ok(Self { git: git.clone(), root, git_dir: ask("--absolute-git-dir")? })
    }

    pub(crate) fn call(&self, args: &[&str]) -> Call {
        self.git
            .call(&self.root, args)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", &self.root)
    }

    /// The current branch, or None on a detached HEAD.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.call(&["symbolic-ref", "-q", "HEAD"]).ask("read the current branch")?;
        Ok(name.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    /// The commit that `revision` names, if it names one.
    pub fn commit(&self, revision: &str) -> Result<Option<CommitId>> {
        let call = self.call(&["rev-parse", "-q", "--verify", "--end-of-options"]);
        let found = call.arg(format!("{revision}^{{commit}}")).ask("look up a commit")?;
        // `^main` passes too, and comes back with its sign.
        Ok(found.filter(|id| !id.starts_with('^')).map(CommitId))
    }

    pub(crate) fn tip(&self, branch: &str) -> Result<Option<CommitId>> {
        self.commit(&format!("refs/heads/{branch}"))
    }

    pub(crate) fn contains(&self, later: &CommitId, earlier: &CommitId) -> Result<bool> {
        let call = self.call(&["merge-base", "--is-ancestor", earlier.as_str(), later.as_str()]);
        Ok(call.ask("compare two commits")?.is_some())
    }

    /// What an unfinished merge is bringing in.
    pub(crate) fn merging(&self) -> Vec<CommitId> {
        let heads = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        heads.lines().map(|head| CommitId(head.into())).collect()
    }

    /// The person's name and email. Without them git would refuse half-way, with a page of advice.
    pub(crate) fn identity(&self) -> Result<(String, String)> {
        let known = |role: &str| -> Result<Option<(String, String)>> {
            let ident = self.call(&["var", role]).attempt()?.text();
            let parts = ident
                .split_once(" <")
                .and_then(|(name, rest)| Some((name, rest.split_once('>')?.0)));
            Ok(parts.map(|(name, email)| (name.to_owned(), email.to_owned())))
        };
        known("GIT_COMMITTER_IDENT")?.and(known("GIT_AUTHOR_IDENT")?).ok_or_else(|| {
            let message = "git does not know your name and email, so it cannot commit.";
            Error::new(ErrorCode::Git, message).hint(
                "Run `git config --global user.name \"Your Name\"` and \
                 `git config --global user.email you@example.com`, then try again.",
            )
        })
    }

    pub(crate) fn setting(&self, key: &str) -> Result<Option<String>> {
        self.call(&["config", "--get", key]).ask("read git's settings")
    }
}

/// The one path that git printed.
pub(crate) fn printed_path(answer: &Finished) -> PathBuf {
    answer.stdout.strip_suffix(b"\n").unwrap_or(&answer.stdout).to_path_lossy().into_owned()
}

pub(crate) fn real_path(answer: &Finished) -> Result<PathBuf> {
    let path = printed_path(answer);
    dunce::canonicalize(&path).map_err(|why| Error::io(format!("open {}", path.display()), why))
}

fn refusal(folder: &Path, answer: &Finished) -> Error {
    let (said, shown) = (answer.said(), folder.display());
    if said.contains("not a git repository (or any") {
        Error::new(ErrorCode::NotARepository, format!("{shown} is not in a git repository."))
            .hint("Run `git init` there, or open another folder.")
    } else if said.contains("not a git repository") {
        Error::new(ErrorCode::Git, format!("{shown} belongs to a repository that is gone."))
            .hint("If the repository was moved, run `git worktree repair` in it.")
    } else if said.contains("must be run in a work tree") {
        Error::invalid(format!("{shown} is a bare repository or a .git folder: it has no files."))
            .hint("Open a clone or a worktree of it.")
    } else if said.contains("dubious ownership") {
        Error::new(ErrorCode::Git, format!("git distrusts {shown}, as another user owns it."))
            .hint("If you trust it, add it with `git config --global --add safe.directory FOLDER`.")
    } else {
        answer.error(&format!("open {shown}"))
    }
}
