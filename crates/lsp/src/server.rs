//! One running server.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_lsp::lsp_types::notification::{
    DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument, Initialized,
};
use async_lsp::lsp_types::request::{
    DocumentDiagnosticRequest, GotoDefinition, HoverRequest, Initialize, References, Request,
};
use async_lsp::lsp_types::{self as wire, Url};
use async_lsp::{ErrorCode, MainLoop, ServerSocket};
use model::{Diagnostic, Severity};
use parking_lot::Mutex;
use process::{Launch, Peer};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::limits::pass_on;
use crate::status::{Status, router};

const MAX_OPEN: usize = 16;
const MAX_DIAGNOSTICS: usize = 200;
/// How long a server that publishes diagnostics by itself is given for a document's first.
const PUBLISHING_TIME: Duration = Duration::from_secs(5);
/// How often a request is made again that the server dropped because it had news meanwhile.
const MAX_TRIES: usize = 5;

/// A file with the text that the person sees.
pub struct Document<'a> {
    pub path: &'a Path,
    pub language: &'a str,
    pub text: &'a str,
}

/// A place in a file. Lines and columns count from 1, and columns in UTF-16 units.
pub struct Place {
    pub path: PathBuf,
    pub line: u32,
    pub column: u32,
}

/// A request whose parameters go as they are. `lsp_types` writes null for some that are left out,
/// which strict servers refuse.
struct AsWritten<R>(PhantomData<R>);

impl<R: Request> Request for AsWritten<R> {
    type Params = Value;
    type Result = R::Result;
    const METHOD: &'static str = R::METHOD;
}

/// It runs until it is dropped. Its methods wait for as long as it takes, and fail with a reason.
pub struct Server {
    socket: ServerSocket,
    status: watch::Sender<Status>,
    answers_diagnostics: bool,
    /// The open documents with their texts, the oldest first.
    open: Mutex<VecDeque<(Url, String)>>,
    _running: DropGuard,
}

impl Server {
    pub async fn start(launch: &Launch) -> Result<Self, String> {
        let root = url(&launch.folder)?;
        let (peer, input, output) = Peer::start(launch).await.map_err(|why| why.to_string())?;
        let (status, stop) = (watch::Sender::new(Status::default()), CancellationToken::new());
        let (main_loop, socket) = MainLoop::new_client(|_| router(status.clone()));
        let (told, stopped) = (status.clone(), stop.clone());
        tokio::spawn(async move {
            let (checked, passed) = tokio::io::duplex(64 << 10);
            let why = tokio::select! {
                why = pass_on(output, passed) => why.to_owned(),
                ended = main_loop.run_buffered(checked.compat(), input.compat_write()) => ended.err().map(|it| format!("{it}.")).unwrap_or_default(),
                () = stopped.cancelled() => String::new(),
            };
            let said = peer.end().await;
            let last = said.lines().find(|it| !it.trim().is_empty()).unwrap_or_default();
            told.send_modify(|it| it.ending = Some(format!("{why} {last}").trim().to_owned()));
        });
        let mut server = Self {
            socket,
            status,
            answers_diagnostics: false,
            open: Mutex::default(),
            _running: stop.drop_guard(),
        };
        let offer = json!({
            "processId": null,
            "rootUri": root,
            "workspaceFolders": [{ "uri": root, "name": "workspace" }],
            "clientInfo": { "name": "Signalbox" },
            // rust-analyzer would otherwise build for minutes in each workspace, before its first answer.
            "initializationOptions": {
                "checkOnSave": false,
                "cachePriming": { "enable": false },
                "cargo": { "buildScripts": { "enable": false } },
                "procMacro": { "enable": false },
                "diagnostics": { "disabled": ["macro-error", "proc-macro-disabled", "proc-macros-disabled", "attribute-expansion-disabled", "unresolved-proc-macro"] },
            },
            "capabilities": {
                "window": { "workDoneProgress": true },
                "workspace": { "configuration": true, "didChangeWatchedFiles": { "dynamicRegistration": true } },
                "textDocument": { "hover": { "contentFormat": ["markdown"] }, "publishDiagnostics": {}, "diagnostic": {} },
                "experimental": { "serverStatusNotification": true },
            },
        });
        let greeting = server.ask::<Initialize>(&offer).await?;
        server.answers_diagnostics = greeting.capabilities.diagnostic_provider.is_some();
        if greeting.server_info.is_some_and(|it| it.name == "rust-analyzer") {
            server.status.send_modify(|it| it.has_loaded = Some(false));
        }
        server.socket.notify::<Initialized>(wire::InitializedParams {}).ok();
        Ok(server)
    }

