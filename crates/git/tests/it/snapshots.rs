use std::time::Duration;

use model::{ErrorCode, RelPath};
use signalbox_git::Retention;
use testkit::TestRepository;

use crate::{Task, shop};

#[test]
fn changes_count_commits_and_files_on_disk_but_not_the_bases_progress() {
    let long = "one\ntwo\nthree\nfour\nfive\n";
    let project = TestRepository::with_files([("a.txt", "a\n"), ("b.txt", "b\n"), ("old", long)]);
    let task = Task::new(&project);
    task.write("a.txt", "a\nmore\n");
    task.commit("The agent's own");
    task.remove("b.txt");
    task.remove("old");
    task.write("new", format!("{long}six\n"));
    task.write("image", b"\0\x01");
    project.write("elsewhere.txt", "x\n");
    project.commit("Move on");

    assert_eq!(
        task.changes(),
        ["Modified a.txt +1 -0", "Deleted b.txt +0 -1", "Added image +0 -0", "Renamed new +1 -0"]
    );
    let status = task.worktree_status();
    let files = task.store.files_between(&status.base, &status.snapshot.id).unwrap();
    assert!(files[2].binary);
    assert_eq!(files[3].old_path, RelPath::parse("old").ok());
}

#[test]
fn a_snapshot_leaves_no_trace_in_the_repository() {
    let project = shop();
    project.write("a.txt", "staged\n");
    project.git(&["add", "a.txt"]);
    project.write("a.txt", "on disk\n");
    project.write("secret.txt", "untracked\n");
    project.script(".git/hooks/post-index-change", "touch hook-ran");
    let state = || {
        let index = std::fs::read(project.path().join(".git/index")).unwrap();
        (index, project.git(&["for-each-ref"]), project.git(&["count-objects"]))
    };
    let before = state();

    let folder = Task::in_place(&project);
    let snapshot = folder.snapshot();

    assert_eq!(folder.text(&snapshot, "a.txt").unwrap(), "on disk\n");
    assert_eq!(folder.text(&snapshot, "secret.txt").unwrap(), "untracked\n");
    assert_eq!(state(), before);
    assert!(!project.has("hook-ran"));
}

#[test]
fn ignore_rules_apply_as_they_stand_now() {
    let task = Task::new(&shop());
    task.write("build/out.js", "x\n");
    task.write("local.env", "x\n");
    task.write("shared.env", "x\n");
    assert_eq!(task.changes(), ["Added build/out.js +1 -0"]);

    task.write(".gitignore", "*.env\nbuild\n");
    task.git(&["add", "-f", "shared.env"]);

    assert_eq!(task.changes(), ["Modified .gitignore +1 -0", "Added shared.env +1 -0"]);
}

#[test]
fn quick_edits_of_one_size_are_each_seen() {
    let task = Task::new(&shop());
    for digit in 0..10 {
        task.write("a.txt", format!("{digit}\n"));
        assert_eq!(task.text(&task.snapshot(), "a.txt").unwrap(), format!("{digit}\n"));
    }
}

#[test]
#[cfg(unix)]
fn files_folders_and_links_can_trade_places() {
    let project = TestRepository::with_files([("file", "1\n"), ("folder/f", "2\n"), ("run", "")]);
    let task = Task::new(&project);
    task.remove("file");
    task.write("file/inner", "three\n");
    std::fs::remove_dir_all(task.path().join("folder")).unwrap();
    std::os::unix::fs::symlink("file", task.path().join("folder")).unwrap();
    task.script("run", "true");

    task.lands(&["file", "file/inner", "folder", "folder/f", "run"]);

    assert_eq!(project.read("folder/inner"), "three\n");
    assert!(project.git(&["ls-files", "-s", "run"]).starts_with("100755"));
}

#[test]
fn odd_names_list_read_and_land() {
    let mut names: Vec<&[u8]> =
        ["naïve.txt", "資料/a b.md", "..dots.txt", "-n", "[a].txt"].map(str::as_bytes).into();
    if cfg!(target_os = "linux") {
        names.extend([
            &b"quo\"te"[..],
            b"latin1-\xE9",
            b":(top)*",
            b"tab\tand\nline",
            b"back\\slash",
        ]);
    }
    let project = shop();
    let task = Task::new(&project);
    let mut names: Vec<_> = names.iter().map(|name| RelPath::from_bytes(name).unwrap()).collect();
    names.sort();
    for name in &names {
        task.write(name.under(task.path()), name.as_bytes());
    }

    let snapshot = task.snapshot();
    let model::Landing::Landed { paths, .. } = task.land() else { panic!("it did not land") };

    assert_eq!(paths, names);
    for name in &names {
        let blob = task.store.file(&snapshot, name, 100).unwrap().unwrap();
        assert_eq!(blob.bytes.unwrap(), name.as_bytes());
        assert_eq!(std::fs::read(name.under(project.path())).unwrap(), name.as_bytes());
    }
}

