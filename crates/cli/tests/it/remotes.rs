//! A project whose remote a second clone pushes to.

use model::Workspace;
use serde_json::json;
use testkit::TestRepository;

use crate::app::{Pause, TestApp};

/// The project, and a colleague's clone.
async fn shared() -> (TestApp, TestRepository) {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let folder = &app.repository;
    folder.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    folder.git(&["clone", "-q", "../origin.git", "../theirs"]);
    folder.git(&["remote", "add", "origin", folder.beside("origin.git").to_str().unwrap()]);
    folder.git(&["push", "-q", "-u", "origin", "main"]);
    let theirs = folder.at("../theirs");
    theirs.git(&["config", "user.email", "other@example.invalid"]);
    (app, theirs)
}

/// Commits a file on a branch as the remote has it, and pushes that.
fn push(theirs: &TestRepository, branch: &str, path: &str, content: &str) -> String {
    theirs.git(&["fetch", "-q"]);
    theirs.git(&["checkout", "-q", "-B", branch]);
    theirs.try_git(&["reset", "-q", "--hard", &format!("origin/{branch}")]);
    theirs.write(path, content);
    let commit = theirs.commit(path);
    theirs.git(&["push", "-q", "origin", branch]);
    commit
}

#[tokio::test]
async fn a_task_starts_at_the_upstreams_tip_only_where_the_branch_is_behind() {
    let (app, theirs) = shared().await;
    let (start, pushed) = (app.repository.head(), push(&theirs, "main", "b.txt", "b\n"));
    let task = app.edited("task", &[("c.txt", "c\n")]).await;
    assert_eq!((app.files(&task).head(), app.repository.head()), (pushed, start));
    assert_eq!(app.changed(&task).await, ["c.txt"]);
    assert_eq!(app.sb("land -w task").await["paths"], json!(["c.txt"]));

    push(&theirs, "main", "d.txt", "d\n");
    assert_eq!(app.files(&app.workspace("next").await).head(), app.repository.head());
}

#[tokio::test]
async fn sync_keeps_edits_and_merges_only_when_asked_and_checked() {
    let (app, theirs) = shared().await;
    let folder = &app.repository;
    let counts = async |line: &str| {
        let synced = app.sb(line).await;
        json!([
            synced["ahead"],
            synced["behind"],
            synced["obstacle"]["why"]["kind"].as_str().or(synced["obstacle"]["kind"].as_str())
        ])
    };
    push(&theirs, "main", "a.txt", "theirs\n");
    folder.write("a.txt", "mine\n");
    assert_eq!(
        (counts("sync").await, folder.read("a.txt")),
        (json!([0, 1, "localEdits"]), "mine\n".into())
    );
    folder.git(&["checkout", "a.txt"]);
    folder.write("notes.txt", "mine\n");
    assert_eq!(
        (counts("sync").await, folder.status()),
        (json!([0, 0, null]), "?? notes.txt".into())
    );

    folder.commit("Notes");
    push(&theirs, "main", "bad.txt", "x\n");
    app.declare("check", "! test -e bad.txt").await;
    assert_eq!(counts("sync --push").await, json!([2, 1, "diverged"]));
    assert_eq!(counts("sync --merge --push").await, json!([2, 1, "checkFailed"]));
    app.declare("check", "test -e bad.txt").await;
    assert_eq!(counts("sync --merge --push").await, json!([0, 0, null]));
    assert_eq!(folder.at("../origin.git").git(&["rev-parse", "main"]), folder.head());
}

#[tokio::test]
async fn a_conflict_with_the_upstream_is_resolved_in_a_task() {
    let (app, theirs) = shared().await;
    app.repository.write("a.txt", "mine\n");
    app.repository.commit("Mine");
    push(&theirs, "main", "a.txt", "theirs\n");
    assert_eq!(
        app.sb("sync --merge").await["obstacle"],
        json!({ "kind": "conflicts", "paths": ["a.txt"] })
    );

    let task: Workspace =
        serde_json::from_value(app.rpc("remote.mergeInTask", json!({})).await).unwrap();
    let land = format!("land -w {}", task.name);
    assert_eq!(app.sb(&land).await["kind"], "conflicts");
    app.files(&task).write("a.txt", "both\n");
    assert_eq!(app.sb(&land).await["kind"], "landed");
    let synced = app.sb("sync --push").await;
    assert_eq!(
        (&synced["ahead"], &synced["behind"], app.repository.read("a.txt")),
        (&json!(0), &json!(0), "both\n".into())
    );
}

