//! Has a model rank the attempts. It is told neither their models nor their own accounts.

use agent::Prompts;
use model::{Error, ErrorCode, Result, Workspace};
use process::Environment;
use protocol::{Attempt, JobState};
use serde::Deserialize;
use store::{Chat, Rank};

use super::Attempts;
use crate::core::blocking;
use crate::workflow::Services;
use crate::workflow::reviewer::request;

/// The size of all the diffs together.
const PATCH_BYTES: usize = 120_000;
const MAX_REASON_CHARS: usize = 600;

#[derive(Deserialize)]
struct Ranked {
    attempt: u32,
    reason: String,
}

impl Attempts {
    pub(crate) async fn judge(
        &self,
        workspace: &Workspace,
        model: Option<String>,
        environment: &Environment,
    ) -> Result<Vec<Attempt>> {
        let Services { core, workspaces, models, chats, .. } = &*self.services;
        let mut attempts = self.compare(workspace, None).await?;
        attempts.retain(|attempt| attempt.workspace.is_present());
        let payer = attempts
            .iter()
            .filter(|it| it.chat.is_some())
            .max_by_key(|it| it.workspace.id == workspace.id);
        let Some(payer) = payer.and_then(|it| it.chat.as_ref()).filter(|_| attempts.len() > 1)
        else {
            return Err(
                Error::invalid("There are no two attempts to rank.").hint("Restore another.")
            );
        };
        let mut text = format!("<task>\n{}\n</task>", request(&chats.log(payer).await?));
        let (mut trees, most) = (Vec::new(), PATCH_BYTES / attempts.len());
        for Attempt { number, workspace, check, .. } in &attempts {
            if self.states.hold_on_task(&workspace.id).await?.is_some_and(|hold| hold.is_at_work())
            {
                return Err(Error::new(
                    ErrorCode::Busy,
                    format!("Attempt {number} is still working."),
                )
                .hint("Wait for it, or stop it."));
            }
            let (status, open) = (
                workspaces.status(workspace).await?,
                workspaces.repository(&workspace.project).await?,
            );
            trees.push((*number, workspace.id.clone(), status.landable.clone()));
            let patch =
                blocking(move || open.snapshots.patch([&status.base, &status.landable], most))
                    .await?;
            let cut = if patch.len() >= most { "\n[The diff is cut here.]" } else { "" };
            let check = match check.as_ref().filter(|it| !it.stale).and_then(|it| it.state.as_ref())
            {
                Some(JobState::Exited { code: 0 }) => "passed",
                Some(JobState::Exited { .. }) => "failed",
                _ => "not run",
            };
            text += &format!(
                "\n\n<attempt number=\"{number}\" check=\"{check}\">\n{patch}{cut}\n</attempt>"
            );
        }
        let overrides = core.home.prompts_folder();
        let system = blocking(move || Prompts::judge(&overrides)).await?;
        let judge = Chat { model, ..chats.get(payer).await? };
        let answer = models.ask_aside(&judge, [&system, &text], None, environment).await?;

        let numbers: Vec<u32> = trees.iter().map(|it| it.0).collect();
        let ranking =
            answer.as_deref().and_then(|it| ranking_in(it, &numbers)).ok_or_else(|| {
                Error::new(
                    ErrorCode::Provider,
                    "The judge's answer was no ranking of these attempts.",
                )
                .hint("Ask again, or choose another model.")
            })?;
        let ranks = (1..).zip(ranking).filter_map(|(place, Ranked { attempt, reason })| {
            let (_, id, tree) = trees.iter().find(|it| it.0 == attempt)?.clone();
            Some((
                id,
                Rank { place, reason: format!("{:.MAX_REASON_CHARS$}", reason.trim()), tree },
            ))
        });
        let ranks = ranks.collect();
        core.db(move |db| db.set_ranks(ranks)).await?;
        workspaces.notify_changed(&workspace.id).await;
        self.compare(workspace, None).await
    }
}

/// The first list in an answer that ranks each of the attempts once. `numbers` are in order.
fn ranking_in(answer: &str, numbers: &[u32]) -> Option<Vec<Ranked>> {
    answer.match_indices('[').find_map(|(start, _)| {
        let mut values =
            serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Vec<Ranked>>();
        let ranking = values.next()?.ok()?;
        let mut ranked: Vec<u32> = ranking.iter().map(|it| it.attempt).collect();
        ranked.sort_unstable();
        (ranked == numbers).then_some(ranking)
    })
}
