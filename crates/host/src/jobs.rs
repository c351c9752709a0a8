//! Each chat's commands.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use git::RunningJob;
use model::{ChatId, Error, Result, WorkspaceId};
use parking_lot::Mutex;
use process::{Exit, JobEvent, JobStatus, Jobs, Phase};
use protocol::{AtJob, Event, InWorkspace, Job, JobInput, JobMethods, JobState, Nothing};

use crate::{Host, Session};

#[derive(Default)]
pub(crate) struct AllJobs(Mutex<HashMap<ChatId, (WorkspaceId, Jobs)>>);

#[async_trait::async_trait]
impl JobMethods for Session {
    async fn job_list(&self, InWorkspace { workspace }: InWorkspace) -> Result<Vec<Job>> {
        Ok(self.host.jobs.in_workspace(&self.workspace(&workspace).await?.id))
    }

    async fn job_input(&self, JobInput { chat, id, text }: JobInput) -> Result<Nothing> {
        self.host.jobs.of(&chat)?.send(id, &text).await.map(|()| Nothing {})
    }

    async fn job_stop(&self, AtJob { chat, id }: AtJob) -> Result<Nothing> {
        self.host.jobs.of(&chat)?.stop(id).await.map(|()| Nothing {})
    }
}

impl AllJobs {
    /// Oldest first.
    pub(crate) fn in_workspace(&self, workspace: &WorkspaceId) -> Vec<Job> {
        let all = self.0.lock();
        let mut found: Vec<Job> = all
            .iter()
            .filter(|(_, (within, _))| within == workspace)
            .flat_map(|(chat, (_, jobs))| jobs.list().into_iter().map(|job| shown(chat, job)))
            .collect();
        found.sort_by_key(|job| job.started_at);
        found
    }

    pub(crate) fn running_in(&self, workspace: &WorkspaceId) -> Vec<RunningJob> {
        let running =
            self.in_workspace(workspace).into_iter().filter(|it| it.state == JobState::Running);
        running.map(|Job { chat, id, command, .. }| RunningJob { chat, id, command }).collect()
    }

    pub(crate) fn running(&self) -> usize {
        let all = self.0.lock();
        let jobs = all.values().flat_map(|(_, jobs)| jobs.list());
        jobs.filter(|job| !matches!(job.phase, Phase::Ended(_))).count()
    }

    pub(crate) async fn stop_in(&self, workspace: &WorkspaceId) {
        let within =
            |(within, jobs): &(WorkspaceId, Jobs)| (within == workspace).then(|| jobs.clone());
        let all: Vec<Jobs> = self.0.lock().values().filter_map(within).collect();
        futures::future::join_all(all.iter().map(Jobs::stop_all)).await;
    }

    fn of(&self, chat: &ChatId) -> Result<Jobs> {
        self.0.lock().get(chat).map(|(_, jobs)| jobs.clone()).ok_or_else(|| {
            Error::not_found("That chat has no jobs.").hint("Jobs end when Signalbox quits.")
        })
    }
}

impl Host {
    pub(crate) fn output_dir(&self, chat: &ChatId) -> PathBuf {
        self.home.path().join("output").join(chat.as_str())
    }

    pub(crate) fn jobs_of(self: &Arc<Self>, chat: &ChatId, workspace: &WorkspaceId) -> Jobs {
        let (host, id, within) = (Arc::downgrade(self), chat.clone(), workspace.clone());
        let on_change = move |JobEvent { job, wake }| {
            let Some(host) = host.upgrade() else { return };
            if job.phase.has_ended() {
                let (host, within) = (host.clone(), within.clone());
                host.lifetime.tasks.clone().spawn(async move {
                    if let Err(cause) = host.note_ended_job(&within).await {
                        tracing::warn!(%cause, "could not record what a job changed");
                    }
                });
            }
            host.bus.publish(Event::Job { workspace: within.clone(), job: shown(&id, job) });
            let (Some(news), chat) = (wake, id.clone()) else { return };
            host.lifetime.tasks.clone().spawn(async move {
                if let Err(cause) = host.notify_agent(&chat, news).await {
                    tracing::warn!(%chat, %cause, "could not tell of a job's end");
                }
            });
        };
        let fresh = || (workspace.clone(), Jobs::new(self.output_dir(chat), on_change));
        self.jobs.0.lock().entry(chat.clone()).or_insert_with(fresh).1.clone()
    }

    /// Ends a deleted chat's jobs, and removes their saved output.
    pub(crate) async fn discard_jobs(&self, chat: &ChatId) {
        let jobs = self.jobs.0.lock().remove(chat);
        if let Some((_, jobs)) = jobs {
            jobs.stop_all().await;
        }
        tokio::fs::remove_dir_all(self.output_dir(chat)).await.ok();
    }

    pub(crate) async fn stop_all_jobs(&self) {
        let all: Vec<Jobs> = self.jobs.0.lock().values().map(|(_, jobs)| jobs.clone()).collect();
        futures::future::join_all(all.iter().map(Jobs::stop_all)).await;
    }
}

fn shown(chat: &ChatId, job: JobStatus) -> Job {
    let JobStatus { id, command, phase, started_at, ended_at, output } = job;
    let state = match phase {
        Phase::Running | Phase::Lingering(_) => JobState::Running,
        Phase::Ended(Exit::Code(code)) => JobState::Exited { code },
        Phase::Ended(Exit::Stopped) => JobState::Stopped,
    };
    Job { chat: chat.clone(), id, command, state, started_at, ended_at, output }
}
