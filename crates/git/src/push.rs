//! Pushing a workspace's branch. It replaces no commit but its own, and writes no setting.

use model::{
    CarriedCommit, CommitId, Error, ErrorCode, Landing, MarkKind, Result, Start,
    replace_url_credentials,
};

use crate::hook_sandbox::{ConfinedHooks, Hooks};
use crate::landing::Admitted;
use crate::moves::Moved;
use crate::runner::Finished;
use crate::target::Target;
use crate::update::{Rebased, overtaken};
use crate::{Checkout, LandRequest, Parent, Repository, SnapshotStore};

/// The result of a successful push.
pub struct Pushed {
    pub remote: String,
    pub branch: String,
    pub base: Option<String>,
    pub commit: CommitId,
}

impl SnapshotStore {
    /// Commits the worktree's files as a landing would, but on its own branch, and pushes that.
    /// A stacked task's commits go on those that its `parent` has pushed.
    pub fn push(
        &self,
        request: &LandRequest,
        parent: Option<&Parent>,
    ) -> Result<Result<Pushed, Landing>> {
        let (worktree, checkout) = (request.worktree, &request.worktree.checkout);
        let target = Target::for_work(&self.repository, checkout, worktree.base.as_deref())?;
        let branch = checkout.branch()?.ok_or_else(|| {
            Error::invalid("This workspace is on no branch, so there is nothing to push.")
                .hint("Run `git switch -c NAME` in it, then push again.")
        })?;
        let remote = self.repository.push_remote(&branch, target.name())?;
        let admitted = match self.admit(request)? {
            Ok(admitted) => admitted,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let rebased = match parent {
            Some(parent) => self.on_pushed_parent(worktree, &admitted.status, target, parent)?,
            None => self.rebased(worktree, &admitted.status, target)?,
        };
        let tracked = checkout.commit(&format!("refs/remotes/{remote}/{branch}"))?;
        let published = tracked.or(rebased.new_base.start.pushed.last().cloned());
        let replays = self.must_replay(&rebased, published.as_ref())?
            || self
                .between(&admitted.disowned, &published)?
                .iter()
                .any(|it| admitted.disowned.contains(it));
        if !request.gate.may_publish_base() && parent.is_none() {
            let commits = self.unpublished_base(&rebased, replays)?;
            if !commits.is_empty() {
                return Ok(Err(Landing::Unpublished {
                    base: rebased.target.name().to_owned(),
                    commits,
                }));
            }
        }
        let commit = match self.commit_for_push(request, &admitted, &rebased, published, replays)? {
            Ok(commit) => commit,
            Err(refusal) => return Ok(Err(refusal)),
        };

        request.gate.pushing();
        let may_replace = |there: &CommitId| self.may_replace(&rebased, there, &commit, replays);
        self.repository.publish(checkout, [&remote, &branch], &commit, &may_replace)?;
        Ok(Ok(Pushed { remote, branch, base: rebased.target.base.branch.clone(), commit }))
    }

    /// The local base's commits that a push would bring along, and that no remote has.
    fn unpublished_base(
        &self,
        Rebased { status, target, .. }: &Rebased,
        replays: bool,
    ) -> Result<Vec<CarriedCommit>> {
        let heads: Vec<_> = status.heads().cloned().collect();
        let under = if replays {
            Some(target.tip.clone())
        } else {
            self.common_ancestor(&target.tip, &heads)?
        };
        // A base that was never pushed has nothing to be ahead of.
        let Some(under) = under.filter(|_| target.base.upstream_tips().next().is_some()) else {
            return Ok(Vec::new());
        };
        let list = self.repository.folder.call(&[
            "rev-list",
            "--reverse",
            under.as_str(),
            "--not",
            "--remotes",
            "--",
        ]);
        let commits =
            self.read_commits(&crate::ancestry::ids(&list.run("list commits")?.text()))?;
        Ok(commits.iter().map(|commit| commit.carried(false)).collect())
    }

    /// Whether the task's commits must be made again on the base before they leave.
    fn must_replay(&self, rebased: &Rebased, published: Option<&CommitId>) -> Result<bool> {
        let Rebased { worktree, status, target, new_base, .. } = rebased;
        let is_own = status.is_on_own_branch(worktree);
        if new_base.dropped.is_empty() {
            return Ok(is_own && self.has_unlandable_history(rebased)
                || self.has_unfit_commit(rebased, published)?);
        }
        // A branch that others work on is not rewritten for commits that it already has.
        let Some(published) = published else { return Ok(true) };
        let is_out = self.between(&new_base.dropped, [published])?.is_empty();
        let known = new_base.start.marked().chain([&target.tip]);
        Ok(!is_out || is_own && !self.has_others_commits(rebased, published, known)?)
    }

    /// Makes the commit to push, moves the worktree's branch to it, and returns it.
    fn commit_for_push(
        &self,
        request: &LandRequest,
        admitted: &Admitted,
        rebased: &Rebased,
        published: Option<CommitId>,
        replays: bool,
    ) -> Result<Result<CommitId, Landing>> {
        let Rebased { worktree, status, target, new_base, merged } = rebased;
        let (head, mut start) = status.place().map(|(head, start)| (head, start.clone()))?;
        let published = published.filter(|it| self.holds([head], it) == Ok(true));
        let (parent, before, tree) = if replays {
            if let Some(refusal) = self.refuse_merge(request, rebased)? {
                return Ok(Err(refusal));
            }
            (&target.tip, new_base.tree.clone(), &merged.tree)
        } else if let Some(published) = &published {
            (published, self.tree_of(Some(published))?, &status.landable)
        } else {
            (head, status.base.clone(), &status.landable)
        };
        let trailers = match request.gate.judge(status, rebased.judged())? {
            Ok(trailers) => trailers,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let mut commit = head.clone();
        if replays
            || !trailers.is_empty()
            || published.as_ref() != Some(head)
            || before != *tree
            || !status.merging.is_empty()
        {
            let commit_message =
                match self.pass_hooks(request, (admitted, trailers), [&before, tree], parent)? {
                    Ok(commit_message) => commit_message,
                    Err(refusal) => return Ok(Err(refusal)),
                };
            request.gate.committing();
            if replays {
                let under = self.commit_new_base(rebased)?;
                commit = self.replay_commits(rebased, under.clone(), &commit_message)?;
                start = self.replayed_start(rebased, under)?;
            } else {
                commit = self.adopt_commits(rebased, &commit_message, published.as_ref())?;
            }
        }
        start.before_merge = None;
        start.note_pushed(&commit);
        let intent = self.worktree_move(
            status,
            target.base.branch.clone(),
            (commit.clone(), tree),
            start,
            None,
        )?;
        match self.run_worktree_move(&worktree.checkout, &intent, "commit: push", request.gate)? {
            Moved::Done => Ok(Ok(commit)),
            Moved::InTheWay(paths) => Ok(Err(Landing::LocalEdits { paths })),
            Moved::Overtaken => Err(overtaken(status)),
        }
    }

    fn replayed_start(
        &self,
        Rebased { target, new_base, .. }: &Rebased,
        under: CommitId,
    ) -> Result<Start> {
        let (tip, tree) = (target.tip.clone(), new_base.tree.clone());
        self.keep(&new_base.start.tree, &tree)?;
        let start = target.fresh_start(&new_base.start, tree.clone());
        Ok(if under == tip { start } else { start.moved(under, tree, MarkKind::Other) })
    }

    /// Whether `there`, on the remote, is an earlier push of this task that `commit` supersedes.
    fn may_replace(
        &self,
        rebased: &Rebased,
        there: &CommitId,
        commit: &CommitId,
        replayed: bool,
    ) -> Result<bool> {
        let Rebased { worktree, status, target, new_base, .. } = rebased;
        if !self.is_own(worktree, &new_base.start, there)? {
            return Ok(false);
        }
        // A replay has made other people's commits again, with their authors.
        let made_again = status.head.as_ref().filter(|_| replayed);
        let known = new_base.start.marked().chain([commit, &target.tip]).chain(made_again);
        Ok((replayed || status.is_on_own_branch(worktree))
            && !self.has_others_commits(rebased, there, known)?)
    }

    fn has_others_commits<'a>(
        &self,
        rebased: &Rebased,
        tip: &'a CommitId,
        known: impl IntoIterator<Item = &'a CommitId>,
    ) -> Result<bool> {
        let (_, email) = rebased.worktree.checkout.identity()?;
        let commits = self.read_commits(&self.between([tip], known)?)?;
        Ok(commits.iter().any(|commit| !commit.is_by(&email)))
    }
}

impl Repository {
    /// Pushes a commit as a remote's branch. What is there is replaced only if `may_replace` says so.
    pub(crate) fn publish(
        &self,
        checkout: &Checkout,
        [remote, branch]: [&str; 2],
        commit: &CommitId,
        may_replace: &dyn Fn(&CommitId) -> Result<bool>,
    ) -> Result<()> {
        let hooks = self.hooks_in(checkout, &["pre-push"])?;
        if let Hooks::Confined(hooks) = &hooks {
            self.before_push(hooks, checkout, [remote, branch], commit)?;
        }
        let push = |lease: Option<String>| {
            let push = self.remote_call(checkout, &["push", "--porcelain", "--no-follow-tags"]);
            // By its hash, since the branch may gain a commit that nobody has reviewed.
            let push =
                push.args(lease).args(["--", remote, &format!("{commit}:refs/heads/{branch}")]);
            hooks.unless_confined(push).attempt()
        };
        let mut pushed = push(None)?;
        if is_rejected(&pushed)
            && let Some(there) = self.remote_tip(checkout, remote, branch)?
            && may_replace(&there)?
        {
            pushed = push(Some(format!("--force-with-lease=refs/heads/{branch}:{there}")))?;
        }
        if pushed.succeeded() { Ok(()) } else { Err(refused(&pushed, remote, branch)) }
    }

