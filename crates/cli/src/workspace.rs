//! `signalbox workspace …`

use std::path::PathBuf;
use std::process::ExitCode;

use model::{Error, Loss, LossReason, Result, Workspace, WorkspaceState};
use protocol::{
    ArchiveWorkspace, Archiving, CollidesWith, Collision, CreateWorkspace, InProject, InWorkspace,
    JobState, Nothing, ProjectPath, RenameWorkspace, Retarget, Reveal, Script, WorkspaceRef, call,
};
use serde_json::json;
use server::Client;

use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, BOLD, DIM, inert, say, size};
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
        /// Work on this branch, local or remote, in place of a new one
        #[arg(long)]
        branch: Option<String>,
        /// Stack it on this task's files, uncommitted ones too, and follow them
        #[arg(long, value_name = "TASK", conflicts_with_all = ["base", "branch"])]
        on: Option<String>,
    },
    /// List the project's workspaces
    List {
        /// Archived ones too
        #[arg(long)]
        all: bool,
    },
    /// List the conflicts that landing would meet, uncommitted work included
    Conflicts,
    /// Merge into a workspace its base or its parent, and what others pushed to its branch
    Update {
        #[command(flatten)]
        named: Named,
        /// Take back a merge that is unfinished
        #[arg(long)]
        abort: bool,
    },
    /// Take one side of a conflict whole
    Resolve(land::Resolve),
    /// Change the branch that a workspace lands on, and take it off its stack
    Retarget {
        #[command(flatten)]
        named: Named,
        branch: String,
    },
    /// Add a worktree of your own
    Attach { path: PathBuf },
    /// Take an attached worktree off the list, and leave its folder
    Detach { name: String },
    /// Give a workspace another name. Its folder and branch keep theirs
    Rename { name: String, to: String },
    /// Open a workspace in your editor
    Open {
        name: String,
        /// The editor's command, such as `code` [default: the first that is installed]
        #[arg(long)]
        editor: Option<String>,
        /// Open it in the file manager
        #[arg(long, conflicts_with = "editor")]
        folder: bool,
    },
    /// End a workspace's processes, keep its work, and free its folder
    Archive {
        name: String,
        /// Go on though some things cannot be kept
        #[arg(long)]
        force: bool,
    },
    /// Bring back a workspace that was archived, or deleted from outside
    Restore { name: String },
    /// Delete an archived workspace for good, with its uncommitted files and chats
    Purge { name: String },
}

