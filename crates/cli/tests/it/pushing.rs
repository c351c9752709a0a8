//! Pushing to a real bare remote. Scripts stand in for `gh` and `glab`.

use serde_json::{Value, json};
use testkit::TestRepository;

use crate::app::{Setup, TestApp};
use crate::queue::history;

/// Notes its arguments, lists nothing until a request is made, and shows what `view.json` holds.
const TOOL: &str = r#"cd "$(dirname "$0")"; printf '%s\n' "$*" >> calls
case "$2" in
  list) if [ -e made ]; then echo "[$(cat view.json)]"; else echo '[]'; fi ;;
  create) touch made ;;
  view) cat view.json ;;
esac"#;

struct Hosted {
    app: TestApp,
    bare: TestRepository,
    /// First on the PATH.
    tools: TestRepository,
}

/// git takes `url` to mean a bare repository beside the project, so nothing leaves the machine.
async fn hosted(url: &str) -> Hosted {
    let folder = TestRepository::with_files([("a.txt", "old\n")]);
    let (bare, tools) = (folder.at(folder.beside("bare.git")), folder.at(folder.beside("bin")));
    folder.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    folder.git(&["remote", "add", "origin", url]);
    folder.git(&["config", &format!("url.{}.insteadOf", bare.path().display()), url]);
    for name in ["gh", "glab"] {
        tools.script(name, "echo 'not signed in' >&2; exit 1");
    }
    let path = format!("{}:{}", tools.path().display(), std::env::var("PATH").unwrap());
    Hosted { app: Setup::new(folder).await.variable("PATH", path).start().await, bare, tools }
}

async fn push(app: &TestApp, more: &[&str]) -> Value {
    app.cli(&[&["push", "-w", "task", "--json"], more].concat()).await.json()
}

#[tokio::test]
async fn a_push_is_the_persons_commits_and_never_forces() {
    let Hosted { app, bare, .. } = hosted("git@github.invalid:acme/shop.git").await;
    let files = app.files(&app.edited("task", &[("b.txt", "one\n")]).await);
    let (folder, start) = (&app.repository, app.repository.head());
    app.sign();
    let config = folder.read(".git/config");
    folder.script(".git/hooks/pre-commit", "echo lint; exit 1");
    assert_eq!(push(&app, &[]).await["kind"], "hookFailed");
    assert_eq!((files.head(), bare.git(&["branch", "--list", "task"])), (start.clone(), "".into()));
    folder.remove(".git/hooks/pre-commit");

    let pushed = push(&app, &["-m", "First"]).await;
    assert_eq!(pushed["page"], "https://github.invalid/acme/shop/compare/main...task");
    assert_eq!(pushed["problem"]["message"], "gh failed: not signed in");
    files.write("b.txt", "two\n");
    assert_eq!(push(&app, &["-m", "Second", "--no-request"]).await["page"], Value::Null);
    assert_eq!(push(&app, &["--no-request"]).await["commit"], files.head());

    assert_eq!(history(&bare, "main..task"), ["Second by Test, signed", "First by Test, signed"]);
    assert_eq!((bare.git(&["show", "task:b.txt"]), files.status()), ("two".into(), "".into()));
    assert_eq!((folder.head(), folder.read(".git/config")), (start, config));

    let theirs = bare.git(&["commit-tree", "task^{tree}", "-p", "task", "-m", "Theirs"]);
    bare.git(&["update-ref", "refs/heads/task", &theirs]);
    files.write("b.txt", "three\n");
    assert!(push(&app, &[]).await["hint"].as_str().unwrap().contains("git pull"));
    assert_eq!(bare.git(&["rev-parse", "task"]), theirs);
}

#[tokio::test]
async fn gh_opens_one_request_and_its_checks_reach_the_inbox() {
    let Hosted { app, tools, .. } = hosted("https://me:secret@github.invalid/acme/shop.git").await;
    let workspace = app.edited("task", &[("a.txt", "new\n")]).await;
    tools.script("gh", TOOL);
    let shows = |state: &str, last: Value| {
        let checks = json!([{"status": "COMPLETED", "conclusion": "SUCCESS"}, last]);
        let url = "https://github.invalid/acme/shop/pull/7";
        let request = json!({"number": 7, "url": url, "state": state, "isDraft": false, "statusCheckRollup": checks});
        tools.write("view.json", request.to_string());
    };
    shows("OPEN", json!({"status": "IN_PROGRESS", "conclusion": ""}));

    let request = push(&app, &["--message=--help $(x)\n\nWhy."]).await["request"].clone();
    assert_eq!([&request["state"], &request["checks"]], ["open", "pending"]);
    push(&app, &[]).await;
    let calls = tools.read("calls");
    let made: Vec<_> = calls.lines().filter(|call| call.contains("create")).collect();
    let repository = "--repo=https://github.invalid/acme/shop";
    let create =
        format!("pr create {repository} --head=task --title=--help $(x) --body=Why. --base=main");
    assert_eq!(made, [create]);

    // Someone who subscribes is told without asking.
    shows("OPEN", json!({"status": "COMPLETED", "conclusion": "SUCCESS"}));
    let mut watch = app.signals(&workspace).await;
    watch.signals_show(|it| json!(it.workspaces[1].request)["checks"] == "passed").await;
    shows("MERGED", json!({"state": "FAILURE"}));
    let request = push(&app, &["--status"]).await;
    assert_eq!([&request["state"], &request["checks"]], ["merged", "failed"]);
    watch.signals_show(|it| json!(it.workspaces[1].request) == request).await;
}

#[tokio::test]
async fn glab_serves_a_forge_that_it_is_signed_in_to() {
    let Hosted { app, tools, .. } = hosted("ssh://git@code.invalid:2222/team/web/shop.git").await;
    app.edited("task", &[("a.txt", "new\n")]).await;
    let unserved = push(&app, &[]).await;
    assert!(unserved["page"].is_string() && unserved["problem"].is_null(), "{unserved}");
    tools.script("glab", TOOL);
    let url = "https://code.invalid/team/web/shop/-/merge_requests/3";
    let pipeline = json!({"status": "success"});
    let view = json!({"id": 99, "iid": 3, "web_url": url, "state": "opened", "draft": true, "head_pipeline": pipeline});
    tools.write("view.json", view.to_string());

    let request = push(&app, &["--draft"]).await["request"].clone();

    let seen = ["forge", "number", "url", "state", "checks"].map(|field| request[field].clone());
    assert_eq!(json!(seen), json!(["gitlab", 3, url, "draft", "passed"]));
    let create =
        "--source-branch=task --title=task --description= --yes --target-branch=main --draft";
    assert!(tools.read("calls").contains(create));
}

#[tokio::test]
async fn without_a_remote_nothing_is_committed() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let files = app.files(&app.edited("task", &[("a.txt", "new\n")]).await);
    assert!(push(&app, &[]).await["hint"].as_str().unwrap().contains("git remote add"));
    assert_eq!(files.status(), " M a.txt");
}
