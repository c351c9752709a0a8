//! Builds a policy from the project's settings, the person's tools and what is to run.

use std::path::PathBuf;
use std::sync::Arc;

use git::{Checkout, Repository};
use model::{CONNECT, Endpoint, Error, Grant, NetworkMode, Result, SandboxSettings, Workspace};
use process::{Environment, GitLink, Mechanism, Policy};

use super::settings::Limits;
use super::{Purpose, Sandboxes};
use crate::core::Core;
use crate::exec::environment::SecretFilter;
use crate::workspace::OpenProject;

const SWITCHED_OFF: &str = "The sandbox is switched off for this project.";

/// All that one workspace's policies are made from.
pub(super) struct Inputs {
    pub(super) core: Arc<Core>,
    pub(super) workspace: Workspace,
    pub(super) open: Arc<OpenProject>,
    pub(super) settings: SandboxSettings,
    pub(super) offered: Result<Mechanism, String>,
    /// The project's environment, with its secrets.
    pub(super) persons: Environment,
    pub(super) secrets: SecretFilter,
    /// The folder of every project.
    projects: Vec<PathBuf>,
}

pub(super) struct Built {
    pub(super) policy: Policy,
    pub(super) environment: Environment,
    pub(super) toolchains: Vec<PathBuf>,
    /// The variables and credentials that it holds back.
    pub(super) withheld: Vec<Grant>,
}

impl Sandboxes {
    pub(super) async fn inputs(
        &self,
        workspace: &Workspace,
        environment: Environment,
    ) -> Result<Inputs> {
        let id = workspace.project.clone();
        let (mut settings, projects) =
            self.core.db(move |db| Ok((db.sandbox(&id)?, db.projects()?))).await?;
        let mut secrets = self.environments.secret_filter(&settings.variables).await?;
        // What the person has shared with their own code is not for someone else's.
        if workspace.foreign.is_some() {
            (settings.credentials, settings.folders, settings.readable) = Default::default();
            secrets = secrets.sharing_nothing();
        }
        Ok(Inputs {
            core: self.core.clone(),
            workspace: workspace.clone(),
            open: self.workspaces.repository(&workspace.project).await?,
            offered: if settings.enabled {
                self.mechanism().await
            } else {
                Err(SWITCHED_OFF.to_owned())
            },
            persons: self.environments.without_port(workspace, environment).await?,
            secrets,
            projects: projects.into_iter().map(|project| project.path).collect(),
            settings,
        })
    }
}

impl Inputs {
    pub(super) fn repository(&self) -> &Repository {
        self.open.snapshots.repository()
    }

