//! A chat's append-only log. The transcript and each model request are functions of it.

use serde::{Deserialize, Serialize};

use crate::{
    ChatNotice, Document, Effort, Image, Millis, Receipt, Reply, Seq, Skipped, SnapshotId,
    ToolOutput, ToolSchema, TurnKind, TurnOrigin, Usage, apply, word,
};

/// An entry with its place in the log.
#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    pub seq: Seq,
    pub at: Millis,
    pub entry: Entry,
}

/// Names an entry in its own log and in every fork that has a copy of it. The number alone would
/// not do, since a fork goes on to use the same numbers for other entries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryId {
    pub seq: Seq,
    pub at: Millis,
}

impl Logged {
    pub fn id(&self) -> EntryId {
        EntryId { seq: self.seq, at: self.at }
    }

    pub fn notice(&self) -> Option<&ChatNotice> {
        match &self.entry {
            Entry::User(message) => message.notice.as_ref(),
            _ => None,
        }
    }

    pub fn receipt(&self) -> Option<&Receipt> {
        match &self.entry {
            Entry::Receipt(receipt) => Some(receipt),
            _ => None,
        }
    }

    pub fn is_from_person(&self) -> bool {
        matches!(&self.entry, Entry::User(message) if message.author == Author::Person)
    }
}

/// The entries of a log with their indices, less the messages that a hook has blocked.
pub fn unblocked(log: &[Logged]) -> impl Iterator<Item = (usize, &Logged)> {
    let blocked = log.iter().filter_map(|logged| match logged.notice() {
        Some(ChatNotice::MessageBlocked { seq, .. }) => Some(*seq),
        _ => None,
    });
    let blocked: Vec<Seq> = blocked.collect();
    log.iter().enumerate().filter(move |(_, logged)| !blocked.contains(&logged.seq))
}

/// One item of a chat's log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Entry {
    User(UserMessage),
    /// The agent has the workspace and is about to ask the model.
    Began {
        before: SnapshotId,
        /// What was on disk then, but is not in `before`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        skipped: Vec<Skipped>,
        model: String,
        effort: Option<Effort>,
        #[serde(default)]
        turn: TurnKind,
        /// None in logs that are older than this field.
        #[serde(default)]
        origin: Option<TurnOrigin>,
    },
    /// The prompt and tools of every request until the next such entry.
    Briefing(Briefing),
    Reply(Reply),
    /// Answers the call with this id in the latest reply.
    Result {
        call: String,
        output: ToolOutput,
    },
    Compaction(Compaction),
    Receipt(Box<Receipt>),
}

/// What one entry was billed.
pub struct Charge<'a> {
    pub model: &'a str,
    pub usage: Usage,
    pub cost: Option<f64>,
}

impl Entry {
    pub fn charge(&self) -> Option<Charge<'_>> {
        match self {
            Self::Reply(Reply { model, usage, cost, .. })
            | Self::Compaction(Compaction { model, usage, cost, .. }) => {
                Some(Charge { model, usage: *usage, cost: *cost })
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct UserMessage {
    /// The message as it was typed.
    pub text: String,
    /// What the model gets in place of `text`, when that is a slash command or has documents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expanded: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub documents: Vec<Document>,
    pub author: Author,
    /// What it is about, if Signalbox wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<ChatNotice>,
    /// What it was made of, if it sends a review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<ReviewRound>,
}

/// The comments that one message sends, by id, and the person's note on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewRound {
    pub comments: Vec<u32>,
    pub note: String,
}

impl UserMessage {
    /// A message of Signalbox's own. `text` is what the model reads.
    pub fn notice(notice: ChatNotice, text: impl Into<String>) -> Self {
        let (text, notice) = (text.into(), Some(notice));
        Self { text, notice, author: Author::Signalbox, ..Self::default() }
    }

    pub fn resume() -> Self {
        Self::notice(ChatNotice::Resume, "Go on from where you stopped.")
    }

    /// Sets what the model gets: the documents, then `words` or else the text as it was typed.
    pub fn expanding_to(self, words: Option<String>) -> Self {
        if self.documents.is_empty() {
            return Self { expanded: words, ..self };
        }
        let documents = self.documents.iter().map(|Document { name, text, issue }| match issue {
            Some(issue) => crate::others_words(&format!("Issue #{}", issue.number), text) + "\n\n",
            None => {
                format!("The attached file {name:?}:\n{}\n\n", crate::fenced("", text.trim_end()))
            }
        });
        let has_issue = self.documents.iter().any(|document| document.issue.is_some());
        let asked = match words.as_ref().unwrap_or(&self.text) {
            blank if has_issue && blank.trim().is_empty() => "Resolve this issue.",
            asked => asked,
        };
        let whole = documents.collect::<String>() + asked;
        Self { expanded: Some(whole), ..self }
    }

    pub fn for_model(&self) -> &str {
        self.expanded.as_deref().unwrap_or(&self.text)
    }
}

#[apply(word!)]
#[derive(Default)]
pub enum Author {
    #[default]
    Person,
    /// News for the agent, such as a job's end.
    Signalbox,
    /// The agent that started this one as its subagent.
    Parent,
}

/// When a message sent to a working agent reaches it.
#[apply(word!)]
pub enum Delivery {
    /// Before its next model request.
    Steer,
    /// When it would otherwise be idle.
    FollowUp,
}

/// The system prompt and tools that a model is given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub parts: Vec<PromptPart>,
    pub tools: Vec<ToolSchema>,
}

/// A piece of the system prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PromptPart {
    /// Where it came from, such as a file's name.
    pub source: String,
    pub text: String,
}

/// A summary of a chat's earlier part. Later model requests hold `summary` in place of the entries
/// before `kept_from`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    pub summary: String,
    pub kept_from: Seq,
    /// The estimated size of the context before the compaction, and after it.
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub model: String,
    pub usage: Usage,
    pub cost: Option<f64>,
}
