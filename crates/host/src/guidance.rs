//! Slash commands, and the guidance that a workspace's agents get.

use agent::{Guidance, Places, Recipe};
use model::{Origin, Result, TrustKind, UserMessage, Workspace};
use protocol::{CommandMethods, Commands, InWorkspace, SlashCommand};

use crate::{Host, Session, blocking, trust};

impl Host {
    pub(crate) async fn guidance(&self, workspace: &Workspace) -> Result<Guidance> {
        let id = workspace.project.clone();
        let (project, trusted) =
            self.db(move |db| Ok((db.project(&id)?, db.trusted(&id)?))).await?;
        let mut checkouts = vec![workspace.path.clone(), project.path];
        checkouts.dedup();
        let data = self.home.path().to_owned();
        blocking(move || {
            let home = std::env::home_dir();
            let places = Places { checkouts: &checkouts, data: &data, home: home.as_deref() };
            let is_trusted =
                |it: &Recipe| trusted.contains(&trust::hash(it.kind, &it.name, &it.text));
            Ok(Guidance::find(&places, is_trusted))
        })
        .await
    }

    pub(crate) async fn expand_command(
        &self,
        workspace: &Workspace,
        message: UserMessage,
    ) -> Result<UserMessage> {
        if !message.text.trim_start().starts_with('/') {
            return Ok(message);
        }
        let mut expanded =
            self.guidance(workspace).await?.expand(&message.text, &workspace.path)?;
        let command = message.text.split_whitespace().next();
        if let (Some(text), Some("/remember" | "/skill:remember")) = (&mut expanded, command) {
            *text += &format!("\n\n{}", self.corrections(workspace).await?);
            *text += &self.comments_to_learn_from(&workspace.id).await?;
        }
        Ok(UserMessage { expanded, ..message })
    }
}

#[async_trait::async_trait]
impl CommandMethods for Session {
    async fn command_list(&self, InWorkspace { workspace }: InWorkspace) -> Result<Commands> {
        let guidance = self.host.guidance(&self.workspace(&workspace).await?).await?;
        let mut commands = vec![SlashCommand {
            name: "compact".to_owned(),
            description: "Summarise the chat so far, to free the model's context".to_owned(),
            argument_hint: Some("[what to keep]".to_owned()),
            origin: Origin::Bundled,
        }];
        for recipe in guidance.usable().filter(|recipe| recipe.role.is_none()) {
            let taken = commands.iter().any(|command| command.name == recipe.name);
            let prefix = if taken && recipe.kind == TrustKind::Skill { "skill:" } else { "" };
            commands.push(SlashCommand {
                name: format!("{prefix}{}", recipe.name),
                description: recipe.description.clone(),
                argument_hint: recipe.argument_hint.clone(),
                origin: recipe.origin,
            });
        }
        let untrusted = guidance.recipes.iter().filter(|recipe| !recipe.trusted).count() as u32;
        // A client shows these before a turn, which is when a lost cap or key would matter.
        let sources = self.host.models.clone();
        let config = blocking(move || sources.config.read()).await;
        let problems = [guidance.problems, config.map(|it| it.strays).unwrap_or_default()].concat();
        Ok(Commands { commands, problems, untrusted })
    }
}
