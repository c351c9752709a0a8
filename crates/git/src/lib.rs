//! Repositories, worktrees, snapshots and landing, over the person's own `git`.
//!
//! Everything here blocks. It knows no database, no protocol and no agent.

mod checkout;
mod context;
mod diff;
mod landing;
mod objects;
mod past;
mod repository;
mod retention;
mod runner;
mod snapshot;
mod status;
mod store;
mod submodules;
mod target;
mod worktree;

pub use checkout::Checkout;
pub use landing::LandRequest;
pub use repository::{Discovered, Repository};
pub use retention::Retention;
pub use runner::Git;
pub use snapshot::Survey;
pub use store::{Blob, Store};
pub use worktree::NewWorktree;
