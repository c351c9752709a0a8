//! `signalbox run --attempts N`.

use futures::FutureExt;
use futures::future::try_join_all;
use model::{Outcome, Receipt, Result};
use protocol::{ChatSettings, CompareAttempts, StartAttempts, StartedTask, WorkspaceRef, call};
use serde_json::json;

use super::follow::Follower;
use super::{Run, report};
use crate::invocation::Invocation;
use crate::output::{self, DIM, inert, note};

impl Run {
    /// Runs the attempts, and returns whether any succeeded. The models and agents that were named
    /// take turns.
    pub(super) async fn attempt(&self, invocation: &Invocation, count: usize) -> Result<bool> {
        // Several agents cannot share one terminal for their questions.
        let client = invocation.client().await?;
        let quit = server::quit_signal()?.shared();
        let engines = self.engines();
        let settings = |index: usize| ChatSettings {
            model: index.checked_rem(engines.len()).map(|turn| engines[turn].clone()),
            ..self.settings()
        };
        let start = StartAttempts {
            project: None,
            text: self.prompt.clone(),
            images: None,
            documents: self.documents(&client).await?,
            attempts: (0..count).map(settings).collect(),
            name: self.workspace.clone(),
        };
        let started = client.call::<call::attempts_start>(start).await?;
        started.iter().for_each(|it| report::start(&it.workspace, &it.chat, invocation.json));
        let following = started.iter().map(|task| follow(invocation, task, quit.clone()));
        let mut receipts = try_join_all(following).await?;

        let Some(first) = started.first() else { return Ok(false) };
        let workspace = WorkspaceRef(first.workspace.id.to_string());
        let compare = |check| {
            let params = CompareAttempts { workspace: workspace.clone(), check: Some(check) };
            client.call::<call::attempts_compare>(params)
        };
        let attempts = tokio::select! {
            biased;
            () = quit.clone() => compare(false).await?,
            checked = compare(true) => checked?,
        };
        // The last line then agrees with the exit code.
        receipts.sort_by_key(|receipt| receipt.outcome == Outcome::Succeeded);
        if invocation.json {
            output::json(&json!({ "kind": "comparison", "attempts": attempts }));
            receipts.iter().for_each(output::json);
        } else {
            crate::attempts::table(&attempts);
            note(format_args!("{DIM}Keep one with: signalbox attempts -w NAME --keep{DIM:#}"));
        }
        Ok(receipts.last().is_some_and(|receipt| receipt.outcome == Outcome::Succeeded))
    }
}

async fn follow(
    invocation: &Invocation,
    task: &StartedTask,
    quit: impl Future<Output = ()>,
) -> Result<Receipt> {
    let (client, notices) = invocation.session(false).await?;
    let mut follower = Follower::new(client, notices, task.chat.clone(), invocation.json).quiet();
    follower.begin(None).await?;
    let receipt = follower.until_receipt(quit).await?;
    if !invocation.json {
        note(format_args!("{} has ended.", inert(&receipt.workspace)));
    }
    receipt.error.iter().for_each(output::complain);
    Ok(receipt)
}
