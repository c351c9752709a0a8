//! Copies the ignored files that `.worktreeinclude` names into a new worktree.

use std::path::Path;
use std::{fs, io};

use model::{Error, INCLUDE_FILE, RelPath, Result};

use crate::{Checkout, Repository, disk};

/// The most files that a warning names.
const MAX_NAMED_FILES: usize = 5;

impl Repository {
    /// Copies the files that `.worktreeinclude` names into `checkout`. Returns a sentence for what
    /// could not be copied. Nothing is overwritten.
    pub fn copy_included(&self, checkout: &Checkout) -> Vec<String> {
        if checkout.is_foreign() {
            return Vec::new();
        }
        let (from, to) = (&self.folder.root, &checkout.root);
        let wanted = match self.included(checkout) {
            Ok(wanted) => wanted,
            Err(error) => return vec![error.to_string()],
        };
        let failures = wanted.iter().filter_map(|path| {
            let why = copy(&path.under(from), &path.under(to)).err()?;
            Some(format!("Could not copy {path}, which {INCLUDE_FILE} names: {why}."))
        });
        let mut failures: Vec<String> = failures.collect();
        failures.truncate(MAX_NAMED_FILES);
        failures
    }

    fn included(&self, checkout: &Checkout) -> Result<Vec<RelPath>> {
        let mut free = self.includable()?;
        free.retain(|path| is_free(&checkout.root, path));
        // A file that the worktree does not ignore would land, and it may be a secret.
        checkout.ignored(free)
    }

    /// The project folder's untracked files that match.
    pub(crate) fn includable(&self) -> Result<Vec<RelPath>> {
        let patterns = match fs::read(self.folder.root.join(INCLUDE_FILE)) {
            Ok(patterns) => patterns,
            Err(why) if why.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(why) => return Err(Error::io(format_args!("read {INCLUDE_FILE}"), why)),
        };
        if patterns.contains(&0) {
            let message = format!("{INCLUDE_FILE} is not UTF-8 text, so nothing was copied.");
            return Err(Error::invalid(message).hint("Save the file as UTF-8."));
        }
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-from", INCLUDE_FILE];
        let listed = self.folder.call(&list).run(&format!("apply {INCLUDE_FILE}"))?;
        // A name that ends in a slash is a repository of its own.
        let files = listed.fields().filter(|path| !path.ends_with(b"/"));
        Ok(files.filter_map(|path| RelPath::from_bytes(path).ok()).collect())
    }

    /// Gives a worktree git-crypt's keys, which it looks for in each worktree's own git directory.
    pub(crate) fn share_keys(&self, git_dir: &Path) -> io::Result<()> {
        let (keys, shared) = (self.common_dir.join("git-crypt"), git_dir.join("git-crypt"));
        if shared.is_symlink() && !shared.exists() {
            fs::remove_file(&shared)?;
        }
        match keys.is_dir() && !disk::exists(&shared) {
            // Through a link, `git-crypt lock` takes them from every worktree.
            true if cfg!(unix) => disk::symlink(&keys, &shared),
            true => disk::copy(&keys, &shared),
            false => Ok(()),
        }
    }
}

impl Checkout {
    /// Those of `paths` that git ignores here.
    pub fn ignored(&self, paths: Vec<RelPath>) -> Result<Vec<RelPath>> {
        if paths.is_empty() {
            return Ok(paths);
        }
        // `./` keeps a leading colon from being read as magic.
        let list = paths.iter().flat_map(|path| [b"./", path.as_bytes(), b"\0"].concat());
        let call = self.call(&["check-ignore", "-z", "--stdin", "--no-index"]);
        let answer = call.input(list.collect::<Vec<u8>>()).attempt()?;
        match answer.code {
            Some(0 | 1) => answer.fields().map(RelPath::from_bytes).collect(),
            _ => Err(answer.error("see which files are ignored")),
        }
    }
}

/// Whether nothing is at `path`, and no link on the way leads out of the worktree.
fn is_free(root: &Path, path: &RelPath) -> bool {
    let file = path.under(root);
    let mut above = file.ancestors().skip(1).take_while(|folder| *folder != root);
    file.symlink_metadata().is_err() && !above.any(Path::is_symlink)
}

/// Copies one included file. `fs::copy` shares the file's blocks where the file system can: APFS,
/// Btrfs, XFS and ReFS.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    #[cfg(unix)]
    if from.is_symlink() {
        return std::os::unix::fs::symlink(from.read_link()?, to);
    }
    fs::copy(from, to).map(drop)
}
