use model::{
    ChatId, Effort, Millis, Outcome, ProjectId, Seq, Usage, Workspace, WorkspaceId, apply, record,
    tagged,
};

#[apply(record!)]
pub struct ChatSummary {
    pub id: ChatId,
    pub workspace: WorkspaceId,
    /// Empty until the first message.
    pub title: String,
    pub settings: ChatSettings,
    pub state: ChatState,
    pub usage: Usage,
    /// USD; none when a price is unknown.
    pub cost: Option<f64>,
    /// The tokens of the latest request and its reply.
    pub context_tokens: u64,
    pub created_at: Millis,
    pub updated_at: Millis,
}

/// What is left out stays as it is; at first, the default.
#[apply(record!)]
#[derive(Default)]
#[ts(optional_fields = nullable)]
pub struct ChatSettings {
    /// `provider/model`.
    pub model: Option<String>,
    pub effort: Option<Effort>,
    /// USD that the whole chat may cost.
    pub max_cost: Option<f64>,
}

#[apply(tagged!)]
pub enum ChatState {
    /// `last` is how the latest turn ended.
    Resting {
        last: Option<Outcome>,
    },
    /// Another turn, or a landing, has the workspace.
    Waiting,
    Working {
        since: Millis,
    },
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
    /// Work in the project folder, without isolation.
    pub in_place: Option<bool>,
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
}

#[apply(record!)]
pub struct Sent {
    /// The message's place in the log.
    pub seq: Option<Seq>,
}

#[apply(record!)]
pub struct ConfigureChat {
    pub chat: ChatId,
    pub settings: ChatSettings,
}
