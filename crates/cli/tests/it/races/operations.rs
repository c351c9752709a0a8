//! What Signalbox is asked to do, with someone acting or the host dying in the middle.

use fastrand::Rng;
use model::{ConflictKind, Outcome, StepKind, WorkspaceState};
use protocol::{InProject, InWorkspace, call};
use serde_json::{Value, json};
use testkit::{calls, says};

use super::shim::Stop;
use super::world::{Names, SHARED, World, names};
use crate::app::{at, finish};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Land,
    LandKeeping,
    UndoLanding,
    Update,
    Push,
    Undo,
    Redo,
    Archive,
    Restore,
    Sync,
    Try,
    EndTry,
}

/// What happens where the host stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    SomeoneActs,
    FileIsSaved,
    MistakeIsFixed,
    /// Its children live on.
    Kill,
    PowerCut,
}

impl World {
    fn place(&self, task: usize) -> InWorkspace {
        InWorkspace { workspace: at(&self.tasks[task].workspace) }
    }

    /// The agent writes with a file tool and a command, and the person saves a file in between.
    pub(super) async fn turn(&mut self, task: usize, leaves_job: bool) {
        let [by_tool, by_command, secret, by_job] =
            ["agent", "agent", "secret", "job"].map(|it| self.fresh(it));
        let leaves_job = leaves_job && self.tasks[task].job.is_none();
        let pipes = self.app.repository.beside("pipes").join(&self.tasks[task].workspace.name);
        let job = format!(
            "; (read go < {0}.go; echo {by_job} > {by_job}; echo > {0}.done) &",
            pipes.display()
        );
        let command = format!(
            "echo {by_command} > {by_command}; printf {secret} > .env{}",
            if leaves_job { &job } else { "" }
        );
        self.app.model.script([
            calls("write", json!({ "path": by_tool, "content": format!("{by_tool}\n") })),
            says("Next.").held(&by_tool).and_calls("shell", json!({ "command": command })),
            says("Done."),
        ]);
        self.story.push(format!("a turn in task {task} writes {by_tool} and {by_command}"));
        let chat = self.tasks[task].chat.clone();
        let mut watch = self.app.watch_chat(&chat).await;
        self.app.send(&chat, "Go").await;
        self.app.model.reached(&by_tool).await;
        self.edit_task(task, "mine", false);
        self.let_job_write(task).await;
        self.app.model.release(&by_tool);
        let receipt = watch.receipt().await;
        self.expect(receipt.outcome == Outcome::Succeeded, format!("{receipt:?}"));

        let steps = self.app.call::<call::history_list>(self.place(task)).await;
        let step =
            steps.iter().rfind(|step| matches!(step.kind, StepKind::Turn { .. })).unwrap().id;
        let (task, files) = (&mut self.tasks[task], Names::from([by_tool, by_command]));
        task.unlanded.extend(files.clone());
        task.written.extend(files.clone());
        task.turn =
            Some((step, files, [std::mem::replace(&mut task.secret, secret.clone()), secret]));
        task.job = leaves_job.then_some(by_job);
    }

    /// The file that fails the check is taken away while the landing is under way.
    pub(super) async fn land_what_fails(&mut self, random: &mut Rng, task: usize) {
        let (name, files) = (self.fresh("bad"), self.app.files(&self.tasks[task].workspace));
        files.write(&name, format!("{name}\n"));
        let stop = Stop { call: random.usize(1..30), only_writes: false, is_after: false };
        let before = self.app.repository.git(&["rev-parse", "main"]);
        self.perform(random, task, Operation::Land, Some((stop, Event::MistakeIsFixed))).await;
        self.fix(task);
        self.expect(self.app.repository.git(&["rev-parse", "main"]) == before, "it landed");
    }

