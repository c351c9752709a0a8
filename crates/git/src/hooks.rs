//! The person's commit hooks. They judge a trial commit in a clean checkout; the real commit is
//! made afterwards, from the tree that they passed and the message that they left.

use std::path::Path;

use bstr::ByteSlice;
use model::{
    CommitId, Landing, Replayed, Result, Rewriter, SetupProblem, SnapshotId, StepKind, Trailers,
};

use crate::commits::CommitMessage;
use crate::hook_sandbox::Hooks;
use crate::landing::Admitted;
use crate::{Checkout, CleanCheckout, LandRequest, SnapshotStore};

const COMMIT_HOOKS: [&str; 4] = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
/// Every hook that `git commit` may run.
pub(crate) const COMMIT_EVENTS: [&str; 6] = {
    let [pre, prepare, message, post] = COMMIT_HOOKS;
    [pre, prepare, message, post, "post-index-change", "reference-transaction"]
};

/// A commit to try.
pub struct TrialCommit<'a> {
    pub tree: &'a SnapshotId,
    /// The tree before the commit. The hooks see what differs from it as staged.
    pub before: &'a SnapshotId,
    /// The parent commit, whose history the hooks see.
    pub parent: &'a CommitId,
    pub message: &'a [u8],
}

/// The result of running the commit hooks on a trial commit.
pub struct HookResult {
    /// The message as the hooks left it, or what they said in refusing.
    pub outcome: Result<Vec<u8>, String>,
    /// The tree as they left it, if they rewrote files.
    pub rewritten: Option<SnapshotId>,
    /// Why the checkout may lack the project's dependencies. The caller fills it in.
    pub setup: Option<SetupProblem>,
}

impl SnapshotStore {
    /// Runs the project's commit hooks on the work. What the hooks rewrite reaches the workspace as
    /// a patch, to be reviewed.
    pub(crate) fn pass_hooks(
        &self,
        request: &LandRequest,
        (admitted, trailers): (&Admitted, Vec<String>),
        [before, tree]: [&SnapshotId; 2],
        parent: &CommitId,
    ) -> Result<Result<CommitMessage, Landing>> {
        let (folder, checkout) = (&self.repository.folder, &request.worktree.checkout);
        let action = "write the commit message";
        let mut message = folder.call(&["stripspace"]).input(request.message).run(action)?.stdout;
        if !trailers.is_empty() {
            let trailers = trailers.iter().map(|line| format!("--trailer={line}"));
            let call = folder.call(&["interpret-trailers", "--no-divider"]).args(trailers);
            message = call.input(message).run(action)?.stdout;
        }
        let (trailers, disowned) =
            (Trailers::lines_of(&message.to_str_lossy()), admitted.disowned.clone());
        let steps = request
            .steps
            .iter()
            .map(|step| format!("{}\n", Trailers::strip(&step.title)).into_bytes());
        let mut steps: Vec<_> = steps.collect();
        if !self.has_commit_hooks()? {
            return Ok(Ok(CommitMessage { message, trailers, disowned, steps }));
        }
        let trial = TrialCommit { tree, before, parent, message: &message };
        let HookResult { outcome, rewritten, setup } = match request.gate.run_hooks(&trial)? {
            Ok(hooked) => hooked,
            Err(refusal) => return Ok(Err(refusal)),
        };
        // A hook that stamps a file at every commit has done so once, and that has been reviewed.
        let stamped = request.gate.rewritten_by_hooks(&admitted.status.snapshot.id)?;
        let paths = self.paths_between(tree, rewritten.as_ref().unwrap_or(tree))?;
        let is_news = outcome.is_err() || paths.iter().any(|path| !stamped.contains(path));
        let names = paths.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let Some(rewritten) = rewritten.filter(|_| is_news) else {
            let message = match outcome {
                Ok(message) => message,
                Err(output) => return Ok(Err(Landing::HookFailed { output, setup })),
            };
            // A project's rules for messages hold for the steps' too.
            for (message, step) in steps.iter_mut().zip(request.steps) {
                match request.gate.run_hooks(&TrialCommit { message, ..trial })? {
                    Ok(HookResult { outcome: Ok(left), .. }) => *message = left,
                    Ok(HookResult { outcome: Err(said), setup, .. }) => {
                        let output = format!(
                            "{said}\n[That was the commit for the step \"{}\". Land the task as one commit.]",
                            step.title
                        );
                        return Ok(Err(Landing::HookFailed { output, setup }));
                    }
                    Err(refusal) => return Ok(Err(refusal)),
                }
            }
            return Ok(Ok(CommitMessage { message, trailers, disowned, steps }));
        };
        let (change, kind) =
            ([tree.clone(), rewritten.clone()], StepKind::Rewrite { by: Rewriter::Hook });
        Ok(Err(match (self.apply(checkout, change, kind, request.gate)?, outcome) {
            (Replayed::Applied { paths, .. }, Ok(_)) => {
                Landing::Stale { current: self.snapshot(checkout)?.id, paths, by_hook: true }
            }
            (Replayed::Applied { .. }, Err(said)) => {
                let output = format!(
                    "{said}\n[It rewrote {names}. Those changes are now in the workspace, to be reviewed.]"
                );
                Landing::HookFailed { output, setup: None }
            }
            (_, outcome) => {
                let output = format!(
                    "{}\nA hook rewrote {names}, and that does not apply to the workspace's files. \
                     Update the workspace from its base, then try again.",
                    outcome.err().unwrap_or_default()
                );
                Landing::HookFailed { output: output.trim_start().to_owned(), setup: None }
            }
        }))
    }

