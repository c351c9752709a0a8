//! The turn loop, its context and compaction. It defines `Tool` and `Journal`, and knows no
//! SQLite and no git.

mod calls;
mod compaction;
mod context;
mod guidance;
mod journal;
mod person;
mod prompts;
mod prose;
mod size;
mod tool;
mod turn;
mod witness;

pub use context::{Context, unanswered_calls};
pub use guidance::{Guidance, Places, Recipe, Role};
pub use journal::Journal;
pub use person::{Allowance, Approval, Person, Refusal};
pub use prompts::{Prompts, Whereabouts};
pub use tool::{Tool, arguments};
pub use turn::Turn;
pub use witness::{Witness, witnessed};
