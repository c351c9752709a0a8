//! Following code with no language server.

use serde_json::{Value, json};
use testkit::{TestRepository, calls, says};

use crate::app::{Setup, TestApp};

const CART: &str = "export class Cart {\n  /** In cents. */\n  total(): number {\n    return 1;\n  }\n}\nexport function round(a: number) {}\n";
const PAGE: &str = "import { Cart, round as cut } from './cart';\nimport { useState } from 'react';\nfunction show(cart: Cart) {\n  cut(cart.total());\n  useState(cart);\n}\n";
const OTHER: &str = "class Order {\n  total() {}\n}\nfunction round() {}\nfunction useState() {}\nround(); // total\n";

async fn shop() -> TestApp {
    let files = [
        ("shop/cart.ts", CART),
        ("shop/page.ts", PAGE),
        ("shop/aside.ts", OTHER),
        ("total.py", "def total(): pass\n"),
    ];
    let setup = Setup::new(TestRepository::with_files(files)).await;
    setup.write_config(&format!("{}\n[language_servers]\ntypescript = []\n", setup.model.config()));
    setup.start().await
}

fn places(found: &Value) -> Vec<String> {
    let all = found["locations"].as_array().unwrap_or_else(|| panic!("{found}")).iter();
    all.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect()
}

#[tokio::test]
async fn a_name_leads_to_its_definition_on_either_side_of_a_change() {
    let app = shop().await;
    let task = app.workspace("task").await;
    let at = |line: u32, column: u32| json!({ "workspace": "task", "path": "shop/page.ts", "line": line, "column": column });
    for (line, column, first, by_name) in [
        (4, 3, "shop/cart.ts:7", true),
        (4, 7, "shop/page.ts:3", false),
        (4, 14, "shop/cart.ts:3", true),
        (5, 3, "shop/page.ts:2", true),
    ] {
        let found = app.rpc("code.definition", at(line, column)).await;
        assert_eq!((&*places(&found)[0], &found["byName"]), (first, &json!(by_name)), "{found}");
    }
    assert!(
        app.rpc("code.hover", at(4, 14)).await["blocks"][0]["text"]
            == "/** In cents. */\ntotal(): number {"
    );
    assert_eq!(places(&app.rpc("code.definition", at(6, 1)).await), [""; 0]);
    assert_eq!(places(&app.rpc("code.references", at(4, 14)).await), ["shop/page.ts:4"]);
    assert_eq!(
        places(&app.rpc("code.references", at(3, 15)).await),
        ["shop/page.ts:4", "shop/page.ts:5"]
    );
    assert_eq!(
        places(&app.rpc("code.definition", json!({ "workspace": "task", "name": "Order" })).await),
        ["shop/aside.ts:1"]
    );

    // As an editor on Windows saves it.
    app.files(&task)
        .write("shop/cart.ts", format!("\u{feff}// 购物车\r\n{}", CART.replace('\n', "\r\n")));
    assert_eq!(places(&app.rpc("code.definition", at(4, 14)).await)[0], "shop/cart.ts:4");
    let mut old = at(4, 14);
    old["snapshot"] = app.sb("changes -w task").await["base"].clone();
    assert_eq!(places(&app.rpc("code.definition", old).await)[0], "shop/cart.ts:3");
}

#[tokio::test]
async fn the_callers_that_a_change_left_alone_come_first() {
    let app = shop().await;
    let caller = "import { Cart } from './cart';\nconst pay = (it: Cart) => it.total(1) + it.total.length;\n";
    app.edited(
        "task",
        &[("shop/cart.ts", &CART.replace("total()", "total(tax: number)")), ("shop/a.ts", caller)],
    )
    .await;
    let at = json!({ "workspace": "task", "path": "shop/cart.ts", "line": 2, "name": "total" });
    let found = app.rpc("code.callers", at).await;
    assert_eq!(places(&found), ["shop/page.ts:4", "shop/a.ts:2"]);
    let facts =
        |at: usize| json!([found["locations"][at]["within"], found["locations"][at]["isChanged"]]);
    assert_eq!([facts(0), facts(1)], [json!(["show", false]), json!(["pay", true])]);
}

