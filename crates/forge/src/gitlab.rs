//! GitLab, whose pull requests are called merge requests.

use async_trait::async_trait;
use futures::try_join;
use model::{
    CommitId, ForgeCheck, ForgeItem, Lines, MergeMethod, PullRequestDetails, RequestChecks,
    RequestState, Result, ReviewDecision, Side,
};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{encoded, if_found};
use crate::types::{
    GHOST, check_state, commit, decision_among, found, millis, web_page, without_draft_mark,
};
use crate::{
    Api, Forge, Head, Issue, MAX_LISTED, NewPullRequest, Place, Pull, Remark, Review, Thread,
    Viewed,
};

/// The lowest role that may push.
const DEVELOPER: u32 = 30;
/// What the id of a check starts with, if it is a job. The rest is the path of that job.
const JOB: &str = "job:";

pub(crate) struct GitLab(pub(crate) Api);

#[derive(Deserialize)]
struct User {
    username: String,
    #[serde(default)]
    access_level: u32,
}

fn username(user: Option<User>) -> String {
    user.map_or(GHOST.to_owned(), |user| user.username)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    id: u64,
    path_with_namespace: String,
    forked_from_project: Option<Box<Project>>,
    merge_method: String,
    squash_option: String,
}

impl Project {
    /// A project has one way to merge, and may squash first.
    fn methods(&self) -> Vec<MergeMethod> {
        let plain =
            if self.merge_method == "ff" { MergeMethod::FastForward } else { MergeMethod::Merge };
        match self.squash_option.as_str() {
            "never" => vec![plain],
            "always" => vec![MergeMethod::Squash],
            "default_on" => vec![MergeMethod::Squash, plain],
            _ => vec![plain, MergeMethod::Squash],
        }
    }
}

/// An issue or a merge request.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    iid: u32,
    title: String,
    description: Option<String>,
    web_url: Option<String>,
    author: Option<User>,
    state: String,
    draft: bool,
    sha: Option<String>,
    target_branch: String,
    source_project_id: Option<u64>,
    head_pipeline: Option<Job>,
    diff_refs: Value,
}

impl From<Item> for ForgeItem {
    fn from(Item { iid, title, author, web_url, .. }: Item) -> Self {
        let url = web_page(web_url).unwrap_or_default();
        Self { number: iid, title, author: username(author), url }
    }
}

/// A pipeline, or one of its jobs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Job {
    id: u64,
    project_id: u64,
    name: Option<String>,
    status: String,
    allow_failure: bool,
    failure_reason: Option<String>,
    web_url: Option<String>,
}

#[derive(Deserialize)]
struct Discussion {
    id: String,
    notes: Vec<Note>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Note {
    id: u64,
    body: String,
    author: Option<User>,
    created_at: String,
    system: bool,
    resolved: Option<bool>,
    position: Option<Position>,
}

#[derive(Deserialize)]
struct Position {
    head_sha: Option<String>,
    new_path: Option<String>,
    old_line: Option<u32>,
    new_line: Option<u32>,
}

#[derive(Deserialize)]
struct Reviewer {
    user: User,
    state: String,
}

impl From<Note> for Remark {
    fn from(Note { id, body, author, created_at, .. }: Note) -> Self {
        Self { id: id.to_string(), author: username(author), text: body, at: millis(&created_at) }
    }
}

fn thread(Discussion { id, mut notes }: Discussion) -> Option<Thread> {
    notes.retain(|note| !note.system);
    let first = notes.first_mut()?;
    let place =
        first.position.take().and_then(|Position { head_sha, new_path, old_line, new_line }| {
            let side = if new_line.is_none() && old_line.is_some() { Side::Old } else { Side::New };
            let line = new_line.or(old_line).unwrap_or(0);
            Some(Place {
                path: new_path?,
                lines: Lines { side, line, end_line: line },
                commit: commit(head_sha),
            })
        });
    let is_resolved = first.resolved == Some(true);
    Some(Thread { id, place, is_resolved, remarks: notes.into_iter().map(Remark::from).collect() })
}

fn project(repository: &str) -> String {
    format!("projects/{}", encoded(repository))
}

fn path_of(Pull { repository, number, .. }: Pull<'_>) -> String {
    format!("{}/merge_requests/{number}", project(repository))
}

/// Text in which no line is a quick action, such as `/merge`. GitLab would obey it in the person's
/// name, and the text may be a model's.
fn inert(text: &str) -> String {
    let mut is_in_code = false;
    let lines = text.split_inclusive('\n').map(|line| {
        is_in_code ^= line.starts_with("```");
        let escape = if line.starts_with('/') { if is_in_code { " " } else { "\\" } } else { "" };
        format!("{escape}{line}")
    });
    lines.collect()
}

impl GitLab {
    /// The pipeline's jobs, and the pipeline itself if it says what they do not.
    async fn checks(&self, pipeline: Option<Job>) -> Result<Vec<ForgeCheck>> {
        let Some(pipeline) = pipeline else { return Ok(Vec::new()) };
        // A fork's pipeline runs in the fork, which the token may not read.
        let place = format!("projects/{}", pipeline.project_id);
        let jobs =
            if_found(self.0.all::<Job>(&format!("{place}/pipelines/{}/jobs", pipeline.id)).await)?;
        let check = |id: String, job: Job| ForgeCheck {
            id,
            state: match job.status.as_str() {
                "failed" | "manual" if job.allow_failure => RequestChecks::Passed,
                status => check_state(status),
            },
            name: job.name.unwrap_or_else(|| "pipeline".to_owned()),
            summary: job.failure_reason.unwrap_or(job.status).replace('_', " "),
            url: web_page(job.web_url),
        };
        let jobs = jobs
            .into_iter()
            .flatten()
            .map(|job| check(format!("{JOB}{place}/jobs/{}", job.id), job));
        let mut checks: Vec<_> = jobs.collect();
        let whole = check(format!("pipeline:{}", pipeline.id), pipeline);
        if checks.iter().all(|job| job.state != whole.state) {
            checks.push(whole);
        }
        Ok(checks)
    }

