//! One file's diff: symbols, switches, images, and what it says when it cannot show everything.

use model::{Lines, RelPath, Side, Workspace};
use protocol::{DiffFile, DiffNote, call};
use serde_json::json;

use crate::app::{TestApp, at};

pub(crate) fn of(workspace: &Workspace, path: &str) -> DiffFile {
    DiffFile {
        workspace: at(workspace),
        path: RelPath::parse(path).unwrap(),
        old_path: None,
        from: None,
        to: None,
        ignore_whitespace: None,
        reveal: None,
        quick: None,
        readable: None,
    }
}

fn numbered(count: usize, word: &str) -> String {
    (1..=count).map(|line| format!("{word} {line}\n")).collect()
}

#[tokio::test]
async fn a_script_gets_the_changed_symbols_however_the_file_is_saved() {
    let old = "export function total() {\n  return 0;\n}\nfunction kept() {}\nfunction gone() {}\n";
    let app = TestApp::with_files([("cart.ts", old)]).await;
    let files = app.files(&app.workspace("task").await);
    let new = old.replace('0', "1").replace("function gone() {}", "interface Item {}");
    for saved in [new.clone(), format!("\u{FEFF}{}", new.replace('\n', "\r\n"))] {
        files.write("cart.ts", saved);
        let params = r#"{"workspace": "task", "path": "cart.ts"}"#;
        let diff = app.cli(&["call", "diff.file", params, "--json"]).await.json();
        let symbols = diff["symbols"].as_array().unwrap().iter();
        let symbols: Vec<_> = symbols.map(|it| json!([it["name"], it["status"]])).collect();
        let expected = json!([["total", "changed"], ["Item", "added"], ["gone", "removed"]]);
        assert_eq!(json!(symbols), expected);
        assert_eq!(diff["hunks"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn whitespace_can_be_hidden_and_context_shown() {
    let old = numbered(40, "line");
    let app = TestApp::with_files([("a.txt", &*old)]).await;
    let task = app.workspace("task").await;
    let new = old.replace("line 5\n", "\tline  5\n").replace("line 30\n", "thirty\n");
    app.files(&task).write("a.txt", new);
    let shown = async |params| {
        let diff = app.call::<call::diff_file>(params).await;
        let hunks: Vec<_> = diff.hunks.iter().map(|it| (it.new_start, it.lines.len())).collect();
        (hunks, diff.notes)
    };

    assert_eq!(shown(of(&task, "a.txt")).await, (vec![(2, 8), (27, 8)], vec![]));
    let hidden = DiffFile { ignore_whitespace: Some(true), ..of(&task, "a.txt") };
    assert_eq!(shown(hidden).await, (vec![(27, 8)], vec![DiffNote::WhitespaceHidden { lines: 1 }]));
    let reveal = Some(vec![Lines { side: Side::New, line: 9, end_line: 26 }]);
    assert_eq!(shown(DiffFile { reveal, ..of(&task, "a.txt") }).await.0, [(2, 34)]);
}

#[tokio::test]
async fn what_is_left_out_is_said() {
    let app = TestApp::with_files([("one-line.txt", "short\n"), ("logo.png", "\0old")]).await;
    let task = app.workspace("task").await;
    let files = app.files(&task);
    files.write("one-line.txt", "x".repeat(5 << 20) + "\n");
    files.write("long.txt", numbered(50_007, "line"));
    files.write("logo.png", "\0newer");

    let wide = app.call::<call::diff_file>(of(&task, "one-line.txt")).await;
    assert_eq!(wide.notes, [DiffNote::LongLines { limit: 5000 }]);
    assert_eq!(wide.hunks[0].lines[1].cut, Some((0, (5 << 20) - 5000)));

    let long = app.call::<call::diff_file>(of(&task, "long.txt")).await;
    assert_eq!((long.hunks[0].lines.len(), long.preview), (50_000, false));
    assert_eq!(long.notes, [DiffNote::CutShort { lines: 7 }]);
    let quick = DiffFile { quick: Some(true), ..of(&task, "long.txt") };
    let quick = app.call::<call::diff_file>(quick).await;
    assert_eq!((quick.notes, quick.preview), (vec![DiffNote::CutShort { lines: 49_607 }], true));

    let logo = app.call::<call::diff_file>(of(&task, "logo.png")).await;
    assert_eq!([logo.before, logo.after].map(|side| side.unwrap().bytes), [4, 6]);
}
