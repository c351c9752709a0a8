use model::{ErrorCode, Landing};
use signalbox_git::LandRequest;
use testkit::TestRepository;

use crate::{Task, paths, shop};

/// A project, and a task in it that changed `a.txt`.
fn edited() -> (TestRepository, Task) {
    let project = shop();
    let task = Task::new(&project);
    task.write("a.txt", "task\n");
    (project, task)
}

#[test]
fn work_lands_as_one_commit_of_the_persons_and_can_go_on() {
    let (project, task) = edited();
    task.commit("The agent's own");
    task.write("new.txt", "new\n");

    task.lands(&["a.txt", "new.txt"]);
    assert_eq!(task.land(), Landing::Empty);
    task.write("a.txt", "again\n");
    assert_eq!(task.changes(), ["Modified a.txt +1 -1"]);
    task.lands(&["a.txt"]);

    let log = project.git(&["log", "--format=%an: %s"]);
    assert_eq!(log, "Test: #12 Do the task\nTest: #12 Do the task\nTest: Start");
    assert_eq!((project.read("a.txt"), project.status()), ("again\n".into(), "".into()));
    assert_eq!((task.head(), task.status()), (project.head(), "".into()));
    std::fs::remove_dir_all(project.beside("store")).unwrap();
    project.git(&["fsck", "--full"]);
}

#[test]
fn a_base_that_moved_is_merged() {
    let (project, task) = edited();
    project.git(&["mv", "a.txt", "renamed.txt"]);
    let moved = project.commit("Rename");

    task.lands(&["renamed.txt"]);

    assert_eq!(project.git(&["log", "-1", "--format=%P"]), moved);
    assert_eq!([project.read("renamed.txt"), task.read("renamed.txt")], ["task\n"; 2]);
}

#[test]
fn work_that_the_base_already_has_is_empty() {
    let (project, task) = edited();
    project.write("a.txt", "task\n");
    let head = project.commit("The same");
    assert_eq!(task.land(), Landing::Empty);
    assert_eq!((project.head(), task.changes()), (head, vec![]));
}

#[test]
fn a_change_after_the_review_is_stale() {
    let (project, task) = edited();
    let reviewed = task.snapshot();
    task.write("late.txt", "late\n");

    let landing = task.store.land(&LandRequest { reviewed: Some(&reviewed), ..task.request() });

    assert_eq!(
        landing,
        Ok(Landing::Stale { current: task.snapshot(), paths: paths(&["late.txt"]) })
    );
    assert_eq!(project.read("a.txt"), "a\n");
}

#[test]
fn conflicts_stay_in_the_worktree_until_the_files_are_edited() {
    let (project, task) = edited();
    project.write("a.txt", "base\n");
    project.write("other.txt", "other\n");
    let head = project.commit("Collide");
    let conflicts = Landing::Conflicts { paths: paths(&["a.txt"]) };

    assert_eq!(task.land(), conflicts);
    assert_eq!(task.land(), conflicts);
    task.git(&["add", "-A"]);
    assert_eq!(task.land(), conflicts);
    assert!(task.read("a.txt").starts_with("<<<<<<< HEAD\ntask\n"));
    assert_eq!((project.head(), project.status()), (head, "".into()));

    task.write("a.txt", "both\n");
    assert_eq!(task.changes(), ["Modified a.txt +1 -1"]);
    task.lands(&["a.txt"]);
    assert_eq!(project.git(&["rev-list", "--count", "main"]), "3");
}

#[test]
fn a_conflict_without_markers_does_not_land_by_trying_again() {
    let (project, task) = edited();
    task.write("b.txt", "task\n");
    project.remove("a.txt");
    project.commit("Delete");
    let conflicts = Landing::Conflicts { paths: paths(&["a.txt"]) };

    assert_eq!([task.land(), task.land()], [conflicts.clone(), conflicts]);

    task.remove("a.txt");
    task.lands(&["b.txt"]);
}

#[test]
fn unrelated_local_edits_stay_as_they_were() {
    let (project, task) = edited();
    project.write("b.txt", "staged\n");
    project.git(&["add", "b.txt"]);
    project.write("b.txt", "unstaged\n");
    project.write("a.txt.orig", "untracked\n");

    task.lands(&["a.txt"]);

    assert_eq!(project.status(), "MM b.txt\n?? a.txt.orig");
}

#[test]
fn local_files_in_the_way_are_named_and_nothing_changes() {
    for (local, incoming) in [
        ("a.txt", "a.txt"),
        ("new.txt", "new.txt"),
        ("local.env", "local.env"),
        ("cache.env/f", "cache.env/f"),
        ("docs", "docs/page.md"),
        ("notes/mine.md", "notes"),
    ] {
        let project = shop();
        project.git(&["config", "merge.autoStash", "true"]);
        let task = Task::new(&project);
        task.write(incoming, "task\n");
        task.git(&["add", "-f", incoming]);
        project.write(local, "mine\n");
        let state = || (project.head(), project.status(), task.head(), task.status());
        let before = state();

        assert_eq!(task.land(), Landing::LocalEdits { paths: paths(&[local]) });

        assert_eq!((state(), project.read(local)), (before, "mine\n".into()));
        assert_eq!(project.git(&["stash", "list"]), "");
    }
}

#[test]
fn an_ignored_file_in_the_workspace_is_not_overwritten_by_the_base() {
    let (project, task) = edited();
    task.write("local.env", "mine\n");
    project.write("local.env", "committed\n");
    project.git(&["add", "-f", "local.env"]);
    project.commit("Track it");

    assert_eq!(task.land(), Landing::LocalEdits { paths: paths(&["local.env"]) });
    assert_eq!(task.read("local.env"), "mine\n");
}

