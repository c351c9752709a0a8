//! Opening, restarting and closing tabs.

use std::sync::Arc;

use model::{Error, ErrorCode, Result, TerminalId, WorkspaceId};
use process::Environment;
use protocol::TerminalClosing;
use terminal::Size;

use super::Terminals;

const MAX_PER_WORKSPACE: usize = 32;

impl Terminals {
    pub(crate) async fn open(
        self: &Arc<Self>,
        workspace: WorkspaceId,
        cols: Option<u16>,
        rows: Option<u16>,
        environment: &Environment,
    ) -> Result<TerminalId> {
        let size = Size::new(cols.unwrap_or(80), rows.unwrap_or(24))?;
        let changing = self.changing.lock().await;
        let terminal = TerminalId::fresh();
        let id = terminal.clone();
        let add = self.core.db(move |db| {
            if db.terminals(&workspace)?.len() >= MAX_PER_WORKSPACE {
                let message = format!("A workspace can have {MAX_PER_WORKSPACE} terminals.");
                return Err(Error::new(ErrorCode::TooLarge, message).hint("Close one first."));
            }
            db.add_terminal(&id, &workspace, size.cols(), size.rows())
        });
        add.await?;
        if let Err(cause) = self.start_shell(&changing, &terminal, environment).await {
            self.core.db(move |db| db.remove_terminal(&terminal)).await?;
            return Err(cause);
        }
        Ok(terminal)
    }

    pub(crate) async fn restart(
        self: &Arc<Self>,
        terminal: TerminalId,
        environment: &Environment,
    ) -> Result<()> {
        let changing = self.changing.lock().await;
        if let Some(old) = self.get(&terminal) {
            old.terminal.end().await;
            self.save_screen(&terminal, &old.terminal).await;
        }
        self.start_shell(&changing, &terminal, environment).await.map(drop)
    }

    /// Closes a tab. One that runs a program is closed only by `force`.
    pub(crate) async fn close(
        &self,
        terminal: &TerminalId,
        force: bool,
    ) -> Result<TerminalClosing> {
        if let Some(started) = self.get(terminal).filter(|_| !force) {
            let programs = started.terminal.programs().await;
            if programs.as_ref().is_none_or(|names| !names.is_empty()) {
                return Ok(TerminalClosing::Busy { programs: programs.unwrap_or_default() });
            }
        }
        self.remove(terminal).await.map(|()| TerminalClosing::Closed)
    }
}
