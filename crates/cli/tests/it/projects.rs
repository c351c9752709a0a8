//! Projects, the kinds of workspace, and committing in place.

use std::fs;

use serde_json::json;
use testkit::TestRepository;

use crate::app::{Setup, TestApp};
use crate::archive::{refusal, states, workspace};

#[tokio::test]
async fn a_project_is_cloned_created_renamed_and_forgotten() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let beside =
        async |args: &[&str]| app.cli(&[&["-C", "..", "--json", "project"], args].concat()).await;
    let names = async || {
        let all = beside(&["list"]).await.json();
        all.as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Vec<_>>()
    };
    app.repository.git(&["clone", "-q", "--bare", ".", "../remote/資料.git"]);

    assert_eq!(beside(&["clone", "remote/資料.git/"]).await.json()["name"], "資料");
    assert_eq!(app.repository.read("../資料/a.txt"), "a\n");
    assert!(beside(&["clone", "remote/資料.git"]).await.stderr.contains("already exists"));
    assert!(beside(&["clone", "nowhere"]).await.stderr.contains("does not exist"));
    assert!(beside(&["new", "../up"]).await.stderr.contains("cannot be a folder's name"));
    assert!(!app.repository.beside("nowhere").exists());
    beside(&["new", "fresh"]).await;
    assert_eq!(app.cli(&["-C", "../fresh", "workspace", "new", "first"]).await.code, 0);

    app.cli(&["project", "rename", "../My shop"]).await;
    let task = app.workspace("task").await;
    assert_eq!(task.path, app.home.join("worktrees/shop/task"));
    assert_eq!(names().await, ["../My shop", "fresh", "資料"]);
    app.cli(&["project", "forget"]).await;
    assert_eq!(names().await, ["fresh", "資料"]);
    assert_eq!(states(&app).await, ["default present", "task present"]);
    assert_eq!(names().await[0], "../My shop");
}

#[tokio::test]
async fn a_project_that_was_moved_keeps_its_tasks_and_archives() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    for name in ["live", "shelved"] {
        app.files(&app.workspace(name).await).write(name, "work\n");
    }
    workspace(&app, &["archive", "shelved"]).await;
    let moved = app.repository.at(app.repository.beside("moved"));
    fs::rename(app.repository.path(), moved.path()).unwrap();
    fs::create_dir(app.repository.path()).unwrap();

    for args in
        [&["workspace", "restore", "shelved"], &["land", "-w", "shelved"], &["land", "-w", "live"]]
    {
        let output = app.cli(&[&["-C", "../moved"], &args[..]].concat()).await;
        assert_eq!(output.code, 0, "{args:?}: {}", output.stderr);
    }
    assert!(moved.has("live") && moved.has("shelved"));
}

