//! Paths that the system asks Signalbox to open.

use std::path::PathBuf;

use parking_lot::Mutex;

/// The PATH of this launch. The page opens it before it first paints.
pub(crate) struct LaunchPath(Mutex<Option<PathBuf>>);

impl LaunchPath {
    pub(crate) fn new(path: Option<PathBuf>) -> Self {
        Self(Mutex::new(path))
    }

    pub(crate) fn take(&self) -> Option<String> {
        self.0.lock().take().map(|path| path.display().to_string())
    }
}
