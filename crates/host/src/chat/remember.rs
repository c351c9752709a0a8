//! What `/remember` works from. An agent sees only its own chat, so the others are quoted to it.

use model::{Author, Entry, Result, Thread, Workspace};
use store::Database;

const MAX_CHATS: usize = 10;
const MAX_BYTES: usize = 16_000;
const MAX_MESSAGE_CHARS: usize = 1_000;
const MAX_COMMENTS: usize = 100;

/// The sections that follow the command's own text.
pub(super) fn material(db: &Database, workspace: &Workspace) -> Result<String> {
    let mut threads = db.threads(&workspace.id)?;
    // Other people's words are not to become the person's instructions.
    threads.retain(|thread| thread.forge.is_none());
    Ok(format!("\n\n{}{}", messages(db, workspace)?, comments(&threads)))
}

/// What the person said in a workspace's chats. A new workspace takes its project's latest.
fn messages(db: &Database, Workspace { id, project, .. }: &Workspace) -> Result<String> {
    let (mut chats, mut place) = (db.chats(Some(id))?, "this workspace");
    if chats.iter().all(|chat| chat.digest.last_outcome.is_none()) {
        (chats, place) = (db.chats(None)?, "this project's latest chats");
        chats.retain(|it| db.workspace(&it.workspace).is_ok_and(|it| it.0.project == *project));
    }
    chats.sort_by_key(|chat| chat.updated_at);
    let mut lines = Vec::new();
    for chat in &chats[chats.len().saturating_sub(MAX_CHATS)..] {
        let log = db.log(&chat.id)?;
        let said = model::unblocked(&log).filter_map(|(_, logged)| match &logged.entry {
            Entry::User(message) if message.author == Author::Person => Some(&message.text),
            _ => None,
        });
        lines.extend(said.enumerate().map(|(nth, text)| {
            let text = format!("{text:.MAX_MESSAGE_CHARS$}").replace('\n', "\n    ");
            if nth == 0 { format!("- Asked: {text}") } else { format!("  - Then: {text}") }
        }));
    }
    let mut size = 0;
    let fits = |line: &&String| {
        size += line.len();
        size <= MAX_BYTES
    };
    let latest = &lines[lines.len() - lines.iter().rev().take_while(fits).count()..];
    let said = if latest.is_empty() { "Nothing yet.".to_owned() } else { latest.join("\n") };
    Ok(format!("## What the person said in {place}\n{said}"))
}

/// The review comments that were sent, with their replies. Empty if there are none.
fn comments(threads: &[Thread]) -> String {
    let sent: Vec<_> = threads.iter().filter(|it| it.state.was_sent()).collect();
    if sent.is_empty() {
        return String::new();
    }
    let mut words = "\n\n## Review comments in this workspace\n".to_owned();
    for thread in &sent[sent.len().saturating_sub(MAX_COMMENTS)..] {
        words += &format!("\n- {}: {}", thread.anchor.path, thread.text);
        for reply in thread.replies.iter().filter(|reply| !reply.text.is_empty()) {
            words += &format!(
                "\n  - {}: {}",
                if reply.by_agent { "Agent" } else { "Person" },
                reply.text
            );
        }
    }
    words
}
