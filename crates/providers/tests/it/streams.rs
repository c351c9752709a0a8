//! Reading streams of our own making.

use model::{Api, Stop};
use serde_json::{Value, json};
use testkit::{says, streams};
use tokio::runtime::Runtime;

use crate::line::{APIS, Answer, Line, calls_of, deltas, follow_up, however_split, sse, usage};

#[tokio::test]
async fn every_protocol_keeps_text_calls_and_usage_whole_a_byte_at_a_time() {
    for api in APIS {
        let step = says("é 語 😀")
            .thinking("Hm, é.")
            .and_calls("write", json!({ "content": "é語😀" }))
            .and_calls("list", json!({}))
            .usage(7, 5, 90);

        let answer = Line::new(api).await.ask([step.bytewise()]).await;

        let Answer::Reply(reply, streamed) = answer else { panic!("{api:?}: {answer:?}") };
        assert_eq!([reply.text(), streamed], ["é 語 😀"; 2], "{api:?}");
        assert_eq!(calls_of(&reply), [("write", r#"{"content":"é語😀"}"#), ("list", "{}")]);
        assert_eq!((reply.usage, reply.cost), (usage([7, 5, 90]), None), "{api:?}");
        let ids: Vec<_> = reply.calls().map(|call| &call.id).collect();
        assert_ne!(ids[0], ids[1], "{api:?}");
    }
}

#[test]
fn framing_and_splitting_change_nothing() {
    let runtime = Runtime::new().unwrap();
    let line = runtime.block_on(Line::new(Api::OpenaiChat));
    let clean = deltas([json!({ "content": "é語" }), json!({ "content": "😀" })]);
    for stream in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("data: ", "data:"),
        clean.replace("data: ", ": still here\n\nid: 1\ndata: "),
        clean.replace("data: ", "x-unknown: 1\ndata: "),
        clean.replace("\n\ndata: [DONE]\n\n", ""),
        format!("\u{feff}{clean}"),
        clean,
    ] {
        let answer = however_split(&line, &runtime, &stream);
        assert!(
            matches!(&answer, Answer::Reply(_, text) if text == "é語😀"),
            "{stream:?}: {answer:?}"
        );
    }
}

#[tokio::test]
async fn an_emoji_cut_between_its_utf16_halves_is_whole_again() {
    let line = Line::new(Api::OpenaiChat).await;
    for (pieces, text) in [
        (&[r"a\ud83d", "", r"\ude00\uD83C", r"\uDF89b"][..], "a😀🎉b"),
        (&[r"\ud83d\ude00 \\ud83d"], r"😀 \ud83d"),
        (&[r"\ude00 \ud83d!"], "\u{fffd} \u{fffd}!"),
    ] {
        let event = |piece| format!(r#"data: {{"choices":[{{"delta":{{"content":"{piece}"}}}}]}}"#);
        let events = pieces.iter().map(event).chain(["data: [DONE]".to_owned()]);

        let answer = line.ask([streams(events.map(|event| event + "\n\n"))]).await;

        assert_eq!(answer.reply().text(), text);
    }
}

#[tokio::test]
async fn two_calls_come_out_whole_however_their_fragments_are_labelled() {
    let line = Line::new(Api::OpenaiChat).await;
    let none = || Value::Null;
    for (indexes, ids, later_id) in [
        ([json!(1), json!(2)], [json!("a"), json!("b")], none()),
        ([none(), none()], [json!("a"), json!("b")], none()),
        ([json!(0), json!(0)], [json!("a"), json!("b")], json!("")),
        ([json!(0), json!(1)], [json!("same"), json!("same")], none()),
        ([json!(0), json!(1)], [none(), none()], none()),
        ([none(), none()], [none(), none()], none()),
    ] {
        let fragments = [0, 1].into_iter().flat_map(|call| {
            let first = json!({ "name": "read", "arguments": "{\"path\":" });
            let rest = json!({ "arguments": format!("\"{call}\"}}") });
            [(&ids[call], first), (&later_id, rest)].map(|(id, function)| {
                json!({ "tool_calls": [{ "index": indexes[call], "id": id, "function": function }] })
            })
        });

        let reply = line.ask([streams([deltas(fragments)])]).await.reply();

        let expected = [("read", r#"{"path":"0"}"#), ("read", r#"{"path":"1"}"#)];
        assert_eq!(calls_of(&reply), expected, "{indexes:?} {ids:?}");
        let given: Vec<_> = reply.calls().map(|call| call.id.as_str()).collect();
        assert!(given[0] != given[1] && !given.contains(&""), "{given:?}");
    }
}

#[tokio::test]
async fn each_protocols_words_for_a_cut_and_a_refusal_are_known() {
    let words = [
        ["length", "content_filter"],
        ["max_output_tokens", "content_filter"],
        ["max_tokens", "refusal"],
        ["MAX_TOKENS", "SAFETY"],
    ];
    for (api, words) in APIS.into_iter().zip(words) {
        let line = Line::new(api).await;
        for (word, stop) in words.into_iter().zip([Stop::Length, Stop::Refused]) {
            assert_eq!(line.ask([says("So").finish(word)]).await.reply().stop, stop, "{word}");
        }
    }
}

#[tokio::test]
async fn reasoning_details_are_merged_and_go_back() {
    let line = Line::new(Api::OpenaiChat).await;
    let sealed = json!({ "type": "reasoning.encrypted", "data": "sealed" });
    let details = [
        json!({ "type": "reasoning.text", "text": "One " }),
        json!({ "type": "reasoning.text", "text": "two.", "signature": "signed" }),
        sealed.clone(),
    ];
    let details = details.map(|detail| json!({ "reasoning_details": [detail] }));
    let stream = deltas(details.into_iter().chain([json!({ "content": "Three." })]));

    let reply = line.ask([streams([stream])]).await.reply();

    let merged = json!({ "type": "reasoning.text", "text": "One two.", "signature": "signed" });
    let body = follow_up(&line.model, &reply);
    assert_eq!(body["messages"][2]["reasoning_details"], json!([merged, sealed]));
}

#[tokio::test]
async fn a_free_form_call_goes_back_as_it_came_and_as_json_to_other_models() {
    let line = Line::like("openai/gpt-6.2-sol", Api::OpenaiResponses).await;
    let item = json!({
        "type": "custom_tool_call", "id": "ctc_1", "call_id": "c1", "name": "patch", "input": "+é",
    });
    let stream = sse([
        json!({ "type": "response.output_item.done", "output_index": 0, "item": item }),
        json!({ "type": "response.completed", "response": {} }),
    ]);

    let reply = line.ask([streams([stream])]).await.reply();

    let result = json!({ "type": "custom_tool_call_output", "call_id": "c1", "output": "done" });
    assert_eq!(follow_up(&line.model, &reply)["input"].as_array().unwrap()[2..], [item, result]);
    let other = follow_up(&Line::new(Api::AnthropicMessages).await.model, &reply);
    assert_eq!(other["messages"][1]["content"][0]["input"], json!({ "input": "+é" }));
}
