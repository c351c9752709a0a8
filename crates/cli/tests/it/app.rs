//! A host of its own for each test, with a repository and a scripted model.
#![allow(dead_code, reason = "some helpers serve only the tests of one platform")]

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use model::{ChatId, Receipt, Workspace};
use protocol::{
    CreateWorkspace, Event, Hello, InWorkspace, Item, Method, PROTOCOL_VERSION, SendMessage, Sent,
    Subscribe, Topic, TopicState, WorkspaceRef, call,
};
use serde_json::Value;
use server::{Client, Home, Notices};
use testkit::{ScriptedModel, TestRepository};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

/// Turns a hang into a failure; no test relies on how long anything takes.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) async fn patiently<T>(work: impl IntoFuture<Output = T>) -> T {
    tokio::time::timeout(TIMEOUT, work).await.expect("this hangs")
}

/// Everything but a host.
pub(crate) struct Setup {
    pub repository: TestRepository,
    pub model: ScriptedModel,
    /// The data directory, whose config.toml makes `model` the default.
    pub home: PathBuf,
    /// For the host and each command, on top of a bare environment.
    pub variables: Vec<(OsString, OsString)>,
}

pub(crate) struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// The last line. Every line must be JSON.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        let lines = self.stdout.lines().map(|line| serde_json::from_str(line).expect(line));
        lines.collect::<Vec<_>>().pop().expect(&self.stderr)
    }
}

impl Setup {
    pub(crate) async fn new(repository: TestRepository) -> Self {
        let home = repository.beside("data");
        let setup =
            Self { model: ScriptedModel::start().await, home, repository, variables: Vec::new() };
        std::fs::create_dir_all(setup.repository.beside("pipes")).unwrap();
        setup.write_config(&setup.model.config());
        setup
    }

    pub(crate) fn variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub(crate) fn write_config(&self, toml: &str) {
        self.repository.write(self.home.join("config.toml"), toml);
    }

