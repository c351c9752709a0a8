//! The person's answers to drift: "Still true", by a click or a trailer, and a link's patch.

use std::collections::HashSet;

use git::{ConfirmingCommit, WorktreeStatus};
use model::{
    CommitId, Error, RelPath, Replayed, Result, Rewriter, StepKind, Trailers, Trees, Workspace,
};
use protocol::{ConfirmSpec, Event};
use sha2::{Digest, Sha256};
use specs::{Finding, Findings, Target};

use super::{Freshness, Specs};
use crate::core::blocking;

/// The length of a confirmation that format 1 stored, which is of a spec's changed files as a whole.
const WHOLE_FILES: usize = 40;
const MAX_SPEC_BYTES: u64 = 1 << 20;

impl Specs {
    pub(crate) async fn confirm(&self, workspace: &Workspace, ask: ConfirmSpec) -> Result<()> {
        let status = self.workspaces.status(workspace).await?;
        let Freshness { mut drifted, mut confirmed, .. } =
            self.freshness_at(workspace, &status).await?;
        [&mut drifted, &mut confirmed]
            .into_iter()
            .for_each(|it| it.retain(|it| it.spec.id == ask.id));
        let withdraws = ask.withdraw == Some(true);
        let present: Vec<_> = drifted.iter().chain(&confirmed).map(|it| it.mark.clone()).collect();
        if present.is_empty() && !withdraws {
            self.graph(workspace).await?.require(&ask.id)?;
            return Err(Error::invalid(format!("`{}` has not drifted.", ask.id))
                .hint("There is nothing to confirm. A broken rule needs an edit."));
        }
        let changed_again = || {
            Error::invalid(format!("`{}` or its code changed again.", ask.id))
                .hint("Look at them, then confirm once more.")
        };
        let is_whole = |findings: &[Finding], mark: &String| {
            Finding::by_spec(findings).iter().any(|it| it.mark == *mark)
        };
        let chosen = match &ask.mark {
            Some(mark) if present.contains(mark) => vec![mark.clone()],
            Some(mark)
                if !withdraws && !is_whole(&drifted, mark) && !is_whole(&confirmed, mark) =>
            {
                return Err(changed_again());
            }
            _ => present.clone(),
        };
        if let Some(seen) = ask
            .snapshot
            .clone()
            .filter(|it| !withdraws && ask.mark.is_none() && *it != status.snapshot.id)
        {
            let (open, now) =
                (self.workspaces.repository(&workspace.project).await?, status.snapshot.id);
            let since = blocking(move || open.snapshots.touched_between(&seen, &now)).await?;
            if drifted.iter().any(|it| {
                since.contains(&it.spec.path) || it.path().is_none_or(|it| since.contains(it))
            }) {
                return Err(changed_again());
            }
        }
        let id = workspace.id.clone();
        let change = move |marks: &mut Vec<String>| {
            marks.retain(|mark| present.contains(mark) && !chosen.contains(mark));
            marks.extend(chosen.into_iter().filter(|_| !withdraws));
        };
        self.core.db(move |db| db.confirm(&id, &ask.id, change)).await?;
        self.core.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        Ok(())
    }

    /// Tells the findings that are confirmed from those that are not.
    pub(super) async fn sift(
        &self,
        workspace: &Workspace,
        status: &WorktreeStatus,
        Findings { all, problems }: Findings,
    ) -> Result<Freshness> {
        if all.is_empty() {
            return Ok(Freshness { problems, ..Freshness::default() });
        }
        let id = workspace.id.clone();
        let mut stored = self.core.db(move |db| db.confirmations(&id)).await?;
        for (spec, marks) in
            stored.iter_mut().filter(|(_, marks)| marks.iter().any(|it| it.len() == WHOLE_FILES))
        {
            *marks = self.migrate(workspace, status, spec, marks.concat()).await?;
        }
        let commits =
            self.note_writers(workspace, None).await?.into_iter().filter(|(_, by_model)| !by_model);
        let commits: Vec<_> =
            commits.map(|(it, _)| (it.tree, Trailers::read(&it.message))).collect();
        let committed = match commits.is_empty() {
            true => HashSet::new(),
            false => {
                self.with_baseline(workspace, status.base.clone(), move |start, _| {
                    start.confirmed_by(&commits)
                })
                .await?
            }
        };
        let stored: HashSet<_> = stored.into_values().flatten().collect();
        let (confirmed, drifted) = all
            .into_iter()
            .partition(|it| stored.contains(&it.mark) || committed.contains(&it.mark));
        Ok(Freshness { drifted, confirmed, committed, problems })
    }

