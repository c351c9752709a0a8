//! Chats that work for other chats, and autopilot.

use crate::{ChatId, Error, Millis, Seq, apply, record, tagged, word};

/// Which chat a child works for. It spends from that chat's cap, and stops with it.
#[apply(record!)]
pub struct Parentage {
    pub chat: ChatId,
    #[serde(rename = "tie")]
    pub mode: SubagentMode,
    /// The `subagent` call that started it.
    pub call: Option<CallPlace>,
}

#[apply(record!)]
pub struct CallPlace {
    /// The reply in the parent's log.
    pub seq: Seq,
    pub id: String,
}

/// How a subagent runs beside its parent.
#[apply(word!)]
#[serde(rename = "Tie")]
pub enum SubagentMode {
    /// Its parent waits for it, and lends it the workspace's lease.
    Foreground,
    /// It only reads, while its parent goes on.
    Background,
    /// It writes in the background, so it has a workspace of its own.
    Apart,
    /// The person or autopilot asked it for a review.
    Review,
}

impl SubagentMode {
    /// Whether it works in its parent's workspace without a lease, so that no change there is its
    /// own to undo.
    pub fn is_guest(self) -> bool {
        matches!(self, Self::Foreground | Self::Background)
    }
}

/// One task, taken from a plan to a reviewed change.
#[apply(record!)]
pub struct Autopilot {
    pub stage: Stage,
    /// When that stage began.
    pub since: Millis,
    /// How many times the work was sent back to be fixed.
    pub round: u32,
    #[serde(rename = "mostRounds")]
    pub max_rounds: u32,
    /// Why it is not going on by itself.
    pub halt: Option<Halt>,
    /// The model that the person chose, for the roles that name none.
    pub model: Option<String>,
}

/// The stage that an autopilot has reached.
#[apply(tagged!)]
pub enum Stage {
    Planning,
    /// The chat's last reply is the plan. It waits for `autopilot.approve`.
    Approval,
    Building,
    Checking,
    /// The work is being reviewed. `checked` is false in a project that has no check.
    Reviewing {
        checked: bool,
        reviewer: Option<ChatId>,
    },
    Fixing,
    Ended {
        ending: Ending,
    },
}

/// Why an autopilot is not going on by itself.
#[apply(tagged!)]
pub enum Halt {
    /// The person stopped it.
    Paused,
    /// The host quit under it. The desktop app and `serve` resume it as they start.
    Interrupted,
    /// It failed. Without an `error`, the chat's last receipt has it.
    Failed { error: Option<Error> },
}

/// How an autopilot finished.
#[apply(tagged!)]
pub enum Ending {
    /// The reviewer found nothing.
    Clean {
        checked: bool,
    },
    /// The rounds ran out with the check failing.
    CheckFails,
    /// The rounds ran out, and these findings are left as drafts.
    Findings {
        count: u32,
    },
    NoChanges,
}

impl Autopilot {
    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Ended { .. })
    }

    /// Whether it will go on without the person.
    pub fn is_under_way(&self) -> bool {
        self.halt.is_none() && self.stage != Stage::Approval && !self.is_over()
    }
}
