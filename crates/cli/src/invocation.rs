//! What every command is run with.

use std::io::IsTerminal;
use std::path::PathBuf;

use model::{Error, Result};
use protocol::{Hello, PROTOCOL_VERSION, ProjectPath, WorkspaceRef, call};
use serde::Serialize;
use server::{Client, Home, Notices};

use crate::output;

#[derive(clap::Args)]
pub(crate) struct Named {
    /// The workspace [default: the one that holds the current folder]
    #[arg(short, long, value_name = "NAME")]
    workspace: Option<String>,
}

impl Named {
    pub(crate) async fn workspace(self, client: &Client) -> Result<WorkspaceRef> {
        let here = client.call::<call::project_open>(ProjectPath { path: ".".into() });
        Ok(WorkspaceRef(match self.workspace {
            Some(name) => name,
            None => here.await?.workspace.name,
        }))
    }
}

pub(crate) struct Invocation {
    /// The folder that the command runs in, as an absolute path.
    pub(crate) directory: PathBuf,
    pub(crate) json: bool,
}

impl Invocation {
    pub(crate) fn new(directory: Option<PathBuf>, json: bool) -> Result<Self> {
        let given = directory.unwrap_or_else(|| ".".into());
        let directory = dunce::canonicalize(&given).map_err(|cause| {
            Error::io(format_args!("enter {}", given.display()), cause)
                .hint("Name a folder that exists with -C.")
        })?;
        Ok(Self { directory, json })
    }

    /// Prints a result as JSON, or else through `readable`.
    pub(crate) fn print<T: Serialize>(&self, result: &T, readable: impl FnOnce(&T)) {
        if self.json { output::json(result) } else { readable(result) }
    }

    /// Dials the host, starting one if need be.
    pub(crate) async fn client(&self) -> Result<Client> {
        Ok(self.session(false).await?.0)
    }

    /// Opens a session. `asks` is whether this command can put the agent's questions to a person.
    pub(crate) async fn session(&self, asks: bool) -> Result<(Client, Notices)> {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let at_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        let hello = Hello {
            protocol_version: PROTOCOL_VERSION,
            directory: Some(self.directory.clone()),
            environment: Some(variables.collect()),
            unattended: Some(!(asks && at_terminal)),
        };
        server::dial_or_start(&Home::locate()?, &hello).await
    }
}
