use model::{
    ChatId, Delivery, Document, Effort, Image, Millis, Outcome, ProjectId, Seq, Usage, Workspace,
    WorkspaceId, apply, record, tagged, word,
};

use crate::WorkspaceRef;

#[apply(record!)]
pub struct ChatSummary {
    pub id: ChatId,
    pub workspace: WorkspaceId,
    /// The chat's title, which is empty until the first message.
    pub title: String,
    pub settings: ChatSettings,
    pub state: ChatState,
    /// It failed or was interrupted, and needs the person until it goes on or is dismissed.
    pub stuck: bool,
    pub role: Option<String>,
    pub parent: Option<model::Parentage>,
    pub autopilot: Option<model::Autopilot>,
    /// The jobs whose end will wake it. Empty while a turn runs.
    pub awaited: Vec<AwaitedJob>,
    /// How far its changes have got, if it is a writer.
    pub merge: Option<MergeState>,
    /// What it decided, if it was asked for a review.
    pub verdict: Option<model::Verdict>,
    /// The USD that its whole tree has spent against `settings.maxCost`.
    pub spent: f64,
    /// The tokens used, with those of its children. `cost` includes them too.
    pub usage: Usage,
    /// The cost in USD; none when a price is unknown.
    pub cost: Option<f64>,
    /// The tokens of the latest request and its reply.
    pub context_tokens: u64,
    pub created_at: Millis,
    pub updated_at: Millis,
}

#[apply(record!)]
pub struct AwaitedJob {
    pub id: u32,
    pub command: String,
    pub since: Millis,
    /// It has run for longer than a task waits without the person.
    pub overdue: bool,
}

/// Whether a writer's changes are in its parent's files.
#[apply(tagged!)]
pub enum MergeState {
    /// They will be once it has finished.
    Due,
    Failed {
        error: model::Error,
    },
    /// The person has set it aside.
    Dropped,
    Merged,
}

/// A chat's settings. What is left out stays as it is; at first, the default.
#[apply(record!)]
#[derive(Default)]
#[ts(optional_fields = nullable)]
pub struct ChatSettings {
    /// `provider/model`, or `agent:NAME`.
    pub model: Option<String>,
    /// An agent's mode and other options. They are dropped when the model changes.
    pub agent_choices: Option<model::AgentChoices>,
    pub effort: Option<Effort>,
    /// USD that the chat may cost, with all that work for it.
    pub max_cost: Option<f64>,
    /// From its next turn on, the agent can look but not change the workspace.
    pub read_only: Option<bool>,
}

#[apply(tagged!)]
pub enum ChatState {
    /// No turn is running. `last` is how the latest one ended.
    #[serde(rename = "resting")]
    Idle {
        last: Option<Outcome>,
    },
    /// Another turn, or a landing, has the workspace.
    Waiting,
    Working {
        since: Millis,
    },
    /// The turn waits for `chat.answer`.
    Asking {
        question: Question,
    },
}

#[apply(record!)]
pub struct Question {
    pub id: u32,
    pub text: String,
    /// Exactly what would run, to be shown as code.
    pub detail: Option<String>,
    pub choices: Vec<String>,
    /// It asks for permission: the last choice denies it, and so does free text.
    pub approval: bool,
    /// What each of an approval's choices means, in their order. Empty for any other question.
    pub decisions: Vec<Decision>,
}

/// An answer to a request for permission.
#[apply(word!)]
pub enum Decision {
    Allow,
    AllowInChat,
    AllowInProject,
    /// In every project.
    AllowAlways,
    Deny,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct Answer {
    pub chat: ChatId,
    pub question: u32,
    /// One of the choices, or free text.
    pub text: Option<String>,
    pub images: Option<Vec<Image>>,
    pub documents: Option<Vec<Document>>,
    /// For an approval. Any other words or images then reach the agent as a message that steers.
    pub decision: Option<Decision>,
}

#[apply(record!)]
pub struct InChat {
    pub chat: ChatId,
}

#[apply(record!)]
pub struct AtEntry {
    pub chat: ChatId,
    pub seq: Seq,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct StartTask {
    pub project: Option<ProjectId>,
    pub text: String,
    pub images: Option<Vec<Image>>,
    pub documents: Option<Vec<Document>>,
    /// Work in the project folder, without isolation.
    pub in_place: Option<bool>,
    /// Work in this workspace, in a new chat.
    pub workspace: Option<WorkspaceRef>,
    /// Work in a new workspace that is stacked on this task.
    pub on: Option<WorkspaceRef>,
    pub settings: Option<ChatSettings>,
}

#[apply(record!)]
pub struct StartedTask {
    pub workspace: Workspace,
    pub chat: ChatId,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct SendMessage {
    pub chat: ChatId,
    pub text: String,
    pub images: Option<Vec<Image>>,
    pub documents: Option<Vec<Document>>,
    /// What to do if the agent is working; by default, `followUp`.
    pub delivery: Option<Delivery>,
}

#[apply(record!)]
pub struct Sent {
    /// The message's place in the log; none while it is queued.
    pub seq: Option<Seq>,
}

/// A stored message that has not reached the agent yet. It outlasts a stop and a crash.
#[apply(record!)]
pub struct Queued {
    pub id: i64,
    pub text: String,
    pub images: u32,
    /// The names of its documents.
    pub documents: Vec<String>,
    pub delivery: Delivery,
}

#[apply(record!)]
pub struct Withdraw {
    pub chat: ChatId,
    pub queued: i64,
}

/// A message handed back for the person to edit.
#[apply(record!)]
pub struct Unsent {
    pub text: String,
    pub images: Vec<Image>,
    pub documents: Vec<Document>,
}

#[apply(record!)]
pub struct ConfigureChat {
    pub chat: ChatId,
    pub settings: ChatSettings,
}
