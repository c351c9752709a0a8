//! The seven `spec_*` tools.

mod read;
mod write;

use std::sync::Arc;

use agent::{Tool, arguments};
use model::{Drift, SpecProblem, ToolCall, ToolOutput, ToolSchema};
use serde::Deserialize;
use serde_json::{Value, json};
use specs::Index;
use tokio_util::sync::CancellationToken;

use crate::ToolContext;
use crate::context::schema;

const MAX_LINES: usize = 100;

/// Says which specs have drifted. It blocks.
type DriftSource = Arc<dyn Fn() -> model::Result<Vec<Drift>> + Send + Sync>;

pub fn spec_tools(
    context: &ToolContext,
    index: &Arc<Index>,
    drift: DriftSource,
) -> Vec<Arc<dyn Tool>> {
    use Verb::*;
    let tool = |verb| {
        Arc::new(SpecTool {
            verb,
            context: context.clone(),
            index: index.clone(),
            drift: drift.clone(),
        }) as Arc<_>
    };
    [Grep, Get, Graph, Create, Update, Delete, Validate].map(tool).into()
}

#[derive(Clone, Copy)]
enum Verb {
    Grep,
    Get,
    Graph,
    Create,
    Update,
    Delete,
    Validate,
}

struct SpecTool {
    verb: Verb,
    context: ToolContext,
    index: Arc<Index>,
    drift: DriftSource,
}

#[derive(Deserialize)]
struct ById {
    id: String,
}

#[async_trait::async_trait]
impl Tool for SpecTool {
    fn schema(&self) -> ToolSchema {
        let typed = |kind: &str| json!({ "type": kind });
        let (text, flag, number) = (typed("string"), typed("boolean"), typed("integer"));
        let one_of = |words: &[&str]| json!({ "type": "string", "enum": words });
        let list = json!({ "type": "array", "items": text });
        let by_field = |value: &Value| json!({ "type": "object", "additionalProperties": value });
        match self.verb {
            Verb::Grep => schema(
                "spec_grep",
                "Search the specs: Markdown files that hold the project's intent.",
                json!({
                    "pattern": text, "regex": flag, "ignoreCase": flag, "type": text, "tag": text,
                    "parent": text, "dependsOn": text, "limit": number,
                }),
                &["pattern"],
            ),
            Verb::Get => {
                let about = "Read a spec, with its links both ways.";
                schema("spec_get", about, json!({ "id": text }), &["id"])
            }
            Verb::Graph => schema(
                "spec_graph",
                "List the specs around the one with the id `root`.",
                json!({
                    "root": text,
                    "direction": one_of(&["subtree", "ancestors", "neighbors"]),
                    "depth": number,
                    "edge": one_of(&["parent", "depends-on", "references", "implements"]),
                }),
                &["root", "direction"],
            ),
            Verb::Create => schema(
                "spec_create",
                "Create a spec. A SPEC.md governs its folder, unless `paths` \
                 gives globs. A task-spec goes in .signalbox/context/.",
                json!({
                    "path": text, "id": text,
                    "type": { "type": "string", "description": "goal-and-requirements, \
                        architecture-design, module-design, submodule-design or task-spec" },
                    "title": text,
                    "status": one_of(&["draft", "active", "stale", "done", "deprecated"]),
                    "parent": text, "dependsOn": list, "references": list, "implements": list,
                    "covers": list, "tags": list, "paths": list, "body": text,
                }),
                &["path", "id", "type", "title"],
            ),
            Verb::Update => schema(
                "spec_update",
                "Change a spec's frontmatter, by field name.",
                json!({
                    "id": text, "set": by_field(&text), "remove": list,
                    "addList": by_field(&list), "removeList": by_field(&list),
                }),
                &["id"],
            ),
            Verb::Delete => schema("spec_delete", "Delete a spec.", json!({ "id": text }), &["id"]),
            Verb::Validate => {
                schema("spec_validate", "List the specs' problems and drift.", json!({}), &[])
            }
        }
    }

    fn is_rare(&self) -> bool {
        !matches!(self.verb, Verb::Grep | Verb::Get)
    }

    fn only_reads(&self) -> bool {
        matches!(self.verb, Verb::Grep | Verb::Get | Verb::Graph | Verb::Validate)
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let (verb, index, call) = (self.verb, self.index.clone(), call.clone());
        let id = |call: &ToolCall| arguments(call).map(|ById { id }| id);
        let drift = self.drift.clone();
        let work = move |scope: &_| match verb {
            Verb::Grep => read::grep(&index, arguments(&call)?).map(ToolOutput::ok),
            Verb::Get => read::get(&index, &id(&call)?, drift()).map(ToolOutput::ok),
            Verb::Graph => read::slice(&index.graph(), arguments(&call)?).map(ToolOutput::ok),
            Verb::Validate => Ok(ToolOutput::ok(read::validate(&index, drift()))),
            Verb::Create => write::create(&index, scope, arguments(&call)?),
            Verb::Update => write::update(&index, scope, arguments(&call)?),
            Verb::Delete => write::delete(&index, scope, &id(&call)?),
        };
        self.context.with_files(work).await
    }
}

fn said(error: model::Error) -> String {
    error.to_string()
}

/// The first lines, and how many more there are.
fn bounded(mut lines: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<_> = lines.by_ref().take(MAX_LINES).collect();
    shown
        .extend(Some(lines.count()).filter(|more| *more > 0).map(|it| format!("… and {it} more.")));
    shown.join("\n")
}

fn listed<'a>(problems: impl IntoIterator<Item = &'a SpecProblem>) -> String {
    bounded(problems.into_iter().map(SpecProblem::to_string))
}
