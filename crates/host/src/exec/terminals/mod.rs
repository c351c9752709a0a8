//! Each workspace's terminals. A tab is a row in the database; its shell starts when it is used.

mod input;
mod tabs;
mod view;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use futures::future::join_all;
use model::{Error, Millis, Result, TerminalId, Workspace, WorkspaceId};
use parking_lot::Mutex;
use process::Environment;
use protocol::{Event, TerminalTab};
use terminal::{Screen, Size, Terminal};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

pub(crate) use self::input::OpenTab;
pub(crate) use self::view::TerminalViews;
use super::Environments;
use crate::core::{Core, blocking, release_memory};

/// How soon after it begins output is saved. After that it is saved only every so often.
const SAVE_AFTER: Duration = Duration::from_millis(200);
const SAVE_EVERY: Duration = Duration::from_secs(2);
/// The least time between announcements. A program can change its title, or ring the bell, as fast
/// as it prints.
const ANNOUNCE_EVERY: Duration = Duration::from_millis(100);

pub(crate) struct Terminals {
    core: Arc<Core>,
    environments: Arc<Environments>,
    started: Mutex<HashMap<TerminalId, Arc<Started>>>,
    /// Held while a tab or a shell comes or goes, so that a tab never has two shells or a shell no tab.
    changing: tokio::sync::Mutex<()>,
    /// Held from reading a list until it is published, so that a stale one never wins.
    announcing: tokio::sync::Mutex<()>,
    frames: AtomicU32,
}

/// A tab whose shell has been started.
struct Started {
    terminal: Arc<Terminal>,
    workspace: Workspace,
    at: Millis,
    _keeper: AbortOnDropHandle<()>,
}

/// Proof that `Terminals::changing` is held.
type Changing<'a> = tokio::sync::MutexGuard<'a, ()>;

fn no_such(id: &TerminalId) -> Error {
    Error::not_found(format!("There is no terminal {id}."))
        .hint("terminal.list names a workspace's terminals, and terminal.open makes one.")
}

impl Terminals {
    pub(super) fn new(core: &Arc<Core>, environments: &Arc<Environments>) -> Arc<Self> {
        let (started, changing, announcing, frames) = Default::default();
        Arc::new(Self {
            core: core.clone(),
            environments: environments.clone(),
            started,
            changing,
            announcing,
            frames,
        })
    }

    fn get(&self, id: &TerminalId) -> Option<Arc<Started>> {
        self.started.lock().get(id).cloned()
    }

    /// A tab's terminal. If it has had no shell since the host started, one starts below its output.
    async fn terminal(
        self: &Arc<Self>,
        id: &TerminalId,
        environment: &Environment,
    ) -> Result<Arc<Started>> {
        if let Some(started) = self.get(id) {
            return Ok(started);
        }
        let changing = self.changing.lock().await;
        match self.get(id) {
            Some(started) => Ok(started),
            None => self.start_shell(&changing, id, environment).await,
        }
    }

    async fn start_shell(
        self: &Arc<Self>,
        _: &Changing<'_>,
        id: &TerminalId,
        environment: &Environment,
    ) -> Result<Arc<Started>> {
        let key = id.clone();
        let (workspace, saved) =
            self.core.db(move |db| db.terminal(&key)).await?.ok_or_else(|| no_such(id))?;
        let workspace = self.core.db(move |db| db.workspace(&workspace)).await?.0;
        // It is the person's own shell, so unlike an agent's it keeps their keys.
        let environment = self.environments.with_workspace(&workspace, environment.clone()).await?;
        let size = Size::nearest(saved.cols, saved.rows);
        let terminal = Terminal::start(workspace.path.clone(), environment, size, saved.transcript);
        let terminal = Arc::new(terminal.await?);
        let keeper = self.clone().keep(id.clone(), workspace.id.clone(), terminal.clone());
        let _keeper = AbortOnDropHandle::new(tokio::spawn(keeper));
        let started = Arc::new(Started { terminal, workspace, at: model::now(), _keeper });
        self.started.lock().insert(id.clone(), started.clone());
        self.announce(&started.workspace.id).await;
        Ok(started)
    }

    pub(crate) async fn tabs(&self, workspace: &WorkspaceId) -> Result<Vec<TerminalTab>> {
        let workspace = workspace.clone();
        let tab = |(id, number)| {
            let started = self.get(&id);
            let terminal = started.as_ref().map(|it| &it.terminal);
            let status = terminal.map(|it| it.status().borrow().clone()).unwrap_or_default();
            TerminalTab {
                id,
                number,
                title: status.title.or_else(|| terminal.map(|it| it.shell_name().to_owned())),
                started_at: started.map(|it| it.at),
                exit_code: status.exit,
                bells: status.bells,
            }
        };
        Ok(self.core.db(move |db| db.terminals(&workspace)).await?.into_iter().map(tab).collect())
    }

