//! GitHub and its Enterprise Server. GraphQL reads a pull request in one request; REST does most
//! of the rest.

mod wire;

use async_trait::async_trait;
use model::{
    CommitId, ForgeCheck, ForgeItem, MergeMethod, PullRequestDetails, RequestState, Result,
    ReviewDecision,
};
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::wire::{CHECK_RUN, Connection, Pages, User, login};
use crate::api::{MAX_PAGES, encoded, too_many_pages};
use crate::types::{LONE, commit, decision_among, found, web_page};
use crate::{Api, Forge, Head, Issue, NewPullRequest, Pull, Remark, Review, Thread, Viewed};

const OPERATIONS: &str = include_str!("operations.graphql");
/// How many pull requests one request for stamps covers, at the cost of one point.
const STAMPS_PER_REQUEST: usize = 25;

pub(crate) struct GitHub(pub(crate) Api);

#[derive(Deserialize)]
struct Repository {
    full_name: String,
    parent: Option<Box<Repository>>,
}

#[derive(Deserialize)]
struct Numbered {
    number: u32,
    head: Option<Source>,
}

#[derive(Deserialize)]
struct Source {
    repo: Option<Repository>,
}

#[derive(Deserialize)]
struct CheckRun {
    output: CheckOutput,
}

#[derive(Deserialize)]
struct CheckOutput {
    summary: Option<String>,
    text: Option<String>,
}

/// The variables that name an issue or a pull request.
fn item(repository: &str, number: u32) -> Value {
    let (owner, name) = repository.split_once('/').unwrap_or_default();
    json!({ "owner": owner, "name": name, "number": number })
}

impl GitHub {
    /// Runs an operation, and reads what its data has at `pointer`. What was not found is null.
    async fn graphql<T: DeserializeOwned>(
        &self,
        name: &str,
        variables: &Value,
        pointer: &str,
    ) -> Result<T> {
        let api = &self.0;
        let is_enterprise = api.root.path().trim_end_matches('/').ends_with("/v3");
        let url = api.url(if is_enterprise { "../graphql" } else { "graphql" })?;
        let body = json!({ "query": OPERATIONS, "operationName": name, "variables": variables });
        let mut answer: Value = api.json(api.send(Method::POST, url, Some(&body)).await?).await?;
        let mut errors = answer["errors"].as_array().into_iter().flatten();
        let is_query = !matches!(name, "Reply" | "MarkReady");
        if let Some(error) = errors.find(|error| !(is_query && error["type"] == "NOT_FOUND")) {
            api.limit.admit("graphql", api.urgency)?;
            return Err(api.refused(error["message"].as_str().unwrap_or("it gave no reason")));
        }
        let data = answer["data"].pointer_mut(pointer).map(Value::take).unwrap_or_default();
        serde_json::from_value(data).map_err(|why| api.unreadable(why))
    }

    async fn search(&self, repository: &str, words: &str) -> Result<Vec<ForgeItem>> {
        let search = format!("repo:{repository} is:open sort:updated-desc {words}");
        let items: Connection<wire::Item> =
            self.graphql("Issues", &json!({ "search": search }), "/search").await?;
        Ok(items.items().map(ForgeItem::from).collect())
    }

    async fn whole_thread(&self, thread: wire::ReviewThread) -> Result<Thread> {
        let (mut comments, mut page) = (Pages::default(), thread.comments);
        for _ in 0..MAX_PAGES {
            if !comments.add(page) {
                return Ok(thread.about.with(comments.items));
            }
            let variables = json!({ "id": thread.about.id, "comments": comments.cursor });
            page = self.graphql("Thread", &variables, "/node/comments").await?;
        }
        Err(too_many_pages())
    }
}

#[async_trait]
impl Forge for GitHub {
    async fn account(&self) -> Result<String> {
        Ok(self.0.get::<User>("user").await?.login)
    }

    async fn parent(&self, repository: &str) -> Result<Option<String>> {
        let found: Repository = self.0.get(&format!("repos/{repository}")).await?;
        Ok(found.parent.map(|parent| parent.full_name))
    }

