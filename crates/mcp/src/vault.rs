//! What servers keep in the keychain: sign-ins by address, and an entry's secret values by name.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use keychain::Keychain;
use model::{Error, Result};
use rmcp::transport::auth::{
    AuthError, CredentialRefreshGuard, CredentialStore, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use crate::ServerSpec;
use crate::secrets::{is_secret, refers};

/// Stands in an entry for a value that the keychain holds.
pub(crate) const IN_KEYCHAIN: &str = "${keychain}";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub credentials: StoredCredentials,
    /// The secret that came with the client's registration, which a refresh needs.
    pub client_secret: Option<String>,
}

/// The servers' sign-ins and secret values in the keychain.
pub struct Vault {
    keychain: Arc<Keychain>,
    /// A cache of grants. Every request needs one, and reading the keychain can make the system ask
    /// the person.
    grants: Mutex<HashMap<String, Option<Grant>>>,
    /// Held during a refresh. A refresh token may be good only once, and several workspaces share
    /// it.
    refreshing: Arc<Mutex<()>>,
}

/// The keychain account for a server's value. No provider's name holds a slash, so it collides with
/// none of their keys.
fn account(server: &str, name: &str) -> String {
    format!("mcp/{server}/{name}")
}

fn sign_in_account(url: &str) -> String {
    format!("mcp sign-in/{}", crate::offer::digest(url))
}

impl Vault {
    pub fn of(home: &Path) -> Arc<Self> {
        let keychain = Arc::new(Keychain::of(home));
        Arc::new(Self { keychain, grants: Mutex::default(), refreshing: Arc::default() })
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Keychain) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let keychain = self.keychain.clone();
        tokio::task::spawn_blocking(move || work(&keychain)).await.map_err(Error::internal)?
    }

    /// Moves the entry's secret values to the keychain, so that it can be written. It blocks.
    pub fn take_secrets(&self, server: &str, spec: &mut ServerSpec) -> Result<()> {
        for (name, value) in spec.env.iter_mut().chain(&mut spec.headers).chain(&mut spec.oauth) {
            if is_secret(name, value) && !value.is_empty() && !refers(value) {
                self.keychain.set_text(&account(server, name), value)?;
                *value = IN_KEYCHAIN.to_owned();
            }
        }
        Ok(())
    }

    /// Removes the entry's secret values from the keychain. It blocks.
    pub fn forget_secrets(&self, server: &str, spec: &ServerSpec) -> Result<()> {
        let values = spec.env.iter().chain(&spec.headers).chain(&spec.oauth);
        let mut kept = values.filter(|(_, value)| *value == IN_KEYCHAIN);
        kept.try_for_each(|(name, _)| self.keychain.remove(&account(server, name)).map(drop))
    }

    pub(crate) async fn value(&self, server: &str, name: &str) -> Result<String, String> {
        let account = account(server, name);
        let found = self.with(move |keychain| keychain.text(&account)).await;
        found.map_err(|why| why.to_string())?.ok_or_else(|| {
            format!(
                "The keychain no longer holds its `{name}`. Remove the server and add it again."
            )
        })
    }

    pub(crate) async fn check(&self) -> Result<()> {
        let hint = "A sign-in is kept only in the keychain. Start or unlock one, or give the \
                    server a token in an `Authorization` header.";
        self.with(Keychain::check).await.map_err(|why| why.hint(hint))
    }

    /// The stored grant for an address. None also when there is no keychain: most servers need no
    /// sign-in.
    pub(crate) async fn grant(&self, url: &str) -> Option<Grant> {
        let mut grants = self.grants.lock().await;
        if let Some(known) = grants.get(url) {
            return known.clone();
        }
        let account = sign_in_account(url);
        let text = self.with(move |keychain| keychain.text(&account)).await.ok()?;
        let grant = text.and_then(|text| serde_json::from_str(&text).ok());
        grants.entry(url.to_owned()).or_insert(grant).clone()
    }

    pub(crate) async fn keep(&self, url: &str, grant: Option<Grant>) -> Result<()> {
        let mut grants = self.grants.lock().await;
        let text =
            grant.as_ref().map(serde_json::to_string).transpose().map_err(Error::internal)?;
        let account = sign_in_account(url);
        self.with(move |keychain| match text {
            Some(text) => keychain.set_text(&account, &text),
            None => keychain.remove(&account).map(drop),
        })
        .await?;
        grants.insert(url.to_owned(), grant);
        Ok(())
    }
}

/// One address's grant, as `rmcp` reads and renews it.
pub(crate) struct GrantStore {
    pub vault: Arc<Vault>,
    pub url: String,
    pub client_secret: Option<String>,
}

fn unusable(why: Error) -> AuthError {
    AuthError::CredentialStoreError(why.message)
}

#[async_trait::async_trait]
impl CredentialStore for GrantStore {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.vault.grant(&self.url).await.map(|grant| grant.credentials))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let grant = Grant { credentials, client_secret: self.client_secret.clone() };
        self.vault.keep(&self.url, Some(grant)).await.map_err(unusable)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.vault.keep(&self.url, None).await.map_err(unusable)
    }

    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        Ok(Some(CredentialRefreshGuard::new(self.vault.refreshing.clone().lock_owned().await)))
    }
}
