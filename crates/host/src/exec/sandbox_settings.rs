//! The person's settings for a project's sandbox.

use std::path::{Path, PathBuf};

use model::{Error, Project, Result, SandboxSettings, Workspace};
use process::{Environment, Places};
use protocol::{ConfigureSandbox, Sandbox, SandboxStatus};

use super::Sandboxes;

const MAX_FOLDERS: usize = 32;

impl Sandboxes {
    pub(crate) async fn status(
        &self,
        workspace: Workspace,
        environment: &Environment,
    ) -> Result<Sandbox> {
        let policy = self.policy(&workspace, false, environment).await?;
        self.core
            .db(move |db| {
                let status = match policy.mechanism() {
                    Ok(it) => SandboxStatus::Sandboxed { mechanism: it.name().to_owned() },
                    Err(why) => SandboxStatus::NotSandboxed { why },
                };
                Ok(Sandbox { status, settings: db.sandbox(&workspace.project)? })
            })
            .await
    }

    /// Changes a project's settings. A relative folder starts at `from`, or else in the project.
    pub(crate) async fn configure(
        &self,
        project: Project,
        change: ConfigureSandbox,
        from: Option<PathBuf>,
        environment: Environment,
    ) -> Result<SandboxSettings> {
        let ConfigureSandbox { enabled, network, allow_unsandboxed, add, remove, .. } = change;
        let data = self.core.home.path().to_owned();
        let save = move |db: &store::Database| {
            let absolute = |path: PathBuf| match (path.strip_prefix("~"), environment.home()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => from.as_ref().unwrap_or(&project.path).join(path),
            };
            let mut settings = db.sandbox(&project.id)?;
            settings.enabled = enabled.unwrap_or(settings.enabled);
            settings.network = network.unwrap_or(settings.network);
            settings.allow_unsandboxed = allow_unsandboxed.unwrap_or(settings.allow_unsandboxed);
            let folders = &mut settings.folders;
            if let Some(named) = remove.map(absolute) {
                let real = dunce::canonicalize(&named).ok();
                let at = folders.iter().position(|it| *it == named || Some(it) == real.as_ref());
                folders.remove(at.ok_or_else(|| {
                    Error::not_found(format!("{} was not added.", named.display()))
                        .hint("`signalbox sandbox` lists the folders.")
                })?);
            }
            if let Some(named) = add.map(absolute) {
                let real = addable(&named, [&data, &project.path], &environment)?;
                folders.retain(|folder| *folder != real);
                folders.push(real);
            }
            if folders.len() > MAX_FOLDERS {
                return Err(Error::invalid(format!("A project can add {MAX_FOLDERS} folders."))
                    .hint("Remove one first."));
            }
            db.set_sandbox(&project.id, &settings).map(|()| settings)
        };
        self.core.db(save).await
    }
}

/// The real path of a folder that may be made writable.
fn addable(folder: &Path, own: [&Path; 2], environment: &Environment) -> Result<PathBuf> {
    let real =
        dunce::canonicalize(folder).ok().filter(|real| real.is_dir() && real.to_str().is_some());
    let real = real.ok_or_else(|| {
        Error::not_found(format!("{} is not a folder.", folder.display()))
            .hint("Make it first, or choose another.")
    })?;
    let Places { home, secrets, run_later, .. } = Places::of(environment);
    let [data, project] = own.map(Path::to_owned);
    let programs = environment.get("PATH").into_iter().flat_map(std::env::split_paths);
    let programs = programs.filter(|folder| folder.is_absolute()).collect();
    // Each with whether a folder inside it is refused too.
    let refused: [(Vec<PathBuf>, bool, &str); 6] = [
        (home.into_iter().collect(), false, "your home folder, with its shell profiles"),
        (vec![data], true, "Signalbox's own data"),
        (vec![project], true, "the project folder, which changes only when you land"),
        (secrets.into_iter().filter(|it| !it.ends_with("run")).collect(), true, "credentials"),
        (run_later, true, "what programs outside the sandbox run or obey"),
        (programs, false, "programs on your PATH"),
    ];
    for (places, also_inside, what) in refused {
        let mut places = places.into_iter().map(|it| dunce::canonicalize(&it).unwrap_or(it));
        let overlaps =
            |it: &PathBuf| it.starts_with(&real) || (also_inside && real.starts_with(it));
        if let Some(place) = places.find(overlaps) {
            let (real, place) = (real.display(), place.display());
            return Err(Error::invalid(format!("{real} would open up {what}: {place}."))
                .hint("Choose a narrower folder, or let the agent ask for single commands."));
        }
    }
    Ok(real)
}
