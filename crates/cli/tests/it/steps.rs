//! Steps that the tests of landing share, on every platform.

use model::Workspace;
use protocol::{Event, InWorkspace, Signals, Topic, TopicState, call};
use serde_json::Value;

use crate::app::{Setup, TestApp, Watch, at};

impl Setup {
    pub(crate) async fn land(&self, name: &str, more: &[&str]) -> Value {
        let output = self.cli(&[&["land", "-w", name, "--json"], more].concat()).await;
        let answer = output.json();
        let done = answer["kind"] == "landed" || answer["kind"] == "applied";
        assert_eq!(output.code, i32::from(!done), "{answer}");
        answer
    }
}

impl TestApp {
    /// A new workspace in which these files are written.
    pub(crate) async fn edited(&self, name: &str, files: &[(&str, &str)]) -> Workspace {
        let workspace = self.workspace(name).await;
        files.iter().for_each(|(path, text)| self.files(&workspace).write(path, text));
        workspace
    }

    pub(crate) async fn signals(&self, workspace: &Workspace) -> Watch {
        self.watch(Topic::Signals { project: workspace.project.clone() }).await
    }

    pub(crate) async fn changed(&self, workspace: &Workspace) -> Vec<String> {
        let changes =
            self.call::<call::workspace_changes>(InWorkspace { workspace: at(workspace) });
        changes.await.files.iter().map(|file| file.path.to_string()).collect()
    }
}

impl Watch {
    pub(crate) async fn signals_show(&mut self, wanted: impl Fn(&Signals) -> bool) {
        let first = std::mem::replace(&mut self.state, TopicState::Files);
        if !matches!(first, TopicState::Signals { signals } if wanted(&signals)) {
            self.until(|it| {
                matches!(it, Event::Signals { signals } if wanted(&signals)).then_some(())
            })
            .await;
        }
    }
}
