//! Landing: merge, run the hooks, check and commit away from the workspace; then move the base.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use model::{
    BaseChange, BaseMove, BasePurpose, CommitId, Error, ErrorCode, LandedRange, Landing, MarkKind,
    Operation, RelPath, Result, SnapshotId,
};

use crate::commits::CommitMessage;
use crate::hooks::{HookResult, TrialCommit};
use crate::moves::Moved;
use crate::target::Target;
use crate::update::Rebased;
use crate::{Journal, SnapshotStore, Worktree, WorktreeStatus, delta, objects, submodules};

/// The fewest attempts of a landing whose base keeps moving. It also keeps trying for `RETRY_FOR`.
const MIN_ATTEMPTS: usize = 3;
const RETRY_FOR: Duration = Duration::from_secs(8);

/// The caller's part in a landing or a push.
pub trait LandingGate: Journal {
    /// Refuses the work, or names the commits whose trailers must not leave. Called before anything else.
    fn admit(&self, status: &WorktreeStatus) -> Result<Result<Vec<CommitId>, Landing>>;
    /// Refuses the change between two trees, or gives trailers for its commit message.
    fn judge(
        &self,
        _: &WorktreeStatus,
        _: [&SnapshotId; 2],
    ) -> Result<Result<Vec<String>, Landing>> {
        Ok(Ok(Vec::new()))
    }
    /// Has a clean checkout try the commit. Asked only if the project has commit hooks.
    fn run_hooks(&self, trial: &TrialCommit) -> Result<Result<HookResult, Landing>>;

    /// The files that the hooks rewrote, if that is how the workspace came to be this snapshot.
    fn rewritten_by_hooks(&self, _: &SnapshotId) -> Result<Vec<RelPath>> {
        Ok(Vec::new())
    }

    /// Checks exactly the tree that would land on `parent`, and returns the refusal, if any.
    fn check(&self, tree: &SnapshotId, parent: &CommitId) -> Result<Option<Landing>>;

    /// Whether a push may publish commits of the local base with the task's.
    fn may_publish_base(&self) -> bool {
        true
    }
    /// Called when the commits are about to be made.
    fn committing(&self) {}

    /// Called when a push has made its commits, which then stay whatever happens.
    fn pushing(&self) {}
}

/// What to land or push, and how.
pub struct LandRequest<'a> {
    pub worktree: &'a Worktree,
    /// The branch to land on, in place of the task's base.
    pub onto: Option<&'a str>,
    /// The snapshot that was reviewed, or None to take the files as they are now.
    pub reviewed: Option<&'a SnapshotId>,
    /// The snapshot that the review compared it with.
    pub reviewed_base: Option<&'a SnapshotId>,
    pub message: &'a str,
    pub leave_skipped: bool,
    /// Whether to keep the task's commits rather than squash them. Other people's are kept anyway.
    pub keep_commits: bool,
    /// The steps that are to have a commit each, unless commits are kept.
    pub steps: &'a [model::BuiltStep],
    pub gate: &'a dyn LandingGate,
}

/// Work that has passed the first checks of a landing.
pub(crate) struct Admitted {
    pub(crate) status: WorktreeStatus,
    /// The commits whose trailers must not leave.
    pub(crate) disowned: Vec<CommitId>,
}

impl SnapshotStore {
    /// Lands a worktree's files on its base. The caller keeps Signalbox's other writers out.
    pub fn land(&self, request: &LandRequest) -> Result<Landing> {
        let (worktree, began) = (request.worktree, Instant::now());
        let name = request.onto.or(worktree.base.as_deref());
        let mut target = Target::for_work(&self.repository, &worktree.checkout, name)?;
        let admitted = match self.admit(request)? {
            Ok(admitted) => admitted,
            Err(refusal) => return Ok(refusal),
        };
        // From here on it goes by name, whatever the project folder is switched to.
        let branch = target.base.branch.clone();
        for attempt in 1.. {
            let rebased = self.rebased(worktree, &admitted.status, target)?;
            if let Some(landing) = self.attempt(request, &admitted, &rebased)? {
                return Ok(landing);
            }
            target = Target::for_work(&self.repository, &worktree.checkout, branch.as_deref())?;
            let is_late = attempt >= MIN_ATTEMPTS && began.elapsed() > RETRY_FOR;
            if is_late || branch.is_none() && target.base.branch.is_some() {
                break;
            }
        }
        let message = format!(
            "{} kept moving while the work was landing.",
            branch.as_deref().unwrap_or("HEAD")
        );
        Err(Error::new(ErrorCode::Busy, message).hint("Nothing landed. Land again."))
    }