    /// True if the host came to the stop.
    pub(super) async fn perform(
        &mut self,
        random: &mut Rng,
        task: usize,
        operation: Operation,
        stop: Option<(Stop, Event)>,
    ) -> bool {
        let Some((method, params)) = self.request(task, operation).await else { return false };
        self.story.push(format!("{operation:?} in task {task}, {stop:?}"));
        let base_before =
            self.app.repository.git(&["log", "-m", "--name-only", "--format=", "main"]);
        stop.iter().for_each(|(stop, _)| self.shim.arm(*stop));
        let mut command = self.app.command(&["call", method, &params.to_string()]);
        command.env("PATH", self.app.path([]));
        let mut client = tokio::spawn(finish(command));
        let mut answer = None;
        let has_stopped = stop.is_some()
            && tokio::select! {
                () = self.shim.reached() => true,
                ended = &mut client => {
                    answer = Some(ended.unwrap());
                    !self.shim.disarm() && { self.shim.reached().await; true }
                }
            };
        match stop.filter(|_| has_stopped).map(|(_, event)| event) {
            Some(Event::SomeoneActs) => {
                match random.usize(..6) {
                    0 if operation != Operation::Restore => {
                        self.edit_task(task, "mine", random.bool())
                    }
                    1 if operation != Operation::Archive => self.let_job_write(task).await,
                    _ => self.act_on_project(random, task),
                }
                self.shim.resume(false).await;
            }
            Some(Event::FileIsSaved) => {
                self.edit_task(task, "mine", false);
                self.shim.resume(false).await;
            }
            Some(Event::MistakeIsFixed) => {
                self.fix(task);
                self.shim.resume(false).await;
            }
            Some(death) => {
                client.abort();
                if death == Event::PowerCut {
                    self.shim.kill_transaction();
                }
                self.app.kill().await;
                self.shim.resume(death == Event::PowerCut).await;
                self.app.restart().await;
                self.tasks.iter_mut().for_each(|task| task.job = None);
            }
            None => {}
        }
        let has_died = has_stopped && matches!(stop, Some((_, Event::Kill | Event::PowerCut)));
        if answer.is_none() && !has_died {
            answer = Some(client.await.unwrap());
        }
        if let Some(answer) = &answer {
            let said: String =
                format!("{}{}", answer.stdout, answer.stderr).split_whitespace().collect();
            self.story.push(format!("  -> {said:.200}"));
            let must_wait = self.tasks[task].parent.is_some() && said.contains("isstackedon");
            self.expect(
                answer.code == 0 || has_stopped || must_wait,
                "it failed, with nobody in its way",
            );
        }
        self.absorb(task, operation).await;
        if operation == Operation::Push
            && !has_stopped
            && answer.is_some_and(|it| it.stdout.contains("\"pushed\""))
        {
            self.judge_push(task, &base_before);
        }
        has_stopped
    }

    /// None if there is nothing for it to do.
    async fn request(
        &mut self,
        task: usize,
        operation: Operation,
    ) -> Option<(&'static str, Value)> {
        let workspace = at(&self.tasks[task].workspace);
        let plain = json!({ "workspace": workspace });
        Some(match operation {
            Operation::Land | Operation::LandKeeping => {
                let changes = self.app.call::<call::workspace_changes>(self.place(task)).await;
                let mut files: Names = changes.files.iter().map(|it| it.path.to_string()).collect();
                let shared =
                    self.app.files(&self.tasks[task].workspace).read(SHARED).trim().to_owned();
                let shared = files.remove(SHARED).then_some(shared);
                self.tasks[task].reviewed = Some((files, shared));
                let keeps = operation == Operation::LandKeeping;
                (
                    "workspace.land",
                    json!({ "workspace": workspace, "snapshot": changes.snapshot, "base": changes.base, "keepCommits": keeps }),
                )
            }
            Operation::Undo | Operation::Redo => {
                let step = self.tasks[task].turn.as_ref()?.0;
                let method =
                    if operation == Operation::Undo { "history.undo" } else { "history.redo" };
                (method, json!({ "workspace": workspace, "steps": [step] }))
            }
            Operation::UndoLanding => ("landing.undo", plain),
            Operation::Update => ("workspace.update", plain),
            Operation::Push => {
                ("workspace.push", json!({ "workspace": workspace, "request": "none" }))
            }
            Operation::Archive => {
                self.let_job_write(task).await;
                ("workspace.archive", plain)
            }
            Operation::Restore => ("workspace.restore", plain),
            Operation::Sync => {
                self.is_syncing = true;
                ("remote.sync", json!({}))
            }
            Operation::Try => ("tryout.start", plain),
            Operation::EndTry => ("tryout.end", json!({})),
        })
    }