#[tokio::test]
async fn a_followed_project_is_fetched_and_no_fetch_writes_a_local_branch() {
    let (app, theirs) = shared().await;
    let task = app.edited("task", &[("b.txt", "b\n")]).await;
    app.sb("push -w task").await;
    app.repository.git(&["branch", "side"]);
    app.repository.git(&[
        "config",
        "--add",
        "remote.origin.fetch",
        "+refs/heads/side:refs/heads/side",
    ]);
    for branch in ["main", "side", "task"] {
        push(&theirs, branch, "c.txt", branch);
    }
    let mut overview = app.watch(protocol::Topic::Overview).await;
    app.signals(&task)
        .await
        .signals_show(|it| it.remote.as_ref().is_some_and(|it| it.behind == 1))
        .await;
    overview
        .until(|it| {
            matches!(it, protocol::Event::Workspace { summary } if summary.files == 2).then_some(())
        })
        .await;
    assert_eq!(app.repository.git(&["rev-parse", "side"]), app.repository.head());
}

#[tokio::test]
async fn a_remote_that_hangs_or_wants_a_password_stops_no_task_and_asks_nobody() {
    let (mut app, _) = shared().await;
    let (folder, pause) = (app.repository.clone(), Pause::new(&app.repository));
    folder.git(&["remote", "set-url", "origin", "ssh://slow.invalid/shop.git"]);
    folder.git(&["config", "core.sshCommand", &format!("sh -c \"{}\"", pause.command())]);
    folder.git(&["config", "ssh.variant", "simple"]);
    let (hanging, _) = tokio::join!(pause.reached(), app.workspace("first"));
    app.workspace("second").await;
    app.quit().await;
    drop(hanging);

    let server = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    folder.git(&[
        "remote",
        "set-url",
        "origin",
        &format!("http://{}/shop.git", server.local_addr().unwrap()),
    ]);
    folder.script("../ask", "touch \"$0.asked\"; echo secret");
    folder.git(&["config", "core.askPass", folder.beside("ask").to_str().unwrap()]);
    let refuse = async {
        use tokio::io::{AsyncReadExt, AsyncWriteExt};
        loop {
            let (mut client, _) = server.accept().await.unwrap();
            assert!(client.read(&mut [0; 4096]).await.unwrap() > 0);
            let answer = "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=\"x\"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
            client.write_all(answer.as_bytes()).await.unwrap();
        }
    };
    let asked = async { (app.sb("workspace new third").await, app.sb("sync").await) };
    let (made, synced) = tokio::select! { both = asked => both, () = refuse => unreachable!() };
    assert_eq!([&made["name"], &synced["code"]], ["third", "unreachable"]);
    assert!(!folder.has("../ask.asked"));
}

#[tokio::test]
async fn what_others_push_to_a_tasks_branch_is_brought_in_and_never_replaced() {
    let (app, theirs) = shared().await;
    let task = app.edited("task", &[("b.txt", "one\n")]).await;
    let (files, origin) = (app.files(&task), app.repository.at("../origin.git"));
    app.sb("push -w task -m One").await;

    let first = push(&theirs, "task", "c.txt", "theirs\n");
    files.write("b.txt", "two\n");
    let reviewed = app.sb("changes -w task").await["snapshot"].as_str().unwrap().to_owned();
    let refusal = app.sb(&format!("push -w task --snapshot {reviewed}")).await;
    assert_eq!(
        (&refusal["kind"], &refusal["paths"], files.status()),
        (&json!("stale"), &json!(["c.txt"]), " M b.txt".into())
    );
    app.sb("push -w task -m Two").await;
    assert_eq!(origin.git(&["rev-parse", "task^"]), first);

    let second = push(&theirs, "task", "b.txt", "theirs\n");
    files.write("b.txt", "three\n");
    app.sb("sync").await;
    app.signals(&task)
        .await
        .signals_show(|it| it.workspaces[1].incoming == Some(protocol::Incoming::Remote))
        .await;
    assert_eq!(files.read("b.txt"), "three\n");
    assert_eq!(app.sb("push -w task").await["kind"], "conflicts");
    app.sb("workspace update -w task --abort").await;
    assert_eq!(app.sb("push -w task").await["kind"], "conflicts");
    files.write("b.txt", "both\n");
    assert_eq!(app.sb("push -w task -m Both").await["kind"], "pushed");
    origin.git(&["merge-base", "--is-ancestor", &second, "task"]);

    // They rebase it, and take their own file out again.
    push(&theirs, "main", "d.txt", "d\n");
    theirs.write("b.txt", "both\n");
    let rebased = theirs.commit("All in one");
    theirs.git(&["push", "-q", "--force", "origin", "HEAD:task"]);
    files.write("e.txt", "e\n");
    app.sb("sync").await;
    assert_eq!(
        (files.head(), app.changed(&task).await),
        (rebased, vec!["b.txt".into(), "e.txt".into()])
    );
}

