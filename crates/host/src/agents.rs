//! Other vendors' agents: which there are, whether they start, and signing in to them.

use std::collections::HashMap;
use std::sync::Arc;

use acp::{Agent, Program, Visit};
use model::{AgentOption, ChatId, Error, Result, agent_id, agent_name};
use parking_lot::Mutex;
use process::Environment;
use protocol::{AgentInfo, AgentMethods, AgentReport, ChatSettings, CheckAgent, Event, Nothing};

use crate::{Host, Session, blocking};

/// By agent, the options that its latest new session began with.
pub(crate) type Offers = Mutex<HashMap<String, Vec<AgentOption>>>;

impl Host {
    /// The agent that `id`, or else the default, stands for. None if that is a model.
    pub(crate) async fn agent(
        &self,
        id: Option<&str>,
        environment: &Environment,
    ) -> Result<Option<Program>> {
        if id.is_some_and(|id| agent_name(id).is_none()) {
            return Ok(None);
        }
        let (file, id) = (self.models.config.clone(), id.map(str::to_owned));
        let environment = environment.clone();
        blocking(move || {
            let config = file.read()?;
            let name = id.as_deref().or(config.default_model.as_deref()).and_then(agent_name);
            let find = |name| Agent::named(name, &config.agents)?.find(&environment, file.folder());
            name.map(find).transpose()
        })
        .await
    }

    /// Proves that a chat could run on `id`, or else on the default, and returns that id.
    pub(crate) async fn engine_id(
        &self,
        id: Option<&str>,
        environment: &Environment,
    ) -> Result<String> {
        match self.agent(id, environment).await? {
            Some(program) => Ok(agent_id(&program.agent.name)),
            None => Ok(self.model(id, environment).await?.info().id.clone()),
        }
    }

    /// Before the chat's model is changed.
    pub(crate) async fn configure_agent(&self, chat: &ChatId, wanted: &ChatSettings) -> Result<()> {
        let (chat, model) = (chat.clone(), wanted.model.clone());
        let choices = wanted.agent_choices.iter().flatten();
        let changes = choices.map(|(id, value)| (id.clone(), Some(value.clone()))).collect();
        self.db(move |db| {
            model.map_or(Ok(()), |model| db.drop_choices_unless(&chat, &model))?;
            db.choose_for_agent(&chat, &changes)
        })
        .await
    }

    pub(crate) fn note_offer(&self, agent: &str, options: Vec<AgentOption>) {
        if self.offers.lock().insert(agent.to_owned(), options.clone()) != Some(options) {
            self.bus.publish(Event::ModelsChanged);
        }
    }
}

#[async_trait::async_trait]
impl AgentMethods for Session {
    async fn agent_list(&self, _: Nothing) -> Result<Vec<AgentInfo>> {
        let (host, environment) = (Arc::clone(&self.host), self.environment().await);
        blocking(move || {
            let file = &host.models.config;
            let info = |agent: Agent| AgentInfo {
                id: agent_id(&agent.name),
                command: agent.command_line(),
                installed: agent.clone().find(&environment, file.folder()).is_ok(),
                options: host.offers.lock().get(&agent.name).cloned(),
                name: agent.name,
                title: agent.title,
                install: agent.install,
            };
            Ok(Agent::all(&file.read()?.agents).into_iter().map(info).collect())
        })
        .await
    }

    async fn agent_check(&self, CheckAgent { agent, sign_in }: CheckAgent) -> Result<AgentReport> {
        let (host, environment) = (&self.host, self.environment().await);
        let program = host.agent(Some(&agent_id(&agent)), &environment).await?;
        let program = program.ok_or_else(|| Error::internal("an agent was taken for a model"))?;
        // An empty folder, so that no repository's settings are acted on.
        let folder = host.home.path().join("agents");
        tokio::fs::create_dir_all(&folder)
            .await
            .map_err(|why| Error::io(format_args!("make {}", folder.display()), why))?;
        let Visit { version, sign_in, options, problem } =
            program.visit(&folder, &environment, sign_in.as_deref()).await;
        if problem.is_none() {
            host.note_offer(&program.agent.name, options.clone());
        }
        Ok(AgentReport { version, sign_in, options, problem })
    }
}
