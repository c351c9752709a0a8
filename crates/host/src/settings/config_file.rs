//! Reading config.toml.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use config::{Source, TextFile, unusable};
use model::{Error, ErrorCode, FileProblem, ForgeKind, Result, SearchService, agent_name};
use providers::{BaseUrl, ProviderSpec};
use serde::{Deserialize, Serialize};

use super::caps;

const KEYS: [&str; 13] = [
    "default_model",
    "providers",
    "agents",
    "local_servers",
    "shared_keys",
    "catalogue_url",
    "mcp",
    "caps",
    "search",
    "write_titles",
    "forges",
    "auto_fetch",
    "language_servers",
];

/// What config.toml says. An unknown key is reported, and stops nothing: a newer version may have written it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    pub default_model: Option<String>,
    pub providers: BTreeMap<String, ProviderSpec>,
    pub agents: BTreeMap<String, acp::AgentSpec>,
    /// Where Detect looks, in place of the usual addresses.
    pub local_servers: Option<BTreeMap<String, BaseUrl>>,
    /// Variables that hold a provider's key, and that the agent's commands get all the same.
    pub shared_keys: Vec<String>,
    pub catalogue_url: Option<BaseUrl>,
    /// The MCP servers, left for `mcp::entries` to parse so that a broken one spoils nothing else.
    pub mcp: serde_json::Value,
    pub caps: caps::CapsTable,
    pub search: Option<SearchTable>,
    /// Whether a model writes each task's title. It does unless this is false.
    pub write_titles: Option<bool>,
    /// By the host of the remote, with its port if it has one.
    pub forges: BTreeMap<String, ForgeTable>,
    /// Whether remotes are fetched without being asked to. They are unless this is false.
    pub auto_fetch: Option<bool>,
    /// By language, the command to run in place of the usual ones. An empty one means none.
    pub language_servers: BTreeMap<String, Vec<String>>,
    /// Each provider in the file's order, with the file and line of its table.
    #[serde(skip)]
    pub provider_places: Vec<(String, String)>,
    /// Keys that are misspelt or misplaced.
    #[serde(skip)]
    pub unknown_keys: Vec<FileProblem>,
}

/// The service behind `web_search`.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SearchTable {
    pub service: SearchService,
    pub url: Option<BaseUrl>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ForgeTable {
    /// It may be left out where the host's name tells.
    pub kind: Option<ForgeKind>,
    pub api_url: Option<BaseUrl>,
    pub token_env: Option<String>,
}

/// The data directory's config.toml. Its methods block.
#[derive(Clone)]
pub(crate) struct ConfigFile {
    pub(super) file: TextFile,
    pub(super) writing: Arc<parking_lot::Mutex<()>>,
}

impl ConfigFile {
    pub(super) fn within(home: &Path) -> Self {
        Self { file: TextFile(home.join("config.toml")), writing: Arc::default() }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.0
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(self.path())
    }

    pub(crate) fn read(&self) -> Result<Config> {
        self.parse(&self.file.read()?)
    }

    pub(super) fn parse(&self, text: &str) -> Result<Config> {
        let source = Source { path: &self.path().display().to_string(), text };
        let place = |span| format!("{}, line {}", source.path, source.problem(span, "").line);
        let document = source.parse().map_err(unusable)?;
        let mut provider_places = Vec::new();
        if let Some(providers) = document.get("providers").and_then(|item| item.as_table_like()) {
            for (id, _) in providers.iter() {
                let place = place(providers.key(id).and_then(|key| key.span()));
                check_provider_id(id).map_err(|why| located(&place, why))?;
                provider_places.push((id.to_owned(), place));
            }
        }
        let default_place = place(document.get("default_model").and_then(|item| item.span()));
        let unknown = source.unknown_keys(&document, &KEYS, &["mcp"]);
        let unknown_keys = unknown.into_iter().map(|(problem, _)| problem).collect();
        let config: Config = source.deserialize(document).map_err(explain)?;
        if let Some(name) = config.default_model.as_ref().filter(|it| agent_name(it).is_none()) {
            split_model(name).map_err(|why| located(&default_place, why))?;
        }
        Ok(Config { provider_places, unknown_keys, ..config })
    }
}

/// An error with the file and line that it is about.
pub(crate) fn located(place: &str, why: Error) -> Error {
    Error { code: ErrorCode::Config, message: format!("{place}: {}", why.message), ..why }
}

fn explain(problem: FileProblem) -> Error {
    if problem.message.starts_with("unknown field `token`") {
        let message = "a token does not belong in this file.".to_owned();
        return unusable(FileProblem { message, ..problem }).hint(
            "Remove that line. Name a variable in token_env, or give it in Settings > Forges.",
        );
    }
    if !problem.message.starts_with("unknown field `api_key`") {
        return unusable(problem);
    }
    unusable(FileProblem { message: "a key does not belong in this file.".to_owned(), ..problem })
        .hint("Remove that line. Name a variable in api_key_env, or run `signalbox auth set PROVIDER`.")
}

pub(crate) fn check_provider_id(id: &str) -> Result<()> {
    if id.is_empty() || id.len() > 100 || id.contains(|c: char| c == '/' || c.is_control()) {
        return Err(Error::invalid(
            "A provider's name must be 1 to 100 bytes long, with no slash.",
        )
        .hint("Use a short name, such as local."));
    }
    Ok(())
}

/// Splits a model's id into the provider and the provider's own name for the model.
pub(crate) fn split_model(name: &str) -> Result<(&str, &str)> {
    let parts = name.split_once('/').map(|(provider, model)| (provider.trim(), model.trim()));
    parts.filter(|(provider, model)| !provider.is_empty() && !model.is_empty()).ok_or_else(|| {
        Error::new(ErrorCode::NoModel, format!("{name:?} does not name a provider and a model."))
            .hint("Write it as provider/model. `signalbox models` lists them.")
    })
}
