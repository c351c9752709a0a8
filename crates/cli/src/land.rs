use std::process::ExitCode;

use model::{
    BaseChange, CheckFindings, Conflict, ConflictKind, ConflictSide, Landing, OpenFinding, RelPath,
    Result, SetupProblem, SnapshotId,
};
use protocol::{InWorkspace, Land as Request, PlanLanding, ResolveConflict, StatusReason, call};
use serde::Serialize;

use crate::invocation::{Invocation, Named};
use crate::output::{self, AMBER, GREEN, inert};
use crate::script;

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
    /// Keep the workspace's commits in place of squashing them into one
    #[arg(long)]
    keep_commits: bool,
    /// Make a commit for each step of the plan that autopilot built
    #[arg(long, conflicts_with = "keep_commits")]
    commit_steps: bool,
    /// Take the workspace's latest landing back
    #[arg(long, conflicts_with_all = ["message", "snapshot", "leave_skipped", "onto", "keep_commits", "commit_steps"])]
    undo: bool,
}

impl Land {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let (client, notices) = invocation.session(false).await?;
        let workspace = self.named.workspace(&client).await?;
        let name = inert(&workspace.0);
        if self.undo {
            let change = client.call::<call::landing_undo>(InWorkspace { workspace }).await?;
            let (sentence, paths) = explain_undo(&change, &name);
            let done = matches!(change, BaseChange::Applied { .. });
            return report(invocation, &change, done, &sentence, paths);
        }
        let plan = PlanLanding { workspace: workspace.clone(), onto: self.onto.clone() };
        // Whatever keeps it from answering stops the landing too, which then says why.
        let plan = client.call::<call::landing_plan>(plan).await.ok();
        let request = Request {
            workspace: workspace.clone(),
            snapshot: self.snapshot.map(SnapshotId),
            base: None,
            message: self.message,
            leave_skipped: Some(self.leave_skipped),
            onto: self.onto,
            keep_commits: Some(self.keep_commits),
            commit_steps: Some(self.commit_steps),
        };
        let landing = client.call::<call::workspace_land>(request);
        let landing = script::reporting_checks(&client, notices, &workspace, landing).await?;
        let (sentence, paths) = explain(&landing, &name);
        let landed = matches!(landing, Landing::Landed { .. });
        if let Landing::Landed { drifted, problems, findings, archived, .. } = &landing {
            problems.iter().for_each(output::warn);
            drifted.iter().for_each(output::drifted);
            for OpenFinding { path, line, text, .. } in findings {
                let (place, text) = (model::place_name(path, *line, *line), text.lines().next());
                output::warn(format_args!(
                    "A finding on {place} is open: {}",
                    text.unwrap_or_default()
                ));
            }
            if let Some(verdict) = plan.iter().flat_map(|plan| &plan.verdict).find(|it| !it.passes)
            {
                output::warn(format_args!("The review blocked this change: {}", verdict.summary));
            }
            if let Some(reason) = plan.as_ref().and_then(|plan| plan.unfinished) {
                output::warn(format_args!(
                    "The task was not finished: {}. To take the landing back: signalbox land -w {name} --undo",
                    unfinished(reason)
                ));
            }
            for rival in archived {
                output::note(format_args!("Archived the other attempt {}.", inert(rival)));
            }
            plan.iter().flat_map(|plan| &plan.problems).for_each(output::problem);
            if plan.as_ref().is_some_and(|plan| plan.others_commits > 0) && !self.keep_commits {
                output::note(
                    "Some of its commits are other people's, so all were kept with their own messages.",
                );
            }
            for carried in plan.iter().flat_map(|plan| &plan.carried).filter(|it| !it.upstream) {
                let (commit, subject) = (carried.commit.as_str(), inert(&carried.subject));
                output::note(format_args!(
                    "It started from {commit:.10}, which came along: {subject}"
                ));
            }
        }
        let verdict = if landed { "Landed" } else { "Not landed." };
        report(invocation, &landing, landed, &format!("{verdict} {sentence}"), paths)
    }
}

fn unfinished(reason: StatusReason) -> &'static str {
    match reason {
        StatusReason::Question | StatusReason::Plan => "it was waiting for your answer",
        StatusReason::AwaitsJob | StatusReason::Overdue => "it was waiting for a job",
        StatusReason::AwaitsSubagents => "it was waiting for a subagent",
        StatusReason::Failed | StatusReason::NotMerged => "a part of its work had failed",
        StatusReason::Interrupted => "a part of its work was interrupted",
        StatusReason::CapReached => "it had reached a cap",
        StatusReason::Blocked | StatusReason::Conflicts => "it had no all-clear",
        StatusReason::AutopilotPaused | StatusReason::Stopped => "it was stopped",
        StatusReason::Unheard => "its agent had not heard a report",
    }
}