#[tokio::test]
async fn a_line_leads_to_the_turn_that_wrote_it_also_after_a_squashed_landing() {
    let app = TestApp::with_files([("a.txt", "old\ngone\n")]).await;
    let (task, chat) = app.task().await;
    let write = |content| calls("write", json!({ "path": "a.txt", "content": content }));
    app.model.script([write("old\none\n"), says("1"), write("two\nold\none\n"), says("2")]);
    app.turn(&chat, "Add one").await;
    app.turn(&chat, "Add two").await;
    app.files(&task).write("a.txt", "mine\ntwo\nold\none\n");
    let origins = async |workspace: &str, path: &str| {
        let mut all = Vec::new();
        for line in 1..=4 {
            let it = app
                .rpc("code.origin", json!({ "workspace": workspace, "path": path, "line": line }))
                .await;
            assert_eq!(it["chat"] == json!(chat), it["turn"].is_object(), "{it}");
            all.push(json!([it["aboutCommit"]["subject"], it["turn"]["prompt"]]));
        }
        json!(all)
    };
    let expected = |commit: Value| {
        json!([[commit, null], [commit, "Add two"], ["Start", null], [commit, "Add one"]])
    };
    assert_eq!(origins(&task.name, "a.txt").await, expected(Value::Null));
    let base = app.sb(&format!("changes -w {}", task.name)).await["base"].clone();
    let removed = json!({ "workspace": task.id, "path": "a.txt", "line": 2, "snapshot": base });
    assert_eq!(app.rpc("code.origin", removed).await["commit"], app.repository.head());

    app.sb(&format!("land -w {} -m Squashed", task.name)).await;
    app.sb(&format!("workspace archive {}", task.name)).await;
    app.repository.git(&["mv", "a.txt", "b.txt"]);
    app.repository.commit("Rename");
    assert_eq!(origins("default", "b.txt").await, expected(json!("Squashed")));
    let past_the_end = json!({ "workspace": "default", "path": "b.txt", "line": 5 });
    assert_eq!(app.rpc("code.origin", past_the_end).await["hint"], "Its lines run from 1 to 4.");
}

#[tokio::test]
async fn a_turn_keeps_its_lines_through_a_rename_and_gains_none_by_a_merge() {
    let app = TestApp::with_files([("a.txt", "old\n")]).await;
    let (task, chat) = app.task().await;
    app.repository.write("a.txt", "theirs\n");
    app.repository.commit("Colleague");
    let runs = |command| calls("shell", json!({ "command": command }));
    app.model.script([
        runs("git merge -q main && seq 9 > n.txt"),
        says("1"),
        runs("mv n.txt r.txt"),
        says("2"),
    ]);
    app.turn(&chat, "Merge").await;
    app.turn(&chat, "Rename").await;
    for (path, expected) in
        [("a.txt", json!(["Colleague", null])), ("r.txt", json!([null, "Merge"]))]
    {
        let it =
            app.rpc("code.origin", json!({ "workspace": task.id, "path": path, "line": 1 })).await;
        assert_eq!(json!([it["aboutCommit"]["subject"], it["turn"]["prompt"]]), expected);
    }
}

#[tokio::test]
async fn a_caller_is_found_under_an_alias_and_is_changed_on_any_of_its_lines() {
    let caller = "import { round } from './cart';\nround(\n  1,\n);\nexport { round };\n";
    let app = shop().await;
    app.repository.write("shop/b.ts", caller);
    app.repository.commit("Caller");
    app.edited("task", &[("shop/b.ts", &caller.replace("1,", "1,\n  2,"))]).await;
    let at = json!({ "workspace": "task", "path": "shop/cart.ts", "line": 7, "name": "round" });
    let found = app.rpc("code.callers", at).await;
    assert_eq!(places(&found), ["shop/page.ts:4", "shop/b.ts:2"]);
    assert_eq!(found["locations"][1]["isChanged"], true);
}
