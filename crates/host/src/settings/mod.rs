//! What the person and their repositories have set: config.toml, each project's files, guidance,
//! themes and view state. Files are read afresh for each use, so an edit applies at once.

mod caps;
mod config_edit;
mod config_file;
mod guidance;
mod project_page;
mod scripts;
mod suggestions;
mod themes;
mod view_state;

use std::sync::Arc;

pub(crate) use ::guidance::trust_hash;
use config::{ProjectFile, ProjectFiles};
use model::{ProjectId, Result};

pub(crate) use self::caps::check_amount;
pub(crate) use self::config_edit::ConfigEdit;
pub(crate) use self::config_file::{
    Config, ConfigFile, ForgeTable, SearchTable, check_provider_id, located, split_model,
};
pub(crate) use self::scripts::DeclaredScript;
pub(crate) use self::suggestions::suggested_setup;
use crate::core::{Core, blocking};
use crate::workspace::Workspaces;

pub(crate) struct Settings {
    core: Arc<Core>,
    workspaces: Arc<Workspaces>,
    pub(crate) config: ConfigFile,
}

impl Settings {
    pub(crate) fn new(core: &Arc<Core>, workspaces: &Arc<Workspaces>) -> Arc<Self> {
        let config = ConfigFile::within(core.home.path());
        Arc::new(Self { core: core.clone(), workspaces: workspaces.clone(), config })
    }

    pub(crate) async fn project_files(&self, project: &ProjectId) -> Result<ProjectFiles> {
        Ok(ProjectFiles(self.workspaces.project(project).await?.path))
    }

    pub(crate) async fn project_file(&self, project: &ProjectId) -> Result<ProjectFile> {
        let files = self.project_files(project).await?;
        blocking(move || files.require()).await
    }
}
