use std::process::ExitCode;

use model::{Error, Landing, RelPath, Result, SnapshotId};
use protocol::{Land as Request, call};
use serde_json::json;

use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, GREEN, inert, say};

#[derive(clap::Args)]
pub(crate) struct Land {
    #[command(flatten)]
    named: Named,
    /// The commit message [default: the task's title]
    #[arg(short, long)]
    message: Option<String>,
    /// Land only if the files are still this snapshot, which `changes` prints
    #[arg(long, value_name = "ID")]
    snapshot: Option<String>,
    /// Land even though files that are in no snapshot stay behind
    #[arg(long)]
    leave_skipped: bool,
    /// Land on this branch in place of the workspace's base
    #[arg(long, value_name = "BRANCH")]
    onto: Option<String>,
}

impl Land {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let request = Request {
            workspace: self.named.workspace(&client).await?,
            snapshot: self.snapshot.map(SnapshotId),
            message: self.message,
            leave_skipped: Some(self.leave_skipped),
            onto: self.onto,
        };
        let name = inert(&request.workspace.0);
        let landing = client.call::<call::workspace_land>(request).await?;
        let (sentence, paths) = explain(&landing, &name);
        let landed = matches!(landing, Landing::Landed { .. });
        if invocation.json {
            // Scripts can read `paths` whatever the kind.
            let mut fields = serde_json::to_value(&landing).map_err(Error::internal)?;
            fields["paths"] = json!(paths);
            output::json(&fields);
        } else {
            let (style, verdict) = if landed { (GREEN, "Landed") } else { (AMBER, "Not landed.") };
            say(format_args!("{style}{verdict}{style:#} {}", inert(sentence)));
            paths.iter().for_each(|path| say(format_args!("  {}", inert(path))));
        }
        Ok(ExitCode::from(u8::from(!landed)))
    }
}

fn explain<'a>(landing: &'a Landing, name: &str) -> (String, &'a [RelPath]) {
    match landing {
        Landing::Landed { commit, branch, paths } => {
            (format!("on {branch} as {:.10}:", commit.as_str()), paths)
        }
        Landing::Empty => (format!("{name} has no changes that its base lacks."), &[]),
        Landing::Stale { paths, .. } => (
            format!("These changed after that snapshot; see `signalbox changes -w {name}`:"),
            paths,
        ),
        Landing::Conflicts { paths } => (
            format!(
                "The base changed the same lines. Run `signalbox run -w {name} --continue \
                 \"Resolve the conflicts\"`, then land again. They are in:"
            ),
            paths,
        ),
        Landing::LocalEdits { paths } => (
            "Your uncommitted files are in the way. Commit or move these, then land again:".into(),
            paths,
        ),
        Landing::SkippedFiles { paths } => (
            "These are in no snapshot. Remove or ignore them, or pass --leave-skipped:".into(),
            paths,
        ),
        Landing::HookFailed { output } => {
            (format!("A git hook refused the commit. Mend what it reports:\n{output}"), &[])
        }
    }
}
