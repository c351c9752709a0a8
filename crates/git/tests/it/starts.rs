//! A task's change is from its start to its files, whatever is done to the base or the branch.

use model::{BaseChange, Landing};
use testkit::TestRepository;

use crate::{Task, paths, scrub, shop};

const ADDED: [&str; 1] = ["Added task.txt +1 -0"];

/// The person commits a file by mistake, and then starts a task.
fn started_on_a_mistake(project: &TestRepository) -> Task {
    project.write("feature.txt", "feature\n");
    project.write("oops.txt", "secret\n");
    project.commit("Feature");
    let task = Task::new(project);
    task.write("task.txt", "task\n");
    task
}

fn amend_it_away(project: &TestRepository) {
    project.git(&["rm", "-q", "oops.txt"]);
    project.git(&["commit", "-q", "--amend", "--no-edit"]);
}

#[track_caller]
fn never_held_it(repository: &TestRepository, branch: &str) {
    assert!(!repository.git(&["log", "-m", "--name-only", branch, "--"]).contains("oops"));
}

/// A bare remote that `main` tracks, and a second clone of it.
fn with_origin(project: &TestRepository) -> (TestRepository, TestRepository) {
    project.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    project.git(&["remote", "add", "origin", project.beside("origin.git").to_str().unwrap()]);
    project.git(&["fetch", "-q"]);
    project.git(&["branch", "-q", "-u", "origin/main"]);
    project.git(&["clone", "-q", "../origin.git", "../other"]);
    let other = project.at("../other");
    other.git(&["config", "user.name", "Other"]);
    other.git(&["config", "user.email", "other@example.invalid"]);
    (project.at("../origin.git"), other)
}

fn push_from(other: &TestRepository, file: &str, content: &str) -> String {
    other.write(file, content);
    let commit = other.commit(file);
    other.git(&["push", "-q", "origin", "HEAD"]);
    commit
}

impl Task {
    #[track_caller]
    fn pushes(&self) {
        assert!(self.try_with(|store, request| store.push(request, None), |_| {}).unwrap().is_ok());
    }
}

#[test]
fn what_the_base_dropped_is_in_no_change_and_no_landing_however_it_was_dropped() {
    let rewrites: [fn(&TestRepository); 3] = [
        amend_it_away,
        |project| drop(project.git(&["reset", "-q", "--hard", "HEAD^"])),
        |project| {
            project.write("later.txt", "later\n");
            project.commit("Later");
            project.git(&["rebase", "-q", "--onto", "HEAD~2", "HEAD~1"]);
        },
    ];
    for (rewrite, (keeps, updates)) in rewrites
        .iter()
        .flat_map(|it| [(false, false), (true, false), (true, true)].map(|how| (it, how)))
    {
        let project = shop();
        let task = started_on_a_mistake(&project);
        task.commit("Step");
        rewrite(&project);
        scrub(&project);
        if updates {
            assert!(matches!(task.update(), BaseChange::Applied { .. }));
            assert!(!task.has("oops.txt"));
        }
        assert_eq!(task.changes(), ADDED);

        let landing = task.try_land(|it| it.keep_commits = keeps).unwrap();

        assert!(
            matches!(landing, Landing::Landed { paths: landed, .. } if landed == paths(&["task.txt"]))
        );
        never_held_it(&project, "main");
        assert_eq!(
            project.git(&["log", "-1", "--format=%s"]),
            if keeps { "Step" } else { "#12 Do the task" }
        );
        assert_eq!(
            (task.head(), task.status(), task.changes()),
            (project.head(), "".into(), vec![])
        );
    }
}

#[test]
fn a_merge_or_rebase_by_hand_moves_the_start_and_brings_no_dropped_file_back() {
    for command in [&["merge", "-q", "main", "-m", "Merge"][..], &["rebase", "-q", "main"]] {
        let project = shop();
        let task = started_on_a_mistake(&project);
        task.commit("Step");
        amend_it_away(&project);
        project.write("later.txt", "later\n");
        project.commit("Later");

        task.git(command);

        assert!(task.has("oops.txt") && task.has("later.txt"));
        assert_eq!(task.changes(), ADDED);
        task.try_land(|it| it.keep_commits = true).unwrap();
        never_held_it(&project, "main");
        assert!(project.has("task.txt"));
    }
}

