//! Sums up a turn from the log and the workspace, also after a crash.

use std::time::{Duration, UNIX_EPOCH};

use model::{
    Authored, ChatId, Effect, Entry, EntryId, Error, Logged, Outcome, Receipt, Result, Snapshot,
    TurnKind, Usage, Workspace, now,
};

use super::Chats;

/// Where no record says when a host died, its turn is taken to have run this long past its log.
const UNLOGGED: Duration = Duration::from_secs(1);

/// A turn's receipt, and for the history its first entry and its changes.
pub(super) struct TurnSummary {
    pub(super) receipt: Receipt,
    change: Option<(EntryId, Authored)>,
}

impl Chats {
    /// Closes the turns that a dead host left open.
    pub(crate) async fn recover(&self) -> Result<()> {
        let chats = self.core.db(|db| db.chats(None)).await?;
        for chat in chats.iter().filter(|chat| chat.digest.turn_open) {
            tracing::warn!(chat = %chat.id, "closing an interrupted turn");
            self.commit_receipt(
                self.summarize_turn(&chat.id, None, Outcome::Interrupted, None).await?,
            )
            .await?;
        }
        Ok(())
    }

    pub(super) async fn commit_receipt(
        &self,
        TurnSummary { receipt, change }: TurnSummary,
    ) -> Result<Logged> {
        let (chat, id) = (receipt.chat.clone(), receipt.workspace_id.clone());
        let logged = self.core.db(move |db| db.append_receipt(receipt, change.as_ref())).await?;
        let forget = async {
            let workspace = self.core.db(move |db| db.workspace(&id)).await?.0;
            self.exec
                .jobs
                .authors(&workspace)
                .await?
                .with(move |authors| authors.forget_turn(&chat))
                .await
        };
        if let Err(cause) = forget.await {
            tracing::debug!(%cause, "a turn's record of authors is left over");
        }
        Ok(logged)
    }

    /// Works out the receipt of the turn that has just ended, and gives a result to each of its
    /// calls that has none. Without a `kind`, the log says which it was.
    pub(super) async fn summarize_turn(
        &self,
        chat: &ChatId,
        kind: Option<&TurnKind>,
        outcome: Outcome,
        error: Option<Error>,
    ) -> Result<TurnSummary> {
        let (stored, log) = (self.get(chat).await?, self.log(chat).await?);
        for result in agent::unanswered_calls(&log) {
            self.append(chat, result).await?;
        }
        let workspace = self.workspaces.stored(&stored.workspace).await?;
        let turn = open_turn(&stored.digest, &log);
        let (mut receipt, mut change) = (tally(chat, &workspace, turn, outcome, error), None);
        if let Some(kind) = kind {
            receipt.turn = kind.clone();
        }
        let is_agents = |logged: &Logged| matches!(&logged.entry, Entry::Began { model, .. } if model::agent_name(model).is_some());
        // After a crash, the session may still be an earlier turn's.
        if outcome != Outcome::Interrupted && turn.iter().any(is_agents) {
            let id = chat.clone();
            let session = self.core.db(move |db| db.agent_session(&id)).await?;
            receipt.payer = session.and_then(|session| session.payer);
        }
        let began = turn.iter().find_map(|logged| match &logged.entry {
            Entry::Began { before, skipped, .. } => {
                Some((logged.id(), Snapshot { id: before.clone(), skipped: skipped.clone() }))
            }
            _ => None,
        });
        if stored.mode() == Some(model::SubagentMode::Background) {
            // It only read. What changed meanwhile is in its parent's receipt.
            receipt.after.clone_from(&receipt.before);
        } else if let Some((entry, began)) = began {
            match self.add_files(&mut receipt, &workspace, began).await {
                Ok(authored) => change = Some((entry, authored)),
                Err(cause) => {
                    // An empty list of files must not pass for a turn that changed none.
                    receipt.error.get_or_insert(cause);
                    if receipt.outcome == Outcome::Succeeded {
                        receipt.outcome = Outcome::Failed;
                    }
                }
            }
        }
        Ok(TurnSummary { receipt, change })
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
        let (mut change, ignored) = self.exec.jobs.authors(workspace).await?.with(sum_up).await?;
        let ([before, after], changes) =
            (change.files.clone(), self.workspaces.changes(workspace).await?);
        receipt.files = self.workspaces.files_between(workspace, &before, &after).await?;
        match self.specs.of_turn(workspace, &before, &receipt.files).await {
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

/// The entries since the last receipt. Those that a fork copied from the middle of a turn are not
/// among them: that turn's own receipt counts them.
fn open_turn<'a>(digest: &store::Digest, log: &'a [Logged]) -> &'a [Logged] {
    let since_receipt = log.rsplit(|logged| logged.receipt().is_some()).next().unwrap_or_default();
    let is_earlier = |logged: &Logged| !digest.turn_open || logged.seq < digest.turn_from;
    &since_receipt[since_receipt.partition_point(is_earlier)..]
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
        turn: TurnKind::Answer,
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
        payer: None,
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
            Entry::Began { before, model, turn, .. } => {
                receipt.turn = turn.clone();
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
