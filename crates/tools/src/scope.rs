//! The path policy. Every path that a model names passes through here.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use model::RelPath;
use process::{Access, Policy};

use crate::ToolContext;

const MAX_LINKS: u32 = 40;

/// Where the file tools may read and write. Its folders are real paths, with no symlink in them.
pub(crate) struct Scope {
    root: PathBuf,
    project_folder: PathBuf,
    /// Folders that may be read even when they are in the project folder.
    readable: Vec<PathBuf>,
    home: Option<PathBuf>,
    policy: Arc<Policy>,
    drafts_spec: bool,
    pub(crate) observer: Option<Arc<dyn agent::ChangeObserver>>,
}

/// A place that may be written.
#[derive(Clone, PartialEq)]
pub(crate) struct Target {
    pub real: PathBuf,
    /// The path in the workspace, or None outside it.
    pub path: Option<RelPath>,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{path}"),
            None => write!(f, "{}", self.real.display()),
        }
    }
}

impl Scope {
    pub(crate) fn of(context: &ToolContext) -> Result<Self, String> {
        let root = dunce::canonicalize(&context.root).map_err(|why| {
            format!("The workspace folder {} cannot be opened: {why}.", context.root.display())
        })?;
        let readable = context.skill_folders.iter().chain([&context.output_dir]);
        Ok(Self {
            root,
            observer: context.observer.clone(),
            project_folder: real(&context.project_folder)?,
            readable: readable.map(|folder| real(folder)).collect::<Result<_, _>>()?,
            home: context.environment.home(),
            policy: context.policy.clone(),
            drafts_spec: context.drafts_spec,
        })
    }

    /// Resolves a path to read. The policy decides, and the project folder is refused too: a model
    /// would take its files for the workspace's.
    pub(crate) fn readable(&self, path: &str) -> Result<PathBuf, String> {
        let real = real(&self.absolute(path)?)?;
        if !self.readable.iter().any(|folder| real.starts_with(folder)) {
            self.refuse_project_folder(path, &real)?;
        }
        // Opened by the host, these would show the host's own keys and memory.
        if cfg!(unix) && ["/proc", "/dev"].iter().any(|folder| real.starts_with(folder)) {
            return Err(format!("{path} is a device or part of a process. Use a shell command."));
        }
        match self.policy.access(&real) {
            Access::Hidden => Err(format!(
                "{} If the task needs it, ask the person to allow it in Settings > Sandbox.",
                self.policy.refusal(&real).unwrap_or_default()
            )),
            Access::Read | Access::Write | Access::Protected => Ok(real),
        }
    }

    /// The file that `path` leads to, through any symlink.
    pub(crate) fn writable(&self, path: &str) -> Result<Target, String> {
        self.target(path, real(&self.absolute(path)?)?)
    }

    /// The entry that `path` names: a symlink itself, and not what it points to.
    pub(crate) fn removable(&self, path: &str) -> Result<Target, String> {
        let absolute = self.absolute(path)?;
        match absolute.parent().zip(absolute.file_name()) {
            Some((folder, name)) => self.target(path, real(folder)?.join(name)),
            None => self.writable(path),
        }
    }

    fn target(&self, named: &str, real: PathBuf) -> Result<Target, String> {
        self.refuse_project_folder(named, &real)?;
        let path = RelPath::below(&self.root, &real);
        let judged = path.as_ref().map_or_else(|| real.clone(), |path| path.to_string().into());
        if judged.iter().any(|name| is_git_metadata(&name.to_string_lossy())) {
            return Err(format!("{named} is part of git's own data, which you may not write."));
        }
        if self.drafts_spec {
            if !path.as_ref().is_some_and(RelPath::is_context) {
                return Err(format!(
                    "Until the person approves the task spec, you can write only in {}/.",
                    model::CONTEXT_FOLDER
                ));
            }
        } else if let Some(why) = self.policy.refusal(&real) {
            return Err(why);
        }
        Ok(Target { real, path })
    }

    fn refuse_project_folder(&self, named: &str, real: &Path) -> Result<(), String> {
        match real.strip_prefix(&self.project_folder) {
            Ok(within) if !real.starts_with(&self.root) => Err(format!(
                "{named} is in the project folder, which is not yours to use. \
                 Its place in your workspace, which lacks ignored files, is {}",
                self.root.join(within).display()
            )),
            _ => Ok(()),
        }
    }

    fn absolute(&self, path: &str) -> Result<PathBuf, String> {
        if path.is_empty() || path.contains('\0') {
            return Err(format!("{path:?} is not a path. Give one relative to the workspace."));
        }
        let path = Path::new(path);
        let path = match (path.strip_prefix("~"), &self.home, path.strip_prefix("$TMPDIR")) {
            // What commands left in their own home folder, or else the person's.
            (Ok(rest), Some(home), _) => Some(self.policy.home().join(rest))
                .filter(|own| own.is_file())
                .unwrap_or(home.join(rest)),
            (_, _, Ok(rest)) => self.policy.temp.join(rest),
            _ => self.root.join(path),
        };
        // A folder that both have is one that the sandbox shares.
        let is_meant = |own: &PathBuf| {
            let is_new_in_tmp = !path.exists() && path.parent() == Some(Path::new("/tmp"));
            (own.exists() || is_new_in_tmp) && !path.is_dir() && !path.starts_with(&self.root)
        };
        Ok(self.policy.outside_name(&path).filter(is_meant).unwrap_or(path))
    }
}

/// Whether a name is `.git`, or a spelling that macOS or Windows takes for it.
fn is_git_metadata(name: &str) -> bool {
    let name = name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']);
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
}

/// Like `canonicalize`, but the path, or the target of a link in it, need not exist.
fn real(path: &Path) -> Result<PathBuf, String> {
    let mut links_left = MAX_LINKS;
    follow(path, &mut links_left).ok_or_else(|| format!("{} is a symlink loop.", path.display()))
}

fn follow(path: &Path, links_left: &mut u32) -> Option<PathBuf> {
    let existing = |top| Some((dunce::canonicalize(top).ok()?, path.strip_prefix(top).ok()?));
    let (mut real, rest) = path.ancestors().find_map(existing).unwrap_or((PathBuf::new(), path));
    for part in rest.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::Prefix(_) | Component::RootDir => real.push(part),
            Component::Normal(name) => {
                let next = real.join(name);
                real = match (dunce::canonicalize(&next), next.read_link()) {
                    (Ok(existing), _) => existing,
                    (Err(_), Ok(dangling)) => {
                        *links_left = links_left.checked_sub(1)?;
                        follow(&real.join(dangling), links_left)?
                    }
                    (Err(_), Err(_)) => next,
                };
            }
        }
    }
    Some(real)
}
