//! What `/remember` works from. An agent sees only its own chat, so the others are quoted to it.

use model::{Author, Entry, Result, Workspace};

use crate::Host;

const MOST_CHATS: usize = 10;
const MOST_BYTES: usize = 16_000;
const LONGEST_MESSAGE: usize = 1_000;

impl Host {
    /// What the person said in a workspace's chats. A new workspace takes its project's latest.
    pub(crate) async fn corrections(&self, workspace: &Workspace) -> Result<String> {
        let Workspace { id, project, .. } = workspace.clone();
        self.db(move |db| {
            let (mut chats, mut place) = (db.chats(Some(&id))?, "this workspace");
            if chats.iter().all(|chat| chat.digest.last_outcome.is_none()) {
                (chats, place) = (db.chats(None)?, "this project's latest chats");
                chats.retain(|it| {
                    db.workspace(&it.workspace).is_ok_and(|it| it.0.project == project)
                });
            }
            chats.sort_by_key(|chat| chat.updated_at);
            let mut lines = Vec::new();
            for chat in &chats[chats.len().saturating_sub(MOST_CHATS)..] {
                let said = db.log(&chat.id)?.into_iter().filter_map(|logged| match logged.entry {
                    Entry::User(message) if message.author == Author::Person => Some(message.text),
                    _ => None,
                });
                lines.extend(said.enumerate().map(|(nth, text)| {
                    let text = format!("{text:.LONGEST_MESSAGE$}").replace('\n', "\n    ");
                    if nth == 0 { format!("- Asked: {text}") } else { format!("  - Then: {text}") }
                }));
            }
            let mut size = 0;
            let fits = |line: &&String| {
                size += line.len();
                size <= MOST_BYTES
            };
            let latest = &lines[lines.len() - lines.iter().rev().take_while(fits).count()..];
            let said =
                if latest.is_empty() { "Nothing yet.".to_owned() } else { latest.join("\n") };
            Ok(format!("## What the person said in {place}\n{said}"))
        })
        .await
    }
}