    /// Learns which way an operation went. Whether it went all the way is for `judge` to say.
    async fn absorb(&mut self, index: usize, operation: Operation) {
        self.judge_refs(index);
        self.is_syncing = false;
        let listed = self.app.call::<call::workspace_list>(InProject::default()).await;
        let now = listed.into_iter().find(|it| it.id == self.tasks[index].workspace.id).unwrap();
        self.expect(now.state != WorkspaceState::Missing, "it is missing");
        let (was, is_present) = (self.tasks[index].workspace.path.clone(), now.is_present());
        self.expect(
            now.path == was && was.exists() == is_present,
            format!("its folder is wrong: {now:?}"),
        );
        (self.tasks[index].workspace, self.tasks[index].reviewed) = (now, None);
        if !is_present {
            return;
        }
        let steps = self.app.call::<call::history_list>(self.place(index)).await;
        let changed: Names =
            self.app.changed(&self.tasks[index].workspace).await.into_iter().collect();
        let task = &mut self.tasks[index];
        if let Some((id, files, secrets)) = &task.turn {
            let is_undone = steps.iter().any(|step| step.id == *id && step.undone.is_some());
            task.unlanded.retain(|name| !files.contains(name));
            task.unlanded.extend(files.iter().filter(|_| !is_undone).cloned());
            task.secret.clone_from(&secrets[usize::from(!is_undone)]);
        }
        if operation == Operation::UndoLanding {
            // One that the person has taken off the base by hand comes back too.
            let in_base = names(&self.app.repository.git(&["ls-tree", "--name-only", "main"]));
            task.unlanded.extend(
                changed.intersection(&task.written).filter(|it| !in_base.contains(*it)).cloned(),
            );
            task.unlanded.append(&mut task.taken_back);
        }
        for conflict in self.app.call::<call::conflict_list>(self.place(index)).await {
            self.expect(
                (&*conflict.path.to_string(), conflict.kind) == (SHARED, ConflictKind::Markers),
                format!("{conflict:?}"),
            );
            self.edit_shared(index);
        }
    }

    pub(super) fn edit_shared(&mut self, task: usize) {
        let content = self.fresh("shared");
        self.story.push(format!("{content} is saved in task {task}"));
        self.app.files(&self.tasks[task].workspace).write(SHARED, format!("{content}\n"));
    }

    /// `in_base` is every file of the base's history.
    fn judge_push(&self, index: usize, in_base: &str) {
        let (task, origin) = (&self.tasks[index], self.app.repository.at("../origin.git"));
        let branch = task.workspace.branch.as_deref().unwrap();
        let mut pushed =
            names(&origin.git(&["log", "-m", "--name-only", "--no-renames", "--format=", branch]));
        self.expect(task.unlanded.is_subset(&pushed), "not all was pushed");
        pushed.retain(|it| {
            !names(in_base).contains(it)
                && !task.written.contains(it)
                && !it.starts_with("theirs")
                && !self.below(index).any(|parent| parent.written.contains(it))
                && !self.squashed.contains(it)
        });
        self.expect(pushed.is_empty(), format!("{pushed:?} were dropped, and then pushed"));
    }
}
