//! `signalbox run`: one message to an agent, followed until all that it set off has ended.

mod attempts;
mod follow;
mod report;

use std::process::ExitCode;

use model::{
    ChatId, Document, Effort, Error, ErrorCode, Outcome, Receipt, Result, Usage, Workspace,
};
use protocol::{
    AtForgeItem, ChatSettings, ConfigureChat, CreateWorkspace, InProject, InWorkspace, StartTask,
    WorkspaceRef, call,
};
use serde_json::json;
use server::Client;

use crate::invocation::Invocation;
use crate::{output, script};
use follow::Follower;

#[derive(clap::Args)]
pub(crate) struct Run {
    /// Work in this workspace, making it if need be [default: a new one]
    #[arg(short, long, value_name = "NAME", conflicts_with = "in_place")]
    workspace: Option<String>,
    /// Work in the project folder, without isolation
    #[arg(long)]
    in_place: bool,
    /// Let the agent look but change nothing; =false ends that in a chat that goes on
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    read_only: Option<bool>,
    /// Go on with the workspace's latest chat
    #[arg(long = "continue")]
    goes_on: bool,
    /// provider/model; with --attempts, give several and they take turns
    #[arg(long)]
    model: Vec<String>,
    /// Another vendor's agent, in place of a model; `signalbox agents` lists them
    #[arg(long, value_name = "NAME")]
    agent: Vec<String>,
    /// One of that agent's options, as in mode=plan
    #[arg(long, value_name = "ID=VALUE", value_parser = choice)]
    option: Vec<(String, String)>,
    /// Try the prompt in this many new workspaces at once, and compare them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    attempts: Option<u8>,
    /// off, low, medium, high or max
    #[arg(long, value_parser = effort)]
    effort: Option<Effort>,
    /// Stop between requests once the chat and its subagents have cost this much
    #[arg(long, value_name = "USD", value_parser = dollars)]
    max_cost: Option<f64>,
    /// Stack the new task on this one: it starts from its files, and follows them
    #[arg(long, value_name = "WORKSPACE", conflicts_with_all = ["workspace", "attempts", "in_place"])]
    on: Option<String>,
    /// Start from this issue of the project's forge
    #[arg(long, value_name = "NUMBER|URL")]
    issue: Option<String>,
    /// The task; with --issue, anything to add to it
    #[arg(required_unless_present = "issue", default_value = "", hide_default_value = true)]
    prompt: String,
}

fn effort(word: &str) -> serde_json::Result<Effort> {
    serde_json::from_value(word.into())
}

fn choice(text: &str) -> Result<(String, String), &'static str> {
    let (id, value) =
        text.split_once('=').ok_or("give an option and its value, as in mode=plan")?;
    Ok((id.trim().to_owned(), value.trim().to_owned()))
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim_start_matches('$').parse().ok();
    amount
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("give dollars, as in 2.50")
}

