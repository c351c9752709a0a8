//! The language servers that run: a few at most, each in its workspace's sandbox, and only while asked.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use lsp::{Document, Language, Program, Server};
use model::{Result, SnapshotId, WorkspaceId};
use parking_lot::Mutex;
use process::{Environment, Launch};
use protocol::ServerAbsence;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{Asked, Files};
use crate::core::blocking;
use crate::exec::{Exec, Purpose, Sandboxed};
use crate::settings::Settings;

const MAX_RUNNING: usize = 4;
/// How long an unused server runs, and how long one that failed is left alone.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3 * 60);
/// How long a click waits for a server before the index answers.
const BRIEFLY: Duration = Duration::from_millis(300);
/// How long a server that is ready may take over an answer before it counts as hung.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// How long one may take to start and read the project.
const LOADING_TIMEOUT: Duration = Duration::from_secs(3 * 60);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    Brief,
    Waits,
    /// It waits, and starts none.
    OnlyIfRunning,
}

pub(super) enum Answer<T> {
    Given(T),
    /// With no reason if there is no server for these files.
    Absent(Option<ServerAbsence>),
}

pub(super) struct Servers {
    settings: Arc<Settings>,
    exec: Arc<Exec>,
    slots: Mutex<Vec<(Arc<Slot>, AbortOnDropHandle<()>)>>,
}

struct Slot {
    workspace: WorkspaceId,
    /// The first of the programs that were tried.
    program: PathBuf,
    /// None while it starts.
    server: watch::Sender<Option<Result<Arc<Server>, String>>>,
    last_used: Mutex<Instant>,
    /// The files that it was last told of.
    told: Mutex<SnapshotId>,
}

impl Servers {
    pub(super) fn new(settings: &Arc<Settings>, exec: &Arc<Exec>) -> Arc<Self> {
        let servers = Arc::new(Self {
            settings: settings.clone(),
            exec: exec.clone(),
            slots: Mutex::default(),
        });
        exec.commands_stopped.subscribe(&servers, async |servers, id| servers.stop(|it| *it == id));
        servers
    }

    pub(super) fn stop(&self, is_meant: impl Fn(&WorkspaceId) -> bool) {
        self.slots.lock().retain(|(slot, _)| !is_meant(&slot.workspace));
    }

    pub(super) fn runs_in(&self, workspace: &WorkspaceId) -> bool {
        self.slots.lock().iter().any(|(slot, _)| slot.workspace == *workspace)
    }

    /// Asks the server of a name's file about it.
    pub(super) async fn about<T>(
        self: &Arc<Self>,
        asked: &Asked,
        environment: Environment,
        ask: impl AsyncFnOnce(&Server, &Document, [u32; 2]) -> Result<T, String>,
    ) -> Answer<T> {
        let Asked { files, place: Some((path, text, at)), patience, .. } = asked else {
            return Answer::Absent(None);
        };
        let Some((_, language)) =
            Language::of(path).filter(|_| files.is_present && files.workspace.may_run())
        else {
            return Answer::Absent(None);
        };
        let slot = match self.slot(asked, environment).await {
            Ok(Some(slot)) => slot,
            Ok(None) => return Answer::Absent(None),
            Err(why) => return Answer::Absent(Some(ServerAbsence::Failed { why: why.message })),
        };
        let answer = async {
            let server = slot.ready().await?;
            let (own, told, files) = (slot.clone(), server.clone(), files.clone());
            blocking(move || own.tell(&told, &files)).await.ok();
            let document = Document { path: &path.under(&asked.files.root), language, text };
            let answer = timeout(ANSWER_TIMEOUT, ask(&server, &document, [at.line, at.column]));
            answer.await.unwrap_or_else(|_| Err(slot.fail("It stopped answering.")))
        };
        let limit = if *patience == Patience::Brief { BRIEFLY } else { LOADING_TIMEOUT };
        match timeout(limit, answer).await {
            Ok(Ok(answer)) => Answer::Given(answer),
            Ok(Err(why)) => {
                let name = slot.program.file_name().unwrap_or_default().display();
                Answer::Absent(Some(ServerAbsence::Failed {
                    why: model::masked(&format!("{name}: {why}")).into_owned(),
                }))
            }
            Err(_) => Answer::Absent(Some(ServerAbsence::Starting)),
        }
    }

