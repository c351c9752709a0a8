//! A turn, from the message to the receipt.

use model::{ErrorCode, FileStatus, Node, Outcome, Usage};
use protocol::{AtEntry, ChatState, Event, InChat, InWorkspace, Item, StartTask, Topic, call};
use serde_json::json;
use testkit::{calls, fails, says};

use crate::app::{TestApp, at, conversation, message};

#[tokio::test]
async fn a_task_works_in_its_own_worktree_and_ends_in_a_receipt() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    app.model.script([
        calls("read", json!({"path": "a.txt"})).held("reading"),
        calls("edit", json!({"path": "a.txt", "old_text": "old", "new_text": "new"}))
            .and_calls("shell", json!({"command": "echo x > f"})),
        says("Done.").usage(500, 20, 300),
    ]);
    let text = "Please update a.txt".to_owned();
    let task = StartTask {
        project: None,
        text,
        images: None,
        documents: None,
        workspace: None,
        in_place: None,
        on: None,
        settings: None,
    };

    let started = app.call::<call::task_start>(task).await;
    let mut watch = app.watch_chat(&started.chat).await;
    app.model.release("reading");
    let receipt = watch.receipt().await;

    assert_eq!(receipt.outcome, Outcome::Succeeded);
    assert_eq!(receipt.workspace, "update-txt");
    let files: Vec<_> = receipt.files.iter().map(|it| (it.path.to_string(), it.status)).collect();
    assert_eq!(files, [("a.txt".into(), FileStatus::Modified), ("f".into(), FileStatus::Added)]);
    assert_eq!(receipt.commands[0].command, "echo x > f");
    assert_eq!(receipt.context_tokens, 820);
    assert_eq!(receipt.usage, Usage { input: 700, output: 40, cache_read: 300, cache_write: 0 });
    assert_eq!(app.files(&started.workspace).read("a.txt"), "new\n");
    assert_eq!(
        (app.repository.read("a.txt"), app.repository.status()),
        ("old\n".into(), "".into())
    );
}

#[tokio::test]
async fn each_request_extends_the_last_unchanged() {
    let mut app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (_, chat) = app.task().await;
    app.model.script([calls("read", json!({"path": "a.txt"})), says("One."), says("Two.")]);

    app.turn(&chat, "First").await;
    app.repository.write(app.home.join("system/system.md"), "A new prompt.");
    app.restart().await;
    app.turn(&chat, "Second").await;

    let requests = app.model.requests();
    assert_eq!(requests.len(), 3);
    for pair in requests.windows(2) {
        let messages = |index: usize| pair[index]["messages"].as_array().unwrap();
        assert!(messages(1).starts_with(messages(0)));
        assert_eq!(pair[0]["tools"], pair[1]["tools"]);
    }
}

#[tokio::test]
async fn a_prompt_file_takes_the_place_of_the_bundled_one() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    app.repository.write(app.home.join("system/system.md"), "\u{FEFF}Be brief.\r\nBe kind.\r\n");
    app.model.script([says("Hello.")]);

    app.turn(&app.task().await.1, "Hi").await;

    let system = app.model.requests()[0]["messages"][0]["content"].clone();
    assert!(system.as_str().unwrap().starts_with("Be brief.\nBe kind.\n\n# Where you are"));
}

