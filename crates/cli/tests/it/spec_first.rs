use serde_json::json;
use testkit::{calls, says};

use crate::app::TestApp;

const PATH: &str = ".signalbox/context/tax.md";

#[tokio::test]
async fn nothing_else_is_written_until_the_task_spec_is_approved() {
    let mut app = TestApp::with_files([("a.txt", "old\n")]).await;
    let (task, chat) = app.task().await;
    let (files, at) = (app.files(&task), json!({ "workspace": "task" }));
    let write = || calls("write", json!({ "path": "a.txt", "content": "new\n" }));
    let body = "- Not a point.\n\n## Acceptance\n\n- Tax is added.\n- It is **shown**.\n\n## Out of scope\n\n- Refunds.\n";
    assert_eq!(app.sb("spec approve -w task").await["code"], "notFound");

    app.model.script([
        write(),
        calls(
            "spec_create",
            json!({ "path": PATH, "id": "tax", "type": "task-spec", "title": "Tax", "body": body }),
        ),
        calls("write", json!({ "path": ".signalbox/context/../../a.txt", "content": "new\n" })),
        says("Drafted."),
    ]);
    let receipt = app.sb("run -w task --continue /spec-first").await;
    assert_eq!(
        (&receipt["files"][0]["path"], &receipt["files"][1]),
        (&json!(PATH), &json!(null)),
        "{receipt}"
    );
    app.restart().await;
    app.model.script([write(), says("I cannot.")]);
    app.turn(&chat, "Yes, approved. Go on.").await;
    assert_eq!(files.read("a.txt"), "old\n");

    let read = app.rpc("spec.task", at.clone()).await;
    assert_eq!(
        (&read["isApproved"], &read["points"]),
        (&json!(false), &json!(["Tax is added.", "It is shown."]))
    );
    let unread = app.rpc("spec.approve", json!({ "workspace": "task", "mark": "older" })).await;
    assert!(unread["message"].as_str().unwrap().contains("has changed"), "{unread}");

    let weaken =
        calls("edit", json!({ "path": PATH, "old_text": "- Tax is added.\n", "new_text": "" }));
    app.model.script([write(), weaken, says("Built.")]);
    let mut watch = app.watch_chat(&chat).await;
    let approved = app.sb("spec approve -w task").await;
    assert_eq!((&approved["id"], &approved["path"]), (&json!("tax"), &json!(PATH)));
    watch.receipt().await;
    assert_eq!(files.read("a.txt"), "new\n");
    let later = app.rpc("spec.task", at.clone()).await;
    assert_eq!(later["points"], read["points"]);
    assert!(later["changes"].to_string().contains("Tax is added"), "{later}");
    app.sb("spec approve -w task").await;
    let again = app.rpc("spec.task", at).await;
    assert_eq!((&again["points"], &again["changes"]), (&json!(["It is shown."]), &json!([])));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn neither_a_command_nor_a_subagent_writes_before_approval_and_leaving_ends_that() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let (task, chat) = app.task().await;
    let command = || calls("shell", json!({ "command": "echo new > a.txt" }));
    app.model.script([
        command(),
        crate::subagents::delegates("developer", "Write it"),
        says("No."),
    ]);
    app.model.script_for("Write it", [command(), says("Tried.")]);
    app.turn(&chat, "/spec-first tax").await;
    assert_eq!(app.files(&task).read("a.txt"), "old\n");

    app.rpc("spec.leave", json!({ "workspace": "task" })).await;
    app.model.script([command(), says("Done.")]);
    app.turn(&chat, "Just do it").await;
    assert_eq!(app.files(&task).read("a.txt"), "new\n");
}
