//! Reading a workspace's code: files, colours, search and diffs, and opening it in an editor.

mod diffs;
mod documents;
mod editor_command;
mod editors;
mod files;
mod folders;
mod search;
mod viewer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use model::{Error, RelPath, Result, Workspace};

pub(crate) use self::files::{BYTE_ORDER_MARK, MAX_FILE_BYTES, is_text, read, shown_text};
pub(crate) use self::search::Searches;
use crate::core::blocking;
use crate::workspace::Workspaces;

pub(crate) struct Code {
    workspaces: Arc<Workspaces>,
}

impl Code {
    pub(crate) fn new(workspaces: &Arc<Workspaces>) -> Self {
        Self { workspaces: workspaces.clone() }
    }
}

/// A path in a workspace.
pub(crate) struct Location {
    pub(crate) workspace: Workspace,
    pub(crate) path: RelPath,
}

impl Location {
    /// Runs `work` off the executor, with the workspace's root and the path.
    async fn with<T: Send + 'static>(
        self,
        work: impl FnOnce(&Path, &RelPath) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let root = root(self.workspace).await?;
        blocking(move || work(&root, &self.path)).await
    }
}

/// A workspace's folder, with every symlink on the way to it followed.
pub(crate) async fn root(Workspace { path: folder, .. }: Workspace) -> Result<PathBuf> {
    blocking(move || {
        dunce::canonicalize(&folder).map_err(|why| {
            Error::io(format!("open the workspace's folder {}", folder.display()), why)
                .hint("If it was moved, move it back.")
        })
    })
    .await
}
