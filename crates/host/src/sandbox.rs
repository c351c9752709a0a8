//! Each workspace's sandbox policy, and the person's settings for it.

use std::path::{Path, PathBuf};

use git::{Checkout, Repository};
use model::{Error, ProjectId, Result, SandboxSettings, Workspace};
use process::{Environment, GitLink, Mechanism, Places, Policy};
use protocol::{ConfigureSandbox, Finding, InWorkspace, Sandbox, SandboxMethods, SandboxStanding};

use crate::{Host, Session, blocking};

const MOST_FOLDERS: usize = 32;
const SWITCHED_OFF: &str = "The sandbox is switched off for this project.";

/// Where commands are to run.
pub(crate) struct Confined {
    pub(crate) checkout: Checkout,
    pub(crate) temp: PathBuf,
    pub(crate) read_only: bool,
}

impl Host {
    /// Probed once, with the host's own environment: a client's `PATH` may lead into a workspace.
    async fn mechanism(&self) -> Result<Mechanism, String> {
        let probe = || async { Mechanism::probe(&self.environment().await).await };
        self.mechanism.get_or_init(probe).await.clone()
    }

    pub(crate) async fn sandbox_finding(&self) -> Finding {
        let install =
            cfg!(target_os = "linux").then_some("Install bubblewrap, and restart Signalbox.");
        let (ok, detail, hints) = match self.mechanism().await {
            Ok(mechanism) => {
                let partial = matches!(mechanism, Mechanism::Landlock { .. });
                let hints = [
                    partial.then_some("It serves tasks' worktrees, but not the project folder."),
                    install.filter(|_| partial),
                    mechanism
                        .refuses_sockets()
                        .then_some("Commands cannot use Unix sockets on this kernel."),
                ];
                (true, mechanism.name().to_owned(), hints)
            }
            Err(why) => {
                let asks =
                    "Each of the agent's commands asks first, unless its project allows them.";
                (false, why, [Some(asks), install, None])
            }
        };
        let hint = hints.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Finding { ok, detail, hint: Some(hint).filter(|hint| !hint.is_empty()) }
    }

    pub(crate) fn private_temp(&self, workspace: &Workspace) -> PathBuf {
        self.home.path().join("tmp").join(workspace.id.as_str())
    }

    /// A project's own, so that one repository's agents cannot poison another's builds.
    pub(crate) fn private_caches(&self, project: &ProjectId) -> PathBuf {
        self.home.path().join("caches").join(project.as_str())
    }

    pub(crate) async fn policy(
        &self,
        workspace: &Workspace,
        read_only: bool,
        environment: &Environment,
    ) -> Result<Policy> {
        let (open, task) = (self.repository(&workspace.project).await?, workspace.clone());
        let checkout = blocking(move || open.checkout(&task)).await?;
        let place = Confined { checkout, temp: self.private_temp(workspace), read_only };
        self.policy_at(&workspace.project, place, environment).await
    }

    pub(crate) async fn policy_at(
        &self,
        project: &ProjectId,
        Confined { checkout, temp, read_only }: Confined,
        environment: &Environment,
    ) -> Result<Policy> {
        let (open, id) = (self.repository(project).await?, project.clone());
        let SandboxSettings { enabled, network, folders, .. } =
            self.db(move |db| db.sandbox(&id)).await?;
        let offered = if enabled { self.mechanism().await } else { Err(SWITCHED_OFF.to_owned()) };
        let caches = self.private_caches(project);
        let (data, environment) = (self.home.path().to_owned(), environment.clone());
        blocking(move || {
            let repository = open.snapshots.repository();
            let root = dunce::canonicalize(&checkout.root)
                .map_err(|why| Error::io(format_args!("open {}", checkout.root.display()), why))?;
            let mut policy = Policy::new(offered, [root.clone(), temp, caches], &environment);
            (policy.read_only, policy.network, policy.writable) = (read_only, network, folders);
            policy.readable.extend([data.join("skills"), repository.common_dir().to_owned()]);
            policy.hidden.push(data);
            if read_only {
                return Ok(policy);
            }
            if repository.folder.root.starts_with(&root) || !policy.writable.is_empty() {
                protect_levers(&mut policy, repository)?;
            }
            if root != repository.folder.root {
                let own = GitLink { folder: root, git_dir: Some(checkout.git_dir.clone()) };
                if matches!(policy.offered, Ok(Mechanism::Landlock { .. })) {
                    // A host that was killed could not look after its last command.
                    own.mend(&policy.temp);
                }
                policy.links.push(own);
            }
            for folder in checkout.submodule_folders()? {
                match GitLink::found_in(folder.clone()) {
                    Some(link) => policy.links.push(link),
                    None => policy.protected.push(folder.join(".git")),
                }
            }
            Ok(policy)
        })
        .await
    }

    /// Where a chat's tools work, and under which policy.
    pub(crate) async fn bench(
        self: &std::sync::Arc<Self>,
        chat: &store::Chat,
        workspace: &Workspace,
        environment: &Environment,
    ) -> Result<tools::Bench> {
        let mut policy = self.policy(workspace, chat.read_only, environment).await?;
        policy.readable.push(self.output_dir(&chat.id));
        Ok(tools::Bench {
            root: workspace.path.clone(),
            project_folder: self.project_files(&workspace.project).await?.0,
            environment: self.environment_in(workspace, environment).await?,
            jobs: self.jobs_of(&chat.id, &workspace.id),
            skill_folders: Vec::new(),
            output_dir: self.output_dir(&chat.id),
            policy: policy.into(),
            witness: None,
        })
    }
}

fn protect_levers(policy: &mut Policy, repository: &Repository) -> Result<()> {
    let hooks = repository.hooks()?;
    // Only what exists can be protected, and git ignores an empty folder.
    if policy.offered.is_ok() && hooks.starts_with(&policy.root) {
        let _ = std::fs::create_dir_all(&hooks);
    }
    policy.protected.extend(repository.levers(&hooks)?);
    Ok(())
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

#[async_trait::async_trait]
impl SandboxMethods for Session {
    async fn sandbox_status(&self, InWorkspace { workspace }: InWorkspace) -> Result<Sandbox> {
        let workspace = self.workspace(&workspace).await?;
        let policy = self.host.policy(&workspace, false, &self.environment().await).await?;
        self.host
            .db(move |db| {
                let standing = match policy.mechanism() {
                    Ok(it) => SandboxStanding::Sandboxed { mechanism: it.name().to_owned() },
                    Err(why) => SandboxStanding::NotSandboxed { why },
                };
                Ok(Sandbox { standing, settings: db.sandbox(&workspace.project)? })
            })
            .await
    }

    async fn sandbox_configure(&self, change: ConfigureSandbox) -> Result<SandboxSettings> {
        let ConfigureSandbox { project, enabled, network, allow_unsandboxed, add, remove } = change;
        let (project, environment) = (self.project(project).await?, self.environment().await);
        let (data, from) = (self.host.home.path().to_owned(), self.directory.clone());
        let save = move |db: &store::Store| {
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
            if folders.len() > MOST_FOLDERS {
                return Err(Error::invalid(format!("A project can add {MOST_FOLDERS} folders."))
                    .hint("Remove one first."));
            }
            db.set_sandbox(&project.id, &settings).map(|()| settings)
        };
        self.host.db(save).await
    }
}
