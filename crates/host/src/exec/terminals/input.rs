//! Typing into a terminal, and reading from it.

use std::path::Path;
use std::sync::Arc;

use model::{RelPath, Result, TerminalId, TerminalMatches};
use process::Environment;
use protocol::{
    FindInTerminal, PointInTerminal, ReadTerminal, TerminalInputs, TerminalLink, TerminalTarget,
    WriteTerminal,
};
use terminal::{Link, Target};

use super::{Started, Terminals};
use crate::core::blocking;

/// A tab, as one client uses it.
pub(crate) struct OpenTab(pub(super) Arc<Started>);

impl Terminals {
    /// A tab to use. `environment` is awaited only if its shell has yet to start, so nothing here
    /// waits once that runs, and a connection's writes keep their order.
    pub(crate) async fn tab(
        self: &Arc<Self>,
        id: &TerminalId,
        environment: impl Future<Output = Environment>,
    ) -> Result<OpenTab> {
        match self.get(id) {
            Some(started) => Ok(OpenTab(started)),
            None => self.terminal(id, &environment.await).await.map(OpenTab),
        }
    }
}

impl OpenTab {
    pub(crate) fn write(&self, WriteTerminal { text, .. }: WriteTerminal) -> Result<()> {
        self.0.terminal.write(text.as_bytes())
    }

    pub(crate) async fn input(self, TerminalInputs { inputs, .. }: TerminalInputs) -> Result<()> {
        blocking(move || {
            // One that is refused must not take a Ctrl-C after it along.
            let results: Vec<_> =
                inputs.into_iter().map(|one| self.0.terminal.input(one)).collect();
            results.into_iter().collect()
        })
        .await
    }

    pub(crate) async fn lines(
        self,
        ReadTerminal { scrollback, .. }: ReadTerminal,
    ) -> Result<Vec<String>> {
        blocking(move || Ok(self.0.terminal.look(|screen| screen.lines(scrollback == Some(true)))))
            .await
    }

    pub(crate) async fn selection(self) -> Result<String> {
        blocking(move || Ok(self.0.terminal.look(|screen| screen.selection()).unwrap_or_default()))
            .await
    }

    pub(crate) async fn find(
        self,
        FindInTerminal { query, step, .. }: FindInTerminal,
    ) -> Result<TerminalMatches> {
        blocking(move || self.0.terminal.change(|screen| screen.find(&query, step))).await
    }

    pub(crate) async fn link(
        self,
        PointInTerminal { at, .. }: PointInTerminal,
    ) -> Result<Option<TerminalLink>> {
        blocking(move || {
            Ok(self
                .0
                .terminal
                .look(|screen| screen.link_at(at))
                .and_then(|link| self.0.resolve(link)))
        })
        .await
    }
}

impl Started {
    /// Where a link leads. A path counts only if it names a file of the workspace, from there or
    /// from the shell's folder.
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
