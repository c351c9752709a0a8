//! Archiving workspaces, and what takes up the disk.

use model::{Loss, Project, RelPath, Workspace, apply, record, tagged};

use crate::WorkspaceRef;

#[apply(record!)]
#[ts(optional_fields)]
pub struct ArchiveWorkspace {
    pub workspace: WorkspaceRef,
    /// The paths of the losses that the person has seen and accepts.
    pub discard: Option<Vec<RelPath>>,
    /// Refuse while a program runs in one of its terminals.
    pub spare_terminals: Option<bool>,
}

#[apply(tagged!)]
pub enum Archiving {
    Archived {
        workspace: Box<Workspace>,
    },
    /// Nothing was archived.
    WouldLose {
        losses: Vec<Loss>,
    },
    /// Nothing was archived, since these run in its terminals.
    Busy {
        programs: Vec<String>,
    },
}

#[apply(record!)]
pub struct ProjectStorage {
    pub project: Project,
    pub forgotten: bool,
    /// The bytes of its snapshots.
    pub snapshots: u64,
    /// The bytes of the packages that its sandboxed commands downloaded.
    pub caches: u64,
    /// The bytes of the clean checkouts in which its checks and hooks run.
    pub checkouts: u64,
    /// Its workspaces, largest first. The person's own folders are left out.
    pub workspaces: Vec<WorkspaceStorage>,
}

#[apply(record!)]
pub struct WorkspaceStorage {
    pub workspace: Workspace,
    /// The size of its folder, or of its archive.
    pub bytes: u64,
}
