//! A workspace's history: undoing and redoing its steps, and reverting files and hunks.

mod hunk;
mod revert;

use std::sync::Arc;

use async_trait::async_trait;
use git::Replay;
use model::{
    Author, ChatId, Deed, Entry, Error, RelPath, Replayed, Result, SnapshotId, Step, UserMessage,
    Workspace,
};
use protocol::{
    AtEntry, AtSteps, Event, GoBack, HistoryMethods, InWorkspace, RecordMethods, Revert, WentBack,
    WorkspaceRef,
};

use crate::lease::WriteLease;
use crate::{Host, Session, blocking};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Undo,
    Redo,
}

#[async_trait]
impl HistoryMethods for Session {
    async fn history_list(&self, params: InWorkspace) -> Result<Vec<Step>> {
        self.host.steps(&self.workspace(&params.workspace).await?).await
    }

    async fn history_undo(&self, params: AtSteps) -> Result<Replayed> {
        self.travel(params, Direction::Undo).await
    }

    async fn history_redo(&self, params: AtSteps) -> Result<Replayed> {
        self.travel(params, Direction::Redo).await
    }

    async fn history_go_back(&self, GoBack { chat, seq, files, fork }: GoBack) -> Result<WentBack> {
        let workspace = WorkspaceRef(self.host.chat(&chat).await?.workspace.0);
        let id = chat.clone();
        let log = self.host.db(move |db| db.log(&id)).await?;
        let mut since = log.iter().skip_while(|logged| logged.seq != seq);
        if !matches!(since.next().map(|it| &it.entry), Some(Entry::User(user)) if user.author == Author::Person)
        {
            return Err(Error::invalid(format!("Entry {seq} is not one of your messages.")));
        }
        // A fork's receipts name the chat in which their turns ran.
        let turns = since.filter_map(|logged| match &logged.entry {
            Entry::Receipt(receipt) => Some((&receipt.chat, logged.seq)),
            _ => None,
        });
        let turns: Vec<_> = turns.collect();
        let mut replayed = Replayed::Empty;
        if files {
            let mut steps = self.host.steps(&self.workspace(&workspace).await?).await?;
            steps.retain(|it| matches!(&it.deed, Deed::Turn { chat, seq, .. } if turns.contains(&(chat, *seq))));
            let steps = Some(steps.iter().map(|step| step.id).collect());
            replayed = self.travel(AtSteps { workspace, steps }, Direction::Undo).await?;
        }
        let forked = match replayed {
            Replayed::Conflicts { .. } => None,
            _ if fork => Some(self.chat_fork(AtEntry { chat, seq }).await?),
            _ => None,
        };
        Ok(WentBack { files: replayed, forked })
    }

    async fn history_revert(&self, params: Revert) -> Result<Replayed> {
        let workspace = self.workspace(&params.workspace).await?;
        let lease = self.host.lease_at_rest(&workspace)?;
        self.host
            .to_the_end(|host| async move { host.revert(&lease, &workspace, params).await })
            .await
    }
}

impl Session {
    async fn travel(
        &self,
        AtSteps { workspace, steps }: AtSteps,
        way: Direction,
    ) -> Result<Replayed> {
        let workspace = self.workspace(&workspace).await?;
        let lease = self.host.lease_at_rest(&workspace)?;
        let work = |host: Arc<Host>| async move {
            let steps = choose(host.steps(&workspace).await?, steps, way)?;
            host.travel(&lease, &workspace, steps, way).await
        };
        self.host.to_the_end(work).await
    }
}

/// The steps that still have that way to go, in the order to take them.
fn choose(mut all: Vec<Step>, wanted: Option<Vec<u32>>, way: Direction) -> Result<Vec<Step>> {
    if let Some(unknown) = wanted.iter().flatten().find(|id| all.iter().all(|it| it.id != **id)) {
        return Err(Error::not_found(format!("This workspace has no step {unknown}."))
            .hint("`signalbox history` lists its steps."));
    }
    all.retain(|step| step.undone.is_some() == (way == Direction::Redo));
    match (wanted, way) {
        (Some(wanted), _) => all.retain(|step| wanted.contains(&step.id)),
        (None, Direction::Undo) => {
            all = all
                .into_iter()
                .rfind(|it| matches!(it.deed, Deed::Turn { .. }))
                .into_iter()
                .collect();
        }
        (None, Direction::Redo) => {
            all.retain(|step| step.deed != Deed::Vanished);
            let latest = all.iter().filter_map(|step| step.undone).max();
            all.retain(|step| step.undone == latest);
        }
    }
    if way == Direction::Undo {
        all.reverse();
    }
    Ok(all)
}

