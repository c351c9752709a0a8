use std::collections::HashMap;

use model::{Result, WorkspaceId};

use crate::Database;

impl Database {
    /// By spec id, the fingerprint of the files for which the person said it is still true.
    pub fn confirmations(&self, workspace: &WorkspaceId) -> Result<HashMap<String, String>> {
        self.with(|db| {
            let mut rows =
                db.prepare("SELECT spec, fingerprint FROM confirmations WHERE workspace = ?")?;
            rows.query_map([workspace.as_str()], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        })
    }

    /// Records that a spec is still true for the files with this fingerprint. Without one, takes
    /// the confirmation back.
    pub fn confirm(&self, workspace: &WorkspaceId, spec: &str, print: Option<&str>) -> Result<()> {
        let id = workspace.as_str();
        self.with(|db| match print {
            Some(print) => db.execute(
                "INSERT OR REPLACE INTO confirmations VALUES (?, ?, ?)",
                (id, spec, print),
            ),
            None => {
                db.execute("DELETE FROM confirmations WHERE workspace = ? AND spec = ?", (id, spec))
            }
        })
        .map(drop)
    }
}
