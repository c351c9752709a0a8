//! One prompt in several workspaces: starting them, comparing them, and keeping one.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::try_join_all;
use model::{
    Delivery, Entry, Error, ErrorCode, Logged, Millis, Result, Workspace, WorkspaceId,
    WorkspaceState,
};
use process::Environment;
use protocol::{
    ArchiveMethods, ArchiveWorkspace, Archiving, Attempt, AttemptMethods, AttemptPlace, ChatState,
    CompareAttempts, InWorkspace, JobState, Kept, Script, SparedAttempt, StartAttempts,
    StartedTask, WorkspaceRef,
};
use store::Store;

use crate::chats::checked_message;
use crate::scripts::Declared;
use crate::{Host, Session};

const MOST_ATTEMPTS: usize = 8;
const SUMMARY_LETTERS: usize = 400;

#[async_trait::async_trait]
impl AttemptMethods for Session {
    async fn attempts_start(&self, start: StartAttempts) -> Result<Vec<StartedTask>> {
        let (host, count) = (&self.host, start.attempts.len());
        if !(2..=MOST_ATTEMPTS).contains(&count) {
            return Err(Error::invalid(format!("A task cannot have {count} attempts."))
                .hint(format!("Ask for 2 to {MOST_ATTEMPTS}.")));
        }
        let message = checked_message(start.text, start.images)?;
        let project = self.project(start.project).await?;
        for settings in &start.attempts {
            self.check_settings(settings).await?;
        }
        let title = self.task_title(&project, &message).await?;
        let name = start.name.as_deref().unwrap_or(&title);
        // All are made before any begins, so that they have the same base.
        let mut workspaces = Vec::new();
        for number in 1..=count {
            workspaces.push(host.create_attempt(&project, name, &title, number).await?);
        }
        let ids: Vec<_> = workspaces.iter().map(|workspace| workspace.id.clone()).collect();
        host.db(move |db| db.add_attempts(&ids)).await?;

        let mut started = Vec::new();
        for (workspace, settings) in workspaces.into_iter().zip(start.attempts) {
            let workspace = self.set_up(workspace).await;
            let chat = host.create_chat(&workspace.id).await?.id;
            host.configure_chat(&chat, settings).await?;
            self.send(&chat, message.clone(), Delivery::FollowUp).await?;
            started.push(StartedTask { workspace, chat });
        }
        Ok(started)
    }

    async fn attempts_compare(&self, compare: CompareAttempts) -> Result<Vec<Attempt>> {
        let (host, workspace) = (&self.host, self.workspace(&compare.workspace).await?);
        let all = host.attempts_with(&workspace).await?;
        // A broken project file is reported where a script is asked for.
        let check = host.declared(&workspace.project, Script::Check).await.unwrap_or_default();
        if let Some(check) = check.as_ref().filter(|it| it.trusted && compare.check == Some(true)) {
            let environment = self.environment().await;
            let present = all.iter().filter(|(_, workspace)| workspace.is_present());
            try_join_all(present.map(|(_, it)| host.see_checked(it, check, &environment))).await?;
        }
        try_join_all(all.into_iter().map(|(number, it)| host.weigh(number, it, check.as_ref())))
            .await
    }

    async fn attempts_keep(&self, InWorkspace { workspace }: InWorkspace) -> Result<Kept> {
        let keeper = self.workspace(&workspace).await?;
        let all = self.host.attempts_with(&keeper).await?;
        crate::workspaces::require_present(&keeper)?;
        let mut kept = Kept { archived: Vec::new(), spared: Vec::new() };
        for (_, workspace) in all {
            if workspace.id == keeper.id || workspace.state == WorkspaceState::Archived {
                continue;
            }
            let archive = ArchiveWorkspace {
                workspace: WorkspaceRef(workspace.id.to_string()),
                discard: None,
                spare_terminals: None,
            };
            match self.workspace_archive(archive).await? {
                Archiving::Busy { .. } => {
                    kept.spared.push(SparedAttempt { workspace, losses: Vec::new() })
                }
                Archiving::Archived { workspace } => kept.archived.push(*workspace),
                Archiving::WouldLose { losses } => {
                    kept.spared.push(SparedAttempt { workspace, losses })
                }
            }
        }
        Ok(kept)
    }
}

