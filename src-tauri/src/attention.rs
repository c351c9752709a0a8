//! Follows this computer's host on a session of its own, so that the tray and notifications work
//! while the page is hidden and asleep.

use std::sync::Arc;
use std::time::Duration;

use model::Result;
use parking_lot::Mutex;
use protocol::{Event, Subscribe, Topic, call};
use server::{Client, Home, Notices};
use tauri::async_runtime::{self, JoinHandle};
use tauri::{AppHandle, Manager};

use crate::overview::Overview;
use crate::page::Words;
use crate::{note_failure, notifications, tray, window};

/// How long to wait before connecting again, for the window's own session to bring another host up.
const RECONNECT_DELAY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Following(Mutex<Option<JoinHandle<()>>>);

/// Starts to follow the host afresh, since a page that has loaded anew may speak another language.
pub(crate) fn follow(app: &AppHandle, words: Arc<Words>) {
    let handle = app.clone();
    let following = async_runtime::spawn(async move {
        loop {
            if let Err(cause) = relay(&handle, &words).await {
                tracing::debug!(%cause, "the tray lost the host");
            }
            tokio::time::sleep(RECONNECT_DELAY).await;
        }
    });
    if let Some(earlier) = app.state::<Following>().0.lock().replace(following) {
        earlier.abort();
    }
}

/// Connects to the local host, or returns None if none runs on this data directory.
pub(crate) async fn dial_here() -> Result<Option<(Client, Notices)>> {
    Client::dial(&Home::locate()?, &server::plain_hello()).await
}

async fn relay(app: &AppHandle, words: &Words) -> Result<()> {
    let Some((client, mut notices)) = dial_here().await? else { return Ok(()) };
    let first = client.call::<call::subscribe>(Subscribe { topic: Topic::Overview }).await?;
    let mut overview = Overview::new(first.state);
    let mut shown = None;
    loop {
        let tray_summary = Arc::new(overview.tray_summary(words));
        if shown.replace(tray_summary.clone()).as_ref() != Some(&tray_summary) {
            let waiting = tray_summary.waiting;
            on_main_thread(app, move |app| {
                note_failure("show the tray", tray::show(app, &tray_summary))
            });
            notifications::badge(app, waiting).await;
        }
        let notice = notices.next().await?;
        if matches!(notice.event, Event::Reset) {
            return Ok(());
        }
        if notice.seq > first.seq
            && let Some(alert) = overview.apply(notice.event, words)
        {
            on_main_thread(app, |app| {
                if !window::is_in_front(app) {
                    note_failure("notify", notifications::tell(app, alert));
                }
            });
        }
    }
}

/// Queues work for the main thread, and never waits: on quitting, that thread waits for the host,
/// which runs on these threads.
fn on_main_thread(app: &AppHandle, work: impl FnOnce(&AppHandle) + Send + 'static) {
    let handle = app.clone();
    note_failure("reach the main thread", app.run_on_main_thread(move || work(&handle)));
}
