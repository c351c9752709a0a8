//! What keeps a host alive, and how it ends.

use std::sync::Arc;
use std::time::Duration;

use model::{Error, Result};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Host;

/// Long enough that a script's next command finds the same host.
const LINGER: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub enum Stay {
    /// Until it is told to quit: the desktop app and `serve`.
    Resident,
    /// It was started for a command, and goes when nothing needs it.
    WhileNeeded,
}

pub(crate) struct Lifetime {
    stay: Stay,
    pub(crate) started_at: model::Millis,
    holds: watch::Sender<usize>,
    /// Cancelled when the host starts to quit.
    pub(crate) ending: CancellationToken,
    /// Work that quitting waits for.
    pub(crate) tasks: TaskTracker,
}

/// Keeps the host alive. Each session and each running turn has one.
pub(crate) struct Hold(watch::Sender<usize>);

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.send_modify(|holds| *holds -= 1);
    }
}

impl Lifetime {
    pub(crate) fn new(stay: Stay) -> Self {
        let (holds, ending, tasks) = Default::default();
        Self { stay, started_at: model::now(), holds, ending, tasks }
    }

    pub(crate) fn hold(&self) -> Hold {
        self.holds.send_modify(|holds| *holds += 1);
        Hold(self.holds.clone())
    }

    /// Starts to quit if the session that asks is all that needs this host.
    pub(crate) fn give_way(&self) -> bool {
        let idle = self.stay == Stay::WhileNeeded && *self.holds.borrow() == 1;
        if idle {
            self.ending.cancel();
        }
        idle
    }

    async fn unneeded(&self) {
        if self.stay == Stay::Resident {
            return std::future::pending().await;
        }
        let mut holds = self.holds.subscribe();
        loop {
            holds.wait_for(|holds| *holds == 0).await.ok();
            if tokio::time::timeout(LINGER, holds.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl Host {
    /// Runs work that must not be cut in half. It goes on if its client leaves, and quitting
    /// waits for it.
    pub(crate) async fn to_the_end<T: Send + 'static, F>(
        self: &Arc<Self>,
        work: impl FnOnce(Arc<Self>) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (work, hold) = (work(self.clone()), self.lifetime.hold());
        let task = self.lifetime.tasks.spawn(async move {
            let _hold = hold;
            work.await
        });
        task.await.map_err(Error::internal)?
    }

    /// Resolves when the host has yielded, or is no longer needed.
    pub async fn wants_to_quit(&self) {
        self.lifetime.ending.run_until_cancelled(self.lifetime.unneeded()).await;
    }

    /// Interrupts running turns, waits for their receipts, and ends every job and terminal.
    pub async fn quit(&self) {
        self.lifetime.ending.cancel();
        self.lifetime.tasks.close();
        self.lifetime.tasks.wait().await;
        self.mcp.stop_all().await;
        tokio::join!(self.stop_all_jobs(), self.stop_all_scripts(), self.stop_all_terminals());
        if let Err(cause) = self.db(|db| db.settle()).await {
            tracing::warn!(%cause, "the database keeps its write-ahead log");
        }
    }
}
