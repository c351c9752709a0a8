//! Transports: the local socket, HTTP and the embedded UI, and the client that dials a host.
//! It elects the one host of a data directory, and knows nothing of what the methods do.

mod attach;
mod client;
mod connection;
mod frames;
mod hosting;
mod http;
mod logging;
mod socket;

pub use attach::{Attachment, attach, dial_or_start};
pub use client::{Client, Notices};
pub use host::{Home, Stay};
pub use hosting::{Hosting, quit_signal};
pub use http::{Web, ui_file};
