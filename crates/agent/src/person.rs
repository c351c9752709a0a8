use tokio_util::sync::CancellationToken;

/// The person whom a turn works for.
#[async_trait::async_trait]
pub trait Person: Send + Sync {
    /// False if they refuse, if nobody is there to ask, or once `stop` is cancelled.
    async fn approve(&self, question: &str, stop: &CancellationToken) -> bool;

    /// None if nobody is there to ask, or once `stop` is cancelled.
    async fn ask(
        &self,
        question: &str,
        choices: Vec<String>,
        stop: &CancellationToken,
    ) -> Option<String>;
}
