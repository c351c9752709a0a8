//! The servers that config.toml, a repository and plugins declare.

use std::collections::HashSet;
use std::path::PathBuf;

use guidance::{Plugin, PluginStore, Report};
use mcp::{Entry, ServerSpec};
use model::{Error, ErrorCode, FileProblem, Origin, Result, TrustKind, Workspace};
use protocol::{Extension, ExtensionKind, ExtensionStatus, Trust, TrustItem};

use super::McpRegistry;
use super::of_plugins::{placed, plugin_servers};
use crate::core::blocking;
use crate::settings::trust_hash;

const FILES: [&str; 2] = [".mcp.json", ".pi/mcp.json"];

pub(super) struct DeclaredServer {
    pub name: String,
    /// The hash of all of the entry, so an edit to it ends its trust and its tools' allowances.
    pub hash: String,
    pub spec: Result<ServerSpec, String>,
    /// Its trust, if a repository declares it; or that of its plugin.
    pub trust: Option<TrustItem>,
    /// The folder of the plugin that brings it, and the one for that plugin's data.
    pub plugin_folders: Option<[PathBuf; 2]>,
}

impl DeclaredServer {
    fn own(Entry { name, spec, .. }: Entry) -> Self {
        // Turning it off and on again is no edit.
        let what = spec.as_ref().map(|spec| ServerSpec { enabled: None, ..spec.clone() }).ok();
        let text = serde_json::json!(["config.toml", what]).to_string();
        Self {
            hash: trust_hash(TrustKind::McpServer, &name, &text),
            name,
            spec,
            trust: None,
            plugin_folders: None,
        }
    }

    pub(super) fn usable(&self) -> Result<&ServerSpec> {
        let name = &self.name;
        let spec = self.spec.as_ref().map_err(|why| {
            Error::new(ErrorCode::Config, format!("The MCP server {name} is broken. {why}"))
        })?;
        if !spec.is_enabled() {
            return Err(
                Error::invalid(format!("The MCP server {name} is off.")).hint("Turn it on.")
            );
        }
        if self.trust.as_ref().is_some_and(|item| !item.trusted) {
            return Err(Error::invalid(format!("The MCP server {name} is not trusted."))
                .hint("Read its entry, then trust it in Settings or with `signalbox trust`."));
        }
        Ok(spec)
    }
}

impl McpRegistry {
    /// Every entry. The first of a name counts: the person's, the project folder's, then the workspace's.
    pub(super) async fn declared_servers(
        &self,
        workspace: Option<&Workspace>,
    ) -> Result<(Vec<DeclaredServer>, Vec<FileProblem>)> {
        let file = self.settings.config.clone();
        let own = blocking(move || Ok(mcp::entries(&file.read()?.mcp))).await?;
        self.add_repository_servers(own.into_iter().map(DeclaredServer::own).collect(), workspace)
            .await
    }

    async fn add_repository_servers(
        &self,
        mut declared: Vec<DeclaredServer>,
        workspace: Option<&Workspace>,
    ) -> Result<(Vec<DeclaredServer>, Vec<FileProblem>)> {
        let Some(workspace) = workspace else { return Ok((declared, Vec::new())) };
        let id = workspace.project.clone();
        let (project, trusted) =
            self.core.db(move |db| Ok((db.project(&id)?, db.trusted(&id)?))).await?;
        let mut checkouts = vec![project.path.clone(), workspace.path.clone()];
        checkouts.dedup();
        if workspace.foreign.is_some() {
            checkouts.truncate(1);
        }
        let store = PluginStore::within(self.core.home.path());
        blocking(move || {
            let mut problems = read_checkouts(&checkouts, &trusted, &mut declared);
            for plugin in store.installed(&trusted, &mut Report::default()) {
                problems.extend(read_plugin(&plugin, project.id.as_str(), &mut declared));
            }
            Ok((declared, problems))
        })
        .await
    }

