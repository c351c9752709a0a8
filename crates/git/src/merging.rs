//! Bringing the base into a workspace, where conflicts stay.

use bstr::ByteSlice;
use model::{BaseChange, CommitId, FileChange, Landing, RelPath, Result, SnapshotId};

use crate::commits::{commit_tree, provisional, reset};
use crate::landing::paths;
use crate::status::{State, Status};
use crate::target::{Target, in_the_way};
use crate::worktree::no_commits;
use crate::{Checkout, Store, Survey, submodules};

/// Larger files are not searched for conflict markers.
const MARKER_LIMIT: u64 = 16 << 20;

pub(crate) enum Obstacle {
    Conflicts(Vec<RelPath>),
    LocalEdits(Vec<RelPath>),
}

impl From<Obstacle> for Landing {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Conflicts(paths) => Self::Conflicts { paths },
            Obstacle::LocalEdits(paths) => Self::LocalEdits { paths },
        }
    }
}

impl From<Obstacle> for BaseChange {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Conflicts(paths) => Self::Conflicts { paths },
            Obstacle::LocalEdits(paths) => Self::LocalEdits { paths },
        }
    }
}

impl Store {
    /// Merges the base into a worktree. Uncommitted work is first committed under `title`.
    pub fn update(
        &self,
        checkout: &Checkout,
        base: Option<&str>,
        title: &str,
    ) -> Result<BaseChange> {
        let target = Target::for_work(&self.repository, checkout, base)?;
        let survey = self.survey(checkout, base)?;
        let files = self.files_between(&survey.base, &survey.snapshot.id)?;
        let unresolved = self.unresolved(checkout, &survey, &files)?;
        if !unresolved.is_empty() {
            return Ok(BaseChange::Conflicts { paths: unresolved });
        }
        if survey.fork.as_ref() == Some(&target.tip) {
            return Ok(BaseChange::Empty);
        }
        checkout.require_identity()?;
        let work = self.checkpoint(checkout, &survey, title, &target)?;
        Ok(match self.catch_up(checkout, &survey.base, &target)? {
            Ok(merged) => {
                let (before, after) = (self.tree_of(Some(&work))?, self.tree_of(Some(&merged))?);
                let paths = paths(self.files_between(&before, &after)?);
                BaseChange::Applied { paths, revert: None }
            }
            Err(obstacle) => obstacle.into(),
        })
    }

    /// Editing a file resolves its conflict, without `git add`: an agent may not write the index.
    pub(crate) fn unresolved(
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
    pub(crate) fn checkpoint(
        &self,
        checkout: &Checkout,
        survey: &Survey,
        message: &str,
        target: &Target,
    ) -> Result<CommitId> {
        let head = survey.head.as_ref().ok_or_else(no_commits)?;
        let (tree, merging) = (&self.committable(survey)?, checkout.merging());
        let commit = if merging.is_empty() && self.tree_of(Some(head))? == *tree {
            head.clone()
        } else {
            self.hand_over(tree, &survey.base)?;
            let merge = format!("Merge {}", target.name());
            let message = if merging.is_empty() { message } else { &merge };
            commit_tree(checkout, tree, [head].into_iter().chain(&merging), message)?
        };
        reset(checkout, "--mixed", &commit)?;
        Ok(commit)
    }

    /// What of a snapshot goes into commits.
    pub(crate) fn committable(&self, survey: &Survey) -> Result<SnapshotId> {
        self.without_context(&survey.snapshot.id, &survey.base)
    }

    /// Merges the target into a checkpointed worktree. Conflicts stay there, with their markers.
    pub(crate) fn catch_up(
        &self,
        checkout: &Checkout,
        base: &SnapshotId,
        target: &Target,
    ) -> Result<Result<CommitId, Obstacle>> {
        // git's merge overwrites ignored files whatever it is told.
        let incoming = self.files_between(base, &self.tree_of(Some(&target.tip))?)?;
        let paths = in_the_way(checkout, &incoming)?;
        if !paths.is_empty() {
            return Ok(Err(Obstacle::LocalEdits(paths)));
        }
        let merge = ["merge", "-q", "--ff", "--commit", "--no-squash", "--no-autostash"];
        let merged = provisional(checkout.call(&merge))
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
        Ok(Err(Obstacle::Conflicts(paths)))
    }
}
