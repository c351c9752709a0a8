//! Other programs: the environment they get, and how they start and end. It knows no workspace.

mod environment;

pub use environment::Environment;