    async fn reviewers(&self, path: &str) -> Result<Vec<Reviewer>> {
        Ok(self.0.find(&format!("{path}/reviewers")).await?.unwrap_or_default())
    }

    /// Makes a review's notes as drafts, which only their author sees, and publishes them together.
    async fn publish(&self, path: &str, review: &Review, drafts: &mut Vec<u64>) -> Result<()> {
        let refs = self.0.get::<Item>(path).await?.diff_refs;
        if refs["head_sha"] != review.commit.as_str() {
            return Err(self.0.refused("the merge request has moved on from the reviewed commit"));
        }
        let notes = review.comments.iter().map(|it| {
            let position = json!({
                "position_type": "text",
                "base_sha": refs["base_sha"], "start_sha": refs["start_sha"], "head_sha": refs["head_sha"],
                "old_path": it.old_path, "new_path": it.path,
                "old_line": it.old_line, "new_line": it.new_line,
            });
            json!({ "note": inert(&it.text), "position": position })
        });
        let summary = (!review.body.is_empty()).then(|| json!({ "note": inert(&review.body) }));
        for note in notes.chain(summary).collect::<Vec<_>>() {
            drafts.push(self.0.post::<Note>(&format!("{path}/draft_notes"), note).await?.id);
        }
        let state = match review.decision {
            Some(ReviewDecision::Approved) => {
                let body = json!({ "sha": review.commit });
                self.0.change(Method::POST, &format!("{path}/approve"), body).await?;
                json!({})
            }
            Some(ReviewDecision::ChangesRequested) => {
                json!({ "reviewer_state": "requested_changes" })
            }
            None => json!({ "reviewer_state": "reviewed" }),
        };
        self.0.change(Method::POST, &format!("{path}/draft_notes/bulk_publish"), state).await
    }
}

#[async_trait]
impl Forge for GitLab {
    async fn account(&self) -> Result<String> {
        Ok(self.0.get::<User>("user").await?.username)
    }

    async fn parent(&self, repository: &str) -> Result<Option<String>> {
        let found: Project = self.0.get(&project(repository)).await?;
        Ok(found.forked_from_project.map(|parent| parent.path_with_namespace))
    }

    async fn members(&self, repository: &str) -> Result<Vec<String>> {
        let all: Vec<User> = self.0.all(&format!("{}/members/all", project(repository))).await?;
        Ok(all
            .into_iter()
            .filter(|it| it.access_level >= DEVELOPER)
            .map(|it| it.username)
            .collect())
    }

    async fn issues(&self, repository: &str, search: &str) -> Result<Vec<ForgeItem>> {
        let (project, search) = (project(repository), encoded(search));
        let path = format!("{project}/issues?state=opened&order_by=updated_at&search={search}");
        Ok(self.0.list::<Item>(&path, MAX_LISTED).await?.into_iter().map(ForgeItem::from).collect())
    }

    async fn issue(&self, repository: &str, number: u32) -> Result<Issue> {
        let path = format!("{}/issues/{number}", project(repository));
        let mut issue: Item = found(self.0.find(&path).await?, "issue", number)?;
        let notes: Vec<Note> = self.0.all(&format!("{path}/notes?sort=asc")).await?;
        let comments = notes.into_iter().filter(|note| !note.system).map(Remark::from).collect();
        Ok(Issue {
            body: issue.description.take().unwrap_or_default(),
            item: issue.into(),
            comments,
        })
    }

