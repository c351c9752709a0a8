//! What tests share: a scripted model server and repository builders. Nothing here ships.

mod model;

pub use model::{Received, ScriptedModel, Step, calls, fails, says, streams};
mod repository;
pub use repository::TestRepository;
