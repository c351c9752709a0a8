use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, ErrorCode, Result};
use process::Environment;
use protocol::{Hello, PROTOCOL_VERSION};

use crate::Host;
use crate::bus::{Listener, Notices};
use crate::lifetime::Hold;

/// One client's connection. It answers every method of the table.
pub struct Session {
    pub(crate) host: Arc<Host>,
    /// Where the client runs.
    pub(crate) directory: Option<PathBuf>,
    pub(crate) listener: Arc<Listener>,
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
            variables: hello.environment.unwrap_or_default(),
        };
        Ok((session, notices))
    }

    /// The login environment, with the client's own on top.
    pub(crate) async fn environment(&self) -> Environment {
        self.host.environment().await.with(&self.variables)
    }
}
