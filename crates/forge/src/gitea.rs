//! Gitea and Forgejo.

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream, try_join};
use model::{
    CommitId, ForgeCheck, ForgeItem, Lines, MergeMethod, PullRequestDetails, RequestState, Result,
    ReviewDecision, Side,
};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::encoded;
use crate::types::{
    GHOST, check_state, commit, decision_among, found, millis, web_page, without_draft_mark,
};
use crate::{
    Api, Forge, Head, Issue, MAX_LISTED, NewPullRequest, Place, Pull, Remark, Review, Thread,
    Viewed,
};

/// How many reviews' comments are asked for at once.
const AT_ONCE: usize = 4;

pub(crate) struct Gitea(pub(crate) Api);

#[derive(Deserialize)]
struct User {
    login: String,
}

fn login(user: Option<User>) -> String {
    user.map_or(GHOST.to_owned(), |user| user.login)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Repository {
    full_name: String,
    parent: Option<Box<Repository>>,
    allow_merge_commits: bool,
    allow_squash_merge: bool,
    allow_rebase: bool,
    allow_fast_forward_only_merge: bool,
    default_merge_style: String,
}

impl Repository {
    fn methods(&self) -> Vec<MergeMethod> {
        let mut all = [
            (MergeMethod::Merge, self.allow_merge_commits),
            (MergeMethod::Squash, self.allow_squash_merge),
            (MergeMethod::Rebase, self.allow_rebase),
            (MergeMethod::FastForward, self.allow_fast_forward_only_merge),
        ];
        all.sort_by_key(|(method, _)| style(*method) != self.default_merge_style);
        all.into_iter().filter_map(|(method, is_allowed)| is_allowed.then_some(method)).collect()
    }
}

fn style(method: MergeMethod) -> &'static str {
    match method {
        MergeMethod::Merge => "merge",
        MergeMethod::Squash => "squash",
        MergeMethod::Rebase => "rebase",
        MergeMethod::FastForward => "fast-forward-only",
    }
}

/// An issue or a pull request.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    number: u32,
    title: String,
    body: String,
    html_url: Option<String>,
    user: Option<User>,
    state: String,
    merged: bool,
    draft: bool,
    head: Branch,
    base: Branch,
    /// Set on an issue that is a pull request.
    pull_request: Option<Value>,
    /// Set in a search.
    repository: Option<Repository>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    sha: Option<String>,
    repo: Option<Repository>,
}

impl From<Item> for ForgeItem {
    fn from(Item { number, title, user, html_url, .. }: Item) -> Self {
        Self { number, title, author: login(user), url: web_page(html_url).unwrap_or_default() }
    }
}

/// A comment on an issue or on a line, or a review.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Comment {
    id: u64,
    body: String,
    user: Option<User>,
    #[serde(alias = "submitted_at")]
    created_at: String,
    commit_id: Option<String>,
    path: String,
    position: u32,
    original_position: u32,
    resolver: Option<User>,
    state: String,
    dismissed: bool,
    comments_count: u32,
}

impl From<Comment> for Remark {
    fn from(Comment { id, body, user, created_at, .. }: Comment) -> Self {
        Self { id: id.to_string(), author: login(user), text: body, at: millis(&created_at) }
    }
}

#[derive(Deserialize)]
struct Status {
    id: u64,
    context: String,
    status: String,
    description: String,
    target_url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Actions {
    #[serde(alias = "workflow_runs")]
    jobs: Vec<Job>,
}

/// A run of Actions, or one of its jobs.
#[derive(Deserialize)]
struct Job {
    id: u64,
    html_url: String,
}

impl Gitea {
    /// Gitea adds whatever is posted to the person's pending review, and publishes that with it.
    async fn require_no_pending_review(&self, pull: Pull<'_>) -> Result<()> {
        let mut reviews = self.0.all::<Comment>(&format!("{}/reviews", path_of(pull))).await?;
        reviews.retain(|it| it.state == "PENDING");
        // An administrator is shown other people's too.
        let own = if reviews.is_empty() { return Ok(()) } else { self.account().await? };
        match reviews.iter().flat_map(|it| &it.user).any(|it| it.login == own) {
            true => Err(crate::types::pending_review()),
            false => Ok(()),
        }
    }

