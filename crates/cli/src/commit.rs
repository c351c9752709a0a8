use std::process::ExitCode;

use model::{Committed, Result, SnapshotId};
use protocol::{CommitFiles, WorkspaceRef, call};

use crate::invocation::Invocation;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Commit {
    /// The commit message
    #[arg(short, long)]
    message: String,
    /// Commit only if the files are still this snapshot, which `changes` prints
    #[arg(long, value_name = "ID")]
    snapshot: Option<String>,
}

impl Commit {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let (workspace, snapshot) = (WorkspaceRef("default".into()), self.snapshot.map(SnapshotId));
        let request = CommitFiles { workspace, message: self.message, snapshot };
        let outcome = invocation.client().await?.call::<call::workspace_commit>(request).await?;
        let (sentence, paths) = match &outcome {
            Committed::Committed { commit, paths } => {
                (format!("Committed {commit:.10}:"), &paths[..])
            }
            Committed::Empty => ("There is nothing to commit.".into(), &[][..]),
            Committed::Stale { paths } => {
                ("Not committed. These changed after that snapshot:".into(), &paths[..])
            }
            Committed::HookFailed { output } => {
                (format!("A git hook refused the commit:\n{output}"), &[][..])
            }
        };
        output::outcome(invocation, &outcome, &inert(sentence), paths)?;
        Ok(ExitCode::from(u8::from(!matches!(outcome, Committed::Committed { .. }))))
    }
}
