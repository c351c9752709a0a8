use model::{Error, Millis, ProjectId, Result, Workspace, WorkspaceId};
use rusqlite::{OptionalExtension, Row};

use crate::Store;
use crate::columns::Text;

/// How a workspace differed from its base at its latest snapshot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    pub files: u32,
    pub added: u32,
    pub removed: u32,
    /// It has landed at least once.
    pub landed: bool,
    pub updated_at: Millis,
}

impl Store {
    pub fn workspace(&self, id: &WorkspaceId) -> Result<(Workspace, Tally)> {
        self.with(|db| {
            let mut row = db.prepare_cached("SELECT * FROM workspaces WHERE id = ?")?;
            row.query_row([id.as_str()], workspace).optional()
        })?
        .ok_or_else(|| Error::not_found(format!("There is no workspace {id}.")))
    }

    /// Those of every project, oldest first.
    pub fn all_workspaces(&self) -> Result<Vec<(Workspace, Tally)>> {
        self.with(|db| {
            let mut rows = db.prepare_cached("SELECT * FROM workspaces ORDER BY rowid")?;
            rows.query_map([], workspace)?.collect()
        })
    }
}

fn workspace(row: &Row) -> rusqlite::Result<(Workspace, Tally)> {
    let workspace = Workspace {
        id: WorkspaceId(row.get("id")?),
        project: ProjectId(row.get("project")?),
        name: row.get("name")?,
        title: row.get("title")?,
        path: row.get::<_, Text<_>>("path")?.0,
        branch: row.get("branch")?,
        base: row.get("base")?,
        kind: row.get::<_, Text<_>>("kind")?.0,
        created_at: row.get("created_at")?,
    };
    let tally = Tally {
        files: row.get("files")?,
        added: row.get("added")?,
        removed: row.get("removed")?,
        landed: row.get("landed")?,
        updated_at: row.get("updated_at")?,
    };
    Ok((workspace, tally))
}
