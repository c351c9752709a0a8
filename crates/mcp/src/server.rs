//! A server's life: it starts when needed, and starts again after a crash or a rest.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use process::Peer;
use rmcp::model::{CallToolResult, JsonObject};
use tokio::sync::{Notify, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::connection::{Alarm, Connection, Dialler, Listed, Listing};
use crate::fault::Fault;
use crate::log::Log;
use crate::sign_in::SignIn;
use crate::{News, Setting, Variables};

/// A short timeout is meant for calls; a first start may have packages to download.
const LEAST_TO_START: Duration = Duration::from_secs(10);
const NEEDS_SIGN_IN: &str = "It needs a sign-in.";
const REST_AFTER: Duration = Duration::from_secs(30 * 60);
const BETWEEN_NEWS: Duration = Duration::from_millis(250);
/// An exit and the end of the output come in either order.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// On a busy machine a program can take this long from closing its output to its exit.
const EXITING: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Idle,
    Starting,
    Running,
    NeedsSignIn,
    Failed(String),
}

pub struct Status {
    pub phase: Phase,
    /// As last listed, also while it is down.
    pub tools: Vec<Arc<Listed>>,
    /// The page at which a sign-in waits for the person.
    pub sign_in_page: Option<String>,
    pub signed_in: bool,
}

#[derive(Default)]
struct State {
    phase: Phase,
    connection: Option<Arc<Connection>>,
    listing: Arc<Listing>,
    run: Option<(CancellationToken, JoinHandle<()>)>,
    began: Option<Instant>,
    challenge: Option<String>,
    /// It was turned off, so a turn that still holds it cannot start it.
    retired: bool,
}

pub struct Server {
    setting: Setting,
    pub(crate) log: Arc<Log>,
    state: watch::Sender<State>,
    signing_in: Mutex<Option<(String, AbortOnDropHandle<()>)>>,
    used: Notify,
}

impl Server {
    pub fn new(setting: Setting) -> Arc<Self> {
        let (log, state, signing_in, used) = Default::default();
        Arc::new(Self { setting, log, state, signing_in, used })
    }

    pub fn name(&self) -> &str {
        &self.setting.name
    }

    /// For its next start.
    pub fn use_variables(&self, variables: Variables) {
        *self.setting.variables.lock() = variables;
    }

    pub fn log(&self) -> String {
        self.log.text()
    }

    pub fn phase(&self) -> Phase {
        self.state.borrow().phase.clone()
    }

    pub(crate) fn listing(&self) -> Arc<Listing> {
        self.state.borrow().listing.clone()
    }

    pub async fn status(&self) -> Status {
        let signed_in = match self.setting.address(&self.log) {
            Ok(url) => self.setting.vault.grant(url.as_str()).await.is_some(),
            Err(_) => false,
        };
        let signing_in = self.signing_in.lock().as_ref().map(|(page, _)| page.clone());
        let tools = self.listing().tools.clone();
        Status { phase: self.phase(), tools, sign_in_page: signing_in, signed_in }
    }

    /// Returns at once. It does nothing to a server that is up, or on its way.
    pub fn start(self: &Arc<Self>) {
        self.state.send_modify(|state| {
            if !state.retired && !matches!(state.phase, Phase::Starting | Phase::Running) {
                let stop = CancellationToken::new();
                (state.phase, state.began) = (Phase::Starting, Some(Instant::now()));
                state.run = Some((stop.clone(), tokio::spawn(self.clone().run(stop))));
            }
        });
    }

    /// Returns once its processes have ended.
    pub async fn stop(&self) {
        let mut run = None;
        self.state.send_modify(|state| {
            run = state.run.take().inspect(|(stop, _)| stop.cancel());
            (state.phase, state.connection) = (Phase::Idle, None);
        });
        if let Some((_, task)) = run {
            task.await.ok();
        }
        (self.setting.tell)(News::Changed);
    }

    /// Stops it for good.
    pub async fn retire(&self) {
        self.state.send_modify(|state| state.retired = true);
        self.signing_in.lock().take();
        self.stop().await;
    }

    /// Waits while it is starting, until it has been at that for `patience`.
    pub(crate) async fn started(&self, patience: Duration) {
        let began = self.state.borrow().began.unwrap_or_else(Instant::now);
        timeout_at(began + patience, self.until(|it| it.phase != Phase::Starting)).await.ok();
    }

    async fn until(&self, reached: impl FnMut(&State) -> bool) {
        // `self` holds the sender, so this cannot fail.
        let _ = self.state.subscribe().wait_for(reached).await;
    }

