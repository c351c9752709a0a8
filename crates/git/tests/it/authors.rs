//! An undo takes back what one author did, and nothing of anyone else's.

use std::cell::RefCell;

use model::{Authored, ChatId, RelPath, StepKind};
use signalbox_git::{Authors, Change, RunningJob};
use testkit::TestRepository;

use crate::{Task, paths, scrub, shop};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/// A turn in progress.
struct Turn<'a> {
    task: &'a Task,
    jobs: RefCell<Vec<RunningJob>>,
    steps: RefCell<Vec<(StepKind, Authored)>>,
}

fn chat() -> ChatId {
    ChatId("chat".into())
}

impl<'a> Turn<'a> {
    fn begin(task: &'a Task) -> Self {
        let turn = Self { task, jobs: RefCell::default(), steps: RefCell::default() };
        turn.with(|authors| authors.begin_turn(&chat(), false));
        turn
    }

    fn with<T>(&self, work: impl FnOnce(&Authors) -> model::Result<T>) -> T {
        let add_step = |kind, change| {
            self.steps.borrow_mut().push((kind, change));
            Ok(())
        };
        let (store, checkout) = (&self.task.store, &self.task.checkout);
        work(&Authors {
            store,
            checkout,
            jobs: &|| self.jobs.borrow().clone(),
            add_step: &add_step,
        })
        .unwrap()
    }

    fn writes(&self, path: &str, content: &str) {
        self.with(|authors| authors.write(&paths(&[path]), &mut || self.task.write(path, content)));
    }

    fn runs(&self, command: impl FnOnce()) {
        self.with(|authors| authors.begin_command());
        command();
        self.with(|authors| authors.end_command());
    }

    fn end(&self) -> Authored {
        let change = self.with(|authors| authors.end_turn(&chat())).unwrap();
        self.with(|authors| authors.forget_turn(&chat()));
        change
    }
}

impl Task {
    /// Returns what had to stay.
    fn take_back(
        &self,
        Authored { files: [before, after], ignored, .. }: &Authored,
    ) -> Vec<RelPath> {
        let ignored = ignored.clone().map(|[before, after]| [after, before]);
        let change = Change { files: [after.clone(), before.clone()], ignored };
        let plan = self.store.plan_replay(&self.checkout, &[change], &[]).unwrap().unwrap();
        let left = plan.left.clone();
        self.store.replay(&self.checkout, plan, Vec::new(), self).unwrap();
        left
    }
}

#[test]
fn the_persons_edits_during_a_turn_survive_its_undo_in_the_same_file_too() {
    let task = Task::new(&TestRepository::with_files([("n.txt", LINES), ("mine", "old\n")]));
    let turn = Turn::begin(&task);
    task.write("n.txt", LINES.replace('9', "nine"));
    turn.writes("n.txt", &task.read("n.txt").replace('1', "one"));
    task.write("n.txt", task.read("n.txt").replace('6', "six"));
    task.write("mine", "an hour of work\n");
    turn.runs(|| {
        task.write("n.txt", task.read("n.txt").replace('3', "three"));
        task.write("made", "made\n");
    });
    task.write("late", "late\n");
    let change = turn.end();
    assert_eq!((change.count, &change.by_commands), (2, &paths(&["made", "n.txt"])));

    task.take_back(&change);

    assert_eq!(task.read("n.txt"), LINES.replace('9', "nine").replace('6', "six"));
    assert_eq!(task.status(), " M mine\n M n.txt\n?? late");
}

#[test]
fn with_nobody_else_at_work_a_turn_is_the_two_snapshots_around_it() {
    let task = Task::new(&TestRepository::with_files([
        (".gitattributes", "*.txt text eol=crlf\n"),
        ("a.txt", "a\n"),
    ]));
    let (before, turn) = (task.snapshot(), Turn::begin(&task));
    turn.writes("a.txt", "a\r\nb\r\n");
    turn.writes("deep/new.txt", "new\r\n");
    assert_eq!(turn.end().files, [before, task.snapshot()]);
}

