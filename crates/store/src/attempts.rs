//! Which workspaces are attempts at the same prompt.

use model::{Result, WorkspaceId};

use crate::Database;

impl Database {
    pub fn add_attempts(&self, workspaces: &[WorkspaceId]) -> Result<()> {
        self.with(|db| {
            let mut insert = db.prepare("INSERT INTO attempts VALUES (?, ?, ?)")?;
            for (number, workspace) in (1u32..).zip(workspaces) {
                insert.execute((workspace.as_str(), workspaces[0].as_str(), number))?;
            }
            Ok(())
        })
    }

    /// The attempts at this workspace's prompt, itself included, with their numbers, in order.
    /// Empty if it is no attempt.
    pub fn attempts(&self, workspace: &WorkspaceId) -> Result<Vec<(u32, WorkspaceId)>> {
        self.with(|db| {
            db.prepare_cached(
                "SELECT number, workspace FROM attempts
                 WHERE contest = (SELECT contest FROM attempts WHERE workspace = ?) ORDER BY number",
            )?
            .query_map([workspace.as_str()], |row| Ok((row.get(0)?, WorkspaceId(row.get(1)?))))?
            .collect()
        })
    }
}
