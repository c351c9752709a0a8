//! A change read as a whole: Viewed by hunk, flags, the tour, and what a model says when asked.

use protocol::ReviewScope;
use serde_json::{Value, json};
use testkit::{calls, says};

use crate::app::TestApp;
use crate::review::listed;

fn lines(changed: &[u32]) -> String {
    (1..=30)
        .map(|it| format!("{}{it}\n", if changed.contains(&it) { "new " } else { "" }))
        .collect()
}

#[tokio::test]
async fn a_mark_is_of_the_hunks_that_were_shown() {
    let app = TestApp::with_files([("a.txt", &*lines(&[]))]).await;
    let (task, chat) = app.task().await;
    let write = |changed| calls("write", json!({ "path": "a.txt", "content": lines(changed) }));
    app.model.script([write(&[2, 15]), says("1"), write(&[2, 15, 28]), says("2"), says("Seen.")]);
    app.turn(&chat, "First").await;
    app.turn(&chat, "Second").await;
    let review = async |kind: &str| {
        app.rpc("review.files", json!({ "workspace": task.id, "scope": { "kind": kind } })).await
    };
    let mark = async |kind: &str, hunks: Value, viewed: bool| {
        let Value::Object(shown) = review(kind).await else { panic!() };
        let mark = json!({ "workspace": task.id, "from": shown["from"], "snapshot": shown["to"], "paths": ["a.txt"], "hunks": hunks, "viewed": viewed });
        assert_eq!(app.rpc("review.viewed", mark).await, json!({}));
    };
    let state = async |kind: &str| {
        let shown = review(kind).await;
        let at = json!({ "workspace": task.id, "path": "a.txt", "from": shown["from"], "to": shown["to"] });
        let hunks: Vec<_> = app
            .rpc("review.hunks", at)
            .await
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["viewed"].clone())
            .collect();
        json!([shown["files"][0]["viewed"], shown["files"][0]["unviewedLines"], hunks])
    };

    mark("lastTurn", Value::Null, true).await;
    assert_eq!(state("lastTurn").await, json!(["yes", 0, [true]]));
    assert_eq!(state("everything").await, json!(["partly", 4, [false, false, true]]));
    mark("everything", json!([0]), true).await;
    app.rpc(
        "review.comment",
        json!({ "workspace": task.id, "path": "a.txt", "line": 15, "text": "Why?" }),
    )
    .await;
    let mut watch = app.watch_chat(&chat).await;
    app.rpc("review.send", json!({ "workspace": task.id })).await;
    watch.receipt().await;
    assert_eq!(listed(&app, &task, ReviewScope::SinceLooked).await, ["a.txt +1 -1"]);

    mark("sinceLooked", Value::Null, true).await;
    assert_eq!(state("everything").await, json!(["yes", 0, [true, true, true]]));
    mark("everything", json!([1]), false).await;
    assert_eq!(state("everything").await, json!(["partly", 2, [true, false, true]]));
    mark("everything", json!([1]), true).await;
    app.files(&task).write("a.txt", lines(&[2, 3, 15, 28]));
    assert_eq!(state("everything").await, json!(["stale", 4, [false, true, true]]));
    mark("everything", Value::Null, false).await;
    assert_eq!(state("everything").await, json!(["no", 8, [false, false, false]]));
}

#[tokio::test]
async fn flags_and_the_tour_need_no_model_and_a_question_enters_no_chat() {
    let spec = "---\nid: cart\ntype: module-design\ntitle: The cart\n---\n";
    let files = [
        ("cart/SPEC.md", spec),
        ("cart/total.py", "def total(a):\n    return a\n"),
        ("test_a.py", "def test_a():\n    assert 2\n"),
    ];
    let app = TestApp::with_files(files).await;
    let task = app
        .edited(
            "task",
            &[("cart/total.py", "\u{feff}def total(a, b):\r\n    return a\r\n"), ("test_a.py", "")],
        )
        .await;
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../outside", task.path.join("link")).unwrap();
    let at = json!({ "workspace": "task" });
    let flags = app.rpc("review.flags", at.clone()).await["flags"].as_array().unwrap().clone();
    let kinds: Vec<_> = flags.iter().map(|it| it["kind"].as_str().unwrap()).collect();
    assert_eq!(
        kinds,
        ["linkLeadsOut", "testRemoved", "signatureChanged"][usize::from(cfg!(windows))..]
    );
    assert_eq!(app.rpc("review.tour", at).await["chapters"][0]["title"], "The cart");
    assert_eq!(app.model.requests().len(), 0);

    let chat = app.chat(&task).await;
    app.model.script([says("It takes `b`, at cart/total.py:1."), says("Nothing uses it.")]);
    let told = app.rpc("review.narrate", json!({ "workspace": "task", "chapter": 0 })).await;
    assert_eq!(told["blocks"][0]["children"][3]["anchor"], "L1", "{told}");
    let sent = app.model.requests()[0].to_string();
    assert!(sent.contains("def total(a, b)") && !sent.contains("test_a"), "{sent}");
    let lines = json!({ "side": "new", "line": 1, "endLine": 1 });
    let ask = json!({ "workspace": "task", "path": "cart/total.py", "lines": lines, "question": "Why b?" });
    assert!(app.rpc("review.explain", ask).await.to_string().contains("Nothing uses it."));
    assert!(app.model.requests()[1].to_string().contains("About cart/total.py:1: Why b?"));
    assert_eq!(app.items(&chat).await, []);
}

