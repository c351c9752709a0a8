//! New folders of installed packages or of a build's output, which were meant to be ignored.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use git::SnapshotStore;
use model::{Error, FileChange, FileStatus, RelPath, Result, SnapshotId, Workspace};
use protocol::CrowdedFolder;

use super::Reviews;
use crate::code::MAX_FILE_BYTES;
use crate::core::blocking;

const USUAL: [&str; 16] = [
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nuxt",
    ".terraform",
    ".tox",
    ".venv",
    "Pods",
    "__pycache__",
    "build",
    "coverage",
    "dist",
    "env",
    "node_modules",
    "target",
    "venv",
];
/// How many new files make a folder of such a name count.
const MIN_FILES: u32 = 30;

pub(super) fn crowded(
    store: &SnapshotStore,
    from: &SnapshotId,
    files: &[FileChange],
) -> Result<Vec<CrowdedFolder>> {
    let mut counts = BTreeMap::<RelPath, u32>::new();
    for file in files.iter().filter(|it| it.status == FileStatus::Added) {
        let folders = file
            .path
            .folders()
            .filter(|it| USUAL.iter().any(|name| it.file_name() == name.as_bytes()));
        folders
            .min_by_key(|it| it.as_bytes().len())
            .into_iter()
            .for_each(|it| *counts.entry(it).or_default() += 1);
    }
    let mut found = Vec::new();
    for (path, files) in counts.into_iter().filter(|it| it.1 >= MIN_FILES) {
        found.extend((!store.has_path(from, &path)?).then_some(CrowdedFolder { path, files }));
    }
    Ok(found)
}

impl Reviews {
    pub(crate) async fn ignore(&self, workspace: Workspace, folder: RelPath) -> Result<()> {
        let _writing =
            (self.workspaces.settled_lease(&workspace).await?, self.core.lifetime.defer_quit());
        let file = RelPath::parse(".gitignore")?.under(&workspace.path);
        let name = folder.to_string();
        if name.is_empty() || name.contains(['\n', '\r']) || file.is_symlink() {
            return Err(Error::invalid(format!("{name:?} cannot be added to .gitignore."))
                .hint("Ask the agent to ignore it."));
        }
        let escaped = name
            .chars()
            .flat_map(|it| "*?[\\".contains(it).then_some('\\').into_iter().chain([it]));
        let pattern = format!("/{}/", escaped.collect::<String>());
        blocking(move || {
            let failed = |why| Error::io("write .gitignore", why);
            let mut own = std::fs::File::options()
                .create(true)
                .read(true)
                .append(true)
                .open(&file)
                .map_err(failed)?;
            let mut before = Vec::new();
            (&own).take(MAX_FILE_BYTES).read_to_end(&mut before).map_err(failed)?;
            let before = String::from_utf8_lossy(&before);
            if before.lines().any(|it| it == pattern) {
                return Ok(());
            }
            let ending = if before.contains("\r\n") { "\r\n" } else { "\n" };
            let lead = if before.is_empty() || before.ends_with('\n') { "" } else { ending };
            write!(own, "{lead}{pattern}{ending}").map_err(failed)
        })
        .await?;
        self.workspaces.files_written(&workspace).await;
        Ok(())
    }
}
