//! Where keys come from and where they never go. Only on Linux can a test have its own keychain.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Stdio;

use model::{ErrorCode, Outcome};
use protocol::{Imported, NamedProvider, Nothing, call};
use serde_json::json;
use testkit::{TestRepository, calls, fails, says};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::app::{Output, Setup, finish, patiently};

const STORED: &str = "sk-stored-4f9a1c";
const EXPORTED: &str = "sk-exported-77b2e0";

async fn setup() -> Setup {
    let setup = Setup::new(TestRepository::with_files([("a.txt", "a\n")])).await;
    setup.write_config(&(setup.model.config() + "api_key_env = \"LOCAL_KEY\"\n"));
    setup
}

/// Starts a bus at the address that the test's commands have, and an unlocked GNOME Keyring on it.
pub(crate) async fn keychain(setup: &Setup) -> [Child; 2] {
    let (bus, config) = (setup.bus_address(), setup.repository.beside("bus.conf"));
    let allowed = r#"<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>"#;
    let policy = format!(r#"<policy context="default">{allowed}</policy>"#);
    setup
        .repository
        .write(&config, format!("<busconfig><listen>{bus}</listen>{policy}</busconfig>"));
    let program = |name: &str, args: &[&str]| {
        let mut command = Command::new(name);
        command.args(args).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.envs(setup.repository.variables()).env("DBUS_SESSION_BUS_ADDRESS", &bus);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.kill_on_drop(true);
        command
    };
    let missing = "dbus and gnome-keyring, which `cargo xtask test` installs";
    let mut daemon = program("dbus-daemon", &["--print-address", "--config-file"]);
    let mut daemon = daemon.arg(config).spawn().expect(missing);
    let mut printed = BufReader::new(daemon.stdout.take().unwrap()).lines();
    patiently(printed.next_line()).await.unwrap();

    let options = ["--foreground", "--unlock", "--components=secrets"];
    let mut keyring = program("gnome-keyring-daemon", &options).spawn().expect(missing);
    keyring.stdin.take().unwrap().write_all(b"test").await.unwrap();
    let ping =
        ["--print-reply", "--dest=org.freedesktop.secrets", "/", "org.freedesktop.DBus.Peer.Ping"];
    patiently(async { while finish(program("dbus-send", &ping)).await.code != 0 {} }).await;
    [keyring, daemon]
}

async fn auth_set(setup: &Setup, provider: &str, typed: &str) -> Output {
    let input = setup.repository.beside("typed");
    setup.repository.write(&input, typed);
    let mut command = setup.command(&["auth", "set", provider, "--json"]);
    command.stdin(std::fs::File::open(&input).unwrap());
    std::fs::remove_file(input).unwrap();
    finish(command).await
}

fn last_key(setup: &Setup) -> Option<String> {
    let sent = setup.model.received().pop().unwrap();
    Some(sent.headers.get("authorization")?.as_str()?.replace("Bearer ", ""))
}

#[track_caller]
fn assert_no_key_in(path: &Path) {
    if path.is_dir() {
        path.read_dir().unwrap().for_each(|entry| assert_no_key_in(&entry.unwrap().path()));
    } else if let Ok(bytes) = std::fs::read(path) {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains(STORED) && !text.contains(EXPORTED), "{}", path.display());
    }
}

#[tokio::test]
async fn a_key_makes_the_round_trip_through_gnome_keyring() {
    let setup = setup().await;
    let _keychain = keychain(&setup).await;
    let mut app = setup.start().await;
    app.model.script(vec![says("Hello."); 3]);
    let run = ["run", "--in-place", "Hi"];

    let stored = auth_set(&app, "local", &format!("\u{feff} {STORED}\r\n")).await;
    assert_eq!(stored.json(), json!({"changed": true, "keySource": {"kind": "keychain"}}));
    app.restart().await;
    app.cli(&run).await;
    assert_eq!(last_key(&app).as_deref(), Some(STORED));

    let mut exporting = app.command(&run);
    exporting.env("LOCAL_KEY", EXPORTED);
    finish(exporting).await;
    assert_eq!(last_key(&app).as_deref(), Some(EXPORTED));

    let remove = ["auth", "remove", "local", "--json"];
    assert_eq!(app.cli(&remove).await.json()["changed"], true);
    app.restart().await;
    app.cli(&run).await;
    assert_eq!(
        (last_key(&app), app.cli(&remove).await.json()["changed"].as_bool()),
        (None, Some(false))
    );

    for (provider, typed, words) in
        [("local", "", "No key came"), ("local", "a b", "a space"), ("lcoal", "k", "It has: local")]
    {
        let refused = auth_set(&app, provider, typed).await;
        assert!(refused.code == 1 && refused.stderr.contains(words), "{}", refused.stderr);
    }
}

#[tokio::test]
async fn with_no_keychain_a_key_is_refused_and_written_nowhere() {
    let setup = setup().await;
    let save =
        json!({"id": "new", "api": "gemini", "baseUrl": setup.model.base_url(), "key": STORED});

    let refused = auth_set(&setup, "local", STORED).await;
    let unsaved = setup.cli(&["call", "provider.save", &save.to_string(), "--json"]).await;

    for Output { code, stderr, .. } in [refused, unsaved] {
        assert!(code == 1 && stderr.contains("No keychain") && stderr.contains("environment"));
    }
    assert_eq!(setup.cli(&["doctor", "--json"]).await.json()["keychain"]["ok"], false);
    assert_no_key_in(&setup.repository.beside(""));
}

