//! One prompt in several workspaces: starting them, comparing them, and keeping one.

mod judge;
mod overlap;

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::try_join_all;
use model::{
    ChatId, Delivery, Error, ErrorCode, Logged, Millis, Outcome, Project, Result, Script,
    Workspace, WorkspaceId, WorkspaceState,
};
use parking_lot::Mutex;
use process::Environment;
use protocol::{
    Archiving, Attempt, AttemptRank, ChatState, JobState, Kept, SparedAttempt, StartAttempts,
    StartedTask,
};
use store::NewChat;
use tokio::sync::OwnedMutexGuard;

use super::Services;
use super::archiving::Archiver;
use super::state::{HoldKind, TaskStates};
use super::tasks::{Place, TaskSpec, Tasks};
use crate::chat::{Initiator, checked_message, last_words};
use crate::settings::DeclaredScript;
use crate::workspace::require_present;

const MAX_ATTEMPTS: usize = 8;
const MAX_SUMMARY_CHARS: usize = 400;

pub(crate) struct Attempts {
    services: Arc<Services>,
    states: Arc<TaskStates>,
    tasks: Arc<Tasks>,
    archiver: Arc<Archiver>,
    /// By its first attempt, a lock for each group of which one is landing.
    landing: Mutex<HashMap<WorkspaceId, Arc<tokio::sync::Mutex<()>>>>,
}

impl Attempts {
    pub(super) fn new(
        services: &Arc<Services>,
        states: &Arc<TaskStates>,
        tasks: &Arc<Tasks>,
        archiver: &Arc<Archiver>,
    ) -> Self {
        Self {
            services: services.clone(),
            states: states.clone(),
            tasks: tasks.clone(),
            archiver: archiver.clone(),
            landing: Mutex::default(),
        }
    }

    pub(crate) async fn start(
        &self,
        project: &Project,
        start: StartAttempts,
        initiator: Initiator,
    ) -> Result<Vec<StartedTask>> {
        let Services { core, workspaces, chats, .. } = &*self.services;
        let count = start.attempts.len();
        if !(2..=MAX_ATTEMPTS).contains(&count) {
            return Err(Error::invalid(format!("A task cannot have {count} attempts."))
                .hint(format!("Ask for 2 to {MAX_ATTEMPTS}.")));
        }
        let message = checked_message(start.text, start.images, start.documents)?;
        let environment = initiator.environment(core).await;
        for settings in &start.attempts {
            chats.check_settings(settings, &environment).await?;
        }
        let title =
            self.tasks.title(&workspaces.default_workspace(project).await?, &message).await?;
        let name = start.name.as_deref().unwrap_or(&title);
        self.services.forges.remotes.before_task(&project.id, None).await;
        // All are made before any begins, so that they have the same base.
        let mut made = Vec::new();
        for number in 1..=count {
            made.push(workspaces.create_attempt(project, name, &title, number).await?);
        }
        let ids: Vec<_> = made.iter().map(|workspace| workspace.id.clone()).collect();
        core.db(move |db| db.add_attempts(&ids)).await?;

        let mut started = Vec::new();
        for (workspace, settings) in made.into_iter().zip(start.attempts) {
            let (place, message) = (Place::Prepared(workspace), message.clone());
            let spec = TaskSpec { place, message, settings, chat: NewChat::default() };
            started.push(self.tasks.start(spec, initiator.clone()).await?);
        }
        Ok(started)
    }

    /// Sets an attempt beside its rivals. Given an environment, it first checks those that need it.
    pub(crate) async fn compare(
        &self,
        workspace: &Workspace,
        check_in: Option<Environment>,
    ) -> Result<Vec<Attempt>> {
        let all = self.group_of(workspace).await?;
        // A broken project file is reported where a script is asked for.
        let check = self
            .services
            .settings
            .script(&workspace.project, Script::Check)
            .await
            .unwrap_or_default();
        if let Some((check, environment)) =
            check.as_ref().filter(|it| it.trusted).zip(check_in.as_ref())
        {
            let present = all.iter().filter(|(_, workspace)| workspace.is_present());
            try_join_all(present.map(|(_, it)| self.ensure_checked(it, check, environment)))
                .await?;
        }
        try_join_all(all.into_iter().map(|(number, it)| self.describe(number, it, check.as_ref())))
            .await
    }

