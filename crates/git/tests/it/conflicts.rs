//! Getting out of a merge, and keeping its markers off the base.

use model::{BaseChange, Landing};
use testkit::TestRepository;

use crate::{Task, paths, shop};

fn in_conflict() -> (TestRepository, Task) {
    let project = shop();
    let task = Task::new(&project);
    task.write("a.txt", "task\n");
    project.write("a.txt", "base\n");
    project.write("new.txt", "new\n");
    project.commit("Move on");
    assert!(matches!(task.land(), Landing::Conflicts { .. }));
    (project, task)
}

#[test]
fn markers_do_not_land_after_a_formatter_has_been_over_them() {
    let (_, task) = in_conflict();
    let spaced =
        task.read("a.txt").replace("<<<<<<<", "  <<<<<<<").replace(">>>>>>>", "> > > > > > >");
    task.write("a.txt", spaced);

    assert!(matches!(task.land(), Landing::Conflicts { .. }));
}

#[test]
fn markers_that_were_committed_and_then_fixed_are_in_no_kept_commit() {
    let (project, task) = in_conflict();
    task.commit("Half done");
    task.write("a.txt", "both\n");
    task.write("c.txt", "c\n");
    task.commit("Resolve");

    task.try_land(|it| it.keep_commits = true).unwrap();

    assert_eq!(
        (project.read("a.txt"), project.git(&["log", "-1", "--format=%s"])),
        ("both\n".into(), "Resolve".into())
    );
    assert!(!project.git(&["log", "-p", "-m", "main"]).contains("<<<<<<<"));
}

#[test]
fn a_merge_is_taken_back_and_edits_to_other_files_stay() {
    let (_, task) = in_conflict();
    task.write("b.txt", "meanwhile\n");
    let abort = || task.store.abort_merge(&task.worktree(), &task).unwrap();

    assert_eq!(abort(), BaseChange::Applied { paths: paths(&["a.txt", "new.txt"]), revert: None });

    assert_eq!(abort(), BaseChange::Empty);
    assert_eq!((task.read("a.txt"), task.status()), ("task\n".into(), " M b.txt".into()));
    assert_eq!(task.changes(), ["Modified a.txt +1 -1", "Modified b.txt +1 -1"]);
    assert!(matches!(task.land(), Landing::Conflicts { .. }));
}

#[test]
fn a_conflict_that_was_edited_away_stays_resolved_whatever_the_files_time_says() {
    let (_, task) = in_conflict();
    task.write("a.txt", "both\n");
    let file = std::fs::File::options().write(true).open(task.path().join("a.txt")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();

    assert!(matches!(task.land(), Landing::Landed { .. }));
}