    async fn members(&self, repository: &str) -> Result<Vec<String>> {
        let path = format!("repos/{repository}/collaborators?permission=push");
        Ok(self.0.all::<User>(&path).await?.into_iter().map(|user| user.login).collect())
    }

    async fn issues(&self, repository: &str, search: &str) -> Result<Vec<ForgeItem>> {
        // In quotes, so that no word is a qualifier.
        let words = search.replace('"', " ");
        let words: Vec<_> = words.split_whitespace().map(|word| format!("\"{word}\"")).collect();
        self.search(repository, &format!("is:issue {}", words.join(" "))).await
    }

    async fn issue(&self, repository: &str, number: u32) -> Result<Issue> {
        let (mut variables, mut comments) = (item(repository, number), Pages::default());
        for _ in 0..MAX_PAGES {
            let issue = self.graphql("Issue", &variables, "/repository/issue").await?;
            let wire::Issue { item, body, comments: page } = found(issue, "issue", number)?;
            if !comments.add(page) {
                let comments = comments.items.into_iter().map(Remark::from).collect();
                return Ok(Issue { item: item.into(), body, comments });
            }
            variables["comments"] = json!(comments.cursor);
        }
        Err(too_many_pages())
    }

    async fn pull_requests(
        &self,
        repository: &str,
        reviewer: Option<&str>,
    ) -> Result<Vec<ForgeItem>> {
        let words = if reviewer.is_some() { "is:pr review-requested:@me" } else { "is:pr" };
        self.search(repository, words).await
    }

    async fn find(&self, repository: &str, head: Head<'_>) -> Result<Option<u32>> {
        let path = format!("repos/{repository}/pulls?state=open&head={}", encoded(&head.label()));
        let is_ours = |pull: &Numbered| {
            let source = pull.head.as_ref().and_then(|head| head.repo.as_ref());
            source.is_some_and(|it| it.full_name.eq_ignore_ascii_case(head.repository))
        };
        Ok(self.0.all(&path).await?.into_iter().find(is_ours).map(|pull| pull.number))
    }

    async fn open(&self, repository: &str, new: NewPullRequest<'_>) -> Result<u32> {
        let NewPullRequest { head, base, title, body, is_draft } = new;
        let mut fields = json!({ "title": title, "body": body, "head": head.label(), "base": base, "draft": is_draft });
        if !head.repository.eq_ignore_ascii_case(repository) {
            fields["head_repo"] = json!(head.repository);
        }
        Ok(self.0.post::<Numbered>(&format!("repos/{repository}/pulls"), fields).await?.number)
    }

    async fn view(&self, repository: &str, number: u32) -> Result<Viewed> {
        let (mut checks, mut threads) = (Pages::default(), Pages::default());
        let (mut reviews, mut comments) = (Pages::default(), Pages::default());
        let mut variables = item(repository, number);
        for _ in 0..MAX_PAGES {
            let answer = self.graphql("PullRequest", &variables, "/repository").await?;
            let answer: wire::Repository = found(answer, "pull request", number)?;
            let methods = answer.methods();
            let pull = found(answer.pull_request, "pull request", number)?;
            let rollup = pull.commits.items().find_map(|it| it.commit.status_check_rollup);
            let has_more = [
                rollup.is_some_and(|rollup| checks.add(rollup.contexts)),
                threads.add(pull.review_threads),
                pull.reviews.is_some_and(|page| reviews.add(page)),
                comments.add(pull.comments),
            ];
            if has_more.contains(&true) {
                let cursors = [&checks.cursor, &threads.cursor, &reviews.cursor, &comments.cursor];
                for (name, cursor) in
                    ["checks", "threads", "reviews", "comments"].iter().zip(cursors)
                {
                    variables[name] = json!(cursor);
                }
                continue;
            }

            let lone = reviews.items.into_iter().chain(comments.items);
            let mut all: Vec<_> = lone.map(Remark::from).filter_map(Thread::lone).collect();
            for thread in threads.items {
                all.push(self.whole_thread(thread).await?);
            }
            let opinions = pull.latest_opinionated_reviews.into_iter().flat_map(Connection::items);
            let words = opinions.map(|it| (it.state, commit(it.commit.map(|it| it.oid))));
            let head = commit(Some(pull.head_ref_oid));
            return Ok(Viewed {
                url: web_page(Some(pull.url)).unwrap_or_default(),
                state: match pull.state.as_str() {
                    "MERGED" => RequestState::Merged,
                    "CLOSED" => RequestState::Closed,
                    _ if pull.is_draft => RequestState::Draft,
                    _ => RequestState::Open,
                },
                decision: decision_among(words, head.as_ref()),
                details: PullRequestDetails {
                    key: pull.id,
                    title: pull.title,
                    body: pull.body,
                    author: login(pull.author),
                    base: pull.base_ref_name,
                    head,
                    checks: checks.items.into_iter().map(ForgeCheck::from).collect(),
                    methods,
                },
                threads: all,
            });
        }
        Err(too_many_pages())
    }

