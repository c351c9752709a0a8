//! Choosing a folder of the host's machine from somewhere else.

use std::path::{Path, PathBuf};

use model::{Error, Result};
use protocol::{Folders, Subfolder};

use super::Code;
use crate::core::blocking;

const MAX_FOLDERS: usize = 2000;

impl Code {
    pub(crate) async fn folders(&self, path: PathBuf) -> Result<Folders> {
        blocking(move || {
            list(&path).map_err(|cause| {
                Error::io(format_args!("list {}", path.display()), cause)
                    .hint("Choose another folder.")
            })
        })
        .await
    }
}

fn list(path: &Path) -> std::io::Result<Folders> {
    let path = dunce::canonicalize(path)?;
    // A project's own path must be UTF-8, so no other name is of use.
    let mut names: Vec<String> = (path.read_dir()?.flatten())
        .filter(|entry| entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name != ".git")
        .collect();
    names.sort_by_cached_key(|name| (name.starts_with('.'), name.to_lowercase()));
    let truncated = names.len() > MAX_FOLDERS;
    let folders = names.into_iter().take(MAX_FOLDERS).map(|name| {
        let path = path.join(&name);
        Subfolder { name, repository: path.join(".git").exists(), path }
    });
    let parent = path.parent().map(Path::to_owned);
    Ok(Folders { folders: folders.collect(), parent, truncated, path })
}
