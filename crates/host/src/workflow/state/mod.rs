//! A task's state: that of its whole tree. The inbox, autopilot, attempts, `run` and Land all ask here.

mod facts;
mod total;
mod tree;

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use model::{
    ChatId, ConflictKind, Ending, Millis, RequestState, Result, SubagentMode, Workspace,
    WorkspaceId, WorkspaceKind,
};
use protocol::{StatusReason, WorkspaceStatus, WorkspaceSummary};
use store::{ChangeCounts, Chat};

pub(super) use self::facts::{CheckState, Facts};
use self::tree::{Forest, Member};
pub(super) use self::tree::{Hold, HoldKind};
use super::Services;
use crate::core::blocking;
use crate::workspace::require_present;

/// How often chats are read again because a turn started or ended meanwhile.
const MAX_READS: usize = 5;
/// How long a settled task stays in the inbox's list: three days, so over a weekend too.
const AGES_OUT_AFTER: Millis = 3 * 24 * 60 * 60 * 1000;

pub(crate) struct TaskStates {
    services: Arc<Services>,
}

impl TaskStates {
    pub(super) fn new(services: &Arc<Services>) -> Arc<Self> {
        let states = Arc::new(Self { services: services.clone() });
        services.workspaces.touched.subscribe(&states, async |states, workspace| {
            if let Err(cause) = states.look_again(Some(workspace)).await {
                tracing::debug!(%cause, "could not look at what autopilot has left");
            }
        });
        states
    }

    /// The trees of one workspace's chats, or of all, as they were at one moment.
    async fn forest(&self, workspace: Option<&WorkspaceId>) -> Result<Forest> {
        let (Services { core, chats, .. }, mut reads) = (&*self.services, 0);
        loop {
            let (epoch, id) = (chats.epoch(), workspace.cloned());
            let stored =
                core.db(move |db| id.map_or_else(|| db.chats(None), |id| db.chat_trees(&id)));
            // In this order: a follow-up begins before a turn or a wait ends.
            let member = |chat: Chat| Member {
                summary: chats.summarize(chat.clone()),
                is_following_up: chats.is_following_up(&chat.id),
                chat,
            };
            let forest = Forest(stored.await?.into_iter().map(member).collect());
            reads += 1;
            if epoch == chats.epoch() || reads == MAX_READS {
                return Ok(forest);
            }
        }
    }

    /// Asks something about one chat's tree.
    async fn ask<T: Default>(&self, chat: &ChatId, ask: fn(&Forest, &Member) -> T) -> Result<T> {
        let forest = self.forest(Some(&self.services.chats.get(chat).await?.workspace)).await?;
        Ok(forest.get(chat).map(|root| ask(&forest, root)).unwrap_or_default())
    }

    /// What keeps a chat's tree from being at rest, if anything does.
    pub(super) async fn hold_on(&self, chat: &ChatId) -> Result<Option<Hold>> {
        self.ask(chat, |forest, root| forest.hold_on(root)).await
    }

    pub(super) async fn hold_on_task(&self, workspace: &WorkspaceId) -> Result<Option<Hold>> {
        Ok(self.forest(Some(workspace)).await?.hold_on_task(workspace))
    }

    /// Whether no turn runs in a chat's tree, and no job or writer is still to end.
    pub(super) async fn is_settled(&self, chat: &ChatId) -> Result<bool> {
        self.ask(chat, |forest, root| forest.is_settled(root)).await
    }

    pub(super) async fn has_writer_at_work(&self, workspace: &WorkspaceId) -> Result<bool> {
        let forest = self.forest(Some(workspace)).await?;
        let mut children = forest.roots(workspace).flat_map(|root| forest.children(root));
        Ok(children
            .any(|it| it.chat.owes_merge && forest.hold_on(it).is_some_and(|it| it.is_at_work())))
    }

    /// Those of a task's own chats that Resume would set going.
    pub(super) async fn resumable(&self, workspace: &WorkspaceId) -> Result<Vec<Chat>> {
        let forest = self.forest(Some(workspace)).await?;
        Ok(resumable(&forest, workspace).map(|root| root.chat.clone()).collect())
    }

