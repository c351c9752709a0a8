//! Comments, Viewed marks, and the turns that a review can look at.

use std::collections::{HashMap, HashSet};

use model::{ChatId, Entry, Receipt, RelPath, Result, Seq, SnapshotId, Thread, WorkspaceId};
use rusqlite::OptionalExtension;

use crate::Database;
use crate::columns::{Json, Text};

/// The files as the person last saw them.
pub struct LastReviewed {
    pub snapshot: SnapshotId,
    /// The workspace's base at that time.
    pub base: SnapshotId,
}

pub struct PastTurn {
    pub chat: ChatId,
    pub seq: Seq,
    /// The start of the last message before it.
    pub prompt: String,
    pub receipt: Box<Receipt>,
}

impl Database {
    /// A workspace's comment threads, oldest first.
    pub fn threads(&self, workspace: &WorkspaceId) -> Result<Vec<Thread>> {
        self.with(|db| {
            let sql = "SELECT thread FROM comments WHERE workspace = ? ORDER BY id";
            let mut rows = db.prepare_cached(sql)?;
            rows.query_map([workspace.as_str()], |row| Ok(row.get::<_, Json<_>>(0)?.0))?.collect()
        })
    }

    pub fn save_threads(&self, workspace: &WorkspaceId, threads: &[Thread]) -> Result<()> {
        self.with(|db| {
            let mut save = db.prepare("REPLACE INTO comments VALUES (?, ?, ?)")?;
            threads.iter().try_for_each(|thread| {
                save.execute((workspace.as_str(), thread.id, Json(thread))).map(drop)
            })
        })
    }

    /// Erases the drafts that were deleted, which are kept only so that this can be undone.
    pub fn erase_discarded_threads(&self) -> Result<()> {
        let sql = "DELETE FROM comments WHERE thread ->> 'state' = 'discarded'";
        self.with(|db| db.execute(sql, [])).map(drop)
    }

    /// For each file, the notes of what was marked Viewed.
    pub fn viewed(&self, workspace: &WorkspaceId) -> Result<HashMap<RelPath, HashSet<String>>> {
        self.with(|db| {
            let mut select = db.prepare("SELECT path, version FROM viewed WHERE workspace = ?")?;
            let mut viewed = HashMap::<_, HashSet<_>>::new();
            for row in select.query_map([workspace.as_str()], |row| row.try_into())? {
                let (Text(path), version) = row?;
                viewed.entry(path).or_default().insert(version);
            }
            Ok(viewed)
        })
    }

    /// Replaces the notes of these files.
    pub fn set_viewed(
        &self,
        workspace: &WorkspaceId,
        notes: &HashMap<RelPath, HashSet<String>>,
    ) -> Result<()> {
        self.with(|db| {
            let mut mark = db.prepare("REPLACE INTO viewed VALUES (?, ?, ?)")?;
            let mut unmark = db.prepare("DELETE FROM viewed WHERE workspace = ? AND path = ?")?;
            for (path, notes) in notes {
                unmark.execute((workspace.as_str(), Text(path)))?;
                for note in notes {
                    mark.execute((workspace.as_str(), Text(path), note))?;
                }
            }
            Ok(())
        })
    }

    pub fn looked(&self, workspace: &WorkspaceId) -> Result<Option<LastReviewed>> {
        let sql = "SELECT snapshot, base FROM looked WHERE workspace = ?";
        self.with(|db| {
            db.query_row(sql, [workspace.as_str()], |row| {
                Ok(LastReviewed {
                    snapshot: SnapshotId(row.get(0)?),
                    base: SnapshotId(row.get(1)?),
                })
            })
            .optional()
        })
    }

    pub fn set_looked(&self, workspace: &WorkspaceId, looked: &LastReviewed) -> Result<()> {
        let row = (workspace.as_str(), looked.snapshot.as_str(), looked.base.as_str());
        self.with(|db| db.execute("REPLACE INTO looked VALUES (?, ?, ?)", row)).map(drop)
    }

    /// The turns that changed files, newest first. A fork's copies are not counted again.
    pub fn turns_with_changes(&self, workspace: &WorkspaceId, most: u32) -> Result<Vec<PastTurn>> {
        let sql = r#"
            SELECT chat, seq, entry, min(chats.rowid), (
                SELECT substr(said.entry ->> 'text', 1, 200) FROM entries AS said
                WHERE said.chat = turn.chat AND said.seq < turn.seq
                  AND said.entry LIKE '{"kind":"user"%'
                ORDER BY said.seq DESC LIMIT 1
            )
            FROM entries AS turn JOIN chats ON chats.id = chat
            WHERE workspace = ?
              AND CASE WHEN entry LIKE '{"kind":"receipt"%' THEN json_array_length(entry, '$.files') END
            GROUP BY at, seq ORDER BY at DESC LIMIT ?"#;
        self.with(|db| {
            let mut select = db.prepare_cached(sql)?;
            let turns = select.query_map((workspace.as_str(), most), |row| {
                let Json(Entry::Receipt(receipt)) = row.get(2)? else { return Ok(None) };
                let prompt = row.get::<_, Option<String>>(4)?.unwrap_or_default();
                Ok(Some(PastTurn { chat: ChatId(row.get(0)?), seq: row.get(1)?, prompt, receipt }))
            })?;
            turns.filter_map(rusqlite::Result::transpose).collect()
        })
    }
}
