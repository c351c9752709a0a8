use std::sync::Arc;

use futures::future::join_all;
use mcp::{Server, Standing};
use model::{Error, Result, Workspace};
use protocol::{
    AddMcpServer, EnableMcpServer, McpImported, McpLog, McpMethods, McpScope, McpServer,
    McpServers, McpSignIn, McpState, McpTool, NamedMcpServer, Nothing, WorkspaceRef,
};

use super::declared::Declared;
use super::{place_of, settings};
use crate::config::ConfigEdit;
use crate::{Session, blocking};

impl Session {
    async fn scope(&self, workspace: Option<WorkspaceRef>) -> Result<Option<Workspace>> {
        match workspace {
            Some(workspace) => self.workspace(&workspace).await.map(Some),
            None => Ok(None),
        }
    }

    async fn declared(&self, named: NamedMcpServer) -> Result<(Option<Workspace>, Declared)> {
        let workspace = self.scope(named.workspace).await?;
        let all = self.host.declared_servers(workspace.as_ref()).await?.0;
        let declared = all.into_iter().find(|declared| declared.name == named.name);
        Ok((workspace, declared.ok_or_else(|| settings::unknown(&named.name))?))
    }

    /// The one in this workspace, or else in another: from a project's home the person wants to
    /// know how the tasks' servers fare.
    fn shown(&self, workspace: Option<&Workspace>, declared: &Declared) -> Option<Arc<Server>> {
        let here = place_of(workspace);
        let all = self.host.mcp.of(&declared.hash).into_iter();
        let best = all.max_by_key(|(place, it)| (it.standing() != Standing::Idle, *place == here));
        best.map(|(_, server)| server)
    }

    async fn shown_or_new(&self, named: NamedMcpServer) -> Result<(Arc<Server>, Declared)> {
        let (workspace, declared) = self.declared(named).await?;
        declared.usable()?;
        let server = match self.shown(workspace.as_ref(), &declared) {
            Some(server) => server,
            None => {
                self.host.server(workspace.as_ref(), &declared, &self.environment().await).await?
            }
        };
        Ok((server, declared))
    }

    async fn describe(
        &self,
        workspace: Option<&Workspace>,
        declared: Declared,
    ) -> Result<McpServer> {
        let server = match self.shown(workspace, &declared) {
            _ if declared.usable().is_err() => None,
            Some(server) => Some(server),
            // It is not started by this, but it can tell whether it is signed in.
            None => Some(self.host.server(workspace, &declared, &self.environment().await).await?),
        };
        let status = match server {
            Some(server) => Some(server.status().await),
            None => None,
        };
        let state = match (&declared.spec, &status) {
            (Err(why), _) => McpState::Broken { message: why.clone() },
            (Ok(spec), None) if spec.is_enabled() => McpState::Untrusted,
            (Ok(_), None) => McpState::Off,
            (Ok(_), Some(status)) => match (status.sign_in_page.clone(), status.standing.clone()) {
                (Some(url), _) => McpState::SigningIn { url },
                (None, Standing::Idle) => McpState::Idle,
                (None, Standing::Starting) => McpState::Starting,
                (None, Standing::Running) => McpState::Running,
                (None, Standing::NeedsSignIn) => McpState::NeedsSignIn,
                (None, Standing::Failed(message)) => McpState::Failed { message },
            },
        };
        let tools = status.iter().flat_map(|status| &status.tools).map(|tool| McpTool {
            name: tool.name.clone(),
            description: tool.description.clone(),
            read_only: tool.read_only,
        });
        let spec = declared.spec.unwrap_or_default();
        Ok(McpServer {
            name: declared.name,
            target: spec.target(),
            remote: spec.url.is_some(),
            trust: declared.trust,
            state,
            signed_in: status.as_ref().is_some_and(|status| status.signed_in),
            tools: tools.collect(),
        })
    }

