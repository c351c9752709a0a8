//! A failure shows on its task until the person has dealt with it.

use model::{ChatId, Workspace};
use protocol::{Topic, TopicState, WorkspaceStatus, call};
use testkit::{fails, says};

use crate::app::TestApp;
use crate::mailbox::of;
use crate::subagents::writes;

pub(crate) async fn status(app: &TestApp, workspace: &Workspace) -> WorkspaceStatus {
    let TopicState::Overview { workspaces, .. } = app.watch(Topic::Overview).await.state else {
        unreachable!()
    };
    workspaces.into_iter().find(|it| it.workspace.id == workspace.id).unwrap().status
}

/// A task whose first chat has failed, and whose second then wrote a file.
async fn failed_then_another_finished() -> (TestApp, Workspace, ChatId) {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let (workspace, failed) = app.task().await;
    app.model.script([says("Hello."), fails(400, "No."), writes("a.txt", "new\n"), says("Done.")]);
    app.turn(&failed, "Hello").await;
    app.turn(&failed, "Try").await;
    app.turn(&app.chat(&workspace).await, "Write").await;
    assert_eq!(status(&app, &workspace).await, WorkspaceStatus::Stuck { chat: failed.clone() });
    (app, workspace, failed)
}

#[tokio::test]
async fn neither_another_chat_nor_a_compaction_hides_a_failure_and_a_retry_clears_it() {
    let (app, workspace, failed) = failed_then_another_finished().await;
    app.model.script([says("The summary."), says("It works now.")]);

    app.turn(&failed, "/compact").await;
    assert_eq!(status(&app, &workspace).await, WorkspaceStatus::Stuck { chat: failed.clone() });
    let mut watch = app.watch_chat(&failed).await;
    app.call::<call::chat_resume>(of(&failed)).await;
    watch.receipt().await;

    assert_eq!(status(&app, &workspace).await, WorkspaceStatus::Ready);
}

#[tokio::test]
async fn a_dismissed_failure_stays_dismissed_until_the_chat_fails_again() {
    let (mut app, workspace, failed) = failed_then_another_finished().await;

    app.call::<call::chat_dismiss>(of(&failed)).await;
    app.restart().await;
    assert_eq!(status(&app, &workspace).await, WorkspaceStatus::Ready);

    app.model.script([fails(400, "Still no.")]);
    app.turn(&failed, "Once more").await;
    assert_eq!(status(&app, &workspace).await, WorkspaceStatus::Stuck { chat: failed });
}

#[tokio::test]
async fn landing_settles_a_failure_for_good() {
    let (app, workspace, _) = failed_then_another_finished().await;

    assert_eq!(app.land("task", &[]).await["kind"], "landed");
    assert_eq!(status(&app, &workspace).await, WorkspaceStatus::Landed);

    app.files(&workspace).write("b.txt", "more\n");
    app.changed(&workspace).await;
    assert_eq!(status(&app, &workspace).await, WorkspaceStatus::Ready);
}
