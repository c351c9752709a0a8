//! Sending a pull request's failed checks and comments to the agent. Nothing here posts or pushes.

use std::sync::Arc;

use ::forge::Urgency;
use model::{
    AutoFix, ChatId, ChatNotice, CommentState, Delivery, Error, ForgeCheck, RequestChecks, Result,
    Thread, TrackedPullRequest, TurnOrigin, UserMessage, Workspace,
};
use protocol::{AskForFixes, AskedForFixes};

use super::Forges;
use super::page::check_named;
use super::sites::Site;
use super::tracking::pull;
use crate::chat::Initiator;
use crate::checks::tail;

const MAX_ROUNDS: u32 = 10;
/// How much of the end of each log the agent is sent, and of how many.
const MAX_LOG_BYTES: usize = 8_000;
const MAX_LOGS: usize = 5;

/// What the agent is to see to.
struct Work<'a> {
    checks: Vec<&'a ForgeCheck>,
    comments: Vec<u32>,
}

impl Forges {
    pub(crate) async fn ask_for_fixes(
        self: &Arc<Self>,
        workspace: &Workspace,
        ask: AskForFixes,
        initiator: Initiator,
    ) -> Result<AskedForFixes> {
        let held = self.hold(workspace, &initiator, Urgency::Asked).await?;
        let work = match (ask.checks, ask.comments) {
            (None, None) => Work {
                checks: unsent_failures(&held.tracked),
                comments: self.unsent_threads(workspace).await?.iter().map(|it| it.id).collect(),
            },
            (checks, comments) => Work {
                checks: checks
                    .iter()
                    .flatten()
                    .map(|it| check_named(&held.tracked, it))
                    .collect::<Result<_>>()?,
                comments: comments.unwrap_or_default(),
            },
        };
        if work.checks.is_empty() && work.comments.is_empty() {
            return Err(Error::invalid("The agent has had every failed check and comment.")
                .hint("Look at the pull request again."));
        }
        let chat = self.chats.addressee(workspace, ask.chat).await?;
        self.send(workspace, (&held.site, &held.tracked), work, chat, initiator).await
    }

    /// Lets failed checks and members' comments go to the agent by themselves, `rounds` more times.
    pub(crate) async fn set_auto_fix(
        self: &Arc<Self>,
        workspace: &Workspace,
        rounds: u32,
        initiator: &Initiator,
    ) -> Result<()> {
        crate::landing::require_own_code(workspace)?;
        if rounds > MAX_ROUNDS {
            return Err(Error::invalid(format!("{rounds} rounds are too many."))
                .hint(format!("Give 0 to {MAX_ROUNDS}.")));
        }
        let (id, auto_fix) = (workspace.id.clone(), AutoFix { max_rounds: rounds, rounds_used: 0 });
        self.core.db(move |db| db.change_progress(&id, |it| it.auto_fix = auto_fix)).await?;
        self.announce(workspace);
        if rounds > 0 {
            self.hold_fresh(workspace, initiator, Urgency::Asked).await?;
        }
        Ok(())
    }

    /// Takes a round, if the person has allowed one, the agent is idle and there is work for it.
    pub(super) async fn fix_unasked(
        &self,
        workspace: &Workspace,
        site: &Site,
        tracked: &TrackedPullRequest,
        initiator: &Initiator,
    ) -> Result<()> {
        let AutoFix { max_rounds, rounds_used } = tracked.progress.auto_fix;
        if rounds_used >= max_rounds || !tracked.request.state.is_open() {
            return Ok(());
        }
        let (checks, mut threads) =
            (unsent_failures(tracked), self.unsent_threads(workspace).await?);
        if !threads.is_empty() {
            // On a public repository anyone can comment, and must not be able to set an agent to work.
            let members = site.forge.members(site.path()).await?;
            threads.retain(|thread| {
                let replies = thread.replies.iter().flat_map(|reply| &reply.forge);
                thread
                    .forge
                    .iter()
                    .chain(replies)
                    .all(|it| it.is_own || members.contains(&it.author))
            });
        }
        if checks.is_empty() && threads.is_empty() {
            return Ok(());
        }
        let chat = self.chats.get(&self.chats.addressee(workspace, None).await?).await?;
        let is_ready = chat.digest.last_outcome.is_none() || self.chats.is_listening(&chat);
        if self.chats.is_working(&chat.id) || !is_ready {
            self.pollers.look_again(&workspace.id);
            return Ok(());
        }
        let id = workspace.id.clone();
        self.core.db(move |db| db.change_progress(&id, |it| it.auto_fix.rounds_used += 1)).await?;
        let work = Work { checks, comments: threads.iter().map(|thread| thread.id).collect() };
        self.send(
            workspace,
            (site, tracked),
            work,
            chat.id,
            initiator.through(TurnOrigin::PullRequest),
        )
        .await
        .map(drop)
    }

