//! Landing: commit, merge and check in the task's worktree, then fast-forward the base.

use model::{
    CommitId, Error, ErrorCode, FileChange, Landing, RelPath, Result, SnapshotId, Underway,
};

use crate::commits::{Draft, commit_tree, reset};
use crate::target::Target;
use crate::worktree::no_commits;
use crate::{Checkout, Store, Survey, objects};

const MOST_ATTEMPTS: usize = 3;

/// The caller's say in a landing. By default it lets everything through.
pub trait Gate {
    /// Asked before anything is touched. It refuses, or gives trailers for the commit message.
    fn admit(&self, _: &Survey) -> Result<Result<Vec<String>, Landing>> {
        Ok(Ok(Vec::new()))
    }

    /// Must store this, for [`Store::recover`], before it returns.
    fn note(&self, _: &Underway) -> Result<()> {
        Ok(())
    }

    /// Asked about the merged tree while the worktree holds it and the base has not moved.
    fn check(&self, _: &SnapshotId) -> Result<Option<Landing>> {
        Ok(None)
    }

    /// Told when a push has made its commits, which then stay whatever happens.
    fn committed(&self) -> Result<()> {
        Ok(())
    }
}

pub struct LandRequest<'a> {
    pub checkout: &'a Checkout,
    /// Without one, the work lands on whatever the project folder is on.
    pub base: Option<&'a str>,
    /// Without one, the files as they are now.
    pub reviewed: Option<&'a SnapshotId>,
    pub message: &'a str,
    pub leave_skipped: bool,
    /// In place of squashing them.
    pub keep_commits: bool,
    /// The branch that was made for the task. It restarts at the landed commit; any other branch
    /// keeps its own commits too.
    pub own_branch: Option<&'a str>,
    pub gate: &'a dyn Gate,
}

/// Work that nothing stands against so far.
pub(crate) struct Admitted {
    pub(crate) survey: Survey,
    pub(crate) head: CommitId,
    pub(crate) trailers: Vec<String>,
    /// It is on the branch that was made for the task.
    pub(crate) own: bool,
}

enum Attempt {
    Ended(Landing),
    /// The base moved while the hooks or the check ran.
    Overtaken(Target),
}

impl Store {
    /// Lands a worktree's files on its base. The caller keeps other writers out.
    pub fn land(&self, request: &LandRequest) -> Result<Landing> {
        let checkout = request.checkout;
        let mut target = Target::for_work(&self.repository, checkout, request.base)?;
        let admitted = match self.admit(request, Some(&target))? {
            Ok(admitted) => admitted,
            Err(refusal) => return Ok(refusal),
        };
        let Admitted { survey, head, own, .. } = &admitted;

        let mut merged = !checkout.merging().is_empty();
        let mut work = self.checkpoint(checkout, survey, request.message, &target)?;
        let mut fork = survey.fork.clone();
        for _ in 0..MOST_ATTEMPTS {
            if fork.as_ref() != Some(&target.tip) {
                reset(checkout, "--mixed", &work)?;
                match self.catch_up(checkout, &self.tree_of(fork.as_ref())?, &target)? {
                    Ok(merge) => (work, merged) = (merge, true),
                    Err(obstacle) => return Ok(obstacle.into()),
                }
            }
            let mut underway = Underway {
                branch: survey.branch.clone(),
                // A merge stays, since the files now hold it.
                back: if merged { work.clone() } else { head.clone() },
                kept: (!own).then(|| head.clone()),
                base: target.branch.clone(),
                parent: target.tip.clone(),
                commit: None,
            };
            let draft = Draft { request, admitted: &admitted, work: &work, base_tip: &target.tip };
            let attempt = self.commit_and_advance(&draft, &target, &mut underway);
            if let Ok(Attempt::Ended(Landing::Landed { commit, .. })) = &attempt {
                self.keep_history(checkout, &underway, commit);
            } else {
                reset(checkout, "--mixed", &underway.back)?;
            }
            match attempt? {
                Attempt::Ended(landing) => return Ok(landing),
                Attempt::Overtaken(now)
                    if now.branch == target.branch
                        && checkout.contains(&now.tip, &target.tip)? =>
                {
                    (fork, target) = (Some(target.tip), now);
                }
                Attempt::Overtaken(_) => break,
            }
        }
        let message = format!("{} moved while the work was landing.", target.name());
        Err(Error::new(ErrorCode::Busy, message).hint("Nothing landed. Land again."))
    }

