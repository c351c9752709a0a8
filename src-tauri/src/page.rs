//! What the launcher asks of the page, and the words that the page lends it.
//! `ui/src/host/tauri/native.ts` is the other side.

use std::sync::Arc;

use model::{ChatId, WorkspaceId};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State};

use crate::{attention, updates, window};

const MAX_WAITING: usize = 64;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(crate) enum Request {
    Open { path: String },
    Attach { urls: Vec<String> },
    Command { id: String },
    Task { workspace: WorkspaceId, chat: Option<ChatId> },
    NewTask,
}

/// The launcher's labels, in the person's language. Every sentence lives in the page's catalogue.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Words {
    pub(crate) show: String,
    pub(crate) new_task: String,
    pub(crate) quit: String,
    pub(crate) needs_you: String,
    pub(crate) ready: String,
    pub(crate) working: String,
    pub(crate) at_rest: String,
    pub(crate) more: String,
    pub(crate) project_folder: String,
    pub(crate) planned: String,
    pub(crate) stuck: String,
    pub(crate) finished: String,
    pub(crate) quit_question: String,
    pub(crate) quit_consequence: String,
    pub(crate) agents: String,
    pub(crate) commands: String,
    pub(crate) cancel: String,
}

#[derive(Default)]
pub(crate) struct Page(Mutex<PageChannel>);

#[derive(Default)]
struct PageChannel {
    /// The channel to the page, or None while it loads.
    listener: Option<Channel<Request>>,
    waiting: Vec<Request>,
    words: Option<Arc<Words>>,
}

impl Page {
    /// The labels, or None until the page has first reached its host.
    pub(crate) fn words(&self) -> Option<Arc<Words>> {
        self.0.lock().words.clone()
    }

    pub(crate) fn unloaded(&self) {
        self.0.lock().listener = None;
    }

    fn send(&self, request: Request) {
        let mut line = self.0.lock();
        if let Some(listener) = line.listener.clone() {
            drop(line);
            crate::note_failure("reach the page", listener.send(request));
        } else if line.waiting.len() < MAX_WAITING {
            line.waiting.push(request);
        }
    }
}

/// Sends the page a request, and brings the window forward. A page that is still loading gets it
/// when it listens.
pub(crate) fn request(app: &AppHandle, request: Request) {
    window::show(app);
    app.state::<Page>().send(request);
}

#[derive(Serialize)]
pub(crate) struct Capabilities {
    updates: bool,
}

/// Registers the page for requests. It calls this once it has painted, so nothing that starts here
/// holds up a launch.
#[tauri::command]
pub(crate) fn listen(
    app: AppHandle,
    page: State<'_, Page>,
    requests: Channel<Request>,
    words: Words,
) -> Capabilities {
    let words = Arc::new(words);
    let line =
        PageChannel { listener: Some(requests), waiting: Vec::new(), words: Some(words.clone()) };
    let before = std::mem::replace(&mut *page.0.lock(), line);
    before.waiting.into_iter().for_each(|request| page.send(request));
    attention::follow(&app, words);
    Capabilities { updates: updates::Source::configured().is_some() }
}

/// Keeps a request for the next page. One that shows a remote host loads again to serve it.
#[tauri::command]
pub(crate) fn postpone(page: State<'_, Page>, request: Request) {
    page.unloaded();
    page.send(request);
}
