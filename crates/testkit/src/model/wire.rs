//! A step as bytes: Chat Completions events, unless the path is another protocol's.

use serde_json::{Value, json};

use super::{Step, dialects};

type Pieces = Vec<Vec<u8>>;

/// What goes out before a hold, cut or stall, and what goes out after. `turn` keeps ids distinct.
pub(super) fn halves(step: &Step, path: &str, turn: usize) -> (Pieces, Pieces) {
    let framed = |(head, tail): (Vec<Value>, Vec<Value>)| {
        (head.into_iter().map(event).collect(), tail.into_iter().map(event).collect())
    };
    let (head, tail) = match &step.raw {
        Some(pieces) => (pieces.clone(), Vec::new()),
        None if path == "/v1/messages" => framed(dialects::anthropic(step, turn)),
        None if path == "/v1/responses" => framed(dialects::responses(step, turn)),
        None if path.starts_with("/v1/models/") => framed(dialects::gemini(step, turn)),
        None => (prose(step), ending(step, turn)),
    };
    let split = |pieces: Pieces| match step.bytewise {
        true => pieces.into_iter().flatten().map(|byte| vec![byte]).collect(),
        false => pieces,
    };
    (split(head), split(tail))
}

fn prose(step: &Step) -> Pieces {
    let mut events = vec![delta(json!({ "role": "assistant" }))];
    for (field, text) in [("reasoning_content", &step.thinks), ("content", &step.says)] {
        events.extend(text.split_inclusive(' ').map(|word| delta(json!({ field: word }))));
    }
    events
}

fn ending(step: &Step, turn: usize) -> Pieces {
    let mut events = Vec::new();
    for (index, call) in step.calls.iter().enumerate() {
        let [front, back] = call.halves();
        events.push(delta(json!({ "tool_calls": [{
            "index": index,
            "id": format!("call_{turn}_{index}"),
            "type": "function",
            "function": { "name": call.name, "arguments": front },
        }] })));
        let rest = json!({ "index": index, "function": { "arguments": back } });
        events.push(delta(json!({ "tool_calls": [rest] })));
    }
    let usual = if step.calls.is_empty() { "stop" } else { "tool_calls" };
    let finish = step.finish.as_deref().unwrap_or(usual);
    events
        .push(event(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": finish }] })));
    events.push(event(json!({ "choices": [], "usage": {
        "prompt_tokens": step.usage.input + step.usage.cached,
        "completion_tokens": step.usage.output,
        "prompt_tokens_details": { "cached_tokens": step.usage.cached },
    } })));
    events.push(b"data: [DONE]\n\n".to_vec());
    events
}

fn delta(delta: Value) -> Vec<u8> {
    event(json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] }))
}

fn event(data: Value) -> Vec<u8> {
    let name = data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    format!("{name}data: {data}\n\n").into_bytes()
}
