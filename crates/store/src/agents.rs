//! What a chat keeps for another vendor's agent.

use std::collections::BTreeMap;

use model::{AgentChoices, AgentSession, ChatId, Result};

use crate::Store;
use crate::columns::Json;

impl Store {
    pub fn agent_session(&self, chat: &ChatId) -> Result<Option<AgentSession>> {
        let sql = "SELECT agent_session FROM chats WHERE id = ?";
        let session = self.with(|db| db.query_row(sql, [chat.as_str()], |row| row.get(0)));
        session.map(|Json(session)| session)
    }

    pub fn set_agent_session(&self, chat: &ChatId, session: Option<&AgentSession>) -> Result<()> {
        let sql = "UPDATE chats SET agent_session = ? WHERE id = ?";
        self.with(|db| db.execute(sql, (Json(session), chat.as_str()))).map(drop)
    }

    /// Sets some of a chat's choices, or takes them away, and leaves the rest.
    pub fn choose_for_agent(
        &self,
        chat: &ChatId,
        changes: &BTreeMap<String, Option<String>>,
    ) -> Result<()> {
        let sql = "UPDATE chats SET agent_choices = json_patch(agent_choices, ?) WHERE id = ?";
        self.with(|db| db.execute(sql, (Json(changes), chat.as_str()))).map(drop)
    }

    /// One agent's choices mean nothing to another.
    pub fn drop_choices_unless(&self, chat: &ChatId, model: &str) -> Result<()> {
        let sql = "UPDATE chats SET agent_choices = '{}' WHERE id = ? AND model <> ?";
        self.with(|db| db.execute(sql, (chat.as_str(), model))).map(drop)
    }
}

/// A fork keeps the mode, and gets a session of its own.
pub(crate) fn copy_choices(
    db: &rusqlite::Transaction,
    from: &ChatId,
    to: &ChatId,
) -> rusqlite::Result<AgentChoices> {
    db.query_row(
        "UPDATE chats SET agent_choices = (SELECT agent_choices FROM chats WHERE id = ?)
         WHERE id = ? RETURNING agent_choices",
        (from.as_str(), to.as_str()),
        |row| row.get(0).map(|Json(choices)| choices),
    )
}
