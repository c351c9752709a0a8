//! Small JSON files in the data directory.

use std::path::Path;

use model::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Reads a file, or returns None if it is missing or broken.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&encoding_rs::UTF_8.decode(&std::fs::read(path).ok()?).0).ok()
}

/// Replaces the file whole, with one that only its owner can read.
pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let written = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer(&file, value)?;
        file.persist(path)?;
        Ok(())
    };
    written().map_err(|cause| Error::io(format_args!("write {}", path.display()), cause))
}
