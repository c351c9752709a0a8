//! Keeping pull requests current. A forge tells nobody of a change, so it is asked.

use std::convert::Infallible;
use std::time::Duration;

use model::{ProjectId, RequestChecks, RequestState, Result, Workspace};
use process::Environment;

use super::Forges;

const INTERVAL: Duration = Duration::from_secs(30);

impl Forges {
    /// Asks about a project's open pull requests once, and again for as long as their checks run.
    pub(crate) async fn poll(&self, project: &ProjectId, environment: &Environment) -> Infallible {
        let mut changes = self.workspaces.watch_project(project);
        self.refresh_due(project, environment, true).await;
        loop {
            changes.mark_unchanged();
            if self.due(project, false).await.is_ok_and(|due| !due.is_empty()) {
                tokio::time::sleep(INTERVAL).await;
                self.refresh_due(project, environment, false).await;
            } else {
                changes.changed().await.ok();
            }
        }
    }

    async fn refresh_due(&self, project: &ProjectId, environment: &Environment, all: bool) {
        for workspace in self.due(project, all).await.unwrap_or_default() {
            self.just_pushed.lock().remove(&workspace.id);
            // Offline, the last known state stays.
            if let Err(cause) = self.refresh(&workspace, environment.clone()).await {
                tracing::debug!(workspace = %workspace.id, %cause, "could not refresh a pull request");
            }
        }
    }

    /// The workspaces with an open pull request: all, or those whose checks may still change.
    async fn due(&self, project: &ProjectId, all: bool) -> Result<Vec<Workspace>> {
        let (project, just_pushed) = (project.clone(), self.just_pushed.lock().clone());
        self.core
            .db(move |db| {
                let mut due = Vec::new();
                for workspace in db.workspaces(&project)?.into_iter().filter(Workspace::is_present)
                {
                    let Some(request) = db.pull_request(&workspace.id)? else { continue };
                    let is_open =
                        !matches!(request.state, RequestState::Merged | RequestState::Closed);
                    let may_change = request.checks == Some(RequestChecks::Pending)
                        || just_pushed.contains(&workspace.id);
                    if is_open && (all || may_change) {
                        due.push(workspace);
                    }
                }
                Ok(due)
            })
            .await
    }
}
