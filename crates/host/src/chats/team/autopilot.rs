//! Autopilot: each cue has it look at what is stored, and take the one step that is due. It holds
//! nothing in memory, so a restart is one more cue.

use std::sync::Arc;

use model::{
    Autopilot, ChatId, Ending, Error, Halt, Millis, Outcome, Result, Stage, UserMessage, Workspace,
    now,
};
use protocol::{JobState, Script, ScriptRun};
use store::Chat;

use super::{last_receipt, orders};
use crate::chats::live::Sender;
use crate::workspaces::require_present;
use crate::{Host, checks};

pub(super) enum Cue {
    /// The chat itself, or a child of it.
    Rested(ChatId),
    /// A check that began when the chat was last written to at `since`.
    Checked { run: ScriptRun, since: Millis },
    /// Lifts a halt, and tries again what failed or was stopped.
    Resume,
}

/// One chat's autopilot, for as long as its helm is held.
pub(super) struct Flight<'a> {
    host: &'a Arc<Host>,
    sender: &'a Sender,
    pub(super) chat: Chat,
    pub(super) state: Autopilot,
    _helm: tokio::sync::OwnedMutexGuard<()>,
}

impl Host {
    /// None unless the chat has an autopilot that has not ended.
    pub(super) async fn flight<'a>(
        self: &'a Arc<Self>,
        chat: &ChatId,
        sender: &'a Sender,
    ) -> Result<Option<Flight<'a>>> {
        let _helm = self.live_chat(chat).await?.helm.clone().lock_owned().await;
        let chat = self.chat(chat).await?;
        let state = chat.autopilot.clone().filter(|state| !state.is_over());
        Ok(state.map(|state| Flight { host: self, sender, chat, state, _helm }))
    }

    pub(super) async fn cue(
        self: &Arc<Self>,
        chat: &ChatId,
        cue: Cue,
        sender: &Sender,
    ) -> Result<()> {
        match self.flight(chat, sender).await? {
            Some(flight) => flight.take(cue).await,
            None => Ok(()),
        }
    }

    /// Not `async`, so that a step can wait for a check whose end brings the next step.
    fn cue_when_checked(
        self: &Arc<Self>,
        check: Arc<crate::scripts::Live>,
        chat: &Chat,
        sender: &Sender,
    ) {
        let (since, chat, sender) = (chat.updated_at, chat.id.clone(), sender.clone());
        self.follow_up(|host| async move {
            host.cue(&chat, Cue::Checked { run: check.ended().await, since }, &sender).await
        });
    }
}

