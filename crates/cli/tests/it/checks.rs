//! A check's result belongs to one snapshot, and a failure goes to the agent a bounded number of times.

use model::{AfterTurn, Workspace};
use protocol::{
    Event, InProject, InWorkspace, JobState, ProjectSettings, SaveSettings, Script, Topic, call,
};
use serde_json::json;
use testkit::{Step, TestRepository, calls, says};

use crate::app::{Setup, TestApp, at, conversation};
use crate::scripts::{PROJECT_FILE, ended};

const CHECK: &str = "echo found $(cat a.txt); grep -q good a.txt";

async fn status(app: &TestApp, workspace: &Workspace) -> (Option<JobState>, bool) {
    let listed = app.call::<call::script_list>(InWorkspace { workspace: at(workspace) }).await;
    (listed.scripts[0].state.clone(), listed.scripts[0].stale)
}

#[tokio::test]
async fn a_result_goes_stale_with_the_files_or_the_command_and_outlives_the_host() {
    let mut app = TestApp::with_files([("a.txt", "good\n")]).await;
    app.declare("check", CHECK).await;
    let workspace = app.workspace("task").await;
    let (files, passed) = (app.files(&workspace), Some(JobState::Exited { code: 0 }));
    assert_eq!(status(&app, &workspace).await, (None, false));

    assert_eq!(app.script(&workspace, Script::Check, ended).await.output, "found good\n");
    assert_eq!(status(&app, &workspace).await, (passed.clone(), false));
    files.write("a.txt", "bad\n");
    assert_eq!(status(&app, &workspace).await, (passed.clone(), true));
    let land = app.cli(&["land", "-w", "task", "--json"]).await.json();
    assert_eq!(land["kind"], "checkFailed");

    app.restart().await;
    let failed = Some(JobState::Exited { code: 1 });
    assert_eq!(status(&app, &workspace).await, (failed.clone(), false));
    app.repository.write(PROJECT_FILE, "check = 'true'");
    assert_eq!(status(&app, &workspace).await, (failed, true));
}

fn writes(content: &str) -> [Step; 2] {
    [calls("write", json!({"path": "a.txt", "content": content})), says("Done.")]
}

fn fixing(rounds: u32) -> ProjectSettings {
    let after_turn = AfterTurn { check: true, fix_rounds: rounds };
    ProjectSettings { check: CHECK.into(), after_turn, ..Default::default() }
}

#[tokio::test]
async fn a_failure_goes_to_the_agent_by_itself_until_the_check_passes() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let page = app.call::<call::project_settings>(InProject::default()).await;
    assert!(!page.settings.after_turn.check);
    app.call::<call::project_save_settings>(SaveSettings {
        base: None,
        project: None,
        settings: fixing(3),
    })
    .await;
    let (workspace, chat) = app.task().await;
    app.model.script(["bad", "good"].into_iter().flat_map(writes));
    let mut watch = app.watch(Topic::Scripts { workspace: workspace.id.clone() }).await;

    app.send(&chat, "Go").await;

    let passed = JobState::Exited { code: 0 };
    watch
        .until(|it| matches!(it, Event::Script { run, .. } if run.state == passed).then_some(()))
        .await;
    let sent = app.model.requests().pop().unwrap();
    let told = conversation(&sent)[4].1;
    assert!(told.contains("round 1 of 3") && told.ends_with("found bad"), "{told}");
}

#[tokio::test]
async fn mending_stops_at_its_bound_and_starts_afresh_when_the_person_speaks() {
    let setup = Setup::new(TestRepository::with_files([("a.txt", "old\n")])).await;
    let params = json!(SaveSettings { base: None, project: None, settings: fixing(2) }).to_string();
    assert_eq!(setup.cli(&["call", "project.saveSettings", &params]).await.code, 0);
    setup.model.script((0..9).flat_map(|attempt| writes(&format!("bad {attempt}"))));

    for (more, turns) in [(None, 3), (Some("--continue"), 6)] {
        let args: Vec<_> = ["run", "-w", "task", "Go"].into_iter().chain(more).collect();
        assert_eq!(setup.cli(&args).await.code, 0);
        setup.host_has_left().await;
        assert_eq!(setup.model.requests().len(), 2 * turns);
    }
}
