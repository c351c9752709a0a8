use std::path::Path;

use model::{Error, ErrorCode, RelPath, Result, TerminalId, TerminalMatches};
use protocol::{
    AtTerminal, CloseTerminal, FindInTerminal, FramePainted, InWorkspace, Nothing, OpenTerminal,
    PointInTerminal, ReadTerminal, TerminalClosing, TerminalInputs, TerminalLines, TerminalLink,
    TerminalMethods, TerminalSelection, TerminalTab, TerminalTarget, WriteTerminal,
};
use terminal::{Link, Size, Target};

use super::Started;
use crate::{Session, blocking};

const MOST_IN_A_WORKSPACE: usize = 32;

impl Session {
    async fn in_terminal<T: Send + 'static>(
        &self,
        id: &TerminalId,
        work: impl FnOnce(&Started) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let started = self.terminal(id).await?;
        blocking(move || work(&started)).await
    }
}

#[async_trait::async_trait]
impl TerminalMethods for Session {
    async fn terminal_open(&self, params: OpenTerminal) -> Result<AtTerminal> {
        let size = Size::new(params.cols.unwrap_or(80), params.rows.unwrap_or(24))?;
        let (host, workspace) = (&self.host, self.workspace(&params.workspace).await?.id);
        let _changing = host.terminals.changing.lock().await;
        let terminal = TerminalId::fresh();
        let id = terminal.clone();
        let add = host.db(move |db| {
            if db.terminals(&workspace)?.len() >= MOST_IN_A_WORKSPACE {
                let message = format!("A workspace can have {MOST_IN_A_WORKSPACE} terminals.");
                return Err(Error::new(ErrorCode::TooLarge, message).hint("Close one first."));
            }
            db.add_terminal(&id, &workspace, size.cols(), size.rows())
        });
        add.await?;
        if let Err(cause) = self.start_shell(&terminal).await {
            host.db(move |db| db.remove_terminal(&terminal)).await?;
            return Err(cause);
        }
        Ok(AtTerminal { terminal })
    }

    async fn terminal_list(&self, params: InWorkspace) -> Result<Vec<TerminalTab>> {
        self.host.terminal_tabs(&self.workspace(&params.workspace).await?.id).await
    }

    async fn terminal_write(&self, params: WriteTerminal) -> Result<Nothing> {
        // Nothing here waits once the shell runs, so a connection's writes keep their order.
        let started = self.terminal(&params.terminal).await?;
        started.terminal.write(params.text.as_bytes()).map(|()| Nothing {})
    }

    async fn terminal_text(&self, params: ReadTerminal) -> Result<TerminalLines> {
        let scrollback = params.scrollback.unwrap_or(false);
        let read = move |it: &Started| Ok(it.terminal.look(|screen| screen.lines(scrollback)));
        Ok(TerminalLines { lines: self.in_terminal(&params.terminal, read).await? })
    }

    async fn terminal_input(&self, params: TerminalInputs) -> Result<Nothing> {
        let give = |it: &Started| {
            // One that is refused must not take a Ctrl-C after it along.
            let results: Vec<_> =
                params.inputs.into_iter().map(|one| it.terminal.input(one)).collect();
            results.into_iter().collect::<Result<()>>()
        };
        self.in_terminal(&params.terminal, give).await.map(|()| Nothing {})
    }

    async fn terminal_painted(&self, params: FramePainted) -> Result<Nothing> {
        self.terminal_views.painted(&params.terminal, params.number);
        Ok(Nothing {})
    }

    async fn terminal_selection(&self, params: AtTerminal) -> Result<TerminalSelection> {
        let read = |it: &Started| Ok(it.terminal.look(|screen| screen.selection()));
        Ok(TerminalSelection {
            text: self.in_terminal(&params.terminal, read).await?.unwrap_or_default(),
        })
    }

    async fn terminal_find(&self, params: FindInTerminal) -> Result<TerminalMatches> {
        let FindInTerminal { terminal, query, step } = params;
        self.in_terminal(&terminal, move |it| it.terminal.change(|it| it.find(&query, step))).await
    }

    async fn terminal_link(&self, params: PointInTerminal) -> Result<Option<TerminalLink>> {
        let PointInTerminal { terminal, at } = params;
        let find = move |it: &Started| {
            Ok(it.terminal.look(|screen| screen.link_at(at)).and_then(|link| it.resolve(link)))
        };
        self.in_terminal(&terminal, find).await
    }

    async fn terminal_restart(&self, AtTerminal { terminal }: AtTerminal) -> Result<Nothing> {
        let _changing = self.host.terminals.changing.lock().await;
        if let Some(old) = self.host.terminals.get(&terminal) {
            old.terminal.end().await;
            self.host.save_screen(&terminal, &old.terminal).await;
        }
        self.start_shell(&terminal).await.map(|_| Nothing {})
    }

    async fn terminal_close(&self, params: CloseTerminal) -> Result<TerminalClosing> {
        let asks = !params.force.unwrap_or(false);
        if let Some(started) = self.host.terminals.get(&params.terminal).filter(|_| asks) {
            let programs = started.terminal.programs().await;
            if programs.as_ref().is_none_or(|names| !names.is_empty()) {
                return Ok(TerminalClosing::Busy { programs: programs.unwrap_or_default() });
            }
        }
        self.host.close_terminal(&params.terminal).await.map(|()| TerminalClosing::Closed)
    }
}

impl Started {
    /// A path is a link only if it names a file of the workspace, from there or from the shell's folder.
    fn resolve(&self, Link { target, cells }: Link) -> Option<TerminalLink> {
        let target = match target {
            Target::Url(url) => TerminalTarget::Url { url },
            Target::File { path, line } => {
                let root = &self.workspace.path;
                let from = |folder: &Path| {
                    let file = dunce::canonicalize(folder.join(&path)).ok();
                    RelPath::below(root, &file.filter(|file| file.is_file())?)
                };
                let near = self.terminal.folder().and_then(|folder| from(&folder));
                TerminalTarget::File { path: near.or_else(|| from(root))?, line }
            }
        };
        Some(TerminalLink { target, cells })
    }
}
