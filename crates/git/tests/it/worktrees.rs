use testkit::TestRepository;

use crate::{Task, shop};

pub(crate) fn with_submodule() -> (TestRepository, TestRepository) {
    let (project, library) = (shop(), TestRepository::with_files([("lib.txt", "lib\n")]));
    let url = library.path().to_str().unwrap();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", url, "vendor/lib"]);
    project.commit("Add a library");
    (project, library)
}

#[test]
fn taken_branches_and_leftover_folders_are_stepped_around() {
    let project = shop();
    project.git(&["branch", "release/1"]);
    project.git(&["tag", "release-2"]);
    project.write(project.beside("worktrees/release/precious.txt"), "mine\n");

    let task = Task::try_new(&project, "release", None).unwrap();

    assert_eq!(task.branch.as_deref(), Some("release-3"));
    assert_eq!(task.path(), project.beside("worktrees/release-2"));
    assert_eq!(project.read(project.beside("worktrees/release/precious.txt")), "mine\n");
}

#[test]
fn the_place_of_a_deleted_worktree_is_not_reused() {
    let project = shop();
    std::fs::remove_dir_all(Task::new(&project).path()).unwrap();
    assert_eq!(Task::new(&project).read("a.txt"), "a\n");
}

#[test]
fn a_failed_checkout_removes_only_what_it_made() {
    let project = shop();
    project.git(&["branch", "task"]);
    project.write(".git/info/attributes", "b.txt filter=broken\n");
    project.git(&["config", "filter.broken.smudge", "false"]);
    project.git(&["config", "filter.broken.required", "true"]);

    let error = Task::try_new(&project, "task", None).err().unwrap();

    assert!(error.message.contains("filter") && !error.message.contains("fatal"), "{error}");
    assert_eq!(project.git(&["branch", "--format=%(refname:short)"]), "main\ntask");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    assert!(!project.has(project.beside("worktrees/task")));
}

#[test]
fn a_failing_post_checkout_hook_leaves_the_worktree_and_shows_its_output() {
    let project = shop();
    project.script(".git/hooks/post-checkout", "echo no such tool; exit 3");
    let task = Task::new(&project);
    assert_eq!(task.warnings, ["The post-checkout hook failed.\nno such tool"]);
    assert_eq!(task.read("a.txt"), "a\n");
}

#[test]
fn a_base_may_be_a_branch_a_tag_a_commit_or_a_remote_branch() {
    let origin = shop();
    origin.git(&["tag", "v1"]);
    origin.git(&["branch", "next"]);
    origin.write("a.txt", "later\n");
    origin.commit("Later");
    origin.git(&["clone", "-q", ".", "../clone"]);
    let project = origin.at(origin.beside("clone"));

    for (given, base) in
        [("v1", "main"), ("main~1", "main"), ("origin/next", "next"), ("next", "next")]
    {
        let task = Task::try_new(&project, "task", Some(given)).unwrap();
        assert_eq!((task.base.as_deref(), task.read("a.txt").as_str()), (Some(base), "a\n"));
        assert_eq!(task.changes(), [""; 0]);
    }
    for wrong in ["nope", "--orphan", "", "a..b", "@{u}x", "^main"] {
        let error = Task::try_new(&project, "task", Some(wrong)).err().unwrap();
        assert!(error.message.starts_with("There is no branch"), "{error}");
    }
}

#[test]
fn a_submodule_is_filled_from_the_projects_copy_without_touching_its_config() {
    let (project, library) = with_submodule();
    project.write("vendor/lib/lib.txt", "never pushed\n");
    project.at("vendor/lib").commit("Local work");
    project.commit("Use it");
    let config = project.read(".git/config");

    let task = Task::new(&project);

    assert_eq!(task.warnings, [""; 0]);
    assert_eq!(task.read("vendor/lib/lib.txt"), "never pushed\n");
    let origin = task.at("vendor/lib").git(&["remote", "get-url", "origin"]);
    assert_eq!(origin, library.path().to_str().unwrap());
    assert_eq!(project.read(".git/config"), config);
    assert_eq!(task.changes(), [""; 0]);
}

#[test]
fn a_submodule_that_the_project_lacks_is_cloned_or_named() {
    let (project, library) = with_submodule();
    project.git(&["submodule", "deinit", "-q", "--all"]);
    project.git(&["config", "--global", "protocol.file.allow", "always"]);
    assert_eq!(Task::new(&project).read("vendor/lib/lib.txt"), "lib\n");

    drop(library);
    let task = Task::new(&project);

    assert!(task.warnings[0].contains("the submodule vendor/lib"), "{:?}", task.warnings);
    assert_eq!(task.read("a.txt"), "a\n");
    assert_eq!(task.changes(), [""; 0]);
}

#[test]
fn edits_inside_a_submodule_are_named_and_its_commits_are_changes() {
    let (project, _library) = with_submodule();
    let task = Task::new(&project);
    task.write("vendor/lib/lib.txt", "edited\n");
    assert_eq!(task.skipped(), ["NestedRepository vendor/lib"]);

    let commit = task.at("vendor/lib").commit("Edit");

    assert_eq!(task.skipped(), [""; 0]);
    assert_eq!(task.changes(), ["Modified vendor/lib +1 -1"]);
    assert!(task.text(&task.snapshot(), "vendor/lib").unwrap().contains(&commit));
}

#[test]
fn a_submodule_that_the_base_moved_is_not_taken_back() {
    let (project, _library) = with_submodule();
    let task = Task::new(&project);
    project.write("vendor/lib/lib.txt", "newer\n");
    project.at("vendor/lib").commit("Newer");
    project.commit("Use it");
    task.write("a.txt", "new\n");

    task.lands(&["a.txt"]);

    assert_eq!(task.read("vendor/lib/lib.txt"), "newer\n");
}
