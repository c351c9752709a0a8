//! A task that starts from another's files.

use model::Workspace;
use protocol::{Event, Incoming, Topic};
use serde_json::json;
use testkit::{calls, says};

use crate::app::TestApp;

impl TestApp {
    async fn stacked(&self, name: &str, parent: &str) -> Workspace {
        serde_json::from_value(self.sb(&format!("workspace new {name} --on {parent}")).await)
            .unwrap()
    }
}

#[tokio::test]
async fn a_stack_follows_its_bottom_and_lands_from_there() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let bottom = app.edited("bottom", &[("a.txt", "new\n"), ("scaffold.txt", "x\n")]).await;
    let middle = app.stacked("middle", "bottom").await;
    app.files(&middle).remove("scaffold.txt");
    app.files(&middle).write("b.txt", "b\n");
    app.files(&middle).commit("B");
    let top = app.stacked("top", "middle").await;
    app.files(&top).write("c.txt", "c\n");
    assert_eq!(
        (app.changed(&middle).await, app.changed(&top).await),
        (vec!["b.txt".into(), "scaffold.txt".into()], vec!["c.txt".into()])
    );
    assert_eq!(app.sb("workspace conflicts").await, json!([]));
    assert!(
        app.sb("land -w middle").await["hint"].as_str().unwrap().starts_with("Land bottom first")
    );

    app.model
        .script([calls("write", json!({ "path": "a.txt", "content": "newer\n" })), says("Done.")]);
    let mut watch = app.watch(Topic::Files { workspace: top.id.clone() }).await;
    app.turn(&app.chat(&bottom).await, "Go").await;
    let file = top.path.join("a.txt");
    watch
        .until(|_| std::fs::read_to_string(&file).is_ok_and(|it| it == "newer\n").then_some(()))
        .await;

    app.repository.write("base.txt", "base\n");
    app.repository.commit("Meanwhile");
    assert_eq!(app.sb("land -w bottom").await["kind"], "landed");
    app.sb("workspace archive bottom").await;
    assert_eq!(app.sb("land -w middle").await["paths"], json!(["b.txt", "scaffold.txt"]));
    assert_eq!(app.sb("land -w top").await["paths"], json!(["c.txt"]));
    assert_eq!(app.repository.git(&["ls-files"]), "a.txt\nb.txt\nbase.txt\nc.txt");
    assert_eq!(
        app.repository.git(&["log", "--format=%s"]),
        "top\nmiddle\nbottom\nMeanwhile\nStart"
    );
}

#[tokio::test]
async fn a_save_in_the_parent_reaches_the_child_unless_it_conflicts() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let parent = app.edited("parent", &[("a.txt", "parent\n")]).await;
    let child = app.stacked("child", "parent").await;
    let (mut signals, mut files) =
        (app.signals(&child).await, app.watch(Topic::Files { workspace: child.id.clone() }).await);
    app.files(&parent).write("b.txt", "b\n");
    files
        .until(|event| {
            (matches!(event, Event::FilesChanged { .. }) && child.path.join("b.txt").exists())
                .then_some(())
        })
        .await;
    // The follow ends before this begins.
    app.sb("workspace update -w child").await;

    app.files(&child).write("a.txt", "child\n");
    app.files(&parent).write("a.txt", "parent again\n");
    signals.signals_show(|it| it.workspaces[2].incoming == Some(Incoming::Parent)).await;
    assert_eq!(app.files(&child).read("a.txt"), "child\n");
    app.sb("land -w parent").await;
    assert_eq!(app.sb("land -w child").await["kind"], "conflicts");
    app.files(&child).write("a.txt", "both\n");
    assert_eq!(app.sb("land -w child").await["paths"], json!(["a.txt"]));
    assert_eq!(
        (app.repository.read("a.txt"), app.repository.has("b.txt")),
        ("both\n".into(), true)
    );
}

#[tokio::test]
async fn a_task_that_leaves_its_stack_takes_none_of_its_parents_work_along() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let parent = app.edited("parent", &[("p.txt", "p\n")]).await;
    app.files(&parent).commit("P");
    let child = app.stacked("child", "parent").await;
    app.files(&child).write("c.txt", "c\n");
    app.files(&child).commit("C");
    app.sb("workspace archive parent").await;
    assert_eq!(app.sb("land -w child").await["code"], "invalid");

    assert_eq!(app.sb("workspace retarget -w child main").await["stackedOn"], json!(null));
    assert_eq!(app.sb("land -w child --keep-commits").await["paths"], json!(["c.txt"]));
    assert_eq!(app.repository.git(&["log", "--name-only", "--format="]), "c.txt\na.txt");
}
