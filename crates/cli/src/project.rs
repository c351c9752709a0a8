//! `signalbox project …` and `signalbox storage`

use std::path::PathBuf;
use std::process::ExitCode;

use model::{Project, Result, WorkspaceState};
use protocol::{CloneProject, CreateProject, InProject, Nothing, ProjectPath, RenameProject, call};

use crate::invocation::Invocation;
use crate::output::{BOLD, DIM, inert, say, size};

#[derive(clap::Subcommand)]
pub(crate) enum Projects {
    /// List the projects, most recently opened first
    List,
    /// Add the repository that holds a folder
    Open {
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Clone a repository into the current folder, and add it
    Clone { source: String, name: Option<String> },
    /// Make a repository in the current folder, and add it
    New { name: String },
    /// Show this project under another name
    Rename { name: String },
    /// Write NAME.signalbox in the project folder. A double-click on it opens the project
    Shortcut,
    /// Take this project off the list. Nothing is deleted, and opening it brings all back
    Forget,
}

impl Projects {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let (client, parent) = (invocation.client().await?, invocation.directory.clone());
        let project = match self {
            Self::List => {
                let all = client.call::<call::project_list>(Nothing {}).await?;
                invocation.print(&all, |all| all.iter().for_each(line));
                return Ok(ExitCode::SUCCESS);
            }
            Self::Shortcut => {
                let written = client.call::<call::project_shortcut>(InProject::default()).await?;
                invocation.print(&written, |it| say(format_args!("{}", inert(it.path.display()))));
                return Ok(ExitCode::SUCCESS);
            }
            Self::Open { path } => {
                client.call::<call::project_open>(ProjectPath { path }).await?.project
            }
            Self::Clone { source, name } => {
                client
                    .call::<call::project_clone>(CloneProject { source, parent, name })
                    .await?
                    .project
            }
            Self::New { name } => {
                client.call::<call::project_create>(CreateProject { parent, name }).await?.project
            }
            Self::Rename { name } => {
                client.call::<call::project_rename>(RenameProject { project: None, name }).await?
            }
            Self::Forget => client.call::<call::project_forget>(InProject::default()).await?,
        };
        invocation.print(&project, line);
        Ok(ExitCode::SUCCESS)
    }
}

fn line(project: &Project) {
    say(format_args!(
        "{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}",
        inert(&project.name),
        inert(project.path.display())
    ));
}

#[derive(clap::Args)]
pub(crate) struct Storage {
    /// First drop this project's old snapshots. Its past turns can then not be undone or redone
    #[arg(long)]
    prune: bool,
    /// First delete the packages that this project's sandboxed commands downloaded
    #[arg(long)]
    clear_caches: bool,
    /// First delete the clean checkouts in which this project's checks run
    #[arg(long)]
    clear_checkouts: bool,
}

impl Storage {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        if self.prune {
            client.call::<call::storage_prune>(InProject::default()).await?;
        }
        if self.clear_caches {
            client.call::<call::storage_clear_caches>(InProject::default()).await?;
        }
        if self.clear_checkouts {
            client.call::<call::storage_clear_checkouts>(InProject::default()).await?;
        }
        invocation.print(&client.call::<call::storage_report>(Nothing {}).await?, |report| {
            for used in report {
                line(&used.project);
                say(format_args!("{:>10}  snapshots", size(used.snapshots)));
                say(format_args!("{:>10}  package caches", size(used.caches)));
                say(format_args!("{:>10}  clean checkouts", size(used.checkouts)));
                for each in &used.workspaces {
                    let archived = each.workspace.state == WorkspaceState::Archived;
                    let mark = if archived { " (archived)" } else { "" };
                    say(format_args!(
                        "{:>10}  {}{mark}",
                        size(each.bytes),
                        inert(&each.workspace.name)
                    ));
                }
            }
        });
        Ok(ExitCode::SUCCESS)
    }
}
