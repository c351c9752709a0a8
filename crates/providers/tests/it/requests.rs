//! What is sent.

use model::{Api, Effort, Image, Message, ToolOutput, ToolSchema};
use serde_json::{Value, json};
use signalbox_providers::{ProviderSpec, Request};
use testkit::says;

use crate::line::{APIS, HELLO, KEY, Line, follow_up, model, request};

#[tokio::test]
async fn each_protocol_has_its_path_and_carries_the_key_in_its_header() {
    let bearer = format!("Bearer {KEY}");
    let expected = [
        ("/v1/chat/completions", "authorization", &*bearer),
        ("/v1/responses", "authorization", &bearer),
        ("/v1/messages", "x-api-key", KEY),
        ("/v1/models/scripted:streamGenerateContent?alt=sse", "x-goog-api-key", KEY),
    ];
    for (api, (path, header, value)) in APIS.into_iter().zip(expected) {
        let line = Line::new(api).await;

        line.ask([says("Hi")]).await.reply();

        let sent = line.server.received().remove(0);
        assert_eq!((&*sent.path, &sent.headers[header]), (path, &json!(value)));
    }
}

#[tokio::test]
async fn reasoning_goes_back_to_its_own_model_and_to_no_other() {
    let step = says("Looking.").thinking("Private").and_calls("read", json!({ "path": "a" }));
    let mut lines = Vec::new();
    for api in APIS {
        lines.push(Line::like("local/one", api).await);
        lines.push(Line::like("local/two", api).await);
    }
    for (from, author) in lines.iter().enumerate() {
        let reply = author.ask([step.clone()]).await.reply();
        for (to, reader) in lines.iter().enumerate() {
            let body = follow_up(&reader.model, &reply).to_string();

            let signed = from == to && reply.api != Some(Api::OpenaiChat);
            assert_eq!((body.contains("Private"), body.contains("signed-1")), (from == to, signed));
            assert!(["Looking.", "read", "done"].iter().all(|it| body.contains(it)), "{body}");
        }
    }
}

#[tokio::test]
async fn another_models_calls_are_fitted_to_strict_providers() {
    let step = says("").and_calls("read", json!({}));
    let reply = Line::new(Api::AnthropicMessages).await.ask([step]).await.reply();
    let to = |name| follow_up(&model(name, ProviderSpec::default()), &reply);

    let mistral = &to("mistral/mistral-medium-latest")["messages"];
    let id = mistral[2]["tool_calls"][0]["id"].as_str().unwrap();
    assert!(id.len() == 9 && id.chars().all(char::is_alphanumeric), "{id}");
    assert_eq!(mistral[3]["tool_call_id"], id);
    assert_eq!(to("deepseek/deepseek-v4-pro")["messages"][2]["reasoning_content"], "");
    assert_eq!(
        to("google/gemini-pro-latest")["contents"][1]["parts"][0]["thoughtSignature"],
        "skip_thought_signature_validator"
    );
}

#[test]
fn effort_takes_each_models_own_form() {
    #[rustfmt::skip]
    let rows = [
        ("anthropic/claude-sonnet-5-5", Effort::High, "/output_config/effort", json!("high")),
        ("anthropic/claude-haiku-4-5", Effort::Low, "/thinking/budget_tokens", json!(2048)),
        ("anthropic/claude-haiku-4-5", Effort::Off, "/thinking/type", json!("disabled")),
        ("openai/gpt-6.2-sol", Effort::Medium, "/reasoning/effort", json!("medium")),
        ("google/gemini-pro-latest", Effort::Max, "/generationConfig/thinkingConfig/thinkingLevel", json!("HIGH")),
        ("deepseek/deepseek-v4-pro", Effort::Off, "/thinking/type", json!("disabled")),
        ("openrouter/anthropic/claude-sonnet-5.5", Effort::Low, "/output_config/effort", json!("low")),
        ("groq/openai/gpt-oss-120b", Effort::Off, "/reasoning_effort", json!("low")),
    ];
    for (name, effort, pointer, value) in rows {
        let asked = Request { effort: Some(effort), ..request(&[HELLO], &[]) };
        let body = model(name, ProviderSpec::default()).body(&asked);
        assert_eq!(body.pointer(pointer), Some(&value), "{name}: {body}");
    }
}

#[test]
fn caching_is_on_and_a_grammar_goes_only_where_it_is_understood() {
    let tools = [ToolSchema {
        name: "patch".into(),
        description: "Edits".into(),
        parameters: json!({ "type": "object", "properties": { "patch": { "const": "x" } } }),
        grammar: Some("start: /.+/".into()),
    }];
    let body = |name| model(name, ProviderSpec::default()).body(&request(&[HELLO], &tools));

    let claude = body("anthropic/claude-sonnet-5-5");
    for marked in ["/system/0", "/tools/0", "/messages/0/content/0"] {
        assert_eq!(claude.pointer(marked).unwrap()["cache_control"]["type"], "ephemeral");
    }
    let gpt = body("openai/gpt-6.2-sol");
    assert_eq!([&gpt["prompt_cache_key"], &gpt["tools"][0]["type"]], ["chat-1", "custom"]);
    assert_eq!(body("xai/grok-4.7")["tools"][0]["type"], "function");
    let declared = &body("google/gemini-pro-latest")["tools"][0]["functionDeclarations"][0];
    assert_eq!(declared["parametersJsonSchema"]["properties"]["patch"], json!({ "enum": ["x"] }));
}

#[tokio::test]
async fn images_from_the_person_and_from_tools_reach_every_protocol() {
    let image =
        |base64: &str| vec![Image { media_type: "image/png".into(), base64: base64.into() }];
    let (pasted, output) =
        (image("PASTED"), ToolOutput { images: image("SHOWN"), ..ToolOutput::default() });
    for api in APIS {
        let line = Line::new(api).await;
        let reply = line.ask([says("").and_calls("read", json!({}))]).await.reply();
        let messages = [
            Message::User { text: "", images: &pasted },
            Message::Assistant(&reply),
            Message::ToolResult { call: reply.calls().next().unwrap(), output: &output },
        ];

        let body: Value = line.model.body(&request(&messages, &[]));

        let body = body.to_string();
        assert!(body.contains("PASTED") && body.contains("SHOWN"), "{body}");
        assert!(!body.contains(r#""text":"""#), "{body}");
    }
}
