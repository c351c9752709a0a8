//! Two kinds of commit. A provisional one only holds work still, with no hooks and no signature.
//! Whatever leaves the workspace is made again as the person's own.

use std::collections::HashMap;

use bstr::ByteSlice;
use model::{CommitId, RelPath, Result, SnapshotId, Start, Trailers};

use crate::ancestry::{self, Author, Commit};
use crate::runner::Call;
use crate::update::Rebased;
use crate::{SnapshotStore, WorktreeStatus, delta};

/// The committer by which a provisional commit is known.
pub(crate) const PROVISIONAL: &str = "provisional@signalbox.invalid";

/// The message for work that has no commit of its own.
pub(crate) struct CommitMessage {
    pub(crate) message: Vec<u8>,
    /// Its lines that confirm specs. A commit must bear them, even if no work is left for one.
    pub(crate) trailers: Vec<String>,
    /// The task's commits that lose such lines.
    pub(crate) disowned: Vec<CommitId>,
    /// The message of each step of the plan that is to have a commit.
    pub(crate) steps: Vec<Vec<u8>>,
}

impl SnapshotStore {
    /// The commits that were made in the worktree, or merged in from elsewhere than its base; each
    /// after its parents.
    pub(crate) fn own_commits(
        &self,
        status: &WorktreeStatus,
        start: &Start,
        tip: Option<&CommitId>,
    ) -> Result<Vec<Commit>> {
        self.read_commits(&self.between(status.heads(), start.marked().chain(tip))?)
    }

    /// Makes a commit that holds the files of `status` and ends an unfinished merge. No branch
    /// moves.
    pub(crate) fn checkpoint(&self, status: &WorktreeStatus, title: &str) -> Result<CommitId> {
        let (head, _) = status.place()?;
        if status.merging.is_empty() && self.tree_of(Some(head))? == status.landable {
            return Ok(head.clone());
        }
        let message = if status.merging.is_empty() { title } else { "Merge the base" };
        self.provisional(&status.landable, &status.heads().collect::<Vec<_>>(), message)
    }

    pub(crate) fn provisional(
        &self,
        tree: &SnapshotId,
        parents: &[&CommitId],
        message: &str,
    ) -> Result<CommitId> {
        let call = self.commit_call(tree, parents)?.env("GIT_COMMITTER_NAME", "Signalbox");
        let call = call.env("GIT_COMMITTER_EMAIL", PROVISIONAL).input(format!("{message}\n"));
        Ok(CommitId(call.run("commit")?.text()))
    }

    /// Makes a commit as the person, signed if they sign.
    pub(crate) fn commit_as_person(
        &self,
        tree: &SnapshotId,
        parents: &[&CommitId],
        message: &[u8],
        author: Option<&Author>,
    ) -> Result<CommitId> {
        let call = self.commit_call(tree, parents)?.args(self.signs()?.then_some("-S"));
        run_commit(call, message, author)
    }

    pub(crate) fn commit_call(&self, tree: &SnapshotId, parents: &[&CommitId]) -> Result<Call> {
        self.hand_over(tree, &self.tree_of(parents.first().copied())?)?;
        let call = self.repository.folder.call(&["commit-tree", tree.as_str()]).durable();
        Ok(call.args(parents.iter().flat_map(|parent| ["-p", parent.as_str()])))
    }

    fn signs(&self) -> Result<bool> {
        let setting = self.repository.folder.call(&["config", "--type=bool", "commit.gpgSign"]);
        Ok(setting.ask("read git's settings")?.is_some_and(|it| it == "true"))
    }

    /// The target's tip, with the commits that come along as they are.
    pub(crate) fn commit_new_base(
        &self,
        Rebased { target, new_base, .. }: &Rebased,
    ) -> Result<CommitId> {
        let mut tip = target.tip.clone();
        for (end, merged) in &new_base.joins {
            let message = format!("Merge commit '{end:.10}' into {}\n", target.name());
            tip = match merged {
                Some(tree) => {
                    self.commit_as_person(tree, &[&tip, end], message.as_bytes(), None)?
                }
                None => end.clone(),
            };
        }
        Ok(tip)
    }

