//! Sums up a turn from the log and the workspace, also after a crash.

use std::time::{Duration, UNIX_EPOCH};

use model::{
    Authored, ChatId, Effect, Entry, Error, Logged, Outcome, Receipt, Result, Snapshot, Usage,
    Workspace, now,
};

use crate::Host;

/// Where no record says when a host died, its turn is taken to have run this long past its log.
const UNLOGGED: Duration = Duration::from_secs(1);

/// A turn's receipt, and its changes for the history.
pub(super) struct Summary {
    receipt: Receipt,
    change: Option<Authored>,
}

impl Host {
    /// Closes the turns that a dead host left open.
    pub(crate) async fn recover_chats(&self) -> Result<()> {
        let chats = self.db(|db| db.chats(None)).await?;
        for chat in chats.iter().filter(|chat| chat.digest.turn_open) {
            tracing::warn!(chat = %chat.id, "closing an interrupted turn");
            self.commit_receipt(self.draw_up_receipt(&chat.id, Outcome::Interrupted, None).await?)
                .await?;
        }
        Ok(())
    }

    pub(super) async fn commit_receipt(
        &self,
        Summary { receipt, change }: Summary,
    ) -> Result<Logged> {
        let (chat, id) = (receipt.chat.clone(), receipt.workspace_id.clone());
        let logged = self.db(move |db| db.append_receipt(receipt, change.as_ref())).await?;
        let forget = async {
            let workspace = self.db(move |db| db.workspace(&id)).await?.0;
            self.authors(&workspace).await?.with(move |authors| authors.forget_turn(&chat)).await
        };
        if let Err(cause) = forget.await {
            tracing::debug!(%cause, "a turn's record of authors is left over");
        }
        Ok(logged)
    }

    pub(super) async fn workspace_of(&self, chat: &store::Chat) -> Result<Workspace> {
        let id = chat.workspace.clone();
        Ok(self.db(move |db| db.workspace(&id)).await?.0)
    }

    /// Also gives a result to each call that has none.
    pub(super) async fn draw_up_receipt(
        &self,
        chat: &ChatId,
        outcome: Outcome,
        error: Option<Error>,
    ) -> Result<Summary> {
        let log = self.log(chat).await?;
        for result in agent::unanswered_calls(&log) {
            let logged = self.commit(chat, result).await?;
            if let Some(live) = self.chats.get(chat) {
                self.announce_entry(&live, &logged).await?;
            }
        }
        let stored = self.chat(chat).await?;
        let workspace = self.workspace_of(&stored).await?;
        let turn = log.rsplit(|logged| matches!(logged.entry, Entry::Receipt(_))).next();
        let turn = turn.unwrap_or_default();
        let (mut receipt, mut change) = (tally(chat, &workspace, turn, outcome, error), None);
        let began = turn.iter().find_map(|logged| match &logged.entry {
            Entry::Began { before, skipped, .. } => {
                Some(Snapshot { id: before.clone(), skipped: skipped.clone() })
            }
            _ => None,
        });
        if stored.tie() == Some(model::Tie::Background) {
            // It only read. What changed meanwhile is in its parent's receipt.
            receipt.after.clone_from(&receipt.before);
        } else if let Some(began) = began {
            match self.add_files(&mut receipt, &workspace, began).await {
                Ok(authored) => change = Some(authored),
                Err(cause) => {
                    // An empty list of files must not pass for a turn that changed none.
                    receipt.error.get_or_insert(cause);
                    if receipt.outcome == Outcome::Succeeded {
                        receipt.outcome = Outcome::Failed;
                    }
                }
            }
        }
        Ok(Summary { receipt, change })
    }

    async fn add_files(
        &self,
        receipt: &mut Receipt,
        workspace: &Workspace,
        began: Snapshot,
    ) -> Result<Authored> {
        let (chat, ended_at) = (receipt.chat.clone(), receipt.ended_at);
        let sum_up = move |authors: &git::Authors| {
            let ended = UNIX_EPOCH + Duration::from_millis(ended_at.unsigned_abs()) + UNLOGGED;
            let change =
                authors.end_turn(&chat)?.map_or_else(|| authors.guess_turn(began, ended), Ok)?;
            let ignored = change.ignored.as_ref().map(|[a, b]| authors.store.touched_between(a, b));
            Ok((change, ignored.transpose()?.unwrap_or_default()))
        };
        let (mut change, ignored) = self.authors(workspace).await?.with(sum_up).await?;
        let ([before, after], changes) = (change.files.clone(), self.changes(workspace).await?);
        receipt.files = self.files_between(workspace, &before, &after).await?;
        match self.specs_of_turn(workspace, &before, &receipt.files, &changes).await {
            Ok(specs) => receipt.specs = specs,
            Err(cause) => tracing::warn!(%cause, "could not list a turn's specs"),
        }
        change.count = (receipt.files.len() + ignored.len()) as u32;
        (receipt.before, receipt.after) = (Some(before), Some(after));
        (receipt.skipped, receipt.ignored, receipt.not_kept) =
            (changes.skipped, ignored, change.not_kept.clone());
        Ok(change)
    }
}

fn tally(
    chat: &ChatId,
    workspace: &Workspace,
    turn: &[Logged],
    outcome: Outcome,
    error: Option<Error>,
) -> Receipt {
    // After a crash, the time that the host was down is not the turn's.
    let last = turn.last().filter(|_| outcome == Outcome::Interrupted);
    let ended_at = last.map_or_else(now, |last| last.at);
    let mut receipt = Receipt {
        outcome,
        chat: chat.clone(),
        workspace: workspace.name.clone(),
        workspace_id: workspace.id.clone(),
        before: None,
        after: None,
        files: Vec::new(),
        skipped: Vec::new(),
        ignored: Vec::new(),
        not_kept: Vec::new(),
        commands: Vec::new(),
        specs: Default::default(),
        usage: Usage::default(),
        cost: Some(0.0),
        context_tokens: 0,
        started_at: ended_at,
        ended_at,
        error,
    };
    for Logged { at, entry, .. } in turn {
        if let Some(charge) = entry.charge() {
            receipt.usage += charge.usage;
            receipt.cost = receipt.cost.zip(charge.cost).map(|(sum, more)| sum + more);
        }
        match entry {
            Entry::Began { before, model, .. } => {
                // Another vendor's agent may report its cost only at the end.
                if outcome == Outcome::Interrupted && model::agent_name(model).is_some() {
                    receipt.cost = None;
                }
                receipt.before = Some(before.clone());
                receipt.started_at = *at;
            }
            Entry::Result { output, .. } => match &output.effect {
                Some(Effect::Ran(command)) => receipt.commands.push(command.clone()),
                Some(Effect::Delegated { usage, cost }) => {
                    receipt.usage += *usage;
                    receipt.cost = receipt.cost.zip(*cost).map(|(sum, more)| sum + more);
                }
                _ => {}
            },
            Entry::Reply(reply) if reply.context_tokens() > 0 => {
                receipt.context_tokens = reply.context_tokens();
            }
            Entry::Compaction(compaction) => receipt.context_tokens = compaction.tokens_after,
            _ => {}
        }
    }
    receipt
}
