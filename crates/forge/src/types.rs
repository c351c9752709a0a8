//! What every forge is asked, and answers.

use model::{
    CommitId, Error, ErrorCode, ForgeItem, Lines, Millis, PullRequestDetails, RequestChecks,
    RequestState, Result, ReviewDecision,
};

/// What the id of a thread starts with, if it is one remark that takes no replies.
pub(crate) const LONE: &str = "lone:";
/// The name of an account that was deleted.
pub(crate) const GHOST: &str = "ghost";

pub struct Issue {
    pub item: ForgeItem,
    pub body: String,
    pub comments: Vec<Remark>,
}

pub struct Remark {
    pub id: String,
    pub author: String,
    pub text: String,
    pub at: Millis,
}

/// A pull request's source.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub repository: &'a str,
    pub branch: &'a str,
}

impl Head<'_> {
    /// `owner:branch`, which is how GitHub and Gitea name it.
    pub(crate) fn label(&self) -> String {
        format!("{}:{}", self.repository.split('/').next().unwrap_or_default(), self.branch)
    }
}

pub struct NewPullRequest<'a> {
    pub head: Head<'a>,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub is_draft: bool,
}

/// A pull request to act on, as it was last seen.
#[derive(Clone, Copy)]
pub struct Pull<'a> {
    pub repository: &'a str,
    pub number: u32,
    pub details: &'a PullRequestDetails,
}

/// All that a forge says of a pull request.
pub struct Viewed {
    pub url: String,
    pub state: RequestState,
    pub decision: Option<ReviewDecision>,
    pub details: PullRequestDetails,
    pub threads: Vec<Thread>,
}

impl Viewed {
    /// The worst state among its checks.
    pub fn checks(&self) -> Option<RequestChecks> {
        let worst_first = [RequestChecks::Failed, RequestChecks::Pending, RequestChecks::Passed];
        worst_first
            .into_iter()
            .find(|state| self.details.checks.iter().any(|it| it.state == *state))
    }
}

pub struct Thread {
    pub id: String,
    /// None if it is about the change as a whole.
    pub place: Option<Place>,
    pub is_resolved: bool,
    pub remarks: Vec<Remark>,
}

impl Thread {
    /// A remark on the whole change. None for an empty one, as an approval often is.
    pub(crate) fn lone(remark: Remark) -> Option<Self> {
        (!remark.text.trim().is_empty()).then(|| Self {
            id: format!("{LONE}{}", remark.id),
            place: None,
            is_resolved: false,
            remarks: vec![remark],
        })
    }
}

pub struct Place {
    pub path: String,
    /// Line 0 if it is about the whole file.
    pub lines: Lines,
    /// The pull request's commit in whose diff the lines are counted.
    pub commit: Option<CommitId>,
}

pub struct Review {
    /// The commit in whose diff the comments' lines are counted.
    pub commit: CommitId,
    pub decision: Option<ReviewDecision>,
    pub body: String,
    pub comments: Vec<LineComment>,
}

/// A comment on a line of the diff. A line that did not change has both numbers.
pub struct LineComment {
    pub path: String,
    pub old_path: String,
    pub old_line: Option<u32>,
    pub new_line: Option<u32>,
    pub text: String,
}

pub(crate) fn millis(time: &str) -> Millis {
    time.parse::<jiff::Timestamp>().map_or(0, |it| it.as_millisecond())
}

/// An address from a forge, if it is a web page. The window opens these.
pub(crate) fn web_page(url: Option<String>) -> Option<String> {
    let url = url::Url::parse(&url?).ok()?;
    matches!(url.scheme(), "http" | "https").then(|| url.into())
}

/// A commit's id from a forge, if it is one. These are passed to git.
pub(crate) fn commit(id: Option<String>) -> Option<CommitId> {
    id.filter(|id| id.len() == 40 && id.bytes().all(|it| it.is_ascii_hexdigit())).map(CommitId)
}

/// The state for any forge's word for how a check stands.
pub(crate) fn check_state(word: &str) -> RequestChecks {
    match word.to_lowercase().as_str() {
        "success" | "neutral" | "skipped" | "warning" => RequestChecks::Passed,
        "failure" | "failed" | "error" | "cancelled" | "canceled" | "timed_out" | "stale"
        | "action_required" | "startup_failure" => RequestChecks::Failed,
        _ => RequestChecks::Pending,
    }
}

/// What the reviewers' latest words come to, each with the commit that it was said of, if the forge
/// tells. One objection outweighs any approval, and an approval holds only for its commit.
pub(crate) fn decision_among(
    words: impl IntoIterator<Item = (String, Option<CommitId>)>,
    head: Option<&CommitId>,
) -> Option<ReviewDecision> {
    let mut decision = None;
    for (word, commit) in words {
        match word.to_lowercase().as_str() {
            "approved" if commit.is_none() || commit.as_ref() == head => {
                decision = Some(ReviewDecision::Approved);
            }
            "changes_requested" | "request_changes" | "requested_changes" => {
                return Some(ReviewDecision::ChangesRequested);
            }
            _ => {}
        }
    }
    decision
}

/// A title without the prefixes by which Gitea and GitLab know a draft.
pub(crate) fn without_draft_mark(title: &str) -> &str {
    let rest = ["wip:", "[wip]", "draft:", "[draft]", "(draft)"].into_iter().find_map(|mark| {
        let (start, rest) = title.split_at_checked(mark.len())?;
        start.eq_ignore_ascii_case(mark).then_some(rest)
    });
    rest.map_or(title, |rest| without_draft_mark(rest.trim_start()))
}

pub(crate) fn found<T>(value: Option<T>, what: &str, number: u32) -> Result<T> {
    value.ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("There is no {what} #{number} in this repository."))
            .hint("Check the number, and that your token can read the repository.")
    })
}

pub(crate) fn pending_review() -> model::Error {
    model::Error::invalid(
        "You have an unfinished review on the forge, which this would publish too.",
    )
    .hint("Nothing was posted. Submit or discard it on the pull request's page first.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pages_and_hashes_are_taken_from_a_forge() {
        assert_eq!(web_page(Some("javascript:alert(1)".into())), None);
        assert_eq!(web_page(Some("https://a.invalid/b".into())).unwrap(), "https://a.invalid/b");
        assert_eq!(commit(Some(format!("--upload-pack={:026}", 0))), None);
        assert!(commit(Some("a1".repeat(20))).is_some());
    }

    #[test]
    fn a_ready_title_has_no_draft_mark() {
        for (title, ready) in
            [("WIP: [Draft] Fix", "Fix"), ("修正购物车", "修正购物车"), ("Wipe", "Wipe")]
        {
            assert_eq!(without_draft_mark(title), ready);
        }
    }
}