    async fn pull_requests(
        &self,
        repository: &str,
        reviewer: Option<&str>,
    ) -> Result<Vec<ForgeItem>> {
        let path = format!("{}/merge_requests", project(repository));
        let filter = reviewer.map(|it| format!("&reviewer_username={}", encoded(it)));
        let list = format!("{path}?state=opened&order_by=updated_at{}", filter.unwrap_or_default());
        let mut items = Vec::new();
        for item in self.0.list::<Item>(&list, MAX_LISTED).await? {
            // Someone stays a reviewer once they have reviewed.
            if let Some(name) = reviewer {
                let has_reviewed = |it: &Reviewer| {
                    it.user.username == name
                        && !matches!(it.state.as_str(), "unreviewed" | "review_started")
                };
                if self.reviewers(&format!("{path}/{}", item.iid)).await?.iter().any(has_reviewed) {
                    continue;
                }
            }
            items.push(item.into());
        }
        Ok(items)
    }

    async fn find(&self, repository: &str, head: Head<'_>) -> Result<Option<u32>> {
        let (source, branch) = (project(head.repository), encoded(head.branch));
        let path =
            format!("{}/merge_requests?state=opened&source_branch={branch}", project(repository));
        let (source, open) = try_join!(self.0.get::<Project>(&source), self.0.all::<Item>(&path))?;
        Ok(open.into_iter().find(|it| it.source_project_id == Some(source.id)).map(|it| it.iid))
    }

    async fn open(&self, repository: &str, new: NewPullRequest<'_>) -> Result<u32> {
        let NewPullRequest { head, base, title, body, is_draft } = new;
        let target: Project = self.0.get(&project(repository)).await?;
        let fields = json!({
            "title": format!("{}{title}", if is_draft { "Draft: " } else { "" }),
            "description": inert(body),
            "source_branch": head.branch,
            "target_branch": base,
            "target_project_id": target.id,
        });
        Ok(self
            .0
            .post::<Item>(&format!("{}/merge_requests", project(head.repository)), fields)
            .await?
            .iid)
    }

    async fn view(&self, repository: &str, number: u32) -> Result<Viewed> {
        let project = project(repository);
        let path = format!("{project}/merge_requests/{number}");
        let pull: Item = found(self.0.find(&path).await?, "merge request", number)?;
        let discussions = format!("{path}/discussions");
        let (settings, checks, discussions, reviewers) = try_join!(
            self.0.get::<Project>(&project),
            self.checks(pull.head_pipeline),
            self.0.all::<Discussion>(&discussions),
            self.reviewers(&path),
        )?;
        Ok(Viewed {
            url: web_page(pull.web_url).unwrap_or_default(),
            state: match pull.state.as_str() {
                "merged" => RequestState::Merged,
                "closed" => RequestState::Closed,
                _ if pull.draft => RequestState::Draft,
                _ => RequestState::Open,
            },
            decision: decision_among(reviewers.into_iter().map(|it| (it.state, None)), None),
            details: PullRequestDetails {
                key: String::new(),
                title: pull.title,
                body: pull.description.unwrap_or_default(),
                author: username(pull.author),
                base: pull.target_branch,
                head: commit(pull.sha),
                checks,
                methods: settings.methods(),
            },
            threads: discussions.into_iter().filter_map(thread).collect(),
        })
    }

    async fn log(&self, _: Pull<'_>, check: &ForgeCheck) -> Result<Option<String>> {
        match check.id.strip_prefix(JOB) {
            Some(job) => self.0.log(&format!("{job}/trace")).await,
            None => Ok(None),
        }
    }

    async fn submit(&self, pull: Pull<'_>, review: &Review) -> Result<()> {
        let (path, mut drafts) = (path_of(pull), Vec::new());
        if !self.0.all::<serde_json::Value>(&format!("{path}/draft_notes")).await?.is_empty() {
            return Err(crate::types::pending_review());
        }
        let published = self.publish(&path, review, &mut drafts).await;
        // Left there, they would be published twice with the next try.
        for id in drafts.iter().filter(|_| published.is_err()) {
            self.0
                .change(Method::DELETE, &format!("{path}/draft_notes/{id}"), json!({}))
                .await
                .ok();
        }
        published
    }

    async fn reply(&self, pull: Pull<'_>, thread: &str, text: &str) -> Result<()> {
        let path = format!("{}/discussions/{}/notes", path_of(pull), encoded(thread));
        self.0.change(Method::POST, &path, json!({ "body": inert(text) })).await
    }

    async fn mark_ready(&self, pull: Pull<'_>) -> Result<()> {
        let title = without_draft_mark(&pull.details.title);
        self.0.change(Method::PUT, &path_of(pull), json!({ "title": title })).await
    }

    async fn retarget(&self, pull: Pull<'_>, base: &str) -> Result<()> {
        self.0.change(Method::PUT, &path_of(pull), json!({ "target_branch": base })).await
    }

    async fn merge(&self, pull: Pull<'_>, head: &CommitId, method: MergeMethod) -> Result<()> {
        let body = json!({ "sha": head, "squash": method == MergeMethod::Squash });
        self.0.change(Method::PUT, &format!("{}/merge", path_of(pull)), body).await
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_line_is_a_quick_action() {
        let text = "/merge\na/b\n```\n/usr/bin\n```\n/approve";
        assert_eq!(super::inert(text), "\\/merge\na/b\n```\n /usr/bin\n```\n\\/approve");
    }
}
