//! `signalbox sandbox`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use model::Result;
use protocol::{ConfigureSandbox, InWorkspace, SandboxStatus, call};

use crate::invocation::{Invocation, Named};
use crate::output::{AMBER, BOLD, GREEN, inert, say};

#[derive(clap::Args)]
pub(crate) struct Sandbox {
    #[command(flatten)]
    named: Named,
    /// Switch the sandbox itself on or off for this project
    switch: Option<Switch>,
    /// Whether commands, setup, check and web_fetch reach the network
    #[arg(long)]
    network: Option<Switch>,
    /// What the agent's commands do where there is no sandbox
    #[arg(long)]
    unsandboxed: Option<Unsandboxed>,
    /// Make a folder writable
    #[arg(long, value_name = "DIR")]
    add: Option<PathBuf>,
    /// Take an added folder away
    #[arg(long, value_name = "DIR")]
    remove: Option<PathBuf>,
}

#[derive(Clone, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(Clone, PartialEq, ValueEnum)]
enum Unsandboxed {
    Ask,
    Allow,
}

impl Sandbox {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let workspace = self.named.workspace(&client).await?;
        let change = ConfigureSandbox {
            project: None,
            enabled: self.switch.map(|it| it == Switch::On),
            network: self.network.map(|it| it == Switch::On),
            allow_unsandboxed: self.unsandboxed.map(|it| it == Unsandboxed::Allow),
            add: self.add,
            remove: self.remove,
        };
        if change != ConfigureSandbox::default() {
            client.call::<call::sandbox_configure>(change).await?;
        }
        let status = client.call::<call::sandbox_status>(InWorkspace { workspace }).await?;
        invocation.print(&status, |protocol::Sandbox { status, settings }| {
            let row = |name: &str, value: &str| say(format_args!("{BOLD}{name:12}{BOLD:#}{value}"));
            match status {
                SandboxStatus::Sandboxed { mechanism } => {
                    say(format_args!("{GREEN}Sandboxed{GREEN:#} with {mechanism}."));
                }
                SandboxStatus::NotSandboxed { why } => {
                    say(format_args!("{AMBER}Not sandboxed.{AMBER:#} {}", inert(why)));
                }
            }
            row("network", if settings.network { "on" } else { "off" });
            row("unsandboxed", if settings.allow_unsandboxed { "allow" } else { "ask" });
            settings.folders.iter().for_each(|folder| row("writable", &inert(folder.display())));
        });
        Ok(ExitCode::SUCCESS)
    }
}