#[test]
fn a_base_that_is_not_in_the_project_folder_moves_where_it_is() {
    let (project, task) = edited();
    project.git(&["switch", "-q", "-c", "elsewhere"]);
    task.lands(&["a.txt"]);
    assert_eq!(project.git(&["show", "main:a.txt"]), "task");
    assert_eq!((project.read("a.txt"), project.status()), ("a\n".into(), "".into()));

    project.git(&["worktree", "add", "-q", "../linked", "main"]);
    task.write("b.txt", "task\n");
    task.lands(&["b.txt"]);

    let linked = project.at("../linked");
    assert_eq!((linked.read("b.txt"), linked.status()), ("task\n".into(), "".into()));
}

#[test]
fn skipped_files_stop_a_landing_until_they_may_stay_behind() {
    let (project, task) = edited();
    task.write("data.bin", vec![0; 3 << 20]);
    assert_eq!(task.land(), Landing::SkippedFiles { paths: paths(&["data.bin"]) });

    let landing = task.store.land(&LandRequest { leave_skipped: true, ..task.request() });

    assert!(matches!(landing, Ok(Landing::Landed { .. })));
    assert!(task.has("data.bin") && !project.has("data.bin"));
}

#[test]
fn the_project_folders_hook_blocks_with_its_output_and_the_agents_copy_never_runs() {
    let project = shop();
    project.script(".githooks/pre-commit", "echo lint: $(git diff --cached --name-only); exit 1");
    let head = project.commit("Add a hook");
    project.git(&["config", "core.hooksPath", ".githooks"]);
    let config = project.read(".git/config");
    let task = Task::new(&project);
    task.write("a.txt", "task\n");
    let own = task.commit("Past the hook");
    task.script(".githooks/pre-commit", "exit 0");
    let reviewed = task.snapshot();

    let output = "lint: .githooks/pre-commit a.txt".into();
    assert_eq!(task.land(), Landing::HookFailed { output });

    assert_eq!((project.head(), project.read(".git/config")), (head, config));
    assert_eq!((task.head(), task.snapshot()), (own, reviewed));
}

#[test]
fn what_a_hook_rewrites_is_reviewed_again() {
    let (project, task) = edited();
    project.script(".git/hooks/pre-commit", "echo formatted > a.txt; git add a.txt");

    let landing = task.land();

    assert_eq!(landing, Landing::Stale { current: task.snapshot(), paths: paths(&["a.txt"]) });
    assert_eq!(project.read("a.txt"), "a\n");
    task.lands(&["a.txt"]);
}

#[test]
fn a_base_that_moves_during_the_hooks_is_merged_again_but_not_for_ever() {
    let (project, task) = edited();
    project.git(&["switch", "-q", "-c", "elsewhere"]);
    let restless = "git update-ref refs/heads/main $(git commit-tree main^{tree} -p main -m More)";
    project.script(".git/hooks/pre-commit", restless);
    assert_eq!(task.store.land(&task.request()).unwrap_err().code, ErrorCode::Busy);
    assert_eq!(project.git(&["log", "--format=%s", "main"]), "More\nMore\nMore\nStart");

    project.git(&["merge", "-q", "main"]);
    project.write("b.txt", "theirs\n");
    let theirs = project.commit("Meanwhile");
    project.script(".git/hooks/pre-commit", "git update-ref refs/heads/main elsewhere");
    task.lands(&["a.txt"]);

    assert_eq!(
        (project.git(&["rev-parse", "main^"]), task.read("b.txt")),
        (theirs, "theirs\n".into())
    );
}

#[test]
fn the_commit_is_signed_and_a_signer_that_fails_loses_nothing() {
    let (project, task) = edited();
    let signer = project.beside("signer");
    project.script(&signer, "exit 2");
    project.git(&["config", "commit.gpgSign", "true"]);
    project.git(&["config", "gpg.program", signer.to_str().unwrap()]);
    let error = task.store.land(&task.request()).unwrap_err();
    assert!(error.message.contains("failed to sign"), "{error}");
    assert_eq!(task.status(), " M a.txt");

    let sign = "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature";
    project.script(&signer, sign);
    task.lands(&["a.txt"]);

    assert!(project.git(&["cat-file", "commit", "main"]).contains("gpgsig signature"));
}

#[test]
fn a_missing_identity_or_base_is_explained() {
    let (project, task) = edited();
    project.git(&["config", "user.name", ""]);
    let error = task.store.land(&task.request()).unwrap_err();
    assert!(error.hint.unwrap().contains("user.name"));

    project.git(&["branch", "-m", "trunk"]);

    assert_eq!(task.changes(), ["Modified a.txt +1 -1"]);
    assert!(task.store.land(&task.request()).unwrap_err().hint.unwrap().contains("--onto"));
}

#[test]
fn a_base_in_the_middle_of_a_rebase_is_left_alone() {
    let (project, task) = edited();
    project.git(&["-c", "sequence.editor=echo break >", "rebase", "-q", "-i", "HEAD"]);
    let error = task.store.land(&task.request()).unwrap_err();
    assert_eq!(error.message, "The branch main is in the middle of a rebase.");
}

#[test]
fn a_branch_of_the_persons_keeps_its_commits() {
    let (project, task) = edited();
    let theirs = task.commit("By hand");

    task.store.land(&LandRequest { own_branch: None, ..task.request() }).unwrap();

    task.git(&["merge-base", "--is-ancestor", &theirs, "HEAD"]);
    assert_eq!(task.changes(), [""; 0]);
    assert_eq!(project.git(&["rev-list", "--count", "main"]), "2");
}
