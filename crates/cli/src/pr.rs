//! `signalbox pr …`

use std::process::ExitCode;

use model::{
    CommentState, Error, ForgeItem, MergeMethod, RequestChecks, Result, ReviewDecision, SnapshotId,
    place_name,
};
use protocol::{
    AskForFixes, AtForgeCheck, AtForgeItem, InProject, InWorkspace, MergePullRequest, Merging,
    Nothing, PullRequestPage, ReadPullRequest, SubmitReview, call,
};

use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, BOLD, DIM, GREEN, RED, inert, say};
use crate::{push, script, workspace};

#[derive(clap::Subcommand)]
pub(crate) enum PullRequests {
    /// List the open pull requests, those that wait for you first
    List,
    /// Open someone else's pull request as a workspace, in which nothing runs
    Checkout {
        #[arg(value_name = "NUMBER|URL")]
        item: String,
    },
    /// Let that workspace's code run in the sandbox, until its author pushes again
    Allow {
        #[command(flatten)]
        named: Named,
        /// The snapshot that you read, which `changes` prints
        #[arg(long, value_name = "ID")]
        snapshot: Option<String>,
    },
    /// Ask the forge for a pull request's state, checks and threads
    Status(Named),
    /// Print the end of a check's log
    Log {
        #[command(flatten)]
        named: Named,
        check: String,
    },
    /// Send the failed checks and new comments to the agent
    Fix(Named),
    /// Post the draft comments, as one review
    Review {
        #[command(flatten)]
        named: Named,
        #[arg(long, conflicts_with = "request_changes")]
        approve: bool,
        #[arg(long)]
        request_changes: bool,
        /// A note on the whole change
        #[arg(short, long)]
        message: Option<String>,
        /// The snapshot that you reviewed, which `changes` prints
        #[arg(long, value_name = "ID")]
        snapshot: Option<String>,
    },
    /// Mark a draft as ready for review
    Ready(Named),
    /// Merge exactly the commit that you last pushed, checked out or reviewed
    Merge {
        #[command(flatten)]
        named: Named,
        /// merge, squash, rebase or fast-forward [default: the repository's]
        #[arg(long, value_parser = method)]
        method: Option<MergeMethod>,
        /// Merge this snapshot instead, which `changes` prints
        #[arg(long, value_name = "ID")]
        snapshot: Option<String>,
        /// Merge though checks have failed or are running
        #[arg(long)]
        ignore_checks: bool,
    },
}

fn method(name: &str) -> Result<MergeMethod, &'static str> {
    let found = MergeMethod::ALL.into_iter().find(|method| method.name() == name);
    found.ok_or("give merge, squash, rebase or fast-forward")
}

