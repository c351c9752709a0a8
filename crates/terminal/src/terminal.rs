//! Joins a shell to a screen.

use std::io::{ErrorKind, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use model::{Error, Result, TerminalInput};
use parking_lot::Mutex;
use portable_pty::MasterPty;
use process::Environment;
use tokio::sync::{Notify, oneshot, watch};
use tokio::task::spawn_blocking;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::shell::typeahead::Typeahead;
use crate::shell::{self, Shell, Tree};
use crate::{Screen, Size};

const INTERRUPT: &[u8] = b"\x03";
/// How long to wait for the shell's last output, should something that escaped it hold the terminal
/// open.
const LAST_OUTPUT: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub title: Option<String>,
    pub bells: u32,
    /// The exit code, set once the shell and all that it started have ended, and their output is on
    /// the screen.
    pub exit: Option<u32>,
}

/// A running shell and its screen. Dropping it ends its processes.
pub struct Terminal {
    shared: Arc<Shared>,
    shell_name: String,
    shell_id: u32,
    ending: CancellationToken,
    _ends: DropGuard,
}

struct Shared {
    screen: Mutex<Screen>,
    typeahead: Typeahead,
    master: Mutex<Option<Box<dyn MasterPty + Send>>>,
    tree: tokio::sync::Mutex<Option<Tree>>,
    /// How many bytes have been printed.
    changes: watch::Sender<u64>,
    status: watch::Sender<Status>,
    update_begun: Notify,
}

impl Terminal {
    /// Starts a shell. `earlier` is a transcript, which shows above the new shell.
    pub async fn start(
        folder: PathBuf,
        environment: Environment,
        size: Size,
        earlier: String,
    ) -> Result<Self> {
        let failed = |cause| Error::io("start a terminal", cause);
        let (mut tree, environment) = Tree::prepare(environment).await.map_err(failed)?;
        let start = move || {
            let shell = Shell::start(&folder, environment, size)?;
            Ok::<_, Error>((first_screen(size, &earlier, shell.notice.as_deref()), shell))
        };
        let (screen, shell) = spawn_blocking(start).await.map_err(Error::internal)??;
        let Shell { name: shell_name, master, output, input, mut child, .. } = shell;
        let shell_id = child.process_id().ok_or_else(|| Error::internal("a shell has no id"))?;
        tree.adopt(shell_id).await.map_err(failed)?;

        let shared = Arc::new(Shared {
            screen: Mutex::new(screen),
            typeahead: Typeahead::default(),
            master: Mutex::new(Some(master)),
            tree: Some(tree).into(),
            changes: Default::default(),
            status: Default::default(),
            update_begun: Notify::new(),
        });
        let (reading, writing) = (shared.clone(), shared.clone());
        let exited = thread("shell", move || child.wait().map_or(1, |status| status.exit_code()))?;
        let read = thread("reader", move || reading.read(output))?;
        thread("writer", move || writing.typeahead.write_to(input))?;
        let ending = CancellationToken::new();
        tokio::spawn(shared.clone().attend(shell_id, ending.clone(), exited, read));
        Ok(Self { shared, shell_name, shell_id, _ends: ending.clone().drop_guard(), ending })
    }

