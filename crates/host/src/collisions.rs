//! Which of a project's workspaces would conflict, with their base or with each other.

use git::{Clash, Contender, Forecasts};
use model::{ProjectId, Result, WorkspaceKind};
use protocol::{CollidesWith, Collision};

use crate::{Host, blocking};

impl Host {
    /// Unless `afresh`, a managed workspace is taken as it was last seen. The others are the
    /// person's, who edits them unseen.
    pub(crate) async fn collisions(
        &self,
        project: &ProjectId,
        afresh: bool,
        forecasts: &mut Forecasts,
    ) -> Result<Vec<Collision>> {
        let (open, id) = (self.repository(project).await?, project.clone());
        let mut surveyed = Vec::new();
        for workspace in self.db(move |db| db.workspaces(&id)).await? {
            let known = !afresh && workspace.kind == WorkspaceKind::Managed;
            let seen = self.signals.last_seen(&workspace.id).filter(|_| known);
            // One whose folder is gone collides with nothing.
            let survey = if seen.is_some() { seen } else { self.survey(&workspace).await.ok() };
            surveyed.extend(survey.map(|survey| (workspace, survey)));
        }

        let ids: Vec<_> = surveyed.iter().map(|(it, _)| (it.name.clone(), it.id.clone())).collect();
        let contests = self.db(move |db| crate::attempts::contests(db, ids)).await?;

        let mut last = std::mem::take(forecasts);
        let look = move || {
            let present = surveyed.into_iter().filter_map(|(workspace, survey)| {
                let checkout = open.checkout(&workspace).ok()?;
                let base = workspace.base.filter(|_| workspace.kind != WorkspaceKind::Default);
                Some((workspace.name, Contender { checkout, survey, base }))
            });
            let (names, contenders): (Vec<_>, Vec<_>) = present.unzip();
            let mut clashes = open.snapshots.clashes(&contenders, &mut last)?;
            // Only one of a prompt's attempts is meant to land.
            let contest = |index: &usize| contests.get(&names[*index]);
            clashes.retain(|clash| match clash {
                Clash::Pair { first, second, .. } => {
                    contest(first).is_none() || contest(first) != contest(second)
                }
                Clash::Base { .. } => true,
            });
            Ok((clashes.into_iter().map(|clash| named(clash, &names)).collect(), last))
        };
        let collisions;
        (collisions, *forecasts) = blocking(look).await?;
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