#[tokio::test]
async fn someone_elses_branch_of_the_same_name_is_neither_merged_nor_pushed_to() {
    let (app, theirs) = shared().await;
    let task = app.edited("task", &[("b.txt", "b\n")]).await;
    let namesake = push(&theirs, "task", "c.txt", "theirs\n");
    assert_eq!(app.sb("push -w task").await["branch"], "task-2");
    assert_eq!(app.repository.at("../origin.git").git(&["rev-parse", "task"]), namesake);
    assert_eq!(app.changed(&task).await, ["b.txt"]);
    assert_eq!(app.sb("workspace list").await[1]["branch"], "task-2");
}

#[tokio::test]
async fn a_push_names_the_local_commits_that_it_would_publish() {
    let (app, _) = shared().await;
    app.repository.write("private.txt", "mine\n");
    app.repository.commit("Private");
    let task = app.edited("task", &[("b.txt", "b\n")]).await;
    let refusal =
        &app.rpc("workspace.push", json!({ "workspace": task.id, "withBase": false })).await["why"];
    assert_eq!(
        (&refusal["kind"], &refusal["commits"][0]["subject"]),
        (&json!("unpublished"), &json!("Private"))
    );
    assert_eq!(app.repository.git(&["ls-remote", "origin", "task"]), "");
    assert_eq!(app.sb("push -w task").await["kind"], "pushed");
}

#[tokio::test]
async fn a_commit_that_its_author_took_off_the_branch_is_not_pushed_back() {
    let (app, theirs) = shared().await;
    let origin = app.repository.at("../origin.git");
    for (number, (amends, own)) in [false, true]
        .into_iter()
        .flat_map(|amends| ["edit", "commit", "base", "conflict"].map(|own| (amends, own)))
        .enumerate()
    {
        let name = format!("task-{number}");
        let task = app.edited(&name, &[("b.txt", "b\n")]).await;
        let (files, sb) =
            (app.files(&task), async |line| app.sb(&format!("{line} -w {name}")).await);
        sb("push").await;
        push(&theirs, &name, "a.txt", "hunter2\n");
        sb("workspace update").await;
        assert_eq!(files.read("a.txt"), "hunter2\n");

        files.write("b.txt", "more\n");
        if own != "edit" {
            files.commit("Mine");
        }
        if own == "base" {
            push(&theirs, "main", &format!("{name}.txt"), "base\n");
            app.sb("sync").await;
            sb("workspace update").await;
            theirs.git(&["switch", "-q", &name]);
        }
        theirs.git(&["reset", "-q", "--hard", "HEAD~"]);
        if amends {
            theirs.write("c.txt", "c\n");
            theirs.commit("Without it");
        }
        theirs.git(&["push", "-q", "--force", "origin", &name]);
        if own == "conflict" {
            files.write("a.txt", "hunter2, and mine\n");
            assert_eq!(sb("push").await["kind"], "conflicts", "{name}");
            sb("workspace update --abort").await;
            assert_eq!(files.read("a.txt"), "hunter2, and mine\n");
            assert_eq!(sb("push").await["kind"], "conflicts", "{name}");
            files.write("a.txt", "mine\n");
        }

        assert_eq!(sb("push").await["kind"], "pushed", "{name}");
        let log = origin.git(&["log", "-m", "-p", &name]);
        assert!(
            !log.contains("hunter2") && log.contains("Mine") == (own != "edit"),
            "{name}: {log}"
        );
        origin.git(&["merge-base", "--is-ancestor", &theirs.head(), &name]);
        let expected = [("a.txt", own == "conflict"), ("b.txt", true), ("c.txt", amends)];
        let expected: Vec<_> = expected.iter().filter(|it| it.1).map(|it| it.0).collect();
        assert_eq!(
            (app.changed(&task).await, files.status()),
            (expected.iter().map(|it| it.to_string()).collect(), String::new()),
            "{name}"
        );
    }
}

#[tokio::test]
async fn an_edit_to_a_task_that_is_not_shown_counts_once_the_person_is_back() {
    let (app, _) = shared().await;
    let task = app.workspace("task").await;
    let (mut overview, _signals) =
        (app.watch(protocol::Topic::Overview).await, app.signals(&task).await);
    for (files, name) in [(1, "b.txt"), (2, "c.txt")] {
        app.files(&task).write(name, "new\n");
        app.rpc("remote.wake", json!({})).await;
        let counts =
            |it: &_| matches!(it, protocol::Event::Workspace { summary } if summary.files == files);
        overview.until(|it| counts(&it).then_some(())).await;
    }
}
