//! Conflicts are foreseen from snapshots, uncommitted work included.

use protocol::{CollidesWith, Collision, Signals};
use serde_json::json;
use testkit::{calls, says};

use crate::app::TestApp;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

fn brief(collisions: &[Collision]) -> Vec<String> {
    let line = |it: &Collision| {
        let paths: Vec<_> = it.paths.iter().map(ToString::to_string).collect();
        format!("{}: {}", it.workspaces.join(" "), paths.join(" "))
    };
    collisions.iter().map(line).collect()
}

async fn conflicts(app: &TestApp) -> Vec<String> {
    let listed = app.cli(&["workspace", "conflicts", "--json"]).await.json();
    brief(&serde_json::from_value::<Vec<Collision>>(listed).unwrap())
}

#[tokio::test]
async fn only_changes_that_would_not_merge_collide_and_the_repository_is_untouched() {
    let app =
        TestApp::with_files([("a.txt", LINES), ("資料 b.md", "b\n"), ("c.txt", "c\nc\nc\nc\nx\n")])
            .await;
    let top = app.edited("top", &[("a.txt", &LINES.replace('1', "top"))]).await;
    app.files(&top).commit("Committed");
    app.edited("also-top", &[("a.txt", &LINES.replace('1', "also")), ("same", "same\n")]).await;
    app.edited("end", &[("a.txt", &LINES.replace('9', "end")), ("same", "same\n")]).await;
    app.edited(
        "edit",
        &[("資料 b.md", "edited\n"), ("docs", "a file\n"), ("c.txt", "c\nc\nc\nc\ny\n")],
    )
    .await;
    let other = app.files(
        &app.edited("other", &[("docs/page", "page\n"), ("d.txt", "c\nc\nc\nc\nz\n")]).await,
    );
    other.remove("資料 b.md");
    other.remove("c.txt");
    app.repository.write("a.txt", LINES.replace('9', "mine"));
    let state = || app.repository.git(&["count-objects"]) + &app.repository.git(&["for-each-ref"]);
    let before = state();

    assert_eq!(
        conflicts(&app).await,
        ["top also-top: a.txt", "default end: a.txt", "edit other: d.txt docs 資料 b.md"]
    );
    assert_eq!(state(), before);
}

#[tokio::test]
async fn warnings_follow_turns_landings_and_commits_made_outside() {
    let app = TestApp::with_files([("a.txt", "old\n"), ("b.txt", "old\n")]).await;
    let first = app.edited("first", &[("a.txt", "first\n")]).await;
    app.edited("apart", &[("b.txt", "apart\n")]).await;
    let (second, chat) = app.task().await;
    let mut watch = app.signals(&first).await;
    let show = |lines: &'static [&str]| move |it: &Signals| brief(&it.collisions) == lines;

    app.model
        .script([calls("write", json!({"path": "a.txt", "content": "second\n"})), says("Done.")]);
    app.turn(&chat, "Go").await;
    watch.signals_show(show(&["first task: a.txt"])).await;

    app.land("first", &[]).await;
    watch.signals_show(show(&["task main: a.txt"])).await;

    let update = app.cli(&["workspace", "update", "-w", "task", "--json"]).await;
    assert_eq!((update.code, &update.json()["paths"]), (1, &json!(["a.txt"])));
    watch.signals_show(|it| it.collisions.iter().map(|it| it.with).eq([CollidesWith::Merge])).await;
    app.files(&second).write("a.txt", "both\n");
    assert_eq!(conflicts(&app).await, [""; 0]);

    app.repository.write("b.txt", "outside\n");
    app.repository.commit("By hand");
    watch.signals_show(show(&["apart main: b.txt"])).await;
}
