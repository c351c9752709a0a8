//! The only owner of state. It composes the crates below it, and knows no transport.
//!
//! Each folder is an owner: it holds its own state, calls only the folders listed before it in
//! SPEC.md, and reaches those after it through events.

// The futures of archiving nest deeper than the compiler follows by default to prove them `Send`.
#![recursion_limit = "256"]

mod chat;
mod checks;
mod code;
mod core;
mod exec;
mod forge;
mod history;
mod landing;
mod models;
mod navigation;
mod review;
mod rpc;
mod settings;
mod specs;
mod views;
mod workflow;
mod workspace;

use std::sync::Arc;

use futures::future::BoxFuture;
use model::Result;

use crate::chat::Chats;
use crate::checks::Checks;
use crate::code::Code;
use crate::core::Core;
pub use crate::core::{Home, Notices, Stay};
use crate::exec::Exec;
use crate::forge::Forges;
use crate::history::History;
use crate::landing::Landings;
use crate::models::ModelRegistry;
use crate::navigation::Navigation;
use crate::review::Reviews;
pub use crate::rpc::Session;
use crate::settings::Settings;
use crate::specs::Specs;
use crate::views::{Doctor, Overview, SignalBoard, Storage};
use crate::workflow::Workflow;
use crate::workspace::Workspaces;

/// Every owner, wired together.
pub struct Host {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    settings: Arc<Settings>,
    models: Arc<ModelRegistry>,
    code: Code,
    specs: Arc<Specs>,
    exec: Arc<Exec>,
    navigation: Navigation,
    chats: Arc<Chats>,
    checks: Arc<Checks>,
    reviews: Arc<Reviews>,
    history: Arc<History>,
    landings: Arc<Landings>,
    forges: Arc<Forges>,
    workflow: Workflow,
    overview: Arc<Overview>,
    signals: Arc<SignalBoard>,
    storage: Storage,
    doctor: Doctor,
}

impl Host {
    /// Opens the data directory, and finishes what a dead host left undone. The caller must hold
    /// the directory's lock.
    ///
    /// Boxed, because each crate that awaits a bare future compiles all that it reaches again.
    pub fn start(home: Home, stay: Stay) -> BoxFuture<'static, Result<Arc<Self>>> {
        Box::pin(async move {
            let host = Self::new(Core::open(home, stay).await?);
            host.models.follow_login();
            host.workspaces.settle_all().await?;
            host.exec.sweep_hook_files().await?;
            host.chats.recover().await?;
            host.workflow.recover(stay).await?;
            Ok(Arc::new(host))
        })
    }

    fn new(core: Arc<Core>) -> Self {
        let workspaces = Workspaces::new(&core);
        let settings = Settings::new(&core, &workspaces);
        let models = ModelRegistry::new(&core, &settings);
        let code = Code::new(&workspaces);
        let specs = Specs::new(&core, &workspaces, &settings);
        let exec = Exec::new(&core, &workspaces, &settings, &models);
        let chats = Chats::new(&core, &workspaces, &settings, &models, &specs, &exec);
        let checks = Checks::new(&core, &workspaces, &settings, &exec, &chats);
        let reviews = Reviews::new(&core, &workspaces, &models, &specs, &chats);
        let history = History::new(&core, &workspaces, &exec, &chats);
        let landings = Landings::new(&core, &workspaces, &settings, &models, &specs, &checks);
        let forges = Forges::new(&core, &workspaces, &settings, &exec, &chats, &reviews, &landings);
        let workflow = Workflow::new(workflow::Services {
            core: core.clone(),
            workspaces: workspaces.clone(),
            settings: settings.clone(),
            models: models.clone(),
            specs: specs.clone(),
            exec: exec.clone(),
            chats: chats.clone(),
            checks: checks.clone(),
            reviews: reviews.clone(),
            history: history.clone(),
            landings: landings.clone(),
            forges: forges.clone(),
        });
        Self {
            overview: Overview::new(&core, &workspaces, &chats, &workflow.states),
            signals: SignalBoard::new(&core, &workspaces, &settings, &checks, &landings, &forges),
            navigation: Navigation::new(&core, &workspaces, &settings, &exec),
            storage: Storage::new(&core),
            doctor: Doctor::new(&core, &models, &exec),
            core,
            workspaces,
            settings,
            models,
            code,
            specs,
            exec,
            chats,
            checks,
            reviews,
            history,
            landings,
            forges,
            workflow,
        }
    }

    /// Resolves when the host has yielded, or is no longer needed.
    pub async fn wants_to_quit(&self) {
        self.core.lifetime.wants_to_quit().await;
    }

    /// Interrupts running turns, waits for their receipts, and ends every job and terminal.
    pub async fn quit(&self) {
        self.core.lifetime.end().await;
        self.chats.idle_agents.end(|_, _| true).await;
        self.navigation.stop_servers();
        self.exec.stop_all().await;
        if let Err(cause) =
            self.core.db(|db| db.erase_discarded_threads().and_then(|()| db.settle())).await
        {
            tracing::warn!(%cause, "the database keeps its write-ahead log");
        }
    }
}
