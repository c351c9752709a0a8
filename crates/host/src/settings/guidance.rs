//! The instructions, skills, templates, roles, hooks and plugins that a workspace's agents get.

use guidance::{Guidance, Places, Role, Skill};
use model::{Origin, Result, TrustKind, Workspace};
use process::Environment;
use protocol::{Commands, Roles, ShownRole, SlashCommand};

use super::Settings;
use crate::core::blocking;

impl Settings {
    pub(crate) async fn guidance(&self, workspace: &Workspace) -> Result<Guidance> {
        let id = workspace.project.clone();
        let (project, others, sandbox, trusted) = self
            .core
            .db(move |db| {
                Ok((db.project(&id)?, db.projects()?, db.sandbox(&id)?, db.trusted(&id)?))
            })
            .await?;
        // Someone else's code says nothing about how to review it.
        let root = if workspace.foreign.is_some() { &project.path } else { &workspace.path };
        let (may_run, workspace, data) =
            (workspace.may_run(), root.clone(), self.core.home.path().to_owned());
        blocking(move || {
            let mut hidden = process::Places::of(&Environment::inherited()).secrets;
            hidden.extend(others.into_iter().map(|it| it.path).filter(|it| *it != project.path));
            hidden.push(data.clone());
            let places = Places {
                workspace,
                project_folder: project.path,
                data,
                home: std::env::home_dir(),
                readable: [sandbox.readable, sandbox.folders].concat(),
                hidden: hidden.into_iter().flat_map(dunce::canonicalize).collect(),
            };
            let mut guidance = Guidance::find(&places, &trusted);
            guidance.hooks.retain(|_| may_run);
            Ok(guidance)
        })
        .await
    }

    pub(crate) async fn role(&self, workspace: &Workspace, name: &str) -> Result<Role> {
        self.guidance(workspace).await?.role(name).cloned()
    }

    pub(crate) async fn roles(&self, workspace: &Workspace) -> Result<Roles> {
        let guidance = self.guidance(workspace).await?;
        let waiting = guidance.skills.iter().filter(|skill| !skill.trusted);
        let roles = guidance.usable().chain(waiting).filter_map(shown).collect();
        Ok(Roles {
            roles,
            problems: guidance.broken_roles(),
            folder: self.core.home.path().join("roles").display().to_string(),
        })
    }

    /// The slash commands of a workspace.
    pub(crate) async fn commands(&self, workspace: &Workspace) -> Result<Commands> {
        let guidance = self.guidance(workspace).await?;
        let mut commands = vec![SlashCommand {
            name: "compact".to_owned(),
            description: "Summarise the chat so far, to free the model's context".to_owned(),
            argument_hint: Some("[what to keep]".to_owned()),
            origin: Origin::Bundled,
        }];
        for skill in guidance.usable().filter(|skill| skill.is_command) {
            let taken = commands.iter().any(|command| command.name == skill.name);
            let prefix = if taken && skill.kind == TrustKind::Skill { "skill:" } else { "" };
            commands.push(SlashCommand {
                name: format!("{prefix}{}", skill.name),
                description: skill.description.clone(),
                argument_hint: skill.argument_hint.clone(),
                origin: skill.origin,
            });
        }
        // A plugin counts once, whatever it holds.
        let skills = guidance.skills.iter().filter(|it| it.plugin.is_none()).map(|it| it.trusted);
        let hooks = guidance.hooks.iter().filter(|it| it.plugin.is_none()).map(|it| it.trusted);
        let all = skills.chain(hooks).chain(guidance.plugins.iter().map(|it| it.trusted));
        let untrusted = all.filter(|trusted| !trusted).count() as u32;
        // A client shows these before a turn, which is when a lost cap or key would matter.
        let file = self.config.clone();
        let config = blocking(move || file.read()).await;
        let problems =
            [guidance.report.problems, config.map(|it| it.unknown_keys).unwrap_or_default()]
                .concat();
        Ok(Commands { commands, problems, untrusted })
    }
}

fn shown(skill: &Skill) -> Option<ShownRole> {
    let role = skill.role.as_ref()?;
    Some(ShownRole {
        name: skill.name.clone(),
        description: skill.description.clone(),
        origin: skill.origin,
        trusted: skill.trusted,
        read_only: role.read_only,
        model: role.model.clone(),
        text: skill.text.clone(),
    })
}
