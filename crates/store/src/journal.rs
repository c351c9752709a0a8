//! The journal of operations that take several steps.

use model::{Fact, LandingState, Millis, Operation, Result, Start, WorkspaceId, now};
use rusqlite::{OptionalExtension, Transaction};

use crate::columns::{Json, Text};
use crate::{Database, landings, steps, team, workspaces};

/// An operation that the journal has recorded and that has not finished.
pub struct OpenOperation {
    pub operation: Operation,
    /// When it was recorded.
    pub at: Millis,
}

impl Database {
    /// Stores the facts, and `next` in place of the workspace's open operation. It is on the disk
    /// when this returns, and so is all that was stored before.
    pub fn record(
        &self,
        workspace: &WorkspaceId,
        facts: &[Fact],
        next: Option<&Operation>,
    ) -> Result<()> {
        self.durably(|db| {
            facts.iter().try_for_each(|fact| apply(db, workspace, fact))?;
            let id = workspace.as_str();
            if next == Some(&Operation::BuildLanding) {
                let sql = "DELETE FROM landings WHERE workspace = ? AND state <> ?";
                db.execute(sql, (id, Text(LandingState::Landed)))?;
            }
            match next {
                Some(next) => {
                    db.execute("REPLACE INTO operations VALUES (?, ?, ?)", (id, Json(next), now()))
                }
                None => db.execute("DELETE FROM operations WHERE workspace = ?", [id]),
            }
            .map(drop)
        })
    }

    /// Stores a fact that is part of no operation.
    pub fn note(&self, workspace: &WorkspaceId, fact: &Fact) -> Result<()> {
        self.with(|db| apply(db, workspace, fact))
    }

    /// As `note`, unless the workspace has an open operation or its start is no longer `seen`.
    pub fn note_if_idle(
        &self,
        workspace: &WorkspaceId,
        seen: Option<&Start>,
        facts: &[Fact],
    ) -> Result<bool> {
        self.with(|db| {
            let sql = "SELECT start FROM workspaces WHERE id = ?1
                       AND NOT EXISTS (SELECT 1 FROM operations WHERE workspace = ?1)";
            let start =
                db.query_row(sql, [workspace.as_str()], |row| row.get::<_, Option<Json<Start>>>(0));
            if start.optional()?.flatten().is_none_or(|start| Some(&start.0) != seen) {
                return Ok(false);
            }
            facts.iter().try_for_each(|fact| apply(db, workspace, fact)).map(|()| true)
        })
    }

    pub fn open_operation(&self, workspace: &WorkspaceId) -> Result<Option<OpenOperation>> {
        self.with(|db| {
            let mut row =
                db.prepare_cached("SELECT operation, at FROM operations WHERE workspace = ?")?;
            row.query_row([workspace.as_str()], |row| {
                Ok(OpenOperation { operation: row.get::<_, Json<_>>(0)?.0, at: row.get(1)? })
            })
            .optional()
        })
    }

    /// The workspaces with an open operation, oldest first.
    pub fn unsettled_workspaces(&self) -> Result<Vec<WorkspaceId>> {
        self.with(|db| {
            let mut rows = db.prepare_cached("SELECT workspace FROM operations ORDER BY at")?;
            rows.query_map([], |row| row.get(0).map(WorkspaceId))?.collect()
        })
    }
}

fn apply(db: &Transaction, workspace: &WorkspaceId, fact: &Fact) -> rusqlite::Result<()> {
    let id = workspace.as_str();
    let update = |change: &str, value: &dyn rusqlite::ToSql| {
        db.execute(&format!("UPDATE workspaces SET {change} WHERE id = ?2"), (value, id)).map(drop)
    };
    match fact {
        Fact::Start(start) => update("start = ?1", &Json(start)),
        Fact::Base(base) => update("base = ?1", base),
        Fact::Landed(range) => {
            update("landed = 1, updated_at = ?1", &now())?;
            db.execute("DELETE FROM built_steps WHERE workspace = ? AND landed", [id])?;
            db.execute("UPDATE built_steps SET landed = 1 WHERE workspace = ?", [id])?;
            landings::add(db, workspace, LandingState::Landed, Some(range))
        }
        Fact::LandingUndone(landing) => {
            db.execute("UPDATE built_steps SET landed = 0 WHERE workspace = ?", [id])?;
            let sql = "UPDATE landings SET state = ? WHERE id = ?";
            db.execute(sql, (Text(LandingState::Undone), landing)).map(drop)
        }
        Fact::LandingInterrupted => landings::add(db, workspace, LandingState::Interrupted, None),
        Fact::Steps { steps, undone } => steps::mark(db, workspace, steps, *undone),
        Fact::NewStep { kind, change, undone } => {
            steps::add(db, workspace, kind, change, *undone).map(drop)
        }
        Fact::Merged { writer, report, start } => team::merged(db, writer, report, start),
        Fact::Placed(placed) => workspaces::place(db, placed),
        Fact::StackedOn(parent) => {
            update("stacked_on = ?1", &parent.as_ref().map(|it| it.as_str()))
        }
        Fact::MergedOnForge => {
            update("landed = 1, updated_at = ?1", &now())?;
            db.execute("DELETE FROM built_steps WHERE workspace = ?", [id])?;
            let sql = "UPDATE pull_requests SET progress = json_set(progress, '$.isSettled', json('true'))
                WHERE workspace = ?";
            db.execute(sql, [id]).map(drop)
        }
        Fact::Tryout(Some(tryout)) => {
            db.execute("REPLACE INTO tryouts VALUES (?, ?)", (id, Json(tryout))).map(drop)
        }
        Fact::Tryout(None) => db.execute("DELETE FROM tryouts WHERE folder = ?", [id]).map(drop),
        Fact::Warning(sentence) => update("warnings = json_insert(warnings, '$[#]', ?1)", sentence),
    }
}