    /// The latest status of each context.
    async fn checks(&self, repository: &str, head: Option<&CommitId>) -> Result<Vec<ForgeCheck>> {
        let Some(head) = head else { return Ok(Vec::new()) };
        let mut all: Vec<Status> =
            self.0.all(&format!("repos/{repository}/statuses/{head}")).await?;
        all.sort_by_key(|status| status.id);
        let latest: BTreeMap<_, _> = all.into_iter().map(|it| (it.context.clone(), it)).collect();
        let check = |Status { id, context, status, description, target_url }| ForgeCheck {
            id: id.to_string(),
            name: context,
            state: check_state(&status),
            summary: description,
            // A job of Actions has an address with no host.
            url: web_page(
                target_url
                    .filter(|it| !it.is_empty())
                    .and_then(|it| Some(self.0.root.join(&it).ok()?.into())),
            ),
        };
        Ok(latest.into_values().map(check).collect())
    }

    /// The comments on lines. Gitea has no threads: it shows those of one line together.
    async fn line_threads(&self, pull: &str, reviews: &[Comment]) -> Result<Vec<Thread>> {
        let wanted = reviews.iter().filter(|review| review.comments_count > 0);
        let wanted: Vec<_> = wanted.map(|it| (it.id, it.commit_id.clone())).collect();
        let read = stream::iter(wanted).map(|(id, commit_id)| async move {
            let comments: Vec<Comment> =
                self.0.get(&format!("{pull}/reviews/{id}/comments")).await?;
            // A comment's own commit is the one that last changed its line.
            let written_on = |comment| Comment { commit_id: commit_id.clone(), ..comment };
            Result::<Vec<_>>::Ok(comments.into_iter().map(written_on).collect())
        });
        let mut comments: Vec<Comment> = read.buffered(AT_ONCE).try_concat().await?;
        comments.sort_by_key(|comment| comment.id);

        let mut threads: Vec<Thread> = Vec::new();
        for mut comment in comments {
            let (old, new) = (comment.original_position, comment.position);
            let id = format!("{old}:{new}:{}", comment.path);
            if let Some(thread) = threads.iter_mut().find(|thread| thread.id == id) {
                thread.remarks.push(comment.into());
                continue;
            }
            let (side, line) = if new > 0 { (Side::New, new) } else { (Side::Old, old) };
            let place = Place {
                path: comment.path.clone(),
                lines: Lines { side, line, end_line: line },
                commit: commit(comment.commit_id.take()),
            };
            let is_resolved = comment.resolver.is_some();
            threads.push(Thread {
                id,
                place: Some(place),
                is_resolved,
                remarks: vec![comment.into()],
            });
        }
        Ok(threads)
    }

    async fn edit(&self, pull: Pull<'_>, fields: Value) -> Result<()> {
        self.0.change(Method::PATCH, &path_of(pull), fields).await
    }
}

/// The old line, the new line and the file in a thread's id. None for a thread on no line.
fn line_of(thread: &str) -> Option<(u32, u32, &str)> {
    let mut parts = thread.splitn(3, ':');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?, parts.next()?))
}

fn path_of(Pull { repository, number, .. }: Pull<'_>) -> String {
    format!("repos/{repository}/pulls/{number}")
}

#[async_trait]
impl Forge for Gitea {
    async fn account(&self) -> Result<String> {
        Ok(self.0.get::<User>("user").await?.login)
    }

    async fn parent(&self, repository: &str) -> Result<Option<String>> {
        let found: Repository = self.0.get(&format!("repos/{repository}")).await?;
        Ok(found.parent.map(|parent| parent.full_name))
    }

    async fn members(&self, repository: &str) -> Result<Vec<String>> {
        let users: Vec<User> = self.0.get(&format!("repos/{repository}/assignees")).await?;
        Ok(users.into_iter().map(|user| user.login).collect())
    }

    async fn issues(&self, repository: &str, search: &str) -> Result<Vec<ForgeItem>> {
        let path =
            format!("repos/{repository}/issues?state=open&type=issues&q={}", encoded(search));
        Ok(self.0.list::<Item>(&path, MAX_LISTED).await?.into_iter().map(ForgeItem::from).collect())
    }