    /// Makes good a landing or a push that was cut short. True if the work had reached the base.
    pub fn recover(&self, checkout: &Checkout, underway: &Underway) -> Result<bool> {
        let tip = self.repository.base_tip(underway.base.as_deref())?;
        let on_branch = checkout.branch()? == underway.branch;
        let head = checkout.commit("HEAD")?.filter(|_| on_branch);
        if let Some((tip, commit)) = tip.as_ref().zip(underway.commit.as_ref())
            && checkout.contains(tip, commit)?
        {
            if head.as_ref() == Some(commit) {
                self.keep_history(checkout, underway, commit);
            }
            return Ok(true);
        }
        // A branch that is anywhere else has been moved by the person since.
        let parent = Some(&underway.parent);
        if head.is_some()
            && (head.as_ref() == parent
                || head == underway.commit
                || checkout.commit("HEAD^")?.as_ref() == parent)
        {
            reset(checkout, "--mixed", &underway.back)?;
        }
        Ok(false)
    }

    /// What can be known before anything is touched. `target` is the branch that would move.
    pub(crate) fn admit(
        &self,
        request: &LandRequest,
        target: Option<&Target>,
    ) -> Result<Result<Admitted, Landing>> {
        request.reviewed.map(objects::oid).transpose()?;
        let survey = self.survey(request.checkout, request.base)?;
        let files = self.files_between(&survey.base, &self.committable(&survey)?)?;
        if let Some(refusal) = self.refusal(request, &survey, &files)? {
            return Ok(Err(refusal));
        }
        let paths = target.map(|target| target.local_edits(&files)).transpose()?;
        if let Some(paths) = paths.filter(|paths| !paths.is_empty()) {
            return Ok(Err(Landing::LocalEdits { paths }));
        }
        request.checkout.require_identity()?;
        let head = survey.head.clone().ok_or_else(no_commits)?;
        let own = survey.branch.is_some() && survey.branch.as_deref() == request.own_branch;
        Ok(request.gate.admit(&survey)?.map(|trailers| Admitted { survey, head, trailers, own }))
    }

    fn refusal(
        &self,
        request: &LandRequest,
        survey: &Survey,
        files: &[FileChange],
    ) -> Result<Option<Landing>> {
        let now = &survey.snapshot;
        if let Some(reviewed) = request.reviewed.filter(|reviewed| **reviewed != now.id) {
            let since = self.files_between(reviewed, &now.id).unwrap_or_else(|_| files.to_vec());
            return Ok(Some(Landing::Stale { current: now.id.clone(), paths: paths(since) }));
        }
        let unresolved = self.unresolved(request.checkout, survey, files)?;
        if !unresolved.is_empty() {
            return Ok(Some(Landing::Conflicts { paths: unresolved }));
        }
        if !now.skipped.is_empty() && !request.leave_skipped {
            let paths = now.skipped.iter().map(|skipped| skipped.path.clone()).collect();
            return Ok(Some(Landing::SkippedFiles { paths }));
        }
        Ok(files.is_empty().then_some(Landing::Empty))
    }

    fn commit_and_advance(
        &self,
        draft: &Draft,
        target: &Target,
        underway: &mut Underway,
    ) -> Result<Attempt> {
        let request = draft.request;
        let (before, after) = (self.tree_of(Some(&target.tip))?, self.tree_of(Some(draft.work))?);
        let files = self.files_between(&before, &after)?;
        if files.is_empty() {
            return Ok(Attempt::Ended(Landing::Empty));
        }
        let commit = match self.commit_as_person(draft, underway)? {
            Ok(commit) => commit,
            Err(refusal) => return Ok(Attempt::Ended(refusal)),
        };
        if let Some(refusal) = request.gate.check(&after)? {
            return Ok(Attempt::Ended(refusal));
        }

        // Hooks and checks take time, in which the person may have committed, switched or edited.
        let now = Target::find(&self.repository, request.base)?;
        if now.tip != target.tip || now.branch != target.branch {
            return Ok(Attempt::Overtaken(now));
        }
        let edits = now.local_edits(&files)?;
        if !edits.is_empty() {
            return Ok(Attempt::Ended(Landing::LocalEdits { paths: edits }));
        }
        now.advance(request.checkout, &commit, &self.repository.hooks()?)?;
        tracing::info!(tree = %after, %commit, "landed on {}", now.name());
        Ok(Attempt::Ended(Landing::Landed {
            commit,
            branch: now.name().into(),
            paths: paths(files),
            drifted: Vec::new(),
        }))
    }

    /// Ties the commits that were squashed back into a branch that is the person's.
    fn keep_history(&self, checkout: &Checkout, underway: &Underway, landed: &CommitId) {
        let Some(old) = &underway.kept else { return };
        let tie = || {
            if checkout.contains(landed, old)? {
                return Ok(());
            }
            let tree = self.tree_of(Some(landed))?;
            let merge = commit_tree(checkout, &tree, [old, landed], "Merge the landed commit")?;
            reset(checkout, "--soft", &merge)
        };
        if let Err(error) = tie() {
            tracing::warn!("{old} is left only in the reflog: {error}");
        }
    }
}

pub(crate) fn paths(files: Vec<FileChange>) -> Vec<RelPath> {
    files.into_iter().map(|file| file.path).collect()
}
