use model::{ChatId, Outcome};
use protocol::Item;
use serde_json::json;
use testkit::{Step, TestRepository, calls, fails, says};

use crate::app::{Setup, TestApp, conversation};

const OVERFLOW: &str = "This model's maximum context length is 20000 tokens.";

/// A model with a context of 20,000 tokens, and one finished turn that read a long file.
async fn long_chat() -> (TestApp, ChatId) {
    let long = "a line of the file\n".repeat(1_000);
    let setup = Setup::new(TestRepository::with_files([("long.txt", long.as_str())])).await;
    setup.model.list([json!({"id": "scripted", "context_length": 20_000})]);
    let app = setup.start().await;
    let (_, chat) = app.task().await;
    app.model.script([read(), says("It is long.")]);
    app.turn(&chat, "Read the long file").await;
    (app, chat)
}

fn read() -> Step {
    calls("read", json!({"path": "long.txt"}))
}

#[tokio::test]
async fn near_the_limit_a_summary_stands_in_and_the_transcript_keeps_everything() {
    let (app, chat) = long_chat().await;
    let full = calls("shell", json!({"command": "echo recent"})).usage(19_000, 10, 0);
    app.model.script([full, says("NOTES"), says("Done.")]);

    assert_eq!(app.turn(&chat, "Go on").await.outcome, Outcome::Succeeded);

    let requests = app.model.requests();
    assert!(requests[3].to_string().contains("Read the long file"));
    let after = conversation(&requests[4]);
    assert!(
        after[0].1.contains("NOTES") && after.last().unwrap().1.contains("recent"),
        "{after:?}"
    );
    assert!(!requests[4].to_string().contains("a line of the file"));
    assert_eq!(app.model.rejections(), [""; 0]);
    let items = app.items(&chat).await;
    assert!(matches!(&items[0], Item::User { text, .. } if text == "Read the long file"));
    assert_eq!(items.iter().filter(|item| matches!(item, Item::Compaction { .. })).count(), 1);
}

#[tokio::test]
async fn an_overflow_compacts_once_and_asks_again() {
    let (app, chat) = long_chat().await;
    app.model.script([fails(400, OVERFLOW), says("NOTES"), says("Done.")]);

    assert_eq!(app.turn(&chat, "Go on").await.outcome, Outcome::Succeeded);

    let sent = app.model.requests().pop().unwrap();
    let after = conversation(&sent);
    assert!(
        after[0].1.contains("NOTES") && after.last().unwrap().1.ends_with("Go on"),
        "{after:?}"
    );
}

#[tokio::test]
async fn compact_passes_on_what_to_keep_and_an_empty_summary_loses_nothing() {
    let (app, chat) = long_chat().await;
    app.model.script([says(" "), says("Still here."), says("NOTES"), says("Done.")]);

    assert_eq!(app.turn(&chat, "/compact").await.outcome, Outcome::Failed);
    app.turn(&chat, "Well?").await;
    assert!(app.model.requests()[3].to_string().contains("a line of the file"));

    assert_eq!(app.turn(&chat, "/compact the numbers").await.outcome, Outcome::Succeeded);
    assert!(app.model.requests()[4].to_string().contains("the numbers"));
    app.turn(&chat, "Go on").await;
    assert!(conversation(&app.model.requests()[5])[0].1.contains("NOTES"));
}
