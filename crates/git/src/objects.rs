//! The store's objects through git2.

use std::path::{Path, PathBuf};

use git2::{ObjectType, Odb, Oid, Tree};
use model::{Error, ErrorCode, Result, SnapshotId};

const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/// Reads the objects in these folders and nothing else of a repository, so its format for refs
/// and its index do not matter.
pub(crate) fn reader(folders: &[&Path]) -> Result<git2::Repository> {
    let odb = Odb::new().map_err(unreadable)?;
    for folder in folders {
        odb.add_disk_alternate(&folder.to_string_lossy()).map_err(unreadable)?;
    }
    git2::Repository::from_odb(odb).map_err(unreadable)
}

pub(crate) fn oid(id: &SnapshotId) -> Result<Oid> {
    Oid::from_str(id.as_str()).ok().filter(|_| id.as_str().len() == 40).ok_or_else(|| {
        Error::invalid(format!("{:?} is not a snapshot's id.", id.as_str()))
            .hint("Give all 40 characters, as `signalbox changes` prints them.")
    })
}

pub(crate) fn loose_path(objects: &Path, object: Oid) -> PathBuf {
    let hex = object.to_string();
    objects.join(&hex[..2]).join(&hex[2..])
}

/// Visits every object of `tree` that `base` does not have at the same path. A folder that is gone
/// is not entered.
pub(crate) fn beyond(
    objects: &git2::Repository,
    tree: Oid,
    base: Option<Oid>,
    visit: &mut impl FnMut(Oid) -> Result<(), git2::Error>,
) -> Result<(), git2::Error> {
    if base == Some(tree) {
        return Ok(());
    }
    visit(tree)?;
    let base: Option<Tree> = base.and_then(|base| objects.find_tree(base).ok());
    let folder = match objects.find_tree(tree) {
        Err(why) if why.code() == git2::ErrorCode::NotFound => return Ok(()),
        found => found?,
    };
    for entry in &folder {
        let before = base.as_ref().and_then(|base| base.get_name_bytes(entry.name_bytes()));
        let before = before.map(|before| before.id());
        match entry.kind() {
            Some(ObjectType::Tree) => beyond(objects, entry.id(), before, visit)?,
            Some(ObjectType::Blob) if before != Some(entry.id()) => visit(entry.id())?,
            _ => {}
        }
    }
    Ok(())
}

pub(crate) fn empty_tree() -> SnapshotId {
    SnapshotId(EMPTY_TREE.into())
}

pub(crate) fn unreadable(why: git2::Error) -> Error {
    if why.code() == git2::ErrorCode::NotFound {
        Error::not_found("That snapshot is no longer kept.")
            .hint("Old snapshots make room for new ones. Look at the present changes instead.")
    } else {
        Error::new(ErrorCode::Git, format!("Could not use the snapshot store: {}.", why.message()))
            .hint("Check that the data directory is writable and its disk is not full.")
    }
}
