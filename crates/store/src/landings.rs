use model::{LandingState, PullRequest, Result, Underway, WorkspaceId};
use rusqlite::{OptionalExtension, Row, params};

use crate::Store;
use crate::columns::{Json, Text};

pub struct LandingRecord {
    pub id: i64,
    pub workspace: WorkspaceId,
    pub state: LandingState,
    pub underway: Underway,
}

impl Store {
    /// Takes the place of the workspace's earlier attempt, unless that one landed.
    pub fn note_underway(&self, workspace: &WorkspaceId, underway: &Underway) -> Result<i64> {
        self.with(|db| {
            let (id, landed) = (workspace.as_str(), Text(LandingState::Landed));
            db.execute("DELETE FROM landings WHERE workspace = ? AND state <> ?", (id, landed))?;
            let insert = "INSERT INTO landings (workspace, state, underway) VALUES (?, ?, ?)";
            db.execute(insert, params![id, Text(LandingState::Underway), Json(underway)])?;
            Ok(db.last_insert_rowid())
        })
    }

    /// Without a state, the attempt is forgotten.
    pub fn settle_landing(&self, id: i64, state: Option<LandingState>) -> Result<()> {
        self.with(|db| match state {
            Some(it) => db.execute("UPDATE landings SET state = ? WHERE id = ?", (Text(it), id)),
            None => db.execute("DELETE FROM landings WHERE id = ?", [id]),
        })
        .map(drop)
    }

    /// Latest first.
    pub fn landings(&self, workspace: &WorkspaceId) -> Result<Vec<LandingRecord>> {
        self.with(|db| {
            let sql = "SELECT * FROM landings WHERE workspace = ? ORDER BY id DESC";
            db.prepare_cached(sql)?.query_map([workspace.as_str()], record)?.collect()
        })
    }

    pub fn landings_underway(&self) -> Result<Vec<LandingRecord>> {
        self.with(|db| {
            let mut rows = db.prepare("SELECT * FROM landings WHERE state = ?")?;
            rows.query_map([Text(LandingState::Underway)], record)?.collect()
        })
    }

    pub fn pull_request(&self, workspace: &WorkspaceId) -> Result<Option<PullRequest>> {
        self.json_of("SELECT request FROM pull_requests WHERE workspace = ?", [workspace.as_str()])
    }

    pub fn set_pull_request(&self, workspace: &WorkspaceId, request: &PullRequest) -> Result<()> {
        let sql = "REPLACE INTO pull_requests VALUES (?, ?)";
        self.with(|db| db.execute(sql, (workspace.as_str(), Json(request)))).map(drop)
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
        workspace: WorkspaceId(row.get("workspace")?),
        state: row.get::<_, Text<_>>("state")?.0,
        underway: row.get::<_, Json<_>>("underway")?.0,
    })
}
