//! Closing the window, and quitting.

use std::time::Duration;

use protocol::{Nothing, UnderWay, call};
use tauri::{AppHandle, Manager, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tokio::sync::{Mutex, oneshot};
use tokio::time::timeout;

use crate::page::Page;
use crate::{attention, tray, window};

/// How long to wait for a host or a desktop. One that does not answer must not keep the person from
/// leaving.
const TIMEOUT: Duration = Duration::from_secs(5);

/// A lock held while the question about quitting is up, so that it is not asked twice.
#[derive(Default)]
pub(crate) struct QuitDialogLock(Mutex<()>);

/// Hides the window where it can be got back. Elsewhere, closing it is quitting.
pub(crate) fn close(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn(async move {
        match timeout(TIMEOUT, tray::is_in_reach(&app)).await {
            Ok(true) => window::hide(&app),
            _ => quit(&app),
        }
    });
}

pub(crate) fn quit(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn(async move {
        if may_quit(&app).await {
            app.exit(0);
        }
    });
}

/// Whether to quit. It asks first if quitting would stop something.
pub(crate) async fn may_quit(app: &AppHandle) -> bool {
    let asking = app.state::<QuitDialogLock>();
    let Ok(_alone) = asking.0.try_lock() else { return false };
    let Some(words) = app.state::<Page>().words() else { return true };
    let Ok(Some(UnderWay { turns, commands })) = timeout(TIMEOUT, work_under_way()).await else {
        return true;
    };
    let counts: String = [(&words.agents, turns), (&words.commands, commands)]
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(what, count)| format!("{what}{count}\n"))
        .collect();
    if counts.is_empty() {
        return true;
    }
    window::show(app);
    let mut question = app
        .dialog()
        .message(format!("{counts}\n{}", words.quit_consequence))
        .title(&words.quit_question)
        .kind(MessageDialogKind::Warning)
        .buttons(MessageDialogButtons::OkCancelCustom(words.quit.clone(), words.cancel.clone()));
    if let Some(window) = window::main(app) {
        question = question.parent(&window);
    }
    let (answer, answered) = oneshot::channel();
    question.show(move |yes| answer.send(yes).unwrap_or_default());
    answered.await.unwrap_or(false)
}

/// The work that quitting would stop. None where the host is another process, whose work outlives
/// this one.
async fn work_under_way() -> Option<UnderWay> {
    let (client, _) = attention::dial_here().await.ok()??;
    let host = client.call::<call::host_info>(Nothing {}).await.ok()?;
    if host.pid != std::process::id() {
        return None;
    }
    client.call::<call::host_under_way>(Nothing {}).await.ok()
}
