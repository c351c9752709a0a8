//! Terminals, with a real shell on a real pseudo-terminal.
#![cfg(unix)]

use model::{ErrorCode, Frame, Modifiers, Pointer, RelPath, TerminalId, TerminalInput, Workspace};
use protocol::{
    AtTerminal, CloseTerminal, Event, FramePainted, InWorkspace, Nothing, OpenTerminal,
    PointInTerminal, ReadTerminal, Subscribe, TerminalClosing, TerminalInputs, TerminalTarget,
    Topic, WriteTerminal, call,
};
use serde_json::json;
use server::{Client, Notices};
use testkit::TestRepository;

use crate::app::{Setup, TestApp, at, patiently};

struct Tab<'a> {
    app: &'a TestApp,
    id: TerminalId,
}

/// A client that shows a terminal.
struct View {
    client: Client,
    notices: Notices,
}

async fn started() -> (TestApp, Workspace) {
    let app = TestApp::with_files([("src/a.rs", "one\ntwo\n")]).await;
    let workspace = app.workspace("task").await;
    (app, workspace)
}

fn sized(workspace: &Workspace, cols: u16) -> OpenTerminal {
    OpenTerminal { workspace: at(workspace), cols: Some(cols), rows: Some(10) }
}

impl<'a> Tab<'a> {
    async fn open(app: &'a TestApp, workspace: &Workspace) -> Self {
        let id = app.call::<call::terminal_open>(sized(workspace, 120)).await.terminal;
        let tab = Self { app, id };
        tab.run("PS1='> '; echo rea''dy", "ready\n>").await;
        tab
    }

    async fn write(&self, text: &str) -> model::Result<Nothing> {
        let params = WriteTerminal { terminal: self.id.clone(), text: text.to_owned() };
        self.app.try_call::<call::terminal_write>(params).await
    }

    async fn input(&self, input: TerminalInput) {
        let params = TerminalInputs { terminal: self.id.clone(), inputs: vec![input] };
        self.app.call::<call::terminal_input>(params).await;
    }

    async fn text(&self) -> String {
        let params = ReadTerminal { terminal: self.id.clone(), scrollback: None };
        self.app.call::<call::terminal_text>(params).await.lines.join("\n")
    }

    async fn view(&self) -> View {
        let (client, notices) = self.app.dial().await;
        let topic = Topic::Screen { terminal: self.id.clone() };
        client.call::<call::subscribe>(Subscribe { topic }).await.unwrap();
        View { client, notices }
    }

    /// Looks again after each frame.
    async fn shows(&self, wanted: &str) -> String {
        let mut view = self.view().await;
        loop {
            let text = self.text().await;
            if text.contains(wanted) {
                return text;
            }
            eprintln!("waiting for {wanted:?} in:\n{}", text.trim_end());
            view.paint().await;
        }
    }

    async fn run(&self, command: &str, wanted: &str) -> String {
        self.write(&format!("{command}\n")).await.unwrap();
        self.shows(wanted).await
    }

    async fn close(&self, force: bool) -> TerminalClosing {
        let params = CloseTerminal { terminal: self.id.clone(), force: Some(force) };
        self.app.call::<call::terminal_close>(params).await
    }

    /// Starts a tree of processes and a daemon, which hold a pipe open. Reading it ends with them.
    async fn lifeline(&self, name: &str) -> tokio::task::JoinHandle<std::io::Result<Vec<u8>>> {
        let pipe = self.app.repository.beside(name);
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let ended = tokio::spawn(tokio::fs::read(pipe.clone()));
        let tree = "(nohup sleep 300 >/dev/null 2>&1 &); sleep 300 & echo hol''ding; wait";
        self.run(&format!("sh -c \"{tree}\" 3>'{}'", pipe.display()), "holding").await;
        ended
    }
}

impl View {
    async fn next(&mut self) -> (FramePainted, Frame) {
        match patiently(self.notices.next()).await.unwrap().event {
            Event::Frame { terminal, number, frame } => (FramePainted { terminal, number }, frame),
            other => panic!("{other:?}"),
        }
    }

    async fn paint(&mut self) -> Frame {
        let (painted, frame) = self.next().await;
        self.client.call::<call::terminal_painted>(painted).await.unwrap();
        frame
    }
}

#[tokio::test]
async fn separate_commands_open_write_and_read_with_a_headless_host() {
    let setup = Setup::new(TestRepository::with_files([])).await;
    setup.cli(&["workspace", "new", "task"]).await;
    let ask = async |method, params: serde_json::Value| {
        setup.cli(&["--json", "call", method, &params.to_string()]).await.json()
    };
    let open = ask("terminal.open", json!({ "workspace": "task", "cols": 60, "rows": 7 })).await;
    let text = "echo; echo $(basename \"$PWD\") $SIGNALBOX_PORT $(stty size) $TERM\n";
    ask("terminal.write", json!({ "terminal": open["terminal"], "text": text })).await;
    let read =
        async || ask("terminal.text", open.clone()).await["lines"].as_array().unwrap().clone();
    let line = json!("task 25000 7 60 xterm-256color");
    patiently(async { while !read().await.contains(&line) {} }).await;

    setup.host_has_left().await;
    assert!(read().await.contains(&line));
    setup.host_has_left().await;
}