    /// `signalbox`, in the project folder, with none of this machine's keys, buses or profiles.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let kept = ["SYSTEMROOT", "PATHEXT", "TEMP", "TMPDIR"];
        let mut command = Command::new(env!("CARGO_BIN_EXE_signalbox"));
        command.args(args).current_dir(self.repository.path()).env_clear();
        command.envs(kept.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("PATH", self.path([]));
        command.envs(self.repository.variables()).env("SIGNALBOX_HOME", &self.home);
        command.env("DBUS_SESSION_BUS_ADDRESS", self.bus_address());
        command.env("SHELL", "/bin/sh").envs(self.variables.iter().cloned());
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// A `PATH` with `first` before this machine's. It has the folder `pipes` too, so that commands in
    /// the sandbox can open the named pipes there.
    pub(crate) fn path<const N: usize>(&self, first: [PathBuf; N]) -> OsString {
        let (own, pipes) = (std::env::var_os("PATH").unwrap(), self.repository.beside("pipes"));
        std::env::join_paths(first.into_iter().chain(std::env::split_paths(&own)).chain([pipes]))
            .unwrap()
    }

    /// Nothing listens there unless the test starts a bus. With no address, the person's is used.
    pub(crate) fn bus_address(&self) -> String {
        format!("unix:path={}", self.repository.beside("bus").display())
    }

    pub(crate) async fn cli(&self, args: &[&str]) -> Output {
        finish(self.command(args)).await
    }

    /// The last line of a command's JSON. Its words are split at spaces.
    pub(crate) async fn sb(&self, line: &str) -> Value {
        self.cli(&[&["--json"], &line.split(' ').collect::<Vec<_>>()[..]].concat()).await.json()
    }

    /// What a method answers, or its error, as JSON.
    pub(crate) async fn rpc(&self, method: &str, params: Value) -> Value {
        self.cli(&["--json", "call", method, &params.to_string()]).await.json()
    }

    /// Starts `signalbox serve`, and returns it with its first line.
    pub(crate) async fn serve(&self) -> (Child, Value) {
        let mut command = self.command(&["serve", "--port", "0", "--json"]);
        let mut host = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(host.stdout.take().unwrap()).lines();
        let first = patiently(lines.next_line()).await.unwrap().unwrap();
        (host, serde_json::from_str(&first).unwrap())
    }

    /// A host that was started for a command holds its lock for as long as it has work.
    pub(crate) async fn host_has_left(&self) {
        let lock = std::fs::File::open(self.home.join("host.lock")).unwrap();
        patiently(tokio::task::spawn_blocking(move || lock.lock())).await.unwrap().unwrap();
    }

    /// A new session with the running host, as a window in the project folder would have.
    pub(crate) async fn dial(&self) -> (Client, Notices) {
        let hello = Hello {
            protocol_version: PROTOCOL_VERSION,
            directory: Some(self.repository.path().to_owned()),
            environment: None,
            unattended: None,
        };
        Client::dial(&Home::at(&self.home).unwrap(), &hello).await.unwrap().expect("a host")
    }

    pub(crate) async fn start(self) -> TestApp {
        let (host, _) = self.serve().await;
        TestApp { client: self.dial().await.0, host, setup: self }
    }
}

pub(crate) async fn finish(mut command: Command) -> Output {
    let output = patiently(command.output()).await.unwrap();
    Output {
        code: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

pub(crate) struct TestApp {
    pub client: Client,
    pub host: Child,
    pub setup: Setup,
}

impl std::ops::Deref for TestApp {
    type Target = Setup;

    fn deref(&self) -> &Setup {
        &self.setup
    }
}

pub(crate) fn at(workspace: &Workspace) -> WorkspaceRef {
    WorkspaceRef(workspace.id.to_string())
}

impl TestApp {
    pub(crate) async fn with_files<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        Setup::new(TestRepository::with_files(files)).await.start().await
    }

    /// A call that must succeed.
    pub(crate) async fn call<M: Method>(&self, params: M::Params) -> M::Result {
        self.try_call::<M>(params).await.unwrap_or_else(|error| panic!("{}: {error}", M::NAME))
    }

    pub(crate) async fn try_call<M: Method>(&self, params: M::Params) -> model::Result<M::Result> {
        patiently(self.client.call::<M>(params)).await
    }

    /// As `kill -9` does.
    pub(crate) async fn kill(&mut self) {
        self.host.kill().await.unwrap();
    }

    /// As Ctrl-C does.
    #[cfg(unix)]
    pub(crate) async fn quit(&mut self) {
        let mut signal = Command::new("sh");
        signal.args(["-c", "kill \"$0\"", &self.host.id().unwrap().to_string()]);
        assert_eq!(finish(signal).await.code, 0);
        assert!(patiently(self.host.wait()).await.unwrap().success());
    }

    /// The host's, in MiB.
    #[cfg(target_os = "linux")]
    pub(crate) fn heap(&self) -> u64 {
        let totals = format!("/proc/{}/smaps_rollup", self.host.id().unwrap());
        let totals = std::fs::read_to_string(totals).unwrap();
        let heap = totals.lines().find_map(|line| line.strip_prefix("Pss_Anon:")).unwrap();
        heap.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10
    }

    /// Kills the host, and starts another.
    pub(crate) async fn restart(&mut self) {
        self.kill().await;
        self.host = self.serve().await.0;
        self.client = self.dial().await.0;
    }

    pub(crate) async fn workspace(&self, name: &str) -> Workspace {
        let create = CreateWorkspace { name: name.to_owned(), ..Default::default() };
        self.call::<call::workspace_create>(create).await
    }

    /// A workspace's folder, to read and write.
    pub(crate) fn files(&self, workspace: &Workspace) -> TestRepository {
        self.repository.at(&workspace.path)
    }

    pub(crate) async fn chat(&self, workspace: &Workspace) -> ChatId {
        self.call::<call::chat_create>(InWorkspace { workspace: at(workspace) }).await.id
    }

    /// A new workspace with an empty chat.
    pub(crate) async fn task(&self) -> (Workspace, ChatId) {
        let workspace = self.workspace("task").await;
        let chat = self.chat(&workspace).await;
        (workspace, chat)
    }

    pub(crate) async fn send(&self, chat: &ChatId, text: &str) -> Sent {
        self.call::<call::chat_send>(message(chat, text)).await
    }

    /// Sends a message, and waits for the receipt.
    pub(crate) async fn turn(&self, chat: &ChatId, text: &str) -> Receipt {
        let mut watch = self.watch_chat(chat).await;
        self.send(chat, text).await;
        watch.receipt().await
    }

    /// Subscribes on a session of its own.
    pub(crate) async fn watch(&self, topic: Topic) -> Watch {
        let (client, notices) = self.dial().await;
        let state = client.call::<call::subscribe>(Subscribe { topic }).await.unwrap().state;
        Watch { state, notices, _client: client }
    }

    pub(crate) async fn watch_chat(&self, chat: &ChatId) -> Watch {
        self.watch(Topic::Chat { chat: chat.clone() }).await
    }

    pub(crate) async fn items(&self, chat: &ChatId) -> Vec<Item> {
        let TopicState::Chat { items, .. } = self.watch_chat(chat).await.state else {
            unreachable!()
        };
        items
    }
}

pub(crate) fn message(chat: &ChatId, text: &str) -> SendMessage {
    SendMessage {
        chat: chat.clone(),
        text: text.to_owned(),
        images: None,
        documents: None,
        delivery: None,
    }
}

pub(crate) struct Watch {
    pub state: TopicState,
    notices: Notices,
    _client: Client,
}

impl Watch {
    /// Reads events until `pick` takes one.
    pub(crate) async fn until<T>(&mut self, mut pick: impl FnMut(Event) -> Option<T>) -> T {
        loop {
            if let Some(picked) = pick(patiently(self.notices.next()).await.unwrap().event) {
                return picked;
            }
        }
    }

    pub(crate) async fn receipt(&mut self) -> Receipt {
        self.until(|event| match event {
            Event::Item { item: Item::Receipt { receipt, .. }, .. } => Some(*receipt),
            _ => None,
        })
        .await
    }
}

/// The role and text of each message in a Chat Completions request, less the system prompt.
pub(crate) fn conversation(request: &Value) -> Vec<(&str, &str)> {
    let messages = request["messages"].as_array().unwrap().iter().skip(1);
    messages
        .map(|it| (it["role"].as_str().unwrap(), it["content"].as_str().unwrap_or("")))
        .collect()
}

/// A named pipe at which a script waits, so that a test acts at an exact moment.
#[cfg(unix)]
pub(crate) struct Pause(PathBuf);

#[cfg(unix)]
impl Pause {
    pub(crate) fn new(repository: &TestRepository) -> Self {
        let pipe = repository.beside("pipes/pause");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        Self(pipe)
    }

    pub(crate) fn command(&self) -> String {
        format!("cat '{}'", self.0.display())
    }

    /// Resolves once the script is waiting. It goes on when the result is dropped.
    pub(crate) async fn reached(&self) -> tokio::fs::File {
        patiently(tokio::fs::File::options().write(true).open(&self.0)).await.unwrap()
    }
}