impl Run {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        if self.prompt.trim().is_empty() && self.issue.is_none() {
            output::wrong_usage("the prompt is empty; say what the agent should do");
        }
        if self.goes_on && self.workspace.is_none() && !self.in_place {
            output::wrong_usage("--continue needs -w NAME or --in-place, to know which chat");
        }
        let attempts = self.attempts.map_or(1, usize::from);
        if self.engines().len() > attempts {
            output::wrong_usage("each --model and --agent needs an attempt; add --attempts N");
        }
        if attempts > 1 && (self.goes_on || self.in_place) {
            output::wrong_usage("attempts get new workspaces, so not --continue or --in-place");
        }
        let succeeded = match attempts {
            1 => self.turn(invocation).await.map(|receipt| {
                report::receipt(&receipt, self.prompt.starts_with("/spec-first"), invocation.json);
                receipt.outcome == Outcome::Succeeded
            }),
            _ => self.attempt(invocation, attempts).await,
        };
        match succeeded {
            Ok(succeeded) => Ok(ExitCode::from(u8::from(!succeeded))),
            // Scripts read the last line as a receipt, also when no turn got as far as one.
            Err(error) if invocation.json => {
                output::complain(&error);
                output::json(&json!({
                    "outcome": if error.code == ErrorCode::Host { Outcome::Interrupted } else { Outcome::Failed },
                    "chat": null,
                    "workspace": self.workspace,
                    "files": [],
                    "usage": Usage::default(),
                    "cost": null,
                    "error": error,
                }));
                Ok(ExitCode::FAILURE)
            }
            Err(error) => Err(error),
        }
    }

    fn engines(&self) -> Vec<String> {
        let agents =
            self.agent.iter().map(|it| model::agent_id(model::agent_name(it).unwrap_or(it)));
        self.model.iter().cloned().chain(agents).collect()
    }

    fn settings(&self) -> ChatSettings {
        ChatSettings {
            model: self.engines().pop(),
            agent_choices: Some(self.option.iter().cloned().collect()),
            effort: self.effort,
            max_cost: self.max_cost,
            read_only: self.read_only,
        }
    }

    /// The issue, as a document for the first message.
    async fn documents(&self, client: &Client) -> Result<Option<Vec<Document>>> {
        let Some(item) = self.issue.clone() else { return Ok(None) };
        let issue =
            client.call::<call::issue_document>(AtForgeItem { project: None, item }).await?;
        Ok(Some(vec![issue]))
    }

    async fn turn(&self, invocation: &Invocation) -> Result<Receipt> {
        let (client, notices) = invocation.session(!invocation.json).await?;
        let quit = server::quit_signal()?;
        let settings = self.settings();
        let named = self.workspace.as_deref().or(self.in_place.then_some("default"));
        let (began, documents) = (model::now(), self.documents(&client).await?);
        let (workspace, chat, unsent) = match named {
            Some(name) => {
                let workspace = self.find_or_make(&client, name).await?;
                let chat = self.chat_in(&client, &workspace).await?;
                let configure = ConfigureChat { chat: chat.clone(), settings };
                client.call::<call::chat_configure>(configure).await?;
                (workspace, chat, Some((self.prompt.clone(), documents)))
            }
            None => {
                let (text, settings) = (self.prompt.clone(), Some(settings));
                let task = StartTask {
                    project: None,
                    text,
                    images: None,
                    documents,
                    in_place: None,
                    workspace: None,
                    on: self.on.clone().map(WorkspaceRef),
                    settings,
                };
                let started = client.call::<call::task_start>(task).await?;
                (started.workspace, started.chat, None)
            }
        };
        report::start(&workspace, &chat, invocation.json);
        let place = InWorkspace { workspace: WorkspaceRef(workspace.id.to_string()) };
        report::left_out(&client.call::<call::command_list>(place).await?);
        let mut follower = Follower::new(client, notices, chat, invocation.json);
        follower.begin(unsent).await?;
        let mut quit = Box::pin(futures::FutureExt::fuse(quit));
        if workspace.created_at >= began {
            // The turn waits for the setup by itself; this shows what it is waiting for.
            tokio::select! {
                shown = script::wait_for_setup(invocation, &workspace) => shown?,
                () = &mut quit => return follower.until_receipt(async {}).await,
            }
        }
        if self.max_cost.is_some() {
            follower.warn_if_unpriced().await?;
        }
        follower.until_receipt(quit).await
    }

    async fn find_or_make(&self, client: &Client, name: &str) -> Result<Workspace> {
        let all = client.call::<call::workspace_list>(InProject::default()).await?;
        let by_name = all.iter().find(|it| it.name == name || it.id.as_str() == name);
        if let Some(workspace) = by_name.or_else(|| all.iter().rfind(|it| it.title == name)) {
            return Ok(workspace.clone());
        }
        if self.goes_on {
            return Err(Error::not_found(format!(
                "There is no workspace named {name:?} to go on in."
            ))
            .hint("`signalbox workspace list` shows them."));
        }
        let create = CreateWorkspace { name: name.to_owned(), ..Default::default() };
        client.call::<call::workspace_create>(create).await
    }

    async fn chat_in(&self, client: &Client, workspace: &Workspace) -> Result<ChatId> {
        let place = InWorkspace { workspace: WorkspaceRef(workspace.id.to_string()) };
        let chats = client.call::<call::chat_list>(place.clone()).await?.into_iter();
        let (begun, empty): (Vec<_>, Vec<_>) = chats.partition(|chat| !chat.title.is_empty());
        let latest = begun.into_iter().max_by_key(|chat| chat.updated_at).filter(|_| self.goes_on);
        // A run that was refused leaves an empty chat behind, which the next one takes.
        let leftover = || {
            empty.into_iter().find(|it| it.settings == ChatSettings::default() && it.role.is_none())
        };
        match latest.or_else(leftover) {
            Some(chat) => Ok(chat.id),
            None => Ok(client.call::<call::chat_create>(place).await?.id),
        }
    }
}