    /// The tasks that a cap stopped, and that no cap stands in the way of now.
    pub(crate) async fn uncapped(&self) -> Result<Vec<WorkspaceId>> {
        let mut uncapped = Vec::new();
        for WorkspaceSummary { workspace, status, reason, parent, .. } in self.summaries().await? {
            if let (WorkspaceStatus::Stuck { chat }, Some(StatusReason::CapReached)) =
                (status, reason)
                && parent.is_none()
                && workspace.is_present()
                && self.services.models.check_caps(&chat).await.is_ok()
            {
                uncapped.push(workspace.id);
            }
        }
        Ok(uncapped)
    }

    pub(crate) async fn summary(&self, id: &WorkspaceId) -> Result<WorkspaceSummary> {
        let mut forest = self.forest(Some(id)).await?;
        if self.renew_endings(&forest, id).await? {
            forest = self.forest(Some(id)).await?;
        }
        Ok(self.summarize(forest, Some(id.clone())).await?.remove(0))
    }

    pub(crate) async fn summaries(&self) -> Result<Vec<WorkspaceSummary>> {
        self.summarize(self.forest(None).await?, None).await
    }

    /// Looks at the files that an autopilot has left, so that its ending is true of them: those of
    /// one workspace, or of all.
    pub(crate) async fn look_again(&self, only: Option<WorkspaceId>) -> Result<()> {
        let Services { core, workspaces, .. } = &*self.services;
        let mut chats = core.db(move |db| db.chats(only.as_ref())).await?;
        chats.retain(|chat| {
            !chat.is_archived && chat.autopilot.as_ref().is_some_and(|it| it.is_over())
        });
        let look = async |chat: Chat| {
            // Without its files, it has no all-clear either.
            workspaces.changes(&workspaces.get(&chat.workspace).await?).await.ok();
            self.renew_endings(&self.forest(Some(&chat.workspace)).await?, &chat.workspace).await
        };
        join_all(chats.into_iter().map(look)).await.into_iter().try_for_each(|it| it.map(drop))
    }

