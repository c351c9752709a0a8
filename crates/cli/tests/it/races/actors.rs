//! What the person, a job and a second clone do. Their git may meet our locks, and then fails.

use fastrand::Rng;

use super::world::{SHARED, World};
use crate::app::patiently;

impl World {
    /// In the project folder, or in the second clone.
    pub(super) fn act_on_project(&mut self, random: &mut Rng, task: usize) {
        let (choice, name) = (random.usize(..16), self.fresh("base"));
        self.as_someone_else(task, |world| {
            let what = world.project_action(choice, &name);
            world.story.push(format!("{what} ({name})"));
        });
    }

    pub(super) fn commit_on_base(&mut self, task: usize) {
        let name = self.fresh("base");
        self.as_someone_else(task, |world| {
            world.project_action(usize::MAX, &name);
        });
    }

    fn project_action(&mut self, choice: usize, name: &str) -> &'static str {
        let folder = self.app.repository.clone();
        let git = |args: &[&str]| folder.try_git(args).is_some();
        let has_history = git(&["rev-parse", "-q", "--verify", "HEAD~2"]);
        match choice {
            0 => {
                let name = self.fresh("local");
                folder.write(&name, &name);
                self.local.insert(name);
                "the person edits"
            }
            1 | 2 if has_history => {
                let added =
                    folder.git(&["diff", "--name-only", "--diff-filter=A", "HEAD^", "HEAD"]);
                if added.lines().next().is_some_and(|file| git(&["rm", "-q", file])) {
                    let amended = git(&["commit", "-q", "--amend", "--no-edit", "--allow-empty"]);
                    assert!(amended || git(&["reset", "-q", "--hard"]));
                }
                "the person amends a file away"
            }
            3 | 4 if has_history => {
                git(&["reset", "-q", "--keep", "HEAD^"]);
                "the person resets"
            }
            5 if has_history => {
                if !git(&["rebase", "-q", "--onto", "HEAD~2", "HEAD~1"]) {
                    git(&["rebase", "--abort"]);
                }
                "the person rebases a commit away"
            }
            6 | 7 => {
                let is_on_main = folder.git(&["branch", "--show-current"]) == "main";
                let branch = if is_on_main && choice == 6 { "side" } else { "main" };
                // Reftable has one lock for all refs, which git meets after it has written the files.
                if !git(&["switch", "-q", branch]) && git(&["diff", "--cached", "--quiet", branch])
                {
                    git(&["read-tree", "-m", "-u", branch, "HEAD"]);
                }
                "the person switches"
            }
            8 => {
                git(&["reflog", "expire", "--expire=now", "--all"]);
                git(&["gc", "-q", "--prune=now"]);
                "the person collects garbage"
            }
            9 | 10 => {
                self.push_from_second_clone();
                git(&["fetch", "-q", "origin", "main"]);
                "the second clone pushes"
            }
            11 => {
                if !git(&["merge", "-q", "--no-edit", "origin/main"]) {
                    git(&["merge", "--abort"]);
                }
                "the person pulls"
            }
            12 if !folder.has(".git/index.lock") => {
                let before = folder.read(SHARED);
                folder.write(SHARED, format!("shared-{name}\n"));
                if !git(&["commit", "-q", "-m", name, "--", SHARED]) {
                    folder.write(SHARED, before);
                }
                "the person commits the shared file"
            }
            _ => {
                folder.write(name, format!("{name}\n"));
                if !(git(&["add", name]) && git(&["commit", "-q", "-m", name, "--", name])) {
                    git(&["rm", "-qf", "--cached", name]);
                    folder.remove(name);
                }
                "the person commits"
            }
        }
    }

    /// Saves a new file in the task's folder, and may commit it there.
    pub(super) fn edit_task(&mut self, task: usize, kind: &str, commits: bool) {
        let (name, files) = (self.fresh(kind), self.app.files(&self.tasks[task].workspace));
        // An editor's save fails once the folder has been put away.
        if std::fs::write(files.path().join(&name), format!("{name}\n")).is_err() {
            return;
        }
        self.story.push(format!(
            "{name} is saved in task {task}{}",
            if commits { " and committed" } else { "" }
        ));
        self.as_someone_else(task, |_| {
            if commits && files.try_git(&["add", &name]).is_some() {
                files.try_git(&["commit", "-q", "-m", &name, "--", &name]);
            }
        });
        self.tasks[task].unlanded.insert(name.clone());
        self.tasks[task].written.insert(name);
    }

    /// Takes away the files that fail the check.
    pub(super) fn fix(&self, task: usize) {
        let files = self.app.files(&self.tasks[task].workspace);
        for entry in std::fs::read_dir(files.path()).unwrap().flatten() {
            if entry.file_name().to_string_lossy().starts_with("bad") {
                std::fs::remove_file(entry.path()).unwrap();
            }
        }
    }

    /// With plain git, which knows nothing of the task's start.
    pub(super) fn merge_by_hand(&mut self, task: usize, command: &str) {
        let files = self.app.files(&self.tasks[task].workspace);
        self.story.push(format!("git {command} main in task {task}"));
        self.as_someone_else(task, |_| {
            files.commit("By hand");
            if files.try_git(&["-c", "core.editor=true", command, "-q", "main"]).is_none() {
                files.git(&[command, "--abort"]);
            }
        });
    }

    pub(super) async fn let_job_write(&mut self, task: usize) {
        let Some(name) = self.tasks[task].job.take() else { return };
        self.story.push(format!("a job writes {name} in task {task}"));
        let pipe = |end| {
            self.app.repository.beside(&format!("pipes/{}.{end}", self.tasks[task].workspace.name))
        };
        patiently(tokio::fs::write(pipe("go"), "\n")).await.unwrap();
        patiently(tokio::fs::read(pipe("done"))).await.unwrap();
        self.tasks[task].unlanded.insert(name.clone());
        self.tasks[task].written.insert(name);
    }
}
