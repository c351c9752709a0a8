//! Questions about history. A commit that `git gc` has pruned counts as holding nothing.

use bstr::ByteSlice;
use git2::Oid;
use model::{CommitId, Result, SnapshotId};

use crate::SnapshotStore;
use crate::commits::PROVISIONAL;
use crate::objects::unreadable;

/// What is needed of a commit to keep it, or to make it again.
#[derive(Clone)]
pub(crate) struct Commit {
    pub(crate) id: CommitId,
    pub(crate) tree: SnapshotId,
    pub(crate) parents: Vec<CommitId>,
    pub(crate) author: Author,
    pub(crate) message: Vec<u8>,
    pub(crate) is_provisional: bool,
    pub(crate) is_signed: bool,
}

impl Commit {
    pub(crate) fn is_by(&self, email: &str) -> bool {
        self.author.email.eq_ignore_ascii_case(email.as_bytes())
    }

    pub(crate) fn carried(&self, upstream: bool) -> model::CarriedCommit {
        model::CarriedCommit {
            commit: self.id.clone(),
            author: self.author.name.to_str_lossy().into_owned(),
            subject: self.subject(),
            upstream,
        }
    }

    pub(crate) fn subject(&self) -> String {
        self.message.to_str_lossy().lines().next().unwrap_or_default().to_owned()
    }
}

#[derive(Clone)]
pub(crate) struct Author {
    pub(crate) name: Vec<u8>,
    pub(crate) email: Vec<u8>,
    /// The author date, in the form that `GIT_AUTHOR_DATE` takes.
    pub(crate) date: String,
}

impl SnapshotStore {
    /// The commits that `tips` hold and `known` do not, each after its parents.
    pub(crate) fn between<'a>(
        &self,
        tips: impl IntoIterator<Item = &'a CommitId>,
        known: impl IntoIterator<Item = &'a CommitId>,
    ) -> Result<Vec<CommitId>> {
        let known: Vec<&CommitId> = known.into_iter().collect();
        let tips = tips.into_iter().filter(|tip| !known.contains(tip));
        let tips: Vec<String> = tips.map(CommitId::to_string).collect();
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let list = ["rev-list", "--ignore-missing", "--reverse", "--topo-order"];
        let call = self.repository.folder.call(&list).args(tips);
        let call = call.args(known.iter().map(|it| format!("^{it}"))).arg("--");
        Ok(ids(&call.run("list commits")?.text()))
    }

    /// Whether one of `tips` is `commit`, or comes after it.
    pub(crate) fn holds<'a>(
        &self,
        tips: impl IntoIterator<Item = &'a CommitId>,
        commit: &CommitId,
    ) -> Result<bool> {
        let tips: Vec<&CommitId> = tips.into_iter().collect();
        if tips.contains(&commit) {
            return Ok(true);
        }
        for tip in tips.into_iter().filter(|tip| self.has_commit(tip) && self.has_commit(commit)) {
            if self.repository.folder.contains(tip, commit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The latest commit that `one` shares with any of `others`.
    pub(crate) fn common_ancestor(
        &self,
        one: &CommitId,
        others: &[CommitId],
    ) -> Result<Option<CommitId>> {
        if !self.has_commit(one) {
            return Ok(None);
        }
        let call = self.repository.folder.call(&["merge-base", one.as_str()]);
        let found = call.args(others.iter().map(CommitId::as_str)).ask("compare two commits")?;
        Ok(found.map(CommitId))
    }

    /// The latest ancestor of `commit` that a ref once pointed at, by its reflog.
    pub(crate) fn once_held(&self, reference: &str, commit: &CommitId) -> Result<Option<CommitId>> {
        let call = self.repository.folder.call(&["merge-base", "--fork-point", reference]);
        let found = call.arg(commit.as_str()).attempt()?;
        Ok(found.succeeded().then(|| CommitId(found.text())))
    }

    pub(crate) fn read_commits(&self, ids: &[CommitId]) -> Result<Vec<Commit>> {
        let objects = self.objects()?;
        let read = |id: &CommitId| {
            let commit = objects.find_commit(Oid::from_str(id.as_str())?)?;
            let (author, when) = (commit.author(), commit.author().when());
            let (sign, offset) = (when.sign(), when.offset_minutes().abs());
            Ok(Commit {
                id: id.clone(),
                tree: SnapshotId(commit.tree_id().to_string()),
                parents: commit.parent_ids().map(|id| CommitId(id.to_string())).collect(),
                author: Author {
                    name: author.name_bytes().into(),
                    email: author.email_bytes().into(),
                    date: format!("@{} {sign}{:02}{:02}", when.seconds(), offset / 60, offset % 60),
                },
                message: commit.message_raw_bytes().into(),
                is_provisional: commit.committer().email_bytes() == PROVISIONAL.as_bytes(),
                is_signed: commit.header_field_bytes("gpgsig").is_ok(),
            })
        };
        ids.iter().map(read).collect::<Result<_, _>>().map_err(unreadable)
    }
}

pub(crate) fn ids(lines: &str) -> Vec<CommitId> {
    lines.lines().map(|line| CommitId(line.into())).collect()
}
