//! Streams recorded from real providers. They are other projects' data, kept in
//! `../shared/provider-streams` beside the repository; without that folder these tests skip.

use std::path::Path;

use model::{Api, Content, ErrorCode, Reply, Stop};
use serde_json::{Value, json};
use testkit::{fails, streams};
use tokio::runtime::Runtime;

use crate::line::{Answer, Line, calls_of, follow_up, however_split, usage};

fn read(name: &str) -> Option<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/provider-streams");
    if !folder.is_dir() {
        eprintln!("skipped: no recordings in {}", folder.display());
        return None;
    }
    Some(std::fs::read_to_string(folder.join(name)).unwrap())
}

fn api_of(name: &str) -> Api {
    match name.split('-').next().unwrap() {
        "anthropic" => Api::AnthropicMessages,
        "responses" => Api::OpenaiResponses,
        "gemini" => Api::Gemini,
        _ => Api::OpenaiChat,
    }
}

/// Each response in a file, as it was on the wire.
fn responses(name: &str) -> Option<Vec<String>> {
    let text = read(name)?;
    if name.ends_with(".sse") {
        return Some(vec![text]);
    }
    let mut all = vec![String::new()];
    for line in text.lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        let named = event["type"].as_str().map(|kind| format!("event: {kind}\n"));
        *all.last_mut().unwrap() += &format!("{}data: {line}\n\n", named.unwrap_or_default());
        if event["type"] == "response.completed" {
            all.push(String::new());
        }
    }
    all.retain(|stream| !stream.is_empty());
    if api_of(name) == Api::OpenaiChat {
        all[0] += "data: [DONE]\n\n";
    }
    Some(all)
}

fn events(stream: &str) -> impl Iterator<Item = Value> {
    stream.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok())
}

fn thinking(reply: &Reply) -> String {
    let thoughts = reply.blocks.iter().filter_map(|block| match &block.content {
        Content::Thinking { text } => Some(text.as_str()),
        _ => None,
    });
    thoughts.collect()
}

/// The text's start, the lengths of text and thinking, the calls, and input, output and cached tokens.
type Expected = (&'static str, [usize; 2], &'static [(&'static str, &'static str)], [u64; 3]);

