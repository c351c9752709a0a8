//! Data that an earlier version stored opens whole.
//!
//! It holds absolute paths, so it is written and read with its folder mounted at /mnt.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use testkit::{TestRepository, calls, says};

use crate::app::{Setup, conversation, finish};
use crate::disks::mounted;

/// As new files, since snapshots are dropped by age.
const UNPACK: &str = r#"tar xzmf "$ARCHIVE" --no-same-owner"#;

fn archive(version: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/home-{version}.tar.gz"))
}

/// Runs `script` in /mnt/shop, with `sb` as the CLI, and returns each line that it prints.
async fn at_mnt(
    setup: &Setup,
    version: &str,
    before: &str,
    script: &str,
    after: &str,
) -> Vec<Value> {
    let script = format!(
        r#"set -e; cd /mnt; export SIGNALBOX_HOME=/mnt/data; {before}
        mkdir -p data; cp "$CONFIG" data/config.toml; cd shop; mkfifo "$CONFIG.ready"
        "$0" serve --port 0 > "$CONFIG.ready" & exec 3< "$CONFIG.ready"; read line <&3
        sb() {{ "$0" --json "$@" > "$CONFIG.out" || {{ cat "$CONFIG.out" >&2; exit 1; }}; tail -n 1 "$CONFIG.out"; }}
        {script}
        kill $!; wait; cd /mnt; {after}"#
    );
    let mut command = mounted(setup, &["--tmpfs", "/mnt"].map(Path::new), &script);
    command.env("CONFIG", setup.home.join("config.toml")).env("ARCHIVE", archive(version));
    let output = finish(command).await;
    assert_eq!(output.code, 0, "{}", output.stderr);
    output.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

#[tokio::test]
#[ignore = "writes the archive for a new version of the data"]
async fn write_this_versions_data() {
    let version = &std::env::var("DATA_VERSION").expect("DATA_VERSION");
    assert!(!archive(version).exists(), "a released archive never changes");
    let setup = Setup::new(TestRepository::plain_folder()).await;
    for (path, content) in
        [("landed.txt", "Landed\n"), ("old.txt", "Archived\n"), ("cart.txt", "一\n二\n")]
    {
        let write = calls("write", json!({ "path": path, "content": content }));
        setup.model.script([write.thinking("One file will do."), says("It is **written**.")]);
    }
    let project =
        "git init -q -b main --template= shop; git -C shop commit -q --allow-empty -m Start";
    let script = r#"
        sb run -w done "Write landed.txt"; sb land -w done -m "Land a file"
        sb run -w old "Write old.txt"; sb workspace archive old
        sb run -w task "Write cart.txt"
        sb call review.comment '{"workspace": "task", "path": "cart.txt", "line": 2, "text": "Why two?"}'
        sb call view.save '{"key": "draft", "value": "Half a thought"}'
    "#;
    let pack = r#"rm -r data/logs data/config.toml; tar czf "$ARCHIVE" --owner=0 --group=0 --numeric-owner data shop"#;
    at_mnt(&setup, version, project, script, pack).await;
}

#[tokio::test]
async fn each_versions_data_opens_whole() {
    for version in ["1", "2", "3", "4", "5", "6"] {
        opens_whole(version).await;
    }
}

async fn opens_whole(version: &str) {
    let setup = Setup::new(TestRepository::plain_folder()).await;
    setup.model.script([says("Going on.")]);
    let script = r#"
        sb call view.load
        sb call review.comments '{"workspace": "task"}'
        sb call chat.search '{"query": "written"}'
        sb call chat.list '{"workspace": "task"}'
        sb undo -w task; sb redo -w task
        sb run -w task --continue "Go on"
        sb workspace restore old; sb changes -w old
        sb land -w task -m "Land the cart"
        test "$(cat landed.txt cart.txt)" = "$(printf 'Landed\n一\n二')"
    "#;

    let said = at_mnt(&setup, version, UNPACK, script, "").await;

    let [view, comments, hits, chats, undo, redo, turn, _, old, landing] = &said[..] else {
        panic!("{said:?}")
    };
    assert_eq!(view["values"], json!({ "draft": "Half a thought" }));
    assert_eq!((&comments[0]["text"], &comments[0]["line"]), (&json!("Why two?"), &json!(2)));
    assert_eq!(hits.as_array().unwrap().len(), 3, "{hits}");
    assert_eq!(chats[0]["usage"]["input"], 200);
    for step in [undo, redo] {
        assert_eq!((&step["kind"], &step["paths"]), (&json!("applied"), &json!(["cart.txt"])));
    }
    assert_eq!((&turn["outcome"], &landing["kind"]), (&json!("succeeded"), &json!("landed")));
    assert_eq!(old["files"][0]["path"], "old.txt");
    let request = setup.model.requests().pop().unwrap();
    let sent = conversation(&request);
    assert!(sent[0].1.starts_with("Write cart.txt"), "{sent:?}");
    assert!(sent.contains(&("assistant", "It is **written**.")), "{sent:?}");
}

/// Its host was killed during two landings: in the check of `checking`, which has one commit of its
/// own, and just after `moved` had moved its base. `amended` began on a commit that main then lost,
/// and `remote` on `origin/main`.
#[tokio::test]
async fn the_first_versions_unfinished_landings_are_settled_and_its_tasks_get_their_starts() {
    let setup = Setup::new(TestRepository::plain_folder()).await;
    let script = r#"
        test "$(git log -1 --format=%s checking)" = "Merge main"
        for task in checking amended remote; do sb changes -w $task; sb land -w $task -m Land; done
        test "$(echo *)" = "amended.txt checking.txt first.txt later.txt own.txt remote.txt shared.txt"
        cd ../cafe; sb changes -w moved; sb land -w moved --undo; sb changes -w moved
        test "$(echo *)" = first.txt
    "#;

    let said = at_mnt(&setup, "1-landing", UNPACK, script, "").await;

    let paths = |files: &Value| -> Value {
        files.as_array().unwrap().iter().map(|file| file["path"].clone()).collect()
    };
    let brief: Value =
        said.iter().map(|it| it.get("files").map_or(it["kind"].clone(), paths)).collect();
    let expected = json!([
        ["checking.txt", "own.txt"],
        "landed",
        ["amended.txt"],
        "landed",
        ["remote.txt"],
        "landed",
        [],
        "applied",
        ["moved.txt"]
    ]);
    assert_eq!(brief, expected);
}