/// `workspace update`
pub(crate) async fn update(invocation: &Invocation, named: Named, abort: bool) -> Result<ExitCode> {
    let client = invocation.client().await?;
    let workspace = named.workspace(&client).await?;
    let name = inert(&workspace.0);
    let place = InWorkspace { workspace };
    if abort {
        let change = client.call::<call::conflict_abort>(place).await?;
        let (done, sentence, paths) = match &change {
            BaseChange::Applied { paths, .. } => {
                (true, "Aborted. These are as before the merge:".into(), &paths[..])
            }
            BaseChange::Empty => (true, format!("{name} has no unfinished merge."), &[][..]),
            BaseChange::Conflicts { paths } | BaseChange::LocalEdits { paths } => {
                (false, IN_THE_WAY.into(), &paths[..])
            }
        };
        return report(invocation, &change, done, &sentence, paths);
    }
    let change = client.call::<call::workspace_update>(place.clone()).await?;
    let (done, sentence, paths) = match &change {
        BaseChange::Applied { paths, .. } => (true, "Updated from the base:".into(), &paths[..]),
        BaseChange::Empty => (true, format!("{name} has all of its base already."), &[][..]),
        BaseChange::Conflicts { .. } => {
            (false, conflicts(&name, &client.call::<call::conflict_list>(place).await?), &[][..])
        }
        BaseChange::LocalEdits { paths } => (false, IN_THE_WAY.into(), &paths[..]),
    };
    report(invocation, &change, done, &sentence, paths)
}

/// `workspace resolve`
#[derive(clap::Args)]
pub(crate) struct Resolve {
    #[command(flatten)]
    named: Named,
    path: String,
    /// Whose version to take: task or base. If that side has no such file, it is deleted
    #[arg(long, value_parser = |word: &str| serde_json::from_value::<ConflictSide>(word.into()))]
    take: ConflictSide,
}

impl Resolve {
    pub(crate) async fn perform(self, invocation: &Invocation) -> Result<ExitCode> {
        let client = invocation.client().await?;
        let workspace = self.named.workspace(&client).await?;
        let name = inert(&workspace.0);
        let request =
            ResolveConflict { workspace, path: RelPath::parse(&self.path)?, side: self.take };
        let left = client.call::<call::conflict_resolve>(request).await?;
        let sentence =
            if left.is_empty() { "No conflict is left.".into() } else { conflicts(&name, &left) };
        report(invocation, &left, true, &sentence, &[])
    }
}

/// Prints an outcome with its first clause in colour.
pub(crate) fn report(
    invocation: &Invocation,
    outcome: &impl Serialize,
    done: bool,
    sentence: &str,
    paths: &[RelPath],
) -> Result<ExitCode> {
    let (style, sentence) = (if done { GREEN } else { AMBER }, inert(sentence));
    let (verdict, rest) = sentence.split_at(sentence.find(['.', ':']).unwrap_or(0));
    let sentence = format!("{style}{verdict}{style:#}{}", rest.trim_end());
    output::outcome(invocation, outcome, &sentence, paths)?;
    Ok(ExitCode::from(u8::from(!done)))
}

const IN_THE_WAY: &str =
    "Your uncommitted files are in the way. Commit or move these, then try again:";

fn conflicts(name: &str, details: &[Conflict]) -> String {
    let is_base = details.iter().any(|it| it.kind != ConflictKind::Subagent) || details.is_empty();
    let other = if is_base { "The base" } else { "A subagent" };
    let mut text =
        format!("{other} changed the same files. Resolve these, review the result, then land:");
    for Conflict { path, kind } in details {
        let what = match kind {
            ConflictKind::Markers => "both changed the same lines",
            ConflictKind::DeletedByBase => "the base deleted it, and the task changed it",
            ConflictKind::DeletedByTask => "the task deleted it, and the base changed it",
            ConflictKind::Binary => "both changed it, and it is not text",
            ConflictKind::Moved => "one side moved it, or put a folder in its place",
            ConflictKind::Subagent => "left by the merge of a subagent's work",
        };
        text += &format!("\n  {path}: {what}");
    }
    if details.iter().any(|it| it.kind.is_for_editing()) {
        text += &format!(
            "\nTo have the agent do it: signalbox run -w {name} --continue \"Resolve the conflicts\""
        );
    }
    if details.iter().any(|it| !it.kind.is_for_editing()) {
        text += &format!(
            "\nTo take one side whole: signalbox workspace resolve -w {name} PATH --take task|base"
        );
    }
    text + &format!("\nTo take the merge back: signalbox workspace update -w {name} --abort")
}

/// A line for each thing that may explain a failed check.
pub(crate) fn advice(
    CheckFindings { rewrote, left_behind, setup }: &CheckFindings,
    name: &str,
) -> String {
    let list =
        |paths: &[RelPath]| paths.iter().map(RelPath::to_string).collect::<Vec<_>>().join(", ");
    let mut text = String::new();
    if !rewrote.is_empty() {
        text += &format!(
            "It changed {}. To make those changes in the workspace: signalbox script check -w {name} --apply\n",
            list(rewrote)
        );
    }
    if !left_behind.is_empty() {
        text += &format!(
            "It ran without these ignored or skipped files, which never land: {}\n",
            list(left_behind)
        );
    }
    text + &setup_advice(setup.as_ref())
}

