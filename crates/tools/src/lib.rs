//! What the model can call: commands, jobs, files and patches. It knows no chat and no git.

mod batch;
mod bench;
mod edit;
mod files;
mod lines;
mod patch;
mod read;
mod scope;
mod shell;
mod style;
mod summary;

pub use bench::{Bench, standard};
pub use style::EditStyle;
pub use summary::summary;
