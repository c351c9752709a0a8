//! Models and providers: which can be reached, which one a chat gets, and their settings.

mod import;
mod roster;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use futures::future::join_all;
use model::{Api, Error, ErrorCode, Result};
use parking_lot::Mutex;
use process::Environment;
use protocol::*;
use providers::{BaseUrl, Catalogue, Key, Keychain, Listed, Model, ProviderSpec};

use crate::config::{ConfigEdit, ConfigFile, check_provider_id, split_model};
use crate::{Home, Host, Session, blocking};
use roster::Roster;

/// What outlives one call. Its methods block.
pub(crate) struct Sources {
    pub config: ConfigFile,
    pub keychain: Keychain,
    refreshed: PathBuf,
    catalogue: Mutex<Option<Arc<Catalogue>>>,
    /// What each server last listed, by its base URL. A turn uses this and never asks.
    listed: Mutex<HashMap<String, Arc<[Listed]>>>,
}

impl Sources {
    pub(crate) fn within(home: &Home) -> Arc<Self> {
        Arc::new(Self {
            config: ConfigFile::within(home.path()),
            keychain: Keychain::of(home.path()),
            refreshed: home.path().join("catalogue.json"),
            catalogue: Mutex::default(),
            listed: Mutex::default(),
        })
    }

    fn catalogue(&self) -> Arc<Catalogue> {
        self.catalogue
            .lock()
            .get_or_insert_with(|| Arc::new(Catalogue::load(&self.refreshed)))
            .clone()
    }
}

impl Host {
    /// `name` is `provider/model`; none means the default.
    pub(crate) async fn model(
        &self,
        name: Option<&str>,
        environment: &Environment,
    ) -> Result<Model> {
        let roster = self.roster(environment).await?.unbroken()?;
        match name.or(roster.config.default_model.as_deref()) {
            Some(name) => roster.model(name).await,
            None => roster.model(&roster.survey().await?.default_or_why()?).await,
        }
    }

    /// For the agent's commands, since what they print is stored and sent to the model.
    pub(crate) async fn without_keys(&self, environment: &Environment) -> Result<Environment> {
        Ok(self.roster(environment).await?.unbroken()?.environment_without_keys())
    }

    pub(crate) async fn ask_context_window(
        &self,
        model: &str,
        environment: &Environment,
    ) -> Option<u32> {
        self.roster(environment).await.ok()?.ask_context_window(model).await
    }

    async fn roster(&self, environment: &Environment) -> Result<Roster> {
        let (sources, environment) = (self.models.clone(), environment.clone());
        blocking(move || Ok(Roster::read(sources, environment))).await
    }
}

impl Session {
    pub(crate) async fn roster(&self) -> Result<Roster> {
        self.host.roster(&self.environment().await).await
    }

    /// Runs a change to config.toml or the keychain, and tells every client.
    async fn change<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Sources, &mut ConfigEdit) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let sources = self.host.models.clone();
        let outcome = blocking(move || sources.config.edit(|edit| work(&sources, edit))).await;
        self.host.bus.publish(Event::ModelsChanged);
        outcome
    }

    async fn key_changed(&self, provider: &str, changed: bool) -> Result<KeyChanged> {
        let provider = self.roster().await?.provider(provider).await.ok();
        Ok(KeyChanged { changed, key_source: provider.and_then(|provider| provider.key_source()) })
    }
}

#[async_trait]
impl ModelMethods for Session {
    async fn model_list(&self, _: Nothing) -> Result<Models> {
        Ok(self.roster().await?.survey().await?.models())
    }

    async fn model_set_default(&self, NamedModel { model }: NamedModel) -> Result<Nothing> {
        if self.host.agent(Some(&model), &self.environment().await).await?.is_none() {
            self.roster().await?.unbroken()?.provider(split_model(&model)?.0).await?;
        }
        self.change(move |_, edit| {
            edit.set_default_model(model.trim());
            Ok(Nothing {})
        })
        .await
    }

    async fn provider_list(&self, _: Nothing) -> Result<Providers> {
        let roster = self.roster().await?;
        let survey = roster.survey().await?;
        let local = roster.clone();
        let (keychain_problem, pi_folder) =
            blocking(move || Ok((local.sources.keychain.check().err(), local.pi_folder()))).await?;
        Ok(Providers {
            providers: survey.statuses(),
            keychain_problem,
            problems: survey.problems,
            config_path: roster.sources.config.path.clone(),
            presets: roster.presets(),
            pi_folder,
            catalogue: describe(&roster.catalogue),
        })
    }

    async fn provider_save(&self, params: SaveProvider) -> Result<Nothing> {
        let id = params.id.trim().to_owned();
        check_provider_id(&id)?;
        let spec = typed_spec(params.api, &params.base_url, params.api_key_env)?;
        let key = given(params.key).as_deref().map(Key::parse).transpose()?;
        self.change(move |sources, edit| {
            edit.save_provider(&id, &spec)?;
            if let Some(model) = given(params.default_model) {
                edit.set_default_model(&format!("{id}/{model}"));
            }
            key.map_or(Ok(()), |key| sources.keychain.set(&id, key)).map(|()| Nothing {})
        })
        .await
    }

