//! Tests through the real `signalbox` binary and the protocol. Only the model is scripted.
#![allow(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod app;
mod compaction;
mod crashes;
mod files;
mod guidance;
mod host;
mod jobs;
mod keys;
mod landing;
mod models;
mod money;
mod records;
mod run;
mod steering;
mod streams;
mod tools;
mod turns;