    async fn issue(&self, repository: &str, number: u32) -> Result<Issue> {
        let path = format!("repos/{repository}/issues/{number}");
        let issue = self.0.find::<Item>(&path).await?.filter(|it| it.pull_request.is_none());
        let issue = found(issue, "issue", number)?;
        let comments: Vec<Comment> = self.0.all(&format!("{path}/comments")).await?;
        let comments = comments.into_iter().map(Remark::from).collect();
        Ok(Issue { body: issue.body.clone(), item: issue.into(), comments })
    }

    async fn pull_requests(
        &self,
        repository: &str,
        reviewer: Option<&str>,
    ) -> Result<Vec<ForgeItem>> {
        // Only the search knows whose review is still awaited, also through a team.
        let path = match reviewer {
            Some(_) => "repos/issues/search?state=open&type=pulls&review_requested=true".to_owned(),
            None => format!("repos/{repository}/issues?state=open&type=pulls"),
        };
        let mut all: Vec<Item> = self.0.list(&path, MAX_LISTED).await?;
        all.retain(|it| {
            it.repository.as_ref().is_some_and(|it| it.full_name.eq_ignore_ascii_case(repository))
        });
        Ok(all.into_iter().map(ForgeItem::from).collect())
    }

    async fn find(&self, repository: &str, head: Head<'_>) -> Result<Option<u32>> {
        let open: Vec<Item> = self.0.all(&format!("repos/{repository}/pulls?state=open")).await?;
        let is_ours = |Item { head: its, .. }: &Item| {
            its.name == head.branch
                && its
                    .repo
                    .as_ref()
                    .is_some_and(|it| it.full_name.eq_ignore_ascii_case(head.repository))
        };
        Ok(open.into_iter().find(is_ours).map(|pull| pull.number))
    }

    async fn open(&self, repository: &str, new: NewPullRequest<'_>) -> Result<u32> {
        let NewPullRequest { head, base, title, body, is_draft } = new;
        let is_fork = !head.repository.eq_ignore_ascii_case(repository);
        let head = if is_fork { head.label() } else { head.branch.to_owned() };
        let title = format!("{}{title}", if is_draft { "WIP: " } else { "" });
        let fields = json!({ "title": title, "body": body, "head": head, "base": base });
        Ok(self.0.post::<Item>(&format!("repos/{repository}/pulls"), fields).await?.number)
    }

    async fn view(&self, repository: &str, number: u32) -> Result<Viewed> {
        let path = format!("repos/{repository}/pulls/{number}");
        let pull: Item = found(self.0.find(&path).await?, "pull request", number)?;
        let head = commit(pull.head.sha);
        let lists =
            [format!("{path}/reviews"), format!("repos/{repository}/issues/{number}/comments")];
        let (checks, mut reviews, comments) = try_join!(
            self.checks(repository, head.as_ref()),
            self.0.all::<Comment>(&lists[0]),
            self.0.all::<Comment>(&lists[1]),
        )?;
        reviews.retain(|review| !matches!(review.state.as_str(), "PENDING" | "REQUEST_REVIEW"));
        let mut threads = self.line_threads(&path, &reviews).await?;

        let opinions = reviews.iter().filter(|it| it.state != "COMMENT" && !it.dismissed);
        let latest: BTreeMap<_, _> =
            opinions.map(|it| (it.user.as_ref().map(|it| &it.login), it)).collect();
        let words = latest.values().map(|it| (it.state.clone(), commit(it.commit_id.clone())));
        let decision = decision_among(words, head.as_ref());
        // Reviews and comments are numbered apart.
        let summaries = reviews.into_iter().map(Remark::from);
        let summaries = summaries.map(|it| Remark { id: format!("review-{}", it.id), ..it });
        threads.extend(
            summaries.chain(comments.into_iter().map(Remark::from)).filter_map(Thread::lone),
        );
        Ok(Viewed {
            url: web_page(pull.html_url).unwrap_or_default(),
            state: match pull.state.as_str() {
                _ if pull.merged => RequestState::Merged,
                "closed" => RequestState::Closed,
                _ if pull.draft => RequestState::Draft,
                _ => RequestState::Open,
            },
            decision,
            details: PullRequestDetails {
                key: String::new(),
                title: pull.title,
                body: pull.body,
                author: login(pull.user),
                base: pull.base.name,
                head,
                checks,
                methods: pull.base.repo.map(|it| it.methods()).unwrap_or_default(),
            },
            threads,
        })
    }

