use std::path::PathBuf;

use model::{ChatId, ProjectId, Result, SandboxSettings, UNSANDBOXED, now};
use rusqlite::OptionalExtension;

use crate::Database;
use crate::columns::Json;

const ALLOWED: &str = "FROM permissions WHERE project = ? AND key = ? AND chat IS NULL";

impl Database {
    pub fn sandbox(&self, project: &ProjectId) -> Result<SandboxSettings> {
        self.with(|db| {
            let mut allowed = db.prepare_cached(&format!("SELECT 1 {ALLOWED}"))?;
            let allow_unsandboxed = allowed.exists([project.as_str(), UNSANDBOXED.0])?;
            let mut row = db.prepare_cached("SELECT * FROM sandboxes WHERE project = ?")?;
            let stored = row.query_row([project.as_str()], |row| {
                Ok(SandboxSettings {
                    enabled: row.get("enabled")?,
                    network: row.get("network")?,
                    folders: row.get::<_, Json<Vec<PathBuf>>>("folders")?.0,
                    allow_unsandboxed,
                })
            });
            Ok(SandboxSettings { allow_unsandboxed, ..stored.optional()?.unwrap_or_default() })
        })
    }

    pub fn set_sandbox(&self, project: &ProjectId, settings: &SandboxSettings) -> Result<()> {
        let SandboxSettings { enabled, network, folders, allow_unsandboxed } = settings;
        let (project, (key, label)) = (project.as_str(), UNSANDBOXED);
        self.with(|db| {
            let row = (project, enabled, network, Json(folders));
            db.execute("REPLACE INTO sandboxes VALUES (?, ?, ?, ?)", row)?;
            db.execute(&format!("DELETE {ALLOWED}"), [project, key])?;
            if *allow_unsandboxed {
                let sql =
                    "INSERT INTO permissions (project, key, label, given_at) VALUES (?, ?, ?, ?)";
                db.execute(sql, (project, key, label, now()))?;
            }
            Ok(())
        })
    }

    pub fn set_read_only(&self, chat: &ChatId, read_only: bool) -> Result<()> {
        let sql = "UPDATE chats SET read_only = ? WHERE id = ?";
        self.with(|db| db.execute(sql, (read_only, chat.as_str()))).map(drop)
    }
}