    /// Why it has ended, if it has.
    pub fn ending(&self) -> Option<String> {
        self.status.borrow().ending.clone()
    }

    /// Waits until it has read the project. Before that its answers may be empty.
    pub async fn until_ready(&self) {
        self.status.subscribe().wait_for(Status::is_ready).await.ok();
    }

    /// Tells it of files that were written, made or removed. It blocks.
    pub fn files_changed(&self, paths: &[PathBuf]) {
        let event = |path: &PathBuf| {
            let uri = url(path).ok()?;
            self.close(&mut self.open.lock(), &uri);
            let kinds = match path.exists() {
                true => &[wire::FileChangeType::CREATED, wire::FileChangeType::CHANGED][..],
                false => &[wire::FileChangeType::DELETED],
            };
            Some(kinds.iter().map(move |kind| wire::FileEvent::new(uri.clone(), *kind)))
        };
        let changes = paths.iter().filter_map(event).flatten().collect();
        self.socket
            .notify::<DidChangeWatchedFiles>(wire::DidChangeWatchedFilesParams { changes })
            .ok();
    }

    pub async fn definitions(
        &self,
        document: &Document<'_>,
        at: [u32; 2],
    ) -> Result<Vec<Place>, String> {
        use wire::GotoDefinitionResponse::{Array, Link, Scalar};
        Ok(places(match self.ask::<GotoDefinition>(&self.at(document, at)?).await? {
            Some(Scalar(one)) => vec![one],
            Some(Array(all)) => all,
            Some(Link(all)) => all
                .into_iter()
                .map(|it| wire::Location::new(it.target_uri, it.target_selection_range))
                .collect(),
            None => Vec::new(),
        }))
    }

    /// The uses of a name, without its definition.
    pub async fn references(
        &self,
        document: &Document<'_>,
        at: [u32; 2],
    ) -> Result<Vec<Place>, String> {
        let mut params = self.at(document, at)?;
        params["context"] = json!({ "includeDeclaration": false });
        Ok(places(self.ask::<References>(&params).await?.unwrap_or_default()))
    }

    /// What it says of a name, as Markdown.
    pub async fn hover(&self, document: &Document<'_>, at: [u32; 2]) -> Result<String, String> {
        let marked = |it| match it {
            wire::MarkedString::String(text) => text,
            wire::MarkedString::LanguageString(code) => model::fenced(&code.language, &code.value),
        };
        Ok(match self.ask::<HoverRequest>(&self.at(document, at)?).await?.map(|it| it.contents) {
            Some(wire::HoverContents::Markup(text)) => text.value,
            Some(wire::HoverContents::Scalar(one)) => marked(one),
            Some(wire::HoverContents::Array(all)) => {
                all.into_iter().map(marked).collect::<Vec<_>>().join("\n\n")
            }
            None => String::new(),
        })
    }

    /// A document's errors and warnings.
    pub async fn diagnostics(&self, document: &Document<'_>) -> Result<Vec<Diagnostic>, String> {
        let uri = self.open(document)?;
        let all = if self.answers_diagnostics {
            match self
                .ask::<DocumentDiagnosticRequest>(&json!({ "textDocument": { "uri": uri } }))
                .await?
            {
                wire::DocumentDiagnosticReportResult::Report(
                    wire::DocumentDiagnosticReport::Full(all),
                ) => all.full_document_diagnostic_report.items,
                _ => Vec::new(),
            }
        } else {
            let (mut status, of) =
                (self.status.subscribe(), |it: &Status| it.published.get(&uri).cloned().flatten());
            timeout(PUBLISHING_TIME, status.wait_for(|it| it.ending.is_some() || of(it).is_some()))
                .await
                .ok();
            of(&self.status.borrow()).unwrap_or_default()
        };
        Ok(all.into_iter().filter_map(diagnostic).take(MAX_DIAGNOSTICS).collect())
    }

