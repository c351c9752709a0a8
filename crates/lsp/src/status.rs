//! What a server says without being asked, and the answers to what it asks.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use async_lsp::lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};
use async_lsp::router::Router;
use async_lsp::{AnyNotification, AnyRequest, ErrorCode, ResponseError};
use serde_json::{Value, json};
use tokio::sync::watch;

/// The most pieces of work in progress that are kept track of.
const MAX_WORK: usize = 64;

#[derive(Default)]
pub(crate) struct Status {
    /// The tokens of its work in progress.
    work: HashSet<String>,
    /// Whether it has read the project, if it is a server that tells.
    pub(crate) has_loaded: Option<bool>,
    /// For each open document, the diagnostics that it has published since it got that text.
    pub(crate) published: HashMap<Url, Option<Vec<Diagnostic>>>,
    /// Why it has ended, if it has.
    pub(crate) ending: Option<String>,
}

impl Status {
    pub(crate) fn is_ready(&self) -> bool {
        self.ending.is_some() || self.has_loaded.unwrap_or(self.work.is_empty())
    }

    fn hear(&mut self, AnyNotification { method, params, .. }: AnyNotification) {
        match (method.as_str(), params["value"]["kind"].as_str()) {
            ("$/progress", Some("begin")) if self.work.len() < MAX_WORK => {
                _ = self.work.insert(params["token"].to_string())
            }
            ("$/progress", Some("end")) => _ = self.work.remove(&params["token"].to_string()),
            ("experimental/serverStatus", _) => self.has_loaded = params["quiescent"].as_bool(),
            ("textDocument/publishDiagnostics", _) => {
                if let Ok(PublishDiagnosticsParams { uri, diagnostics, .. }) =
                    serde_json::from_value(params)
                {
                    // Servers differ in how they escape an address.
                    let own = self
                        .published
                        .iter_mut()
                        .find(|it| it.0.to_file_path() == uri.to_file_path());
                    own.into_iter().for_each(|(_, slot)| *slot = Some(diagnostics.clone()));
                }
            }
            _ => {}
        }
    }
}

pub(crate) fn router(status: watch::Sender<Status>) -> Router<watch::Sender<Status>> {
    let mut router = Router::new(status);
    router.unhandled_request(|_, request| std::future::ready(answer(&request)));
    router.unhandled_notification(|status, said| {
        status.send_modify(|it| it.hear(said));
        ControlFlow::Continue(())
    });
    router
}

fn answer(AnyRequest { method, params, .. }: &AnyRequest) -> Result<Value, ResponseError> {
    match method.as_str() {
        "workspace/configuration" => {
            Ok(json!(vec![Value::Null; params["items"].as_array().map_or(0, Vec::len)]))
        }
        "client/registerCapability"
        | "client/unregisterCapability"
        | "window/workDoneProgress/create"
        | "workspace/diagnostic/refresh" => Ok(Value::Null),
        _ => Err(ResponseError::new(ErrorCode::METHOD_NOT_FOUND, "This client only reads.")),
    }
}
