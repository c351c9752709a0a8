use model::{RelPath, SnapshotId};
use testkit::TestRepository;

use crate::{Task, paths, shop};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

impl Task {
    /// The snapshots before and after `work`.
    pub(crate) fn turn(&self, work: impl FnOnce()) -> [SnapshotId; 2] {
        let before = self.snapshot();
        work();
        [before, self.snapshot()]
    }

    /// The paths that were written, or those that conflict.
    pub(crate) fn replay(&self, change: [&SnapshotId; 2]) -> Result<Vec<RelPath>, Vec<RelPath>> {
        let change = change.map(SnapshotId::clone).into();
        let plan = self.store.plan_replay(&self.checkout, &[change], &[]).unwrap()?;
        Ok(self.store.replay(&self.checkout, plan, Vec::new(), self).unwrap())
    }

    pub(crate) fn undo(
        &self,
        [before, after]: &[SnapshotId; 2],
    ) -> Result<Vec<RelPath>, Vec<RelPath>> {
        self.replay([after, before])
    }
}

#[test]
fn undo_keeps_later_edits_and_writes_only_what_differs() {
    let task = Task::new(&TestRepository::with_files([
        ("n.txt", LINES),
        ("old/x", "x\n"),
        ("same", "s\n"),
    ]));
    let turn = task.turn(|| {
        task.write("n.txt", LINES.replace('1', "one"));
        task.write("new/deep/y", "y\n");
        task.remove("old/x");
    });
    task.write("n.txt", task.read("n.txt").replace('9', "nine"));
    let stamp = |path: &std::path::Path| path.metadata().unwrap().modified().unwrap();
    let stamps = || [stamp(&task.path().join("same")), stamp(&task.checkout.git_dir.join("index"))];
    let untouched = stamps();

    assert_eq!(task.undo(&turn), Ok(paths(&["n.txt", "new/deep/y", "old/x"])));

    assert_eq!(task.read("n.txt"), LINES.replace('9', "nine"));
    assert_eq!((task.read("old/x").as_str(), task.has("new")), ("x\n", false));
    assert_eq!(stamps(), untouched);
}

#[test]
fn a_later_edit_of_the_same_lines_is_named_and_nothing_changes() {
    let task = Task::new(&shop());
    let turn =
        task.turn(|| ["a.txt", "b.txt", "made"].iter().for_each(|it| task.write(it, "agent\n")));
    task.write("a.txt", "mine\n");
    task.write("made", "mine\n");
    let before = task.snapshot();

    assert_eq!(task.undo(&turn), Err(paths(&["a.txt", "made"])));
    assert_eq!(task.snapshot(), before);
}

#[test]
fn undo_leaves_what_no_snapshot_holds() {
    let task = Task::new(&shop());
    task.write("grows.bin", "small");
    let turn = task.turn(|| {
        task.write("a.txt", "new\n");
        task.write("grows.bin", vec![1; 3 << 20]);
        task.write("out/large.bin", vec![2; 3 << 20]);
        task.write("out/small", "s\n");
        task.git(&["init", "-q", "sub"]);
    });

    assert_eq!(task.undo(&turn), Ok(paths(&["a.txt", "out/small"])));
    assert_eq!(
        task.skipped(),
        ["TooLarge grows.bin", "TooLarge out/large.bin", "NestedRepository sub"]
    );
}

#[test]
fn undoing_a_change_of_ignore_rules_leaves_the_files_that_they_cover() {
    let task = Task::new(&shop());
    task.write("secret.env", "key\n");
    task.write("notes.log", "notes\n");
    let turn = task.turn(|| task.write(".gitignore", "*.log\n"));

    assert_eq!(task.undo(&turn), Ok(paths(&[".gitignore"])));
    assert_eq!([task.read("secret.env"), task.read("notes.log")], ["key\n", "notes\n"]);
}