#[test]
fn large_new_files_and_nested_repositories_are_skipped_and_named() {
    let task = Task::new(&shop());
    task.write("a.txt", vec![b'a'; 3 << 20]);
    task.write("data.bin", "small at first");
    task.git(&["init", "-q", "sub"]);
    task.write("sub/inner.txt", "x\n");
    task.snapshot();
    task.write("data.bin", vec![1; 3 << 20]);
    let snapshot = task.snapshot();

    task.write("data.bin", vec![2; 3 << 20]);

    assert_eq!(task.snapshot(), snapshot);
    assert_eq!(task.changes(), ["Modified a.txt +1 -1"]);
    assert_eq!(task.skipped(), ["TooLarge data.bin", "NestedRepository sub"]);
    let blob = task.store.file(&snapshot, &RelPath::parse("a.txt").unwrap(), 10).unwrap().unwrap();
    assert_eq!((blob.size, blob.bytes), (3 << 20, None));
}

#[test]
fn a_snapshot_survives_the_projects_gc() {
    let project = shop();
    let task = Task::new(&project);
    task.write("deep/work.txt", "only in an abandoned commit\n");
    task.commit("Abandoned");
    let snapshot = task.snapshot();

    task.git(&["reset", "-q", "--hard", "main"]);
    project.git(&["reflog", "expire", "--expire=now", "--all"]);
    project.git(&["gc", "-q", "--prune=now"]);

    assert_eq!(task.text(&snapshot, "deep/work.txt").unwrap(), "only in an abandoned commit\n");
    assert_eq!(task.text(&snapshot, "a.txt").unwrap(), "a\n");
}

#[test]
fn the_store_drops_its_oldest_snapshots_when_it_is_too_big_or_too_old() {
    let task = Task::new(&shop());
    task.write("steady.txt", "steady\n");
    // Hexadecimal noise packs to about half: near 40 kB a version.
    let noise = |seed: u64| -> String {
        let next = |n: &u64| Some(n.wrapping_mul(6364136223846793005).wrapping_add(1));
        std::iter::successors(Some(seed), next).take(4500).map(|n| format!("{n:x}")).collect()
    };
    let snapshots = [11, 22, 33, 44].map(|seed| {
        task.write("churn.txt", noise(seed));
        task.snapshot()
    });
    let kept = || snapshots.each_ref().map(|it| task.text(it, "churn.txt").is_ok());

    task.store.prune(Retention { bytes: 100_000, ..Retention::default() }).unwrap();
    assert_eq!(kept(), [false, false, true, true]);
    task.store.prune(Retention { age: Duration::ZERO, ..Retention::default() }).unwrap();
    assert_eq!(kept(), [false, false, false, true]);

    assert_eq!(task.text(&snapshots[3], "steady.txt").unwrap(), "steady\n");
    let gone = task.store.files_between(&snapshots[0], &snapshots[3]).unwrap_err();
    assert_eq!(gone.code, ErrorCode::NotFound);
}

#[test]
fn a_rewritten_git_file_is_not_believed() {
    let (project, other) = (shop(), shop());
    let task = Task::new(&project);
    task.remove(".git");
    task.write(".git", format!("gitdir: {}\n", other.path().join(".git").display()));
    task.write("a.txt", "new\n");

    task.lands(&["a.txt"]);

    assert_eq!(project.read("a.txt"), "new\n");
    assert_eq!(other.git(&["rev-list", "--count", "--all"]), "1");
}

#[test]
fn a_broken_index_is_an_error_and_never_reads_as_clean() {
    let task = Task::new(&shop());
    task.snapshot();
    task.write(task.checkout.git_dir.join("index"), "not an index");
    assert_eq!(task.store.status(&task.worktree()).err().unwrap().code, ErrorCode::Git);
}

#[test]
fn line_ending_rules_apply_as_in_a_commit() {
    let project = TestRepository::with_files([(".gitattributes", "* text\n"), ("a.txt", "a\n")]);
    project.git(&["config", "core.safecrlf", "true"]);
    let task = Task::new(&project);
    task.write("a.txt", "a\r\nb\r\n");
    assert_eq!(task.changes(), ["Modified a.txt +1 -0"]);
    task.lands(&["a.txt"]);
}
