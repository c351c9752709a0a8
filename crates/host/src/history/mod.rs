//! A workspace's history: undoing and redoing its steps, and reverting files and hunks.

mod hunk;
mod revert;

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use git::{Change, Replay};
use model::{
    Author, ChatId, Deed, Entry, Error, Fact, RelPath, Replayed, Result, Rewriter, SnapshotId,
    Step, UserMessage, Workspace,
};
use protocol::{
    AtEntry, AtSteps, Event, GoBack, HistoryMethods, InWorkspace, PlanUndo, RecordMethods, Revert,
    UndoPlan, WentBack, WorkspaceRef,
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

    async fn history_plan(
        &self,
        PlanUndo { workspace, steps, since }: PlanUndo,
    ) -> Result<UndoPlan> {
        let all = self.host.steps(&self.workspace(&workspace).await?).await?;
        let wanted = match since {
            Some(message) => Some(self.host.steps_since(&all, message).await?),
            None => steps,
        };
        let paths = choose(all, wanted, Direction::Undo)?.into_iter().flat_map(|it| it.by_commands);
        Ok(UndoPlan { by_commands: paths.collect::<BTreeSet<_>>().into_iter().collect() })
    }

    async fn history_go_back(&self, params: GoBack) -> Result<WentBack> {
        let GoBack { chat, seq, files, fork, keep } = params;
        let workspace = WorkspaceRef(self.host.chat(&chat).await?.workspace.0);
        let all = self.host.steps(&self.workspace(&workspace).await?).await?;
        let steps = Some(self.host.steps_since(&all, AtEntry { chat: chat.clone(), seq }).await?);
        let replayed = match files {
            true => self.travel(AtSteps { workspace, steps, keep }, Direction::Undo).await?,
            false => Replayed::Empty,
        };
        let forked = match replayed {
            Replayed::Conflicts { .. } => None,
            _ if fork => Some(self.chat_fork(AtEntry { chat, seq }).await?),
            _ => None,
        };
        Ok(WentBack { files: replayed, forked })
    }

    async fn history_revert(&self, params: Revert) -> Result<Replayed> {
        let workspace = self.workspace(&params.workspace).await?;
        let lease = self.host.settled_lease(&workspace).await?;
        self.host
            .to_the_end(|host| async move { host.revert(&lease, &workspace, params).await })
            .await
    }
}

