//! A task's files in the project folder, and out again.

use serde_json::json;

use crate::app::TestApp;
use crate::scripts::PROJECT_FILE;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

#[tokio::test]
async fn the_persons_edits_survive_both_ways_a_crash_and_a_pruning() {
    let mut app = TestApp::with_files([("a.txt", LINES), ("gone.txt", "x\n")]).await;
    let edits = [
        ("a.txt", &*LINES.replace('1', "task")),
        ("new/b.txt", "b\n"),
        (PROJECT_FILE, "check = 'true'\n"),
    ];
    let (task, folder) = (app.edited("task", &edits).await, app.repository.clone());
    app.files(&task).remove("gone.txt");
    folder.write("a.txt", LINES.replace('5', "before"));
    folder.git(&["add", "a.txt"]);

    let tried = app.cli(&["try", "-w", "task"]).await;
    assert!(tried.stderr.contains("outside the sandbox") && tried.code == 0);
    assert_eq!(folder.read("a.txt"), LINES.replace('1', "task").replace('5', "before"));
    assert_eq!(
        ["new/b.txt", "gone.txt", PROJECT_FILE].map(|it| folder.has(it)),
        [true, false, false]
    );
    assert!(app.sb("commit -m Oops").await["hint"].as_str().unwrap().starts_with("Take them out"));

    folder.write("a.txt", folder.read("a.txt").replace('9', "during"));
    app.files(&task).write("new/b.txt", "b again\n");
    app.sb("try -w task").await;
    assert_eq!(folder.read("new/b.txt"), "b again\n");
    app.files(&task).write("new/b.txt", "and again\n");
    folder.write("other.txt", "mine\n");
    app.sb("changes -w default").await;
    app.sb("workspace archive task").await;
    app.rpc("storage.prune", json!({})).await;
    app.restart().await;
    assert_eq!(app.sb("try --end").await["kind"], "applied");
    assert_eq!(folder.read("a.txt"), LINES.replace('5', "before").replace('9', "during"));
    assert_eq!(folder.status(), "MM a.txt\n?? other.txt");
    assert_eq!(app.sb("try --end").await["kind"], "empty");
}

#[tokio::test]
async fn what_conflicts_changes_nothing_until_the_person_keeps_it() {
    let app = TestApp::with_files([("a.txt", "old\n"), (".gitignore", ".env\n")]).await;
    let folder = &app.repository;
    app.edited("one", &[("a.txt", "one\n"), ("b.txt", "b\n")]).await;
    app.edited("two", &[(".gitignore", ""), (".env", "the task's\n")]).await;
    folder.write(".env", "mine\n");
    assert_eq!(app.sb("try -w two").await["paths"], json!([".env"]));
    assert_eq!((folder.read(".env"), folder.status()), ("mine\n".into(), String::new()));

    app.sb("try -w one").await;
    folder.write("a.txt", "one, and mine\n");
    assert_eq!(
        (app.sb("try --end").await["kind"].clone(), folder.has("b.txt")),
        (json!("conflicts"), true)
    );
    app.sb("try --end --keep a.txt").await;
    assert_eq!((folder.read("a.txt"), folder.has("b.txt")), ("one, and mine\n".into(), false));
}

#[tokio::test]
async fn another_task_takes_its_place_and_a_landing_takes_it_out_first() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    app.edited("one", &[("a.txt", "one\n"), ("b.txt", "b\n")]).await;
    let two = app.edited("two", &[("a.txt", "two\n")]).await;
    app.sb("try -w one").await;
    app.sb("try -w two").await;
    assert_eq!(
        (app.repository.read("a.txt"), app.repository.status()),
        ("two\n".into(), " M a.txt".into())
    );
    assert_eq!(app.sb("land -w two").await["kind"], "landed");
    assert_eq!(
        (app.repository.read("a.txt"), app.repository.status()),
        ("two\n".into(), String::new())
    );
    app.signals(&two).await.signals_show(|it| it.tryout.is_none()).await;
}

#[tokio::test]
async fn files_that_the_person_takes_out_with_git_are_no_longer_on_trial() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let task = app.edited("task", &[("a.txt", "new\n")]).await;
    let mut signals = app.signals(&task).await;
    app.sb("try -w task").await;
    signals.signals_show(|it| it.tryout.is_some()).await;
    for (command, is_in) in [("push", false), ("pop", true)] {
        app.repository.git(&["stash", command, "-q"]);
        app.rpc("remote.wake", json!({})).await;
        signals.signals_show(|it| it.tryout.is_some() == is_in).await;
    }
}
