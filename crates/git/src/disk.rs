//! Files in a working tree, never reached through a symlink.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use model::RelPath;
use walkdir::WalkDir;

pub(crate) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether anything but a folder is at `path`.
pub(crate) fn is_file(root: &Path, path: &RelPath) -> bool {
    obstacle(root, path).is_none()
        && path.under(root).symlink_metadata().is_ok_and(|it| !it.is_dir())
}

/// Whether its folder lists it in exactly this spelling.
pub(crate) fn is_listed(path: &Path) -> bool {
    let entries = path.parent().and_then(|folder| folder.read_dir().ok());
    entries.into_iter().flatten().flatten().any(|it| Some(&*it.file_name()) == path.file_name())
}

/// The file or symlink that stands where one of `path`'s folders should be.
pub(crate) fn obstacle(root: &Path, path: &RelPath) -> Option<RelPath> {
    path.folders().find(|folder| folder.under(root).symlink_metadata().is_ok_and(|it| !it.is_dir()))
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
    if is_file(root, path) {
        fs::remove_file(&file)?;
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != root);
        folders.try_for_each(fs::remove_dir).ok();
    }
    Ok(())
}

/// Removes a file, a link or a folder, if one is there.
pub(crate) fn remove_any(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => remove_folder(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Whether a folder says that it is a build cache. Some virtual environments say so too, but what
/// is installed in one decides whether code runs.
pub(crate) fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").is_file() && !folder.join("pyvenv.cfg").exists()
}

/// Removes a folder, even where tools have made folders read-only, as Go does with its modules.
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

/// Writes a file so that a reader finds the old one or the new, and never a part.
pub(crate) fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut next = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    io::Write::write_all(&mut next, bytes)?;
    next.persist(file).map(drop).map_err(|failure| failure.error)
}

/// Waits until these files, and their names, are on the disk. What is not there is passed over.
pub(crate) fn sync(files: impl IntoIterator<Item = PathBuf>) {
    const THREADS: usize = 16;
    let files: Vec<PathBuf> = files.into_iter().collect();
    let folders: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
    let plain = files.iter().filter(|it| it.symlink_metadata().is_ok_and(|it| it.is_file()));
    let all: Vec<&Path> = plain.map(PathBuf::as_path).chain(folders).collect();
    // Side by side, so that the disk serves many with one flush.
    std::thread::scope(|scope| {
        for share in all.chunks(all.len().div_ceil(THREADS).max(4)) {
            scope.spawn(move || {
                for path in share {
                    // Windows flushes only what is open for writing, and no folder.
                    let opened = fs::File::options().read(true).write(cfg!(windows)).open(path);
                    opened.and_then(|file| file.sync_all()).ok();
                }
            });
        }
    });
}

/// Gives `to` what is at or below `from`, with its modes and times. Hard links make that free.
pub(crate) fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    duplicate(from, to, |source, copy| {
        fs::hard_link(source, copy).or_else(|_| copy_file(source, copy))
    })
}

/// As `mirror`, but writing to one leaves the other as it was.
pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    duplicate(from, to, copy_file)
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let (mut source, mut copy) = (fs::File::open(from)?, fs::File::create(to)?);
    let about = source.metadata()?;
    copy.set_permissions(about.permissions())?;
    io::copy(&mut source, &mut copy)?;
    copy.set_modified(about.modified()?)
}

fn duplicate(from: &Path, to: &Path, file: fn(&Path, &Path) -> io::Result<()>) -> io::Result<()> {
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
            symlink(&fs::read_link(source)?, &copy)?;
        } else if kind.is_file() {
            file(source, &copy)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let is_folder = link.parent().is_some_and(|folder| folder.join(target).is_dir());
    if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
}

/// A plain file's mode, as git records it.
pub(crate) fn git_mode(about: &Metadata) -> u32 {
    #[cfg(unix)]
    let is_executable = std::os::unix::fs::MetadataExt::mode(about) & 0o100 != 0;
    #[cfg(not(unix))]
    let is_executable = about.is_dir();
    if is_executable { 0o100755 } else { 0o100644 }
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