impl Flight<'_> {
    pub(super) async fn take(mut self, cue: Cue) -> Result<()> {
        // What a quit cut short is taken up by the next host.
        if self.host.lifetime.ending.is_cancelled() {
            return Ok(());
        }
        let retries = matches!(cue, Cue::Resume);
        let stepped = async {
            if self.note(cue).await? && self.state.halt.is_none() {
                self.step(retries).await?;
            }
            Ok(())
        };
        if let Err(error) = stepped.await {
            self.state.halt = Some(Halt::Failed { error: Some(error) });
        }
        self.save(None).await
    }

    pub(super) fn enter(&mut self, stage: Stage) {
        (self.state.stage, self.state.since) = (stage, now());
    }

    pub(super) async fn save(&self, order: Option<UserMessage>) -> Result<()> {
        let (id, state) = (self.chat.id.clone(), self.state.clone());
        self.host.db(move |db| db.save_autopilot(&id, Some(&state), order.as_ref())).await?;
        self.host.announce_standing(&self.chat.id, &self.chat.workspace).await;
        Ok(())
    }

    /// False if the cue is no reason to take a step.
    async fn note(&mut self, cue: Cue) -> Result<bool> {
        match cue {
            Cue::Resume => self.state.halt = None,
            Cue::Rested(id) if id == self.chat.id => {
                self.state.halt = halt_after(self.chat.digest.last_outcome, None);
                // The person spoke meanwhile, so what was checked may no longer be what is there.
                if matches!(self.state.stage, Stage::Reviewing { .. }) {
                    self.enter(Stage::Checking);
                }
            }
            Cue::Rested(id) if self.reviewer() == Some(&id) => {
                let log = self.host.log(&id).await?;
                let receipt = last_receipt(&log);
                let error = receipt.and_then(|it| it.error.clone());
                self.state.halt = halt_after(receipt.map(|it| it.outcome), error);
            }
            Cue::Rested(_) => {}
            Cue::Checked { run, since } => {
                let awaited = self.state.stage == Stage::Checking && self.state.halt.is_none();
                if !awaited || since != self.chat.updated_at || self.host.is_working(&self.chat.id)
                {
                    return Ok(false);
                }
                match run.state {
                    JobState::Exited { code: 0 } => {
                        self.enter(Stage::Reviewing { checked: true, reviewer: None });
                    }
                    JobState::Exited { code } if self.next_round() => {
                        let rounds = [self.state.round, self.state.most_rounds];
                        let failure = checks::failure(&run, code, rounds);
                        self.save(Some(UserMessage::from_signalbox(failure))).await?;
                    }
                    JobState::Exited { .. } => self.end(Ending::CheckFails),
                    JobState::Stopped | JobState::Running => self.state.halt = Some(Halt::Paused),
                }
            }
        }
        Ok(true)
    }

    fn reviewer(&self) -> Option<&ChatId> {
        match &self.state.stage {
            Stage::Reviewing { reviewer, .. } => reviewer.as_ref(),
            _ => None,
        }
    }

    /// False once the rounds are used up.
    fn next_round(&mut self) -> bool {
        let left = self.state.round < self.state.most_rounds;
        if left {
            self.state.round += 1;
            self.enter(Stage::Fixing);
        }
        left
    }

    fn end(&mut self, ending: Ending) {
        self.enter(Stage::Ended { ending });
    }

    async fn step(&mut self, retries: bool) -> Result<()> {
        let (host, id) = (self.host, self.chat.id.clone());
        // In this order: a child hands in its report, and then wakes its parent.
        let children = host.children(&id).await?;
        let serves = |it: &Chat| it.owes_report || it.is_nested() && host.is_working(&it.id);
        if self.state.is_over() || children.iter().any(serves) || host.is_working(&id) {
            return Ok(());
        }
        self.chat = host.chat(&id).await?;
        let workspace = host.sighted(&self.chat.workspace).await?;
        require_present(&workspace)?;
        let done = self.chat.digest.last_outcome == Some(Outcome::Succeeded);
        if !done && !retries {
            return Ok(());
        }
        let own = id.clone();
        if !done || !host.db(move |db| db.queued(&own)).await?.is_empty() {
            return host.start_if_resting(&id, self.sender).await;
        }
        match self.state.stage {
            Stage::Planning => self.enter(Stage::Approval),
            Stage::Approval | Stage::Ended { .. } => {}
            _ if host.changes(&workspace).await?.files.iter().all(|it| it.path.is_context()) => {
                self.end(Ending::NoChanges);
            }
            Stage::Building | Stage::Fixing | Stage::Checking => self.check(&workspace).await?,
            Stage::Reviewing { checked, .. } => {
                let reviewer = children.iter().find(|child| self.reviewer() == Some(&child.id));
                match reviewer {
                    None => self.review(checked).await?,
                    Some(it) if it.digest.last_outcome == Some(Outcome::Succeeded) => {
                        self.weigh(&workspace, &it.id, checked).await?;
                    }
                    Some(it) if retries => host.start_if_resting(&it.id, self.sender).await?,
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }

    async fn check(&mut self, workspace: &Workspace) -> Result<()> {
        self.enter(Stage::Checking);
        let Some(check) = self.host.declared(&workspace.project, Script::Check).await? else {
            return self.review(false).await;
        };
        if !check.trusted {
            let message = format!("The project's check is not trusted: `{}`", check.command);
            return Err(Error::invalid(message).hint("Read it and trust it, then resume."));
        }
        let environment = self.sender.environment.clone();
        let running = self.host.start_check(workspace, &check, environment).await?;
        self.host.cue_when_checked(running, &self.chat, self.sender);
        Ok(())
    }

    async fn review(&mut self, checked: bool) -> Result<()> {
        self.enter(Stage::Reviewing { checked, reviewer: None });
        let reviewer = self.host.start_reviewer(&self.chat, self.sender).await?.id;
        self.state.stage = Stage::Reviewing { checked, reviewer: Some(reviewer) };
        Ok(())
    }

    async fn weigh(
        &mut self,
        workspace: &Workspace,
        reviewer: &ChatId,
        checked: bool,
    ) -> Result<()> {
        let count = self.host.findings(&workspace.id, reviewer).await?.len() as u32;
        if count == 0 {
            self.end(Ending::Clean { checked });
        } else if self.next_round() {
            let findings = self.host.send_findings(workspace, reviewer).await?;
            self.save(Some(orders::to_fix(&self.state, findings))).await?;
            self.host.start_if_resting(&self.chat.id, self.sender).await?;
        } else {
            self.end(Ending::Findings { count });
        }
        Ok(())
    }
}

fn halt_after(outcome: Option<Outcome>, error: Option<Error>) -> Option<Halt> {
    match outcome? {
        Outcome::Succeeded => None,
        Outcome::Aborted => Some(Halt::Paused),
        Outcome::Interrupted => Some(Halt::Interrupted),
        Outcome::Failed => Some(Halt::Failed { error }),
    }
}
