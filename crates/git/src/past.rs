//! What drift asks of a repository: which files changed, and in which commits.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use bstr::ByteSlice;
use git2::{ObjectType, Oid};
use model::{CommitId, Error, PastCommit, PastFile, RelPath, Result, SnapshotId, Start, Trailers};

use crate::ancestry::Commit;
use crate::delta::Version;
use crate::objects::{self, unreadable};
use crate::status::Status;
use crate::target::Target;
use crate::{Checkout, SnapshotStore, Worktree, WorktreeStatus};

impl Checkout {
    /// Visits the commits of `head` that `since` lacks, each before its parents, until `visit`
    /// has seen enough.
    pub fn walk(
        &self,
        head: &CommitId,
        since: Option<&CommitId>,
        visit: &mut dyn FnMut(PastCommit) -> ControlFlow<()>,
    ) -> Result<()> {
        // No path starts with a slash, so one marks a commit.
        let call = self
            .call(&[
                "log",
                "-z",
                "--topo-order",
                "--raw",
                "--no-abbrev",
                "--no-renames",
                "--format=/%H %P%n%B",
            ])
            .args(["--no-show-signature", "--no-color", "--root", head.as_str()])
            .args(since.map(|since| format!("^{since}")))
            .arg("--");
        let (mut open, mut ids): (Option<PastCommit>, Option<[Option<String>; 2]>) = (None, None);
        call.stream("read the history", |field| {
            if let Some([old, new]) = ids.take() {
                let file = RelPath::from_bytes(field).ok().map(|path| PastFile { path, old, new });
                open.iter_mut().zip(file).for_each(|(open, file)| open.files.push(file));
            } else if let Some(header) = field.strip_prefix(b"/") {
                open.take().map_or(ControlFlow::Continue(()), &mut *visit)?;
                open = commit(&header.to_str_lossy());
            } else {
                ids = blob_ids(&field.to_str_lossy());
            }
            ControlFlow::Continue(())
        })?;
        open.map(visit);
        Ok(())
    }

    /// The commits since `fork` that confirm a spec, latest first.
    pub fn confirming_since(&self, fork: &CommitId) -> Result<Vec<(CommitId, Trailers)>> {
        let log = ["log", "-z", "--no-show-signature", "--format=%H %P%n%B", "HEAD"];
        let log = self.call(&log).arg(format!("^{fork}")).arg("--").run("read the history")?;
        let commits: Vec<_> = log.fields().filter_map(|it| commit(&it.to_str_lossy())).collect();
        if commits.iter().any(|it| it.parents.is_empty()) {
            self.require_deep()?;
        }
        Ok(commits
            .into_iter()
            .filter(|it| !it.confirms.ids().is_empty())
            .map(|it| (it.id, it.confirms))
            .collect())
    }