    async fn log(&self, pull: Pull<'_>, check: &ForgeCheck) -> Result<Option<String>> {
        // A status names a job only by its page.
        let page = |url: &str| Some(url.split_once("/actions/runs/")?.1.to_owned());
        let Some((wanted, head)) =
            check.url.as_deref().and_then(page).zip(pull.details.head.as_ref())
        else {
            return Ok(None);
        };
        let actions = format!("repos/{}/actions", pull.repository);
        let runs: Option<Actions> = self.0.find(&format!("{actions}/runs?head_sha={head}")).await?;
        let is_its = |run: &Job| page(&run.html_url).as_deref() == wanted.split('/').next();
        let Some(run) = runs.unwrap_or_default().jobs.into_iter().find(is_its) else {
            return Ok(None);
        };
        let jobs: Actions = self.0.get(&format!("{actions}/runs/{}/jobs", run.id)).await?;
        match jobs.jobs.iter().find(|job| page(&job.html_url).as_ref() == Some(&wanted)) {
            Some(job) => self.0.log(&format!("{actions}/jobs/{}/logs", job.id)).await,
            None => Ok(None),
        }
    }

    async fn submit(&self, pull: Pull<'_>, review: &Review) -> Result<()> {
        self.require_no_pending_review(pull).await?;
        let comments = review.comments.iter().map(|it| match it.new_line {
            Some(line) => json!({ "path": it.path, "body": it.text, "new_position": line }),
            None => json!({ "path": it.path, "body": it.text, "old_position": it.old_line }),
        });
        let event = match review.decision {
            Some(ReviewDecision::Approved) => "APPROVED",
            Some(ReviewDecision::ChangesRequested) => "REQUEST_CHANGES",
            None => "COMMENT",
        };
        let comments: Vec<_> = comments.collect();
        // Gitea takes no request for changes without a note.
        let note = match (review.decision, review.body.as_str()) {
            (Some(ReviewDecision::ChangesRequested), "") => "See the comments.",
            (_, note) => note,
        };
        let body = json!({ "commit_id": review.commit, "event": event, "body": note, "comments": comments });
        self.0.change(Method::POST, &format!("{}/reviews", path_of(pull)), body).await
    }

    async fn reply(&self, pull: Pull<'_>, thread: &str, text: &str) -> Result<()> {
        let (path, body) = match line_of(thread) {
            Some((old, new, file)) => {
                self.require_no_pending_review(pull).await?;
                let comment =
                    json!({ "path": file, "body": text, "old_position": old, "new_position": new });
                (
                    format!("{}/reviews", path_of(pull)),
                    json!({ "event": "COMMENT", "comments": [comment] }),
                )
            }
            None => {
                let path = format!("repos/{}/issues/{}/comments", pull.repository, pull.number);
                (path, json!({ "body": text }))
            }
        };
        self.0.change(Method::POST, &path, body).await
    }

    async fn mark_ready(&self, pull: Pull<'_>) -> Result<()> {
        self.edit(pull, json!({ "title": without_draft_mark(&pull.details.title) })).await
    }

    async fn retarget(&self, pull: Pull<'_>, base: &str) -> Result<()> {
        self.edit(pull, json!({ "base": base })).await
    }

    async fn merge(&self, pull: Pull<'_>, head: &CommitId, method: MergeMethod) -> Result<()> {
        let body = json!({ "Do": style(method), "head_commit_id": head });
        let path = format!("{}/merge", path_of(pull));
        let merge = || self.0.change(Method::POST, &path, body.clone());
        // After a push, Gitea refuses until it has looked for conflicts.
        for _ in 0..10 {
            match merge().await {
                Err(error) if error.message.contains("try again later") => {
                    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
                }
                ended => return ended,
            }
        }
        merge().await
    }
}
