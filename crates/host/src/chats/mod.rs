//! Chats and their turns.

mod draft;
mod export;
mod journal;
mod live;
mod methods;
mod outside;
#[cfg(test)]
mod panics;
mod questions;
mod receipt;
mod records;
mod team;
mod transcript;
mod turn;

pub(crate) use live::LiveChats;
pub(crate) use methods::checked_message;
pub(crate) use team::last_words;
