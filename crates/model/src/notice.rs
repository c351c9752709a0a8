//! What Signalbox itself says in a chat.

use crate::{HookEvent, HookOutcome, RelPath, Seq, StepKind, apply, record, tagged, word};

/// What a message of Signalbox's is about, for clients to put in their own words. The first line
/// of the message says the same in English, and any further lines are its details.
#[apply(tagged!)]
pub enum ChatNotice {
    /// The agent is told to go on with a turn that was cut short.
    Resume,
    /// A file of instructions changed since the chat began.
    InstructionsUpdated {
        source: String,
    },
    /// The agent touched a folder, or a kind of file, that has instructions of its own.
    InstructionsAdded {
        source: String,
    },
    /// The person's client is in this folder of the project.
    StartedIn {
        folder: RelPath,
    },
    /// A hook that `source` declares has something to say.
    Hook {
        event: HookEvent,
        source: String,
        outcome: HookOutcome,
    },
    /// A hook blocked the person's message at `seq`. No model gets it.
    MessageBlocked {
        seq: Seq,
        source: String,
    },
    /// Another vendor's agent is given a part of the system prompt.
    Briefing {
        source: String,
    },
    /// Another vendor's agent is given the earlier part of the chat as text.
    Handover,
    JobEnded {
        id: u32,
        command: String,
        exit_code: Option<i32>,
    },
    /// The person undid or redid changes that the agent knows of.
    HistoryChanged {
        changes: Vec<HistoryChange>,
    },
    SubagentReport {
        role: String,
        title: String,
        #[serde(default)]
        outcome: Reported,
    },
    CheckFailed {
        command: String,
        exit_code: i32,
        round: u32,
        max_rounds: u32,
    },
    /// Checks of the task's pull request have failed.
    ForgeChecksFailed {
        names: Vec<String>,
    },
    /// The agent is told that it is getting nowhere.
    NoProgress {
        stall: Stall,
        times: u32,
    },
    /// The model is asked again, since it answered with nothing.
    EmptyReply,
    /// The model is asked again, since it wrote a tool call as text.
    CallAsText,
    PlanApproved,
    /// Autopilot orders a later step of the plan, counted from 1.
    StepBegan {
        number: u32,
        of: u32,
    },
    /// Autopilot sends the conflicts of a merge back.
    ConflictsLeft {
        round: u32,
        max_rounds: u32,
    },
    /// Signalbox quit while the agent waited for a job, which ended with it.
    WaitInterrupted,
    /// A reviewer has ended its turn without a verdict, and is asked for one.
    VerdictDue,
    /// A reviewer's first message.
    ReviewRequested,
    /// Autopilot passes a reviewer's findings on.
    ChangesRequested {
        round: u32,
        max_rounds: u32,
    },
}

/// One step that was undone or redone.
#[apply(record!)]
pub struct HistoryChange {
    pub step: u32,
    pub what: StepKind,
    pub undone: bool,
}

/// How an agent is getting nowhere.
#[apply(word!)]
pub enum Stall {
    /// The same calls give the same results.
    Repeating,
    /// It waits for something that does not change.
    Waiting,
    /// All of its calls are refused.
    Failing,
    /// Job after job fails and wakes it.
    Woken,
}

/// How a subagent stood when its parent was told.
#[apply(word!)]
#[derive(Default)]
pub enum Reported {
    #[default]
    Finished,
    Unfinished,
    Merged,
    Dropped,
}
