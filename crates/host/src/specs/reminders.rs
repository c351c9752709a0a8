//! Tells an agent what its edit means for the specs: a claim or a spec left behind, or a rule broken.

use std::collections::HashSet;

use model::{ChatId, Drift, Effect, Entry, Logged, Result, SnapshotId, Workspace};
use tokio::sync::Mutex;

use super::Specs;
use crate::core::blocking;
use specs::{Finding, Findings};

const MAX_AT_ONCE: usize = 8;

/// One turn's reminders.
pub(crate) struct Reminders {
    workspace: Workspace,
    chat: ChatId,
    before: SnapshotId,
    /// What it was told of so far, read from the log when first needed.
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
        match self.due(specs, effect).await {
            Ok(due) if due.is_empty() => {}
            Ok(due) => {
                output.text += "\n\n";
                for (key, line) in due {
                    output.text += &format!("{line}\n");
                    output.reminds_of.push(key);
                }
                output.text += "If your change makes a spec untrue, edit the spec too.";
            }
            Err(cause) => tracing::warn!(%cause, "could not look for governing specs"),
        }
    }

    /// What the turn has done to the specs that the agent has not been told, each with a key.
    async fn due(&self, specs: &Specs, effect: &Effect) -> Result<Vec<(String, String)>> {
        let index = specs.index(&self.workspace);
        if !matches!(effect, Effect::Edited { .. } | Effect::Ran(_))
            || blocking(move || Ok(index.last_graph().specs().len() == 0)).await?
        {
            return Ok(Vec::new());
        }
        // Only a snapshot knows what a command wrote.
        let now = specs.workspaces.snapshot(&self.workspace).await?.id;
        let Findings { all, problems } =
            specs.findings(&self.workspace, [self.before.clone(), now]).await?;
        let mut due: Vec<_> = problems
            .iter()
            .map(|it| (format!("{} {}", it.path, it.message), it.to_string()))
            .collect();
        for Drift { id, path, files, claims, loosened, .. } in Finding::by_spec(&all) {
            if let Some(file) = files.first().filter(|_| claims.is_empty()) {
                due.push((id.clone(), format!("Governed by the spec `{id}` ({path}): {file}")));
            }
            due.extend(claims.iter().map(|it| {
                (
                    format!("{id} {} {}", it.target, it.text),
                    format!("The spec `{id}` ({path}): {it}"),
                )
            }));
            let needs_person = |it| {
                (
                    format!("{id} {it}"),
                    format!(
                        "The spec `{id}` ({path}) now holds less, which the person must confirm. {it}"
                    ),
                )
            };
            due.extend(loosened.iter().map(needs_person));
        }
        if due.is_empty() {
            return Ok(due);
        }
        let mut named = self.named.lock().await;
        if named.is_none() {
            let chat = self.chat.clone();
            *named = Some(named_in(&specs.core.db(move |db| db.log(&chat)).await?));
        }
        let named = named.get_or_insert_default();
        Ok(due.into_iter().filter(|(key, _)| named.insert(key.clone())).take(MAX_AT_ONCE).collect())
    }
}

/// The keys of what was said since the last compaction, which may have dropped the earlier ones.
fn named_in(log: &[Logged]) -> HashSet<String> {
    let recent = log.iter().rev().take_while(|it| !matches!(it.entry, Entry::Compaction(_)));
    let results = recent.filter_map(|logged| match &logged.entry {
        Entry::Result { output, .. } => Some(output.reminds_of.clone()),
        _ => None,
    });
    results.flatten().collect()
}
