//! Scripts while they run. Every one starts in [`Host::launch`].

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use model::{Result, ScriptResult, SnapshotId, Workspace, WorkspaceId, now};
use parking_lot::Mutex;
use process::{Environment, Exit, JobEvent, JobStatus, Jobs, Launch, Phase, Run};
use protocol::{Event, JobState, Script, ScriptRun};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Declared;
use crate::lease::WriteLease;
use crate::{Host, blocking};

/// The shell's code for a command that could not be started.
const NOT_STARTED: i32 = 127;

#[derive(Default)]
pub(crate) struct AllScripts(Mutex<HashMap<(WorkspaceId, Script), Arc<Live>>>);

pub(crate) enum Purpose {
    /// It writes the workspace's files, so turns wait for it.
    Setup {
        _lease: WriteLease,
    },
    Check(SnapshotId),
    Run,
}

pub(crate) struct Live {
    /// The files that a check began on.
    pub(crate) snapshot: Option<SnapshotId>,
    run: watch::Sender<ScriptRun>,
    jobs: Jobs,
    stop: CancellationToken,
}

impl AllScripts {
    pub(crate) fn running(&self) -> usize {
        self.0.lock().values().filter(|live| live.state() == JobState::Running).count()
    }

    pub(crate) fn get(&self, workspace: &WorkspaceId, script: Script) -> Option<Arc<Live>> {
        self.0.lock().get(&(workspace.clone(), script)).cloned()
    }
}

impl Live {
    pub(crate) fn now(&self) -> ScriptRun {
        self.run.borrow().clone()
    }

    pub(crate) fn state(&self) -> JobState {
        self.run.borrow().state.clone()
    }

    pub(crate) async fn ended(&self) -> ScriptRun {
        self.run.subscribe().wait_for(|run| run.state != JobState::Running).await.ok();
        self.now()
    }

    /// Also ends what a finished setup left running.
    pub(crate) async fn stop(&self) {
        self.stop.cancel();
        self.ended().await;
        self.jobs.stop_all().await;
    }
}

impl Host {
    /// Starts a script that the caller has seen to be trusted, in place of its last run here.
    pub(crate) async fn launch(
        self: &Arc<Self>,
        workspace: &Workspace,
        Declared { script, command, .. }: &Declared,
        environment: Environment,
        purpose: Purpose,
    ) -> Result<Arc<Live>> {
        let environment = self.environment_in(workspace, &environment).await?;
        let (open, task) = (self.repository(&workspace.project).await?, workspace.clone());
        let text = command.clone();
        // `run` is the person's own server, started by hand as in their terminal.
        let policy = match purpose {
            Purpose::Run => None,
            _ => Some(self.policy(workspace, false, &environment).await?),
        };
        let launch = blocking(move || {
            let launch = Launch::shell(&text, &open.checkout(&task)?.root, &environment);
            let launch = Launch { foreground: Duration::ZERO, ..launch };
            match policy {
                Some(policy) => launch.confined(&policy),
                None => Ok(launch),
            }
        })
        .await?;

        let (tell, statuses) = watch::channel(None);
        let on_change = move |JobEvent { job, .. }| drop(tell.send(Some(job)));
        let live = Arc::new(Live {
            snapshot: if let Purpose::Check(it) = &purpose { Some(it.clone()) } else { None },
            run: watch::Sender::new(ScriptRun {
                script: *script,
                command: command.clone(),
                state: JobState::Running,
                started_at: now(),
                ended_at: None,
                output: String::new(),
            }),
            jobs: Jobs::new(self.home.path().join("output").join("scripts"), on_change),
            stop: self.lifetime.ending.child_token(),
        });
        let earlier = self.scripts.0.lock().insert((workspace.id.clone(), *script), live.clone());
        let shift = Shift { host: self.clone(), workspace: workspace.clone(), live: live.clone() };
        // A server alone does not keep a headless host alive.
        let hold = (*script != Script::Run).then(|| self.lifetime.hold());
        self.lifetime.tasks.spawn(async move {
            if let Some(earlier) = earlier {
                earlier.stop().await;
            }
            shift.show(|_| {});
            shift.host.signals.changed(&shift.workspace.project);
            let (state, output) = shift.follow(&launch, statuses).await;
            let output = explained(launch, &state, output).await;
            shift.finish(purpose, state, output).await;
            drop(hold);
        });
        Ok(live)
    }

