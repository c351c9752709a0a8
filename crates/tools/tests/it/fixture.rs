use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use agent::{Approval, Person, Refusal, Tool};
use model::{ToolCall, ToolOutput};
use process::{Environment, JobEvent, Jobs, Mechanism, Policy};
use serde_json::{Value, json};
use signalbox_tools::{EditStyle, ToolContext, standard};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

static MECHANISM: LazyLock<Result<Mechanism, String>> = LazyLock::new(|| {
    let probe = || {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        runtime.block_on(Mechanism::probe(&Environment::inherited()))
    };
    std::thread::spawn(probe).join().unwrap()
});

/// Lets commands run on a system that has no sandbox.
pub(crate) struct Consenting;

#[async_trait::async_trait]
impl Person for Consenting {
    async fn approve(&self, _: Approval, _: &CancellationToken) -> Result<(), Refusal> {
        Ok(())
    }

    async fn ask(
        &self,
        _: &str,
        _: Vec<String>,
        _: &CancellationToken,
    ) -> Option<model::UserMessage> {
        None
    }
}

/// A workspace beside its project folder, with the standard tools.
pub(crate) struct Fixture {
    pub context: ToolContext,
    pub events: mpsc::UnboundedReceiver<JobEvent>,
    pub stop: CancellationToken,
    pub home: TempDir,
}

pub(crate) fn call(name: &str, arguments: Value) -> ToolCall {
    let arguments = arguments.to_string();
    ToolCall { id: "1".into(), name: name.into(), arguments, free_form: false }
}

pub(crate) async fn run(tool: &dyn Tool, call: &ToolCall, stop: &CancellationToken) -> ToolOutput {
    tool.call(call, stop).await.unwrap_or_else(ToolOutput::failed)
}

#[track_caller]
pub(crate) fn assert_says(output: &ToolOutput, failed: bool, words: &str) {
    assert!(output.failed == failed && output.text.contains(words), "{words:?}: {output:?}");
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let home = TempDir::new().unwrap();
        let real = dunce::canonicalize(home.path()).unwrap();
        let [root, project_folder, output_dir] =
            ["work", "project", "output"].map(|f| real.join(f));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&project_folder).unwrap();
        let (sender, events) = mpsc::unbounded_channel();
        let jobs = Jobs::new(output_dir.clone(), move |event| drop(sender.send(event)));
        let environment = Environment::inherited().with([("HOME", &real), ("USERPROFILE", &real)]);
        let folders = [root.clone(), real.join("temp"), real.join("caches")];
        let mut policy = Policy::new(MECHANISM.clone(), folders, &environment);
        policy.read_toolchains(&environment, &[], &[]);
        policy.readable.push(output_dir.clone());
        let skill_folders = Vec::new();
        let context = ToolContext {
            drafts_spec: false,
            root,
            project_folder,
            environment,
            jobs,
            output_dir,
            skill_folders,
            policy: policy.into(),
            observer: None,
        };
        Self { context, events, stop: CancellationToken::new(), home }
    }

    pub(crate) fn with(path: &str, bytes: impl AsRef<[u8]>) -> Self {
        let fixture = Self::new();
        fixture.put(path, bytes);
        fixture
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.context.root.join(path)
    }

    pub(crate) fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub(crate) fn get(&self, path: &str) -> bstr::BString {
        fs::read(self.path(path)).unwrap().into()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        let entries = self.context.root.read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub(crate) fn tool(&self, name: &str) -> Arc<dyn Tool> {
        let mut tools =
            standard(self.context.clone(), EditStyle::Replace, Arc::new(Consenting)).into_iter();
        tools.find(|tool| tool.schema().name == name).unwrap()
    }

    pub(crate) async fn call(&self, name: &str, arguments: Value) -> ToolOutput {
        run(&*self.tool(name), &call(name, arguments), &self.stop).await
    }

    pub(crate) async fn edit(&self, path: &str, old: &str, new: &str) -> ToolOutput {
        self.call("edit", json!({ "path": path, "old_text": old, "new_text": new })).await
    }

    pub(crate) async fn write(&self, path: &str, content: &str) -> ToolOutput {
        self.call("write", json!({ "path": path, "content": content })).await
    }

    pub(crate) async fn patch(&self, patch: &str) -> ToolOutput {
        self.call("apply_patch", json!({ "patch": patch })).await
    }

    pub(crate) async fn envelope(&self, sections: &str) -> ToolOutput {
        self.patch(&format!("*** Begin Patch\n{sections}*** End Patch\n")).await
    }
}
