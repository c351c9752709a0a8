use model::{AfterTurn, ProjectId, Result, ScriptResult, SnapshotId, WorkspaceId};
use rusqlite::OptionalExtension;

use crate::Database;
use crate::columns::Json;

/// The most check results that are kept, for all projects together. An older one is only checked
/// again.
const MAX_VERDICTS: i64 = 500;

impl Database {
    pub fn script_result(
        &self,
        workspace: &WorkspaceId,
        script: &str,
    ) -> Result<Option<ScriptResult>> {
        let sql = "SELECT result FROM script_results WHERE workspace = ? AND script = ?";
        self.json_of(sql, [workspace.as_str(), script])
    }

    pub fn set_script_result(
        &self,
        workspace: &WorkspaceId,
        script: &str,
        result: &ScriptResult,
    ) -> Result<()> {
        let sql = "REPLACE INTO script_results VALUES (?, ?, ?)";
        self.with(|db| db.execute(sql, (workspace.as_str(), script, Json(result)))).map(drop)
    }

    /// How a check by `command` last ended on exactly this tree.
    pub fn verdict(
        &self,
        project: &ProjectId,
        tree: &SnapshotId,
        command: &str,
    ) -> Result<Option<ScriptResult>> {
        let sql = "SELECT result FROM verdicts WHERE project = ? AND tree = ? AND command = ?";
        self.json_of(sql, [project.as_str(), tree.as_str(), command])
    }

    pub fn set_verdict(
        &self,
        project: &ProjectId,
        tree: &SnapshotId,
        result: &ScriptResult,
    ) -> Result<()> {
        self.with(|db| {
            let sql = "REPLACE INTO verdicts (project, tree, command, result) VALUES (?, ?, ?, ?)";
            db.execute(sql, (project.as_str(), tree.as_str(), &result.command, Json(result)))?;
            db.execute(
                "DELETE FROM verdicts WHERE id <= ?",
                [db.last_insert_rowid() - MAX_VERDICTS],
            )
            .map(drop)
        })
    }

    pub fn after_turn(&self, project: &ProjectId) -> Result<AfterTurn> {
        let sql = "SELECT choice FROM after_turn WHERE project = ?";
        Ok(self.json_of(sql, [project.as_str()])?.unwrap_or_default())
    }

    pub fn set_after_turn(&self, project: &ProjectId, choice: AfterTurn) -> Result<()> {
        let sql = "REPLACE INTO after_turn VALUES (?, ?)";
        self.with(|db| db.execute(sql, (project.as_str(), Json(choice)))).map(drop)
    }

    /// Which of `ranges` a workspace has. They are dealt in turn; when they run out, the workspace
    /// that has had its range longest gives it up, and gets another at its next use.
    pub fn port_range(&self, workspace: &WorkspaceId, ranges: u32) -> Result<u32> {
        self.with(|db| {
            let mut row =
                db.prepare_cached("SELECT number FROM port_ranges WHERE workspace = ?")?;
            let number = match row.query_row([workspace.as_str()], |row| row.get(0)).optional()? {
                Some(number) => number,
                None => {
                    let insert = "INSERT INTO port_ranges (workspace) VALUES (?) RETURNING number";
                    let number: u32 = db.query_row(insert, [workspace.as_str()], |it| it.get(0))?;
                    db.execute("DELETE FROM port_ranges WHERE number <= ? - ?", (number, ranges))?;
                    number
                }
            };
            Ok((number - 1) % ranges)
        })
    }
}
