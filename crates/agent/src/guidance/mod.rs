//! Instructions, skills, prompt templates and roles, from the folders that other agents use too.

mod frontmatter;
mod instructions;
mod role;
mod skill;
mod substitution;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use model::{Error, FileProblem, Origin, PromptPart, Result, TrustKind};
use walkdir::WalkDir;

pub use role::Role;
pub use skill::Skill;

/// The folders that are searched in a repository. Where two have the same name, the first wins.
const PROJECT_FOLDERS: [(TrustKind, &str); 11] = [
    (TrustKind::Template, ".signalbox/prompts"),
    (TrustKind::Template, ".agents/prompts"),
    (TrustKind::Template, ".claude/commands"),
    (TrustKind::Template, ".codex/prompts"),
    (TrustKind::Template, ".pi/prompts"),
    (TrustKind::Skill, ".signalbox/skills"),
    (TrustKind::Skill, ".agents/skills"),
    (TrustKind::Skill, ".claude/skills"),
    (TrustKind::Skill, ".codex/skills"),
    (TrustKind::Skill, ".pi/skills"),
    (TrustKind::Role, ".signalbox/roles"),
];
/// The bundled skills: slash commands that cost no room in the prompt. Any other skill of the same
/// name wins.
const BUNDLED: [(&str, &str); 5] = [
    ("write-specs", include_str!("../../skills/write-specs.md")),
    ("new-project", include_str!("../../skills/new-project.md")),
    ("spec-first", include_str!("../../skills/spec-first.md")),
    ("audit-specs", include_str!("../../skills/audit-specs.md")),
    ("remember", include_str!("../../skills/remember.md")),
];
const BUNDLED_ROLES: [(&str, &str); 5] = [
    ("scout", include_str!("../../roles/scout.md")),
    ("planner", include_str!("../../roles/planner.md")),
    ("developer", include_str!("../../roles/developer.md")),
    ("reviewer", include_str!("../../roles/reviewer.md")),
    ("ops", include_str!("../../roles/ops.md")),
];
const MAX_DEPTH: usize = 6;
/// The budget for the prompt's list of skills. Past it, a skill is named but not described.
const MAX_LISTED_BYTES: usize = 8_000;

/// The folders in which guidance is looked for.
pub struct Places<'a> {
    /// The workspace, then the project folder, which may hold files that were never committed.
    pub checkouts: &'a [PathBuf],
    pub data: &'a Path,
    pub home: Option<&'a Path>,
}

/// The instructions, skills, templates and roles that were found for a workspace.
pub struct Guidance {
    instructions: Vec<PromptPart>,
    /// Every skill in order of precedence, trusted or not.
    pub skills: Vec<Skill>,
    pub problems: Vec<FileProblem>,
}

impl Guidance {
    /// Finds a workspace's guidance. It never fails: what cannot be used becomes a problem.
    pub fn find(places: &Places, is_trusted: impl Fn(&Skill) -> bool) -> Self {
        let mut problems = Vec::new();
        let instructions = instructions::find(places, &mut problems);
        let mut found = Self { instructions, skills: Vec::new(), problems };
        let mut seen = HashSet::new();
        for checkout in places.checkouts {
            for (kind, folder) in PROJECT_FOLDERS {
                found.gather(kind, &checkout.join(folder), Some(checkout), &mut seen);
            }
        }
        for (kind, folder) in user_folders(places) {
            found.gather(kind, &folder, None, &mut seen);
        }
        for (kind, files) in [(TrustKind::Skill, BUNDLED), (TrustKind::Role, BUNDLED_ROLES)] {
            let bundled = files.iter().filter_map(|(name, text)| Skill::bundled(kind, name, text));
            found.skills.extend(bundled);
        }
        for skill in &mut found.skills {
            skill.trusted = skill.origin != Origin::Project || is_trusted(skill);
        }
        found
    }

