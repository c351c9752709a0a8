use std::path::PathBuf;
use std::sync::Arc;

use agent::{ChangeObserver, Person, Tool};
use model::{PromptPart, ToolSchema};
use process::{Environment, Jobs, Policy};
use serde_json::{Value, json};

use crate::EditStyle;
use crate::files::{ApplyPatch, Edit, Write};
use crate::read::{MAX_FILE_BYTES, Read, contents};
use crate::scope::Scope;
use crate::shell::{Job, Shell};

/// Where one chat's tools work, and with what.
#[derive(Clone)]
pub struct ToolContext {
    /// The workspace.
    pub root: PathBuf,
    pub project_folder: PathBuf,
    pub environment: Environment,
    pub jobs: Jobs,
    /// Where `jobs` saves long output.
    pub output_dir: PathBuf,
    /// The skills' folders, which the model may read wherever they are.
    pub skill_folders: Vec<PathBuf>,
    /// The sandbox policy, which binds commands and the file tools alike.
    pub policy: Arc<Policy>,
    /// The observer of file changes, or None where nothing keeps track of who changed what.
    pub observer: Option<Arc<dyn ChangeObserver>>,
    /// Whether the file tools may write task specs, though the policy is read-only.
    pub drafts_spec: bool,
}

/// The tools that every chat has. The ways to edit that do not suit `style` are not offered.
pub fn standard(
    context: ToolContext,
    style: EditStyle,
    person: Arc<dyn Person>,
) -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(Shell(context.clone(), person)),
        Arc::new(Job(context.clone())),
        Arc::new(Read(context.clone())),
        Arc::new(Write(context.clone(), style)),
        Arc::new(Edit(context.clone(), style)),
        Arc::new(ApplyPatch(context, style)),
    ]
}

impl ToolContext {
    /// A context for the file tools alone, outside any chat.
    pub fn bare(root: &std::path::Path) -> Self {
        let real = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        let (none, folders) =
            (Err("It runs no commands.".to_owned()), [(); 3].map(|()| real.clone()));
        Self {
            policy: Policy::new(none, folders, &Environment::inherited()).into(),
            root: root.to_owned(),
            project_folder: root.to_owned(),
            environment: Environment::default(),
            jobs: Jobs::new(root.to_owned(), drop),
            output_dir: root.to_owned(),
            skill_folders: Vec::new(),
            observer: None,
            drafts_spec: false,
        }
    }

    /// What the system prompt says of the sandbox. It blocks.
    pub fn briefing(&self) -> PromptPart {
        let text = format!("# What you may touch\n{}", self.policy.briefing());
        PromptPart { source: "sandbox".to_owned(), text }
    }

    /// The start of a text file that the agent may read, or None if there is none.
    pub async fn text_of(&self, path: String, max_bytes: usize) -> Option<String> {
        let read = self.with_files(move |scope| {
            let found = contents(&scope.readable(&path)?, &path, MAX_FILE_BYTES)?;
            Ok(found.map(|(bytes, _)| {
                let start = &bytes[..bytes.len().min(max_bytes)];
                encoding_rs::UTF_8.decode(start).0.replace("\r\n", "\n")
            }))
        });
        read.await.ok().flatten()
    }

    /// Does file work off the executor, under the path policy.
    pub(crate) async fn with_files<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Scope) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let context = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&Scope::of(&context)?)).await;
        done.map_err(|why| model::Error::internal(why).message)?
    }
}

pub(crate) fn schema(name: &str, about: &str, properties: Value, required: &[&str]) -> ToolSchema {
    ToolSchema {
        name: name.to_owned(),
        description: about.to_owned(),
        parameters: json!({ "type": "object", "properties": properties, "required": required }),
        grammar: None,
    }
}
