//! Comments: following their code, going to the agent together, and being answered.

use model::{CommentState, ErrorCode, RelPath, Side, Workspace};
use protocol::{
    AtComment, Comment, ListComments, NewComment, ReviewScope, SendReview, WriteComment, call,
};
use serde_json::{Value, json};
use testkit::{TestRepository, calls, says};

use crate::app::{Setup, TestApp, at, conversation, patiently};
use crate::review::listed;

const CART: &str = "function total(items) {\n  let sum = 0;\n  return sum;\n}\n";

fn on(task: &Workspace, path: &str, line: u32, text: &str) -> NewComment {
    let (workspace, path) = (at(task), RelPath::parse(path).unwrap());
    NewComment {
        area: None,
        workspace,
        path: Some(path),
        line: Some(line),
        end_line: None,
        text: text.into(),
        side: None,
        snapshot: None,
    }
}

fn sending(task: &Workspace) -> SendReview {
    SendReview { workspace: at(task), chat: None, note: None, present: None }
}

async fn comments(app: &TestApp, task: &Workspace) -> Vec<Comment> {
    let list = ListComments { workspace: at(task), present: None, from: None, to: None };
    app.call::<call::review_comments>(list).await
}

/// Such as "cart.js:3", with "!" when outdated and "?" when it has no place.
async fn places(app: &TestApp, task: &Workspace) -> Vec<String> {
    let flag = |set, sign| if set { sign } else { "" };
    let place = |it: &Comment| {
        format!("{}:{}{}{}", it.path, it.line, flag(it.outdated, "!"), flag(!it.placed, "?"))
    };
    comments(app, task).await.iter().map(place).collect()
}

fn last_message(request: &Value) -> String {
    conversation(request).last().unwrap().1.to_owned()
}

#[tokio::test]
async fn a_comment_follows_its_code_or_shows_as_outdated() {
    let start = [("cart.js", CART), ("gone.txt", "bye\n"), (".gitignore", "*.env\n")];
    let mut app = TestApp::with_files(start).await;
    let task = app.workspace("task").await;
    let files = app.files(&task);
    files.write("local.env", "PORT=1\n");
    for (path, line) in [("cart.js", 2), ("cart.js", 3), ("gone.txt", 1), ("local.env", 1)] {
        app.call::<call::review_comment>(on(&task, path, line, "Why?")).await;
    }
    let removed = NewComment { side: Some(Side::Old), ..on(&task, "cart.js", 3, "Keep this") };
    app.call::<call::review_comment>(removed).await;

    files.write("shop.js", format!("// Sums\n{}", CART.replace("return sum", "return 1")));
    files.remove("cart.js");
    files.remove("gone.txt");
    files.write("local.env", "\u{FEFF}HOST=a\r\nPORT=1\r\n");
    app.restart().await;

    let expected = ["shop.js:3", "shop.js:4!", "gone.txt:1!?", "local.env:2", "shop.js:3"];
    assert_eq!(places(&app, &task).await, expected);
    assert_eq!(comments(&app, &task).await[1].quote, ["  return sum;"]);
}

#[tokio::test]
async fn a_comment_outlives_its_snapshot() {
    let mut app = TestApp::with_files([("a.txt", "")]).await;
    let task = app.workspace("task").await;
    app.files(&task).write("cart.js", CART);
    for line in [2, 3] {
        app.call::<call::review_comment>(on(&task, "cart.js", line, "Why?")).await;
    }
    app.kill().await;
    std::fs::remove_dir_all(app.home.join("snapshots")).unwrap();
    app.files(&task).write("cart.js", format!("\n\n{}", CART.replace("return sum", "return 1")));
    app.host = app.serve().await.0;
    app.client = app.dial().await.0;

    assert_eq!(places(&app, &task).await, ["cart.js:4", "cart.js:3!"]);
}

#[tokio::test]
async fn a_round_is_one_message_and_the_agent_answers_each_comment() {
    let app = TestApp::with_files([("cart.js", CART), ("SPEC.md", "```js\nrule\n```\n")]).await;
    let (task, chat) = app.task().await;
    app.model.script([says("Hello.")]);
    app.turn(&chat, "Hello").await;
    app.files(&task).write("seen.txt", "seen\n");
    app.call::<call::review_comment>(on(&task, "cart.js", 2, "Start from the fee")).await;
    let range = NewComment { end_line: Some(3), ..on(&task, "SPEC.md", 1, "Is this still so?") };
    app.call::<call::review_comment>(range).await;
    app.files(&task).write("cart.js", format!("// Sums\n{CART}"));

    let answer =
        |id: u32, resolved| json!({ "id": id, "answer": "**Done**", "resolved": resolved });
    app.model.script([
        calls("write", json!({ "path": "fee.js", "content": "1\n" }))
            .and_calls("answer_comment", answer(1, true))
            .and_calls("answer_comment", answer(2, false))
            .and_calls("answer_comment", answer(9, true)),
        says("Answered."),
        says("Looking again."),
    ]);
    let mut watch = app.watch_chat(&chat).await;
    assert_eq!(app.call::<call::review_send>(sending(&task)).await.comments, 2);
    watch.receipt().await;

    let requests = app.model.requests();
    assert_eq!(requests[0]["tools"], requests[1]["tools"]);
    let message = last_message(&requests[1]);
    assert!(message.contains("Comment 1: cart.js:3\n```\n  let sum = 0;\n```\nStart from the fee"));
    assert!(message.contains("SPEC.md:1-3\n````\n```js\nrule\n```\n````\nIs this still so?"));
    assert!(last_message(&requests[2]).contains("There is no comment 9"));
    let answered = comments(&app, &task).await;
    let states: Vec<_> = answered.iter().map(|it| (it.state, &*it.replies[0].text)).collect();
    assert_eq!(
        states,
        [(CommentState::Resolved, "**Done**"), (CommentState::Answered, "**Done**")]
    );
    assert_eq!(
        listed(&app, &task, ReviewScope::SinceLooked).await,
        ["cart.js +1 -0", "fee.js +1 -0", "seen.txt +1 -0"]
    );
    assert!(app.try_call::<call::review_send>(sending(&task)).await.is_err());

    for text in ["Not yet", "It still starts from 0"] {
        let reply = WriteComment { workspace: at(&task), id: 1, text: text.into() };
        app.call::<call::review_write>(reply).await;
    }
    app.call::<call::review_send>(sending(&task)).await;
    watch.receipt().await;
    let again = last_message(&app.model.requests()[3]);
    assert!(
        again.ends_with("fee\n\nYou answered: **Done**\n\nI reopened it: It still starts from 0")
    );
    assert!(!again.contains("SPEC.md"));

    app.model.script([says("Noted.")]);
    app.turn(&chat, "/remember").await;
    let lessons: String = conversation(&app.model.requests()[4]).iter().map(|it| it.1).collect();
    assert!(lessons.contains("- cart.js: Start from the fee\n  - Agent: **Done**"), "{lessons}");
}

