//! The commands that an agent has Signalbox run. They get the sandbox that our own agent's get.

use std::collections::HashMap;
use std::time::Duration;

use agent::Person;
use agent_client_protocol::v1::schema::{
    CreateTerminalRequest, TerminalExitStatus, TerminalId, TerminalOutputResponse,
};
use parking_lot::Mutex;
use process::{JobId, Jobs, Phase, Report, Run};
use tokio_util::sync::CancellationToken;
use tools::ToolContext;

const KEPT_BYTES: usize = 256 << 10;

/// The terminals that an agent has created. They last as long as the turn, and wake no chat.
pub(crate) struct Terminals {
    context: ToolContext,
    jobs: Jobs,
    all: Mutex<HashMap<TerminalId, Terminal>>,
}

#[derive(Default)]
struct Terminal {
    /// The command's job, or None if it ended at once.
    job: Option<JobId>,
    phase: Phase,
    printed: String,
    limit: usize,
    truncated: bool,
}

impl Terminal {
    fn take(&mut self, report: Report) {
        self.phase = report.phase;
        self.printed.push_str(&report.output);
        let excess = self.printed.len().saturating_sub(self.limit);
        self.truncated |= excess > 0;
        self.printed.drain(..self.printed.ceil_char_boundary(excess));
    }

    fn exit(&self) -> Option<TerminalExitStatus> {
        let status = TerminalExitStatus::new();
        (self.phase != Phase::Running).then(|| match self.phase.exit_code() {
            Some(code) => status.exit_code(code.cast_unsigned()),
            None => status.signal("SIGTERM"),
        })
    }
}

impl Terminals {
    pub(crate) fn new(context: &ToolContext) -> Self {
        let jobs = Jobs::new(context.output_dir.clone(), |_| {});
        Self { context: context.clone(), jobs, all: Mutex::default() }
    }

    pub(crate) async fn create(
        &self,
        request: CreateTerminalRequest,
        person: &dyn Person,
        stop: &CancellationToken,
    ) -> Result<TerminalId, String> {
        // With no arguments, agents mean a whole line for the shell.
        let command = match request.args.as_slice() {
            [] => request.command,
            args => command_line(&[], [&request.command].into_iter().chain(args).map(|it| &**it)),
        };
        let folder = request.cwd.map(|folder| folder.to_string_lossy().into_owned());
        let variables = request.env.into_iter().map(|it| (it.name, it.value));
        let variables: Vec<_> = variables.collect();
        let command = with_variables(&variables, &command);
        let mut launch = self.context.launch(command, folder, None, person, stop).await?;
        launch.foreground = Duration::ZERO;
        let run = self.jobs.run(&launch, stop).await.map_err(|why| why.to_string())?;
        let (Run::Started(report) | Run::AlreadyRunning(report)) = run;
        if let Some(job) = report.id {
            // The protocol has no way to type, so a command that reads must not wait.
            let _ = self.jobs.send(job, "").await;
        }
        let limit = request.output_byte_limit.and_then(|limit| usize::try_from(limit).ok());
        let limit = limit.unwrap_or(KEPT_BYTES).min(KEPT_BYTES);
        let mut terminal = Terminal { job: report.id, limit, ..Terminal::default() };
        terminal.take(report);
        let mut all = self.all.lock();
        let id = TerminalId::new(format!("terminal-{}", all.len() + 1));
        all.insert(id.clone(), terminal);
        Ok(id)
    }

    /// Looks at a terminal, with all that it has printed so far.
    fn with<T>(&self, id: &TerminalId, look: impl FnOnce(&mut Terminal) -> T) -> Result<T, String> {
        let mut all = self.all.lock();
        let terminal = all.get_mut(id).ok_or_else(|| format!("There is no terminal {id}."))?;
        if let Some(report) = terminal.job.and_then(|job| self.jobs.output(job).ok()) {
            terminal.take(report);
        }
        Ok(look(terminal))
    }

    pub(crate) fn output(&self, id: &TerminalId) -> Result<TerminalOutputResponse, String> {
        self.with(id, |it| {
            TerminalOutputResponse::new(it.printed.clone(), it.truncated).exit_status(it.exit())
        })
    }

    /// A terminal's output and exit code, or None for a terminal that is the agent's own.
    pub(crate) fn output_and_exit_code(&self, id: &TerminalId) -> Option<(String, Option<i32>)> {
        self.with(id, |it| (it.printed.clone(), it.phase.exit_code())).ok()
    }

    /// Waits for a terminal's command to exit. `stop` ends the command.
    pub(crate) async fn wait(
        &self,
        id: &TerminalId,
        stop: &CancellationToken,
    ) -> Result<TerminalExitStatus, String> {
        loop {
            let job = match self.with(id, |it| (it.exit(), it.job))? {
                (None, Some(job)) => job,
                (exit, _) => return Ok(exit.unwrap_or_default()),
            };
            let report = self.jobs.wait(job, stop).await.map_err(|why| why.to_string())?;
            self.all.lock().entry(id.clone()).and_modify(|terminal| terminal.take(report));
            if stop.is_cancelled() {
                self.kill(id).await?;
            }
        }
    }

    pub(crate) async fn kill(&self, id: &TerminalId) -> Result<(), String> {
        if let Some(job) = self.with(id, |it| it.job)? {
            // One that has been forgotten had ended.
            let _ = self.jobs.stop(job).await;
        }
        Ok(())
    }

    pub(crate) async fn end(&self) {
        self.jobs.stop_all().await;
    }
}

/// Joins words into one command line for the shell that commands run in.
pub(crate) fn command_line<'a>(
    variables: &[(&str, &str)],
    words: impl Iterator<Item = &'a str>,
) -> String {
    let words = words.map(quoted).collect::<Vec<_>>().join(" ");
    with_variables(variables, &if cfg!(windows) { format!("& {words}") } else { words })
}

/// Prefixes a command with variables, so that they are set inside the sandbox: in the environment
/// of its launcher, one such as `LD_PRELOAD` would act before the sandbox does.
fn with_variables(variables: &[(impl AsRef<str>, impl AsRef<str>)], command: &str) -> String {
    let settings = variables.iter().map(|(name, value)| (name.as_ref(), value.as_ref()));
    let settings = settings.map(|(name, value)| match cfg!(windows) {
        true => format!("Set-Item {} {}; ", quoted(&format!("env:{name}")), quoted(value)),
        false => format!("export {}; ", quoted(&format!("{name}={value}"))),
    });
    settings.chain([command.to_owned()]).collect()
}

fn quoted(word: &str) -> String {
    match cfg!(windows) {
        true => format!("'{}'", word.replace('\'', "''")),
        false => shell_words::quote(word).into_owned(),
    }
}
