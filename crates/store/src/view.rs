//! What clients store to restore their view: JSON text by key.

use std::collections::BTreeMap;

use model::Result;
use rusqlite::{OptionalExtension, Transaction};

use crate::Database;
use crate::columns::Json;

impl Database {
    /// The values at `keys`, or all of them.
    pub fn view_state(&self, keys: Option<&[String]>) -> Result<BTreeMap<String, String>> {
        self.with(|db| {
            let sql = "SELECT key, value FROM view_state
                       WHERE ?1 IS NULL OR key IN (SELECT value FROM json_each(?1))";
            db.prepare(sql)?.query_map([keys.map(Json)], |row| row.try_into())?.collect()
        })
    }

    pub fn set_view_state(&self, key: &str, value: Option<&str>) -> Result<()> {
        self.with(|db| set(db, key, value))
    }

    /// Replaces a value with what `change` makes of it, with no other write in between.
    pub fn change_view_state(
        &self,
        key: &str,
        change: impl FnOnce(Option<String>) -> Result<Option<String>>,
    ) -> Result<()> {
        self.with(|db| {
            let sql = "SELECT value FROM view_state WHERE key = ?";
            match change(db.query_row(sql, [key], |row| row.get(0)).optional()?) {
                Ok(value) => set(db, key, value.as_deref()).map(Ok),
                Err(refusal) => Ok(Err(refusal)),
            }
        })?
    }
}

fn set(db: &Transaction, key: &str, value: Option<&str>) -> rusqlite::Result<()> {
    match value {
        Some(value) => db.execute("REPLACE INTO view_state VALUES (?, ?)", (key, value)),
        None => db.execute("DELETE FROM view_state WHERE key = ?", [key]),
    }
    .map(drop)
}