    /// The place of the server for a file. One is started, and the one used longest ago makes room.
    async fn slot(
        self: &Arc<Self>,
        Asked { files, place, patience, .. }: &Asked,
        environment: Environment,
    ) -> Result<Option<Arc<Slot>>> {
        let (config, root, path) = (
            self.settings.config.clone(),
            files.root.clone(),
            place.as_ref().map(|it| it.0.clone()),
        );
        let search_path = environment.get("PATH").map(ToOwned::to_owned);
        let programs = blocking(move || {
            let Some((path, (language, _))) =
                path.as_ref().and_then(|it| Some((it, Language::of(it)?)))
            else {
                return Ok(Vec::new());
            };
            let chosen = config.read()?.language_servers.get(language.name).cloned();
            Ok(language.programs(chosen.as_deref(), &root, path, search_path.as_deref()))
        });
        let (programs, workspace) = (programs.await?, files.workspace.id.clone());
        let Some(program) = programs.first().map(|it| it.path.clone()) else { return Ok(None) };
        let mut slots = self.slots.lock();
        let known = slots.iter().find(|(it, _)| it.workspace == workspace && it.program == program);
        if known.is_some() || *patience == Patience::OnlyIfRunning {
            return Ok(known.map(|it| it.0.clone()));
        }
        slots.sort_by_key(|(it, _)| std::cmp::Reverse(*it.last_used.lock()));
        slots.truncate(MAX_RUNNING - 1);
        let (last_used, told) = (Mutex::new(Instant::now()), Mutex::new(files.snapshot.clone()));
        let slot = Arc::new(Slot {
            workspace,
            program,
            server: watch::Sender::new(None),
            last_used,
            told,
        });
        let start = start(self.exec.clone(), files.clone(), programs, environment);
        slots.push((
            slot.clone(),
            AbortOnDropHandle::new(tokio::spawn(keep(
                Arc::downgrade(self),
                Stopping(slot.clone()),
                start,
            ))),
        ));
        Ok(Some(slot))
    }
}

/// Ends the waits for a slot's server when the slot goes.
struct Stopping(Arc<Slot>);

impl Drop for Stopping {
    fn drop(&mut self) {
        self.0.fail("It was stopped.");
    }
}

async fn keep(
    servers: Weak<Servers>,
    held: Stopping,
    start: impl Future<Output = Result<Server, String>>,
) {
    let slot = &held.0;
    let started =
        timeout(ANSWER_TIMEOUT, start).await.unwrap_or(Err("It did not start in time.".into()));
    slot.server.send_replace(Some(started.map(Arc::new)));
    let idle_at = || *slot.last_used.lock() + IDLE_TIMEOUT;
    while Instant::now() < idle_at() {
        sleep_until(idle_at()).await;
    }
    if let Some(servers) = servers.upgrade() {
        servers.slots.lock().retain(|(it, _)| !Arc::ptr_eq(it, slot));
    }
}

/// Starts the first of the programs that answers. It runs the project's build scripts and plugins, so
/// never outside a sandbox, and it cannot write the workspace.
async fn start(
    exec: Arc<Exec>,
    files: Files,
    programs: Vec<Program>,
    environment: Environment,
) -> Result<Server, String> {
    let prepared = exec.sandboxes.prepare(&files.workspace, Purpose::LanguageServer, environment);
    let Sandboxed { policy, environment, .. } = prepared.await.map_err(|why| why.message)?;
    policy.mechanism().map_err(|why| format!("It runs only in a sandbox. {why}"))?;
    let environment = environment.with([("CARGO_TARGET_DIR", policy.temp.join("language-server"))]);
    let mut failure = String::new();
    for Program { path, arguments } in programs {
        let (mut policy, root, environment) =
            (policy.clone(), files.root.clone(), environment.clone());
        let launch = blocking(move || {
            let launch =
                Launch { program: path, arguments, ..Launch::shell("", &root, &environment) };
            policy.read_launch(&launch);
            launch.at_low_priority().confined(&policy)
        });
        match Server::start(&launch.await.map_err(|why| why.message)?).await {
            Ok(server) => return Ok(server),
            Err(why) => failure = why,
        }
    }
    Err(failure)
}

impl Slot {
    async fn ready(&self) -> Result<Arc<Server>, String> {
        let started =
            self.server.subscribe().wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        let server = started.unwrap_or(Err(String::new()))?;
        if let Some(why) = server.ending() {
            return Err(why);
        }
        *self.last_used.lock() = Instant::now();
        server.until_ready().await;
        Ok(server)
    }

    /// It blocks.
    fn tell(&self, server: &Server, files: &Files) -> Result<()> {
        let before = std::mem::replace(&mut *self.told.lock(), files.snapshot.clone());
        if before != files.snapshot {
            let changed = files.open.snapshots.touched_between(&before, &files.snapshot)?;
            server
                .files_changed(&changed.iter().map(|it| it.under(&files.root)).collect::<Vec<_>>());
        }
        Ok(())
    }

    fn fail(&self, why: &str) -> String {
        self.server.send_replace(Some(Err(why.to_owned())));
        why.to_owned()
    }
}
