use crate::{RelPath, SnapshotId, apply, record, word};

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

impl Skipped {
    /// Whether it is `path`, or a folder that holds it.
    pub fn covers(&self, path: &RelPath) -> bool {
        let rest = path.as_bytes().strip_prefix(self.path.as_bytes());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/"))
    }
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