    fn gather(
        &mut self,
        kind: TrustKind,
        folder: &Path,
        checkout: Option<&Path>,
        seen: &mut HashSet<PathBuf>,
    ) {
        let walk = WalkDir::new(folder).follow_links(true).max_depth(MAX_DEPTH).sort_by_file_name();
        let entries = walk.into_iter().filter_entry(|entry| {
            entry.depth() == 0
                || !matches!(entry.file_name().to_str(), Some("node_modules" | ".git"))
        });
        for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
            let wanted = match kind {
                TrustKind::Skill => entry.file_name().eq_ignore_ascii_case("SKILL.md"),
                _ => entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("md")),
            };
            // `.claude/skills` is often a link to `.agents/skills`.
            if !wanted || !entry.path().canonicalize().is_ok_and(|real| seen.insert(real)) {
                continue;
            }
            match Skill::read(kind, entry.path(), checkout) {
                Ok(skill) if self.skills.iter().any(|known| known.is_copy_of(&skill)) => {}
                Ok(skill) => self.skills.push(skill),
                Err(problem) if self.problems.contains(&problem) => {}
                Err(problem) => self.problems.push(problem),
            }
        }
    }

    /// The trusted skills that no other hides.
    pub fn usable(&self) -> impl Iterator<Item = &Skill> {
        let mut names = HashSet::new();
        self.skills.iter().filter(move |it| it.trusted && names.insert((it.kind, &it.name)))
    }

    /// The role in use under this name, or why there is none.
    pub fn role(&self, name: &str) -> Result<&Role> {
        let is_it = |it: &&Skill| it.role.is_some() && it.name == name;
        if let Some(role) = self.usable().find(is_it).and_then(|it| it.role.as_ref()) {
            return Ok(role);
        }
        if let Some(Skill { shown_path, .. }) = self.skills.iter().find(is_it) {
            return Err(Error::invalid(format!(
                "The role {name} comes from {shown_path}, which is not trusted as it stands."
            ))
            .hint(
                "It is off until the project is trusted, in the window or with `signalbox trust`.",
            ));
        }
        let is_its = |it: &&FileProblem| Path::new(&it.path).ends_with(format!("roles/{name}.md"));
        if let Some(FileProblem { path, line, message }) = self.problems.iter().find(is_its) {
            return Err(Error::invalid(format!(
                "The role {name} is broken. {path}:{line}: {message}"
            )));
        }
        let roles = self.usable().filter(|it| it.role.is_some());
        let names: Vec<_> = roles.map(|it| it.name.as_str()).collect();
        Err(Error::not_found(format!("There is no role named {name:?}."))
            .hint(format!("Use one of: {}.", names.join(", "))))
    }

    pub(crate) fn prompt_parts(&self, workspace: &Path) -> Vec<PromptPart> {
        let mut list = String::new();
        for skill in self.usable().filter(|skill| skill.is_listed_to_model()) {
            let location = skill.location_from(workspace);
            list += &format!("\n- {} ({location})", skill.name);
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
        self.instructions.iter().cloned().chain(skills).collect()
    }

    /// What the model gets for a slash command. None for other text, which may start with a path.
    pub fn expand(&self, message: &str, workspace: &Path) -> Result<Option<String>> {
        let Some(command) = message.trim().strip_prefix('/') else { return Ok(None) };
        let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        if let Some(skill) = self.usable().find(|skill| skill.answers_to(name)) {
            return Ok(Some(skill.expand(arguments.trim(), workspace)));
        }
        if let Some(skill) = self.skills.iter().find(|skill| skill.answers_to(name)) {
            return Err(Error::invalid(format!(
                "/{name} comes from {}, which you have not trusted as it stands.",
                skill.shown_path
            ))
            .hint("Read it, then trust the project in the window or with `signalbox trust`."));
        }
        let bare = name.strip_prefix("skill:").unwrap_or(name);
        let endings = [format!("/{bare}.md"), format!("/{bare}/SKILL.md")];
        let is_its = |it: &&FileProblem| endings.iter().any(|ending| it.path.ends_with(ending));
        match self.problems.iter().find(is_its) {
            Some(FileProblem { path, line, message }) => {
                Err(Error::invalid(format!("/{name} is broken. {path}:{line}: {message}")))
            }
            None if bare != name => {
                Err(Error::not_found(format!("There is no skill named {bare}."))
                    .hint("Type / to see the skills."))
            }
            None => Ok(None),
        }
    }
}

fn user_folders(places: &Places) -> Vec<(TrustKind, PathBuf)> {
    let own = [
        (TrustKind::Template, "prompts"),
        (TrustKind::Skill, "skills"),
        (TrustKind::Role, "roles"),
    ];
    let at_home = places.home.into_iter().flat_map(|home| {
        PROJECT_FOLDERS
            .map(|(kind, folder)| (kind, home.join(folder.replace(".pi/", ".pi/agent/"))))
    });
    own.map(|(kind, folder)| (kind, places.data.join(folder))).into_iter().chain(at_home).collect()
}

/// A path as it is shown. A repository's file is named from its root, with `/` on every platform.
fn shown_path(path: &Path, checkout: Option<&Path>) -> String {
    let within = checkout.and_then(|root| model::RelPath::below(root, path));
    within.map_or_else(|| path.display().to_string(), |within| within.to_string())
}
