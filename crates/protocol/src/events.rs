//! Subscriptions. Every event replaces something whole, so applying one twice is harmless.

use model::{
    ChatId, Frame, Millis, Node, Project, ProjectId, TerminalId, Verdict, Workspace, WorkspaceId,
    apply, record, tagged, word,
};

use crate::{Activity, ChatSummary, Draft, Item, Job, Queued, ScriptRun, Signals, TerminalTab};

#[apply(tagged!)]
#[derive(Eq, Hash)]
pub enum Topic {
    /// Every project, workspace and chat, in brief.
    Overview,
    Chat {
        chat: ChatId,
    },
    /// A workspace's comments and Viewed marks.
    Review {
        workspace: WorkspaceId,
    },
    /// The jobs of a workspace's chats, with their output as it comes.
    Jobs {
        workspace: WorkspaceId,
    },
    /// A workspace's `setup`, `check` and `run`, with their output as it comes.
    Scripts {
        workspace: WorkspaceId,
    },
    /// A project's collisions, checks, landings and pull requests. Collisions are looked for only
    /// while someone subscribes.
    Signals {
        project: ProjectId,
    },
    /// A workspace's terminal tabs.
    Terminals {
        workspace: WorkspaceId,
    },
    /// What a terminal shows. The first frame after subscribing holds every row.
    Screen {
        terminal: TerminalId,
    },
    /// A workspace's files, which are watched only while someone subscribes.
    Files {
        workspace: WorkspaceId,
    },
    /// The view state that other sessions store.
    View,
}

#[apply(record!)]
pub struct Subscribe {
    pub topic: Topic,
}

#[apply(record!)]
pub struct Subscribed {
    /// The sequence number up to which notices about the topic are already in `state`.
    pub seq: u64,
    pub state: TopicState,
}

#[apply(tagged!)]
pub enum TopicState {
    Overview { projects: Vec<Project>, workspaces: Vec<WorkspaceSummary>, chats: Vec<ChatSummary> },
    Chat { items: Vec<Item>, draft: Draft, queued: Vec<Queued> },
    Review,
    Jobs { jobs: Vec<Job> },
    Scripts { runs: Vec<ScriptRun> },
    Signals { signals: Signals },
    Terminals { tabs: Vec<TerminalTab> },
    Screen,
    Files,
    View,
}

/// A workspace as the inbox shows it.
#[apply(record!)]
pub struct WorkspaceSummary {
    pub workspace: Workspace,
    #[serde(rename = "standing")]
    pub status: WorkspaceStatus,
    /// Why it has that status, if there is more to say.
    pub reason: Option<StatusReason>,
    /// Whether `task.resume` would set anything going.
    pub can_resume: bool,
    /// The task that it is a part of, if it is a writer's.
    pub parent: Option<WorkspaceId>,
    pub open_findings: u32,
    /// The latest verdict on its files as they were last seen.
    pub verdict: Option<Verdict>,
    /// How many files differ from its base, as of the latest snapshot.
    pub files: u32,
    pub added: u32,
    pub removed: u32,
    pub updated_at: Millis,
    /// When it leaves the inbox's list, if it is settled.
    pub ages_out_at: Option<Millis>,
}

/// The state of a task's whole tree: its chats, their subagents and the jobs that they wait for.
#[apply(tagged!)]
#[serde(rename = "Standing")]
pub enum WorkspaceStatus {
    /// This chat, or a subagent of it, has a question or a plan.
    Asking {
        chat: ChatId,
    },
    /// This chat's work failed, was interrupted or is blocked.
    Stuck {
        chat: ChatId,
    },
    /// This chat's work was stopped, with more to come once it is resumed.
    Paused {
        chat: ChatId,
    },
    Working {
        since: Millis,
    },
    /// Nothing is still to come, and it has changes.
    Ready,
    /// Nothing is still to come, and all of its work is on the base.
    Landed,
    Idle,
}

