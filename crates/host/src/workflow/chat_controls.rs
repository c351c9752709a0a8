//! What the person does to a chat that also concerns its autopilot, its children or its files.

use std::collections::BTreeSet;
use std::sync::Arc;

use model::{
    BaseChange, ChatId, Delivery, Error, Outcome, RelPath, Replayed, Result, SubagentMode,
    Workspace, WorkspaceId,
};
use protocol::{AskToFix, AskedToFix, AtEntry, Forked, GoBack, WentBack};
use store::Chat;

use super::Services;
use super::autopilot::Autopilots;
use super::state::TaskStates;
use super::subagents::Subagents;
use crate::chat::{Initiator, checked_message};
use crate::history::{Direction, Selection};
use crate::workspace::require_present;

pub(crate) struct ChatControls {
    services: Arc<Services>,
    states: Arc<TaskStates>,
    subagents: Arc<Subagents>,
    autopilots: Arc<Autopilots>,
}

impl ChatControls {
    pub(super) fn new(
        services: &Arc<Services>,
        states: &Arc<TaskStates>,
        subagents: &Arc<Subagents>,
        autopilots: &Arc<Autopilots>,
    ) -> Arc<Self> {
        let (states, subagents, autopilots) =
            (states.clone(), subagents.clone(), autopilots.clone());
        Arc::new(Self { services: services.clone(), states, subagents, autopilots })
    }

    /// Stops a chat's whole tree, and pauses its autopilot.
    pub(crate) async fn stop(&self, chat: &ChatId) -> Result<()> {
        self.stop_tree(chat).await.map(drop)
    }

    /// Returns the chats below it that were stopped.
    async fn stop_tree(&self, chat: &ChatId) -> Result<Vec<ChatId>> {
        self.services.chats.stop(chat).await?;
        self.autopilots.pause(chat).await?;
        self.subagents.stop_all(chat).await
    }

    /// As `stop`, and waits until no turn runs in the tree.
    async fn stop_and_wait(&self, chat: &ChatId) -> Result<()> {
        let chats = &self.services.chats;
        self.stop(chat).await?;
        chats.idle(chat).await;
        // Its turn may have started another as it ended.
        for child in self.stop_tree(chat).await? {
            chats.idle(&child).await;
        }
        Ok(())
    }

    pub(crate) async fn stop_task(&self, workspace: &WorkspaceId) -> Result<()> {
        for chat in self.services.chats.in_workspace(workspace).await? {
            self.stop(&chat.id).await?;
        }
        Ok(())
    }

    /// Goes on with a chat's unfinished turn, and with its unfinished writers.
    pub(crate) async fn resume(&self, id: &ChatId, initiator: Initiator) -> Result<()> {
        let chats = &self.services.chats;
        let chat = chats.get(id).await?;
        let has_finished =
            [chat.digest.last_outcome, chat.digest.answer_outcome] == [Some(Outcome::Succeeded); 2];
        if chat.owes_merge && has_finished {
            return self.subagents.resume_writer(&chat, &initiator).await;
        }
        if !chats.children(id).await?.iter().any(Chat::is_awaited_writer) {
            return chats.resume(id, initiator).await;
        }
        // One that only waited for them hears with their next report.
        if has_finished || chats.is_working(id) {
            chats.release(id, &initiator).await?;
        } else {
            chats.resume(id, initiator.clone()).await?;
        }
        self.subagents.resume_writers(id, &initiator).await.map(drop)
    }

    pub(crate) async fn resume_task(
        &self,
        workspace: &Workspace,
        initiator: Initiator,
    ) -> Result<()> {
        let chats = &self.services.chats;
        require_present(workspace)?;
        for chat in chats.in_workspace(&workspace.id).await? {
            chats.stopped(&chat.id).await;
        }
        let resumable = self.states.resumable(&workspace.id).await?;
        if resumable.is_empty() {
            return Err(Error::invalid(format!("{} has nothing to go on with.", workspace.name))
                .hint("Send it a message."));
        }
        for chat in resumable {
            let mut reviewers = chats.children(&chat.id).await?;
            reviewers.retain(|it| {
                it.mode() == Some(SubagentMode::Review) && chats.summarize(it.clone()).stuck
            });
            match (&chat.autopilot, reviewers.pop()) {
                (Some(autopilot), _) if !autopilot.is_over() => {
                    self.autopilots.resume(&chat.id, initiator.clone()).await?;
                }
                (_, Some(reviewer)) => self.subagents.resume_child(&reviewer, &initiator).await?,
                (_, None) => self.resume(&chat.id, initiator.clone()).await?,
            }
        }
        Ok(())
    }