    /// Makes the checks that need only the workspace.
    pub(crate) fn admit(&self, request: &LandRequest) -> Result<Result<Admitted, Landing>> {
        request
            .reviewed
            .iter()
            .chain(&request.reviewed_base)
            .try_for_each(|it| objects::oid(it).map(drop))?;
        let status = self.status(request.worktree)?;
        let now = &status.snapshot;
        for (reviewed, actual) in
            [(request.reviewed, &now.id), (request.reviewed_base, &status.base)]
        {
            if let Some(reviewed) = reviewed.filter(|reviewed| *reviewed != actual) {
                let since = self.paths_between(reviewed, actual);
                let paths =
                    since.or_else(|_| self.paths_between(&status.base, &status.landable))?;
                return Ok(Err(Landing::stale(now.id.clone(), paths)));
            }
        }
        let unresolved = self.conflicts(&request.worktree.checkout, &status)?;
        if !unresolved.is_empty() {
            return Ok(Err(Landing::conflicts(unresolved)));
        }
        if !now.skipped.is_empty() && !request.leave_skipped {
            let paths = now.skipped.iter().map(|skipped| skipped.path.clone()).collect();
            return Ok(Err(Landing::SkippedFiles { paths }));
        }
        if status.landable == status.base {
            return Ok(Err(Landing::Empty));
        }
        request.worktree.checkout.identity()?;
        let (checkout, project) = (&request.worktree.checkout, &self.repository.folder.root);
        submodules::require_published(
            checkout,
            project,
            &self.deltas(&status.base, &status.landable)?,
        )?;
        Ok(request.gate.admit(&status)?.map(|disowned| Admitted { status, disowned }))
    }

    /// Tries once to land. None if the base moved meanwhile.
    fn attempt(
        &self,
        request: &LandRequest,
        admitted: &Admitted,
        rebased: &Rebased,
    ) -> Result<Option<Landing>> {
        let Rebased { worktree, status, target, new_base, merged } = rebased;
        if let Some(refusal) = self.refuse_merge(request, rebased)? {
            return Ok(Some(refusal));
        }
        let paths = self.local_edits(target, &merged.tree)?;
        if !paths.is_empty() {
            return self.unless_overtaken(target, Landing::LocalEdits { paths });
        }

        let gate = request.gate;
        gate.record(&[], Some(&Operation::BuildLanding))?;
        let built = self.build(request, admitted, rebased);
        let range = match built {
            Ok(Ok(Some(range))) => range,
            other => return gate.record(&[], None).and(other).map(Result::err),
        };
        // The workspace's changes are now those made since the review, wherever its branch is.
        let (head, commit) = (status.place()?.0.clone(), range.commit.clone());
        let start = new_base.start.moved(head, status.landable.clone(), MarkKind::Landed);
        let change = target.move_to(commit.clone());
        let intent = BaseMove { change, purpose: BasePurpose::Land(range), start };
        Ok(match self.run_base_move(worktree, &intent, gate)? {
            Moved::Done => {
                tracing::info!(tree = %merged.tree, %commit, "landed on {}", target.name());
                let paths = self.paths_between(&new_base.tree, &merged.tree)?;
                Some(Landing::Landed {
                    commit,
                    branch: target.name().into(),
                    paths,
                    drifted: Vec::new(),
                    problems: Vec::new(),
                    findings: Vec::new(),
                    archived: Vec::new(),
                })
            }
            Moved::InTheWay(paths) => Some(Landing::LocalEdits { paths }),
            Moved::Overtaken => None,
        })
    }

    /// Why the merged tree cannot be committed. Conflicts go to the workspace.
    pub(crate) fn refuse_merge(
        &self,
        request: &LandRequest,
        rebased: &Rebased,
    ) -> Result<Option<Landing>> {
        let Rebased { worktree, status, new_base, merged, .. } = rebased;
        let is_empty = merged.tree == new_base.tree;
        if merged.stages.is_empty() && !is_empty && new_base.start.tree == status.base {
            let paths = self.outside_review(rebased)?;
            return Ok(
                (!paths.is_empty()).then(|| Landing::stale(status.snapshot.id.clone(), paths))
            );
        }
        // Hooks and checks take time, and the merge must not go over work done since.
        let now = self.snapshot(&worktree.checkout)?.id;
        if now != status.snapshot.id {
            let paths = self.paths_between(&status.snapshot.id, &now)?;
            return Ok(Some(Landing::stale(now, paths)));
        }
        let title = request.message.lines().next().unwrap_or_default();
        Ok(Some(match self.merge_in(rebased, Some(title), request.gate)? {
            BaseChange::LocalEdits { paths } => Landing::LocalEdits { paths },
            BaseChange::Conflicts { .. } => {
                let start = Some(new_base.start.moved(
                    rebased.target.tip.clone(),
                    new_base.tree.clone(),
                    MarkKind::Base,
                ));
                let status = self.status(&Worktree { start, ..(*worktree).clone() })?;
                Landing::conflicts(self.conflicts(&worktree.checkout, &status)?)
            }
            _ if is_empty => Landing::Empty,
            _ => Landing::stale(
                self.snapshot(&worktree.checkout)?.id,
                self.paths_between(&new_base.start.tree, &status.base)?,
            ),
        }))
    }

