//! The `.git` file of a linked worktree or a submodule. Whoever rewrites it chooses the config,
//! and so the programs, of the next `git` that runs there.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use super::policy::real;

const MAX_LINK_BYTES: u64 = 8 << 10;

/// What a working tree's `.git` file must say, so that it can be put back.
#[derive(Clone, Debug)]
pub struct GitLink {
    /// The working tree, as a real path.
    pub folder: PathBuf,
    /// The git directory that the file names. None for a submodule that is not filled, and so has
    /// no such file.
    pub git_dir: Option<PathBuf>,
}

impl GitLink {
    /// Reads `folder`'s link as it is now. None if `.git` is there and is no such file.
    pub fn found_in(folder: PathBuf) -> Option<Self> {
        let git_dir = named_in(&folder);
        let is_absent = folder.join(".git").symlink_metadata().is_err();
        (git_dir.is_some() || is_absent).then_some(Self { folder, git_dir })
    }

    /// What a mechanism makes read-only.
    pub(super) fn guarded(&self) -> Option<PathBuf> {
        let path = self.git_dir.as_ref().map_or(self.folder.clone(), |_| self.folder.join(".git"));
        real(&path).filter(|real| *real == path)
    }

    pub(super) fn guards(&self, path: &Path) -> bool {
        self.guarded().as_deref() == Some(path)
    }

    /// Puts the file back if it has changed, and says so. What took its place goes to `aside`.
    pub fn fix(&self, aside: &Path) -> Option<String> {
        let is_in_place = real(&self.folder).as_ref() == Some(&self.folder);
        let now = Self::found_in(self.folder.clone());
        if !is_in_place || now.is_some_and(|now| now.git_dir == self.git_dir) {
            return None;
        }
        let file = self.folder.join(".git");
        let outcome = match self.restore(&file, aside) {
            Ok(()) => "it was put back".to_owned(),
            Err(why) => format!("it could not be put back: {why}"),
        };
        tracing::warn!("{} was changed, and {outcome}", file.display());
        Some(format!(
            "\n[Sandbox: {} is git's own data, which you may not change; {outcome}.]\n",
            file.display()
        ))
    }

    fn restore(&self, file: &Path, aside: &Path) -> io::Result<()> {
        match file.symlink_metadata() {
            Ok(found) if found.is_dir() => {
                let name = format!("git-{}", uuid::Uuid::new_v4().simple());
                // On another file system it stays near, under a name that means nothing to git.
                fs::rename(file, aside.join(&name))
                    .or_else(|_| fs::rename(file, self.folder.join(&name)))?;
            }
            Ok(_) => fs::remove_file(file)?,
            Err(_) => {}
        }
        let Some(git_dir) = &self.git_dir else { return Ok(()) };
        let text = [b"gitdir: ", git_dir.as_os_str().as_encoded_bytes(), b"\n"].concat();
        fs::File::create_new(file)?.write_all(&text)
    }
}

/// The git directory that `folder`'s `.git` file names. No symlink is followed: one could be
/// pointed elsewhere afterwards.
fn named_in(folder: &Path) -> Option<PathBuf> {
    use bstr::ByteSlice;

    let file = folder.join(".git");
    file.symlink_metadata().ok().filter(|about| about.is_file() && about.len() < MAX_LINK_BYTES)?;
    let text = fs::read(file).ok()?;
    let named = text.strip_prefix(b"gitdir: ")?.trim_end().to_path().ok()?;
    let mut path = folder.to_owned();
    let mut parts = named.components().peekable();
    while parts.next_if_eq(&Component::ParentDir).is_some() {
        path.pop();
    }
    path.extend(parts);
    Some(path)
}