#[test]
fn a_commit_that_was_merged_in_and_amended_before_anyone_looked_is_not_the_tasks() {
    let project = shop();
    let task = Task::new(&project);
    task.write("task.txt", "task\n");
    task.commit("Step");
    project.write("feature.txt", "feature\n");
    project.write("oops.txt", "secret\n");
    project.commit("Feature");
    task.git(&["merge", "-q", "main", "-m", "Merge"]);
    amend_it_away(&project);

    assert_eq!(task.changes(), ADDED);
    task.lands(&["task.txt"]);
    never_held_it(&project, "main");
}

#[test]
fn an_aborted_merge_takes_the_start_back_and_a_finished_one_does_not() {
    for is_reset in [false, true] {
        let project = shop();
        project.write("a.txt", "dropped\n");
        project.commit("Change");
        let task = Task::new(&project);
        task.write("a.txt", "task\n");
        project.git(&["reset", "-q", "--hard", "HEAD^"]);
        if !is_reset {
            project.write("other.txt", "other\n");
            project.commit("Other");
        }
        let changes = ["Modified a.txt +1 -1"];
        assert_eq!(task.update(), BaseChange::Conflicts { paths: paths(&["a.txt"]) });

        task.git(&["merge", "--abort"]);
        assert_eq!(
            (task.changes(), task.read("a.txt")),
            (changes.map(String::from).into(), "task\n".into())
        );

        assert!(matches!(task.land(), Landing::Conflicts { .. }));
        task.write("a.txt", "resolved\n");
        task.commit("Resolve");
        assert_eq!(task.changes(), changes);
        task.try_land(|it| it.keep_commits = true).unwrap();
        assert_eq!(project.read("a.txt"), "resolved\n");
        assert!(!project.git(&["log", "-m", "-p"]).contains("dropped"));
    }
}

#[test]
fn a_worktree_that_leaves_its_start_shows_only_its_own_work() {
    let project = shop();
    let task = started_on_a_mistake(&project);
    task.git(&["add", "-A"]);
    task.git(&["commit", "-q", "--amend", "--no-edit"]);
    assert_eq!(task.changes(), ADDED);

    task.git(&["reset", "-q", "--hard", "HEAD^"]);
    task.write("task.txt", "task\n");
    assert_eq!(task.changes(), ADDED);
    task.lands(&["task.txt"]);
    assert!(project.has("feature.txt"));
}

#[test]
fn work_that_the_person_merged_to_try_it_and_then_reset_is_still_the_tasks() {
    for merge in ["--ff-only", "--squash"] {
        let project = shop();
        let (task, start) = (Task::new(&project), project.head());
        task.write("task.txt", "task\n");
        task.commit("Step");
        project.git(&["merge", "-q", merge, "task"]);
        project.commit("Try it");
        assert_eq!(task.changes(), [""; 0]);

        project.git(&["reset", "-q", "--hard", &start]);

        assert_eq!(task.changes(), ADDED);
    }
}

#[test]
fn a_renamed_base_is_followed() {
    let project = shop();
    let task = started_on_a_mistake(&project);
    project.git(&["branch", "-m", "main", "trunk"]);
    project.git(&["switch", "-q", "-c", "elsewhere"]);

    task.lands(&["task.txt"]);

    assert_eq!(
        (project.git(&["show", "trunk:task.txt"]), project.has("task.txt")),
        ("task".into(), false)
    );
}

#[test]
fn the_upstreams_commits_come_along_as_they_are() {
    for (has_diverged, is_deleted) in [(false, false), (true, false), (false, true)] {
        let project = shop();
        let theirs = push_from(&with_origin(&project).1, "theirs.txt", "theirs\n");
        project.git(&["fetch", "-q"]);
        let task = Task::try_new(&project, "task", Some("origin/main")).unwrap();
        task.write("task.txt", "task\n");
        if has_diverged {
            project.write("mine.txt", "mine\n");
            project.commit("Mine");
            task.update();
        } else if is_deleted {
            project.git(&["switch", "-q", "--detach"]);
            project.git(&["branch", "-D", "main"]);
        }
        assert_eq!(task.changes(), ADDED);

        task.lands(&["task.txt"]);

        project.git(&["merge-base", "--is-ancestor", &theirs, "main"]);
        assert_eq!(project.git(&["show", "--format=", "--name-only", "main"]), "task.txt");
        assert_eq!(project.git(&["rev-parse", "main^"]) == theirs, !has_diverged);
        task.undo_landing();
        project.git(&["merge-base", "--is-ancestor", &theirs, "main"]);
        assert_eq!(task.changes(), ADDED);
    }
}

