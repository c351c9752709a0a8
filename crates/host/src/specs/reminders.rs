//! Tells an agent which spec governs a file that it has just changed, once a chat.

use std::collections::HashSet;

use model::{ChatId, Drift, Effect, Entry, Logged, RelPath, Result, SnapshotId, Workspace};
use tokio::sync::Mutex;

use super::Specs;
use super::drift::paths;
use crate::core::blocking;

const MAX_AT_ONCE: usize = 5;

/// One turn's reminders.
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

    /// Adds the reminders that are due to a tool's result, which is kept whether or not this works.
    pub(crate) async fn add_to(&self, specs: &Specs, entry: &mut Entry) {
        let Entry::Result { output, .. } = entry else { return };
        let Some(effect) = &output.effect else { return };
        match self.drifted(specs, effect).await {
            Ok(drifted) if drifted.is_empty() => {}
            Ok(drifted) => {
                output.text += "\n\n";
                for Drift { id, path, files, .. } in drifted {
                    let file = files.first().map(RelPath::to_string).unwrap_or_default();
                    output.text += &format!("Governed by the spec `{id}` ({path}): {file}\n");
                    output.reminds_of.push(id);
                }
                output.text += "If your change makes a spec untrue, edit the spec too.";
            }
            Err(cause) => tracing::warn!(%cause, "could not look for governing specs"),
        }
    }

    /// The specs that a tool has left behind, and that the agent has not been reminded of.
    async fn drifted(&self, specs: &Specs, effect: &Effect) -> Result<Vec<Drift>> {
        let index = specs.index(&self.workspace);
        let last = index.clone();
        let mut graph = blocking(move || Ok(last.last_graph())).await?;
        let changed: Vec<RelPath> = match effect {
            Effect::Edited { files } => files.iter().map(|file| file.path.clone()).collect(),
            // Only a snapshot knows what a command wrote.
            Effect::Ran(_) if graph.specs().len() > 0 => {
                let now = specs.workspaces.snapshot(&self.workspace).await?.id;
                paths(&specs.workspaces.files_between(&self.workspace, &self.before, &now).await?)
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
            *named = Some(named_in(&specs.core.db(move |db| db.log(&chat)).await?));
        }
        let named = named.get_or_insert_default();
        Ok(left_behind
            .into_iter()
            .filter(|it| named.insert(it.id.clone()))
            .take(MAX_AT_ONCE)
            .collect())
    }
}

/// The ids named since the last compaction, which may have dropped the earlier ones.
fn named_in(log: &[Logged]) -> HashSet<String> {
    let recent = log.iter().rev().take_while(|it| !matches!(it.entry, Entry::Compaction(_)));
    let results = recent.filter_map(|logged| match &logged.entry {
        Entry::Result { output, .. } => Some(output.reminds_of.clone()),
        _ => None,
    });
    results.flatten().collect()
}
