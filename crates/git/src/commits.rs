//! Two kinds of commit. A provisional one only holds work still, with no hooks and no signature.
//! Whatever leaves the workspace is made again as the person's own.

use std::collections::HashMap;

use bstr::ByteSlice;
use git2::{Commit, Oid};
use model::{CommitId, Landing, Result, SnapshotId, Underway};

use crate::landing::{Admitted, paths};
use crate::objects::unreadable;
use crate::runner::Call;
use crate::worktree::no_commits;
use crate::{Checkout, LandRequest, Store};

/// The committer by which a provisional commit is known.
pub(crate) const PROVISIONAL: &str = "provisional@signalbox.invalid";

/// Work that is checkpointed, and is to become the person's commits.
pub(crate) struct Draft<'a> {
    pub(crate) request: &'a LandRequest<'a>,
    pub(crate) admitted: &'a Admitted,
    pub(crate) work: &'a CommitId,
    /// Nothing that this holds is made again.
    pub(crate) base_tip: &'a CommitId,
}

impl Store {
    /// Leaves the worktree's branch at the commit that it returns. After a refusal or an error,
    /// the caller puts the branch back.
    pub(crate) fn commit_as_person(
        &self,
        draft: &Draft,
        underway: &mut Underway,
    ) -> Result<Result<CommitId, Landing>> {
        let (request, checkout) = (draft.request, draft.request.checkout);
        let range = format!("{}..{}", underway.parent, draft.work);
        let keeps = request.keep_commits && {
            let committers = checkout.call(&["rev-list", "--no-commit-header", "--format=%ce"]);
            committers.arg(range).run("list commits")?.text().lines().any(|it| it != PROVISIONAL)
        };
        request.gate.note(underway)?;
        reset(checkout, "--soft", &underway.parent)?;

        // Where commits are kept, this one only shows the whole change to the hooks.
        let commit = checkout.call(&["commit", "-q", "--cleanup=whitespace", "--file=-"]);
        let trailers = draft.admitted.trailers.iter().map(|line| format!("--trailer={line}"));
        let commit = commit.args(trailers).args(keeps.then_some("--no-gpg-sign"));
        let commit = commit.arg("--allow-empty").hooks(&self.repository.hooks()?);
        let committed = commit.input(request.message).attempt()?;
        match committed.code {
            Some(0) => {}
            // git's own failures exit with 128.
            Some(1) => return Ok(Err(Landing::HookFailed { output: committed.said() })),
            _ => return Err(committed.error("commit")),
        }
        let mut commit = checkout.commit("HEAD")?.ok_or_else(no_commits)?;
        let (given, made) = (self.tree_of(Some(draft.work))?, self.tree_of(Some(&commit))?);
        if made != given {
            // A hook changed what it was given, and nobody has reviewed that.
            let current = self.survey(checkout, request.base)?.snapshot.id;
            let paths = paths(self.files_between(&given, &made)?);
            return Ok(Err(Landing::Stale { current, paths }));
        }
        if keeps {
            commit = self.adopt(draft, &commit)?;
        }
        underway.commit = Some(commit.clone());
        request.gate.note(underway)?;
        if keeps {
            reset(checkout, "--soft", &commit)?;
        }
        Ok(Ok(commit))
    }

