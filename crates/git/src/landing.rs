//! Landing: commit and merge in the task's worktree, then fast-forward the base.

use bstr::ByteSlice;
use model::{CommitId, Error, ErrorCode, FileChange, Landing, RelPath, Result, SnapshotId};

use crate::status::{State, Status};
use crate::target::{Target, in_the_way, require_no_rebase};
use crate::worktree::no_commits;
use crate::{Checkout, Store, Survey, objects, submodules};

/// Larger files are not searched for conflict markers.
const MARKER_LIMIT: u64 = 16 << 20;

pub struct LandRequest<'a> {
    pub checkout: &'a Checkout,
    /// Without one, the work lands on whatever the project folder is on.
    pub base: Option<&'a str>,
    /// Without one, the files as they are now.
    pub reviewed: Option<&'a SnapshotId>,
    pub message: &'a str,
    pub leave_skipped: bool,
    /// The branch that was made for the task. It restarts at the landed commit; any other branch
    /// keeps its own commits too.
    pub own_branch: Option<&'a str>,
}

impl Store {
    /// Lands a worktree's files on its base as one commit. The caller keeps other writers out.
    pub fn land(&self, request: &LandRequest) -> Result<Landing> {
        let checkout = request.checkout;
        request.reviewed.map(objects::oid).transpose()?;
        let target = Target::find(&self.repository, request.base)?;
        if target.checkout.as_ref().is_some_and(|holder| holder.git_dir == checkout.git_dir) {
            let message = format!("This workspace is itself on {}, its base.", target.name());
            return Err(Error::invalid(message)
                .hint("Commit there with git, or switch it to a branch of its own."));
        }
        require_no_rebase(checkout, "This workspace")?;
        let mut survey = self.survey(checkout, request.base)?;
        let landable = self.without_context(&survey.snapshot.id, &survey.base)?;
        let files = self.files_between(&survey.base, &landable)?;
        if let Some(refusal) = self.refusal(request, &survey, &files, &target)? {
            return Ok(refusal);
        }
        survey.snapshot.id = landable;
        checkout.require_identity()?;

        let head = survey.head.as_ref().ok_or_else(no_commits)?;
        let was_merging = !checkout.merging().is_empty();
        let behind = survey.fork.as_ref() != Some(&target.tip);
        let mut work = self.checkpoint(checkout, &survey, head, request.message)?;
        if behind {
            match self.catch_up(checkout, &survey.base, &target)? {
                Ok(merged) => work = merged,
                Err(refusal) => return Ok(refusal),
            }
        }
        let landing = self.squash(request, &survey, &work, &target);
        match &landing {
            Ok(Landing::Landed { commit, .. }) => {
                let own = survey.branch.is_some() && survey.branch.as_deref() == request.own_branch;
                if !own && let Err(error) = self.keep_history(checkout, head, commit) {
                    tracing::warn!("{head} is left only in the reflog: {error}");
                }
            }
            // A merge stays, since the files now hold it.
            _ => reset(checkout, "--mixed", if behind || was_merging { &work } else { head })?,
        }
        landing
    }

    /// What can be known before anything is touched.
    fn refusal(
        &self,
        request: &LandRequest,
        survey: &Survey,
        files: &[FileChange],
        target: &Target,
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
        if files.is_empty() {
            return Ok(Some(Landing::Empty));
        }
        let paths = target.local_edits(files)?;
        Ok((!paths.is_empty()).then_some(Landing::LocalEdits { paths }))
    }

    /// Editing a file resolves its conflict, without `git add`: an agent may not write the index.
    fn unresolved(
        &self,
        checkout: &Checkout,
        survey: &Survey,
        files: &[FileChange],
    ) -> Result<Vec<RelPath>> {
        let modified = |path: std::path::PathBuf| path.symlink_metadata().ok()?.modified().ok();
        let merged_at = modified(checkout.git_dir.join("MERGE_HEAD"));
        let mut suspects = survey.unmerged.clone();
        if merged_at.is_some() {
            suspects.extend(files.iter().map(|file| file.path.clone()));
        }
        suspects.sort();
        suspects.dedup();
        let markers = |snapshot: &SnapshotId, path: &RelPath| -> Result<usize> {
            let bytes = self.file(snapshot, path, MARKER_LIMIT)?.and_then(|blob| blob.bytes);
            let is_marker = |l: &&[u8]| l.starts_with(b"<<<<<<< ") || l.starts_with(b">>>>>>> ");
            Ok(bytes.unwrap_or_default().lines().filter(is_marker).count())
        };
        let mut unresolved = Vec::new();
        for path in suspects {
            // A binary file, or one that the other side deleted, gets no markers.
            let untouched = survey.unmerged.contains(&path)
                && modified(path.under(&checkout.root)).is_some_and(|at| Some(at) <= merged_at);
            if untouched || markers(&survey.snapshot.id, &path)? > markers(&survey.base, &path)? {
                unresolved.push(path);
            }
        }
        Ok(unresolved)
    }

    /// Commits the snapshot on the worktree's branch, which also ends an unfinished merge.
    fn checkpoint(
        &self,
        checkout: &Checkout,
        survey: &Survey,
        head: &CommitId,
        message: &str,
    ) -> Result<CommitId> {
        let (tree, merging) = (&survey.snapshot.id, checkout.merging());
        let commit = if merging.is_empty() && self.tree_of(Some(head))? == *tree {
            head.clone()
        } else {
            self.hand_over(tree, &survey.base)?;
            commit_tree(checkout, tree, [head].into_iter().chain(&merging), message)?
        };
        reset(checkout, "--mixed", &commit)?;
        Ok(commit)
    }

