//! Starting a reviewer, and what it is told.

use std::collections::HashMap;

use guidance::Role;
use model::{
    Author, ChatId, ChatNotice, CommentState, Effect, Entry, Error, ErrorCode, Logged, Outcome,
    Parentage, Result, SubagentMode, TrackedPullRequest, TurnOrigin, UserMessage, Workspace,
};
use process::Environment;
use protocol::ChatSummary;
use store::Chat;

use super::Services;
use super::subagents::{ChildSpec, Subagents};
use super::tasks::Place;
use crate::chat::{Initiator, REVIEWER};
use crate::core::blocking;
use crate::workspace::require_present;

const PATCH_BYTES: usize = 48_000;
/// Past this, the middle of a request is left out.
const REQUEST_BYTES: usize = 200_000;
const MAX_EARLIER: usize = 50;
const MAX_DESCRIPTION_CHARS: usize = 20_000;
const MAX_IMAGES: usize = 10;

impl Subagents {
    /// Starts a reviewer because the person asks. `author` is the chat whose work it is.
    pub(crate) async fn ask_for_review(
        &self,
        workspace: Workspace,
        author: Option<ChatId>,
        initiator: Initiator,
    ) -> Result<ChatSummary> {
        let Services { workspaces, models, chats, .. } = &*self.services;
        require_present(&workspace)?;
        if workspaces.changes(&workspace).await?.files.iter().all(|file| file.path.is_context()) {
            return Err(Error::invalid(format!("{} has no changes to review.", workspace.name))
                .hint("Ask again when it has some."));
        }
        let author = chats.addressee(&workspace, author).await?;
        let _starting = self.starting_reviewer.lock().await;
        let children = chats.children(&author).await?;
        if children
            .iter()
            .any(|it| it.mode() == Some(SubagentMode::Review) && chats.is_working(&it.id))
        {
            return Err(Error::new(ErrorCode::Busy, "A reviewer is already at work.")
                .hint("Wait for its comments."));
        }
        // It is shown the diff as it is now, so that must have stopped changing.
        drop(workspaces.idle_lease(&workspace).await?);
        models.check_caps(&author).await?;
        Ok(chats.summarize(self.start_reviewer(&chats.get(&author).await?, initiator).await?))
    }

    pub(super) async fn start_reviewer(&self, author: &Chat, initiator: Initiator) -> Result<Chat> {
        let Services { core, workspaces, settings, chats, .. } = &*self.services;
        let workspace = workspaces.stored(&author.workspace).await?;
        let role = settings.role(&workspace, REVIEWER).await?;
        let model = self.reviewers_model(author, &role, &initiator.environment(core).await).await?;
        let status = workspaces.status(&workspace).await?;
        let reviews = Some([status.base.clone(), status.landable.clone()]);
        let brief = self.review_brief(author, &workspace, status).await?;
        // The new review takes the place of any that failed.
        chats.dismiss_failed_reviews(&author.id).await?;
        let parentage =
            Parentage { chat: author.id.clone(), mode: SubagentMode::Review, call: None };
        let (place, role) = (Place::Existing(workspace), role.name);
        self.start(
            ChildSpec { place, parentage, role, model, brief, title: None, reviews },
            initiator,
        )
        .await
    }

    /// The review stage's own model, or the role's, or the one that the person chose last.
    pub(super) async fn reviewers_model(
        &self,
        author: &Chat,
        role: &Role,
        environment: &Environment,
    ) -> Result<String> {
        let Services { models, chats, .. } = &*self.services;
        let autopilot = author.autopilot.as_ref();
        let chosen = autopilot.and_then(|it| it.model.as_deref()).or(author.model.as_deref());
        let model = match autopilot.and_then(|it| it.models.review.clone()) {
            Some(own) => Some(own),
            None => chats.model_for(role, true, chosen, environment).await,
        };
        Ok(models.model(model.as_deref(), environment).await?.info().id.clone())
    }

    /// Asks a reviewer that has ended its turn without a verdict for one, once.
    pub(super) async fn remind_of_verdict(&self, reviewer: &Chat) -> Result<()> {
        let chats = &self.services.chats;
        let is_silent = reviewer.verdict.is_none()
            && reviewer.digest.answer_outcome == Some(Outcome::Succeeded);
        let is_reminder = |logged: &Logged| logged.notice() == Some(&ChatNotice::VerdictDue);
        if !is_silent || chats.log(&reviewer.id).await?.iter().any(is_reminder) {
            return Ok(());
        }
        let text =
            "You have given no verdict. Call `verdict` now, to pass the change or to block it.";
        chats
            .notify(
                &reviewer.id,
                UserMessage::notice(ChatNotice::VerdictDue, text),
                TurnOrigin::Parent,
            )
            .await
    }

