//! Log entries as clients show them.

use model::{Author, Content, EditedFile, Effect, Entry, Logged, ToolOutput, UserMessage};
use protocol::{EditCount, EditDiff, FullResult, Item, Queued, ReplyPart};

pub(super) fn item(&Logged { seq, at, ref entry }: &Logged) -> Option<Item> {
    Some(match entry {
        Entry::Began { .. } | Entry::Briefing(_) => return None,
        Entry::User(user) => Item::User {
            seq,
            at,
            text: user.text.clone(),
            author: user.author,
            notice: user.notice.clone(),
            images: user.images.len() as u32,
            documents: document_names(user),
            expanded: user.expanded.is_some(),
        },
        Entry::Reply(reply) => Item::Reply {
            seq,
            at,
            model: reply.model.clone(),
            parts: reply.blocks.iter().filter_map(|block| part(&block.content)).collect(),
        },
        Entry::Result { call, output } => {
            let (mut exit_code, mut plan, mut answer) = (None, None, None);
            match &output.effect {
                Some(Effect::Ran(command)) => exit_code = command.exit_code,
                Some(Effect::Planned { steps }) => plan = Some(steps.clone()),
                Some(Effect::Answered { answer: said }) => answer = Some(said.clone()),
                _ => {}
            }
            let edits = edited(output).iter().map(|file| EditCount {
                path: file.path.clone(),
                added: file.added,
                removed: file.removed,
            });
            let (call, failed, edits) = (call.clone(), output.failed, edits.collect());
            let failure = output.failed.then(|| match exit_code {
                Some(code) => format!("exit code {code}"),
                None => output.text.lines().next().unwrap_or_default().chars().take(300).collect(),
            });
            let app = output.app.as_ref().map(|app| app.server.clone());
            Item::Result { seq, call, failed, failure, exit_code, edits, plan, answer, app }
        }
        Entry::Compaction(compaction) => Item::Compaction {
            seq,
            summary: syntax::markdown(&compaction.summary),
            tokens_before: compaction.tokens_before,
            tokens_after: compaction.tokens_after,
        },
        Entry::Receipt(receipt) => Item::Receipt { seq, receipt: receipt.clone() },
    })
}

/// Whether an entry has Markdown to parse. Only then does `item` take longer than the way to
/// another thread.
pub(super) fn holds_markdown(entry: &Entry) -> bool {
    match entry {
        Entry::Reply(reply) => {
            reply.blocks.iter().any(|block| matches!(block.content, Content::Text { .. }))
        }
        other => matches!(other, Entry::Compaction(_)),
    }
}

fn part(content: &Content) -> Option<ReplyPart> {
    match content {
        Content::Text { text } | Content::Thinking { text } if text.trim().is_empty() => None,
        Content::Text { text } => {
            Some(ReplyPart::Prose { text: text.clone(), blocks: syntax::answer(text) })
        }
        Content::Thinking { text } => Some(ReplyPart::Thinking { text: text.clone() }),
        Content::Call(call) => Some(ReplyPart::Call {
            id: call.id.clone(),
            tool: call.meant().name.clone(),
            summary: tools::summary(call),
        }),
    }
}

/// A waiting message as it is shown. None for one that the person did not write.
pub(super) fn queued(store::Queued { id, delivery, message, .. }: store::Queued) -> Option<Queued> {
    let (images, documents) = (message.images.len() as u32, document_names(&message));
    (message.author == Author::Person).then_some(Queued {
        id,
        text: message.text,
        images,
        documents,
        delivery,
    })
}

fn document_names(message: &UserMessage) -> Vec<String> {
    message.documents.iter().map(|document| document.name.clone()).collect()
}

pub(super) fn full(entry: Entry) -> Option<FullResult> {
    match entry {
        Entry::User(user) => Some(FullResult {
            text: user.for_model().to_owned(),
            images: user.images,
            edits: Vec::new(),
        }),
        Entry::Result { output, .. } => Some(FullResult {
            edits: edited(&output).iter().map(edit_diff).collect(),
            text: output.text,
            images: output.images,
        }),
        _ => None,
    }
}

fn edited(output: &ToolOutput) -> &[EditedFile] {
    match &output.effect {
        Some(Effect::Edited { files }) => files,
        _ => &[],
    }
}

fn edit_diff(file: &EditedFile) -> EditDiff {
    let hunks = file.excerpts.iter().flat_map(|excerpt| {
        syntax::diff(&file.path, &excerpt.old, &excerpt.new).into_iter().map(|mut hunk| {
            hunk.old_start += excerpt.old_start.saturating_sub(1);
            hunk.new_start += excerpt.new_start.saturating_sub(1);
            hunk
        })
    });
    EditDiff { path: file.path.clone(), hunks: hunks.collect() }
}

/// The last thing that the agent said.
pub(crate) fn last_words(log: &[Logged]) -> Option<String> {
    log.iter().rev().find_map(|logged| match &logged.entry {
        Entry::Reply(reply) => Some(reply.text()).filter(|text| !text.trim().is_empty()),
        _ => None,
    })
}
