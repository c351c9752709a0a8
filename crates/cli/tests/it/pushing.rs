//! Pushing to a real bare remote, whose forge has no token.

use serde_json::Value;
use testkit::TestRepository;

use crate::app::{Setup, TestApp};
use crate::queue::history;

struct Hosted {
    app: TestApp,
    bare: TestRepository,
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
    Hosted { app: Setup::new(folder).await.variable("PATH", path).start().await, bare }
}

async fn push(app: &TestApp, more: &[&str]) -> Value {
    app.cli(&[&["push", "-w", "task", "--json"], more].concat()).await.json()
}

#[tokio::test]
async fn a_push_is_the_persons_commits_and_never_forces() {
    let Hosted { app, bare } = hosted("git@github.invalid:acme/shop.git").await;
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
    assert_eq!(pushed["problem"], Value::Null);
    files.write("b.txt", "two\n");
    assert_eq!(push(&app, &["-m", "Second", "--no-request"]).await["page"], Value::Null);
    assert_eq!(push(&app, &["--no-request"]).await["commit"], files.head());

    assert_eq!(history(&bare, "main..task"), ["Second by Test, signed", "First by Test, signed"]);
    assert_eq!((bare.git(&["show", "task:b.txt"]), files.status()), ("two".into(), "".into()));
    assert_eq!((folder.head(), folder.read(".git/config")), (start, config));

    let theirs = bare.git(&["commit-tree", "task^{tree}", "-p", "task", "-m", "Theirs"]);
    bare.git(&["update-ref", "refs/heads/task", &theirs]);
    files.write("b.txt", "three\n");
    push(&app, &[]).await;
    assert_eq!(
        (bare.git(&["rev-parse", "task^"]), bare.git(&["show", "task:b.txt"])),
        (theirs, "three".into())
    );
}

#[tokio::test]
async fn without_a_remote_nothing_is_committed() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let files = app.files(&app.edited("task", &[("a.txt", "new\n")]).await);
    assert!(push(&app, &[]).await["hint"].as_str().unwrap().contains("git remote add"));
    assert_eq!(files.status(), " M a.txt");
}