#[test]
fn a_commit_that_the_base_or_its_upstream_let_go_stays_behind_though_the_other_has_it() {
    let project = shop();
    with_origin(&project);
    let task = started_on_a_mistake(&project);
    project.git(&["push", "-q"]);
    amend_it_away(&project);
    task.lands(&["task.txt"]);
    never_held_it(&project, "main");

    let project = shop();
    let (_, other) = with_origin(&project);
    push_from(&other, "oops.txt", "secret\n");
    project.git(&["fetch", "-q"]);
    let task = Task::try_new(&project, "task", Some("origin/main")).unwrap();
    task.write("task.txt", "task\n");
    other.git(&["push", "-q", "--force", "origin", "HEAD^:main"]);
    project.git(&["fetch", "-q"]);
    task.lands(&["task.txt"]);
    never_held_it(&project, "main");
}

#[test]
fn a_task_from_the_remote_brings_a_commit_that_the_local_base_had_let_go_before() {
    let project = shop();
    with_origin(&project);
    project.write("notes.txt", "notes\n");
    let pushed = project.commit("Add notes");
    project.git(&["push", "-q"]);
    project.git(&["reset", "-q", "--hard", "HEAD^"]);
    let task = Task::try_new(&project, "task", Some("origin/main")).unwrap();
    task.write("task.txt", "task\n");

    task.lands(&["task.txt"]);

    assert_eq!(project.git(&["rev-parse", "main^"]), pushed);
}

#[test]
fn a_feature_branchs_commits_are_listed_and_land_as_they_are() {
    let project = shop();
    project.git(&["switch", "-q", "-c", "feature"]);
    project.write("feature.txt", "feature\n");
    let feature = project.commit("Feature");
    let task = Task::new(&project);
    task.write("task.txt", "task\n");

    let carried = task
        .store
        .prospect(&task.worktree(), &task.worktree_status(), Some("main"))
        .unwrap()
        .carried;
    assert_eq!(
        carried.iter().map(|it| (&*it.subject, it.upstream)).collect::<Vec<_>>(),
        [("Feature", false)]
    );
    task.try_land(|it| it.onto = Some("main")).unwrap();

    assert_eq!(project.git(&["rev-parse", "main^", "feature"]), format!("{feature}\n{feature}"));
}

#[test]
fn commits_that_would_come_along_but_conflict_are_resolved_in_the_workspace() {
    let project = shop();
    let theirs = push_from(&with_origin(&project).1, "a.txt", "theirs\n");
    project.git(&["fetch", "-q"]);
    let task = Task::try_new(&project, "task", Some("origin/main")).unwrap();
    task.write("task.txt", "task\n");
    project.write("a.txt", "mine\n");
    project.commit("Mine");

    assert!(matches!(task.land(), Landing::Conflicts { .. }));
    task.write("a.txt", "both\n");

    task.lands(&["a.txt", "task.txt"]);
    project.git(&["merge-base", "--is-ancestor", &theirs, "main"]);
}

#[test]
fn someone_elses_commit_on_the_tasks_branch_is_never_squashed() {
    let project = shop();
    let task = Task::new(&project);
    task.write("theirs.txt", "theirs\n");
    task.git(&["add", "-A"]);
    task.git(&["commit", "-q", "-m", "Theirs", "--author", "Other <other@example.invalid>"]);
    task.write("task.txt", "task\n");

    task.lands(&["task.txt", "theirs.txt"]);

    assert_eq!(
        project.git(&["log", "-2", "--format=%an %s"]),
        "Test #12 Do the task\nOther Theirs"
    );
}

#[test]
fn a_dropped_commit_is_never_pushed_and_our_own_push_of_it_is_replaced() {
    for was_pushed in [false, true] {
        let project = shop();
        let (origin, _) = with_origin(&project);
        let task = started_on_a_mistake(&project);
        task.commit("Step");
        if was_pushed {
            task.pushes();
        }
        amend_it_away(&project);

        task.pushes();

        never_held_it(&origin, "task");
        assert_eq!(origin.git(&["log", "--format=%s", "task"]), "Step\nFeature\nStart");
        assert_eq!(
            (task.head(), task.changes()),
            (origin.git(&["rev-parse", "task"]), ADDED.map(String::from).into())
        );
    }
}

