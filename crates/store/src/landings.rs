use model::{LandedRange, LandingState, Result, Tryout, WorkspaceId};
use rusqlite::{OptionalExtension, Row, Transaction};

use crate::Database;
use crate::columns::{Json, Text};

pub struct LandingRecord {
    pub id: i64,
    pub state: LandingState,
    /// What it put on the base, or None if it was interrupted.
    pub landed: Option<LandedRange>,
}

pub(crate) fn add(
    db: &Transaction,
    workspace: &WorkspaceId,
    state: LandingState,
    landed: Option<&LandedRange>,
) -> rusqlite::Result<()> {
    let sql = "INSERT INTO landings (workspace, state, landed) VALUES (?, ?, ?)";
    db.execute(sql, (workspace.as_str(), Text(state), Json(landed))).map(drop)
}

impl Database {
    /// A workspace's landings, latest first.
    pub fn landings(&self, workspace: &WorkspaceId) -> Result<Vec<LandingRecord>> {
        self.with(|db| {
            let sql = "SELECT * FROM landings WHERE workspace = ? ORDER BY id DESC";
            db.prepare_cached(sql)?.query_map([workspace.as_str()], record)?.collect()
        })
    }

    /// What a project folder holds of a task.
    pub fn tryout(&self, folder: &WorkspaceId) -> Result<Option<Tryout>> {
        self.json_of("SELECT tryout FROM tryouts WHERE folder = ?", [folder.as_str()])
    }

    /// The one JSON value that `sql` selects, if there is one.
    pub(crate) fn json_of<T: serde::de::DeserializeOwned>(
        &self,
        sql: &str,
        key: impl rusqlite::Params,
    ) -> Result<Option<T>> {
        self.with(|db| {
            let mut row = db.prepare_cached(sql)?;
            row.query_row(key, |row| Ok(row.get::<_, Json<T>>(0)?.0)).optional()
        })
    }
}

fn record(row: &Row) -> rusqlite::Result<LandingRecord> {
    Ok(LandingRecord {
        id: row.get("id")?,
        state: row.get::<_, Text<_>>("state")?.0,
        landed: row.get::<_, Json<_>>("landed")?.0,
    })
}