fn setup_advice(problem: Option<&SetupProblem>) -> String {
    const CLEAN: &str = "It ran in a clean checkout, which has no dependencies";
    match problem {
        None => String::new(),
        Some(SetupProblem::Missing { suggested }) => {
            let command = suggested.as_deref().unwrap_or("…");
            format!(
                "{CLEAN}. If it needs some, add setup = {command:?} to .signalbox/project.toml."
            )
        }
        Some(SetupProblem::Untrusted { command }) => {
            format!(
                "{CLEAN}, as the setup is not trusted. Read it, then run `signalbox trust`:\n  {command}"
            )
        }
        Some(SetupProblem::Failed { command }) => {
            format!("That is the output of the setup, `{command}`, which failed first.")
        }
    }
}

fn explain_undo<'a>(change: &'a BaseChange, name: &str) -> (String, &'a [RelPath]) {
    match change {
        BaseChange::Applied { paths, revert: None } => (
            format!("Undone. The work is off the base, and {name} has these changes again:"),
            paths,
        ),
        BaseChange::Applied { paths, revert: Some(revert) } => (
            format!(
                "Undone. {:.10} reverts it, and {name} has these changes again:",
                revert.as_str()
            ),
            paths,
        ),
        BaseChange::Empty => {
            (format!("Nothing to undo. The base holds no landing of {name}."), &[])
        }
        BaseChange::Conflicts { paths } => (
            "Not undone. Later commits, or the task's newer work, changed the same lines of:"
                .into(),
            paths,
        ),
        BaseChange::LocalEdits { paths } => (format!("Not undone. {IN_THE_WAY}"), paths),
    }
}

pub(crate) fn explain<'a>(landing: &'a Landing, name: &str) -> (String, &'a [RelPath]) {
    match landing {
        Landing::Landed { commit, branch, paths, .. } => {
            (format!("on {branch} as {:.10}:", commit.as_str()), paths)
        }
        Landing::Empty => (format!("{name} has no changes that its base lacks."), &[]),
        Landing::Stale { paths, by_hook: true, .. } => (
            format!(
                "A commit hook rewrote these. See `signalbox changes -w {name}`, then try again:"
            ),
            paths,
        ),
        Landing::Stale { paths, .. } => (
            format!("These changed after that snapshot; see `signalbox changes -w {name}`:"),
            paths,
        ),
        Landing::Conflicts { details, .. } => (conflicts(name, details), &[]),
        Landing::LocalEdits { paths } => (IN_THE_WAY.into(), paths),
        Landing::Unpublished { base, commits } => {
            let list = commits
                .iter()
                .map(|it| format!("\n  {:.7} {}", it.commit.as_str(), it.subject))
                .collect::<String>();
            (
                format!(
                    "It would also publish these commits of your {base}, which no remote has:{list}\nIf they may be seen, push with --with-base."
                ),
                &[],
            )
        }
        Landing::Untrusted { command, paths } => (
            format!(
                "The project's check is not trusted. Read it, then run `signalbox trust`:\n  {command}"
            ),
            paths,
        ),
        Landing::CheckFailed { command, exit_code, output, findings } => {
            let how = exit_code.map_or("was stopped".into(), |code| format!("exited with {code}"));
            (
                format!(
                    "The check, `{command}`, {how} on the work merged with its base.\n{}\n{}",
                    output.trim_end(),
                    advice(findings, name)
                ),
                &[],
            )
        }
        Landing::SkippedFiles { paths } => (
            "These are in no snapshot. Remove or ignore them, or pass --leave-skipped:".into(),
            paths,
        ),
        Landing::SpecsDrifted { drifted, problems, .. } => {
            let ids = drifted.iter().map(|drift| drift.id.as_str()).collect::<Vec<_>>().join(" ");
            let confirm = format!(
                "\nHave them updated, or if they are still true, run `signalbox spec confirm -w {name} {ids}`."
            );
            let reasons = spec_reasons(drifted, problems).join("\n  ");
            (
                format!(
                    "The project requires fresh specs.\n  {reasons}{}",
                    if ids.is_empty() { "" } else { &confirm }
                ),
                &[],
            )
        }
        Landing::HookFailed { output, setup } => {
            let advice = setup_advice(setup.as_ref());
            (
                format!("A git hook refused the commit. Fix what it reports:\n{output}\n{advice}"),
                &[],
            )
        }
    }
}

/// What a landing holds against the specs, in a line each.
pub(crate) fn spec_reasons(
    drifted: &[model::Drift],
    problems: &[model::SpecProblem],
) -> Vec<String> {
    let of_spec = |it: &model::Drift| {
        format!(
            "The spec `{}` ({}) has drifted. {}",
            it.id,
            it.path,
            it.reasons().iter().take(5).cloned().collect::<Vec<_>>().join(" ")
        )
    };
    drifted.iter().map(of_spec).chain(problems.iter().map(ToString::to_string)).collect()
}
