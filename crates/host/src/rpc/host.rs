//! The handlers for the host itself, subscriptions and view state.

use async_trait::async_trait;
use model::Result;
use protocol::*;

use super::Session;

#[async_trait]
impl HostMethods for Session {
    async fn host_hello(&self, _: Hello) -> Result<HostInfo> {
        self.host_info(Nothing {}).await
    }

    async fn host_info(&self, _: Nothing) -> Result<HostInfo> {
        Ok(HostInfo {
            pid: std::process::id(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            protocol_version: PROTOCOL_VERSION,
            started_at: self.host.core.lifetime.started_at,
            home: self.host.core.home.path().to_owned(),
        })
    }

    async fn host_yield(&self, _: Nothing) -> Result<Yielded> {
        Ok(Yielded { yielded: self.host.core.lifetime.give_way() })
    }

    async fn host_under_way(&self, _: Nothing) -> Result<UnderWay> {
        Ok(UnderWay {
            turns: self.host.chats.running_turns(),
            commands: self.host.exec.running().await,
        })
    }

    async fn subscribe(&self, params: Subscribe) -> Result<Subscribed> {
        self.subscribe_to(params.topic).await
    }

    async fn unsubscribe(&self, params: Subscribe) -> Result<Nothing> {
        self.unsubscribe_from(&params.topic);
        Ok(Nothing {})
    }

    async fn view_load(&self, params: LoadView) -> Result<ViewState> {
        Ok(ViewState { values: self.host.settings.load_view(params.keys).await? })
    }

    async fn view_save(&self, params: SaveView) -> Result<Nothing> {
        self.host
            .settings
            .save_view(&self.listener, params.key, params.value)
            .await
            .map(|()| Nothing {})
    }

    async fn view_merge(&self, params: MergeView) -> Result<Nothing> {
        self.host
            .settings
            .merge_view(&self.listener, params.key, params.members)
            .await
            .map(|()| Nothing {})
    }
}

#[async_trait]
impl DoctorMethods for Session {
    async fn host_doctor(&self, _: Nothing) -> Result<Diagnosis> {
        self.host.doctor.diagnose(self.environment().await).await
    }
}

#[async_trait]
impl StorageMethods for Session {
    async fn storage_report(&self, _: Nothing) -> Result<Vec<ProjectStorage>> {
        self.host.storage.report().await
    }

    async fn storage_prune(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        self.host.workspaces.prune_snapshots(&project.id).await.map(|()| Nothing {})
    }

    async fn storage_clear_caches(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        self.host.workspaces.clear_caches(&project.id).await.map(|()| Nothing {})
    }

    async fn storage_clear_checkouts(&self, params: InProject) -> Result<Nothing> {
        let project = self.project(params.project).await?;
        self.host.checks.clear_checkouts(&project.id).await.map(|()| Nothing {})
    }
}
