//! What every command is run with.

use std::io::IsTerminal;
use std::path::PathBuf;

use model::{Error, Result};
use protocol::{Hello, PROTOCOL_VERSION};
use server::{Client, Home, Notices};

pub(crate) struct Invocation {
    /// Absolute.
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

    /// Dials the host, starting one if need be.
    pub(crate) async fn client(&self) -> Result<Client> {
        Ok(self.session(false).await?.0)
    }

    /// `asks` is whether this command can put the agent's questions to a person.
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
