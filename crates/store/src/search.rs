//! Full-text search over what the person and the agent said.

use model::{ChatId, Entry, Logged, Millis, Result, Seq};
use rusqlite::Transaction;

use crate::Database;
use crate::columns::Json;

const MAX_HITS: u32 = 100;

/// A message that matches a search.
pub struct Hit {
    pub chat: ChatId,
    pub seq: Seq,
    pub at: Millis,
    pub excerpt: String,
}

pub(crate) fn index(db: &Transaction, chat: &str, logged: &Logged) -> rusqlite::Result<()> {
    let text = match &logged.entry {
        Entry::User(user) => user.text.clone(),
        Entry::Reply(reply) => reply.text(),
        _ => return Ok(()),
    };
    if !text.is_empty() {
        let sql = "INSERT INTO prose VALUES (?, ?, ?, ?)";
        db.prepare_cached(sql)?.execute((text, chat, logged.seq, logged.at))?;
    }
    Ok(())
}

impl Database {
    /// The newest messages that hold every word of `query`. No character is an operator.
    pub fn search_chats(&self, query: &str) -> Result<Vec<Hit>> {
        let words: Vec<_> = query.split(|c: char| c.is_whitespace() || c == '\0').collect();
        let Some(first) = words.iter().find(|word| !word.is_empty()) else { return Ok(Vec::new()) };
        // The index cannot see a word shorter than a trigram.
        let (long, short): (Vec<&str>, Vec<&str>) =
            words.iter().partition(|word| word.chars().count() >= 3);
        let phrases: Vec<_> =
            long.iter().map(|word| format!("\"{}\"", word.replace('"', "\"\""))).collect();
        let indexed = if phrases.is_empty() { "?1 = ''" } else { "prose MATCH ?1" };
        let sql = format!(
            "SELECT chat, seq, at, substr(text, max(1, instr(lower(text), lower(?3)) - 40), 200)
             FROM prose WHERE {indexed} AND NOT EXISTS
                 (SELECT 1 FROM json_each(?2) WHERE instr(lower(prose.text), lower(value)) = 0)
             ORDER BY rowid DESC LIMIT {MAX_HITS}"
        );
        self.with(|db| {
            db.prepare_cached(&sql)?
                .query_map((phrases.join(" "), Json(&short), first), |row| {
                    let (chat, seq, at, excerpt) = row.try_into()?;
                    Ok(Hit { chat: ChatId(chat), seq, at, excerpt })
                })?
                .collect()
        })
    }
}
