//! The file that holds the whole of a long output.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use tokio::fs::File;
use tokio::io::AsyncWriteExt;

use crate::output::MAX_SHOWN_BYTES;

const MAX_FILE_BYTES: usize = 64 << 20;
/// The folder's size limit. A new file makes room for itself by removing the oldest beyond it.
const MAX_FOLDER_BYTES: u64 = 192 << 20;

pub(crate) struct Saved {
    folder: PathBuf,
    /// Output that is not yet written: a short output needs no file.
    pending: Vec<u8>,
    total: usize,
    file: Option<(PathBuf, File)>,
    broken: bool,
}

impl Saved {
    pub(crate) fn in_folder(folder: PathBuf) -> Self {
        Self { folder, pending: Vec::new(), total: 0, file: None, broken: false }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.file.as_ref().filter(|_| !self.broken).map(|(path, _)| path.as_path())
    }

    pub(crate) fn is_full(&self) -> bool {
        self.total > MAX_FILE_BYTES
    }

    pub(crate) async fn push(&mut self, bytes: &[u8]) {
        if self.broken || self.is_full() {
            return;
        }
        self.total += bytes.len();
        self.pending.extend(bytes);
        if self.is_full() {
            self.pending.extend(b"\n[Output past 64 MiB was not saved.]\n");
        }
        if self.total > MAX_SHOWN_BYTES
            && let Err(why) = self.write().await
        {
            tracing::warn!("could not save output in {}: {why}", self.folder.display());
            self.broken = true;
        }
    }

    async fn write(&mut self) -> io::Result<()> {
        let (_, file) = match &mut self.file {
            Some(open) => open,
            None => {
                let folder = self.folder.clone();
                self.file.insert(tokio::task::spawn_blocking(move || create(&folder)).await??)
            }
        };
        file.write_all(&std::mem::take(&mut self.pending)).await?;
        file.flush().await
    }
}

fn create(folder: &Path) -> io::Result<(PathBuf, File)> {
    const PREFIX: &str = "output-";

    std::fs::create_dir_all(folder)?;
    let entries = folder.read_dir()?.flatten();
    let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    let mut older: Vec<_> = ours.filter_map(|e| Some((e.path(), e.metadata().ok()?))).collect();
    older.sort_by_key(|(_, about)| Reverse(about.modified().ok()));
    let mut size = 0;
    for (path, about) in older {
        size += about.len();
        if size > MAX_FOLDER_BYTES {
            // One that is still open elsewhere goes next time.
            let _ = std::fs::remove_file(path);
        }
    }
    let fresh = tempfile::Builder::new().prefix(PREFIX).suffix(".log").tempfile_in(folder)?;
    let (file, path) = fresh.keep()?;
    Ok((path, file.into()))
}
