//! `signalbox undo`, `redo`, `revert` and `history`.

use std::process::ExitCode;

use model::{RelPath, Replayed, Result, Rewriter, StepKind};
use protocol::{AtSteps, InWorkspace, Revert as Request, call};

use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, DIM, GREEN, inert, say};

#[derive(clap::Args)]
pub(crate) struct Steps {
    #[command(flatten)]
    named: Named,
    /// Steps as `history` numbers them [default: the latest]
    #[arg(value_name = "STEP")]
    steps: Vec<u32>,
    /// Leave this file as it is
    #[arg(long, value_name = "PATH")]
    keep: Vec<String>,
}

impl Steps {
    pub(crate) async fn perform(self, invocation: &Invocation, undo: bool) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let steps = Some(self.steps).filter(|steps| !steps.is_empty());
        let keep = Some(self.keep.iter().map(|path| RelPath::parse(path)).collect::<Result<_>>()?);
        let at = AtSteps { workspace: self.named.workspace(&client).await?, steps, keep };
        if undo {
            report(invocation, &client.call::<call::history_undo>(at).await?, "undo", "Undone")
        } else {
            report(invocation, &client.call::<call::history_redo>(at).await?, "redo", "Redone")
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Revert {
    #[command(flatten)]
    named: Named,
    /// The file, as `changes` lists it
    path: String,
    /// Only the hunk at this line of the file
    #[arg(long, value_name = "N")]
    line: Option<u32>,
}

impl Revert {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let request = Request {
            workspace: self.named.workspace(&client).await?,
            path: RelPath::parse(&self.path)?,
            line: self.line,
            hunk: None,
            old_path: None,
            from: None,
            to: None,
        };
        report(
            invocation,
            &client.call::<call::history_revert>(request).await?,
            "revert",
            "Reverted",
        )
    }
}

pub(crate) fn report(
    invocation: &Invocation,
    replayed: &Replayed,
    verb: &str,
    done: &str,
) -> Result<ExitCode> {
    let (sentence, paths) = match replayed {
        Replayed::Applied { paths, left, .. } => {
            for path in left {
                output::warn(format_args!(
                    "{path} stays as it is: it could not be kept, or is ignored and was edited since."
                ));
            }
            (format!("{GREEN}{done}:{GREEN:#}"), &paths[..])
        }
        Replayed::Conflicts { paths, later_steps } => {
            let steps: Vec<_> = later_steps.iter().map(u32::to_string).collect();
            let work = match steps.len() {
                0 => "your own edits, on or next to its lines, or files that are in the way".into(),
                _ => format!("the work of step {}", steps.join(" and step ")),
            };
            (
                format!(
                    "{AMBER}Nothing changed.{AMBER:#} To {verb} that would overwrite {work}, in:"
                ),
                &paths[..],
            )
        }
        Replayed::Empty => (format!("There is nothing to {verb}."), &[][..]),
    };
    output::outcome(invocation, replayed, &sentence, paths)?;
    Ok(ExitCode::from(u8::from(!matches!(replayed, Replayed::Applied { .. }))))
}

pub(crate) async fn list(invocation: &Invocation, named: Named) -> Result<ExitCode> {
    let client = invocation.client().await?;
    let place = InWorkspace { workspace: named.workspace(&client).await? };
    invocation.print(&client.call::<call::history_list>(place).await?, |steps| {
        if steps.is_empty() {
            say("No turn has changed a file here yet.");
        }
        for step in steps {
            let what = match &step.kind {
                StepKind::Turn { prompt, .. } => {
                    prompt.lines().next().unwrap_or_default().to_owned()
                }
                StepKind::Revert { path, hunk: true } => format!("A hunk of {path}"),
                StepKind::Revert { path, hunk: false } => format!("The changes to {path}"),
                StepKind::Vanished => {
                    "Files that were deleted just before the folder was".to_owned()
                }
                StepKind::Job { command, .. } => format!(
                    "What changed while this job ran: {}",
                    command.lines().next().unwrap_or_default()
                ),
                StepKind::Rewrite { by: Rewriter::Hook } => "What a commit hook rewrote".to_owned(),
                StepKind::Rewrite { by: Rewriter::Check } => "What the check rewrote".to_owned(),
                StepKind::Rewrite { by: Rewriter::Setup } => {
                    "What the setup wrote over restored files".to_owned()
                }
                StepKind::Rewrite { by: Rewriter::Link } => {
                    "A spec's link, led to its code".to_owned()
                }
                StepKind::Merge { title, .. } => format!("A subagent's changes: {title}"),
                StepKind::AbortMerge => "Taking back a merge".to_owned(),
                StepKind::Resolve { path } => format!("The side taken for {path}"),
            };
            let state = if step.undone.is_some() { "undone" } else { "" };
            let files = if step.files == 1 { "file" } else { "files" };
            say(format_args!(
                "{:>4}  {AMBER}{state:6}{AMBER:#}  {}  {DIM}{} {files}{DIM:#}",
                step.id,
                inert(what),
                step.files
            ));
        }
    });
    Ok(ExitCode::SUCCESS)
}
