use model::Landing;
use testkit::TestRepository;

use crate::Task;

const NOTE: &str = ".signalbox/context/task.md";

#[test]
fn a_task_spec_is_reviewed_and_never_lands() {
    for (ignored, committed) in [(".signalbox/\n", false), ("", false), ("", true)] {
        let project = TestRepository::with_files([("a.txt", "a\n"), (".gitignore", ignored)]);
        let task = Task::new(&project);
        task.write(NOTE, "plan\n");
        assert_eq!(task.changes(), [format!("Added {NOTE} +1 -0")]);
        assert_eq!(task.land(), Landing::Empty);
        task.write("a.txt", "task\n");
        if committed {
            task.commit("The agent's own");
        }

        assert!(matches!(task.land(), Landing::Landed { .. }));

        let landed = project.git(&["ls-tree", "-r", "-t", "--name-only", "HEAD"]);
        assert_eq!(landed, ".gitignore\na.txt");
        assert_eq!((project.read("a.txt"), task.read(NOTE)), ("task\n".into(), "plan\n".into()));
        task.remove(NOTE);
        assert_eq!(task.changes(), [""; 0]);
    }
}

#[test]
fn notes_that_the_base_holds_stay_as_they_are_there() {
    let project = TestRepository::with_files([(NOTE, "old\n")]);
    let task = Task::new(&project);
    task.write(NOTE, "new\n");
    task.write(".signalbox/project.toml", "check = 'true'\n");

    assert!(matches!(task.land(), Landing::Landed { .. }));

    assert_eq!(project.read(NOTE), "old\n");
    assert!(project.has(".signalbox/project.toml"));
}
