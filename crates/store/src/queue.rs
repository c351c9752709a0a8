//! Messages that wait for a working agent.

use model::{ChatId, Delivery, Entry, Logged, Result, UserMessage};
use rusqlite::{OptionalExtension, Transaction};

use crate::columns::{Json, Text};
use crate::{Store, entries};

pub struct Queued {
    pub id: i64,
    pub delivery: Delivery,
    pub message: UserMessage,
}

impl Store {
    pub fn enqueue(&self, chat: &ChatId, delivery: Delivery, message: &UserMessage) -> Result<()> {
        self.with(|db| add(db, chat, delivery, message))
    }

    pub fn queued(&self, chat: &ChatId) -> Result<Vec<Queued>> {
        self.with(|db| queued(db, chat))
    }

    /// None if the agent got it first.
    pub fn withdraw(&self, chat: &ChatId, id: i64) -> Result<Option<UserMessage>> {
        self.with(|db| {
            let sql = "DELETE FROM queued WHERE chat = ? AND id = ? RETURNING message";
            db.query_row(sql, (chat.as_str(), id), |row| Ok(row.get::<_, Json<_>>(0)?.0)).optional()
        })
    }

    /// Moves the messages that steer into the log, in one transaction so that a crash neither
    /// loses nor doubles one. With `follow_up`, and none that steer, the oldest follow-up goes.
    pub fn deliver(&self, chat: &ChatId, follow_up: bool) -> Result<Vec<Logged>> {
        self.with(|db| {
            let (mut due, later): (Vec<_>, Vec<_>) =
                queued(db, chat)?.into_iter().partition(|one| one.delivery == Delivery::Steer);
            if follow_up && due.is_empty() {
                due.extend(later.into_iter().next());
            }
            let moved = due.into_iter().map(|one| {
                db.execute("DELETE FROM queued WHERE id = ?", [one.id])?;
                entries::append(db, chat, Entry::User(one.message))
            });
            moved.collect()
        })
    }
}

pub(crate) fn add(
    db: &Transaction,
    chat: &ChatId,
    delivery: Delivery,
    message: &UserMessage,
) -> rusqlite::Result<()> {
    let sql = "INSERT INTO queued (chat, delivery, message) VALUES (?, ?, ?)";
    db.execute(sql, (chat.as_str(), Text(delivery), Json(message))).map(drop)
}

fn queued(db: &Transaction, chat: &ChatId) -> rusqlite::Result<Vec<Queued>> {
    let sql = "SELECT id, delivery, message FROM queued WHERE chat = ? ORDER BY id";
    db.prepare_cached(sql)?
        .query_map([chat.as_str()], |row| {
            let (id, Text(delivery), Json(message)) = row.try_into()?;
            Ok(Queued { id, delivery, message })
        })?
        .collect()
}
