//! Text files and PDFs that go with a message.

use base64::prelude::{BASE64_STANDARD, Engine};
use model::{Document, Result};
use protocol::{AtEntry, FileBytes, SendMessage, call};
use testkit::{fails, says};

use crate::app::{TestApp, message};
use crate::subagents::last_said;

/// A PDF of one page, which draws `content`.
fn pdf(content: &str) -> Vec<u8> {
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".to_owned(),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>".to_owned(),
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".to_owned(),
    ];
    let (mut file, mut table) =
        ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len())
        .into()
}

async fn attach(app: &TestApp, name: &str, bytes: &[u8]) -> Result<Document> {
    let file = FileBytes { name: name.to_owned(), base64: BASE64_STANDARD.encode(bytes) };
    app.try_call::<call::file_document>(file).await
}

#[tokio::test]
async fn a_file_is_read_however_it_was_saved_or_is_refused_with_the_cause() {
    let app = TestApp::with_files([]).await;
    let utf16 = "\u{FEFF}鷺\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in ["鷺\nb\n".into(), "\u{FEFF}鷺\r\nb\r\n".into(), utf16] as [Vec<u8>; 3] {
        assert_eq!(attach(&app, "a.csv", &saved).await.unwrap().text, "鷺\nb\n");
    }
    let menu = attach(&app, "menu.pdf", &pdf("BT /F 12 Tf 20 100 Td (Heron soup) Tj ET")).await;
    assert_eq!(menu.unwrap().text.trim(), "[Page 1]\nHeron soup");

    for (bytes, cause) in [
        (pdf(""), "may be a scan"),
        (b"%PDF-1.4 and no more".to_vec(), "is damaged"),
        (b"caf\xE9".to_vec(), "is not UTF-8"),
        (b"PK\0\0".to_vec(), "is not text"),
        (vec![b'a'; Document::MAX_BYTES + 1], "over 512 KiB"),
    ] {
        let refusal = attach(&app, "file", &bytes).await.unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
}

#[tokio::test]
async fn a_document_reaches_the_model_with_a_command_too_and_returns_with_its_message() {
    let app = TestApp::with_files([]).await;
    app.repository.write(app.home.join("prompts/explain.md"), "Explain it for $ARGUMENTS.");
    let (_, chat) = app.task().await;
    let log = Document { name: "build.log".into(), text: "```\nerror 7".into(), issue: None };
    app.model.script([says("It failed.")]);
    let mut watch = app.watch_chat(&chat).await;

    let documents = Some(vec![log.clone()]);
    app.call::<call::chat_send>(SendMessage { documents, ..message(&chat, "/explain me") }).await;
    watch.receipt().await;

    let sent = "The attached file \"build.log\":\n````\n```\nerror 7\n````\n\nExplain it for me.";
    assert_eq!(last_said(&app.model.requests()[0]), sent);
    let unsent = app.call::<call::chat_fork>(AtEntry { chat, seq: 0 }).await.unsent.unwrap();
    assert_eq!((unsent.text.as_str(), unsent.documents), ("/explain me", vec![log]));
}

fn with_long_log(chat: &model::ChatId) -> SendMessage {
    let log =
        Document { name: "long.log".into(), text: "some log line\n".repeat(3_500), issue: None };
    SendMessage { documents: Some(vec![log]), ..message(chat, "Why?") }
}

#[tokio::test]
async fn a_document_that_the_context_cannot_hold_is_refused_by_name() {
    let app = TestApp::with_files([]).await;
    app.model.list([serde_json::json!({"id": "scripted", "context_length": 8_192})]);
    let (_, chat) = app.task().await;

    let refusal = app.try_call::<call::chat_send>(with_long_log(&chat)).await.unwrap_err();

    assert!(refusal.message.contains("long.log"), "{refusal}");
    assert_eq!(app.items(&chat).await, []);
}

#[tokio::test]
async fn a_chat_goes_on_after_a_message_that_the_provider_finds_too_long() {
    let app = TestApp::with_files([]).await;
    let (_, chat) = app.task().await;
    let too_long = || fails(400, "The request exceeds the available context size.");
    app.model.script([too_long(), too_long(), says("NOTES"), says("Hello.")]);
    let mut watch = app.watch_chat(&chat).await;
    app.call::<call::chat_send>(with_long_log(&chat)).await;
    assert_eq!(watch.receipt().await.error.unwrap().code, model::ErrorCode::Overflow);

    assert_eq!(app.turn(&chat, "Never mind").await.error, None);

    let last = app.model.requests().pop().unwrap().to_string();
    assert!(last.contains("NOTES") && last.contains("Never mind") && !last.contains("log line"));
}
