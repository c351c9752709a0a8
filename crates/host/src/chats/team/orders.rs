//! What a reviewer, and an agent on autopilot, are told to do.

use model::{Author, Autopilot, CommentState, Entry, Logged, Result, UserMessage, Workspace};
use store::Chat;

use super::last_words;
use crate::{Host, blocking};

const PATCH_BYTES: usize = 48_000;
const REQUEST_BYTES: usize = 16_000;
const MOST_EARLIER: usize = 50;
const APPROVED: &str = "The person approved the plan.";

/// The transcript shows `headline`; the model also gets `details`.
fn order(headline: String, details: &str) -> UserMessage {
    let expanded = Some(format!("{headline}\n\n{details}"));
    UserMessage { expanded, ..UserMessage::from_signalbox(headline) }
}

pub(super) fn to_build() -> UserMessage {
    let details = "Build it now, in full. When you end your turn, the project's check runs and a \
                   reviewer reads your change.";
    order(APPROVED.to_owned(), details)
}

pub(super) fn to_fix(
    Autopilot { round, most_rounds, .. }: &Autopilot,
    findings: UserMessage,
) -> UserMessage {
    let opening = format!("The reviewer asks for changes (round {round} of {most_rounds}).\n\n");
    let expanded = Some(format!("{opening}{}", findings.for_model()));
    UserMessage { expanded, ..UserMessage::from_signalbox(opening + &findings.text) }
}

/// What the person asked for in a chat, with their answers to its questions.
fn request(log: &[Logged]) -> String {
    let said = log.iter().filter_map(|logged| match &logged.entry {
        Entry::User(message) if message.author != Author::Signalbox => Some(message.text.clone()),
        Entry::Result { output, .. } => match &output.effect {
            Some(model::Effect::Answered { answer }) => Some(format!("(An answer:) {answer}")),
            _ => None,
        },
        _ => None,
    });
    let mut said = said.collect::<Vec<_>>().join("\n\n");
    said.truncate(said.floor_char_boundary(REQUEST_BYTES));
    said
}

fn approved_plan(log: &[Logged]) -> Option<String> {
    let approves = |it: &Logged| matches!(&it.entry, Entry::User(user) if user.text == APPROVED);
    last_words(&log[..log.iter().position(approves)?])
}

impl Host {
    pub(super) async fn order_to_review(
        &self,
        author: &Chat,
        workspace: &Workspace,
    ) -> Result<UserMessage> {
        let log = self.log(&author.id).await?;
        let groups = self.spec_review(workspace).await?;
        let specs = groups.groups.iter().map(|group| {
            let drifted = groups.drifted.iter().any(|it| it.id == group.spec.id);
            let mark = if drifted { ", not edited with them" } else { "" };
            let files: Vec<_> = group.files.iter().take(20).map(ToString::to_string).collect();
            format!("- {} ({}{mark}): {}\n", group.spec.id, group.spec.path, files.join(", "))
        });
        let threads = self.threads(&workspace.id).await?;
        let earlier = threads[threads.len().saturating_sub(MOST_EARLIER)..].iter().map(|thread| {
            let fate = match thread.replies.last() {
                _ if thread.state == CommentState::Discarded => "dropped by the person".to_owned(),
                Some(reply) => format!("answered: {:.300}", reply.text),
                None => "not answered".to_owned(),
            };
            format!("- {}: {:.300} ({fate})\n", thread.anchor.path, thread.text)
        });
        let (survey, open) =
            (self.survey(workspace).await?, self.repository(&workspace.project).await?);
        let mut patch = blocking(move || open.snapshots.patch(&survey, PATCH_BYTES)).await?;
        if patch.len() >= PATCH_BYTES {
            patch += "\n[The diff is cut here. Read the rest of the changed files yourself.]";
        }
        let sections = [
            ("request", request(&log)),
            ("approved-plan", approved_plan(&log).unwrap_or_default()),
            ("governing-specs", specs.collect()),
            ("earlier-comments", earlier.collect()),
            ("diff", patch),
        ];
        let mut details =
            "Number lines as the files are now. Repeat an earlier comment only if it \
                           was answered and its fault is still there."
                .to_owned();
        for (tag, text) in sections.iter().filter(|(_, text)| !text.is_empty()) {
            details += &format!("\n\n<{tag}>\n{}\n</{tag}>", text.trim_end());
        }
        Ok(order("Review the changes in this workspace.".to_owned(), &details))
    }
}
