//! A language server is exact, is confined, and costs only its own answers when it fails.

use serde_json::{Value, json};
use testkit::TestRepository;

use crate::app::{Setup, TestApp};

async fn with_server(manner: &str) -> (TestApp, model::Workspace) {
    let files = [("cart.py", "def total():\n    pass\n\ntotal()\n")];
    let setup = Setup::new(TestRepository::with_files(files))
        .await
        .variable("SECRET_TOKEN", "hunter2hunter2");
    let script =
        dunce::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/../testkit/servers/lsp.mjs"));
    let command = json!(["node", script.unwrap(), manner]);
    setup.write_config(&format!(
        "{}\n[language_servers]\npython = {command}\n",
        setup.model.config()
    ));
    let app = setup.start().await;
    let task = app.workspace("task").await;
    (app, task)
}

async fn ask(app: &TestApp, method: &str, wait: bool) -> Value {
    app.rpc(
        method,
        json!({ "workspace": "task", "path": "cart.py", "line": 4, "column": 2, "wait": wait }),
    )
    .await
}

#[tokio::test]
async fn a_server_answers_for_the_present_files_and_cannot_write_them() {
    let (app, task) = with_server("works").await;
    let diagnostics = async || {
        app.rpc("code.diagnostics", json!({ "workspace": "task", "path": "cart.py" })).await["diagnostics"].clone()
    };
    assert_eq!(diagnostics().await, json!([]));
    let found = ask(&app, "code.definition", true).await;
    assert_eq!(
        [&found["locations"][0]["line"], &found["byName"]],
        [&json!(2), &json!(false)],
        "{found}"
    );
    assert!(ask(&app, "code.hover", true).await.to_string().contains("without the secret"));

    let base = app.sb("changes -w task").await["base"].clone();
    app.files(&task).write("cart.py", "def total():\n    return 1\n\ntotal()\n");
    assert_eq!(
        diagnostics().await,
        json!([{ "line": 2, "endLine": 2, "severity": "error", "message": "35 long" }])
    );
    let old = json!({ "workspace": "task", "path": "cart.py", "line": 4, "snapshot": base, "wait": true });
    assert_eq!(app.rpc("code.definition", old).await["locations"][0]["line"], 1);
}

#[tokio::test]
async fn a_place_outside_the_workspace_is_named_and_not_read() {
    let found = ask(&with_server("leaves").await.0, "code.definition", true).await;
    assert_eq!([&found["locations"], &found["outside"]], [&json!([]), &json!("/etc/hostname:2")]);
}

#[tokio::test]
async fn a_server_that_hangs_crashes_or_floods_leaves_the_answer_to_the_index() {
    for (manner, said) in [
        ("hangs", "starting"),
        ("crashes", "out of cheese"),
        ("floods", "too much"),
        ("lies", "too much"),
    ] {
        let (app, _) = with_server(manner).await;
        for _ in 0..2 {
            let found = ask(&app, "code.definition", manner != "hangs").await;
            assert_eq!(
                [&found["locations"][0]["line"], &found["byName"]],
                [&json!(1), &json!(true)]
            );
            assert!(found["server"].to_string().contains(said), "{manner}: {found}");
        }
    }
}

#[tokio::test]
async fn a_mistake_in_the_settings_is_why_no_server_answers() {
    let setup = Setup::new(TestRepository::with_files([("cart.py", "\n\n\ntotal()\n")])).await;
    setup.write_config("[language_servers]\npython = pylsp\n");
    let app = setup.start().await;
    app.workspace("task").await;
    let found = ask(&app, "code.definition", true).await;
    assert!(found["server"]["why"].to_string().contains("config.toml"), "{found}");
}
