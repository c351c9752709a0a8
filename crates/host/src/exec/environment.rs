//! The environment variables that a program in a workspace gets.

use std::sync::Arc;

use model::{Result, Workspace};
use process::Environment;

use crate::core::Core;
use crate::models::ModelRegistry;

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

    /// What an agent's command or a script gets: the workspace's variables, and no provider's key.
    pub(crate) async fn for_command(
        &self,
        workspace: &Workspace,
        environment: &Environment,
    ) -> Result<Environment> {
        self.with_workspace(workspace, self.models.without_keys(environment).await?).await
    }

    /// Adds the `SIGNALBOX_` variables that describe a workspace.
    pub(crate) async fn with_workspace(
        &self,
        workspace: &Workspace,
        environment: Environment,
    ) -> Result<Environment> {
        let project = workspace.project.clone();
        let folder = self.core.db(move |db| db.project(&project)).await?.path;
        Ok(environment.with([
            ("SIGNALBOX_PORT", self.port(workspace).await?.to_string().into()),
            ("SIGNALBOX_WORKSPACE", workspace.name.clone().into()),
            ("SIGNALBOX_PROJECT_FOLDER", folder.into_os_string()),
        ]))
    }
}