    /// The paths that would land though the review did not show them, under any name.
    fn outside_review(
        &self,
        Rebased { status, new_base, merged, .. }: &Rebased,
    ) -> Result<Vec<RelPath>> {
        let reviewed: HashSet<_> =
            delta::paths(self.deltas(&status.base, &status.landable)?).into_iter().collect();
        let mut outside = delta::paths(self.deltas(&new_base.tree, &merged.tree)?);
        outside.retain(|path| !reviewed.contains(path));
        if !outside.is_empty() {
            let mut renamed = self.files_between(&status.base, &new_base.tree)?;
            renamed.retain(|file| file.old_path.as_ref().is_some_and(|old| reviewed.contains(old)));
            outside.retain(|path| renamed.iter().all(|file| file.path != *path));
        }
        Ok(outside)
    }

    /// Makes the commits, once the hooks and the check have passed. None if the base has moved
    /// since.
    fn build(
        &self,
        request: &LandRequest,
        admitted: &Admitted,
        rebased: &Rebased,
    ) -> Result<Result<Option<LandedRange>, Landing>> {
        let Rebased { target, new_base, merged, .. } = rebased;
        let trailers = match request.gate.judge(&admitted.status, [&new_base.tree, &merged.tree])? {
            Ok(trailers) => trailers,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let commit_message = match self.pass_hooks(
            request,
            (admitted, trailers),
            [&new_base.tree, &merged.tree],
            &target.tip,
        )? {
            Ok(commit_message) => commit_message,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Some(refusal) = request.gate.check(&merged.tree, &target.tip)? {
            return Ok(Err(refusal));
        }
        // In that time the person may have committed, switched or edited.
        let now = Target::find(&self.repository, target.base.branch.as_deref())?;
        if (&now.base.branch, &now.tip) != (&target.base.branch, &target.tip) {
            return Ok(Ok(None));
        }
        let paths = self.local_edits(&now, &merged.tree)?;
        if !paths.is_empty() {
            return Ok(self
                .unless_overtaken(target, Landing::LocalEdits { paths })?
                .map_or(Ok(None), Err));
        }
        request.gate.committing();
        let (under, commit) = self.commit_work(request, rebased, &commit_message)?;
        // Undoing it leaves what only came from the upstream.
        let (parent, under) = match self.not_upstream(new_base, target)?.is_empty() {
            true => (under, None),
            false => (target.tip.clone(), Some(under)),
        };
        Ok(Ok(Some(LandedRange { base: target.base.branch.clone(), parent, under, commit })))
    }

    /// Returns `refusal`, or None if the target has moved: files that the person has just committed
    /// look like edits, beside the tip before that.
    fn unless_overtaken(&self, target: &Target, refusal: Landing) -> Result<Option<Landing>> {
        let now = self.repository.base(target.base.branch.as_deref())?;
        Ok((now.tip == target.base.tip).then_some(refusal))
    }

    /// Commits the task's work. Returns what its own commits stand on, and the last of them.
    fn commit_work(
        &self,
        request: &LandRequest,
        rebased: &Rebased,
        commit_message: &CommitMessage,
    ) -> Result<(CommitId, CommitId)> {
        let Rebased { worktree, status, target, new_base, merged } = rebased;
        let (_, email) = worktree.checkout.identity()?;
        let own = self.own_commits(status, &new_base.start, Some(&target.tip))?;
        let keeps =
            own.iter().any(|it| !it.is_provisional && (request.keep_commits || !it.is_by(&email)));
        // What comes along needs a commit of its own to end in, or an undo would take it for the task's.
        let is_straight = new_base.joins.iter().all(|(_, merge)| merge.is_none());
        if keeps
            && is_straight
            && commit_message.disowned.is_empty()
            && !self.has_unlandable_history(rebased)
            && !self.has_unfit_commit(rebased, None)?
        {
            let mut last = self.adopt_commits(rebased, commit_message, None)?;
            if !self.holds([&last], &target.tip)? || status.landable != merged.tree {
                // A trailer confirms the tree of its own commit.
                let message =
                    format!("Merge {}\n\n{}", target.name(), commit_message.trailers.join("\n"));
                let message = format!("{}\n", message.trim_end());
                last = self.commit_as_person(
                    &merged.tree,
                    &[&last, &target.tip],
                    message.as_bytes(),
                    None,
                )?;
            }
            let under = match &new_base.joins[..] {
                [(end, None)] => end,
                _ => &target.tip,
            };
            return Ok((under.clone(), last));
        }
        let under = self.commit_new_base(rebased)?;
        let last = match keeps {
            true => self.replay_commits(rebased, under.clone(), commit_message)?,
            false => self.commit_steps(rebased, request.steps, under.clone(), commit_message)?,
        };
        Ok((under, last))
    }
}
