//! Chats and their turns.

mod draft;
mod export;
mod journal;
mod live;
mod methods;
#[cfg(test)]
mod panics;
mod questions;
mod receipt;
mod records;
mod transcript;
mod turn;

pub(crate) use live::LiveChats;