#[tokio::test]
async fn text_split_inside_characters_arrives_whole() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (workspace, chat) = app.task().await;
    let write = calls("write", json!({"path": "資料.txt", "content": "é語😀"}));
    app.model.script([write.bytewise(), says("é語😀").bytewise()]);

    app.turn(&chat, "Write").await;

    assert_eq!(app.files(&workspace).read("資料.txt"), "é語😀");
    assert!(json!(app.items(&chat).await).to_string().contains(r#""kind":"prose","text":"é語😀""#));
}

#[tokio::test]
async fn a_bad_call_gets_an_error_that_the_model_can_act_on() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (workspace, chat) = app.task().await;
    app.model.script([
        calls("read", json!("{not json")).and_calls("teleport", json!({})),
        calls("write", json!(r#"{"path": "b.txt", "content": "hal"#)).finish("length"),
        says("Sorry."),
    ]);

    assert_eq!(app.turn(&chat, "Go").await.outcome, Outcome::Succeeded);

    let last = app.model.requests().pop().unwrap();
    let results: Vec<_> = conversation(&last).into_iter().filter(|it| it.0 == "tool").collect();
    assert!(results[0].1.contains("not valid JSON"), "{results:?}");
    assert!(results[1].1.contains("no tool named \"teleport\". Use one of: shell"), "{results:?}");
    assert!(results[2].1.contains("output limit"), "{results:?}");
    assert!(!app.files(&workspace).has("b.txt"));
}

#[tokio::test]
async fn a_reply_streams_and_what_was_read_outlasts_a_stop() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (_, chat) = app.task().await;
    app.model.script([says("Half a thought").stalled(), says("Again.")]);
    let mut watch = app.watch_chat(&chat).await;
    let half = [Node::Paragraph { children: vec![Node::Text { text: "Half a thought".into() }] }];

    app.send(&chat, "First").await;
    watch
        .until(|it| matches!(it, Event::Draft { blocks, .. } if blocks == half).then_some(()))
        .await;
    app.call::<call::chat_stop>(InChat { chat: chat.clone() }).await;

    assert_eq!(watch.receipt().await.outcome, Outcome::Aborted);
    assert!(json!(app.items(&chat).await).to_string().contains("Half a thought"));
    assert_eq!(app.turn(&chat, "Second").await.outcome, Outcome::Succeeded);
    assert!(!app.model.requests()[1].to_string().contains("Half a thought"));
}

#[tokio::test]
async fn a_failed_turn_keeps_its_message_and_can_be_retried() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (_, chat) = app.task().await;
    app.model.script([fails(401, "Incorrect API key"), says("Hello.")]);

    let failed = app.turn(&chat, "Hi").await;
    let mut watch = app.watch_chat(&chat).await;
    app.call::<call::chat_resume>(InChat { chat }).await;

    assert_eq!((failed.outcome, failed.error.unwrap().code), (Outcome::Failed, ErrorCode::Auth));
    assert_eq!(watch.receipt().await.outcome, Outcome::Succeeded);
    assert_eq!(conversation(&app.model.requests()[1]), [("user", "Hi")]);
}

#[tokio::test]
async fn workspaces_work_at_once_and_chats_in_one_take_turns() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (shared, first) = app.task().await;
    let second = app.chat(&shared).await;
    let elsewhere = app.chat(&app.workspace("other").await).await;
    let write = |path: &str| calls("write", json!({"path": path, "content": "x\n"}));
    app.model.script_for("First", [write("first").held("first"), says("Done.")]);
    app.model.script_for("Second", [write("second"), says("Done.")]);
    app.model.script_for("Elsewhere", [says("Done.")]);
    let mut watches = [app.watch_chat(&first).await, app.watch_chat(&second).await];
    let mut overview = app.watch(Topic::Overview).await;

    app.send(&first, "First").await;
    app.model.reached("first").await;
    app.send(&second, "Second").await;
    let waits = |it| matches!(it, Event::Chat { summary } if summary.state == ChatState::Waiting);
    overview.until(|event| waits(event).then_some(())).await;
    assert_eq!(app.turn(&elsewhere, "Elsewhere").await.outcome, Outcome::Succeeded);
    app.model.release("first");

    for (watch, path) in watches.iter_mut().zip(["first", "second"]) {
        let files = watch.receipt().await.files;
        assert_eq!(files.iter().map(|it| it.path.to_string()).collect::<Vec<_>>(), [path]);
    }
}

#[tokio::test]
async fn an_edit_is_shown_as_a_diff_at_its_place_in_the_file() {
    let lines: String = (1..=40).map(|number| format!("line {number}\n")).collect();
    let app = TestApp::with_files([("a.txt", lines.as_str())]).await;
    let (_, chat) = app.task().await;
    let edit = json!({"path": "a.txt", "old_text": "line 30", "new_text": "thirty"});
    app.model.script([calls("edit", edit), says("Done.")]);
    app.turn(&chat, "Edit").await;

    let items = app.items(&chat).await;
    let seq = items.iter().find(|item| matches!(item, Item::Result { .. })).unwrap().seq();
    let full = app.call::<call::chat_result>(AtEntry { chat, seq }).await;

    let hunk = &full.edits[0].hunks[0];
    let offset = hunk.lines.iter().position(|line| line.text == "line 30").unwrap();
    assert_eq!(hunk.old_start as usize + offset, 30);
}

#[tokio::test]
async fn a_message_that_cannot_be_sent_is_refused_and_leaves_no_trace() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (workspace, chat) = app.task().await;

    let blank = app.try_call::<call::chat_send>(message(&chat, " \n")).await.unwrap_err();
    let huge = app.try_call::<call::chat_send>(message(&chat, &"x".repeat(5 << 20))).await;
    app.write_config("");
    let no_model = app.try_call::<call::chat_send>(message(&chat, "Hi")).await.unwrap_err();

    let codes = [blank.code, huge.unwrap_err().code, no_model.code];
    assert_eq!(codes, [ErrorCode::Invalid, ErrorCode::TooLarge, ErrorCode::NoModel]);
    assert_eq!(app.items(&chat).await, []);
    let chats = app.call::<call::chat_list>(InWorkspace { workspace: at(&workspace) }).await;
    assert_eq!(chats[0].state, ChatState::Idle { last: None });
}