    async fn review_brief(
        &self,
        author: &Chat,
        workspace: &Workspace,
        status: git::WorktreeStatus,
    ) -> Result<UserMessage> {
        let Services { core, workspaces, specs, chats, reviews, .. } = &*self.services;
        let log = chats.log(&author.id).await?;
        let (mut asked, id) = (vec![request(&log)], author.id.clone());
        for child in chats.children(&author.id).await? {
            if child.mode() != Some(SubagentMode::Review) {
                let mut its = chats.log(&child.id).await?;
                its.retain(
                    |it| !matches!(&it.entry, Entry::User(it) if it.author == Author::Parent),
                );
                asked.push(request(&its));
            }
        }
        let place = workspace.id.clone();
        let (plan, pull) =
            core.db(move |db| Ok((db.approved_plan(&id)?, db.pull_request(&place)?))).await?;
        if let Some(TrackedPullRequest { details, .. }) =
            pull.filter(|_| workspace.foreign.is_some())
        {
            let text = format!("{}\n\n{:.MAX_DESCRIPTION_CHARS$}", details.title, details.body);
            asked.insert(0, model::others_words("What the pull request says of itself", &text));
        }
        let groups = specs.review(workspace).await?;
        let governing = groups.groups.iter().map(|group| {
            let drifted = groups.drifted.iter().any(|it| it.id == group.spec.id);
            let mark = if drifted { ", not edited with them" } else { "" };
            let files: Vec<_> = group.files.iter().take(20).map(ToString::to_string).collect();
            format!("- {} ({}{mark}): {}\n", group.spec.id, group.spec.path, files.join(", "))
        });
        let mut threads = reviews.threads(&workspace.id).await?;
        threads.retain(|thread| thread.forge.is_none());
        let earlier = threads[threads.len().saturating_sub(MAX_EARLIER)..].iter().map(|thread| {
            let fate = match thread.replies.last() {
                _ if thread.state == CommentState::Discarded => "dropped by the person".to_owned(),
                Some(reply) => format!("answered: {:.300}", reply.text),
                None => "not answered".to_owned(),
            };
            format!(
                "- {}: {:.300} ({fate})\n",
                model::place_name(&thread.anchor.path, 0, 0),
                thread.text
            )
        });
        let open = workspaces.repository(&workspace.project).await?;
        let mut patch =
            blocking(move || open.snapshots.patch([&status.base, &status.landable], PATCH_BYTES))
                .await?;
        if patch.len() >= PATCH_BYTES {
            patch += "\n[The diff is cut here. Read the rest of the changed files yourself.]";
        }
        let sections = [
            ("request", asked.join("\n\n").trim().to_owned()),
            ("approved-plan", plan.unwrap_or_default()),
            ("governing-specs", governing.collect()),
            ("earlier-comments", earlier.collect()),
            ("diff", patch),
        ];
        let mut details =
            "Number lines as the files are now. Repeat an earlier comment only if it \
                           was answered and its fault is still there. End by calling `verdict`."
                .to_owned();
        for (tag, text) in sections.iter().filter(|(_, text)| !text.is_empty()) {
            details += &format!("\n\n<{tag}>\n{}\n</{tag}>", text.trim_end());
        }
        let headline = "Review the changes in this workspace.";
        let expanded = Some(format!("{headline}\n\n{details}"));
        let images = model::unblocked(&log).flat_map(|(_, logged)| match &logged.entry {
            Entry::User(message) => &message.images[..],
            _ => &[],
        });
        let images = images.take(MAX_IMAGES).cloned().collect();
        Ok(UserMessage {
            expanded,
            images,
            ..UserMessage::notice(ChatNotice::ReviewRequested, headline)
        })
    }
}

/// All that was asked for in a chat, with its agent's questions and their answers.
pub(super) fn request(log: &[Logged]) -> String {
    let (mut said, mut questions) = (Vec::new(), HashMap::new());
    for (_, logged) in model::unblocked(log) {
        match &logged.entry {
            // Comments are listed apart, with what became of them.
            Entry::User(UserMessage { review: Some(round), .. }) => said.push(round.note.clone()),
            Entry::User(message) if message.author != Author::Signalbox => {
                said.push(message.for_model().to_owned());
            }
            Entry::Reply(reply) => questions = reply.calls().map(|call| (&call.id, call)).collect(),
            Entry::Result { call, output } => {
                if let Some((Effect::Answered { answer }, call)) =
                    output.effect.as_ref().zip(questions.get(call))
                {
                    let arguments: serde_json::Value =
                        serde_json::from_str(&call.arguments).unwrap_or_default();
                    let question = arguments["question"].as_str().unwrap_or(&call.arguments);
                    said.push(format!(
                        "The agent asked: {question}\nThe person answered: {answer}"
                    ));
                }
            }
            _ => {}
        }
    }
    said.retain(|part| !part.is_empty());
    let said = said.join("\n\n");
    if said.len() <= REQUEST_BYTES {
        return said;
    }
    let start = &said[..said.floor_char_boundary(REQUEST_BYTES / 2)];
    let end = &said[said.ceil_char_boundary(said.len() - REQUEST_BYTES / 2)..];
    format!("{start}\n[The middle of the request is left out.]\n{end}")
}
