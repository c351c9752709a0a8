//! A chat's role, its children and its autopilot.

use model::{Autopilot, ChatId, Parentage, Result, SubagentMode, UserMessage};
use rusqlite::{OptionalExtension, Transaction};

use crate::chats::chat;
use crate::columns::Json;
use crate::{Chat, Database, Digest, queue};

impl Chat {
    pub fn mode(&self) -> Option<SubagentMode> {
        self.parent.as_ref().map(|parent| parent.mode)
    }

    /// Whether it is reached through its parent, and is none of the workspace's own chats.
    pub fn is_nested(&self) -> bool {
        self.mode().is_some_and(|mode| mode != SubagentMode::Apart)
    }

    /// Whether it works in its parent's workspace, without a lease of its own.
    pub fn is_guest(&self) -> bool {
        self.mode().is_some_and(SubagentMode::is_guest)
    }

    pub fn parent_or_self(&self) -> &ChatId {
        self.parent.as_ref().map_or(&self.id, |parent| &parent.chat)
    }
}

impl Database {
    /// The chats that work for this one, oldest first.
    pub fn children(&self, parent: &ChatId) -> Result<Vec<Chat>> {
        self.with(|db| {
            let sql = "SELECT * FROM chats WHERE parent = ? ORDER BY rowid";
            db.prepare_cached(sql)?.query_map([parent.as_str()], chat)?.collect()
        })
    }

    pub fn set_role(&self, id: &ChatId, role: Option<&str>) -> Result<()> {
        let sql = "UPDATE chats SET role = ? WHERE id = ?";
        self.with(|db| db.execute(sql, (role, id.as_str()))).map(drop)
    }

    /// Queues a child's report for its parent, exactly once. False if none was owed.
    pub fn queue_report(&self, child: &ChatId, report: &UserMessage) -> Result<bool> {
        self.with(|db| {
            let sql = "UPDATE chats SET owes_report = 0 WHERE id = ? AND owes_report
                       RETURNING parent";
            let parent: Option<Option<String>> =
                db.query_row(sql, [child.as_str()], |row| row.get(0)).optional()?;
            let Some(parent) = parent.flatten() else { return Ok(false) };
            queue::add_notice(db, &ChatId(parent), report).map(|()| true)
        })
    }

    /// Stores a chat's autopilot, and the `order` for its new stage in the same transaction, so
    /// that a crash neither loses nor repeats one.
    pub fn save_autopilot(
        &self,
        id: &ChatId,
        autopilot: Option<&Autopilot>,
        order: Option<&UserMessage>,
    ) -> Result<()> {
        self.with(|db| {
            let sql = "UPDATE chats SET autopilot = ? WHERE id = ?";
            db.execute(sql, (autopilot.map(Json), id.as_str()))?;
            order.map_or(Ok(()), |order| queue::add_notice(db, id, order))
        })
    }
}

pub(crate) fn parent_of(db: &Transaction, chat: &str) -> rusqlite::Result<Option<Parentage>> {
    let sql = "SELECT parentage FROM chats WHERE id = ? AND parent IS NOT NULL";
    db.prepare_cached(sql)?.query_row([chat], |row| Ok(row.get::<_, Json<_>>(0)?.0)).optional()
}

/// Adds a child's charge to the chats above it. A parent's totals include its children's, so that
/// one cap holds for all of them.
pub(crate) fn bill_parents(
    db: &Transaction,
    child: &str,
    charge: &model::Charge,
) -> rusqlite::Result<()> {
    let Some(parent) = parent_of(db, child)? else { return Ok(()) };
    let (read, id) = ("SELECT digest FROM chats WHERE id = ?", parent.chat.as_str());
    let Json(mut digest): Json<Digest> = db.query_row(read, [id], |row| row.get(0))?;
    digest.pay(charge);
    db.execute("UPDATE chats SET digest = ? WHERE id = ?", (Json(&digest), id))?;
    // A subagent with a workspace of its own can have a reviewer.
    bill_parents(db, id, charge)
}
