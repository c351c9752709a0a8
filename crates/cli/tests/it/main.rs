//! Tests through the real `signalbox` binary and the protocol. Only the model is scripted.
#![allow(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod app;
#[cfg(unix)]
mod checks;
#[cfg(unix)]
mod collisions;
mod archive;
mod compaction;
mod crashes;
mod files;
mod guidance;
mod history;
mod host;
mod jobs;
mod keys;
mod landing;
mod models;
mod money;
#[cfg(unix)]
mod pushing;
#[cfg(unix)]
mod queue;
mod nothing_lost;
mod projects;
mod records;
mod run;
#[cfg(unix)]
mod scripts;
mod steering;
mod streams;
mod tools;
mod turns;