    /// The worktree's history as it is, with its uncommitted work on top. Unpublished commits are
    /// made again where they are provisional, or lack a signature that the person gives.
    pub(crate) fn adopt_commits(
        &self,
        rebased: &Rebased,
        commit_message: &CommitMessage,
        published: Option<&CommitId>,
    ) -> Result<CommitId> {
        let Rebased { worktree, status, target, new_base, .. } = rebased;
        let work = self.checkpoint(status, "Uncommitted work")?;
        let list = ["rev-list", "--reverse", "--topo-order", work.as_str(), "--not", "--remotes"];
        let known = published.into_iter().chain([&target.tip]).map(CommitId::as_str);
        let list = worktree.checkout.call(&list).args(known).run("list commits")?;
        let own = self.between([&work], new_base.start.marked())?;
        let signs = self.signs()? && status.is_on_own_branch(worktree);
        let (_, email) = worktree.checkout.identity()?;

        let mut remade: HashMap<CommitId, CommitId> = HashMap::new();
        let mut needs_commit = !commit_message.trailers.is_empty();
        for old in self.read_commits(&ancestry::ids(&list.text()))? {
            let is_unsigned = signs && !old.is_signed && old.is_by(&email) && own.contains(&old.id);
            if old.is_provisional
                || is_unsigned
                || old.parents.iter().any(|it| remade.contains_key(it))
            {
                let parents: Vec<_> =
                    old.parents.iter().map(|it| remade.get(it).unwrap_or(it)).collect();
                let new = if old.is_provisional && parents.len() == 1 {
                    // A trailer confirms the tree of its own commit.
                    needs_commit &= old.id != work;
                    self.commit_as_person(&old.tree, &parents, &commit_message.message, None)?
                } else {
                    self.commit_as_person(&old.tree, &parents, &old.message, Some(&old.author))?
                };
                remade.insert(old.id, new);
            }
        }
        let last = remade.remove(&work).unwrap_or(work);
        match needs_commit {
            true => {
                self.commit_as_person(&status.landable, &[&last], &commit_message.message, None)
            }
            false => Ok(last),
        }
    }

    /// The task's own commits made again on `parent`, with their authors and messages, so that
    /// nothing else of its history comes along. Where one does not apply cleanly or holds
    /// conflict markers, the file is taken as it was reviewed.
    pub(crate) fn replay_commits(
        &self,
        rebased: &Rebased,
        mut parent: CommitId,
        commit_message: &CommitMessage,
    ) -> Result<CommitId> {
        let Rebased { status, target, new_base, merged, .. } = rebased;
        let start = &new_base.start;
        // A commit that touches these may be a copy of one that the base dropped.
        let committed = self.tree_of(Some(&start.commit)).unwrap_or(start.tree.clone());
        let not_own = delta::paths(self.deltas(&committed, &start.tree)?);
        let mut tree = new_base.tree.clone();
        for old in self.own_commits(status, start, Some(&target.tip))? {
            if let Some(picked) = self.pick(&old, &not_own, &tree, &merged.tree)? {
                let message = match commit_message.disowned.contains(&old.id) {
                    true => format!("{}\n", Trailers::strip(&old.message.to_str_lossy())).into(),
                    false => old.message,
                };
                parent = self.commit_as_person(&picked, &[&parent], &message, Some(&old.author))?;
                tree = picked;
            }
        }
        self.commit_rest(&merged.tree, (parent, tree), commit_message)
    }

    /// `tree` with a commit's change, but for the paths at `skipped`. A file where that is not clean
    /// comes from `whole`. None for a merge, a provisional commit, or one that changes nothing.
    pub(crate) fn pick(
        &self,
        old: &Commit,
        skipped: &[RelPath],
        tree: &SnapshotId,
        whole: &SnapshotId,
    ) -> Result<Option<SnapshotId>> {
        let ([before], false) = (&old.parents[..], old.is_provisional) else { return Ok(None) };
        let before = self.tree_of(Some(before))?;
        let picked =
            self.merge(&before, tree, &self.with_paths_from(&old.tree, &before, skipped)?)?;
        let picked = self.without_context(&self.settled_from(&picked, whole)?, tree)?;
        let marked = self.with_markers(self.deltas(tree, &picked)?, |_| false)?;
        Ok(Some(self.with_paths_from(&picked, whole, &marked)?).filter(|it| it != tree))
    }

    /// Commits what `whole` has beyond the `last` commit's tree, if anything is left to say.
    pub(crate) fn commit_rest(
        &self,
        whole: &SnapshotId,
        (last, tree): (CommitId, SnapshotId),
        commit_message: &CommitMessage,
    ) -> Result<CommitId> {
        match tree != *whole || !commit_message.trailers.is_empty() {
            true => self.commit_as_person(whole, &[&last], &commit_message.message, None),
            false => Ok(last),
        }
    }

    /// Whether the worktree's history holds anything but its own commits and what may land.
    pub(crate) fn has_unlandable_history(&self, Rebased { new_base, .. }: &Rebased) -> bool {
        let is_plain =
            self.tree_of(Some(&new_base.start.commit)).is_ok_and(|it| it == new_base.start.tree);
        new_base.leaves_commits || !is_plain && new_base.carried.is_empty()
    }
}

/// Runs a `commit_call`.
pub(crate) fn run_commit(
    mut call: Call,
    message: &[u8],
    author: Option<&Author>,
) -> Result<CommitId> {
    if let Some(Author { name, email, date }) = author {
        call = call
            .env("GIT_AUTHOR_NAME", name.to_os_str_lossy())
            .env("GIT_AUTHOR_EMAIL", email.to_os_str_lossy())
            .env("GIT_AUTHOR_DATE", date);
    }
    Ok(CommitId(call.input(message).run("commit")?.text()))
}
