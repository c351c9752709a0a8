//! Writes a Chat Completions request, in the dialect that the model's quirks describe.

use model::{Block, Content, Effort, Image};
use serde_json::{Value, json};

use super::{Call, Draft, append, cache_key, data_url, mark_for_cache};
use crate::history::{Answer, BRIDGE, Turn};
use crate::spec::Quirk;

pub(super) fn call(draft: &Draft<'_>) -> Call {
    let Draft { model, request, .. } = draft;
    let mut body = json!({ "model": model.name, "stream": true });
    if !model.has(Quirk::NoStreamOptions) {
        body["stream_options"] = json!({ "include_usage": true });
    }
    if model.has(Quirk::PromptCacheKey) {
        body["prompt_cache_key"] = cache_key(request).into();
    }
    if let Some(cap) = draft.cap {
        let newer = model.has(Quirk::MaxCompletionTokens);
        body[if newer { "max_completion_tokens" } else { "max_tokens" }] = cap.into();
    }
    set_effort(&mut body, draft);
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            json!({ "type": "function", "function": {
                "name": tool.name, "description": tool.description, "parameters": tool.parameters,
            } })
        });
        body["tools"] = tools.collect();
        if model.has(Quirk::ToolStream) {
            body["tool_stream"] = true.into();
        }
    }
    body["messages"] = messages(draft).into();
    Call::to("chat/completions", body)
}

fn set_effort(body: &mut Value, draft: &Draft<'_>) {
    let Some((effort, word)) = draft.effort else { return };
    let has = |quirk| draft.model.has(quirk);
    let on = effort != Effort::Off;
    let switch = if has(Quirk::ReasoningEffort) {
        body["reasoning"] = json!({ "effort": word });
        return;
    } else if has(Quirk::KeepThinking) && on {
        Some(("thinking", json!({ "type": "enabled", "clear_thinking": false })))
    } else if has(Quirk::ThinkingType) {
        Some(("thinking", json!({ "type": if on { "enabled" } else { "disabled" } })))
    } else if has(Quirk::EnableThinking) {
        Some(("enable_thinking", on.into()))
    } else if has(Quirk::TemplateThinking) {
        Some(("chat_template_args", json!({ "enable_thinking": on })))
    } else if has(Quirk::ReasoningEnabled) {
        Some(("reasoning", json!({ "enabled": on })))
    } else {
        None
    };
    if (on || switch.is_none()) && !has(Quirk::NoEffort) {
        body["reasoning_effort"] = word.into();
    }
    if let Some((field, value)) = switch {
        body[field] = value;
    }
}

fn messages(draft: &Draft<'_>) -> Vec<Value> {
    let Draft { model, request, .. } = draft;
    // Markers sit on parts, and a message must keep its shape once its marker has moved on.
    let marks = model.has(Quirk::CacheMarkers);
    let content = |text: &str, images: &[&Image]| -> Value {
        if images.is_empty() && !marks {
            return text.into();
        }
        let text = (!text.trim().is_empty()).then(|| json!({ "type": "text", "text": text }));
        let image = |image| json!({ "type": "image_url", "image_url": { "url": data_url(image) } });
        text.into_iter().chain(images.iter().copied().map(image)).collect()
    };
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        let developer = model.has(Quirk::DeveloperRole) && model.info.reasons;
        let role = if developer { "developer" } else { "system" };
        messages.push(json!({ "role": role, "content": content(request.system, &[]) }));
    }
    for turn in &draft.turns {
        match turn {
            Turn::User(said) => {
                messages
                    .push(json!({ "role": "user", "content": content(&said.text, &said.images) }));
            }
            Turn::Assistant(blocks) => messages.push(assistant(draft, blocks)),
            Turn::Results(answers) => {
                for Answer { call, said, .. } in answers {
                    let text = if said.text.trim().is_empty() { "(image)" } else { &said.text };
                    let content = content(text, &[]);
                    messages.push(
                        json!({ "role": "tool", "tool_call_id": call.id, "content": content }),
                    );
                }
                // A tool message cannot hold an image.
                let images: Vec<_> =
                    answers.iter().flat_map(|one| one.said.images.clone()).collect();
                if !images.is_empty() {
                    if draft.alternates {
                        messages.push(json!({ "role": "assistant", "content": BRIDGE }));
                    }
                    let content = content("The images in those results:", &images);
                    messages.push(json!({ "role": "user", "content": content }));
                }
            }
        }
    }
    for at in [0, messages.len().saturating_sub(1)].into_iter().filter(|_| marks) {
        let parts = messages.get_mut(at).and_then(|message| message["content"].as_array_mut());
        mark_for_cache(parts.and_then(|parts| parts.last_mut()));
    }
    messages
}

fn assistant(draft: &Draft<'_>, blocks: &[Block]) -> Value {
    let mut message = json!({ "role": "assistant", "content": null });
    let (mut texts, mut calls, mut thinking_part) = (Vec::new(), Vec::new(), None);
    for Block { content, opaque } in blocks {
        let opaque = opaque.as_ref().unwrap_or(&Value::Null);
        match content {
            Content::Text { text } => texts.push(text.as_str()),
            Content::Thinking { .. } if opaque["details"].is_array() => {
                message["reasoning_details"] = opaque["details"].clone();
            }
            Content::Thinking { text } => match opaque["field"].as_str() {
                Some("content") => {
                    let thinking = json!([{ "type": "text", "text": text }]);
                    thinking_part = Some(json!({ "type": "thinking", "thinking": thinking }));
                }
                Some(field) => append(&mut message, field, text),
                None => {}
            },
            Content::Call(call) => {
                let function = json!({ "name": call.name, "arguments": call.arguments });
                let mut call = json!({ "id": call.id, "type": "function", "function": function });
                if !opaque.is_null() {
                    call["extra_content"] = opaque.clone();
                }
                calls.push(call);
            }
        }
    }
    let text = texts.join("\n\n");
    if let Some(thinking) = thinking_part {
        let text = (!text.is_empty()).then(|| json!({ "type": "text", "text": text }));
        message["content"] = [thinking].into_iter().chain(text).collect();
    } else if !text.is_empty() || draft.model.has(Quirk::NonNullContent) {
        message["content"] = text.into();
    }
    if draft.model.has(Quirk::ReasoningContent) {
        append(&mut message, "reasoning_content", "");
    }
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}
