//! The session's own methods: greeting, subscriptions and view state.

use model::{Error, ErrorCode, Result};
use protocol::{
    Hello, HostInfo, HostMethods, Nothing, PROTOCOL_VERSION, SaveView, Subscribe, Subscribed,
    Topic, TopicState, UnderWay, ViewState, WorkspaceRef, Yielded,
};

use crate::Session;

/// Room for a draft with its pasted images.
const MOST_VIEW_BYTES: usize = 32 << 20;

#[async_trait::async_trait]
impl HostMethods for Session {
    async fn host_hello(&self, _: Hello) -> Result<HostInfo> {
        self.host_info(Nothing {}).await
    }

    async fn host_info(&self, _: Nothing) -> Result<HostInfo> {
        Ok(HostInfo {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            protocol_version: PROTOCOL_VERSION,
            started_at: self.host.lifetime.started_at,
            home: self.host.home.path().to_owned(),
        })
    }

    async fn host_yield(&self, _: Nothing) -> Result<Yielded> {
        Ok(Yielded { yielded: self.host.lifetime.give_way() })
    }

    async fn host_under_way(&self, _: Nothing) -> Result<UnderWay> {
        let host = &self.host;
        let commands = host.jobs.running() + host.scripts.running() + host.busy_terminals().await;
        Ok(UnderWay { turns: host.chats.running(), commands })
    }

    async fn subscribe(&self, Subscribe { topic }: Subscribe) -> Result<Subscribed> {
        let seq = self.host.bus.subscribe(&self.listener, topic.clone());
        let state =
            self.state_of(&topic).await.inspect_err(|_| self.listener.unsubscribe(&topic))?;
        Ok(Subscribed { seq, state })
    }

    async fn unsubscribe(&self, Subscribe { topic }: Subscribe) -> Result<Nothing> {
        self.listener.unsubscribe(&topic);
        self.watches.lock().remove(&topic);
        if let Topic::Screen { terminal } = &topic {
            self.terminal_views.hide(terminal);
        }
        Ok(Nothing {})
    }

    async fn view_load(&self, _: Nothing) -> Result<ViewState> {
        Ok(ViewState { values: self.host.db(|db| db.view_state()).await? })
    }

    async fn view_save(&self, SaveView { key, value }: SaveView) -> Result<Nothing> {
        if key.len() + value.as_ref().map_or(0, String::len) > MOST_VIEW_BYTES {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "That is over 32 MiB, so it was not kept.",
            )
            .hint("Send the draft, or remove some of its images."));
        }
        self.host.db(move |db| db.set_view_state(&key, value.as_deref())).await.map(|()| Nothing {})
    }
}

impl Session {
    async fn state_of(&self, topic: &Topic) -> Result<TopicState> {
        match topic {
            Topic::Overview => self.host.overview().await,
            Topic::Chat { chat } => self.host.chat_topic(chat).await,
            Topic::Review { .. } => Ok(TopicState::Review),
            Topic::Jobs { workspace } => {
                let workspace = self.workspace(&WorkspaceRef(workspace.to_string())).await?;
                Ok(TopicState::Jobs { jobs: self.host.jobs.in_workspace(&workspace.id) })
            }
            Topic::Scripts { workspace } => {
                let workspace = self.workspace(&WorkspaceRef(workspace.to_string())).await?;
                Ok(TopicState::Scripts { runs: self.host.script_runs(&workspace.id).await? })
            }
            Topic::Signals { project } => {
                let watch = self.host.follow_signals(&self.project(Some(project.clone())).await?);
                self.watches.lock().insert(topic.clone(), watch);
                Ok(TopicState::Signals { signals: self.host.read_signals(project).await? })
            }
            Topic::Terminals { workspace } => {
                let workspace = self.workspace(&WorkspaceRef(workspace.to_string())).await?;
                Ok(TopicState::Terminals { tabs: self.host.terminal_tabs(&workspace.id).await? })
            }
            Topic::Screen { terminal } => {
                self.show_terminal(terminal).await.map(|()| TopicState::Screen)
            }
            Topic::Files { workspace } => {
                let workspace = self.workspace(&WorkspaceRef(workspace.to_string())).await?;
                let watch = self.host.watch_files(&workspace);
                self.watches.lock().insert(topic.clone(), watch);
                Ok(TopicState::Files)
            }
        }
    }
}
