//! Chats, jobs and terminals at once, under provider faults, dropped clients and kill -9.

use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures::future::join_all;
use model::{ChatId, Outcome, Workspace};
use protocol::{
    CloseTerminal, Event, InChat, InProject, InWorkspace, Item, OpenTerminal, TopicState,
    WriteTerminal, call,
};
use serde_json::json;
use testkit::{Step, fails, says};
use tokio::sync::watch;

use crate::app::{TestApp, at, patiently};
use crate::jobs::{impatient, runs};

/// The steps of a turn that the person sees, at the least.
const ITEMS_A_TURN: u32 = 7;

#[derive(Debug, Default)]
struct Counts {
    kills: u32,
    messages: u32,
    files: u32,
    succeeded: u32,
    faults: u32,
    dropped_clients: u32,
    terminals: u32,
    items: u32,
}

/// One workspace, and what the host has acknowledged in it since the last audit.
struct Desk {
    workspace: Workspace,
    dice: Rng,
    turns: u32,
    message: Option<(ChatId, String)>,
    file: Option<String>,
}

struct Soak {
    app: TestApp,
    desks: Vec<Desk>,
    dice: Rng,
    counts: watch::Sender<Counts>,
    /// Milliseconds before each word of a reply.
    pace: u64,
}

impl Desk {
    fn script(&mut self, prompt: &str, pace: u64, counts: &watch::Sender<Counts>) -> Vec<Step> {
        let write = json!({ "path": "note.txt", "content": prompt });
        let mut steps = vec![
            says(&"Working on **it**. ".repeat(30)).paced(pace).and_calls("write", write),
            runs("seq 20000; sleep 600"),
            says("Done."),
        ];
        for _ in 0..self.dice.u32(0..3) {
            let fault = match self.dice.u32(0..3) {
                0 => fails(429, "Slow down.").header("retry-after", "0"),
                1 => fails(503, "Overloaded.").header("retry-after", "0"),
                _ => says("Half a").cut(),
            };
            steps.insert(self.dice.usize(..steps.len()), fault);
            counts.send_modify(|it| it.faults += 1);
        }
        steps
    }

    async fn work(&mut self, app: &TestApp, pace: u64, counts: &watch::Sender<Counts>) {
        let workspace = at(&self.workspace);
        let open = OpenTerminal { workspace, cols: None, rows: None };
        let terminal = app.call::<call::terminal_open>(open).await.terminal;
        let text = "sleep 600 & seq 20000; sleep 600\n".to_owned();
        app.call::<call::terminal_write>(WriteTerminal { terminal, text }).await;
        counts.send_modify(|it| it.terminals += 1);

        self.turns += 1;
        let prompt = format!("Turn {} in {}.", self.turns, self.workspace.name);
        app.model.script_for(&prompt, self.script(&prompt, pace, counts));
        let chat = app.chat(&self.workspace).await;
        app.send(&chat, &prompt).await;
        self.message = Some((chat.clone(), prompt.clone()));
        counts.send_modify(|it| it.messages += 1);

        let mut client = app.watch_chat(&chat).await;
        let mut seen = 0;
        loop {
            let TopicState::Chat { items, .. } = &mut client.state else { unreachable!() };
            for item in &items[seen..] {
                counts.send_modify(|it| it.items += 1);
                match item {
                    Item::Result { edits, .. } if !edits.is_empty() => {
                        self.file = Some(prompt.clone());
                        counts.send_modify(|it| it.files += 1);
                    }
                    Item::Receipt { receipt, .. } => {
                        assert_eq!(receipt.outcome, Outcome::Succeeded, "{:?}", receipt.error);
                        return counts.send_modify(|it| it.succeeded += 1);
                    }
                    _ => {}
                }
            }
            seen = items.len();
            client.until(|event| matches!(event, Event::Item { .. }).then_some(())).await;
            // The client goes without a word, and the next catches up.
            client = app.watch_chat(&chat).await;
            counts.send_modify(|it| it.dropped_clients += 1);
        }
    }

    /// Checks what was acknowledged, then clears it away as a person would.
    async fn audit(&mut self, app: &TestApp) {
        if let Some((chat, prompt)) = self.message.take() {
            let items = app.items(&chat).await;
            assert!(matches!(&items[0], Item::User { text, .. } if *text == prompt), "{items:?}");
            assert!(matches!(items.last(), Some(Item::Receipt { .. })), "{items:?}");
        }
        if let Some(content) = self.file.take() {
            assert_eq!(app.files(&self.workspace).read("note.txt"), content);
        }
        let here = || InWorkspace { workspace: at(&self.workspace) };
        for chat in app.call::<call::chat_list>(here()).await {
            app.call::<call::chat_delete>(InChat { chat: chat.id }).await;
        }
        for tab in app.call::<call::terminal_list>(here()).await {
            let close = CloseTerminal { terminal: tab.id, force: Some(true) };
            app.call::<call::terminal_close>(close).await;
        }
    }
}