    /// Sends `bytes` to the program unchanged. It never waits.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        if self.shared.status.borrow().exit.is_some() {
            return Err(Error::invalid("That terminal's shell has exited.")
                .hint("Restart it, or open another terminal."));
        }
        if bytes == INTERRUPT {
            self.shared.typeahead.drop_backlog(|| self.with_master(shell::discard_unread));
        }
        self.shared.typeahead.push(bytes)
    }

    /// Applies a person's input. It blocks while the screen is in use. After the shell's exit, only
    /// the view still moves.
    pub fn input(&self, input: TerminalInput) -> Result<()> {
        let bytes = self.change(|screen| {
            let before = screen.size();
            let bytes = screen.input(input);
            if screen.size() != before {
                self.with_master(|master| drop(master.resize(shell::pty_size(screen.size()))));
            }
            bytes
        });
        let exited = self.shared.status.borrow().exit.is_some();
        if exited { Ok(()) } else { self.write(&bytes) }
    }

    /// Runs `look` on the screen. It blocks while the screen is in use, and output waits for it.
    pub fn look<T>(&self, look: impl FnOnce(&mut Screen) -> T) -> T {
        look(&mut self.shared.screen.lock())
    }

    /// As `look`, and then tells of a change.
    pub fn change<T>(&self, change: impl FnOnce(&mut Screen) -> T) -> T {
        let result = self.look(change);
        self.shared.changes.send_modify(|_| {});
        result
    }

    /// Tells when the screen may look different. Its value counts the bytes printed so far.
    pub fn changes(&self) -> watch::Receiver<u64> {
        self.shared.changes.subscribe()
    }

    pub fn status(&self) -> watch::Receiver<Status> {
        self.shared.status.subscribe()
    }

    pub fn shell_name(&self) -> &str {
        &self.shell_name
    }

    /// Where the shell is now, on systems that tell.
    pub fn folder(&self) -> Option<PathBuf> {
        shell::working_folder(self.shell_id)
    }

    /// What ending it would stop, besides the shell. None on systems that do not tell.
    pub async fn programs(&self) -> Option<Vec<String>> {
        let mut tree = self.shared.tree.lock().await;
        let Some(tree) = tree.as_mut() else { return Some(Vec::new()) };
        let mut names = tree.programs(self.shell_id, &self.shell_name).await?;
        names.sort();
        names.dedup();
        Some(names)
    }

    /// Ends the shell and all that it started: gently, then by force. The screen stays.
    pub async fn end(&self) {
        self.ending.cancel();
        self.status().wait_for(|status| status.exit.is_some()).await.ok();
    }

    fn with_master(&self, work: impl FnOnce(&(dyn MasterPty + 'static))) {
        if let Some(master) = self.shared.master.lock().as_deref() {
            work(master);
        }
    }
}

impl Shared {
    /// Feeds the shell's output to the screen. Every byte is parsed before the next is read, so a
    /// flood slows its program and piles up nowhere.
    fn read(&self, mut output: impl Read) {
        let mut buffer = vec![0; 16 << 10];
        loop {
            match output.read(&mut buffer) {
                Ok(length @ 1..) => self.draw(length, |screen| screen.feed(&buffer[..length])),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return self.draw(0, Screen::end_update),
            }
        }
    }

    fn draw(&self, bytes: usize, draw: impl FnOnce(&mut Screen) -> Vec<u8>) {
        let mut screen = self.screen.lock();
        // A program that asks without ever reading loses the answers past the limit.
        let _ = self.typeahead.push(&draw(&mut screen));
        if screen.update_deadline().is_some() {
            self.update_begun.notify_one();
        }
        self.status.send_if_modified(|status| {
            let differs =
                (status.title.as_deref(), status.bells) != (screen.title(), screen.bells());
            if differs {
                (status.title, status.bells) = (screen.title().map(str::to_owned), screen.bells());
            }
            differs
        });
        drop(screen);
        self.changes.send_modify(|printed| *printed += bytes as u64);
    }

    async fn attend(
        self: Arc<Self>,
        shell: u32,
        ending: CancellationToken,
        mut exited: oneshot::Receiver<u32>,
        read: oneshot::Receiver<()>,
    ) {
        let code = tokio::select! {
            biased;
            code = &mut exited => Some(code.unwrap_or(1)),
            () = ending.cancelled() => None,
            () = self.end_late_updates() => None,
        };
        let tree = self.tree.lock().await.take();
        if let Some(tree) = tree {
            tree.end(code.is_none().then_some(shell)).await;
        }
        self.typeahead.close();
        // On Windows the output ends only with this, which may wait for the reader.
        let master = self.master.lock().take();
        spawn_blocking(move || drop(master));
        tokio::time::timeout(LAST_OUTPUT, read).await.ok();
        let code = code.or_else(|| exited.try_recv().ok()).unwrap_or(1);
        self.status.send_modify(|status| status.exit = Some(code));
    }

    /// Shows a synchronized update that its program never ends.
    async fn end_late_updates(self: &Arc<Self>) {
        loop {
            self.update_begun.notified().await;
            loop {
                let shared = self.clone();
                let check = move || {
                    let mut pending = None;
                    shared.draw(0, |screen| match screen.update_deadline() {
                        Some(deadline) if deadline <= Instant::now() => screen.end_update(),
                        later => {
                            pending = later;
                            Vec::new()
                        }
                    });
                    pending
                };
                let Ok(Some(deadline)) = spawn_blocking(check).await else { break };
                tokio::time::sleep_until(deadline.into()).await;
            }
        }
    }
}

fn first_screen(size: Size, earlier: &str, notice: Option<&str>) -> Screen {
    let mut screen = Screen::new(size);
    if !earlier.is_empty() {
        let rule = "─".repeat(size.cols().min(40).into());
        screen.feed(format!("{earlier}\x1b[2m{rule}\x1b[m\r\n").as_bytes());
    }
    if let Some(notice) = notice {
        screen.feed(
            format!("\x1b[33m{}\x1b[m\r\n", notice.replace(char::is_control, " ")).as_bytes(),
        );
    }
    screen
}

/// Runs work on a thread of its own. Such work blocks for as long as the terminal lives, which the
/// runtime's own threads must not.
fn thread<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<oneshot::Receiver<T>> {
    let (finished, result) = oneshot::channel();
    let thread = std::thread::Builder::new().name(format!("terminal {name}"));
    thread
        .spawn(move || finished.send(work()).ok())
        .map_err(|it| Error::io("start a terminal", it))?;
    Ok(result)
}
