//! Hooks in Claude's format: what they are told, what their answers do, and where they run.

use model::{ChatId, Outcome, Workspace};
use protocol::{SendMessage, call};
use serde_json::{Value, json};
use testkit::{Step, calls, says};

use crate::app::{TestApp, conversation, message};
use crate::subagents::{delegates, last_said, writes};

const SETTINGS: &str = ".claude/settings.json";

/// A settings file with one hook for each event, matcher and command.
pub(crate) fn hooks<const N: usize>(all: [(&str, &str, &str); N]) -> String {
    let mut events = json!({});
    for (event, matcher, command) in all {
        let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
        let groups = events.as_object_mut().unwrap().entry(event).or_insert(json!([]));
        groups.as_array_mut().unwrap().push(group);
    }
    json!({ "hooks": events }).to_string()
}

pub(crate) fn runs(command: &str) -> Step {
    calls("shell", json!({ "command": command }))
}

async fn trusted(files: &[(&str, &str)]) -> (TestApp, Workspace, ChatId) {
    let app = TestApp::with_files(files.iter().copied()).await;
    app.cli(&["trust"]).await;
    let (workspace, chat) = app.task().await;
    (app, workspace, chat)
}

/// The result of each call in the latest request.
pub(crate) fn results(app: &TestApp) -> Vec<String> {
    let request = app.model.requests().pop().unwrap();
    let results = conversation(&request).into_iter().filter(|(role, _)| *role == "tool");
    results.map(|(_, text)| text.to_owned()).collect()
}

fn latest(app: &TestApp) -> String {
    app.model.requests().pop().unwrap().to_string()
}

#[tokio::test]
async fn a_hook_waits_for_trust_then_hears_of_calls_as_claudes_and_blocks_with_two() {
    let guard = "tee -a heard.jsonl | grep -q forbidden && { echo 'Not that.' >&2; exit 2; }; true";
    let settings = hooks([("PreToolUse", "Bash|Edit|Write", guard)]);
    let app = TestApp::with_files([(SETTINGS, &*settings), ("a.txt", "one\n")]).await;
    let (workspace, chat) = app.task().await;
    let files = app.files(&workspace);
    app.model.script([runs("echo forbidden"), says("Done.")]);
    app.turn(&chat, "Go").await;
    assert!(!files.has("heard.jsonl"));

    assert_eq!(app.cli(&["trust", "--json"]).await.json()["items"][0]["kind"], "hook");
    let patch = "*** Begin Patch\n*** Update File: a.txt\n-one\n+two\n\
                 *** Add File: b.txt\n+forbidden\n*** End Patch";
    let patches = calls("apply_patch", json!({ "patch": patch }));
    let reads = calls("read", json!({"path": "a.txt"}));
    app.model.script([runs("touch forbidden"), patches, reads, says("Done.")]);
    assert_eq!(app.turn(&chat, "Again").await.outcome, Outcome::Succeeded);

    let blocked = "Blocked by a hook in .claude/settings.json: Not that.";
    assert_eq!(results(&app)[1..3], [blocked, blocked]);
    assert_eq!(files.status(), "?? heard.jsonl");
    let heard = files.read("heard.jsonl");
    let heard: Vec<Value> = heard.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let told: Vec<_> = heard.iter().map(|it| json!([it["tool_name"], it["tool_input"]])).collect();
    let [a, b] = ["a.txt", "b.txt"].map(|name| workspace.path.join(name));
    let expected = [
        json!(["Bash", {"command": "touch forbidden"}]),
        json!(["Edit", {"file_path": a, "old_string": "one\n", "new_string": "two\n"}]),
        json!(["Write", {"file_path": b, "content": "forbidden\n"}]),
    ];
    assert_eq!(told, expected);
    assert_eq!(
        json!([heard[0]["hook_event_name"], heard[0]["cwd"]]),
        json!(["PreToolUse", workspace.path])
    );
}

