//! A session's subscriptions: each topic's first state, and what must run while it is followed.

use model::{Result, Workspace, WorkspaceId};
use protocol::{Subscribed, Topic, TopicState, WorkspaceRef};

use super::Session;

impl Session {
    pub(super) async fn subscribe_to(&self, topic: Topic) -> Result<Subscribed> {
        let seq = self.host.core.bus.subscribe(&self.listener, topic.clone());
        let state =
            self.state_of(&topic).await.inspect_err(|_| self.listener.unsubscribe(&topic))?;
        Ok(Subscribed { seq, state })
    }

    pub(super) fn unsubscribe_from(&self, topic: &Topic) {
        self.listener.unsubscribe(topic);
        self.watches.lock().remove(topic);
        if let Topic::Screen { terminal } = topic {
            self.terminal_views.hide(terminal);
        }
    }

    async fn state_of(&self, topic: &Topic) -> Result<TopicState> {
        let (host, exec) = (&self.host, &self.host.exec);
        Ok(match topic {
            Topic::Overview => host.overview.topic_state().await?,
            Topic::Chat { chat } => host.chats.topic_state(chat).await?,
            Topic::Review { .. } => TopicState::Review,
            Topic::View => TopicState::View,
            Topic::Jobs { workspace } => TopicState::Jobs {
                jobs: exec.jobs.in_workspace(&self.topic_workspace(workspace).await?.id),
            },
            Topic::Scripts { workspace } => TopicState::Scripts {
                runs: exec.scripts.runs(&self.topic_workspace(workspace).await?.id).await?,
            },
            Topic::Terminals { workspace } => TopicState::Terminals {
                tabs: exec.terminals.tabs(&self.topic_workspace(workspace).await?.id).await?,
            },
            Topic::Signals { project } => {
                host.workspaces.project(project).await?;
                let watch = host.signals.follow(project, self.initiator());
                self.watches.lock().insert(topic.clone(), watch);
                TopicState::Signals { signals: host.signals.read(project).await? }
            }
            Topic::Screen { terminal } => {
                let tab = exec.terminals.tab(terminal, self.environment()).await?;
                exec.terminals.show(terminal, tab, &self.terminal_views, &self.listener);
                TopicState::Screen
            }
            Topic::Files { workspace } => {
                let watch = host.workspaces.watch_files(&self.topic_workspace(workspace).await?);
                self.watches.lock().insert(topic.clone(), watch);
                TopicState::Files
            }
        })
    }

    async fn topic_workspace(&self, id: &WorkspaceId) -> Result<Workspace> {
        self.workspace(&WorkspaceRef(id.to_string())).await
    }
}