    /// The servers' part of what a repository holds that needs trust.
    pub(crate) async fn trust(&self, workspace: &Workspace) -> Result<Trust> {
        let (declared, problems) = self.add_repository_servers(Vec::new(), Some(workspace)).await?;
        let enabled =
            declared.into_iter().filter(|it| it.spec.as_ref().is_ok_and(ServerSpec::is_enabled));
        let own = enabled.filter(|it| it.plugin_folders.is_none());
        Ok(Trust { items: own.filter_map(|it| it.trust).collect(), problems })
    }

    /// The servers' part of the list of all that was found.
    pub(crate) async fn extensions(
        &self,
        workspace: &Workspace,
    ) -> Result<(Vec<Extension>, Vec<FileProblem>)> {
        let (declared, problems) = self.declared_servers(Some(workspace)).await?;
        let config = self.settings.config.path().display().to_string();
        let listed = declared.into_iter().map(|it| Extension {
            kind: ExtensionKind::McpServer,
            about: it.spec.as_ref().map_or_else(String::clone, ServerSpec::target),
            path: it.trust.as_ref().map_or(&config, |item| &item.path).clone(),
            origin: match (&it.trust, &it.plugin_folders) {
                (None, _) => Origin::User,
                (Some(_), None) => Origin::Project,
                (Some(_), Some(_)) => Origin::Plugin,
            },
            status: match it.usable() {
                Ok(_) => ExtensionStatus::On,
                Err(_) if it.spec.as_ref().is_ok_and(ServerSpec::is_enabled) => {
                    ExtensionStatus::Untrusted
                }
                Err(_) => ExtensionStatus::Off,
            },
            name: it.name,
        });
        Ok((listed.collect(), problems))
    }
}

fn read_plugin(
    plugin: &Plugin,
    project: &str,
    declared: &mut Vec<DeclaredServer>,
) -> Vec<FileProblem> {
    let mut problems = Vec::new();
    for (file, Entry { name, line, spec, .. }) in plugin_servers(plugin) {
        let path = file.shown_path.clone();
        match spec {
            _ if declared.iter().any(|it| it.name == name) => {}
            Err(why) => {
                let message = format!("The server {name:?} is left out. {why}");
                problems.push(FileProblem { path, line, message });
            }
            Ok(spec) => declared.push(DeclaredServer {
                hash: trust_hash(
                    TrustKind::McpServer,
                    &name,
                    &format!("{} {project}", plugin.trust_hash),
                ),
                trust: Some(TrustItem {
                    kind: TrustKind::Plugin,
                    name: plugin.name.clone(),
                    path,
                    text: spec.in_full(),
                    hash: plugin.trust_hash.clone(),
                    trusted: plugin.trusted,
                }),
                spec: Ok(placed(spec, plugin, file, project)),
                plugin_folders: Some([plugin.root.clone(), plugin.data_folder(project)]),
                name,
            }),
        }
    }
    problems
}

fn read_checkouts(
    checkouts: &[PathBuf],
    trusted: &HashSet<String>,
    declared: &mut Vec<DeclaredServer>,
) -> Vec<FileProblem> {
    let mut problems = Vec::new();
    let mut taken: HashSet<String> = declared.iter().map(|it| it.name.clone()).collect();
    for (checkout, file) in checkouts.iter().flat_map(|it| FILES.map(|file| (it, file))) {
        let mut complain = |line, message| {
            let problem = FileProblem { path: file.to_owned(), line, message };
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        };
        let entries = mcp::read_file(&checkout.join(file)).unwrap_or_else(|(line, message)| {
            complain(line, message);
            Vec::new()
        });
        for Entry { name, canonical, line, spec } in entries {
            match spec {
                _ if !taken.insert(name.clone()) => {}
                Err(why) => complain(line, format!("The server {name:?} is left out. {why}")),
                Ok(spec) => {
                    let hash = trust_hash(TrustKind::McpServer, &name, &canonical);
                    let item = TrustItem {
                        kind: TrustKind::McpServer,
                        name: name.clone(),
                        path: file.to_owned(),
                        text: spec.in_full(),
                        trusted: trusted.contains(&hash),
                        hash: hash.clone(),
                    };
                    declared.push(DeclaredServer {
                        name,
                        hash,
                        spec: Ok(spec),
                        trust: Some(item),
                        plugin_folders: None,
                    });
                }
            }
        }
    }
    problems
}
