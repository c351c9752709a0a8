use std::path::Path;

use serde_json::{Value, json};
use testkit::TestRepository;

use crate::app::Setup;
use crate::specs::{shop, spec};

async fn drift(setup: &Setup, base: &[&str]) -> Value {
    let output = setup.cli(&[&["spec", "drift", "--json"], base].concat()).await;
    let drifted = output.json()["drifted"].as_array().expect(&output.stdout).clone();
    assert_eq!(output.code, i32::from(!drifted.is_empty()));
    drifted.iter().map(|it| json!([it["id"], it["files"]])).collect()
}

#[tokio::test]
async fn check_speaks_like_a_compiler_and_fails_only_on_an_error() {
    let setup = Setup::new(shop()).await;
    setup.repository.write("notes.md", spec("notes", "links: [cart]\n"));
    let warned = setup.cli(&["-C", "cart", "spec", "check"]).await;
    assert_eq!(warned.code, 0);
    assert!(warned.stdout.starts_with("notes.md:5: warning: `links`"), "{}", warned.stdout);
    assert!(warned.stdout.ends_with("4 specs, 0 errors, 1 warning.\n"), "{}", warned.stdout);

    setup.repository.write("notes.md", spec("notes", "parent: crat\n"));
    let failed = setup.cli(&["spec", "check", "--json"]).await;

    let message = "`parent` names `crat`, but no spec has that id. Did you mean `cart`?";
    let problem = json!({"severity": "error", "path": "notes.md", "line": 5, "message": message});
    assert_eq!((failed.code, failed.json()), (1, json!({ "problems": [problem] })));
    let graph = setup.cli(&["spec", "graph", "--json"]).await.json();
    assert_eq!(
        graph["nodes"][0],
        json!({
            "id": "cart", "type": "module-design", "title": "About cart", "status": null,
            "path": "cart/SPEC.md", "parent": "shop", "dependsOn": ["pay"], "references": [],
            "implements": [], "covers": [], "tags": [],
        })
    );
    assert_eq!(std::fs::read_dir(&setup.home).unwrap().count(), 1, "no host was started");
}

#[tokio::test]
async fn drift_over_history_ends_with_an_edit_or_a_trailer() {
    let setup = Setup::new(shop()).await;
    let project = &setup.repository;
    assert_eq!(drift(&setup, &[]).await, json!([]));
    project.write("cart/tot\u{e4}l new.js", "1\n");
    project.write("cart/yarn.lock", "1\n");
    project.commit("Add a file");
    project.git(&["mv", "pay/card.js", "card.js"]);
    let both = json!([["cart", ["cart/tot\u{e4}l new.js"]], ["pay", ["pay/card.js"]]]);
    assert_eq!(drift(&setup, &[]).await, both);
    project.commit("Move a file");
    assert_eq!(drift(&setup, &[]).await, both);

    project.git(&["commit", "--allow-empty", "-m", "Look again\n\nSpec-Confirmed: cart"]);
    project.write("pay/SPEC.md", spec("pay", "parent: shop\nstatus: active\n") + "\n");
    assert_eq!(drift(&setup, &[]).await, json!([both[1]]));
    project.write("pay/SPEC.md", spec("pay", "parent: shop\n") + "No cards.\n");
    assert_eq!(drift(&setup, &[]).await, json!([]));
    project.commit("Update a spec");
    project.write("cart/total.js", "2\n");
    project.commit("Change it again");

    assert_eq!(drift(&setup, &[]).await, json!([["cart", ["cart/total.js"]]]));
}

#[tokio::test]
async fn drift_from_a_base_sees_only_the_branch() {
    let setup = Setup::new(shop()).await;
    let (project, base) = (&setup.repository, ["--base", "main"]);
    project.git(&["branch", "task"]);
    project.write("pay/card.js", "on main\n");
    project.commit("On main");
    project.git(&["switch", "task"]);
    project.write("cart/total.js", "2\n");
    assert_eq!(drift(&setup, &base).await, json!([["cart", ["cart/total.js"]]]));

    project.commit("Change it\n\nSpec-Confirmed: cart");
    assert_eq!(drift(&setup, &base).await, json!([]));
    project.write("cart/new.js", "new\n");
    assert_eq!(drift(&setup, &base).await, json!([["cart", ["cart/new.js"]]]));

    let unknown = setup.cli(&["spec", "drift", "--base", "nowhere"]).await;
    assert!(unknown.code == 1 && unknown.stderr.contains("names no commit"), "{}", unknown.stderr);
}

/// The frontmatter of JetBrains/thinkrail's specs, and what its own reader makes of them.
#[tokio::test]
async fn the_thinkrail_corpus_reads_as_it_does_there() {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/spec-corpus");
    let Ok(expected) = std::fs::read(beside.join("expected.json")) else {
        return eprintln!("Skipped: there is no ../shared/spec-corpus.");
    };
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let (setup, tree) = (Setup::new(TestRepository::plain_folder()).await, beside.join("tree"));
    let ask = async |verb| setup.cli(&["-C", tree.to_str().unwrap(), "--json", "spec", verb]).await;
    let sorted = |nodes: &Value| {
        let mut nodes = nodes.as_array().unwrap().clone();
        nodes.sort_by_key(|node| node["path"].to_string());
        nodes
    };

    let nodes = sorted(&ask("graph").await.json()["nodes"]);
    assert_eq!((nodes.len(), nodes), (66, sorted(&expected["nodes"])));
    let problems = sorted(&ask("check").await.json()["problems"]);
    let dangling = expected["validation"]["danglingLinks"].as_array().unwrap();
    assert_eq!(problems.len(), dangling.len(), "{problems:#?}");
    for link in dangling {
        let problem = problems.iter().find(|it| it["path"] == link["fromPath"]).unwrap();
        assert!(problem["message"].as_str().unwrap().contains(link["target"].as_str().unwrap()));
    }
}