#[tokio::test]
async fn a_moved_project_keeps_its_submodules_and_tasks_though_a_clone_takes_its_place() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let library = TestRepository::with_files([("lib.txt", "lib\n")]);
    let add = ["-c", "protocol.file.allow=always", "submodule", "add", "-q"];
    app.repository.git(&[&add[..], &[library.path().to_str().unwrap(), "lib"]].concat());
    app.repository.commit("Add a library");
    app.files(&app.workspace("task").await).write("b.txt", "work\n");
    let moved = app.repository.at(app.repository.beside("moved"));
    fs::rename(app.repository.path(), moved.path()).unwrap();
    moved.git(&["clone", "-q", ".", app.repository.path().to_str().unwrap()]);

    let output = app.cli(&["-C", "../moved", "land", "-w", "task"]).await;

    assert_eq!(output.code, 0, "{}", output.stderr);
    assert!(moved.has("b.txt") && !app.repository.has("b.txt"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_project_that_is_copied_opened_and_then_deleted_keeps_the_tasks_and_chats_of_both() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    app.model.script([testkit::says("Noted.")]);
    assert_eq!(app.cli(&["run", "-w", "default", "Remember the quince"]).await.code, 0);
    let early = app.workspace("early").await;
    app.files(&early).write("early", "work\n");
    let copy = app.repository.at(app.repository.beside("copy"));
    let mut command = std::process::Command::new("cp");
    assert!(
        command.arg("-a").args([app.repository.path(), copy.path()]).status().unwrap().success()
    );
    // Its worktree is known only to the original.
    let late = app.workspace("late").await;
    app.files(&late).write("late", "work\n");
    let there = async |args: &[&str]| {
        let output = app.cli(&[&["-C", "../copy", "--json"], args].concat()).await;
        assert_eq!(output.code, 0, "{args:?}: {}", output.stderr);
        output.json()
    };
    let own = there(&["workspace", "new", "late"]).await;
    app.repository.at(own["path"].as_str().unwrap()).write("own", "work\n");
    fs::remove_dir_all(app.repository.path()).unwrap();
    fs::create_dir(app.repository.path()).unwrap();

    for name in ["early", "late", "late-2"] {
        there(&["land", "-w", name]).await;
    }

    assert!(["early", "late", "own"].iter().all(|name| copy.has(name)));
    let chats = there(&["call", "chat.list", r#"{"workspace": "default"}"#]).await;
    assert!(chats.to_string().contains("quince"), "{chats}");
    assert_eq!(app.call::<protocol::call::project_list>(protocol::Nothing {}).await.len(), 1);
}

#[tokio::test]
async fn a_workspace_on_an_existing_branch_keeps_that_branchs_commits() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let project = &app.repository;
    project.git(&["switch", "-q", "-c", "feature/x"]);
    project.write("x.txt", "x\n");
    let theirs = project.commit("Theirs");
    project.git(&["switch", "-q", "main"]);
    project.git(&["update-ref", "refs/remotes/origin/far", "feature/x"]);
    let config = project.read(".git/config");

    for (asked, branch) in [("feature/x", "feature/x"), ("origin/far", "far")] {
        assert_eq!(workspace(&app, &["new", branch, "--branch", asked]).await["branch"], branch);
    }
    for (branch, cause) in
        [("main", "already checked out"), ("far", "already checked out"), ("no", "no branch")]
    {
        assert!(
            refusal(&app, &["workspace", "new", "x", "--branch", branch]).await.contains(cause)
        );
    }

    assert_eq!(
        app.cli(&["land", "-w", "feature/x", "--json"]).await.json()["paths"],
        json!(["x.txt"])
    );
    project.git(&["merge-base", "--is-ancestor", &theirs, "feature/x"]);
    assert_eq!(project.read(".git/config"), config);
}

#[tokio::test]
async fn the_persons_own_folders_are_never_renamed_or_removed() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    app.repository.git(&["worktree", "add", "-q", "../mine"]);
    assert_eq!(workspace(&app, &["attach", "../mine"]).await["kind"], "external");
    app.workspace("task").await;

    for name in ["default", "mine"] {
        assert!(
            refusal(&app, &["workspace", "archive", name, "--force"])
                .await
                .contains("never archived")
        );
        assert!(refusal(&app, &["workspace", "rename", name, "x"]).await.contains("never renamed"));
    }
    assert!(refusal(&app, &["workspace", "rename", "task", "mine"]).await.contains("already"));
    workspace(&app, &["rename", "task", "Fix the cart"]).await;
    workspace(&app, &["detach", "mine"]).await;
    assert_eq!(states(&app).await, ["default present", "mine archived", "fix-cart present"]);

    workspace(&app, &["purge", "mine"]).await;
    assert_eq!(app.repository.at("../mine").git(&["branch", "--show-current"]), "mine");
}

#[tokio::test]
async fn the_project_folder_commits_what_was_reviewed_and_a_refusal_leaves_the_index() {
    let app = TestApp::with_files([("a.txt", "a\n"), ("b.txt", "b\n")]).await;
    let project = &app.repository;
    let commit = async |more: &[&str]| {
        let outcome = app.cli(&[&["commit", "--json", "-m", "Work"], more].concat()).await.json();
        json!([outcome["kind"], outcome["paths"]])
    };
    assert_eq!(commit(&[]).await, json!(["empty", []]));
    project.write("a.txt", "staged\n");
    project.git(&["add", "a.txt"]);
    project.remove("b.txt");
    let reviewed = app.cli(&["changes", "--json"]).await.json()["snapshot"].clone();
    project.write("new.txt", "new\n");
    project.write("large.bin", vec![1; 3 << 20]);
    project.script(".git/hooks/pre-commit", "exit 1");
    let before = project.status();

    assert_eq!(
        commit(&["--snapshot", reviewed.as_str().unwrap()]).await,
        json!(["stale", ["new.txt"]])
    );
    assert_eq!(commit(&[]).await, json!(["hookFailed", []]));
    assert_eq!(project.status(), before);

    project.remove(".git/hooks/pre-commit");
    assert_eq!(commit(&[]).await, json!(["committed", ["a.txt", "b.txt", "new.txt"]]));
    assert_eq!(project.status(), "?? large.bin");
}

#[tokio::test]
async fn without_a_commit_there_is_no_workspace_and_the_ways_on_are_offered() {
    let app = Setup::new(TestRepository::unborn()).await.start().await;
    let said = refusal(&app, &["workspace", "new", "task"]).await;
    assert!(said.contains("no commit yet") && said.contains("--in-place"), "{said}");

    app.repository.write("a.txt", "a\n");
    assert_eq!(app.cli(&["commit", "-m", "First"]).await.code, 0);
    assert!(app.files(&app.workspace("task").await).has("a.txt"));
}

#[tokio::test]
async fn two_tasks_of_one_name_at_once_each_get_their_own() {
    let app = TestApp::with_files([]).await;
    let (a, b) = tokio::join!(app.workspace("release"), app.workspace("release"));
    assert!(a.name != b.name && a.path != b.path && a.branch != b.branch);
}

#[tokio::test]
#[cfg(unix)]
async fn hooks_and_editors_are_found_through_the_login_profile() {
    let project = TestRepository::with_files([]);
    let (tools, told) = (project.beside("home/tools"), project.beside("told"));
    project
        .write(project.beside("home/.profile"), format!("export PATH={}:$PATH\n", tools.display()));
    project.script(tools.join("prepare"), "echo ready > prepared");
    project.script(tools.join("zed"), &format!("echo \"$1\" > {}", told.display()));
    project.script(".git/hooks/post-checkout", "prepare");
    assert!(std::process::Command::new("mkfifo").arg(&told).status().unwrap().success());
    let app = Setup::new(project).await.variable("PATH", "/usr/bin:/bin").start().await;

    let task = app.workspace("task").await;
    assert_eq!((task.warnings.len(), app.files(&task).read("prepared").as_str()), (0, "ready\n"));

    let reveal = protocol::Reveal { workspace: crate::app::at(&task), editor: Some("zed".into()) };
    app.call::<protocol::call::workspace_reveal>(reveal).await;
    let opened = crate::app::patiently(tokio::fs::read_to_string(told)).await.unwrap();
    assert_eq!(opened.trim_end(), task.path.to_str().unwrap());
    assert!(
        refusal(&app, &["workspace", "open", "task", "--editor", "ed"])
            .await
            .contains("knows no editor")
    );
}

#[tokio::test]
async fn a_shortcut_file_opens_its_project_and_is_never_overwritten() {
    let app = TestApp::with_files([("a.txt", "a\n")]).await;
    let write = async || app.cli(&["--json", "project", "shortcut"]).await.json()["path"].clone();
    let path = write().await;
    let file = path.as_str().unwrap();
    assert!(file.ends_with("shop.signalbox"), "{file}");
    let opened = app.cli(&["-C", "..", "--json", "project", "open", file]).await;
    assert_eq!(opened.json()["name"], "shop");

    fs::write(file, "mine").unwrap();
    assert_eq!(write().await, path);
    assert_eq!(app.repository.read("shop.signalbox"), "mine");

    fs::remove_file(file).unwrap();
    fs::create_dir(file).unwrap();
    assert_eq!(app.cli(&["project", "shortcut"]).await.code, 1);
}
