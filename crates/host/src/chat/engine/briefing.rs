//! The parts of a prompt that come from the project's settings and from a role's notes.

use guidance::NOTES_FOLDER;
use model::{PromptPart, Script};
use tools::ToolContext;

use super::TurnContext;

const MAX_NOTES_BYTES: usize = 8_000;

impl TurnContext<'_> {
    /// The project's `setup`, `check` and `run`, and the workspace's port.
    pub(super) async fn project_commands(&self, context: &ToolContext) -> PromptPart {
        // A broken project file is reported where a script is asked for.
        let scripts =
            self.chats.settings.scripts(&self.workspace.project).await.unwrap_or_default();
        let mut lines = vec!["# The project's commands".to_owned()];
        lines.extend(scripts.iter().map(|declared| {
            let purpose = match declared.script {
                Script::Setup => "Setup, which prepares each new workspace",
                Script::Check => "The check, which your work must pass before it lands",
                Script::Run => "Run, which starts the program",
            };
            format!("{purpose}:\n{}", model::fenced("", declared.command.trim()))
        }));
        if let Some(port) = context.environment.get("SIGNALBOX_PORT") {
            let port = port.to_string_lossy();
            lines.push(format!(
                "Start servers on $SIGNALBOX_PORT, which is {port}, or the nine ports after it."
            ));
        }
        PromptPart { source: "project commands".to_owned(), text: lines.join("\n") }
    }

    /// What the chat's role has noted in earlier tasks, and how to add to it. The notes are a file
    /// of the workspace, so they are reviewed and landed with the rest.
    pub(super) async fn role_notes(&self, context: &ToolContext) -> Option<PromptPart> {
        let name = self
            .chat
            .role
            .as_deref()
            .filter(|_| self.workspace.foreign.is_none())?
            .replace([':', '/', '\\'], "-");
        let path = format!("{NOTES_FOLDER}/{name}.md");
        let notes =
            context.text_of(path.clone(), MAX_NOTES_BYTES).await.filter(|it| !it.trim().is_empty());
        // Notes that git ignores could be neither reviewed nor landed.
        let may_write = !self.role.read_only
            && self.role.allows("write")
            && !self.chats.workspaces.ignores(&self.workspace, &path).await;
        let mut paragraphs = vec!["# Your notes".to_owned()];
        match &notes {
            Some(notes) => paragraphs.push(format!(
                "From earlier tasks, in {path}:\n{}",
                model::fenced("", notes.trim())
            )),
            None if may_write => {}
            None => return None,
        }
        paragraphs.push(match may_write {
            true => format!(
                "When you learn something about this project that would save you time in another \
                 task, add a line to {path}, and take out what is no longer true. Only its first \
                 {MAX_NOTES_BYTES} bytes are shown to you. The person reviews it with your other changes."
            ),
            false => "You cannot change them. If one is wrong, say so in your last message.".to_owned(),
        });
        Some(PromptPart { source: path, text: paragraphs.join("\n") })
    }
}
