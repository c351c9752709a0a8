//! Runs the one host of a data directory.

use std::fs::{File, TryLockError};
use std::sync::Arc;
use std::time::Duration;

use host::{Home, Host, Stay};
use model::{Error, Result};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::once::CallCache;
use crate::socket::Socket;
use crate::{connection, logging};

/// A running host, with its socket and the data directory's lock.
pub struct Hosting {
    host: Arc<Host>,
    accepting: AbortOnDropHandle<()>,
    _lock: File,
}

impl Hosting {
    /// Starts the host, or returns None if another process is the host. The system frees the lock
    /// however that one dies.
    pub async fn start(home: &Home, stay: Stay) -> Result<Option<Self>> {
        let unusable = |cause| {
            Error::io(format_args!("use the data directory {}", home.path().display()), cause)
                .hint("Make it writable, or set SIGNALBOX_HOME to a folder that is.")
        };
        let lock = File::options()
            .append(true)
            .create(true)
            .read(true)
            .open(home.path().join("host.lock"));
        let lock = lock.map_err(unusable)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(unusable(cause)),
        }
        logging::start(home);
        tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "starting");
        let host =
            Host::start(home.clone(), stay).await.inspect_err(|why| tracing::error!(%why))?;
        let socket = Socket::bind(home).map_err(unusable)?;
        Ok(Some(Self::serving(host, socket, lock)))
    }

    /// Begins to accept clients. Not async, so that the protocol's dispatch is compiled here and
    /// not in each launcher.
    fn serving(host: Arc<Host>, socket: Socket, lock: File) -> Self {
        let accepting = AbortOnDropHandle::new(tokio::spawn(accept(socket, host.clone())));
        Self { host, accepting, _lock: lock }
    }

    /// Resolves when the host has yielded, or is no longer needed.
    pub async fn wants_to_quit(&self) {
        self.host.wants_to_quit().await;
    }

    /// Interrupts running turns and ends jobs. Clients still hear of that.
    pub async fn quit(self) {
        self.host.quit().await;
        self.accepting.abort();
        self.accepting.await.ok();
        tracing::info!("stopped");
    }
}

async fn accept(socket: Socket, host: Arc<Host>) {
    let mut connections = JoinSet::new();
    let call_cache = Arc::new(CallCache::default());
    loop {
        tokio::select! {
            accepted = socket.accept() => match accepted {
                Ok(stream) => {
                    connections.spawn(connection::serve(host.clone(), call_cache.clone(), stream));
                }
                Err(cause) => {
                    // Most likely out of descriptors; trying again at once would spin.
                    tracing::warn!(%cause, "could not accept a client");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
            Some(_) = connections.join_next() => {}
        }
    }
}

/// Resolves on Ctrl-C, or when the system asks this process to end. Call it before anyone is told
/// that the process is up: from then on the signals no longer kill it.
pub fn quit_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let signals = (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_close());

    let deaf = |cause| Error::io("listen for signals", cause);
    let (mut interrupt, mut terminate) = (signals.0.map_err(deaf)?, signals.1.map_err(deaf)?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
