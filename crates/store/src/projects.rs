use model::{Project, ProjectId, Result};
use rusqlite::Row;

use crate::Store;
use crate::columns::Text;

impl Store {
    /// Most recently opened first.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.with(|db| {
            let mut rows = db.prepare_cached("SELECT * FROM projects ORDER BY opened_at DESC")?;
            rows.query_map([], project)?.collect()
        })
    }
}

fn project(row: &Row) -> rusqlite::Result<Project> {
    Ok(Project {
        id: ProjectId(row.get("id")?),
        name: row.get("name")?,
        path: row.get::<_, Text<_>>("path")?.0,
        opened_at: row.get("opened_at")?,
    })
}