    /// Derives the ending of each autopilot that has ended in a workspace again, from its files as
    /// they were last seen. True if one has changed.
    async fn renew_endings(&self, forest: &Forest, id: &WorkspaceId) -> Result<bool> {
        let Services { core, workspaces, chats, .. } = &*self.services;
        let ended = forest.roots(id).filter(|root| !root.chat.is_archived);
        let ended = ended.filter_map(|root| Some((&root.chat.id, root.chat.autopilot.as_ref()?)));
        let ended: Vec<_> = ended.filter(|(_, autopilot)| autopilot.is_over()).collect();
        if ended.is_empty() {
            return Ok(false);
        }
        let workspace = workspaces.stored(id).await?;
        let facts = match workspaces.last_seen(id) {
            Some(status) => Facts::gather(&self.services, &workspace, status).await.ok(),
            None if workspace.is_present() => return Ok(false),
            None => None,
        };
        let mut has_changed = false;
        for (chat, autopilot) in ended {
            let ending = match facts.as_ref().map(Facts::ending) {
                Some(same) if autopilot.ending() == Some(&same) => continue,
                // It was the person who took the changes out.
                None | Some(Ending::NoChanges) => Ending::Outdated,
                Some(other) => other,
            };
            if autopilot.ending() != Some(&ending) {
                let (id, seen) = (chat.clone(), autopilot.clone());
                core.db(move |db| db.set_ending(&id, &seen, &ending)).await?;
                chats.announce(chat).await?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    async fn summarize(
        &self,
        forest: Forest,
        only: Option<WorkspaceId>,
    ) -> Result<Vec<WorkspaceSummary>> {
        let workspaces = self.services.workspaces.clone();
        let writers = forest.0.iter().filter(|it| it.chat.mode() == Some(SubagentMode::Writer));
        let parents: HashMap<_, _> = writers
            .filter_map(|it| {
                Some((it.chat.parent_workspace.clone()?, it.chat.parent_or_self().clone()))
            })
            .collect();
        let summarize = move |db: &store::Database| {
            let all = match only {
                Some(id) => vec![db.workspace(&id)?],
                None => db.all_workspaces()?,
            };
            let summary = |(workspace, counts): (Workspace, ChangeCounts)| {
                let seen = workspaces.last_seen(&workspace.id).filter(|_| workspace.is_present());
                let verdict = seen
                    .map(|status| db.verdict_on(&workspace.id, [&status.base, &status.landable]));
                let is_withdrawn = workspace.foreign.is_some()
                    && db
                        .pull_request(&workspace.id)?
                        .is_some_and(|it| it.request.state == RequestState::Closed);
                let mut summary = WorkspaceSummary {
                    verdict: verdict.transpose()?.flatten(),
                    open_findings: db.open_findings(&workspace.id)?.len() as u32,
                    ..tree_summary(&forest, workspace, counts)
                };
                if is_withdrawn && summary.status == WorkspaceStatus::Ready {
                    summary.status = WorkspaceStatus::Idle;
                }
                Ok(summary)
            };
            all.into_iter().map(summary).collect()
        };
        let mut all: Vec<WorkspaceSummary> = self.services.core.db(summarize).await?;
        for task in all.iter_mut().filter(|task| task.status == WorkspaceStatus::Ready) {
            if let Some(chat) = parents.get(&task.workspace.id)
                && self.has_conflicts(&task.workspace).await.unwrap_or_default()
            {
                task.status = WorkspaceStatus::Stuck { chat: chat.clone() };
                task.reason = Some(StatusReason::Conflicts);
            }
        }
        Ok(all)
    }

    async fn has_conflicts(&self, workspace: &Workspace) -> Result<bool> {
        let workspaces = &self.services.workspaces;
        require_present(workspace)?;
        let status = match workspaces.last_seen(&workspace.id) {
            Some(status) => status,
            None => workspaces.status(workspace).await?,
        };
        let (open, workspace) =
            (workspaces.repository(&workspace.project).await?, workspace.clone());
        let conflicts =
            blocking(move || open.snapshots.conflicts(&open.checkout(&workspace)?, &status));
        Ok(conflicts.await?.iter().any(|it| it.kind == ConflictKind::Subagent))
    }
}

fn resumable<'a>(forest: &'a Forest, id: &'a WorkspaceId) -> impl Iterator<Item = &'a Member> {
    let latest = latest_root(forest, id).map(|root| &root.chat.id);
    forest.roots(id).filter(move |root| {
        forest.can_resume(root) || Some(&root.chat.id) == latest && root.was_stopped()
    })
}

fn latest_root<'a>(forest: &'a Forest, id: &'a WorkspaceId) -> Option<&'a Member> {
    forest.roots(id).max_by_key(|root| root.chat.updated_at)
}

/// What a task's chats and its counts say of it.
fn tree_summary(forest: &Forest, workspace: Workspace, counts: ChangeCounts) -> WorkspaceSummary {
    let (id, ChangeCounts { files, added, removed, landed, updated_at }) =
        (&workspace.id.clone(), counts);
    let hold = forest.hold_on_task(id);
    let was_stopped = latest_root(forest, id).is_some_and(Member::was_stopped);
    let reason = hold.as_ref().map_or(was_stopped.then_some(StatusReason::Stopped), |it| it.reason);
    let status = match hold {
        Some(Hold { kind: HoldKind::Asking, chat, .. }) => WorkspaceStatus::Asking { chat },
        Some(Hold { kind: HoldKind::Working, since, .. }) => WorkspaceStatus::Working { since },
        Some(Hold { kind: HoldKind::Stuck, chat, .. }) => WorkspaceStatus::Stuck { chat },
        Some(Hold { kind: HoldKind::Paused, chat, .. }) => WorkspaceStatus::Paused { chat },
        None if files > 0 => WorkspaceStatus::Ready,
        None if landed => WorkspaceStatus::Landed,
        None => WorkspaceStatus::Idle,
    };
    let here = || forest.0.iter().map(|member| &member.chat).filter(|chat| chat.workspace == *id);
    let writer = here().find(|chat| chat.mode() == Some(SubagentMode::Writer));
    let updated_at = here().map(|chat| chat.updated_at).fold(updated_at, Millis::max);
    let is_settled = status == WorkspaceStatus::Landed && workspace.kind != WorkspaceKind::Default;
    WorkspaceSummary {
        ages_out_at: is_settled.then_some(updated_at + AGES_OUT_AFTER),
        status,
        reason,
        can_resume: workspace.is_present() && resumable(forest, id).next().is_some(),
        parent: writer.and_then(|writer| writer.parent_workspace.clone()),
        open_findings: 0,
        verdict: None,
        files,
        added,
        removed,
        updated_at,
        workspace,
    }
}
