use model::{RelPath, apply, record};

use crate::WorkspaceRef;

#[apply(record!)]
pub struct SearchFiles {
    pub workspace: WorkspaceRef,
    pub query: String,
}

#[apply(record!)]
pub struct FoundFiles {
    /// Best first; at most 50.
    pub paths: Vec<RelPath>,
}
