use crate::{CommitId, RelPath, SnapshotId, apply, record, tagged, word};

/// A workspace's files at one moment.
#[apply(record!)]
pub struct Snapshot {
    pub id: SnapshotId,
    pub skipped: Vec<Skipped>,
}

/// Something on disk that a snapshot does not hold.
#[apply(record!)]
pub struct Skipped {
    pub path: RelPath,
    pub reason: SkipReason,
}

#[apply(word!)]
pub enum SkipReason {
    TooLarge,
    NestedRepository,
    Unreadable,
}

#[apply(record!)]
pub struct FileChange {
    pub path: RelPath,
    pub status: FileStatus,
    pub added: u32,
    pub removed: u32,
    /// Where a renamed file was before.
    pub old_path: Option<RelPath>,
    pub binary: bool,
}

#[apply(word!)]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// How an attempt to land ended. Unless it is `landed`, the base branch has not moved.
#[apply(tagged!)]
pub enum Landing {
    Landed {
        commit: CommitId,
        branch: String,
        paths: Vec<RelPath>,
    },
    /// There is nothing to land.
    Empty,
    /// The files changed after the review; `paths` are those that did.
    Stale {
        current: SnapshotId,
        paths: Vec<RelPath>,
    },
    /// The base changed the same lines.
    Conflicts {
        paths: Vec<RelPath>,
    },
    /// Uncommitted files are in the way where the base is checked out.
    LocalEdits {
        paths: Vec<RelPath>,
    },
    /// These are in no snapshot, so they would be left behind.
    SkippedFiles {
        paths: Vec<RelPath>,
    },
    HookFailed {
        output: String,
    },
}
