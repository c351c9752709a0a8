//! Each chat's commands.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use model::ChatId;
use parking_lot::Mutex;
use process::{JobEvent, Jobs};

use crate::Host;

#[derive(Default)]
pub(crate) struct AllJobs(Mutex<HashMap<ChatId, Jobs>>);

impl Host {
    pub(crate) fn output_dir(&self, chat: &ChatId) -> PathBuf {
        self.home.path().join("output").join(chat.as_str())
    }

    pub(crate) fn jobs_of(self: &Arc<Self>, chat: &ChatId) -> Jobs {
        let (host, id) = (Arc::downgrade(self), chat.clone());
        let on_change = move |event: JobEvent| {
            let (Some(host), Some(news), chat) = (host.upgrade(), event.wake, id.clone()) else {
                return;
            };
            host.lifetime.tasks.clone().spawn(async move {
                if let Err(cause) = host.notify_agent(&chat, news).await {
                    tracing::warn!(%chat, %cause, "could not tell of a job's end");
                }
            });
        };
        let fresh = || Jobs::new(self.output_dir(chat), on_change);
        self.jobs.0.lock().entry(chat.clone()).or_insert_with(fresh).clone()
    }

    /// Ends a deleted chat's jobs, and removes their saved output.
    pub(crate) async fn discard_jobs(&self, chat: &ChatId) {
        let jobs = self.jobs.0.lock().remove(chat);
        if let Some(jobs) = jobs {
            jobs.stop_all().await;
        }
        tokio::fs::remove_dir_all(self.output_dir(chat)).await.ok();
    }

    pub(crate) async fn stop_all_jobs(&self) {
        let all: Vec<Jobs> = self.jobs.0.lock().values().cloned().collect();
        futures::future::join_all(all.iter().map(Jobs::stop_all)).await;
    }
}
