//! The `signalbox` command: a client of the host, and the headless host itself. It links no GUI
//! library and holds no product logic.

mod agents;
mod attempts;
mod auth;
mod call;
mod changes;
mod commit;
mod desktop;
mod device;
mod doctor;
mod history;
mod invocation;
mod land;
mod mcp;
mod models;
mod output;
mod pdf_text;
mod plugin;
mod pr;
mod project;
mod push;
mod run;
mod sandbox;
mod script;
mod serve;
mod spec;
mod sync;
mod trust;
mod tryout;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use model::Result;

use crate::invocation::{Invocation, Named};

/// Agents write, you review. With no command, opens the desktop app.
#[derive(Parser)]
#[command(name = "signalbox", version, propagate_version = true)]
struct Arguments {
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Print only JSON on standard output
    #[arg(long, global = true)]
    json: bool,
    /// A repository to open in the desktop app
    path: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Give an agent a task, and wait until all of its work has ended
    Run(run::Run),
    /// Compare the attempts at one prompt, or keep one
    Attempts(attempts::Attempts),
    /// Add, list, rename and forget projects
    #[command(subcommand)]
    Project(project::Projects),
    /// Make, list, archive and restore workspaces
    #[command(subcommand)]
    Workspace(workspace::Workspaces),
    /// List how a workspace differs from its base
    Changes(Named),
    /// List a workspace's turns and reverts
    History(Named),
    /// Take the latest turn out of the files, and keep every other edit
    Undo(history::Steps),
    /// Put back what was last undone or reverted
    Redo(history::Steps),
    /// Take the change to one file, or one hunk of it, out of a workspace
    Revert(history::Revert),
    /// Commit the project folder's files
    Commit(commit::Commit),
    /// Show what snapshots, worktrees, archives and package caches take up
    Storage(project::Storage),
    /// Bring a workspace's files onto its base branch
    Land(land::Land),
    /// Push a workspace's branch, and open a pull or merge request
    Push(push::Push),
    /// Fetch, and fast-forward the project folder's branch
    Sync(sync::Sync),
    /// Follow, review and merge pull requests
    #[command(subcommand)]
    Pr(pr::PullRequests),
    /// Put a task's files in the project folder, or take them out again
    Try(tryout::Try),
    /// Run the project's setup, check or run command in a workspace
    Script(script::Start),
    /// Show or change the project's sandbox
    Sandbox(sandbox::Sandbox),
    /// Show and check the specs, and find those that have drifted
    #[command(subcommand)]
    Spec(spec::Specs),
    /// Trust this project's scripts, MCP servers, skills, hooks and plugins as they stand
    Trust(trust::Trust),
    /// List the instructions, skills, commands, roles and hooks that were found
    Extensions(Named),
    /// Install, list, update and remove plugins
    #[command(subcommand)]
    Plugin(plugin::Plugins),
    /// Serve the spec tools to an editor or agent, over MCP on standard input and output
    Mcp(mcp::Mcp),
    /// Run the host in the foreground, and serve the UI and the protocol to browsers
    Serve(serve::Serve),
    /// Give phones and other computers tokens that last, and revoke them
    #[command(subcommand)]
    Device(device::Devices),
    /// List the models that you can reach
    Models(models::Models),
    /// List other vendors' agents, check one, or sign in to it
    Agents(agents::Agents),
    /// Keep API keys in the system's keychain
    #[command(subcommand)]
    Auth(auth::Auth),
    /// Say what works here: git, sandbox, keychain, providers
    Doctor,
    /// Call a protocol method
    Call(call::Call),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Be the host for as long as a command needs one
    #[command(hide = true)]
    Host,
    /// Print the text of the PDF on standard input
    #[command(hide = true)]
    PdfText,
}

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let json = arguments.json;
    perform(arguments).await.unwrap_or_else(|error| {
        output::complain(&error);
        if json {
            output::json(&error);
        }
        ExitCode::FAILURE
    })
}

async fn perform(Arguments { directory, json, path, command }: Arguments) -> Result<ExitCode> {
    let invocation = Invocation::new(directory, json)?;
    let Some(command) = command else { return desktop::open(&invocation, path) };
    if let Some(path) = path {
        output::wrong_usage(format!("unexpected {path:?} before the command; use -C for a folder"));
    }
    match command {
        Command::Run(run) => run.perform(&invocation).await,
        Command::Attempts(attempts) => attempts.perform(&invocation).await,
        Command::Workspace(command) => command.perform(&invocation).await,
        Command::Changes(named) => changes::list(&invocation, named).await,
        Command::Project(command) => command.perform(&invocation).await,
        Command::History(named) => history::list(&invocation, named).await,
        Command::Undo(steps) => steps.perform(&invocation, true).await,
        Command::Redo(steps) => steps.perform(&invocation, false).await,
        Command::Revert(revert) => revert.perform(&invocation).await,
        Command::Commit(commit) => commit.perform(&invocation).await,
        Command::Storage(storage) => storage.perform(&invocation).await,
        Command::Land(land) => land.perform(&invocation).await,
        Command::Push(push) => push.perform(&invocation).await,
        Command::Sync(sync) => sync.perform(&invocation).await,
        Command::Pr(command) => command.perform(&invocation).await,
        Command::Try(tryout) => tryout.perform(&invocation).await,
        Command::Script(start) => start.perform(&invocation).await,
        Command::Sandbox(sandbox) => sandbox.perform(&invocation).await,
        Command::Spec(command) => command.perform(&invocation).await,
        Command::Trust(trust) => trust.perform(&invocation).await,
        Command::Extensions(named) => plugin::extensions(&invocation, named).await,
        Command::Plugin(command) => command.perform(&invocation).await,
        Command::Mcp(mcp) => mcp.perform(&invocation).await,
        Command::Serve(serve) => serve.perform(&invocation).await,
        Command::Device(command) => command.perform(&invocation),
        Command::Models(models) => models.perform(&invocation).await,
        Command::Agents(agents) => agents.perform(&invocation).await,
        Command::Auth(auth) => auth.perform(&invocation).await,
        Command::Doctor => doctor::perform(&invocation).await,
        Command::Call(call) => call.perform(&invocation).await,
        Command::Completions { shell } => Ok(print_completions(shell)),
        Command::Host => Ok(serve::headless().await),
        Command::PdfText => pdf_text::perform(),
    }
}

fn print_completions(shell: clap_complete::Shell) -> ExitCode {
    // Written straight out, it would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "signalbox", &mut script);
    output::say(format_args!("{}", String::from_utf8_lossy(&script).trim_end()));
    ExitCode::SUCCESS
}
