//! What only happens in a team: stacks, syncs, and squash merges on the remote.

use fastrand::Rng;
use protocol::CreateWorkspace;
use serde_json::json;

use super::operations::Operation;
use super::world::{Task, World, names};
use crate::app::at;

impl World {
    pub(super) fn can_be_stacked_on(&self, task: usize) -> bool {
        self.tasks.get(task).is_some_and(|task| task.workspace.is_present())
    }

    pub(super) async fn stack_on(&mut self, parent: usize) -> usize {
        let on = Some(at(&self.tasks[parent].workspace));
        let child = self.create(CreateWorkspace { on, ..Default::default() }).await;
        self.story.push(format!("task {child} is stacked on task {parent}"));
        self.tasks[child].parent = Some(parent);
        child
    }

    /// The tasks that one was stacked on, downwards.
    pub(super) fn below(&self, task: usize) -> impl Iterator<Item = &Task> {
        let parents = std::iter::successors(self.tasks[task].parent, |it| self.tasks[*it].parent);
        parents.map(|parent| &self.tasks[parent])
    }

    pub(super) fn push_from_second_clone(&mut self) {
        let name = self.fresh("theirs");
        self.other.write(&name, format!("{name}\n"));
        self.other.commit(&name);
        self.other.git(&["push", "-q", "origin", "main"]);
    }

    /// Pushes a task, and has the remote squash its branch into main, if that holds only its work.
    pub(super) async fn squash_on_remote(&mut self, random: &mut Rng, task: usize) {
        self.perform(random, task, Operation::Push, None).await;
        let branch = format!("origin/{}", self.tasks[task].workspace.name);
        self.other.git(&["fetch", "-q"]);
        let changed = self.other.try_git(&[
            "diff",
            "--name-only",
            "--no-renames",
            &format!("main...{branch}"),
        ]);
        let changed = names(&changed.unwrap_or_default());
        if changed.is_empty() || !changed.is_subset(&self.tasks[task].written) {
            return;
        }
        self.story.push(format!("the remote squashes {changed:?}"));
        self.other.git(&["merge", "-q", "--squash", &branch]);
        self.other.commit("Squashed");
        self.other.git(&["push", "-q", "origin", "main"]);
        self.squashed.extend(changed);
        self.tasks[task].turn = None;
    }

    /// Whether a remote-tracking ref is at a commit that its branch on the remote holds.
    pub(super) fn is_fetched(&self, reference: &str) -> bool {
        let (tip, branch) = (
            self.app.repository.git(&["rev-parse", reference]),
            reference.replace("remotes/origin", "heads"),
        );
        self.app
            .repository
            .at("../origin.git")
            .try_git(&["merge-base", "--is-ancestor", &tip, &branch])
            .is_some()
    }

    pub(super) fn judge_sync(&self, old: &str, new: &str) {
        let holds = |later, earlier| {
            self.other.try_git(&["merge-base", "--is-ancestor", earlier, later]).is_some()
        };
        self.expect(
            holds(new, old) && holds("main", new),
            "a sync was no fast-forward to the upstream",
        );
    }

    /// The project folder has all of the task's files or none, as the host says. Then they go out.
    pub(super) async fn judge_tryout(&self, task: usize) {
        let files = &self.tasks[task].unlanded;
        let there = files.iter().filter(|name| self.app.repository.has(name)).count();
        let ended = self.app.rpc("tryout.end", json!({})).await;
        let expected = if ended["kind"] == "applied" { files.len() } else { 0 };
        self.expect(there == expected, format!("{there} of {files:?} were in the folder: {ended}"));
    }
}
