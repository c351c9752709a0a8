//! Runs a reply's tool calls.

use futures::StreamExt;
use model::{Entry, Reply, Result, Stop, ToolCall, ToolOutput};

use crate::{Tool, Turn};

const MAX_PARALLEL_CALLS: usize = 8;

const NOT_STARTED: &str = "Not run: the turn was stopped before this call began.";
const CUT_OFF: &str = "Not run: your reply reached the output limit in the middle of this call. \
                       Make it again in smaller pieces.";

impl<'a> Turn<'a> {
    /// Runs a reply's calls, and logs a result for each, in order. False if there were none.
    pub(crate) async fn answer_calls(&mut self, reply: &Reply) -> Result<bool> {
        let mut calls: Vec<(&ToolCall, Option<&'a dyn Tool>)> =
            reply.calls().map(|call| (call, self.tool(&call.name))).collect();
        let called = !calls.is_empty();
        let cut = calls.pop_if(|(call, _)| reply.stop == Stop::Length && !is_whole(call));

        let overlaps = |(call, tool): (&ToolCall, Option<&dyn Tool>)| {
            tool.is_some_and(|tool| tool.overlaps(call))
        };
        let batches: Vec<_> = calls.chunk_by(|a, b| overlaps(*a) && overlaps(*b)).collect();
        for batch in batches {
            let running: Vec<_> =
                batch.iter().map(|&(call, tool)| self.run_call(call, tool)).collect();
            let results: Vec<_> =
                futures::stream::iter(running).buffered(MAX_PARALLEL_CALLS).collect().await;
            for result in results {
                self.record(result).await?;
            }
        }
        if let Some((call, _)) = cut {
            let output = ToolOutput::failed(CUT_OFF);
            self.record(Entry::Result { call: call.id.clone(), output }).await?;
        }
        Ok(called)
    }

    fn tool(&self, name: &str) -> Option<&'a dyn Tool> {
        self.tools.iter().find(|tool| tool.answers_to(name)).map(AsRef::as_ref)
    }

    async fn run_call(&self, call: &ToolCall, tool: Option<&dyn Tool>) -> Entry {
        let output = match tool {
            _ if self.stop.is_cancelled() => Err(NOT_STARTED.to_owned()),
            Some(tool) => tool.call(call, self.stop).await,
            None => Err(self.no_such_tool(&call.name)),
        };
        Entry::Result { call: call.id.clone(), output: output.unwrap_or_else(ToolOutput::failed) }
    }

    fn no_such_tool(&self, name: &str) -> String {
        let offered = self.tools.iter().filter(|tool| tool.offered());
        let names: Vec<_> = offered.map(|tool| tool.schema().name).collect();
        format!("There is no tool named {name:?}. Use one of: {}.", names.join(", "))
    }
}

/// Whether a call's input is known to be complete. Free-form input has no closing mark to prove it.
fn is_whole(call: &ToolCall) -> bool {
    !call.free_form && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok()
}
