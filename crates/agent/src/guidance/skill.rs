use std::path::{Path, PathBuf};

use model::{FileProblem, Origin, TrustKind};

use super::{Role, frontmatter, shown_path, substitution};
use crate::prose;

const MAX_BYTES: u64 = 256 << 10;
const MAX_DESCRIPTION_CHARS: usize = 1_024;

/// A skill, a prompt template or a role.
pub struct Skill {
    pub kind: TrustKind,
    pub name: String,
    pub description: String,
    pub argument_hint: Option<String>,
    pub origin: Origin,
    pub trusted: bool,
    pub shown_path: String,
    /// The whole file.
    pub text: String,
    /// The parsed role, when `kind` is `Role`.
    pub role: Option<Role>,
    file: PathBuf,
    body: String,
    only_on_request: bool,
}

impl Skill {
    pub(super) fn read(
        kind: TrustKind,
        file: &Path,
        checkout: Option<&Path>,
    ) -> Result<Self, FileProblem> {
        let shown_path = shown_path(file, checkout);
        let problem = |line, message| FileProblem { path: shown_path.clone(), line, message };
        let (text, cut) = prose::read(file, MAX_BYTES)
            .map_err(|cause| problem(1, format!("It cannot be read: {cause}.")))?;
        if cut {
            return Err(problem(1, "It is over 256 KiB. Move details to files beside it.".into()));
        }
        let (fields, body) = frontmatter::split(&text).map_err(|(line, why)| problem(line, why))?;
        let is_skill = kind == TrustKind::Skill;
        let described = fields.description.as_deref().filter(|it| !it.trim().is_empty());
        if is_skill && described.is_none() {
            let fix = "A skill needs frontmatter with a `description:` of when to use it.";
            return Err(problem(1, fix.into()));
        }
        let description = described.or(body.lines().next()).unwrap_or_default();
        let by_place =
            if is_skill { file.parent().and_then(Path::file_name) } else { file.file_stem() };
        let name =
            fields.name.filter(|name| kind != TrustKind::Template && !name.trim().is_empty());
        let name = name.unwrap_or_else(|| by_place.unwrap_or_default().to_string_lossy().into());
        let name = words(&name, "-");
        let role = (kind == TrustKind::Role).then(|| Role::parse(&name, &text));
        Ok(Self {
            kind,
            role: role.transpose().map_err(|(line, why)| problem(line, why))?,
            name,
            description: words(description, " ").chars().take(MAX_DESCRIPTION_CHARS).collect(),
            argument_hint: fields.argument_hint,
            origin: if checkout.is_some() { Origin::Project } else { Origin::User },
            trusted: false,
            file: file.to_owned(),
            body: body.to_owned(),
            only_on_request: fields.disable_model_invocation,
            shown_path,
            text,
        })
    }

    pub(super) fn bundled(kind: TrustKind, name: &str, text: &str) -> Option<Self> {
        let (fields, body) = frontmatter::split(text).ok()?;
        Some(Self {
            kind,
            role: (kind == TrustKind::Role).then(|| Role::parse(name, text)).transpose().ok()?,
            name: name.to_owned(),
            description: fields.description?,
            argument_hint: fields.argument_hint,
            origin: Origin::Bundled,
            trusted: true,
            shown_path: name.to_owned(),
            text: text.to_owned(),
            file: PathBuf::new(),
            body: body.to_owned(),
            only_on_request: true,
        })
    }

    /// The folder whose files a skill may tell the model to read.
    pub fn folder(&self) -> Option<&Path> {
        self.file.parent().filter(|_| self.kind == TrustKind::Skill)
    }

    pub(super) fn is_copy_of(&self, other: &Self) -> bool {
        (self.kind, self.origin, &self.name, &self.text)
            == (other.kind, other.origin, &other.name, &other.text)
    }

    pub(super) fn is_listed_to_model(&self) -> bool {
        self.kind == TrustKind::Skill && !self.only_on_request
    }

    pub(super) fn answers_to(&self, command: &str) -> bool {
        let skill = command.strip_prefix("skill:").filter(|_| self.kind == TrustKind::Skill);
        self.role.is_none() && skill.unwrap_or(command) == self.name
    }

    pub(super) fn location_from(&self, workspace: &Path) -> String {
        shown_path(&self.file, Some(workspace))
    }

    pub(super) fn expand(&self, arguments: &str, workspace: &Path) -> String {
        if self.kind != TrustKind::Skill || self.origin == Origin::Bundled {
            return substitution::fill(&self.body, arguments);
        }
        // A skill's `$1` belongs to the shell commands in it.
        let (name, location) = (&self.name, self.location_from(workspace));
        let body = self.body.replace("$ARGUMENTS", arguments);
        format!("Follow the skill {name}, from {location}:\n\n{body}\n\n{arguments}")
            .trim_end()
            .into()
    }
}

fn words(text: &str, between: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(between)
}
