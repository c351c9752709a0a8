#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

#[cfg(unix)]
mod commands;
mod edits;
mod fixture;
mod offers;
mod patches;
mod paths;
mod reads;
mod web;