impl Session {
    async fn travel(
        &self,
        AtSteps { workspace, steps, keep }: AtSteps,
        way: Direction,
    ) -> Result<Replayed> {
        let workspace = self.workspace(&workspace).await?;
        let lease = self.host.settled_lease(&workspace).await?;
        let work = |host: Arc<Host>| async move {
            let all = host.steps(&workspace).await?;
            let steps = choose(all.clone(), steps, way)?;
            match host.travel(&lease, &workspace, &steps, keep.unwrap_or_default(), way).await? {
                Replayed::Conflicts { paths, .. } => {
                    let first = steps.iter().map(|step| step.id).min().unwrap_or_default();
                    let is_later =
                        |it: &Step| it.id > first && steps.iter().all(|step| step.id != it.id);
                    host.conflict(&workspace, paths, all.into_iter().filter(is_later).collect())
                        .await
                }
                replayed => Ok(replayed),
            }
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
            all.retain(|step| {
                !matches!(step.deed, Deed::Vanished | Deed::Rewrite { by: Rewriter::Setup })
            });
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
    /// With what its jobs have written up to now.
    async fn steps(&self, workspace: &Workspace) -> Result<Vec<Step>> {
        if let Err(cause) = self.note_jobs(workspace).await {
            tracing::debug!(%cause, "could not look at what jobs have written");
        }
        let id = workspace.id.clone();
        self.db(move |db| db.steps(&id)).await
    }

    /// The chat's turns from one of the person's messages on, and what its jobs wrote after them.
    async fn steps_since(&self, all: &[Step], AtEntry { chat, seq }: AtEntry) -> Result<Vec<u32>> {
        let log = self.log(&chat).await?;
        let since = || log.iter().skip_while(|logged| logged.seq != seq);
        let is_persons =
            |entry: &Entry| matches!(entry, Entry::User(user) if user.author == Author::Person);
        let Some(message) = since().next().filter(|logged| is_persons(&logged.entry)) else {
            return Err(Error::invalid(format!("Entry {seq} is not one of your messages.")));
        };
        // A fork's receipts name the chat in which their turns ran.
        let turns = since().filter_map(|logged| match &logged.entry {
            Entry::Receipt(receipt) => Some((&receipt.chat, logged.seq)),
            _ => None,
        });
        let turns: Vec<_> = turns.collect();
        let first_end =
            since().find(|logged| matches!(logged.entry, Entry::Receipt(_))).unwrap_or(message).at;
        let is_since = |step: &&Step| match &step.deed {
            Deed::Turn { chat, seq, .. } => turns.contains(&(chat, *seq)),
            Deed::Job { chat, .. } => {
                step.at > first_end && turns.iter().any(|(of, _)| *of == chat)
            }
            _ => false,
        };
        Ok(all.iter().filter(is_since).map(|step| step.id).collect())
    }

    async fn travel(
        &self,
        lease: &WriteLease,
        workspace: &Workspace,
        steps: &[Step],
        keep: Vec<RelPath>,
        way: Direction,
    ) -> Result<Replayed> {
        if steps.is_empty() {
            return Ok(Replayed::Empty);
        }
        // It turns the pair before and after into the pair from and to, and back.
        let facing =
            move |[a, b]: [SnapshotId; 2]| if way == Direction::Undo { [b, a] } else { [a, b] };
        let (open, taken) = (self.repository(&workspace.project).await?, steps.to_vec());
        let changes = blocking(move || {
            let change = |step: Step| {
                let before =
                    open.snapshots.with_paths_from(&step.before, &step.after, &step.spared)?;
                Ok(Change {
                    files: facing([before, step.after]),
                    ignored: step.ignored.map(facing),
                })
            };
            taken.into_iter().map(change).collect::<Result<Vec<_>>>()
        });
        let changes = changes.await?;
        let asked: Vec<_> = changes.iter().map(|change| change.files.clone()).collect();
        let mut replay = match self.plan_replay(workspace, changes, keep).await? {
            Ok(replay) => replay,
            Err(paths) => return Ok(Replayed::Conflicts { paths, later_steps: Vec::new() }),
        };
        replay.left.extend(steps.iter().flat_map(|step| step.spared.clone()));
        // Each step now stands for what really changes, so that the way back is exact.
        let made = replay.stages.array_windows::<2>().zip(asked);
        let made = made
            .map(|(stage, asked)| facing(if stage[0] == stage[1] { asked } else { stage.clone() }));
        let ids: Vec<u32> = steps.iter().map(|step| step.id).collect();
        let marked = Fact::Steps {
            steps: ids.iter().copied().zip(made).collect(),
            undone: way == Direction::Undo,
        };
        self.replay(lease, workspace, replay, vec![marked], ids).await
    }

    /// A refusal, with those of the `later` steps that are in the files and changed one of `paths`.
    async fn conflict(
        &self,
        workspace: &Workspace,
        paths: Vec<RelPath>,
        later: Vec<Step>,
    ) -> Result<Replayed> {
        let unresolved = self.conflicts(workspace.clone()).await?;
        if let Some(conflict) = unresolved.iter().find(|it| paths.contains(&it.path)) {
            return Err(Error::invalid(format!("{} has a conflict from a merge.", conflict.path))
                .hint("Resolve it or take the merge back, then try again."));
        }
        let open = self.repository(&workspace.project).await?;
        blocking(move || {
            let places = paths.iter().collect();
            let touches = |step: &&Step| {
                let touched = open.snapshots.touched_between(&step.before, &step.after);
                touched.is_ok_and(|touched| touched.iter().any(|path| path.is_within(&places)))
            };
            let later = later.iter().filter(|step| step.undone.is_none()).filter(touches);
            let later_steps = later.map(|step| step.id).collect();
            Ok(Replayed::Conflicts { paths, later_steps })
        })
        .await
    }

    async fn plan_replay(
        &self,
        workspace: &Workspace,
        changes: Vec<Change>,
        keep: Vec<RelPath>,
    ) -> Result<Result<Replay, Vec<RelPath>>> {
        let (open, workspace) = (self.repository(&workspace.project).await?, workspace.clone());
        blocking(move || open.snapshots.plan_replay(&open.checkout(&workspace)?, &changes, &keep))
            .await
    }

    /// `then` is recorded once the files are written.
    async fn replay(
        &self,
        _: &WriteLease,
        workspace: &Workspace,
        replay: Replay,
        then: Vec<Fact>,
        steps: Vec<u32>,
    ) -> Result<Replayed> {
        let (open, target) = (self.repository(&workspace.project).await?, workspace.clone());
        let (left, journal) = (replay.left.clone(), self.journal(&workspace.id));
        let write = move || open.snapshots.replay(&open.checkout(&target)?, replay, then, &journal);
        let paths = blocking(write).await?;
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
                Deed::Job { command, .. } => format!("{verb} what the job {command:?} wrote"),
                Deed::AbortMerge => format!("{verb} their abort of a merge"),
                Deed::Resolve { path } => format!("{verb} their resolution of {path}"),
                Deed::Vanished | Deed::Rewrite { .. } => return None,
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
