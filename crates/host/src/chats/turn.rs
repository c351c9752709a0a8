//! Wraps the agent's turn with the workspace's lease, snapshots and a receipt.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use agent::{Guidance, Journal, Prompts, Turn, Whereabouts};
use futures::FutureExt;
use model::{Entry, Error, Outcome, Result, Snapshot, Workspace, WorkspaceKind, now};
use protocol::ChatState;
use providers::Model;
use tokio_util::sync::CancellationToken;

use super::journal::ChatJournal;
use super::live::{LiveChat, Running, Sender};
use super::questions::Asker;
use super::receipt::Summary;
use super::team::Part;
use crate::lease::WriteLease;
use crate::specs::Reminders;
use crate::{Host, blocking};

pub(super) enum Errand {
    /// Work on what the log holds.
    Answer,
    Compact {
        focus: String,
    },
}

pub(super) struct Shift {
    pub(super) host: Arc<Host>,
    pub(super) live: Arc<LiveChat>,
    pub(super) sender: Sender,
    pub(super) stop: CancellationToken,
}

impl Host {
    /// The caller holds the chat's gate, and has seen that it rests.
    pub(super) async fn start_turn(
        self: &Arc<Self>,
        live: &Arc<LiveChat>,
        sender: Sender,
        errand: Errand,
    ) {
        let stop = self.lifetime.ending.child_token();
        let state = ChatState::Working { since: now() };
        live.running.send_replace(Some(Running { stop: stop.clone(), state, asking: None }));
        *live.sender.lock() = Some(sender.clone());
        let shift = Shift { host: self.clone(), live: live.clone(), sender, stop };
        let hold = self.lifetime.hold();
        self.lifetime.tasks.spawn(async move {
            shift.work(errand).await;
            drop(hold);
        });
        self.announce_standing(&live.id, &live.workspace).await;
    }
}

impl Shift {
    /// One turn, and then one more for each queued follow-up.
    async fn work(self, mut errand: Errand) {
        let Self { host, live, .. } = &self;
        loop {
            let (lease, ended) = self.attempt(&errand).await;
            let outcome = match &ended {
                _ if host.lifetime.ending.is_cancelled() => Outcome::Interrupted,
                _ if self.stop.is_cancelled() => Outcome::Aborted,
                Ok(()) => Outcome::Succeeded,
                Err(_) => Outcome::Failed,
            };
            if live.guest {
                // They would go on writing once the lease that it borrowed is gone.
                host.jobs_of(&live.id, &live.workspace).stop_all().await;
            }
            let receipt = host.draw_up_receipt(&live.id, outcome, ended.err()).await;
            // Whoever sees the receipt may land at once.
            drop(lease);

            let _gate = live.gate.lock().await;
            let goes_on = self.close(receipt, outcome).await.unwrap_or_else(|cause| {
                tracing::error!(chat = %live.id, %cause, "could not close a turn");
                false
            });
            if !goes_on {
                live.running.send_replace(None);
                host.announce_standing(&live.id, &live.workspace).await;
                host.after_turn(live, &self.sender);
                return;
            }
            errand = Errand::Answer;
        }
    }

    /// Logs the receipt. True if a queued message starts another turn.
    async fn close(&self, receipt: Result<Summary>, outcome: Outcome) -> Result<bool> {
        let Self { host, live, .. } = self;
        let logged = host.commit_receipt(receipt?).await?;
        let chat = live.id.clone();
        let waiting = !host.db(move |db| db.queued(&chat)).await?.is_empty();
        let goes_on = waiting && outcome == Outcome::Succeeded && !self.stop.is_cancelled();
        if !goes_on {
            // Whoever sees the receipt must find the chat at rest.
            live.running.send_replace(None);
        }
        host.announce_entry(live, &logged).await?;
        Ok(goes_on && !host.deliver(live, true).await?.is_empty())
    }

    async fn attempt(&self, errand: &Errand) -> (Option<WriteLease>, Result<()>) {
        let Self { host, live, .. } = self;
        let mut lease = if live.guest { None } else { host.try_lease(&live.workspace) };
        if lease.is_none() && !live.guest {
            self.set_state(ChatState::Waiting).await;
            lease = self.stop.run_until_cancelled(host.lease(&live.workspace)).await;
            if lease.is_none() {
                return (None, Ok(()));
            }
            self.set_state(ChatState::Working { since: now() }).await;
        }
        if let Some(held) = &lease
            && let Err(cause) = host.settle(held, &live.workspace).await
        {
            return (lease, Err(cause));
        }
        let ended = tokio::select! {
            ended = AssertUnwindSafe(self.converse(errand)).catch_unwind() => ended,
            never = live.draft.paint(&live.id, &host.bus) => match never {},
        };
        (lease, ended.unwrap_or_else(|_| Err(Error::internal("a panic ended this turn"))))
    }

    async fn set_state(&self, state: ChatState) {
        self.live.update(|running| running.state = state);
        self.host.announce_standing(&self.live.id, &self.live.workspace).await;
    }

