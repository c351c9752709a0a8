//! The providers that one client has at one moment, and the state of each.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::join_all;
use model::{Error, ErrorCode, ModelInfo, Result};
use process::Environment;
use protocol::{AddressVariable, LocalServer, ModelPrice, Models, ProviderState, ProviderStatus};
use providers::{Catalogue, Listed, Model, Provider, ProviderSpec};

use super::{KeyVariables, Sources};
use crate::core::blocking;
use crate::settings::{Config, located, split_model};

/// The providers that one client can use, from config.toml and the catalogue.
#[derive(Clone)]
pub(super) struct Roster {
    pub(super) sources: Arc<Sources>,
    /// The parsed config.toml, which is empty if the file is `broken`.
    pub(super) config: Arc<Config>,
    pub(super) catalogue: Arc<Catalogue>,
    broken: Option<Error>,
    environment: Environment,
}

impl Roster {
    /// Reads config.toml and builds the list. It blocks.
    pub(super) fn read(sources: Arc<Sources>, environment: Environment) -> Self {
        let config = sources.config.read();
        let broken = config.as_ref().err().cloned();
        let config = Arc::new(config.unwrap_or_default());
        Self { catalogue: sources.catalogue(), sources, config, broken, environment }
    }

    pub(super) fn unbroken(self) -> Result<Self> {
        self.broken.clone().map_or(Ok(self), Err)
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        self.environment.text(name)
    }

    pub(super) fn key_variables(&self) -> KeyVariables {
        let own = self.config.providers.values().filter_map(|spec| spec.api_key_env.as_deref());
        let own = own.chain(self.config.forges.values().filter_map(|it| it.token_env.as_deref()));
        let keys = own.chain(self.catalogue.key_variables()).map(str::to_owned).collect();
        KeyVariables { keys, shared: self.config.shared_keys.clone() }
    }

    /// The folder of a pi set-up to import, if there is one. It blocks.
    pub(super) fn pi_folder(&self) -> Option<PathBuf> {
        providers::pi_folder(&|name| self.variable(name))
    }

    pub(super) fn presets(&self) -> Vec<LocalServer> {
        let usual = providers::presets(&|name| self.variable(name)).into_iter();
        let usual: Vec<_> = usual
            .map(|one| LocalServer {
                id: one.id.into(),
                name: one.name.into(),
                base_url: one.base_url,
            })
            .collect();
        let Some(chosen) = &self.config.local_servers else { return usual };
        let server = |(id, url): (&String, &providers::BaseUrl)| {
            let name =
                usual.iter().find(|server| server.id == *id).map_or(id, |server| &server.name);
            LocalServer { id: id.clone(), name: name.clone(), base_url: url.as_str().to_owned() }
        };
        chosen.iter().map(server).collect()
    }

    /// A provider that is not saved yet. It gets no key from the keychain.
    pub(super) fn unsaved(&self, id: &str, spec: ProviderSpec) -> Result<Provider> {
        Provider::new(id, spec, &self.catalogue, &|name| self.variable(name))
    }

    /// The provider with this id. It blocks.
    fn find(&self, id: &str) -> Result<Provider> {
        let place = self.config.provider_places.iter().find(|(known, _)| known == id);
        let provider = match (self.config.providers.get(id), place) {
            (Some(spec), Some((_, place))) => {
                self.unsaved(id, spec.clone()).map_err(|why| located(place, why))
            }
            _ if self.catalogue.has(id) => self.unsaved(id, ProviderSpec::default()),
            _ => Err(no_such_provider(id, &self.config)),
        };
        Ok(provider?.with_keychain(&self.sources.keychain))
    }

    pub(super) async fn provider(&self, id: &str) -> Result<Provider> {
        let (roster, id) = (self.clone(), id.to_owned());
        blocking(move || roster.find(&id)).await
    }

    pub(super) async fn model(&self, name: &str) -> Result<Model> {
        if let Some(agent) = model::agent_name(name) {
            let message =
                format!("This needs a model: the agent {agent} would run outside the sandbox.");
            return Err(Error::new(ErrorCode::NoModel, message)
                .hint("Make a model the default, or name one in the role's file."));
        }
        let (provider, name) = split_model(name)?;
        let provider = self.provider(provider).await?;
        let listed = self.sources.listed.lock().get(provider.base_url.as_str()).cloned();
        provider.model(name, &listed.unwrap_or_default())
    }

