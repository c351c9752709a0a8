//! `signalbox workspace …`

use std::process::ExitCode;

use model::{Result, Workspace};
use protocol::{CollidesWith, Collision, CreateWorkspace, InProject, call};

use crate::invocation::{Invocation, Named};
use crate::output::{self, BOLD, DIM, inert, say};
use crate::{land, script};

#[derive(clap::Subcommand)]
pub(crate) enum Workspaces {
    /// Make a worktree on a branch of its own
    New {
        /// If it is taken, a free name like it is used
        name: String,
        /// What to start from, and land on [default: the project folder's branch]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// List the project's workspaces
    List,
    /// List the conflicts that landing would meet, uncommitted work included
    Conflicts,
    /// Merge the base into a workspace
    Update(Named),
}

impl Workspaces {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        match self {
            Self::New { name, base } => {
                let create = CreateWorkspace { name, base, ..Default::default() };
                let workspace = client.call::<call::workspace_create>(create).await?;
                workspace.warnings.iter().for_each(output::warn);
                invocation.print(&workspace, |made| table(std::slice::from_ref(made)));
                script::wait_for_setup(invocation, &workspace).await?;
            }
            Self::Conflicts => {
                let all = client.call::<call::workspace_conflicts>(InProject::default()).await?;
                invocation.print(&all, |all| collisions(all));
            }
            Self::Update(named) => return land::update(invocation, named).await,
            Self::List => {
                let all = client.call::<call::workspace_list>(InProject::default()).await?;
                invocation.print(&all, |all| table(all));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn collisions(all: &[Collision]) {
    if all.is_empty() {
        say("No conflicts are foreseen.");
    }
    for Collision { workspaces, with, paths } in all {
        let link = match with {
            CollidesWith::Workspace => " would conflict with ",
            CollidesWith::Base => " would conflict with its base, ",
            CollidesWith::Merge => " has unresolved conflicts with its base, ",
        };
        say(format_args!("{BOLD}{}{BOLD:#}", inert(workspaces.join(link))));
        paths.iter().for_each(|path| say(format_args!("  {}", inert(path))));
    }
}

fn table(workspaces: &[Workspace]) {
    let branch = |workspace: &Workspace| inert(workspace.branch.as_deref().unwrap_or("(detached)"));
    let names = workspaces.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
    let branches = workspaces.iter().map(|it| branch(it).chars().count()).max().unwrap_or(0);
    for workspace in workspaces {
        let (name, path) = (inert(&workspace.name), inert(workspace.path.display()));
        let branch = branch(workspace);
        say(format_args!("{BOLD}{name:names$}{BOLD:#}  {branch:branches$}  {DIM}{path}{DIM:#}"));
    }
}
