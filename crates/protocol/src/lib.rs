//! The method table, its parameter and result types, and the events that follow a subscription.
//! It is the source of the TypeScript types and the JSON Schema, and knows no transport.

mod agents;
mod archive;
mod attempts;
mod chats;
pub mod codegen;
mod comments;
mod diffs;
mod doctor;
mod events;
mod extensions;
mod files;
mod forge;
mod guidance;
mod history;
mod host;
mod jobs;
mod landing;
mod mcp;
mod methods;
mod models;
mod money;
mod parsing;
mod permissions;
mod projects;
#[cfg(test)]
mod promises;
mod records;
mod reference;
mod remote;
mod review;
mod sandbox;
mod scripts;
mod search;
mod shape;
mod specs;
mod table;
mod team;
mod terminals;
mod themes;
mod transcript;
mod viewer;
mod web_search;
mod workspaces;

pub use agents::*;
pub use archive::*;
pub use attempts::*;
pub use chats::*;
pub use comments::*;
pub use diffs::*;
pub use doctor::*;
pub use events::*;
pub use extensions::*;
pub use files::*;
pub use forge::*;
pub use guidance::*;
pub use history::*;
pub use host::*;
pub use jobs::*;
pub use landing::*;
pub use mcp::*;
pub use methods::{Method, Nothing};
pub use models::*;
pub use money::*;
pub use permissions::*;
pub use projects::*;
pub use records::*;
pub use remote::*;
pub use review::*;
pub use sandbox::*;
pub use scripts::*;
pub use search::*;
pub use specs::*;
pub use table::*;
pub use team::*;
pub use terminals::*;
pub use themes::*;
pub use transcript::*;
pub use viewer::*;
pub use web_search::*;
pub use workspaces::*;

/// The protocol's version. It rises only when a client written for the last one could no longer
/// work.
pub const PROTOCOL_VERSION: u32 = 1;
