//! A client's session, and the handler of each method. A handler resolves its references, and
//! calls one owner.

mod chats;
mod code;
mod exec;
mod forge;
mod host;
mod models;
#[cfg(test)]
mod panics;
mod review;
mod settings;
mod subscriptions;
mod workspaces;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use model::{Error, ErrorCode, Project, ProjectId, Result, Workspace, WorkspaceId};
use parking_lot::Mutex;
use process::Environment;
use protocol::{Hello, PROTOCOL_VERSION, Topic, WorkspaceRef};

use crate::Host;
use crate::chat::Initiator;
use crate::code::Searches;
use crate::core::{Hold, Listener, Notices, SharedTask, caller};
use crate::exec::TerminalViews;

/// One client's connection. It answers every method of the table.
///
/// A call must be polled to its end even if the client leaves: a landing must not stop halfway.
pub struct Session {
    host: Arc<Host>,
    /// Where the client runs.
    directory: Option<PathBuf>,
    /// The client's own environment variables.
    variables: Arc<BTreeMap<String, String>>,
    /// Whether someone there can answer a question.
    can_ask: bool,
    listener: Arc<Listener>,
    /// What runs only because this session subscribes to a topic.
    watches: Mutex<HashMap<Topic, SharedTask>>,
    terminal_views: TerminalViews,
    searches: Searches,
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
        let (listener, notices) = host.core.bus.listen();
        let session = Self {
            _hold: host.core.lifetime.hold(),
            host,
            directory: hello.directory,
            listener,
            watches: Mutex::default(),
            terminal_views: Default::default(),
            searches: Default::default(),
            can_ask: hello.unattended != Some(true),
            variables: Arc::new(hello.environment.unwrap_or_default()),
        };
        Ok((session, notices))
    }

    /// Runs one of this client's calls, so that the hooks which it sets off get its variables.
    pub fn on_behalf<F: Future>(&self, call: F) -> impl Future<Output = F::Output> + use<F> {
        caller::act_for(self.variables.clone(), call)
    }

    /// This client, as the one who starts a turn.
    fn initiator(&self) -> Initiator {
        Initiator::person(self.variables.clone(), self.can_ask).at(self.directory.clone())
    }

    async fn environment(&self) -> Environment {
        self.initiator().environment(&self.host.core).await
    }

    /// The project with this id, or else the one that holds the session's directory.
    async fn project(&self, id: Option<ProjectId>) -> Result<Project> {
        match (id, &self.directory) {
            (Some(id), _) => self.host.workspaces.project(&id).await,
            (None, Some(directory)) => self.host.workspaces.project_at(directory.clone()).await,
            (None, None) => {
                Err(Error::invalid("No project was named.").hint("Open a project, or give its id."))
            }
        }
    }

    /// The workspace with this id, or else with this name in the session's project.
    async fn workspace(&self, WorkspaceRef(reference): &WorkspaceRef) -> Result<Workspace> {
        let workspaces = &self.host.workspaces;
        match workspaces.get(&WorkspaceId(reference.clone())).await {
            Err(error) if error.code == ErrorCode::NotFound && self.directory.is_some() => {
                let named = workspaces.named(&self.project(None).await?, reference).await?;
                workspaces.get(&named.id).await
            }
            found => found,
        }
    }

    /// A client's path in full. A relative one starts at the client's directory, not the host's.
    fn resolve(&self, path: PathBuf) -> Result<PathBuf> {
        let below_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
        match (below_home, &self.directory) {
            (Some((rest, home)), _) => Ok(home.join(rest)),
            _ if path.is_absolute() => Ok(path),
            (_, Some(directory)) => Ok(directory.join(path)),
            _ => Err(Error::invalid(format!("{path:?} is not a full path."))
                .hint("Give the folder's path from the root.")),
        }
    }
}
