//! Files in a working tree, never reached through a symlink.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use bstr::ByteSlice;
use model::RelPath;
use walkdir::WalkDir;

pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether its folder lists it in exactly this spelling.
pub(crate) fn is_listed(path: &Path) -> bool {
    let entries = path.parent().and_then(|folder| folder.read_dir().ok());
    entries.into_iter().flatten().flatten().any(|it| Some(&*it.file_name()) == path.file_name())
}

/// The file or symlink that stands where one of `path`'s folders should be.
pub(crate) fn obstacle(root: &Path, path: &RelPath) -> Option<RelPath> {
    let bytes = path.as_bytes();
    let mut folders =
        bytes.find_iter("/").filter_map(|end| RelPath::from_bytes(&bytes[..end]).ok());
    folders.find(|folder| folder.under(root).symlink_metadata().is_ok_and(|it| !it.is_dir()))
}

pub(crate) fn walk(path: &Path) -> WalkDir {
    WalkDir::new(path).follow_root_links(false)
}

/// Everything but folders, at or below `path`.
pub(crate) fn files(root: &Path, path: &RelPath) -> io::Result<Vec<RelPath>> {
    let mut found = Vec::new();
    let start = path.under(root);
    for entry in walk(&start).into_iter().take_while(|_| exists(&start)) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            found.extend(RelPath::below(root, entry.path()));
        }
    }
    Ok(found)
}

/// The bytes of the files at or below `path` that can be read.
pub fn size_of(path: &Path) -> u64 {
    let entries = walk(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    entries.filter(|it| !it.is_dir()).map(|it| it.len()).sum()
}

/// Removes the file at `path`, if that is one, and the folders that it leaves empty.
pub(crate) fn remove(root: &Path, path: &RelPath) -> io::Result<()> {
    let file = path.under(root);
    if obstacle(root, path).is_none() && file.symlink_metadata().is_ok_and(|it| !it.is_dir()) {
        fs::remove_file(&file)?;
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != root);
        folders.try_for_each(fs::remove_dir).ok();
    }
    Ok(())
}

/// Also where tools have made folders read-only, as Go does with its modules.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    if !exists(folder) || fs::remove_dir_all(folder).is_ok() {
        return Ok(());
    }
    #[cfg(unix)]
    for entry in walk(folder).into_iter().flatten().filter(|it| it.file_type().is_dir()) {
        fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700)).ok();
    }
    fs::remove_dir_all(folder)
}

/// Gives `to` what is at or below `from`, with its modes and times. Hard links make that free.
pub(crate) fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    for entry in walk(from) {
        let entry = entry?;
        let (source, kind) = (entry.path(), entry.file_type());
        let copy = match source.strip_prefix(from) {
            Ok(rest) if entry.depth() > 0 => to.join(rest),
            _ => to.to_owned(),
        };
        match copy.symlink_metadata() {
            Ok(found) if !found.is_dir() => fs::remove_file(&copy)?,
            Ok(_) if !kind.is_dir() => fs::remove_dir(&copy)?,
            _ => copy.parent().map_or(Ok(()), fs::create_dir_all)?,
        }
        if kind.is_dir() {
            fs::create_dir_all(&copy)?;
        } else if kind.is_symlink() {
            copy_link(source, &copy)?;
        } else if kind.is_file() && fs::hard_link(source, &copy).is_err() {
            fs::copy(source, &copy)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(fs::read_link(from)?, to)
}

#[cfg(windows)]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let target = fs::read_link(from)?;
    if from.is_dir() { symlink_dir(target, to) } else { symlink_file(target, to) }
}

/// Lets a rewritten file be used by whoever could before. Whether it is executable stays as it is.
pub(crate) fn restore_access(file: &Path, before: &Metadata) {
    let Some(now) = file.symlink_metadata().ok().filter(|it| it.is_file() && before.is_file())
    else {
        return;
    };
    #[cfg(unix)]
    let access = {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        let mode = match (before.mode() & 0o100 != 0, now.mode() & 0o100 != 0) {
            (false, true) => before.mode() | (before.mode() & 0o444) >> 2,
            (true, false) => before.mode() & !0o111,
            _ => before.mode(),
        };
        fs::Permissions::from_mode(mode)
    };
    #[cfg(not(unix))]
    let access = before.permissions();
    if access != now.permissions() {
        fs::set_permissions(file, access).ok();
    }
}