    /// Ends a workspace's terminals, and forgets their output.
    pub(super) async fn close_in(&self, workspace: &WorkspaceId) {
        let tabs = self.tabs(workspace).await.unwrap_or_default();
        let closed = join_all(tabs.iter().map(|tab| self.remove(&tab.id))).await;
        for cause in closed.into_iter().filter_map(Result::err) {
            tracing::warn!(%workspace, %cause, "could not close a terminal");
        }
    }

    /// Ends every terminal, and keeps their output for the next start.
    pub(super) async fn stop_all(&self) {
        let _changing = self.changing.lock().await;
        let all = self.started.lock().clone();
        let stop = async |(id, started): (TerminalId, Arc<Started>)| {
            started._keeper.abort();
            self.save_screen(&id, &started.terminal).await;
            started.terminal.end().await;
        };
        join_all(all.into_iter().map(stop)).await;
    }

    /// How many terminals run a program.
    pub(super) async fn busy(&self) -> usize {
        let all = self.started.lock().clone();
        let programs = join_all(all.values().map(|started| started.terminal.programs())).await;
        programs.into_iter().flatten().filter(|names| !names.is_empty()).count()
    }

    /// The programs in a workspace's terminals, or None if each holds only its shell.
    pub(crate) async fn programs_in(&self, workspace: &WorkspaceId) -> Result<Option<Vec<String>>> {
        let id = workspace.clone();
        let mut busy: Option<Vec<String>> = None;
        for (terminal, _) in self.core.db(move |db| db.terminals(&id)).await? {
            let Some(started) = self.get(&terminal) else { continue };
            let programs = started.terminal.programs().await;
            if programs.as_ref().is_none_or(|names| !names.is_empty()) {
                busy.get_or_insert_default().extend(programs.unwrap_or_default());
            }
        }
        Ok(busy)
    }

    async fn remove(&self, id: &TerminalId) -> Result<()> {
        let (changing, key) = (self.changing.lock().await, id.clone());
        let remove = self.core.db(move |db| {
            let (workspace, _) = db.terminal(&key)?.ok_or_else(|| no_such(&key))?;
            db.remove_terminal(&key).map(|()| workspace)
        });
        let workspace = remove.await?;
        let started = self.started.lock().remove(id);
        drop(changing);
        self.announce(&workspace).await;
        if let Some(started) = started {
            started.terminal.end().await;
            let release = blocking(move || {
                // Its keeper and its views let go of it only later, so dropping it would free nothing.
                started.terminal.look(|screen| *screen = Screen::new(screen.size()));
                release_memory();
                Ok(())
            });
            release.await?;
        }
        Ok(())
    }

    async fn announce(&self, workspace: &WorkspaceId) {
        let _in_order = self.announcing.lock().await;
        match self.tabs(workspace).await {
            Ok(tabs) => {
                self.core.bus.publish(Event::Terminals { workspace: workspace.clone(), tabs })
            }
            Err(cause) => tracing::warn!(%workspace, %cause, "could not list terminals"),
        }
    }

    async fn save_screen(&self, id: &TerminalId, terminal: &Arc<Terminal>) {
        let (id, terminal, store) = (id.clone(), terminal.clone(), self.core.database.clone());
        let save = blocking(move || {
            let (size, transcript) = terminal.look(|screen| (screen.size(), screen.transcript()));
            store.save_screen(&id, size.cols(), size.rows(), transcript.as_deref())
        });
        if let Err(cause) = save.await {
            tracing::warn!(%cause, "could not save a terminal's output");
        }
    }

    /// Saves a terminal's output, so that a crash loses little, and announces its title, bell and
    /// exit.
    async fn keep(
        self: Arc<Self>,
        id: TerminalId,
        workspace: WorkspaceId,
        terminal: Arc<Terminal>,
    ) {
        let (mut changes, mut status) = (terminal.changes(), terminal.status());
        // The shell may have printed, or exited, before this began.
        changes.mark_changed();
        status.mark_changed();
        let saving = async {
            while changes.changed().await.is_ok() {
                sleep(SAVE_AFTER).await;
                changes.mark_unchanged();
                self.save_screen(&id, &terminal).await;
                sleep(SAVE_EVERY).await;
            }
        };
        let announcing = async {
            while status.changed().await.is_ok() {
                self.announce(&workspace).await;
                sleep(ANNOUNCE_EVERY).await;
            }
        };
        tokio::join!(saving, announcing);
    }
}