    /// Makes the unpublished commits again where they are provisional, or lack a signature that
    /// the person gives. Work that had no commit gets the message of `trial`.
    fn adopt(&self, draft: &Draft, trial: &CommitId) -> Result<CommitId> {
        let (checkout, objects) = (draft.request.checkout, self.objects()?);
        let read = |id: &str| Oid::from_str(id).and_then(|id| objects.find_commit(id));
        let trial = read(trial.as_str()).map_err(unreadable)?;
        let signs = checkout.signs()?;
        let list = checkout.call(&["rev-list", "--reverse", "--topo-order", draft.work.as_str()]);
        let list =
            list.args(["--not", draft.base_tip.as_str(), "--remotes"]).run("list commits")?;

        let mut remade: HashMap<String, CommitId> = HashMap::new();
        let mut owes_trailers = !draft.admitted.trailers.is_empty();
        for id in list.text().lines() {
            let old = read(id).map_err(unreadable)?;
            let parents: Vec<String> = old.parent_ids().map(|id| id.to_string()).collect();
            let provisional = old.committer().email_bytes() == PROVISIONAL.as_bytes();
            let unsigned = signs && draft.admitted.own && old.header_field_bytes("gpgsig").is_err();
            if provisional || unsigned || parents.iter().any(|id| remade.contains_key(id)) {
                let unnamed = provisional && parents.len() == 1;
                owes_trailers &= !unnamed;
                let parents: Vec<_> = parents.into_iter().map(|id| latest(&remade, id)).collect();
                let new = remake(checkout, &old, if unnamed { &trial } else { &old }, &parents)?;
                remade.insert(id.to_owned(), new);
            }
        }
        let last = latest(&remade, draft.work.to_string());
        if owes_trailers { remake(checkout, &trial, &trial, &[last]) } else { Ok(last) }
    }
}

fn latest(remade: &HashMap<String, CommitId>, id: String) -> CommitId {
    remade.get(&id).cloned().unwrap_or(CommitId(id))
}

/// The files of `old` with the author and message of `words`.
fn remake(
    checkout: &Checkout,
    old: &Commit,
    words: &Commit,
    parents: &[CommitId],
) -> Result<CommitId> {
    let author = words.author();
    let (when, offset) = (author.when(), author.when().offset_minutes().abs());
    let date = format!("@{} {}{:02}{:02}", when.seconds(), when.sign(), offset / 60, offset % 60);
    let call = checkout
        .commit_call(&SnapshotId(old.tree_id().to_string()), parents)?
        .env("GIT_AUTHOR_NAME", author.name_bytes().to_os_str_lossy())
        .env("GIT_AUTHOR_EMAIL", author.email_bytes().to_os_str_lossy())
        .env("GIT_AUTHOR_DATE", date);
    Ok(CommitId(call.input(words.message_raw_bytes()).run("commit")?.text()))
}

impl Checkout {
    fn signs(&self) -> Result<bool> {
        let setting = self.call(&["config", "--type=bool", "commit.gpgSign"]);
        Ok(setting.ask("read git's settings")?.is_some_and(|it| it == "true"))
    }

    /// Makes a commit of the person's, signed if they sign, from the message that it is given.
    pub(crate) fn commit_call(&self, tree: &SnapshotId, parents: &[CommitId]) -> Result<Call> {
        Ok(tree_call(self, tree, parents).args(self.signs()?.then_some("-S")))
    }
}

fn tree_call<'a>(
    checkout: &Checkout,
    tree: &SnapshotId,
    parents: impl IntoIterator<Item = &'a CommitId>,
) -> Call {
    let call = checkout.call(&["commit-tree", tree.as_str()]);
    call.args(parents.into_iter().flat_map(|parent| ["-p", parent.as_str()]))
}

pub(crate) fn provisional(call: Call) -> Call {
    call.env("GIT_COMMITTER_NAME", "Signalbox").env("GIT_COMMITTER_EMAIL", PROVISIONAL)
}

/// A provisional commit.
pub(crate) fn commit_tree<'a>(
    checkout: &Checkout,
    tree: &SnapshotId,
    parents: impl IntoIterator<Item = &'a CommitId>,
    message: &str,
) -> Result<CommitId> {
    let call = provisional(tree_call(checkout, tree, parents));
    Ok(CommitId(call.input(format!("{message}\n")).run("commit")?.text()))
}

/// Never `--hard`: the files stay as they are.
pub(crate) fn reset(checkout: &Checkout, mode: &str, commit: &CommitId) -> Result<()> {
    let call = checkout.call(&["reset", "-q", mode, commit.as_str(), "--"]);
    call.run("move the workspace's branch").map(drop)
}
