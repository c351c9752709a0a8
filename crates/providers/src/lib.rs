//! Models: their wire protocols, the catalogue and credentials. It knows no chat log and no tool.

mod catalogue;
mod failure;
mod history;
mod http;
mod keychain;
mod listing;
mod pi;
mod provider;
mod reply;
mod spec;
mod surrogates;
mod target;
mod wire;

pub use catalogue::Catalogue;
pub use http::{Proxy, client_within_origin, root_cause};
pub use keychain::{Key, Keychain};
pub use listing::{Listed, Preset, presets};
pub use pi::{PiSetup, pi_folder, pi_root};
pub use provider::{Provider, Variables};
pub use reply::Progress;
pub use spec::{BaseUrl, ModelSpec, ProviderSpec};
pub use target::{Model, Request};
