//! Undo, redo, going back and reverting.

use model::{ChatId, ErrorCode, Replayed, Seq, Workspace};
use protocol::{AtSteps, GoBack, Item, WentBack, call};
use serde_json::{Value, json};
use testkit::{Step, calls, says};

use crate::app::{TestApp, at, conversation};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

pub(crate) fn writes(path: &str, content: &str) -> Step {
    calls("write", json!({ "path": path, "content": content }))
}

/// The exit code, kind and paths of a command in the workspace `task`.
async fn outcome(app: &TestApp, args: &[&str]) -> Value {
    let output = app.cli(&[args, &["-w", "task", "--json"]].concat()).await;
    json!([output.code, output.json()["kind"], output.json()["paths"]])
}

/// Two turns: the first changes line 1, and the second adds a file.
async fn after_two_turns() -> (TestApp, Workspace, ChatId) {
    let app = TestApp::with_files([("n.txt", LINES)]).await;
    let (workspace, chat) = app.task().await;
    let shell = calls("shell", json!({ "command": "echo x > f" }));
    app.model.script([
        writes("n.txt", &LINES.replace('1', "one")),
        says("Done."),
        shell,
        says("Done."),
    ]);
    app.turn(&chat, "Spell it").await;
    assert_eq!(app.turn(&chat, "Add f").await.files[0].path.to_string(), "f");
    (app, workspace, chat)
}

async fn messages(app: &TestApp, chat: &ChatId) -> Vec<Seq> {
    let items = app.items(chat).await;
    items.iter().filter(|item| matches!(item, Item::User { .. })).map(Item::seq).collect()
}

#[tokio::test]
async fn undo_and_redo_walk_through_the_turns_and_keep_the_persons_edits() {
    let (mut app, workspace, _) = after_two_turns().await;
    let files = app.files(&workspace);
    files.write("n.txt", files.read("n.txt").replace('9', "nine"));
    assert_eq!(outcome(&app, &["redo"]).await, json!([1, "empty", []]));

    assert_eq!(outcome(&app, &["undo"]).await, json!([0, "applied", ["f"]]));
    assert_eq!(outcome(&app, &["undo"]).await, json!([0, "applied", ["n.txt"]]));
    assert_eq!(outcome(&app, &["undo"]).await, json!([1, "empty", []]));
    assert_eq!((files.read("n.txt"), files.has("f")), (LINES.replace('9', "nine"), false));

    app.restart().await;
    app.repository.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(outcome(&app, &["redo"]).await, json!([0, "applied", ["n.txt"]]));
    files.write("f", "mine\n");
    assert_eq!(outcome(&app, &["redo"]).await, json!([1, "conflicts", ["f"]]));
    assert_eq!(files.read("n.txt"), LINES.replace('9', "nine").replace('1', "one"));
    assert_eq!(files.read("f"), "mine\n");
}

#[tokio::test]
async fn an_earlier_turn_is_undone_alone_and_the_agent_hears_of_it_once() {
    let (app, workspace, chat) = after_two_turns().await;
    let listed = app.cli(&["history", "-w", "task"]).await.stdout;
    let first = listed.lines().find(|line| line.contains("Spell it")).unwrap();
    let id = first.split_whitespace().next().unwrap();

    assert_eq!(outcome(&app, &["undo", id]).await, json!([0, "applied", ["n.txt"]]));
    assert!(app.files(&workspace).has("f"));
    assert!(app.cli(&["undo", "999", "-w", "task"]).await.stderr.contains("no step 999"));

    app.model.script([says("I see."), says("Yes.")]);
    app.turn(&chat, "Go on").await;
    app.turn(&chat, "Sure?").await;
    let sent = app.model.requests().pop().unwrap();
    let said: Vec<_> =
        conversation(&sent).into_iter().rev().take(4).map(|(_, text)| text).collect();
    assert_eq!(said[..3], ["Sure?", "I see.", "Go on"]);
    assert!(said[3].contains("took out the changes of the turn \"Spell it\""), "{said:?}");
}

