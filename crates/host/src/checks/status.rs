//! Whether a workspace's latest check applies to its files as they are now.

use std::sync::Arc;

use git::RefsState;
use model::{ProjectId, Result, Script, SnapshotId, Workspace, WorkspaceId};
use process::Environment;
use protocol::{JobState, ScriptRun, ScriptSignal, Scripts};

use super::{Candidate, Checks};
use crate::core::blocking;
use crate::exec::LiveScript;
use crate::settings::DeclaredScript;

/// A landing's check, which is of the task's files merged with its base.
pub(super) enum LandingCheck {
    Running(Arc<LiveScript>),
    /// It did not pass. That is the task's result while its `files` and the branches stay the same.
    Refused {
        project: ProjectId,
        refs: RefsState,
        files: SnapshotId,
        merged: SnapshotId,
    },
}

impl Checks {
    /// Checks what a landing of these `files` would put on the base, and waits for the result.
    pub(crate) async fn check_landing(
        self: &Arc<Self>,
        workspace: &Workspace,
        check: &DeclaredScript,
        files: SnapshotId,
        candidate: Candidate,
        environment: Environment,
    ) -> Result<ScriptRun> {
        let (id, project, merged) =
            (&workspace.id, workspace.project.clone(), candidate.tree.clone());
        let live = self.ensure(workspace, check, candidate, environment).await?;
        self.landing_checks.lock().insert(id.clone(), LandingCheck::Running(live.clone()));
        let run = live.ended().await;
        self.landing_checks.lock().remove(id);
        if run.state != (JobState::Exited { code: 0 }) {
            let open = self.workspaces.repository(&project).await?;
            let refs = blocking(move || open.snapshots.repository().refs_state()).await?;
            self.landing_checks
                .lock()
                .insert(id.clone(), LandingCheck::Refused { project, refs, files, merged });
            self.workspaces.notify_project(&workspace.project);
        }
        Ok(run)
    }

    /// Forgets the refusals from before a project's branches were as in `now`.
    pub(crate) fn forget_refusals(&self, of: &ProjectId, now: RefsState) {
        let is_stale = |check: &LandingCheck| matches!(check, LandingCheck::Refused { project, refs, .. } if project == of && *refs != now);
        if self.landing_checks.lock().extract_if(|_, check| is_stale(check)).count() > 0 {
            self.workspaces.notify_project(of);
        }
    }

    /// The state of each of the project's scripts in a workspace.
    pub(crate) async fn scripts(&self, workspace: Workspace) -> Result<Scripts> {
        let (declared, problem) = match self.settings.scripts(&workspace.project).await {
            Ok(declared) => (declared, None),
            Err(problem) => (Vec::new(), Some(problem)),
        };
        if self.exec.scripts.latest_run(&workspace.id, Script::Check).await?.is_some() {
            // Whether its result is stale depends on the files now.
            self.workspaces.snapshot(&workspace).await?;
        }
        let scripts = self.signals(&workspace, &declared).await?;
        Ok(Scripts {
            port: self.exec.environments.port(&workspace).await?,
            workspace: workspace.id,
            scripts,
            problem,
        })
    }

    /// The state of each script's latest run, as of the workspace's latest snapshot.
    pub(crate) async fn signals(
        &self,
        workspace: &Workspace,
        declared: &[DeclaredScript],
    ) -> Result<Vec<ScriptSignal>> {
        let mut signals = Vec::new();
        for DeclaredScript { script, command, hash, trusted } in declared.iter().cloned() {
            let latest = self.exec.scripts.latest_run(&workspace.id, script).await?;
            let stale = script == Script::Check
                && latest.as_ref().is_some_and(|(run, tree)| {
                    run.command != command
                        || !tree.as_ref().is_some_and(|tree| self.applies_to(&workspace.id, tree))
                });
            let (state, untrusted) = (latest.map(|(run, _)| run.state), (!trusted).then_some(hash));
            signals.push(ScriptSignal { script, command, untrusted, state, stale });
        }
        Ok(signals)
    }

    /// Whether a check of `tree` applies to the workspace as it was last seen.
    fn applies_to(&self, workspace: &WorkspaceId, tree: &SnapshotId) -> bool {
        let Some(now) = self.workspaces.last_seen(workspace).map(|status| status.landable) else {
            return false;
        };
        now == *tree
            || matches!(self.landing_checks.lock().get(workspace), Some(LandingCheck::Refused { files, merged, .. }) if *files == now && merged == tree)
    }
}
