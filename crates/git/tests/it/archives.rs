use std::fs;
use std::time::{Duration, SystemTime};

use model::LossReason;
use signalbox_git::{Archive, NewWorktree, Retention, WorktreeSite};
use testkit::TestRepository;

use crate::submodules::with_submodule;
use crate::{Task, paths, scrub, shop};

impl Task {
    fn archive(&self) -> Archive<'_> {
        Archive { repository: self.store.repository(), folder: self.beside("archives/w1") }
    }

    fn losses(&self) -> Vec<(String, LossReason)> {
        let losses = self.archive().losses(&self.checkout).unwrap();
        losses.iter().map(|loss| (loss.path.to_string(), loss.reason)).collect()
    }

    fn put_away(&self, discard: &[&str]) {
        self.archive()
            .save(&self.checkout, &self.worktree_status(), &paths(discard))
            .unwrap()
            .unwrap();
        self.store.repository().remove_worktree(self.path(), &self.checkout.git_dir).unwrap();
        self.store.forget(&self.checkout).unwrap();
        assert!(!self.path().exists());
    }

    fn at_its_site<T>(&self, build: impl FnOnce(&WorktreeSite) -> model::Result<T>) -> T {
        let parent = self.beside("worktrees");
        build(&WorktreeSite {
            is_foreign: false,
            parent: &parent,
            name: "task",
            reserved: &[],
            former: Some(self.path()),
            claimed: &|_| Ok(()),
        })
        .unwrap()
    }

    fn restore(&self) -> NewWorktree {
        let made = self.at_its_site(|site| self.archive().restore(site));
        Archive::discard(Some(self.store.repository()), self.archive().folder).unwrap();
        made
    }

    /// Archives and restores it, which must leave no sign.
    #[track_caller]
    pub(crate) fn survives(&self, meanwhile: impl FnOnce()) {
        let state = || (self.head(), self.status(), self.git(&["ls-files", "-s"]), self.snapshot());
        let before = state();
        self.put_away(&[]);
        meanwhile();
        let made = self.restore();
        assert_eq!((made.warnings, &*made.checkout.root), (Vec::new(), self.path()));
        assert_eq!(state(), before);
    }
}

#[test]
fn an_archive_needs_neither_its_branch_nor_its_base_nor_the_store() {
    let project = shop();
    let task = Task::new(&project);
    task.write("committed.txt", "committed\n");
    task.commit("Unmerged");
    task.write("a.txt", "only staged\n");
    task.git(&["add", "a.txt"]);
    task.write("a.txt", "changed\n");
    task.git(&["mv", "b.txt", "moved.txt"]);
    task.remove("committed.txt");
    task.write("資料/untracked.md", "\u{FEFF}untracked\r\n");
    task.write("large.bin", vec![7; 3 << 20]);
    task.write("secret.env", "key\n");
    task.git(&["init", "-q", "sub"]);
    let inner = task.at("sub").commit("Inner");

    task.survives(|| {
        project.git(&["branch", "-D", "task"]);
        project.write("a.txt", "rewritten\n");
        project.git(&["commit", "-q", "-a", "--amend", "-m", "Rewritten"]);
        scrub(&project);
        Task::in_place(&project).snapshot();
        task.store.prune(Retention { age: Duration::ZERO, bytes: 0 }).unwrap();
        assert!(!project.git(&["rev-list", "--all", "--objects"]).contains("untracked"));
    });

    assert_eq!(task.git(&["branch", "--show-current"]), "task");
    assert_eq!(task.git(&["show", ":a.txt", "HEAD:committed.txt"]), "only staged\ncommitted");
    assert_eq!([task.read("secret.env"), task.at("sub").head()], ["key\n", &inner]);
    assert_eq!(fs::read(task.path().join("large.bin")).unwrap(), vec![7; 3 << 20]);
    assert_eq!(
        project.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main\nrefs/heads/task"
    );
    project.git(&["fsck", "--no-dangling"]);
}

