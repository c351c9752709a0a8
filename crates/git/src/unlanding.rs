//! Undoing a landing. The work goes back to being the workspace's changes.

use std::fs;

use model::{BaseChange, CommitId, Error, ErrorCode, Result, Underway};

use crate::collisions::merge_in_memory;
use crate::commits::{commit_tree, reset};
use crate::landing::paths;
use crate::target::{Target, git_dirs};
use crate::{Checkout, Store};

impl Store {
    /// Takes the landed commits off the base if nothing else has them, and otherwise reverts them.
    pub fn unland(
        &self,
        checkout: &Checkout,
        landed: &Underway,
        title: &str,
    ) -> Result<BaseChange> {
        let base = landed.base.as_deref();
        let target = Target::for_work(&self.repository, checkout, base)?;
        let Some(commit) = &landed.commit else { return Ok(BaseChange::Empty) };
        if checkout.commit(commit.as_str())?.is_none() || !checkout.contains(&target.tip, commit)? {
            return Ok(BaseChange::Empty);
        }
        checkout.require_identity()?;
        let (now, before) = (self.tree_of(Some(&target.tip))?, self.tree_of(Some(&landed.parent))?);
        let reverse = commit_tree(checkout, &before, [commit], "Reverse")?;
        let tree = match merge_in_memory(checkout.call(&["merge-tree"]), &target.tip, &reverse)? {
            Ok(tree) => tree,
            Err(paths) => return Ok(BaseChange::Conflicts { paths }),
        };
        let files = self.files_between(&now, &tree)?;
        if files.is_empty() {
            return Ok(BaseChange::Empty);
        }
        let edits = target.local_edits(&files)?;
        if !edits.is_empty() {
            return Ok(BaseChange::LocalEdits { paths: edits });
        }
        if target.tip == *commit && !self.is_shared(checkout, &target, &landed.parent)? {
            target.retreat(checkout, &landed.parent)?;
            return Ok(BaseChange::Applied { paths: paths(files), revert: None });
        }

        // The workspace must hold all of the base but the revert, or it would undo the rest too.
        match self.update(checkout, base, title)? {
            BaseChange::Applied { .. } | BaseChange::Empty => {}
            in_the_way @ BaseChange::LocalEdits { .. } => return Ok(in_the_way),
            BaseChange::Conflicts { .. } => {
                let message =
                    format!("The workspace's newer work conflicts with {}.", target.name());
                return Err(Error::new(ErrorCode::Busy, message)
                    .hint("Nothing was undone. Resolve the conflicts there, then undo again."));
            }
        }
        let work = self.checkpoint(checkout, &self.survey(checkout, base)?, title, &target)?;
        let subject = checkout.call(&["rev-list", "-1", "--no-commit-header", "--format=%s"]);
        let subject = subject.arg(commit.as_str()).run("read the landed commit")?.text();
        let message =
            format!("Revert \"{subject}\"\n\nThis reverts {}..{commit}.\n", landed.parent);
        let call = checkout.commit_call(&tree, std::slice::from_ref(&target.tip))?;
        let revert = CommitId(call.input(message).run("commit")?.text());
        // With the revert behind it and its files unchanged, the workspace shows the work again.
        let again = commit_tree(checkout, &self.tree_of(Some(&work))?, [&revert], title)?;
        let tied = commit_tree(checkout, &self.tree_of(Some(&work))?, [&again, &work], title)?;
        target.advance(checkout, &revert, &self.repository.hooks()?)?;
        reset(checkout, "--soft", if checkout.contains(&revert, &work)? { &again } else { &tied })?;
        Ok(BaseChange::Applied { paths: paths(files), revert: Some(revert) })
    }

    /// Whether a remote, a tag or another workspace has a commit that came after `parent`. It
    /// would bring that commit back.
    fn is_shared(&self, checkout: &Checkout, target: &Target, parent: &CommitId) -> Result<bool> {
        let range = format!("{parent}..{}", target.tip);
        let landed = checkout.call(&["rev-list", &range]).run("list commits")?.text();
        let contains = landed.lines().map(|commit| format!("--contains={commit}"));
        let holders = checkout.call(&["for-each-ref", "--format=%(refname)"]).args(contains);
        let own = [checkout.branch()?, target.branch.clone()];
        let is_own = |name: &str| own.iter().flatten().any(|it| name == format!("refs/heads/{it}"));
        if !holders.run("list the branches")?.text().lines().all(is_own) {
            return Ok(true);
        }
        // An unfinished merge holds a commit without a ref.
        let mut merges = git_dirs(&self.repository)
            .filter_map(|git_dir| fs::read_to_string(git_dir.join("MERGE_HEAD")).ok());
        Ok(merges.any(|heads| heads.lines().any(|head| landed.contains(head))))
    }
}