    /// Turns a confirmation of format 1 into marks, if its files are still as they were.
    async fn migrate(
        &self,
        workspace: &Workspace,
        status: &WorktreeStatus,
        spec: &str,
        print: String,
    ) -> Result<Vec<String>> {
        let open = self.workspaces.repository(&workspace.project).await?;
        let (id, now, spec) = (workspace.id.clone(), status.landable.clone(), spec.to_owned());
        let named = spec.clone();
        let marks = self.with_baseline(workspace, status.base.clone(), move |start, reader| {
            let mut files = reader.changed(Some(start.tree), &now)?;
            files.retain(|path| start.graph.governing(path).any(|it| it.id == named));
            let holds = open.snapshots.fingerprint(&now, &files)? == print;
            let is_covered = |it: &Finding| {
                holds && it.spec.id == named && it.path().is_some_and(|path| files.contains(path))
            };
            Ok(start
                .findings(&now)?
                .all
                .into_iter()
                .filter(is_covered)
                .map(|it| it.mark)
                .collect::<Vec<_>>())
        });
        let marks = marks.await?;
        self.core
            .db(move |db| {
                db.confirm(&id, &spec, |stored| stored.clone_from(&marks)).map(|()| marks)
            })
            .await
    }

    /// A task's commits that confirm a spec, each with whether a model wrote it. One that is seen for
    /// the first time is a model's if it comes out of the sandbox, or `after_turn` says so.
    pub(super) async fn note_writers(
        &self,
        workspace: &Workspace,
        after_turn: Option<bool>,
    ) -> Result<Vec<(ConfirmingCommit, bool)>> {
        let (open, task) =
            (self.workspaces.repository(&workspace.project).await?, workspace.clone());
        self.core
            .db(move |db| {
                let Some(start) = db.start(&task.id)? else { return Ok(Vec::new()) };
                let sort = |commit: ConfirmingCommit| {
                    let message = format!("{:x}", Sha256::digest(commit.message.trim()));
                    let known = db.is_by_model(
                        &task.id,
                        &message,
                        after_turn.map(|it| it || commit.is_confined),
                    )?;
                    let by_model = known.unwrap_or(commit.is_confined);
                    Ok((commit, by_model))
                };
                open.snapshots
                    .confirming_commits(&open.checkout(&task)?, &start)?
                    .into_iter()
                    .map(sort)
                    .collect()
            })
            .await
    }

    /// Notes which trailers are the person's, before an agent can add any.
    pub(crate) async fn before_turn(&self, workspace: &Workspace) -> Result<()> {
        let index = self.index(workspace);
        if blocking(move || Ok(index.last_graph().specs().len() > 0)).await? {
            self.note_writers(workspace, Some(false)).await?;
        }
        Ok(())
    }

    /// The commits in which a model has confirmed a spec.
    pub(crate) async fn disowned(&self, workspace: &Workspace) -> Result<Vec<CommitId>> {
        let commits = self.note_writers(workspace, None).await?.into_iter();
        Ok(commits.filter(|(_, by_model)| *by_model).map(|(commit, _)| commit.id).collect())
    }

    /// Leads a drifted claim's link to where its code is now.
    pub(crate) async fn relink(&self, workspace: &Workspace, mark: String) -> Result<Replayed> {
        let _writing =
            (self.workspaces.settled_lease(workspace).await?, self.core.lifetime.defer_quit());
        let status = self.workspaces.status(workspace).await?;
        let drifted = Finding::by_spec(&self.freshness_at(workspace, &status).await?.drifted);
        let gone = || {
            Error::not_found("That link cannot be led there any more.").hint(
                "Look at the review again. If only the base has the spec, update from it first.",
            )
        };
        let moved = |drift: model::Drift| {
            let claim = drift.claims.into_iter().find(|it| it.mark == mark)?;
            let (file, name) = claim.moved_to.as_ref()?.split_once('#')?;
            Some((
                drift.path,
                claim.target,
                Target { file: RelPath::parse(file).ok()?, name: name.to_owned() },
            ))
        };
        let (path, old, new) = drifted.into_iter().find_map(moved).ok_or_else(gone)?;
        let graph = self.graph(workspace).await?;
        let (open, task) =
            (self.workspaces.repository(&workspace.project).await?, workspace.clone());
        let journal = self.workspaces.journal(&workspace.id);
        let applied = blocking(move || {
            let (store, before) = (&open.snapshots, status.snapshot.id);
            let file = store.file(&before, &path, MAX_SPEC_BYTES)?.ok_or_else(gone)?;
            let spec = graph.at(&path).ok_or_else(gone)?;
            let text =
                spec.relinked(&file.bytes.unwrap_or_default(), &old, &new).ok_or_else(gone)?;
            let after = store.with_file(&before, &path, file.mode, &text)?;
            store.apply(
                &open.checkout(&task)?,
                [before, after],
                StepKind::Rewrite { by: Rewriter::Link },
                &journal,
            )
        });
        let applied = applied.await?;
        self.workspaces.files_written(workspace).await;
        Ok(applied)
    }
}
