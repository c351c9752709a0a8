//! The environment variables that a program in a workspace gets.

use std::ops::Range;
use std::sync::Arc;

use model::{Result, Workspace};
use process::Environment;

use crate::core::Core;
use crate::models::{KeyVariables, ModelRegistry};

/// The start of the workspaces' port ranges. The ranges end below 32768, where systems begin to
/// hand out ports of their own.
const FIRST_PORT: u32 = 25_000;
const PORT_RANGES: u32 = 750;
const PORTS_EACH: u32 = 10;

pub(crate) struct Environments {
    core: Arc<Core>,
    models: Arc<ModelRegistry>,
}

impl Environments {
    pub(super) fn new(core: &Arc<Core>, models: &Arc<ModelRegistry>) -> Arc<Self> {
        Arc::new(Self { core: core.clone(), models: models.clone() })
    }

    /// The first of the workspace's own ports.
    pub(crate) async fn port(&self, workspace: &Workspace) -> Result<u16> {
        let id = workspace.id.clone();
        let range = self.core.db(move |db| db.port_range(&id, PORT_RANGES)).await?;
        Ok((FIRST_PORT + range * PORTS_EACH) as u16)
    }

    pub(super) async fn ports(&self, workspace: &Workspace) -> Result<Range<u16>> {
        self.port(workspace).await.map(|first| first..first + PORTS_EACH as u16)
    }

    /// What the person's own programs get in a workspace: the project's environment, and the
    /// `SIGNALBOX_` variables that describe the workspace.
    pub(crate) async fn with_workspace(
        &self,
        workspace: &Workspace,
        environment: Environment,
    ) -> Result<Environment> {
        self.with_port(workspace, self.without_port(workspace, environment).await?).await
    }

    pub(super) async fn with_port(
        &self,
        workspace: &Workspace,
        environment: Environment,
    ) -> Result<Environment> {
        Ok(environment.with([("SIGNALBOX_PORT", self.port(workspace).await?.to_string())]))
    }

    /// As `with_workspace`, for a look that runs nothing, and so need not take up a range of ports.
    pub(super) async fn without_port(
        &self,
        workspace: &Workspace,
        environment: Environment,
    ) -> Result<Environment> {
        let project = workspace.project.clone();
        let folder = self.core.db(move |db| db.project(&project)).await?.path;
        let environment = self.core.login.for_project(environment, [&folder, &workspace.path]);
        Ok(environment.with([
            ("SIGNALBOX_WORKSPACE", workspace.name.clone().into()),
            ("SIGNALBOX_PROJECT_FOLDER", folder.into_os_string()),
        ]))
    }

    /// The filter for a project whose commands may have the variables in `shared`.
    pub(super) async fn secret_filter(&self, shared: &[String]) -> Result<SecretFilter> {
        let mut names = self.models.key_variables().await?;
        names.shared.extend_from_slice(shared);
        Ok(SecretFilter(names))
    }
}

/// Tells which variables a program is not to get.
pub(super) struct SecretFilter(KeyVariables);

impl SecretFilter {
    pub(super) fn sharing_nothing(self) -> Self {
        Self(KeyVariables { shared: Vec::new(), ..self.0 })
    }

    /// Whether a variable is a secret that commands do not get. What is secret in it is masked from
    /// now on, shared or not.
    pub(super) fn withholds(&self, name: &str, value: &str) -> bool {
        if self.is_key(name) {
            model::learn_secret(value);
        }
        model::learn_secret_in(name, value);
        // Without a sandbox, a command has no other way to the network. The agent's socket is no
        // secret, and the sandbox takes it away.
        let is_needed = name.to_uppercase().ends_with("_PROXY") || name == "SSH_AUTH_SOCK";
        (self.is_key(name) || model::looks_secret(name, value) && !is_needed)
            && !self.is_shared(name)
    }

    /// `environment` without its secrets, and the names of those.
    pub(super) fn apply(&self, environment: Environment) -> (Environment, Vec<String>) {
        let all = environment
            .iter()
            .map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy()));
        let withheld = all.filter(|(name, value)| self.withholds(name, value));
        let withheld: Vec<String> = withheld.map(|(name, _)| name.into_owned()).collect();
        (environment.keeping(|name| withheld.iter().all(|it| it != name)), withheld)
    }

    /// `environment` without the providers' keys alone, for a program that the person has set up.
    pub(super) fn without_keys(&self, environment: Environment) -> Environment {
        environment.keeping(|name| !self.is_key(name) || self.is_shared(name))
    }

    fn is_key(&self, name: &str) -> bool {
        self.0.keys.iter().any(|key| key == name)
    }

    fn is_shared(&self, name: &str) -> bool {
        self.0.shared.iter().any(|shared| shared == name)
    }
}