impl Host {
    async fn attempts_with(&self, workspace: &Workspace) -> Result<Vec<(u32, Workspace)>> {
        let (id, mut all) = (workspace.id.clone(), Vec::new());
        for (number, id) in self.db(move |db| db.attempts(&id)).await? {
            all.push((number, self.sighted(&id).await?));
        }
        if all.is_empty() {
            let message = format!("{} is not one of several attempts.", workspace.name);
            return Err(Error::new(ErrorCode::NotFound, message)
                .hint("Start some with `signalbox run --attempts N`."));
        }
        Ok(all)
    }

    async fn see_checked(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &Declared,
        environment: &Environment,
    ) -> Result<()> {
        // Twice, since the check that follows a turn may take the place of this one.
        for _ in 0..2 {
            self.snapshot(workspace).await?;
            if let (Some(JobState::Exited { .. }), false) =
                self.script_standing(workspace, check).await?
            {
                break;
            }
            self.start_check(workspace, check, environment.clone()).await?.ended().await;
        }
        Ok(())
    }

    async fn weigh(
        &self,
        number: u32,
        workspace: Workspace,
        check: Option<&Declared>,
    ) -> Result<Attempt> {
        let mut drifted = None;
        if workspace.is_present() {
            // For its counts, and to know whether its check is stale.
            self.changes(&workspace).await?;
            let specs = self.spec_review(&workspace).await?;
            drifted = specs.snapshot.map(|_| specs.drifted.into_iter().map(Into::into).collect());
        }
        let mut check =
            self.script_signals(&workspace, check.map_or(&[], std::slice::from_ref)).await?.pop();
        // An archive's files cannot have changed since, though no snapshot of them is at hand.
        check.iter_mut().filter(|_| !workspace.is_present()).for_each(|it| it.stale = false);
        let id = workspace.id.clone();
        let (tally, mut chats) =
            self.db(move |db| Ok((db.workspace(&id)?.1, db.chats(Some(&id))?))).await?;
        // What they cost is in their parents' totals.
        chats.retain(|chat| !chat.is_nested());
        chats.sort_by_key(|chat| chat.updated_at);
        let (mut millis, mut summary, mut cost) = (0, String::new(), Some(0.0));
        let mut summaries = Vec::new();
        for chat in chats {
            let log = self.log(&chat.id).await?;
            millis += time_worked(&log);
            summary = last_words(&log).unwrap_or(summary);
            let chat = self.summarize(chat);
            cost = cost.zip(chat.cost).map(|(sum, more)| sum + more);
            summaries.push(chat);
        }
        let busy = summaries.iter().rfind(|it| !matches!(it.state, ChatState::Resting { .. }));
        let latest = busy.or(summaries.last());
        Ok(Attempt {
            number,
            workspace,
            chat: latest.map(|chat| chat.id.clone()),
            model: latest.and_then(|chat| chat.settings.model.clone()),
            state: latest.map_or(ChatState::Resting { last: None }, |chat| chat.state.clone()),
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

/// None for a workspace that is no attempt.
pub(crate) fn place(db: &Store, workspace: &WorkspaceId) -> Result<Option<AttemptPlace>> {
    let (all, mut rivals) = (db.attempts(workspace)?, 0);
    for (_, other) in all.iter().filter(|(_, id)| id != workspace) {
        rivals += u32::from(db.workspace(other)?.0.state != WorkspaceState::Archived);
    }
    let of = all.last().map_or(0, |(number, _)| *number);
    let own = all.iter().find(|(_, id)| id == workspace);
    Ok(own.map(|&(number, _)| AttemptPlace { number, of, rivals }))
}

/// For each of these named workspaces that is an attempt, the first attempt at its prompt.
pub(crate) fn contests(
    db: &Store,
    workspaces: Vec<(String, WorkspaceId)>,
) -> Result<HashMap<String, WorkspaceId>> {
    let mut contests = HashMap::new();
    for (name, id) in workspaces {
        contests.extend(db.attempts(&id)?.into_iter().next().map(|(_, first)| (name, first)));
    }
    Ok(contests)
}

fn time_worked(log: &[Logged]) -> Millis {
    let turns = log.iter().filter_map(|logged| match &logged.entry {
        Entry::Receipt(receipt) => Some(receipt.ended_at - receipt.started_at),
        _ => None,
    });
    turns.sum()
}

fn last_words(log: &[Logged]) -> Option<String> {
    Some(crate::chats::last_words(log)?.trim().chars().take(SUMMARY_LETTERS).collect())
}
