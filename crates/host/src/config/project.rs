//! A repository's `.signalbox/project.toml` and `.worktreeinclude`. Only the project folder's
//! copies count, so an agent cannot change its own check.

use std::path::{Path, PathBuf};

use git::INCLUDE_FILE;
use model::{Error, FileProblem, ProjectId, Result};
use protocol::{ProjectSettings, Script};
use serde::Deserialize;
use toml_edit::{Document, DocumentMut};

use super::edit::set;
use super::{ConfigFile, line_at, strays};
use crate::{Host, blocking};

pub(crate) const PROJECT_FILE: &str = ".signalbox/project.toml";
const FRESH_SPECS: &str = "require_fresh_specs";
const CACHE: &str = "cache";
const KEYS: [&str; 5] = ["setup", "check", "run", CACHE, FRESH_SPECS];
/// The keys without which a landing would let more through.
const GATES: [&str; 2] = ["check", FRESH_SPECS];
const LONGEST_COMMAND: usize = 16 << 10;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ProjectFile {
    setup: String,
    check: String,
    run: String,
    pub require_fresh_specs: bool,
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
    pub(crate) fn command(&self, script: Script) -> Option<String> {
        let written = match script {
            Script::Setup => &self.setup,
            Script::Check => &self.check,
            Script::Run => &self.run,
        };
        Some(tidy(written)).filter(|command| !command.is_empty())
    }

    pub(crate) fn parse(source: &str) -> Result<Self, FileProblem> {
        let source = source.trim_start_matches('\u{feff}');
        let at = |span: Option<std::ops::Range<usize>>, message: &str| FileProblem {
            path: PROJECT_FILE.to_owned(),
            line: line_at(source.as_bytes(), span.map_or(0, |span| span.start)),
            message: format!("{}.", message.trim().replace('\n', "; ")),
        };
        let document = Document::parse(source).map_err(|why| at(why.span(), why.message()))?;
        for (key, item) in document.iter() {
            if item.as_str().is_some_and(|text| text.len() > LONGEST_COMMAND) {
                let span = document.key(key).and_then(|key| key.span());
                return Err(at(span, &format!("{key} is over 16 KiB; move it to a script file")));
            }
        }
        let (mut unknown, mut lost_gate) = (Vec::new(), None);
        for stray in strays::find(document.as_table(), &KEYS, &[]) {
            let problem = at(stray.span, &stray.message);
            let is_lost = |key: &str| GATES.contains(&key) && !document.contains_key(key);
            if stray.meant.is_some_and(is_lost) {
                lost_gate.get_or_insert(problem.clone());
            }
            unknown.push(problem);
        }
        let file = Self::deserialize(toml_edit::de::Deserializer::from(document));
        Ok(Self { unknown, lost_gate, ..file.map_err(|why| at(why.span(), why.message()))? })
    }

    /// A check that is misplaced or misspelt must not pass for none.
    pub(crate) fn require_readable_gates(&self) -> Result<()> {
        self.lost_gate.clone().map_or(Ok(()), |problem| Err(unusable(problem)))
    }
}

pub(crate) fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n").trim().to_owned()
}

/// The settings files in a project folder. Its methods block.
pub(crate) struct ProjectFiles(pub PathBuf);

impl ProjectFiles {
    pub(crate) fn read(&self) -> Result<ProjectFile, FileProblem> {
        let source = self.file(PROJECT_FILE).source().map_err(|why| FileProblem {
            path: PROJECT_FILE.to_owned(),
            line: 1,
            message: why.to_string(),
        });
        ProjectFile::parse(&source?)
    }

    pub(crate) fn include(&self) -> Result<String> {
        Ok(tidy(self.file(INCLUDE_FILE).source()?.trim_start_matches('\u{feff}')))
    }

    /// Writes only what differs, and keeps comments.
    pub(crate) fn save(&self, settings: &ProjectSettings) -> Result<()> {
        let source = self.file(PROJECT_FILE).source()?;
        let old = ProjectFile::parse(&source).map_err(unusable)?;
        let body = source.trim_start_matches('\u{feff}');
        let mut document: DocumentMut = body.parse().map_err(Error::internal)?;
        let before = document.to_string();
        let commands = [&settings.setup, &settings.check, &settings.run].map(|it| tidy(it));
        for (script, command) in Script::ALL.into_iter().zip(commands) {
            if command != old.command(script).unwrap_or_default() {
                set(document.as_table_mut(), script.name(), command.into());
            }
        }
        if settings.require_fresh_specs != old.require_fresh_specs {
            set(document.as_table_mut(), FRESH_SPECS, settings.require_fresh_specs.into());
        }
        let listed = |lines: &String| -> Vec<String> {
            lines.lines().map(tidy).filter(|line| !line.is_empty()).collect()
        };
        if let Some(cache) = settings.cache.as_ref().map(listed).filter(|it| *it != old.cache) {
            set(document.as_table_mut(), CACHE, cache.into_iter().collect());
        }
        let (text, include) = (document.to_string(), tidy(&settings.include));
        if text != before {
            ProjectFile::parse(&text).map_err(|why| Error::invalid(why.message))?;
            self.write(PROJECT_FILE, text)?;
        }
        if include != self.include()? {
            self.write(INCLUDE_FILE, include + "\n")?;
        }
        Ok(())
    }

    fn file(&self, name: &str) -> ConfigFile {
        ConfigFile::at(self.0.join(name))
    }

    fn write(&self, name: &str, text: String) -> Result<()> {
        let file = self.file(name);
        // A repository could hold a link to any file of the person's.
        if file.path.ancestors().take_while(|path| *path != self.0).any(Path::is_symlink) {
            return Err(Error::invalid(format!("{name} is behind a link, so it was not written."))
                .hint("Edit it by hand."));
        }
        let folder = file.path.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder.map_err(|why| Error::io(format_args!("write {name}"), why))?;
        file.write_like(&file.source()?, text)
    }
}

fn unusable(problem: FileProblem) -> Error {
    super::unusable(problem)
        .hint("Fix that line in the project folder. The file is read again at each use.")
}

impl Host {
    pub(crate) async fn project_files(&self, project: &ProjectId) -> Result<ProjectFiles> {
        let id = project.clone();
        Ok(ProjectFiles(self.db(move |db| db.project(&id)).await?.path))
    }

    /// A project without the file has the defaults.
    pub(crate) async fn project_file(&self, project: &ProjectId) -> Result<ProjectFile> {
        let files = self.project_files(project).await?;
        blocking(move || files.read().map_err(unusable)).await
    }
}
