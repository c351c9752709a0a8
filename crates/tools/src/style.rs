/// Model families that were trained on a string-replacement tool.
const REPLACING: [&str; 15] = [
    "claude",
    "codestral",
    "deepseek",
    "devstral",
    "gemini",
    "gemma",
    "glm",
    "grok",
    "haiku",
    "kimi",
    "minimax",
    "mistral",
    "opus",
    "qwen",
    "sonnet",
];

/// The one way to edit that a model is offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditStyle {
    /// `edit` and `write`.
    Replace,
    /// `apply_patch` with a `*** Begin Patch` envelope, free-form where the API allows.
    Envelope { free_form: bool },
    /// `apply_patch` with a unified diff, and `write`.
    UnifiedDiff,
}

impl EditStyle {
    pub fn for_model(model_id: &str, takes_free_form_tools: bool) -> Self {
        let name = model_id.rsplit('/').next().unwrap_or(model_id).to_lowercase();
        let knows_envelope =
            ["gpt-", "codex", "o3", "o4"].iter().any(|family| name.starts_with(family));
        if REPLACING.iter().any(|family| name.contains(family)) {
            Self::Replace
        } else if takes_free_form_tools || knows_envelope {
            Self::Envelope { free_form: takes_free_form_tools }
        } else {
            Self::UnifiedDiff
        }
    }
}