    fn has_commit_hooks(&self) -> Result<bool> {
        let hooks = self.repository.hooks()?;
        // Git LFS installs one that only minds the locks of the files that were committed.
        let is_lfs = |hook: &Path| {
            std::fs::read_to_string(hook)
                .is_ok_and(|it| it.lines().count() <= 3 && it.contains("git lfs post-commit"))
        };
        if COMMIT_HOOKS.iter().map(|name| hooks.join(name)).any(|it| it.is_file() && !is_lfs(&it)) {
            return Ok(true);
        }
        let configured =
            self.repository.folder.call(&["config", "--get-regexp", r"^hook\..*\.event$"]);
        Ok(configured.ask("read git's settings")?.is_some())
    }
}

impl CleanCheckout {
    /// Makes the trial commit, with hooks. This checkout must hold the trial's tree.
    pub fn try_commit(&self, store: &SnapshotStore, trial: &TrialCommit) -> Result<HookResult> {
        self.set_head(store, trial.before, trial.parent)?;
        let (checkout, flags) = (&self.checkout, ["-q", "--allow-empty", "--cleanup=whitespace"]);
        let committed = match store.repository.hooks_in(checkout, &COMMIT_EVENTS)? {
            Hooks::Confined(hooks) => hooks.commit(&flags, trial.message)?.map(|commit| commit.0),
            hooks => {
                let commit = checkout.call(&["commit", "--no-gpg-sign", "--file=-"]).args(flags);
                let finished = hooks.unless_confined(commit).input(trial.message).attempt()?;
                if finished.succeeded() { Ok("HEAD".to_owned()) } else { Err(finished) }
            }
        };
        let outcome = match committed {
            Ok(commit) => {
                // Confined hooks have staged their files in another index.
                let stage = checkout.call(&["read-tree", "--reset", "-i", &commit]);
                stage.run("see what was rewritten")?;
                Ok(checkout.message_of(&commit)?)
            }
            // git's own failures exit with 128.
            Err(refusal) if refusal.code == Some(1) => Err(refusal.said()),
            Err(failure) => return Err(failure.error("commit")),
        };
        Ok(HookResult { outcome, rewritten: self.rewritten(store, trial.tree)?, setup: None })
    }
}

impl Checkout {
    pub(crate) fn message_of(&self, commit: &str) -> Result<Vec<u8>> {
        let read = ["rev-list", "-1", "--no-commit-header", "--format=%B", commit, "--"];
        Ok(format!("{}\n", self.call(&read).run("read the commit message")?.text()).into_bytes())
    }
}