    fn remote_tip(
        &self,
        checkout: &Checkout,
        remote: &str,
        branch: &str,
    ) -> Result<Option<CommitId>> {
        let name = format!("refs/heads/{branch}");
        let listed = self.remote_call(checkout, &["ls-remote", "--", remote, &name]).attempt()?;
        let listed = listed.text();
        let mut refs = listed.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, listed)| *listed == name).map(|(tip, _)| CommitId(tip.into())))
    }

    /// Does what `git push` does through `pre-push`: runs that hook, confined, and then uploads the
    /// files of Git LFS, which takes the person's credentials.
    fn before_push(
        &self,
        hooks: &ConfinedHooks,
        checkout: &Checkout,
        [remote, branch]: [&str; 2],
        commit: &CommitId,
    ) -> Result<()> {
        let url = checkout.call(&["remote", "get-url", "--push", "--", remote]);
        let url = url.run("look up the remote")?.text();
        let there = self.remote_tip(checkout, remote, branch)?;
        let there = there.map_or(format!("{:040}", 0), |it| it.0);
        let update = format!("{commit} {commit} refs/heads/{branch} {there}\n");
        let mut ran =
            hooks.run("pre-push", &[remote, &replace_url_credentials(&url, "")], &update)?;
        let settings = self.settings()?;
        let files = self.lfs_storage(&settings).join("objects").read_dir();
        if ran.succeeded()
            && settings.get("filter.lfs.clean").is_some()
            && files.is_ok_and(|mut it| it.next().is_some())
        {
            let upload = self.remote_call(checkout, &["lfs", "pre-push", remote, &url]);
            ran = upload.input(update).attempt()?;
        }
        if ran.succeeded() { Ok(()) } else { Err(refused(&ran, remote, branch)) }
    }
}

fn is_rejected(pushed: &Finished) -> bool {
    pushed.text().lines().any(|line| line.starts_with('!') && line.contains("[rejected]"))
}

fn refused(pushed: &Finished, remote: &str, branch: &str) -> Error {
    let report = pushed.text();
    if is_rejected(pushed) {
        let message = format!("{branch} on {remote} has commits that are not here yet.");
        return Error::new(ErrorCode::Git, message)
            .hint("Nothing was overwritten. Try again, which first brings them in.");
    }
    // A pre-push hook, or the server, says why in its own words.
    let said = format!("{report}\n{}", pushed.said());
    Error::new(ErrorCode::Git, format!("Could not push to {remote}.\n{}", said.trim())).hint(
        "The work stays committed here. Fix what git reports, then push again. It must be \
         able to sign in without asking for a password.",
    )
}
