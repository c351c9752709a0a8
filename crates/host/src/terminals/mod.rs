//! Each workspace's terminals. A tab is a row in the database; its shell starts when it is used.

mod methods;
mod view;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use futures::future::join_all;
use model::{Error, Millis, Result, TerminalId, Workspace, WorkspaceId};
use parking_lot::Mutex;
use protocol::{Event, TerminalTab};
use terminal::{Screen, Size, Terminal};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::{Host, Session, blocking};
pub(crate) use view::Views;

/// Output is saved this soon after it begins, and then only every so often.
const SAVE_AFTER: Duration = Duration::from_millis(200);
const SAVE_EVERY: Duration = Duration::from_secs(2);
/// A program can change its title, or ring the bell, as fast as it prints.
const ANNOUNCE_EVERY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct AllTerminals {
    started: Mutex<HashMap<TerminalId, Arc<Started>>>,
    /// Held while a tab or a shell comes or goes, so that a tab never has two shells or a shell no tab.
    changing: tokio::sync::Mutex<()>,
    /// Held from reading a list until it is published, so that a stale one never wins.
    announcing: tokio::sync::Mutex<()>,
    frames: AtomicU32,
}

struct Started {
    terminal: Arc<Terminal>,
    workspace: Workspace,
    at: Millis,
    _keeper: AbortOnDropHandle<()>,
}

fn no_such(id: &TerminalId) -> Error {
    Error::not_found(format!("There is no terminal {id}."))
        .hint("terminal.list names a workspace's terminals, and terminal.open makes one.")
}

impl AllTerminals {
    fn get(&self, id: &TerminalId) -> Option<Arc<Started>> {
        self.started.lock().get(id).cloned()
    }
}

impl Session {
    /// Starts a shell below the saved output, if the tab has had none since the host started.
    async fn terminal(&self, id: &TerminalId) -> Result<Arc<Started>> {
        if let Some(started) = self.host.terminals.get(id) {
            return Ok(started);
        }
        let _changing = self.host.terminals.changing.lock().await;
        match self.host.terminals.get(id) {
            Some(started) => Ok(started),
            None => self.start_shell(id).await,
        }
    }

    /// The caller holds `changing`.
    async fn start_shell(&self, id: &TerminalId) -> Result<Arc<Started>> {
        let (host, key) = (&self.host, id.clone());
        let (workspace, saved) =
            host.db(move |db| db.terminal(&key)).await?.ok_or_else(|| no_such(id))?;
        let workspace = host.db(move |db| db.workspace(&workspace)).await?.0;
        // It is the person's own shell, so unlike an agent's it keeps their keys.
        let environment = host.with_facts_of(&workspace, self.environment().await).await?;
        let size = Size::nearest(saved.cols, saved.rows);
        let terminal = Terminal::start(workspace.path.clone(), environment, size, saved.transcript);
        let terminal = Arc::new(terminal.await?);
        let keeper = host.clone().keep(id.clone(), workspace.id.clone(), terminal.clone());
        let _keeper = AbortOnDropHandle::new(tokio::spawn(keeper));
        let started = Arc::new(Started { terminal, workspace, at: model::now(), _keeper });
        host.terminals.started.lock().insert(id.clone(), started.clone());
        host.announce_terminals(&started.workspace.id).await;
        Ok(started)
    }
}

impl Host {
    pub(crate) async fn terminal_tabs(&self, workspace: &WorkspaceId) -> Result<Vec<TerminalTab>> {
        let workspace = workspace.clone();
        let tab = |(id, number)| {
            let started = self.terminals.get(&id);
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
        Ok(self.db(move |db| db.terminals(&workspace)).await?.into_iter().map(tab).collect())
    }

    /// Ends their processes, and forgets their output.
    pub(crate) async fn close_terminals_in(&self, workspace: &WorkspaceId) {
        let tabs = self.terminal_tabs(workspace).await.unwrap_or_default();
        let closed = join_all(tabs.iter().map(|tab| self.close_terminal(&tab.id))).await;
        for cause in closed.into_iter().filter_map(Result::err) {
            tracing::warn!(%workspace, %cause, "could not close a terminal");
        }
    }

    /// Ends their processes, and keeps their output for the next start.
    pub(crate) async fn stop_all_terminals(&self) {
        let _changing = self.terminals.changing.lock().await;
        let all = self.terminals.started.lock().clone();
        let stop = async |(id, started): (TerminalId, Arc<Started>)| {
            started._keeper.abort();
            self.save_screen(&id, &started.terminal).await;
            started.terminal.end().await;
        };
        join_all(all.into_iter().map(stop)).await;
    }

    pub(crate) async fn busy_terminals(&self) -> usize {
        let all = self.terminals.started.lock().clone();
        let programs = join_all(all.values().map(|started| started.terminal.programs())).await;
        programs.into_iter().flatten().filter(|names| !names.is_empty()).count()
    }

    /// None if each of the workspace's terminals holds only its shell.
    pub(crate) async fn programs_in_terminals(
        &self,
        workspace: &WorkspaceId,
    ) -> Result<Option<Vec<String>>> {
        let id = workspace.clone();
        let mut busy: Option<Vec<String>> = None;
        for (terminal, _) in self.db(move |db| db.terminals(&id)).await? {
            let Some(started) = self.terminals.get(&terminal) else { continue };
            let programs = started.terminal.programs().await;
            if programs.as_ref().is_none_or(|names| !names.is_empty()) {
                busy.get_or_insert_default().extend(programs.unwrap_or_default());
            }
        }
        Ok(busy)
    }

    async fn close_terminal(&self, id: &TerminalId) -> Result<()> {
        let (changing, key) = (self.terminals.changing.lock().await, id.clone());
        let remove = self.db(move |db| {
            let (workspace, _) = db.terminal(&key)?.ok_or_else(|| no_such(&key))?;
            db.remove_terminal(&key).map(|()| workspace)
        });
        let workspace = remove.await?;
        let started = self.terminals.started.lock().remove(id);
        drop(changing);
        self.announce_terminals(&workspace).await;
        if let Some(started) = started {
            started.terminal.end().await;
            let release = blocking(move || {
                // Its keeper and its views let go of it only later, so dropping it would free nothing.
                started.terminal.look(|screen| *screen = Screen::new(screen.size()));
                crate::memory::release();
                Ok(())
            });
            release.await?;
        }
        Ok(())
    }

    async fn announce_terminals(&self, workspace: &WorkspaceId) {
        let _in_order = self.terminals.announcing.lock().await;
        match self.terminal_tabs(workspace).await {
            Ok(tabs) => self.bus.publish(Event::Terminals { workspace: workspace.clone(), tabs }),
            Err(cause) => tracing::warn!(%workspace, %cause, "could not list terminals"),
        }
    }

    async fn save_screen(&self, id: &TerminalId, terminal: &Arc<Terminal>) {
        let (id, terminal, store) = (id.clone(), terminal.clone(), self.store.clone());
        let save = blocking(move || {
            let (size, transcript) = terminal.look(|screen| (screen.size(), screen.transcript()));
            store.save_screen(&id, size.cols(), size.rows(), transcript.as_deref())
        });
        if let Err(cause) = save.await {
            tracing::warn!(%cause, "could not save a terminal's output");
        }
    }

    /// Saves its output, so that a crash loses little, and tells of its title, bell and exit.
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
                self.announce_terminals(&workspace).await;
                sleep(ANNOUNCE_EVERY).await;
            }
        };
        tokio::join!(saving, announcing);
    }
}
