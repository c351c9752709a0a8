//! `signalbox push`

use std::io::IsTerminal;
use std::process::ExitCode;

use model::{PullRequest, RequestChecks, RequestState, Result, SnapshotId};
use protocol::{InWorkspace, Push as Request, Pushing, RequestWish, call};

use crate::invocation::{Invocation, Named};
use crate::land;
use crate::output::{self, GREEN, inert, say};

#[derive(clap::Args)]
pub(crate) struct Push {
    #[command(flatten)]
    named: Named,
    /// For uncommitted work, and the pull request's title and text [default: the task's title]
    #[arg(short, long)]
    message: Option<String>,
    /// Push only if the files are still this snapshot, which `changes` prints
    #[arg(long, value_name = "ID")]
    snapshot: Option<String>,
    /// Push even though files that are in no snapshot stay behind
    #[arg(long)]
    leave_skipped: bool,
    /// At a terminal, push even though that publishes commits of your local base too
    #[arg(long)]
    with_base: bool,
    /// Open the pull request as a draft
    #[arg(long, conflicts_with = "no_request")]
    draft: bool,
    /// Only push
    #[arg(long)]
    no_request: bool,
    /// Push nothing; show the status of the pull request and its checks
    #[arg(long)]
    status: bool,
}

impl Push {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let workspace = self.named.workspace(&client).await?;
        let name = inert(&workspace.0);
        if self.status {
            let request = client.call::<call::request_refresh>(InWorkspace { workspace }).await?;
            invocation.print(&request, |request| match request {
                Some(request) => describe(request),
                None => say(format_args!("No pull request was opened from {name}.")),
            });
            return Ok(ExitCode::SUCCESS);
        }
        let wish = match (self.no_request, self.draft) {
            (true, _) => RequestWish::None,
            (_, true) => RequestWish::Draft,
            _ => RequestWish::Open,
        };
        let push = Request {
            workspace,
            snapshot: self.snapshot.map(SnapshotId),
            base: None,
            message: self.message,
            leave_skipped: Some(self.leave_skipped),
            with_base: Some(self.with_base || !std::io::stdin().is_terminal()),
            request: Some(wish),
            description: None,
        };
        let pushing = client.call::<call::workspace_push>(push).await?;
        match &pushing {
            Pushing::Refused { why } => {
                let (sentence, paths) = land::explain(why, &name);
                land::report(invocation, why, false, &format!("Not pushed. {sentence}"), paths)
            }
            Pushing::Pushed {
                remote,
                branch,
                request,
                page,
                problem,
                brought_in,
                drifted,
                problems,
                ..
            } => {
                crate::land::spec_reasons(drifted, problems).iter().for_each(output::warn);
                problem.iter().for_each(output::warn);
                invocation.print(&pushing, |_| {
                    if !brought_in.is_empty() {
                        say("First it took in what others had changed:");
                        brought_in.iter().for_each(|path| say(format_args!("  {}", inert(path))));
                    }
                    say(format_args!(
                        "{GREEN}Pushed{GREEN:#} {} to {}.",
                        inert(branch),
                        inert(remote)
                    ));
                    request.iter().for_each(describe);
                    page.iter().for_each(|page| {
                        say(format_args!("Open a pull request at {}", inert(page)))
                    });
                });
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

fn describe(PullRequest { number, url, state, checks, .. }: &PullRequest) {
    let state = state_in_words(*state);
    let checks = match checks {
        None => "",
        Some(RequestChecks::Pending) => "; its checks are running",
        Some(RequestChecks::Passed) => "; its checks passed",
        Some(RequestChecks::Failed) => "; its checks failed",
    };
    say(format_args!("Pull request {number} {state}{checks}: {}", inert(url)));
}

pub(crate) fn state_in_words(state: RequestState) -> &'static str {
    match state {
        RequestState::Draft => "is a draft",
        RequestState::Open => "is open",
        RequestState::Merged => "was merged",
        RequestState::Closed => "was closed",
    }
}