    /// Sends one message to each attempt that is there, and returns their chats.
    pub(crate) async fn send(
        &self,
        workspace: &Workspace,
        text: String,
        initiator: Initiator,
    ) -> Result<Vec<ChatId>> {
        let (chats, message) = (&self.services.chats, checked_message(text, None, None)?);
        let mut sent = Vec::new();
        for (_, attempt) in self.present_in_group(workspace).await? {
            let chat = chats.addressee(&attempt, None).await?;
            chats.send(&chat, message.clone(), Delivery::FollowUp, initiator.clone()).await?;
            sent.push(chat);
        }
        Ok(sent)
    }

    /// Keeps a workspace's rivals from landing while the result lives. It fails if one is landing.
    pub(super) async fn hold_rivals(
        &self,
        workspace: &Workspace,
    ) -> Result<Option<OwnedMutexGuard<()>>> {
        let id = workspace.id.clone();
        let group = self.services.core.db(move |db| db.attempts(&id)).await?;
        let Some((_, first)) = group.into_iter().next() else { return Ok(None) };
        let mut landing = self.landing.lock();
        landing.retain(|_, lock| Arc::strong_count(lock) > 1);
        landing.entry(first).or_default().clone().try_lock_owned().map(Some).map_err(|_| {
            Error::new(ErrorCode::Busy, "An attempt at this task is landing.")
                .hint("Wait for that to end.")
        })
    }

    /// Archives the rivals of the first attempt that lands. Returns their names.
    pub(super) async fn settle_rivals(
        &self,
        landed: &Workspace,
        initiator: Initiator,
    ) -> Result<Vec<String>> {
        let id = landed.id.clone();
        if !self.services.core.db(move |db| db.settle_attempts(&id)).await? {
            return Ok(Vec::new());
        }
        Ok(self.keep(landed, initiator).await?.archived.into_iter().map(|it| it.name).collect())
    }

    /// Archives an attempt's rivals. One that must stay is stopped.
    pub(crate) async fn keep(&self, keeper: &Workspace, initiator: Initiator) -> Result<Kept> {
        let all = self.group_of(keeper).await?;
        require_present(keeper)?;
        let mut kept = Kept { archived: Vec::new(), spared: Vec::new() };
        for (_, workspace) in all {
            if workspace.id == keeper.id || workspace.state == WorkspaceState::Archived {
                continue;
            }
            let losses =
                match self.archiver.archive(&workspace, Vec::new(), true, initiator.clone()).await?
                {
                    Archiving::Archived { workspace } => {
                        kept.archived.push(*workspace);
                        continue;
                    }
                    Archiving::Busy { .. } => Vec::new(),
                    Archiving::WouldLose { losses } => losses,
                };
            self.archiver.controls.stop_task(&workspace.id).await?;
            kept.spared.push(SparedAttempt { workspace, losses });
        }
        Ok(kept)
    }

    async fn present_in_group(&self, workspace: &Workspace) -> Result<Vec<(u32, Workspace)>> {
        let mut all = self.group_of(workspace).await?;
        all.retain(|(_, attempt)| attempt.is_present());
        Ok(all)
    }

    /// Every attempt at a workspace's prompt, with its number.
    async fn group_of(&self, workspace: &Workspace) -> Result<Vec<(u32, Workspace)>> {
        let Services { core, workspaces, .. } = &*self.services;
        let (id, mut all) = (workspace.id.clone(), Vec::new());
        for (number, id) in core.db(move |db| db.attempts(&id)).await? {
            all.push((number, workspaces.get(&id).await?));
        }
        if all.is_empty() {
            let message = format!("{} is not one of several attempts.", workspace.name);
            return Err(Error::new(ErrorCode::NotFound, message)
                .hint("Start some with `signalbox run --attempts N`."));
        }
        Ok(all)
    }

