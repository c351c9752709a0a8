//! Each workspace's latest run of each script, while the host lives.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use model::{CheckFindings, Result, ScriptResult, SnapshotId, Workspace, WorkspaceId, now};
use parking_lot::Mutex;
use protocol::{Event, JobState, Script, ScriptRun};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{Command, Declared, Ending};
use crate::Host;

#[derive(Default)]
pub(crate) struct AllScripts(Mutex<HashMap<(WorkspaceId, Script), Arc<Live>>>);

pub(crate) struct Live {
    /// The tree that a check runs on.
    pub(crate) snapshot: Option<SnapshotId>,
    run: watch::Sender<ScriptRun>,
    /// That of `setup` or `run`, which holds what it leaves running.
    pub(super) command: Command,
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
        self.command.stop().await;
    }
}

impl Host {
    /// Runs `work` as a script that the caller has seen to be trusted, in place of its last run here.
    pub(crate) fn begin_script<Work: Future<Output = Ending> + Send + 'static>(
        self: &Arc<Self>,
        workspace: &Workspace,
        Declared { script, command, .. }: &Declared,
        snapshot: Option<SnapshotId>,
        work: impl FnOnce(Shown) -> Work,
    ) -> Arc<Live> {
        let run = ScriptRun {
            script: *script,
            command: command.clone(),
            state: JobState::Running,
            started_at: now(),
            ended_at: None,
            output: String::new(),
            findings: CheckFindings::default(),
        };
        let (shown, earlier) = self.replace_run(workspace, run, snapshot);
        let (live, work) = (shown.live.clone(), work(shown.clone()));
        // A server alone does not keep a headless host alive.
        let hold = (*script != Script::Run).then(|| self.lifetime.hold());
        self.lifetime.tasks.spawn(async move {
            if let Some(earlier) = earlier {
                earlier.stop().await;
            }
            shown.show(|_| {});
            shown.host.signals.changed(&shown.workspace.project);
            shown.finish(work.await).await;
            drop(hold);
        });
        live
    }

    /// Makes a result that is already known the workspace's latest.
    pub(crate) async fn show_result(
        self: &Arc<Self>,
        workspace: &Workspace,
        script: Script,
        result: ScriptResult,
    ) -> Result<Arc<Live>> {
        let (run, snapshot) = ended_run(script, result.clone());
        let (shown, earlier) = self.replace_run(workspace, run, snapshot);
        if let Some(earlier) = earlier {
            earlier.stop().await;
        }
        let id = workspace.id.clone();
        self.db(move |db| db.set_script_result(&id, script.name(), &result)).await?;
        shown.show(|_| {});
        self.signals.changed(&workspace.project);
        Ok(shown.live)
    }

    fn replace_run(
        self: &Arc<Self>,
        workspace: &Workspace,
        run: ScriptRun,
        snapshot: Option<SnapshotId>,
    ) -> (Shown, Option<Arc<Live>>) {
        let key = (workspace.id.clone(), run.script);
        let (command, stop) = (Command::new(&self.home), self.lifetime.ending.child_token());
        let live = Arc::new(Live { snapshot, run: watch::Sender::new(run), command, stop });
        let earlier = self.scripts.0.lock().insert(key, live.clone());
        (Shown { host: self.clone(), workspace: workspace.clone(), live }, earlier)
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
        Ok(stored.map(|result| ended_run(script, result)))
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

fn ended_run(script: Script, result: ScriptResult) -> (ScriptRun, Option<SnapshotId>) {
    let ScriptResult {
        snapshot, command, exit_code, output, started_at, ended_at, findings, ..
    } = result;
    let (state, ended_at) = (JobState::Exited { code: exit_code }, Some(ended_at));
    (ScriptRun { script, command, state, started_at, ended_at, output, findings }, snapshot)
}

/// A run, as its workspace's subscribers see it.
#[derive(Clone)]
pub(crate) struct Shown {
    host: Arc<Host>,
    workspace: Workspace,
    pub(super) live: Arc<Live>,
}

impl Shown {
    pub(crate) fn stop(&self) -> &CancellationToken {
        &self.live.stop
    }

    pub(crate) fn show(&self, change: impl FnOnce(&mut ScriptRun)) {
        let mut run = self.live.now();
        change(&mut run);
        let workspace = self.workspace.id.clone();
        // Published while it is locked, so that a run which waits for this one cannot overtake it.
        self.live.run.send_modify(|shown| {
            self.host.bus.publish(Event::Script { workspace, run: run.clone() });
            *shown = run;
        });
    }

    async fn finish(&self, ending: Ending) {
        let Self { host, workspace, live } = self;
        let ScriptRun { script, command, started_at, .. } = live.now();
        let result = ending.result(&command, live.snapshot.as_ref(), started_at);
        if let Some(result) = result.filter(|_| script != Script::Run) {
            let id = workspace.id.clone();
            if let Err(why) =
                host.db(move |db| db.set_script_result(&id, script.name(), &result)).await
            {
                tracing::warn!("could not store how a script ended: {why}");
            }
        }
        let Ending { state, output, findings, .. } = ending;
        self.show(|run| {
            (run.state, run.output, run.findings, run.ended_at) =
                (state, output, findings, Some(now()))
        });
        host.signals.changed(&workspace.project);
    }
}