#[tokio::test]
async fn a_folder_of_packages_is_named_and_can_be_ignored() {
    let app = TestApp::with_files([(".gitignore", "a\r\nb")]).await;
    let task = app.edited("task", &[("own.py", "")]).await;
    (0..40).for_each(|it| app.files(&task).write(format!("a[1]/.venv/lib/dist/{it}.py"), ""));
    let review = app.rpc("review.files", json!({ "workspace": "task" })).await;
    assert_eq!(review["crowded"], json!([{ "path": "a[1]/.venv", "files": 40 }]));
    for _ in 0..2 {
        app.rpc("review.ignore", json!({ "workspace": "task", "path": "a[1]/.venv" })).await;
    }
    assert_eq!(app.changed(&task).await, [".gitignore", "own.py"]);
    assert_eq!(app.files(&task).read(".gitignore"), "a\r\nb\r\n/a\\[1]/.venv/\r\n");
}

#[tokio::test]
async fn utf_16_has_a_diff_and_a_file_is_found_however_its_path_is_typed() {
    let app = TestApp::with_files([("src/a.ts", ""), ("out/kept.js", "")]).await;
    let wide = |text: &str| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    app.repository.write("a.ini", wide("a=1\r\nb=2\r\n"));
    app.repository.write(".gitignore", "out\n");
    app.repository.commit("Wide");
    let task = app.workspace("task").await;
    app.files(&task).write("a.ini", wide("a=1\r\nb=三\r\n"));
    let diff = app.rpc("diff.file", json!({ "workspace": "task", "path": "a.ini" })).await;
    assert_eq!(
        [&diff["hunks"][0]["lines"][2]["text"], &diff["notes"]],
        [&json!("b=三"), &json!([])]
    );

    let whole = task.path.join("src/a.ts").display().to_string();
    for (query, path) in [("./src/a.ts", "src/a.ts"), (&whole, "src/a.ts"), ("kept", "out/kept.js")]
    {
        assert_eq!(
            app.rpc("search.files", json!({ "workspace": "task", "query": query })).await["paths"],
            json!([path])
        );
    }
}

#[tokio::test]
async fn a_comment_is_open_again_once_the_turn_that_resolved_it_is_taken_back() {
    let app = TestApp::with_files([("a.txt", "old\n"), ("a.png", "")]).await;
    let (task, chat) = app.task().await;
    let area = json!({ "x": 1, "y": 2, "width": 3, "height": 4 });
    app.rpc(
        "review.comment",
        json!({ "workspace": task.id, "path": "a.png", "area": area, "text": "Too dark" }),
    )
    .await;
    let fix = calls("write", json!({ "path": "a.txt", "content": "new\n" }));
    app.model.script([
        fix,
        calls("answer_comment", json!({ "id": 1, "answer": "Done" })),
        says("Done."),
    ]);
    let mut watch = app.watch_chat(&chat).await;
    app.rpc("review.send", json!({ "workspace": task.id })).await;
    watch.receipt().await;
    assert!(app.model.requests()[0].to_string().contains("a.png (3×4 pixels at x 1, y 2)"));
    let state = async || {
        app.rpc("review.comments", json!({ "workspace": task.id })).await[0]["state"].clone()
    };
    assert_eq!(state().await, "resolved");
    let seq = app.items(&chat).await[0].seq();
    app.rpc("history.goBack", json!({ "chat": chat, "seq": seq, "files": true, "fork": true }))
        .await;
    assert_eq!(state().await, "reopened");
}

#[tokio::test]
async fn hidden_whitespace_and_an_earlier_turns_line_endings_stay_unviewed() {
    let old = lines(&[]);
    let app = TestApp::with_files([("a.txt", &*old), ("b.txt", &old)]).await;
    let (task, chat) = app.task().await;
    let files = app.files(&task);
    files.write("a.txt", old.replace('\n', "\r\n"));
    files.write("b.txt", lines(&[2]).replace("\n20\n", "\n    20\n"));
    app.model.script([
        calls("edit", json!({ "path": "a.txt", "old_text": "30", "new_text": "x" })),
        says("1"),
    ]);
    app.turn(&chat, "Edit").await;
    let review = async |kind: &str| {
        app.rpc("review.files", json!({ "workspace": task.id, "scope": { "kind": kind } })).await
    };
    for (kind, path) in [("lastTurn", "a.txt"), ("everything", "b.txt")] {
        let shown = review(kind).await;
        assert_ne!(shown["from"], shown["to"]);
        let mark = json!({ "workspace": task.id, "from": shown["from"], "snapshot": shown["to"], "paths": [path], "viewed": true, "ignoreWhitespace": true });
        assert_eq!(app.rpc("review.viewed", mark).await, json!({}));
    }
    let files = review("everything").await["files"].clone();
    let state = |at: usize| json!([files[at]["viewed"], files[at]["unviewedLines"]]);
    assert_eq!([state(0), state(1)], [json!(["partly", 60]), json!(["partly", 2])]);
}
