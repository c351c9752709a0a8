use std::path::Path;

use model::{Error, Project, ProjectId, Result};
use rusqlite::{OptionalExtension, Row, params};

use crate::Store;
use crate::columns::Text;

impl Store {
    /// Most recently opened first.
    pub fn projects(&self) -> Result<Vec<Project>> {
        self.with(|db| {
            let mut rows = db.prepare_cached(
                "SELECT * FROM projects WHERE NOT forgotten ORDER BY opened_at DESC",
            )?;
            rows.query_map([], project)?.collect()
        })
    }

    pub fn project(&self, id: &ProjectId) -> Result<Project> {
        self.with(|db| {
            let mut row = db.prepare_cached("SELECT * FROM projects WHERE id = ?")?;
            row.query_row([id.as_str()], project).optional()
        })?
        .ok_or_else(|| Error::not_found(format!("There is no project {id}.")))
    }

    /// Records the project at `path` if it is new, and puts it first among the recent ones.
    pub fn open_project(&self, path: &Path, name: &str) -> Result<Project> {
        self.with(|db| {
            let mut row = db.prepare_cached(
                "INSERT INTO projects (id, name, path, opened_at)
                 VALUES (?, ?, ?, max(?, (SELECT coalesce(max(opened_at), 0) + 1 FROM projects)))
                 ON CONFLICT (path) DO UPDATE SET opened_at = excluded.opened_at, forgotten = 0
                 RETURNING *",
            )?;
            row.query_row(params![ProjectId::fresh().0, name, Text(path), model::now()], project)
        })
    }

    /// Forgotten ones too, each with whether it is.
    pub fn all_projects(&self) -> Result<Vec<(Project, bool)>> {
        self.with(|db| {
            let mut rows = db.prepare_cached("SELECT * FROM projects ORDER BY opened_at DESC")?;
            rows.query_map([], |row| Ok((project(row)?, row.get("forgotten")?)))?.collect()
        })
    }

    /// Stores its name and path.
    pub fn update_project(&self, Project { id, name, path, .. }: &Project) -> Result<()> {
        let sql = "UPDATE projects SET name = ?, path = ? WHERE id = ?";
        self.with(|db| db.execute(sql, (name, Text(path), id.as_str()))).map(drop)
    }

    pub fn forget_project(&self, id: &ProjectId) -> Result<()> {
        let sql = "UPDATE projects SET forgotten = 1 WHERE id = ?";
        self.with(|db| db.execute(sql, [id.as_str()])).map(drop)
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