    pub(super) async fn ask_context_window(&self, model: &str) -> Option<u32> {
        let (provider, name) = split_model(model).ok()?;
        let probed = self.probe(self.provider(provider).await.ok()?).await;
        probed.provider.info(name, &probed.listed).context_window
    }

    pub(super) async fn model_to_test(&self, id: &str) -> Result<Model> {
        let probed = self.probe(self.provider(id).await?).await;
        match probed.names?.first() {
            Some(name) => probed.provider.model(name, &probed.listed),
            None => Err(has_no_model(&probed.provider)),
        }
    }

    /// Asks the person's own servers what they have. The catalogue's providers are not contacted.
    pub(super) async fn report(&self) -> Result<ProviderReport> {
        let roster = self.clone();
        let found = blocking(move || {
            let configured = roster.config.provider_places.iter().map(|(id, _)| id.as_str());
            let rest =
                roster.catalogue.ids().filter(|id| !roster.config.providers.contains_key(*id));
            Ok(configured.chain(rest).map(|id| roster.find(id)).collect::<Vec<_>>())
        })
        .await?;
        let mut problems = Vec::from_iter(self.broken.clone());
        problems.extend(self.config.unknown_keys.iter().cloned().map(config::unusable));
        let providers =
            found.into_iter().filter_map(|one| one.map_err(|why| problems.push(why)).ok());
        let providers = join_all(providers.map(|provider| self.probe(provider))).await;
        let default = self.config.default_model.clone();
        if let Some((id, _)) = default.as_deref().and_then(|name| split_model(name).ok())
            && !self.config.providers.contains_key(id)
            && !self.catalogue.has(id)
        {
            problems.push(no_such_provider(id, &self.config));
        }
        if let Some(name) = default.as_deref().and_then(model::agent_name) {
            let (roster, agent) = (self.clone(), acp::Agent::named(name, &self.config.agents));
            let find = move || agent?.find(&roster.environment, roster.sources.config.folder());
            problems.extend(blocking(find).await.err());
        }
        Ok(ProviderReport { providers, problems, default, broken: self.broken.is_some() })
    }

    async fn probe(&self, provider: Provider) -> ProbedProvider {
        let default = self.config.default_model.as_deref().and_then(|name| split_model(name).ok());
        let default = default.filter(|(id, _)| *id == provider.id).map(|(_, name)| name.to_owned());
        let asked = match provider.ready() {
            Ok(()) if !provider.is_hosted() => provider.list().await,
            ready => ready.map(|()| Vec::new()),
        };
        let listed: Arc<[Listed]> = asked.as_deref().unwrap_or_default().into();
        if !listed.is_empty() {
            self.sources
                .listed
                .lock()
                .insert(provider.base_url.as_str().to_owned(), listed.clone());
        }
        let mut names = provider.model_names(&listed);
        names.retain(|name| Some(name) != default.as_ref());
        names.splice(0..0, default.clone());
        let names = match asked {
            // Some servers have no list, and yet serve the models that config.toml names.
            Err(why) if why.code != ErrorCode::Provider || names.is_empty() => Err(why),
            _ => Ok(names),
        };
        let configured = self.config.providers.contains_key(&provider.id);
        ProbedProvider {
            wanted: configured || default.is_some(),
            configured,
            provider,
            listed,
            names,
        }
    }
}

struct ProbedProvider {
    provider: Provider,
    configured: bool,
    /// Whether config.toml mentions it, so that its failure is worth reporting.
    wanted: bool,
    listed: Arc<[Listed]>,
    names: Result<Vec<String>>,
}

impl ProbedProvider {
    fn models(&self) -> impl Iterator<Item = ModelInfo> {
        self.names.iter().flatten().map(|name| self.provider.info(name, &self.listed))
    }

