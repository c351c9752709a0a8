use std::path::PathBuf;
use std::sync::Arc;

use agent::Tool;
use model::ToolSchema;
use process::{Environment, Jobs};
use serde_json::{Value, json};

use crate::EditStyle;
use crate::files::{ApplyPatch, Edit, Write};
use crate::read::Read;
use crate::scope::Scope;
use crate::shell::{Job, Shell};

/// Where one chat's tools work, and with what.
#[derive(Clone)]
pub struct Bench {
    /// The workspace.
    pub root: PathBuf,
    pub project_folder: PathBuf,
    pub environment: Environment,
    pub jobs: Jobs,
    /// Where `jobs` saves long output.
    pub output_dir: PathBuf,
    /// The model may read these wherever they are.
    pub skill_folders: Vec<PathBuf>,
}

/// The tools that every chat has. The ways to edit that do not suit `style` are not offered.
pub fn standard(bench: Bench, style: EditStyle) -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(Shell(bench.clone())),
        Arc::new(Job(bench.jobs.clone())),
        Arc::new(Read(bench.clone())),
        Arc::new(Write(bench.clone(), style)),
        Arc::new(Edit(bench.clone(), style)),
        Arc::new(ApplyPatch(bench, style)),
    ]
}

impl Bench {
    /// For the file tools alone, outside any chat.
    pub fn bare(root: &std::path::Path) -> Self {
        Self {
            root: root.to_owned(),
            project_folder: root.to_owned(),
            environment: Environment::default(),
            jobs: Jobs::new(root.to_owned(), drop),
            output_dir: root.to_owned(),
            skill_folders: Vec::new(),
        }
    }

    /// Does file work off the executor, under the path policy.
    pub(crate) async fn with_files<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Scope) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let bench = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&Scope::of(&bench)?)).await;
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
