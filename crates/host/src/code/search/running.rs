//! Text searches whose results are fetched as they come.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use model::{Error, Result};
use parking_lot::Mutex;
use protocol::SearchPage;
use tokio::sync::Notify;

use super::text::TextSearch;

const MAX_LINES: usize = 10_000;
/// The most searches at once. One more ends the oldest.
const MAX_SEARCHES: usize = 4;

#[derive(Default)]
pub(super) struct Running {
    started: AtomicU32,
    searches: Mutex<BTreeMap<u32, CancelOnDrop>>,
}

struct CancelOnDrop(Arc<Progress>);

struct Progress {
    /// What the client has not fetched yet.
    page: Mutex<SearchPage>,
    changed: Notify,
    cancelled: AtomicBool,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancelled.store(true, Relaxed);
    }
}

impl Progress {
    fn change(&self, change: impl FnOnce(&mut SearchPage)) {
        change(&mut self.page.lock());
        self.changed.notify_waiters();
    }
}

impl Running {
    pub(super) fn start(&self, search: TextSearch) -> u32 {
        let progress = Arc::new(Progress {
            page: Mutex::new(SearchPage { files: Vec::new(), done: false, truncated: false }),
            changed: Notify::new(),
            cancelled: AtomicBool::new(false),
        });
        let id = self.started.fetch_add(1, Relaxed);
        let mut searches = self.searches.lock();
        searches.insert(id, CancelOnDrop(progress.clone()));
        if searches.len() > MAX_SEARCHES {
            searches.pop_first();
        }
        tokio::task::spawn_blocking(move || {
            let report = |file| progress.change(|page| page.files.push(file));
            let truncated = search.run(MAX_LINES, &progress.cancelled, report);
            progress.change(|page| (page.done, page.truncated) = (true, truncated));
        });
        id
    }

    /// Waits for more results, or for the end.
    pub(super) async fn next(&self, id: u32) -> Result<SearchPage> {
        let progress = self.searches.lock().get(&id).map(|search| search.0.clone());
        let progress = progress.ok_or_else(|| {
            Error::not_found("That search has ended.").hint("Start another with search.start.")
        })?;
        loop {
            let changed = progress.changed.notified();
            let page = {
                let mut page = progress.page.lock();
                SearchPage { files: std::mem::take(&mut page.files), ..*page }
            };
            if page.done {
                self.cancel(id);
            }
            if page.done || !page.files.is_empty() {
                return Ok(page);
            }
            changed.await;
        }
    }

    pub(super) fn cancel(&self, id: u32) {
        self.searches.lock().remove(&id);
    }
}