#[tokio::test]
async fn going_back_takes_the_files_the_chat_or_both_and_one_redo_returns() {
    let (app, workspace, chat) = after_two_turns().await;
    let (files, sent) = (app.files(&workspace), messages(&app, &chat).await);
    let back = |chat: &ChatId, seq, files, fork| {
        app.call::<call::history_go_back>(GoBack {
            chat: chat.clone(),
            seq,
            files,
            fork,
            keep: None,
        })
    };

    let fork = back(&chat, sent[1], false, true).await.forked.unwrap();
    assert_eq!((fork.unsent.unwrap().text.as_str(), files.has("f")), ("Add f", true));

    files.write("f", "mine\n");
    let refused = back(&chat, sent[0], true, true).await;
    assert!(matches!(refused, WentBack { files: Replayed::Conflicts { .. }, forked: None }));
    assert!(files.read("n.txt").starts_with("one"));

    files.write("f", "x\n");
    let both = back(&chat, sent[0], true, true).await;
    assert_eq!(messages(&app, &both.forked.unwrap().chat.id).await, [0; 0]);
    assert_eq!(files.status(), "");
    assert_eq!(outcome(&app, &["redo"]).await, json!([0, "applied", ["f", "n.txt"]]));

    // The fork holds only the first turn.
    back(&fork.chat.id, sent[0], true, false).await;
    assert_eq!(files.status(), "?? f");
}

#[tokio::test]
async fn a_hunk_a_file_and_a_rename_are_reverted_and_come_back() {
    let crlf = LINES.replace('\n', "\r\n");
    let app = TestApp::with_files([("n.txt", &*crlf), ("old.txt", "a\nb\nc\n")]).await;
    let files = app.files(&app.workspace("task").await);
    let edited = crlf.replace('1', "one").replace('9', "nine");
    files.write("n.txt", &edited);
    files.git(&["mv", "old.txt", "new.txt"]);

    assert_eq!(
        outcome(&app, &["revert", "n.txt", "--line", "9"]).await,
        json!([0, "applied", ["n.txt"]])
    );
    assert_eq!(files.read("n.txt"), crlf.replace('1', "one"));
    let nowhere = app.cli(&["revert", "n.txt", "--line", "5", "-w", "task"]).await;
    assert!(nowhere.stderr.contains("no change at those lines"), "{}", nowhere.stderr);
    assert_eq!(
        outcome(&app, &["revert", "new.txt"]).await,
        json!([0, "applied", ["new.txt", "old.txt"]])
    );
    outcome(&app, &["revert", "n.txt"]).await;
    assert_eq!(outcome(&app, &["revert", "n.txt"]).await, json!([1, "empty", []]));
    assert_eq!(files.read("n.txt"), crlf);

    for _ in 0..3 {
        assert_eq!(outcome(&app, &["redo"]).await[1], "applied");
    }
    assert_eq!(
        (files.read("n.txt"), files.has("new.txt"), files.has("old.txt")),
        (edited, true, false)
    );
}

#[tokio::test]
async fn nothing_is_undone_under_a_running_turn_or_from_a_pruned_snapshot() {
    let (app, workspace, chat) = after_two_turns().await;
    let undo = || {
        app.try_call::<call::history_undo>(AtSteps {
            workspace: at(&workspace),
            steps: None,
            keep: None,
        })
    };
    app.model.script([says("Wait").held("gate")]);
    let mut watch = app.watch_chat(&chat).await;
    app.send(&chat, "More").await;
    app.model.reached("gate").await;

    assert_eq!(undo().await.unwrap_err().code, ErrorCode::Busy);
    assert_eq!(app.cli(&["storage", "--prune"]).await.code, 1);

    app.model.release("gate");
    watch.receipt().await;
    assert_eq!(app.cli(&["storage", "--prune"]).await.code, 0);
    assert!(undo().await.unwrap_err().message.contains("no longer kept"));
    assert!(app.files(&workspace).has("f"));
}

#[tokio::test]
async fn undo_brings_back_a_large_file_that_the_turn_changed_or_committed() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let (workspace, chat) = app.task().await;
    let files = app.files(&workspace);
    files.write("data.bin", vec![b'd'; 3 << 20]);
    let grow =
        "echo more >> data.bin; mkdir -p .signalbox/context; echo x >> .signalbox/context/plan.md";
    for command in [grow.to_owned(), format!("{grow}; git add data.bin")] {
        app.model.script([calls("shell", json!({ "command": command })), says("Done.")]);
        app.turn(&chat, "Grow").await;

        assert_eq!(
            outcome(&app, &["undo"]).await,
            json!([0, "applied", [".signalbox/context/plan.md", "data.bin"]])
        );
        assert_eq!(files.read("data.bin").len(), 3 << 20);
    }
}
