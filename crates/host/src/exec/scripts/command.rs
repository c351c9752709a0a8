//! One of the project's commands, from its start to its end.

use std::time::Duration;

use model::{CheckFindings, Error, Millis, ScriptResult, SnapshotId, now};
use process::{Exit, JobEvent, JobStatus, Jobs, Launch, Phase, Run};
use protocol::JobState;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::core::{Home, blocking};

/// The shell's code for a command that could not be started.
const NOT_STARTED: i32 = 127;

/// How a script ended.
pub(crate) struct Ending {
    pub(crate) state: JobState,
    pub(crate) output: String,
    pub(crate) findings: CheckFindings,
    /// The tree as a check left it, if it rewrote tracked files.
    pub(crate) rewritten: Option<SnapshotId>,
}

impl Ending {
    pub(crate) fn of(state: JobState, output: String) -> Self {
        Self { state, output, findings: CheckFindings::default(), rewritten: None }
    }

    pub(crate) fn not_started(why: Error) -> Self {
        Self::of(JobState::Exited { code: NOT_STARTED }, why.to_string())
    }

    /// The result to store, or None if it was stopped.
    pub(crate) fn result(
        &self,
        command: &str,
        tree: Option<&SnapshotId>,
        started_at: Millis,
    ) -> Option<ScriptResult> {
        let JobState::Exited { code } = self.state else { return None };
        Some(ScriptResult {
            snapshot: tree.cloned(),
            rewritten: self.rewritten.clone(),
            findings: self.findings.clone(),
            command: command.to_owned(),
            exit_code: code,
            output: self.output.clone(),
            started_at,
            ended_at: now(),
        })
    }
}

/// A runner for one of the project's commands. Its processes end when it is dropped.
pub(crate) struct Command {
    jobs: Jobs,
    statuses: watch::Receiver<Option<JobStatus>>,
}

impl Command {
    pub(crate) fn new(home: &Home) -> Self {
        let (tell, statuses) = watch::channel(None);
        let on_change = move |JobEvent { job, .. }| drop(tell.send(Some(job)));
        Self { jobs: Jobs::new(home.path().join("output").join("scripts"), on_change), statuses }
    }

    /// Runs the command to its end. One that `serves` goes on for as long as anything that it
    /// started does.
    pub(crate) async fn run(
        &self,
        launch: Launch,
        stop: &CancellationToken,
        serves: bool,
        show: &(dyn Fn(&str) + Sync),
    ) -> Ending {
        if stop.is_cancelled() {
            return Ending::of(JobState::Stopped, String::new());
        }
        let (launch, mut statuses) =
            (Launch { foreground: Duration::ZERO, ..launch }, self.statuses.clone());
        let report = match self.jobs.run(&launch, stop).await {
            Ok(Run::Started(report) | Run::AlreadyRunning(report)) => report,
            Err(why) => return Ending::not_started(why),
        };
        let (mut phase, mut output) = (report.phase, report.output);
        if let Some(id) = report.id {
            // Nobody will type, so a command that asks must not wait.
            self.jobs.send(id, "").await.ok();
        }
        let code = loop {
            match phase {
                Phase::Ended(Exit::Stopped) => return Ending::of(JobState::Stopped, output),
                Phase::Ended(Exit::Code(code)) => break code,
                Phase::Lingering(code) if !serves => break code,
                Phase::Running | Phase::Lingering(_) => {}
            }
            if !matches!(stop.run_until_cancelled(statuses.changed()).await, Some(Ok(()))) {
                self.stop().await;
            }
            if let Some(status) = statuses.borrow_and_update().clone() {
                (phase, output) = (status.phase, status.output);
            }
            show(&output);
        };
        let said = output.clone();
        if code > 0
            && let Ok(Some(why)) = blocking(move || Ok(launch.denial(&said, true))).await
        {
            output += &format!("[Sandbox: {why} Settings > Sandbox can widen it.]\n");
        }
        Ending::of(JobState::Exited { code }, output)
    }

    /// Ends the command, and what it left running.
    pub(crate) async fn stop(&self) {
        self.jobs.stop_all().await;
    }
}
