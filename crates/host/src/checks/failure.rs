//! What an agent is told of a check that failed.

use model::{ChatNotice, RelPath, SetupProblem, UserMessage};
use protocol::ScriptRun;

/// How much of the end of a check's output the agent is sent.
const MAX_OUTPUT_BYTES: usize = 8_000;

pub(crate) fn failure_notice(
    run: &ScriptRun,
    exit_code: i32,
    round: u32,
    max_rounds: u32,
) -> UserMessage {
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
    let text = format!(
        "The project's check failed (round {round} of {max_rounds}). `{command}` exited with code \
         {exit_code}.{notes} Fix the cause, and do not weaken the tests. Its output ends:\n\n{}",
        tail(&run.output, MAX_OUTPUT_BYTES),
    );
    let command = command.clone();
    UserMessage::notice(ChatNotice::CheckFailed { command, exit_code, round, max_rounds }, text)
}

/// The last `bytes` of some output.
pub(crate) fn tail(output: &str, bytes: usize) -> &str {
    let output = output.trim_end();
    &output[output.ceil_char_boundary(output.len().saturating_sub(bytes))..]
}
