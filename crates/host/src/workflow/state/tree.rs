//! What keeps a tree of chats from being at rest. It is a function of their records and their
//! running turns, and the one source of every task's state.

use model::{ChatId, ErrorCode, Halt, Millis, Outcome, Stage, SubagentMode, WorkspaceId};
use protocol::{ChatState, ChatSummary, StatusReason};
use store::Chat;

/// A chat, as it is stored and as it runs.
pub(super) struct Member {
    pub(super) chat: Chat,
    pub(super) summary: ChatSummary,
    /// It is idle, and what follows its turn may start another.
    pub(super) is_following_up: bool,
}

/// Something that is still to come, or needs the person.
#[derive(Clone, Debug)]
pub(in crate::workflow) struct Hold {
    pub(in crate::workflow) kind: HoldKind,
    pub(in crate::workflow) reason: Option<StatusReason>,
    /// The chat in which the person can deal with it.
    pub(in crate::workflow) chat: ChatId,
    pub(in crate::workflow) since: Millis,
}

/// The kinds of hold. Of several, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::workflow) enum HoldKind {
    Asking,
    Working,
    Stuck,
    Paused,
}

impl Hold {
    /// Whether the work goes on by itself, or will once a question is answered.
    pub(in crate::workflow) fn is_at_work(&self) -> bool {
        self.kind == HoldKind::Working || self.reason == Some(StatusReason::Question)
    }
}

/// Some chats, oldest first, with all that work for them.
pub(super) struct Forest(pub(super) Vec<Member>);

impl Forest {
    pub(super) fn get(&self, chat: &ChatId) -> Option<&Member> {
        self.0.iter().find(|member| member.chat.id == *chat)
    }

    /// A workspace's own chats.
    pub(super) fn roots(&self, workspace: &WorkspaceId) -> impl Iterator<Item = &Member> {
        self.0.iter().filter(move |it| it.chat.workspace == *workspace && !it.chat.is_nested())
    }

    /// The chats that still work for this one.
    pub(super) fn children(&self, parent: &Member) -> impl Iterator<Item = &Member> {
        self.0.iter().filter(move |Member { chat, is_following_up, .. }| {
            let is_owed = chat.owes_report || chat.owes_merge;
            chat.parent.as_ref().is_some_and(|it| it.chat == parent.chat.id)
                && (chat.is_nested() || *is_following_up || is_owed && !chat.is_archived)
        })
    }

    pub(super) fn hold_on_task(&self, workspace: &WorkspaceId) -> Option<Hold> {
        first_of(self.roots(workspace).filter_map(|root| self.hold_on(root)))
    }

    pub(super) fn hold_on(&self, root: &Member) -> Option<Hold> {
        let below = self.children(root).filter_map(|child| {
            let mut hold = self.hold_on(child)?;
            if hold.kind == HoldKind::Working && child.chat.mode() != Some(SubagentMode::Review) {
                hold.reason = root.is_idle().then_some(StatusReason::AwaitsSubagents);
            }
            if child.chat.workspace != root.chat.workspace {
                hold.chat = root.chat.id.clone();
            }
            Some(hold)
        });
        let between_turns = || {
            let autopilot = root.chat.autopilot.as_ref().filter(|it| it.is_under_way())?;
            let hold = root.hold(HoldKind::Working, None, autopilot.since);
            hold.filter(|_| !root.chat.digest.dismissed)
        };
        first_of(root.own_hold().into_iter().chain(below)).or_else(between_turns)
    }

    /// Whether a chat has all that it was waiting for: no turn runs in its tree, and no job or
    /// writer is still to end.
    pub(super) fn is_settled(&self, root: &Member) -> bool {
        let is_settled = |child: &Member| !child.chat.is_awaited_writer() && self.is_settled(child);
        root.is_idle()
            && !root.is_following_up
            && root.summary.awaited.is_empty()
            && self.children(root).all(is_settled)
    }

