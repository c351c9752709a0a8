//! Each workspace's history.

use model::{Authored, ChatId, Deed, Receipt, Result, Seq, SnapshotId, Step, WorkspaceId, now};
use rusqlite::{OptionalExtension, Row, Transaction, params};

use crate::Store;
use crate::columns::Json;

pub(crate) fn add_turn(
    db: &Transaction,
    seq: Seq,
    receipt: &Receipt,
    change: &Authored,
) -> rusqlite::Result<()> {
    let prompt = db
        .query_row(
            "SELECT substr(entry ->> 'text', 1, 200) FROM entries
             WHERE chat = ? AND entry ->> 'kind' = 'user' AND entry ->> 'author' <> 'signalbox'
             ORDER BY seq DESC LIMIT 1",
            [receipt.chat.as_str()],
            |row| row.get(0),
        )
        .optional()?;
    let deed = Deed::Turn { chat: receipt.chat.clone(), seq, prompt: prompt.unwrap_or_default() };
    add(db, &receipt.workspace_id, &deed, change, false).map(drop)
}

pub(crate) fn add(
    db: &Transaction,
    workspace: &WorkspaceId,
    deed: &Deed,
    change: &Authored,
    undone: bool,
) -> rusqlite::Result<u32> {
    let Authored { files: [before, after], ignored, count, by_commands, not_kept } = change;
    let undone = undone.then(|| next_undo(db, workspace)).transpose()?;
    let (deed, spared, ignored, by_commands) =
        (Json(deed), Json(not_kept), Json(ignored), Json(by_commands));
    db.query_row(
        "INSERT INTO steps (workspace, deed, before, after, files, at, undone, spared, ignored, by_commands)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        params![workspace.as_str(), deed, before.0, after.0, count, now(), undone, spared, ignored, by_commands],
        |row| row.get(0),
    )
}

/// Stores these steps' snapshots, and marks them as undone together or as redone.
pub(crate) fn mark(
    db: &Transaction,
    workspace: &WorkspaceId,
    steps: &[(u32, [SnapshotId; 2])],
    undone: bool,
) -> rusqlite::Result<()> {
    let undone = undone.then(|| next_undo(db, workspace)).transpose()?;
    let sql = "UPDATE steps SET before = ?, after = ?, undone = ? WHERE id = ?";
    steps.iter().try_for_each(|(id, [before, after])| {
        db.execute(sql, (&before.0, &after.0, undone, id)).map(drop)
    })
}

fn next_undo(db: &Transaction, workspace: &WorkspaceId) -> rusqlite::Result<u32> {
    let sql = "SELECT coalesce(max(undone), 0) + 1 FROM steps WHERE workspace = ?";
    db.query_row(sql, [workspace.as_str()], |row| row.get(0))
}

impl Store {
    /// Oldest first.
    pub fn steps(&self, workspace: &WorkspaceId) -> Result<Vec<Step>> {
        self.with(|db| {
            let sql = "SELECT * FROM steps WHERE workspace = ? ORDER BY id";
            db.prepare_cached(sql)?.query_map([workspace.as_str()], step)?.collect()
        })
    }

    /// Returns its id. One that is `undone` is already out of the files.
    pub fn add_step(
        &self,
        workspace: &WorkspaceId,
        deed: &Deed,
        change: &Authored,
        undone: bool,
    ) -> Result<u32> {
        self.with(|db| add(db, workspace, deed, change, undone))
    }

    /// The steps that were undone or redone since this chat's agent last heard, each given once.
    pub fn take_untold_steps(&self, chat: &ChatId) -> Result<Vec<Step>> {
        self.with(|db| {
            db.prepare_cached(
                "UPDATE steps SET told = NOT told
                 WHERE workspace = (SELECT workspace FROM chats WHERE id = ?1)
                   AND told <> (undone IS NOT NULL) AND coalesce(deed ->> 'chat', ?1) = ?1
                   AND EXISTS (SELECT 1 FROM entries WHERE chat = ?1)
                 RETURNING *",
            )?
            .query_map([chat.as_str()], step)?
            .collect()
        })
    }
}

fn step(row: &Row) -> rusqlite::Result<Step> {
    Ok(Step {
        id: row.get("id")?,
        deed: row.get::<_, Json<_>>("deed")?.0,
        before: SnapshotId(row.get("before")?),
        after: SnapshotId(row.get("after")?),
        files: row.get("files")?,
        spared: row.get::<_, Json<_>>("spared")?.0,
        at: row.get("at")?,
        undone: row.get("undone")?,
        ignored: row.get::<_, Json<_>>("ignored")?.0,
        by_commands: row.get::<_, Json<_>>("by_commands")?.0,
    })
}
