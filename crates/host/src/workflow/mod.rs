//! Work that takes several owners: starting tasks, subagents, autopilot and attempts, and what
//! follows a turn. None of it needs a client to be attached.

mod after_turn;
mod archiving;
mod attempts;
mod autopilot;
mod chat_controls;
mod headline;
mod logs_tool;
mod reviewer;
mod spec_advice;
mod state;
mod subagent_tool;
mod subagents;
mod task_spec;
mod tasks;
mod titles;
mod writers;

use std::sync::Arc;

use model::{Error, ErrorCode, Landing, RelPath, Result, Workspace};
use protocol::{Archiving, Land};

use self::after_turn::AfterTurn;
use self::archiving::Archiver;
use self::attempts::Attempts;
use self::autopilot::Autopilots;
use self::chat_controls::ChatControls;
use self::logs_tool::LogsTool;
pub(crate) use self::state::TaskStates;
use self::subagent_tool::SubagentTool;
use self::subagents::Subagents;
pub(crate) use self::tasks::Place;
use self::tasks::Tasks;
use crate::chat::{Audience, Chats, Initiator};
use crate::checks::Checks;
use crate::core::{Core, Stay};
use crate::exec::Exec;
use crate::forge::Forges;
use crate::history::History;
use crate::landing::Landings;
use crate::models::ModelRegistry;
use crate::review::Reviews;
use crate::settings::Settings;
use crate::specs::Specs;
use crate::workspace::Workspaces;

/// The owners that a workflow works through.
pub(crate) struct Services {
    pub(crate) core: Arc<Core>,
    pub(crate) workspaces: Arc<Workspaces>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) models: Arc<ModelRegistry>,
    pub(crate) specs: Arc<Specs>,
    pub(crate) exec: Arc<Exec>,
    pub(crate) chats: Arc<Chats>,
    pub(crate) checks: Arc<Checks>,
    pub(crate) reviews: Arc<Reviews>,
    pub(crate) history: Arc<History>,
    pub(crate) landings: Arc<Landings>,
    pub(crate) forges: Arc<Forges>,
}

impl Services {
    /// Archives one workspace, and nothing of its tree.
    async fn archive(&self, workspace: &Workspace, discard: Vec<RelPath>) -> Result<Archiving> {
        let record_jobs = async {
            self.exec.jobs.record_changes(&self.workspaces.get(&workspace.id).await?).await
        };
        self.workspaces.archive(workspace, discard, record_jobs).await
    }
}

/// The workflows, each given only those before it.
pub(crate) struct Workflow {
    services: Arc<Services>,
    pub(crate) states: Arc<TaskStates>,
    pub(crate) tasks: Arc<Tasks>,
    pub(crate) subagents: Arc<Subagents>,
    pub(crate) autopilots: Arc<Autopilots>,
    pub(crate) controls: Arc<ChatControls>,
    pub(crate) archiving: Arc<Archiver>,
    pub(crate) attempts: Attempts,
    _after_turn: Arc<AfterTurn>,
}

impl Workflow {
    pub(crate) fn new(services: Services) -> Self {
        let services = Arc::new(services);
        let states = TaskStates::new(&services);
        let tasks = Tasks::new(&services);
        let subagents = Subagents::new(&services, &tasks);
        let autopilots = Autopilots::new(&services, &states, &tasks, &subagents);
        let controls = ChatControls::new(&services, &states, &subagents, &autopilots);
        let archiving = Archiver::new(&services, &controls);
        let attempts = Attempts::new(&services, &states, &tasks, &archiving);
        let _after_turn = AfterTurn::new(&services, &states, &subagents);
        services.forges.merged.subscribe(&controls, async |controls, workspace| {
            if let Err(cause) = controls.settle_landed(&workspace).await {
                tracing::warn!(%cause, "could not settle a merged task");
            }
        });
        services.chats.tools.register(Audience::Models, &subagents, SubagentTool::new);
        services.chats.tools.register(Audience::AnyEngine, &services.exec, LogsTool::new);
        Self {
            services,
            states,
            tasks,
            subagents,
            autopilots,
            controls,
            archiving,
            attempts,
            _after_turn,
        }
    }

    /// Takes up what a dead host left undone, once its interrupted turns have their receipts.
    pub(crate) async fn recover(&self, stay: Stay) -> Result<()> {
        let finished = self.subagents.recover().await?;
        self.autopilots.recover(stay).await?;
        for writer in finished {
            self.services.chats.follow_up_again(&writer, Initiator::recovery()).await;
        }
        let (core, subagents) = (&self.services.core, self.subagents.clone());
        core.lifetime.spawn_held("archive merged writers", async move {
            let Services { core, workspaces, .. } = &*subagents.services;
            // A merge that a crash cut short is finished first.
            workspaces.settle_all().await?;
            for workspace in core.db(|db| db.merged_workspaces()).await? {
                subagents.archive_merged(workspace).await?;
            }
            Ok(())
        });
        Ok(())
    }

    /// Lands a task, unless a part of it is still being written. Its rival attempts are archived.
    pub(crate) async fn land(
        &self,
        workspace: &Workspace,
        params: Land,
        initiator: Initiator,
    ) -> Result<Landing> {
        let Services { core, landings, .. } = &*self.services;
        if self.states.has_writer_at_work(&workspace.id).await? {
            let message = format!("A subagent is still writing a part of {}.", workspace.name);
            return Err(Error::new(ErrorCode::Busy, message).hint("Wait for it, or stop the task."));
        }
        let _landing = (core.lifetime.defer_quit(), self.attempts.hold_rivals(workspace).await?);
        let mut landing =
            landings.land(workspace, params, initiator.environment(core).await).await?;
        if let Landing::Landed { archived, .. } = &mut landing {
            // The landing stands, whatever becomes of this.
            let settled = async {
                self.controls.settle_landed(&workspace.id).await?;
                self.attempts.settle_rivals(workspace, initiator).await
            };
            match settled.await {
                Ok(rivals) => *archived = rivals,
                Err(cause) => tracing::warn!(%cause, "could not settle a landed task"),
            }
        }
        Ok(landing)
    }
}
