//! The plan that the person sees while the agent works.

use std::sync::Arc;

use agent::{Tool, arguments};
use model::{Effect, PlanStep, StepStatus, ToolCall, ToolOutput, ToolSchema};
use serde::Deserialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::context::schema;

const MAX_STEPS: usize = 50;

pub fn plan() -> Arc<dyn Tool> {
    Arc::new(Plan)
}

struct Plan;

#[derive(Deserialize)]
struct Arguments {
    steps: Vec<PlanStep>,
}

#[async_trait::async_trait]
impl Tool for Plan {
    fn schema(&self) -> ToolSchema {
        let step = json!({
            "type": "object",
            "properties": {
                "step": { "type": "string" },
                "status": { "type": "string", "enum": ["pending", "doing", "done"] },
            },
            "required": ["step", "status"],
        });
        schema(
            "plan",
            "Show the person your plan. Send all of it each time, in the same reply as your next \
             action. Not for small tasks.",
            json!({ "steps": { "type": "array", "items": step } }),
            &["steps"],
        )
    }

    async fn call(&self, call: &ToolCall, _: &CancellationToken) -> Result<ToolOutput, String> {
        let Arguments { steps } = arguments(call)?;
        if steps.len() > MAX_STEPS {
            return Err(format!("A plan can have {MAX_STEPS} steps. Merge some."));
        }
        let done = steps.iter().filter(|step| step.status == StepStatus::Done).count();
        let text = format!("The plan is shown: {done} of {} done.", steps.len());
        Ok(ToolOutput::ok(text).with_effect(Effect::Planned { steps }))
    }
}
