//! Life with a team: a project's remotes, and its forge's issues and pull requests.

mod description;
mod fixes;
mod foreign;
mod issues;
mod merging;
mod page;
mod polling;
mod push;
mod remotes;
mod reviewing;
mod settling;
mod sites;
mod sync;
mod tokens;
mod tracking;

use std::collections::HashMap;
use std::sync::Arc;

use model::{Error, WorkspaceId};
use parking_lot::Mutex;

use self::polling::Pollers;
pub(crate) use self::remotes::Remotes;
pub(crate) use self::sites::Sites;
use crate::chat::Chats;
use crate::core::{Core, Emitter};
use crate::exec::Exec;
use crate::landing::Landings;
use crate::review::Reviews;
use crate::settings::Settings;
use crate::workspace::Workspaces;

pub(crate) struct Forges {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    exec: Arc<Exec>,
    chats: Arc<Chats>,
    reviews: Arc<Reviews>,
    landings: Arc<Landings>,
    pub(crate) remotes: Arc<Remotes>,
    pub(crate) sites: Sites,
    pollers: Pollers,
    /// Held while a workspace's pull request is read and acted on, so that an old answer never wins.
    tracking: Mutex<HashMap<WorkspaceId, Arc<tokio::sync::Mutex<()>>>>,
    /// Why each pull request could not be read, the last time that it was tried.
    problems: Mutex<HashMap<WorkspaceId, Error>>,
    /// Held from looking for a pull request's workspace until it has one.
    checking_out: tokio::sync::Mutex<()>,
    /// Emitted when a task has taken in that its pull request was merged.
    pub(crate) merged: Emitter<WorkspaceId>,
}

impl Forges {
    pub(crate) fn new(
        core: &Arc<Core>,
        workspaces: &Arc<Workspaces>,
        settings: &Arc<Settings>,
        exec: &Arc<Exec>,
        chats: &Arc<Chats>,
        reviews: &Arc<Reviews>,
        landings: &Arc<Landings>,
    ) -> Arc<Self> {
        Arc::new(Self {
            core: core.clone(),
            workspaces: workspaces.clone(),
            exec: exec.clone(),
            chats: chats.clone(),
            reviews: reviews.clone(),
            landings: landings.clone(),
            remotes: Remotes::new(core, workspaces, settings, landings),
            sites: Sites::new(core, workspaces, settings),
            pollers: Pollers::default(),
            tracking: Mutex::default(),
            problems: Mutex::default(),
            checking_out: Default::default(),
            merged: Emitter::default(),
        })
    }

    /// Has the remotes and the forges of the followed projects asked now, unless they just were.
    pub(crate) fn wake(&self) {
        self.remotes.wake();
        self.pollers.wake();
    }
}
