//! Tests through the real `signalbox` binary and the protocol. Only the model is scripted.
#![allow(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod acp;
#[cfg(target_os = "linux")]
mod agent_hooks;
mod app;
mod archive;
mod attempts;
#[cfg(unix)]
mod authors;
mod autopilot;
#[cfg(unix)]
mod checks;
#[cfg(unix)]
mod claims;
#[cfg(target_os = "linux")]
mod clean_checks;
mod collisions;
mod comments;
mod compaction;
#[cfg(target_os = "linux")]
mod confined_hooks;
mod crashes;
mod diffs;
#[cfg(target_os = "linux")]
mod disks;
mod documents;
mod files;
#[cfg(target_os = "linux")]
mod forge;
mod going_back;
mod guidance;
mod history;
mod host;
mod imported_specs;
mod instructions;
mod jobs;
mod keys;
mod landing;
#[cfg(target_os = "linux")]
mod language_servers;
mod leaks;
mod mailbox;
mod mcp;
mod misbehaving;
mod models;
mod money;
#[cfg(target_os = "linux")]
mod navigation;
mod network;
mod nothing_lost;
#[cfg(target_os = "linux")]
mod own_git;
#[cfg(target_os = "linux")]
mod packages;
mod permissions;
#[cfg(unix)]
mod plans;
#[cfg(target_os = "linux")]
mod plugins;
mod preferences;
mod projects;
#[cfg(unix)]
mod pushing;
#[cfg(unix)]
mod queue;
#[cfg(target_os = "linux")]
mod races;
mod reading;
mod records;
#[cfg(target_os = "linux")]
mod released;
#[cfg(unix)]
mod remotes;
mod review;
mod roles;
mod run;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod sandbox_limits;
#[cfg(unix)]
mod scripts;
mod search;
#[cfg(unix)]
mod shuffled;
#[cfg(unix)]
mod shuffled_trees;
#[cfg(target_os = "linux")]
mod soak;
mod spec_commands;
mod spec_first;
mod spec_tools;
mod specs;
#[cfg(unix)]
mod stacks;
mod steering;
mod steps;
mod streams;
mod stuck;
mod subagents;
mod terminals;
mod titles;
mod tls;
mod tools;
#[cfg(unix)]
mod trees;
#[cfg(unix)]
mod tryouts;
mod turns;
#[cfg(unix)]
mod verdicts;
mod web;
mod web_search;
#[cfg(unix)]
mod writers;