    async fn converse(&self, errand: &Errand) -> Result<()> {
        let Self { host, live, sender, stop } = self;
        let mut chat = host.chat(&live.id).await?;
        let part = host.part(&chat).await?;
        chat.read_only = part.read_only;
        if let Some(agent) = host.agent(chat.model.as_deref(), &sender.environment).await? {
            return self.converse_through(agent, chat, part, errand).await;
        }
        let model = host.model(chat.model.as_deref(), &sender.environment).await?;
        let workspace = host.workspace_of(&chat).await?;
        let guidance = host.guidance(&workspace).await?;
        let mut bench = host.bench(&chat, &workspace, &sender.environment).await?;
        bench.skill_folders.extend(guidance.usable().filter_map(|it| Some(it.folder()?.into())));
        if !chat.read_only {
            bench.witness = Some(Arc::new(host.authors(&workspace).await?));
        }
        let mut tools = self.tools(&workspace, &model, &bench).await?;
        let servers = self.servers(&workspace, &part, bench.witness.clone()).await?;
        part.equip(&mut tools, host, (&chat, &workspace), &guidance, sender);
        tools.extend(servers.tools);
        let mut prompts = self.prompts(&workspace, guidance).await?;
        prompts.add_to_whereabouts(blocking(move || Ok(bench.briefing())).await?);
        prompts.system.extend(part.prompt);
        prompts.opening.extend(host.spec_outline(&workspace).await?);
        prompts.opening.extend(servers.prompt);

        let Snapshot { id: before, skipped } = self.begin_changes(&chat, &workspace).await?;
        let journal = ChatJournal {
            host,
            live,
            model: &model.info().id,
            environment: &sender.environment,
            // What changes under a reader is another chat's doing.
            reminders: (!chat.read_only).then(|| Reminders::new(&workspace, &live.id, &before)),
            window: Default::default(),
        };
        let effort = chat.effort;
        journal
            .append(Entry::Began { before, skipped, model: model.info().id.clone(), effort })
            .await?;
        let turn = Turn {
            journal: &journal,
            model: &model,
            effort,
            tools: &tools,
            prompts: &prompts,
            cache_key: live.id.as_str(),
            stop,
            log: host.log(&live.id).await?,
        };
        match errand {
            Errand::Answer => turn.run().await,
            Errand::Compact { focus } => turn.compact(focus).await,
        }
    }

    /// Opens the turn's record of its changes, and returns the files that it begins with.
    pub(super) async fn begin_changes(
        &self,
        chat: &store::Chat,
        workspace: &Workspace,
    ) -> Result<Snapshot> {
        let Self { host, live, sender, .. } = self;
        if chat.tie() == Some(model::Tie::Background) {
            return host.snapshot(workspace).await;
        }
        let (id, is_nested) = (live.id.clone(), live.guest);
        let began = host
            .authors(workspace)
            .await?
            .with(move |authors| authors.begin_turn(&id, is_nested))
            .await?;
        if !chat.read_only {
            host.warm_checkout(workspace, &sender.environment);
        }
        Ok(began)
    }

    /// A stop does not wait for them to start.
    async fn servers(
        &self,
        workspace: &Workspace,
        part: &Part,
        witness: Option<Arc<dyn agent::Witness>>,
    ) -> Result<mcp::Offer> {
        let Some(allows) = part.mcp_filter() else { return Ok(Default::default()) };
        let Self { host, live, sender, stop } = self;
        let person = Arc::new(Asker::new(host.clone(), live.clone(), sender.unattended));
        let (read_only, output_dir) = (part.read_only, host.output_dir(&live.id));
        let caller = mcp::Caller { person, read_only, allows, output_dir, witness };
        host.mcp_offer(workspace, &live.id, &sender.environment, caller, stop).await
    }

    async fn prompts(&self, workspace: &Workspace, guidance: Guidance) -> Result<Prompts> {
        let (overrides, workspace) = (self.host.home.path().join("system"), workspace.clone());
        blocking(move || {
            let isolated = workspace.kind != WorkspaceKind::Default;
            let whereabouts = Whereabouts {
                root: &workspace.path,
                branch: workspace.branch.as_deref(),
                base: workspace.base.as_deref().filter(|_| isolated),
            };
            Prompts::load(&overrides, &whereabouts, &guidance)
        })
        .await
    }

    async fn tools(
        &self,
        workspace: &Workspace,
        model: &Model,
        bench: &tools::Bench,
    ) -> Result<Vec<Arc<dyn agent::Tool>>> {
        let Self { host, live, sender, .. } = self;
        let style = tools::EditStyle::for_model(&model.info().id, model.takes_free_form_tools());
        let person = Arc::new(Asker::new(host.clone(), live.clone(), sender.unattended));
        let mut tools = tools::standard(bench.clone(), style, person.clone());
        let web_fetch = bench.online(tools::web_fetch(person.clone()));
        tools.extend([web_fetch, tools::plan(), tools::ask_user(person)]);
        tools.push(Arc::new(crate::review::AnswerComment::new(host, workspace)));
        tools.extend(tools::spec_tools(bench, &host.spec_index(workspace)));
        #[cfg(test)]
        tools.push(Arc::new(super::panics::Faulty));
        Ok(tools)
    }
}
