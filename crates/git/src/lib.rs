//! Repositories, worktrees, snapshots and landing, over the person's own `git`.
//!
//! Everything here blocks. It knows no database, no protocol and no agent.

mod checkout;
mod collisions;
mod commits;
mod context;
mod diff;
mod include;
mod landing;
mod merging;
mod objects;
mod outline;
mod past;
mod remote;
mod repository;
mod retention;
mod runner;
mod snapshot;
mod status;
mod store;
mod submodules;
mod target;
mod unlanding;
mod worktree;

pub use checkout::Checkout;
pub use collisions::{Clash, Contender, Forecasts};
pub use include::INCLUDE_FILE;
pub use landing::{Gate, LandRequest};
pub use remote::Pushed;
pub use repository::{Discovered, Repository};
pub use retention::Retention;
pub use runner::Git;
pub use snapshot::Survey;
pub use store::{Blob, Store};
pub use worktree::NewWorktree;