#[tokio::test]
async fn a_query_is_answered_with_no_view_and_never_again() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    let pause = crate::app::Pause::new(&app.repository);
    let ask = "stty raw -echo; printf '\\033[c'; dd bs=1 count=5 of=answer 2>/dev/null; stty sane";
    tab.write(&format!("{ask}; {}; echo as''ked\n", pause.command())).await.unwrap();
    drop(pause.reached().await);
    assert_eq!(std::fs::read(workspace.path.join("answer")).unwrap(), b"\x1b[?6c");
    tab.shows("asked\n>").await;

    tab.view().await.paint().await;
    tab.run("echo cle''an", "asked\n> echo cle''an\nclean\n>").await;
}

#[tokio::test]
async fn a_new_view_finds_the_alternate_screen_and_its_modes() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    tab.run("printf '\\033[?1049;1;1000h'; seq 50000; cat -v; printf '\\033[?1049l'", "50000\n")
        .await;

    let frame = tab.view().await.paint().await;
    assert_eq!((frame.changed.len(), frame.history, frame.mouse), (10, 0, true));
    assert_eq!(frame.changed[8].runs[0].text, "50000");
    tab.input(TerminalInput::Key { key: "ArrowUp".into(), held: Modifiers::default() }).await;
    tab.run("", "^[OA\n^[OA").await;
    tab.write("\x04").await.unwrap();
    tab.shows("ready\n").await;
}

#[tokio::test]
async fn a_flood_is_parsed_whole_and_waits_for_no_client() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    let mut slow = tab.view().await;
    let (painted, _) = slow.next().await;

    tab.run("seq 30000", "30000\n>").await;
    let all = ReadTerminal { terminal: tab.id.clone(), scrollback: Some(true) };
    let kept: Vec<_> = (19_992..=30_000).map(|it| it.to_string()).chain([">".into()]).collect();
    assert_eq!(app.call::<call::terminal_text>(all).await.lines, kept);

    slow.client.call::<call::terminal_painted>(painted).await.unwrap();
    assert_eq!(slow.paint().await.changed[8].runs[0].text, "30000");
}

#[tokio::test]
async fn an_update_that_never_ends_shows_all_the_same() {
    let (app, workspace) = started().await;
    Tab::open(&app, &workspace).await.run("printf '\\033[?2026hla''te'; cat", "late").await;
}

#[tokio::test]
async fn after_a_crash_no_process_is_left_and_old_output_stands_above_a_new_shell() {
    let (mut app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    tab.run("OLD=yes; echo kept 世''界", "kept 世界").await;
    // This saves at once, where otherwise the test would have to wait.
    app.call::<call::terminal_restart>(AtTerminal { terminal: tab.id.clone() }).await;
    tab.run("PS1='> '; OLD=yes; echo ag''ain", "again").await;
    let (ended, id) = (tab.lifeline("pipe").await, tab.id);

    app.restart().await;
    patiently(ended).await.unwrap().unwrap();
    let tabs = app.call::<call::terminal_list>(InWorkspace { workspace: at(&workspace) }).await;
    assert_eq!(tabs.iter().map(|it| (&it.id, it.started_at)).collect::<Vec<_>>(), [(&id, None)]);
    Tab { app: &app, id: id.clone() }.run("echo \"[$OLD]\"", "[]").await;
    let all = ReadTerminal { terminal: id, scrollback: Some(true) };
    assert!(app.call::<call::terminal_text>(all).await.lines.contains(&"kept 世界".to_owned()));
}

#[tokio::test]
async fn closing_asks_first_only_while_something_runs() {
    let (app, workspace) = started().await;
    let idle = Tab::open(&app, &workspace).await;
    assert_eq!(idle.close(false).await, TerminalClosing::Closed);
    assert_eq!(idle.write("x").await.unwrap_err().code, ErrorCode::NotFound);

    let busy = Tab::open(&app, &workspace).await;
    let ended = busy.lifeline("pipe").await;
    let TerminalClosing::Busy { programs } = busy.close(false).await else { panic!("it closed") };
    assert!(programs.contains(&"sleep".to_owned()), "{programs:?}");
    busy.write("touch half-typed").await.unwrap();

    assert_eq!(busy.close(true).await, TerminalClosing::Closed);
    patiently(ended).await.unwrap().unwrap();
    assert!(!workspace.path.join("half-typed").exists());
}

#[tokio::test]
async fn archiving_ends_a_workspaces_terminals_and_no_others() {
    let (app, workspace) = started().await;
    let ended = Tab::open(&app, &workspace).await.lifeline("pipe").await;
    let other = Tab::open(&app, &app.workspace("other").await).await;
    let spared = other.lifeline("other-pipe").await;

    assert_eq!(app.cli(&["workspace", "archive", "task"]).await.code, 0);

    patiently(ended).await.unwrap().unwrap();
    assert!(!spared.is_finished());
    assert_ne!(other.close(false).await, TerminalClosing::Closed);
    other.close(true).await;
}

#[tokio::test]
async fn titles_bells_and_the_exit_are_announced() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    let mut watch = app.watch(Topic::Terminals { workspace: workspace.id.clone() }).await;
    tab.write("printf '\\033]2;build\\007\\007last words'; exit 3\n").await.unwrap();

    let exited = watch.until(|event| match event {
        Event::Terminals { mut tabs, .. } => tabs.pop().filter(|it| it.exit_code.is_some()),
        _ => None,
    });
    let exited = exited.await;
    assert_eq!(
        (exited.title.as_deref(), exited.bells, exited.exit_code),
        (Some("build"), 1, Some(3))
    );
    assert!(tab.text().await.contains("\nlast words"));
    assert!(tab.write("x").await.unwrap_err().message.contains("has exited"));
}

