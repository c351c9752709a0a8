//! The spec graph: finding, reading, checking and editing specs, and telling which have drifted.
//!
//! Everything here blocks. It writes no file, and knows no git, no protocol and no agent.

mod check;
mod drift;
mod edit;
mod govern;
mod graph;
mod index;
mod outline;
mod spec;
mod yaml;

pub use drift::{Past, Walk};
pub use edit::{Change, Edit, new_spec};
pub use graph::{Graph, Placed};
pub use index::{Index, is_markdown, root_above};
pub use spec::{Link, Spec, Text, field_of};