    async fn ask<R: Request>(&self, params: &Value) -> Result<R::Result, String> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.socket.request::<AsWritten<R>>(params.clone()).await {
                Ok(answer) => return Ok(answer),
                Err(async_lsp::Error::Response(why))
                    if [ErrorCode::CONTENT_MODIFIED, ErrorCode::SERVER_CANCELLED]
                        .contains(&why.code)
                        && tries < MAX_TRIES =>
                {
                    self.until_ready().await
                }
                Err(async_lsp::Error::ServiceStopped) => {
                    self.status.subscribe().wait_for(|it| it.ending.is_some()).await.ok();
                    return Err(self.ending().unwrap_or_default());
                }
                Err(why) => return Err(why.to_string()),
            }
        }
    }

    fn at(&self, document: &Document, [line, column]: [u32; 2]) -> Result<Value, String> {
        let position = wire::Position::new(line.saturating_sub(1), column.saturating_sub(1));
        Ok(json!({ "textDocument": { "uri": self.open(document)? }, "position": position }))
    }

    fn open(&self, document: &Document) -> Result<Url, String> {
        let (uri, mut open) = (url(document.path)?, self.open.lock());
        if open.iter().any(|(own, text)| *own == uri && text == document.text) {
            return Ok(uri);
        }
        self.close(&mut open, &uri);
        if let Some((oldest, _)) = open.front().filter(|_| open.len() >= MAX_OPEN).cloned() {
            self.close(&mut open, &oldest);
        }
        open.push_back((uri.clone(), document.text.to_owned()));
        self.status.send_modify(|it| _ = it.published.insert(uri.clone(), None));
        let text_document = wire::TextDocumentItem::new(
            uri.clone(),
            document.language.to_owned(),
            1,
            document.text.to_owned(),
        );
        self.socket
            .notify::<DidOpenTextDocument>(wire::DidOpenTextDocumentParams { text_document })
            .ok();
        Ok(uri)
    }

    fn close(&self, open: &mut VecDeque<(Url, String)>, uri: &Url) {
        if let Some((uri, _)) =
            open.iter().position(|it| it.0 == *uri).and_then(|at| open.remove(at))
        {
            self.status.send_modify(|it| _ = it.published.remove(&uri));
            let text_document = wire::TextDocumentIdentifier::new(uri);
            self.socket
                .notify::<DidCloseTextDocument>(wire::DidCloseTextDocumentParams { text_document })
                .ok();
        }
    }
}

fn url(path: &Path) -> Result<Url, String> {
    Url::from_file_path(path).map_err(|()| format!("{} has no address.", path.display()))
}

fn places(all: Vec<wire::Location>) -> Vec<Place> {
    let place = |wire::Location { uri, range }| {
        let wire::Position { line, character } = range.start;
        Some(Place {
            path: uri.to_file_path().ok()?,
            line: line.checked_add(1)?,
            column: character.checked_add(1)?,
        })
    };
    all.into_iter().filter_map(place).collect()
}

fn diagnostic(
    wire::Diagnostic { range, severity, message, .. }: wire::Diagnostic,
) -> Option<Diagnostic> {
    let severity = match severity {
        Some(wire::DiagnosticSeverity::ERROR) | None => Severity::Error,
        Some(wire::DiagnosticSeverity::WARNING) => Severity::Warning,
        Some(_) => return None,
    };
    let [line, end_line] = [range.start, range.end].map(|it| it.line.saturating_add(1));
    Some(Diagnostic { line, end_line, severity, message: message.chars().take(2_000).collect() })
}
