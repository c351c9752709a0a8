//! A model writes a new task's title.

use protocol::{Event, RenameWorkspace, StartTask, StartedTask, Topic, TopicState, call};
use testkit::{TITLE_MARK, says};

use crate::app::{TestApp, at};

const REQUEST: &str = "the cart shows a wrong total when it is empty, could you look";
const TITLE: &str = "Fix the empty cart's total";

/// Starts a task whose turn ends while its title is still being written.
async fn started() -> (TestApp, StartedTask) {
    let app = TestApp::with_files([]).await;
    app.model.script([says("Done.")]);
    app.model.script_for(TITLE_MARK, [says(&format!("\"{TITLE}.\"")).held("title")]);
    let (text, project, workspace) = (REQUEST.to_owned(), None, None);
    let (images, documents, in_place, settings) = Default::default();
    let task =
        StartTask { project, text, images, documents, in_place, workspace, on: None, settings };
    let started = app.call::<call::task_start>(task).await;
    app.model.reached("title").await;
    (app, started)
}

/// The workspace, once the title has come.
async fn titled(app: &TestApp, started: &StartedTask) -> model::Workspace {
    let mut overview = app.watch(Topic::Overview).await;
    app.model.release("title");
    let has_title = |event| matches!(event, Event::Chat { summary } if summary.title == TITLE);
    overview.until(|event| has_title(event).then_some(())).await;
    let TopicState::Overview { workspaces, .. } = app.watch(Topic::Overview).await.state else {
        unreachable!()
    };
    workspaces.into_iter().map(|it| it.workspace).find(|it| it.id == started.workspace.id).unwrap()
}

#[tokio::test]
async fn the_title_changes_and_the_name_the_branch_and_the_folder_stay() {
    let (app, started) = started().await;

    let workspace = titled(&app, &started).await;

    assert_eq!(started.workspace.title, REQUEST);
    assert_eq!(workspace, model::Workspace { title: TITLE.into(), ..started.workspace });
}

#[tokio::test]
async fn a_title_that_the_person_gives_meanwhile_stays() {
    let (app, started) = started().await;
    let rename = RenameWorkspace { workspace: at(&started.workspace), name: "My own".into() };
    app.call::<call::workspace_rename>(rename).await;

    assert_eq!(titled(&app, &started).await.title, "My own");
}
