//! Scopes, Viewed marks, and files that start folded.

use model::{ErrorCode, RelPath, SnapshotId, Workspace};
use protocol::{InWorkspace, ListReview, MarkViewed, Review, ReviewScope, Viewed, call};
use serde_json::json;
use testkit::{calls, says};

use crate::app::{TestApp, at};

fn listing(task: &Workspace, scope: ReviewScope) -> ListReview {
    ListReview { workspace: at(task), scope: Some(scope), present: None }
}

async fn review(app: &TestApp, task: &Workspace, scope: ReviewScope) -> Review {
    app.call::<call::review_files>(listing(task, scope)).await
}

/// Such as "a.txt +1 -0".
pub(crate) async fn listed(app: &TestApp, task: &Workspace, scope: ReviewScope) -> Vec<String> {
    let files = review(app, task, scope).await.files.into_iter().map(|file| file.change);
    files.map(|file| format!("{} +{} -{}", file.path, file.added, file.removed)).collect()
}

async fn mark(
    app: &TestApp,
    task: &Workspace,
    snapshot: &SnapshotId,
    paths: &[&str],
    viewed: bool,
) {
    let paths = paths.iter().map(|path| RelPath::parse(path).unwrap()).collect();
    let mark = MarkViewed {
        workspace: at(task),
        snapshot: snapshot.clone(),
        paths,
        viewed,
        now: None,
        from: None,
        hunks: None,
        ignore_whitespace: None,
    };
    app.call::<call::review_viewed>(mark).await;
}

#[tokio::test]
async fn each_scope_shows_its_own_changes() {
    let app = TestApp::with_files([("base.txt", "base\n")]).await;
    let (task, chat) = app.task().await;
    assert_eq!(listed(&app, &task, ReviewScope::LastTurn).await, [""; 0]);
    let write = |path| calls("write", json!({ "path": path, "content": "text\n" }));
    app.model.script([write("one.txt"), says("1"), write("two.txt"), says("2"), says("Nothing.")]);
    app.turn(&chat, "First\nand more").await;
    app.files(&task).commit("Add one");
    app.turn(&chat, "Second").await;
    app.turn(&chat, "Only a question").await;
    app.files(&task).write("mine.txt", "mine\n");

    let scopes = app.call::<call::review_scopes>(InWorkspace { workspace: at(&task) }).await;
    let prompts: Vec<_> = scopes.turns.iter().map(|turn| &*turn.prompt).collect();
    assert_eq!((prompts, &*scopes.commits[0].subject), (vec!["Second", "First"], "Add one"));
    let commit = |name: &str| ReviewScope::Commit { commit: name.to_owned() };
    for (scope, expected) in [
        (ReviewScope::Everything, &["mine", "one", "two"][..]),
        (ReviewScope::SinceLooked, &["mine", "one", "two"]),
        (ReviewScope::LastTurn, &["two"]),
        (ReviewScope::Turn { chat, seq: scopes.turns[1].seq }, &["one"]),
        (commit(scopes.commits[0].commit.as_str()), &["one"]),
        (commit("main"), &["base"]),
        (ReviewScope::Uncommitted, &["mine", "two"]),
    ] {
        let expected: Vec<_> = expected.iter().map(|name| format!("{name}.txt +1 -0")).collect();
        assert_eq!(listed(&app, &task, scope.clone()).await, expected, "{scope:?}");
    }
    let unknown = app.try_call::<call::review_files>(listing(&task, commit("--all"))).await;
    assert_eq!(unknown.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn a_mark_clears_when_its_file_changes_and_only_that_change_is_new() {
    let moved = "one\ntwo\nthree\n";
    let mut app = TestApp::with_files([("deep/gone.txt", "bye\n"), ("old.txt", moved)]).await;
    let task = app.workspace("task").await;
    let files = app.files(&task);
    files.write("a.txt", "1\n2\n");
    files.write("b.txt", "b\n");
    files.write("資料/new.txt", moved);
    files.remove("old.txt");
    files.remove("deep/gone.txt");
    let shown = review(&app, &task, ReviewScope::Everything).await.to;
    // It changes between the reading and the click.
    files.write("a.txt", "1\n2\n3\n");
    mark(&app, &task, &shown, &["a.txt", "deep/gone.txt", "資料/new.txt"], true).await;
    app.restart().await;

    let marks = async || {
        let files = review(&app, &task, ReviewScope::Everything).await.files;
        files.iter().map(|file| file.viewed).collect::<Vec<_>>()
    };
    assert_eq!(marks().await, [Viewed::Stale, Viewed::No, Viewed::Yes, Viewed::Yes]);
    assert_eq!(listed(&app, &task, ReviewScope::SinceLooked).await, ["a.txt +1 -0", "b.txt +1 -0"]);

    mark(&app, &task, &shown, &["a.txt"], false).await;
    assert_eq!(marks().await[0], Viewed::No);
    assert_eq!(listed(&app, &task, ReviewScope::SinceLooked).await, ["a.txt +3 -0", "b.txt +1 -0"]);

    // What the base brings is not the task's work.
    app.repository.write("upstream.txt", "theirs\n");
    app.repository.commit("Move on");
    files.git(&["merge", "-q", "main"]);
    assert_eq!(listed(&app, &task, ReviewScope::SinceLooked).await, ["a.txt +3 -0", "b.txt +1 -0"]);
}

#[tokio::test]
async fn viewing_an_old_commit_is_not_the_last_look() {
    let app = TestApp::with_files([("a.txt", "first\n")]).await;
    app.repository.write("a.txt", "second\n");
    app.repository.commit("Second");
    let task = app.workspace("task").await;
    let now = Some(review(&app, &task, ReviewScope::Everything).await.to);
    let first = ReviewScope::Commit { commit: "HEAD^".into() };
    let Review { to: snapshot, files, .. } = review(&app, &task, first.clone()).await;

    let paths = vec![files[0].change.path.clone()];
    let from = Some(review(&app, &task, first.clone()).await.from);
    let mark = MarkViewed {
        workspace: at(&task),
        snapshot,
        paths,
        viewed: true,
        now,
        from,
        hunks: None,
        ignore_whitespace: None,
    };
    app.call::<call::review_viewed>(mark).await;

    assert_eq!(review(&app, &task, first).await.files[0].viewed, Viewed::Yes);
    assert_eq!(listed(&app, &task, ReviewScope::SinceLooked).await, [""; 0]);
}

#[tokio::test]
async fn lock_files_and_generated_files_are_told_apart() {
    let attributes = "api/* linguist-generated\nread.lock -linguist-generated\n";
    let app = TestApp::with_files([(".gitattributes", attributes)]).await;
    let task = app.workspace("task").await;
    let files = app.files(&task);
    for name in ["Cargo.lock", "api/client.ts", "clock.ts", "read.lock", "ui/package-lock.json"] {
        files.write(name, name);
    }
    files.write("types.go", format!("// Code generated. DO NOT EDIT.\n{}", "x\n".repeat(100)));

    let files = review(&app, &task, ReviewScope::Everything).await.files.into_iter();
    let folded: Vec<_> =
        files.filter(|it| it.generated).map(|it| it.change.path.to_string()).collect();
    assert_eq!(folded, ["Cargo.lock", "api/client.ts", "types.go", "ui/package-lock.json"]);
}
