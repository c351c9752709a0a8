use model::{Api, Error, ModelInfo, apply, record};

#[apply(record!)]
pub struct Models {
    pub models: Vec<ModelInfo>,
    /// None when no model can be reached.
    pub default: Option<String>,
    /// Why the list may be short, such as a broken config.toml.
    pub problems: Vec<Error>,
}

#[apply(record!)]
pub struct NamedModel {
    /// `provider/model`.
    pub model: String,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct SaveProvider {
    pub id: String,
    pub api: Api,
    /// With the version segment, as in `http://127.0.0.1:8080/v1`.
    pub base_url: String,
    /// The variable that holds the key.
    pub api_key_env: Option<String>,
    /// Goes to the keychain, and never comes back.
    pub key: Option<String>,
    /// A model of this provider to make the default, without the provider part.
    pub default_model: Option<String>,
}

#[apply(record!)]
#[ts(optional_fields)]
pub struct ProbeProvider {
    pub api: Api,
    pub base_url: String,
    pub api_key_env: Option<String>,
    pub key: Option<String>,
}

#[apply(record!)]
pub struct Probed {
    /// The server's own names for them.
    pub models: Vec<String>,
}