const WEATHER: &[(&str, &str)] = &[("weather", r#"{"location": "San Francisco"}"#)];

#[rustfmt::skip]
const REPLIES: &[(&str, &[Expected])] = &[
    ("anthropic-cache.sse", &[("391", [3, 3], &[], [28, 13, 1425])]),
    ("anthropic-parallel-tools.sse", &[("I'll call", [46, 0], &[("lookup_harbor_label", "{}"), ("lookup_orchard_label", "{}")], [700, 70, 0])]),
    ("anthropic-redacted-thinking.sse", &[("I notice", [359, 0], &[], [92, 189, 0])]),
    ("anthropic-thinking-tool.sse", &[("Sure!", [59, 116], &[("get_weather", r#"{"city": "Tokyo, Japan"}"#)], [671, 113, 0])]),
    ("anthropic-tool-no-args.jsonl", &[("I'll update", [35, 0], &[("updateIssueList", "{}")], [565, 48, 0])]),
    ("chat-deepseek-reasoning-tool.jsonl", &[("", [0, 191], WEATHER, [19, 83, 320])]),
    ("chat-llamacpp-cut-arguments.sse", &[("", [0, 0], &[("record", r#"{"note": "The"#)], [1, 20, 164])]),
    ("chat-mistral-reasoning.jsonl", &[("2 + 2 = 4", [9, 60], &[], [10, 46, 0])]),
    ("chat-mistral-tool.jsonl", &[("", [0, 0], WEATHER, [124, 22, 0])]),
    ("chat-openai-tool.sse", &[("", [0, 0], &[("get_capital", r#"{"country":"UK"}"#)], [53, 15, 0])]),
    ("chat-openrouter-reasoning.sse", &[("2 + 2 = 4", [9, 51], &[], [43, 36, 0])]),
    ("chat-qwen-tool.jsonl", &[("", [0, 0], WEATHER, [295, 22, 0])]),
    ("gemini-text-signature.jsonl", &[("There are", [55, 0], &[], [9, 325, 0])]),
    ("gemini-tool-signature.sse", &[("", [0, 0], &[("get_country", "{}")], [29, 212, 0])]),
    ("responses-copilot-id-rotation.jsonl", &[("There are", [146, 34], &[], [19, 105, 0])]),
    ("responses-custom-tool.SYNTHETIC.jsonl", &[("", [0, 0], &[("write_sql", "SELECT * FROM users WHERE age > 25")], [50, 20, 0])]),
    ("responses-encrypted-reasoning-tools.jsonl", &[
        ("", [0, 163], &[("calculator", r#"{"a":12,"b":7,"op":"add"}"#)], [134, 28, 0]),
        ("", [0, 0], &[("calculator", r#"{"a":19,"b":3,"op":"multiply"}"#)], [221, 26, 0]),
        ("", [0, 0], &[("calculator", r#"{"a":57,"b":10,"op":"multiply"}"#)], [260, 26, 0]),
        ("The final", [28, 0], &[], [299, 12, 0]),
    ]),
    ("responses-phase.jsonl", &[("Got it", [157 + 2 + 1491, 0], &[], [4040, 463, 3072])]),
];

#[test]
fn each_reply_is_read_right_however_its_bytes_are_split() {
    let runtime = Runtime::new().unwrap();
    for (name, expected) in REPLIES {
        let Some(streams) = responses(name) else { return };
        let line = runtime.block_on(Line::new(api_of(name)));
        assert_eq!(streams.len(), expected.len(), "{name}");
        for (stream, (start, lengths, calls, tokens)) in streams.iter().zip(*expected) {
            let reply = however_split(&line, &runtime, stream).reply();

            assert!(reply.text().starts_with(start), "{name}");
            assert_eq!([reply.text().len(), thinking(&reply).len()], *lengths, "{name}");
            assert_eq!((&calls_of(&reply)[..], reply.usage), (*calls, usage(*tokens)), "{name}");
            let stop = if name.contains("cut") { Stop::Length } else { Stop::Done };
            let cost = name.contains("openrouter").then_some(0.000669);
            assert_eq!((reply.stop, reply.cost), (stop, cost), "{name}");
        }
    }
}

#[test]
fn each_error_is_named_and_retried_only_if_that_can_help() {
    let runtime = Runtime::new().unwrap();
    for (name, status, code, words, wait) in [
        ("anthropic-401.json", 401, ErrorCode::Auth, "API key is invalid", None),
        ("chat-llamacpp-overflow-400.json", 400, ErrorCode::Overflow, "512 tokens", None),
        ("gemini-429.json", 429, ErrorCode::RateLimited, "quota", Some(34)),
        ("chat-groq-midstream-error.sse", 200, ErrorCode::Provider, "validation failed", Some(1)),
        ("chat-openrouter-midstream-error.sse", 200, ErrorCode::Provider, "Token limit", None),
        ("responses-quota-error.jsonl", 200, ErrorCode::Credit, "quota", None),
    ] {
        let Some(body) = read(name) else { return };
        let line = runtime.block_on(Line::new(api_of(name)));
        let answer = match status {
            200 => however_split(&line, &runtime, &responses(name).unwrap()[0]),
            _ => runtime.block_on(line.ask([fails(status, &body)])),
        };

        let (error, waits) = match answer {
            Answer::Retrying(error, seconds) => (error, Some(seconds)),
            Answer::Failed(error) => (error, None),
            Answer::Reply(..) => panic!("{name} gave a reply"),
        };
        assert_eq!((error.code, waits), (code, wait), "{name}");
        assert!(error.message.contains(words), "{name}: {error}");
    }
}

/// The first response's events, and the request that follows it from a model like `like`.
async fn exchange(name: &str, like: &str) -> Option<(Vec<Value>, Value)> {
    let stream = responses(name)?.remove(0);
    let line = Line::like(like, api_of(name)).await;
    let reply = line.ask([streams([stream.as_str()])]).await.reply();
    Some((events(&stream).collect(), follow_up(&line.model, &reply)))
}

fn all_at(events: &[Value], pointer: &str) -> Vec<Value> {
    events.iter().filter_map(|event| event.pointer(pointer)).cloned().collect()
}

fn joined(events: &[Value], pointer: &str) -> String {
    all_at(events, pointer).iter().filter_map(Value::as_str).collect()
}

#[tokio::test]
async fn anthropic_gets_its_signed_and_redacted_thinking_back() {
    let like = "anthropic/claude-haiku-4-5";
    let Some((events, body)) = exchange("anthropic-thinking-tool.sse", like).await else { return };
    let thought = json!({
        "type": "thinking",
        "thinking": joined(&events, "/delta/thinking"),
        "signature": joined(&events, "/delta/signature"),
    });
    let said = &body["messages"][1]["content"];
    assert_eq!(said[0], thought);
    assert_eq!(said[2]["input"], json!({ "city": "Tokyo, Japan" }));
    assert_eq!(body["messages"][2]["content"][0]["tool_use_id"], said[2]["id"]);

    let (events, body) = exchange("anthropic-redacted-thinking.sse", like).await.unwrap();
    let said = body["messages"][1]["content"].as_array().unwrap();
    assert_eq!(said[..2], all_at(&events, "/content_block")[..2]);
}

#[tokio::test]
async fn responses_gets_whole_items_back_in_order() {
    for (name, _) in REPLIES.iter().filter(|(name, _)| name.starts_with("responses")) {
        let Some((events, body)) = exchange(name, "openai/gpt-6.2-sol").await else { return };
        let done = events.iter().filter(|event| event["type"] == "response.output_item.done");
        let items: Vec<_> = done.map(|event| event["item"].clone()).collect();

        let (result, replayed) = body["input"].as_array().unwrap()[2..].split_last().unwrap();
        assert_eq!(replayed, items, "{name}");
        if let Some(call) = items.last().filter(|item| item["call_id"].is_string()) {
            let kind = format!("{}_output", call["type"].as_str().unwrap());
            let expected = json!({ "type": kind, "call_id": call["call_id"], "output": "done" });
            assert_eq!(*result, expected);
        }
    }
}

#[tokio::test]
async fn each_chat_dialect_gets_its_reasoning_back_its_own_way() {
    let said = async |name, like| {
        exchange(name, like).await.map(|(events, body)| (events, body["messages"][2].clone()))
    };
    let deepseek = said("chat-deepseek-reasoning-tool.jsonl", "deepseek/deepseek-v4-pro").await;
    let Some((events, message)) = deepseek else { return };
    assert_eq!(message["reasoning_content"], joined(&events, "/choices/0/delta/reasoning_content"));

    let (events, message) = said("chat-openrouter-reasoning.sse", "openrouter/x").await.unwrap();
    let detail = |field| joined(&events, &format!("/choices/0/delta/reasoning_details/0/{field}"));
    let merged = json!([{
        "type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0,
        "text": detail("text"), "signature": detail("signature"),
    }]);
    assert_eq!(message["reasoning_details"], merged);

    let (_, message) = said("chat-mistral-reasoning.jsonl", "mistral/x").await.unwrap();
    assert_eq!(message["content"][0]["type"], "thinking");
    assert_eq!(message["content"][1], json!({ "type": "text", "text": "2 + 2 = 4" }));

    let (_, message) = said("chat-mistral-tool.jsonl", "mistral/x").await.unwrap();
    assert_eq!(message["tool_calls"][0]["id"], "gSIMJiOkT");

    let (_, message) = said("chat-llamacpp-cut-arguments.sse", "local/x").await.unwrap();
    assert_eq!(message["tool_calls"][0]["function"]["arguments"], "{}");
}

#[tokio::test]
async fn gemini_gets_each_signature_back_on_its_part() {
    let like = "google/gemini-pro-latest";
    let Some((_, body)) = exchange("gemini-tool-signature.sse", like).await else { return };
    let accepted: Value =
        serde_json::from_str(&read("gemini-tool-signature.next-request.json").unwrap()).unwrap();
    // The recording's client wrote the same bytes in the URL-safe alphabet.
    let signature = |body: &Value| {
        let part = &body["contents"][1]["parts"][0];
        assert_eq!(part["functionCall"]["name"], "get_country");
        part["thoughtSignature"].as_str().unwrap().replace('-', "+").replace('_', "/")
    };
    assert_eq!(signature(&body), signature(&accepted));
    assert_eq!(body["contents"][2]["parts"][0]["functionResponse"]["name"], "get_country");

    let (events, body) = exchange("gemini-text-signature.jsonl", like).await.unwrap();
    let sent = joined(&events, "/candidates/0/content/parts/0/thoughtSignature");
    assert_eq!(body["contents"][1]["parts"][0]["thoughtSignature"], sent);
}
