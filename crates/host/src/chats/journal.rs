use model::{Entry, Logged, Result};
use protocol::Activity;
use providers::Progress;

use super::live::LiveChat;
use crate::Host;

pub(super) struct ChatJournal<'a> {
    pub(super) host: &'a Host,
    pub(super) live: &'a LiveChat,
}

#[async_trait::async_trait]
impl agent::Journal for ChatJournal<'_> {
    async fn append(&self, entry: Entry) -> Result<Logged> {
        let logged = self.host.commit(&self.live.id, entry).await?;
        self.host.announce_entry(self.live, &logged).await?;
        if logged.entry.charge().is_some() {
            self.host.announce_chat(&self.live.id).await?;
        }
        Ok(logged)
    }

    async fn steering(&self) -> Result<Vec<Logged>> {
        self.host.deliver(self.live, false).await
    }

    async fn may_spend(&self) -> Result<()> {
        self.host.check_caps(&self.live.id).await
    }

    fn show_asking(&self) {
        self.live.draft.begin(Activity::Asking);
    }

    fn show_compacting(&self) {
        self.live.draft.begin(Activity::Compacting);
    }

    fn show(&self, progress: Progress<'_>) {
        self.live.draft.take(progress);
    }
}
