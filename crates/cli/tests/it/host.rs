//! One host a data directory: who becomes it, and when it goes.

use model::ErrorCode;
use protocol::{Hello, SaveView, call};
use server::{Client, Home};
use testkit::TestRepository;

use crate::app::{Setup, TestApp, patiently};

async fn setup() -> Setup {
    Setup::new(TestRepository::with_files([("a.txt", "a\n")])).await
}

async fn host_pid(setup: &Setup) -> u64 {
    setup.cli(&["call", "host.info", "--json"]).await.json()["pid"].as_u64().unwrap()
}

#[tokio::test]
async fn commands_started_together_share_one_host_that_then_exits() {
    let setup = setup().await;

    let pids = futures::future::join_all((0..4).map(|_| host_pid(&setup))).await;

    assert_eq!(pids, [pids[0]; 4]);
    setup.host_has_left().await;
    assert!(!setup.home.join("host.address").exists());
    let log = std::fs::read_dir(setup.home.join("logs")).unwrap().next().unwrap().unwrap();
    assert!(std::fs::read_to_string(log.path()).unwrap().contains("stopped"));
}

#[tokio::test]
async fn an_idle_headless_host_yields_to_serve() {
    let setup = setup().await;
    host_pid(&setup).await;

    let (serve, _) = setup.serve().await;

    // If the command's session had not quite closed, `serve` takes over a moment later.
    patiently(async { while host_pid(&setup).await != u64::from(serve.id().unwrap()) {} }).await;
}

#[tokio::test]
async fn a_data_directory_too_deep_for_a_socket_works() {
    let mut setup = setup().await;
    setup.home = setup.home.join("deep ".repeat(30).trim());

    assert!(host_pid(&setup).await > 0);
}

#[tokio::test]
async fn a_database_that_cannot_be_used_is_explained_to_the_command() {
    let setup = setup().await;
    setup.repository.write(setup.home.join("signalbox.db"), "not a database ".repeat(99));

    let output = setup.cli(&["workspace", "list", "--json"]).await;

    assert_eq!((output.code, output.json()["code"].as_str()), (1, Some("storage")));
    assert!(output.stderr.contains("It was left as it is"), "{}", output.stderr);
}

#[tokio::test]
async fn another_protocol_version_is_named() {
    let app = setup().await.start().await;
    let hello =
        Hello { protocol_version: 99, directory: None, environment: None, unattended: None };

    let error = Client::dial(&Home::at(&app.home).unwrap(), &hello).await.err().unwrap();

    assert_eq!(error.code, ErrorCode::Host);
    assert!(error.message.contains("speaks protocol 1, and this client speaks 99"), "{error}");
}

#[tokio::test]
async fn a_wrong_call_says_what_was_expected() {
    let app = setup().await.start().await;

    let method = app.cli(&["call", "workspace.lst"]).await;
    let params = app.cli(&["call", "workspace.create", "{\n\"name\": 7\n}"]).await;
    let not_json = app.cli(&["call", "host.info", "{oops"]).await;

    assert_eq!([method.code, params.code, not_json.code], [1, 1, 2]);
    assert!(method.stderr.contains("workspace.list"), "{}", method.stderr);
    assert!(params.stderr.contains("name: invalid type"), "{}", params.stderr);
}

#[tokio::test]
async fn view_state_survives_a_restart() {
    let mut app = TestApp::with_files([]).await;
    for (key, value) in [("draft", Some("Half a tho")), ("tab", Some("chat")), ("tab", None)] {
        app.call::<call::view_save>(SaveView { key: key.into(), value: value.map(Into::into) })
            .await;
    }

    app.restart().await;

    let values = app.call::<call::view_load>(protocol::LoadView { keys: None }).await.values;
    assert_eq!(values, [("draft".to_owned(), "Half a tho".to_owned())].into());
}

#[tokio::test]
async fn two_sessions_that_each_set_a_member_of_one_value_keep_both_and_hear_of_each_other() {
    let app = TestApp::with_files([]).await;
    let mut watch = app.watch(protocol::Topic::View).await;
    let merge = |name: &str, json: Option<&str>| protocol::MergeView {
        key: "keys".into(),
        members: [(name.to_owned(), json.map(str::to_owned))].into(),
    };
    let (other, _) = app.dial().await;

    let (_, theirs) = tokio::join!(
        app.call::<call::view_merge>(merge("land", Some("\"F1\""))),
        other.call::<call::view_merge>(merge("stop", Some("null"))),
    );
    theirs.unwrap();
    app.call::<call::view_merge>(merge("gone", None)).await;
    assert!(app.try_call::<call::view_merge>(merge("land", Some("F2"))).await.is_err());

    let keys = Some(vec!["keys".to_owned(), "absent".to_owned()]);
    let values = app.call::<call::view_load>(protocol::LoadView { keys }).await.values;
    let stored: serde_json::Value = serde_json::from_str(&values["keys"]).unwrap();
    assert_eq!((stored, values.len()), (serde_json::json!({"land": "F1", "stop": null}), 1));
    assert_eq!(watch.until(Some).await, protocol::Event::ViewChanged { key: "keys".into() });
}