#[apply(word!)]
pub enum StatusReason {
    Question,
    Plan,
    AwaitsJob,
    AwaitsSubagents,
    Failed,
    Interrupted,
    CapReached,
    /// Autopilot has ended without an all-clear.
    Blocked,
    /// A job has been awaited for too long.
    Overdue,
    /// A writer's changes could not be merged.
    NotMerged,
    /// The merge of a writer's changes has left conflicts.
    Conflicts,
    AutopilotPaused,
    /// A turn or a subagent was stopped.
    Stopped,
    /// What the agent waited for has ended, and it has not heard.
    Unheard,
}

#[apply(record!)]
pub struct Notice {
    pub seq: u64,
    pub event: Event,
}

#[apply(tagged!)]
#[allow(clippy::large_enum_variant, reason = "an event lives only until it is written out")]
pub enum Event {
    /// The client fell behind and its subscriptions have ended. It should subscribe again.
    Reset,
    Project {
        project: Project,
    },
    ProjectForgotten {
        project: ProjectId,
    },
    Workspace {
        summary: WorkspaceSummary,
    },
    WorkspaceDeleted {
        workspace: WorkspaceId,
    },
    Chat {
        summary: ChatSummary,
    },
    ChatDeleted {
        chat: ChatId,
    },
    Queued {
        chat: ChatId,
        queued: Vec<Queued>,
    },
    /// Providers, keys or the default model changed.
    ModelsChanged,
    /// An MCP server's entry, state, tools or log changed.
    McpChanged,
    /// What a sandbox allows or has refused changed, or a permission did.
    SandboxChanged,
    /// An MCP server could not start, or needs a sign-in first.
    McpFailed {
        name: String,
        why: String,
    },
    /// A chat has a new item. A `reply` or `receipt` item also empties the draft.
    Item {
        chat: ChatId,
        item: Item,
    },
    /// Keep the draft's first `keep` blocks, then append these.
    Draft {
        chat: ChatId,
        keep: u32,
        blocks: Vec<Node>,
        activity: Option<Activity>,
    },
    ReviewChanged {
        workspace: WorkspaceId,
    },
    /// A job began, printed or ended. Output comes ten times a second at most.
    Job {
        workspace: WorkspaceId,
        job: Job,
    },
    /// A script began, printed or ended.
    Script {
        workspace: WorkspaceId,
        run: ScriptRun,
    },
    Signals {
        signals: Signals,
    },
    Terminals {
        workspace: WorkspaceId,
        tabs: Vec<TerminalTab>,
    },
    /// A terminal's next frame: at most 60 a second, and no other until `terminal.painted` names
    /// this one.
    Frame {
        terminal: TerminalId,
        number: u32,
        frame: Frame,
    },
    FilesChanged {
        workspace: WorkspaceId,
    },
    /// Another session stored the value at this key.
    ViewChanged {
        key: String,
    },
}

impl Event {
    /// The event's topic, or None for one that concerns the whole session.
    pub fn topic(&self) -> Option<Topic> {
        match self {
            Self::Reset => None,
            Self::Project { .. }
            | Self::ProjectForgotten { .. }
            | Self::Workspace { .. }
            | Self::WorkspaceDeleted { .. }
            | Self::Chat { .. }
            | Self::ChatDeleted { .. }
            | Self::McpChanged
            | Self::SandboxChanged
            | Self::McpFailed { .. }
            | Self::ModelsChanged => Some(Topic::Overview),
            Self::Item { chat, .. } | Self::Draft { chat, .. } | Self::Queued { chat, .. } => {
                Some(Topic::Chat { chat: chat.clone() })
            }
            Self::ReviewChanged { workspace } => {
                Some(Topic::Review { workspace: workspace.clone() })
            }
            Self::Job { workspace, .. } => Some(Topic::Jobs { workspace: workspace.clone() }),
            Self::Script { workspace, .. } => Some(Topic::Scripts { workspace: workspace.clone() }),
            Self::Signals { signals } => Some(Topic::Signals { project: signals.project.clone() }),
            Self::Terminals { workspace, .. } => {
                Some(Topic::Terminals { workspace: workspace.clone() })
            }
            Self::Frame { terminal, .. } => Some(Topic::Screen { terminal: terminal.clone() }),
            Self::ViewChanged { .. } => Some(Topic::View),
            Self::FilesChanged { workspace } => Some(Topic::Files { workspace: workspace.clone() }),
        }
    }
}
