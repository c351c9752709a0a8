//! Asks a language server about code, as an editor would. It never lets one edit anything.
//!
//! It is given a launch that is ready, and knows nothing of workspaces or of what confines it.

mod catalogue;
mod limits;
mod server;
mod status;

pub use catalogue::{Language, Program};
pub use server::{Document, Place, Server};
