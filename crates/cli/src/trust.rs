use std::process::ExitCode;

use model::{Result, TrustKind};
use protocol::{ChangeTrust, call};

use crate::invocation::{Invocation, Named};
use crate::output::{self, BOLD, DIM, inert, say};

#[derive(clap::Args)]
pub(crate) struct Trust {
    #[command(flatten)]
    named: Named,
    /// Trust nothing in this project any more
    #[arg(long)]
    revoke: bool,
}

impl Trust {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let change = ChangeTrust { workspace: self.named.workspace(&client).await?, hashes: None };
        let trust = match self.revoke {
            true => client.call::<call::trust_revoke>(change).await?,
            false => client.call::<call::trust_grant>(change).await?,
        };
        trust.problems.iter().for_each(output::problem);
        invocation.print(&trust, |trust| {
            say(match (trust.items.is_empty(), self.revoke) {
                (true, _) => "This project has nothing that needs trust.",
                (false, true) => "No longer trusted:",
                (false, false) => "Trusted as they stand; an edit to one asks again:",
            });
            for item in &trust.items {
                let kind = match item.kind {
                    TrustKind::Skill => "skill",
                    TrustKind::Template => "template",
                    TrustKind::Role => "role",
                    TrustKind::Script => "script",
                    TrustKind::McpServer => "server",
                };
                let (name, path) = (inert(&item.name), inert(&item.path));
                say(format_args!("  {kind:9}{BOLD}{name}{BOLD:#}  {DIM}{path}{DIM:#}"));
                if matches!(item.kind, TrustKind::Script | TrustKind::McpServer) {
                    item.text
                        .lines()
                        .for_each(|line| say(format_args!("{:13}{}", "", inert(line))));
                }
            }
            if !self.revoke && trust.items.iter().any(|item| item.kind == TrustKind::McpServer) {
                say("An MCP server runs outside the sandbox, with your rights.");
            }
        });
        Ok(ExitCode::SUCCESS)
    }
}
