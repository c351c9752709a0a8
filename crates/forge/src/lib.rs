//! One trait for GitHub, GitLab and Gitea or Forgejo, over their HTTP APIs.
//!
//! It knows no git, database or workspace, and is given its token.

mod address;
mod api;
mod gitea;
mod github;
mod gitlab;
mod rate_limit;
mod types;

use async_trait::async_trait;
use model::{CommitId, ForgeCheck, ForgeItem, ForgeKind, MergeMethod, Result};

pub use crate::address::{Address, RepositoryUrl};
pub use crate::api::{Api, Urgency};
pub use crate::rate_limit::RateLimit;
pub use crate::types::*;

/// The most issues or pull requests in a list.
const MAX_LISTED: usize = 100;

/// A service that hosts repositories. `repository` is a path there, such as `acme/shop`.
#[async_trait]
pub trait Forge: Send + Sync {
    /// The name of the token's account.
    async fn account(&self) -> Result<String>;

    /// The repository that this one is a fork of.
    async fn parent(&self, repository: &str) -> Result<Option<String>>;

    /// The accounts that may push to it.
    async fn members(&self, repository: &str) -> Result<Vec<String>>;

    /// The latest open issues that match `search`.
    async fn issues(&self, repository: &str, search: &str) -> Result<Vec<ForgeItem>>;

    async fn issue(&self, repository: &str, number: u32) -> Result<Issue>;

    /// The latest open pull requests: all, or those that wait for this account's review.
    async fn pull_requests(
        &self,
        repository: &str,
        reviewer: Option<&str>,
    ) -> Result<Vec<ForgeItem>>;

    /// The open pull request from exactly this branch of this repository.
    async fn find(&self, repository: &str, head: Head<'_>) -> Result<Option<u32>>;

    /// Opens a pull request, and returns its number.
    async fn open(&self, repository: &str, new: NewPullRequest<'_>) -> Result<u32>;

    /// A pull request with its checks and threads.
    async fn view(&self, repository: &str, number: u32) -> Result<Viewed>;

    /// For each pull request's key, a text that changes when the pull request does. None where
    /// asking for that is no cheaper than `view`.
    async fn stamps(&self, keys: &[&str]) -> Result<Vec<Option<String>>> {
        Ok(vec![None; keys.len()])
    }

    /// The end of a check's log, or None if the forge has none.
    async fn log(&self, pull: Pull<'_>, check: &ForgeCheck) -> Result<Option<String>>;

    /// Posts comments and a decision, as one review.
    async fn submit(&self, pull: Pull<'_>, review: &Review) -> Result<()>;

    /// Adds a remark to a thread that `view` gave.
    async fn reply(&self, pull: Pull<'_>, thread: &str, text: &str) -> Result<()>;

    async fn mark_ready(&self, pull: Pull<'_>) -> Result<()>;

    async fn retarget(&self, pull: Pull<'_>, base: &str) -> Result<()>;

    /// Merges it, if `head` is still its latest commit.
    async fn merge(&self, pull: Pull<'_>, head: &CommitId, method: MergeMethod) -> Result<()>;
}

pub fn connect(kind: ForgeKind, api: Api) -> Box<dyn Forge> {
    match kind {
        ForgeKind::Github => Box::new(github::GitHub(api)),
        ForgeKind::Gitlab => Box::new(gitlab::GitLab(api)),
        ForgeKind::Gitea => Box::new(gitea::Gitea(api)),
    }
}

/// The ref at which a repository keeps a pull request's latest commit, also one from a fork.
pub fn head_ref(kind: ForgeKind, number: u32) -> String {
    match kind {
        ForgeKind::Github | ForgeKind::Gitea => format!("refs/pull/{number}/head"),
        ForgeKind::Gitlab => format!("refs/merge-requests/{number}/head"),
    }
}
