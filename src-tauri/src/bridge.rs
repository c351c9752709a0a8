//! Carries the protocol over Tauri's IPC.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use model::{Error, ErrorCode, Result};
use protocol::{Opened, ProjectPath};
use serde_json::json;
use serde_json::value::{RawValue, Value, to_raw_value};
use server::{Attachment, Client, Home, Notices};
use tauri::State;
use tauri::ipc::Channel;
use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;

/// The pause between batches. A channel has no backpressure, so notices cross it at a bounded rate,
/// in bounded batches.
const BATCH_PAUSE: Duration = Duration::from_millis(8);
const BATCH_SIZE: usize = 256;

type Batch = Vec<Box<RawValue>>;

pub(crate) struct Bridge(Arc<Mutex<Link>>);

struct Link {
    attachment: Option<Attachment>,
    session: Option<Session>,
    /// What the launch opened, for the first page that connects.
    launch: Connected,
}

struct Session {
    client: Arc<Client>,
    _forwarding: AbortOnDropHandle<()>,
}

#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Connected {
    open_path: Option<String>,
    /// What is at that path, if it could be opened.
    opened: Option<Opened>,
}

impl Bridge {
    /// Starts the host and opens `path` at once, so that both are done by the time the webview is up.
    pub(crate) fn new(path: Option<PathBuf>) -> Self {
        let open_path = path.as_ref().map(|path| path.display().to_string());
        let launch = Connected { open_path, opened: None };
        let link = Arc::new(Mutex::new(Link { attachment: None, session: None, launch }));
        if let Ok(mut link) = link.clone().try_lock_owned() {
            tauri::async_runtime::spawn(async move {
                // After a failure, the page tries again and is told why.
                if let (Ok((client, _)), Some(path)) = (link.dial().await, path) {
                    let opened =
                        client.call::<protocol::call::project_open>(ProjectPath { path }).await;
                    link.launch.opened = opened.ok();
                }
            });
        }
        Self(link)
    }

    pub(crate) async fn close(&self) {
        self.0.lock().await.detach().await;
    }
}

impl Link {
    async fn dial(&mut self) -> Result<(Client, Notices)> {
        if let Some(attachment) = &self.attachment
            && let Ok(session) = attachment.dial().await
        {
            return Ok(session);
        }
        // Another process's host may have exited since, and then this one takes its place.
        self.detach().await;
        self.attachment.insert(server::attach(Home::locate()?).await?).dial().await
    }

    async fn detach(&mut self) {
        self.session = None;
        if let Some(attachment) = self.attachment.take() {
            attachment.close().await;
        }
    }
}

/// Opens a session for the window, in place of its last one.
#[tauri::command]
pub(crate) async fn connect(
    bridge: State<'_, Bridge>,
    notices: Channel<Batch>,
) -> Result<Connected> {
    let mut link = bridge.0.lock().await;
    let (client, incoming) = link.dial().await?;
    link.session = Some(Session {
        client: Arc::new(client),
        _forwarding: AbortOnDropHandle::new(tokio::spawn(forward(incoming, notices))),
    });
    Ok(std::mem::take(&mut link.launch))
}

#[tauri::command]
pub(crate) async fn call(
    bridge: State<'_, Bridge>,
    method: String,
    params: Value,
) -> Result<Box<RawValue>> {
    let client = bridge.0.lock().await.session.as_ref().map(|session| session.client.clone());
    let client = client.ok_or_else(|| {
        Error::new(ErrorCode::Host, "The window is not connected to the host.")
            .hint("Restart Signalbox.")
    })?;
    client.call_raw(&method, to_raw_value(&params).map_err(Error::internal)?).await
}

async fn forward(mut notices: Notices, window: Channel<Batch>) {
    while let Some(first) = notices.next_raw().await {
        let waiting = std::iter::from_fn(|| notices.next_raw().now_or_never().flatten());
        if window.send(std::iter::once(first).chain(waiting.take(BATCH_SIZE)).collect()).is_err() {
            return;
        }
        tokio::time::sleep(BATCH_PAUSE).await;
    }
    // The host went away. A reset makes the window connect again; a closed window needs none.
    if let Ok(reset) = to_raw_value(&json!({ "seq": 0, "event": { "kind": "reset" } })) {
        let _ = window.send(vec![reset]);
    }
}
