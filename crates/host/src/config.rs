//! config.toml. It is read afresh for each use, so an edit applies at once.

mod caps;
mod edit;
mod project;
mod strays;

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use model::{Error, ErrorCode, FileProblem, Result, agent_name};
use providers::{BaseUrl, ProviderSpec};
use serde::Deserialize;
use toml_edit::Document;

pub(crate) use edit::ConfigEdit;
pub(crate) use project::{PROJECT_FILE, ProjectFile, tidy};

const LONGEST: u64 = 1 << 20;
const KEYS: [&str; 8] = [
    "default_model",
    "providers",
    "agents",
    "local_servers",
    "shared_keys",
    "catalogue_url",
    "mcp",
    "caps",
];

/// What it does not know is reported, and stops nothing: a newer version may have written it.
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
    /// Read by `mcp::entries`, so that a broken server spoils nothing else.
    pub mcp: serde_json::Value,
    pub caps: caps::CapsTable,
    /// Each provider in the file's order, with the file and line of its table.
    #[serde(skip)]
    pub provider_places: Vec<(String, String)>,
    /// Keys that are misspelt or misplaced.
    #[serde(skip)]
    pub strays: Vec<FileProblem>,
}

/// Its methods block.
#[derive(Clone)]
pub(crate) struct ConfigFile {
    pub path: PathBuf,
    writing: Arc<parking_lot::Mutex<()>>,
}

impl ConfigFile {
    pub(crate) fn within(home: &Path) -> Self {
        Self::at(home.join("config.toml"))
    }

    fn at(path: PathBuf) -> Self {
        Self { path, writing: Arc::default() }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(crate) fn read(&self) -> Result<Config> {
        self.parse(&self.source()?)
    }

    fn source(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(&self.path);
        match file.and_then(|file| file.take(LONGEST + 1).read_to_end(&mut bytes)) {
            Err(why) if why.kind() == ErrorKind::NotFound => {}
            Err(why) => {
                return Err(Error::io(format_args!("read {}", self.path.display()), why)
                    .hint("Check that it is a file that you may read."));
            }
            Ok(length) if length as u64 > LONGEST => {
                let message = format!("{} is larger than 1 MiB.", self.path.display());
                return Err(Error::new(ErrorCode::Config, message).hint("Shorten it."));
            }
            Ok(_) => {}
        }
        String::from_utf8(bytes).map_err(|why| {
            let place = self.place(why.as_bytes(), why.utf8_error().valid_up_to());
            Error::new(ErrorCode::Config, format!("{place}: this is not UTF-8 text."))
                .hint("Save the file as UTF-8.")
        })
    }

    fn parse(&self, source: &str) -> Result<Config> {
        let source = source.trim_start_matches('\u{feff}');
        let at = |span: Option<Range<usize>>| {
            self.place(source.as_bytes(), span.map_or(0, |span| span.start))
        };
        let document =
            Document::parse(source).map_err(|why| broken(&at(why.span()), why.message()))?;
        let mut places = Vec::new();
        if let Some(providers) = document.get("providers").and_then(|item| item.as_table_like()) {
            for (id, _) in providers.iter() {
                let place = at(providers.key(id).and_then(|key| key.span()));
                check_provider_id(id).map_err(|why| located(&place, why))?;
                places.push((id.to_owned(), place));
            }
        }
        let default_place = at(document.get("default_model").and_then(|item| item.span()));
        let strays =
            strays::find(document.as_table(), &KEYS, &["mcp"]).into_iter().map(|it| FileProblem {
                path: self.path.display().to_string(),
                line: line_at(source.as_bytes(), it.span.map_or(0, |span| span.start)),
                message: format!("{}.", it.message),
            });
        let strays = strays.collect();
        let config = Config::deserialize(toml_edit::de::Deserializer::from(document))
            .map_err(|why| broken(&at(why.span()), why.message()))?;
        if let Some(name) = config.default_model.as_ref().filter(|it| agent_name(it).is_none()) {
            split_model(name).map_err(|why| located(&default_place, why))?;
        }
        Ok(Config { provider_places: places, strays, ..config })
    }

    fn place(&self, source: &[u8], offset: usize) -> String {
        format!("{}, line {}", self.path.display(), line_at(source, offset))
    }
}

fn line_at(source: &[u8], offset: usize) -> u32 {
    source.iter().take(offset).filter(|byte| **byte == b'\n').count() as u32 + 1
}

pub(crate) fn unusable(FileProblem { path, line, message }: FileProblem) -> Error {
    Error::new(ErrorCode::Config, format!("{path}, line {line}: {message}"))
        .hint("Fix that line. The file is read again at each use.")
}

pub(crate) fn located(place: &str, why: Error) -> Error {
    Error { code: ErrorCode::Config, message: format!("{place}: {}", why.message), ..why }
}

/// It never shows the line itself, which might hold a key.
fn broken(place: &str, why: &str) -> Error {
    if why.starts_with("unknown field `api_key`") {
        return Error::new(ErrorCode::Config, format!("{place}: a key does not belong in this file."))
            .hint("Remove that line. Name a variable in api_key_env, or run `signalbox auth set PROVIDER`.");
    }
    let why = why.trim().replace('\n', "; ");
    Error::new(ErrorCode::Config, format!("{place}: {why}."))
        .hint("Mend that line. The file is read again at each use.")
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

/// The provider, and its own name for the model.
pub(crate) fn split_model(name: &str) -> Result<(&str, &str)> {
    let parts = name.split_once('/').map(|(provider, model)| (provider.trim(), model.trim()));
    parts.filter(|(provider, model)| !provider.is_empty() && !model.is_empty()).ok_or_else(|| {
        Error::new(ErrorCode::NoModel, format!("{name:?} does not name a provider and a model."))
            .hint("Write it as provider/model. `signalbox models` lists them.")
    })
}
