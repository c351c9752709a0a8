//! A model's opinion on whether a change contradicts a spec. Nothing here confirms one.

use agent::Prompts;
use model::{Error, ErrorCode, Result, Workspace};
use process::Environment;
use protocol::{Contradiction, SpecAdvice};

use super::{Services, Workflow};
use crate::core::blocking;

const PATCH_BYTES: usize = 48_000;
const SPEC_BYTES: usize = 32_000;

impl Workflow {
    pub(crate) async fn advise(
        &self,
        workspace: &Workspace,
        id: String,
        environment: &Environment,
    ) -> Result<SpecAdvice> {
        let Services { core, workspaces, specs, chats, models, .. } = &*self.services;
        let (status, open) =
            (workspaces.status(workspace).await?, workspaces.repository(&workspace.project).await?);
        let material = specs.view(workspace, move |index, graph| {
            let (spec, store) = (graph.require(&id)?, &open.snapshots);
            let mut files = store.touched_between(&status.base, &status.landable)?;
            files.retain(|path| graph.governing(path).any(|it| it.path == spec.path));
            if files.is_empty() {
                return Err(Error::invalid(format!(
                    "None of the changes here is in the files of `{id}`."
                ))
                .hint("Use /audit-specs to compare it with all of its code."));
            }
            let governed = store.with_paths_from(&status.base, &status.landable, &files)?;
            Ok((
                index.text(spec)?.body().to_owned(),
                store.patch([&status.base, &governed], PATCH_BYTES)?,
            ))
        });
        let (whole, patch) = material.await?;
        let body = &whole[..whole.floor_char_boundary(SPEC_BYTES)];
        let chat = chats.for_side_request(workspace).await?;
        let overrides = core.home.prompts_folder();
        let system = blocking(move || Prompts::contradictions(&overrides)).await?;
        let text = format!(
            "<spec>\n{body}\n</spec>\n<diff>\n{patch}\n</diff>\nList the contradictions now."
        );
        let answer =
            models.ask_aside(&chat, [&system, &text], None, environment).await?.unwrap_or_default();
        let list =
            answer.find('[').zip(answer.rfind(']')).and_then(|(from, to)| answer.get(from..=to));
        let contradictions: Option<Vec<Contradiction>> =
            list.and_then(|list| serde_json::from_str(list).ok());
        let is_quoted = |it: &Contradiction| {
            quotes(body, &it.sentence)
                && it.hunk.lines().all(|line| line.trim().len() < 2 || quotes(&patch, line))
                && !it.hunk.trim().is_empty()
        };
        let contradictions =
            contradictions.filter(|all| all.iter().all(is_quoted)).ok_or_else(|| {
                Error::new(
                    ErrorCode::Provider,
                    "The model's answer does not quote the spec and the diff.",
                )
                .hint("Ask again, or choose another model for the chat.")
            })?;
        Ok(SpecAdvice {
            contradictions,
            is_partial: patch.len() >= PATCH_BYTES || body.len() < whole.len(),
        })
    }
}

/// Whether `text` has the letters and digits of `quote`. A model drops markup and rewraps lines.
fn quotes(text: &str, quote: &str) -> bool {
    let [text, quote] =
        [text, quote].map(|it| it.chars().filter(|it| it.is_alphanumeric()).collect::<String>());
    text.contains(&quote)
}
