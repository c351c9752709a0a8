//! The prompts: Markdown files that the person can override.

use std::path::Path;

use guidance::{Guidance, prose};
use model::{Error, PromptPart, Result};

const WORKSPACE_CONTEXT: &str = "workspace";

pub struct Prompts {
    pub system: Vec<PromptPart>,
    /// The parts that follow `system` in a briefing. A change to them is not announced: the agent
    /// made it.
    pub opening: Vec<PromptPart>,
    pub(crate) compact: String,
}

/// The facts about its workspace that an agent cannot guess.
pub struct WorkspaceContext<'a> {
    pub root: &'a Path,
    pub branch: Option<&'a str>,
    /// The base branch, or None in the project folder.
    pub base: Option<&'a str>,
}

impl Prompts {
    /// Loads the prompts. A file in `overrides` takes the place of the bundled one with its name.
    pub fn load(
        overrides: &Path,
        workspace_context: &WorkspaceContext,
        guidance: &Guidance,
    ) -> Result<Self> {
        let system = prompt(overrides, "system.md", include_str!("../prompts/system.md"))?;
        let compact = prompt(overrides, "compact.md", include_str!("../prompts/compact.md"))?;
        let mut system = vec![system, workspace_context.part()];
        system.extend(guidance.prompt_parts(workspace_context.root));
        Ok(Self { system, opening: Vec::new(), compact: compact.text })
    }

    /// Puts a fact about the workspace before the person's instructions.
    pub fn add_to_workspace_context(&mut self, part: PromptPart) {
        let place = self.system.iter().position(|it| it.source == WORKSPACE_CONTEXT);
        self.system.insert(place.map_or(self.system.len(), |at| at + 1), part);
    }

    /// What every subagent is told, whatever its role.
    pub fn subagent(overrides: &Path) -> Result<PromptPart> {
        prompt(overrides, "subagent.md", include_str!("../prompts/subagent.md"))
    }

    /// The prompt for writing a task's title.
    pub fn title(overrides: &Path) -> Result<String> {
        Ok(prompt(overrides, "title.md", include_str!("../prompts/title.md"))?.text)
    }

    /// The prompt for ranking attempts.
    pub fn judge(overrides: &Path) -> Result<String> {
        Ok(prompt(overrides, "judge.md", include_str!("../prompts/judge.md"))?.text)
    }

    /// The prompt for drafting a commit message.
    pub fn commit(overrides: &Path) -> Result<String> {
        Ok(prompt(overrides, "commit.md", include_str!("../prompts/commit.md"))?.text)
    }

    /// The system prompt for advice on whether a diff contradicts a spec.
    pub fn contradictions(overrides: &Path) -> Result<String> {
        Ok(prompt(overrides, "contradictions.md", include_str!("../prompts/contradictions.md"))?
            .text)
    }

    /// The system prompt for the introduction to a chapter of a review.
    pub fn narrate(overrides: &Path) -> Result<String> {
        Ok(prompt(overrides, "narrate.md", include_str!("../prompts/narrate.md"))?.text)
    }

    /// The system prompt for a question about some lines of a change.
    pub fn explain(overrides: &Path) -> Result<String> {
        Ok(prompt(overrides, "explain.md", include_str!("../prompts/explain.md"))?.text)
    }

    /// The system prompt for a pull request's title and description.
    pub fn describe(overrides: &Path) -> Result<String> {
        Ok(prompt(overrides, "describe.md", include_str!("../prompts/describe.md"))?.text)
    }
}

fn prompt(overrides: &Path, name: &str, bundled: &str) -> Result<PromptPart> {
    let path = overrides.join(name);
    match prose::read(&path, u64::MAX) {
        Ok((text, _)) => {
            Ok(PromptPart { source: path.display().to_string(), text: text.trim().to_owned() })
        }
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            Ok(PromptPart { source: name.to_owned(), text: bundled.trim().to_owned() })
        }
        Err(cause) => Err(Error::io(format_args!("read {}", path.display()), cause)
            .hint("Fix the file, or remove it to use the bundled prompt.")),
    }
}

impl WorkspaceContext<'_> {
    fn part(&self) -> PromptPart {
        let branch = self.branch.unwrap_or("a detached HEAD");
        let isolation = match self.base {
            Some(base) => format!("a git worktree of your own, on {branch}, to land on {base}"),
            None => {
                format!("the person's own folder, on {branch}; your changes take effect at once")
            }
        };
        let text = format!(
            "# Where you are\nCommands start in {}, and paths are relative to it. It is {isolation}. \
             The system is {}.",
            self.root.display(),
            std::env::consts::OS,
        );
        PromptPart { source: WORKSPACE_CONTEXT.to_owned(), text }
    }
}
