//! `signalbox try`

use std::process::ExitCode;

use model::{RelPath, Replayed, Result};
use protocol::{EndTryout, InWorkspace, call};

use crate::invocation::{Invocation, Named};
use crate::{land, output};

#[derive(clap::Args)]
pub(crate) struct Try {
    #[command(flatten)]
    named: Named,
    /// Take the files out again, and keep your own edits
    #[arg(long)]
    end: bool,
    /// Leave this file as it is
    #[arg(long, value_name = "PATH", requires = "end")]
    keep: Vec<String>,
}

impl Try {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let outcome = if self.end {
            let keep =
                Some(self.keep.iter().map(|path| RelPath::parse(path)).collect::<Result<_>>()?);
            client.call::<call::tryout_end>(EndTryout { project: None, keep }).await?
        } else {
            output::warn(
                "Whatever runs in the project folder will run these files, outside the sandbox.",
            );
            let workspace = self.named.workspace(&client).await?;
            client.call::<call::tryout_start>(InWorkspace { workspace }).await?
        };
        let (sentence, paths) = match &outcome {
            Replayed::Applied { paths, .. } if self.end => {
                ("Taken out of the project folder:", &paths[..])
            }
            Replayed::Applied { paths, .. } => {
                ("In the project folder until `signalbox try --end`:", &paths[..])
            }
            Replayed::Empty => ("No task is being tried.", &[][..]),
            Replayed::Conflicts { paths, .. } if self.end => (
                "Nothing was changed. You have edited the same lines; pass --keep for each of:",
                &paths[..],
            ),
            Replayed::Conflicts { paths, .. } => {
                ("Nothing was changed. The project folder has other changes to:", &paths[..])
            }
        };
        land::report(
            invocation,
            &outcome,
            !matches!(outcome, Replayed::Conflicts { .. }),
            sentence,
            paths,
        )
    }
}