    async fn provider_probe(&self, params: ProbeProvider) -> Result<Probed> {
        let spec = typed_spec(params.api, &params.base_url, params.api_key_env)?;
        let mut provider = self.roster().await?.unsaved("the server", spec)?;
        if let Some(key) = given(params.key) {
            provider = provider.with_key(Key::parse(&key)?);
        }
        Ok(Probed { models: provider.list().await?.into_iter().map(|model| model.name).collect() })
    }

    async fn provider_detect(&self, _: Nothing) -> Result<Vec<DetectedServer>> {
        let roster = self.roster().await?.unbroken()?;
        let look = async |server: LocalServer| {
            let spec = typed_spec(Api::OpenaiChat, &server.base_url, None).ok()?;
            let provider = roster.unsaved(&server.id, spec).ok()?;
            let listed = provider.list().await.ok()?;
            let models = provider.model_names(&listed);
            let warning = provider.context_warning(&listed);
            Some(DetectedServer { server, models, warning })
        };
        Ok(join_all(roster.presets().into_iter().map(look)).await.into_iter().flatten().collect())
    }

    async fn provider_test(&self, NamedProvider { provider }: NamedProvider) -> Result<Tested> {
        let model = self.roster().await?.unbroken()?.model_to_test(&provider).await?;
        let began = Instant::now();
        model.test().await?;
        Ok(Tested { model: model.info().id.clone(), millis: began.elapsed().as_millis() as u32 })
    }

    async fn provider_set_key(&self, SetKey { provider, key }: SetKey) -> Result<KeyChanged> {
        let key = Key::parse(&key)?;
        let id = self.roster().await?.unbroken()?.provider(&provider).await?.id;
        self.change(move |sources, _| sources.keychain.set(&id, key)).await?;
        self.key_changed(&provider, true).await
    }

    async fn provider_remove_key(
        &self,
        NamedProvider { provider }: NamedProvider,
    ) -> Result<KeyChanged> {
        let id = provider.clone();
        let removed = self.change(move |sources, _| sources.keychain.remove(&id)).await?;
        self.key_changed(&provider, removed).await
    }

    async fn provider_remove(&self, NamedProvider { provider }: NamedProvider) -> Result<Nothing> {
        self.change(move |sources, edit| {
            if !edit.config.providers.contains_key(&provider) && !sources.catalogue().has(&provider)
            {
                return Err(roster::no_such_provider(&provider, &edit.config));
            }
            // Where there is no keychain there is no key to remove.
            if sources.keychain.check().is_ok() {
                sources.keychain.remove(&provider)?;
            }
            edit.remove_provider(&provider);
            Ok(Nothing {})
        })
        .await
    }

    async fn provider_import_pi(&self, _: Nothing) -> Result<Imported> {
        let roster = self.roster().await?;
        self.change(move |_, edit| import::from_pi(&roster, edit)).await
    }

    async fn catalogue_refresh(&self, _: Nothing) -> Result<CatalogueInfo> {
        let roster = self.roster().await?.unbroken()?;
        let source =
            roster.config.catalogue_url.as_ref().map_or(Catalogue::LIVE_SOURCE, BaseUrl::as_str);
        let json = roster.catalogue.clone().fetch(source, &|name| roster.variable(name)).await?;
        self.change(move |sources, _| {
            std::fs::write(&sources.refreshed, json).map_err(|why| {
                Error::io(format_args!("write {}", sources.refreshed.display()), why)
            })?;
            sources.catalogue.lock().take();
            Ok(describe(&sources.catalogue()))
        })
        .await
    }
}

fn describe(catalogue: &Catalogue) -> CatalogueInfo {
    CatalogueInfo {
        as_of: catalogue.as_of(),
        providers: catalogue.ids().count() as u32,
        models: catalogue.model_count() as u32,
    }
}

/// A form's empty field is no value.
fn given(field: Option<String>) -> Option<String> {
    field.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn typed_spec(api: Api, base_url: &str, variable: Option<String>) -> Result<ProviderSpec> {
    let variable = given(variable).map(|name| name.trim_start_matches('$').to_owned());
    // A key pasted into this field would end up in config.toml.
    let is_name = |name: &str| {
        let is_shouted = !name.contains(|c: char| c.is_ascii_lowercase());
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && (is_shouted || name.len() < 30)
    };
    if variable.as_deref().is_some_and(|name| !is_name(name)) {
        return Err(Error::new(
            ErrorCode::Invalid,
            "That is not the name of an environment variable.",
        )
        .hint("Give a name such as OPENAI_API_KEY, not the key itself."));
    }
    Ok(ProviderSpec::new(api, BaseUrl::parse(base_url)?, variable))
}
