//! Reads a Chat Completions history as strictly as a real provider does.
//!
//! Contents stay unparsed, so that the benchmark times the agents and not this server.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub(super) struct History<'a> {
    #[serde(default, borrow)]
    messages: Vec<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    role: String,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    tool_call_id: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    id: String,
}

impl History<'_> {
    pub(super) fn first_user_text(&self) -> String {
        let first = self.messages.iter().find(|message| message.role == "user");
        match first.and_then(|message| serde_json::from_str(message.content?.get()).ok()) {
            Some(Value::String(text)) => text,
            Some(Value::Array(parts)) => {
                parts.iter().filter_map(|it| it["text"].as_str()).collect()
            }
            _ => String::new(),
        }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let mut open: Vec<&str> = Vec::new();
        for (at, message) in self.messages.iter().enumerate() {
            if message.role == "tool" {
                let id = message.tool_call_id.as_deref().unwrap_or_default();
                let Some(answered) = open.iter().position(|call| *call == id) else {
                    return Err(format!(
                        "messages[{at}] answers {id:?}, which is no open tool call"
                    ));
                };
                open.remove(answered);
                continue;
            }
            all_answered(&open)?;
            for Call { id } in message.tool_calls.iter().flatten() {
                if open.contains(&id.as_str()) {
                    return Err(format!("messages[{at}] uses the tool call id {id:?} twice"));
                }
                open.push(id);
            }
            let silent = message.content.is_none_or(|content| content.get() == "\"\"");
            if message.role == "assistant" && silent && open.is_empty() {
                return Err(format!("messages[{at}] has neither content nor tool calls"));
            }
        }
        all_answered(&open)
    }
}

fn all_answered(open: &[&str]) -> Result<(), String> {
    open.first().map_or(Ok(()), |id| Err(format!("the tool call {id:?} has no result")))
}