    async fn gone(&self, connection: &Arc<Connection>) {
        self.until(|it| it.connection.as_ref().is_none_or(|now| !Arc::ptr_eq(now, connection)))
            .await;
    }

    /// Starts it if need be.
    pub(crate) async fn connection(self: &Arc<Self>) -> Result<Arc<Connection>, String> {
        self.used.notify_one();
        let current = self.state.borrow().connection.clone();
        if let Some(connection) = current {
            if connection.is_sound().await {
                return Ok(connection);
            }
            self.gone(&connection).await;
        }
        self.start();
        self.until(|state| state.phase != Phase::Starting).await;
        let connection = self.state.borrow().connection.clone();
        connection.ok_or_else(|| self.trouble())
    }

    /// A call is never made twice: it may have had its effect before the server failed.
    pub(crate) async fn call(
        self: &Arc<Self>,
        tool: &str,
        arguments: JsonObject,
    ) -> Result<CallToolResult, String> {
        let connection = self.connection().await?;
        match connection.call(tool, arguments).await {
            Ok(result) => Ok(result),
            Err(Fault::Said(why)) => {
                self.log.note(&format!("A call to {tool} failed. {why}"));
                // One that is stuck is ended now, so that it costs no other call.
                connection.is_sound().await;
                Err(format!("The MCP server {} failed. {}", self.name(), self.log.cleaned(&why)))
            }
            Err(fault) => {
                connection.give_up(fault);
                self.gone(&connection).await;
                Err(self.trouble())
            }
        }
    }

    /// For the model, of a server that is not running.
    pub(crate) fn trouble(&self) -> String {
        let state = self.state.borrow();
        let trouble = match &state.phase {
            _ if state.retired => "was turned off.".to_owned(),
            Phase::NeedsSignIn => {
                "needs a sign-in. Ask the person to sign in under Settings > MCP servers."
                    .to_owned()
            }
            Phase::Failed(why) => format!("failed, and the next call starts it again. {why}"),
            Phase::Starting => "is still starting.".to_owned(),
            Phase::Idle | Phase::Running => "was stopped. Call it again.".to_owned(),
        };
        format!("The MCP server {} {trouble}", self.name())
    }

    /// A run that was stopped changes nothing more.
    fn update(&self, stop: &CancellationToken, change: impl FnOnce(&mut State)) {
        self.state.send_modify(|state| {
            if !stop.is_cancelled() {
                change(state);
            }
        });
        (self.setting.tell)(News::Changed);
    }

    async fn run(self: Arc<Self>, stop: CancellationToken) {
        self.log.note("Starting.");
        let (alarm, mut process, mut connection) = (Alarm::default(), None, None);
        let mut raised = alarm.subscribe();
        let fault = tokio::select! {
            () = stop.cancelled() => None,
            ended = self.live(&stop, &alarm, &mut process, &mut connection) => ended.err(),
            fault = raised.wait_for(Option::is_some) => fault.ok().and_then(|fault| fault.clone()),
            never = self.tell_of_log() => match never {},
        };
        let mut code = None;
        if let Some(process) = process.as_mut().filter(|_| matches!(fault, Some(Fault::Gone))) {
            code = timeout(EXITING, process.exit_code()).await.ok();
        }
        connection.as_deref().inspect(|connection| connection.close());
        if let Some(process) = process {
            process.end().await;
        }
        let challenge = if let Some(Fault::SignIn(it)) = &fault { it.clone() } else { None };
        let phase = self.conclude(fault, code);
        if self.phase() == Phase::Starting && !stop.is_cancelled() {
            let why = match &phase {
                Phase::Failed(why) => why.lines().next().unwrap_or_default(),
                _ => NEEDS_SIGN_IN,
            };
            (self.setting.tell)(News::CouldNotStart(why.to_owned()));
        }
        self.update(&stop, |state| {
            (state.phase, state.connection) = (phase, None);
            state.challenge = challenge.or(state.challenge.take());
        });
    }

    fn conclude(&self, fault: Option<Fault>, code: Option<i32>) -> Phase {
        let mut headers = self.setting.spec.headers.keys();
        let why = match (fault, code) {
            (None, _) => {
                self.log.note("Stopped.");
                return Phase::Idle;
            }
            (Some(Fault::SignIn(_)), _) => {
                if !headers.any(|name| name.eq_ignore_ascii_case("authorization")) {
                    self.log.note(NEEDS_SIGN_IN);
                    return Phase::NeedsSignIn;
                }
                "It refused its `Authorization` header. Check the token.".to_owned()
            }
            (Some(Fault::Gone), Some(code)) => format!("It exited with code {code}."),
            // The library does not tell the two apart.
            (Some(Fault::Gone), None) if self.setting.spec.url.is_some() => {
                "Its answer broke off, or was over 16 MiB.".to_owned()
            }
            (Some(Fault::Gone), None) => "It closed the connection.".to_owned(),
            (Some(Fault::Said(why)), _) => self.log.cleaned(&why),
        };
        let last_words = self.log.last_words();
        self.log.note(&why);
        Phase::Failed(format!("{why}\n{last_words}").trim_end().to_owned())
    }

