//! The steps of archiving and restoring, and what becomes of each after a crash. All of it blocks.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use git::{Archive, Authors, Checkout, Journal, NewWorktree, WorktreeSite};
use model::{
    Authored, ChatId, Fact, Loss, Operation, RelPath, Result, Rewriter, StepKind, Workspace,
    WorkspaceKind, WorkspaceState,
};

use super::OpenProject;
use super::creation::WorktreeFolder;

/// One workspace's archive.
pub(super) struct ArchiveSteps<'a> {
    pub(super) db: &'a store::Database,
    pub(super) open: &'a OpenProject,
    pub(super) folder: PathBuf,
    pub(super) journal: &'a dyn Journal,
}

impl ArchiveSteps<'_> {
    fn files(&self) -> Archive<'_> {
        Archive { repository: self.open.snapshots.repository(), folder: self.folder.clone() }
    }

    fn discard(&self) -> Result<()> {
        Archive::discard(Some(self.open.snapshots.repository()), self.folder.clone())
    }

    /// Archives the workspace. The inner error is all that would be lost, if that is more than
    /// `discard`.
    pub(super) fn archive(
        &self,
        workspace: &Workspace,
        discard: &[RelPath],
    ) -> Result<Result<(), Vec<Loss>>> {
        let (checkout, began) = (self.open.checkout(workspace)?, SystemTime::now());
        let status = self.open.status(self.db, workspace)?;
        self.journal.record(&[], Some(&Operation::Archive { discard: discard.to_vec() }))?;
        let saved = self.files().save(&checkout, &status, discard).and_then(|saved| match saved {
            Ok(()) => self.files().set_aside(&checkout.root).map(Ok),
            refused => Ok(refused),
        });
        let settled = self.settle_archive(workspace, began, discard);
        saved.and_then(|saved| settled.map(|()| saved))
    }

    /// Settles an interrupted archive: finishes if the folder has been set aside, and otherwise
    /// leaves the workspace as it was.
    pub(super) fn settle_archive(
        &self,
        workspace: &Workspace,
        began: SystemTime,
        discard: &[RelPath],
    ) -> Result<()> {
        let (files, store) = (self.files(), &self.open.snapshots);
        let Workspace { path: root, git_dir, .. } = workspace;
        let aside = files.aside(root);
        if workspace.state != WorkspaceState::Archived {
            if !aside.exists() {
                return self.discard().and_then(|()| self.journal.record(&[], None));
            }
            files.add_late_saves(root, began, discard)?;
            // Recorded before the folder goes: a crash then leaves two copies, never none.
            let archived = Workspace {
                state: WorkspaceState::Archived,
                warnings: Vec::new(),
                ..workspace.clone()
            };
            let next = Operation::Archive { discard: discard.to_vec() };
            self.journal.record(&[Fact::Placed(archived.into())], Some(&next))?;
        }
        // After a crash, git may have given its git directory to another worktree.
        let removed = match Checkout::moved_to(root, git_dir) {
            Some(_) => {
                git::remove_folder(&aside).map_err(|why| model::Error::io("remove its folder", why))
            }
            None => store.repository().remove_worktree(&aside, git_dir),
        };
        store.forget(&Checkout::unchecked(&self.open.git, root, git_dir))?;
        self.journal
            .record(removed.err().map(|why| Fact::Warning(why.to_string())).as_slice(), None)
    }

    /// Restores the workspace, and says whether `setup` should run. `finish_restore` must follow.
    pub(super) fn restore(
        &self,
        worktrees: &WorktreeFolder,
        old: Workspace,
    ) -> Result<(Workspace, bool)> {
        let folder = RefCell::new(None);
        let claimed = |root: &Path| {
            folder.replace(Some(root.to_owned()));
            self.journal.record(&[], Some(&Operation::Restore { folder: Some(root.into()) }))
        };
        let site = WorktreeSite {
            claimed: &claimed,
            is_foreign: old.foreign.is_some(),
            ..worktrees.site(&old.name, Some(&old.path))
        };
        self.journal.record(&[], Some(&Operation::Restore { folder: None }))?;
        let (restored, sets_up) = self.bring_back(&site, &old).or_else(|error| {
            self.reverse_restore(folder.take().as_deref())?;
            Err(error)
        })?;
        self.journal.record(
            &[Fact::Placed(restored.clone().into())],
            Some(&Operation::Restored { sets_up }),
        )?;
        Ok((restored, sets_up))
    }

    pub(super) fn reverse_restore(&self, folder: Option<&Path>) -> Result<()> {
        folder.map_or(Ok(()), |it| self.open.snapshots.repository().remove_half_made(it))?;
        self.journal.record(&[], None)
    }

    /// Ends a restore. What `setup` wrote over kept files becomes a step that is already undone.
    pub(super) fn finish_restore(&self, workspace: &Workspace, sets_up: bool) -> Result<()> {
        let files = self.files();
        let overwritten = if sets_up { files.overwritten(&workspace.path) } else { Vec::new() };
        if !overwritten.is_empty() {
            let (checkout, nobody) = (self.open.checkout(workspace)?, ChatId(String::new()));
            let authors = Authors {
                store: &self.open.snapshots,
                checkout: &checkout,
                jobs: &Vec::new,
                add_step: &|kind, change| {
                    self.db.add_step(&workspace.id, &kind, &change, false).map(drop)
                },
            };
            let mut put_back = Ok(());
            authors.begin_turn(&nobody, false)?;
            authors.write(&overwritten, &mut || {
                put_back = files.put_back(&checkout.root, &overwritten)
            })?;
            let change = put_back.and_then(|()| authors.end_turn(&nobody))?;
            authors.forget_turn(&nobody)?;
            if let Some(mut change) = change.filter(|change| change.count > 0) {
                change.files.reverse();
                change.ignored.iter_mut().for_each(|pair| pair.reverse());
                self.db.add_step(
                    &workspace.id,
                    &StepKind::Rewrite { by: Rewriter::Setup },
                    &change,
                    true,
                )?;
            }
        }
        // Without the archive, there is nothing to put back a second time.
        self.journal.record(&[], Some(&Operation::Restored { sets_up: false }))?;
        self.discard().and_then(|()| self.journal.record(&[], None))
    }

    fn bring_back(&self, site: &WorktreeSite, old: &Workspace) -> Result<(Workspace, bool)> {
        let present =
            Workspace { state: WorkspaceState::Present, warnings: Vec::new(), ..old.clone() };
        let (made, sets_up) = if old.state == WorkspaceState::Archived
            && old.kind == WorkspaceKind::Managed
        {
            // Where every ignored file came back, `setup` has nothing to add.
            (self.files().restore(site)?, Archive::is_partial(&self.folder))
        } else if Checkout::is_intact(&old.path, &old.git_dir) {
            return Ok((present, false));
        } else if let Some(path) = Checkout::moved_to(&old.path, &old.git_dir)
            && self.open.checkout(&Workspace { path: path.clone(), ..present.clone() })?.branch()?
                == old.branch
        {
            return Ok((Workspace { path, ..present }, false));
        } else {
            (self.rebuild(site, old)?, true)
        };
        let NewWorktree { checkout, branch, mut warnings, .. } = made;
        if checkout.root != old.path {
            let (was, is) = (old.path.display(), checkout.root.display());
            warnings.push(format!(
                "{was} could not be used and was left alone, so this is now in {is}."
            ));
        }
        // Any other branch than its first may be the person's, so a landing must keep its commits.
        let adopted = old.adopted || old.branch.as_ref() != Some(&branch);
        let (path, git_dir, branch) = (checkout.root, checkout.git_dir, Some(branch));
        Ok((Workspace { path, git_dir, branch, adopted, warnings, ..present }, sets_up))
    }

    /// Makes a worktree again whose folder was deleted from outside.
    fn rebuild(&self, site: &WorktreeSite, old: &Workspace) -> Result<NewWorktree> {
        let store = &self.open.snapshots;
        let mut recovered = store.rebuild(site, old.branch.as_deref(), old.base.as_deref())?;
        if let Some(change) = recovered.last_deletions {
            let files = store.files_between(&change[0], &change[1])?.len();
            let step = self.db.add_step(
                &old.id,
                &StepKind::Vanished,
                &Authored::between(change, files),
                true,
            )?;
            recovered.worktree.warnings.push(format!(
                "Some files were deleted just before the folder was. Redo step {step} of its \
                 history to bring them back."
            ));
        }
        let checkout = &recovered.worktree.checkout;
        self.files().hold(&checkout.root, &checkout.uncommitted()?)?;
        Ok(recovered.worktree)
    }
}
