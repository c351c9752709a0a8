//! What people and repositories bring along for an agent, in the formats that other agents read
//! too: instructions, skills, templates, roles, hooks and plugins.
//!
//! Everything here blocks. It runs no program, and knows no chat, no database and no sandbox.

mod claude_agent;
mod folders;
mod frontmatter;
mod hook;
mod instructions;
mod json;
mod places;
mod plugin;
pub mod prose;
mod report;
mod role;
mod skill;
mod substitution;
mod unread;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use model::{Error, FileProblem, Origin, PromptPart, Result, TrustKind};
use sha2::{Digest, Sha256};

use crate::folders::{Folder, Owner};
pub use crate::hook::{Hook, HookAnswer, HookCall, HookCommand, Verdict};
pub use crate::instructions::{Applies, Instruction, Instructions, Patterns};
pub use crate::places::Places;
pub use crate::plugin::{Plugin, PluginServers, PluginSource, PluginStore};
pub use crate::report::Report;
pub use crate::role::Role;
pub use crate::skill::Skill;

/// Where in a repository each role keeps its notes.
pub const NOTES_FOLDER: &str = ".signalbox/notes";

/// The bundled skills: slash commands that cost no room in the prompt. Any other skill of the same
/// name wins.
const BUNDLED: [(&str, &str); 6] = [
    (
        "write-specs",
        concat!(include_str!("../skills/write-specs.md"), include_str!("../skills/claims.md")),
    ),
    (
        "add-claims",
        concat!(include_str!("../skills/add-claims.md"), include_str!("../skills/claims.md")),
    ),
    (
        "new-project",
        concat!(include_str!("../skills/new-project.md"), include_str!("../skills/claims.md")),
    ),
    ("spec-first", include_str!("../skills/spec-first.md")),
    ("audit-specs", include_str!("../skills/audit-specs.md")),
    ("remember", include_str!("../skills/remember.md")),
];
const BUNDLED_ROLES: [(&str, &str); 5] = [
    ("scout", include_str!("../roles/scout.md")),
    ("planner", include_str!("../roles/planner.md")),
    ("developer", include_str!("../roles/developer.md")),
    ("reviewer", include_str!("../roles/reviewer.md")),
    ("ops", include_str!("../roles/ops.md")),
];
/// The budget for the prompt's list of skills. Past it, a skill is named but not described.
const MAX_LISTED_BYTES: usize = 8_000;

/// The hash that trust is given to, so that an edit to one thing asks again and leaves the others
/// trusted.
pub fn trust_hash(kind: TrustKind, name: &str, text: &str) -> String {
    format!("{:x}", Sha256::digest(serde_json::json!([kind, name, text]).to_string()))
}

/// All that was found for a workspace, trusted or not.
pub struct Guidance {
    pub instructions: Instructions,
    /// Every skill, template and role, in order of precedence.
    pub skills: Vec<Skill>,
    pub hooks: Vec<Hook>,
    pub plugins: Vec<Plugin>,
    pub report: Report,
    places: Places,
    /// The kind and name of each file that could not be used, with why.
    broken: Vec<(TrustKind, String, FileProblem)>,
}

impl Guidance {
    /// Finds a workspace's guidance. It never fails: what cannot be used goes in the report.
    /// `trusted` has the hashes of what the person trusts in this project.
    pub fn find(places: &Places, trusted: &HashSet<String>) -> Self {
        let mut report = Report::default();
        let instructions = Instructions::find(places, &mut report);
        let plugins = PluginStore::within(&places.data).installed(trusted, &mut report);
        let mut hooks = hook::find(places, trusted, &mut report);
        hooks.extend(plugins.iter().flat_map(|plugin| plugin.hooks.iter().cloned()));
        let (skills, broken) = Default::default();
        let mut found = Self {
            instructions,
            skills,
            hooks,
            plugins: Vec::new(),
            report,
            places: places.clone(),
            broken,
        };
        let mut seen = HashSet::new();
        for folder in folders::all(places, &plugins) {
            found.gather(places, &folder, &mut seen);
        }
        for (kind, files) in [(TrustKind::Skill, &BUNDLED[..]), (TrustKind::Role, &BUNDLED_ROLES)] {
            let bundled = files.iter().filter_map(|(name, text)| Skill::bundled(kind, name, text));
            found.skills.extend(bundled);
        }
        for skill in &mut found.skills {
            let is_its = |plugin: &&Plugin| Some(&plugin.name) == skill.plugin.as_ref();
            skill.trusted = match skill.origin {
                Origin::Project => trusted.contains(&skill.trust_hash()),
                Origin::Plugin => plugins.iter().find(is_its).is_some_and(|it| it.trusted),
                Origin::User | Origin::Bundled => true,
            };
        }
        Self { plugins, ..found }
    }

