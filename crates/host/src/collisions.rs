//! Which of a project's workspaces would conflict, with their base or with each other.

use std::collections::HashMap;

use git::{Clash, Contender, Forecasts, KnownSurvey, RefsState};
use model::{ProjectId, Result, WorkspaceId, WorkspaceKind};
use protocol::{CollidesWith, Collision, Event};

use crate::Host;
use crate::starts::record_start;

/// What the last look for a project's collisions found, so that the next repeats none of it.
#[derive(Default)]
pub(crate) struct Foreseen {
    refs: Option<RefsState>,
    surveys: HashMap<WorkspaceId, KnownSurvey>,
    forecasts: Forecasts,
}

impl Host {
    /// Unless `afresh`, a managed workspace is taken as it was last seen. The others are the
    /// person's, who edits them unseen.
    pub(crate) async fn collisions(
        &self,
        project: &ProjectId,
        afresh: bool,
    ) -> Result<Vec<Collision>> {
        let (open, id) = (self.repository(project).await?, project.clone());
        let mut last = open.foreseen.clone().lock_owned().await;
        let repository = open.clone();
        let refs = crate::blocking(move || repository.snapshots.repository().refs_state()).await?;
        let before = last.refs.replace(refs);
        if before != Some(refs) {
            self.follow_renames(project).await?;
            self.reclaim_landings(project).await?;
            self.signals.forget_refusals(project, refs);
        }
        let all = self.db(move |db| db.workspaces(&id)).await?.into_iter().map(|workspace| {
            let is_known = !afresh && workspace.kind == WorkspaceKind::Managed;
            (self.signals.last_seen(&workspace.id).filter(|_| is_known), workspace)
        });
        let all: Vec<_> = all.collect();
        // What a landing would involve has changed with the branches.
        for (_, workspace) in all.iter().filter(|_| before.is_some_and(|it| it != refs)) {
            self.bus.publish(Event::FilesChanged { workspace: workspace.id.clone() });
        }

        let look = move |db: &store::Store| {
            let (mut known, mut fresh) = (std::mem::take(&mut last.surveys), Vec::new());
            let (mut ids, mut contenders) = (Vec::new(), Vec::new());
            for (seen, workspace) in all {
                // One whose folder is gone collides with nothing.
                let Ok(worktree) = open.worktree(db, &workspace) else { continue };
                let survey = match seen {
                    Some(seen) => seen,
                    None => {
                        let again = open.snapshots.survey_again(
                            &worktree,
                            refs,
                            known.remove(&workspace.id),
                        );
                        let Ok(now) = again else { continue };
                        let survey = now.survey.clone();
                        if record_start(db, &workspace.id, &worktree, &survey)? {
                            fresh.push((workspace.clone(), survey.clone()));
                        }
                        known.insert(workspace.id.clone(), now);
                        survey
                    }
                };
                last.surveys.extend(known.remove_entry(&workspace.id));
                ids.push((workspace.name, workspace.id));
                contenders.push(Contender { worktree, survey });
            }
            let names: Vec<_> = ids.iter().map(|(name, _)| name.clone()).collect();
            let contests = crate::attempts::contests(db, ids)?;
            let mut clashes = open.snapshots.clashes(&contenders, &mut last.forecasts)?;
            // Only one of a prompt's attempts is meant to land.
            let contest = |index: &usize| contests.get(&names[*index]);
            clashes.retain(|clash| match clash {
                Clash::Pair { first, second, .. } => {
                    contest(first).is_none() || contest(first) != contest(second)
                }
                Clash::Base { .. } => true,
            });
            Ok((clashes.into_iter().map(|clash| named(clash, &names)).collect(), fresh))
        };
        let (collisions, fresh) = self.db(look).await?;
        for (workspace, survey) in fresh {
            self.saw(&workspace, &survey).await?;
        }
        Ok(collisions)
    }
}

fn named(clash: Clash, names: &[String]) -> Collision {
    let (workspaces, with, paths) = match clash {
        Clash::Pair { first, second, paths } => {
            (vec![names[first].clone(), names[second].clone()], CollidesWith::Workspace, paths)
        }
        Clash::Base { contender, branch, paths, begun } => {
            let with = if begun { CollidesWith::Merge } else { CollidesWith::Base };
            (vec![names[contender].clone(), branch], with, paths)
        }
    };
    Collision { workspaces, with, paths }
}