#[test]
fn files_that_git_does_not_see_are_never_overwritten() {
    let project =
        TestRepository::with_files([("a.txt", "a\n"), ("build", "file\n"), ("dir/f", "f\n")]);
    let task = Task::new(&project);
    let turn = task.turn(|| {
        task.write("a.txt", "agent\n");
        task.git(&["rm", "-q", "-r", "build", "dir"]);
        task.commit("Work");
    });
    project.write(".git/info/exclude", "*.env\n/dir\n");
    task.write("build/secret.env", "key\n");
    task.write("dir", "ignored\n");
    task.git(&["update-index", "--assume-unchanged", "a.txt"]);
    task.write("a.txt", "hidden edit\n");

    assert_eq!(task.undo(&turn), Err(paths(&["a.txt", "build/secret.env", "dir"])));
    assert_eq!(task.read("a.txt"), "hidden edit\n");
}

#[test]
#[cfg(unix)]
fn kinds_modes_and_odd_names_come_back() {
    use std::ffi::OsStr;
    use std::fs::{self, Permissions};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = shop();
    let task = Task::new(&project);
    let (outside, root) = (project.beside("outside"), task.path());
    project.write(outside.join("f"), "outside\n");
    let mut names = ["naïve.txt", "資料/a b.md", "..dots.txt", "q\"uote", ":(top)x", "dir/f"]
        .map(OsStr::new)
        .to_vec();
    names.extend(cfg!(target_os = "linux").then(|| OsStr::from_bytes(b"caf\xE9")));
    names.iter().for_each(|name| task.write(name, "one\r\ntwo"));
    task.script("run.sh", "true");
    fs::set_permissions(root.join("a.txt"), Permissions::from_mode(0o600)).unwrap();
    let turn = task.turn(|| {
        names.iter().for_each(|name| task.remove(name));
        fs::remove_dir(root.join("dir")).unwrap();
        symlink(&outside, root.join("dir")).unwrap();
        task.remove("b.txt");
        task.write("b.txt/inner", "x\n");
        task.write("a.txt", "new\n");
        task.write(".gitignore", "*.other\n");
        fs::set_permissions(root.join("run.sh"), Permissions::from_mode(0o644)).unwrap();
    });

    task.undo(&turn).unwrap();
    assert_eq!(task.snapshot(), turn[0]);
    let mode = |name| root.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("a.txt"), mode("run.sh")], [0o600, 0o755]);

    task.replay(turn.each_ref()).unwrap();
    assert_eq!(task.snapshot(), turn[1]);
    assert_eq!(project.read(outside.join("f")), "outside\n");
}

#[test]
fn line_ending_rules_and_a_sparse_checkout_are_obeyed() {
    let files = [(".gitattributes", "*.bat eol=crlf\n"), ("in/go.bat", "a\r\n"), ("out/f", "f\n")];
    let project = TestRepository::with_files(files);
    project.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    let task = Task::new(&project);
    let turn = task.turn(|| task.write("in/go.bat", "b\r\n"));
    task.write("in/mine", "mine\n");

    assert_eq!(task.undo(&turn), Ok(paths(&["in/go.bat"])));
    assert_eq!((task.read("in/go.bat").as_str(), task.has("out")), ("a\r\n", false));
    assert_eq!(task.changes(), ["Added in/mine +1 -0"]);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_puts_the_other_files_back() {
    let project = shop();
    project.git(&["config", "filter.picky.clean", "cat"]);
    project.git(&["config", "filter.picky.smudge", "grep -v first"]);
    project.git(&["config", "filter.picky.required", "true"]);
    let task = Task::new(&project);
    task.write(".gitattributes", "z filter=picky\n");
    task.write("z", "first\n");
    let turn =
        task.turn(|| ["a.txt", "made", "z"].iter().for_each(|it| task.write(it, "second\n")));

    let plan =
        task.store.plan_replay(&task.checkout, &[[turn[1].clone(), turn[0].clone()].into()], &[]);
    assert!(task.store.replay(&task.checkout, plan.unwrap().unwrap(), Vec::new(), &task).is_err());
    assert_eq!(task.snapshot(), turn[1]);
}