impl Host {
    async fn steps(&self, workspace: &Workspace) -> Result<Vec<Step>> {
        let id = workspace.id.clone();
        self.db(move |db| db.steps(&id)).await
    }

    async fn travel(
        &self,
        lease: &WriteLease,
        workspace: &Workspace,
        steps: Vec<Step>,
        way: Direction,
    ) -> Result<Replayed> {
        if steps.is_empty() {
            return Ok(Replayed::Empty);
        }
        let undoing = way == Direction::Undo;
        let facing = |a: &SnapshotId, b: &SnapshotId| match way {
            Direction::Undo => [b.clone(), a.clone()],
            Direction::Redo => [a.clone(), b.clone()],
        };
        let (open, mut taken) = (self.repository(&workspace.project).await?, steps.clone());
        let mut taken = blocking(move || {
            for step in taken.iter_mut().filter(|step| !step.spared.is_empty()) {
                step.before =
                    open.snapshots.with_paths_from(&step.before, &step.after, &step.spared)?;
            }
            Ok(taken)
        })
        .await?;
        let changes = taken.iter().map(|step| facing(&step.before, &step.after)).collect();
        let mut replay = match self.plan_replay(workspace, changes).await? {
            Ok(replay) => replay,
            Err(paths) => return Ok(Replayed::Conflicts { paths }),
        };
        replay.left.extend(steps.iter().flat_map(|step| step.spared.clone()));
        // Each step now stands for what really changes, so that the way back is exact.
        for (step, stage) in taken.iter_mut().zip(replay.stages.windows(2)) {
            if stage[0] != stage[1] {
                [step.before, step.after] = facing(&stage[0], &stage[1]);
            }
        }
        let ids = steps.iter().map(|step| step.id).collect();
        let mark = |steps: Vec<Step>, undone: bool| {
            let id = workspace.id.clone();
            self.db(move |db| db.mark_steps(&id, &steps, undone))
        };
        // First, so that the way back is known even after a crash among the writes.
        mark(taken, undoing).await?;
        let written = self.replay(lease, workspace, replay, ids).await;
        if written.is_err() {
            mark(steps, !undoing).await?;
        }
        written
    }

    async fn plan_replay(
        &self,
        workspace: &Workspace,
        changes: Vec<[SnapshotId; 2]>,
    ) -> Result<Result<Replay, Vec<RelPath>>> {
        let (open, workspace) = (self.repository(&workspace.project).await?, workspace.clone());
        blocking(move || {
            let checkout = open.checkout(&workspace)?;
            let survey = open.snapshots.survey(&checkout, workspace.base.as_deref())?;
            let changes: Vec<_> = changes.iter().map(<[_; 2]>::each_ref).collect();
            open.snapshots.plan_replay(&checkout, &survey, &changes)
        })
        .await
    }

    async fn replay(
        &self,
        _: &WriteLease,
        workspace: &Workspace,
        replay: Replay,
        steps: Vec<u32>,
    ) -> Result<Replayed> {
        let (open, target) = (self.repository(&workspace.project).await?, workspace.clone());
        let left = replay.left.clone();
        let paths =
            blocking(move || open.snapshots.replay(&open.checkout(&target)?, replay)).await?;
        if let Err(error) = self.changes(workspace).await {
            tracing::warn!("could not look at the files after a replay: {error}");
        }
        self.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        Ok(match paths.is_empty() && left.is_empty() {
            true => Replayed::Empty,
            false => Replayed::Applied { paths, left, steps },
        })
    }

    /// What an agent must hear before its next message: its log says that the files are as it
    /// left them.
    pub(crate) async fn history_news(&self, chat: &ChatId) -> Result<Option<UserMessage>> {
        let chat = chat.clone();
        let steps = self.db(move |db| db.take_untold_steps(&chat)).await?;
        let line = |step: &Step| {
            let verb = if step.undone.is_some() { "took out" } else { "put back" };
            Some(match &step.deed {
                Deed::Turn { prompt, .. } => format!("{verb} the changes of the turn {prompt:?}"),
                Deed::Revert { path, hunk: true } => format!("{verb} one change to {path}"),
                Deed::Revert { path, hunk: false } => format!("{verb} the changes to {path}"),
                Deed::Vanished => return None,
            })
        };
        let lines: Vec<_> = steps.iter().filter_map(line).collect();
        Ok((!lines.is_empty()).then(|| {
            let deeds = lines.join(", and ");
            UserMessage::from_signalbox(format!(
                "The person {deeds}. Read a file again before you edit it."
            ))
        }))
    }
}
