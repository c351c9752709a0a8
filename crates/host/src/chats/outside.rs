//! A turn whose engine is another vendor's agent.

use std::collections::BTreeMap;
use std::path::PathBuf;

use acp::{Memory, Program, Turn};
use agent::Journal;
use model::{AgentChoices, Entry, Error, ErrorCode, Result, Snapshot, Workspace, agent_id};
use process::Environment;

use super::journal::ChatJournal;
use super::questions::Asker;
use super::team::Part;
use super::turn::{Errand, Shift};
use crate::blocking;

impl Shift {
    pub(super) async fn converse_through(
        &self,
        program: Program,
        chat: store::Chat,
        part: Part,
        errand: &Errand,
    ) -> Result<()> {
        let Self { host, live, sender, stop } = self;
        if chat.read_only {
            let message = format!(
                "{} runs outside the sandbox, so it cannot be held to reading.",
                program.agent.title
            );
            return Err(Error::new(ErrorCode::Agent, message)
                .hint("Choose a model for read-only work, or use the agent's own planning mode."));
        }
        if part.limits_tools() {
            let message =
                format!("{} has its own tools, so a role cannot limit them.", program.agent.title);
            return Err(Error::new(ErrorCode::Agent, message)
                .hint("Choose a model, or take `tools` out of the role."));
        }
        let workspace = host.workspace_of(&chat).await?;
        let bench = host.bench(&chat, &workspace, &sender.environment).await?;
        let environment = host.with_facts_of(&workspace, sender.environment.clone()).await?;
        let spec_server = spec_server(&workspace, &environment).await?;
        let outline = host.spec_outline(&workspace).await?;

        let Snapshot { id: before, skipped } = self.begin_changes(&chat, &workspace).await?;
        let model = agent_id(&program.agent.name);
        let journal = ChatJournal {
            host,
            live,
            model: &model,
            environment: &sender.environment,
            reminders: None,
            window: Default::default(),
        };
        journal
            .append(Entry::Began { before, skipped, model: model.clone(), effort: None })
            .await?;
        let id = live.id.clone();
        let session = host.db(move |db| db.agent_session(&id)).await?;
        let mut memory = Memory { session, choices: chat.agent_choices.clone(), offered: None };
        let turn = Turn {
            program: &program,
            environment: &environment,
            journal: &journal,
            person: &Asker::new(host.clone(), live.clone(), sender.unattended),
            bench: &bench,
            spec_server,
            briefing: part.prompt.into_iter().chain(outline).map(|part| part.text).collect(),
            stop,
            log: host.log(&live.id).await?,
            memory: &mut memory,
        };
        let command = match errand {
            Errand::Answer => None,
            Errand::Compact { focus } => Some(format!("/compact {focus}").trim_end().to_owned()),
        };
        // It writes with tools of its own, so all of its turn counts as one command.
        let ended =
            agent::witnessed(Some(&host.authors(&workspace).await?), turn.run(command)).await;

        let Memory { session, choices, offered } = memory;
        offered.into_iter().for_each(|options| host.note_offer(&program.agent.name, options));
        host.db(move |db| {
            db.set_agent_session(&chat.id, session.as_ref())?;
            db.choose_for_agent(&chat.id, &changes(&chat.agent_choices, &choices))
        })
        .await?;
        ended
    }
}

/// Only these are stored, since the person may have chosen again during the turn.
fn changes(before: &AgentChoices, after: &AgentChoices) -> BTreeMap<String, Option<String>> {
    let changed = before.keys().chain(after.keys()).filter(|id| before.get(*id) != after.get(*id));
    changed.map(|id| (id.clone(), after.get(id).cloned())).collect()
}

/// `signalbox mcp`. The desktop app has the command beside it.
async fn spec_server(
    workspace: &Workspace,
    environment: &Environment,
) -> Result<Option<(PathBuf, Vec<String>)>> {
    let (folder, environment) = (workspace.path.clone(), environment.clone());
    blocking(move || {
        let name = format!("signalbox{}", std::env::consts::EXE_SUFFIX);
        let beside = std::env::current_exe().ok().map(|this| this.with_file_name(&name));
        let on_path = || which::which_in(&name, environment.get("PATH"), "/").ok();
        let program = beside.filter(|program| program.is_file()).or_else(on_path);
        let args = folder.to_str().map(|folder| ["-C", folder, "mcp"].map(String::from).into());
        Ok(program.zip(args))
    })
    .await
}
