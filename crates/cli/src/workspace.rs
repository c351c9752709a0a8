//! `signalbox workspace …`

use std::process::ExitCode;

use model::{Result, Workspace};
use protocol::{CreateWorkspace, InProject, call};

use crate::invocation::Invocation;
use crate::output::{self, BOLD, DIM, inert, say};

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
            }
            Self::List => {
                let all = client.call::<call::workspace_list>(InProject::default()).await?;
                invocation.print(&all, |all| table(all));
            }
        }
        Ok(ExitCode::SUCCESS)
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
