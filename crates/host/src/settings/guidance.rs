//! The instructions, skills, templates and roles that a workspace's agents get.

use agent::{Guidance, Places, Role, Skill};
use model::{Origin, Result, TrustKind, Workspace};
use protocol::{Commands, Roles, ShownRole, SlashCommand};

use super::{Settings, trust_hash};
use crate::core::blocking;

impl Settings {
    pub(crate) async fn guidance(&self, workspace: &Workspace) -> Result<Guidance> {
        let id = workspace.project.clone();
        let (project, trusted) =
            self.core.db(move |db| Ok((db.project(&id)?, db.trusted(&id)?))).await?;
        let mut checkouts = vec![workspace.path.clone(), project.path];
        checkouts.dedup();
        let data = self.core.home.path().to_owned();
        blocking(move || {
            let home = std::env::home_dir();
            let places = Places { checkouts: &checkouts, data: &data, home: home.as_deref() };
            let is_trusted =
                |it: &Skill| trusted.contains(&trust_hash(it.kind, &it.name, &it.text));
            Ok(Guidance::find(&places, is_trusted))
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
        let mut problems = guidance.problems;
        problems.retain(|it| it.path.split(['/', '\\']).any(|folder| folder == "roles"));
        Ok(Roles {
            roles,
            problems,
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
        for skill in guidance.usable().filter(|skill| skill.role.is_none()) {
            let taken = commands.iter().any(|command| command.name == skill.name);
            let prefix = if taken && skill.kind == TrustKind::Skill { "skill:" } else { "" };
            commands.push(SlashCommand {
                name: format!("{prefix}{}", skill.name),
                description: skill.description.clone(),
                argument_hint: skill.argument_hint.clone(),
                origin: skill.origin,
            });
        }
        let untrusted = guidance.skills.iter().filter(|skill| !skill.trusted).count() as u32;
        // A client shows these before a turn, which is when a lost cap or key would matter.
        let file = self.config.clone();
        let config = blocking(move || file.read()).await;
        let problems =
            [guidance.problems, config.map(|it| it.unknown_keys).unwrap_or_default()].concat();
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
