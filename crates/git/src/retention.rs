//! Keeps the store within its bounds.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::{ObjectType, Oid};
use model::Result;

use crate::store::unwritable;
use crate::{SnapshotStore, objects};

const INTERVAL: Duration = Duration::from_secs(60 * 60);
/// The longest that a system takes to put a write on disk.
const MAX_UNFLUSHED: Duration = Duration::from_secs(10 * 60);

/// How much a store keeps. The snapshots used longest ago go first. The latest of each working
/// tree never does.
#[derive(Clone, Copy)]
pub struct Retention {
    pub age: Duration,
    pub bytes: u64,
}

impl Default for Retention {
    fn default() -> Self {
        Self { age: Duration::from_secs(30 * 24 * 60 * 60), bytes: 2 << 30 }
    }
}

impl SnapshotStore {
    pub fn prune(&self, retention: Retention) -> Result<()> {
        let _alone = self.growing.write();
        self.sweep(retention)
    }

    /// Deletes the objects that a power cut left empty. git would take each for whole, and never
    /// write it again.
    pub(crate) fn drop_torn_objects(&self) -> Result<()> {
        let marker = self.folder.join("whole");
        let doubted = age(&marker).map(|age| age + MAX_UNFLUSHED);
        for folder in children(&self.own_objects())? {
            if folder.is_dir() && doubted.zip(age(&folder)).is_none_or(|(limit, age)| age < limit) {
                let files = children(&folder)?.into_iter();
                let mut torn = files.filter(|it| it.metadata().is_ok_and(|it| it.len() == 0));
                torn.try_for_each(fs::remove_file).map_err(unwritable)?;
            }
        }
        fs::write(marker, "\n").map_err(unwritable)
    }

    /// Prunes the store if that is due. It never waits for a snapshot that is being taken; the next
    /// one will try again.
    pub(crate) fn prune_if_due(&self) {
        if age(&self.folder.join("pruned")).is_none_or(|age| age > INTERVAL)
            && let Some(_alone) = self.growing.try_write()
            && let Err(error) = self.sweep(Retention::default())
        {
            tracing::warn!("could not prune {}: {error}", self.folder.display());
        }
    }

    fn sweep(&self, retention: Retention) -> Result<()> {
        fs::write(self.folder.join("pruned"), "\n").map_err(unwritable)?;
        let mut tickets = children(&self.folder.join("kept"))?;
        let pinned = [self.trail_ends(), self.pinned_tryouts()].concat();
        let pinned: HashSet<_> = pinned.iter().map(|it| self.ticket(it)).collect();
        tickets.sort_by_cached_key(|it| {
            Reverse((pinned.contains(it), it.metadata().and_then(|it| it.modified()).ok()))
        });

        let mut unwanted = self.loose_objects()?;
        let (objects, mut bytes) = (self.objects()?, 0);
        for (place, ticket) in tickets.iter().enumerate() {
            let needed = place == 0 || pinned.contains(ticket);
            let fresh = age(ticket).is_none_or(|age| age <= retention.age);
            if let Some(tree) = ticket.file_name().and_then(|it| Oid::from_str(it.to_str()?).ok())
                && (needed || fresh && bytes <= retention.bytes)
            {
                let taken = take_tree(&objects, tree, &mut unwanted)?;
                let sizes = taken.iter().filter_map(|(_, file)| file.metadata().ok());
                bytes += sizes.map(|it| it.len()).sum::<u64>();
                if needed || bytes <= retention.bytes {
                    continue;
                }
                unwanted.extend(taken);
            }
            fs::remove_file(ticket).map_err(unwritable)?;
        }
        for file in unwanted.values() {
            fs::remove_file(file).map_err(unwritable)?;
        }
        for index in children(&self.folder.join("indexes"))? {
            if age(&index).is_some_and(|age| age > retention.age) {
                fs::remove_file(index).map_err(unwritable)?;
            }
        }
        self.recent_diffs.lock().clear();
        Ok(())
    }

    /// Lists the store's loose objects. Also deletes what a crash left half written.
    fn loose_objects(&self) -> Result<HashMap<Oid, PathBuf>> {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        let mut found = HashMap::new();
        for folder in children(&self.own_objects())?.iter().filter(|it| name(it).len() == 2) {
            for file in children(folder)? {
                match Oid::from_str(&(name(folder) + &name(&file))) {
                    Ok(object) => drop(found.insert(object, file)),
                    Err(_) => fs::remove_file(file).map_err(unwritable)?,
                }
            }
        }
        Ok(found)
    }
}

/// Takes a tree's objects out of `loose`. A folder that the store lacks is the project's, and so
/// is all below it.
fn take_tree(
    objects: &git2::Repository,
    tree: Oid,
    loose: &mut HashMap<Oid, PathBuf>,
) -> Result<Vec<(Oid, PathBuf)>> {
    let mut taken = Vec::new();
    let mut pending = vec![(tree, true)];
    while let Some((object, is_folder)) = pending.pop() {
        let Some(file) = loose.remove(&object) else { continue };
        taken.push((object, file));
        if is_folder {
            // Nothing is deleted on the strength of a walk that could not read the disk.
            let folder = objects.find_tree(object).map_err(objects::unreadable)?;
            pending.extend(folder.iter().map(|it| (it.id(), it.kind() == Some(ObjectType::Tree))));
        }
    }
    Ok(taken)
}

fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(unwritable)?;
    entries.map(|entry| entry.map(|entry| entry.path()).map_err(unwritable)).collect()
}

fn age(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok()
}