/// MiB, descriptors and KiB.
#[derive(Clone, Copy, Debug)]
struct Level {
    memory: u64,
    descriptors: u64,
    disk: u64,
}

impl Soak {
    async fn start(workspaces: u64, pace: u64) -> Self {
        let (app, mut desks) = (impatient().await, Vec::new());
        for seed in 0..workspaces {
            let workspace = app.workspace(&format!("task{seed}")).await;
            let dice = Rng::with_seed(seed);
            desks.push(Desk { workspace, dice, turns: 0, message: None, file: None });
        }
        Self { app, desks, dice: Rng::with_seed(1), counts: watch::Sender::default(), pace }
    }

    /// A turn and a terminal in each workspace. A kill comes after some of their steps.
    async fn round(&mut self, kills: bool) {
        let Self { app, desks, counts, pace, dice } = self;
        let fatal = counts.borrow().items + dice.u32(1..ITEMS_A_TURN * desks.len() as u32);
        let mut progress = counts.subscribe();
        tokio::select! {
            _ = join_all(desks.iter_mut().map(|desk| desk.work(app, *pace, counts))) => {}
            _ = progress.wait_for(|it| it.items >= fatal), if kills => {}
        }
        if kills {
            app.kill().await;
            counts.send_modify(|it| it.kills += 1);
            none_left_in(&app.home).await;
            app.restart().await;
        }
        join_all(desks.iter_mut().map(|desk| desk.audit(app))).await;
        none_left_in(&app.home).await;
        assert_eq!(app.model.rejections(), [""; 0]);
        app.model.forget();
    }

    async fn level(&self) -> Level {
        self.app.call::<call::storage_prune>(InProject { project: None }).await;
        let host = format!("/proc/{}", self.app.host.id().unwrap());
        Level {
            memory: self.app.heap(),
            descriptors: std::fs::read_dir(format!("{host}/fd")).unwrap().count() as u64,
            disk: git::size_of(&self.app.home) >> 10,
        }
    }
}

/// Waits until no process works in a workspace. Nothing announces the end of another's child.
async fn none_left_in(home: &Path) {
    let is_inside = |process: std::fs::DirEntry| {
        process
            .path()
            .join("cwd")
            .read_link()
            .is_ok_and(|cwd| cwd.starts_with(home.join("worktrees")))
    };
    let mut looks = tokio::time::interval(Duration::from_millis(20));
    patiently(async {
        while std::fs::read_dir("/proc").unwrap().flatten().any(is_inside) {
            looks.tick().await;
        }
    })
    .await;
}

#[tokio::test]
async fn nothing_acknowledged_is_lost_and_no_process_is_left() {
    let mut soak = Soak::start(3, 0).await;
    for kills in [true, true, true, false] {
        soak.round(kills).await;
    }
    let counts = soak.counts.borrow();
    assert!(counts.files >= 3 && counts.faults > 0 && counts.dropped_clients > 0, "{counts:?}");
}

#[tokio::test]
#[ignore = "takes 15 minutes: cargo xtask soak"]
async fn twenty_workspaces_level_off() {
    let (mut soak, began) = (Soak::start(20, 50).await, Instant::now());
    let minutes = || began.elapsed().as_secs() / 60;
    while minutes() < 8 {
        soak.round(true).await;
    }
    // A kill would hide a leak, so one host does the rest.
    let mut levels = Vec::new();
    while minutes() < 15 {
        soak.round(false).await;
        levels.push(soak.level().await);
        println!("minute {}: {:?}", minutes(), levels.last().unwrap());
    }
    println!("{:#?}", *soak.counts.borrow());

    let (earlier, later) = levels.split_at(levels.len() / 2);
    let measures: [fn(&Level) -> u64; 3] = [|it| it.memory, |it| it.descriptors, |it| it.disk];
    for measure in measures {
        let peak = |levels: &[Level]| levels.iter().map(measure).max().unwrap();
        assert!(
            peak(later) <= peak(earlier) * 11 / 10,
            "{} grew to {}",
            peak(earlier),
            peak(later)
        );
    }
}