#[tokio::test]
async fn a_huge_paste_arrives_whole_or_gives_way_to_ctrl_c() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    let text = "# a line of twenty.\n".repeat(500_000);
    tab.run("stty -echo; echo rea''ding; wc -c", "reading").await;
    tab.input(TerminalInput::Paste { text: text.clone() }).await;
    tab.write("\x04").await.unwrap();
    tab.shows("10000000\n").await;

    tab.run("sh -c \"echo de''af; exec sleep 300\"", "deaf").await;
    tab.write(&text).await.unwrap();
    assert_eq!(tab.write(&text).await.unwrap_err().code, ErrorCode::Busy);
    assert_eq!(tab.write(&text.repeat(2)).await.unwrap_err().code, ErrorCode::TooLarge);
    tab.write("\x03").await.unwrap();
    tab.shows("deaf\n\n>").await;
    tab.run("echo ali''ve", "deaf\n\n> alive").await;
}

#[tokio::test]
async fn a_missing_shell_or_folder_and_a_wrong_size_are_named() {
    let setup = Setup::new(TestRepository::with_files([])).await;
    let app = setup.variable("SHELL", "/no/such/shell").start().await;
    let workspace = app.workspace("task").await;
    // A terminal is where this gets fixed.
    app.write_config("not toml");
    let id = app.call::<call::terminal_open>(sized(&workspace, 120)).await.terminal;
    let tab = Tab { app: &app, id };
    tab.shows("/no/such/shell, cannot be run").await;
    let refusal = app.try_call::<call::terminal_open>(sized(&workspace, 0)).await.unwrap_err();
    assert!(refusal.message.contains("0 columns"), "{refusal}");

    std::fs::remove_dir_all(&workspace.path).unwrap();
    tab.run("echo ali''ve", "alive").await;
    let refusal = app.try_call::<call::terminal_open>(sized(&workspace, 80)).await.unwrap_err();
    assert!(refusal.message.contains("is gone"), "{refusal}");
    let tabs = app.call::<call::terminal_list>(InWorkspace { workspace: at(&workspace) }).await;
    assert_eq!(tabs.len(), 1);
}

#[tokio::test]
async fn a_path_is_a_link_only_to_a_file_of_the_workspace() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    let printed = "src/a.rs:2\\na.rs:1\\nsrc/b.rs:1\\n/bin/sh:1\\n";
    tab.run(&format!("cd src; printf '\\033c{printed}'"), "/bin/sh:1\n").await;

    let link = async |y| {
        let at = Pointer { x: 1.0, y, held: Modifiers::default() };
        let found =
            app.call::<call::terminal_link>(PointInTerminal { terminal: tab.id.clone(), at });
        found.await.map(|link| link.target)
    };
    let file =
        |line| Some(TerminalTarget::File { path: RelPath::parse("src/a.rs").unwrap(), line });
    assert_eq!(link(0.0).await, file(Some(2)));
    assert_eq!(link(1.0).await, file(Some(1)).filter(|_| cfg!(target_os = "linux")));
    assert_eq!((link(2.0).await, link(3.0).await), (None, None));
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[tokio::test]
async fn closing_gives_the_scrollback_back_while_a_client_still_shows_it() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    let empty = app.heap();
    tab.run("seq 11000", "11000\n>").await;
    let (_view, scrollback) = (tab.view().await, app.heap() - empty);

    tab.close(true).await;

    assert!(scrollback > 20, "a full scrollback took {scrollback} MiB");
    let kept = app.heap().saturating_sub(empty);
    assert!(kept < scrollback / 2, "{kept} of {scrollback} MiB are kept");
}

#[tokio::test]
async fn archiving_can_ask_first_while_something_runs() {
    let (app, workspace) = started().await;
    let tab = Tab::open(&app, &workspace).await;
    let ended = tab.lifeline("pipe").await;

    let params = json!({ "workspace": "task", "spareTerminals": true }).to_string();
    let answer = app.cli(&["call", "workspace.archive", &params, "--json"]).await.json();

    assert_eq!(answer["kind"], "busy");
    assert!(answer["programs"].as_array().unwrap().contains(&json!("sleep")), "{answer}");
    assert!(workspace.path.exists() && !ended.is_finished());
    tab.close(true).await;
}
