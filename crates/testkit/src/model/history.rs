//! Reads a Chat Completions history as strictly as a real provider does.

use serde_json::Value;

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn first_user_text(body: &Value) -> String {
    let first = list(&body["messages"]).iter().find(|message| message["role"] == "user");
    match first.map(|message| &message["content"]) {
        Some(Value::String(text)) => text.clone(),
        Some(parts) => list(parts).iter().filter_map(|part| part["text"].as_str()).collect(),
        None => String::new(),
    }
}

pub(super) fn check(body: &Value) -> Result<(), String> {
    let mut open: Vec<&Value> = Vec::new();
    for (at, message) in list(&body["messages"]).iter().enumerate() {
        if message["role"] == "tool" {
            let id = &message["tool_call_id"];
            let Some(answered) = open.iter().position(|call| *call == id) else {
                return Err(format!("messages[{at}] answers {id}, which is no open tool call"));
            };
            open.remove(answered);
            continue;
        }
        all_answered(&open)?;
        for call in list(&message["tool_calls"]) {
            if open.contains(&&call["id"]) {
                return Err(format!("messages[{at}] uses the tool call id {} twice", call["id"]));
            }
            open.push(&call["id"]);
        }
        let silent = message["content"].is_null() || message["content"] == "";
        if message["role"] == "assistant" && silent && open.is_empty() {
            return Err(format!("messages[{at}] has neither content nor tool calls"));
        }
    }
    all_answered(&open)
}

fn all_answered(open: &[&Value]) -> Result<(), String> {
    open.first().map_or(Ok(()), |id| Err(format!("the tool call {id} has no result")))
}
