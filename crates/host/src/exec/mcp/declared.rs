//! The servers that config.toml and a repository declare.

use std::collections::HashSet;
use std::path::PathBuf;

use mcp::{Entry, ServerSpec};
use model::{Error, ErrorCode, FileProblem, Result, TrustKind, Workspace};
use protocol::{Trust, TrustItem};

use super::McpRegistry;
use crate::core::blocking;
use crate::settings::trust_hash;

const FILES: [&str; 2] = [".mcp.json", ".pi/mcp.json"];

pub(super) struct DeclaredServer {
    pub name: String,
    /// The hash of all of the entry, so an edit to it ends its trust and its tools' allowances.
    pub hash: String,
    pub spec: Result<ServerSpec, String>,
    /// Its trust, if a repository declares it.
    pub trust: Option<TrustItem>,
}

impl DeclaredServer {
    fn own(Entry { name, spec, .. }: Entry) -> Self {
        // Turning it off and on again is no edit.
        let what = spec.as_ref().map(|spec| ServerSpec { enabled: None, ..spec.clone() }).ok();
        let text = serde_json::json!(["config.toml", what]).to_string();
        Self { hash: trust_hash(TrustKind::McpServer, &name, &text), name, spec, trust: None }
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
        let mut checkouts = vec![project.path, workspace.path.clone()];
        checkouts.dedup();
        blocking(move || {
            let problems = read_checkouts(&checkouts, &trusted, &mut declared);
            Ok((declared, problems))
        })
        .await
    }

    /// The servers' part of what a repository holds that needs trust.
    pub(crate) async fn trust(&self, workspace: &Workspace) -> Result<Trust> {
        let (declared, problems) = self.add_repository_servers(Vec::new(), Some(workspace)).await?;
        let enabled =
            declared.into_iter().filter(|it| it.spec.as_ref().is_ok_and(ServerSpec::is_enabled));
        Ok(Trust { items: enabled.filter_map(|it| it.trust).collect(), problems })
    }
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
                    declared.push(DeclaredServer { name, hash, spec: Ok(spec), trust: Some(item) });
                }
            }
        }
    }
    problems
}