    /// With the files that it began on, if it is a check.
    pub(crate) async fn latest_run(
        &self,
        workspace: &WorkspaceId,
        script: Script,
    ) -> Result<Option<(ScriptRun, Option<SnapshotId>)>> {
        if let Some(live) = self.scripts.get(workspace, script) {
            return Ok(Some((live.now(), live.snapshot.clone())));
        }
        let id = workspace.clone();
        let stored = self.db(move |db| db.script_result(&id, script.name())).await?;
        Ok(stored.map(
            |ScriptResult { snapshot, command, exit_code, output, started_at, ended_at }| {
                let (state, ended_at) = (JobState::Exited { code: exit_code }, Some(ended_at));
                (ScriptRun { script, command, state, started_at, ended_at, output }, snapshot)
            },
        ))
    }

    pub(crate) async fn script_runs(&self, workspace: &WorkspaceId) -> Result<Vec<ScriptRun>> {
        let mut runs = Vec::new();
        for script in Script::ALL {
            runs.extend(self.latest_run(workspace, script).await?.map(|(run, _)| run));
        }
        Ok(runs)
    }

    pub(crate) async fn stop_all_scripts(&self) {
        let all: Vec<Arc<Live>> = self.scripts.0.lock().values().cloned().collect();
        join_all(all.iter().map(|live| live.stop())).await;
    }
}

/// A failure's output, with what the sandbox refused.
async fn explained(launch: Launch, state: &JobState, output: String) -> String {
    if !matches!(state, JobState::Exited { code: 1.. }) {
        return output;
    }
    let said = output.clone();
    match blocking(move || Ok(launch.denial(&said, true))).await {
        Ok(Some(why)) => format!("{output}[Sandbox: {why} Settings > Sandbox can widen it.]\n"),
        _ => output,
    }
}

struct Shift {
    host: Arc<Host>,
    workspace: Workspace,
    live: Arc<Live>,
}

impl Shift {
    fn show(&self, change: impl FnOnce(&mut ScriptRun)) {
        let mut run = self.live.now();
        change(&mut run);
        let workspace = self.workspace.id.clone();
        // Published while it is locked, so that a run which waits for this one cannot overtake it.
        self.live.run.send_modify(|shown| {
            self.host.bus.publish(Event::Script { workspace, run: run.clone() });
            *shown = run;
        });
    }

    /// Returns how the command ended, and what it printed.
    async fn follow(
        &self,
        launch: &Launch,
        mut statuses: watch::Receiver<Option<JobStatus>>,
    ) -> (JobState, String) {
        let Live { jobs, stop, .. } = &*self.live;
        let report = match jobs.run(launch, stop).await {
            Ok(Run::Started(report) | Run::AlreadyRunning(report)) => report,
            Err(why) => return (JobState::Exited { code: NOT_STARTED }, why.to_string()),
        };
        let (mut phase, mut output) = (report.phase, report.output);
        if let Some(id) = report.id {
            // Nobody will type, so a command that asks must not wait.
            jobs.send(id, "").await.ok();
        }
        let serves = self.live.run.borrow().script == Script::Run;
        loop {
            match phase {
                Phase::Ended(Exit::Stopped) => return (JobState::Stopped, output),
                Phase::Ended(Exit::Code(code)) => return (JobState::Exited { code }, output),
                Phase::Lingering(code) if !serves => return (JobState::Exited { code }, output),
                Phase::Running | Phase::Lingering(_) => {}
            }
            if !matches!(stop.run_until_cancelled(statuses.changed()).await, Some(Ok(()))) {
                jobs.stop_all().await;
            }
            if let Some(status) = statuses.borrow_and_update().clone() {
                (phase, output) = (status.phase, status.output);
            }
            self.show(|run| run.output.clone_from(&output));
        }
    }

    async fn finish(&self, purpose: Purpose, state: JobState, output: String) {
        let Self { host, workspace, live } = self;
        let ended_at = now();
        let ScriptRun { script, command, started_at, .. } = live.now();
        if script == Script::Check {
            live.jobs.stop_all().await;
        }
        if let (Script::Setup | Script::Check, JobState::Exited { code }) = (script, &state) {
            let (snapshot, output, id) =
                (live.snapshot.clone(), output.clone(), workspace.id.clone());
            let result =
                ScriptResult { snapshot, command, exit_code: *code, output, started_at, ended_at };
            if let Err(why) =
                host.db(move |db| db.set_script_result(&id, script.name(), &result)).await
            {
                tracing::warn!("could not store how a script ended: {why}");
            }
        }
        // Whoever sees a setup end finds the lease free.
        drop(purpose);
        self.show(|run| (run.state, run.output, run.ended_at) = (state, output, Some(ended_at)));
        host.signals.changed(&workspace.project);
    }
}
