//! Autopilot's steps. Each event has it look at what is stored, and take the one step that is due.
//! It holds nothing in memory, so a restart is one more event.

use std::sync::Arc;

use model::{
    Autopilot, ChatId, ChatNotice, Ending, Error, Halt, Logged, Millis, Outcome, Result, Script,
    Stage, TurnOrigin, UserMessage, Workspace, now,
};
use protocol::{JobState, ScriptRun};
use store::Chat;
use tokio::sync::OwnedMutexGuard;

use super::Autopilots;
use crate::chat::Initiator;
use crate::checks::failure_notice;
use crate::exec::LiveScript;
use crate::workflow::Services;
use crate::workspace::require_present;

pub(super) enum AutopilotEvent {
    /// The chat itself, or a child of it, has ended a turn and is idle.
    Answered(ChatId),
    /// A compaction has ended, which may have held a step up. It neither lifts nor causes a halt.
    Compacted,
    /// A check has ended that began when the chat was last written to at `since`.
    Checked { run: ScriptRun, since: Millis },
    /// Lifts a halt, and tries again what failed or was stopped.
    Resume,
}

/// One chat's autopilot, for as long as its lock is held.
pub(super) struct AutopilotRun<'a> {
    pub(super) autopilots: &'a Arc<Autopilots>,
    pub(super) chat: Chat,
    pub(super) state: Autopilot,
    pub(super) _lock: OwnedMutexGuard<()>,
}

