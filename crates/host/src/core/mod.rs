//! What every owner depends on: the data directory, the database, the bus to clients, events
//! between owners, and the host's lifetime.

mod bus;
pub(crate) mod caller;
mod events;
mod home;
mod lifetime;
mod login;
mod memory;

use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, Result};
use process::Environment;
use store::Database;
use tokio_util::task::AbortOnDropHandle;

pub use self::bus::Notices;
pub(crate) use self::bus::{Bus, Listener};
pub(crate) use self::events::Emitter;
pub use self::home::Home;
pub use self::lifetime::Stay;
pub(crate) use self::lifetime::{Hold, Lifetime};
pub(crate) use self::memory::release_memory;

/// A task that runs for as long as any subscriber holds it.
pub(crate) type SharedTask = Arc<AbortOnDropHandle<()>>;

pub(crate) struct Core {
    pub(crate) home: Home,
    /// The database, for code that already blocks. All other code goes through `db`.
    pub(crate) database: Arc<Database>,
    pub(crate) bus: Bus,
    pub(crate) lifetime: Lifetime,
    pub(crate) login: login::Login,
}

impl Core {
    pub(crate) async fn open(home: Home, stay: Stay) -> Result<Arc<Self>> {
        process::allow_more_open_files();
        let path = home.database();
        let database = Arc::new(blocking(move || Database::open(&path)).await?);
        let (bus, login) = (Bus::default(), login::Login::new(stay));
        Ok(Arc::new(Self { home, database, bus, lifetime: Lifetime::new(stay), login }))
    }

    /// Runs `work` on the database, off the executor.
    pub(crate) async fn db<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let database = self.database.clone();
        blocking(move || work(&database)).await
    }

    /// The person's login environment, read on first use.
    pub(crate) async fn environment(&self) -> Environment {
        self.login.environment().await
    }
}

/// Holds on to something for a while, or until the result is dropped.
pub(crate) fn keep_for(
    held: impl Send + 'static,
    time: std::time::Duration,
) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        tokio::time::sleep(time).await;
        drop(held);
    }))
}

/// The `signalbox` command. The desktop app has it beside itself.
pub(crate) fn signalbox_command(environment: &Environment) -> Option<PathBuf> {
    let name = format!("signalbox{}", std::env::consts::EXE_SUFFIX);
    let beside = std::env::current_exe().ok().map(|this| this.with_file_name(&name));
    let on_path = || which::which_in(&name, environment.get("PATH"), "/").ok();
    beside.filter(|program| program.is_file()).or_else(on_path)
}

/// Runs synchronous work off the executor, in the caller's span. A panic in it becomes an error.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (span, work) = (tracing::Span::current(), caller::carried(work));
    tokio::task::spawn_blocking(move || span.in_scope(work)).await.map_err(Error::internal)?
}
