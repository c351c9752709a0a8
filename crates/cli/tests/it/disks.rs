//! A data directory that is full, read-only or damaged.

use std::path::Path;

use testkit::{TestRepository, calls, says};
use tokio::process::Command;

use crate::app::{Setup, finish};

/// With a finished task, and no host.
async fn used() -> Setup {
    let setup = Setup::new(TestRepository::with_files([("a.txt", "a\n")])).await;
    let write = serde_json::json!({ "path": "kept.txt", "content": "Kept.\n" });
    setup.model.script([calls("write", write), says("Written.")]);
    let mut app = setup.start().await;
    assert_eq!(app.cli(&["run", "-w", "task", "Remember this"]).await.code, 0);
    app.quit().await;
    app.setup
}

/// Runs a shell script in which `$0` is `signalbox`, with the mounts that `options` give bubblewrap.
pub(crate) fn mounted(setup: &Setup, options: &[&Path], script: &str) -> Command {
    let plain = setup.command(&[]);
    let variables = plain.as_std().get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut command = Command::new("bwrap");
    command
        .args(["--dev-bind", "/", "/", "--unshare-pid", "--die-with-parent", "--proc", "/proc"])
        .args(options);
    command.args(["sh", "-c", script]).arg(plain.as_std().get_program());
    command.env_clear().envs(variables).current_dir(setup.repository.path()).kill_on_drop(true);
    command
}

#[tokio::test]
async fn a_read_only_data_directory_is_named() {
    let setup = used().await;
    let read_only = ["--ro-bind".as_ref(), &*setup.home, &*setup.home];

    let refused = finish(mounted(&setup, &read_only, "\"$0\" workspace new other")).await;

    assert_eq!(refused.code, 1);
    let names = |text: &str| refused.stderr.contains(text);
    assert!(names("Read-only file system") && names("Make it writable"), "{}", refused.stderr);
    assert!(names(&setup.home.display().to_string()), "{}", refused.stderr);
}

#[tokio::test]
async fn a_full_disk_is_named_and_all_works_again_once_there_is_room() {
    let setup = used().await;
    setup.model.script([says("Going on."), says("Going on.")]);
    let before = setup.repository.beside("before");
    std::fs::rename(&setup.home, &before).unwrap();
    let small = ["--size", "16777216", "--tmpfs"].map(Path::new);
    // The disk fills under a running host, and is still full when the next one starts.
    let script = r#"
        cp -a ../before/. "$SIGNALBOX_HOME"; mkfifo ../ready
        "$0" serve --port 0 > ../ready & exec 3< ../ready; read line <&3
        cat /dev/zero > "$SIGNALBOX_HOME/filler" 2> /dev/null
        for host in running starting; do
            for command in "run -w task --continue More" "workspace new other" "workspace archive task"; do
                "$0" $command --json 2> /dev/null | tail -n 1
            done
            kill -9 $! 2> /dev/null; wait
        done
        rm "$SIGNALBOX_HOME/filler"
        set -e
        "$0" run -w task --continue Again >&2
        "$0" land -w task -m Keep >&2
        "$0" workspace new other >&2
    "#;

    let output = finish(mounted(&setup, &[&small[..], &[&*setup.home]].concat(), script)).await;

    assert_eq!((output.code, output.stdout.lines().count()), (0, 6), "{}", output.stderr);
    for refusal in output.stdout.lines() {
        assert!(refusal.contains("Free some disk space"), "{}", output.stdout);
    }
    assert_eq!(setup.repository.read("kept.txt"), "Kept.\n");
    assert!(setup.model.requests().pop().unwrap().to_string().contains("Remember this"));
}

#[tokio::test]
async fn a_damaged_database_is_named_and_left_as_it_is() {
    let setup = used().await;
    let database = setup.home.join("signalbox.db");
    let mut bytes = std::fs::read(&database).unwrap();
    // The first page, which says what the file is, stays sound.
    bytes[4096..].fill(0xA5);
    std::fs::write(&database, &bytes).unwrap();

    let refused = setup.cli(&["workspace", "list"]).await;

    assert_eq!(refused.code, 1);
    assert!(refused.stderr.contains("Restore it from a backup"), "{}", refused.stderr);
    assert!(std::fs::read(&database).unwrap() == bytes);
    assert!(setup.repository.git(&["worktree", "list"]).contains("task"));
}