#[test]
fn ignored_large_and_unseen_files_come_back_byte_for_byte() {
    let project = shop();
    project.git(&["config", "core.autocrlf", "true"]);
    project.write(".gitignore", "*.env\ndata/\n");
    project.commit("Ignore");
    let (task, large) = (Task::in_place(&project), "1,2\n".repeat(1 << 20));
    task.git(&["update-index", "--skip-worktree", "b.txt"]);
    let files = [
        ("real.env", "KEY=real\n"),
        ("data/dev.db", "rows\n"),
        ("large.csv", &large),
        ("b.txt", "local\n"),
    ];
    files.iter().for_each(|(path, content)| task.write(path, content));
    let turn = Turn::begin(&task);
    turn.writes("real.env", "KEY=placeholder\n");
    turn.writes("new.env", "NEW=1\n");
    turn.runs(|| {
        task.remove("data/dev.db");
        task.write("large.csv", "emptied\n");
        task.write("b.txt", "reset\n");
    });
    let change = turn.end();

    assert_eq!((task.take_back(&change), change.not_kept), (vec![], vec![]));

    files.iter().for_each(|(path, content)| assert_eq!(task.read(path), *content, "{path}"));
    assert!(!task.has("new.env"));
}

#[test]
fn what_is_too_large_to_keep_is_named_and_a_big_folder_is_left_alone() {
    let task = Task::new(&TestRepository::with_files([(".gitignore", "deps/\nbuilt/\n*.log\n")]));
    let fill = |folder: &str| (0..300).for_each(|n| task.write(format!("{folder}/{n}"), ""));
    fill("deps");
    std::fs::File::create(task.path().join("huge.bin")).unwrap().set_len(40 << 20).unwrap();
    let turn = Turn::begin(&task);
    turn.runs(|| {
        std::fs::remove_dir_all(task.path().join("deps")).unwrap();
        task.remove("huge.bin");
        fill("built");
        task.write("run.log", "one\n");
    });
    let change = turn.end();
    task.write("run.log", "one\ntwo\n");

    assert_eq!(change.not_kept, paths(&["deps", "huge.bin"]));
    assert_eq!(task.take_back(&change), paths(&["run.log"]));
    assert!(task.has("built/1"));
}

#[test]
fn a_file_that_only_became_ignored_or_stopped_being_so_is_never_deleted() {
    let task = Task::new(&shop());
    task.write("real.env", "KEY=real\n");
    task.write("notes.md", "notes\n");
    let turn = Turn::begin(&task);
    turn.runs(|| task.write(".gitignore", "*.md\n"));

    task.take_back(&turn.end());

    assert_eq!([task.read("real.env"), task.read("notes.md")], ["KEY=real\n", "notes\n"]);
}

#[test]
fn what_a_job_writes_is_its_turns_until_that_ends_and_then_a_step_of_its_own() {
    let task = Task::new(&shop());
    let turn = Turn::begin(&task);
    turn.runs(|| {
        turn.jobs.borrow_mut().push(RunningJob { chat: chat(), id: 1, command: "watch".into() })
    });
    task.write("early", "job\n");
    let first = turn.end();
    task.write("a.txt", "job\n");
    turn.with(|authors| authors.begin_turn(&chat(), false));
    task.write("b.txt", "job\n");
    turn.writes("second", "agent\n");
    let second = turn.end();
    task.take_back(&second);
    turn.jobs.take();
    turn.with(|authors| authors.note_jobs());
    task.write("mine", "mine\n");
    turn.with(|authors| authors.note_jobs());

    assert_eq!((first.by_commands, second.count), (paths(&["early"]), 1));
    let steps: Vec<_> =
        turn.steps.take().into_iter().map(|(_, change)| change.by_commands).collect();
    assert_eq!(steps, [paths(&["a.txt"]), paths(&["b.txt"])]);
}

#[test]
fn an_undo_outlives_the_commit_under_it() {
    let project = TestRepository::with_files([("src/n.txt", LINES), ("docs/page", "page\n")]);
    let task = Task::in_place(&project);
    let turn = Turn::begin(&task);
    turn.writes("src/n.txt", &LINES.replace('1', "one"));
    let change = turn.end();
    task.write("src/n.txt", task.read("src/n.txt").replace('9', "nine"));
    task.write("docs/page", "rewritten\n");
    project.git(&["commit", "-q", "-a", "--amend", "--no-edit"]);
    scrub(&project);

    task.take_back(&change);

    assert_eq!(
        [task.read("src/n.txt"), task.read("docs/page")],
        [LINES.replace('9', "nine"), "rewritten\n".into()]
    );
}
