//! The only owner of state. It composes the crates below it, one module a method family, and
//! knows no transport.

mod agents;
mod archive;
mod attempts;
mod authors;
mod bus;
mod chats;
mod checks;
mod collisions;
mod config;
mod diffs;
mod doctor;
mod editors;
mod files;
mod folders;
mod forge;
mod guidance;
mod history;
mod home;
mod inbox;
mod jobs;
mod journal;
mod landing;
mod lease;
mod lifetime;
mod mcp;
mod memory;
mod models;
mod money;
mod permissions;
mod projects;
mod review;
mod sandbox;
mod scripts;
mod search;
mod session;
mod signals;
mod snapshots;
mod specs;
mod starts;
mod storage;
mod subscriptions;
mod terminals;
mod themes;
mod trust;
mod viewer;
mod watch;
mod whereabouts;
mod workspaces;

use std::sync::Arc;

use futures::future::BoxFuture;
use model::{Error, Result};
use process::Environment;
use store::Store;
use tokio::sync::OnceCell;

pub use bus::Notices;
pub use home::Home;
pub use lifetime::Stay;
pub use providers::{Keychain, root_cause};
pub use session::Session;

pub struct Host {
    home: Home,
    store: Arc<Store>,
    bus: bus::Bus,
    login: OnceCell<Environment>,
    mechanism: OnceCell<Result<process::Mechanism, String>>,
    lifetime: lifetime::Lifetime,
    caps: money::LastCaps,
    chats: chats::LiveChats,
    jobs: Arc<jobs::AllJobs>,
    leases: lease::Leases,
    mcp: mcp::AllServers,
    models: Arc<models::Sources>,
    offers: agents::Offers,
    repositories: projects::Repositories,
    scripts: scripts::AllScripts,
    signals: signals::Board,
    /// Held while comments or Viewed marks are read in order to change them.
    reviewing: tokio::sync::Mutex<()>,
    specs: specs::Indexes,
    terminals: terminals::AllTerminals,
    watches: watch::Watches,
    /// Held from reading a summary until it is published, so that a stale one never wins.
    announcing: tokio::sync::Mutex<()>,
}

impl Host {
    /// The caller must hold the data directory's lock.
    ///
    /// Boxed, because each crate that awaits a bare future compiles all that it reaches again.
    pub fn start(home: Home, stay: Stay) -> BoxFuture<'static, Result<Arc<Self>>> {
        Box::pin(Self::recovered(home, stay))
    }

    async fn recovered(home: Home, stay: Stay) -> Result<Arc<Self>> {
        let database = home.database();
        let store = blocking(move || Store::open(&database)).await?;
        let host = Arc::new(Self {
            mcp: mcp::AllServers::within(&home),
            models: models::Sources::within(&home),
            home,
            store: Arc::new(store),
            bus: bus::Bus::default(),
            login: OnceCell::new(),
            mechanism: OnceCell::new(),
            lifetime: lifetime::Lifetime::new(stay),
            caps: Default::default(),
            chats: Default::default(),
            jobs: Default::default(),
            leases: Default::default(),
            offers: Default::default(),
            repositories: Default::default(),
            scripts: Default::default(),
            signals: Default::default(),
            reviewing: Default::default(),
            specs: Default::default(),
            terminals: Default::default(),
            watches: Default::default(),
            announcing: Default::default(),
        });
        host.settle_all().await?;
        host.recover_chats().await?;
        host.recover_team(stay).await?;
        Ok(host)
    }

    async fn db<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.store.clone();
        blocking(move || work(&store)).await
    }

    /// The person's login environment, read on first use.
    async fn environment(&self) -> Environment {
        let read = || async { blocking(|| Ok(Environment::login())).await.unwrap_or_default() };
        self.login.get_or_init(read).await.clone()
    }
}

/// Runs synchronous work off the executor. A panic in it becomes an error.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
