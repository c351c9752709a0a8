//! `shell` and `job`.

use agent::{Tool, arguments};
use model::{CommandRun, Effect, ToolCall, ToolOutput, ToolSchema};
use process::{Exit, JobId, Jobs, Launch, Phase, Report, Run};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::Bench;
use crate::bench::schema;

/// Linux takes 128 KiB in one argument; Windows, 32,767 characters in a whole command line.
const LONGEST_COMMAND: usize = if cfg!(windows) { 30_000 } else { 120_000 };

pub(crate) struct Shell(pub Bench);

#[derive(Deserialize)]
struct ShellArguments {
    command: String,
    workdir: Option<String>,
}

#[async_trait::async_trait]
impl Tool for Shell {
    fn schema(&self) -> ToolSchema {
        let shell = if cfg!(windows) { "PowerShell" } else { "bash" };
        let about = format!(
            "Run a {shell} command in the workspace: search, list, build, test. Each call is a \
             fresh shell with no terminal. A command that is still running after 10 s becomes a \
             job, so start servers and long builds plainly, with no & or timeout. Long output \
             keeps its start and end, and is saved whole to a file."
        );
        let properties = json!({
            "command": { "type": "string" },
            "workdir": { "type": "string", "description": "Default: the workspace's root" },
        });
        schema("shell", &about, properties, &["command"])
    }

    async fn call(&self, call: &ToolCall, stop: &CancellationToken) -> Result<ToolOutput, String> {
        let ShellArguments { command, workdir } = arguments(call)?;
        if command.trim().is_empty() || command.contains('\0') {
            return Err("The command is empty or holds a NUL character. Nothing was run.".into());
        }
        if command.len() > LONGEST_COMMAND {
            return Err(format!(
                "The command is over {LONGEST_COMMAND} bytes. Write it to a file and run that."
            ));
        }
        let environment = self.0.environment.clone();
        let launch = self.0.with_files(move |scope| {
            let workdir = workdir.as_deref().filter(|path| !path.is_empty()).unwrap_or(".");
            let folder = scope.readable(workdir)?;
            if !folder.is_dir() {
                return Err(format!("The workdir {workdir} is not a folder. Nothing was run."));
            }
            Ok(Launch::shell(&command, &folder, &environment))
        });
        Ok(match self.0.jobs.run(&launch.await?, stop).await.map_err(|why| why.to_string())? {
            Run::Started(report) => result(&report, &first_standing(&report), true),
            Run::AlreadyRunning(report) => {
                let standing = format!(
                    "Not started again: this command is already running as job {}. \
                     To restart it, stop that job first.",
                    report.id.unwrap_or_default()
                );
                result(&report, &standing, false)
            }
        })
    }
}

fn first_standing(report: &Report) -> String {
    match (report.id, report.phase) {
        (Some(id), Phase::Lingering(code)) => {
            format!("Exit code {code}. What it left in the background runs on as job {id}.")
        }
        (Some(id), _) => format!(
            "Still running as job {id}. Use the job tool to wait, read, send input or stop it. \
             If you need its result, wait for it before you finish."
        ),
        (None, Phase::Ended(Exit::Code(code))) => format!("Exit code {code}."),
        (None, phase) => format!("The command {phase}."),
    }
}

fn result(report: &Report, standing: &str, ran: bool) -> ToolOutput {
    let exit_code = report.phase.exit_code();
    let text = match report.output.trim_end() {
        "" => format!("[No output. {standing}]"),
        output => format!("{output}\n[{standing}]"),
    };
    let run = CommandRun { command: report.command.clone(), exit_code };
    let cut_short = ran && report.phase == Phase::Ended(Exit::Stopped);
    let failed = cut_short || exit_code.is_some_and(|code| code != 0);
    ToolOutput { failed, effect: ran.then_some(Effect::Ran(run)), ..ToolOutput::ok(text) }
}

pub(crate) struct Job(pub Jobs);

#[derive(Deserialize)]
struct JobArguments {
    id: Value,
    action: Action,
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Output,
    Input,
    Stop,
    Wait,
}

#[async_trait::async_trait]
impl Tool for Job {
    fn schema(&self) -> ToolSchema {
        let about = "Act on a command that became a job, and get its new output. output: return \
                     at once. wait: until it exits, 60 s at most. input: send text as a line; \
                     empty text closes its input. stop: end it and all that it started.";
        let properties = json!({
            "id": { "type": "integer" },
            "action": { "type": "string", "enum": ["output", "wait", "input", "stop"] },
            "text": { "type": "string" },
        });
        schema("job", about, properties, &["id", "action"])
    }

    async fn call(&self, call: &ToolCall, stop: &CancellationToken) -> Result<ToolOutput, String> {
        let JobArguments { id, action, text } = arguments(call)?;
        // Models write 1, "1" and "job 1".
        let number = id.to_string().trim_matches(|c: char| !c.is_ascii_digit()).parse::<JobId>();
        let id = number.map_err(|_| format!("{id} is not a job's number."))?;
        let report = match action {
            Action::Output => self.0.output(id),
            Action::Wait => self.0.wait(id, stop).await,
            Action::Stop => self.0.stop(id).await.and_then(|()| self.0.output(id)),
            Action::Input => {
                let text = text.ok_or("The action input needs text; \"\" closes the input.")?;
                self.0.ask(id, &text, stop).await
            }
        };
        let report = report.map_err(|why| why.to_string())?;
        let exited = report.phase.exit_code().is_some();
        Ok(result(&report, &format!("Job {id} {}.", report.phase), exited))
    }
}