    async fn change_servers<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mcp::Vault, &mut ConfigEdit) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sources, vault) = (self.host.models.clone(), self.host.mcp.vault.clone());
        let outcome = blocking(move || sources.config.edit(|edit| work(&vault, edit))).await;
        self.host.mcp_changed().await;
        outcome
    }
}

#[async_trait::async_trait]
impl McpMethods for Session {
    async fn mcp_list(&self, McpScope { workspace }: McpScope) -> Result<McpServers> {
        let workspace = self.scope(workspace).await?;
        // One whose entry was edited must not run on while it is shown as off.
        self.host.usable_servers(workspace.as_ref()).await?;
        let (declared, problems) = self.host.declared_servers(workspace.as_ref()).await?;
        let own = declared.iter().filter(|it| it.trust.is_none()).map(|it| it.name.clone());
        let (own, environment) = (own.collect::<Vec<_>>(), self.environment().await);
        let pi_file = blocking(move || Ok(settings::pi_file_with_news(&environment, &own))).await?;
        let mut servers = Vec::new();
        for declared in declared {
            servers.push(self.describe(workspace.as_ref(), declared).await?);
        }
        let config_path = self.host.models.config.path.display().to_string();
        Ok(McpServers { servers, problems, config_path, pi_file })
    }

    async fn mcp_log(&self, named: NamedMcpServer) -> Result<McpLog> {
        let (workspace, declared) = self.declared(named).await?;
        let server = self.shown(workspace.as_ref(), &declared);
        Ok(McpLog { text: server.map(|server| server.log()).unwrap_or_default() })
    }

    async fn mcp_restart(&self, named: NamedMcpServer) -> Result<Nothing> {
        let (server, _) = self.shown_or_new(named).await?;
        server.stop().await;
        server.start();
        Ok(Nothing {})
    }

    async fn mcp_add(&self, new: AddMcpServer) -> Result<Nothing> {
        self.change_servers(|vault, edit| settings::add(vault, edit, new)).await?;
        Ok(Nothing {})
    }

    async fn mcp_enable(
        &self,
        EnableMcpServer { name, enabled }: EnableMcpServer,
    ) -> Result<Nothing> {
        self.change_servers(move |_, edit| {
            settings::entry(edit, &name)?;
            edit.enable_server(&name, enabled)
        })
        .await?;
        Ok(Nothing {})
    }

    async fn mcp_remove(&self, named: NamedMcpServer) -> Result<Nothing> {
        let (workspace, declared) = self.declared(named).await?;
        if let Some(item) = &declared.trust {
            return Err(Error::invalid(format!("{} is the repository's server.", item.name))
                .hint(format!("Stop trusting it, or take it out of {}.", item.path)));
        }
        if let Ok(spec) = &declared.spec {
            // One that is off has no server, and may hold a sign-in all the same.
            let environment = self.environment().await;
            let setting = self.host.setting(workspace.as_ref(), &declared, spec, &environment);
            Server::new(setting.await?).sign_out().await?;
        }
        self.change_servers(move |vault, edit| {
            if let Ok(spec) = &declared.spec {
                vault.forget_secrets(&declared.name, spec)?;
            }
            edit.remove_table("mcp", &declared.name);
            Ok(Nothing {})
        })
        .await
    }

    async fn mcp_import_pi(&self, _: Nothing) -> Result<McpImported> {
        let environment = self.environment().await;
        self.change_servers(move |vault, edit| settings::import(vault, edit, &environment)).await
    }

    async fn mcp_sign_in(&self, named: NamedMcpServer) -> Result<McpSignIn> {
        Ok(McpSignIn { url: self.shown_or_new(named).await?.0.sign_in().await? })
    }

    async fn mcp_sign_out(&self, named: NamedMcpServer) -> Result<Nothing> {
        let (shown, declared) = self.shown_or_new(named).await?;
        let all = self.host.mcp.of(&declared.hash);
        if all.iter().filter(|(_, server)| server.give_up_sign_in()).count() == 0 {
            shown.sign_out().await?;
            join_all(all.iter().map(|(_, server)| server.stop())).await;
        }
        Ok(Nothing {})
    }
}
