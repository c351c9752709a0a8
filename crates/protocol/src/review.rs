use model::{
    Chapter, ChatId, CommitId, FileChange, Flag, Lines, Millis, MovedLines, Node, RelPath, Seq,
    SnapshotId, apply, record, tagged, word,
};

use crate::WorkspaceRef;

#[apply(tagged!)]
pub enum ReviewScope {
    /// Against the workspace's base: what would land.
    Everything,
    /// What has not been marked Viewed.
    SinceLooked,
    /// The latest turn that changed files.
    LastTurn,
    /// The turn whose receipt is this entry.
    Turn {
        chat: ChatId,
        seq: Seq,
    },
    /// A hash, branch or tag.
    Commit {
        commit: String,
    },
    Uncommitted,
    /// One step of the plan that autopilot built.
    Step {
        number: u32,
    },
    /// From another workspace's files, such as a rival attempt's, to this one's.
    Against {
        workspace: WorkspaceRef,
    },
}

/// The turns and commits that can be reviewed, newest first.
#[apply(record!)]
pub struct ReviewScopes {
    pub turns: Vec<TurnScope>,
    pub commits: Vec<CommitScope>,
    /// The steps of its plan that changed files, in their order.
    pub steps: Vec<StepScope>,
}

#[apply(record!)]
pub struct StepScope {
    /// From 1. The task's work from before the plan is 0.
    pub number: u32,
    /// Empty for what has changed since the last step.
    pub title: String,
    pub files: u32,
}

#[apply(record!)]
pub struct TurnScope {
    pub chat: ChatId,
    pub seq: Seq,
    pub prompt: String,
    pub at: Millis,
    pub files: u32,
}

#[apply(record!)]
pub struct CommitScope {
    pub commit: CommitId,
    pub subject: String,
    pub author: String,
    pub at: Millis,
}

/// What `workspace.changes` answered, so that a client's panes all show one snapshot.
#[apply(record!)]
pub struct Present {
    pub base: SnapshotId,
    pub snapshot: SnapshotId,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ListReview {
    pub workspace: WorkspaceRef,
    /// What to review. By default, everything.
    pub scope: Option<ReviewScope>,
    /// The snapshots on screen. By default, a snapshot is taken.
    pub present: Option<Present>,
}

#[apply(record!)]
pub struct Review {
    pub from: SnapshotId,
    pub to: SnapshotId,
    pub files: Vec<ReviewFile>,
    /// New folders that look like installed packages or a build's output.
    pub crowded: Vec<CrowdedFolder>,
}

#[apply(record!)]
pub struct CrowdedFolder {
    pub path: RelPath,
    pub files: u32,
}

#[apply(record!)]
pub struct ReviewFile {
    #[serde(flatten)]
    pub change: FileChange,
    pub viewed: Viewed,
    /// How many of its changed lines are in hunks that are not viewed.
    pub unviewed_lines: u32,
    /// A lock file, or one that a program wrote.
    pub generated: bool,
}

#[apply(word!)]
pub enum Viewed {
    No,
    Yes,
    /// Some of its hunks were viewed.
    Partly,
    /// Only another version was viewed.
    Stale,
}

#[apply(record!)]
pub struct MarkViewed {
    pub workspace: WorkspaceRef,
    /// The snapshot on show. What changed after it stays unviewed.
    pub snapshot: SnapshotId,
    pub paths: Vec<RelPath>,
    pub viewed: bool,
    /// The old side of the diff on show. By default, the workspace's base.
    #[ts(optional)]
    pub from: Option<SnapshotId>,
    /// Which of the file's hunks are meant, counted from 0. By default, all.
    #[ts(optional)]
    pub hunks: Option<Vec<u32>>,
    /// Whether the diff on show hides changes of whitespace. A hunk that has one is then not marked.
    #[ts(optional)]
    pub ignore_whitespace: Option<bool>,
    /// The files as they are now, if `snapshot` is an earlier turn's or a commit's. Viewing a
    /// version that they no longer have does not count as the last look.
    #[ts(optional)]
    pub now: Option<SnapshotId>,
}

/// One file of the diff between two snapshots.
#[apply(record!)]
pub struct AtDiff {
    pub workspace: WorkspaceRef,
    pub path: RelPath,
    pub from: SnapshotId,
    pub to: SnapshotId,
    /// The snapshots on screen. By default, a snapshot is taken.
    #[ts(optional)]
    pub present: Option<Present>,
}

/// Changed lines whose context meets. A side that has none starts at the line that follows.
#[apply(record!)]
pub struct ReviewHunk {
    pub old_start: u32,
    pub old_lines: u32,
    pub new_start: u32,
    pub new_lines: u32,
    pub viewed: bool,
}

/// The diff between two snapshots. By default, from the workspace's base to its files.
#[apply(record!)]
#[ts(optional_fields)]
pub struct AtChange {
    pub workspace: WorkspaceRef,
    pub from: Option<SnapshotId>,
    pub to: Option<SnapshotId>,
}

#[apply(record!)]
pub struct Flags {
    /// The gravest kinds first.
    pub flags: Vec<Flag>,
    pub moves: Vec<MovedLines>,
    /// How many files were too large or too many to be read.
    pub unread: u32,
}

#[apply(record!)]
pub struct Tour {
    pub chapters: Vec<Chapter>,
}

#[apply(record!)]
pub struct AtChapter {
    #[serde(flatten)]
    pub change: AtChange,
    /// Counted from 0.
    pub chapter: u32,
}

#[apply(record!)]
pub struct AskAboutLines {
    #[serde(flatten)]
    pub change: AtChange,
    /// The file's name on the side of the lines.
    pub path: RelPath,
    pub lines: Lines,
    pub question: String,
}

#[apply(record!)]
pub struct Explanation {
    pub blocks: Vec<Node>,
}
