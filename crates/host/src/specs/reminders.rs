//! Tells an agent which spec governs a file that it has just changed, once a chat.

use std::collections::HashSet;

use model::{ChatId, Effect, Entry, Logged, RelPath, Result, SnapshotId, Workspace};
use tokio::sync::Mutex;

use super::drift::paths;
use crate::{Host, blocking};

const OPENING: &str = "Governed by the spec `";
const MOST_AT_ONCE: usize = 5;

/// For one turn.
pub(crate) struct Reminders {
    workspace: Workspace,
    chat: ChatId,
    before: SnapshotId,
    /// The ids named so far, read from the log when first needed.
    named: Mutex<Option<HashSet<String>>>,
}

impl Reminders {
    pub(crate) fn new(workspace: &Workspace, chat: &ChatId, before: &SnapshotId) -> Self {
        let (workspace, chat, before) = (workspace.clone(), chat.clone(), before.clone());
        Self { workspace, chat, before, named: Mutex::default() }
    }

    /// Adds to a tool's result. That stands whether or not this works.
    pub(crate) async fn add_to(&self, host: &Host, entry: &mut Entry) {
        let Entry::Result { output, .. } = entry else { return };
        let Some(effect) = &output.effect else { return };
        match self.lines(host, effect).await {
            Ok(lines) if lines.is_empty() => {}
            Ok(lines) => {
                let advice = "If your change makes a spec untrue, edit the spec too.";
                output.text += &format!("\n\n{}\n{advice}", lines.join("\n"));
            }
            Err(cause) => tracing::warn!(%cause, "could not look for governing specs"),
        }
    }

    async fn lines(&self, host: &Host, effect: &Effect) -> Result<Vec<String>> {
        let index = host.spec_index(&self.workspace);
        let last = index.clone();
        let mut graph = blocking(move || Ok(last.last_graph())).await?;
        let changed: Vec<RelPath> = match effect {
            Effect::Edited { files } => files.iter().map(|file| file.path.clone()).collect(),
            // Only a snapshot knows what a command wrote.
            Effect::Ran(_) if graph.specs().len() > 0 => {
                let now = host.snapshot(&self.workspace).await?.id;
                paths(&host.files_between(&self.workspace, &self.before, &now).await?)
            }
            _ => return Ok(Vec::new()),
        };
        if changed.iter().any(specs::is_markdown) {
            graph = blocking(move || Ok(index.graph())).await?;
        }
        let left_behind = graph.drift_in(&changed);
        if left_behind.is_empty() {
            return Ok(Vec::new());
        }
        let mut named = self.named.lock().await;
        if named.is_none() {
            let chat = self.chat.clone();
            *named = Some(named_in(&host.db(move |db| db.log(&chat)).await?));
        }
        let named = named.get_or_insert_default();
        let new = left_behind.iter().filter(|it| named.insert(it.id.clone())).take(MOST_AT_ONCE);
        let lines = new.filter_map(|it| {
            Some(format!("{OPENING}{}` ({}): {}", it.id, it.path, it.files.first()?))
        });
        Ok(lines.collect())
    }
}

/// A compaction may have dropped what came before it.
fn named_in(log: &[Logged]) -> HashSet<String> {
    let recent = log.iter().rev().take_while(|it| !matches!(it.entry, Entry::Compaction(_)));
    let results = recent.filter_map(|logged| match &logged.entry {
        Entry::Result { output, .. } if output.effect.is_some() => Some(output.text.lines()),
        _ => None,
    });
    let id = |line: &str| Some(line.strip_prefix(OPENING)?.split_once("` (")?.0.to_owned());
    results.flatten().filter_map(id).collect()
}
