//! `signalbox run`, with no host but the one that it starts.

use serde_json::json;
use testkit::{TestRepository, calls, says};

use crate::app::{Setup, conversation};

async fn setup() -> Setup {
    Setup::new(TestRepository::with_files([("a.txt", "old\n")])).await
}

fn rewrite() -> testkit::Step {
    calls("write", json!({"path": "a.txt", "content": "new\n"}))
}

#[tokio::test]
async fn run_changes_and_land_do_the_main_job() {
    let setup = setup().await;
    setup.model.script([rewrite(), says("Done.")]);

    let run = setup.cli(&["run", "--json", "Renew the file"]).await;
    let receipt = run.json();
    let name = receipt["workspace"].as_str().unwrap();

    assert_eq!((run.code, &receipt["outcome"], name), (0, &json!("succeeded"), "renew-file"));
    assert_eq!(
        receipt["files"],
        setup.cli(&["changes", "-w", name, "--json"]).await.json()["files"]
    );
    assert_eq!(
        receipt["usage"],
        json!({"input": 200, "output": 20, "cacheRead": 0, "cacheWrite": 0})
    );
    assert_eq!((&receipt["cost"], &receipt["error"]), (&json!(null), &json!(null)));
    assert_eq!(setup.repository.read("a.txt"), "old\n");
    assert_eq!(setup.cli(&["land", "-w", name]).await.code, 0);
    assert_eq!(setup.repository.read("a.txt"), "new\n");
}

#[tokio::test]
async fn readable_output_shows_progress_and_obeys_no_escape_sequence() {
    let setup = setup().await;
    setup.model.script([rewrite(), says("All \u{1b}]0;owned\u{7}done.")]);

    let run = setup.cli(&["run", "-w", "fix", "Renew the file"]).await;

    assert!(
        run.stderr.contains("Working in fix") && run.stderr.contains("write a.txt"),
        "{}",
        run.stderr
    );
    assert!(run.stdout.starts_with("All \u{FFFD}]0;owned\u{FFFD}done."), "{}", run.stdout);
    assert!(run.stdout.contains("1 file changed") && run.stdout.contains("M a.txt  +1 -1"));
}

#[tokio::test]
async fn continue_goes_on_with_the_latest_chat() {
    let setup = setup().await;
    setup.model.script([says("One."), says("Two."), says("Three.")]);

    setup.cli(&["run", "-w", "fix", "First"]).await;
    setup.cli(&["run", "-w", "fix", "Second"]).await;
    setup.cli(&["run", "-w", "fix", "--continue", "Third"]).await;

    let expected = [("user", "Second"), ("assistant", "Two."), ("user", "Third")];
    assert_eq!(conversation(&setup.model.requests()[2]), expected);
}

#[tokio::test]
async fn in_place_works_in_the_project_folder() {
    let setup = setup().await;
    setup.model.script([rewrite(), says("Done.")]);

    let receipt = setup.cli(&["run", "--in-place", "--json", "Renew"]).await.json();

    assert_eq!(receipt["workspace"], "default");
    assert_eq!(setup.repository.status(), " M a.txt");
}

#[tokio::test]
async fn with_nobody_to_ask_the_turn_goes_on_and_says_so() {
    let setup = setup().await;
    setup.model.script([calls("ask_user", json!({"question": "Which?"})), says("I chose.")]);

    let run = setup.cli(&["run", "Choose"]).await;

    assert_eq!(run.code, 0);
    assert!(run.stderr.contains("Nobody is there to answer"), "{}", run.stderr);
}

#[tokio::test]
async fn without_a_model_nothing_is_made_and_the_last_line_says_why() {
    let setup = setup().await;
    setup.write_config("");

    let run = setup.cli(&["run", "--json", "Renew the file"]).await;

    assert_eq!((run.code, run.json()["error"]["code"].as_str()), (1, Some("noModel")));
    assert_eq!(setup.repository.git(&["branch", "--format=%(refname:short)"]), "main");
}

#[tokio::test]
async fn wrong_usage_exits_2() {
    let setup = setup().await;
    for args in [
        &["run"][..],
        &["run", " "],
        &["run", "-w", "a", "--in-place", "Go"],
        &["run", "--continue", "Go"],
        &["run", "--max-cost", "lots", "Go"],
        &["rnu"],
    ] {
        assert_eq!(setup.cli(args).await.code, 2, "{args:?}");
    }
}
