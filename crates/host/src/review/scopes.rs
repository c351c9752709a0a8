//! Which two snapshots a scope compares.

use std::collections::HashSet;

use model::{BuiltStep, Entry, Error, FileChange, Receipt, RelPath, Result, SnapshotId, Workspace};
use protocol::{CommitScope, Present, ReviewScope, ReviewScopes, StepScope, TurnScope};
use store::{LastReviewed, PastTurn};

use super::Reviews;
use crate::core::blocking;
use crate::workspace::require_present;

const MAX_TURNS: u32 = 200;
const MAX_COMMITS: usize = 200;

/// The two snapshots that a review scope compares, and the files that differ.
pub(super) struct Scoped {
    pub(super) from: SnapshotId,
    pub(super) to: SnapshotId,
    pub(super) files: Vec<FileChange>,
}

impl Reviews {
    pub(crate) async fn scopes(&self, workspace: Workspace) -> Result<ReviewScopes> {
        let steps = self.steps(&workspace).await?.into_iter().map(|(step, scoped)| StepScope {
            number: step.number,
            title: step.title,
            files: scoped.files.len() as u32,
        });
        let steps = steps.filter(|step| step.files > 0).collect();
        let (open, id) =
            (self.workspaces.repository(&workspace.project).await?, workspace.id.clone());
        let (turns, commits) = tokio::try_join!(
            self.core.db(move |db| db.turns_with_changes(&id, MAX_TURNS)),
            blocking(move || open.checkout(&workspace)?.latest_commits(MAX_COMMITS)),
        )?;
        let turn = |PastTurn { chat, seq, prompt, receipt }| {
            let prompt = prompt.trim().lines().next().unwrap_or_default().to_owned();
            TurnScope { chat, seq, prompt, at: receipt.ended_at, files: receipt.files.len() as u32 }
        };
        let commit = |git::LoggedCommit { id, at, author, subject }| CommitScope {
            commit: id,
            subject,
            author,
            at,
        };
        Ok(ReviewScopes {
            turns: turns.into_iter().map(turn).collect(),
            commits: commits.into_iter().map(commit).collect(),
            steps,
        })
    }

    /// The built steps of a workspace's plan that are still kept, each with what it changed. The last,
    /// with no title, is all that came after them.
    async fn steps(&self, workspace: &Workspace) -> Result<Vec<(BuiltStep, Scoped)>> {
        let (open, id) =
            (self.workspaces.repository(&workspace.project).await?, workspace.id.clone());
        let mut built = self.core.db(move |db| db.built_steps(&id)).await?;
        if let Some(BuiltStep { number, files: [_, after], .. }) = built.last().cloned() {
            let git::WorktreeStatus { base, landable, .. } =
                self.workspaces.status(workspace).await?;
            built.push(BuiltStep {
                number: number + 1,
                title: String::new(),
                base,
                files: [after, landable],
            });
        }
        blocking(move || {
            let (mut steps, mut own) = (Vec::new(), HashSet::new());
            for step in built {
                let [from, to] = step.files.clone();
                let Ok(mut files) = open.snapshots.files_between(&from, &to) else { continue };
                // What came in from the base during a step is not its work.
                own.extend(open.snapshots.touched_between(&step.base, &to).unwrap_or_default());
                files.retain(|file| own.contains(&file.path));
                steps.push((step, Scoped { from, to, files }));
            }
            Ok(steps)
        })
        .await
    }