#[tokio::test]
async fn a_script_can_send_a_review_with_no_chat_and_no_host() {
    let setup = Setup::new(TestRepository::with_files([("cart.js", CART)])).await;
    let workspace = setup.cli(&["workspace", "new", "task", "--json"]).await.json();
    let call = async |method, params: Value| {
        setup.cli(&["call", method, &params.to_string(), "--json"]).await
    };
    let comment = json!({ "workspace": "task", "path": "cart.js", "line": 3, "text": "Round it" });
    let draft = call("review.comment", comment).await.json();
    assert_eq!((&draft["path"], &draft["line"]), (&json!("cart.js"), &json!(3)));
    assert_eq!(draft["text"], "Round it");

    let write = calls("write", json!({ "path": "done.txt", "content": "done" }));
    setup.model.script([write.held("gate"), says("Rounded.")]);
    assert_eq!(call("review.send", json!({ "workspace": "task" })).await.code, 0);
    patiently(setup.model.reached("gate")).await;
    setup.model.release("gate");
    patiently(setup.model.asked(2)).await;

    assert!(last_message(&setup.model.requests()[0]).contains("  return sum;\n```\nRound it"));
    assert_eq!(setup.repository.at(workspace["path"].as_str().unwrap()).read("done.txt"), "done");
}

#[tokio::test]
async fn what_cannot_be_done_is_refused_and_no_draft_is_lost() {
    let app = TestApp::with_files([("cart.js", CART), ("data.bin", "\0")]).await;
    let task = app.workspace("task").await;
    for (wrong, code) in [
        (on(&task, "cart.js", 0, "Why?"), ErrorCode::Invalid),
        (on(&task, "cart.js", 5, "Why?"), ErrorCode::Invalid),
        (NewComment { end_line: Some(1), ..on(&task, "cart.js", 2, "Why?") }, ErrorCode::Invalid),
        (on(&task, "cart.js", 1, " \n"), ErrorCode::Invalid),
        (on(&task, "cart.js", 1, &"x".repeat(20_001)), ErrorCode::TooLarge),
        (on(&task, "none.js", 1, "Why?"), ErrorCode::NotFound),
        (on(&task, "data.bin", 1, "Why?"), ErrorCode::NotFound),
    ] {
        let error = app.try_call::<call::review_comment>(wrong).await.unwrap_err();
        assert_eq!((error.code, error.hint.is_some()), (code, true), "{error}");
    }

    app.call::<call::review_comment>(on(&task, "cart.js", 1, "Why?")).await;
    app.call::<call::review_close>(AtComment { workspace: at(&task), id: 1 }).await;
    assert_eq!(comments(&app, &task).await, []);
    assert!(app.try_call::<call::review_send>(sending(&task)).await.is_err());
    let undo = WriteComment { workspace: at(&task), id: 1, text: "Why?".into() };
    app.call::<call::review_write>(undo).await;

    app.write_config("default_model = \"nowhere/none\"\n");
    assert!(app.try_call::<call::review_send>(sending(&task)).await.is_err());
    assert_eq!(comments(&app, &task).await[0].state, CommentState::Draft);
}

#[tokio::test]
async fn the_comments_of_a_review_that_is_taken_back_are_drafts_again() {
    let app = TestApp::with_files([("cart.js", CART)]).await;
    let (task, chat) = app.task().await;
    app.model.script([says("Working").held("gate")]);
    app.send(&chat, "Go").await;
    app.call::<call::review_comment>(on(&task, "cart.js", 2, "Why?")).await;
    app.call::<call::review_send>(SendReview { note: Some("Gently".into()), ..sending(&task) })
        .await;

    let queued = crate::steering::queued(&app, &chat).await[0].id;
    let unsent = app.call::<call::chat_withdraw>(protocol::Withdraw { chat, queued }).await;

    assert_eq!(unsent.text, "Gently");
    assert_eq!(comments(&app, &task).await[0].state, model::CommentState::Draft);
}