    fn problem(&self) -> Option<Error> {
        match &self.names {
            Ok(names) if names.is_empty() => Some(has_no_model(&self.provider)),
            Err(why) if self.wanted || !self.provider.lacks_key() => Some(why.clone()),
            _ => None,
        }
    }
}

/// What every provider offers, or why it cannot be used.
pub(crate) struct ProviderReport {
    providers: Vec<ProbedProvider>,
    /// The problems with config.toml itself.
    pub problems: Vec<Error>,
    default: Option<String>,
    broken: bool,
}

impl ProviderReport {
    /// The default model. One that the person chose stays while it is out of reach: a task must not move to
    /// another provider, at another price, unasked.
    pub(crate) fn default_or_why(&self) -> Result<String> {
        let reachable = || Some(self.providers.iter().flat_map(ProbedProvider::models).next()?.id);
        let chosen = self.default.clone().or_else(reachable).filter(|_| !self.broken);
        chosen.ok_or_else(|| {
            self.all_problems().next().unwrap_or_else(|| {
                Error::new(ErrorCode::NoModel, "No model is configured.").hint(
                    "Connect one in Settings → Models, set a key such as ANTHROPIC_API_KEY or \
                     OPENAI_API_KEY, or add a provider and default_model to config.toml.",
                )
            })
        })
    }

    /// The default, if its provider is ready.
    pub(crate) fn working_default(&self) -> Result<String> {
        let name = self.default_or_why()?;
        let id = if model::agent_name(&name).is_some() { "" } else { split_model(&name)?.0 };
        let problem = match self.providers.iter().find(|probed| probed.provider.id == id) {
            Some(probed) => probed.problem(),
            None => self.problems.last().cloned(),
        };
        problem.map_or(Ok(name), Err)
    }

    fn all_problems(&self) -> impl Iterator<Item = Error> {
        self.problems
            .iter()
            .cloned()
            .chain(self.providers.iter().filter_map(ProbedProvider::problem))
    }

    pub(crate) fn models(&self) -> Models {
        Models {
            models: self.providers.iter().flat_map(ProbedProvider::models).collect(),
            default: self.default_or_why().ok(),
            problems: self.all_problems().collect(),
        }
    }

    pub(crate) fn statuses(&self) -> Vec<ProviderStatus> {
        let variable = |(name, value)| AddressVariable { name, value };
        let price =
            |(model, price): (&str, _)| ModelPrice { model: model.into(), price: Some(price) };
        let status = |probed: &ProbedProvider| {
            let ProbedProvider { provider, configured, listed, names, .. } = probed;
            let state = match probed.problem() {
                _ if provider.lacks_key() => ProviderState::NeedsKey,
                Some(error) => ProviderState::Failing { error },
                None => ProviderState::Ready { models: names.iter().flatten().count() as u32 },
            };
            ProviderStatus {
                id: provider.id.clone(),
                name: provider.name.clone(),
                api: provider.api,
                base_url: provider.base_url.as_str().to_owned(),
                configured: *configured,
                hosted: provider.is_hosted(),
                terms: provider.terms(),
                free_model: provider.free_model(),
                workspace_id: provider.workspace_id().map(str::to_owned),
                variables: provider.address_variables().into_iter().map(variable).collect(),
                prices: provider.own_prices().map(price).collect(),
                key_variable: provider.key_variable.clone(),
                key_source: provider.key_source(),
                state,
                warning: provider.context_warning(listed),
            }
        };
        self.providers.iter().map(status).collect()
    }
}

fn has_no_model(provider: &Provider) -> Error {
    Error::new(ErrorCode::NoModel, format!("{} lists no model.", provider.name))
        .hint("Download or load one on that server, or name one in default_model.")
}

pub(super) fn no_such_provider(id: &str, config: &Config) -> Error {
    let own: Vec<_> = config.providers.keys().map(String::as_str).collect();
    let own = if own.is_empty() { String::new() } else { format!(" It has: {}.", own.join(", ")) };
    Error::new(ErrorCode::NoModel, format!("There is no provider named {id:?}.")).hint(format!(
        "Pick one from `signalbox models --providers`, or add a table for it to config.toml.{own}"
    ))
}