    async fn ensure_checked(
        &self,
        workspace: &Workspace,
        check: &DeclaredScript,
        environment: &Environment,
    ) -> Result<()> {
        let Services { workspaces, checks, .. } = &*self.services;
        if self.states.hold_on_task(&workspace.id).await?.is_some_and(|hold| hold.is_at_work()) {
            return Ok(());
        }
        // Twice, since the check that follows a turn may take the place of this one.
        for _ in 0..2 {
            workspaces.snapshot(workspace).await?;
            let signals = checks.signals(workspace, std::slice::from_ref(check)).await?;
            if signals
                .iter()
                .any(|it| matches!(it.state, Some(JobState::Exited { .. })) && !it.stale)
            {
                break;
            }
            checks.ensure_current(workspace, check, environment.clone()).await?.ended().await;
        }
        Ok(())
    }

    async fn describe(
        &self,
        number: u32,
        workspace: Workspace,
        check: Option<&DeclaredScript>,
    ) -> Result<Attempt> {
        let Services { core, workspaces, specs, chats, checks, .. } = &*self.services;
        let mut drifted = None;
        if workspace.is_present() {
            // For its counts, and to know whether its check is stale.
            workspaces.changes(&workspace).await?;
            let specs = specs.review(&workspace).await?;
            drifted = specs.snapshot.map(|_| specs.drifted.into_iter().map(Into::into).collect());
        }
        let mut check =
            checks.signals(&workspace, check.map_or(&[], std::slice::from_ref)).await?.pop();
        // An archive's files cannot have changed since, though no snapshot of them is at hand.
        check.iter_mut().filter(|_| !workspace.is_present()).for_each(|it| it.stale = false);
        let id = workspace.id.clone();
        let (tally, rank) = core.db(move |db| Ok((db.workspace(&id)?.1, db.rank(&id)?))).await?;
        let seen = workspaces.last_seen(&workspace.id).filter(|_| workspace.is_present());
        let rank = rank.map(|store::Rank { place, reason, tree }| AttemptRank {
            place,
            reason,
            outdated: seen.is_some_and(|status| status.landable != tree),
        });
        // What their children cost is in their totals.
        let mut own = chats.in_workspace(&workspace.id).await?;
        own.sort_by_key(|chat| chat.updated_at);
        let (mut millis, mut summary, mut cost) = (0, String::new(), Some(0.0));
        let mut summaries = Vec::new();
        for chat in own {
            let log = chats.log(&chat.id).await?;
            millis += time_worked(&log);
            summary = last_words(&log)
                .map_or(summary, |it| it.trim().chars().take(MAX_SUMMARY_CHARS).collect());
            let chat = chats.summarize(chat);
            cost = cost.zip(chat.cost).map(|(sum, more)| sum + more);
            summaries.push(chat);
        }
        let busy = summaries.iter().rfind(|it| !matches!(it.state, ChatState::Idle { .. }));
        let latest = busy.or(summaries.last());
        let state = latest.map_or(ChatState::Idle { last: None }, |chat| chat.state.clone());
        let state = match (self.states.hold_on_task(&workspace.id).await?, state) {
            (Some(hold), ChatState::Idle { .. }) => match hold.kind {
                HoldKind::Asking | HoldKind::Working => ChatState::Working { since: hold.since },
                HoldKind::Stuck => ChatState::Idle { last: Some(Outcome::Failed) },
                HoldKind::Paused => ChatState::Idle { last: Some(Outcome::Aborted) },
            },
            (_, own) => own,
        };
        Ok(Attempt {
            rank,
            number,
            workspace,
            chat: latest.map(|chat| chat.id.clone()),
            model: latest.and_then(|chat| chat.settings.model.clone()),
            state,
            check,
            files: tally.files,
            added: tally.added,
            removed: tally.removed,
            drifted,
            cost,
            millis,
            summary,
        })
    }
}

fn time_worked(log: &[Logged]) -> Millis {
    log.iter()
        .filter_map(Logged::receipt)
        .map(|receipt| receipt.ended_at - receipt.started_at)
        .sum()
}