    pub(super) fn limits(&self) -> Limits<'_> {
        Limits {
            data: self.core.home.path(),
            project: &self.repository().folder.root,
            environment: &self.persons,
        }
    }

    /// It blocks.
    pub(super) fn build(&self, purpose: &Purpose) -> Result<Built> {
        let (Self { core, workspace, settings, .. }, repository) = (self, self.repository());
        let is_script = matches!(purpose, Purpose::Setup | Purpose::Run | Purpose::Apart { .. });
        let shared = if is_script { &settings.credentials[..] } else { &[] };
        let temp = match purpose {
            Purpose::Agent { temp, .. } | Purpose::Apart { temp, .. } => temp.clone(),
            _ if shared.is_empty() => core.home.private_temp(workspace),
            _ => core.home.scripts_temp(workspace),
        };
        let checkout = match purpose {
            Purpose::Apart { checkout, .. } => checkout.clone(),
            _ => self.open.checkout(workspace)?,
        };
        let root = dunce::canonicalize(&checkout.root)
            .map_err(|why| Error::io(format_args!("open {}", checkout.root.display()), why))?;
        let caches = match workspace.foreign {
            Some(_) => core.home.foreign_folder(workspace).join("caches"),
            None => core.home.private_caches(&workspace.project),
        };
        let mut built = self.with_tools([root, temp, caches], shared);
        let policy = &mut built.policy;

        let (read_only, reads_project) = match *purpose {
            Purpose::Chat { read_only, .. } | Purpose::Agent { read_only, .. } => {
                (read_only, false)
            }
            Purpose::Setup | Purpose::Run | Purpose::McpServer => (false, true),
            Purpose::LanguageServer => (true, false),
            Purpose::Apart { reads_project, .. } => (false, reads_project),
        };
        (policy.read_only, policy.is_offline) =
            (read_only, settings.network_mode == NetworkMode::Off);
        policy.writable.clone_from(&settings.folders);
        policy.local_ports = self.local_ports(purpose)?;
        policy.readable.push(core.home.path().join("skills"));
        if reads_project {
            self.read_project(policy);
        }
        if workspace.path != checkout.root && !reads_project {
            policy.hidden.push(workspace.path.clone());
        }
        let credentials = repository.credentials();
        credentials.iter().for_each(|secret| model::learn_secret(secret));
        policy.settings.extend(repository.global_settings_for_sandbox()?);
        policy.git =
            super::own_git::own_git(core, (&workspace.project, &self.open), &checkout, read_only)?;
        if policy.git.is_none() {
            policy.readable.push(repository.common_dir().to_owned());
        } else if !credentials.is_empty() {
            policy.hidden.push(repository.common_dir().join("config"));
        }
        if !read_only {
            protect_git(policy, repository, &checkout)?;
        }
        Ok(built)
    }

    /// A policy with the person's toolchains and their settings, and the credentials for `shared`.
    /// It blocks.
    pub(super) fn with_tools(&self, folders: [PathBuf; 3], shared: &[String]) -> Built {
        let Self { settings, persons, .. } = self;
        let (data, project) =
            (self.core.home.path().to_owned(), self.repository().folder.root.clone());
        let mut policy = Policy::new(self.offered.clone(), folders, persons);
        let mut written = vec![data.clone(), self.workspace.path.clone(), project.clone()];
        // A repository of dotfiles holds the toolchains too.
        written.retain(|folder| !self.holds_home(folder));
        let untrusted = [&written[..], &self.projects, &settings.folders].concat();
        let untrusted: Vec<_> = untrusted.into_iter().filter(|it| !self.holds_home(it)).collect();
        let toolchains = policy.read_toolchains(persons, &written, &untrusted);
        policy.readable.extend(settings.readable.iter().cloned());
        let is_granted = |path: &PathBuf| {
            settings.readable.iter().chain(&settings.folders).any(|it| path.starts_with(it))
        };
        policy
            .hidden
            .extend(self.projects.iter().chain([&project]).filter(|it| !is_granted(it)).cloned());
        policy.hidden.push(data);
        policy.hidden.extend(settings.revoked.iter().filter_map(|grant| match grant {
            Grant::Read { path } => Some(path.clone()),
            _ => None,
        }));

        let is_in = |list: &[String], host: &Endpoint| list.iter().any(|it| host.is_named_by(it));
        let tools = registries::settings(persons, &|host| is_in(shared, host));
        tools.credentials.iter().flat_map(|it| &it.secrets).for_each(|it| model::learn_secret(it));
        tools.readable.iter().for_each(|path| policy.read(path));
        let (environment, mut variables) = self.secrets.apply(persons.clone());
        variables.retain(|name| tools.variables.iter().all(|(rewritten, _)| rewritten != name));
        if policy.offered.is_ok() {
            let leading_out = environment.iter().filter_map(|(name, _)| name.to_str());
            policy.variables = leading_out
                .filter(|it| registries::leads_outside(it))
                .map(|it| (it.to_owned(), None))
                .collect();
        }
        policy.settings = tools.files;
        self.share_cargo_settings(&mut policy, &tools.credentials);

        let folder = environment.get(PROJECT_FOLDER).map(|it| (PROJECT_FOLDER, it.to_owned()));
        let environment = match policy.root == self.workspace.path || policy.root == project {
            true => environment.pointing_into(&policy.root, &[project]),
            false => environment.moved_to(&policy.root, &[self.workspace.path.clone(), project]),
        };
        let unshared =
            tools.credentials.iter().filter(|it| !is_in(&settings.credentials, &it.host));
        let mut withheld: Vec<_> =
            unshared.map(|it| Grant::Credential { host: it.host.to_string() }).collect();
        withheld.dedup();
        policy.unshared.clone_from(&withheld);
        withheld.extend(variables.into_iter().map(|name| Grant::Variable { name }));
        Built {
            policy,
            environment: environment.with(tools.variables).with(folder),
            toolchains,
            withheld,
        }
    }

    /// Lets commands read the project folder, unless that would be the whole of home, or they are
    /// someone else's.
    pub(super) fn read_project(&self, policy: &mut Policy) {
        let project = &self.repository().folder.root;
        if !self.holds_home(project) && self.workspace.foreign.is_none() {
            policy.hidden.retain(|hidden| hidden != project);
            policy.readable.push(project.clone());
        }
    }

    fn holds_home(&self, folder: &std::path::Path) -> bool {
        self.persons.home().is_some_and(|home| home.starts_with(folder))
    }

    /// cargo also reads `.cargo` in each folder above its own, and stops at a file that it sees and
    /// cannot open. So where nothing can hide the person's, it reads that in place of the copy.
    fn share_cargo_settings(&self, policy: &mut Policy, credentials: &[registries::Credential]) {
        let Some(home) = self.persons.home().filter(|home| policy.root.starts_with(home)) else {
            return;
        };
        let can_hide = matches!(policy.offered, Ok(Mechanism::Bubblewrap { .. }));
        for name in [".cargo/config.toml", ".cargo/config"] {
            let file = home.join(name);
            let is_clean = credentials.iter().all(|it| !it.found_in.ends_with(name))
                && std::fs::read_to_string(&file).is_ok_and(|text| {
                    !text.contains("token") && model::url_credentials(&text).is_empty()
                });
            if is_clean && !can_hide {
                policy.read(&file);
                policy.settings.retain(|(copy, _)| {
                    !copy.starts_with(".cargo") || copy.ends_with("credentials.toml")
                });
            }
        }
    }

    /// The machine's ports that are allowed for a whole project.
    fn local_ports(&self, purpose: &Purpose) -> Result<Vec<u16>> {
        let (db, project) = (&self.core.database, &self.workspace.project);
        let mut hosts = match purpose {
            Purpose::Agent { hosts, .. } => hosts.clone(),
            _ => Vec::new(),
        };
        if self.settings.network {
            let answered = db.permissions(project)?.into_iter().filter(|it| it.chat.is_none());
            hosts.extend(answered.filter_map(|it| Some(it.key.strip_prefix(CONNECT)?.to_owned())));
            hosts.extend(self.settings.hosts.iter().cloned());
        }
        let port =
            |host: &String| host.strip_prefix(Endpoint::LOCALHOST)?.strip_prefix(':')?.parse().ok();
        Ok(hosts.iter().filter_map(port).collect())
    }
}

/// The variable that holds the project folder's path.
pub(crate) const PROJECT_FOLDER: &str = "SIGNALBOX_PROJECT_FOLDER";

/// Keeps commands from whatever git, outside the sandbox, would run or obey.
fn protect_git(policy: &mut Policy, repository: &Repository, checkout: &Checkout) -> Result<()> {
    if repository.folder.root.starts_with(&policy.root) || !policy.writable.is_empty() {
        protect_levers(policy, repository)?;
    }
    if policy.root != repository.folder.root {
        let own = GitLink { folder: policy.root.clone(), git_dir: Some(checkout.git_dir.clone()) };
        if matches!(policy.offered, Ok(Mechanism::Landlock { .. })) {
            // A host that was killed could not look after its last command.
            own.fix(&policy.temp);
        }
        policy.links.push(own);
    }
    for folder in checkout.submodule_folders()? {
        match GitLink::found_in(folder.clone()) {
            Some(link) => policy.links.push(link),
            None => policy.protected.push(folder.join(".git")),
        }
    }
    Ok(())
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