impl<'a> AutopilotRun<'a> {
    fn services(&self) -> &'a Services {
        &self.autopilots.services
    }

    pub(super) async fn handle(
        mut self,
        event: AutopilotEvent,
        initiator: &Initiator,
    ) -> Result<()> {
        // What a quit cut short is taken up by the next host.
        if self.services().core.lifetime.ending.is_cancelled() {
            return Ok(());
        }
        let retries = matches!(event, AutopilotEvent::Resume);
        let stepped = async {
            if self.apply(event).await? && self.state.halt.is_none() {
                self.step(retries, initiator).await?;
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

    /// Stores the state, and with it the message that starts its new stage.
    pub(super) async fn save(&self, notice: Option<UserMessage>) -> Result<()> {
        let (id, state) = (self.chat.id.clone(), self.state.clone());
        self.services()
            .core
            .db(move |db| db.save_autopilot(&id, Some(&state), notice.as_ref()))
            .await?;
        self.services().chats.announce_state(&self.chat.id).await;
        Ok(())
    }

    /// Changes the state as the event asks. False if the event is no reason to take a step.
    async fn apply(&mut self, event: AutopilotEvent) -> Result<bool> {
        let chats = &self.services().chats;
        match event {
            AutopilotEvent::Resume => self.state.halt = None,
            // A resume came first, and its turn's end will be heard.
            AutopilotEvent::Answered(id)
                if chats.running_origin(&id) == Some(TurnOrigin::Autopilot) =>
            {
                return Ok(false);
            }
            AutopilotEvent::Answered(id) if id == self.chat.id => {
                // A turn that ended just as Stop was pressed leaves the pause standing.
                let pause = chats.is_stopped(&id).then_some(Halt::Paused);
                self.state.halt = halt_after(self.chat.digest.answer_outcome, None).or(pause);
                // The person spoke meanwhile, so what was checked may no longer be what is there.
                if matches!(self.state.stage, Stage::Reviewing { .. }) {
                    self.enter(Stage::Checking);
                }
            }
            AutopilotEvent::Answered(id) if self.reviewer() == Some(&id) => {
                let log = chats.log(&id).await?;
                let receipt = log.iter().rev().find_map(Logged::receipt);
                let halt = halt_after(
                    receipt.map(|it| it.outcome),
                    receipt.and_then(|it| it.error.clone()),
                );
                self.state.halt = self.state.halt.take().filter(|it| *it == Halt::Paused).or(halt);
            }
            AutopilotEvent::Answered(_) | AutopilotEvent::Compacted => {}
            AutopilotEvent::Checked { run, since } => {
                let is_awaited = self.state.stage == Stage::Checking && self.state.halt.is_none();
                if !is_awaited || since != self.chat.updated_at || chats.is_working(&self.chat.id) {
                    return Ok(false);
                }
                match run.state {
                    JobState::Exited { code: 0 } => {
                        self.enter(Stage::Reviewing { checked: true, reviewer: None });
                    }
                    JobState::Exited { code } if self.next_round() => {
                        let Autopilot { round, max_rounds, .. } = self.state;
                        self.save(Some(failure_notice(&run, code, round, max_rounds))).await?;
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

    /// Begins a round of fixes. False once the rounds are used up.
    fn next_round(&mut self) -> bool {
        let left = self.state.round < self.state.max_rounds;
        if left {
            self.state.round += 1;
            self.enter(Stage::Fixing);
        }
        left
    }

    fn end(&mut self, ending: Ending) {
        self.enter(Stage::Ended { ending });
    }

    async fn step(&mut self, retries: bool, initiator: &Initiator) -> Result<()> {
        let (Services { workspaces, chats, .. }, id) = (self.services(), self.chat.id.clone());
        // In this order: a child hands in its report, and then wakes its parent.
        let children = chats.children(&id).await?;
        let is_awaited = |it: &Chat| it.owes_report || it.is_nested() && chats.is_working(&it.id);
        if self.state.is_over() || children.iter().any(is_awaited) || chats.is_working(&id) {
            return Ok(());
        }
        self.chat = chats.get(&id).await?;
        let workspace = workspaces.get(&self.chat.workspace).await?;
        require_present(&workspace)?;
        let is_done = self.chat.digest.answer_outcome == Some(Outcome::Succeeded);
        if !is_done && !retries {
            return Ok(());
        }
        if !is_done || chats.has_mail(&id).await? {
            return chats.advance(&id, initiator.clone()).await;
        }
        match self.state.stage {
            Stage::Planning => self.enter(Stage::Approval),
            Stage::Approval | Stage::Ended { .. } => {}
            _ if workspaces
                .changes(&workspace)
                .await?
                .files
                .iter()
                .all(|it| it.path.is_context()) =>
            {
                self.end(Ending::NoChanges);
            }
            Stage::Building | Stage::Fixing | Stage::Checking => {
                self.check(&workspace, initiator).await?
            }
            // An undo or an editor may have changed the files since they were checked.
            Stage::Reviewing { checked: true, .. }
                if self.state.round < self.state.max_rounds
                    && !self.has_passed(&workspace).await? =>
            {
                self.state.round += 1;
                self.check(&workspace, initiator).await?
            }
            Stage::Reviewing { checked, .. } => {
                match children.iter().find(|child| self.reviewer() == Some(&child.id)) {
                    None => self.review(checked, initiator).await?,
                    Some(it) if it.digest.answer_outcome == Some(Outcome::Succeeded) => {
                        self.take_findings(&workspace, &it.id, checked, initiator).await?;
                    }
                    Some(it) if retries => chats.advance(&it.id, initiator.clone()).await?,
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }

    async fn check(&mut self, workspace: &Workspace, initiator: &Initiator) -> Result<()> {
        let Services { core, settings, checks, .. } = self.services();
        self.enter(Stage::Checking);
        let Some(check) = settings.script(&workspace.project, Script::Check).await? else {
            return self.review(false, initiator).await;
        };
        if !check.trusted {
            let message = format!("The project's check is not trusted: `{}`", check.command);
            return Err(Error::invalid(message).hint("Read it and trust it, then resume."));
        }
        let running =
            checks.ensure_current(workspace, &check, initiator.environment(core).await).await?;
        self.handle_when_checked(running, initiator.clone());
        Ok(())
    }

    async fn has_passed(&self, workspace: &Workspace) -> Result<bool> {
        let Services { settings, checks, .. } = self.services();
        match settings.script(&workspace.project, Script::Check).await? {
            Some(check) => checks.has_passed(workspace, &check).await,
            None => Ok(false),
        }
    }

    /// Not `async`, so that a step can wait for a check whose end brings the next step.
    fn handle_when_checked(&self, check: Arc<LiveScript>, initiator: Initiator) {
        let (autopilots, chat, since) =
            (self.autopilots.clone(), self.chat.id.clone(), self.chat.updated_at);
        self.services().core.lifetime.spawn_held("follow up a check", async move {
            let event = AutopilotEvent::Checked { run: check.ended().await, since };
            autopilots.handle(&chat, event, &initiator).await
        });
    }

    async fn review(&mut self, checked: bool, initiator: &Initiator) -> Result<()> {
        self.enter(Stage::Reviewing { checked, reviewer: None });
        let reviewer =
            self.autopilots.subagents.start_reviewer(&self.chat, initiator.clone()).await?;
        self.state.stage = Stage::Reviewing { checked, reviewer: Some(reviewer.id) };
        Ok(())
    }

    async fn take_findings(
        &mut self,
        workspace: &Workspace,
        reviewer: &ChatId,
        checked: bool,
        initiator: &Initiator,
    ) -> Result<()> {
        let Services { chats, reviews, .. } = self.services();
        let count = reviews.findings(&workspace.id, reviewer).await?.len() as u32;
        if count == 0 {
            let checked = checked && self.has_passed(workspace).await?;
            self.end(Ending::Clean { checked });
        } else if self.next_round() {
            let findings = reviews.send_findings(workspace, reviewer).await?;
            self.save(Some(changes_requested(&self.state, findings))).await?;
            chats.advance(&self.chat.id, initiator.clone()).await?;
        } else {
            self.end(Ending::Findings { count });
        }
        Ok(())
    }
}

fn changes_requested(
    &Autopilot { round, max_rounds, .. }: &Autopilot,
    findings: UserMessage,
) -> UserMessage {
    let opening = format!("The reviewer asks for changes (round {round} of {max_rounds}).\n\n");
    let expanded = Some(format!("{opening}{}", findings.for_model()));
    let notice = ChatNotice::ChangesRequested { round, max_rounds };
    UserMessage { expanded, ..UserMessage::notice(notice, opening + &findings.text) }
}

fn halt_after(outcome: Option<Outcome>, error: Option<Error>) -> Option<Halt> {
    match outcome? {
        Outcome::Succeeded => None,
        Outcome::Aborted => Some(Halt::Paused),
        Outcome::Interrupted => Some(Halt::Interrupted),
        Outcome::Failed => Some(Halt::Failed { error }),
    }
}