#[tokio::test]
async fn a_key_reaches_no_file_no_result_and_no_command_of_the_agent() {
    let setup = setup().await.variable("LOCAL_KEY", EXPORTED).variable("GROQ_API_KEY", EXPORTED);
    let _keychain = keychain(&setup).await;
    let app = setup.start().await;
    let (_, chat) = app.task().await;
    let save = json!({
        "id": "kept", "api": "anthropic-messages", "baseUrl": app.model.base_url(), "key": STORED,
    });
    let echo = |key: &str| fails(401, &format!("Incorrect API key: {key}"));
    app.model.script([calls("shell", json!({"command": "env"})), echo(EXPORTED), echo(STORED)]);

    let receipt = app.turn(&chat, "Show the environment").await;
    let mut shown = json!([receipt, app.items(&chat).await, app.model.requests()]).to_string();
    for (method, params) in [
        ("provider.save", save),
        ("provider.test", json!({"provider": "kept"})),
        ("provider.setKey", json!({"provider": "kept", "key": [STORED]})),
        ("provider.setKey", json!({"provider": "kept", "key": format!("{STORED} x")})),
        ("provider.list", json!({})),
        ("model.list", json!({})),
        ("host.doctor", json!({})),
        ("chat.request", json!({"chat": chat})),
        ("chat.export", json!({"chat": chat})),
    ] {
        let output = app.cli(&["call", method, &params.to_string()]).await;
        shown += &(output.stdout + &output.stderr);
    }

    assert_eq!((receipt.outcome, receipt.error.unwrap().code), (Outcome::Failed, ErrorCode::Auth));
    assert_eq!(app.model.received()[2].headers["x-api-key"], STORED);
    assert!(shown.contains("SHELL=") && shown.contains("key: [key]"), "{shown}");
    assert!(!shown.contains(STORED) && !shown.contains(EXPORTED), "{shown}");
    assert_no_key_in(&app.repository.beside(""));
}

#[tokio::test]
async fn a_shared_key_reaches_the_agents_commands() {
    let setup = setup().await.variable("HF_TOKEN", EXPORTED);
    setup.write_config(&format!("shared_keys = ['HF_TOKEN']\n{}", setup.model.config()));
    setup.model.script([calls("shell", json!({"command": "echo $HF_TOKEN > f"})), says("Done.")]);

    setup.cli(&["run", "--in-place", "Go"]).await;

    assert_eq!(setup.repository.read("f").trim(), EXPORTED);
}

#[tokio::test]
async fn a_key_from_the_login_shell_serves_an_app_started_without_it() {
    let setup = setup().await;
    let profile = setup.repository.beside("home/.profile");
    setup.repository.write(profile, format!("echo Welcome\nexport LOCAL_KEY={EXPORTED}\n"));
    setup.model.script([says("OK")]);
    let app = setup.start().await;

    let tested = app.call::<call::provider_test>(NamedProvider { provider: "local".into() }).await;

    assert_eq!((&*tested.model, last_key(&app).as_deref()), ("local/scripted", Some(EXPORTED)));
}

#[tokio::test]
async fn a_pi_set_up_is_imported_ready_to_chat_and_only_once() {
    let setup = setup().await;
    let _keychain = keychain(&setup).await;
    setup.write_config("# Mine\n");
    let own = json!({
        "baseUrl": setup.model.base_url().trim_end_matches("/v1"), "api": "anthropic-messages",
        "apiKey": STORED, "models": [{"id": "m.1", "cost": {"input": 1, "output": 10}}],
    });
    let auth = json!({
        "groq": {"type": "api_key", "key": "$MY_GROQ"},
        "xai": {"type": "api_key", "key": "!pass xai"},
        "anthropic": {"type": "oauth", "access": EXPORTED},
    });
    for (file, text) in [
        ("models.json", format!("\u{feff}// Mine\r\n{{\"providers\": {{\"own\": {own},}}}}")),
        ("auth.json", auth.to_string()),
        ("settings.json", json!({"defaultProvider": "own", "defaultModel": "m.1"}).to_string()),
    ] {
        setup.repository.write(setup.repository.beside("home/.pi/agent").join(file), text);
    }
    setup.model.require_key(STORED);
    setup.model.script([says("Hello.")]);
    let app = setup.start().await;

    let first = app.call::<call::provider_import_pi>(Nothing {}).await;
    let again = app.call::<call::provider_import_pi>(Nothing {}).await;
    let receipt = app.turn(&app.task().await.1, "Hi").await;

    assert_eq!([first.providers.join(" "), first.keys.join(" ")], ["groq own", "own"]);
    let skipped: Vec<_> = first.skipped.iter().map(|it| it.provider.as_str()).collect();
    assert_eq!(skipped, ["xai", "anthropic"]);
    assert_eq!(Imported { skipped: Vec::new(), ..again }, Imported::default());
    assert_eq!((receipt.outcome, receipt.cost), (Outcome::Succeeded, Some(0.0002)));
    assert_no_key_in(&app.home);
}

#[tokio::test]
async fn a_secret_in_a_header_is_masked_when_the_server_repeats_it() {
    let setup = setup().await.variable("TEAM_TOKEN", EXPORTED);
    let headers = "headers = { x-team = 'Bearer {TEAM_TOKEN}' }";
    let config = setup.model.config().replace("base_url", &format!("{headers}\nbase_url"));
    setup.write_config(&config);
    let app = setup.start().await;
    let (_, chat) = app.task().await;
    app.model.script([fails(400, &format!("Unknown team {EXPORTED}"))]);

    let error = app.turn(&chat, "Go").await.error.unwrap();

    assert!(error.message.contains("Unknown team [key]"), "{error}");
}
