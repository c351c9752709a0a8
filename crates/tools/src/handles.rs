//! Folders as handles. A path is judged first and opened later, and a job could put a symlink in
//! its way in between; so each step is opened from the last, and none may be a link.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

/// Opens a folder. `real` had no symlink in it when it was judged.
pub(crate) fn folder(real: &Path) -> io::Result<Dir> {
    match real.parent().zip(real.file_name()) {
        Some((parent, name)) => folder(parent)?.open_dir_nofollow(name),
        None => Dir::open_ambient_dir(real, cap_std::ambient_authority()),
    }
}

/// The folder that holds `real`, and its name there.
pub(crate) fn entry(real: &Path) -> io::Result<(Dir, &OsStr)> {
    let (parent, name) = real.parent().zip(real.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
    Ok((folder(parent)?, name))
}

/// Like `folder`, but makes what is missing, and adds that to `made`.
pub(crate) fn make_folder(real: &Path, made: &mut Vec<PathBuf>) -> io::Result<Dir> {
    match (folder(real), real.parent().zip(real.file_name())) {
        (Err(why), Some((parent, name))) if why.kind() == io::ErrorKind::NotFound => {
            let parent = make_folder(parent, made)?;
            parent.create_dir(name)?;
            made.push(real.to_owned());
            parent.open_dir_nofollow(name)
        }
        (opened, _) => opened,
    }
}

/// Opens a file without waiting, should a pipe have taken its place.
pub(crate) fn open(folder: &Dir, name: &OsStr) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).follow(FollowSymlinks::No).nonblock(true);
    Ok(folder.open_with(name, &options)?.into_std())
}

/// A new file beside the one that it is to replace. Dropping it removes it.
pub(crate) struct Draft {
    folder: Dir,
    name: String,
}

impl Draft {
    /// Creates the file as any new one is, so that the umask decides its mode.
    pub(crate) fn new(folder: Dir) -> io::Result<(Self, File)> {
        let name = format!(".signalbox-{}", uuid::Uuid::new_v4().simple());
        let file = folder.open_with(&name, OpenOptions::new().write(true).create_new(true))?;
        Ok((Self { folder, name }, file.into_std()))
    }

    pub(crate) fn replace(self, name: &OsStr) -> io::Result<()> {
        self.folder.rename(&self.name, &self.folder, name)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = self.folder.remove_file(&self.name);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_appears_after_a_path_was_judged_is_not_followed() {
        let top = tempfile::tempdir().unwrap();
        let top = dunce::canonicalize(top.path()).unwrap();
        std::fs::create_dir(top.join(".git")).unwrap();
        std::fs::write(top.join(".git/config"), "").unwrap();
        std::os::unix::fs::symlink(".git", top.join("src")).unwrap();
        std::os::unix::fs::symlink(".git/config", top.join("file")).unwrap();

        assert!(entry(&top.join(".git/config")).is_ok_and(|(at, name)| open(&at, name).is_ok()));
        assert!(entry(&top.join("src/config")).is_err());
        assert!(make_folder(&top.join("src/hooks"), &mut Vec::new()).is_err());
        assert!(open(&folder(&top).unwrap(), "file".as_ref()).is_err());
        assert!(!top.join(".git/hooks").exists());
    }
}
