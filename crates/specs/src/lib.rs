//! The spec graph: finding, reading, checking and editing specs, and telling which have drifted.
//!
//! Everything here blocks. It writes no file, and knows no git, no protocol and no agent.

mod audit;
mod baseline;
mod check;
mod claims;
mod code;
mod deltas;
mod edit;
mod findings;
mod forbid;
mod govern;
mod graph;
mod imported;
mod index;
mod loosening;
mod outline;
mod past;
mod spec;
mod step;
mod unsettled;
mod yaml;

pub use audit::Coverage;
pub use baseline::Baseline;
pub use claims::{Claim, Target, acceptance_points};
pub use code::{Named, Read, Source, read_file};
pub use edit::{Change, Edit, new_spec};
pub use findings::{Finding, Findings};
pub use graph::{Graph, Placed};
pub use imported::Places;
pub use index::{Index, is_markdown, root_above};
pub use past::{Blobs, Past, Walk};
pub use spec::{Link, Spec, Text, field_of};
pub use step::{Step, Version};
