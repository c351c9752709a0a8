//! The answers to `operations.graphql`.

use model::{ForgeCheck, ForgeItem, Lines, MergeMethod, Side};
use serde::Deserialize;

use crate::types::{GHOST, check_state, commit, millis, web_page};
use crate::{Place, Remark, Thread};

/// What the id of a check starts with, if it is a check run, which may have a log.
pub(super) const CHECK_RUN: &str = "run:";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Connection<T> {
    page_info: Option<PageInfo>,
    /// An item that the token may not read is null.
    nodes: Vec<Option<T>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

/// A list that is read page by page.
pub(super) struct Pages<T> {
    pub(super) items: Vec<T>,
    pub(super) cursor: Option<String>,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { items: Vec::new(), cursor: None }
    }
}

impl<T> Pages<T> {
    /// Adds a page, and says whether another follows.
    pub(super) fn add(&mut self, page: Connection<T>) -> bool {
        self.items.extend(page.nodes.into_iter().flatten());
        let Some(PageInfo { has_next_page, end_cursor }) = page.page_info else { return false };
        self.cursor = end_cursor.or(self.cursor.take());
        has_next_page
    }
}

impl<T> Connection<T> {
    pub(super) fn items(self) -> impl Iterator<Item = T> {
        self.nodes.into_iter().flatten()
    }
}

#[derive(Deserialize)]
pub(super) struct User {
    pub(super) login: String,
}

pub(super) fn login(user: Option<User>) -> String {
    user.map_or(GHOST.to_owned(), |user| user.login)
}

#[derive(Deserialize)]
pub(super) struct Item {
    number: u32,
    title: String,
    url: String,
    author: Option<User>,
}

impl From<Item> for ForgeItem {
    fn from(Item { number, title, url, author }: Item) -> Self {
        Self { number, title, author: login(author), url: web_page(Some(url)).unwrap_or_default() }
    }
}

#[derive(Deserialize)]
pub(super) struct Issue {
    #[serde(flatten)]
    pub(super) item: Item,
    pub(super) body: String,
    pub(super) comments: Connection<Comment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Comment {
    id: String,
    body: String,
    created_at: String,
    author: Option<User>,
    state: Option<String>,
    original_commit: Option<Oid>,
}

#[derive(Deserialize)]
pub(super) struct Oid {
    pub(super) oid: String,
}

impl From<Comment> for Remark {
    fn from(Comment { id, body, created_at, author, .. }: Comment) -> Self {
        Self { id, author: login(author), text: body, at: millis(&created_at) }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Repository {
    merge_commit_allowed: bool,
    squash_merge_allowed: bool,
    rebase_merge_allowed: bool,
    viewer_default_merge_method: String,
    pub(super) pull_request: Option<PullRequest>,
}

impl Repository {
    pub(super) fn methods(&self) -> Vec<MergeMethod> {
        let mut all = [
            ("MERGE", MergeMethod::Merge, self.merge_commit_allowed),
            ("SQUASH", MergeMethod::Squash, self.squash_merge_allowed),
            ("REBASE", MergeMethod::Rebase, self.rebase_merge_allowed),
        ];
        all.sort_by_key(|(name, ..)| *name != self.viewer_default_merge_method);
        all.into_iter().filter_map(|(_, method, is_allowed)| is_allowed.then_some(method)).collect()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PullRequest {
    pub(super) id: String,
    pub(super) url: String,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) state: String,
    pub(super) is_draft: bool,
    pub(super) base_ref_name: String,
    pub(super) head_ref_oid: String,
    pub(super) author: Option<User>,
    pub(super) latest_opinionated_reviews: Option<Connection<Opinion>>,
    pub(super) commits: Connection<CommitNode>,
    pub(super) review_threads: Connection<ReviewThread>,
    pub(super) reviews: Option<Connection<Comment>>,
    pub(super) comments: Connection<Comment>,
}

#[derive(Deserialize)]
pub(super) struct Opinion {
    pub(super) state: String,
    pub(super) commit: Option<Oid>,
}

#[derive(Deserialize)]
pub(super) struct CommitNode {
    pub(super) commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Commit {
    pub(super) status_check_rollup: Option<Rollup>,
}

#[derive(Deserialize)]
pub(super) struct Rollup {
    pub(super) contexts: Connection<Context>,
}

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub(super) enum Context {
    CheckRun {
        database_id: Option<u64>,
        name: String,
        status: String,
        conclusion: Option<String>,
        title: Option<String>,
        details_url: Option<String>,
    },
    StatusContext {
        id: String,
        context: String,
        state: String,
        description: Option<String>,
        target_url: Option<String>,
    },
}

impl From<Context> for ForgeCheck {
    fn from(context: Context) -> Self {
        let (id, name, state, summary, url) = match context {
            Context::CheckRun { database_id, name, status, conclusion, title, details_url } => {
                let id = format!("{CHECK_RUN}{}", database_id.unwrap_or_default());
                (id, name, conclusion.unwrap_or(status), title, details_url)
            }
            Context::StatusContext { id, context, state, description, target_url } => {
                (id, context, state, description, target_url)
            }
        };
        let (state, summary) = (check_state(&state), summary.unwrap_or_default());
        Self { id, name, state, summary, url: web_page(url) }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ReviewThread {
    #[serde(flatten)]
    pub(super) about: ThreadFacts,
    pub(super) comments: Connection<Comment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ThreadFacts {
    pub(super) id: String,
    path: String,
    diff_side: String,
    is_resolved: bool,
    original_line: Option<u32>,
    original_start_line: Option<u32>,
}

impl ThreadFacts {
    pub(super) fn with(self, mut comments: Vec<Comment>) -> Thread {
        // The person's own review that they have begun on the page, and not submitted.
        comments.retain(|comment| comment.state.as_deref() != Some("PENDING"));
        let written_on = comments.first_mut().and_then(|it| it.original_commit.take());
        let end_line = self.original_line.unwrap_or(0);
        let lines = Lines {
            side: if self.diff_side == "LEFT" { Side::Old } else { Side::New },
            line: self.original_start_line.unwrap_or(end_line).min(end_line),
            end_line,
        };
        Thread {
            id: self.id,
            place: Some(Place {
                path: self.path,
                lines,
                commit: commit(written_on.map(|it| it.oid)),
            }),
            is_resolved: self.is_resolved,
            remarks: comments.into_iter().map(Remark::from).collect(),
        }
    }
}
