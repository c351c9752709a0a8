//! Each workspace's history.

use model::{ChatId, Deed, Receipt, Result, Seq, Skipped, SnapshotId, Step, WorkspaceId, now};
use rusqlite::{OptionalExtension, Row, Transaction};

use crate::Store;
use crate::columns::Json;

const NEXT_UNDO: &str = "SELECT coalesce(max(undone), 0) + 1 FROM steps WHERE workspace = ?";

/// A turn that changed no file is no step.
pub(crate) fn add_turn(db: &Transaction, seq: Seq, receipt: &Receipt) -> rusqlite::Result<()> {
    let (Some(before), Some(after), 1..) = (&receipt.before, &receipt.after, receipt.files.len())
    else {
        return Ok(());
    };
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
    let id = add(db, &receipt.workspace_id, &deed, [before, after], receipt.files.len(), None)?;

    let Json(skipped): Json<Vec<Skipped>> = db.query_row(
        "SELECT coalesce((SELECT entry -> 'skipped' FROM entries
                          WHERE chat = ? AND entry ->> 'kind' = 'began' ORDER BY seq DESC), '[]')",
        [receipt.chat.as_str()],
        |row| row.get(0),
    )?;
    let paths = receipt.files.iter().map(|file| &file.path);
    let spared: Vec<_> = paths.filter(|path| skipped.iter().any(|it| it.covers(path))).collect();
    db.execute("UPDATE steps SET spared = ? WHERE id = ?", (Json(spared), id)).map(drop)
}

fn add(
    db: &Transaction,
    workspace: &WorkspaceId,
    deed: &Deed,
    [before, after]: [&SnapshotId; 2],
    files: usize,
    undone: Option<u32>,
) -> rusqlite::Result<u32> {
    db.query_row(
        "INSERT INTO steps (workspace, deed, before, after, files, at, undone)
         VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (workspace.as_str(), Json(deed), &before.0, &after.0, files as u32, now(), undone),
        |row| row.get(0),
    )
}

impl Store {
    /// Oldest first.
    pub fn steps(&self, workspace: &WorkspaceId) -> Result<Vec<Step>> {
        self.with(|db| {
            let sql = "SELECT * FROM steps WHERE workspace = ? ORDER BY id";
            db.prepare_cached(sql)?.query_map([workspace.as_str()], step)?.collect()
        })
    }

    /// Records a change that is already out of the files, and returns its id.
    pub fn add_undone(
        &self,
        workspace: &WorkspaceId,
        deed: &Deed,
        change: [&SnapshotId; 2],
        files: usize,
    ) -> Result<u32> {
        self.with(|db| {
            let undone = db.query_row(NEXT_UNDO, [workspace.as_str()], |row| row.get(0))?;
            add(db, workspace, deed, change, files, Some(undone))
        })
    }

    /// Stores these steps' snapshots, and marks them as undone together or as redone.
    pub fn mark_steps(&self, workspace: &WorkspaceId, steps: &[Step], undone: bool) -> Result<()> {
        self.with(|db| {
            let next: u32 = db.query_row(NEXT_UNDO, [workspace.as_str()], |row| row.get(0))?;
            let sql = "UPDATE steps SET before = ?, after = ?, undone = ? WHERE id = ?";
            steps.iter().try_for_each(|Step { id, before, after, .. }| {
                db.execute(sql, (&before.0, &after.0, undone.then_some(next), id)).map(drop)
            })
        })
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
    })
}
