//! MCP servers: which are declared, which may run, and those that do.

mod declared;
mod methods;
mod settings;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use futures::future::join_all;
use mcp::{Caller, News, Offer, Server, ServerSpec, Setting, Variables, Vault};
use model::{ChatId, Entry, Result, Workspace, WorkspaceId};
use parking_lot::Mutex;
use process::Environment;
use protocol::Event;
use tokio_util::sync::CancellationToken;

use crate::{Home, Host};
use declared::Declared;

/// A workspace's chats share its servers. Settings can also start one outside any project.
type Place = Option<WorkspaceId>;

pub(crate) struct AllServers {
    /// By the hash of their entries.
    started: Mutex<BTreeMap<(Place, String), Arc<Server>>>,
    vault: Arc<Vault>,
}

impl AllServers {
    pub(crate) fn within(home: &Home) -> Self {
        Self { started: Mutex::default(), vault: Vault::of(home.path()) }
    }

    async fn retire(&self, goes: impl Fn(&Place, &str) -> bool) {
        let gone: Vec<_> =
            self.started.lock().extract_if(.., |(place, hash), _| goes(place, hash)).collect();
        join_all(gone.iter().map(|(_, server)| server.retire())).await;
    }

    pub(crate) async fn stop_in(&self, workspace: &WorkspaceId) {
        self.retire(|place, _| place.as_ref() == Some(workspace)).await;
    }

    pub(crate) async fn stop_all(&self) {
        self.retire(|_, _| true).await;
    }

    /// Every workspace's server for one entry.
    fn of(&self, hash: &str) -> Vec<(Place, Arc<Server>)> {
        let started = self.started.lock();
        let its = started.iter().filter(|((_, its), _)| its == hash);
        its.map(|((place, _), server)| (place.clone(), server.clone())).collect()
    }
}

fn place_of(workspace: Option<&Workspace>) -> Place {
    workspace.map(|workspace| workspace.id.clone())
}

impl Host {
    /// Starts the workspace's servers for a turn, and returns what its model may call.
    pub(crate) async fn mcp_offer(
        self: &Arc<Self>,
        workspace: &Workspace,
        chat: &ChatId,
        environment: &Environment,
        caller: Caller,
        stop: &CancellationToken,
    ) -> Result<Offer> {
        let mut servers = Vec::new();
        for declared in self.usable_servers(Some(workspace)).await? {
            let server = self.server(Some(workspace), &declared, environment).await?;
            servers.push((server, declared.hash));
        }
        if servers.is_empty() {
            return Ok(Offer::default());
        }
        let briefed = self.log(chat).await?.into_iter().rev().find_map(|it| match it.entry {
            Entry::Briefing(briefing) => Some(briefing.tools),
            _ => None,
        });
        Ok(mcp::offer(servers, briefed.as_deref(), caller, stop).await)
    }

    /// Also ends those whose entry has changed, or may no longer run.
    async fn usable_servers(&self, workspace: Option<&Workspace>) -> Result<Vec<Declared>> {
        let mut usable = self.declared_servers(workspace).await?.0;
        usable.retain(|declared| declared.usable().is_ok());
        let here = place_of(workspace);
        let is_stale = |hash: &str| usable.iter().all(|declared| declared.hash != hash);
        self.mcp.retire(|place, hash| *place == here && is_stale(hash)).await;
        Ok(usable)
    }

    /// For after a change to trust or to config.toml: what was turned off ends at once.
    pub(crate) async fn mcp_changed(&self) {
        let mut places: Vec<Place> =
            self.mcp.started.lock().keys().map(|it| it.0.clone()).collect();
        places.dedup();
        for place in places {
            let reviewed = async {
                let workspace = match place.clone() {
                    Some(id) => Some(self.db(move |db| db.workspace(&id)).await?.0),
                    None => None,
                };
                self.usable_servers(workspace.as_ref()).await
            };
            if reviewed.await.is_err() {
                self.mcp.retire(|its, _| *its == place).await;
            }
        }
        self.bus.publish(Event::McpChanged);
    }

    /// It is not started yet, if it is new.
    async fn server(
        self: &Arc<Self>,
        workspace: Option<&Workspace>,
        declared: &Declared,
        environment: &Environment,
    ) -> Result<Arc<Server>> {
        let spec = declared.usable()?;
        let key = (place_of(workspace), declared.hash.clone());
        let setting = self.setting(workspace, declared, spec, environment).await?;
        let mut started = self.mcp.started.lock();
        if let Some(known) = started.get(&key) {
            known.use_variables(setting.variables.into_inner());
            return Ok(known.clone());
        }
        Ok(started.entry(key).or_insert(Server::new(setting)).clone())
    }

    async fn setting(
        self: &Arc<Self>,
        workspace: Option<&Workspace>,
        declared: &Declared,
        spec: &ServerSpec,
        variables: &Environment,
    ) -> Result<Setting> {
        let (folder, variables) = match workspace {
            Some(workspace) => (
                self.project_files(&workspace.project).await?.0,
                self.with_facts_of(workspace, variables.clone()).await?,
            ),
            None => (std::env::home_dir().unwrap_or_else(std::env::temp_dir), variables.clone()),
        };
        let given = self.without_keys(&variables).await?;
        let (host, name): (Weak<Self>, _) = (Arc::downgrade(self), declared.name.clone());
        let tell = move |news| {
            let Some(host) = host.upgrade() else { return };
            host.bus.publish(match news {
                News::Changed => Event::McpChanged,
                News::CouldNotStart(why) => Event::McpFailed { name: name.clone(), why },
            });
        };
        Ok(Setting {
            name: declared.name.clone(),
            spec: spec.clone(),
            workspace: workspace.map_or_else(|| folder.clone(), |it| it.path.clone()),
            folder,
            variables: Mutex::new(Variables { given, all: variables }),
            is_persons: declared.trust.is_none(),
            vault: self.mcp.vault.clone(),
            tell: Box::new(tell),
        })
    }
}