#[test]
#[cfg(unix)]
fn what_git_status_does_not_show_is_kept_too() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project =
        TestRepository::with_files([("a.txt", "a\n"), ("b.txt", "b\n"), ("dir/f", "f\n")]);
    let task = Task::new(&project);
    let (root, outside) = (task.path(), project.beside("outside"));
    project.write(outside.join("f"), "outside\n");
    task.git(&["update-index", "--assume-unchanged", "a.txt"]);
    task.write("a.txt", "hidden\n");
    fs::set_permissions(root.join("a.txt"), fs::Permissions::from_mode(0o600)).unwrap();
    fs::remove_dir_all(root.join("dir")).unwrap();
    symlink(&outside, root.join("dir")).unwrap();
    task.remove("b.txt");
    task.write("b.txt/inner", "inner\n");

    task.put_away(&[]);
    task.restore();

    assert_eq!([task.read("a.txt"), task.read("b.txt/inner")], ["hidden\n", "inner\n"]);
    assert_eq!(root.join("a.txt").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_link(root.join("dir")).unwrap(), outside);
    assert_eq!(project.read(outside.join("f")), "outside\n");
}

#[test]
fn large_ignored_folders_are_named_and_nothing_is_saved_until_they_may_go() {
    let task = Task::new(&shop());
    task.write("small.env", "key\n");
    task.write("deps.env/index.js", "\n");
    fs::File::create(task.path().join("deps.env/huge")).unwrap().set_len(65 << 20).unwrap();

    assert_eq!(task.losses(), [("deps.env".into(), LossReason::Ignored)]);
    assert!(
        task.archive()
            .save(&task.checkout, &task.worktree_status(), &paths(&["other"]))
            .unwrap()
            .is_err()
    );
    assert!(!task.archive().folder.exists());

    task.put_away(&["deps.env"]);
    task.restore();
    assert_eq!((task.has("small.env"), task.has("deps.env")), (true, false));
}

#[test]
fn work_inside_a_submodule_is_kept_or_named() {
    let (project, _library) = with_submodule();
    project.at("vendor/lib").commit("Not pushed, but the project folder has it");
    project.commit("Move the library");
    let task = Task::new(&project);
    let library = task.at("vendor/lib");
    library.write("lib.txt", "edited\n");
    library.write("new.txt", "new\n");
    task.survives(|| {});
    assert_eq!(library.status(), " M lib.txt\n?? new.txt");

    let (recorded, named) = (library.head(), [("vendor/lib".to_owned(), LossReason::Submodule)]);
    library.git(&["switch", "-q", "-c", "side"]);
    library.commit("Only here");
    assert_eq!(task.losses(), named);
    task.commit("Record it");
    assert_eq!((task.status().as_str(), task.losses()), ("", named.to_vec()));
    task.git(&["reset", "-q", "--hard", "main"]);
    library.git(&["checkout", "-q", &recorded]);
    assert_eq!((task.status().as_str(), task.losses()), ("", named.to_vec()));
}

#[test]
fn an_unfinished_merge_comes_back_and_an_unfinished_rebase_is_named() {
    let project = shop();
    let task = Task::new(&project);
    task.write("a.txt", "task\n");
    project.write("a.txt", "main\n");
    project.commit("Move on");
    assert_eq!(task.land(), crate::landing::conflict("a.txt", model::ConflictKind::Markers));

    task.survives(|| scrub(&project));
    task.write("a.txt", "both\n");
    task.lands(&["a.txt"]);

    task.git(&["-c", "sequence.editor=echo break >", "rebase", "-q", "-i", "HEAD~1"]);
    assert_eq!(task.losses(), [(".git".into(), LossReason::Unfinished)]);
}

#[test]
fn a_status_that_cannot_be_read_or_a_lock_stops_the_archive() {
    let project = shop();
    let task = Task::new(&project);
    let status = task.worktree_status();
    let refusal = || task.archive().save(&task.checkout, &status, &[]).unwrap_err().message;
    task.git(&["worktree", "lock", "."]);
    assert!(refusal().contains("locked"));
    task.git(&["worktree", "unlock", "."]);
    task.write(task.checkout.git_dir.join("index"), "broken");
    assert!(refusal().contains("index"));
}