    /// The files that git tracks, though an ignore file names them.
    pub fn tracked_but_ignored(&self) -> Result<Vec<RelPath>> {
        let list = self.call(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
        let listed = list.run("list the files")?;
        Ok(listed.fields().filter_map(|it| RelPath::from_bytes(it).ok()).collect())
    }

    /// Those of them that are Markdown.
    pub fn ignored_markdown(&self) -> Result<Vec<RelPath>> {
        let mut all = self.tracked_but_ignored()?;
        all.retain(|it| it.as_bytes().to_ascii_lowercase().ends_with(b".md"));
        Ok(all)
    }

    /// Where HEAD parted from `base`.
    pub fn parted_from(&self, base: &str) -> Result<CommitId> {
        let named = self.commit(base)?.ok_or_else(|| {
            Error::not_found(format!("{base:?} names no commit here."))
                .hint("Give a branch, tag or commit, and fetch it first in a shallow clone.")
        })?;
        let fork = self.call(&["merge-base", named.as_str(), "HEAD"]).ask("compare two commits")?;
        fork.map(CommitId).ok_or_else(|| {
            Error::invalid(format!("HEAD and {base} have no commit in common."))
                .hint("In a shallow clone, run `git fetch --unshallow`.")
        })
    }

    /// The files that differ from HEAD, new ones too.
    pub fn uncommitted(&self) -> Result<Vec<RelPath>> {
        let entries = Status::read(self.status_call())?.entries.into_iter();
        let paths = entries.map(|it| it.path).chain(self.dirty_submodules()?);
        Ok(paths.collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// The files on disk that differ from `commit`, new ones too.
    pub fn changed_since(&self, commit: &CommitId) -> Result<Vec<RelPath>> {
        let diff = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty"];
        let diff = self.call(&diff).args([commit.as_str(), "--"]);
        let new = self.call(&["ls-files", "-z", "--others", "--exclude-standard"]);
        let lists = [diff.run("see which files changed")?, new.run("list the new files")?];
        let listed = lists.iter().flat_map(|list| list.fields()).map(RelPath::from_bytes);
        let mut paths = listed.collect::<Result<BTreeSet<_>>>()?;
        paths.extend(self.dirty_submodules()?);
        Ok(paths.into_iter().collect())
    }

    /// Fails in a shallow clone.
    pub fn require_deep(&self) -> Result<()> {
        let call = self.call(&["rev-parse", "--is-shallow-repository"]);
        match call.run("read the repository")?.text() == "true" {
            true => Err(Error::invalid("This clone is too shallow to tell what has drifted.")
                .hint("Run `git fetch --unshallow`, or give --base a commit that it reaches.")),
            false => Ok(()),
        }
    }
}

fn commit(header: &str) -> Option<PastCommit> {
    let (ids, message) = header.split_once('\n').unwrap_or((header, ""));
    let mut ids = ids.split_whitespace().map(|id| CommitId(id.into()));
    Some(PastCommit {
        id: ids.next()?,
        parents: ids.collect(),
        confirms: Trailers::read(message),
        files: Vec::new(),
    })
}

/// The two sides of a line of `git log --raw`.
fn blob_ids(record: &str) -> Option<[Option<String>; 2]> {
    let [old_mode, new_mode, old, new, _] =
        record.trim_start().strip_prefix(':')?.split(' ').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    Some([(old_mode, old), (new_mode, new)].map(|(mode, id)| {
        let version = Version {
            mode: u32::from_str_radix(mode, 8).ok().filter(|it| *it != 0)?,
            object: Oid::from_str(id).ok()?,
        };
        Some(crate::reader::blob_id(version))
    }))
}

/// One of a task's own commits, whose message confirms a spec.
pub struct ConfirmingCommit {
    pub id: CommitId,
    pub tree: SnapshotId,
    pub message: String,
    /// Whether it came out of the sandbox.
    pub is_confined: bool,
}

impl SnapshotStore {
    /// A task's own commits that confirm a spec, latest first.
    pub fn confirming_commits(
        &self,
        checkout: &Checkout,
        start: &Start,
    ) -> Result<Vec<ConfirmingCommit>> {
        let own = self.read_commits(&self.between(&checkout.commit("HEAD")?, start.marked())?)?;
        let confirms = |it: &Commit| {
            !it.is_provisional && !Trailers::read(&it.message.to_str_lossy()).ids().is_empty()
        };
        let own: Vec<_> = own.into_iter().rev().filter(confirms).collect();
        let confined = if own.is_empty() { Vec::new() } else { self.confined_commits(checkout)? };
        let describe = |it: Commit| ConfirmingCommit {
            is_confined: confined.contains(&it.id),
            message: it.message.to_str_lossy().into_owned(),
            id: it.id,
            tree: it.tree,
        };
        Ok(own.into_iter().map(describe).collect())
    }

    /// The commits that the sandbox has made on a worktree's branch, by its reflog.
    fn confined_commits(&self, checkout: &Checkout) -> Result<Vec<CommitId>> {
        let log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"];
        let log = checkout.call(&log).run("read the reflog")?.text();
        let moves: Vec<_> = log
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, why)| (CommitId(id.into()), why))
            .collect();
        let mut confined = Vec::new();
        for pair in moves.windows(2).filter(|pair| pair[0].1 == "commit: in the sandbox") {
            confined.extend(self.between([&pair[0].0], [&pair[1].0])?);
        }
        Ok(confined)
    }

    /// The base's files and the task's, as a landing would join them. If it could not, as they stand.
    pub fn landing_trees(&self, worktree: &Worktree, status: &WorktreeStatus) -> [SnapshotId; 2] {
        let target =
            Target::for_work(&self.repository, &worktree.checkout, worktree.base.as_deref());
        let has_moved =
            |target: &Target| status.start.as_ref().is_some_and(|it| it.commit != target.tip);
        let rebased =
            target.ok().filter(has_moved).and_then(|it| self.rebased(worktree, status, it).ok());
        rebased.map_or_else(
            || [status.base.clone(), status.landable.clone()],
            |it| it.judged().map(Clone::clone),
        )
    }

    /// Stays the same for as long as these files of the snapshot do.
    pub fn fingerprint(&self, snapshot: &SnapshotId, paths: &[RelPath]) -> Result<String> {
        let objects = self.objects()?;
        let tree = objects.find_tree(objects::oid(snapshot)?).map_err(unreadable)?;
        let mut listing = Vec::new();
        for path in paths {
            listing.extend(path.as_bytes().iter().chain(b"\0"));
            if let Ok(entry) = tree.get_path(&path.as_bytes().to_path_lossy()) {
                listing.extend(entry.id().to_string().bytes());
            }
            listing.push(0);
        }
        Ok(Oid::hash_object(ObjectType::Blob, &listing).map_err(unreadable)?.to_string())
    }
}
