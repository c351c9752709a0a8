//! A git that outlives its host may still be writing files. Each such git holds a lock, through the
//! file that is its standard input, so that the next host can wait for it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use model::{Error, ErrorCode, Result};
use tempfile::TempPath;

use crate::Git;

const TIMEOUT: Duration = Duration::from_secs(10);

/// An empty file in `folder` that stays locked for as long as any process has it open.
pub(crate) fn locked_file(folder: &Path) -> io::Result<(File, TempPath)> {
    fs::create_dir_all(folder)?;
    let (file, name) = tempfile::NamedTempFile::new_in(folder)?.into_parts();
    // On Windows a lock is not inherited, and would keep git from reading.
    if cfg!(unix) {
        file.lock()?;
    }
    Ok((file, name))
}

impl Git {
    /// Makes each git that writes a working tree hold a lock file in `folder` while it runs.
    pub fn tracked_in(mut self, folder: &Path) -> Self {
        self.running = Some(folder.into());
        self
    }

    pub(crate) fn wait_for_orphans(&self) -> Result<()> {
        let entries = self.running.iter().filter_map(|folder| folder.read_dir().ok()).flatten();
        for path in entries.flatten().map(|entry| entry.path()) {
            let Ok(file) = File::open(&path) else { continue };
            if !poll(TIMEOUT, || file.try_lock().is_ok()) {
                let message = "A git that Signalbox started earlier is still writing files.";
                return Err(Error::new(ErrorCode::Busy, message).hint("Try again in a moment."));
            }
            fs::remove_file(path).ok();
        }
        Ok(())
    }
}

/// Asks until the answer is yes, or the time is up. Another program's lock sends no event.
pub(crate) fn poll(timeout: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + timeout;
    while !is_done() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}