    fn gather(&mut self, places: &Places, folder: &Folder, seen: &mut HashSet<PathBuf>) {
        for file in places::files_in(&folder.path).filter(|file| folder.wants(file)) {
            let (admitted, shown) = match folder.owner {
                Owner::Checkout(root) => (places.admit_for_trust(&file, root), places.shown(&file)),
                Owner::Person => {
                    (places.admit_own(&file, &folder.path), file.display().to_string())
                }
                Owner::Plugin(plugin) => {
                    (places.admit_own(&file, &folder.path), plugin.shown(&file))
                }
            };
            let Some(admitted) = admitted else {
                // A committed link leads to the same place from the project folder, whose copy counts.
                let twin = places.project_folder.join(&shown);
                if places.admit_for_trust(&twin, &places.project_folder).is_none() {
                    let message = "It links out of what the agent may read. Copy it in.";
                    self.report.problem(&shown, 1, message);
                }
                continue;
            };
            // `.claude/skills` is often a link to `.agents/skills`.
            if !seen.insert(admitted.real.clone()) {
                continue;
            }
            let parsed = match admitted.read(skill::MAX_BYTES) {
                Ok((text, false)) => Skill::parse(folder, &file, &shown, text, &mut self.report),
                Ok(_) => Err((1, "It is over 256 KiB. Move details to files beside it.".into())),
                Err(cause) => Err((1, format!("It cannot be read: {cause}."))),
            };
            match parsed {
                Ok(Some(skill)) if !self.skills.iter().any(|known| known.is_copy_of(&skill)) => {
                    self.skills.push(skill);
                }
                Ok(_) => {}
                Err((line, message)) => {
                    self.report.problem(&shown, line, &message);
                    let name = folder.qualified(&skill::name_by_place(folder, &file));
                    self.broken.push((
                        folder.kind,
                        name,
                        FileProblem { path: shown, line, message },
                    ));
                }
            }
        }
    }

    /// The trusted skills that no other hides.
    pub fn usable(&self) -> impl Iterator<Item = &Skill> {
        let mut names = HashSet::new();
        self.skills.iter().filter(move |it| it.trusted && names.insert((it.kind, &it.name)))
    }

    /// What is wrong with the files of roles that could not be used.
    pub fn broken_roles(&self) -> Vec<FileProblem> {
        let is_a_roles = |problem: &&FileProblem| {
            self.broken.iter().any(|(kind, _, its)| *kind == TrustKind::Role && its == *problem)
        };
        self.report.problems.iter().filter(is_a_roles).cloned().collect()
    }

    /// The one in use that has this name, or that alone has it at the end of its own. `called` is
    /// how an error names it.
    fn named(&self, kinds: &[TrustKind], name: &str, called: &str) -> Result<Option<&Skill>> {
        let usable = || self.usable().filter(|it| kinds.contains(&it.kind));
        if let Some(skill) = usable().find(|it| it.name == name) {
            return Ok(Some(skill));
        }
        let waiting = || self.skills.iter().filter(|it| !it.trusted && kinds.contains(&it.kind));
        let untrusted = |Skill { shown_path, .. }: &Skill| {
            Error::invalid(format!(
                "{called} comes from {shown_path}, which is not trusted as it stands."
            ))
            .hint("Read it, then trust it in the window or with `signalbox trust`.")
        };
        if let Some(skill) = waiting().find(|it| it.name == name) {
            return Err(untrusted(skill));
        }
        let broken = self.broken.iter().find(|(kind, its, _)| kinds.contains(kind) && its == name);
        if let Some((_, _, FileProblem { path, line, message })) = broken {
            return Err(Error::invalid(format!("{called} is broken. {path}:{line}: {message}")));
        }
        let mut longer: Vec<&Skill> = usable().filter(|it| it.is_short_for_it(name)).collect();
        longer.sort_by_key(|it| &it.name);
        longer.dedup_by_key(|it| it.name.clone());
        match longer[..] {
            [] => waiting()
                .find(|it| it.is_short_for_it(name))
                .map_or(Ok(None), |it| Err(untrusted(it))),
            [only] => Ok(Some(only)),
            _ => {
                let names: Vec<_> = longer.iter().map(|it| it.name.as_str()).collect();
                Err(Error::invalid(format!("{called} could be any of {}.", names.join(", ")))
                    .hint("Give its whole name."))
            }
        }
    }

    /// The role in use under this name, or why there is none.
    pub fn role(&self, name: &str) -> Result<&Role> {
        let found = self.named(&[TrustKind::Role], name, &format!("The role {name}"))?;
        found.and_then(|it| it.role.as_ref()).ok_or_else(|| {
            let roles = self.usable().filter(|it| it.role.is_some());
            let names: Vec<_> = roles.map(|it| it.name.as_str()).collect();
            Error::not_found(format!("There is no role named {name:?}."))
                .hint(format!("Use one of: {}.", names.join(", ")))
        })
    }

    /// What the system prompt has of it. The same files always give the same parts.
    pub fn prompt_parts(&self, workspace: &Path) -> Vec<PromptPart> {
        let mut list = String::new();
        for skill in self.usable().filter(|skill| skill.is_listed_to_model()) {
            list += &format!("\n{}", skill.listing(workspace));
            if list.len() < MAX_LISTED_BYTES {
                list += &format!(": {}", skill.description);
            }
        }
        let skills = (!list.is_empty()).then(|| PromptPart {
            source: "skills".to_owned(),
            text: format!(
                "# Skills\nWhen a task fits one, `read` its file first and follow it. Paths in a \
                 skill start at its folder.{list}"
            ),
        });
        self.instructions.prompt_parts().into_iter().chain(skills).collect()
    }

    /// What the model gets for a slash command. None for other text, which may start with a path.
    pub fn expand(&self, message: &str, workspace: &Path) -> Result<Option<String>> {
        let Some(command) = message.trim().strip_prefix('/') else { return Ok(None) };
        let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let called = format!("/{name}");
        let mut found = self.named(&[TrustKind::Template, TrustKind::Skill], name, &called)?;
        if let (None, Some(bare)) = (found, name.strip_prefix("skill:")) {
            let missing = || {
                Error::not_found(format!("There is no skill named {bare}."))
                    .hint("Type / to see the skills.")
            };
            found = Some(self.named(&[TrustKind::Skill], bare, &called)?.ok_or_else(missing)?);
        }
        Ok(found.map(|skill| skill.expand(arguments.trim(), workspace)))
    }
}
