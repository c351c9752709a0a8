use model::{Entry, Logged, Result};
use providers::Progress;

/// Where a turn is recorded and shown.
#[async_trait::async_trait]
pub trait Journal: Send + Sync {
    /// Returns once the entry is committed.
    async fn append(&self, entry: Entry) -> Result<Logged>;

    /// Moves the messages that steer the turn into the log, and returns them.
    async fn steering(&self) -> Result<Vec<Logged>>;

    /// Asked before each request; an error ends the turn.
    async fn may_spend(&self) -> Result<()>;

    /// Asks the model's server how many tokens it takes, when nothing else has said.
    async fn context_window(&self) -> Option<u32>;

    fn show_asking(&self);

    fn show_compacting(&self);

    fn show(&self, progress: Progress<'_>);
}
