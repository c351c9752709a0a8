//! What keeps a host alive, and how it ends.

use std::time::Duration;

use model::Result;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

/// How long an unneeded host stays: long enough that a script's next command finds the same one.
const LINGER: Duration = Duration::from_secs(3);

/// How long a host stays.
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
    tasks: TaskTracker,
}

/// A guard that keeps the host alive. Each session and each running turn has one.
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

    /// Makes quitting wait until the result is dropped, for work that must not be cut in half.
    pub(crate) fn defer_quit(&self) -> impl Send + use<> {
        (self.hold(), self.tasks.token())
    }

    /// Runs work that nobody awaits, in the caller's span. Quitting waits for it.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(work.in_current_span());
    }

    /// As `spawn`, and keeps the host alive meanwhile. A failure is logged as "could not `action`".
    pub(crate) fn spawn_held(
        &self,
        action: &'static str,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) {
        let hold = self.hold();
        self.spawn(async move {
            if let Err(cause) = work.await {
                tracing::warn!(%cause, "could not {action}");
            }
            drop(hold);
        });
    }

    pub(crate) async fn wants_to_quit(&self) {
        self.ending.run_until_cancelled(self.unneeded()).await;
    }

    /// Starts to quit, and waits for the work that must finish first.
    pub(crate) async fn end(&self) {
        self.ending.cancel();
        self.tasks.close();
        self.tasks.wait().await;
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