    /// Whether Resume would set anything going in a chat's tree.
    pub(super) fn can_resume(&self, root: &Member) -> bool {
        let is_held = root.own_hold().is_some_and(|hold| {
            hold.kind >= HoldKind::Stuck
                && !matches!(hold.reason, Some(StatusReason::Blocked | StatusReason::Overdue))
        });
        is_held || self.children(root).any(|child| self.can_resume(child))
    }
}

/// The hold that counts: the longest work, or the latest trouble.
fn first_of(holds: impl Iterator<Item = Hold>) -> Option<Hold> {
    holds
        .min_by_key(|it| (it.kind, if it.kind == HoldKind::Working { it.since } else { -it.since }))
}

impl Member {
    fn is_idle(&self) -> bool {
        matches!(self.summary.state, ChatState::Idle { .. })
    }

    /// Whether the person stopped its last turn, and has left it at that.
    pub(super) fn was_stopped(&self) -> bool {
        let digest = &self.chat.digest;
        self.is_idle() && digest.answer_outcome == Some(Outcome::Aborted) && !digest.dismissed
    }

    fn hold(&self, kind: HoldKind, reason: Option<StatusReason>, since: Millis) -> Option<Hold> {
        Some(Hold { kind, reason, chat: self.chat.id.clone(), since })
    }

    /// What holds this chat itself, whatever its children do.
    fn own_hold(&self) -> Option<Hold> {
        use HoldKind::{Asking, Paused, Stuck, Working};
        let Self { chat, summary, .. } = self;
        let held = |kind, reason| self.hold(kind, Some(reason), chat.updated_at);
        match summary.state {
            ChatState::Asking { .. } => return held(Asking, StatusReason::Question),
            ChatState::Working { since } => return self.hold(Working, None, since),
            ChatState::Waiting => return self.hold(Working, None, chat.updated_at),
            ChatState::Idle { .. } if self.is_following_up => {
                return self.hold(Working, None, chat.updated_at);
            }
            ChatState::Idle { .. } if chat.digest.dismissed || chat.is_guest() => return None,
            ChatState::Idle { .. } => {}
        }
        if let Some(job) = summary.awaited.iter().find(|job| !job.overdue) {
            return self.hold(Working, Some(StatusReason::AwaitsJob), job.since);
        } else if !summary.awaited.is_empty() {
            return held(Stuck, StatusReason::Overdue);
        } else if summary.stuck {
            return held(Stuck, self.failure());
        }
        let has_answered = chat.digest.last_outcome == Some(Outcome::Succeeded);
        match &chat.autopilot {
            None if has_answered && chat.role.as_deref() == Some(crate::chat::SPEC_WRITER) => {
                held(Asking, StatusReason::Plan)
            }
            Some(it) if it.stage == Stage::Approval && has_answered => {
                held(Asking, StatusReason::Plan)
            }
            Some(it) if it.halt.is_some() => held(Paused, StatusReason::AutopilotPaused),
            Some(it) if it.is_under_way() => None,
            Some(it) if it.ending().is_some_and(model::Ending::needs_person) => {
                held(Stuck, StatusReason::Blocked)
            }
            _ if chat.owes_merge && chat.merge_problem.is_some() => {
                held(Stuck, StatusReason::NotMerged)
            }
            _ if chat.owes_merge => held(Paused, StatusReason::Stopped),
            _ if chat.has_news && self.was_stopped() => held(Paused, StatusReason::Stopped),
            _ if chat.has_news => held(Paused, StatusReason::Unheard),
            _ => None,
        }
    }

    fn failure(&self) -> StatusReason {
        let Chat { digest, autopilot, .. } = &self.chat;
        let (code, is_interrupted) = match autopilot.as_ref().and_then(|it| it.halt.as_ref()) {
            Some(Halt::Failed { error: Some(error) }) => (Some(error.code), false),
            Some(Halt::Interrupted) => (None, true),
            _ => (digest.last_error, digest.last_outcome == Some(Outcome::Interrupted)),
        };
        match code {
            Some(ErrorCode::CapReached) => StatusReason::CapReached,
            _ if is_interrupted => StatusReason::Interrupted,
            _ => StatusReason::Failed,
        }
    }
}
