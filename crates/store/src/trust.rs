use std::collections::HashSet;

use model::{ProjectId, Result};

use crate::Database;

impl Database {
    /// The hashes of what the person has trusted in a project.
    pub fn trusted(&self, project: &ProjectId) -> Result<HashSet<String>> {
        self.with(|db| {
            let mut rows = db.prepare("SELECT hash FROM trusted WHERE project = ?")?;
            rows.query_map([project.as_str()], |row| row.get(0))?.collect()
        })
    }

    pub fn trust(&self, project: &ProjectId, hashes: &[String]) -> Result<()> {
        self.with(|db| {
            let mut insert = db.prepare("INSERT OR IGNORE INTO trusted VALUES (?, ?)")?;
            hashes.iter().try_for_each(|hash| insert.execute((project.as_str(), hash)).map(drop))
        })
    }

    /// Withdraws trust from these hashes, or without them from everything, including what the
    /// repository no longer holds.
    pub fn distrust(&self, project: &ProjectId, hashes: Option<&[String]>) -> Result<()> {
        self.with(|db| match hashes {
            None => {
                db.execute("DELETE FROM trusted WHERE project = ?", [project.as_str()]).map(drop)
            }
            Some(hashes) => {
                let mut delete =
                    db.prepare("DELETE FROM trusted WHERE project = ? AND hash = ?")?;
                hashes
                    .iter()
                    .try_for_each(|hash| delete.execute((project.as_str(), hash)).map(drop))
            }
        })
    }
}
