use std::process::ExitCode;

use model::Result;
use protocol::{InWorkspace, call};

use crate::invocation::{Invocation, Named};
use crate::output::{self, DIM, say};

pub(crate) async fn list(invocation: &Invocation, named: Named) -> Result<ExitCode> {
    let client = invocation.client().await?;
    let place = InWorkspace { workspace: named.workspace(&client).await? };
    let changes = client.call::<call::workspace_changes>(place).await?;
    invocation.print(&changes, |changes| {
        if changes.files.is_empty() {
            say("No changes.");
        }
        changes.files.iter().for_each(|file| say(output::file_line(file)));
        changes.skipped.iter().for_each(output::skipped);
        say(format_args!("{DIM}Snapshot {}{DIM:#}", changes.snapshot));
    });
    Ok(ExitCode::SUCCESS)
}