    async fn stamps(&self, keys: &[&str]) -> Result<Vec<Option<String>>> {
        let mut stamps = Vec::new();
        for ids in keys.chunks(STAMPS_PER_REQUEST) {
            let nodes: Vec<Option<Value>> =
                self.graphql("Stamps", &json!({ "ids": ids }), "/nodes").await?;
            stamps.extend(nodes.into_iter().map(|node| node.map(|it| it.to_string())));
        }
        Ok(stamps)
    }

    async fn log(
        &self,
        Pull { repository, .. }: Pull<'_>,
        check: &ForgeCheck,
    ) -> Result<Option<String>> {
        let Some(id) = check.id.strip_prefix(CHECK_RUN) else { return Ok(None) };
        // A job of Actions has its check run's number.
        if let Some(log) = self.0.log(&format!("repos/{repository}/actions/jobs/{id}/logs")).await?
        {
            return Ok(Some(log));
        }
        let run: Option<CheckRun> =
            self.0.find(&format!("repos/{repository}/check-runs/{id}")).await?;
        let parts: Vec<_> =
            run.into_iter().flat_map(|it| [it.output.summary, it.output.text]).flatten().collect();
        Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
    }

    async fn submit(
        &self,
        Pull { repository, number, .. }: Pull<'_>,
        review: &Review,
    ) -> Result<()> {
        let comments = review.comments.iter().map(|it| {
            let side = if it.new_line.is_some() { "RIGHT" } else { "LEFT" };
            json!({ "path": it.path, "body": it.text, "side": side, "line": it.new_line.or(it.old_line) })
        });
        let event = match review.decision {
            Some(ReviewDecision::Approved) => "APPROVE",
            Some(ReviewDecision::ChangesRequested) => "REQUEST_CHANGES",
            None => "COMMENT",
        };
        let comments: Vec<_> = comments.collect();
        let body = json!({ "commit_id": review.commit, "event": event, "body": review.body, "comments": comments });
        self.0
            .change(Method::POST, &format!("repos/{repository}/pulls/{number}/reviews"), body)
            .await
    }

    async fn reply(
        &self,
        Pull { repository, number, .. }: Pull<'_>,
        thread: &str,
        text: &str,
    ) -> Result<()> {
        if thread.starts_with(LONE) {
            let path = format!("repos/{repository}/issues/{number}/comments");
            return self.0.change(Method::POST, &path, json!({ "body": text })).await;
        }
        self.graphql::<Value>("Reply", &json!({ "thread": thread, "body": text }), "")
            .await
            .map(drop)
    }

    async fn mark_ready(&self, pull: Pull<'_>) -> Result<()> {
        self.graphql::<Value>("MarkReady", &json!({ "id": pull.details.key }), "").await.map(drop)
    }

    async fn retarget(&self, Pull { repository, number, .. }: Pull<'_>, base: &str) -> Result<()> {
        let path = format!("repos/{repository}/pulls/{number}");
        self.0.change(Method::PATCH, &path, json!({ "base": base })).await
    }

    async fn merge(&self, pull: Pull<'_>, head: &CommitId, method: MergeMethod) -> Result<()> {
        let path = format!("repos/{}/pulls/{}/merge", pull.repository, pull.number);
        self.0.change(Method::PUT, &path, json!({ "sha": head, "merge_method": method })).await
    }
}
