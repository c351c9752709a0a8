//! Finding text, symbols and palette entries.

use model::{ErrorCode, SymbolKind};
use protocol::{Candidate, Rank, SearchFiles, SearchText, WorkspaceRef, call};
use serde_json::json;

use crate::app::{TestApp, at};

fn query(workspace: &WorkspaceRef, query: &str) -> SearchText {
    let (workspace, query) = (workspace.clone(), query.to_owned());
    SearchText { workspace, query, regex: None, match_case: None, whole_words: None, files: None }
}

async fn places(app: &TestApp, search: SearchText) -> String {
    let matches = app.call::<call::search_text>(search).await.matches;
    matches.iter().map(|it| format!("{}:{}", it.path, it.line)).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn text_is_found_however_it_was_saved_and_only_in_the_workspace() {
    let app = TestApp::with_files([(".gitignore", "dist\n"), (".hidden", "a\nneedle(1)\n")]).await;
    let files = app.files(&app.workspace("task").await);
    let wide: Vec<u8> = "\u{FEFF}needle(1)\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    files.write("saved.txt", "\u{FEFF}needle(1)\r\n");
    files.write("wide.txt", wide);
    files.write("資料/latin.txt", b"caf\xE9 needle(1)");
    files.write("dist/out.js", "needle(1)\n");
    files.write("data.bin", "\0needle(1)\n");
    std::fs::write(app.repository.beside("private.txt"), "needle(1)\n").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(app.repository.beside("private.txt"), files.path().join("link"))
        .unwrap();

    let params = json!({ "workspace": "task", "query": "needle(1)" }).to_string();
    let found = app.cli(&["--json", "call", "search.text", &params]).await.json();

    let expected = json!({ "matches": [
        { "path": ".hidden", "line": 2, "text": "needle(1)" },
        { "path": "saved.txt", "line": 1, "text": "needle(1)" },
        { "path": "wide.txt", "line": 1, "text": "needle(1)" },
        { "path": "資料/latin.txt", "line": 1, "text": "caf\u{FFFD} needle(1)" },
    ] });
    assert_eq!(found, expected);
}

#[tokio::test]
async fn options_narrow_a_search_and_bad_ones_say_why() {
    let app = TestApp::with_files([
        ("a.md", "Total\r\n"),
        ("src/a.ts", "total\nsubtotal\n"),
        ("src/old/b.ts", "totals\n"),
    ])
    .await;
    let task = at(&app.workspace("task").await);
    let find = async |search| places(&app, search).await;
    let total = || query(&task, "total");
    let only = |files: &str| SearchText { files: Some(files.into()), ..total() };
    let regex = |text| SearchText { regex: Some(true), ..query(&task, text) };

    assert_eq!(find(total()).await, "a.md:1 src/a.ts:1 src/a.ts:2 src/old/b.ts:1");
    assert_eq!(find(query(&task, "Total")).await, "a.md:1");
    let exact = SearchText { whole_words: Some(true), match_case: Some(true), ..total() };
    assert_eq!(find(exact).await, "src/a.ts:1");
    assert_eq!(find(regex("^t.*l$")).await, "a.md:1 src/a.ts:1");
    assert_eq!(find(only("src/old, *.{md,txt}")).await, "a.md:1 src/old/b.ts:1");
    assert_eq!(find(only("*.ts, !old")).await, "src/a.ts:1 src/a.ts:2");
    assert_eq!(find(only("!src")).await, "a.md:1");

    let refusal = async |search| app.try_call::<call::search_text>(search).await.unwrap_err();
    assert!(refusal(regex("(total")).await.message.contains("unclosed group"));
    assert_eq!(refusal(query(&task, "")).await.code, ErrorCode::Invalid);
    assert_eq!(refusal(only("*.{ts")).await.code, ErrorCode::Invalid);
    assert_eq!(refusal(query(&task, &"a".repeat(1001))).await.code, ErrorCode::TooLarge);
}

#[tokio::test]
async fn a_search_streams_stops_at_its_limit_and_can_be_cancelled() {
    let app = TestApp::with_files([("a.txt", "")]).await;
    let workspace = app.workspace("task").await;
    let (task, files) = (at(&workspace), app.files(&workspace));
    files.write("long.js", format!("{}😀 needle{}", "x".repeat(5 << 20), "y".repeat(5000)));
    for number in 0..11 {
        files.write(format!("many/{number}.txt"), "hay\n".repeat(1000));
    }
    let all = async |text| {
        let search = app.call::<call::search_start>(query(&task, text)).await;
        let mut hits = Vec::new();
        loop {
            let page = app.call::<call::search_next>(search.clone()).await;
            hits.extend(page.files.into_iter().flat_map(|file| file.hits));
            if page.done {
                return (hits, page.truncated);
            }
        }
    };

    let (hits, truncated) = all("needle").await;
    let (hit, (from, to)) = (&hits[0], hits[0].marks[0]);
    assert_eq!((hits.len(), hit.text.len(), truncated), (1, 1000, false));
    assert_eq!((hit.offset + from, to - from), ((5 << 20) + 3, 6));
    let (hits, truncated) = all("hay").await;
    assert_eq!((hits.len(), truncated), (10_000, true));

    let search = app.call::<call::search_start>(query(&task, "hay")).await;
    app.call::<call::search_cancel>(search.clone()).await;
    assert_eq!(
        app.try_call::<call::search_next>(search).await.unwrap_err().code,
        ErrorCode::NotFound
    );
}

#[tokio::test]
async fn symbols_are_found_by_a_few_letters_and_follow_edits() {
    let app = TestApp::with_files([
        ("cart.py", "class Cart:\n    def line_total(self): pass\n"),
        ("use.py", "print(cart.line_total())\n"),
        ("a.json", "{\"line_total\": 1}"),
    ])
    .await;
    let workspace = app.workspace("task").await;
    let find = async || loop {
        let search = SearchFiles { workspace: at(&workspace), query: "lintot".into() };
        let found = app.call::<call::search_symbols>(search).await;
        if found.complete {
            let symbols = found.symbols.into_iter();
            break symbols
                .map(|it| (format!("{}:{} {}", it.path, it.line, it.name), it.kind))
                .collect::<Vec<_>>();
        }
    };

    assert_eq!(find().await, [("cart.py:2 line_total".to_owned(), SymbolKind::Method)]);
    app.files(&workspace).write("cart.py", "def LineTotal(): pass\n");
    assert_eq!(find().await, [("cart.py:1 LineTotal".to_owned(), SymbolKind::Function)]);
}

#[tokio::test]
async fn ranking_prefers_the_label_and_marks_it_as_javascript_counts() {
    let app = TestApp::with_files([("a.txt", "")]).await;
    let candidates = [("index.ts", "cart"), ("Pay", ""), ("😀 购物 Cart", "")]
        .map(|(label, context)| Candidate { label: label.into(), context: context.into() });
    let rank = Rank { query: "cart".into(), candidates: candidates.into() };
    let ranked = app.call::<call::search_rank>(rank).await.into_iter();
    assert_eq!(
        ranked.map(|it| (it.index, it.marks)).collect::<Vec<_>>(),
        [(2, vec![(6, 10)]), (0, vec![])]
    );
}