#[test]
fn a_branch_that_moved_and_a_folder_that_is_taken_are_left_alone() {
    let project = shop();
    let task = Task::new(&project);
    let archived = task.commit("Archived");
    task.put_away(&[]);
    project.git(&["branch", "-f", "task", "main"]);
    task.write("theirs.txt", "theirs\n");

    let made = task.restore();

    assert_eq!((made.branch.as_str(), made.warnings.len()), ("task-2", 1));
    assert_eq!(project.at(&made.checkout.root).head(), archived);
    assert_eq!(
        [project.git(&["rev-parse", "task"]), task.read("theirs.txt")],
        [&project.head(), "theirs\n"]
    );
}

#[test]
fn a_deleted_folder_is_made_again_from_its_last_snapshot_and_its_branch() {
    let project = shop();
    let task = Task::new(&project);
    task.write("untracked.txt", "untracked\n");
    task.snapshot();
    task.write("a.txt", "committed after the snapshot\n");
    task.git(&["commit", "-q", "-a", "-m", "Later"]);
    fs::remove_dir_all(task.path()).unwrap();
    Task::in_place(&project).snapshot();
    task.store.prune(Retention { age: Duration::ZERO, bytes: 0 }).unwrap();
    let recover = || task.at_its_site(|site| task.store.rebuild(site, Some("task"), Some("main")));

    assert_eq!(recover().worktree.warnings, [""; 0]);
    assert_eq!(task.changes(), ["Modified a.txt +1 -1", "Added untracked.txt +1 -0"]);

    fs::remove_dir_all(task.path()).unwrap();
    project.git(&["worktree", "prune"]);
    project.git(&["branch", "-D", "task"]);
    scrub(&project);
    assert_eq!(recover().worktree.branch, "task");
    assert_eq!(task.changes(), ["Modified a.txt +1 -1", "Added untracked.txt +1 -0"]);
}

#[test]
fn a_snapshot_of_a_half_deleted_folder_does_not_hide_the_whole_one() {
    let task = Task::new(&shop());
    task.write("work.txt", "work\n");
    let whole = task.snapshot();
    let halves = ["work.txt", "a.txt"].map(|name| {
        task.remove(name);
        task.snapshot()
    });
    fs::remove_dir_all(task.path()).unwrap();

    let recovered = task.at_its_site(|site| task.store.rebuild(site, Some("task"), None));

    assert_eq!(recovered.last_deletions, Some([halves[1].clone(), whole]));
}

#[test]
fn empty_folders_and_the_indexs_marks_come_back() {
    let task = Task::new(&shop());
    fs::create_dir_all(task.path().join("empty/inner")).unwrap();
    task.write("intended.txt", "soon\n");
    task.git(&["add", "-N", "intended.txt"]);
    task.git(&["update-index", "--skip-worktree", "a.txt"]);
    task.git(&["update-index", "--assume-unchanged", "b.txt"]);
    task.write("a.txt", "local\n");
    let marks = task.git(&["ls-files", "-v"]);

    task.survives(|| {});

    assert!(task.has("empty/inner"));
    assert_eq!((task.git(&["ls-files", "-v"]), task.read("a.txt")), (marks, "local\n".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_that_is_too_long_to_read_is_named() {
    let task = Task::new(&shop());
    let nest =
        format!("for i in $(seq 80); do mkdir {0}; cd {0}; done; echo z > deep", "d".repeat(60));
    let made =
        std::process::Command::new("bash").args(["-c", &nest]).current_dir(task.path()).status();
    assert!(made.unwrap().success());
    assert!(matches!(task.losses()[..], [(_, LossReason::Unreadable)]));
}

#[test]
fn only_what_is_saved_while_it_is_archived_is_added() {
    let task = Task::new(&shop());
    let (archive, began) = (task.archive(), SystemTime::now() + Duration::from_millis(500));
    archive.save(&task.checkout, &task.worktree_status(), &[]).unwrap().unwrap();
    archive.set_aside(task.path()).unwrap();
    let is_kept = || archive.folder.join("files/a.txt").exists();

    archive.add_late_saves(task.path(), began, &[]).unwrap();
    assert!(!is_kept());

    let began = SystemTime::now();
    fs::write(archive.aside(task.path()).join("a.txt"), "saved late\n").unwrap();
    archive.add_late_saves(task.path(), began, &[]).unwrap();
    assert!(is_kept());
}
