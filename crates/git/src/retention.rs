//! Keeps the store within its bounds.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use git2::Oid;
use model::Result;

use crate::store::unwritable;
use crate::{Store, objects};

const INTERVAL: Duration = Duration::from_secs(60 * 60);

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

impl Store {
    pub fn prune(&self, retention: Retention) -> Result<()> {
        let _alone = self.growing.write();
        self.sweep(retention)
    }

    /// Never waits for a snapshot that is being taken; the next one will try again.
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
        let pinned: HashSet<_> = self.trail_ends().iter().map(|it| self.ticket(it)).collect();
        tickets.sort_by_cached_key(|it| {
            Reverse((pinned.contains(it), it.metadata().and_then(|it| it.modified()).ok()))
        });

        let (objects, own_objects) = (self.objects()?, self.own_objects());
        let (mut wanted, mut entered, mut bytes) = (HashSet::new(), HashSet::new(), 0);
        for (place, ticket) in tickets.iter().enumerate() {
            let mut more = HashSet::new();
            let needed = place == 0 || pinned.contains(ticket);
            let fresh = age(ticket).is_none_or(|age| age <= retention.age);
            if let Some(tree) = ticket.file_name().and_then(|it| Oid::from_str(it.to_str()?).ok())
                && (needed || fresh && bytes <= retention.bytes)
            {
                let base = fs::read_to_string(ticket).ok().and_then(|it| Oid::from_str(&it).ok());
                let walked = objects::beyond(&objects, tree, base, &mut |object, before| {
                    let path = objects::loose_path(&own_objects, object);
                    if !wanted.contains(&path) && more.insert(path.clone()) {
                        bytes += path.metadata().map_or(0, |it| it.len());
                    }
                    Ok(entered.insert((object, before)))
                });
                // Nothing is deleted on the strength of a walk that could not read the disk.
                if let Err(why) = walked
                    && why.code() != git2::ErrorCode::NotFound
                {
                    return Err(objects::unreadable(why));
                }
                if needed || bytes <= retention.bytes {
                    wanted.extend(more);
                    continue;
                }
            }
            fs::remove_file(ticket).map_err(unwritable)?;
        }

        let is_fan_out = |folder: &&PathBuf| folder.file_name().is_some_and(|name| name.len() == 2);
        for folder in children(&own_objects)?.iter().filter(is_fan_out) {
            for object in children(folder)?.iter().filter(|object| !wanted.contains(*object)) {
                fs::remove_file(object).map_err(unwritable)?;
            }
        }
        for index in children(&self.folder.join("indexes"))? {
            if age(&index).is_some_and(|age| age > retention.age) {
                fs::remove_file(index).map_err(unwritable)?;
            }
        }
        self.recent_diffs.lock().clear();
        Ok(())
    }
}

fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(unwritable)?;
    entries.map(|entry| entry.map(|entry| entry.path()).map_err(unwritable)).collect()
}

fn age(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok()
}