    /// Lets a chat ask for no attention until it goes on. A writer's parent goes on without it.
    pub(crate) async fn dismiss(&self, id: &ChatId, initiator: Initiator) -> Result<()> {
        let chat = self.services.chats.get(id).await?;
        if !chat.is_awaited_writer() {
            return self.dismiss_tree(id).await;
        }
        self.drop_writer(&chat, initiator).await
    }

    pub(super) async fn drop_writer(&self, writer: &Chat, initiator: Initiator) -> Result<()> {
        self.subagents.drop_writer(writer).await?;
        self.subagents.tell_parent(writer, &initiator, true).await?;
        self.autopilots.look(writer.parent_or_self(), &initiator).await
    }

    /// Dismisses a chat, and drops those of its writers that have stopped.
    async fn dismiss_tree(&self, chat: &ChatId) -> Result<()> {
        let chats = &self.services.chats;
        for writer in chats.children(chat).await?.iter().filter(|it| it.is_awaited_writer()) {
            if !self.states.hold_on(&writer.id).await?.is_some_and(|hold| hold.is_at_work()) {
                self.subagents.drop_writer(writer).await?;
            }
        }
        chats.dismiss(chat).await
    }

    /// Deletes a chat with its whole tree. Its writers' files are kept, as archives.
    pub(crate) async fn delete(&self, id: ChatId, initiator: Initiator) -> Result<()> {
        let Services { workspaces, chats, .. } = &*self.services;
        self.autopilots.end(&id).await?;
        self.stop_and_wait(&id).await?;
        // Its parent is waiting to hear.
        let chat = chats.get(&id).await?;
        if chat.is_awaited_writer() {
            self.subagents.drop_writer(&chat).await?;
        } else if chat.owes_report {
            self.subagents.report_back(&chat, &initiator).await?;
        }
        for writer in self.writers_of(&id).await? {
            chats.delete(writer.id).await?;
            self.services.archive(&workspaces.get(&writer.workspace).await?, Vec::new()).await?;
        }
        chats.delete(id).await?;
        match &chat.parent {
            Some(parent) => self.autopilots.look(&parent.chat, &initiator).await,
            None => Ok(()),
        }
    }

    /// A chat's writers, merged or not.
    pub(super) async fn writers_of(&self, chat: &ChatId) -> Result<Vec<Chat>> {
        let mut children = self.services.chats.children(chat).await?;
        children.retain(|child| child.mode() == Some(SubagentMode::Writer));
        Ok(children)
    }

    /// Copies a chat up to an entry. A copy of one on autopilot has the stage that it had there.
    pub(crate) async fn fork(&self, at: AtEntry) -> Result<Forked> {
        let Services { core, chats, .. } = &*self.services;
        let (original, AtEntry { chat, seq }) = (chats.get(&at.chat).await?, at.clone());
        let forked_at = core.db(move |db| db.entry(&chat, seq)).await?.at;
        let Forked { chat, unsent } = chats.fork(at).await?;
        self.autopilots.copy_to_fork(&original, &chat.id, forked_at).await?;
        self.services.workspaces.notify_changed(&chat.workspace).await;
        Ok(Forked { chat: chats.announce(&chat.id).await?, unsent })
    }

