//! What `run` prints: JSON lines, or the agent's words with progress on standard error.

use std::collections::HashMap;
use std::io::IsTerminal;

use model::{
    Author, ChatId, ChatNotice, HookOutcome, Outcome, Receipt, StepStatus, Workspace,
    WorkspaceKind, now,
};
use protocol::{Activity, AwaitedJob, Commands, Item, Question, ReplyPart};
use serde_json::json;

use crate::output::{self, AMBER, BOLD, DIM, GREEN, RED, inert, note, say};

const MAX_CONTEXT_LINES: usize = 4;

pub(super) fn start(workspace: &Workspace, chat: &ChatId, json: bool) {
    workspace.warnings.iter().for_each(output::warn);
    if json {
        return output::json(&json!({ "kind": "started", "workspace": workspace, "chat": chat }));
    }
    let isolation = if workspace.kind == WorkspaceKind::Default { ", not isolated" } else { "" };
    let (name, path) = (inert(&workspace.name), inert(workspace.path.display()));
    note(format_args!("Working in {BOLD}{name}{BOLD:#} {DIM}({path}{isolation}){DIM:#}"));
}

/// Reports the skills, templates and instructions that the agent is not given.
pub(super) fn left_out(Commands { problems, untrusted, .. }: &Commands) {
    problems.iter().for_each(output::problem);
    if *untrusted > 0 {
        output::warn(format_args!(
            "{untrusted} of the skills, commands, roles, hooks and plugins here are off until you run \
             `signalbox trust`."
        ));
    }
}

pub(super) struct Reporter {
    json: bool,
    pub(super) quiet: bool,
    /// The tool of each call in the latest reply, by id.
    tools: HashMap<String, String>,
    announced: Option<Activity>,
    question: Option<u32>,
    /// The latest job that was named as awaited.
    awaited: u32,
}

impl Reporter {
    pub(super) fn new(json: bool) -> Self {
        Self {
            json,
            quiet: false,
            tools: HashMap::new(),
            announced: None,
            question: None,
            awaited: 0,
        }
    }

    pub(super) fn item(&mut self, item: &Item) {
        if self.quiet {
            return;
        } else if self.json {
            return output::json(item);
        }
        match item {
            Item::User { text, notice: Some(ChatNotice::Hook { outcome, .. }), .. } => {
                // What a hook adds for the model can run to pages.
                let shown =
                    if *outcome == HookOutcome::Context { MAX_CONTEXT_LINES } else { usize::MAX };
                let mut lines = text.lines();
                for line in lines.by_ref().take(shown) {
                    note(format_args!("{DIM}{}{DIM:#}", inert(line)));
                }
                if lines.next().is_some() {
                    note(format_args!("{DIM}…{DIM:#}"));
                }
            }
            Item::User { text, author: Author::Signalbox, .. } => {
                note(format_args!(
                    "{DIM}{}{DIM:#}",
                    inert(text.lines().next().unwrap_or_default())
                ));
            }
            Item::Reply { parts, .. } => parts.iter().for_each(|part| self.part(part)),
            Item::Result { plan: Some(steps), .. } => {
                for step in steps {
                    let mark = match step.status {
                        StepStatus::Pending => ' ',
                        StepStatus::Doing => '>',
                        StepStatus::Done => 'x',
                    };
                    note(format_args!("    [{mark}] {}", inert(&step.step)));
                }
            }
            Item::Result { call, failure: Some(failure), .. } => {
                let tool = self.tools.get(call).map_or("call", String::as_str);
                note(format_args!("    {RED}{}{RED:#}: {}", inert(tool), inert(failure)));
            }
            Item::Compaction { tokens_before, tokens_after, .. } => {
                note(format_args!(
                    "{DIM}From about {tokens_before} tokens to {tokens_after}.{DIM:#}"
                ));
            }
            Item::User { .. } | Item::Result { .. } | Item::Receipt { .. } => {}
        }
    }

    fn part(&mut self, part: &ReplyPart) {
        match part {
            ReplyPart::Prose { text, .. } => say(inert(text.trim())),
            ReplyPart::Call { id, tool, summary } => {
                note(format_args!("  {DIM}{}{DIM:#} {}", inert(tool), inert(summary)));
                self.tools.insert(id.clone(), tool.clone());
            }
            ReplyPart::Thinking { .. } => {}
        }
    }

