//! What a model says of a change when asked: an introduction to a chapter, or an answer about some
//! lines. It has no tools, and nothing of it enters a chat.

use std::path::Path;

use agent::Prompts;
use model::{Error, ErrorCode, Lines, RelPath, Result, Side, SnapshotId, Workspace};
use process::Environment;
use protocol::{AskAboutLines, AtChapter, Explanation};

use super::Reviews;
use super::comments::{checked, require_words};
use crate::code::{MAX_FILE_BYTES, shown_text};
use crate::core::blocking;

const PATCH_BYTES: usize = 48_000;
/// How many lines on each side of a selection the model is shown, and how much of them at most.
const AROUND: usize = 150;
const EXCERPT_BYTES: usize = 40_000;

impl Reviews {
    pub(crate) async fn narrate(
        &self,
        workspace: Workspace,
        AtChapter { mut change, chapter }: AtChapter,
        environment: &Environment,
    ) -> Result<Explanation> {
        let sides = self.sides(&workspace, change.clone()).await?;
        [change.from, change.to] = sides.clone().map(Some);
        let chapters = self.tour(&workspace, change).await?.chapters;
        let own = chapters.into_iter().nth(chapter as usize).ok_or_else(|| {
            Error::not_found(format!("The tour has no chapter {chapter}."))
                .hint("`review.tour` lists them.")
        })?;
        let patch = self
            .patch_of(&workspace, sides, own.stops.into_iter().map(|it| it.path).collect())
            .await?;
        let text = format!(
            "The task: {}\n\n<diff>\n{patch}\n</diff>\nIntroduce this part now.",
            workspace.title
        );
        self.ask_model(&workspace, Prompts::narrate, text, environment).await
    }

    pub(crate) async fn explain(
        &self,
        workspace: Workspace,
        ask: AskAboutLines,
        environment: &Environment,
    ) -> Result<Explanation> {
        let AskAboutLines { change, path, lines: Lines { side, line, end_line }, question } = ask;
        let (question, sides) =
            (require_words(checked(&question)?)?, self.sides(&workspace, change).await?);
        let file = self
            .workspaces
            .file_at(&workspace, &sides[usize::from(side == Side::New)], &path, MAX_FILE_BYTES)
            .await?;
        let text = file.and_then(|it| it.bytes).map(|it| shown_text(&it)).ok_or_else(|| {
            Error::not_found(format!("That side of the change has no file {path}."))
                .hint("Ask the agent in the chat instead.")
        })?;
        let wanted = (line as usize).saturating_sub(AROUND)..=end_line as usize + AROUND;
        let numbered = (1..).zip(text.lines()).filter(|it| wanted.contains(&it.0));
        let excerpt: String =
            numbered.map(|(number, text)| format!("{number}: {text:.400}\n")).collect();
        let excerpt = &excerpt[..excerpt.floor_char_boundary(EXCERPT_BYTES)];
        let (place, when) = (
            model::place_name(&path, line, end_line),
            if side == Side::New { "after" } else { "before" },
        );
        let patch = self.patch_of(&workspace, sides, vec![path]).await?;
        let text = format!(
            "The task: {}\n\n<diff>\n{patch}\n</diff>\n<file {when} the change>\n{excerpt}</file>\n\nAbout {place}: {question}",
            workspace.title
        );
        self.ask_model(&workspace, Prompts::explain, text, environment).await
    }

    async fn patch_of(
        &self,
        workspace: &Workspace,
        [from, to]: [SnapshotId; 2],
        mut paths: Vec<RelPath>,
    ) -> Result<String> {
        let open = self.workspaces.repository(&workspace.project).await?;
        blocking(move || {
            let store = &open.snapshots;
            let renamed =
                store.files_between(&from, &to)?.into_iter().filter(|it| paths.contains(&it.path));
            paths.extend(renamed.filter_map(|it| it.old_path).collect::<Vec<_>>());
            store.patch([&from, &store.with_paths_from(&from, &to, &paths)?], PATCH_BYTES)
        })
        .await
    }

    async fn ask_model(
        &self,
        workspace: &Workspace,
        prompt: fn(&Path) -> Result<String>,
        text: String,
        environment: &Environment,
    ) -> Result<Explanation> {
        let chat = self.chats.for_side_request(workspace).await?;
        let overrides = self.core.home.prompts_folder();
        let system = blocking(move || prompt(&overrides)).await?;
        let answer = self
            .models
            .ask_aside(&chat, [&system, &model::masked(&text)], None, environment)
            .await?;
        let answer = answer.ok_or_else(|| {
            Error::new(ErrorCode::Provider, "The model gave no answer.")
                .hint("Ask again, or choose another model for the chat.")
        })?;
        Ok(Explanation { blocks: syntax::answer(&answer) })
    }
}
