//! The handlers for projects and workspaces.

use async_trait::async_trait;
use model::{Branch, Committed, Project, Result, Workspace};
use protocol::*;

use super::Session;
use crate::workspace::NewWorkspace;

#[async_trait]
impl ProjectMethods for Session {
    async fn project_open(&self, params: ProjectPath) -> Result<Opened> {
        self.host.workspaces.open(self.resolve(params.path)?).await
    }

    async fn project_init(&self, params: ProjectPath) -> Result<Opened> {
        self.host.workspaces.init(self.resolve(params.path)?).await
    }

    async fn project_first_commit(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        self.host.workspaces.first_commit(&project).await.map(|()| Nothing {})
    }

    async fn project_list(&self, _: Nothing) -> Result<Vec<Project>> {
        self.host.workspaces.projects().await
    }

    async fn project_clone(&self, params: CloneProject) -> Result<Opened> {
        let (parent, from) = (self.resolve(params.parent)?, self.directory.clone());
        self.host.workspaces.clone_project(&params.source, parent, params.name, from).await
    }

    async fn project_create(&self, params: CreateProject) -> Result<Opened> {
        self.host.workspaces.create_project(self.resolve(params.parent)?, params.name).await
    }

    async fn project_rename(&self, params: RenameProject) -> Result<Project> {
        let project = self.project(params.project).await?;
        self.host.workspaces.rename_project(project, &params.name).await
    }

    async fn project_forget(&self, params: InProject) -> Result<Project> {
        let project = self.project(params.project).await?;
        self.host.workspaces.forget(project).await
    }

    async fn project_shortcut(&self, params: InProject) -> Result<ProjectPath> {
        let project = self.project(params.project).await?;
        Ok(ProjectPath { path: self.host.workspaces.write_shortcut(&project).await? })
    }

    async fn project_branches(&self, params: InProject) -> Result<Vec<Branch>> {
        let project = self.project(params.project).await?;
        self.host.workspaces.branches(&project.id).await
    }
}

#[async_trait]
impl WorkspaceMethods for Session {
    async fn workspace_create(&self, params: CreateWorkspace) -> Result<Workspace> {
        let project = self.project(params.project).await?;
        let parent = match &params.on {
            Some(parent) => Some(self.workspace(parent).await?),
            None => None,
        };
        let new =
            NewWorkspace { name: params.name, base: params.base, branch: params.branch, at: None };
        let environment = self.environment().await;
        self.host.workflow.tasks.create_workspace(&project, new, parent, environment).await
    }

    async fn workspace_list(&self, params: InProject) -> Result<Vec<Workspace>> {
        let project = self.project(params.project).await?;
        self.host.workspaces.list(&project.id).await
    }

    async fn workspace_changes(&self, params: InWorkspace) -> Result<Changes> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workspaces.changes(&workspace).await
    }

    async fn workspace_rename(&self, params: RenameWorkspace) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workspaces.rename(workspace, &params.name).await
    }

    async fn workspace_commit(&self, params: CommitFiles) -> Result<Committed> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workspaces.commit(&workspace, params.message, params.snapshot).await
    }
}

#[async_trait]
impl ArchiveMethods for Session {
    async fn workspace_archive(&self, params: ArchiveWorkspace) -> Result<Archiving> {
        let workspace = self.workspace(&params.workspace).await?;
        let (discard, spare_terminals) =
            (params.discard.unwrap_or_default(), params.spare_terminals == Some(true));
        self.host
            .workflow
            .archiving
            .archive(&workspace, discard, spare_terminals, self.initiator())
            .await
    }

    async fn workspace_restore(&self, params: InWorkspace) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.archiving.restore(workspace, self.environment().await).await
    }

    async fn workspace_detach(&self, params: InWorkspace) -> Result<Workspace> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workspaces.detach(workspace).await
    }

    async fn workspace_purge(&self, params: InWorkspace) -> Result<Nothing> {
        let workspace = self.workspace(&params.workspace).await?;
        self.host.workflow.archiving.purge(&workspace, self.initiator()).await.map(|()| Nothing {})
    }
}
