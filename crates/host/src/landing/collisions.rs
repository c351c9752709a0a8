//! Which of a project's workspaces would conflict, with their base or with each other.

use std::collections::HashMap;

use git::{CachedStatus, Contender, Forecasts, PredictedConflict, RefsState};
use model::{ProjectId, Result, Workspace, WorkspaceId, WorkspaceKind};
use protocol::{CollidesWith, Collision, Event};

use super::Landings;
use crate::core::blocking;
use crate::workspace::record_start;

/// What the last look for a project's collisions found, so that the next repeats none of it.
#[derive(Default)]
pub(super) struct CollisionCache {
    refs: Option<RefsState>,
    statuses: HashMap<WorkspaceId, CachedStatus>,
    forecasts: Forecasts,
}

impl Landings {
    /// The conflicts that landing would meet. Unless `afresh`, a managed workspace is taken as it
    /// was last seen; the others are the person's, who edits them unseen.
    pub(crate) async fn collisions(
        &self,
        project: &ProjectId,
        afresh: bool,
    ) -> Result<Vec<Collision>> {
        let (open, id) = (self.workspaces.repository(project).await?, project.clone());
        let foreseen = self.foreseen.lock().entry(project.clone()).or_default().clone();
        let mut last = foreseen.lock_owned().await;
        let repository = open.clone();
        let refs = blocking(move || repository.snapshots.repository().refs_state()).await?;
        let before = last.refs.replace(refs);
        if before != Some(refs) {
            self.workspaces.follow_renames(project).await?;
            self.workspaces.reclaim_landings(project).await?;
            self.checks.forget_refusals(project, refs);
        }
        let all = self.core.db(move |db| own_tasks(db, &id)).await?.into_iter().map(|workspace| {
            let is_known = !afresh && workspace.kind == WorkspaceKind::Managed;
            (self.workspaces.last_seen(&workspace.id).filter(|_| is_known), workspace)
        });
        let all: Vec<_> = all.collect();
        // What a landing would involve has changed with the branches.
        for (_, workspace) in all.iter().filter(|_| before.is_some_and(|it| it != refs)) {
            self.core.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        }

        let workspaces = self.workspaces.clone();
        let look = move |db: &store::Database| {
            let (mut known, mut fresh) = (std::mem::take(&mut last.statuses), Vec::new());
            let (mut ids, mut contenders) = (Vec::new(), Vec::new());
            for (seen, workspace) in all {
                let move_lock = workspaces.move_lock(&workspace.id);
                let _still = move_lock.blocking_read();
                // One whose folder is gone collides with nothing.
                let Ok(worktree) = open.worktree(db, &workspace) else { continue };
                let status = match seen {
                    Some(seen) => seen,
                    None => {
                        let again = open.snapshots.status_again(
                            &worktree,
                            refs,
                            known.remove(&workspace.id),
                        );
                        let Ok(now) = again else { continue };
                        let status = now.status.clone();
                        if record_start(db, &workspace.id, &worktree, &status)? {
                            fresh.push((workspace.clone(), status.clone()));
                        }
                        known.insert(workspace.id.clone(), now);
                        status
                    }
                };
                last.statuses.extend(known.remove_entry(&workspace.id));
                ids.push((workspace.name, workspace.id));
                contenders.push(Contender { worktree, status });
            }
            let names: Vec<_> = ids.iter().map(|(name, _)| name.clone()).collect();
            let firsts = first_attempts(db, ids)?;
            let mut clashes = open.snapshots.clashes(&contenders, &mut last.forecasts)?;
            // Only one of a prompt's attempts is meant to land.
            let group = |index: &usize| firsts.get(&names[*index]);
            clashes.retain(|clash| match clash {
                PredictedConflict::Pair { first, second, .. } => {
                    group(first).is_none() || group(first) != group(second)
                }
                PredictedConflict::Base { .. } => true,
            });
            Ok((clashes.into_iter().map(|clash| named(clash, &names)).collect(), fresh))
        };
        let (collisions, fresh) = self.core.db(look).await?;
        for (workspace, status) in fresh {
            self.workspaces.record_status(&workspace, &status).await?;
        }
        Ok(collisions)
    }
}

/// The workspaces that could land on their bases now: no writer's, none that is stacked, and no one
/// else's pull request.
fn own_tasks(db: &store::Database, project: &ProjectId) -> Result<Vec<Workspace>> {
    let (mut all, writers) = (db.workspaces(project)?, db.writers_workspaces()?);
    all.retain(|it| !writers.contains(&it.id) && it.stacked_on.is_none() && it.foreign.is_none());
    Ok(all)
}

/// For each of these named workspaces that is an attempt, the first attempt at its prompt.
fn first_attempts(
    db: &store::Database,
    workspaces: Vec<(String, WorkspaceId)>,
) -> Result<HashMap<String, WorkspaceId>> {
    let mut firsts = HashMap::new();
    for (name, id) in workspaces {
        firsts.extend(db.attempts(&id)?.into_iter().next().map(|(_, first)| (name, first)));
    }
    Ok(firsts)
}

fn named(clash: PredictedConflict, names: &[String]) -> Collision {
    let (workspaces, with, paths) = match clash {
        PredictedConflict::Pair { first, second, paths } => {
            (vec![names[first].clone(), names[second].clone()], CollidesWith::Workspace, paths)
        }
        PredictedConflict::Base { contender, branch, paths, begun } => {
            let with = if begun { CollidesWith::Merge } else { CollidesWith::Base };
            (vec![names[contender].clone(), branch], with, paths)
        }
    };
    Collision { workspaces, with, paths }
}