#[test]
fn someone_elses_push_is_never_replaced() {
    let project = shop();
    let (origin, other) = with_origin(&project);
    let task = started_on_a_mistake(&project);
    task.pushes();
    other.git(&["fetch", "-q"]);
    other.git(&["switch", "-q", "task"]);
    let theirs = push_from(&other, "theirs.txt", "theirs\n");
    amend_it_away(&project);

    for _fetched in 0..2 {
        assert!(task.try_with(|store, request| store.push(request, None), |_| {}).is_err());
        assert_eq!(origin.git(&["rev-parse", "task"]), theirs);
        project.git(&["fetch", "-q"]);
    }
}

#[test]
fn work_goes_on_and_is_pushed_again_after_a_squash_merge_or_a_landing() {
    for is_squashed in [true, false] {
        let project = shop();
        let (origin, _) = with_origin(&project);
        let task = Task::new(&project);
        task.write("a.txt", "first\n");
        task.write("first.txt", "first\n");
        task.pushes();
        if is_squashed {
            project.git(&["merge", "-q", "--squash", "task"]);
            project.commit("First (squashed)");
            project.write("first.txt", "changed again\n");
            project.commit("Later");
        } else {
            task.lands(&["a.txt", "first.txt"]);
        }
        task.write("a.txt", "second\n");
        assert_eq!(task.changes(), ["Modified a.txt +1 -1"]);

        task.pushes();

        assert_eq!(origin.git(&["rev-parse", "task^"]), project.head());
        task.lands(&["a.txt"]);
        assert_eq!(project.read("a.txt"), "second\n");
    }
}

#[test]
fn a_review_is_of_a_start_too() {
    let project = shop();
    let task = started_on_a_mistake(&project);
    let other_start = task
        .store
        .committed(&Task::try_new(&project, "old", Some("main~1")).unwrap().checkout)
        .unwrap();
    let landing = task.try_land(|it| it.reviewed_base = Some(other_start)).unwrap();
    assert!(matches!(landing, Landing::Stale { .. }));
}

#[test]
fn a_worktree_with_no_start_on_record_gets_the_one_that_its_base_once_held() {
    for is_scrubbed in [false, true] {
        let project = shop();
        let task = started_on_a_mistake(&project);
        task.commit("Step");
        task.worktree_status();
        amend_it_away(&project);
        if is_scrubbed {
            scrub(&project);
        }
        task.start.take();
        assert_eq!(task.changes(), ADDED);
    }
}

#[test]
fn undoing_a_landing_never_makes_a_commit_that_came_along_the_tasks() {
    for is_last in [true, false] {
        let project = shop();
        let first = project.head();
        project.git(&["switch", "-q", "-c", "feature"]);
        project.write("feature.txt", "feature\n");
        let feature = project.commit("Feature");
        let mut task = Task::new(&project);
        project.git(&["switch", "-q", "main"]);
        task.write("task.txt", "task\n");
        task.try_land(|it| it.onto = Some("main")).unwrap();
        task.base = Some("main".into());
        if !is_last {
            project.write("later.txt", "later\n");
            project.commit("Later");
        }

        let landed = task.landed.borrow()[0].clone();
        task.store.unland(&task.worktree(), (1, &landed), &task).unwrap();

        assert_eq!((project.head() == first, project.has("feature.txt")), (is_last, !is_last));
        assert_eq!(task.changes(), ["Added task.txt +1 -0"]);
        task.lands(&["task.txt"]);
        assert_eq!(project.git(&["log", "--format=%H", "--", "feature.txt"]), feature);
    }
}

#[test]
fn work_whose_landing_was_reverted_outlives_a_rebase_by_hand() {
    let project = shop();
    let task = Task::new(&project);
    task.write("task.txt", "task\n");
    task.lands(&["task.txt"]);
    task.write("more.txt", "more\n");
    task.commit("More");
    project.write("later.txt", "later\n");
    project.commit("Later");
    let landed = task.landed.borrow()[0].clone();
    task.store.unland(&task.worktree(), (1, &landed), &task).unwrap();

    task.git(&["rebase", "-q", "--force-rebase", "main"]);

    assert_eq!(task.changes(), ["Added more.txt +1 -0", "Added task.txt +1 -0"]);
}
