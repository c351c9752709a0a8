//! Each workspace's history.

use model::{
    Authored, ChatId, EntryId, Receipt, Result, Seq, SnapshotId, Step, StepKind, TurnPart,
    WorkspaceId, now,
};
use rusqlite::{OptionalExtension, Row, Transaction, params};

use crate::Database;
use crate::columns::Json;

/// Records what a turn changed. `seq` is its receipt's.
pub(crate) fn add_turn(
    db: &Transaction,
    seq: Seq,
    began: EntryId,
    receipt: &Receipt,
    change: &Authored,
) -> rusqlite::Result<()> {
    if change.count == 0 && change.parts.is_empty() {
        return Ok(());
    }
    let prompt = prompt_at(db, &receipt.chat, seq)?.unwrap_or_default();
    let kind = StepKind::Turn { chat: receipt.chat.clone(), seq, prompt };
    let id = add(db, &receipt.workspace_id, &kind, change, false)?;
    let sql = "UPDATE steps SET since = ?, parts = ? WHERE id = ?";
    db.execute(sql, (Json(began), Json(&change.parts), id))?;
    // Parts that cancel each other out make no step as a whole.
    if change.count == 0 { split(db, id) } else { Ok(()) }
}

/// The start of the latest message up to `seq` that Signalbox did not write.
fn prompt_at(db: &Transaction, chat: &ChatId, seq: Seq) -> rusqlite::Result<Option<String>> {
    db.query_row(
        "SELECT substr(entry ->> 'text', 1, 200) FROM entries
         WHERE chat = ? AND seq <= ? AND entry ->> 'kind' = 'user' AND entry ->> 'author' <> 'signalbox'
         ORDER BY seq DESC LIMIT 1",
        (chat.as_str(), seq),
        |row| row.get(0),
    )
    .optional()
}

/// Replaces a steered turn's step with one for each of its parts. The first keeps its id.
fn split(db: &Transaction, id: u32) -> rusqlite::Result<()> {
    let sql = "SELECT workspace, deed, since, parts, at FROM steps WHERE id = ?";
    let (workspace, Json(kind), Json(began), Json(parts), at): (
        String,
        _,
        Json<Option<EntryId>>,
        Json<Vec<TurnPart>>,
        i64,
    ) = db.query_row(sql, [id], |row| row.try_into())?;
    let (workspace, StepKind::Turn { chat, seq, prompt }) = (WorkspaceId(workspace), kind) else {
        return Ok(());
    };
    for (index, TurnPart { since, change }) in parts.into_iter().enumerate() {
        let since = since.or(began);
        let own = prompt_at(db, &chat, since.map_or(seq, |since| since.seq))?;
        let kind =
            StepKind::Turn { chat: chat.clone(), seq, prompt: own.unwrap_or(prompt.clone()) };
        let part = add(db, &workspace, &kind, &change, false)?;
        let (new_id, part_of) = if index == 0 { (id, None) } else { (part, Some(id)) };
        db.execute(
            "UPDATE OR REPLACE steps SET id = ?, part_of = ?, since = ?, at = ? WHERE id = ?",
            (new_id, part_of, Json(since), at, part),
        )?;
    }
    Ok(())
}

pub(crate) fn add(
    db: &Transaction,
    workspace: &WorkspaceId,
    kind: &StepKind,
    change: &Authored,
    undone: bool,
) -> rusqlite::Result<u32> {
    let Authored { files: [before, after], ignored, count, by_commands, not_kept, .. } = change;
    let undone = undone.then(|| next_undo(db, workspace)).transpose()?;
    let (kind, spared, ignored, by_commands) =
        (Json(kind), Json(not_kept), Json(ignored), Json(by_commands));
    db.query_row(
        "INSERT INTO steps (workspace, deed, before, after, files, at, undone, spared, ignored, by_commands)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        params![workspace.as_str(), kind, before.0, after.0, count, now(), undone, spared, ignored, by_commands],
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

impl Database {
    /// A workspace's steps, oldest first.
    pub fn steps(&self, workspace: &WorkspaceId) -> Result<Vec<Step>> {
        self.with(|db| {
            let sql = "SELECT * FROM steps WHERE workspace = ? ORDER BY coalesce(part_of, id), id";
            db.prepare_cached(sql)?.query_map([workspace.as_str()], step)?.collect()
        })
    }

    /// Adds a step and returns its id. One that is `undone` is already out of the files.
    pub fn add_step(
        &self,
        workspace: &WorkspaceId,
        kind: &StepKind,
        change: &Authored,
        undone: bool,
    ) -> Result<u32> {
        self.with(|db| add(db, workspace, kind, change, undone))
    }

    /// Splits the step of the turn that this message steered, if it is still whole and not undone.
    pub fn split_step_at(&self, workspace: &WorkspaceId, message: EntryId) -> Result<()> {
        self.with(|db| {
            let sql = "SELECT steps.id FROM steps, json_each(parts)
                       WHERE workspace = ?1 AND undone IS NULL AND since ->> 'seq' < ?2
                         AND deed ->> 'seq' > ?2 AND since ->> 'at' <= ?3 AND at >= ?3";
            let found =
                db.query_row(sql, (workspace.as_str(), message.seq, message.at), |row| row.get(0));
            found.optional()?.map_or(Ok(()), |id| split(db, id))
        })
    }

    /// The steps that are undone, or that an agent once heard to be, oldest first.
    pub fn steps_ever_undone(&self, workspace: &WorkspaceId) -> Result<Vec<Step>> {
        self.with(|db| {
            let sql = "UPDATE steps SET told = 1 WHERE workspace = ? AND undone IS NOT NULL AND NOT told";
            db.prepare_cached(sql)?.execute([workspace.as_str()])?;
            let sql = "SELECT * FROM steps WHERE workspace = ? AND told ORDER BY coalesce(part_of, id), id";
            db.prepare_cached(sql)?.query_map([workspace.as_str()], step)?.collect()
        })
    }
}

fn step(row: &Row) -> rusqlite::Result<Step> {
    Ok(Step {
        id: row.get("id")?,
        kind: row.get::<_, Json<_>>("deed")?.0,
        before: SnapshotId(row.get("before")?),
        after: SnapshotId(row.get("after")?),
        files: row.get("files")?,
        spared: row.get::<_, Json<_>>("spared")?.0,
        at: row.get("at")?,
        undone: row.get("undone")?,
        ignored: row.get::<_, Json<_>>("ignored")?.0,
        by_commands: row.get::<_, Json<_>>("by_commands")?.0,
        since: row.get::<_, Json<_>>("since")?.0,
        part_of: row.get("part_of")?,
    })
}