    /// Returns when it has long been unused.
    async fn live(
        &self,
        stop: &CancellationToken,
        alarm: &Alarm,
        process: &mut Option<Peer>,
        kept: &mut Option<Arc<Connection>>,
    ) -> Result<(), Fault> {
        let spec = self.setting.resolve(&self.log).await?;
        let dialler = Dialler { setting: &self.setting, spec: &spec, log: &self.log, alarm };
        let patience = spec.timeout().max(LEAST_TO_START);
        let opening = async {
            let connection = kept.insert(Arc::new(dialler.dial(process).await?)).clone();
            Ok::<_, Fault>((connection.list().await?, connection))
        };
        let (listing, connection) = timeout(patience, opening).await.map_err(|_| {
            format!("It did not answer within {} s of starting.", patience.as_secs())
        })??;
        self.log.note("Running.");
        self.update(stop, |state| {
            (state.phase, state.listing) = (Phase::Running, Arc::new(listing));
            state.connection = Some(connection.clone());
        });
        loop {
            tokio::select! {
                () = exit_of(process) => {
                    sleep(LAST_WORDS).await;
                    return Err(Fault::Gone);
                }
                () = connection.tools_changed() => {
                    if let Ok(Ok(listing)) = timeout(patience, connection.list()).await {
                        self.update(stop, |state| state.listing = Arc::new(listing));
                    }
                    sleep(BETWEEN_NEWS).await;
                }
                // This task holds two and the state one; any other is a call's.
                used = timeout(REST_AFTER, self.used.notified()) => {
                    if used.is_err() && Arc::strong_count(&connection) <= 3 {
                        return Ok(());
                    }
                }
            }
        }
    }

    async fn tell_of_log(&self) -> Infallible {
        loop {
            self.log.grown.notified().await;
            (self.setting.tell)(News::Changed);
            sleep(BETWEEN_NEWS).await;
        }
    }

    /// Returns the page for the person's browser. The server starts again once they are through.
    pub async fn sign_in(self: &Arc<Self>) -> Result<String> {
        self.signing_in.lock().take();
        let refused = |why: String| Error::new(ErrorCode::Auth, self.log.cleaned(&why));
        let url = self.setting.address(&self.log).map_err(refused)?;
        let spec = self.setting.resolve(&self.log).await.map_err(refused)?;
        let vault = &self.setting.vault;
        vault.check().await?;
        let challenge = self.state.borrow().challenge.clone();
        let sign_in = SignIn::begin(vault, &spec, &url, challenge.as_deref()).await;
        let sign_in = sign_in.map_err(refused)?;
        let (page, server) = (sign_in.page().to_owned(), self.clone());
        let mut signing_in = self.signing_in.lock();
        let finishing = tokio::spawn(async move {
            let outcome = sign_in.finish().await;
            server.stop().await;
            match outcome {
                Ok(()) => server.start(),
                Err(why) => {
                    server.log.note(&why);
                    let failed = Phase::Failed(server.log.cleaned(&why));
                    server.state.send_modify(|state| state.phase = failed);
                }
            }
            let _own_handle = server.signing_in.lock().take();
            (server.setting.tell)(News::Changed);
        });
        *signing_in = Some((page.clone(), AbortOnDropHandle::new(finishing)));
        drop(signing_in);
        (self.setting.tell)(News::Changed);
        Ok(page)
    }

    /// False if none was under way.
    pub fn give_up_sign_in(&self) -> bool {
        let was_under_way = self.signing_in.lock().take().is_some();
        (self.setting.tell)(News::Changed);
        was_under_way
    }

    pub async fn sign_out(&self) -> Result<()> {
        if let Ok(url) = self.setting.address(&self.log)
            && self.setting.vault.grant(url.as_str()).await.is_some()
        {
            self.setting.vault.keep(url.as_str(), None).await?;
        }
        (self.setting.tell)(News::Changed);
        Ok(())
    }
}

async fn exit_of(process: &mut Option<Peer>) {
    match process {
        Some(process) => {
            process.exit_code().await;
        }
        None => std::future::pending().await,
    }
}
