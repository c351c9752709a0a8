//! A step in the three protocols besides Chat Completions. Reasoning is signed `signed-TURN`.

use serde_json::{Value, json};

use super::Step;

/// The events before a hold, cut or stall, and those after.
type Halves = (Vec<Value>, Vec<Value>);

pub(super) fn anthropic(step: &Step, turn: usize) -> Halves {
    let mut next = 0..;
    let mut block = |start: Value, deltas: Vec<Value>| {
        let index = next.next();
        let delta =
            |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta });
        let mut events =
            vec![json!({ "type": "content_block_start", "index": index, "content_block": start })];
        events.extend(deltas.into_iter().map(delta));
        events.push(json!({ "type": "content_block_stop", "index": index }));
        events
    };
    let usage = json!({
        "input_tokens": step.usage.input, "cache_read_input_tokens": step.usage.cached,
        "output_tokens": 1,
    });
    let mut head = vec![json!({ "type": "message_start", "message": { "usage": usage } })];
    if !step.thinks.is_empty() {
        let signature = json!({ "type": "signature_delta", "signature": signed(turn) });
        let deltas =
            words(&step.thinks).map(|word| json!({ "type": "thinking_delta", "thinking": word }));
        let start = json!({ "type": "thinking", "thinking": "" });
        head.extend(block(start, deltas.chain([signature]).collect()));
    }
    if !step.says.is_empty() {
        let deltas = words(&step.says).map(|word| json!({ "type": "text_delta", "text": word }));
        head.extend(block(json!({ "type": "text", "text": "" }), deltas.collect()));
    }
    let mut tail = Vec::new();
    for (index, call) in step.calls.iter().enumerate() {
        let id = format!("toolu_{turn}_{index}");
        let start = json!({ "type": "tool_use", "id": id, "name": call.name, "input": {} });
        let deltas =
            call.halves().map(|half| json!({ "type": "input_json_delta", "partial_json": half }));
        tail.extend(block(start, deltas.into()));
    }
    let usual = if step.calls.is_empty() { "end_turn" } else { "tool_use" };
    tail.push(json!({
        "type": "message_delta",
        "delta": { "stop_reason": step.finish.as_deref().unwrap_or(usual) },
        "usage": { "output_tokens": step.usage.output },
    }));
    tail.push(json!({ "type": "message_stop" }));
    (head, tail)
}

pub(super) fn responses(step: &Step, turn: usize) -> Halves {
    let mut next = 0..;
    let mut item = |whole: Value, streamed: &str, kind: &str, deltas: Vec<&str>| {
        let index = next.next();
        let mut empty = whole.clone();
        empty[streamed] = if whole[streamed].is_array() { json!([]) } else { json!("") };
        let event = |kind: &str, field: &str, value: Value| json!({ "type": format!("response.{kind}"), "output_index": index, field: value });
        let mut events = vec![event("output_item.added", "item", empty)];
        events.extend(deltas.into_iter().map(|delta| event(kind, "delta", delta.into())));
        events.push(event("output_item.done", "item", whole));
        events
    };
    let (mut head, mut tail) = (Vec::new(), Vec::new());
    if !step.thinks.is_empty() {
        let whole = json!({
            "type": "reasoning", "id": format!("rs_{turn}"), "encrypted_content": signed(turn),
            "summary": [{ "type": "summary_text", "text": step.thinks }],
        });
        let deltas = words(&step.thinks).collect();
        head.extend(item(whole, "summary", "reasoning_summary_text.delta", deltas));
    }
    if !step.says.is_empty() {
        let whole = json!({
            "type": "message", "id": format!("msg_{turn}"), "role": "assistant",
            "status": "completed",
            "content": [{ "type": "output_text", "text": step.says, "annotations": [] }],
        });
        head.extend(item(whole, "content", "output_text.delta", words(&step.says).collect()));
    }
    for (index, call) in step.calls.iter().enumerate() {
        let halves = call.halves();
        let whole = json!({
            "type": "function_call", "id": format!("fc_{turn}_{index}"), "status": "completed",
            "call_id": format!("call_{turn}_{index}"), "name": call.name,
            "arguments": halves.concat(),
        });
        let deltas = halves.iter().map(String::as_str).collect();
        tail.extend(item(whole, "arguments", "function_call_arguments.delta", deltas));
    }
    let status = if step.finish.is_some() { "incomplete" } else { "completed" };
    tail.push(json!({ "type": format!("response.{status}"), "response": {
        "status": status,
        "incomplete_details": step.finish.as_ref().map(|reason| json!({ "reason": reason })),
        "usage": {
            "input_tokens": step.usage.input + step.usage.cached,
            "input_tokens_details": { "cached_tokens": step.usage.cached },
            "output_tokens": step.usage.output,
        },
    } }));
    (head, tail)
}

pub(super) fn gemini(step: &Step, turn: usize) -> Halves {
    let event = |parts: Vec<Value>| json!({ "candidates": [{ "content": { "role": "model", "parts": parts } }] });
    let thoughts = words(&step.thinks).map(|word| json!({ "text": word, "thought": true }));
    let prose = thoughts.chain(words(&step.says).map(|word| json!({ "text": word })));
    let calls = step.calls.iter();
    let mut parts: Vec<_> = calls
        .map(|call| json!({ "functionCall": { "name": call.name, "args": call.arguments } }))
        .collect();
    if parts.is_empty() {
        parts.push(json!({ "text": "" }));
    }
    if !step.thinks.is_empty() {
        parts[0]["thoughtSignature"] = signed(turn).into();
    }
    let mut last = event(parts);
    last["candidates"][0]["finishReason"] = step.finish.as_deref().unwrap_or("STOP").into();
    last["usageMetadata"] = json!({
        "promptTokenCount": step.usage.input + step.usage.cached,
        "cachedContentTokenCount": step.usage.cached,
        "candidatesTokenCount": step.usage.output,
    });
    (prose.map(|part| event(vec![part])).collect(), vec![last])
}

fn signed(turn: usize) -> String {
    format!("signed-{turn}")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(' ')
}