    /// Takes the files, the chat or both back to just before a message.
    pub(crate) async fn go_back(
        &self,
        GoBack { chat, seq, files, fork, keep }: GoBack,
    ) -> Result<WentBack> {
        let Services { core, workspaces, exec, chats, history, .. } = &*self.services;
        let (original, message) = (chats.get(&chat).await?, AtEntry { chat: chat.clone(), seq });
        let since = history.message_time(&message).await?;
        let mut replayed = Replayed::Empty;
        if files {
            let (workspace, keep) =
                (workspaces.get(&original.workspace).await?, keep.unwrap_or_default());
            let undo = || {
                let steps = Selection::Since(message.clone());
                history.replay(&workspace, steps, Direction::Undo, keep.clone())
            };
            replayed = undo().await?;
            // The jobs of the turns that go would write on, and may have since that undo.
            let is_refused = matches!(replayed, Replayed::Conflicts { .. });
            if !is_refused && exec.jobs.stop_started_since(&chat, since).await {
                replayed = combined(replayed, undo().await?);
            }
            if !is_refused {
                self.services.reviews.reopen_since(&workspace.id, since).await?;
            }
        }
        if !fork || matches!(replayed, Replayed::Conflicts { .. }) {
            return Ok(WentBack { files: replayed, forked: None });
        }
        // The copy takes the original's place, which must not go on unseen or ask for attention.
        self.stop_and_wait(&chat).await?;
        for writer in self.writers_of(&chat).await?.iter().filter(|it| it.is_awaited_writer()) {
            self.subagents.drop_writer(writer).await?;
        }
        chats.dismiss(&chat).await?;
        let Forked { chat: fork, unsent } = self.fork(message).await?;
        let id = fork.id.clone();
        core.db(move |db| db.share_budget(&id, &chat)).await?;
        let forked = Forked { chat: chats.announce(&fork.id).await?, unsent };
        Ok(WentBack { files: replayed, forked: Some(forked) })
    }

    /// Gives a task the tree that its landing was refused for, and tells its agent what to fix.
    pub(crate) async fn ask_to_fix(
        &self,
        mut workspace: Workspace,
        ask: AskToFix,
        initiator: Initiator,
    ) -> Result<AskedToFix> {
        let Services { chats, landings, .. } = &*self.services;
        let message = checked_message(ask.text, None, None)?;
        if let Some(onto) = ask.onto {
            workspace = landings.retarget(&workspace, onto).await?;
        }
        let change = landings.update(&workspace).await?;
        if matches!(change, BaseChange::Conflicts { .. }) {
            return Ok(AskedToFix { change, chat: None });
        }
        let chat = chats.addressee(&workspace, ask.chat).await?;
        chats.send(&chat, message, Delivery::FollowUp, initiator).await?;
        Ok(AskedToFix { change, chat: Some(chat) })
    }

    /// Landing a task's work settles whatever failed or stopped on the way there.
    pub(super) async fn settle_landed(&self, workspace: &WorkspaceId) -> Result<()> {
        let chats = &self.services.chats;
        for chat in chats.in_workspace(workspace).await? {
            if chat.autopilot.as_ref().is_some_and(|it| !it.is_planning()) {
                self.autopilots.end(&chat.id).await?;
            }
            let was_stopped = chat.digest.answer_outcome == Some(Outcome::Aborted);
            let hold = self.states.hold_on(&chat.id).await?;
            if hold.map_or(was_stopped, |hold| hold.kind >= super::state::HoldKind::Stuck) {
                self.dismiss_tree(&chat.id).await?;
            }
        }
        Ok(())
    }
}

/// Two undos in a row, as one. If the second changed nothing, the first stands.
fn combined(first: Replayed, second: Replayed) -> Replayed {
    match (first, second) {
        (
            Replayed::Applied { paths, left, steps },
            Replayed::Applied { paths: more_paths, left: more_left, steps: more_steps },
        ) => {
            let union =
                |a: Vec<RelPath>, b| BTreeSet::from_iter([a, b].concat()).into_iter().collect();
            let steps = [steps, more_steps].concat();
            Replayed::Applied {
                paths: union(paths, more_paths),
                left: union(left, more_left),
                steps,
            }
        }
        (Replayed::Empty, second) => second,
        (first, _) => first,
    }
}