    /// Reports an activity, but only a wait that would otherwise look like a hang.
    pub(super) fn activity(&mut self, activity: &Activity) {
        let line = match activity {
            _ if self.quiet || self.announced.as_ref() == Some(activity) => return,
            Activity::Compacting => "Compacting the context…".to_owned(),
            Activity::Retrying { until, cause, .. } => {
                let seconds = (until - now() + 999).max(0) / 1000;
                format!("{} Trying again in {seconds} s.", inert(&cause.message))
            }
            _ => return,
        };
        self.announced = Some(activity.clone());
        if self.json {
            output::json(activity)
        } else {
            note(format_args!("{AMBER}{line}{AMBER:#}"))
        }
    }

    /// Names each job that the task waits for, once.
    pub(super) fn awaited(&mut self, jobs: &[AwaitedJob]) {
        for job in jobs {
            if job.id > self.awaited && !self.quiet && !self.json {
                let command = inert(job.command.lines().next().unwrap_or_default());
                note(format_args!("{DIM}Waiting for job {}: {command}{DIM:#}", job.id));
                self.awaited = job.id;
            }
        }
    }

    /// Prints a question once. False if nobody here can answer it.
    pub(super) fn question(&mut self, question: &Question) -> bool {
        if self.question.replace(question.id) != Some(question.id) {
            note(format_args!("{BOLD}{}{BOLD:#}", inert(&question.text)));
            if let Some(detail) = &question.detail {
                note(format_args!("{}", inert(detail)));
            }
            for (number, choice) in (1..).zip(&question.choices) {
                note(format_args!("  {number}. {}", inert(choice)));
            }
            note(format_args!("{DIM}Type your answer or its number, then Enter.{DIM:#}"));
        }
        !self.json && std::io::stdin().is_terminal()
    }
}

pub(super) fn receipt(receipt: &Receipt, awaits_approval: bool, json: bool) {
    if let Some(error) = &receipt.error {
        output::complain(error);
    }
    if json {
        return output::json(receipt);
    }
    let (style, outcome) = match receipt.outcome {
        Outcome::Succeeded => (GREEN, "Done"),
        Outcome::Failed => (RED, "Failed"),
        Outcome::Aborted => (AMBER, "Stopped"),
        Outcome::Interrupted => (AMBER, "Interrupted"),
    };
    let seconds = (receipt.ended_at - receipt.started_at) as f64 / 1000.0;
    let (tokens, cached) = (receipt.usage.total(), receipt.usage.cache_read);
    let cost = receipt.cost.map_or("cost unknown".to_owned(), model::dollars);
    let cost = match &receipt.payer {
        Some(payer) if payer.subscription => format!("included in {}", inert(&payer.name)),
        Some(payer) => format!("{cost} · paid with {}", inert(&payer.name)),
        None => cost,
    };
    let files = match receipt.files.len() {
        1 => "1 file".to_owned(),
        files => format!("{files} files"),
    };
    say(format_args!(
        "\n{style}{outcome}{style:#} · {files} changed · {seconds:.1} s · {tokens} tokens \
         ({cached} cached) · {cost}"
    ));
    receipt.files.iter().for_each(|file| say(output::file_line(file)));
    for path in &receipt.ignored {
        say(format_args!("  {DIM}{} (ignored or large: it never lands){DIM:#}", inert(path)));
    }
    receipt.skipped.iter().for_each(output::skipped);
    for path in &receipt.not_kept {
        output::warn(format_args!(
            "{path} was too large to keep, so an undo cannot bring it back."
        ));
    }
    receipt.specs.drifted.iter().for_each(output::drifted);
    let name = inert(&receipt.workspace);
    if receipt.outcome != Outcome::Succeeded {
        note(format_args!("{DIM}Go on with: signalbox run -w {name} --continue \"…\"{DIM:#}"));
    } else if awaits_approval {
        note(format_args!(
            "{DIM}Read the task spec, then: signalbox spec approve -w {name}{DIM:#}"
        ));
    } else if !receipt.files.is_empty() && name != "default" {
        note(format_args!("{DIM}Review with: signalbox changes -w {name}{DIM:#}"));
        note(format_args!("{DIM}Land with:   signalbox land -w {name}{DIM:#}"));
    }
}
