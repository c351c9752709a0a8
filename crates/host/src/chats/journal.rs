use model::{Entry, Logged, Result};
use process::Environment;
use protocol::Activity;
use providers::Progress;
use tokio::sync::OnceCell;

use super::live::LiveChat;
use crate::Host;
use crate::specs::Reminders;

pub(super) struct ChatJournal<'a> {
    pub(super) host: &'a Host,
    pub(super) live: &'a LiveChat,
    pub(super) model: &'a str,
    pub(super) environment: &'a Environment,
    /// None where the agent would not see them.
    pub(super) reminders: Option<Reminders>,
    pub(super) window: OnceCell<Option<u32>>,
}

#[async_trait::async_trait]
impl agent::Journal for ChatJournal<'_> {
    async fn append(&self, mut entry: Entry) -> Result<Logged> {
        if let Some(reminders) = &self.reminders {
            reminders.add_to(self.host, &mut entry).await;
        }
        let logged = self.host.commit(&self.live.id, entry).await?;
        self.host.announce_entry(self.live, &logged).await?;
        if logged.entry.charge().is_some()
            && let Some(parent) = self.host.announce_chat(&self.live.id).await?.parent
        {
            self.host.announce_chat(&parent.chat).await?;
        }
        Ok(logged)
    }

    async fn steering(&self) -> Result<Vec<Logged>> {
        self.host.deliver(self.live, false).await
    }

    async fn may_spend(&self) -> Result<()> {
        self.host.check_caps(&self.live.id).await
    }

    async fn context_window(&self) -> Option<u32> {
        let ask = || self.host.ask_context_window(self.model, self.environment);
        *self.window.get_or_init(ask).await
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