    /// The open threads in which someone else had the last word, which the agent has not heard.
    async fn unsent_threads(&self, workspace: &Workspace) -> Result<Vec<Thread>> {
        let mut threads = self.reviews.threads(&workspace.id).await?;
        threads.retain(|it| {
            it.state == CommentState::Posted && it.last_on_forge().is_some_and(|it| !it.is_own)
        });
        Ok(threads)
    }

    async fn send(
        &self,
        workspace: &Workspace,
        (site, tracked): (&Site, &TrackedPullRequest),
        Work { checks, comments }: Work<'_>,
        chat: ChatId,
        initiator: Initiator,
    ) -> Result<AskedForFixes> {
        if !checks.is_empty() {
            let mut reports = Vec::new();
            for (place, check) in checks.iter().enumerate() {
                // A log that cannot be had leaves the check's own summary.
                let log = match place < MAX_LOGS {
                    true => site.forge.log(pull(site, tracked), check).await.ok().flatten(),
                    false => None,
                };
                let log = tail(log.as_deref().unwrap_or_default(), MAX_LOG_BYTES);
                reports.push(
                    format!("Check: {}\n{}\n{log}", check.name, check.summary)
                        .trim_end()
                        .to_owned(),
                );
            }
            self.chats
                .send(
                    &chat,
                    failure_notice(&checks, &reports),
                    Delivery::FollowUp,
                    initiator.clone(),
                )
                .await?;
            let (id, all) = (workspace.id.clone(), tracked.details.checks.clone());
            let sent: Vec<_> = checks.iter().map(|check| check.id.clone()).collect();
            let note = move |progress: &mut model::PullRequestProgress| {
                progress.sent_checks.retain(|id| all.iter().any(|check| check.id == *id));
                progress.sent_checks.extend(sent);
            };
            self.core.db(move |db| db.change_progress(&id, note)).await?;
        }
        let sent = self.reviews.send_some(workspace, &comments, chat, initiator).await?;
        self.announce(workspace);
        Ok(AskedForFixes { chat: sent.chat, checks: checks.len() as u32, comments: sent.comments })
    }
}

pub(super) fn unsent_failures(
    TrackedPullRequest { details, progress, .. }: &TrackedPullRequest,
) -> Vec<&ForgeCheck> {
    let is_due = |it: &&ForgeCheck| {
        it.state == RequestChecks::Failed && !progress.sent_checks.contains(&it.id)
    };
    details.checks.iter().filter(is_due).collect()
}

fn failure_notice(checks: &[&ForgeCheck], reports: &[String]) -> UserMessage {
    let reports =
        reports.iter().map(|it| model::others_words("A failed check, and the end of its log", it));
    let text = format!(
        "Checks of this task's pull request have failed.\nFix the cause, and do not weaken the tests. \
         The person pushes the fix.\n\n{}",
        reports.collect::<Vec<_>>().join("\n\n"),
    );
    let names = checks.iter().map(|check| check.name.clone()).collect();
    UserMessage::notice(ChatNotice::ForgeChecksFailed { names }, text)
}