impl PullRequests {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let at =
            async |named: Named| Ok(InWorkspace { workspace: named.workspace(&client).await? });
        match self {
            Self::List => {
                let all = client.call::<call::request_list>(InProject::default()).await?;
                invocation.print(&all, |all| list(all));
            }
            Self::Checkout { item } => {
                let made = client
                    .call::<call::request_checkout>(AtForgeItem { project: None, item })
                    .await?;
                made.warnings.iter().for_each(output::warn);
                invocation.print(&made, |made| workspace::table(std::slice::from_ref(made)));
            }
            Self::Allow { named, snapshot } => {
                let allow = protocol::AllowToRun {
                    workspace: at(named).await?.workspace,
                    snapshot: snapshot.map(model::SnapshotId),
                };
                let allowed = client.call::<call::request_allow>(allow).await?;
                invocation.print(&allowed, |it| say(format_args!("{} may run.", inert(&it.name))));
                script::wait_for_setup(invocation, &allowed).await?;
            }
            Self::Status(named) => {
                let read = ReadPullRequest {
                    workspace: named.workspace(&client).await?,
                    refresh: Some(true),
                };
                let none = Error::not_found(format!("{} has no pull request.", read.workspace.0));
                let page = client.call::<call::request_read>(read).await?;
                invocation
                    .print(&page.ok_or(none.hint("Open one with `signalbox push`."))?, describe);
            }
            Self::Log { named, check } => {
                let check = AtForgeCheck { workspace: named.workspace(&client).await?, check };
                let log = client.call::<call::request_log>(check).await?;
                invocation.print(&log, |log| {
                    say(inert(log.text.as_deref().unwrap_or("The forge has no log of it.")))
                });
            }
            Self::Fix(named) => {
                let place = at(named).await?;
                client.call::<call::request_refresh>(place.clone()).await?;
                let ask = AskForFixes {
                    workspace: place.workspace,
                    chat: None,
                    checks: None,
                    comments: None,
                };
                let asked = client.call::<call::request_fix>(ask).await?;
                invocation.print(&asked, |it| {
                    say(format_args!(
                        "The agent is at work. Failed checks: {}. Comments: {}.",
                        it.checks, it.comments
                    ));
                });
            }
            Self::Review { named, approve, request_changes, message, snapshot } => {
                let decision = approve.then_some(ReviewDecision::Approved);
                let review = SubmitReview {
                    workspace: named.workspace(&client).await?,
                    decision: decision
                        .or(request_changes.then_some(ReviewDecision::ChangesRequested)),
                    note: message,
                    comments: None,
                    snapshot: snapshot.map(SnapshotId),
                };
                let review = client.call::<call::request_review>(review).await?;
                invocation.print(&review, |it| {
                    say(format_args!("The review is posted. Comments: {}.", it.submitted))
                });
            }
            Self::Ready(named) => {
                client.call::<call::request_ready>(at(named).await?).await?;
                invocation.print(&Nothing {}, |_| say("It is ready for review."));
            }
            Self::Merge { named, method, snapshot, ignore_checks } => {
                let (workspace, snapshot) =
                    (named.workspace(&client).await?, snapshot.map(SnapshotId));
                let merge = MergePullRequest {
                    workspace,
                    method,
                    snapshot,
                    ignore_checks: Some(ignore_checks),
                };
                let merging = client.call::<call::request_merge>(merge).await?;
                invocation.print(&merging, |merging| say(inert(explain(merging))));
                return Ok(ExitCode::from(u8::from(!matches!(merging, Merging::Merged { .. }))));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Text from a forge on one line, so that it cannot pass for a line of ours.
fn one_line(text: &str) -> String {
    inert(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn list(all: &[ForgeItem]) {
    if all.is_empty() {
        say("No pull request is open.");
    }
    for ForgeItem { number, title, author, .. } in all {
        say(format_args!(
            "{BOLD}#{number}{BOLD:#}  {}  {DIM}{}{DIM:#}",
            one_line(title),
            one_line(author)
        ));
    }
}

fn describe(page: &PullRequestPage) {
    let PullRequestPage { number, title, url, state, .. } = page;
    say(format_args!(
        "{BOLD}#{number} {}{BOLD:#} {}: {}",
        one_line(title),
        push::state_in_words(*state),
        inert(url)
    ));
    match page.decision {
        Some(ReviewDecision::Approved) => say("It is approved."),
        Some(ReviewDecision::ChangesRequested) => say("Changes are requested."),
        None => {}
    }
    if state.is_open() && !page.is_current {
        say("The workspace differs from its latest commit.");
    }
    for check in &page.checks {
        let (style, word) = match check.state {
            RequestChecks::Passed => (GREEN, "passed "),
            RequestChecks::Pending => (AMBER, "running"),
            RequestChecks::Failed => (RED, "failed "),
        };
        say(format_args!(
            "  {style}{word}{style:#}  {}  {DIM}{}{DIM:#}",
            one_line(&check.name),
            one_line(&check.summary)
        ));
    }
    for thread in page.threads.iter().filter(|thread| thread.state != CommentState::Closed) {
        let place = one_line(&place_name(&thread.path, thread.line, thread.end_line));
        say(format_args!("  {BOLD}{place}{BOLD:#}"));
        let replies = thread.replies.iter().map(|reply| (&reply.forge, &reply.text));
        for (remark, text) in [(&thread.forge, &thread.text)].into_iter().chain(replies) {
            let author =
                remark.as_ref().map_or("(not posted)".to_owned(), |it| one_line(&it.author));
            say(format_args!("    {author}: {:.300}", one_line(text)));
        }
    }
}

fn explain(merging: &Merging) -> String {
    let why = match merging {
        Merging::Merged { base, commit, method } => {
            return format!("Merged {:.10} into {base}, by {}.", commit.as_str(), method.name());
        }
        Merging::Stale => {
            "It has changed since you pushed or reviewed it. Read `signalbox changes`, and pass its --snapshot.".to_owned()
        }
        Merging::NotPushed => "The workspace has work that the pull request lacks. Push it first.".to_owned(),
        Merging::Unreviewed { base } => format!(
            "Merging it would bring {base} more than the review showed. Update the task from {base} and \
             push it. If your {base} has commits that the forge lacks, push those first."
        ),
        Merging::Stacked { parent } => format!("It is stacked on {parent}. Merge that first."),
        Merging::Draft => "It is a draft. Run `signalbox pr ready` first.".to_owned(),
        Merging::Closed => "It is no longer open.".to_owned(),
        Merging::ChecksFailed { names } => format!("Checks have failed: {}.", one_line(&names.join(", "))),
        Merging::ChecksPending { names } => format!("Checks are running: {}.", one_line(&names.join(", "))),
    };
    format!("Not merged. {why}")
}