    /// Merges the target into a checkpointed worktree. Conflicts stay there, with their markers.
    fn catch_up(
        &self,
        checkout: &Checkout,
        base: &SnapshotId,
        target: &Target,
    ) -> Result<Result<CommitId, Landing>> {
        // git's merge overwrites ignored files whatever it is told.
        let incoming = self.files_between(base, &self.tree_of(Some(&target.tip))?)?;
        let paths = in_the_way(checkout, &incoming)?;
        if !paths.is_empty() {
            return Ok(Err(Landing::LocalEdits { paths }));
        }
        let merged = checkout
            .call(&["merge", "-q", "--ff", "--commit", "--no-squash", "--no-autostash"])
            .args(["--no-gpg-sign", "--no-verify-signatures", "--no-rerere-autoupdate"])
            .args(["-m", &format!("Merge {}", target.name()), target.tip.as_str()])
            .attempt()?;
        // A submodule left at its old commit would show as a change that takes it back.
        for warning in submodules::populate(checkout, &self.repository.folder.root) {
            tracing::warn!("{warning}");
        }
        if merged.succeeded() {
            return checkout.commit("HEAD")?.ok_or_else(no_commits).map(Ok);
        }
        let entries = Status::read(checkout.status_call())?.entries.into_iter();
        let paths: Vec<RelPath> =
            entries.filter(|entry| entry.state == State::Unmerged).map(|it| it.path).collect();
        if paths.is_empty() {
            return Err(merged.error(&format!("merge {} into the workspace", target.name())));
        }
        Ok(Err(Landing::Conflicts { paths }))
    }

    /// Commits the files of `work` on top of the target as the person would, and moves the target.
    fn squash(
        &self,
        request: &LandRequest,
        survey: &Survey,
        work: &CommitId,
        target: &Target,
    ) -> Result<Landing> {
        let checkout = request.checkout;
        let tree = self.tree_of(Some(work))?;
        let files = self.files_between(&self.tree_of(Some(&target.tip))?, &tree)?;
        if files.is_empty() {
            return Ok(Landing::Empty);
        }
        let hooks = self.repository.hooks()?;
        reset(checkout, "--soft", &target.tip)?;
        let commit = checkout.call(&["commit", "-q", "--cleanup=whitespace", "--file=-"]);
        let committed = commit.hooks(&hooks).input(request.message).attempt()?;
        match committed.code {
            Some(0) => {}
            // git's own failures exit with 128.
            Some(1) => return Ok(Landing::HookFailed { output: committed.said() }),
            _ => return Err(committed.error("commit")),
        }
        let commit = checkout.commit("HEAD")?.ok_or_else(no_commits)?;
        let made = self.tree_of(Some(&commit))?;
        if made != tree {
            // A hook changed what it was given, and nobody has reviewed that.
            let current = self.survey(checkout, request.base)?.snapshot.id;
            let paths = paths(self.files_between(&tree, &made)?);
            return Ok(Landing::Stale { current, paths });
        }

        // Hooks take time, in which the person may have committed, switched or edited.
        let now = Target::find(&self.repository, request.base)?;
        if now.tip != target.tip || now.branch != target.branch {
            let message = format!("{} moved while the work was landing.", target.name());
            return Err(Error::new(ErrorCode::Busy, message).hint("Nothing landed. Land again."));
        }
        let edits = now.local_edits(&files)?;
        if !edits.is_empty() {
            return Ok(Landing::LocalEdits { paths: edits });
        }
        now.advance(checkout, &commit, &hooks)?;
        tracing::info!(snapshot = %survey.snapshot.id, %commit, "landed on {}", now.name());
        Ok(Landing::Landed { commit, branch: now.name().into(), paths: paths(files) })
    }

    /// Ties the commits that were squashed back into the branch.
    fn keep_history(&self, checkout: &Checkout, old: &CommitId, landed: &CommitId) -> Result<()> {
        if checkout.contains(landed, old)? {
            return Ok(());
        }
        let tree = self.tree_of(Some(landed))?;
        let merge = commit_tree(checkout, &tree, [old, landed], "Merge the landed commit")?;
        reset(checkout, "--soft", &merge)
    }
}

/// A commit that only the workspace's branch gets: no hooks, no signature.
fn commit_tree<'a>(
    checkout: &Checkout,
    tree: &SnapshotId,
    parents: impl IntoIterator<Item = &'a CommitId>,
    message: &str,
) -> Result<CommitId> {
    let call = checkout.call(&["commit-tree", "--no-gpg-sign", tree.as_str()]);
    let call = call.args(parents.into_iter().flat_map(|parent| ["-p", parent.as_str()]));
    Ok(CommitId(call.input(message).run("commit")?.text()))
}

/// Never `--hard`: the files stay as they are.
fn reset(checkout: &Checkout, mode: &str, commit: &CommitId) -> Result<()> {
    let call = checkout.call(&["reset", "-q", mode, commit.as_str(), "--"]);
    call.run("move the workspace's branch").map(drop)
}

fn paths(files: Vec<FileChange>) -> Vec<RelPath> {
    files.into_iter().map(|file| file.path).collect()
}
