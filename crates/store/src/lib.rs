//! SQLite and its migrations. It is synchronous, and knows neither git nor the protocol.

mod agents;
mod attempts;
mod budgets;
mod charges;
mod chats;
mod columns;
mod confirmations;
mod entries;
mod journal;
mod landings;
mod migrations;
mod permissions;
mod plans;
mod projects;
mod pull_requests;
mod queue;
mod review;
mod sandbox;
mod scripts;
mod search;
mod steps;
mod team;
mod terminals;
mod trust;
mod verdicts;
mod view;
mod workspaces;

use std::path::{Path, PathBuf};

use model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use rusqlite::{Connection, Transaction};

pub use attempts::Rank;
pub use budgets::BudgetSpent;
pub use charges::Spent;
pub use chats::{Chat, Digest, NewChat};
pub use journal::OpenOperation;
pub use landings::LandingRecord;
pub use permissions::Permission;
pub use queue::{Delivered, Due, Queued};
pub use review::{LastReviewed, PastTurn};
pub use sandbox::Registries;
pub use search::Hit;
pub use terminals::SavedScreen;
pub use verdicts::StoredReview;
pub use workspaces::ChangeCounts;

/// The one SQLite file of a data directory.
pub struct Database {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Database {
    /// Opens the database, or makes it, and brings its schema up to date.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = migrations::open(path)?;
        Ok(Self { path: path.to_owned(), connection: Mutex::new(connection) })
    }

    /// Moves what the write-ahead log holds into the file, so that a copy of it alone is whole.
    pub fn settle(&self) -> Result<()> {
        let settled = self.connection.lock().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        settled.map_err(|cause| explain(&self.path, &cause))
    }

    /// Runs `work` in one transaction.
    fn with<T>(&self, work: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        transact(&mut self.connection.lock(), work).map_err(|cause| explain(&self.path, &cause))
    }

    /// As `with`, for what the person deletes. The file's pages are overwritten, and this empties the
    /// write-ahead log, which holds their earlier states.
    fn erasing<T>(&self, work: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        let done = self.with(work)?;
        self.settle().map(|()| done)
    }

    /// As `with`, and waits for the disk.
    fn durably<T>(&self, work: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        let mut connection = self.connection.lock();
        let run = || {
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
            let done = transact(&mut connection, work);
            connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF")?;
            done
        };
        run().map_err(|cause| explain(&self.path, &cause))
    }
}

fn transact<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = connection.transaction()?;
    let value = work(&transaction)?;
    transaction.commit().map(|()| value)
}

fn explain(path: &Path, cause: &rusqlite::Error) -> Error {
    use rusqlite::ErrorCode::*;
    let hint = match cause.sqlite_error_code() {
        Some(DiskFull) => "Free some disk space and try again.",
        Some(ReadOnly | CannotOpen | PermissionDenied) => {
            "Make that folder writable, or set SIGNALBOX_HOME to one that is."
        }
        Some(DatabaseCorrupt | NotADatabase) => {
            "It was left as it is. Restore it from a backup, or move it aside to start afresh; \
             your worktrees and branches do not depend on it."
        }
        _ => "Try again.",
    };
    let message = format!("The database {} cannot be used: {cause}.", path.display());
    Error::new(ErrorCode::Storage, message).hint(hint)
}
