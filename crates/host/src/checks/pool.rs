//! A project's clean checkouts: one, and more only while checks queue.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures::future::select_all;
use model::{Error, ErrorCode, Result};
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio_util::sync::CancellationToken;

const MAX_CHECKOUTS: usize = 3;
/// How long a check waits for an existing checkout before another is made, since a new one starts
/// cold.
const GROW_AFTER: Duration = Duration::from_secs(5);
/// The pool's size limit. Past it, free checkouts are deleted, the last made first.
const MAX_BYTES: u64 = 30 << 30;
/// How long an unused checkout is kept, unless it is the first.
const MAX_IDLE: Duration = Duration::from_secs(24 * 60 * 60);
const TRIM_INTERVAL: Duration = Duration::from_secs(60 * 60);
/// The file in a checkout whose time is its last use.
const USED: &str = "used";

pub(super) struct Pool {
    folder: PathBuf,
    slots: [Arc<Mutex<()>>; MAX_CHECKOUTS],
    has_warmed: AtomicBool,
    /// The warm-up's token, which is cancelled to make its check give way.
    warming: parking_lot::Mutex<Option<CancellationToken>>,
    trimmed_at: parking_lot::Mutex<Option<Instant>>,
}

/// The right to use one checkout's folder, until it is dropped.
pub(super) struct Slot {
    pub(super) folder: PathBuf,
    _held: OwnedMutexGuard<()>,
}

/// A guard: the first checkout is being warmed for as long as this lives.
pub(super) struct Warming<'a> {
    pool: &'a Pool,
    yields: CancellationToken,
}

impl Warming<'_> {
    pub(super) fn yields(&self) -> &CancellationToken {
        &self.yields
    }
}

impl Drop for Warming<'_> {
    fn drop(&mut self) {
        self.pool.warming.lock().take();
    }
}

impl Pool {
    pub(super) fn within(folder: PathBuf) -> Self {
        let (slots, has_warmed, warming, trimmed_at) = Default::default();
        Self { folder, slots, has_warmed, warming, trimmed_at }
    }

    fn place(&self, number: usize) -> PathBuf {
        self.folder.join((number + 1).to_string())
    }

    /// Starts the warm-up. None if a check has run, or one warm-up has been tried.
    pub(super) fn begin_warming(&self) -> Option<Warming<'_>> {
        if self.has_warmed.swap(true, Ordering::SeqCst) || self.place(0).join(USED).exists() {
            return None;
        }
        let yields = self.warming.lock().insert(CancellationToken::new()).clone();
        Some(Warming { pool: self, yields })
    }

    pub(super) async fn take(&self, in_background: bool) -> Slot {
        self.has_warmed.store(true, Ordering::SeqCst);
        // Its `setup` goes on, since this check would only have to run the same.
        let warming = self.warming.lock().clone().filter(|_| !in_background);
        let is_warming = warming.inspect(CancellationToken::cancel).is_some();
        let waits = self.slots.iter().enumerate().map(|(number, slot)| {
            let is_new = number > 0 && !self.place(number).exists();
            Box::pin(async move {
                if is_new {
                    tokio::time::sleep(if is_warming { MAX_IDLE } else { GROW_AFTER }).await;
                }
                Slot { folder: self.place(number), _held: slot.clone().lock_owned().await }
            })
        });
        select_all(waits).await.0
    }

    /// Keeps the pool within its bounds, at most hourly. It blocks.
    pub(super) fn trim(&self) {
        if self.trimmed_at.lock().is_some_and(|at| at.elapsed() < TRIM_INTERVAL) {
            return;
        }
        *self.trimmed_at.lock() = Some(Instant::now());
        let sizes: Vec<u64> = (0..MAX_CHECKOUTS).map(|it| git::size_of(&self.place(it))).collect();
        let mut total: u64 = sizes.iter().sum();
        for (number, slot) in self.slots.iter().enumerate().rev() {
            let used = self.place(number).join(USED).metadata().and_then(|it| it.modified());
            let is_idle =
                number > 0 && !used.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < MAX_IDLE));
            if let Some(_held) = slot.try_lock().ok().filter(|_| is_idle || total > MAX_BYTES) {
                git::remove_folder(&self.place(number)).ok();
                total -= sizes[number];
            }
        }
    }

    /// Deletes every checkout. It blocks.
    pub(super) fn clear(&self) -> Result<()> {
        let held: Result<Vec<_>, _> = self.slots.iter().map(|slot| slot.try_lock()).collect();
        let _held = held.map_err(|_| {
            Error::new(ErrorCode::Busy, "A check is running.")
                .hint("Wait for it to end, or stop it.")
        })?;
        git::remove_folder(&self.folder)
            .map_err(|why| Error::io(format_args!("remove {}", self.folder.display()), why))
    }
}

/// Notes that a check has run to its end in the checkout. It blocks.
pub(super) fn mark_used(folder: &Path) {
    std::fs::write(folder.join(USED), "\n").ok();
}
