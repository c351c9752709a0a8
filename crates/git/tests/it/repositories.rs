use model::ErrorCode;
use signalbox_git::{Git, Repository};
use testkit::TestRepository;

use crate::{Task, environment, git, shop};

fn refusal(folder: &TestRepository) -> model::Error {
    Repository::discover(&git(folder), folder.path()).err().unwrap()
}

/// With an undo, a redo and a time in the archive on the way.
fn edit_and_land(project: &TestRepository) {
    let task = Task::new(project);
    let turn = task.turn(|| task.write("a.txt", "new\n"));
    task.write("mine.txt", "mine\n");
    task.undo(&turn).unwrap();
    assert_eq!(task.changes(), ["Added mine.txt +1 -0"]);
    task.replay(turn.each_ref()).unwrap();
    task.remove("mine.txt");
    task.survives(|| {});
    assert_eq!(task.changes(), ["Modified a.txt +1 -1"]);
    task.lands(&["a.txt"]);
    assert_eq!(project.read("a.txt"), "new\n");
    assert_eq!(project.status(), "");
}

#[test]
#[cfg(unix)]
fn a_missing_or_old_git_is_named_with_the_way_out() {
    let folder = TestRepository::plain_folder();
    let find = || Git::find(&environment(&folder).with([("PATH", folder.path())])).err().unwrap();
    assert_eq!(find().message, "git is not installed, or is not on the PATH.");

    folder.script("git", "echo git version 2.37.1 '(Apple Git-137)'");

    assert_eq!(find().code, ErrorCode::GitUnusable);
    assert!(find().hint.unwrap().contains("2.38"));
}

#[test]
fn variables_that_aim_git_elsewhere_are_ignored() {
    let (project, other) = (shop(), shop());
    let aimed = environment(&project).with([("GIT_DIR", other.path().join(".git"))]);
    let found = Repository::discover(&Git::find(&aimed).unwrap(), project.path()).unwrap();
    assert_eq!(found.checkout.git_dir, project.path().join(".git"));
}

#[test]
fn a_plain_folder_can_become_a_project() {
    let folder = TestRepository::plain_folder();
    folder.write("a.txt", "a\n");
    assert_eq!(refusal(&folder).code, ErrorCode::NotARepository);

    let repository = Repository::init(&git(&folder), folder.path()).unwrap().repository;
    assert_eq!(Task::try_new(&folder, "task", None).err().unwrap().code, ErrorCode::NoCommits);
    assert_eq!(Task::in_place(&folder).changes(), ["Added a.txt +1 -0"]);
    repository.first_commit().unwrap();

    edit_and_land(&folder);
}

#[test]
fn what_cannot_be_opened_says_why() {
    for (option, reason) in [("--bare", "bare repository"), ("--object-format=sha256", "SHA-256")] {
        let folder = TestRepository::plain_folder();
        folder.git(&["init", "-q", option]);
        let error = refusal(&folder);
        assert!(error.message.contains(reason) && error.hint.is_some(), "{error}");
    }
    assert_eq!(refusal(&shop().at("nowhere")).code, ErrorCode::NotFound);
}

#[test]
fn a_subfolder_a_file_and_a_linked_worktree_all_lead_to_the_project_folder() {
    let project = shop();
    project.write("src/deep/f.txt", "f\n");
    project.git(&["worktree", "add", "-q", "../linked"]);
    let linked = project.beside("linked");
    for (path, root) in [
        (project.path().join("src/deep"), project.path()),
        (project.path().join("a.txt"), project.path()),
        (linked.clone(), &linked),
    ] {
        let found = Repository::discover(&git(&project), &path).unwrap();
        assert_eq!(found.repository.folder.root, project.path());
        assert_eq!(found.checkout.root, root);
    }
}

#[test]
fn a_worktree_of_a_bare_repository_works() {
    let origin = shop();
    origin.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    origin.at("../bare.git").git(&["worktree", "add", "-q", "../main", "main"]);
    edit_and_land(&origin.at(origin.beside("main")));
}

#[test]
fn reftable_works() {
    let project = TestRepository::plain_folder();
    if !project.git(&["help", "--config"]).contains("extensions.refStorage") {
        return eprintln!("skipped: this git has no reftable");
    }
    project.git(&["init", "-q", "--ref-format=reftable"]);
    project.write("a.txt", "a\n");
    project.commit("Start");
    edit_and_land(&project);
}

#[test]
fn a_split_index_works() {
    let project = shop();
    project.git(&["config", "core.splitIndex", "true"]);
    project.git(&["update-index", "--split-index"]);
    assert_eq!(Task::in_place(&project).changes(), [""; 0]);
    edit_and_land(&project);
}

#[test]
fn a_detached_head_works() {
    let project = shop();
    let start = project.head();
    project.git(&["checkout", "-q", "--detach"]);
    edit_and_land(&project);
    assert_eq!(project.git(&["rev-parse", "main"]), start);
}

#[test]
#[cfg(unix)]
fn a_path_that_holds_a_list_separator_works() {
    let origin = shop();
    origin.git(&["clone", "-q", ".", "../a:b \"c\""]);
    edit_and_land(&origin.at(origin.beside("a:b \"c\"")));
}

#[test]
fn a_partial_clone_works_and_fetches_what_it_lacks() {
    let origin = TestRepository::with_files([("a.txt", "a\n"), ("out/f", "far\n")]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.path().display());
    origin.git(&["clone", "-q", "--filter=blob:none", "--sparse", &url, "../clone"]);
    let project = origin.at(origin.beside("clone"));

    edit_and_land(&project);

    let folder = Task::in_place(&project);
    assert_eq!(folder.text(&folder.snapshot(), "out/f").unwrap(), "far\n");
}

#[test]
fn files_outside_a_sparse_checkout_are_never_deleted() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let project = TestRepository::with_files([("in/f", "in\n"), ("out/f", "out\n")]);
        project.git(&["sparse-checkout", "set", index, "in"]);
        let task = Task::new(&project);
        task.write("in/f", "edited\n");
        project.write("top.txt", "moved on\n");
        project.commit("Move on");

        task.survives(|| {});
        assert!(!task.has("out"));
        assert_eq!(task.changes(), ["Modified in/f +1 -1"]);
        task.lands(&["in/f"]);
        assert_eq!(project.git(&["show", "main:out/f"]), "out");
    }
}