impl Workspaces {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let at = |name: String| InWorkspace { workspace: WorkspaceRef(name) };
        let done = |sentence: String| {
            invocation.print(&Nothing {}, |_| say(inert(sentence)));
            Ok(ExitCode::SUCCESS)
        };
        let mut sets_up = matches!(self, Self::New { .. });
        let workspace = match self {
            Self::New { name, base, branch, on } => {
                let create =
                    CreateWorkspace { name, base, branch, on: on.map(WorkspaceRef), project: None };
                client.call::<call::workspace_create>(create).await?
            }
            Self::List { all } => {
                let mut listed = client.call::<call::workspace_list>(InProject::default()).await?;
                listed.retain(|it| all || it.state != WorkspaceState::Archived);
                invocation.print(&listed, |listed| table(listed));
                return Ok(ExitCode::SUCCESS);
            }
            Self::Conflicts => {
                let all = client.call::<call::workspace_conflicts>(InProject::default()).await?;
                invocation.print(&all, |all| collisions(all));
                return Ok(ExitCode::SUCCESS);
            }
            Self::Update { named, abort } => return land::update(invocation, named, abort).await,
            Self::Resolve(resolve) => return resolve.perform(invocation).await,
            Self::Retarget { named, branch } => {
                let retarget =
                    Retarget { workspace: named.workspace(&client).await?, base: branch };
                client.call::<call::workspace_retarget>(retarget).await?
            }
            Self::Attach { path } => {
                client.call::<call::project_open>(ProjectPath { path }).await?.workspace
            }
            Self::Detach { name } => client.call::<call::workspace_detach>(at(name)).await?,
            Self::Rename { name, to } => {
                let rename = RenameWorkspace { workspace: WorkspaceRef(name), name: to };
                client.call::<call::workspace_rename>(rename).await?
            }
            Self::Open { name, mut editor, folder } => {
                if editor.is_none() && !folder {
                    let installed = client.call::<call::editor_list>(Nothing {}).await?;
                    editor = installed.into_iter().next().map(|editor| editor.id);
                }
                let reveal = Reveal { workspace: WorkspaceRef(name.clone()), editor };
                client.call::<call::workspace_reveal>(reveal).await?;
                return done(format!("Opening {name}."));
            }
            Self::Archive { name, force } => match archive(&client, &name, force).await? {
                Archiving::Archived { workspace } => *workspace,
                Archiving::WouldLose { losses } => return Ok(refuse(invocation, &name, &losses)),
                Archiving::Busy { .. } => {
                    return Err(Error::internal("terminals were not to be spared"));
                }
            },
            Self::Restore { name } => {
                let restored = client.call::<call::workspace_restore>(at(name.clone())).await?;
                let scripts = client.call::<call::script_list>(at(name)).await?.scripts;
                sets_up = scripts
                    .iter()
                    .any(|it| it.script == Script::Setup && it.state == Some(JobState::Running));
                restored
            }
            Self::Purge { name } => {
                client.call::<call::workspace_purge>(at(name.clone())).await?;
                return done(format!("{name} is deleted for good."));
            }
        };
        workspace.warnings.iter().for_each(output::warn);
        invocation.print(&workspace, |one| table(std::slice::from_ref(one)));
        if sets_up {
            script::wait_for_setup(invocation, &workspace).await?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Archives a workspace. Even with `force`, each loss is named before it happens.
async fn archive(client: &Client, name: &str, force: bool) -> Result<Archiving> {
    let mut discard = Vec::new();
    loop {
        let request = ArchiveWorkspace {
            workspace: WorkspaceRef(name.into()),
            discard: Some(discard.clone()),
            spare_terminals: None,
        };
        match client.call::<call::workspace_archive>(request).await? {
            Archiving::WouldLose { losses } if force => {
                let fresh: Vec<_> =
                    losses.into_iter().filter(|it| !discard.contains(&it.path)).collect();
                fresh
                    .iter()
                    .for_each(|loss| output::warn(format_args!("deleting {}", described(loss))));
                discard.extend(fresh.into_iter().map(|loss| loss.path));
            }
            outcome => return Ok(outcome),
        }
    }
}

fn refuse(invocation: &Invocation, name: &str, losses: &[Loss]) -> ExitCode {
    let list: String = losses.iter().map(|loss| format!("\n  {}", described(loss))).collect();
    let error =
        Error::invalid(format!("{name} was not archived, as an archive cannot keep:{list}"))
            .hint("Save what you need of these, then pass --force to delete them.");
    output::complain(&error);
    if invocation.json {
        let Error { code, message, hint } = error;
        output::json(&json!({ "code": code, "message": message, "hint": hint, "losses": losses }));
    }
    ExitCode::FAILURE
}

fn described(Loss { path, reason, bytes }: &Loss) -> String {
    match reason {
        LossReason::Ignored => format!("{path} (ignored by git, {})", size(*bytes)),
        LossReason::Submodule => format!("{path} (a submodule with commits or changes of its own)"),
        LossReason::Unreadable => format!("{path} (it cannot be read)"),
        LossReason::Unfinished => "the state of an unfinished rebase, bisect or cherry-pick".into(),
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

pub(crate) fn table(workspaces: &[Workspace]) {
    let branch = |workspace: &Workspace| inert(workspace.branch.as_deref().unwrap_or("(detached)"));
    let names = workspaces.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
    let branches = workspaces.iter().map(|it| branch(it).chars().count()).max().unwrap_or(0);
    for workspace in workspaces {
        let (name, path) = (inert(&workspace.name), inert(workspace.path.display()));
        let place = match workspace.state {
            WorkspaceState::Present => format!("{DIM}{path}{DIM:#}"),
            WorkspaceState::Missing => format!("{AMBER}missing{AMBER:#} from {path}"),
            WorkspaceState::Archived => "archived".to_owned(),
        };
        let branch = branch(workspace);
        let parent = workspaces.iter().find(|it| Some(&it.id) == workspace.stacked_on.as_ref());
        let stack = parent.map(|it| format!("  on {}", inert(&it.name))).unwrap_or_default();
        say(format_args!("{BOLD}{name:names$}{BOLD:#}  {branch:branches$}  {place}{stack}"));
    }
}
