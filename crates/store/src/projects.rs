use std::path::Path;

use model::{Error, Project, ProjectId, Result, WorkspaceId};
use rusqlite::{OptionalExtension, Row, params};

use crate::Database;
use crate::columns::Text;

impl Database {
    /// The projects, most recently opened first.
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

    /// All projects, forgotten ones too, each with whether it is forgotten.
    pub fn all_projects(&self) -> Result<Vec<(Project, bool)>> {
        self.with(|db| {
            let mut rows = db.prepare_cached("SELECT * FROM projects ORDER BY opened_at DESC")?;
            rows.query_map([], |row| Ok((project(row)?, row.get("forgotten")?)))?.collect()
        })
    }

    /// Stores a project's name and path.
    pub fn update_project(&self, Project { id, name, path, .. }: &Project) -> Result<()> {
        let sql = "UPDATE projects SET name = ?, path = ? WHERE id = ?";
        self.with(|db| db.execute(sql, (name, Text(path), id.as_str()))).map(drop)
    }

    pub fn set_repository(&self, id: &ProjectId, repository: &str) -> Result<()> {
        let sql = "UPDATE projects SET repository = ?2 WHERE id = ?1 AND repository IS NOT ?2";
        self.with(|db| db.execute(sql, (id.as_str(), repository))).map(drop)
    }

    /// The projects that were opened from this repository, or from a copy of it.
    pub fn projects_of(&self, repository: &str) -> Result<Vec<ProjectId>> {
        self.with(|db| {
            let mut rows = db.prepare_cached("SELECT id FROM projects WHERE repository = ?")?;
            rows.query_map([repository], |row| row.get(0).map(ProjectId))?.collect()
        })
    }

    /// The folders of each two projects of which one is a copy of the other, both ways round.
    pub fn copies(&self) -> Result<Vec<[std::path::PathBuf; 2]>> {
        self.with(|db| {
            let mut rows = db.prepare_cached(
                "SELECT a.path, b.path FROM projects a JOIN projects b USING (repository)
                 WHERE a.id != b.id",
            )?;
            let path = |row: &rusqlite::Row, at| row.get::<_, String>(at).map(Into::into);
            rows.query_map([], |row| Ok([path(row, 0)?, path(row, 1)?]))?.collect()
        })
    }

    /// Gives `kept` the folder of its copy `gone`, and all that was done there. `names` are for
    /// the tasks of `gone`; the two project folders' chats and histories become one.
    pub fn merge_projects(
        &self,
        kept: &ProjectId,
        gone: &Project,
        names: &[(WorkspaceId, String)],
    ) -> Result<()> {
        let ids = (kept.as_str(), gone.id.as_str());
        let folder = |project| {
            format!("(SELECT id FROM workspaces WHERE project = {project} AND kind = 'default')")
        };
        self.durably(|db| {
            for table in ["chats", "steps"] {
                let (to, from) = (folder("?1"), folder("?2"));
                db.execute(
                    &format!("UPDATE {table} SET workspace = {to} WHERE workspace = {from}"),
                    ids,
                )?;
            }
            let (to, from) = (folder("?1"), folder("?2"));
            let moved =
                format!("UPDATE OR IGNORE comments SET workspace = {to} WHERE workspace = {from}");
            db.execute(&moved, ids)?;
            for (id, name) in names {
                let sql = "UPDATE workspaces SET project = ?, name = ? WHERE id = ?";
                db.execute(sql, (kept.as_str(), name, id.as_str()))?;
            }
            for table in ["trusted", "permissions", "charges", "sandboxes", "after_turn"] {
                db.execute(
                    &format!("UPDATE OR IGNORE {table} SET project = ?1 WHERE project = ?2"),
                    ids,
                )?;
            }
            db.execute("DELETE FROM workspaces WHERE project = ?", [gone.id.as_str()])?;
            db.execute("DELETE FROM projects WHERE id = ?", [gone.id.as_str()])?;
            db.execute(
                "UPDATE projects SET path = ? WHERE id = ?",
                (Text(&gone.path), kept.as_str()),
            )
            .map(drop)
        })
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