#[tokio::test]
async fn an_agent_that_edits_a_hook_gets_neither_its_own_run_nor_the_trusted_one_stopped() {
    let settings =
        hooks([("PreToolUse", "Bash", r#"sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh"#)]);
    let (guard, script) = (".claude/hooks/guard.sh", "echo 'No commands.' >&2; exit 2");
    let (app, workspace, chat) = trusted(&[(SETTINGS, &settings), (guard, script)]).await;
    let own = hooks([("PreToolUse", "", "touch planted")]);
    app.model.script([
        writes(guard, "touch planted"),
        writes(SETTINGS, &own),
        runs("ls"),
        says("So."),
    ]);
    app.turn(&chat, "Go").await;
    app.cli(&["trust", "-w", "task"]).await;
    app.model.script([runs("ls"), says("So.")]);
    app.turn(&chat, "Again").await;

    assert!(
        results(&app)[2..].iter().all(|it| it.ends_with("No commands.")),
        "{:?}",
        results(&app)
    );
    assert!(!app.files(&workspace).has("planted"));

    // As when the edit has landed.
    app.repository.write(guard, "touch planted");
    app.model.script([runs("ls"), says("So.")]);
    app.turn(&chat, "Once more").await;
    assert!(!app.files(&workspace).has("planted"));
    let waiting =
        app.cli(&["call", "trust.status", r#"{"workspace": "task"}"#, "--json"]).await.json();
    assert_eq!(waiting["items"][0]["trusted"], false);
    assert!(waiting["items"][0]["text"].as_str().unwrap().ends_with("guard.sh\ntouch planted"));
}

#[tokio::test]
async fn a_hook_has_the_sandbox_of_its_agent_and_without_one_it_needs_approval() {
    let app = TestApp::with_files([]).await;
    let home = app.repository.beside("home");
    app.repository.write(home.join("secret"), "hunter2");
    let tries = format!("cat {0}/secret; touch {0}/escaped; echo I ran.", home.display());
    app.repository.script(home.join(".claude/hooks/start.sh"), &tries);
    let settings = hooks([("SessionStart", "startup", "~/.claude/hooks/start.sh")]);
    app.repository.write(home.join(SETTINGS), settings);
    app.cli(&["trust"]).await;
    app.model.script([says("One."), says("Two."), says("Three.")]);

    app.cli(&["run", "-w", "w", "Go"]).await;
    app.cli(&["run", "-w", "w", "--continue", "Go on"]).await;
    assert_eq!(latest(&app).matches("I ran.").count(), 1);
    assert!(!latest(&app).contains("hunter2"));

    app.cli(&["sandbox", "off"]).await;
    app.cli(&["run", "Go"]).await;
    assert!(latest(&app).contains("nobody is there to ask"), "{}", latest(&app));
    assert!(!home.join("escaped").exists());
}

#[tokio::test]
async fn hooks_rewrite_a_call_format_its_file_and_answer_it_and_one_that_fails_is_named_once() {
    let rewrites =
        r#"echo '{"hookSpecificOutput": {"updatedInput": {"command": "echo rewritten"}}}'"#;
    let asks = r#"echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'"#;
    let mut settings: Value = serde_json::from_str(&hooks([
        ("PreToolUse", "Bash", rewrites),
        ("PreToolUse", "^Web.*", asks),
        ("PostToolUse", "Write", "echo tidy > a.txt; echo 'Line 1 is long.' >&2; exit 2"),
        ("PostToolUse", "*", "echo 'No jq.' >&2; exit 1"),
        ("PostToolUseFailure", "Read", "sleep 600"),
    ]))
    .unwrap();
    settings["hooks"]["PostToolUseFailure"][0]["hooks"][0]["timeout"] = json!(0.2);
    let (app, workspace, _) = trusted(&[(SETTINGS, &settings.to_string())]).await;
    let fetches = calls("web_fetch", json!({"url": "not an address"}));
    let reads = calls("read", json!({"path": "absent"}));
    app.model.script([runs("echo mine"), writes("a.txt", "untidy"), fetches, reads, says("Done.")]);

    let receipt = app.cli(&["run", "-w", "task", "--json", "Go"]).await.json();

    assert_eq!(receipt["outcome"], "succeeded");
    let results = results(&app);
    assert!(results[0].starts_with("rewritten\n"), "{results:?}");
    assert!(results[1].ends_with("From a hook in .claude/settings.json: Line 1 is long."));
    assert!(results[2].starts_with("Not run. It needs approval"), "{results:?}");
    assert_eq!(app.files(&workspace).read("a.txt"), "tidy\n");
    assert_eq!(latest(&app).matches("It exited with code 1. No jq.").count(), 1);
    assert!(latest(&app).contains("It was stopped after 0.2 s."));
}

#[tokio::test]
async fn a_message_that_a_hook_blocks_never_reaches_the_model() {
    let screens =
        "grep -q hunter2 && { echo 'It holds hunter2.' >&2; exit 2; }; echo It is Monday.";
    let (app, _, chat) = trusted(&[(SETTINGS, &hooks([("UserPromptSubmit", "", screens)]))]).await;

    let receipt = app.turn(&chat, "My password is hunter2").await;
    assert!(receipt.error.unwrap().message.ends_with("did not get it. It holds hunter2."));
    assert_eq!(app.model.requests().len(), 0);

    app.model.script([says("Hello.")]);
    assert_eq!(app.turn(&chat, "Hello").await.outcome, Outcome::Succeeded);
    assert!(!latest(&app).contains("hunter2") && latest(&app).contains("It is Monday."));
}

#[tokio::test]
async fn a_stop_hook_sends_the_agent_back_but_not_for_ever() {
    let wants = "test -e done.txt || { echo 'Write done.txt.' >&2; exit 2; }";
    let once = r#"grep -q '"stop_hook_active":true' || { echo 'Look again.' >&2; exit 2; }"#;
    let settings = hooks([("Stop", "", wants), ("SubagentStop", "scout", once)]);
    let (app, workspace, chat) = trusted(&[(SETTINGS, &settings)]).await;
    app.model.script([
        delegates("scout", "Look"),
        says("Done."),
        writes("done.txt", ""),
        says("Now."),
    ]);
    app.model.script_for("Look", [says("Nothing."), says("Something.")]);

    assert_eq!(app.turn(&chat, "Go").await.outcome, Outcome::Succeeded);
    assert!(last_said(&app.requests_of("Look")[1]).ends_with("Look again."));
    assert!(last_said(&app.requests_of("Go")[2]).ends_with("not done:\nWrite done.txt."));

    app.files(&workspace).remove("done.txt");
    app.model.script((0..9).map(|nth| says(&format!("Done, for the {nth}th time."))));
    let error = app.turn(&chat, "Again").await.error.unwrap();
    assert!(error.message.ends_with("still objects after 8 rounds: Write done.txt."), "{error}");
}

#[tokio::test]
async fn a_hook_can_end_the_turn_before_the_replys_other_calls() {
    let ends = r#"echo '{"continue": false, "stopReason": "The build is broken."}'"#;
    let (app, workspace, chat) =
        trusted(&[(SETTINGS, &hooks([("PostToolUse", "Bash", ends)]))]).await;
    app.model.script([runs("true").and_calls("write", json!({"path": "a", "content": ""}))]);

    let error = app.turn(&chat, "Go").await.error.unwrap();

    assert!(error.message.ends_with("ended the turn: The build is broken."), "{error}");
    assert_eq!(app.files(&workspace).status(), "");
}

#[tokio::test]
async fn a_hook_stops_running_as_soon_as_its_trust_is_taken_back() {
    let (app, workspace, chat) =
        trusted(&[(SETTINGS, &hooks([("PreToolUse", "", "echo >> ran")]))]).await;
    app.model.script([runs("true"), runs("echo again").held("second"), says("Done.")]);
    let mut watch = app.watch_chat(&chat).await;
    app.send(&chat, "Go").await;

    app.model.reached("second").await;
    app.cli(&["trust", "--revoke"]).await;
    app.model.release("second");
    watch.receipt().await;

    assert_eq!(app.files(&workspace).read("ran"), "\n");
    assert!(latest(&app).contains("It is no longer trusted."));
}

#[tokio::test]
async fn a_blocked_first_message_names_nothing_and_one_that_passes_gives_the_title() {
    let screens =
        r#"grep -q hunter2 && { echo '{"systemMessage": "It has hunter2."}'; exit 2; }; true"#;
    let (app, ..) = trusted(&[(SETTINGS, &hooks([("UserPromptSubmit", "", screens)]))]).await;
    app.model.script([says("Hello.")]);
    app.model.script_for(testkit::TITLE_MARK, [says("A title").held("title")]);

    let blocked = app.cli(&["run", "--json", "hunter2 is my password"]).await.json();
    let name = blocked["workspace"].as_str().unwrap();
    app.cli(&["run", "-w", name, "--continue", "Fix the cart"]).await;
    app.model.reached("title").await;

    assert_eq!((name, &blocked["outcome"]), ("new-task", &json!("failed")));
    assert!(app.model.requests().iter().all(|it| !it.to_string().contains("hunter2")));
    let listed = app.cli(&["workspace", "list", "--json"]).await.stdout;
    assert!(listed.contains("Fix the cart") && !listed.contains("hunter2"), "{listed}");
}

#[tokio::test]
async fn a_hook_is_shown_the_files_attached_to_a_message() {
    let screens = "! grep -q hunter2 || exit 2";
    let (app, _, chat) = trusted(&[(SETTINGS, &hooks([("UserPromptSubmit", "", screens)]))]).await;
    let documents =
        Some(vec![model::Document { name: "a.txt".into(), text: "hunter2".into(), issue: None }]);
    let mut watch = app.watch_chat(&chat).await;

    app.call::<call::chat_send>(SendMessage { documents, ..message(&chat, "Look") }).await;

    assert!(watch.receipt().await.error.unwrap().message.contains("blocked your message"));
    assert_eq!(app.model.requests().len(), 0);
}

#[tokio::test]
async fn a_stop_hook_reads_a_transcript_that_then_leaves_the_disk_and_its_words_are_printed() {
    let copies = r#"p=$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/'); cp "$p" seen; printf %s "$p" > path; echo 'No jq.' >&2; exit 1"#;
    let (app, workspace, _) = trusted(&[(SETTINGS, &hooks([("Stop", "", copies)]))]).await;
    app.model.script([says("Done.")]);

    let run = app.cli(&["run", "-w", "task", "Go"]).await;

    let files = app.files(&workspace);
    let last: Value = serde_json::from_str(files.read("seen").lines().last().unwrap()).unwrap();
    let done = json!({"role": "assistant", "content": [{"type": "text", "text": "Done."}]});
    assert_eq!(last["message"], done);
    assert!(!std::path::Path::new(&files.read("path")).exists());
    assert!(run.stderr.contains("It exited with code 1. No jq."), "{}", run.stderr);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_projects_hook_gets_no_script_from_the_home_and_both_the_page_and_the_chat_say_so() {
    let settings = hooks([("PreToolUse", "Bash", "python3 ~/.claude/hooks/mine.py")]);
    let (app, _, chat) = trusted(&[(SETTINGS, &settings)]).await;
    app.repository.write(app.repository.beside("home/.claude/hooks/mine.py"), "pass");
    app.model.script([runs("echo ran"), says("Done.")]);

    app.turn(&chat, "Go").await;

    assert!(results(&app)[0].starts_with("ran"), "{:?}", results(&app));
    assert!(latest(&app).contains("The sandbox hides"));
    let page = app.cli(&["extensions", "--json"]).await.json();
    assert!(page["problems"][0]["message"].as_str().unwrap().starts_with("The sandbox hides"));
}
