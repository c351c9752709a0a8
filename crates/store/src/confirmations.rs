//! What the person has said is still true, and who wrote the commits that say so.

use std::collections::HashMap;

use model::{Result, WorkspaceId};
use rusqlite::OptionalExtension;

use crate::Database;

impl Database {
    /// By spec id, the marks of what is confirmed.
    pub fn confirmations(&self, workspace: &WorkspaceId) -> Result<HashMap<String, Vec<String>>> {
        self.with(|db| {
            let mut rows =
                db.prepare("SELECT spec, fingerprint FROM confirmations WHERE workspace = ?")?;
            let marks = |text: String| text.split_whitespace().map(str::to_owned).collect();
            rows.query_map([workspace.as_str()], |row| Ok((row.get(0)?, marks(row.get(1)?))))?
                .collect()
        })
    }

    /// Changes which marks of a spec are confirmed.
    pub fn confirm(
        &self,
        workspace: &WorkspaceId,
        spec: &str,
        change: impl FnOnce(&mut Vec<String>),
    ) -> Result<()> {
        let id = workspace.as_str();
        self.with(|db| {
            let take =
                "DELETE FROM confirmations WHERE workspace = ? AND spec = ? RETURNING fingerprint";
            let known: Option<String> =
                db.query_row(take, (id, spec), |row| row.get(0)).optional()?;
            let mut marks =
                known.iter().flat_map(|it| it.split_whitespace()).map(str::to_owned).collect();
            change(&mut marks);
            if !marks.is_empty() {
                db.execute(
                    "INSERT INTO confirmations VALUES (?, ?, ?)",
                    (id, spec, marks.join(" ")),
                )?;
            }
            Ok(())
        })
    }

    /// Whether a model wrote the commit message with this hash. If that is not known yet, it is
    /// recorded as `first_seen` says.
    pub fn is_by_model(
        &self,
        workspace: &WorkspaceId,
        message: &str,
        first_seen: Option<bool>,
    ) -> Result<Option<bool>> {
        let id = workspace.as_str();
        self.with(|db| {
            if let Some(by_model) = first_seen {
                db.execute(
                    "INSERT OR IGNORE INTO confirming_messages VALUES (?, ?, ?)",
                    (id, message, by_model),
                )?;
            }
            let sql =
                "SELECT by_model FROM confirming_messages WHERE workspace = ? AND message = ?";
            db.query_row(sql, (id, message), |row| row.get(0)).optional()
        })
    }
}
