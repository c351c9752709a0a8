//! Checking after a turn, and sending a failure to its agent.

use std::sync::Arc;

use model::{Author, ChatId, Entry, Logged, RelPath, Result, SetupProblem};
use process::Environment;
use protocol::{JobState, Script, ScriptRun};

use crate::Host;

/// How a message that asks for a mend begins; the rounds are counted by it.
const FAILED: &str = "The project's check failed";
/// How much of the end of its output the agent is sent.
const TOLD_BYTES: usize = 8_000;

impl Host {
    /// Checks a turn's work, and sends a failure to its agent, if the person chose those.
    pub(crate) fn check_after_turn(self: &Arc<Self>, chat: &ChatId, environment: Environment) {
        let (host, chat, hold) = (self.clone(), chat.clone(), self.lifetime.hold());
        self.lifetime.tasks.spawn(async move {
            if let Err(cause) = host.check_and_mend(&chat, environment).await {
                tracing::warn!(%chat, %cause, "could not check a turn's work");
            }
            drop(hold);
        });
    }

    async fn check_and_mend(
        self: &Arc<Self>,
        chat: &ChatId,
        environment: Environment,
    ) -> Result<()> {
        let id = self.chat(chat).await?.workspace;
        let (workspace, choice) = self
            .db(move |db| {
                let workspace = db.workspace(&id)?.0;
                let mut choice = db.after_turn(&workspace.project)?;
                // Attempts are compared by their checks.
                if !choice.check && !db.attempts(&id)?.is_empty() {
                    (choice.check, choice.mend_rounds) = (true, 0);
                }
                Ok((workspace, choice))
            })
            .await?;
        if !choice.check {
            return Ok(());
        }
        let check = self.declared(&workspace.project, Script::Check).await?;
        let Some(check) = check.filter(|check| check.trusted) else { return Ok(()) };
        let log = self.log(chat).await?;
        let Some(Entry::Receipt(receipt)) = log.last().map(|it| &it.entry) else { return Ok(()) };
        if receipt.files.is_empty() {
            return Ok(());
        }

        let run = self.start_check(&workspace, &check, environment).await?.ended().await;
        let JobState::Exited { code } = run.state else { return Ok(()) };
        let round = rounds_so_far(&log) + 1;
        // If the chat has gone on meanwhile, that turn's end brings a check of its own.
        if code == 0 || round > choice.mend_rounds || self.log(chat).await?.len() != log.len() {
            return Ok(());
        }
        self.notify_agent(chat, failure(&run, code, [round, choice.mend_rounds])).await
    }
}

/// What an agent is told of a check that failed.
pub(crate) fn failure(run: &ScriptRun, code: i32, [round, most]: [u32; 2]) -> String {
    let findings = &run.findings;
    let list =
        |paths: &[RelPath]| paths.iter().map(RelPath::to_string).collect::<Vec<_>>().join(", ");
    let (mut command, mut notes) = (&run.command, String::new());
    if let Some(SetupProblem::Failed { command: setup }) = &findings.setup {
        command = setup;
    }
    if !findings.left_behind.is_empty() {
        notes += &format!(
            " It runs in a clean checkout, without these ignored or skipped files: {}.",
            list(&findings.left_behind)
        );
    }
    if !findings.rewrote.is_empty() {
        notes += &format!(
            " It must change no tracked file, and changed {}; run it yourself to make those changes.",
            list(&findings.rewrote)
        );
    }
    format!(
        "{FAILED} (round {round} of {most}). `{command}` exited with code {code}.{notes} Mend the \
         cause, and do not weaken the tests. Its output ends:\n\n{}",
        tail(&run.output, TOLD_BYTES),
    )
}

pub(crate) fn tail(output: &str, bytes: usize) -> &str {
    let output = output.trim_end();
    &output[output.ceil_char_boundary(output.len().saturating_sub(bytes))..]
}

/// Since the person last spoke.
fn rounds_so_far(log: &[Logged]) -> u32 {
    let messages = log.iter().rev().filter_map(|logged| match &logged.entry {
        Entry::User(message) => Some(message),
        _ => None,
    });
    let since = messages.take_while(|message| message.author != Author::Person);
    since.filter(|message| message.text.starts_with(FAILED)).count() as u32
}
