use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use process::Environment;
use protocol::{Hello, PROTOCOL_VERSION, Topic};

use crate::Host;
use crate::bus::{Listener, Notices};
use crate::lifetime::Hold;
use crate::watch::FileWatch;

/// One client's connection. It answers every method of the table.
pub struct Session {
    pub(crate) host: Arc<Host>,
    /// Where the client runs.
    pub(crate) directory: Option<PathBuf>,
    pub(crate) listener: Arc<Listener>,
    pub(crate) watches: Mutex<HashMap<Topic, FileWatch>>,
    pub(crate) terminal_views: crate::terminals::Views,
    pub(crate) searches: crate::search::Searches,
    /// Nobody there can answer a question.
    pub(crate) unattended: bool,
    variables: BTreeMap<String, String>,
    _hold: Hold,
}

impl Session {
    pub fn open(host: Arc<Host>, hello: Hello) -> Result<(Self, Notices)> {
        if hello.protocol_version != PROTOCOL_VERSION {
            let message = format!(
                "The running host (Signalbox {}) speaks protocol {PROTOCOL_VERSION}, and this \
                 client speaks {}.",
                env!("CARGO_PKG_VERSION"),
                hello.protocol_version,
            );
            return Err(Error::new(ErrorCode::Host, message)
                .hint("Quit the running Signalbox, then use the same version for both."));
        }
        let (listener, notices) = host.bus.listen();
        let session = Self {
            _hold: host.lifetime.hold(),
            host,
            directory: hello.directory,
            listener,
            watches: Mutex::default(),
            terminal_views: Default::default(),
            searches: Default::default(),
            unattended: hello.unattended.unwrap_or(false),
            variables: hello.environment.unwrap_or_default(),
        };
        Ok((session, notices))
    }

    /// The login environment, with the client's own on top.
    pub(crate) async fn environment(&self) -> Environment {
        self.host.environment().await.with(&self.variables)
    }
}
