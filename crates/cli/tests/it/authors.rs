//! Whose a change is, and what an undo does with it.

use model::{RelPath, Replayed, StepKind, Workspace};
use protocol::{AtSteps, Event, InWorkspace, JobState, PlanUndo, Topic, call};
use serde_json::json;
use testkit::{TestRepository, says};

use crate::app::{Pause, Setup, TestApp, at};
use crate::history::writes;
use crate::jobs::runs;

fn paths(names: &[&str]) -> Vec<RelPath> {
    names.iter().map(|name| RelPath::parse(name).unwrap()).collect()
}

async fn undo(app: &TestApp, workspace: &Workspace, steps: Option<u32>, keep: &[&str]) -> Replayed {
    let (steps, keep) = (steps.map(|step| vec![step]), Some(paths(keep)));
    app.call::<call::history_undo>(AtSteps { workspace: at(workspace), steps, keep }).await
}

#[tokio::test]
async fn a_save_while_a_command_ran_is_listed_and_can_be_kept() {
    let app = TestApp::with_files([]).await;
    let (workspace, chat) = app.task().await;
    let (files, pause) = (app.files(&workspace), Pause::new(&app.repository));
    let command = format!("echo a > by-command; {}", pause.command());
    app.model.script([writes("by-tool", "a\n"), runs(&command), says("Done.")]);
    let save = async {
        let _waiting = pause.reached().await;
        files.write("mine", "mine\n");
    };
    tokio::join!(app.turn(&chat, "Go"), save);

    let plan = PlanUndo { workspace: at(&workspace), steps: None, since: None };
    assert_eq!(
        app.call::<call::history_plan>(plan).await.by_commands,
        paths(&["by-command", "mine"])
    );
    undo(&app, &workspace, None, &["mine"]).await;

    assert_eq!(app.changed(&workspace).await, ["mine"]);
    assert_eq!(app.cli(&["redo", "-w", "task"]).await.code, 0);
    assert_eq!(app.changed(&workspace).await, ["by-command", "by-tool", "mine"]);
}

#[tokio::test]
async fn what_the_person_does_after_a_crash_is_not_the_turns() {
    let mut app = TestApp::with_files([("a.txt", "old\n")]).await;
    let (workspace, chat) = app.task().await;
    app.model.script([
        writes("by-tool", "a\n"),
        runs("echo a > by-command"),
        says("Done.").held("end"),
    ]);
    app.send(&chat, "Go").await;
    app.model.reached("end").await;
    app.kill().await;
    app.files(&workspace).write("a.txt", "mine\n");
    app.restart().await;

    undo(&app, &workspace, None, &[]).await;

    assert_eq!(app.changed(&workspace).await, ["a.txt"]);
}

#[tokio::test]
async fn what_a_job_writes_after_its_turn_is_a_step_of_its_own() {
    let setup = Setup::new(TestRepository::with_files([("a.txt", "old\n")])).await;
    let app = setup.variable("SIGNALBOX_FOREGROUND_MS", "0").start().await;
    let (workspace, chat) = app.task().await;
    let pause = Pause::new(&app.repository);
    let command = format!("{}; echo job > a.txt", pause.command());
    app.model.script([writes("b.txt", "b\n"), runs(&command), says("It runs."), says("It ended.")]);
    let mut jobs = app.watch(Topic::Jobs { workspace: workspace.id.clone() }).await;
    app.turn(&chat, "Go").await;
    let mut transcript = app.watch_chat(&chat).await;
    drop(pause.reached().await);
    jobs.until(|it| {
        matches!(it, Event::Job { job, .. } if job.state != JobState::Running).then_some(())
    })
    .await;
    transcript.receipt().await;

    let steps = app.call::<call::history_list>(InWorkspace { workspace: at(&workspace) }).await;
    let job = steps
        .iter()
        .find(|it| it.kind == StepKind::Job { chat: chat.clone(), command: command.clone() });
    undo(&app, &workspace, Some(job.unwrap().id), &[]).await;

    assert_eq!(app.changed(&workspace).await, ["b.txt"]);
}

#[tokio::test]
async fn the_receipt_names_ignored_files_and_those_that_could_not_be_kept() {
    let app = TestApp::with_files([(".gitignore", ".env\n")]).await;
    let (workspace, chat) = app.task().await;
    let files = app.files(&workspace);
    files.write(".env", "KEY=mine\n");
    files.write("film", vec![1; 3 << 20]);
    std::fs::File::create(workspace.path.join("disk")).unwrap().set_len(40 << 20).unwrap();
    app.model.script([writes(".env", "KEY=theirs\n"), runs("rm film disk"), says("Done.")]);

    let receipt = app.turn(&chat, "Go").await;

    assert_eq!((receipt.ignored, receipt.not_kept), (paths(&[".env", "film"]), paths(&["disk"])));
    assert_eq!(app.cli(&["undo", "-w", "task"]).await.code, 0);
    assert_eq!((files.read(".env"), files.read("film").len()), ("KEY=mine\n".into(), 3 << 20));
}

#[tokio::test]
async fn a_refusal_names_the_later_steps_only_if_there_are_any() {
    let app = TestApp::with_files([("a.txt", "1\n2\n")]).await;
    let (workspace, chat) = app.task().await;
    app.model.script([
        writes("a.txt", "one\n2\n"),
        says("Done."),
        writes("a.txt", "uno\n2\n"),
        says("Done."),
    ]);
    app.turn(&chat, "First").await;
    app.turn(&chat, "Second").await;
    let steps = app.call::<call::history_list>(InWorkspace { workspace: at(&workspace) }).await;
    let later =
        async |step| json!(undo(&app, &workspace, Some(step), &[]).await)["laterSteps"].take();
    assert_eq!(later(steps[0].id).await, json!([steps[1].id]));

    app.files(&workspace).write("a.txt", "eins\n2\n");

    assert_eq!(later(steps[1].id).await, json!([]));
    assert_eq!(app.files(&workspace).read("a.txt"), "eins\n2\n");
}

#[tokio::test]
async fn a_file_is_not_brought_back_over_a_folder_of_its_name() {
    let app = TestApp::with_files([("thing", "a file\n")]).await;
    let files = app.files(&app.workspace("task").await);
    files.remove("thing");
    files.write("thing/keep.txt", "keep\n");

    let answer = app.cli(&["revert", "thing", "-w", "task", "--json"]).await.json();

    assert_eq!(answer["kind"], "conflicts");
    assert!(answer["paths"][0].as_str().unwrap().starts_with("thing"), "{answer}");
    assert_eq!(files.read("thing/keep.txt"), "keep\n");
}