    pub(super) async fn scoped(
        &self,
        workspace: &Workspace,
        scope: ReviewScope,
        present: Present,
    ) -> Result<Scoped> {
        let (open, own) =
            (self.workspaces.repository(&workspace.project).await?, workspace.clone());
        let [from, to] = match scope {
            ReviewScope::Everything => [present.base, present.snapshot],
            ReviewScope::SinceLooked => return self.since_looked(workspace, present).await,
            ReviewScope::LastTurn => {
                match self.core.db(move |db| db.turns_with_changes(&own.id, 1)).await?.pop() {
                    Some(turn) => around(*turn.receipt)?,
                    None => [present.snapshot.clone(), present.snapshot],
                }
            }
            ReviewScope::Turn { chat, seq } => {
                match self.core.db(move |db| db.entry(&chat, seq)).await?.entry {
                    Entry::Receipt(receipt) => around(*receipt)?,
                    _ => {
                        return Err(Error::invalid(format!(
                            "Entry {seq} is not a turn's receipt."
                        ))
                        .hint("`review.scopes` lists the turns."));
                    }
                }
            }
            ReviewScope::Step { number } => {
                let mut steps = self.steps(workspace).await?.into_iter();
                return steps.find(|it| it.0.number == number).map(|it| it.1).ok_or_else(|| {
                    Error::not_found(format!("No step {number} of a plan is waiting to land here."))
                        .hint("Review everything instead.")
                });
            }
            ReviewScope::Commit { commit } => {
                blocking(move || open.snapshots.around_commit(&open.checkout(&own)?, &commit))
                    .await?
            }
            ReviewScope::Against { workspace: other } => {
                let other = self.rival(workspace, &other.0).await?;
                [self.workspaces.snapshot(&other).await?.id, present.snapshot]
            }
            ReviewScope::Uncommitted => [
                blocking(move || open.snapshots.committed(&open.checkout(&own)?)).await?,
                present.snapshot,
            ],
        };
        Ok(Scoped { files: self.workspaces.files_between(workspace, &from, &to).await?, from, to })
    }

    /// A workspace of the same project, by its id or name.
    async fn rival(&self, workspace: &Workspace, name: &str) -> Result<Workspace> {
        let project = workspace.project.clone();
        let mut all = self.core.db(move |db| db.workspaces(&project)).await?.into_iter();
        let other = all.find(|it| it.id.as_str() == name || it.name == name).ok_or_else(|| {
            Error::not_found(format!("This project has no workspace {name:?}."))
                .hint("Review everything instead.")
        })?;
        require_present(&other).map(|()| other)
    }

    /// What the person last looked at. If that is no longer kept, everything counts as new again.
    async fn last_looked(&self, workspace: &Workspace) -> Result<Option<LastReviewed>> {
        let (open, id) =
            (self.workspaces.repository(&workspace.project).await?, workspace.id.clone());
        let looked = self.core.db(move |db| db.looked(&id)).await?;
        blocking(move || Ok(looked.filter(|looked| open.snapshots.renew(&looked.snapshot)))).await
    }

    /// What was last looked at, and the same on `base`. After a rebase, what the base did to the same
    /// files is not new work either.
    pub(super) async fn seen(
        &self,
        workspace: &Workspace,
        base: &SnapshotId,
    ) -> Result<(LastReviewed, SnapshotId)> {
        let looked = self.last_looked(workspace).await?;
        let looked = looked.unwrap_or(LastReviewed { snapshot: base.clone(), base: base.clone() });
        let mut seen = looked.snapshot.clone();
        if looked.base != *base {
            let open = self.workspaces.repository(&workspace.project).await?;
            let (files, bases) = (seen.clone(), [looked.base.clone(), base.clone()]);
            let carried = blocking(move || open.snapshots.carried_over(&files, bases.each_ref()));
            seen = carried.await.unwrap_or(seen);
        }
        Ok((looked, seen))
    }

    async fn since_looked(&self, workspace: &Workspace, present: Present) -> Result<Scoped> {
        let Present { base, snapshot: to } = present;
        let (looked, from) = self.seen(workspace, &base).await?;
        let mut files = self.workspaces.files_between(workspace, &from, &to).await?;
        if looked.base != base {
            // What only came in from the base is not this workspace's work.
            let then =
                self.workspaces.files_between(workspace, &looked.base, &looked.snapshot).await?;
            let now = self.workspaces.files_between(workspace, &base, &to).await?;
            let own: HashSet<&RelPath> = then.iter().chain(&now).map(|file| &file.path).collect();
            files.retain(|file| own.contains(&file.path));
        }
        Ok(Scoped { from, to, files })
    }
}

fn around(receipt: Receipt) -> Result<[SnapshotId; 2]> {
    receipt.before.zip(receipt.after).map(Into::into).ok_or_else(|| {
        Error::not_found("That turn's changes were not recorded.")
            .hint("Review everything instead.")
    })
}
