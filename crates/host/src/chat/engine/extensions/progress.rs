//! What a chat's log says is due: hooks that have not run, and instructions that the agent lacks.

use std::path::Path;

use model::{
    Author, ChatNotice, Document, Effect, Entry, Logged, PromptPart, RelPath, Seq, Stop, ToolCall,
};
use serde_json::Value;

use crate::chat::subject_of;

/// How many words of one command are taken for paths.
const MAX_WORDS: usize = 100;

/// A message of the person's, as the hooks get it.
pub(super) struct Unscreened {
    pub seq: Seq,
    /// What it is about, for a title.
    pub subject: String,
    /// Its text, and then that of each attached file.
    pub prompt: String,
}

#[derive(Default)]
pub(super) struct Progress {
    /// Why the session's hooks are due, in Claude's word.
    pub session_start: Option<&'static str>,
    /// The person's messages that the model has not answered, and that no hook has blocked.
    pub unscreened: Vec<Unscreened>,
    /// Set when the agent has made no call in its latest reply. Empty if that did not end well.
    pub last_words: Option<String>,
    /// Whether the model has replied in this turn.
    pub has_replied: bool,
    /// How often a hook has sent the agent back in this turn.
    pub objections: u32,
    /// Whether a turn has begun since the session's hooks became due.
    has_begun: bool,
    /// What may be paths in the calls since the last request.
    named: Vec<String>,
    /// The folder that the person was last in, and where the agent was told so.
    started_in: Option<(Seq, RelPath)>,
    /// The instructions that were added, and that no compaction has dropped.
    added: Vec<(Seq, PromptPart)>,
    /// Where what the model still sees begins.
    kept_from: Seq,
}

impl Progress {
    pub(super) fn of(log: &[Logged]) -> Self {
        let mut progress = Self { session_start: Some("startup"), ..Self::default() };
        log.iter().for_each(|logged| progress.replay(logged));
        progress
    }

    /// Takes in an entry of any turn.
    fn replay(&mut self, Logged { seq, entry, .. }: &Logged) {
        match entry {
            Entry::User(message) => match &message.notice {
                Some(ChatNotice::InstructionsAdded { source }) => {
                    self.added.retain(|(_, part)| part.source != *source);
                    let (source, text) = (source.clone(), message.for_model().to_owned());
                    self.added.push((*seq, PromptPart { source, text }));
                }
                Some(ChatNotice::StartedIn { folder }) => {
                    self.started_in = Some((*seq, folder.clone()))
                }
                Some(ChatNotice::MessageBlocked { seq, .. }) => {
                    self.unscreened.retain(|it| it.seq != *seq)
                }
                Some(ChatNotice::Hook { event, .. }) if event.starts_session() => {
                    self.session_start = None
                }
                _ if message.author == Author::Person => {
                    let mut prompt = message.text.clone();
                    for Document { name, text, .. } in &message.documents {
                        prompt += &format!("\n\n{name}:\n{text}");
                    }
                    let subject = subject_of(message).to_owned();
                    self.unscreened.push(Unscreened { seq: *seq, subject, prompt });
                }
                _ => {}
            },
            Entry::Began { .. } => self.has_begun = true,
            Entry::Reply(_) => {
                self.unscreened.clear();
                self.session_start.take_if(|_| self.has_begun);
            }
            Entry::Compaction(compaction) => {
                self.kept_from = compaction.kept_from;
                self.added.retain(|(seq, _)| *seq >= compaction.kept_from);
                self.unscreened.retain(|it| it.seq >= compaction.kept_from);
                (self.session_start, self.has_begun) = (Some("compact"), false);
            }
            _ => {}
        }
    }

    /// Takes in an entry of the running turn.
    pub(super) fn observe(&mut self, logged: &Logged) {
        self.replay(logged);
        match &logged.entry {
            Entry::Reply(reply) => {
                self.has_replied = true;
                self.named.extend(reply.calls().flat_map(named_by));
                let words = if reply.stop == Stop::Done { reply.text() } else { String::new() };
                self.last_words = reply.calls().next().is_none().then(|| words.trim().to_owned());
            }
            Entry::Result { output, .. } => {
                if let Some(Effect::Edited { files }) = &output.effect {
                    self.named.extend(files.iter().map(|file| file.path.to_string()));
                }
            }
            Entry::User(_) => self.last_words = None,
            _ => {}
        }
    }

    /// The folder that the agent knows the person to be in, and the paths whose instructions it
    /// should have.
    pub(super) fn take_places(&mut self) -> (Option<RelPath>, Vec<String>) {
        let mut named = std::mem::take(&mut self.named);
        named.extend(self.started_in.iter().map(|(_, folder)| folder.to_string()));
        let known = self.started_in.clone().filter(|(seq, _)| *seq >= self.kept_from);
        (known.map(|(_, folder)| folder), named)
    }

    /// The folder that the person was last in, even if a compaction has dropped that.
    pub(super) fn last_folder(&self) -> Option<RelPath> {
        self.started_in.clone().map(|(_, folder)| folder)
    }

    pub(super) fn has_instructions(&self, part: &PromptPart) -> bool {
        // The log has it with any secret masked.
        let text = model::masked(&part.text);
        self.added.iter().any(|(_, added)| added.source == part.source && added.text == text)
    }
}

/// What may be paths in a call. Many models read files with `cat`, so a command's words count too.
fn named_by(call: &ToolCall) -> Vec<String> {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let text = |name: &str| arguments[name].as_str();
    let mut named: Vec<String> =
        ["path", "file_path", "workdir"].into_iter().filter_map(text).map(str::to_owned).collect();
    let command = text("command").unwrap_or_default();
    let words = command.split(|it: char| it.is_whitespace() || "\"'`;&|<>()=".contains(it));
    let mut folder = text("workdir").unwrap_or(".").to_owned();
    let mut follows_cd = false;
    for word in words.filter(|word| !word.is_empty() && !word.starts_with('-')).take(MAX_WORDS) {
        let path =
            if Path::new(word).has_root() { word.into() } else { format!("{folder}/{word}") };
        if follows_cd {
            folder.clone_from(&path);
        }
        follows_cd = word == "cd";
        named.push(path);
    }
    named
}

/// Those of `named` that are files or folders of the workspace. It blocks.
pub(super) fn existing(root: &Path, named: &[String]) -> Vec<RelPath> {
    let Ok(real_root) = dunce::canonicalize(root) else { return Vec::new() };
    let inside = named.iter().map(|path| root.join(path)).filter(|path| path.starts_with(root));
    inside.filter_map(|path| RelPath::below(&real_root, &dunce::canonicalize(path).ok()?)).collect()
}
