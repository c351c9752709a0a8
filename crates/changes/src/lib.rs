//! Reads a change as a whole: its flags, its moved code, a way through it, and how much of it was seen.
//!
//! It is given texts. It knows nothing of git, workspaces or models.

mod file;
mod flags;
mod moves;
mod seen;
mod tour;

pub use file::ChangedFile;
pub use flags::flags;
pub use moves::moves;
pub use seen::Reading;
pub use tour::tour;
