//! What clients are shown of the other owners. It is derived from their state when they emit an
//! event, and is never stored.

mod doctor;
mod overview;
mod signals;
mod storage;

pub(crate) use self::doctor::Doctor;
pub(crate) use self::overview::Overview;
pub(crate) use self::signals::SignalBoard;
pub(crate) use self::storage::Storage;
