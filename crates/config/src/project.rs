//! A repository's `.signalbox/project.toml` and `.worktreeinclude`. Only the project folder's
//! copies count, so an agent cannot change its own check.

use std::path::{Path, PathBuf};

use model::{Error, FileProblem, INCLUDE_FILE, Result, Script};
use serde::Deserialize;
use toml_edit::DocumentMut;

use crate::{Source, TextFile, set};

pub const PROJECT_FILE: &str = ".signalbox/project.toml";
const FRESH_SPECS: &str = "require_fresh_specs";
const CACHE: &str = "cache";
const KEYS: [&str; 6] = ["setup", "check", "run", CACHE, FRESH_SPECS, "spec_files"];
/// The keys without which a landing would let more through.
const GATES: [&str; 2] = ["check", FRESH_SPECS];
const MAX_COMMAND_BYTES: usize = 16 << 10;

/// What project.toml says.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ProjectFile {
    setup: String,
    check: String,
    run: String,
    pub require_fresh_specs: bool,
    /// Globs of Markdown files that are specs without frontmatter.
    pub spec_files: Vec<String>,
    /// gitignore patterns for what stays in a clean checkout between checks.
    pub cache: Vec<String>,
    /// Keys that mean nothing here. A newer version may know them, so most stop nothing.
    #[serde(skip)]
    pub unknown: Vec<FileProblem>,
    /// The first of them that was meant to hold a landing back.
    #[serde(skip)]
    lost_gate: Option<FileProblem>,
}

impl ProjectFile {
    pub fn command(&self, script: Script) -> Option<String> {
        let written = match script {
            Script::Setup => &self.setup,
            Script::Check => &self.check,
            Script::Run => &self.run,
        };
        Some(normalized(written)).filter(|command| !command.is_empty())
    }

    pub fn parse(text: &str) -> Result<Self, FileProblem> {
        let source = Source { path: PROJECT_FILE, text };
        let document = source.parse()?;
        for (key, item) in document.iter() {
            if item.as_str().is_some_and(|text| text.len() > MAX_COMMAND_BYTES) {
                let message = format!("{key} is over 16 KiB; move it to a script file");
                return Err(source.problem(document.key(key).and_then(|key| key.span()), &message));
            }
        }
        let (mut unknown, mut lost_gate) = (Vec::new(), None);
        for (problem, meant) in source.unknown_keys(&document, &KEYS, &[]) {
            if meant.is_some_and(|key| GATES.contains(&key) && !document.contains_key(key)) {
                lost_gate.get_or_insert(problem.clone());
            }
            unknown.push(problem);
        }
        Ok(Self { unknown, lost_gate, ..source.deserialize(document)? })
    }

    /// Fails if a check is misplaced or misspelt, which must not pass for none.
    pub fn require_readable_gates(&self) -> Result<()> {
        self.lost_gate.clone().map_or(Ok(()), |problem| Err(unusable(problem)))
    }
}

/// A setting's text as it is compared and trusted: with LF line ends, and no space around it.
pub fn normalized(text: &str) -> String {
    text.replace("\r\n", "\n").trim().to_owned()
}

/// New values for some of a project's settings.
#[derive(Default)]
pub struct ProjectChanges {
    pub commands: Vec<(Script, String)>,
    pub require_fresh_specs: Option<bool>,
    pub cache: Option<Vec<String>>,
    pub include: Option<String>,
}

/// The settings files in a project folder. Its methods block.
pub struct ProjectFiles(pub PathBuf);

impl ProjectFiles {
    /// A project without the file has the defaults.
    pub fn read(&self) -> Result<ProjectFile, FileProblem> {
        let text = self.file(PROJECT_FILE).read().map_err(|why| FileProblem {
            path: PROJECT_FILE.to_owned(),
            line: 1,
            message: why.to_string(),
        });
        ProjectFile::parse(&text?)
    }

    /// As `read`, for a caller that cannot go on without it.
    pub fn require(&self) -> Result<ProjectFile> {
        self.read().map_err(unusable)
    }

    pub fn include(&self) -> Result<String> {
        Ok(normalized(&self.file(INCLUDE_FILE).read()?))
    }

    /// Writes the changes, and keeps the rest with its comments.
    pub fn save(&self, changes: ProjectChanges) -> Result<()> {
        let source = self.file(PROJECT_FILE).read()?;
        ProjectFile::parse(&source).map_err(unusable)?;
        let mut document: DocumentMut = source.parse().map_err(Error::internal)?;
        let before = document.to_string();
        let table = document.as_table_mut();
        for (script, command) in changes.commands {
            set(table, script.name(), command.into());
        }
        if let Some(required) = changes.require_fresh_specs {
            set(table, FRESH_SPECS, required.into());
        }
        if let Some(cache) = changes.cache {
            set(table, CACHE, cache.into_iter().collect());
        }
        let text = document.to_string();
        if text != before {
            ProjectFile::parse(&text).map_err(|why| Error::invalid(why.message))?;
            self.write(PROJECT_FILE, text)?;
        }
        changes.include.map_or(Ok(()), |include| self.write(INCLUDE_FILE, include + "\n"))
    }

    fn file(&self, name: &str) -> TextFile {
        TextFile(self.0.join(name))
    }

    fn write(&self, name: &str, text: String) -> Result<()> {
        let file = self.file(name);
        // A repository could hold a link to any file of the person's.
        if file.0.ancestors().take_while(|path| *path != self.0).any(Path::is_symlink) {
            return Err(Error::invalid(format!("{name} is behind a link, so it was not written."))
                .hint("Edit it by hand."));
        }
        let folder = file.0.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder.map_err(|why| Error::io(format_args!("write {name}"), why))?;
        file.write(text)
    }
}

fn unusable(problem: FileProblem) -> Error {
    crate::unusable(problem)
        .hint("Fix that line in the project folder. The file is read again at each use.")
}
