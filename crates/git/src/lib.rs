//! Repositories, worktrees, snapshots and landing, over the person's own `git`.
//!
//! Everything here blocks. It knows no database, no protocol and no agent.

mod archive;
mod branches;
mod checkout;
mod collisions;
mod commit;
mod commits;
mod context;
mod delta;
mod diff;
mod disk;
mod include;
mod inventory;
mod landing;
mod levers;
mod merge;
mod merging;
mod objects;
mod outline;
mod past;
mod remote;
mod replay;
mod repository;
mod retention;
mod runner;
mod snapshot;
mod status;
mod store;
mod submodules;
mod target;
mod trail;
mod unlanding;
mod versions;
mod worktree;

pub use archive::Archive;
pub use checkout::Checkout;
pub use collisions::{Clash, Contender, Forecasts};
pub use disk::{remove_folder, size_of};
pub use include::INCLUDE_FILE;
pub use landing::{Gate, LandRequest};
pub use remote::Pushed;
pub use replay::Replay;
pub use repository::{Discovered, Repository};
pub use retention::Retention;
pub use runner::Git;
pub use snapshot::Survey;
pub use store::{Blob, Store};
pub use trail::Recovered;
pub use versions::LoggedCommit;
pub use worktree::{NewWorktree, Site};
